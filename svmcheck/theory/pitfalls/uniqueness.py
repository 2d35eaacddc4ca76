"""The objective is strictly convex in w alone, so b and α need not be unique.

Since b may move when a row is left out, even a row with α = 0 can be a leave-one-out error.
"""

from collections.abc import Iterator

import numpy as np
from flint import fmpq

from svmcheck.model.problem import Problem
from svmcheck.theory.claim import Example, Pitfall
from svmcheck.theory.oracle import ExactOptimum, Oracle
from svmcheck.theory.outcome import Outcome, at_most, equal, not_applicable, true
from svmcheck.theory.pitfalls.common import (
    SOFT_MARGINS,
    Findings,
    counterexample,
    on_a_line,
    optimal,
    primal,
    solution,
    without,
)
from svmcheck.theory.theorems.common import LECTURE, held_out_margins, possible_errors

ONE_B = "a free support vector leaves one b"

JUST_OUTSIDE = fmpq(1, 2**200)
"""The objective is convex in b, so if it has risen after this step, it stays up beyond it."""


def _only_w_is_unique(example: Example, oracle: Oracle) -> Iterator[Outcome]:
    problem, fit = example.problem, oracle.fit(example.problem)
    best, (low, high) = primal(problem, fit.w, fit.b), fit.b_interval
    *dw, db = (fmpq(int(k), 8) for k in example.random().integers(-8, 9, len(fit.w) + 1))
    step = np.array(dw)
    rival = primal(problem, fit.w + step, fit.b + db)
    yield at_most("moving w by d costs at least ½‖d‖²", best + step @ step / 2, rival)
    yield optimal("every b of the interval is optimal", fit)
    outside = [primal(problem, fit.w, b) for b in (low - JUST_OUTSIDE, high + JUST_OUTSIDE)]
    yield true("no other b is", best < min(outside), "the interval of optimal b is wider")
    if fit.free.any():
        yield equal(ONE_B, low, high)
    else:
        yield not_applicable(ONE_B, "no free support vector")


def _many_intercepts(problem: Problem, oracle: Oracle) -> Findings:
    fit = oracle.fit(problem)
    low, high = fit.b_interval
    numbers = {
        "b interval": fit.b_interval,
        "objective at each end": [primal(problem, fit.w, b) for b in fit.b_interval],
        "slack at the low end": fit.slack(low),
        "slack at the high end": fit.slack(high),
    }
    return solution(fit) | numbers, [
        optimal("both ends are optimal", fit),
        true("the ends differ", low < high, "there is one optimal b"),
    ]


def _many_multipliers(problem: Problem, oracle: Oracle) -> Findings:
    """Fit each pair of rows alone, and give the other pair α = 0."""
    first, second = oracle.fit(without(problem, [2, 3])), oracle.fit(without(problem, [0, 1]))
    one = ExactOptimum(problem, np.append(first.alpha, 0 * second.alpha), first.b_interval)
    other = ExactOptimum(problem, np.append(0 * first.alpha, second.alpha), second.b_interval)
    return solution(one) | {"another alpha": other.alpha}, [
        optimal("one α is optimal", one),
        optimal("so is the other", other),
        true("they differ", any(one.alpha != other.alpha), "both pairs give the same α"),
        equal("they give the same w", one.w, other.w),
    ]


UNIQUE_MINIMUM = Pitfall(
    id="unique-minimum",
    as_printed="The soft-margin problem has a unique minimum.",
    printed_formula=(r"\{\text{optimal } (w, b)\} = \text{one point}",),
    statement=(
        "The optimal w is unique. The optimal b fill an interval, which is a single point if some "
        "0 < α < C. The slacks move with b, and α need not be unique even where b is."
    ),
    formula=(r"\{\text{optimal } (w, b)\} = \{w\} \times [b_{\text{low}}, b_{\text{high}}]",),
    source=f"{LECTURE}, section 6.3.5",
    data=SOFT_MARGINS,
    check=_only_w_is_unique,
    counterexamples=(
        counterexample(
            "Both points are at the bound, so moving b only hands slack from one to the other.",
            on_a_line([0, 1], [-1, 1], C=1),
            _many_intercepts,
        ),
        counterexample(
            "The bottom pair of the square can carry the boundary alone, and so can the top pair.",
            Problem([[0, 0], [1, 0], [0, 1], [1, 1]], [-1, 1, -1, 1], C=4),
            _many_multipliers,
        ),
    ),
)


