"""Pictures of the counterexamples about support vectors, uniqueness and duals."""

import numpy as np

from svmcheck.arithmetic.rational import rationals
from svmcheck.model.arrays import dense
from svmcheck.report.html.canvas import (
    COLOURS,
    MARGINS,
    OVERLAID,
    Canvas,
    Key,
    Picture,
    drawing,
    floats,
)
from svmcheck.report.html.page import fraction
from svmcheck.theory.claim import Counterexample
from svmcheck.theory.pitfalls.common import dual
from svmcheck.theory.scenes import ORACLE, solved
from svmcheck.theory.theorems.common import exact_data, held_out_margins
from svmcheck.theory.theorems.support import least_objective

_BETWEEN_MARGINS = Key("band", "muted", "between the margins")
_BORDER = np.array([0.6, 0.5])


def held_out(shown: Counterexample) -> Picture:
    """Each row is marked at the intercept that the counterexample's refits take."""
    problem, numbers = shown.problem, shown.numbers
    x, spans = dense(problem.X)[:, 0], floats(held_out_margins(problem, ORACLE))
    middle = "held-out f" in numbers
    taken = spans.mean(axis=1) if middle else spans.min(axis=1)
    idle = floats(numbers["alpha"]) == 0
    with drawing("x of the row left out", "its y·f(x) after the refit", height=2.7) as canvas:
        bottom = spans.min() - 0.3
        canvas.axes.axhspan(bottom, 0, color=COLOURS["fail"], alpha=0.1, linewidth=0)
        canvas.axes.vlines(x, *spans.T, color=COLOURS["muted"], linewidth=1.3)
        canvas.axes.set(xticks=x, xlim=(x[0] - 0.5, x[-1] + 0.5), ylim=(bottom, spans.max() + 0.2))
        canvas.axes.locator_params("y", integer=True)
        canvas.classes(x, taken, problem.y)
        canvas.marks(x[~idle], taken[~idle], Key("ring", "ink", "α > 0"))
        canvas.legend(
            Key("line", "muted", "range over the optimal b"), Key("band", "fail", "an error")
        )
        canvas.note((x[idle][0], taken[idle][0]), "α = 0", "below right", "fail")
        caption = (
            f"At the {'middle' if middle else 'worst'} optimal b, all {numbers['errors']} rows "
            f"are errors, and only {numbers['support vectors']} have α > 0."
        )
        return canvas.picture("Each row, left out", caption)


def _f_on_a_line(canvas: Canvas, shown: Counterexample) -> None:
    """The rows at their labels, with f and its margins."""
    x, (w,), b = dense(shown.problem.X)[:, 0], floats(shown.numbers["w"]), float(shown.numbers["b"])
    ends = np.array([x.min() - 0.7, x.max() + 0.7])
    canvas.name_axes("x", "label y, and f(x)")
    canvas.band((-1 - b) / w, (1 - b) / w, _BETWEEN_MARGINS)
    canvas.axes.set(yticks=[-1, 0, 1], ylim=(-1.8, 1.6))
    canvas.rule(y=0)
    canvas.classes(x, shown.problem.y, shown.problem.y)
    canvas.line(ends, w * ends + b, Key("line", "ink", "f"))


def off_the_margin(shown: Counterexample) -> Picture:
    problem, numbers = shown.problem, shown.numbers
    x, y = dense(problem.X)[:, 0], problem.y
    with drawing(height=2.7) as canvas:
        _f_on_a_line(canvas, shown)
        for row, (alpha, margin) in enumerate(
            zip(numbers["alpha"], numbers["margins"], strict=True)
        ):
            colour = "fail" if margin < 1 else "ink"
            side = "above" if y[row] > 0 or margin >= 1 else "below"
            canvas.note((x[row], y[row]), "α = C" if margin < 1 else fraction(alpha), side, colour)
            if margin < 1:
                slack = Key("dashed", "fail", "slack")
                canvas.line(x[[row, row]], y[row] * floats([1, margin]), slack)
        caption = "Each row is labelled with its α. It is on its margin if f passes through it."
        return canvas.picture("Where the multipliers are", caption)


