"""The strategies reach the awkward cases, and shrink to a few small integers."""

import math
from random import Random

import numpy as np
import pytest
from hypothesis import Phase, find, given, settings
from hypothesis import strategies as st

from svmcheck.arithmetic.rational import as_flint, rationals
from svmcheck.model.problem import changed
from svmcheck.strategies import (
    FAMILIES,
    degenerate_problems,
    overlapping_problems,
    problems,
    separable_problems,
)
from svmcheck.theory.oracle import Oracle
from svmcheck.theory.pitfalls.common import has_classmate, has_unique_alpha, without

SHRINKING = settings(max_examples=500, phases=[Phase.generate, Phase.shrink])

optimum = Oracle().optimum


def drawn(strategy, count):
    examples = []

    @settings(max_examples=count, phases=[Phase.generate])
    @given(strategy)
    def collect(problem):
        examples.append(problem)

    collect()
    return examples


@pytest.fixture(scope="module")
def sample():
    return [(problem, optimum(problem)) for problem in drawn(problems(), 300)]


def hard(fit):
    return math.isinf(fit.problem.C)


def one_b(fit):
    return fit.b_interval[0] == fit.b_interval[1]


def bounded(fit):
    return (fit.alpha > 0) & ~fit.free


def refits(fit):
    for row in np.flatnonzero(has_classmate(fit.problem)):
        yield row, optimum(without(fit.problem, [row]))


def held_out_margins(fit, row, refit):
    return fit.y[row] * (refit.scores_at(fit.problem.X[[row]]) + np.array(refit.b_interval))


def has_many_alphas(fit):
    """A support vector can go, and the optimal value stays."""
    value = fit.objective()
    return any(fit.alpha[row] > 0 and refit.objective() == value for row, refit in refits(fit))


def has_idle_error(fit):
    return any(
        fit.alpha[row] == 0 and min(held_out_margins(fit, row, refit)) <= 0
        for row, refit in refits(fit)
    )


def has_singular_gram(fit):
    return as_flint(rationals(fit.problem.X)).rank() < len(fit.y)


def reaches_hard_margin(fit):
    limit = optimum(changed(fit.problem, C=math.inf))
    return limit is not None and max(limit.alpha) <= fit.C


CONDITIONS = {
    "a hard margin with a solution": hard,
    "a soft margin with no slack": lambda f: not hard(f) and not any(f.slack()),
    "C above every hard-margin α": lambda f: not hard(f) and reaches_hard_margin(f),
    "b is not unique": lambda f: not one_b(f),
    "b is not unique, and w ≠ 0": lambda f: not one_b(f) and f.norm2 > 0,
    "no free vector, yet one b": lambda f: not any(f.free) and one_b(f),
    "free and bounded vectors": lambda f: any(f.free) and any(bounded(f)),
    "every α at its bound": lambda f: all(bounded(f)),
    "w = 0": lambda f: f.norm2 == 0,
    "w = 0 with one b": lambda f: f.norm2 == 0 and one_b(f),
    "b = 0 is optimal": lambda f: f.b_interval[0] <= 0 <= f.b_interval[1],
    "b = 0 is not optimal": lambda f: not f.b_interval[0] <= 0 <= f.b_interval[1],
    "α is not unique": has_many_alphas,
    "α is unique, with a singular Gram matrix": lambda f: (
        has_unique_alpha(f) and has_singular_gram(f)
    ),
    "a Gram matrix that is not singular": lambda f: not has_singular_gram(f),
    "a margin point with α = 0": lambda f: any((f.margins() == 1) & (f.alpha == 0)),
    "a margin point with α = C": lambda f: any((f.margins() == 1) & bounded(f)),
    "a point outside the margin": lambda f: any(f.margins() > 1),
    "a bounded vector inside the margin": lambda f: any((f.slack() > 0) & (f.slack() < 1)),
    "a bounded vector on the boundary": lambda f: f.norm2 > 0 and any(f.slack() == 1),
    "a bounded vector on the wrong side": lambda f: f.norm2 > 0 and any(f.slack() > 1),
    "a fold that loses a class": lambda f: not all(has_classmate(f.problem)),
    "no fold loses a class": lambda f: all(has_classmate(f.problem)),
    "a fold with f = 0 on its row": lambda f: any(
        sum(held_out_margins(f, row, refit)) == 0 for row, refit in refits(f)
    ),
    "a stable fit with an unstable fold": lambda f: (
        any(f.free) and any(not any(refit.free) for _, refit in refits(f))
    ),
    "a leave-one-out error with α = 0": lambda f: not any(f.free) and has_idle_error(f),
}


@pytest.mark.parametrize("condition", CONDITIONS)
def test_each_side_condition_is_reached(condition, sample):
    assert any(CONDITIONS[condition](fit) for _, fit in sample if fit)


def test_a_hard_margin_without_a_solution_is_reached(sample):
    assert any(fit is None for _, fit in sample)


def test_the_whole_range_of_sizes_and_scales_is_reached(sample):
    found = [problem for problem, _ in sample]
    assert {len(problem.y) for problem in found} == set(range(2, 11))
    assert {problem.X.shape[1] for problem in found} == {1, 2, 3, 4}
    assert any(np.abs(problem.X).max() > 1e5 for problem in found)


@pytest.mark.parametrize("C", [1e-6, 1e8])
def test_the_mix_includes_the_families_with_their_own_C(C):
    options = settings(max_examples=2000, phases=[Phase.generate])
    assert find(problems(max_size=3), lambda problem: problem.C == C, settings=options).C == C


def test_a_row_of_weight_zero_can_spoil_the_separation():
    def spoilt(problem):
        return optimum(changed(problem, C=math.inf, sample_weight=None)) is None

    found = drawn(separable_problems(weighted=st.just(True)), 60)
    assert any(0 in problem.sample_weight and spoilt(problem) for problem in found)
    assert any(len(set(problem.sample_weight)) > 2 for problem in found)


def smallest(strategy, condition):
    return find(strategy, condition, random=Random(0), settings=SHRINKING)


def is_small(problem):
    X = problem.X
    return len(X) <= 6 and (X == X.round()).all() and np.abs(X).max() <= 4


@pytest.mark.parametrize(
    ("strategy", "condition"),
    [
        (problems, "b is not unique"),
        (separable_problems, "a point outside the margin"),
        (overlapping_problems, "a bounded vector on the wrong side"),
    ],
)
def test_a_failure_shrinks_to_a_few_small_integers(strategy, condition):
    def meets(problem):
        return (fit := optimum(problem)) is not None and CONDITIONS[condition](fit)

    assert is_small(smallest(strategy(), meets))


@pytest.mark.sweep(one_in=3)
@pytest.mark.parametrize("family", FAMILIES)
def test_each_family_shrinks_to_at_most_four_rows(family):
    X = smallest(degenerate_problems(family), lambda problem: problem.X.any()).X
    assert len(X) <= 4
    assert len(np.unique(np.abs(X))) <= 4


def test_a_failure_prints_the_call_that_builds_it():
    @SHRINKING
    @given(problems())
    def fails(problem):
        assert len(problem.y) < 3

    with pytest.raises(AssertionError) as failure:
        fails()
    assert "Problem(X=[[0.0], [0.0], [1.0]], y=[-1, -1, 1], C=1.0)" in "".join(
        failure.value.__notes__
    )
