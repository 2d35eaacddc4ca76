"""The objective is strictly convex in w alone, so b and α need not be unique."""

from collections.abc import Iterator

import numpy as np
from flint import fmpq

from svmcheck.model.problem import Problem
from svmcheck.theory.claim import Example, Pitfall
from svmcheck.theory.fit import Fit
from svmcheck.theory.oracle import Oracle
from svmcheck.theory.outcome import Outcome, at_most, equal, not_applicable, true
from svmcheck.theory.pitfalls.definitions import is_free, optimal, primal, without
from svmcheck.theory.pitfalls.exhibit import (
    SOFT_MARGINS,
    Findings,
    counterexample,
    on_a_line,
    solution,
)
from svmcheck.theory.theorems.common import LECTURE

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
    if is_free(fit).any():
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
    one = Fit(problem, np.append(first.alpha, 0 * second.alpha), first.b_interval)
    other = Fit(problem, np.append(0 * first.alpha, second.alpha), second.b_interval)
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
