"""tanh(1 + x·v) is not a kernel, and without convexity the KKT conditions prove nothing.

Its values are irrational, so they are balls here. A comparison of two balls is true only if it is
true of all the numbers in them.
"""

from collections.abc import Iterator
from itertools import product
from typing import Any, TypeAlias

import numpy as np
from flint import arb, ctx
from numpy.typing import NDArray

from svmcheck.arithmetic.rational import rational, rationals
from svmcheck.arithmetic.space import Rationals
from svmcheck.model.kernel import Kernel
from svmcheck.model.problem import Problem, changed
from svmcheck.theory.claim import Data, Example, Pitfall
from svmcheck.theory.oracle import Oracle
from svmcheck.theory.outcome import Outcome, at_most, show, true
from svmcheck.theory.pitfalls.common import Findings, counterexample, points, where
from svmcheck.theory.theorems.common import SLIDES, dual_value

Balls: TypeAlias = NDArray[np.object_]

TANH = Kernel("sigmoid", gamma=1, coef0=1)
WITHOUT_TANH = Kernel("poly", gamma=1, coef0=1, degree=1)

BITS = 128
"""The precision of the balls. Too little could only fail a check, never pass one."""

BITS_PER_UNIT = 3
"""1 − tanh u is about 2e⁻²ᵘ, so each unit of u cancels 2/ln 2 < 3 more bits."""

SHOWN_DIGITS = 10


def _gram(kernel: Kernel, X: Rationals) -> Balls:
    arguments = rational(kernel.gamma) * (X @ X.T) + rational(kernel.coef0)
    return np.array([[arb(u).tanh() for u in row] for row in arguments], dtype=object)


def _determinant(K: Balls) -> Any:
    return K[0, 0] * K[1, 1] - K[0, 1] * K[1, 0]


def _shown(ball: Any) -> str:
    """Only digits that are right to within one in the last place."""
    return str(ball.str(SHOWN_DIGITS, radius=False))


def _indefinite_with_its_double(x: Rationals) -> bool:
    """With s = ‖x‖², the determinant is tanh(1 + s)·tanh(1 + 4s) − tanh²(1 + 2s).

    −log tanh u = 2·artanh e⁻²ᵘ, and artanh is convex, so from u = 1 + s to 1 + 2s it falls by a
    factor of at least e²ˢ. For s ≥ ½ that is more than 2, which makes the determinant negative.
    """
    with ctx.workprec(BITS + BITS_PER_UNIT * int((x @ x).ceil())):
        return bool(_determinant(_gram(TANH, np.array([x, 2 * x]))) < 0)


def _convexity_is_what_is_lost(example: Example, oracle: Oracle) -> Iterator[Outcome]:
    X = points(example.problem)
    yield where(
        2 * (X * X).sum(axis=1) >= 1,
        "x and 2x give an indefinite matrix whenever ‖x‖² ≥ ½",
        "every point is nearer to the origin",
        lambda clause, rows: true(clause, [*map(_indefinite_with_its_double, rows)], show(rows)),
        X,
    )
    fit = oracle.fit(changed(example.problem, kernel=WITHOUT_TANH))
    K, y = 1 + X @ X.T, fit.y
    rivals = _vertices(example.problem)
    values = [dual_value(alpha, y, K) for alpha in rivals]
    yield at_most(
        "without tanh, no vertex beats the KKT point", values, dual_value(fit.alpha, y, K)
    )


def _vertices(problem: Problem) -> list[Rationals]:
    """Every α with entries 0 or C and Σαy = 0."""
    corners = np.array(list(product((0.0, 1.0), repeat=len(problem.y))))
    return list(rationals(corners[corners @ problem.y == 0]) * rational(problem.C))


def _is_kkt_point(K: Balls, y: Rationals, alpha: Rationals) -> bool:
    """Whether some b gives y·f < 1 where α = C, and y·f > 1 where α = 0."""
    on_margin = y - K @ (alpha * y)  # the b that would put each row on the margin
    is_ceiling = (alpha > 0) == (y > 0)
    return all(low < high for low in on_margin[~is_ceiling] for high in on_margin[is_ceiling])


def _negative_eigenvalue(problem: Problem, oracle: Oracle) -> Findings:
    with ctx.workprec(BITS):
        K = _gram(problem.kernel, points(problem))
        half_trace, determinant = (K[0, 0] + K[1, 1]) / 2, _determinant(K)
        smallest = half_trace - (half_trace**2 - determinant).sqrt()
    numbers = {"determinant": _shown(determinant), "smallest eigenvalue": _shown(smallest)}
    return numbers, [true("an eigenvalue is negative", smallest < 0, f"the least is {smallest}")]


def _kkt_point_that_is_not_optimal(problem: Problem, oracle: Oracle) -> Findings:
    y, vertices = rationals(problem.y), _vertices(problem)
    with ctx.workprec(BITS):
        K = _gram(problem.kernel, points(problem))
        ranked = sorted(vertices, key=lambda alpha: dual_value(alpha, y, K).mid())
        stuck = next((alpha for alpha in ranked if _is_kkt_point(K, y, alpha)), ranked[-1])
        is_kkt_point = _is_kkt_point(K, y, stuck)
        value, better = dual_value(stuck, y, K), dual_value(ranked[-1], y, K)
    numbers = {
        "alpha": stuck,
        "dual value": _shown(value),
        "better alpha": ranked[-1],
        "better dual value": _shown(better),
    }
    return numbers, [
        true("α meets every KKT condition", is_kkt_point, "no vertex does"),
        true("another feasible α is better", value < better, f"{value} against {better}"),
    ]


TANH_KERNEL = Pitfall(
    id="tanh-kernel",
    as_printed=(
        "tanh(1 + x·v) is listed with the kernels, under a warning that it is not one. The warning "
        "is right; the mistake is to train with it as if it were."
    ),
    printed_formula=(r"K(x, v) = \tanh(1 + x \cdot v)",),
    statement=(
        "Its Gram matrix can have a negative eigenvalue: that of x and 2x has one whenever "
        "‖x‖² ≥ ½. The dual is then not concave, and a KKT point need not be the optimum, as it "
        "is for the true kernel 1 + x·v."
    ),
    formula=(
        r"\tanh(1 + s) \, \tanh(1 + 4s) < \tanh^2(1 + 2s)",
        r"\text{whenever } s = \|x\|^2 \ge \frac{1}{2}",
    ),
    source=f"{SLIDES}, the list of kernels",
    data=Data(kind="separable", C=(1.0, 4.0, 0.25), max_size=6, examples=30),
    check=_convexity_is_what_is_lost,
    counterexamples=(
        counterexample(
            "Two points are enough for a Gram matrix with a negative eigenvalue.",
            Problem([[1], [2]], [-1, 1], C=1, kernel=TANH),
            _negative_eigenvalue,
        ),
        counterexample(
            "The middle point can pair off with either neighbour. The worse choice also meets "
            "every KKT condition, so a solver may stop there.",
            Problem([[1], [2], [3]], [-1, 1, -1], C=1, kernel=TANH),
            _kkt_point_that_is_not_optimal,
        ),
    ),
)
