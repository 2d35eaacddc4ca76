"""Pictures of kernels, and of a function that is not one."""

from typing import Any

import numpy as np

from svmcheck.model.arrays import dense
from svmcheck.model.problem import changed
from svmcheck.records.grid import nodes
from svmcheck.report.html.canvas import COLOURS, MARGINS, Canvas, Key, Picture, drawing, floats
from svmcheck.report.html.page import fraction, number
from svmcheck.theory.claim import Counterexample
from svmcheck.theory.scenes import OVERLAPPING, RINGS, solved
from svmcheck.theory.theorems.common import CONJUNCTIONS, LINEAR, QUADRATIC, RBF, dual_value


def rings() -> Picture:
    fit, ticks = solved(RINGS), np.linspace(-3, 3, 61)
    f = RINGS.kernel(nodes([ticks, ticks]), RINGS.X) @ floats(fit.alpha * fit.y) + float(fit.b)
    with drawing() as canvas:
        canvas.plane(RINGS)
        canvas.boundary([ticks, ticks], f)
        canvas.contour([ticks, ticks], f, [-1, 1], MARGINS)
        caption = "No line parts these rings. The SVM with K(x, v) = (x·v)² finds an ellipse."
        return canvas.picture("With the kernel", caption)


def features() -> Picture:
    X = dense(RINGS.X)
    Phi = (X[:, :, None] * X[:, None, :]).reshape(len(X), -1)
    explicit = solved(changed(RINGS, X=Phi, kernel=LINEAR))
    squares = [0, 3]
    with drawing() as canvas:
        canvas.plane(changed(RINGS, X=Phi[:, squares]))
        canvas.street(explicit.w[squares], explicit.b)
        canvas.name_axes("(feature 1)²", "(feature 2)²")
        caption = (
            "The linear SVM on all products of two features has the same f. The mixed products "
            f"get the weight {fraction(explicit.w[1])} here, so the ellipse is this line. Mirror "
            "images fall on one point."
        )
        return canvas.picture("With the features", caption)


def spectra() -> Picture:
    kernels = {"RBF": RBF, "conjunctions": CONJUNCTIONS, "quadratic": QUADRATIC, "linear": LINEAR}
    X = dense(OVERLAPPING.X)
    with drawing("eigenvalue, as a share of the largest", "", height=2.1) as canvas:
        for height, kernel in enumerate(kernels.values()):
            eigenvalues = np.linalg.eigvalsh(kernel(X, X))
            shares = (eigenvalues / eigenvalues.max()).round(9)
            canvas.marks(shares, [height] * len(X), Key("ring", "ink"), markersize=6)
        canvas.axes.set_yticks(range(len(kernels)), kernels)
        canvas.axes.set(xlim=(-0.2, 1.05), ylim=(-0.5, len(kernels) - 0.5), xticks=[0, 0.5, 1])
        canvas.band(-0.2, 0, Key("band", "fail", "negative"))
        caption = (
            f"On the same {len(X)} points, many eigenvalues are 0 or near it, and none is below."
        )
        return canvas.picture("Four spectra", caption)


def negative_eigenvalue(shown: Counterexample) -> Picture:
    K = shown.problem.kernel(shown.problem.X, shown.problem.X)
    eigenvalues, vectors = np.linalg.eigh(K)
    t = np.linspace(0.7, 1.35, 66)
    U = np.column_stack([np.ones_like(t), -t]) / np.hypot(1, t)[:, None]
    form = np.sum(U @ K * U, axis=1)
    lowest = -vectors[1, 0] / vectors[0, 0], eigenvalues[0]
    with drawing("t, for the unit vector u along (1, −t)", "uᵀKu", height=2.7) as canvas:
        canvas.line(t, form)
        canvas.rule(y=0)
        canvas.axes.fill_between(
            t, np.minimum(form, 0), color=COLOURS["fail"], alpha=0.18, linewidth=0
        )
        canvas.marks(lowest[:1], lowest[1:], Key("circle", "ink"))
        canvas.note(lowest, f"eigenvalue {number(lowest[1])}", "below")
        canvas.axes.set(ylim=(1.7 * lowest[1], None))
        _matrix(canvas, K)
        caption = "For a kernel, uᵀKu would be the squared length of a vector, and never negative."
        canvas.legend(Key("band", "fail", "uᵀKu < 0"))
        return canvas.picture("The Gram matrix", caption)


def _matrix(canvas: Canvas, K: Any) -> None:
    """A 2×2 matrix between brackets, at the top of the plot."""
    at: Any = {"transform": canvas.axes.transAxes, "ha": "center", "va": "center"}
    canvas.axes.text(0.28, 0.85, "K ≈", **at)
    for (i, j), entry in np.ndenumerate(K):
        canvas.axes.text(0.44 + 0.18 * j, 0.9 - 0.1 * i, f"{entry:.4f}", **at)
    for edge, lip in ((0.35, 0.365), (0.71, 0.695)):
        x, y = [lip, edge, edge, lip], [0.96, 0.96, 0.75, 0.75]
        canvas.line(x, y, linewidth=0.8, transform=canvas.axes.transAxes)


def two_maxima(shown: Counterexample) -> Picture:
    problem, t = shown.problem, np.linspace(0, 1, 81)
    stuck, better = floats(shown.numbers["alpha"]), floats(shown.numbers["better alpha"])
    y: Any = problem.y  # dual_value is written for rationals, and takes floats as well
    K: Any = problem.kernel(problem.X, problem.X)
    path: Any = stuck + np.outer(t, better - stuck)
    D = np.array([dual_value(alpha, y, K) for alpha in path])
    with drawing("share of the way from α to the better α", "dual value D", height=2.7) as canvas:
        canvas.line(t, D)
        canvas.marks(t[:1], D[:1], Key("cross", "fail", "KKT point α"))
        canvas.marks(t[-1:], D[-1:], Key("square", "second", "better α"))
        close, near = Canvas(canvas.axes.inset_axes((0.1, 0.5, 0.42, 0.4))), t <= 0.3
        close.axes.set(yticks=[], xticks=[0, 0.1, 0.2, 0.3])
        close.axes.set_title("the start, enlarged", fontsize=8.5, color=COLOURS["muted"])
        close.line(t[near], D[near])
        close.marks(t[:1], D[:1], Key("cross", "fail"), markersize=7)
        close.rule(y=D[0])
        caption = "D falls at first on the way to the better point. A concave D could not."
        return canvas.picture("A local maximum", caption)
