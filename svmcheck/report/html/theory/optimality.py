"""Pictures of duality, of the KKT conditions, and of what the optimum is made of."""

from typing import Any

import numpy as np
from flint import fmpq

from svmcheck.arithmetic.rational import rationals
from svmcheck.model.arrays import dense
from svmcheck.model.problem import Problem, changed
from svmcheck.report.html.canvas import (
    BOUNDARY,
    COLOURS,
    MARGINS,
    OVERLAID,
    Key,
    Picture,
    columns,
    drawing,
    floats,
    foot,
    log_axis,
)
from svmcheck.report.html.page import fraction, number
from svmcheck.report.html.theory.margins import shade_hulls
from svmcheck.theory import programs
from svmcheck.theory.oracle import ExactOptimum
from svmcheck.theory.scenes import ON_A_LINE, ORACLE, OVERLAPPING, SEPARABLE, solved
from svmcheck.theory.theorems.common import both_optima, dual_value, exact_data, on_rows
from svmcheck.theory.theorems.support import least_objective


def weak() -> Picture:
    fit, K = solved(OVERLAPPING), ORACLE.gram(OVERLAPPING)
    steps = [fmpq(k, 40) for k in range(41)]
    scaled = [ExactOptimum(OVERLAPPING, t * fit.alpha, (t * fit.b, t * fit.b)) for t in steps]
    P = [point.objective() for point in scaled]
    D = [dual_value(point.alpha, fit.y, K) for point in scaled]
    with drawing("t, from the origin to the optimum", "objective", height=2.5) as canvas:
        canvas.line(steps, P, Key("line", "ink", "P at t·(w, b), with the least slack"))
        canvas.line(steps, D, Key("dashed", "second", "D at t·α"))
        canvas.rule(y=P[-1])
        canvas.note((0, P[-1]), f"optimum {number(P[-1])}", "above right", "muted")
        caption = (
            "Along two feasible paths, no value of D exceeds any value of P. So any "
            "feasible pair brackets the optimum."
        )
        return canvas.picture("A floor and a ceiling", caption)


def strong() -> Picture:
    values, K = 2.0 ** np.arange(-6, 3), ORACLE.gram(OVERLAPPING)
    optima = [both_optima(changed(OVERLAPPING, C=C), ORACLE) for C in values]
    P = [primal.value for primal, _ in optima]
    D = [dual_value(fit.alpha, fit.y, K) for _, fit in optima]
    with drawing("C", "optimal value", height=2.5) as canvas:
        canvas.marks(values, P, Key("ring", "ink", "minimum of P"))
        canvas.marks(values, D, Key("square", "second", "maximum of D"), markersize=4)
        log_axis(canvas.axes.xaxis, values[0], values[-1])
        log_axis(canvas.axes.yaxis, float(P[0]), float(P[-1]))
        gap = max(abs(p - d) for p, d in zip(P, D, strict=True))
        caption = (
            f"Two different algorithms solve the two problems in rationals, at {len(values)} "
            f"values of C. The largest gap between them is {fraction(gap)}."
        )
        return canvas.picture("No gap", caption)


def spectrum() -> Picture:
    M = np.outer(OVERLAPPING.y, OVERLAPPING.y) * floats(ORACLE.gram(OVERLAPPING))
    eigenvalues, (n, d) = np.linalg.eigvalsh(M)[::-1].round(9), OVERLAPPING.X.shape
    ranks = np.arange(1, n + 1)
    with drawing("rank, from the largest", "eigenvalue of M", height=2.3) as canvas:
        canvas.axes.vlines(ranks, 0, eigenvalues, color=COLOURS["ink"], linewidth=1)
        canvas.marks(ranks, eigenvalues, Key("circle", "ink"))
        canvas.axes.set(xticks=ranks[::2])
        canvas.rule(y=0)
        caption = (
            f"For {n} points with {d} features, {np.count_nonzero(eigenvalues > 0)} eigenvalues "
            "are positive and the rest are 0. So D is concave, but not strictly."
        )
        return canvas.picture("The spectrum of M", caption)


