"""Pictures of hyperplanes and margins, of slack, and of what C does."""

import math
from typing import Any

import numpy as np
from flint import fmpq
from scipy.spatial import ConvexHull

from svmcheck.arithmetic.rational import rationals
from svmcheck.model.arrays import dense
from svmcheck.model.problem import Problem
from svmcheck.report.html.canvas import (
    Canvas,
    Key,
    Picture,
    columns,
    drawing,
    floats,
    foot,
    log_axis,
)
from svmcheck.report.html.page import number
from svmcheck.theory import programs
from svmcheck.theory.scenes import ORACLE, OVERLAPPING, SEPARABLE, solved
from svmcheck.theory.theorems.common import both_optima, exact_data
from svmcheck.theory.theorems.generalisation import mistakes


def distance() -> Picture:
    x, w, b = rationals(np.array([3.0, 3.5])), rationals(np.array([0.75, 1.0])), fmpq(-2)
    p, base = (ORACLE.minimum(programs.projection(v, w, b)).z for v in (x, 0 * x + [-1, 2]))
    length = math.dist(floats(x), floats(p))
    with drawing(height=2.7) as canvas:
        canvas.axes.set(xlim=(-1.5, 4.5), ylim=(-0.3, 4), aspect="equal")
        canvas.name_axes("feature 1", "feature 2")
        canvas.hyperplane(w, b, Key("line", "ink", "w·x + b = 0"))
        canvas.line(*columns([p, x]), Key("dashed", "second", "the shortest way"))
        canvas.marks(*columns([p, x]), Key("circle", "ink"))
        canvas.arrow(base, base + w)
        canvas.note(base + w, "w", "above right")
        canvas.note(x, "x", "right")
        canvas.note(p, "p", "below left")
        canvas.note((x + p) / 2, f"distance {number(length)}", "below right", "second")
        caption = (
            f"The nearest point p is found by a quadratic program. The way to it is parallel to w, "
            f"and its length is |f(x)|/‖w‖ = {number(w @ x + b)}/{number(_norm(w))}."
        )
        return canvas.picture("Distance and the normal", caption)


def scale() -> Picture:
    fit = solved(SEPARABLE)
    with drawing() as canvas:
        canvas.plane(SEPARABLE)
        canvas.street(fit.w, fit.b)
        for level in (-1, 1):
            canvas.hyperplane(3 * fit.w, 3 * fit.b - level, Key("dashed", "second", "3f = ±1"))
        caption = (
            "Tripling (w, b) pulls the levels ±1 inwards. The boundary stays, and so does every "
            "point's distance from it."
        )
        return canvas.picture("One boundary, two scales", caption)


def canonical_margin() -> Picture:
    fit = solved(SEPARABLE)
    X, _ = exact_data(SEPARABLE)
    touching = fit.margins() == 1
    with drawing() as canvas:
        canvas.plane(SEPARABLE)
        canvas.street(fit.w, fit.b)
        canvas.rings(X[touching], "y·f = 1")
        for x in X[touching]:
            canvas.arrow(foot(x, fit.w, fit.b), x, "second", "<->")
            canvas.note((x + foot(x, fit.w, fit.b)) / 2, "γ", "right", "second")
        caption = (
            f"The nearest points of both classes have y·f = 1. Here ‖w‖ = {number(_norm(fit.w))}, "
            f"so they are γ = {number(1 / _norm(fit.w))} from the boundary."
        )
        return canvas.picture("The margin", caption)


def maximum_margin() -> Picture:
    fit, rival = solved(SEPARABLE), ORACLE.perceptron(SEPARABLE)
    X, y = exact_data(SEPARABLE)
    share = ORACLE.minimum(programs.nearest_hull_points(ORACLE.gram(SEPARABLE), y)).z
    ends = np.array([share[y == label] @ X[y == label] for label in (1, -1)])
    narrower = float(min(y * (X @ rival.w + rival.b))) / _norm(rival.w)
    with drawing() as canvas:
        canvas.plane(SEPARABLE)
        shade_hulls(canvas, SEPARABLE)
        canvas.hyperplane(fit.w, fit.b, Key("line", "ink", "SVM"))
        canvas.hyperplane(rival.w, rival.b, Key("dashed", "second", "perceptron"))
        canvas.arrow(ends[0], ends[1], style="<->")
        canvas.note((3 * ends[0] + ends[1]) / 4, "2γ", "right")
        caption = (
            f"The hulls are {number(_norm(ends[0] - ends[1]))} apart, and the SVM bisects the "
            f"gap. Its margin is {number(1 / _norm(fit.w))}; the perceptron's is "
            f"{number(narrower)}."
        )
        return canvas.picture("Between the hulls", caption)