def wrong_intercepts(shown: Counterexample) -> Picture:
    problem, numbers = shown.problem, shown.numbers
    fit, best = solved(problem), numbers["b"]
    wrong = [b for b in numbers["b from each support vector"] if b != best]
    b = fit.b + rationals(np.arange(-28, 41)) / 20
    with drawing("b", "objective at the optimal w", height=2.7) as canvas:
        canvas.line(b, [fit.objective(value) for value in b])
        for at, values, key, side in (
            ([best], [numbers["objective"]], Key("circle", "ink", "from 0 < α < C"), "below left"),
            (
                wrong,
                numbers["objective with b from each α = C"],
                Key("cross", "fail", "from α = C"),
                "left",
            ),
            (
                [numbers["mean b"]],
                [numbers["objective with the mean b"]],
                Key("square", "second", "mean over α > 0"),
                "below right",
            ),
        ):
            canvas.marks(at, values, key)
            for point in zip(at, values, strict=True):
                canvas.note(point, f"b = {fraction(point[0])}", side, key.colour)
        canvas.axes.set(ylim=(float(numbers["objective"]) - 0.5, None), xlim=(-3.1, None))
        caption = "Only the rows strictly inside the box find the bottom of the objective."
        return canvas.picture("What each b costs", caption)


def spare_corner(shown: Counterexample) -> Picture:
    problem, numbers = shown.problem, shown.numbers
    row, X = numbers["row"], dense(problem.X)
    away = X[row] + [problem.y[row], 0]
    with drawing(height=2.4) as canvas:
        canvas.plane(problem, (-1.4, 1.6, -0.4, 1.4))
        canvas.street(numbers["w"], numbers["b"])
        after = Key("dashed", "second", "f = 0 after the move")
        canvas.hyperplane(numbers["w with it moved"], numbers["b with it moved"], after, **OVERLAID)
        canvas.rings(X[floats(numbers["alpha"]) > 0])
        canvas.arrow(X[row], away, "second")
        canvas.note((X[row] + away) / 2, f"row {row} moves", "above", "second")
        caption = "The top pair takes over the load, and the boundary does not stir."
        return canvas.picture("A spare corner", caption)


def multipliers_in_the_plane(shown: Counterexample) -> Picture:
    problem, numbers = shown.problem, shown.numbers
    X = dense(problem.X)
    low, high = X.min(axis=0) - _BORDER, X.max(axis=0) + _BORDER
    with drawing(height=2.4) as canvas:
        canvas.plane(problem, (low[0], high[0], low[1], high[1]))
        canvas.street(numbers["w"], numbers["b"])
        canvas.rings(X[floats(numbers["alpha"]) > 0])
        for x, y, alpha in zip(X, problem.y, numbers["alpha"], strict=True):
            side = "left" if y < 0 else "above" if alpha else "right"
            canvas.note(x, f"α = {fraction(alpha)}", side, "ink" if alpha else "fail")
        caption = "Each row is labelled with its α, and no other α is optimal."
        return canvas.picture("The multipliers", caption)


def pairs(shown: Counterexample) -> Picture:
    problem, alpha = shown.problem, floats(shown.numbers["alpha"]) / shown.problem.C
    x = dense(problem.X)[:, 0]
    (w,), b = floats(shown.numbers["w"]), float(shown.numbers["b"])
    with drawing("x", "α/C", height=2.5) as canvas:
        canvas.band((-1 - b) / w, (1 - b) / w, _BETWEEN_MARGINS)
        canvas.axes.vlines(x, 0, alpha, color=COLOURS["muted"], linewidth=0.7)
        canvas.axes.set(ylim=(-0.06, 1.25), xlim=(x[0] - 0.4, x[-1] + 0.9), yticks=[0, 0.5, 1])
        canvas.classes(x, alpha, problem.y)
        for row in np.flatnonzero(np.diff(x) == np.diff(x).min()):
            text = " and ".join("C" if share else "0" for share in alpha[row : row + 2])
            canvas.note((x[row : row + 2].mean(), 1), text)
        caption = "The pairs are equally close. What differs is where f puts them."
        return canvas.picture("Two close pairs", caption)


def band_of_optima(shown: Counterexample) -> Picture:
    problem, (w,) = shown.problem, floats(shown.numbers["w"])
    ends, x = shown.numbers["b interval"], np.array([-0.4, 1.4])
    low, high = (w * x + b for b in floats(ends))
    with drawing("x", "f(x)", height=2.7) as canvas:
        canvas.axes.fill_between(x, low, high, color=COLOURS["second"], alpha=0.18, linewidth=0)
        for f, b, side in ((low, ends[0], "below right"), (high, ends[1], "above left")):
            canvas.line(x, f, Key("line", "second"))
            canvas.note((x.mean(), f.mean()), f"b = {fraction(b)}", side, "second")
        for height in (-1, 0, 1):
            canvas.rule(y=height)
        canvas.axes.set(xticks=[0, 1], yticks=[-1, 0, 1])
        canvas.classes(dense(problem.X)[:, 0], problem.y, problem.y)
        value = fraction(shown.numbers["objective at each end"][0])
        caption = f"Every line of this slope within the band has the objective {value}."
        canvas.legend(Key("band", "second", "optimal f"))
        return canvas.picture("A band of optima", caption)


