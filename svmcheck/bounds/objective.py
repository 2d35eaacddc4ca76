"""The primal objective of a fixed w: its optimal intercepts, and the stretch that suits it.

Row i lies exactly on its margin at b = yᵢtargetᵢ − w·φ(xᵢ), its breakpoint. A positive row has
slack below its breakpoint and pulls b up; a negative row has slack above it and pulls b down.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np

from svmcheck.arithmetic.form import Form
from svmcheck.arithmetic.rounding import Interval, blocked_sum, dot, roundoff, sum_depth
from svmcheck.limits import LONG_VECTOR
from svmcheck.model.arrays import Mask, Numbers, Rows, Vector
from svmcheck.tolerances import STORAGE_ERROR, UNDERFLOW, UNIT_ROUNDOFF

_SAMPLE = 1024  # breakpoints from which a window's width is chosen


def best_intercepts(
    form: Form,
    breakpoints: Numbers,
    positive: Mask,
    cost: Numbers,
    *,
    bias: Any = 0,
    anchor: Any = 0,
    tie: float = 0,
    total: Any = 0,
) -> tuple[Any, Any]:
    """The ends of the interval of b that minimises the loss, plus (b − anchor)²/2·bias if bias > 0.

    The numbers may be floats or rationals. Pulls within a relative `tie` count as equal. Where no
    b meets a hard margin, the one that comes closest is returned.
    """
    if total:  # the term total·b pulls like a negative row that always has slack
        breakpoints, cost = np.append(breakpoints, breakpoints.min()), np.append(cost, total)
        positive = np.append(positive, False)
    if (
        len(breakpoints) >= LONG_VECTOR
        and breakpoints.dtype == cost.dtype == float
        and not form.hard
    ):
        for width, few, few_positive, few_cost in _windows(breakpoints, positive, cost):
            low, high = _by_sorting(form, few, few_positive, few_cost, bias, anchor, tie)
            if -width < low <= high < width:
                return low, high
    return _by_sorting(form, breakpoints, positive, cost, bias, anchor, tie)


def best_levels(shortfall: Numbers, cost: Numbers, mass: Any, tie: float = 0) -> tuple[Any, Any]:
    """The ends of the interval of τ that minimises Σ cost·max(0, shortfall − τ) + mass·τ.

    This is one side of a ν form. The τ are the levels with a cost of `mass` above them, or on them.
    Where that takes every row, the low end is −∞. The numbers may be floats or rationals.
    """
    order = np.argsort(-shortfall)
    levels, above = shortfall[order], np.cumsum(cost[order])
    high = min(int(np.searchsorted(above, mass * (1 - tie))), len(order) - 1)
    low = int(np.searchsorted(above, mass * (1 + tie), side="right"))
    return levels[low] if low < len(order) else -math.inf, levels[high]


def side_levels(form: Form, shortfall: Vector, tie: float) -> list[Interval]:
    """`best_levels` on the positive side of a ν form, and on the negative.

    With levels τ₊ and τ₋, f is shifted by (τ₊ − τ₋)/2, and ε = −ρ = (τ₊ + τ₋)/2.
    """
    sides = (rows & form.active for rows in (form.y > 0, form.y < 0))
    ends = (best_levels(shortfall[rows], form.cost[rows], form.mass / 2, tie) for rows in sides)
    return [Interval(float(low), float(high)) for low, high in ends]


def nu_loss(form: Form, shortfall: Vector) -> tuple[float, float]:
    """What a ν form adds to ½‖w‖², at the best intercepts, and a bound on its rounding error."""
    above, below = side_levels(form, shortfall, 0.0)
    slack = np.maximum(shortfall - np.where(form.y > 0, above.high, below.high), 0)
    loss = blocked_sum((form.cost * slack)[form.taking_part])
    terms = loss + form.mass / 2 * (abs(above.high) + abs(below.high))
    rounding = roundoff(sum_depth(len(slack)) + 16) * terms + len(slack) * UNDERFLOW
    return loss + form.mass / 2 * (above.high + below.high), rounding


def _windows(
    breakpoints: Vector, positive: Mask, cost: Vector
) -> Iterator[tuple[float, Vector, Mask, Vector]]:
    """Few rows whose loss has the same slope as that of all, while |b| < width.

    The breakpoints are those of a model's own f, so the best b is mostly near 0. Rows of one class
    that pull throughout the window act as one row at their mean, and the others do not pull.
    """
    sample = np.sort(np.abs(breakpoints[:: len(breakpoints) // _SAMPLE]))
    for width in sample[[_SAMPLE // 64, _SAMPLE // 8]].tolist():
        inside = np.flatnonzero(~((breakpoints < -width) | (breakpoints > width)))
        pulls = (
            cost * (~positive & (breakpoints < -width)),
            cost * (positive & (breakpoints > width)),
        )
        totals = np.array([pull.sum() for pull in pulls])
        moments = np.array([dot(pull, breakpoints) for pull in pulls])
        if totals.all() and np.isfinite(moments + totals).all():
            means = moments / totals
            sides = np.append(positive[inside], [False, True])
            yield (
                width,
                np.append(breakpoints[inside], means),
                sides,
                np.append(cost[inside], totals),
            )


def _by_sorting(
    form: Form,
    breakpoints: Numbers,
    positive: Mask,
    cost: Numbers,
    bias: Any,
    anchor: Any,
    tie: float,
) -> tuple[Any, Any]:
    floor, ceiling = breakpoints[positive].max(), breakpoints[~positive].min()
    if form.hard or (floor <= ceiling and not bias):
        if not floor <= ceiling:
            floor = ceiling = (floor + ceiling) / 2
        return (min(max(anchor, floor), ceiling),) * 2 if bias else (floor, ceiling)

    # Without a penalty, b lies between these two, and rows outside them do not pull on it.
    rows = np.flatnonzero(~((breakpoints < ceiling) | (breakpoints > floor)) | bool(bias))
    order = rows[np.argsort(breakpoints[rows])]
    breakpoints, positive, cost = breakpoints[order], positive[order], cost[order]
    down, up = _by_segment(cost, positive)
    if not (form.squared or bias):  # the slope is constant on each segment
        low = np.argmax(down[1:] >= up[1:] * (1 - tie))
        high = np.argmax(down[1:] > up[1:] * (1 + tie))
        return breakpoints[low], breakpoints[high]

    if form.squared:
        down_moment, up_moment = _by_segment(cost * breakpoints, positive)
        curvature, offset = 2 * (down + up), -2 * (down_moment + up_moment)
    else:
        curvature, offset = 0 * down, down - up
    if bias:
        curvature, offset = curvature + 1 / bias, offset - anchor / bias
    # On segment k, which ends at breakpoint k, the slope is curvature·b + offset.
    k = int(np.argmax(np.append(curvature[:-1] * breakpoints + offset[:-1] >= 0, True)))
    b = -offset[k] / curvature[k]
    b = b if k == 0 else max(b, breakpoints[k - 1])
    b = b if k == len(breakpoints) else min(b, breakpoints[k])
    return b, b


def _by_segment(values: Numbers, positive: Mask) -> tuple[Any, Any]:
    """For each gap between breakpoints: the sums over negative rows before, positive rows after.

    They are summed apart, so that heavy rows cannot cancel and swamp light ones.
    """
    zero = 0 * values[:1]
    before = np.cumsum(np.concatenate([zero, np.where(positive, zero, values)]))
    after = np.cumsum(np.concatenate([np.where(positive, values, zero), zero])[::-1])[::-1]
    return before, after


_SCAN_RATIO = 8
_PROBE = _SCAN_RATIO**-7  # of the limit: a stretch that shows the slope, well above rounding
_GOLDEN = (math.sqrt(5) - 1) / 2


def _scanned(P: Callable[[float], float], start: float) -> float:
    """Divide the argument of a convex function for as long as that lowers it."""
    at, least = start, P(start)
    while at > UNIT_ROUNDOFF and (value := P(at / _SCAN_RATIO)) < least:
        at, least = at / _SCAN_RATIO, value
    return at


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
        breakpoints = self.y * (self.target - stretch * self.margins)
        form, positive = self.form, self.y > 0
        low, high = best_intercepts(
            form,
            breakpoints,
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
        golden-section steps. To choose δ takes a sort, so the scan starts where one with a fixed δ
        ends. Only classification gets a stretch.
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

        def unshifted(excess: float) -> float:
            return model(1 + excess, seen[0.0][1])

        plain, best = at(0.0), _scanned(unshifted, limit)
        if not unshifted(best) < plain:  # only a shift can make a stretch pay
            if not at(_PROBE * limit) < plain:
                return Adjusted(near._at(1.0, seen[0.0][1]), 1.0)
            best = limit
        best = _scanned(at, min(best * _SCAN_RATIO, limit))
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
