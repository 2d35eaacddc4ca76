"""The design matrix and the kernel matrix for the solvers: fast, and with no error bound.

`arithmetic` computes the same products apart from these, since it has to count the roundings of
its own order of operations. Sharing the code would make the bounds rest on a solver.
"""

import math
from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from svmcheck.arithmetic.expansion import worth_densifying
from svmcheck.arithmetic.form import Form
from svmcheck.arithmetic.linear import suits_in_place
from svmcheck.arithmetic.rbf import exponentials
from svmcheck.arithmetic.rounding import largest, roundoff
from svmcheck.arithmetic.tiles import blocks
from svmcheck.limits import COMPILED_ROWS
from svmcheck.model.arrays import Dense, Rows, Vector, dense, squared_lengths
from svmcheck.model.kernel import kernel_matrix
from svmcheck.runtime import parallel
from svmcheck.tolerances import SOLVER_EXPONENT_ERROR


class KernelBlocks:
    """K, with the constant of a penalised intercept added."""

    def __init__(self, form: Form) -> None:
        self.form, self._stored = form, form.stored_gram
        formula = form.kernel.name not in ("callable", "precomputed")
        X = dense(form.X) if formula and worth_densifying(form.X) else form.X
        self._X, self._q = X, None
        if not isinstance(X, np.ndarray):
            return
        if form.linear and form.translatable:
            self._X = X - X.mean(axis=0, where=form.active[:, None])
        if form.kernel.name == "rbf" and len(X) > COMPILED_ROWS:
            Z = (X - X.mean(axis=0)) * math.sqrt(2 * form.kernel.gamma)
            q = squared_lengths(Z) / 2  # so that the exponent is z·z′ − q − q′
            if roundoff(1) * largest(q) <= SOLVER_EXPONENT_ERROR:
                self._X, self._q = Z, q

    def weights(self, c: Vector) -> Vector | None:
        """w, for a linear kernel."""
        return np.asarray(c @ self._X) if self.form.linear else None

    def hessian(self, rows: Rows) -> Dense:
        """K[rows, rows] with the ridge on its diagonal. Only the upper triangle is computed."""
        K, tile, parts = np.empty((len(rows),) * 2), self._tiles(rows), blocks(len(rows))

        def fill(first: int) -> None:
            strip, across = tile(rows[parts[first]]), parts[first]
            for down in parts[first:]:
                values = strip(down) + self.form.bias
                K[across, down], K[down, across] = values, values.T

        self._each(fill, len(parts))
        K[np.diag_indices_from(K)] += self.form.ridge[rows]
        return K

    def times(self, rows: Rows, columns: Rows, c: Vector) -> Vector:
        """K[rows, columns]·c."""
        product = np.full(len(rows), self.form.bias * c.sum())
        tile, parts = self._tiles(columns), blocks(len(rows))

        def fill(index: int) -> None:
            strip = tile(rows[parts[index]])
            for block in blocks(len(c)):
                product[parts[index]] += strip(block) @ c[block]

        self._each(fill, len(parts))
        return product

    def _tiles(self, columns: Rows) -> Callable[[Rows], Callable[[slice], Dense]]:
        """From some rows, and then from a block of these columns, to their kernel values."""
        stored, q, origin = self._stored, self._q, self.form.origin
        if stored is not None:
            return lambda rows: lambda block: stored[np.ix_(origin[rows], origin[columns[block]])]
        right: Any = self._X[columns]

        def strip(rows: Rows) -> Callable[[slice], Dense]:
            left: Any = self._X[rows]
            if q is None:
                return lambda block: kernel_matrix(self.form.kernel, left, right[block])
            return lambda block: exponentials(left @ right[block].T, q[rows], q[columns[block]])

        return strip

    def _each(self, fill: Callable[[int], None], count: int) -> None:
        # A user's code gets no threads, and small problems do not repay theirs.
        alone = self.form.kernel.name == "callable" or len(self.form.y) <= COMPILED_ROWS
        parallel.counted_in_threads(fill, range(count), "Kernel values", alone=alone)


_GATHER_COST = 5  # picking out a row costs as much as streaming past this many
_BLOCK_ROWS = 1024
_THREAD_FLOPS = 2**24  # less would not repay the start of a thread
_SHARES = 8  # fixed, so that the sum does not depend on the machine


class Design:
    """z is x, centred if b absorbs that and it matters, then the constant of a penalised b."""

    def __init__(self, form: Form) -> None:
        X, self._active = dense(form.X), form.active
        centred = form.translatable and not suits_in_place(form)
        self._X = X - X.mean(axis=0, where=form.active[:, None]) if centred else X
        self._constant = np.array([form.problem.intercept_scaling] if form.bias else [])
        self.width: int = X.shape[1] + len(self._constant)

    def __getitem__(self, rows: Rows) -> Dense:
        Z = self._X[rows]
        return np.hstack([Z, np.tile(self._constant, (len(Z), 1))]) if len(self._constant) else Z

    @property
    def mean_square(self) -> float:
        """About the mean of ‖z‖²."""
        rows = np.flatnonzero(self._active)
        return float(squared_lengths(self[rows[:: len(rows) // _BLOCK_ROWS + 1]]).mean())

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
