"""The rows z of a linear problem as its solvers see them, with no second copy of a large X."""

from functools import cached_property

import numpy as np

from svmcheck.arithmetic.form import Form
from svmcheck.arithmetic.linear import is_bulk
from svmcheck.arithmetic.tiles import blocks
from svmcheck.model.arrays import Dense, Rows, Vector, dense
from svmcheck.runtime import parallel

_GATHER_COST = 5  # picking out a row costs as much as streaming past this many
_BLOCK_ROWS = 1024
_THREAD_FLOPS = 2**24  # less would not repay the start of a thread
_SHARES = 8  # fixed, so that the sum does not depend on the machine


class Design:
    """z is x, centred if b absorbs that and it matters, then the constant of a penalised b."""

    def __init__(self, form: Form) -> None:
        X, self._active = dense(form.X), form.active
        centred = form.translatable and not is_bulk(form)
        self._X = X - X.mean(axis=0, where=form.active[:, None]) if centred else X
        self._constant = np.array([form.problem.intercept_scaling] if form.bias else [])
        self.width: int = X.shape[1] + len(self._constant)

    def __getitem__(self, rows: Rows) -> Dense:
        Z = self._X[rows]
        return np.hstack([Z, np.tile(self._constant, (len(Z), 1))]) if len(self._constant) else Z

    @cached_property
    def column_sizes(self) -> Vector:
        rows = np.flatnonzero(self._active)
        parts = (self[rows[block]] for block in blocks(len(rows), _BLOCK_ROWS))
        return np.asarray(np.max([np.abs(Z).max(axis=0) for Z in parts], axis=0))

    def times(self, w: Vector, rows: Rows | slice) -> Vector:
        """Z[rows]·w."""
        X, d = self._X, self._X.shape[1]
        few = isinstance(rows, np.ndarray) and _GATHER_COST * len(rows) < len(X)
        return np.asarray((X[rows] @ w[:d] if few else (X @ w[:d])[rows]) + self._constant @ w[d:])

    def combination(self, rows: Rows, c: Vector) -> Vector:
        """Σ cⱼzⱼ over these rows."""
        return np.append(combination(self._X, rows, c), self._constant * c.sum())

    def moments(self, rows: Rows, weights: Vector) -> Dense:
        """Σ weightⱼ·zⱼzⱼᵀ over these rows."""

        def of_share(share: slice) -> Dense:
            total, own, roots = np.zeros((self.width,) * 2), rows[share], np.sqrt(weights[share])
            for block in blocks(len(own), _BLOCK_ROWS):
                Z = self[own[block]]
                Z *= roots[block, None]
                total += Z.T @ Z
            return total

        size = max(len(rows) // _SHARES + 1, _THREAD_FLOPS // self.width**2)
        return np.asarray(sum(parallel.in_threads(of_share, blocks(len(rows), size))))


def combination(A: Dense, rows: Rows, c: Vector) -> Vector:
    """c @ A[rows]."""
    if _GATHER_COST * len(rows) < len(A):
        return c @ A[rows]
    return np.bincount(rows, c, len(A)) @ A
