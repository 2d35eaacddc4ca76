"""Mehrotra's predictor-corrector method on the soft-margin dual.

It needs some 20 linear solves however many rows there are, where the active-set method needs a
step per support vector. Its only job is to tell that method which rows are at which bound.
"""

from contextlib import suppress

import numpy as np

from svmcheck.model.arrays import Dense, Rows, Vector
from svmcheck.runtime import progress
from svmcheck.solvers.hessians import FloatHessian
from svmcheck.tolerances import INTERIOR_POINT_GAP

_MAX_ITERATIONS = 80
_TO_BOUNDARY = 0.99  # the share of the way to a bound that one step may go


def interior_point(H: FloatHessian, rows: Rows, fixed: Vector) -> tuple[Vector, float]:
    """α and b near the optimum over these rows, with those that belong at a bound put on it.

    `fixed` holds the α of the other rows, and 0 on these.
    """
    form, path = H.form, _CentralPath(H, rows, fixed * H.y)
    # The system turns singular only near the optimum, which is near enough.
    with suppress(np.linalg.LinAlgError), progress.task("Interior-point steps") as advance:
        for _ in range(_MAX_ITERATIONS):
            if not path.advance():
                break
            advance()
    # A bound is active where its slack, relative to the size of α, is smaller than its multiplier.
    active = path.slack < path.price * np.minimum(form.upper[rows], path.slack[0].max())
    found = np.where(active[0], 0.0, np.minimum(path.slack[0], form.upper[rows]))
    alpha = fixed.copy()
    alpha[rows] = np.where(active[1], form.cost[rows], found) if form.boxed else found
    return alpha, path.b


class _CentralPath:
    """The rows of `slack` are α and, if there is a box, C − α. `price` holds their multipliers."""

    def __init__(self, H: FloatHessian, rows: Rows, fixed: Vector) -> None:
        self.H, self.rows, self.y = H, rows, H.y[rows]
        others = np.flatnonzero(fixed != 0)
        self._total = H.total - fixed.sum()
        self._knots = H.knots(H.image(others, fixed[others]), fixed)[0][rows]
        self.sides = np.array([[1.0], [-1.0]] if H.form.boxed else [[1.0]])
        self.slack: Dense = np.tile(H.cost[rows] / 2, (len(self.sides), 1))
        self.b = 0.0
        gradient = self._gradient()
        self.price: Dense = np.maximum(self.sides * gradient, 0) + 1 + np.abs(gradient).mean()

    def advance(self) -> bool:
        """One iteration, or False if there is nothing more to gain."""
        gap = float(np.vdot(self.slack, self.price))
        if not gap > INTERIOR_POINT_GAP * self.slack[0].sum():
            return False
        inverse = self.H.shifted_inverse(self.rows, (self.price / self.slack).sum(axis=0))
        gradient, along_b = self._gradient(), inverse(np.ones(len(self.y)))

        def newton(products: Dense | float) -> tuple[Dense, Dense, float, float]:
            """The step towards slack·price = products, and how much of it stays interior."""
            dc = inverse(self.y * ((self.sides * products / self.slack).sum(axis=0) - gradient))
            imbalance = dc.sum() + self.y @ self.slack[0] - self._total
            db = imbalance / along_b.sum() if self.H.form.free else 0.0
            dslack = self.sides * self.y * (dc - db * along_b)
            dprice = (products - self.price * dslack) / self.slack - self.price
            steepest = np.min(
                [(dslack / self.slack).min(), (dprice / self.price).min(), -_TO_BOUNDARY]
            )
            return dslack, dprice, db, float(-_TO_BOUNDARY / steepest)

        dslack, dprice, _, step = newton(0.0)
        predicted = float(np.vdot(self.slack + step * dslack, self.price + step * dprice))
        centring = min(predicted / gap, 1.0) ** 3 * gap / self.slack.size
        dslack, dprice, db, step = newton(centring - dslack * dprice)
        if not step > 0:
            return False
        self.slack, self.price = self.slack + step * dslack, self.price + step * dprice
        self.b += step * db
        return True

    def _gradient(self) -> Vector:
        """Of the Lagrangian in α, without the bounds: margin − target."""
        knots = self._knots - self.H.times(self.rows, self.y * self.slack[0])
        return np.asarray(self.y * (self.b - knots))