def stationarity() -> Picture:
    fit, (X, y) = solved(SEPARABLE), exact_data(SEPARABLE)
    rows = np.flatnonzero(fit.alpha > 0)
    corners = np.cumsum([0 * fit.w, *((fit.alpha * y)[rows, None] * X[rows])], axis=0)
    w = both_optima(SEPARABLE, ORACLE)[0].w
    with drawing(height=2.7) as canvas:
        low, high = floats(corners).min(axis=0), floats(corners).max(axis=0)
        canvas.axes.set(
            xlim=(low[0] - 0.35, high[0] + 0.35), ylim=(-0.05, high[1] + 0.08), aspect="equal"
        )
        canvas.name_axes("weight of feature 1", "weight of feature 2")
        for row, tail, head in zip(rows, corners, corners[1:], strict=False):
            canvas.arrow(tail, head, "positive" if y[row] > 0 else "negative")
            side = "left" if head[1] - tail[1] > abs(head[0] - tail[0]) else "above left"
            canvas.note((tail + head) / 2, f"α = {number(fit.alpha[row], 2)}", side)
        canvas.arrow(corners[0], w)
        canvas.note(w / 2, "w", "below right")
        terms = {
            1: Key("line", "positive", "αx, for class +1"),
            -1: Key("line", "negative", "−αx, for class −1"),
        }
        canvas.legend(
            *(terms[int(y[row])] for row in rows), Key("line", "ink", "w, from the primal")
        )
        caption = (
            f"The terms αyx of {len(rows)} support vectors, laid head to tail, end where the "
            "primal's w does. Every other term is 0."
        )
        return canvas.picture("w as a sum", caption)


def balance() -> Picture:
    fit = solved(OVERLAPPING)
    with drawing("running sum of α", "class", height=1.9) as canvas:
        for height, sign, colour in ((1, 1, "positive"), (0, -1, "negative")):
            alpha = np.sort(floats(fit.alpha[(fit.y == sign) & (fit.alpha > 0)]))[::-1]
            starts = np.cumsum(alpha) - alpha
            look: Any = {"color": COLOURS[colour], "edgecolor": COLOURS["paper"], "linewidth": 1.5}
            canvas.axes.barh(height, alpha, 0.35, starts, **look)
            for start, size in zip(starts, alpha, strict=True):
                canvas.note(
                    (start + size / 2, height + 0.08),
                    "C" if size == fit.problem.C else number(size, 2),
                )
        canvas.axes.set_yticks([0, 1], ["−1", "+1"])
        canvas.axes.set(ylim=(-0.4, 1.6))
        canvas.rule(x=fit.alpha.sum() / 2)
        caption = (
            f"Each block is one multiplier, of at most C = {number(fit.C)}. Those of each class "
            f"add up to {number(fit.alpha.sum() / 2)}."
        )
        return canvas.picture("The classes balance", caption)


def hulls_that_meet() -> Picture:
    X, y = exact_data(OVERLAPPING)
    share = ORACLE.minimum(programs.nearest_hull_points(ORACLE.gram(OVERLAPPING), y)).z
    common = share[y > 0] @ X[y > 0]
    with drawing() as canvas:
        canvas.plane(OVERLAPPING)
        shade_hulls(canvas, OVERLAPPING)
        canvas.marks(common[:1], common[1:], Key("ring", "ink", "a point of both"))
        caption = (
            "A hard margin would need f ≥ 1 on one hull and f ≤ −1 on the other, so one common "
            "point rules it out. Slack makes the problem feasible again."
        )
        return canvas.picture("Hulls that meet", caption)


