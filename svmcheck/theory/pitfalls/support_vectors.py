"""A point can touch the margin without holding it up."""

import math
from collections.abc import Iterator

import numpy as np

from svmcheck.arithmetic.rational import ZERO
from svmcheck.model.arrays import dense
from svmcheck.model.problem import Problem
from svmcheck.theory.claim import Example, Pitfall
from svmcheck.theory.fit import Fit
from svmcheck.theory.oracle import Oracle
from svmcheck.theory.outcome import Outcome, equal, not_applicable, show, true
from svmcheck.theory.pitfalls.definitions import (
    has_classmate,
    has_unique_alpha,
    optimal,
    with_point,
    without,
)
from svmcheck.theory.pitfalls.exhibit import (
    HARD_MARGINS,
    Findings,
    counterexample,
    solution,
)
from svmcheck.theory.theorems.common import LECTURE, SLIDES

REDUNDANT = "a row goes unnoticed exactly when some optimal α is 0 on it"
ESSENTIAL = "if α is unique, the margin widens when a support vector goes"


def _boundary(fit: Fit) -> list[object]:
    return [*fit.w, *fit.b_interval]


def _which_rows_matter(example: Example, oracle: Oracle) -> Iterator[Outcome]:
    problem, fit = example.problem, oracle.fit(example.problem)
    removable = np.flatnonzero(has_classmate(problem)).tolist()
    refits = {row: oracle.fit(without(problem, [row])) for row in removable}
    for row, refit in refits.items():
        # The refit's α is the best of those that are 0 on this row.
        padded = Fit(problem, np.insert(refit.alpha, row, ZERO), fit.b_interval)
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
    idle_twin = Fit(twinned, np.append(fit.alpha, ZERO), fit.b_interval)
    yield equal("a support vector's twin is on the margin", oracle.fit(twinned).margins()[-1], 1)
    yield optimal("yet α = 0 is optimal for the twin", idle_twin)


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
