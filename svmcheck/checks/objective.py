"""The primal objective along the two cheap repairs of a function: a stretch and a shift."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from svmcheck.checks.form import Form
from svmcheck.checks.intercept import best_intercepts
from svmcheck.checks.rounding import Interval, blocked_sum, dot, roundoff, sum_depth
from svmcheck.limits import LONG_VECTOR
from svmcheck.model.arrays import Rows, Vector
from svmcheck.tolerances import STORAGE_ERROR, UNDERFLOW, UNIT_ROUNDOFF

_SCAN_RATIO = 8
_GOLDEN = (math.sqrt(5) - 1) / 2


class Adjusted(NamedTuple):
    value: float
    stretch: float


@dataclass(frozen=True, eq=False)
class Objective:
    """P(s·f + δ), from the margins of f on the rows that take part."""

    form: Form
    y: Vector
    target: Vector
    cost: Vector
    margins: Vector
    norm2: float
    b: float

    @classmethod
    def of(cls, form: Form, margins: Vector, norm2: float, b: float) -> Self:
        rows = form.taking_part
        return cls(form, form.y[rows], form.target[rows], form.cost[rows], margins[rows], norm2, b)

    def __call__(self, stretch: float = 1.0, shift: float = 0.0) -> float:
        slack = np.maximum(self.target - stretch * self.margins - self.y * shift, 0)
        if self.form.hard:
            loss = math.inf if slack.any() else 0.0
        else:
            loss = blocked_sum(
                self.cost * slack * slack if self.form.squared else self.cost * slack
            )
        value = self.regulariser(stretch, shift) + loss
        if self.form.total:
            value += self.form.total * (stretch * self.b + shift)
        return math.inf if math.isnan(value) else value

    def regulariser(self, stretch: float = 1.0, shift: float = 0.0) -> float:
        value = stretch * stretch * self.norm2 / 2
        if not self.form.bias:
            return value
        # The second term keeps this an upper bound where the shift cancels b.
        b = abs(stretch * self.b + shift) + STORAGE_ERROR * abs(stretch * self.b)
        return value + b / self.form.bias * b / 2

    def best_shifts(self, stretch: float = 1.0, tie: float = 0.0) -> Interval:
        """The δ that minimise P for this stretch."""
        anchor = -stretch * self.b
        if self.form.problem.intercept == "none":
            return Interval(anchor, anchor)
        knots = self.y * (self.target - stretch * self.margins)
        form, positive = self.form, self.y > 0
        low, high = best_intercepts(
            form,
            knots,
            positive,
            self.cost,
            bias=form.bias,
            anchor=anchor,
            tie=tie,
            total=form.total,
        )
        return Interval(float(low), float(high))

    def rounding(self, value: float, shift: float = 0.0) -> float:
        """A bound on the rounding error in a value of P. Only total·b can be a negative term."""
        terms = abs(value) + (2 * self.form.total * (abs(self.b) + shift) if self.form.total else 0)
        return (
            roundoff(sum_depth(len(self.y)) + 12) * terms + len(self.y) * UNDERFLOW
            if terms < math.inf
            else 0.0
        )

    def shifted(self, shift: float) -> Self:
        return replace(self, margins=self.margins + self.y * shift, b=self.b + shift)

    def adjusted(self, limit: float, refinements: int) -> Adjusted:
        """The least P found for 1 ≤ s ≤ 1 + limit and |δ| ≤ limit.

        With δ minimised out, P is convex in s. At a large C its minimum sits just past a steep
        kink, which may be 1e-15 or 1e-3 from 1. So a geometric scan comes first, and then
        golden-section steps. Only classification gets a stretch.
        """
        if not self.form.classifies:
            return Adjusted(self._at(1.0, self._shift(1.0, limit)), 1.0)
        near = self._near(limit)
        model = near._merged(limit) if len(near.y) >= LONG_VECTOR else near
        seen: dict[float, tuple[float, float]] = {}

        def at(excess: float) -> float:
            if excess not in seen:
                shift = model._shift(1 + excess, limit)
                seen[excess] = model._at(1 + excess, shift), shift
            return seen[excess][0]

        at(0.0)
        best = limit
        while best > UNIT_ROUNDOFF and at(best / _SCAN_RATIO) < at(best):
            best /= _SCAN_RATIO
        left, right = best / _SCAN_RATIO, min(best * _SCAN_RATIO, limit)
        inner, outer = right - _GOLDEN * (right - left), left + _GOLDEN * (right - left)
        for _ in range(refinements):
            if at(inner) < at(outer):
                right, outer, inner = outer, inner, outer - _GOLDEN * (outer - left)
            else:
                left, inner, outer = inner, outer, inner + _GOLDEN * (right - inner)
        excess = min(seen, key=at)
        return Adjusted(near._at(1 + excess, seen[excess][1]), 1 + excess)

    def _shift(self, stretch: float, limit: float) -> float:
        low, high = self.best_shifts(stretch)
        return min(max(low / 2 + high / 2, -limit), limit)

    def _at(self, stretch: float, shift: float) -> float:
        """P, which is infinite where a problem without an intercept is left with one."""
        if self.form.problem.intercept == "none" and shift != -stretch * self.b:
            return math.inf
        return self(stretch, shift)

    def _near(self, limit: float) -> Self:
        """Without the rows that no adjustment gives any slack, but with both classes."""
        keep = ~(self.margins - 2 * limit >= self.target)
        for side in (self.y < 0, self.y > 0):
            if not (keep & side).any():
                keep[np.flatnonzero(side)[np.argmin(self.margins[side])]] = True
        return self._only(np.flatnonzero(keep))

    def _merged(self, limit: float) -> Self:
        """The same function of s and δ, but for rounding, so it serves only to choose them.

        Rows of one class that keep their slack act as one row at their mean margin. For the
        squared hinge their variance is left, which grows with s² as ‖w‖² does.
        """
        deep = (self.margins + 2 * limit < self.target) & (not self.form.hard)
        P = self._only(np.flatnonzero(~deep))
        for sign in (-1.0, 1.0):
            if len(rows := np.flatnonzero(deep & (self.y == sign))):
                cost, margins = self.cost[rows], self.margins[rows]
                mean = np.average(margins, weights=cost)
                variance = dot(cost, (margins - mean) ** 2) if self.form.squared else 0.0
                P = replace(
                    P,
                    y=np.append(P.y, sign),
                    target=np.append(P.target, 1.0),
                    cost=np.append(P.cost, cost.sum()),
                    margins=np.append(P.margins, mean),
                    norm2=P.norm2 + 2 * variance,
                )
        return P

    def _only(self, rows: Rows) -> Self:
        y, target, cost, margins = (v[rows] for v in (self.y, self.target, self.cost, self.margins))
        return replace(self, y=y, target=target, cost=cost, margins=margins)
