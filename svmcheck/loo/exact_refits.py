"""Refits in rational arithmetic, for ties and near-ties."""

import math
from dataclasses import dataclass

import numpy as np

from svmcheck.arithmetic.kernel_space import float_space
from svmcheck.arithmetic.rational import ZERO, RationalForm, nearest, rational
from svmcheck.arithmetic.space import Rational, Rationals, Witness
from svmcheck.loo.signs import Signs
from svmcheck.model.arrays import Mask, Rows, Vector
from svmcheck.solvers.exact import RationalHessian, exact_intercepts, solve_exactly
from svmcheck.tolerances import BOUND_INFLATION, UNDERFLOW


@dataclass(frozen=True, eq=False)
class ExactFit:
    """A verified optimum: f on every row, at the least and at the greatest optimal b."""

    y: Vector
    least: Rationals
    greatest: Rationals
    blur: Rational
    """How far the true f can be from these. It is 0 unless the kernel is irrational."""

    def signs(self, rows: Rows) -> Signs:
        least, greatest = self.least[rows], self.greatest[rows]
        tie = math.nan if self.blur else 0.0
        return Signs.of(
            self.y[rows],
            [
                np.select([f > self.blur, f < -self.blur], [1.0, -1.0], tie)
                for f in (least, (least + greatest) / 2, greatest)
            ],
        )

    @property
    def least_margins(self) -> Rationals:
        return np.asarray(np.where(self.y > 0, self.least, -self.greatest) - self.blur)


def fit_exactly(
    H: RationalHessian, enabled: Mask, guess: Vector | None, budget: int | None, whole: float
) -> ExactFit | None:
    """None if the solver's answer does not verify. `whole` is at least P* on all rows."""
    found, exact = solve_exactly(H, enabled, guess, budget), H.exact
    if not isinstance(found, Witness):
        return None
    alpha = found.alpha
    g = exact.times(alpha * exact.y)
    low, high = exact_intercepts(exact, alpha, enabled)
    if not meets_kkt(exact, enabled, alpha, g + low):
        return None
    blur = _kernel_blur(exact, alpha, whole) if exact.kernel_error else 0.0
    return ExactFit(H.form.y, g + low, g + high, rational(blur)) if blur < math.inf else None


def meets_kkt(exact: RationalForm, enabled: Mask, alpha: Rationals, f: Rationals) -> bool:
    """Whether α is feasible and complementary to its own f, with no tolerance at all."""
    form = exact.form
    if alpha[~enabled].any() or (form.free and alpha @ exact.y != 0):
        return False
    shortfall = (exact.target - exact.y * f - exact.ridge * alpha)[enabled]
    alpha, cost = alpha[enabled], exact.cost[enabled]
    at_top = (alpha == cost) & form.boxed
    in_box = (alpha >= ZERO) & ((alpha <= cost) | (not form.boxed))
    return bool((in_box & ((shortfall <= 0) | at_top) & ((shortfall >= 0) | (alpha == 0))).all())


def _kernel_blur(exact: RationalForm, alpha: Rationals, whole: float) -> float:
    """How far f can move when the kernel's entries move by `kernel_error`.

    Under the true kernel, α is optimal for margin targets that are off by η = error·Σα at most.
    The KKT conditions are monotone, so ‖w − w*‖² ≤ η·‖α − α*‖₁, and Σα* ≤ 2P*, which leaving rows
    out only lowers. The ends of the interval of b move no further than the knots do.
    """
    total = nearest(alpha.sum()) + UNDERFLOW
    eta = nearest(exact.kernel_error) * total + UNDERFLOW
    distance = math.sqrt(eta) * math.sqrt(total + 2 * whole)
    reach = float_space(exact.form).radius + math.sqrt(exact.form.bias)
    return 2 * (eta + distance * reach) * BOUND_INFLATION
