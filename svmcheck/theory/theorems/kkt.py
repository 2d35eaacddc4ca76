"""The Karush–Kuhn–Tucker conditions.

A solver of the dual meets most of them by construction. So each condition here takes α from one
solver and w, b or ξ from the other, neither of which has seen the other's answer.
"""

import math
from collections.abc import Iterator

from svmcheck.arithmetic.rational import nearest, rationals
from svmcheck.model.problem import changed
from svmcheck.theory import programs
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
    SLIDES,
    SOFT,
    SOLVABLE,
    both_optima,
    dual_optimum,
    exact_data,
    fractions,
)


def stationarity(example: Example, oracle: Oracle) -> Iterator[Outcome]:
    X, y = exact_data(example.problem)
    primal, fit = both_optima(example.problem, oracle)
    combination = (fit.alpha * y) @ X
    yield equal("w = Σαyx in rationals", primal.w, combination)

    clause, rounded = "w = Σαyx in cvxpy", oracle.by_cvxpy(example.problem, "primal")
    if rounded is None or rounded.w is None:
        yield not_applicable(clause, "cvxpy's answer was not certified")
        return
    error = rationals(rounded.w) - combination
    detail = f"w = {rounded.w} and Σαyx = {show(combination)}"
    yield within(clause, math.sqrt(nearest(error @ error)), rounded.w_error_bound, detail)


def dual_feasibility(example: Example, oracle: Oracle) -> Iterator[Outcome]:
    problem = example.problem
    (X, y), (primal, fit) = exact_data(problem), both_optima(problem, oracle)
    # The primal's multipliers were never asked to meet the upper bound or the equality.
    for alpha in (fit.alpha, primal.multipliers):
        yield at_most("α ≥ 0", 0, alpha)
        if problem.C < math.inf:
            yield at_most("α ≤ C", alpha, fit.C)
        else:
            yield not_applicable("α ≤ C", "the margin is hard")
        yield equal("Σαy = 0", alpha @ y, 0)

    clause = "with Σαy = 0 the Lagrangian has a minimum"
    least = oracle.minimise(programs.lagrangian(X, y, fit.alpha))
    yield true(clause, least is not None, f"it has none at α = {show(fit.alpha)}")
    if least is not None:
        yield equal(clause, least.value + fit.alpha.sum(), primal.value)

    clause = "with Σαy ≠ 0 it is unbounded in b"
    alpha = fit.alpha * fractions(example.random(), len(y))
    if alpha @ y:
        unbounded = oracle.minimise(programs.lagrangian(X, y, alpha)) is None
        yield true(clause, unbounded, f"it has a minimum at α = {show(alpha)}")
    else:
        yield not_applicable(clause, "the α drawn has Σαy = 0")


def primal_feasibility(example: Example, oracle: Oracle) -> Iterator[Outcome]:
    soft, hard = example.problem, changed(example.problem, C=math.inf)
    primal, fit = oracle.primal(soft), dual_optimum(soft, oracle)
    yield true("the soft problem is feasible", primal is not None, "no feasible point was found")
    if primal is not None:
        yield at_most("y·f ≥ 1 − ξ", 1 - primal.xi, fit.margins(primal.b))
        yield at_most("ξ ≥ 0", 0, primal.xi)

    distance2 = oracle.minimum(programs.nearest_hull_points(oracle.gram(hard), fit.y)).value
    solved = [oracle.primal(hard) is not None, oracle.optimum(hard) is not None]
    feasible = equal("the hard one is feasible if the hulls are disjoint", solved, True)
    yield given(distance2 > 0, feasible, "the hulls meet")
    infeasible = equal("it is infeasible if they meet", solved, False)
    yield given(distance2 == 0, infeasible, "the hulls are disjoint")


def complementary_slackness(example: Example, oracle: Oracle) -> Iterator[Outcome]:
    primal, fit = both_optima(example.problem, oracle)
    margins = fit.y * (primal.scores + primal.b)
    yield equal("α(y·f − 1 + ξ) = 0", fit.alpha * (margins - 1 + primal.xi), 0)
    if example.problem.C < math.inf:
        yield equal("(C − α)ξ = 0", (fit.C - fit.alpha) * primal.xi, 0)
    else:
        yield not_applicable("(C − α)ξ = 0", "the margin is hard")


CLAIMS = (
    Claim(
        id="stationarity",
        statement="The w that solves the primal is Σ αᵢyᵢxᵢ, for the α that solves the dual.",
        formula=(r"w = \sum_i \alpha_i y_i x_i",),
        side_conditions=(SOLVABLE,),
        source=f"{LECTURE}, (6.10)",
        data=Data(examples=40),
        check=stationarity,
    ),
    Claim(
        id="dual-feasibility",
        statement="The optimal multipliers have 0 ≤ αᵢ ≤ C and Σ αᵢyᵢ = 0. Without that equality "
        "the Lagrangian is unbounded below in b.",
        formula=(
            r"0 \le \alpha_i \le C",
            r"\sum_i \alpha_i y_i = 0",
            r"\sum_i \alpha_i y_i \ne 0 \implies \inf_b L = {-\infty}",
        ),
        side_conditions=(SOLVABLE,),
        source=f"{LECTURE}, (6.12) and section 6.3.5",
        data=Data(),
        check=dual_feasibility,
    ),
    Claim(
        id="primal-feasibility",
        statement="The optimum has yᵢf(xᵢ) ≥ 1 − ξᵢ and ξᵢ ≥ 0. A soft margin is always feasible, "
        "and a hard one exactly when the convex hulls of the classes are disjoint.",
        formula=(
            r"y_i f(x_i) \ge 1 - \xi_i",
            r"\xi_i \ge 0",
            r"\text{feasible with } \xi = 0 \iff H_+ \cap H_- = \varnothing",
        ),
        source=f"{LECTURE}, (6.8) and section 6.3.5",
        data=Data(C=SOFT),
        check=primal_feasibility,
    ),
    Claim(
        id="complementary-slackness",
        statement="At the optimum, αᵢ(yᵢf(xᵢ) − 1 + ξᵢ) = 0 and (C − αᵢ)ξᵢ = 0 for every i.",
        formula=(r"\alpha_i (y_i f(x_i) - 1 + \xi_i) = 0", r"(C - \alpha_i) \xi_i = 0"),
        side_conditions=(SOLVABLE,),
        source=f"{LECTURE}, (6.11); {SLIDES}",
        data=Data(kernels=(LINEAR, QUADRATIC, RBF), max_size=6),
        check=complementary_slackness,
    ),
)