def perceptron() -> Picture:
    run, (X, y) = ORACLE.perceptron(SEPARABLE), exact_data(SEPARABLE)
    counts = mistakes(ORACLE.gram(SEPARABLE), y, run.updates)
    with drawing() as canvas:
        canvas.plane(SEPARABLE)
        canvas.hyperplane(run.w, run.b, Key("dashed", "second", "perceptron"))
        canvas.rings(X[counts > 0], "caused an update")
        for x, count in zip(X[counts > 0], counts[counts > 0], strict=True):
            canvas.note(x, f"m = {count}")
        caption = (
            f"It stops after {run.updates} updates, as soon as every point is on its own side, "
            "however narrowly. Only the ringed points enter w."
        )
        return canvas.picture("Some separator", caption)


def slack() -> Picture:
    fit, (X, y) = solved(OVERLAPPING), exact_data(OVERLAPPING)
    xi = fit.slack()
    inside, wrong = Key("line", "second", "0 < ξ < 1"), Key("dashed", "fail", "ξ > 1")
    with drawing() as canvas:
        canvas.plane(OVERLAPPING)
        canvas.street(fit.w, fit.b)
        for row in np.flatnonzero(xi > 0):
            way = np.array([X[row], foot(X[row], fit.w, fit.b - y[row])])
            canvas.line(*columns(way), wrong if xi[row] > 1 else inside)
            canvas.note(way[1], number(xi[row], 2), "above" if y[row] > 0 else "below")
        caption = (
            "ξ is the way back to a point's own margin, in units of 1/‖w‖. It is 0 where no "
            f"number is shown. There are {(xi >= 1).sum()} errors, and Σξ = {number(xi.sum())}."
        )
        return canvas.picture("Three kinds of slack", caption)


def limit() -> Picture:
    hard = solved(SEPARABLE)
    largest = float(max(hard.alpha))
    values = largest * 2.0 ** (np.arange(-20, 13) / 4)
    fits = [solved(SEPARABLE, C) for C in values]
    apart = [math.dist(floats([*fit.w, fit.b]), floats([*hard.w, hard.b])) for fit in fits]
    with drawing("C", "distance in (w, b)", height=2.4) as canvas:
        canvas.line(values, apart)
        canvas.rule(x=largest)
        canvas.note((largest, max(apart)), "largest hard α", "below right", "muted")
        log_axis(canvas.axes.xaxis, values[0], values[-1])
        canvas.axes.set(xlim=(values[0], values[-1]))
        caption = f"From C = {number(largest)} on, the solution is exactly that of the hard margin."
        return canvas.picture("The limit is reached", caption)


def path() -> Picture:
    values = 2.0 ** (np.arange(-20, 15) / 2)
    fits = [solved(OVERLAPPING, C) for C in values]
    norms, slacks = (
        np.sqrt(floats([fit.norm2 for fit in fits])),
        [fit.slack().sum() for fit in fits],
    )
    with drawing("C", "value at the optimum", height=2.5) as canvas:
        canvas.line(values, norms, Key("line", "ink", "‖w‖"))
        mean = floats(slacks) / len(OVERLAPPING.y)
        canvas.line(values, mean, Key("dashed", "second", "Σξ/n"))
        log_axis(canvas.axes.xaxis, 0.001, 100)
        canvas.axes.set(ylim=(0, None))
        caption = "A larger C leaves less slack, with a longer w and so a narrower margin."
        return canvas.picture("The trade", caption)


def hinge() -> Picture:
    primal, fit = both_optima(OVERLAPPING, ORACLE)
    margins = floats(fit.y * (primal.scores + primal.b))
    low, high = margins.min() - 0.3, margins.max() + 0.3
    with drawing("y·f(x)", "slack ξ", height=2.4) as canvas:
        canvas.classes(margins, primal.xi, OVERLAPPING.y)
        canvas.line([low, 1, high], [1 - low, 0, 0], Key("line", "ink", "hinge loss"))
        canvas.line([low, 0, 0, high], [1, 1, 0, 0], Key("dashed", "second", "0–1 loss"))
        caption = (
            "The primal treats each ξ as a variable of its own, and each comes to rest on the "
            "hinge. The hinge is never below the 0–1 loss."
        )
        return canvas.picture("Slack on the hinge", caption)


def shade_hulls(canvas: Canvas, problem: Problem) -> None:
    for sign, colour, name in ((1, "positive", "hull H₊"), (-1, "negative", "hull H₋")):
        rows = dense(problem.X)[problem.y == sign]
        canvas.shade(rows[ConvexHull(rows).vertices], Key("band", colour, name))


def _norm(v: Any) -> float:
    return math.sqrt(float(v @ v))
