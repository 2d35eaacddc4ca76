"""The KKT conditions, one picture each."""

from typing import Any

import numpy as np

from svmcheck.report.html.plot import COLOURS, Key, name_axes, plotting
from svmcheck.report.html.theory.pictures.canvas import (
    Picture,
    arrow,
    classes,
    decimal,
    floats,
    hulls,
    mark,
    note,
    picture,
    plane,
    rule,
    stroke,
)
from svmcheck.theory import programs
from svmcheck.theory.scenes import ORACLE, OVERLAPPING, SEPARABLE, solved
from svmcheck.theory.theorems.common import both_optima, exact_data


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