def two_alphas(shown: Counterexample) -> Picture:
    problem, numbers = shown.problem, shown.numbers
    with drawing(height=2.6) as canvas:
        canvas.plane(problem, (-0.9, 1.9, -0.4, 1.4))
        canvas.street(numbers["w"], numbers["b"])
        for row, x in enumerate(dense(problem.X)):
            text = f"α = {numbers['alpha'][row]} or {numbers['another alpha'][row]}"
            canvas.note(x, text, "right" if problem.y[row] > 0 else "left")
        caption = "The first values and the second give the same w, and so does any mixture."
        return canvas.picture("Two sets of multipliers", caption)


def box_alone(shown: Counterexample) -> Picture:
    problem, numbers, C = shown.problem, shown.numbers, shown.problem.C
    ticks = np.linspace(0, C, 33)
    D = [[dual(problem, rationals(np.array([a, b]))) for a in ticks] for b in ticks]
    right, boxed = floats(numbers["alpha"]), floats(numbers["box-only alpha"])
    with drawing("α of row 0", "α of row 1") as canvas:
        canvas.axes.set(xlim=(-0.1, 1.45 * C), ylim=(-0.1, 1.1 * C), aspect="equal")
        canvas.axes.set(xticks=[0, C / 2, C], yticks=[0, C / 2, C])
        canvas.shade(
            [(0, 0), (C, 0), (C, C), (0, C)],
            Key("band", "muted", "the box, with contours of D"),
            0.1,
        )
        canvas.axes.contour(ticks, ticks, floats(D), 9, colors=COLOURS["muted"], linewidths=0.5)
        canvas.line([0, C], [0, C], Key("line", "ink", "Σαy = 0"))
        canvas.marks(right[:1], right[1:], Key("circle", "ink", "maximum on that line"))
        canvas.marks(boxed[:1], boxed[1:], Key("cross", "fail", "maximum in the box"))
        canvas.note(right, f"D = {fraction(numbers['primal minimum'])}", "right")
        canvas.note(boxed, f"D = {fraction(numbers['box-only maximum'])}", "right", "fail")
        caption = "Freed from the line, α climbs above the minimum of the primal."
        return canvas.picture("The box and the line", caption)


def two_boxes(shown: Counterexample) -> Picture:
    problem, numbers = shown.problem, shown.numbers
    fit, (X, _) = solved(problem, problem.C / 2), exact_data(problem)
    v = rationals(np.arange(-8, 45) / 32)
    objective = [2 * least_objective(fit, X, np.array([weight])) for weight in v]
    with drawing("w", "‖w‖² + CΣξ, at the best b", height=2.5) as canvas:
        canvas.line(v, objective)
        for suffix, key, side in (
            ("", Key("circle", "ink", "from α ≤ C/2"), "above"),
            (" with box C", Key("cross", "fail", "from α ≤ C"), "above left"),
        ):
            (w,), value = numbers[f"w{suffix}"], numbers[f"objective{suffix}"]
            canvas.marks([w], [value], key)
            canvas.note((w, value), fraction(value), side, key.colour)
        caption = "Only the smaller box leads to the bottom of the objective as it is printed."
        return canvas.picture("Two boxes", caption)


def four_conditions(shown: Counterexample) -> Picture:
    problem, numbers, x = shown.problem, shown.numbers, np.array([-1.6, 3.6])
    with drawing("x", "f(x)", height=2.7) as canvas:
        rows = dense(problem.X)[:, 0]
        canvas.classes(rows, 0 * rows, problem.y)
        for prefix, key, side in (
            ("", Key("dashed", "fail", "meets the four conditions"), "above left"),
            ("optimal ", Key("line", "ink", "the optimum"), "below right"),
        ):
            (w,), b = numbers[f"{prefix}w"], numbers[f"{prefix}b"]
            canvas.line(x, float(w) * x + float(b), key)
            canvas.marks([-b / w], [0], Key("square", key.colour), markersize=4)
            canvas.note((-b / w, 0), f"margin {fraction(1 / w)}", side, key.colour)
        for height in (-1, 1):
            canvas.rule(y=height, key=MARGINS)
        canvas.rule(y=0, key=Key("line", "muted"))
        caption = (
            "Each boundary is where its line crosses 0. The steeper line leans on one point "
            f"only, so that Σαy = {fraction(numbers['Σαy'])}."
        )
        return canvas.picture("Four conditions of five", caption)
