"""The perceptron, and the bounds in which R²/γ² takes the place of the dimension."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from svmcheck.arithmetic.space import Rational, Rationals
from svmcheck.model.problem import Problem, changed
from svmcheck.theory import programs
from svmcheck.theory.claim import Claim, Data, Example
from svmcheck.theory.fit import Fit
from svmcheck.theory.oracle import Oracle
from svmcheck.theory.outcome import Outcome, at_most, equal, given, not_applicable, show, true
from svmcheck.theory.quadratic import zeros
from svmcheck.theory.theorems.common import (
    HARD,
    LECTURE,
    SEPARABLE,
    as_floats,
    dual_optimum,
    exact_data,
    rotated_in_more_dimensions,
)
from svmcheck.theory.theorems.refits import held_out_margins, possible_errors


def _novikoff(fit: Fit, K: Rationals) -> Rational:
    """R²/γ² for the rows (x, 1), which (w, b) separates through the origin."""
    return (max(K.diagonal()) + 1) * (fit.norm2 + fit.b**2)


def mistakes(K: Rationals, y: Rationals, updates: int) -> Rationals:
    """How often each row is the first wrong one, in a perceptron that sees only K and has no w."""
    M, counts, margins = np.outer(y, y) * (K + 1), zeros(len(y)), zeros(len(y))
    for _ in range(updates):
        row = np.argmax(margins <= 0)
        counts[row] += 1
        margins = margins + M[row]
    return counts


def perceptron(example: Example, oracle: Oracle) -> Iterator[Outcome]:
    problem = example.problem
    (X, y), K, run = exact_data(problem), oracle.gram(problem), oracle.perceptron(problem)
    separates = true(
        "it finds a separator",
        y * (X @ run.w + run.b) > 0,
        f"it stopped at w = {show(run.w)} and b = {show(run.b)}",
    )
    had_time = run.finished or run.updates >= _novikoff(dual_optimum(problem, oracle), K)
    yield given(had_time, separates, "it was stopped before Novikoff's bound")
    combination = (mistakes(K, y, run.updates) * y) @ programs.with_ones(X)
    yield equal("w is a combination of the rows", np.r_[run.w, run.b], combination)


class Sides(NamedTuple):
    """Both sides of both bounds."""

    loo_errors: int
    diameter_bound: Rational
    radius_bound: Rational
    updates: int
    novikoff_bound: Rational


def _sides(problem: Problem, oracle: Oracle) -> Sides:
    fit, K = dual_optimum(problem, oracle), oracle.gram(problem)
    diameter2 = (K.diagonal()[:, None] + K.diagonal() - 2 * K).max()
    radius2 = -oracle.minimum(programs.enclosing_ball(K)).value
    return Sides(
        int(possible_errors(held_out_margins(problem, oracle)).sum()),
        diameter2 * fit.norm2,
        4 * radius2 * fit.norm2,
        oracle.perceptron(problem).updates,
        _novikoff(fit, K),
    )


def margin_bound(example: Example, oracle: Oracle) -> Iterator[Outcome]:
    problem = example.problem
    sides = _sides(problem, oracle)
    yield at_most("leave-one-out errors ≤ D²/γ²", sides.loo_errors, sides.diameter_bound)
    yield at_most("D²/γ² ≤ 4R²/γ²", sides.diameter_bound, sides.radius_bound)
    yield at_most("perceptron updates ≤ Novikoff's bound", sides.updates, sides.novikoff_bound)

    clause = "more dimensions change no side of either bound"
    embedded = as_floats(rotated_in_more_dimensions(example.random(), exact_data(problem)[0]))
    if embedded is None:
        yield not_applicable(clause, "float64 cannot hold the embedded rows")
    else:
        yield equal(clause, _sides(changed(problem, X=embedded), oracle), sides)


CLAIMS = (
    Claim(
        id="margin-bound",
        statement="Size over margin governs the error, and the dimension does not. With γ = 1/‖w‖, "
        "data of diameter D in a ball of radius R has at most D²/γ² ≤ 4R²/γ² leave-one-out errors, "
        "and the perceptron makes at most (max ‖x‖² + 1)(‖w‖² + b²) updates.",
        formula=(
            r"n \, \text{LOO}_n \le \frac{D^2}{\gamma^2} \le \frac{4R^2}{\gamma^2}",
            r"D = \max_{i,j} \|x_i - x_j\|",
            r"\text{updates} \le (\max_i \|x_i\|^2 + 1)(\|w\|^2 + b^2)",
        ),
        side_conditions=(
            SEPARABLE,
            "f = 0 and a refit that has lost a class are errors.",
            "The perceptron starts at 0, and learns b as the weight of a constant 1.",
        ),
        source=f"{LECTURE}, (6.16), with the constants of Vapnik and Chapelle and of Novikoff",
        data=Data("separable", C=HARD, examples=30),
        check=margin_bound,
    ),
    Claim(
        id="perceptron",
        statement="The perceptron stops at some separator, and its w is a combination of the "
        "training points.",
        formula=(
            r"w = \sum_i m_i y_i x_i",
            r"b = \sum_i m_i y_i",
            r"y_i (w \cdot x_i + b) > 0",
            r"m_i = \text{updates on row } i",
        ),
        side_conditions=("The classes are separable.",),
        source=f"{LECTURE}, section 6.2 and (6.10)",
        data=Data("separable", C=HARD),
        check=perceptron,
    ),
)
