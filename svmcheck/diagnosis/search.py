"""One-dimensional searches for an unknown parameter."""

import math
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import NamedTuple

from svmcheck.arithmetic.rounding import Interval
from svmcheck.bounds.candidate import Candidate
from svmcheck.diagnosis.hypotheses import Variant
from svmcheck.diagnosis.misses import score_miss
from svmcheck.diagnosis.tester import HypothesisTester
from svmcheck.diagnosis.tolerances import GAIN, SEARCH_SOLVES
from svmcheck.solvers.path import crossing, size_gap

_GOLDEN = (math.sqrt(5) - 1) / 2
_GOLDEN_STEPS = 24  # they leave 1e-5 of the interval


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
    """The optimum at one value of the parameter, and how the model compares with it."""

    miss: float
    gap: float
    variant: Variant
    optimum: Candidate


class _NoOptimumError(Exception):
    """The budget is spent, or float64 does not solve the variant."""


class PathSearch:
    """The value of a positive parameter that suits the model, within the tester's budget.

    The size of the optimum must not fall as the parameter grows, as `solvers.path` explains.
    """

    def __init__(
        self,
        tester: HypothesisTester,
        variant_at: Callable[[float], Variant],
        size: Callable[[Candidate], float],
        bracket: Interval,
    ) -> None:
        self._tester, self._variant_at, self._size = tester, variant_at, size
        self._ends = [math.log(end) for end in bracket]
        self._gaps: dict[float, float] = {}
        self._solves = 0

    def among(self, values: Iterable[float]) -> PathPoint | None:
        """The best of those of the values that are not ruled out when their turn comes."""
        points = []
        for value in values:
            if self._ends[0] <= math.log(value) <= self._ends[1]:
                with suppress(_NoOptimumError):
                    points.append(point := self._solved(value))
                    self._gaps[math.log(value)] = point.gap
                    self._ends[point.gap > 0] = math.log(value)
                    if point.miss <= self._tester.close_fit:
                        break
        return self._best(points)

    def anywhere(self, guess: float) -> PathPoint | None:
        """The best point on the way to where the sizes agree."""
        points, (low, high), resolution = [], self._ends, self._tester.exact_fit

        def gap(at: float) -> float:
            if at not in self._gaps:
                points.append(point := self._solved(math.exp(at)))
                # Once the sizes agree, what is left of the miss is not this parameter's to explain.
                agreed = abs(point.gap) <= max(resolution, point.miss / GAIN**2)
                self._gaps[at] = 0.0 if agreed else point.gap
            return self._gaps[at]

        start = math.log(guess) if low < math.log(guess) < high else (low + high) / 2
        if high - low > resolution:
            with suppress(_NoOptimumError):
                crossing(gap, start, (low, high), resolution)
        return self._best(points)

    def _solved(self, value: float) -> PathPoint:
        variant, self._solves = self._variant_at(value), self._solves + 1
        optimum = self._tester.optimum(variant.problem) if self._solves <= SEARCH_SOLVES else None
        if optimum is None:
            raise _NoOptimumError
        model = self._tester.candidate(variant)
        gap = size_gap(self._size(optimum), self._size(model))
        return PathPoint(score_miss(model, optimum), gap, variant, optimum)

    def _best(self, points: list[PathPoint]) -> PathPoint | None:
        best = min(points, key=lambda point: point.miss, default=None)
        if best is not None:
            self._tester.remember(best.optimum)
        return best
