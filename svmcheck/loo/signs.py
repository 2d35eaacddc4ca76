"""What a certificate proves about the optimum's margins y·f(x), on rows fitted or held out."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from svmcheck.arithmetic.rounding import WHOLE_LINE, Interval, roundoff
from svmcheck.arithmetic.space import Rationals
from svmcheck.bounds.certificate import Certificate
from svmcheck.bounds.enclosure import Enclosure
from svmcheck.bounds.objective import best_intercepts
from svmcheck.model.arrays import Mask, Rows, Vector
from svmcheck.tolerances import BOUND_INFLATION


class Margins(NamedTuple):
    """low ≤ y·f(x) ≤ high on each row, for every optimal f."""

    low: Vector
    high: Vector


class Signs(NamedTuple):
    """The sign of y·f(x) at three optimal b: −1, 0 or 1 where it is proven, and otherwise NaN."""

    harshest: Vector
    midpoint: Vector
    kindest: Vector

    @classmethod
    def of(cls, y: Vector, score_signs: Sequence[Vector]) -> "Signs":
        """From the signs of f(x) at the least, the middle and the greatest b."""
        least, middle, greatest = score_signs
        return cls(np.where(y > 0, least, -greatest), y * middle, np.where(y > 0, greatest, -least))

    @property
    def undecided(self) -> Mask:
        return np.asarray(np.isnan(self).any(axis=0))


def optimal_margins(certificate: Certificate) -> Margins:
    candidate, shifts = certificate.candidate, Enclosure(certificate).shifts
    positive, error = candidate.form.y > 0, _score_error(certificate)
    error = error + roundoff(4) * np.abs(shifts).max()
    return Margins(
        candidate.margins - error + np.where(positive, shifts.low, -shifts.high),
        candidate.margins + error + np.where(positive, shifts.high, -shifts.low),
    )


def certified_signs(certificate: Certificate, rows: Rows, exact_cost: Rationals) -> Signs:
    """Floats prove no tie, so none of these signs is 0."""
    form, shifts = certificate.candidate.form, Enclosure(certificate).shifts
    signs = _signs(certificate, rows, shifts, shifts)
    if signs.undecided.any() and form.free and form.boxed:  # b may be free to cross the boundary
        return _signs(certificate, rows, *_ends_of_shifts(certificate, exact_cost))
    return signs


def _score_error(certificate: Certificate) -> Vector:
    """How far f* − δ can be from the computed f, with room for a few more roundings."""
    candidate = certificate.candidate
    rounding = candidate.scores.error + roundoff(8) * (np.abs(candidate.margins) + 1)
    return np.asarray((rounding + certificate.radius * candidate.space.lengths) * BOUND_INFLATION)


def _ends_of_shifts(certificate: Certificate, exact_cost: Rationals) -> tuple[Interval, Interval]:
    """Enclose the least optimal δ and the greatest apart, for the hinge with a free intercept.

    Each is a weighted order statistic of the breakpoints, so it rises with every one of them.
    Which statistic it is depends on ties between sums of Cᵢ, so those are summed exactly.
    """
    candidate, error = certificate.candidate, _score_error(certificate)
    form, rows = candidate.form, candidate.form.active
    breakpoints = form.y * candidate.shortfall
    if not np.isfinite((breakpoints + error)[rows]).all():
        return WHOLE_LINE, WHOLE_LINE
    lowered, raised = (
        best_intercepts(
            form, (breakpoints + side * error)[rows], form.y[rows] > 0, exact_cost[rows]
        )
        for side in (-1, 1)
    )
    return Interval(lowered[0], raised[0]), Interval(lowered[1], raised[1])


def _signs(certificate: Certificate, rows: Rows, least: Interval, greatest: Interval) -> Signs:
    candidate = certificate.candidate
    middle = Interval(least.low / 2 + greatest.low / 2, least.high / 2 + greatest.high / 2)
    values = candidate.scores.values[rows]
    error = _score_error(certificate)[rows] + roundoff(4) * np.abs([*least, *greatest]).max()
    return Signs.of(
        candidate.form.y[rows],
        [
            np.select([values - error > -shift.low, values + error < -shift.high], [1, -1], np.nan)
            for shift in (least, middle, greatest)
        ],
    )
