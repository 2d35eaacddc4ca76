"""α′: the feasible multipliers nearest to α that the margins of f allow."""

import math
from dataclasses import dataclass

import numpy as np

from svmcheck.arithmetic.form import Form
from svmcheck.arithmetic.rounding import exact_sum, largest, roundoff
from svmcheck.arithmetic.space import Function
from svmcheck.bounds.candidate import Candidate
from svmcheck.limits import EXPLAIN_PASS
from svmcheck.model.arrays import Mask, Vector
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


def correction(
    candidate: Candidate, low: Vector, high: Vector, leeway: float = 0.0, *, with_nu: bool = False
) -> Vector:
    """α′ − α: into [low, high], and then to within the leeway of Σα′y = total, and of ν if asked.

    The difference is kept, and not α′, whose rounding would be far larger than the difference's.
    """
    form, alpha = candidate.form, np.asarray(candidate.alpha)
    snapped = np.clip(alpha, low, high)
    delta: Vector = snapped - alpha
    sides: list[Mask | slice] = [rows for rows, _ in form.equalities] if with_nu else [slice(None)]
    for side, excess in zip(sides, imbalances(candidate, delta, with_nu=with_nu), strict=False):
        if not (excess := excess - min(max(excess, -leeway), leeway)):
            continue
        every = np.arange(len(alpha))[side]
        rows = every[((snapped > 0) & (low < high))[side]]  # these can mostly take it all
        spent, left = _spending(form.y[rows], excess, snapped[rows], low[rows], high[rows], ways=1)
        if left > 0:
            rows = every
            spent, _ = _spending(form.y[side], excess, snapped[side], low[side], high[side], ways=3)
        delta[rows] += spent
    return delta


def imbalances(candidate: Candidate, delta: Vector, *, with_nu: bool) -> list[float]:
    """How far α + delta is from each equality."""
    form, change = candidate.form, delta * candidate.form.y
    if not with_nu:
        return [candidate.imbalance + exact_sum(change)] * form.free
    own = form.imbalances(np.asarray(candidate.f.coef))
    return [e + exact_sum(change[rows]) for e, (rows, _) in zip(own, form.equalities, strict=True)]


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
class Movement:
    """How far the given model is from the one that corrected multipliers define."""

    change: float
    """‖α′ − α‖₁ / ‖α‖₁."""
    distance: float
    """max |f − f′| over the rows that take part. A free intercept of f′ is chosen to suit.
    Where the change alone fails a large model, only an upper bound."""
    error: float
    """The rounding error of the distance."""
    turn: float
    """At least ‖w′ − w‖."""


def movement_of(
    candidate: Candidate,
    delta: Vector,
    offset: Vector,
    offset_error: float,
    tol: float,
    band: float,
) -> Movement:
    """`offset` is f minus the function of the given α and b: zero unless a w was given."""
    form, space = candidate.form, candidate.space
    size, moved = float(np.abs(np.asarray(candidate.alpha)).sum()), float(np.abs(delta).sum())
    change = moved / size if size else math.inf if moved else 0.0
    turn = space.reach(delta)
    reach = turn * space.radius
    if change > tol and not form.linear and len(delta) * np.count_nonzero(delta) > EXPLAIN_PASS:
        return Movement(change, reach, reach, turn)  # α′ is too far from α, whatever its function
    if reach <= NEGLIGIBLE_FRACTION * min(band, candidate.spread) or not math.isfinite(reach):
        difference, error = offset, reach  # the usual case, which saves a second pass
    else:
        scores = space.scores(Function(delta * form.y))
        difference, turn = offset - scores.values, scores.norm.high
        error = largest(scores.error[form.taking_part]) + roundoff(len(delta) + 8) * reach
    if not form.free:
        own = form.bias * (candidate.imbalance + exact_sum(delta * form.y))
        difference = difference + (candidate.f.b - own)
        error += roundoff(4) * (abs(candidate.f.b) + form.bias * (abs(candidate.imbalance) + moved))
    return Movement(change, extent(form, difference), error + offset_error, turn)


def extent(form: Form, difference: Vector) -> float:
    """max |difference|, after a free intercept has taken up the common part."""
    values = difference[form.taking_part]
    return float(np.ptp(values)) / 2 if form.free else largest(np.abs(values))


@dataclass(frozen=True, eq=False)
class Violations:
    alpha: Vector
    """The given α, clipped to its box."""
    demanded: Vector
    """The nearest α that the margins allow."""
    by_row: Vector
    """The KKT violation in margin units."""
    dust: Mask
    dust_movement: float
    """The most that sweeping up the dust could move f."""


def margin_misses(candidate: Candidate, alpha: Vector) -> Vector:
    """α below its upper bound demands r ≤ ridge·α, and α > 0 demands r ≥ ridge·α."""
    form = candidate.form
    excess = candidate.shortfall - form.ridge * alpha
    met = ((excess > 0) & ~(alpha < form.upper)) | ((excess <= 0) & ~(alpha > 0))
    misses: Vector = np.abs(excess)
    misses[met] = 0
    return misses


def violations_of(candidate: Candidate, tol: float, unit: float) -> Violations:
    """No cut-off on α tells dust from a multiplier. Instead, rows are taken from the least
    influential on, and one is dust while all so far together change α and f by less than tol,
    and by less than its own violation.
    """
    form, space, given = candidate.form, candidate.space, np.asarray(candidate.alpha)
    alpha = np.clip(given, 0, form.upper)
    by_row = margin_misses(candidate, alpha)
    demanded = np.clip(alpha, *allowed(form, candidate.shortfall, 0.0))

    rows = np.flatnonzero(demanded != alpha)
    change = np.abs(demanded - alpha)[rows]
    influence = change * (space.lengths[rows] + space.centre_length) * space.radius
    order = np.argsort(influence, kind="stable")
    rows, movement = rows[order], np.cumsum(influence[order])
    total = np.maximum(movement, unit * np.cumsum(change[order]) / np.abs(given).sum())
    light = total <= np.minimum(by_row[rows], tol * unit)
    dust = np.zeros(len(alpha), dtype=bool)
    dust[rows[light]] = True
    return Violations(alpha, demanded, by_row, dust, largest(movement[light]))
