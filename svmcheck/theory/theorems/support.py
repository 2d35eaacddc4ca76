"""What the optimum is made of: its support vectors, its intercept, and its one w."""

import math
from collections.abc import Iterator

import numpy as np
from flint import fmpq

from svmcheck.arithmetic.rational import ZERO
from svmcheck.arithmetic.space import Rational, Rationals
from svmcheck.theory.claim import Claim, Data, Example
from svmcheck.theory.oracle import ExactOptimum, Oracle
from svmcheck.theory.outcome import Outcome, at_most, equal, given, not_applicable, show, true
from svmcheck.theory.theorems.common import (
    LECTURE,
    SLIDES,
    SOFT,
    SOLVABLE,
    both_optima,
    exact_data,
    fractions,
    nearby,
    on_rows,
)


def support_vectors(example: Example, oracle: Oracle) -> Iterator[Outcome]:
    problem = example.problem
    (X, y), (primal, fit) = exact_data(problem), both_optima(problem, oracle)
    within_margin = y * (primal.scores + primal.b) <= 1
    combination = (fit.alpha * y)[within_margin] @ X[within_margin]
    outcome = equal("w is made of the rows with y·f ≤ 1", primal.w, combination)
    yield given(not within_margin.all(), outcome, "those are all the rows")
    for name, rows in (("α > 0", fit.alpha > 0), ("y·f ≤ 1", within_margin)):
        clause = f"the rows with {name} alone give the same w"
        if rows.all():
            yield not_applicable(clause, "those are all the rows")
        elif len(set(y[rows])) < 2:
            yield true(clause, False, "they do not include both classes")
        else:
            yield equal(clause, oracle.fit(on_rows(problem, rows)).w, primal.w)


def intercept_recovery(example: Example, oracle: Oracle) -> Iterator[Outcome]:
    primal, fit = both_optima(example.problem, oracle)
    breakpoints = fit.y - fit.scores  # the b that puts each row on its margin
    free = fit.free
    outcome = equal("each row with 0 < α < C gives b", breakpoints[free], primal.b)
    yield given(free.any(), outcome, "there is no such row")

    inside, outside = "with no such row, b is anywhere in an interval", "and nowhere outside it"
    if free.any():
        yield from (not_applicable(clause, "a row has 0 < α < C") for clause in (inside, outside))
        return
    # α = 0 demands y·f ≥ 1 and α = C demands y·f ≤ 1, and each bounds b on one side.
    bounds_below = (fit.y > 0) == (fit.alpha == 0)
    low, high = max(breakpoints[bounds_below]), min(breakpoints[~bounds_below])
    between = low + (high - low) * fractions(example.random(), 1)[0]
    outcome = equal(inside, [fit.objective(b) for b in (low, between, high)], primal.value)
    # An interval that is one point is checked too, but is not counted as evidence.
    yield given(low != high or outcome.status == "violated", outcome, "it is a single point")
    yield equal(outside, fit.b_interval, (low, high))
    step = fmpq(1, 2**64)  # the objective is convex in b, so it only rises further out
    worse = [fit.objective(b) > primal.value for b in (low - step, high + step)]
    yield true(outside, worse, f"a b just outside {show((low, high))} is optimal too")


def least_objective(fit: ExactOptimum, X: Rationals, w: Rationals) -> Rational:
    """P at w and its best b, which is at a breakpoint since P is piecewise linear in b."""
    scores = X @ w
    losses = (np.maximum(1 - fit.y * (scores + b), ZERO).sum() for b in fit.y - scores)
    return w @ w / 2 + fit.C * min(losses)


def unique_w(example: Example, oracle: Oracle) -> Iterator[Outcome]:
    problem, random = example.problem, example.random()
    (X, y), (primal, fit) = exact_data(problem), both_optima(problem, oracle)
    shuffled = oracle.fit(on_rows(problem, random.permutation(len(y)).tolist()))
    yield equal("different solves find one w", [fit.w, shuffled.w], [primal.w, primal.w])

    clause = "any other v costs at least ½‖v − w‖² more"
    if problem.C == math.inf:
        yield not_applicable(clause, "the margin is hard")
        return
    optimal = least_objective(fit, X, fit.w)
    for v in nearby(random, fit.w):
        yield at_most(clause, optimal + (v - fit.w) @ (v - fit.w) / 2, least_objective(fit, X, v))


CLAIMS = (
    Claim(
        id="support-vectors",
        statement="w is a combination of the support vectors, and training on them alone gives "
        "the same w. This holds whether they are the rows with α > 0 or those with y·f ≤ 1.",
        formula=(
            r"w = \sum_{i \in S} \alpha_i y_i x_i = w_{\text{trained on } S}",
            r"S = \{i : \alpha_i > 0\} \text{ or } \{i : y_i f(x_i) \le 1\}",
        ),
        side_conditions=(SOLVABLE,),
        source=f"{LECTURE}, (6.11); {SLIDES}",
        data=Data(),
        check=support_vectors,
    ),
    Claim(
        id="intercept-recovery",
        statement="Every row with 0 < αᵢ < C gives the same b = yᵢ − w·xᵢ. If there is no such "
        "row, the optimal b fill the interval that the other rows allow.",
        formula=(
            r"0 < \alpha_i < C \implies b = y_i - w \cdot x_i",
            r"\text{With no such row, the optimal } b \text{ are}",
            r"\max_{i \in B} (y_i - w \cdot x_i) \le b \le \min_{i \notin B} (y_i - w \cdot x_i)",
            r"B = \{i : (y_i, \alpha_i) = (1, 0) \text{ or } ({-1}, C)\}",
        ),
        side_conditions=(SOLVABLE,),
        source=f"{LECTURE}, (6.15)",
        data=Data(C=(*SOFT, math.inf)),
        check=intercept_recovery,
    ),
    Claim(
        id="unique-w",
        statement="Only one w is optimal, because the objective is strongly convex in w.",
        formula=(
            r"P(v, c, \zeta) \ge P(w, b, \xi) + \frac{1}{2} \|v - w\|^2",
            r"\text{for every feasible } (v, c, \zeta)",
        ),
        side_conditions=(SOLVABLE,),
        source=f"{LECTURE}, section 6.3.5",
        data=Data(),
        check=unique_w,
    ),
)
