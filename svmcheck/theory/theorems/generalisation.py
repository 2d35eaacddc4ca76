"""The error on new data: leave-one-out, the support vectors, and the bounds by R²/γ².

An expectation is a finite sum here. The rows of the problem are the atoms of a distribution, and
every sample of it is enumerated, as a sorted tuple of rows with its multinomial probability.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import combinations_with_replacement
from typing import NamedTuple, TypeAlias

import numpy as np

from svmcheck.arithmetic.rational import rationals
from svmcheck.arithmetic.space import Rational, Rationals
from svmcheck.model.problem import Problem, changed
from svmcheck.theory import programs
from svmcheck.theory.claim import Claim, Data, Example
from svmcheck.theory.oracle import ExactOptimum, Oracle
from svmcheck.theory.outcome import Outcome, at_most, equal, given, not_applicable, show, true
from svmcheck.theory.programs import zeros
from svmcheck.theory.theorems.common import (
    HARD,
    LECTURE,
    LINEAR,
    QUADRATIC,
    SEPARABLE,
    SOFT,
    SOLVABLE,
    as_floats,
    dual_optimum,
    exact_data,
    held_out_margins,
    on_rows,
    possible_errors,
    possible_support,
    rotated_in_more_dimensions,
)

Sample: TypeAlias = list[int]


def loo_bound(example: Example, oracle: Oracle) -> Iterator[Outcome]:
    fit = dual_optimum(example.problem, oracle)
    held_out = held_out_margins(example.problem, oracle)
    errors, support = possible_errors(held_out), possible_support(fit)
    unique = fit.b_interval[0] == fit.b_interval[1] and (held_out[:, 0] == held_out[:, 1]).all()
    # Row by row, which implies the bound on the count.
    for case, applies in (("b unique", unique), ("b not unique", not unique)):
        outcome = at_most(f"errors ≤ #SV by margin, for any optimal b ({case})", errors, support)
        yield given(applies, outcome, "the other case holds")

    at_middle, count = held_out.sum(axis=1) / 2, (fit.alpha > 0).sum()
    yield at_most("errors ≤ #SV by α, for the middle b", (at_middle < 0).sum(), count)
    outcome = at_most("that holds even if f = 0 is an error", (at_middle <= 0).sum(), count)
    yield given(fit.norm2 > 0, outcome, "w = 0")


@dataclass(frozen=True)
class Population:
    """A distribution on the rows of a problem, and the SVM as a learner on its samples."""

    problem: Problem
    probability: Rationals
    oracle: Oracle

    def expectation(self, size: int, value: Callable[[Sample], Rational]) -> Rational:
        total = 0
        for sample in combinations_with_replacement(range(len(self.probability)), size):
            repeats = math.prod(map(math.factorial, Counter(sample).values()))
            chance = math.factorial(size) // repeats * math.prod(self.probability[list(sample)])
            total += chance * value(list(sample))
        return total

    def risk(self, sample: Sample) -> Rational:
        """The probability that the fit on this sample errs on a new point."""
        predicts_positive = self.problem.y[sample[0]] > 0
        if self._has_both_classes(sample):
            fit = self.oracle.fit(on_rows(self.problem, sample))
            predicts_positive = fit.scores_at(self.problem.X) + fit.b >= 0
        return self.probability[predicts_positive != (self.problem.y > 0)].sum()

    def loo_errors(self, sample: Sample) -> int:
        """Leaving out any copy of an atom gives the same refit, so one refit serves them all."""
        return sum(sample.count(row) * self._errs_without(sample, row) for row in set(sample))

    def support_vectors(self, sample: Sample) -> int:
        if not self._has_both_classes(sample):
            return 0
        return int(possible_support(self.oracle.fit(on_rows(self.problem, sample))).sum())

    def _errs_without(self, sample: Sample, row: int) -> bool:
        i, y = sample.index(row), self.problem.y
        rest = sample[:i] + sample[i + 1 :]
        if not self._has_both_classes(rest):
            return bool(y[rest[0]] != y[row])
        # `risk` drops rows and this zeroes a weight, so the two sides share no computation.
        weights = np.where(np.arange(len(sample)) == i, 0.0, 1.0)
        fit = self.oracle.fit(changed(on_rows(self.problem, sample), sample_weight=weights))
        return bool((fit.scores[i] + fit.b >= 0) != (y[row] > 0))

    def _has_both_classes(self, sample: Sample) -> bool:
        return len(set(self.problem.y[sample])) == 2


def _population(example: Example, oracle: Oracle) -> tuple[Population, int]:
    """A distribution and a sample size: 5 at most, and less where there are many atoms."""
    random, atoms = example.random(), len(example.problem.y)
    mass = rationals(random.integers(1, 6, size=atoms))
    n = int(random.choice([3, 4, 5] if atoms <= 3 else [3, 4]))
    return Population(example.problem, mass / mass.sum(), oracle), n


def loo_unbiased(example: Example, oracle: Oracle) -> Iterator[Outcome]:
    population, n = _population(example, oracle)
    yield equal(
        "E[leave-one-out rate] = E[risk]",
        population.expectation(n, population.loo_errors) / n,
        population.expectation(n - 1, population.risk),
    )


def expected_error_bound(example: Example, oracle: Oracle) -> Iterator[Outcome]:
    population, n = _population(example, oracle)
    yield at_most(
        "E[risk] ≤ E[#SV]/n",
        population.expectation(n - 1, population.risk),
        population.expectation(n, population.support_vectors) / n,
    )


def _novikoff(fit: ExactOptimum, K: Rationals) -> Rational:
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


_LEARNER = (
    "The points are independent draws from one distribution, and C is fixed.",
    "Of several optimal b the middle one is taken, and f = 0 predicts +1. A sample with only one "
    "class predicts that class.",
)


CLAIMS = (
    Claim(
        id="loo-bound",
        statement="There are at most as many leave-one-out errors as support vectors, so the "
        "leave-one-out rate is at most #SV/n.",
        formula=(r"\text{LOO}_n \le \frac{\#\text{SV}}{n}",),
        side_conditions=(
            SOLVABLE,
            "Either #SV counts the rows with y·f ≤ 1 for some optimal b; then a refit may take "
            "any optimal b, and f = 0 is an error.",
            "Or #SV counts the rows with α > 0; then a refit takes the middle b, and f = 0 is an "
            "error only if w ≠ 0.",
            "A refit that has lost a class is an error.",
        ),
        source=f"{LECTURE}, (6.17) and (6.20)",
        data=Data(C=(*SOFT, math.inf), kernels=(LINEAR, QUADRATIC), max_size=7),
        check=loo_bound,
    ),
    Claim(
        id="loo-unbiased",
        statement="The expected leave-one-out rate on n points equals the expected true error "
        "after training on n − 1.",
        formula=(r"\mathbb{E}[\text{LOO}_n] = \mathbb{E}[\text{err}_{n-1}]",),
        side_conditions=_LEARNER,
        source=f"{LECTURE}, (6.19)",
        data=Data(C=SOFT, max_size=4, max_features=2, examples=20),
        check=loo_unbiased,
    ),
    Claim(
        id="expected-error-bound",
        statement="The expected true error after training on n − 1 points is at most E[#SV]/n, "
        "with #SV counted on n points.",
        formula=(r"\mathbb{E}[\text{err}_{n-1}] \le \frac{\mathbb{E}[\#\text{SV}]}{n}",),
        side_conditions=(
            *_LEARNER,
            "#SV counts the rows with y·f ≤ 1 for some optimal b. With one class there are none.",
        ),
        source=f"{LECTURE}, (6.20)",
        data=Data(C=SOFT, max_size=4, max_features=2, examples=20),
        check=expected_error_bound,
    ),
    Claim(
        id="margin-bound",
        statement="The width of the data over its margin γ = 1/‖w‖ bounds the error, whatever "
        "the dimension. Data of diameter D in a ball of radius R has at most D²/γ² ≤ 4R²/γ² "
        "leave-one-out errors, and the perceptron makes at most (max ‖x‖² + 1)(‖w‖² + b²) updates.",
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
