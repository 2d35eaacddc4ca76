"""The intercepts that are optimal for a fixed w.

Row i lies exactly on its margin at b = βᵢ = yᵢtargetᵢ − w·φ(xᵢ), its knot. A positive row has
slack below its knot and pulls b up; a negative row has slack above its knot and pulls b down.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from svmcheck.checks.form import Form
from svmcheck.checks.rounding import dot
from svmcheck.limits import LONG_VECTOR
from svmcheck.model.arrays import Mask, Numbers, Vector

_SAMPLE = 1024  # knots from which a window's width is chosen


def best_intercepts(
    form: Form,
    knots: Numbers,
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
        knots, cost = np.append(knots, knots.min()), np.append(cost, total)
        positive = np.append(positive, False)
    if len(knots) >= LONG_VECTOR and knots.dtype == cost.dtype == float and not form.hard:
        for width, few_knots, few_positive, few_cost in _windows(knots, positive, cost):
            low, high = _by_sorting(form, few_knots, few_positive, few_cost, bias, anchor, tie)
            if -width < low <= high < width:
                return low, high
    return _by_sorting(form, knots, positive, cost, bias, anchor, tie)


def _windows(
    knots: Vector, positive: Mask, cost: Vector
) -> Iterator[tuple[float, Vector, Mask, Vector]]:
    """Few rows whose loss has the same slope as that of all, while |b| < width.

    The knots are those of a model's own f, so the best b is mostly near 0. Rows of one class that
    pull throughout the window act as one row at their mean knot, and the others do not pull.
    """
    sample = np.sort(np.abs(knots[:: len(knots) // _SAMPLE]))
    for width in sample[[_SAMPLE // 64, _SAMPLE // 8]].tolist():
        inside = np.flatnonzero(~((knots < -width) | (knots > width)))
        pulls = cost * (~positive & (knots < -width)), cost * (positive & (knots > width))
        totals = np.array([pull.sum() for pull in pulls])
        moments = np.array([dot(pull, knots) for pull in pulls])
        if totals.all() and np.isfinite(moments + totals).all():
            means = moments / totals
            sides = np.append(positive[inside], [False, True])
            yield width, np.append(knots[inside], means), sides, np.append(cost[inside], totals)


def _by_sorting(
    form: Form, knots: Numbers, positive: Mask, cost: Numbers, bias: Any, anchor: Any, tie: float
) -> tuple[Any, Any]:
    floor, ceiling = knots[positive].max(), knots[~positive].min()
    if form.hard or (floor <= ceiling and not bias):
        if not floor <= ceiling:
            floor = ceiling = (floor + ceiling) / 2
        return (min(max(anchor, floor), ceiling),) * 2 if bias else (floor, ceiling)

    # Without a penalty, b lies between these two knots, and rows outside them do not pull on it.
    rows = np.flatnonzero(~((knots < ceiling) | (knots > floor)) | bool(bias))
    order = rows[np.argsort(knots[rows])]
    knots, positive, cost = knots[order], positive[order], cost[order]
    down, up = _by_segment(cost, positive)
    if not (form.squared or bias):  # the slope is constant on each segment
        low = np.argmax(down[1:] >= up[1:] * (1 - tie))
        high = np.argmax(down[1:] > up[1:] * (1 + tie))
        return knots[low], knots[high]

    if form.squared:
        down_moment, up_moment = _by_segment(cost * knots, positive)
        curvature, offset = 2 * (down + up), -2 * (down_moment + up_moment)
    else:
        curvature, offset = 0 * down, down - up
    if bias:
        curvature, offset = curvature + 1 / bias, offset - anchor / bias
    # On segment k, which ends at knot k, the slope is curvature·b + offset.
    k = int(np.argmax(np.append(curvature[:-1] * knots + offset[:-1] >= 0, True)))
    b = -offset[k] / curvature[k]
    b = b if k == 0 else max(b, knots[k - 1])
    b = b if k == len(knots) else min(b, knots[k])
    return b, b


def _by_segment(values: Numbers, positive: Mask) -> tuple[Any, Any]:
    """For each gap between sorted knots: the sums over negative rows before, positive rows after.

    They are summed apart, so that heavy rows cannot cancel and swamp light ones.
    """
    zero = 0 * values[:1]
    before = np.cumsum(np.concatenate([zero, np.where(positive, zero, values)]))
    after = np.cumsum(np.concatenate([np.where(positive, values, zero), zero])[::-1])[::-1]
    return before, after
