"""What the optimum is made of, and what leaves it alone."""

import numpy as np

from svmcheck.arithmetic.rational import rationals
from svmcheck.model.arrays import dense
from svmcheck.model.problem import Problem, changed
from svmcheck.report.html.plot import Key, columns, name_axes, plotting
from svmcheck.report.html.theory.pictures.canvas import (
    BOUNDARY,
    MARGINS,
    Picture,
    classes,
    decimal,
    floats,
    foot,
    fraction,
    level,
    mark,
    picture,
    plane,
    rings,
    rule,
    street,
    stroke,
)
from svmcheck.theory.scenes import (
    ON_A_LINE,
    ORACLE,
    OVERLAPPING,
    SEPARABLE,
    solved,
)
from svmcheck.theory.theorems.common import both_optima, exact_data, on_rows
from svmcheck.theory.theorems.support import least_objective


def refit() -> Picture:
    fit = solved(OVERLAPPING)
    support = fit.alpha > 0
    again = ORACLE.fit(on_rows(OVERLAPPING, support))
    with plotting() as axes:
        keys = plane(axes, OVERLAPPING) + rings(axes, OVERLAPPING, support)
        keys += street(axes, fit.w, fit.b)
        keys += level(axes, again.w, again.b, Key("dashed", "second", "refit on the ringed rows"))
        axes.lines[-1].set(linewidth=4, alpha=0.55, dashes=(2, 1.5))
        caption = (
            f"Training on the {support.sum()} support vectors alone, without the other "
            f"{(~support).sum()} rows, gives the same line."
        )
        return picture(axes, keys, "The rest can go", caption)


def intercepts() -> Picture:
    primal, fit = both_optima(OVERLAPPING, ORACLE)
    read_off, free = fit.y - fit.scores, (fit.alpha > 0) & (fit.alpha < fit.C)
    with plotting(2.6) as axes:
        name_axes(axes, "α/C", "y − w·x")
        keys = classes(axes, fit.alpha / fit.C, read_off, OVERLAPPING)
        keys += mark(
            axes, (fit.alpha / fit.C)[free], read_off[free], Key("ring", "ink", "0 < α < C")
        )
        rule(axes, y=primal.b, key=(key := Key("line", "ink", "b, from the primal")))
        caption = (
            f"The {free.sum()} rows strictly inside the box agree on b = {decimal(primal.b)}. "
            "A row at 0 or at C only bounds b from one side."
        )
        return picture(axes, [*keys, key], "Reading off b", caption)


def one_w() -> Picture:
    fit, (X, _) = solved(ON_A_LINE), exact_data(ON_A_LINE)
    v = fit.w[0] + rationals(np.arange(-48, 65) / 64)
    best = fit.objective()
    with plotting(2.5) as axes:
        name_axes(axes, "weight v", "objective")
        P = [least_objective(fit, X, np.array([weight])) for weight in v]
        keys = stroke(axes, v, P, Key("line", "ink", "P at v, with its best b and ξ"))
        floor = Key("dashed", "second", "optimum + ½(v − w)²")
        keys += stroke(axes, v, best + (v - fit.w[0]) ** 2 / 2, floor)
        keys += mark(axes, fit.w, [best], Key("circle", "ink", f"w = {fraction(fit.w[0])}"))
        caption = (
            f"For {len(X)} points on a line, the objective stays above a parabola that touches it "
            "at w. No second minimum can fit."
        )
        return picture(axes, keys, "Strong convexity", caption)


def moved() -> Picture:
    turned = changed(SEPARABLE, X=dense(SEPARABLE.X) @ [[0, 1], [-1, 0]] + [7.5, 0])
    both = Problem(np.vstack([dense(SEPARABLE.X), dense(turned.X)]), np.tile(SEPARABLE.y, 2))
    fits = solved(SEPARABLE), solved(turned)
    with plotting(2.2) as axes:
        keys = plane(axes, both)
        for fit in fits:
            centre = foot(dense(fit.problem.X).mean(axis=0), floats(fit.w), float(fit.b))
            normal = floats(fit.w / fit.norm2)
            along = np.outer([-2.4, 2.4], normal[::-1] * [-1, 1])
            for side, key in ((0, BOUNDARY), (1, MARGINS), (-1, MARGINS)):
                keys += stroke(axes, *columns(centre + side * normal + along), key)
        before, after = (fraction(fit.objective()) for fit in fits)
        caption = (
            "The same rows are turned by a right angle, shifted, and solved afresh. The solution "
            f"moves with them: the objective is {before} on the left and {after} on the right."
        )
        return picture(axes, keys, "A rigid motion", caption)
