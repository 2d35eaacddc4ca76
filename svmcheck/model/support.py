"""Which training rows a solver's support vectors are."""

from collections import defaultdict
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from svmcheck.model.arrays import Matrix, Rows, as_floats, as_matrix, as_vector, dense, read_only
from svmcheck.model.errors import InputError


class Group(NamedTuple):
    """Training rows that cannot be told apart, and the support vectors that are copies of them."""

    rows: list[int]
    vectors: list[int]


def as_support(value: Any) -> NDArray[Any]:
    """A read-only boolean mask, or distinct indices from 0."""
    numbers = as_vector(value, "support")
    if np.asarray(value).dtype == bool:
        return read_only(numbers != 0)
    bad = ~((numbers >= 0) & (numbers < np.iinfo(np.intp).max) & (numbers == np.floor(numbers)))
    if bad.any():
        raise InputError(
            f"support holds {numbers[bad][0]:g}, which is not the index of a row. "
            "Give whole numbers that count from 0, or a boolean mask."
        )
    indices, counts = np.unique(numbers, return_counts=True)
    if (counts > 1).any():
        raise InputError(
            f"support names row {indices[counts > 1][0]:.0f} more than once. "
            "Name each row once; a mask must have the type bool."
        )
    return read_only(numbers.astype(np.intp))


def as_support_vectors(value: Any) -> Matrix:
    """A read-only table, which may have no rows."""
    table: Any = value if sparse.issparse(value) else as_floats(value, "support_vectors")
    if 0 in table.shape:
        return read_only(np.empty((0, 0)))
    return as_matrix(table, "support_vectors")


def rows_of(support: NDArray[Any], n: int) -> Rows:
    """The indices that a mask or a list stands for, among n rows."""
    if support.dtype == bool:
        if len(support) != n:
            raise InputError(f"support is a mask of {len(support)} entries, but X has {n} rows.")
        return np.flatnonzero(support)
    if (support >= n).any():
        raise InputError(
            f"support names row {support.max()}, but X has {n} rows. Count them from 0."
        )
    return support


def groups_of(vectors: Matrix, X: Matrix) -> list[Group]:
    """Match each support vector to the rows that equal it: exactly, or else in float32."""
    if not vectors.shape[0]:
        return []
    if vectors.shape[1] != X.shape[1]:
        raise InputError(
            f"support_vectors has {vectors.shape[1]} columns, but X has {X.shape[1]}. "
            "Give the rows as they are in X, without a constant feature."
        )
    vectors = dense(vectors) if isinstance(X, np.ndarray) else sparse.csr_array(vectors)
    for precision in (np.float64, np.float32):
        groups = _grouped(_keys(vectors, precision), _keys(X, precision))
        short = next((group for group in groups if len(group.vectors) > len(group.rows)), None)
        if short is None:
            return groups
    assert short is not None
    raise InputError(_unmatched(short))


def require_copies(groups: list[Group], rows: Rows) -> None:
    """Refuse indices and rows that name different support vectors."""
    if sum(len(group.vectors) for group in groups) != len(rows) or not all(
        set(rows[group.vectors].tolist()) <= set(group.rows) for group in groups
    ):
        raise InputError(
            "support_vectors are not the rows of X that support names. Give just one of the two."
        )


def _grouped(vector_keys: list[bytes], row_keys: list[bytes]) -> list[Group]:
    groups: dict[bytes, Group] = defaultdict(lambda: Group([], []))
    for vector, key in enumerate(vector_keys):
        groups[key].vectors.append(vector)
    for row, key in enumerate(row_keys):
        if key in groups:
            groups[key].rows.append(row)
    return list(groups.values())


def _keys(table: Matrix, precision: type[np.floating[Any]]) -> list[bytes]:
    """One key for each row, the same for rows that are equal in this precision."""
    with np.errstate(over="ignore", under="ignore"):
        rounded: Any = table.astype(precision)
    if isinstance(rounded, np.ndarray):
        return [row.tobytes() for row in rounded + precision(0)]  # adding 0 turns −0 into 0
    rounded.eliminate_zeros()
    parts = (np.split(v, rounded.indptr[1:-1]) for v in (rounded.indices.astype(int), rounded.data))
    return [columns.tobytes() + values.tobytes() for columns, values in zip(*parts, strict=True)]


def _unmatched(group: Group) -> str:
    vector = f"Support vector {group.vectors[0]} (counting from 0)"
    if group.rows:
        return (
            f"{vector} is listed {len(group.vectors)} times, but X has only {len(group.rows)} of "
            "that row. List each training row once."
        )
    return (
        f"{vector} matches no training row, even in float32. Give the rows as they are in X, "
        "without scaling or centring them, or give their indices as support."
    )
