"""Two hard-margin facts that are carried over to the soft margin, where α = C breaks them."""

import math
from collections.abc import Iterator

import numpy as np

from svmcheck.model.problem import Problem, changed
from svmcheck.theory.claim import Example, Pitfall
from svmcheck.theory.oracle import Oracle
from svmcheck.theory.outcome import Outcome, at_most, equal, not_applicable, true
from svmcheck.theory.pitfalls.definitions import is_free, optimal, primal
from svmcheck.theory.pitfalls.exhibit import (
    SOFT_MARGINS,
    Findings,
    counterexample,
    solution,
    where,
)
from svmcheck.theory.scenes import ON_A_LINE
from svmcheck.theory.theorems.common import LECTURE, SLIDES

HARD_ON_MARGIN = "under a hard margin, α > 0 lies on the margin"
HARD_GIVES_B = "under a hard margin, every α > 0 gives b"
NO_FREE = "no free support vector"
INSEPARABLE = "the data is not separable"


def _where_support_vectors_lie(example: Example, oracle: Oracle) -> Iterator[Outcome]:
    fit = oracle.fit(example.problem)
    low, high = (fit.margins(b) for b in fit.b_interval)
    least, most = np.minimum(low, high), np.maximum(low, high)
    yield at_most("α > 0 lies on the margin or short of it", most[fit.alpha > 0], 1)
    yield where(is_free(fit), "0 < α < C lies on the margin", NO_FREE, equal, fit.margins(), 1)
    yield where(least < 1, "short of the margin, α = C", "no slack", equal, fit.alpha, fit.C)
    if hard := oracle.optimum(changed(example.problem, C=math.inf)):
        yield equal(HARD_ON_MARGIN, hard.margins()[hard.alpha > 0], 1)
    else:
        yield not_applicable(HARD_ON_MARGIN, INSEPARABLE)


def _off_the_margin(problem: Problem, oracle: Oracle) -> Findings:
    fit = oracle.fit(problem)
    m = fit.margins()[fit.alpha == fit.C]
    return solution(fit) | {"margins": fit.margins()}, [
        optimal("the fit is optimal", fit),
        equal("there is one optimal b", *fit.b_interval),
        true("a row with α = C is inside the margin", any((m > 0) & (m < 1)), "none is"),
        true("a row with α = C is on the wrong side", any(m < 0), "none is"),
    ]


ON_THE_MARGIN = Pitfall(
    id="on-the-margin",
    as_printed="α is non-zero only for points that lie exactly on the margin.",
    printed_formula=(r"\alpha_i > 0 \implies y_i f(x_i) = 1",),
    statement=(
        "That is so for a hard margin, and for 0 < α < C. A point inside the margin or on the "
        "wrong side has α = C, so α > 0 only says that y·f(x) ≤ 1."
    ),
    formula=(
        r"\alpha_i > 0 \implies y_i f(x_i) \le 1",
        r"0 < \alpha_i < C \implies y_i f(x_i) = 1",
        r"y_i f(x_i) < 1 \implies \alpha_i = C",
    ),
    source=f"{SLIDES}, on when α is non-zero",
    data=SOFT_MARGINS,
    check=_where_support_vectors_lie,
    counterexamples=(
        counterexample(
            "The two largest multipliers belong to a point on the wrong side and to one inside "
            "the margin.",
            ON_A_LINE,
            _off_the_margin,
        ),
    ),
)


def _which_rows_give_b(example: Example, oracle: Oracle) -> Iterator[Outcome]:
    """Solving yᵢf(xᵢ) = 1 gives yᵢ − w·xᵢ, which is b + yᵢξᵢ on a support vector."""
    fit = oracle.fit(example.problem)
    read_off = fit.y - fit.scores
    yield where(is_free(fit), "every 0 < α < C gives b", NO_FREE, equal, read_off, fit.b)
    yield where(
        fit.alpha == fit.C,
        "α = C misses b by the row's slack",
        "no α is at its bound",
        equal,
        read_off - fit.b,
        fit.y * fit.slack(),
    )
    if hard := oracle.optimum(changed(example.problem, C=math.inf)):
        yield equal(HARD_GIVES_B, (hard.y - hard.scores)[hard.alpha > 0], hard.b)
    else:
        yield not_applicable(HARD_GIVES_B, INSEPARABLE)


def _wrong_intercepts(problem: Problem, oracle: Oracle) -> Findings:
    fit = oracle.fit(problem)
    read_off, best = fit.y - fit.scores, primal(problem, fit.w, fit.b)
    from_support = read_off[fit.alpha > 0]
    mean = from_support.sum() / len(from_support)
    bounded = [primal(problem, fit.w, b) for b in read_off[fit.alpha == fit.C]]
    averaged = primal(problem, fit.w, mean)
    numbers = {
        "objective": best,
        "b from each support vector": from_support,
        "objective with b from each α = C": bounded,
        "mean b": mean,
        "objective with the mean b": averaged,
    }
    return solution(fit) | numbers, [
        optimal("the fit is optimal", fit),
        true("each α = C gives a worse b", min(bounded, default=best) > best, "not each does"),
        true("so does the mean over all α > 0", averaged > best, "the mean is optimal"),
    ]


B_FROM_ANY_SUPPORT_VECTOR = Pitfall(
    id="b-from-any-support-vector",
    as_printed="Any point with α > 0 gives b, by solving y·f(x) = 1.",
    printed_formula=(r"\alpha_i > 0 \implies y_i - w \cdot x_i = b",),
    statement=(
        "That is so for a hard margin. With a soft one the point must also have α < C; a point "
        "with α = C misses b by its slack, and averaging does not cancel the misses."
    ),
    formula=(
        r"\alpha_i > 0 \implies y_i - w \cdot x_i = b + y_i \xi_i",
        r"\alpha_i < C \implies \xi_i = 0",
    ),
    source=f"{LECTURE}, after (6.15)",
    data=SOFT_MARGINS,
    check=_which_rows_give_b,
    counterexamples=(
        counterexample(
            "The free support vectors agree on b. Each one at the bound gives a b with a larger "
            "objective, and so does the mean over them all.",
            ON_A_LINE,
            _wrong_intercepts,
        ),
    ),
)
