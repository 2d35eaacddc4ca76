"""Refits in rationals: in 256 bits where float64 is too coarse, and exactly for a tie.

Either way, the KKT conditions are then measured exactly, and what they miss by blurs the scores.
"""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

import numpy as np

from svmcheck.arithmetic.kernel_space import float_space
from svmcheck.arithmetic.rational import (
    ZERO,
    RationalForm,
    is_rational,
    nearest,
    nearest_floats,
    rational,
)
from svmcheck.arithmetic.space import Rational, Rationals
from svmcheck.bounds.exact import exactly_feasible
from svmcheck.bounds.objective import best_intercepts
from svmcheck.limits import SMALL_ROWS
from svmcheck.loo import tuning
from svmcheck.loo.fit import FullFit
from svmcheck.loo.signs import Signs
from svmcheck.model.arrays import Mask, Rows, Vector
from svmcheck.solvers.active_set import ActiveSet
from svmcheck.solvers.exact import (
    LongHessian,
    budget_from,
    can_refine,
    rational_start,
)
from svmcheck.solvers.sizes import rank_bound
from svmcheck.tolerances import BOUND_INFLATION, UNDERFLOW

Spend = Callable[[float], bool]


@dataclass(frozen=True, eq=False)
class ExactScores:
    """A verified optimum: f on every row, at the least and at the greatest optimal b."""

    y: Vector
    least: Rationals
    greatest: Rationals
    blur: Rational
    """How far the true f can be from these. It is 0 for an exact α and a rational kernel."""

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


def in_rationals(fit: FullFit, enabled: Mask, guess: Vector, spend: Spend) -> Iterator[ExactScores]:
    """Ever sharper scores. Exact numbers grow with the face, so only a small problem starts so."""
    form = fit.form
    if not (is_small(fit) or form.spectrum.lift) and can_refine(form, guess):
        spend(_overhead(fit, guess))
        alpha = _refined(fit, enabled, guess, spend)
        if alpha is not None and (scores := _verified(fit, enabled, alpha)):
            yield scores
            guess = nearest_floats(alpha)
    if scores := exactly(fit, enabled, guess, spend):
        yield scores


def is_small(fit: FullFit) -> bool:
    return len(fit.alpha) <= SMALL_ROWS and is_rational(fit.form.kernel)


def _refined(fit: FullFit, enabled: Mask, guess: Vector, spend: Spend) -> Rationals | None:
    exact, H = fit.rationals.exact, LongHessian(fit.floats)  # they share their kernel values
    run = ActiveSet(H, rational_start(H, guess), enabled)
    H.work = 0.0  # that was mostly for kernel values, which only the first refit computes
    with suppress(np.linalg.LinAlgError):
        for _ in run.steps():
            work, H.work = H.work, 0.0
            if not spend(tuning.RATIONAL_OPERATION * work):
                break
    return exactly_feasible(exact, run.alpha) if run.optimal else None


def exactly(fit: FullFit, enabled: Mask, guess: Vector, spend: Spend) -> ExactScores | None:
    """None if it would cost too much, or if the solver's answer does not verify."""
    if (budget := budget_from(fit.form, guess)) == 0 or not spend(_overhead(fit, guess)):
        return None
    run = ActiveSet(fit.rationals, rational_start(fit.rationals, guess), enabled)
    with suppress(np.linalg.LinAlgError):
        for _ in islice(run.steps(), budget):
            if not spend(_exact_step(run)):
                break
    return _verified(fit, enabled, run.alpha) if run.optimal else None


def _overhead(fit: FullFit, alpha: Vector) -> float:
    """The work of a run's first scores, and of the verification of its last."""
    terms = rank_bound(fit.form) if fit.form.linear else np.count_nonzero(alpha)
    return float(tuning.RATIONAL_OPERATION * len(alpha) * (128 + terms / 4))


def _exact_step(run: ActiveSet) -> float:
    """A step takes a few products for each row and each entry of the face, on numbers that long."""
    words = 1 + max((alpha.height_bits() for alpha in run.alpha[run.face]), default=0) / 64
    entries = len(run.alpha) + len(run.face) ** 2 / 4
    return tuning.RATIONAL_OPERATION * entries * (40 + words + words**2 / 256)


def _verified(fit: FullFit, enabled: Mask, alpha: Rationals) -> ExactScores | None:
    form, exact = fit.form, fit.rationals.exact
    if not _is_feasible(exact, enabled, alpha):
        return None
    g = exact.times(c := alpha * exact.y)
    low = high = exact.bias * c.sum()
    if form.free:
        breakpoints, positive = (exact.y * exact.target - g)[enabled], form.y[enabled] > 0
        low, high = best_intercepts(form, breakpoints, positive, exact.cost[enabled])
    miss = _kkt_miss(exact, enabled, alpha, g + low)
    blur = _blur(exact, alpha, miss, fit.high) if miss or exact.kernel_error else 0.0
    if not blur < math.inf or (miss and form.spectrum.lift):  # the blur needs a PSD matrix
        return None
    return ExactScores(form.y, g + low, g + high, rational(blur))


def _is_feasible(exact: RationalForm, enabled: Mask, alpha: Rationals) -> bool:
    form = exact.form
    if alpha[~enabled].any() or (form.free and alpha @ exact.y != 0):
        return False
    return bool(((alpha >= ZERO) & ((alpha <= exact.cost) | (not form.boxed))).all())


def _kkt_miss(exact: RationalForm, enabled: Mask, alpha: Rationals, f: Rationals) -> Rational:
    """How far the margin targets have to move for α to be complementary to its own f."""
    shortfall = exact.target - exact.y * f - exact.ridge * alpha
    at_top = (alpha == exact.cost) & exact.form.boxed
    return max([ZERO, *shortfall[enabled & ~at_top], *-shortfall[alpha > 0]])


def _blur(exact: RationalForm, alpha: Rationals, miss: Rational, whole: float) -> float:
    """How far the optimal f can be from that of α. `whole` is at least P*.

    Under the true kernel, α is optimal for margin targets that are off by η = miss + error·Σα at
    most. The KKT conditions are monotone, so ‖w − w*‖² ≤ η·‖α − α*‖₁, and Σα* ≤ 2P*, which leaving
    rows out only lowers. The ends of the interval of b move no further than the breakpoints do.
    """
    total = nearest(alpha.sum()) + UNDERFLOW
    eta = nearest(miss) + nearest(exact.kernel_error) * total + UNDERFLOW
    distance = math.sqrt(eta) * math.sqrt(total + 2 * whole)
    reach = float_space(exact.form).radius + math.sqrt(exact.form.bias)
    return 2 * (eta + distance * reach) * BOUND_INFLATION
