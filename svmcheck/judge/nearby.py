"""α′: the feasible multipliers nearest to α that the margins of f allow."""

import math
from dataclasses import dataclass

import numpy as np

from svmcheck.arithmetic.form import Form
from svmcheck.arithmetic.rounding import exact_sum, largest, roundoff
from svmcheck.arithmetic.space import Function
from svmcheck.bounds.candidate import Candidate
from svmcheck.limits import EXPLAIN_PASS
from svmcheck.model.arrays import Vector
from svmcheck.tolerances import NEGLIGIBLE_FRACTION


def allowed(form: Form, shortfall: Vector, band: Vector | float) -> tuple[Vector, Vector]:
    """The least and the most αᵢ that the KKT conditions allow, if margins may be off by band."""
    if form.squared:  # α = 2C·max(r, 0)
        low, high = (2 * form.cost * np.maximum(shortfall + s * band, 0) for s in (-1, 1))
        return low, high
    outside = shortfall < -band
    if form.hard:  # no multiplier excuses a broken margin: primal feasibility reports that
        return np.zeros(len(outside)), np.where(outside, 0.0, form.upper)
    return form.upper * (shortfall > band), form.upper * ~outside


def correction(candidate: Candidate, low: Vector, high: Vector, leeway: float = 0.0) -> Vector:
    """α′ − α: into [low, high], and then to within the leeway of Σα′y = total.

    The difference is kept, and not α′, whose rounding would be far larger than the difference's.
    """
    form, alpha = candidate.form, np.asarray(candidate.alpha)
    snapped = np.clip(alpha, low, high)
    delta: Vector = snapped - alpha
    excess = candidate.imbalance + exact_sum(delta * form.y)
    excess -= min(max(excess, -leeway), leeway)
    if not form.free or excess == 0:
        return delta
    rows = np.flatnonzero((snapped > 0) & (low < high))  # these can mostly take it all
    spent, left = _spending(form.y[rows], excess, snapped[rows], low[rows], high[rows], ways=1)
    if left > 0:
        rows = np.arange(len(alpha))
        spent, _ = _spending(form.y, excess, snapped, low, high, ways=3)
    delta[rows] += spent
    return delta


def _spending(
    y: Vector, excess: float, alpha: Vector, low: Vector, high: Vector, *, ways: int
) -> tuple[Vector, float]:
    """A change of α that takes the excess off Σαy, and how much of the excess is left."""
    heavy = y * excess > 0
    room = np.where(heavy, alpha - low, high - alpha)
    # First in proportion to α, then wherever the margins allow. What is left after that is either
    # a tie between the classes' totals, or a wrong b, which the intercept's own check reports.
    spent, remaining = np.zeros(len(alpha)), abs(excess)
    capacities = np.minimum(room, alpha), np.minimum(room, abs(excess)), heavy * alpha
    for capacity in capacities[:ways]:
        capacity = np.maximum(capacity - spent, 0)
        total = float(capacity.sum())
        if total > 0 and remaining > 0:
            spent += capacity * min(remaining / total, 1.0)
            remaining -= total
    return -np.sign(excess) * y * spent, remaining


@dataclass(frozen=True)
class Backward:
    """How far the given model is from the one that corrected multipliers define."""

    change: float
    """‖α′ − α‖₁ / ‖α‖₁."""
    movement: float
    """max |f − f′| over the rows that take part. A free intercept of f′ is chosen to suit.
    Where the change alone fails a large model, only an upper bound."""
    error: float
    """The rounding error of the movement."""
    turn: float
    """‖w′ − w‖, or an upper bound where the movement is one or is negligible."""


def backward_error(
    candidate: Candidate,
    delta: Vector,
    offset: Vector,
    offset_error: float,
    tol: float,
    band: float,
) -> Backward:
    """`offset` is f minus the function of the given α and b: zero unless a w was given."""
    form, space = candidate.form, candidate.space
    size, moved = float(np.abs(np.asarray(candidate.alpha)).sum()), float(np.abs(delta).sum())
    change = moved / size if size else math.inf if moved else 0.0
    turn = space.reach(delta)
    reach = turn * space.radius
    if change > tol and not form.linear and len(delta) * np.count_nonzero(delta) > EXPLAIN_PASS:
        return Backward(change, reach, reach, turn)  # α′ is too far from α, whatever its function
    if reach <= NEGLIGIBLE_FRACTION * min(band, candidate.spread) or not math.isfinite(reach):
        difference, error = offset, reach  # the usual case, which saves a second pass
    else:
        scores = space.scores(Function(delta * form.y))
        difference, turn = offset - scores.values, scores.norm.low
        error = largest(scores.error[form.taking_part]) + roundoff(len(delta) + 8) * reach
    if not form.free:
        own = form.bias * (candidate.imbalance + exact_sum(delta * form.y))
        difference = difference + (candidate.f.b - own)
        error += roundoff(4) * (abs(candidate.f.b) + form.bias * (abs(candidate.imbalance) + moved))
    return Backward(change, extent(form, difference), error + offset_error, turn)


def extent(form: Form, difference: Vector) -> float:
    """max |difference|, after a free intercept has taken up the common part."""
    values = difference[form.taking_part]
    return float(np.ptp(values)) / 2 if form.free else largest(np.abs(values))
