"""Sparse rows without their empty columns, which change no value of a named kernel."""

from functools import cached_property

import numpy as np
from scipy import sparse

from svmcheck.model.arrays import Matrix, Rows, Vector


def is_mostly_empty(X: Matrix) -> bool:
    """Whether a vector with an entry for each column is longer than X itself."""
    return bool(X.shape[1] > X.size)


class UsedColumns:
    """The columns in which some row of these tables has an entry. A dense table uses them all."""

    def __init__(self, *tables: Matrix) -> None:
        self._tables, self._width = tables, int(tables[0].shape[1])

    @cached_property
    def indices(self) -> Rows:
        """At least one, so that a packed table is still a table."""
        used = np.zeros(self._width, dtype=bool)
        for table in self._tables:
            used[slice(None) if isinstance(table, np.ndarray) else table.indices] = True
        return np.flatnonzero(used) if used.any() else np.arange(1)

    def are_at_most(self, count: int) -> bool:
        """The first rows mostly show that they are not."""
        if self._width <= count or isinstance(first := self._tables[0], np.ndarray):
            return self._width <= count
        early = np.sort(first.indices[: 8 * count])
        return (
            int(np.count_nonzero(early[1:] != early[:-1])) <= count and len(self.indices) <= count
        )

    def packed(self, table: Matrix) -> Matrix:
        """One of the tables, or some of its rows, on these columns only."""
        if isinstance(table, np.ndarray) or len(self.indices) == self._width:
            return table
        places = self.indices.searchsorted(table.indices).astype(table.indices.dtype)
        shape = table.shape[0], len(self.indices)
        return sparse.csr_array((table.data, places, table.indptr), shape)

    def unpacked(self, w: Vector) -> Vector:
        """Weights for these columns, with 0 for the others."""
        if len(w) == self._width:
            return w
        whole = np.zeros(self._width)
        whole[self.indices] = w
        return whole
