"""Similar points have similar f, since |f(x) − f(v)| ≤ ‖w‖·‖x − v‖. Their α follow from where f
puts them, not from the similarity.
"""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from svmcheck.arithmetic.rational import ZERO
from svmcheck.model.arrays import dense
from svmcheck.model.problem import Problem
from svmcheck.theory.claim import Example, Pitfall
from svmcheck.theory.oracle import ExactOptimum, Oracle
from svmcheck.theory.outcome import Outcome, equal, not_applicable, show, true
from svmcheck.theory.pitfalls.common import (
    SOFT_MARGINS,
    Findings,
    counterexample,
    has_unique_alpha,
    on_a_line,
    optimal,
    points,
    solution,
    with_point,
)
from svmcheck.theory.theorems.common import SLIDES

NEAR = 2.0**-6
"""‖w‖² ≤ 2Cn, from the objective at f = 0. So for Cn ≤ 512, f changes by at most ½ in this step."""

ONE_AT_BOUND = "of an opposite pair with ‖w‖·‖x − v‖ < 2, one has α = C"
BOTH_AT_BOUND = "both have, if they lie between the margins"
ONE_AT_ZERO = "of equal points in one class, one can have α = 0 unless their α sum to over C"


def _where_the_tendency_holds(example: Example, oracle: Oracle) -> Iterator[Outcome]:
    problem = example.problem
    row = int(example.random().integers(len(problem.y)))
    x, label, pair = dense(problem.X)[row], problem.y[row], [row, len(problem.y)]
    neighbour = x + NEAR * np.eye(len(x))[0]
    yield from _opposite_pair(oracle.fit(with_point(problem, neighbour, -label)), pair)
    yield _twins(oracle.fit(with_point(problem, x, label)), pair)


def _opposite_pair(fit: ExactOptimum, pair: list[int]) -> Iterator[Outcome]:
    """Their margins sum to ±w·(x − v). If that is below 2, one of them is below 1."""
    x, v = points(fit.problem)[pair]
    if fit.norm2 * ((x - v) @ (x - v)) < 4:
        yield equal(ONE_AT_BOUND, max(fit.alpha[pair]), fit.C)
    else:
        yield not_applicable(ONE_AT_BOUND, "the margin is narrow enough to pass between them")
    if all(abs(fit.margins()[pair]) < 1):
        yield equal(BOTH_AT_BOUND, fit.alpha[pair], fit.C)
    else:
        yield not_applicable(BOTH_AT_BOUND, "the pair is on a margin or beyond it")


def _twins(fit: ExactOptimum, pair: list[int]) -> Outcome:
    """The dual sees only the sum of their α."""
    total = fit.alpha[pair].sum()
    if total > fit.C:
        return not_applicable(ONE_AT_ZERO, "their α sum to over C")
    merged = fit.alpha.copy()
    merged[pair] = total, ZERO
    return optimal(ONE_AT_ZERO, replace(fit, alpha=merged))


def _two_pairs(fit: ExactOptimum, obeying: list[int], defying: list[int]) -> Findings:
    X = points(fit.problem)
    steps = [X[i] - X[j] for i, j in (obeying, defying)]
    distances = [step @ step for step in steps]
    numbers = {
        "α of the pair that follows the rule": fit.alpha[obeying],
        "α of the pair that does not": fit.alpha[defying],
        "squared distance within each pair": distances,
    }
    return solution(fit) | numbers, [
        optimal("the fit is optimal", fit),
        true("no other α is", has_unique_alpha(fit), "the points on the margin are dependent"),
        equal("the two pairs are equally close", *distances),
    ]


def _in_one_class(problem: Problem, oracle: Oracle) -> Findings:
    fit, in_file, abreast = oracle.fit(problem), [2, 3], [0, 1]
    numbers, outcomes = _two_pairs(fit, in_file, abreast)
    even = fit.alpha[0] == fit.alpha[1] > 0
    return numbers, [
        *outcomes,
        equal("in one pair an α is 0", min(fit.alpha[in_file]), 0),
        true("the other shares its load evenly", even, f"its α are {show(fit.alpha[abreast])}"),
    ]


def _in_opposite_classes(problem: Problem, oracle: Oracle) -> Findings:
    fit, at_the_boundary, far_from_it = oracle.fit(problem), [1, 2], [5, 6]
    numbers, outcomes = _two_pairs(fit, at_the_boundary, far_from_it)
    return numbers, [
        *outcomes,
        equal("in one pair both α are C", fit.alpha[at_the_boundary], fit.C),
        equal("in the other one is 0", min(fit.alpha[far_from_it]), 0),
    ]


SIMILAR_POINTS = Pitfall(
    id="similar-points",
    as_printed=(
        "Of two similar points in one class, one has α near 0. Of two in opposite classes, both "
        "have a large α."
    ),
    printed_formula=(r"x_i \approx x_j,\; y_i = y_j \implies \min(\alpha_i, \alpha_j) \approx 0",),
    statement=(
        "It is a tendency. Of a close pair in opposite classes one has α = C, and both do if they "
        "lie between the margins; beyond them the other has α = 0. Of two equal points in one "
        "class, one can have α = 0 unless their α sum to more than C. Two that are only close may "
        "both need α > 0."
    ),
    formula=(
        r"y_i \ne y_j \text{ and } \|w\| \, \|x_i - x_j\| < 2",
        r"\implies \max(\alpha_i, \alpha_j) = C",
    ),
    source=f"{SLIDES}, on reading the dual objective",
    data=SOFT_MARGINS,
    check=_where_the_tendency_holds,
    counterexamples=(
        counterexample(
            "Of two close points that stand one behind the other, the front one takes the whole "
            "load. Two that stand side by side must share it evenly.",
            Problem([[2, 1.875], [2, 2.125], [3, 2], [3.25, 2]], [-1, -1, 1, 1], C=math.inf),
            _in_one_class,
        ),
        counterexample(
            "The close pair at the boundary has α = C twice. In the close pair far from it, the "
            "outlier has α = C and its neighbour α = 0.",
            on_a_line([-2, 0, 0.125, 2, 3, 4, 4.125], [-1, -1, 1, 1, 1, 1, -1], C=1),
            _in_opposite_classes,
        ),
    ),
)
