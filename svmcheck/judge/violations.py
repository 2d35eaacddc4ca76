"""How far each margin is from what its multiplier demands, and which misses are mere dust."""

from dataclasses import dataclass

import numpy as np

from svmcheck.arithmetic.rounding import largest
from svmcheck.bounds.candidate import Candidate
from svmcheck.judge.nearby import allowed
from svmcheck.model.arrays import Mask, Vector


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