AT_MOST_ONE = "at most one row with α = 0 is an error"
NONE_IF_FREE = "with a free support vector, no row with α = 0 is an error"


def _errors_beyond_support(example: Example, oracle: Oracle) -> Iterator[Outcome]:
    """Without a row of α = 0, the same α and w stay optimal; a free vector also holds b still.

    Otherwise the interval of b can widen. Of two such rows in one class, the one that stays still
    bounds b. An error in each class would force w = 0, where they cannot both have a margin of 1.
    """
    problem, fit = example.problem, oracle.fit(example.problem)
    idle = np.flatnonzero(fit.alpha == 0)
    errors = possible_errors(held_out_margins(problem, oracle))[idle].sum()
    if len(idle) > 1:
        yield at_most(AT_MOST_ONE, errors, 1)
    else:
        yield not_applicable(AT_MOST_ONE, "fewer than two rows have α = 0")
    if len(idle) and fit.free.any():
        yield at_most(NONE_IF_FREE, errors, 0)
    else:
        yield not_applicable(NONE_IF_FREE, "no free support vector, or no row with α = 0")


def _at_the_middle_intercept(problem: Problem, oracle: Oracle) -> Findings:
    fit = oracle.fit(problem)
    scores = fit.y * held_out_margins(problem, oracle).sum(axis=1) / 2
    errors = np.count_nonzero(np.where(scores >= 0, 1, -1) != problem.y)
    support = np.count_nonzero(fit.alpha > 0)
    numbers = {"held-out f": scores, "errors": errors, "support vectors": support}
    return solution(fit) | numbers, [
        optimal("the fit is optimal", fit),
        true("errors outnumber support vectors", errors > support, f"{errors} ≤ {support}"),
    ]


def _at_the_worst_intercept(problem: Problem, oracle: Oracle) -> Findings:
    fit, worst = oracle.fit(problem), held_out_margins(problem, oracle).min(axis=1)
    errors, support = np.count_nonzero(worst < 0), np.count_nonzero(fit.alpha > 0)
    numbers = {"least held-out margin": worst, "errors": errors, "support vectors": support}
    return solution(fit) | numbers, [
        optimal("the fit is optimal", fit),
        true("errors outnumber support vectors", errors > support, f"{errors} ≤ {support}"),
    ]


LOO_BOUND_UNCONDITIONAL = Pitfall(
    id="loo-bound-unconditional",
    as_printed="Only a support vector can be misclassified when it is left out.",
    printed_formula=(r"\alpha_i = 0 \implies y_i f_{-i}(x_i) > 0",),
    statement=(
        "That is so if some 0 < α < C, or the margin is hard. Otherwise a refit may choose another "
        "b, and the errors can exceed the number of points with α > 0, though only by one."
    ),
    formula=(r"\#\{i : \alpha_i = 0,\; y_i f_{-i}(x_i) \le 0\} \le 1",),
    side_conditions=("A refit may take any optimal b, and f = 0 counts as an error.",),
    source=f"{LECTURE}, before (6.20)",
    data=SOFT_MARGINS,
    check=_errors_beyond_support,
    counterexamples=(
        counterexample(
            "The first point has α = 0. Without it the middle intercept gives f = 0, which "
            "predicts +1, so it is an error like all the others.",
            on_a_line(range(5), [-1, 1, -1, -1, 1], C=1),
            _at_the_middle_intercept,
        ),
        counterexample(
            "No tie is needed, nor w = 0: every refit has an optimal b that puts the point left "
            "out strictly on the wrong side.",
            on_a_line(range(5), [-1, -1, 1, -1, 1], C=1 / 16),
            _at_the_worst_intercept,
        ),
    ),
)