def curve() -> Picture:
    primal, fit = both_optima(OVERLAPPING, ORACLE)
    margins = floats(fit.y * (primal.scores + primal.b))
    ends = margins.min() - 0.3, margins.max() + 0.3
    with drawing("y·f(x)", "α/C", height=2.5) as canvas:
        canvas.classes(margins, fit.alpha / fit.C, OVERLAPPING.y)
        allowed = Key("line", "muted", "where both products are 0")
        canvas.line([ends[0], 1, 1, ends[1]], [1, 1, 0, 0], allowed)
        canvas.note((ends[0], 0.97), "ξ > 0, so α = C", "below right")
        canvas.note((1, 0.5), "on the margin", "left")
        canvas.note((1.1, 0), "beyond it, α = 0", "above right")
        caption = "With α from the dual and f from the primal, every row lies on this step."
        return canvas.picture("The KKT curve", caption)


def refit() -> Picture:
    fit = solved(OVERLAPPING)
    support = fit.alpha > 0
    again = ORACLE.fit(on_rows(OVERLAPPING, support))
    with drawing() as canvas:
        canvas.plane(OVERLAPPING)
        canvas.rings(dense(OVERLAPPING.X)[support])
        canvas.street(fit.w, fit.b)
        canvas.hyperplane(
            again.w, again.b, Key("dashed", "second", "refit on the ringed rows"), **OVERLAID
        )
        caption = (
            f"Training on the {support.sum()} support vectors alone, without the other "
            f"{(~support).sum()} rows, gives the same line."
        )
        return canvas.picture("The rest can go", caption)


def intercepts() -> Picture:
    primal, fit = both_optima(OVERLAPPING, ORACLE)
    read_off, free = fit.y - fit.scores, (fit.alpha > 0) & (fit.alpha < fit.C)
    with drawing("α/C", "y − w·x", height=2.6) as canvas:
        canvas.classes(fit.alpha / fit.C, read_off, OVERLAPPING.y)
        canvas.marks((fit.alpha / fit.C)[free], read_off[free], Key("ring", "ink", "0 < α < C"))
        canvas.rule(y=primal.b, key=Key("line", "ink", "b, from the primal"))
        caption = (
            f"The {free.sum()} rows strictly inside the box agree on b = {number(primal.b)}. "
            "A row at 0 or at C only bounds b from one side."
        )
        return canvas.picture("Reading off b", caption)


def one_w() -> Picture:
    fit, (X, _) = solved(ON_A_LINE), exact_data(ON_A_LINE)
    v = fit.w[0] + rationals(np.arange(-48, 65) / 64)
    best = fit.objective()
    with drawing("weight v", "objective", height=2.5) as canvas:
        P = [least_objective(fit, X, np.array([weight])) for weight in v]
        canvas.line(v, P, Key("line", "ink", "P at v, with its best b and ξ"))
        floor = Key("dashed", "second", "optimum + ½(v − w)²")
        canvas.line(v, best + (v - fit.w[0]) ** 2 / 2, floor)
        canvas.marks(fit.w, [best], Key("circle", "ink", f"w = {fraction(fit.w[0])}"))
        caption = (
            f"For {len(X)} points on a line, the objective stays above a parabola that touches it "
            "at w. No second minimum can fit."
        )
        return canvas.picture("Strong convexity", caption)


def moved() -> Picture:
    turned = changed(SEPARABLE, X=dense(SEPARABLE.X) @ [[0, 1], [-1, 0]] + [7.5, 0])
    both = Problem(np.vstack([dense(SEPARABLE.X), dense(turned.X)]), np.tile(SEPARABLE.y, 2))
    fits = solved(SEPARABLE), solved(turned)
    with drawing(height=2.2) as canvas:
        canvas.plane(both)
        for fit in fits:
            centre = foot(dense(fit.problem.X).mean(axis=0), floats(fit.w), float(fit.b))
            normal = floats(fit.w / fit.norm2)
            along = np.outer([-2.4, 2.4], normal[::-1] * [-1, 1])
            for side, key in ((0, BOUNDARY), (1, MARGINS), (-1, MARGINS)):
                canvas.line(*columns(centre + side * normal + along), key)
        before, after = (fraction(fit.objective()) for fit in fits)
        caption = (
            "The same rows are turned by a right angle, shifted, and solved afresh. The solution "
            f"moves with them: the objective is {before} on the left and {after} on the right."
        )
        return canvas.picture("A rigid motion", caption)
