"""The scores of many coefficient vectors at once, with a bound on every rounding error.

Here a penalised intercept is one more feature, so K includes B², and H = K + diag(ridge) is the
dual's Hessian. If each entry errs by at most η·ρᵢρⱼ, where ρᵢ ≥ ‖φ(xᵢ)‖, and a sum by γₘ times
the size of its terms, then gᵢ = Σⱼ cⱼKᵢⱼ errs by at most (η + γₘ)·ρᵢ·Σⱼ|cⱼ|ρⱼ.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any

import numpy as np

from svmcheck.arithmetic.compensated import accurate_product
from svmcheck.arithmetic.kernel_space import SplitSpace
from svmcheck.arithmetic.linear import LinearSpace
from svmcheck.arithmetic.rounding import exact_sum, largest, roundoff
from svmcheck.arithmetic.space import Function, Space
from svmcheck.arithmetic.tiles import blocks, summation_error
from svmcheck.loo.stored_kernel import centred_rows, stored_kernel
from svmcheck.loo.tuning import SPLIT_ROWS
from svmcheck.model.arrays import Dense, Rows, Vector, dense
from svmcheck.runtime.parallel import in_threads
from svmcheck.tolerances import BOUND_INFLATION, UNDERFLOW

_STRIP_COLUMNS = 2048  # one task is a few gigaflops at most, so that Ctrl-C is prompt


class Products(ABC):
    def __init__(self, space: Space, eta: float) -> None:
        form, lengths = space.form, space.lengths
        self.form, self._eta = form, eta
        self._lift = form.spectrum.lift * lengths**2
        lengths = np.hypot(lengths * math.sqrt(1 + form.spectrum.lift), math.sqrt(form.bias))
        self.lengths: Vector = lengths * (1 + roundoff(8))
        """ρ."""
        self.radius = largest(self.lengths[form.active])

    @abstractmethod
    def block(self, rows: Rows, columns: Rows) -> Dense:
        """H[rows, columns], newly made, and with no guarantee."""

    @abstractmethod
    def _times(self, c: Dense, rows: Rows | None) -> Dense:
        """c·K[rows, rows], summed within `_tiles` and then across them."""

    def _tiles(self, c: Dense, rows: Rows | None) -> Iterator[tuple[Dense, Rows]]:
        """The columns of c that are not all 0, in blocks, each with the rows that it is for."""
        used = np.flatnonzero(c.any(axis=0))
        support = used if rows is None else rows[used]
        return ((c.take(used[tile], axis=1), support[tile]) for tile in blocks(len(used)))

    def scores(self, c: Dense, rows: Rows | None = None) -> tuple[Dense, Dense]:
        """g on these rows or on all, and its error. Each line of c is given on the same rows.

        The bound holds even if each coefficient was itself rounded once.
        """
        form, size, rho = self.form, np.abs(c), _on(rows, self.lengths)
        n, d = form.X.shape
        relative = (self._eta + summation_error(len(rho)) + roundoff(5)) * BOUND_INFLATION
        error = np.outer(relative * (size @ rho), rho)
        lost = UNDERFLOW * (n + d) * d * (1 + largest(rho))
        error += lost * (1 + size.sum(axis=1, keepdims=True))
        if form.squared or form.spectrum.lift:  # the ridge enters the sum twice, to cancel
            error += size * _on(rows, 2 * relative * form.ridge + self._lift * BOUND_INFLATION)
        return self._times(c, rows), error

    def sharp_scores(self, c: Vector) -> tuple[Vector, Vector]:
        """In higher precision on a large problem: one such pass leaves fewer refits unproven."""
        form = self.form
        if len(c) <= SPLIT_ROWS or not SplitSpace.suits(form):
            g, error = self.scores(c[None])
            return g[0], error[0]
        b = form.bias * exact_sum(c)
        scores = SplitSpace(form).scores(Function(c, b=b))
        return scores.values, scores.error + roundoff(3) * abs(b)

    def breakpoints(self, c: Vector) -> Vector:
        """y − Hc, with no guarantee."""
        return np.asarray(self.form.y - self._times(c[None], None)[0] - self.form.ridge * c)

    def norms(self, c: Dense, rows: Rows) -> Vector:
        """At least ‖Σ cⱼφ(xⱼ)‖, for each line of c."""
        g, error = self.scores(c, rows)
        error += roundoff(len(rows) + 4) * np.abs(g)
        square = np.sum(c * g, axis=1) + np.sum(np.abs(c) * error, axis=1) * BOUND_INFLATION
        return np.asarray(np.sqrt(square + len(rows) * UNDERFLOW) * (1 + roundoff(4)))


class Stored(Products):
    """One copy of H serves the proofs and the solvers."""

    def __init__(self, space: Space) -> None:
        form, (H, eta) = space.form, stored_kernel(space)
        if form.bias or form.squared:
            H = H.copy() if H is form.stored_gram else H
            H += form.bias
            H[np.diag_indices_from(H)] += form.ridge
        super().__init__(space, eta)
        self.H = np.ascontiguousarray(H)

    def block(self, rows: Rows, columns: Rows) -> Dense:
        return self.H[rows].take(columns, axis=1)

    def _times(self, c: Dense, rows: Rows | None) -> Dense:
        g, tiles = c * -_on(rows, self.form.ridge), list(self._tiles(c, rows))

        def add(strip: slice) -> None:
            for part, support in tiles:
                H = self.H[support, strip] if rows is None else self.block(support, rows[strip])
                g[:, strip] += part @ H

        in_threads(add, blocks(g.shape[1], _STRIP_COLUMNS))
        return g


class Factored(Products):
    """K = ZZᵀ for a tall linear problem, which needs no matrix of n × n."""

    def __init__(self, space: Space) -> None:
        form, Z = space.form, dense(centred_rows(space))
        if form.bias:
            Z = np.column_stack([Z, np.full(len(Z), form.problem.intercept_scaling)])
        super().__init__(space, roundoff(Z.shape[1] + 2))
        self._Z, self._centre = Z, np.zeros(Z.shape[1])
        if isinstance(space, LinearSpace):
            self._centre[: len(space.centre)] = space.centre
        if form.bias:  # as if it were a column of 0 seen from there
            self._centre[-1] = -form.problem.intercept_scaling

    def sharp_scores(self, c: Vector) -> tuple[Vector, Vector]:
        """The terms of w cancel on unscaled columns, so it is summed with compensation."""
        X, support, Z = self.form.X, np.flatnonzero(c), self._Z
        columns: Any = X[support].T
        w, w_error = np.zeros((2, Z.shape[1]))
        w[: X.shape[1]], w_error[: X.shape[1]] = accurate_product(columns, c[support])
        offset = exact_sum(c) * self._centre
        w_error += roundoff(3) * (np.abs(w) + np.abs(offset)) + UNDERFLOW
        w -= offset
        spread = roundoff(len(w) + 2) * np.abs(w) + w_error
        error = np.concatenate([np.abs(Z[rows]) @ spread for rows in blocks(len(Z))])
        if not np.isfinite(error).all():
            return super().sharp_scores(c)
        return Z @ w, error * BOUND_INFLATION + len(w) * UNDERFLOW

    def block(self, rows: Rows, columns: Rows) -> Dense:
        ridge = (rows[:, None] == columns) * self.form.ridge[columns]
        return np.asarray(self._Z[rows] @ self._Z[columns].T + ridge)

    def _times(self, c: Dense, rows: Rows | None) -> Dense:
        w = np.zeros((len(c), self._Z.shape[1]))
        for part, support in self._tiles(c, rows):
            w += part @ self._Z[support]
        return w @ _on(rows, self._Z).T


def _on(rows: Rows | None, values: Dense) -> Dense:
    return values if rows is None else values[rows]


class Anchor:
    """The scores of the full fit, from which those of a refit are measured.

    A refit changes c on few rows, and by little. So its product costs less, and errs by a multiple
    of Σ|δc| in place of Σ|c|, which is hundreds of times less on a large problem.
    """

    def __init__(self, products: Products, c: Vector) -> None:
        self.products, self._c, self._sum = products, c, exact_sum(c)
        self._g, self._error = products.sharp_scores(c)

    def scores(self, c: Dense) -> tuple[Dense, Dense]:
        """g for each line of c, and its error. `Products` allows for the rounding of δc."""
        g, error = self.products.scores(c - self._c)
        g += self._g
        error += self._error + roundoff(1) * np.abs(g)
        return g, error

    def imbalances(self, c: Dense) -> Vector:
        """At least |Σc|, for each line."""
        change = c - self._c
        rounding = roundoff(len(self._c) + 2) * (np.abs(change).sum(axis=1) + abs(self._sum))
        return np.asarray(np.abs(change.sum(axis=1) + self._sum) + rounding)
