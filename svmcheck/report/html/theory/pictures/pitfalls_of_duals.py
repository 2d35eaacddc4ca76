"""The counterexamples about uniqueness, duals and the KKT conditions."""

import numpy as np

from svmcheck.arithmetic.rational import rationals
from svmcheck.model.arrays import dense
from svmcheck.report.html.plot import COLOURS, Key, name_axes, plotting
from svmcheck.report.html.theory.pictures.canvas import (
    BOUNDARY,
    MARGINS,
    Picture,
    classes,
    floats,
    fraction,
    mark,
    note,
    picture,
    plane,
    rule,
    shade,
    street,
    stroke,
)
from svmcheck.theory.claim import Counterexample
from svmcheck.theory.pitfalls.definitions import dual
from svmcheck.theory.scenes import (
    solved,
)
from svmcheck.theory.theorems.common import exact_data
from svmcheck.theory.theorems.support import least_objective


def band_of_optima(shown: Counterexample) -> Picture:
    problem, (w,) = shown.problem, floats(shown.numbers["w"])
    ends, x = shown.numbers["b interval"], np.array([-0.4, 1.4])
    low, high = (w * x + b for b in floats(ends))
    with plotting(2.7) as axes:
        name_axes(axes, "x", "f(x)")
        axes.fill_between(x, low, high, color=COLOURS["second"], alpha=0.18, linewidth=0)
        for f, b, side in ((low, ends[0], "below right"), (high, ends[1], "above left")):
            stroke(axes, x, f, Key("line", "second", ""))
            note(axes, (x.mean(), f.mean()), f"b = {fraction(b)}", side, "second")
        for height in (-1, 0, 1):
            rule(axes, y=height)
        axes.set(xticks=[0, 1], yticks=[-1, 0, 1])
        keys = classes(axes, dense(problem.X)[:, 0], problem.y, problem)
        value = fraction(shown.numbers["objective at each end"][0])
        caption = f"Every line of this slope within the band has the objective {value}."
        return picture(
            axes, [*keys, Key("band", "second", "optimal f")], "A band of optima", caption
        )


def two_alphas(shown: Counterexample) -> Picture:
    problem, numbers = shown.problem, shown.numbers
    with plotting(2.6) as axes:
        keys = plane(axes, problem, (-0.9, 1.9, -0.4, 1.4))
        keys += street(axes, numbers["w"], numbers["b"])
        for row, x in enumerate(dense(problem.X)):
            text = f"α = {numbers['alpha'][row]} or {numbers['another alpha'][row]}"
            note(axes, x, text, "right" if problem.y[row] > 0 else "left")
        caption = "The first values and the second give the same w, and so does any mixture."
        return picture(axes, keys, "Two sets of multipliers", caption)


def box_alone(shown: Counterexample) -> Picture:
    problem, numbers, C = shown.problem, shown.numbers, shown.problem.C
    ticks = np.linspace(0, C, 33)
    D = [[dual(problem, rationals(np.array([a, b]))) for a in ticks] for b in ticks]
    right, boxed = floats(numbers["alpha"]), floats(numbers["box-only alpha"])
    with plotting() as axes:
        name_axes(axes, "α of row 0", "α of row 1")
        axes.set(xlim=(-0.1, 1.45 * C), ylim=(-0.1, 1.1 * C), aspect="equal")
        axes.set(xticks=[0, C / 2, C], yticks=[0, C / 2, C])
        shade(axes, [(0, 0), (C, 0), (C, C), (0, C)], "muted", 0.1)
        axes.contour(ticks, ticks, floats(D), 9, colors=COLOURS["muted"], linewidths=0.5)
        keys = [Key("band", "muted", "the box, with contours of D")]
        keys += stroke(axes, [0, C], [0, C], Key("line", "ink", "Σαy = 0"))
        keys += mark(axes, right[:1], right[1:], Key("circle", "ink", "maximum on that line"))
        keys += mark(axes, boxed[:1], boxed[1:], Key("cross", "fail", "maximum in the box"))
        note(axes, right, f"D = {fraction(numbers['primal minimum'])}", "right")
        note(axes, boxed, f"D = {fraction(numbers['box-only maximum'])}", "right", "fail")
        caption = "Freed from the line, α climbs above the minimum of the primal."
        return picture(axes, keys, "The box and the line", caption)


def two_boxes(shown: Counterexample) -> Picture:
    problem, numbers = shown.problem, shown.numbers
    fit, (X, _) = solved(problem, problem.C / 2), exact_data(problem)
    v = rationals(np.arange(-8, 45) / 32)
    objective = [2 * least_objective(fit, X, np.array([weight])) for weight in v]
    with plotting(2.5) as axes:
        name_axes(axes, "w", "‖w‖² + CΣξ, at the best b")
        stroke(axes, v, objective, BOUNDARY)
        keys = []
        for suffix, key, side in (
            ("", Key("circle", "ink", "from α ≤ C/2"), "above"),
            (" with box C", Key("cross", "fail", "from α ≤ C"), "above left"),
        ):
            (w,), value = numbers[f"w{suffix}"], numbers[f"objective{suffix}"]
            keys += mark(axes, [w], [value], key)
            note(axes, (w, value), fraction(value), side, key.colour)
        caption = "Only the smaller box leads to the bottom of the objective as it is printed."
        return picture(axes, keys, "Two boxes", caption)


def four_conditions(shown: Counterexample) -> Picture:
    problem, numbers, x = shown.problem, shown.numbers, np.array([-1.6, 3.6])
    with plotting(2.7) as axes:
        name_axes(axes, "x", "f(x)")
        rows = dense(problem.X)[:, 0]
        keys = classes(axes, rows, 0 * rows, problem)
        for prefix, key, side in (
            ("", Key("dashed", "fail", "meets the four conditions"), "above left"),
            ("optimal ", Key("line", "ink", "the optimum"), "below right"),
        ):
            (w,), b = numbers[f"{prefix}w"], numbers[f"{prefix}b"]
            keys += stroke(axes, x, float(w) * x + float(b), key)
            mark(axes, [-b / w], [0], Key("square", key.colour, ""), markersize=4)
            note(axes, (-b / w, 0), f"margin {fraction(1 / w)}", side, key.colour)
        for height in (-1, 1):
            rule(axes, y=height)
        rule(axes, y=0, key=Key("line", "muted", ""))
        caption = (
            "Each boundary is where its line crosses 0. The steeper line leans on one point "
            f"only, so that Σαy = {fraction(numbers['Σαy'])}."
        )
        return picture(axes, [*keys, MARGINS], "Four conditions of five", caption)
