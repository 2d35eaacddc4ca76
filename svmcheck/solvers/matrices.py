"""The kernel matrix for the solvers: fast, and with no error bound.

`arithmetic` computes the same products apart from these, since it has to count the roundings of
its own order of operations. Sharing the code would make the bounds rest on a solver.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from svmcheck.arithmetic.expansion import worth_densifying
from svmcheck.arithmetic.form import Form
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


GATHER_COST = 5  # picking out a row costs as much as streaming past this many


def combination(A: Dense, rows: Rows, c: Vector) -> Vector:
    """c @ A[rows]."""
    if GATHER_COST * len(rows) < len(A):
        return c @ A[rows]
    return np.bincount(rows, c, len(A)) @ A
