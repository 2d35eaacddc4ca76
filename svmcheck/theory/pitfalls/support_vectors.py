"""What is wrongly said of support vectors.

Two hard-margin facts are carried over to the soft margin, where α = C breaks them. And a point can
lie on the margin with α = 0, or have α > 0 and yet be redundant.
"""

import math
from collections.abc import Iterator

import numpy as np

from svmcheck.arithmetic.rational import ZERO
from svmcheck.model.arrays import dense
from svmcheck.model.problem import Problem, changed
from svmcheck.theory.claim import Example, Pitfall
from svmcheck.theory.oracle import ExactOptimum, Oracle
from svmcheck.theory.outcome import Outcome, at_most, equal, not_applicable, show, true
from svmcheck.theory.pitfalls.common import (
    HARD_MARGINS,
    SOFT_MARGINS,
    Findings,
    counterexample,
    has_classmate,
    has_unique_alpha,
    optimal,
    primal,
    solution,
    where,
    with_point,
    without,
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
    yield where(fit.free, "0 < α < C lies on the margin", NO_FREE, equal, fit.margins(), 1)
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
    yield where(fit.free, "every 0 < α < C gives b", NO_FREE, equal, read_off, fit.b)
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


REDUNDANT = "a row goes unnoticed exactly when some optimal α is 0 on it"
ESSENTIAL = "if α is unique, the margin widens when a support vector goes"


def _boundary(fit: ExactOptimum) -> list[object]:
    return [*fit.w, *fit.b_interval]


def _which_rows_matter(example: Example, oracle: Oracle) -> Iterator[Outcome]:
    problem, fit = example.problem, oracle.fit(example.problem)
    removable = np.flatnonzero(has_classmate(problem)).tolist()
    refits = {row: oracle.fit(without(problem, [row])) for row in removable}
    for row, refit in refits.items():
        # The refit's α is the best of those that are 0 on this row.
        padded = ExactOptimum(problem, np.insert(refit.alpha, row, ZERO), fit.b_interval)
        spare = optimal(REDUNDANT, padded).status == "holds"
        unmoved = _boundary(refit) == _boundary(fit)
        yield true(REDUNDANT, unmoved == spare, f"without row {row}, w = {show(refit.w)}")
    if not refits:
        yield not_applicable(REDUNDANT, "no row can go without the loss of a class")
    widened = [refit.norm2 < fit.norm2 for row, refit in refits.items() if fit.alpha[row] > 0]
    if widened and has_unique_alpha(fit):
        yield true(ESSENTIAL, widened, "the margin stayed as it was")
    else:
        yield not_applicable(ESSENTIAL, "α may not be unique, or no support vector can go")


def _nothing_moves(problem: Problem, oracle: Oracle) -> Findings:
    fit = oracle.fit(problem)
    row = int(np.argmax(fit.alpha))
    rest = without(problem, [row])
    away = dense(problem.X)[row] + [problem.y[row], 0]
    removed, moved = oracle.fit(rest), oracle.fit(with_point(rest, away, problem.y[row]))
    numbers = {
        "row": row,
        "w without it": removed.w,
        "b without it": removed.b,
        "w with it moved": moved.w,
        "b with it moved": moved.b,
    }
    return solution(fit) | numbers, [
        optimal("the fit is optimal", fit),
        true("the row is a support vector", fit.alpha[row] > 0, "its α is 0"),
        equal("removing it changes nothing", _boundary(removed), _boundary(fit)),
        equal("nor does moving it outwards", _boundary(moved), _boundary(fit)),
    ]


SUPPORT_VECTORS_MOVE_BOUNDARY = Pitfall(
    id="support-vectors-move-boundary",
    as_printed="Changing a support vector moves the boundary.",
    printed_formula=(r"\alpha_i > 0 \implies f_{-i} \ne f",),
    statement=(
        "Removing a point changes (w, b) only if every optimal α is positive on it. So it does "
        "for each support vector if α is unique, but a redundant one can go and nothing moves."
    ),
    formula=(r"f_{-i} \ne f \iff \alpha_i > 0 \text{ in every optimal } \alpha",),
    side_conditions=("The margin is hard.", "Both classes remain."),
    source=f"{SLIDES}, on the name",
    data=HARD_MARGINS,
    check=_which_rows_matter,
    counterexamples=(
        counterexample(
            "Any corner of the square can be removed, or moved outwards: the other three hold "
            "the boundary where it was.",
            Problem([[0, 0], [1, 0], [0, 1], [1, 1]], [-1, 1, -1, 1], C=math.inf),
            _nothing_moves,
        ),
    ),
)


def _one_set_contains_the_other(example: Example, oracle: Oracle) -> Iterator[Outcome]:
    problem, fit = example.problem, oracle.fit(example.problem)
    yield equal("every α > 0 is on the margin", fit.margins()[fit.alpha > 0], 1)
    # A twin shares its original's place on the margin, and the original can carry all the load.
    row = int(np.argmax(fit.alpha))
    twinned = with_point(problem, dense(problem.X)[row], problem.y[row])
    idle_twin = ExactOptimum(twinned, np.append(fit.alpha, ZERO), fit.b_interval)
    yield equal("a support vector's copy is on the margin", oracle.fit(twinned).margins()[-1], 1)
    yield optimal("yet α = 0 is optimal for the copy", idle_twin)


def _idle_on_the_margin(problem: Problem, oracle: Oracle) -> Findings:
    fit = oracle.fit(problem)
    touching = fit.margins() == 1
    numbers = {
        "margins": fit.margins(),
        "rows on the margin": np.flatnonzero(touching),
        "rows with α > 0": np.flatnonzero(fit.alpha > 0),
    }
    return solution(fit) | numbers, [
        optimal("the fit is optimal", fit),
        true("no other α is", has_unique_alpha(fit), "the points on the margin are dependent"),
        true("a point on the margin has α = 0", any(fit.alpha[touching] == 0), "none has"),
    ]


SUPPORT_VECTOR_DEFINITIONS = Pitfall(
    id="support-vector-definitions",
    as_printed="The points on the margin and the points with α > 0 are one set.",
    printed_formula=(r"\{i : \alpha_i > 0\} = \{i : y_i f(x_i) = 1\}",),
    statement=(
        "Every point with α > 0 is on the margin, but a point on the margin can have α = 0, even "
        "in every optimal α."
    ),
    formula=(r"\{i : \alpha_i > 0\} \subseteq \{i : y_i f(x_i) = 1\}",),
    side_conditions=("The margin is hard.",),
    source=f"{LECTURE}, section 6.3.2; {SLIDES}, on the name",
    data=HARD_MARGINS,
    check=_one_set_contains_the_other,
    counterexamples=(
        counterexample(
            "All three points are on the margin, but the top one has α = 0 in the only optimum.",
            Problem([[0, 0], [0, 1], [1, 0]], [-1, -1, 1], C=math.inf),
            _idle_on_the_margin,
        ),
    ),
)
