"""The screen for a model without multipliers: stationarity along a few directions.

At an optimum, w·v = Σ αᵢyᵢ v·φ(xᵢ) for every direction v. The margins put each αᵢ in an interval
that is proportional to C. So each direction confines C to an interval, at the cost of one product
with the data, and a problem whose C lies outside it need not be solved.
"""

import math

import numpy as np

from svmcheck.arithmetic.rounding import Interval
from svmcheck.arithmetic.space import Function
from svmcheck.bounds.candidate import Candidate
from svmcheck.judge.nearby import allowed
from svmcheck.model.arrays import Vector

_EMPTY = Interval(math.inf, 0.0)


class PriceScreen:
    """`miss` is how far the model may be from the optimum, as `score_miss` measures it."""

    def __init__(self, candidate: Candidate, miss: float, tol: float) -> None:
        self._candidate, form = candidate, candidate.form
        size = max(float(candidate.scores.values[form.active].std()), candidate.unit)
        self._band = min(miss * size, math.sqrt(tol) * candidate.unit)
        self._slack = min(miss, math.sqrt(tol))
        self._norm = candidate.scores.norm.high
        self._directions = [] if form.hard else self._chosen_directions()

    @property
    def plausible(self) -> bool:
        """Whether the model may be optimal at the C of its own problem."""
        if self._candidate.form.hard:
            shortfall = self._candidate.shortfall[self._candidate.form.active]
            return bool(abs(shortfall.max()) <= self._band)
        if self._candidate.form.total:  # its C is only a scale
            return True
        low, high = self.factors()
        return low <= 1 <= high

    def factors(self, narrowing: float = 1.0, *, intercept: bool = True) -> Interval:
        """The multiples of C at which the model may be optimal. If low > high there are none."""
        candidate, form = self._candidate, self._candidate.form
        band, slack = narrowing * self._band, narrowing * self._slack
        least, most = allowed(form, candidate.shortfall, band)
        open_rows = most - least
        tests = [(u, dot, slack * self._norm * length) for u, dot, length in self._directions]
        if form.free and open_rows.any():  # any constant may be added, and this one tells most
            tests = [(u - open_rows @ u / open_rows.sum(), *rest) for u, *rest in tests]  # type: ignore[misc]
        if intercept and (form.free or form.bias):
            b, bias = candidate.f.b, form.bias or math.inf
            error = (band + slack * abs(b)) / bias + form.tie * float(most.sum())
            tests.append((np.ones(len(form.y)), b / bias, error))
        ends = []
        for u, dot, error in tests:
            pull = form.y * u
            base = float(least @ pull)
            ends.append(_at_most(base + float(open_rows @ np.minimum(pull, 0)), dot + error))
            ends.append(_at_most(-base - float(open_rows @ np.maximum(pull, 0)), error - dot))
        return Interval(max(end.low for end in ends), min(end.high for end in ends))

    def _chosen_directions(self) -> list[tuple[Vector, float, float]]:
        """w itself, and the part of the loss's gradient across it: each as v·φ(x), v·w and ‖v‖."""
        candidate, form = self._candidate, self._candidate.form
        g, norm2 = candidate.scores.values - candidate.f.b, candidate.scores.nominal_norm2
        if not norm2 > 0:
            return [(g, 0.0, 0.0)]
        least, most = allowed(form, candidate.shortfall, self._band / 2)
        c = form.y * (least + most) / 2
        if form.free:
            c -= c.sum() * form.cost / form.cost.sum()
        c /= np.abs(c).sum() or 1.0
        pull, along = candidate.space.scores(Function(c)), float(c @ g) / norm2
        across = math.sqrt(max(pull.norm2.high - along * along * norm2, 0.0))
        if not across > self._slack * pull.norm.high / len(c):  # what is left is rounding
            return [(g, norm2, self._norm)]
        return [(g, norm2, self._norm), (pull.values - along * g, 0.0, across)]


def _at_most(slope: float, limit: float) -> Interval:
    """The λ ≥ 0 with slope·λ ≤ limit."""
    if slope < 0:
        return Interval(max(limit / slope, 0.0), math.inf)
    if not limit >= 0:
        return _EMPTY
    return Interval(0.0, limit / slope if slope > 0 else math.inf)
