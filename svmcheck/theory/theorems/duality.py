"""The primal P = ½‖w‖² + CΣξ, the dual D = Σα − ½αᵀMα, and how their values compare."""

import math
from collections.abc import Iterator

import numpy as np

from svmcheck.arithmetic.rational import ZERO, is_psd, rational
from svmcheck.arithmetic.space import Rational, Rationals
from svmcheck.model.problem import Problem, changed
from svmcheck.theory.claim import Claim, Data, Example
from svmcheck.theory.oracle import Oracle
from svmcheck.theory.outcome import (
    Outcome,
    at_most,
    equal,
    given,
    not_applicable,
    show,
    true,
    within,
)
from svmcheck.theory.theorems.common import (
    LECTURE,
    LINEAR,
    QUADRATIC,
    RBF,
    SOFT,
    SOLVABLE,
    both_optima,
    dual_value,
    exact_data,
    fractions,
    nearby,
    quarters,
)
from svmcheck.theory.tolerances import SEPARATE_SOLVES_GAP


def _feasible_alpha(random: np.random.Generator, y: Rationals, top: Rational) -> Rationals:
    """A point of the box, with the heavier class scaled down so that Σαy = 0."""
    alpha = top * fractions(random, len(y))
    if excess := alpha @ y:
        heavy = y * excess > 0
        alpha[heavy] *= alpha[~heavy].sum() / alpha[heavy].sum()
    return np.asarray(alpha)


def _primal_values(problem: Problem, points: list[Rationals]) -> Iterator[Rational]:
    """P at each (w, b), made feasible by its slack or, for a hard margin, by a scale."""
    X, y = exact_data(problem)
    for w, b in ((v[:-1], v[-1]) for v in points):
        margins = y * (X @ w + b)
        if problem.C < math.inf:
            yield w @ w / 2 + rational(problem.C) * np.maximum(1 - margins, ZERO).sum()
        elif min(margins) > 0:
            yield w @ w / 2 / min(margins) ** 2


def weak_duality(example: Example, oracle: Oracle) -> Iterator[Outcome]:
    random, K = example.random(), oracle.gram(example.problem)
    for margin, C in (("soft", example.problem.C), ("hard", math.inf)):
        clause, problem = f"D ≤ P for a {margin} margin", changed(example.problem, C=C)
        fit = oracle.optimum(problem)
        if fit is None:
            yield not_applicable(clause, "no (w, b) is feasible")
            continue
        # Points far from the optimum meet the bound easily, so both sides also close in on it.
        far = _feasible_alpha(random, fit.y, fit.C if C < math.inf else max(fit.alpha))
        alphas = [fit.alpha, *(fit.alpha + (far - fit.alpha) / 2**k for k in (0, 1, 6, 32))]
        best = np.r_[fit.w, fit.b]
        primals = list(_primal_values(problem, [best, *nearby(random, best)]))
        outcome = at_most(clause, max(dual_value(alpha, fit.y, K) for alpha in alphas), primals)
        yield given(primals, outcome, "no feasible (w, b) was drawn")


def strong_duality(example: Example, oracle: Oracle) -> Iterator[Outcome]:
    problem = example.problem
    primal, fit = both_optima(problem, oracle)
    D = dual_value(fit.alpha, fit.y, oracle.gram(problem))
    yield equal("P = D in rationals", primal.value, D)

    clause = "P = D in cvxpy"
    from_primal, from_dual = (oracle.by_cvxpy(problem, method) for method in ("primal", "dual"))
    if from_primal is None or from_dual is None:
        yield not_applicable(clause, "cvxpy's answer was not certified")
        return
    # The upper bound is P at a feasible (w, b), and the lower bound is D at a feasible α.
    P, D = from_primal.objective_bounds.high, from_dual.objective_bounds.low
    yield within(clause, abs(P - D) / P, SEPARATE_SOLVES_GAP, f"P = {P!r} and D = {D!r}")


def psd(example: Example, oracle: Oracle) -> Iterator[Outcome]:
    (X, y), K, random = exact_data(example.problem), oracle.gram(example.problem), example.random()
    M, A = np.outer(y, y) * K, X.T * y
    yield equal("M = AᵀA", M, A.T @ A)
    yield true("M has no negative eigenvalue", is_psd(M), f"M = {show(M)}")
    (one, other), (t,) = quarters(random, 2, len(y)), fractions(random, 1)
    chord = t * dual_value(one, y, K) + (1 - t) * dual_value(other, y, K)
    yield at_most("D is concave", chord, dual_value(t * one + (1 - t) * other, y, K))


CLAIMS = (
    Claim(
        id="weak-duality",
        statement="The dual value of any α is at most the primal value of any (w, b, ξ).",
        formula=(
            r"D(\alpha) \le P(w, b, \xi)",
            r"\text{for all feasible } \alpha \text{ and } (w, b, \xi)",
        ),
        side_conditions=("Both points are feasible.",),
        source=f"{LECTURE}, (6.9) and (6.13)",
        data=Data(C=SOFT),
        check=weak_duality,
    ),
    Claim(
        id="strong-duality",
        statement="The primal and the dual, solved separately, have the same optimal value.",
        formula=(r"\max_{\text{feasible}} D(\alpha) = \min_{\text{feasible}} P(w, b, \xi)",),
        side_conditions=(SOLVABLE,),
        source=f"{LECTURE}, (6.14)",
        data=Data(kernels=(LINEAR, QUADRATIC, RBF), max_size=6, examples=30),
        check=strong_duality,
    ),
    Claim(
        id="psd",
        statement="Mᵢⱼ = yᵢyⱼ xᵢ·xⱼ equals AᵀA, where column i of A is yᵢxᵢ. So M is positive "
        "semi-definite and the dual is concave.",
        formula=(r"M = A^\top A", r"u^\top M u = \|Au\|^2 \ge 0 \text{ for all } u"),
        source=f"{LECTURE}, the dual in matrix form",
        data=Data(),
        check=psd,
    ),
)
