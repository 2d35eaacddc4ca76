"""Pictures of leave-one-out, and of the bounds on it."""

import math
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from svmcheck.arithmetic.rational import rationals
from svmcheck.model.arrays import dense
from svmcheck.report.html.canvas import (
    COLOURS,
    Canvas,
    Key,
    Picture,
    columns,
    drawing,
    floats,
    foot,
    log_axis,
)
from svmcheck.report.html.page import fraction, number
from svmcheck.testing.claims.records import ErrorCurves
from svmcheck.theory import programs
from svmcheck.theory.scenes import ATOMS, MASSES, ORACLE, OVERLAPPING, SEPARABLE, solved
from svmcheck.theory.theorems.common import (
    exact_data,
    held_out_margins,
    possible_errors,
    possible_support,
)
from svmcheck.theory.theorems.generalisation import Population

_SIZES = range(2, 7)
_PERCENTS = (2, 5, 10, 20, 50, 100)


def errors_among_support() -> Picture:
    fit = solved(OVERLAPPING)
    errors, support = possible_errors(held_out_margins(OVERLAPPING, ORACLE)), possible_support(fit)
    with drawing() as canvas:
        canvas.plane(OVERLAPPING)
        canvas.street(fit.w, fit.b)
        canvas.rings(dense(OVERLAPPING.X)[support], "support vector")
        x, y = dense(OVERLAPPING.X)[errors].T
        canvas.marks(x, y, Key("cross", "fail", "wrong when left out"), markersize=12, zorder=3)
        caption = (
            f"Of {len(errors)} refits, {errors.sum()} misclassify the row that they left out. Each "
            f"such row is one of the {support.sum()} support vectors."
        )
        return canvas.picture("Which rows can be errors", caption)


def curves(record: ErrorCurves) -> Picture:
    values = [point.C for point in record.points]
    counts = [(p.support_vectors, p.loo_errors, p.fold_errors) for p in record.points]
    support, loo, folds = 100 * np.array(counts).T / record.n
    best = min(record.points, key=lambda point: point.loo_errors)
    with drawing("C", "% of the rows, on a log scale") as canvas:
        canvas.line(values, support, Key("dotted", "ink", "#SV/n"), linewidth=1.5)
        canvas.line(values, loo, Key("line", "ink", "leave-one-out error"), marker=".")
        canvas.line(values, folds, Key("dashed", "second", f"{record.folds}-fold error"))
        log_axis(canvas.axes.xaxis, min(values), max(values))
        canvas.axes.set(yscale="log", ylim=(2, 100))
        canvas.axes.set_yticks(_PERCENTS, map(str, _PERCENTS))
        canvas.axes.minorticks_off()
        caption = (
            f"{record.data}. Leave-one-out is least at C = {number(best.C)}, with "
            f"{best.loo_errors} errors in {record.n} rows, where the bound allows "
            f"{best.support_vectors}. A bound that holds need not be a guide to C."
        )
        if not all(point.certain for point in record.points):
            caption += " Scores too near 0 to be decided count as errors."
        return canvas.picture("Choosing C", caption)


class _Expectations(NamedTuple):
    risk: list[Any]
    loo: list[Any]
    support: list[Any]


@cache
def _expectations() -> _Expectations:
    population = Population(ATOMS, rationals(MASSES) / int(MASSES.sum()), ORACLE)
    return _Expectations(
        [population.expectation(n - 1, population.risk) for n in _SIZES],
        [population.expectation(n, population.loo_errors) / n for n in _SIZES],
        [population.expectation(n, population.support_vectors) / n for n in _SIZES],
    )


def _risk(canvas: Canvas) -> None:
    canvas.name_axes("sample size n", "expectation")
    canvas.axes.set(xticks=_SIZES)
    key = Key("square", "second", "true error after n − 1")
    canvas.marks(_SIZES, _expectations().risk, key, markersize=4)


def unbiased() -> Picture:
    risk, loo, _ = _expectations()
    with drawing(height=2.3) as canvas:
        _risk(canvas)
        canvas.marks(_SIZES, loo, Key("ring", "ink", "leave-one-out rate on n"))
        canvas.axes.set(ylim=(0, 0.6))
        caption = (
            f"Every sample from a distribution on {len(MASSES)} points is enumerated. At "
            f"n = {_SIZES[2]} the two sums are {fraction(loo[2])} and {fraction(risk[2])}."
        )
        return canvas.picture("Equal on average", caption)


def expected_error() -> Picture:
    risk, _, support = _expectations()
    with drawing(height=2.3) as canvas:
        _risk(canvas)
        canvas.marks(_SIZES, support, Key("ring", "ink", "#SV/n"))
        canvas.axes.vlines(_SIZES, floats(risk), floats(support), color=COLOURS["rule"], zorder=1)
        canvas.axes.set(ylim=(0, 1.05))
        caption = (
            f"Both are exact sums over the samples of a distribution on {len(MASSES)} points. At "
            f"n = {_SIZES[2]} the bound reads {fraction(risk[2])} ≤ {fraction(support[2])}."
        )
        return canvas.picture("The bound and the error", caption)


def radius() -> Picture:
    fit, (X, _) = solved(SEPARABLE), exact_data(SEPARABLE)
    ball = ORACLE.minimum(programs.enclosing_ball(ORACLE.gram(SEPARABLE)))
    centre, R = floats(ball.z @ X), math.sqrt(float(-ball.value))
    angles = np.linspace(0, 2 * np.pi, 121)
    circle = centre + R * np.column_stack([np.cos(angles), np.sin(angles)])
    errors = possible_errors(held_out_margins(SEPARABLE, ORACLE)).sum()
    touching = X[np.argmax(fit.alpha)]
    with drawing(height=3.2) as canvas:
        window = (centre[:, None] + 1.06 * R * np.array([-1, 1])).ravel().tolist()
        canvas.plane(SEPARABLE, window)
        canvas.street(fit.w, fit.b)
        canvas.line(*columns(circle), Key("dashed", "second", "smallest enclosing ball"))
        canvas.arrow(centre, circle[0], "second")
        canvas.note((centre + 3 * circle[0]) / 4, "R", "below", "second")
        canvas.arrow(foot(touching, fit.w, fit.b), touching, style="<->")
        canvas.note((touching + foot(touching, fit.w, fit.b)) / 2, "γ", "left")
        caption = (
            f"With R = {number(R)} and γ = {number(float(fit.norm2) ** -0.5)}, 4R²/γ² is "
            f"{number(-4 * ball.value * fit.norm2)}, against {errors} leave-one-out errors. The "
            "bound is loose here, but it is the same in any number of dimensions."
        )
        return canvas.picture("The ball and the margin", caption)
