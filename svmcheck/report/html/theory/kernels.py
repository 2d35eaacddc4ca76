"""Pictures of kernels, and of a function that is not one."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from svmcheck.model.arrays import dense
from svmcheck.model.problem import changed
from svmcheck.records.grid import nodes
from svmcheck.report.html.canvas import (
    BOUNDARY,
    MARGINS,
    Picture,
    decimal,
    floats,
    fraction,
    mark,
    note,
    picture,
    plane,
    rule,
    street,
    stroke,
)
from svmcheck.report.html.plot import COLOURS, Key, name_axes, plotting
from svmcheck.theory.claim import Counterexample
from svmcheck.theory.scenes import (
    OVERLAPPING,
    RINGS,
    solved,
)
from svmcheck.theory.theorems.common import CONJUNCTIONS, LINEAR, QUADRATIC, RBF, dual_value


def rings() -> Picture:
    fit, ticks = solved(RINGS), np.linspace(-3, 3, 61)
    f = RINGS.kernel(nodes([ticks, ticks]), RINGS.X) @ floats(fit.alpha * fit.y) + float(fit.b)
    with plotting() as axes:
        keys = plane(axes, RINGS)
        grid = ticks, ticks, f.reshape(len(ticks), -1)
        axes.contour(*grid, [0], colors=COLOURS["ink"])
        axes.contour(*grid, [-1, 1], colors=COLOURS["muted"], linestyles="dotted", linewidths=1)
        caption = "No line parts these rings. The SVM with K(x, v) = (x·v)² finds an ellipse."
        return picture(axes, [*keys, BOUNDARY, MARGINS], "With the kernel", caption)


def features() -> Picture:
    X = dense(RINGS.X)
    Phi = (X[:, :, None] * X[:, None, :]).reshape(len(X), -1)
    explicit = solved(changed(RINGS, X=Phi, kernel=LINEAR))
    squares = [0, 3]
    with plotting() as axes:
        keys = plane(axes, changed(RINGS, X=Phi[:, squares]))
        keys += street(axes, explicit.w[squares], explicit.b)
        name_axes(axes, "(feature 1)²", "(feature 2)²")
        caption = (
            "The linear SVM on all products of two features has the same f. The mixed products "
            f"get the weight {fraction(explicit.w[1])} here, so the ellipse is this line. Mirror "
            "images fall on one point."
        )
        return picture(axes, keys, "With the features", caption)


def spectra() -> Picture:
    kernels = {"RBF": RBF, "conjunctions": CONJUNCTIONS, "quadratic": QUADRATIC, "linear": LINEAR}
    X = dense(OVERLAPPING.X)
    with plotting(2.1) as axes:
        name_axes(axes, "eigenvalue, as a share of the largest", "")
        for height, kernel in enumerate(kernels.values()):
            eigenvalues = np.linalg.eigvalsh(kernel(X, X))
            shares = (eigenvalues / eigenvalues.max()).round(9)
            mark(axes, shares, [height] * len(X), Key("ring", "ink", ""), markersize=6)
        axes.set_yticks(range(len(kernels)), kernels)
        axes.set(xlim=(-0.2, 1.05), ylim=(-0.5, len(kernels) - 0.5), xticks=[0, 0.5, 1])
        axes.axvspan(-0.2, 0, color=COLOURS["fail"], alpha=0.12, linewidth=0)
        caption = (
            f"On the same {len(X)} points, many eigenvalues are 0 or near it, and none is below."
        )
        return picture(axes, [Key("band", "fail", "negative")], "Four spectra", caption)


def negative_eigenvalue(shown: Counterexample) -> Picture:
    K = shown.problem.kernel(shown.problem.X, shown.problem.X)
    eigenvalues, vectors = np.linalg.eigh(K)
    t = np.linspace(0.7, 1.35, 66)
    U = np.column_stack([np.ones_like(t), -t]) / np.hypot(1, t)[:, None]
    form = np.sum(U @ K * U, axis=1)
    lowest = -vectors[1, 0] / vectors[0, 0], eigenvalues[0]
    with plotting(2.7) as axes:
        name_axes(axes, "t, for the unit vector u along (1, −t)", "uᵀKu")
        stroke(axes, t, form, BOUNDARY)
        rule(axes, y=0)
        axes.fill_between(t, np.minimum(form, 0), color=COLOURS["fail"], alpha=0.18, linewidth=0)
        mark(axes, lowest[:1], lowest[1:], Key("circle", "ink", ""))
        note(axes, lowest, f"eigenvalue {decimal(lowest[1])}", "below")
        axes.set(ylim=(1.7 * lowest[1], None))
        _matrix(axes, K)
        caption = "For a kernel, uᵀKu would be the squared length of a vector, and never negative."
        return picture(axes, [Key("band", "fail", "uᵀKu < 0")], "The Gram matrix", caption)


def _matrix(axes: Axes, K: Any) -> None:
    """A 2×2 matrix between brackets, at the top of the plot."""
    at: Any = {"transform": axes.transAxes, "ha": "center", "va": "center"}
    axes.text(0.28, 0.85, "K ≈", **at)
    for (i, j), entry in np.ndenumerate(K):
        axes.text(0.44 + 0.18 * j, 0.9 - 0.1 * i, f"{entry:.4f}", **at)
    for edge, lip in ((0.35, 0.365), (0.71, 0.695)):
        x, y = [lip, edge, edge, lip], [0.96, 0.96, 0.75, 0.75]
        stroke(axes, x, y, BOUNDARY, linewidth=0.8, transform=axes.transAxes)


def two_maxima(shown: Counterexample) -> Picture:
    problem, t = shown.problem, np.linspace(0, 1, 81)
    stuck, better = floats(shown.numbers["alpha"]), floats(shown.numbers["better alpha"])
    y: Any = problem.y  # dual_value is written for rationals, and takes floats as well
    K: Any = problem.kernel(problem.X, problem.X)
    D = np.array([dual_value(stuck + share * (better - stuck), y, K) for share in t])
    with plotting(2.7) as axes:
        name_axes(axes, "share of the way from α to the better α", "dual value D")
        stroke(axes, t, D, BOUNDARY)
        keys = mark(axes, t[:1], D[:1], Key("cross", "fail", "KKT point α"))
        keys += mark(axes, t[-1:], D[-1:], Key("square", "second", "better α"))
        close, near = axes.inset_axes((0.1, 0.5, 0.42, 0.4)), t <= 0.3
        close.set(yticks=[], xticks=[0, 0.1, 0.2, 0.3])
        close.set_title("the start, enlarged", fontsize=8.5, color=COLOURS["muted"])
        stroke(close, t[near], D[near], BOUNDARY)
        mark(close, t[:1], D[:1], keys[0], markersize=7)
        rule(close, y=D[0])
        caption = "D falls at first on the way to the better point. A concave D could not."
        return picture(axes, keys, "A local maximum", caption)
