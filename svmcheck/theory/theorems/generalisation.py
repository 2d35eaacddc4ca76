"""Leave-one-out, the support vectors, and the error on new data.

An expectation is a finite sum here. The rows of the problem are the atoms of a distribution, and
every sample of it is enumerated, as a sorted tuple of rows with its multinomial probability.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import combinations_with_replacement
from typing import TypeAlias

import numpy as np

from svmcheck.arithmetic.rational import rationals
from svmcheck.arithmetic.space import Rational, Rationals
from svmcheck.model.problem import Problem, changed
from svmcheck.theory.claim import Claim, Data, Example
from svmcheck.theory.oracle import Oracle
from svmcheck.theory.outcome import Outcome, at_most, equal, given
from svmcheck.theory.theorems.common import (
    LECTURE,
    LINEAR,
    QUADRATIC,
    SOFT,
    SOLVABLE,
    dual_optimum,
    on_rows,
)
from svmcheck.theory.theorems.refits import held_out_margins, possible_errors, possible_support

Sample: TypeAlias = list[int]


def loo_bound(example: Example, oracle: Oracle) -> Iterator[Outcome]:
    fit = dual_optimum(example.problem, oracle)
    held_out = held_out_margins(example.problem, oracle)
    errors, support = possible_errors(held_out), possible_support(fit)
    unique = fit.b_interval[0] == fit.b_interval[1] and (held_out[:, 0] == held_out[:, 1]).all()
    # Row by row, which implies the bound on the count.
    for case, applies in (("b unique", unique), ("b not unique", not unique)):
        outcome = at_most(f"any b, SV by margin: {case}", errors, support)
        yield given(applies, outcome, "the other case holds")

    at_middle, count = held_out.sum(axis=1) / 2, (fit.alpha > 0).sum()
    yield at_most("middle b, SV by α, f = 0 no error", (at_middle < 0).sum(), count)
    outcome = at_most("middle b, SV by α, f = 0 an error", (at_middle <= 0).sum(), count)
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
        """The copies of an atom have one fate, so only the first of them is left out."""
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
        # A weight of 0, where `risk` has fewer rows: the two sides share no fit.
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


_LEARNER = (
    "The points are independent draws from one distribution, and C is fixed.",
    "b is the middle of its interval, f = 0 predicts +1, and a one-class sample its class.",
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
            "#SV counts the rows with y·f ≤ 1 for some optimal b. A one-class sample has none.",
        ),
        source=f"{LECTURE}, (6.20)",
        data=Data(C=SOFT, max_size=4, max_features=2, examples=20),
        check=expected_error_bound,
    ),
)
