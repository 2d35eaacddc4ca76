"""The interior-point method, on some rows while the others are held at a bound."""

from contextlib import suppress
from typing import NamedTuple

import numpy as np

from svmcheck.model.arrays import Dense, Mask, Rows, Vector
from svmcheck.runtime import progress
from svmcheck.solvers.hessians import FloatHessian
from svmcheck.tolerances import INTERIOR_POINT_GAP

_MAX_ITERATIONS = 80
_TO_BOUNDARY = 0.99  # the share of the way to a bound that one step may go


class Guess(NamedTuple):
    """A point near the optimum, and what it says of each row."""

    image: Vector
    b: Vector
    distance: Vector
    """From being free."""
    doubtful: Mask
    past: Mask
    """At the upper bound, unless it is doubtful."""


def interior_point(
    H: FloatHessian, rows: Rows, fixed: Vector, near: Guess | None
) -> tuple[Vector, "_CentralPath"]:
    """α near the optimum over these rows, with those that belong at a bound put on it.

    `fixed` holds the α of the other rows, and 0 on these.
    """
    form, path = H.form, _CentralPath(H, rows, fixed * H.y, near)
    # The system turns singular only near the optimum, which is near enough.
    with suppress(np.linalg.LinAlgError), progress.task("Interior-point steps") as advance:
        for _ in range(_MAX_ITERATIONS):
            if not path.advance():
                break
            advance()
    # A bound is active where its slack, relative to the size of α, is smaller than its multiplier.
    active = path.slack < path.multiplier * np.minimum(form.upper[rows], path.slack[0].max())
    found = np.where(active[0], 0.0, np.minimum(path.slack[0], form.upper[rows]))
    alpha = fixed.copy()
    alpha[rows] = np.where(active[1], form.cost[rows], found) if form.boxed else found
    return alpha, path


class _CentralPath:
    """Mehrotra's predictor-corrector method on the soft-margin dual.

    It needs some 20 linear solves however many rows there are, where the active-set method needs a
    step per support vector. The rows of `slack` are α and, if there is a box, C − α. Each of these
    bounds has its `multiplier`. The `image` is an unknown of its own, which starts at f = 0 or near
    the optimum, and meets that of α only in the limit.
    """

    def __init__(self, H: FloatHessian, rows: Rows, fixed: Vector, near: Guess | None) -> None:
        self.H, self.rows, self.y = H, rows, H.y[rows]
        others = np.flatnonzero(fixed != 0)
        self._totals = H.equalities.totals - H.equalities.sums(fixed)
        self._fixed_image = H.image(others, fixed[others])
        self.signs = np.array([[1.0], [-1.0]] if H.form.boxed else [[1.0]])
        self.slack: Dense = np.tile(H.cost[rows] / 2, (len(self.signs), 1))
        self.image: Vector = 0 * self._fixed_image if near is None else near.image
        self.b: Vector = 0 * self._totals if near is None else near.b
        gradient = self._gradient()
        self._unit = 1.0 if H.form.homogeneous else H.scale
        self.multiplier: Dense = np.maximum(self.signs * gradient, 0) + (
            np.abs(gradient).mean() or H.scale
        )

    def advance(self) -> bool:
        """One iteration, or False if there is nothing more to gain."""
        gap = float(np.vdot(self.slack, self.multiplier))
        if not gap > INTERIOR_POINT_GAP * self._unit * self.slack[0].sum():
            return False
        H, rows, c = self.H, self.rows, self.y * self.slack[0]
        solve = H.shifted_solver(rows, (self.multiplier / self.slack).sum(axis=0))
        gradient, lacking = self._gradient(), self._totals - H.equalities.sums(c, rows)
        pending = self._fixed_image + H.image(rows, c) - self.image

        def newton(products: Dense | float) -> tuple[Dense, Dense, Vector, Vector, float]:
            """The step towards slack·multiplier = products, and how much of it stays interior."""
            pull = (self.signs * products / self.slack).sum(axis=0) - gradient
            dc, db, dimage = solve(self.y * pull, lacking, pending)
            dslack = self.signs * self.y * dc
            dmultiplier = (products - self.multiplier * dslack) / self.slack - self.multiplier
            steepest = np.min(
                [(dslack / self.slack).min(), (dmultiplier / self.multiplier).min(), -_TO_BOUNDARY]
            )
            return dslack, dmultiplier, db, dimage, float(-_TO_BOUNDARY / steepest)

        dslack, dmultiplier, _, _, step = newton(0.0)
        predicted = float(np.vdot(self.slack + step * dslack, self.multiplier + step * dmultiplier))
        centring = min(predicted / gap, 1.0) ** 3 * gap / self.slack.size
        dslack, dmultiplier, db, dimage, step = newton(centring - dslack * dmultiplier)
        if not step > 0:
            return False
        self.slack, self.multiplier = (
            self.slack + step * dslack,
            self.multiplier + step * dmultiplier,
        )
        self.b, self.image = self.b + step * db, self.image + step * dimage
        return True

    def _gradient(self) -> Vector:
        """Of the Lagrangian in α, without the bounds: margin − target."""
        H, rows, c = self.H, self.rows, np.zeros(len(self.H.y))
        c[rows] = self.y * self.slack[0]
        f = H.scores(self.image, c, rows) + H.equalities.per_row(self.b, rows)
        return np.asarray(self.y * (f + H.form.ridge[rows] * c[rows]) - H.form.fixed_target[rows])
