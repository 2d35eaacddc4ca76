"""Pictures of duality, of the KKT conditions, and of what the optimum is made of."""

from typing import Any

import numpy as np
from flint import fmpq

from svmcheck.arithmetic.rational import rationals
from svmcheck.model.arrays import dense
from svmcheck.model.problem import Problem, changed
from svmcheck.report.html.canvas import (
    BOUNDARY,
    MARGINS,
    Picture,
    arrow,
    classes,
    decimal,
    floats,
    foot,
    fraction,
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
from svmcheck.report.html.plot import COLOURS, Key, columns, log_axis, name_axes, plotting
from svmcheck.theory import programs
from svmcheck.theory.oracle import ExactOptimum
from svmcheck.theory.scenes import (
    ON_A_LINE,
    ORACLE,
    OVERLAPPING,
    SEPARABLE,
    solved,
)
from svmcheck.theory.theorems.common import both_optima, dual_value, exact_data, on_rows
from svmcheck.theory.theorems.support import least_objective


def weak() -> Picture:
    fit, K = solved(OVERLAPPING), ORACLE.gram(OVERLAPPING)
    steps = [fmpq(k, 40) for k in range(41)]
    scaled = [ExactOptimum(OVERLAPPING, t * fit.alpha, (t * fit.b, t * fit.b)) for t in steps]
    P = [point.objective() for point in scaled]
    D = [dual_value(point.alpha, fit.y, K) for point in scaled]
    with plotting(2.5) as axes:
        name_axes(axes, "t, from the origin to the optimum", "objective")
        keys = stroke(axes, steps, P, Key("line", "ink", "P at t·(w, b), with the least slack"))
        keys += stroke(axes, steps, D, Key("dashed", "second", "D at t·α"))
        rule(axes, y=P[-1])
        note(axes, (0, P[-1]), f"optimum {decimal(P[-1])}", "above right", "muted")
        caption = (
            "Along two feasible paths, no value of D exceeds any value of P. So any "
            "feasible pair brackets the optimum."
        )
        return picture(axes, keys, "A floor and a ceiling", caption)


def strong() -> Picture:
    values, K = 2.0 ** np.arange(-6, 3), ORACLE.gram(OVERLAPPING)
    optima = [both_optima(changed(OVERLAPPING, C=C), ORACLE) for C in values]
    P = [primal.value for primal, _ in optima]
    D = [dual_value(fit.alpha, fit.y, K) for _, fit in optima]
    with plotting(2.5) as axes:
        name_axes(axes, "C", "optimal value")
        keys = mark(axes, values, P, Key("ring", "ink", "minimum of P"))
        keys += mark(axes, values, D, Key("square", "second", "maximum of D"), markersize=4)
        log_axis(axes.xaxis, values[0], values[-1])
        log_axis(axes.yaxis, float(P[0]), float(P[-1]))
        gap = max(abs(p - d) for p, d in zip(P, D, strict=True))
        caption = (
            f"Two different algorithms solve the two problems in rationals, at {len(values)} "
            f"values of C. The largest gap between them is {fraction(gap)}."
        )
        return picture(axes, keys, "No gap", caption)


def spectrum() -> Picture:
    M = np.outer(OVERLAPPING.y, OVERLAPPING.y) * floats(ORACLE.gram(OVERLAPPING))
    eigenvalues, (n, d) = np.linalg.eigvalsh(M)[::-1].round(9), OVERLAPPING.X.shape
    ranks = np.arange(1, n + 1)
    with plotting(2.3) as axes:
        name_axes(axes, "rank, from the largest", "eigenvalue of M")
        axes.vlines(ranks, 0, eigenvalues, color=COLOURS["ink"], linewidth=1)
        mark(axes, ranks, eigenvalues, Key("circle", "ink", ""))
        axes.set(xticks=ranks[::2])
        rule(axes, y=0)
        caption = (
            f"For {n} points with {d} features, {np.count_nonzero(eigenvalues > 0)} eigenvalues "
            "are positive and the rest are 0. So D is concave, but not strictly."
        )
        return picture(axes, [], "The spectrum of M", caption)


def stationarity() -> Picture:
    fit, (X, y) = solved(SEPARABLE), exact_data(SEPARABLE)
    rows = np.flatnonzero(fit.alpha > 0)
    corners = np.cumsum([0 * fit.w, *((fit.alpha * y)[rows, None] * X[rows])], axis=0)
    w = both_optima(SEPARABLE, ORACLE)[0].w
    with plotting(2.7) as axes:
        low, high = floats(corners).min(axis=0), floats(corners).max(axis=0)
        axes.set(xlim=(low[0] - 0.35, high[0] + 0.35), ylim=(-0.05, high[1] + 0.08), aspect="equal")
        name_axes(axes, "weight of feature 1", "weight of feature 2")
        for row, tail, head in zip(rows, corners, corners[1:], strict=False):
            arrow(axes, tail, head, "positive" if y[row] > 0 else "negative")
            side = "left" if head[1] - tail[1] > abs(head[0] - tail[0]) else "above left"
            note(axes, (tail + head) / 2, f"α = {decimal(fit.alpha[row], 2)}", side)
        arrow(axes, corners[0], w)
        note(axes, w / 2, "w", "below right")
        keys = [
            Key("line", "positive", "αx, for class +1"),
            Key("line", "negative", "−αx, for class −1"),
            Key("line", "ink", "w, from the primal"),
        ]
        caption = (
            f"The terms αyx of {len(rows)} support vectors, laid head to tail, end where the "
            "primal's w does. Every other term is 0."
        )
        return picture(axes, keys, "w as a sum", caption)


def balance() -> Picture:
    fit = solved(OVERLAPPING)
    with plotting(1.9) as axes:
        name_axes(axes, "running sum of α", "class")
        for height, label, colour in ((1, 1, "positive"), (0, -1, "negative")):
            alpha = np.sort(floats(fit.alpha[(fit.y == label) & (fit.alpha > 0)]))[::-1]
            starts = np.cumsum(alpha) - alpha
            look: Any = {"color": COLOURS[colour], "edgecolor": COLOURS["paper"], "linewidth": 1.5}
            axes.barh(height, alpha, 0.35, starts, **look)
            for start, size in zip(starts, alpha, strict=True):
                note(
                    axes,
                    (start + size / 2, height + 0.08),
                    "C" if size == fit.problem.C else decimal(size, 2),
                )
        axes.set_yticks([0, 1], ["−1", "+1"])
        axes.set(ylim=(-0.4, 1.6))
        rule(axes, x=fit.alpha.sum() / 2)
        caption = (
            f"Each block is one multiplier, of at most C = {decimal(fit.C)}. Those of each class "
            f"add up to {decimal(fit.alpha.sum() / 2)}."
        )
        return picture(axes, [], "The classes balance", caption)


def hulls_that_meet() -> Picture:
    X, y = exact_data(OVERLAPPING)
    share = ORACLE.minimum(programs.nearest_hull_points(ORACLE.gram(OVERLAPPING), y)).z
    common = share[y > 0] @ X[y > 0]
    with plotting() as axes:
        keys = plane(axes, OVERLAPPING) + hulls(axes, OVERLAPPING)
        keys += mark(axes, common[:1], common[1:], Key("ring", "ink", "a point of both"))
        caption = (
            "A hard margin would need f ≥ 1 on one hull and f ≤ −1 on the other, so one common "
            "point rules it out. Slack makes the problem feasible again."
        )
        return picture(axes, keys, "Hulls that meet", caption)


def curve() -> Picture:
    primal, fit = both_optima(OVERLAPPING, ORACLE)
    margins = floats(fit.y * (primal.scores + primal.b))
    ends = margins.min() - 0.3, margins.max() + 0.3
    with plotting(2.5) as axes:
        name_axes(axes, "y·f(x)", "α/C")
        keys = classes(axes, margins, fit.alpha / fit.C, OVERLAPPING)
        allowed = Key("line", "muted", "where both products are 0")
        keys += stroke(axes, [ends[0], 1, 1, ends[1]], [1, 1, 0, 0], allowed)
        note(axes, (0, 1), "ξ > 0, so α = C", "below left")
        note(axes, (1, 0.5), "on the margin", "left")
        note(axes, (1.1, 0), "beyond it, α = 0", "above right")
        caption = "With α from the dual and f from the primal, every row lies on this step."
        return picture(axes, keys, "The KKT curve", caption)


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
