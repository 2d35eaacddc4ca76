"""Pictures of hyperplanes and margins, of slack, and of what C does."""

import math
from typing import Any

import numpy as np
from flint import fmpq

from svmcheck.arithmetic.rational import rationals
from svmcheck.report.html.canvas import (
    BOUNDARY,
    Picture,
    arrow,
    classes,
    decimal,
    floats,
    foot,
    hulls,
    level,
    mark,
    note,
    picture,
    plane,
    rings,
    rule,
    street,
    stroke,
)
from svmcheck.report.html.plot import Key, columns, log_axis, name_axes, plotting
from svmcheck.theory import programs
from svmcheck.theory.scenes import (
    ORACLE,
    OVERLAPPING,
    SEPARABLE,
    solved,
)
from svmcheck.theory.theorems.common import both_optima, exact_data
from svmcheck.theory.theorems.generalisation import mistakes


def distance() -> Picture:
    x, w, b = rationals(np.array([3.0, 3.5])), rationals(np.array([0.75, 1.0])), fmpq(-2)
    p, base = (ORACLE.minimum(programs.projection(v, w, b)).z for v in (x, 0 * x + [-1, 2]))
    length = math.dist(floats(x), floats(p))
    with plotting(2.7) as axes:
        axes.set(xlim=(-1.5, 4.5), ylim=(-0.3, 4), aspect="equal")
        name_axes(axes, "feature 1", "feature 2")
        keys = level(axes, w, b, Key("line", "ink", "w·x + b = 0"))
        keys += stroke(axes, *columns([p, x]), Key("dashed", "second", "the shortest way"))
        mark(axes, *columns([p, x]), Key("circle", "ink", ""))
        arrow(axes, base, base + w)
        note(axes, base + w, "w", "above right")
        note(axes, x, "x", "right")
        note(axes, p, "p", "below left")
        note(axes, (x + p) / 2, f"distance {decimal(length)}", "below right", "second")
        caption = (
            f"The nearest point p is found by a quadratic program. The way to it is parallel to w, "
            f"and its length is |f(x)|/‖w‖ = {decimal(w @ x + b)}/{decimal(_norm(w))}."
        )
        return picture(axes, keys, "Distance and the normal", caption)


def scale() -> Picture:
    fit = solved(SEPARABLE)
    with plotting() as axes:
        keys = plane(axes, SEPARABLE) + street(axes, fit.w, fit.b)
        keys += level(axes, 3 * fit.w, 3 * fit.b, Key("dashed", "second", "3f = ±1"), (-1, 1))
        caption = (
            "Tripling (w, b) pulls the levels ±1 inwards. The boundary stays, and so does every "
            "point's distance from it."
        )
        return picture(axes, keys, "One boundary, two scales", caption)


def canonical_margin() -> Picture:
    fit = solved(SEPARABLE)
    X, _ = exact_data(SEPARABLE)
    touching = fit.margins() == 1
    with plotting() as axes:
        keys = plane(axes, SEPARABLE) + street(axes, fit.w, fit.b)
        keys += rings(axes, SEPARABLE, touching, "y·f = 1")
        for x in X[touching]:
            arrow(axes, foot(x, fit.w, fit.b), x, "second", "<->")
            note(axes, (x + foot(x, fit.w, fit.b)) / 2, "γ", "right", "second")
        caption = (
            f"The nearest points of both classes have y·f = 1. Here ‖w‖ = {decimal(_norm(fit.w))}, "
            f"so they are γ = {decimal(1 / _norm(fit.w))} from the boundary."
        )
        return picture(axes, keys, "The margin", caption)


def maximum_margin() -> Picture:
    fit, rival = solved(SEPARABLE), ORACLE.perceptron(SEPARABLE)
    X, y = exact_data(SEPARABLE)
    share = ORACLE.minimum(programs.nearest_hull_points(ORACLE.gram(SEPARABLE), y)).z
    ends = np.array([share[y == label] @ X[y == label] for label in (1, -1)])
    narrower = float(min(y * (X @ rival.w + rival.b))) / _norm(rival.w)
    with plotting() as axes:
        keys = plane(axes, SEPARABLE) + hulls(axes, SEPARABLE)
        keys += level(axes, fit.w, fit.b, Key("line", "ink", "SVM"))
        keys += level(axes, rival.w, rival.b, Key("dashed", "second", "perceptron"))
        arrow(axes, ends[0], ends[1], style="<->")
        note(axes, (3 * ends[0] + ends[1]) / 4, "2γ", "right")
        caption = (
            f"The hulls are {decimal(_norm(ends[0] - ends[1]))} apart, and the SVM bisects the "
            f"gap. Its margin is {decimal(1 / _norm(fit.w))}; the perceptron's is "
            f"{decimal(narrower)}."
        )
        return picture(axes, keys, "Between the hulls", caption)


def perceptron() -> Picture:
    run, (X, y) = ORACLE.perceptron(SEPARABLE), exact_data(SEPARABLE)
    counts = mistakes(ORACLE.gram(SEPARABLE), y, run.updates)
    with plotting() as axes:
        keys = plane(axes, SEPARABLE)
        keys += level(axes, run.w, run.b, Key("dashed", "second", "perceptron"))
        keys += rings(axes, SEPARABLE, counts > 0, "caused an update")
        for x, count in zip(X[counts > 0], counts[counts > 0], strict=True):
            note(axes, x, f"m = {count}")
        caption = (
            f"It stops after {run.updates} updates, as soon as every point is on its own side, "
            "however narrowly. Only the ringed points enter w."
        )
        return picture(axes, keys, "Some separator", caption)


def _norm(v: Any) -> float:
    return math.sqrt(float(v @ v))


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
        caption = "A larger C leaves less slack, with a longer w and so a narrower margin."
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
