"""Slack, and what C does."""

import math

import numpy as np

from svmcheck.report.html.plot import Key, columns, log_axis, name_axes, plotting
from svmcheck.report.html.theory.pictures.canvas import (
    BOUNDARY,
    Picture,
    classes,
    decimal,
    floats,
    foot,
    note,
    picture,
    plane,
    rule,
    street,
    stroke,
)
from svmcheck.theory.scenes import (
    ORACLE,
    OVERLAPPING,
    SEPARABLE,
    solved,
)
from svmcheck.theory.theorems.common import both_optima, exact_data


def slack() -> Picture:
    fit, (X, y) = solved(OVERLAPPING), exact_data(OVERLAPPING)
    xi = fit.slack()
    inside, wrong = Key("line", "second", "0 < ξ < 1"), Key("dashed", "fail", "ξ > 1")
    with plotting() as axes:
        keys = plane(axes, OVERLAPPING) + street(axes, fit.w, fit.b)
        for row in np.flatnonzero(xi > 0):
            way = np.array([X[row], foot(X[row], fit.w, fit.b - y[row])])
            keys += stroke(axes, *columns(way), wrong if xi[row] > 1 else inside)
            note(axes, X[row], decimal(xi[row], 2), "below" if y[row] > 0 else "right")
        caption = (
            "ξ is the way back to a point's own margin, in units of 1/‖w‖. It is 0 where no "
            f"number is shown. There are {(xi >= 1).sum()} errors, and Σξ = {decimal(xi.sum())}."
        )
        return picture(axes, keys, "Three kinds of slack", caption)


def limit() -> Picture:
    hard = solved(SEPARABLE)
    largest = float(max(hard.alpha))
    values = largest * 2.0 ** (np.arange(-20, 13) / 4)
    fits = [solved(SEPARABLE, C) for C in values]
    apart = [math.dist(floats([*fit.w, fit.b]), floats([*hard.w, hard.b])) for fit in fits]
    with plotting(2.4) as axes:
        name_axes(axes, "C", "distance from the hard (w, b)")
        stroke(axes, values, apart, BOUNDARY)
        rule(axes, x=largest)
        note(axes, (largest, max(apart)), "largest hard α", "below right", "muted")
        log_axis(axes.xaxis, values[0], values[-1])
        axes.set(xlim=(values[0], values[-1]))
        caption = f"The distance does not merely tend to 0. It is 0 from C = {decimal(largest)} on."
        return picture(axes, [], "The limit is reached", caption)


def path() -> Picture:
    values = 2.0 ** (np.arange(-20, 15) / 2)
    fits = [solved(OVERLAPPING, C) for C in values]
    norms, slacks = (
        np.sqrt(floats([fit.norm2 for fit in fits])),
        [fit.slack().sum() for fit in fits],
    )
    with plotting(2.5) as axes:
        name_axes(axes, "C", "value at the optimum")
        keys = stroke(axes, values, norms, Key("line", "ink", "‖w‖"))
        mean = floats(slacks) / len(OVERLAPPING.y)
        keys += stroke(axes, values, mean, Key("dashed", "second", "Σξ/n"))
        log_axis(axes.xaxis, 0.001, 100)
        axes.set(ylim=(0, None))
        caption = (
            "A higher price of slack buys less of it, with a longer w and so a narrower margin."
        )
        return picture(axes, keys, "The trade", caption)


def hinge() -> Picture:
    primal, fit = both_optima(OVERLAPPING, ORACLE)
    margins = floats(fit.y * (primal.scores + primal.b))
    low, high = margins.min() - 0.3, margins.max() + 0.3
    with plotting(2.4) as axes:
        name_axes(axes, "y·f(x)", "slack ξ")
        keys = classes(axes, margins, primal.xi, OVERLAPPING)
        keys += stroke(axes, [low, 1, high], [1 - low, 0, 0], Key("line", "ink", "hinge loss"))
        keys += stroke(axes, [low, 0, 0, high], [1, 1, 0, 0], Key("dashed", "second", "0–1 loss"))
        caption = (
            "The primal treats each ξ as a variable of its own, and each comes to rest on the "
            "hinge. The hinge is never below the 0–1 loss."
        )
        return picture(axes, keys, "Slack on the hinge", caption)
