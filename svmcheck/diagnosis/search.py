"""One-dimensional searches for an unknown parameter."""

import math
from collections.abc import Callable, Iterable
from typing import NamedTuple

from svmcheck.arithmetic.rounding import Interval
from svmcheck.bounds.candidate import Candidate
from svmcheck.diagnosis.hypotheses import Variant
from svmcheck.diagnosis.misses import score_miss
from svmcheck.diagnosis.tester import HypothesisTester
from svmcheck.diagnosis.tolerances import GAIN, SEARCH_SOLVES

_GOLDEN = (math.sqrt(5) - 1) / 2
_GOLDEN_STEPS = 24  # they leave 1e-5 of the interval
_STRIDE = math.log(8)  # towards an end of the bracket at which nothing has been solved


def least(function: Callable[[float], float], low: float, high: float) -> float:
    """Where a unimodal function is least, by golden section.

    It only compares values, so they may be infinite. SciPy's minimiser fits parabolas to them.
    """
    inner, outer = high - _GOLDEN * (high - low), low + _GOLDEN * (high - low)
    at_inner, at_outer = function(inner), function(outer)
    for _ in range(_GOLDEN_STEPS):
        if at_inner < at_outer:
            high, outer, at_outer = outer, inner, at_inner
            at_inner = function(inner := high - _GOLDEN * (high - low))
        else:
            low, inner, at_inner = inner, outer, at_outer
            at_outer = function(outer := low + _GOLDEN * (high - low))
    return inner if at_inner < at_outer else outer


class PathPoint(NamedTuple):
    miss: float
    value: float
    variant: Variant
    optimum: Candidate


class PathSearch:
    """Follows the optimum along a positive parameter, to where its size is the model's.

    The size must not fall as the parameter grows. That holds for the regulariser as C grows, and
    for |b| as its penalty is relaxed, so each solve rules out one side.
    """

    def __init__(
        self,
        tester: HypothesisTester,
        variant_at: Callable[[float], Variant],
        size: Callable[[Candidate], float],
        bracket: Interval,
    ) -> None:
        self._bench, self._variant_at, self._size = tester, variant_at, size
        self._ends = [math.log(end) for end in bracket]
        self._gaps: list[float | None] = [None, None]
        self._last_side, self._solves = -1, 0

    def among(self, values: Iterable[float]) -> PathPoint | None:
        """The best fit among those of the values that are not ruled out when their turn comes."""
        fits = []
        for value in values:
            if self._ends[0] <= math.log(value) <= self._ends[1] and (fit := self._fit(value)):
                fits.append(fit)
                if fit.miss <= self._bench.close_fit:
                    break
        return self._best(fits)

    def anywhere(self, guess: float) -> PathPoint | None:
        """The best fit that regula falsi finds, in its Illinois form and on logarithms."""
        fits: list[PathPoint] = []
        at = math.log(guess) if self._ends[0] < math.log(guess) < self._ends[1] else self._next()
        while self._ends[1] - self._ends[0] > self._bench.exact_fit:
            if not (fit := self._fit(math.exp(at))):
                break
            fits.append(fit)
            # Once the sizes agree, what is left of the miss is not this parameter's to explain.
            agreed = max(self._bench.exact_fit, fit.miss / GAIN**2)
            if abs(self._gaps[self._last_side] or 0.0) <= agreed:
                break
            at = self._next()
        return self._best(fits)

    def _fit(self, value: float) -> PathPoint | None:
        variant, self._solves = self._variant_at(value), self._solves + 1
        optimum = self._bench.optimum(variant.problem) if self._solves <= SEARCH_SOLVES else None
        if optimum is None:
            return None
        model = self._bench.candidate(variant)
        sizes = self._size(optimum), self._size(model)
        gap = (sizes[0] - sizes[1]) / max(map(abs, sizes))
        side = int(gap > 0)
        if side == self._last_side and (other := self._gaps[1 - side]) is not None:
            self._gaps[1 - side] = other / 2
        self._ends[side], self._gaps[side], self._last_side = math.log(value), gap, side
        return PathPoint(score_miss(model, optimum), value, variant, optimum)

    def _next(self) -> float:
        (low, high), (below, above) = self._ends, self._gaps
        if below is not None and above is not None:
            return low + (high - low) * below / (below - above)
        step = min((high - low) / 2, _STRIDE)
        return low + step if above is None else high - step

    def _best(self, fits: list[PathPoint]) -> PathPoint | None:
        best = min(fits, key=lambda fit: fit.miss, default=None)
        if best is not None:
            self._bench.remember(best.optimum)
        return best
