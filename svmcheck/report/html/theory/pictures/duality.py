"""The primal against the dual."""

import numpy as np
from flint import fmpq

from svmcheck.model.problem import changed
from svmcheck.report.html.plot import COLOURS, Key, log_axis, name_axes, plotting
from svmcheck.report.html.theory.pictures.canvas import (
    Picture,
    decimal,
    floats,
    fraction,
    mark,
    note,
    picture,
    rule,
    stroke,
)
from svmcheck.theory.fit import Fit
from svmcheck.theory.scenes import (
    ORACLE,
    OVERLAPPING,
    solved,
)
from svmcheck.theory.theorems.common import both_optima, dual_value


def weak() -> Picture:
    fit, K = solved(OVERLAPPING), ORACLE.gram(OVERLAPPING)
    steps = [fmpq(k, 40) for k in range(41)]
    scaled = [Fit(OVERLAPPING, t * fit.alpha, (t * fit.b, t * fit.b)) for t in steps]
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
