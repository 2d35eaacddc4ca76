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
from svmcheck.arithmetic.tiles import TILE, blocks
from svmcheck.limits import COMPILED_ROWS
from svmcheck.model.arrays import Dense, Rows, Vector, dense, squared_lengths
from svmcheck.model.kernel import kernel_matrix
from svmcheck.runtime import parallel
from svmcheck.runtime.compiled import compiled
from svmcheck.tolerances import SOLVER_EXPONENT_ERROR

SINGLE_ROUNDOFF = 2.0**-24
_LEAST_POWER = np.float32(-60)  # of 2, so that products with it do not underflow in float32
_TAYLOR = tuple(np.float32(math.log(2) ** j / math.factorial(j)) for j in range(7, -1, -1))

Tiles = Callable[[Rows], Callable[[slice], Dense]]
"""From some rows, and then from a block of the columns, to their kernel values."""


class KernelBlocks:
    """K, with the constant of a penalised intercept added.

    Rows are those of the form. The two that stand for one row of a regression share their values.
    What is asked for as `rough` may come in float32.
    """

    def __init__(self, form: Form) -> None:
        self.form, self._stored, X = form, form.stored_gram, form.problem.X
        formula = form.kernel.name not in ("callable", "precomputed")
        X = dense(X) if formula and worth_densifying(X) else X
        self._X, self._q = X, None
        self.rough_error = math.inf
        """About the error of a rough value. It is infinite where they would be no quicker."""
        if not isinstance(X, np.ndarray):
            return
        if form.linear and form.translatable:
            self._X = X - X.mean(axis=0, where=form.active[: len(X), None])
        if form.kernel.name == "rbf" and len(form.y) > COMPILED_ROWS:
            Z = (X - X.mean(axis=0)) * math.sqrt(2 * form.kernel.gamma)
            q = squared_lengths(Z) / 2  # so that the exponent is z·z′ − q − q′
            if roundoff(1) * largest(q) <= SOLVER_EXPONENT_ERROR:
                self._X, self._q = Z, q
                self.rough_error = SINGLE_ROUNDOFF * (1 + form.bias + largest(q))

    def weights(self, c: Vector) -> Vector | None:
        """w, for a linear kernel."""
        return np.asarray(np.bincount(self.form.origin, c) @ self._X) if self.form.linear else None

    def hessian(self, rows: Rows, *, rough: bool = False) -> Dense:
        """K[rows, rows] with the ridge on its diagonal. Only the upper triangle is computed."""
        if self.form.mirrored and np.array_equal(rows, np.arange(len(self.form.y))):
            K = np.tile(self._square(rows[: len(rows) // 2], rough), (2, 2))
        else:
            K = self._square(rows, rough)
        K[np.diag_indices_from(K)] += self.form.ridge[rows]
        return K

    def block(self, rows: Rows, columns: Rows) -> Dense:
        """K[rows, columns]."""
        K, tile, parts = np.empty((len(rows), len(columns))), self.tiles(columns), blocks(len(rows))

        def fill(index: int) -> None:
            strip = tile(rows[parts[index]])
            for block in blocks(len(columns)):
                np.add(strip(block), self.form.bias, out=K[parts[index], block])

        self.each(fill, range(len(parts)))
        return K

    def times(self, rows: Rows, c: Vector, *, rough: bool = False) -> Vector:
        """K[rows]·c."""
        c = np.bincount(self.form.origin, c).astype(float)
        rows, places = np.unique(self.form.origin[rows], return_inverse=True)
        product, columns = np.full(len(rows), self.form.bias * c.sum()), np.flatnonzero(c)
        tile, parts = self.tiles(columns, rough=rough), blocks(len(rows))
        unit = largest(np.abs(c)) if rough else 1.0  # float32 has a short range
        scaled = (c[columns] / unit).astype(np.float32 if rough else float)

        def fill(index: int) -> None:
            strip, total = tile(rows[parts[index]]), product[parts[index]]
            for block in blocks(len(columns), 2 * TILE if rough else TILE):
                total += np.float64(unit) * (strip(block) @ scaled[block])

        self.each(fill, range(len(parts)))
        return product[places]

    def tiles(self, columns: Rows, *, rough: bool = False) -> Tiles:
        """Those of K itself, without the constant."""
        stored, q, origin = self._stored, self._q, self.form.origin
        columns = origin[columns]
        if stored is not None:
            return lambda rows: lambda block: stored[np.ix_(origin[rows], columns[block])]
        if rough and q is not None:
            return self._rough_tiles(columns, q)
        right: Any = self._X[columns]

        def strip(rows: Rows) -> Callable[[slice], Dense]:
            left: Any = self._X[rows := origin[rows]]
            if q is None:
                return lambda block: kernel_matrix(self.form.kernel, left, right[block])
            return lambda block: exponentials(left @ right[block].T, q[rows], q[columns[block]])

        return strip

    def each(self, fill: Callable[[int], None], tasks: range) -> None:
        # A user's code gets no threads, and small problems do not repay theirs.
        alone = self.form.kernel.name == "callable" or len(self.form.y) <= COMPILED_ROWS
        parallel.counted_in_threads(fill, tasks, "Kernel values", alone=alone)

    def _rough_tiles(self, columns: Rows, q: Vector) -> Tiles:
        """The RBF, with its exponent to the base 2 as one product in float32."""
        Z = np.asarray(self._X)
        factors = np.column_stack([Z[columns], np.ones(len(columns)), -q[columns]])
        right = (factors / math.log(2)).astype(np.float32)

        def strip(rows: Rows) -> Callable[[slice], Dense]:
            rows = self.form.origin[rows]
            left = np.column_stack([Z[rows], -q[rows], np.ones(len(rows))]).astype(np.float32)
            return lambda block: powers_of_two(left @ right[block].T)

        return strip

    def _square(self, rows: Rows, rough: bool) -> Dense:
        K: Any = np.empty((len(rows),) * 2, np.float32 if rough else float)
        tile, parts = self.tiles(rows, rough=rough), blocks(len(rows))

        def fill(first: int) -> None:
            strip, across = tile(rows[parts[first]]), parts[first]
            for down in parts[first:]:
                values = strip(down) + self.form.bias if self.form.bias else strip(down)
                K[across, down], K[down, across] = values, values.T

        self.each(fill, range(len(parts)))
        return np.asarray(K)


def powers_of_two(z: Dense) -> Dense:
    """2ᶻ in place, to the precision of float32, for z not far above 0. NumPy's is much slower."""
    compiled(_powers_in_place, reorder=False)(z.reshape(-1))
    return z


def _powers_in_place(z):  # type: ignore[no-untyped-def]
    for j in range(len(z)):
        x = max(z[j], _LEAST_POWER)
        k = np.floor(x + np.float32(0.5))
        r, value = x - k, np.float32(0)
        for coefficient in _TAYLOR:
            value = value * r + coefficient
        z[j] = value * np.int32((np.int32(k) + 127) << 23).view(np.float32)


GATHER_COST = 5  # picking out a row costs as much as streaming past this many


def combination(A: Dense, rows: Rows, c: Vector) -> Vector:
    """c @ A[rows]."""
    if GATHER_COST * len(rows) < len(A):
        return c @ A[rows]
    return np.bincount(rows, c, len(A)) @ A
