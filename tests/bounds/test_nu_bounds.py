"""The bounds of ν-SVC and ν-SVR are about the ν problem, whatever model they come with."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from svmcheck import Solution, check
from tests.judge.on_paper import line, pair, tube
from tests.judge.search.problems import GRID, optimum, powers, problems, vectors
from tests.judge.search.rivals import FORMS, model_of
from tests.oracle import broken_bounds, coefficients, fractions, gram

FOUR = line([-3, -1, 1, 3], [-1, -1, 1, 1], nu=0.5)
"""At C = 1, w* = 2 and P* = −2. Any ρ from 2 to 6 is optimal, so w/ρ is from ⅓ to 1."""


@pytest.mark.parametrize("kind", ["classification", "regression"])
@settings(max_examples=40)
@given(st.data())
def test_every_bound_holds_for_any_model(kind, data):
    draw = data.draw
    problem = draw(problems(kind, ("linear", "poly"), powers(-2, 2), with_nu=True))
    truth, n = optimum(problem), len(problem.y)
    size, best = draw(st.sampled_from([0.03, 0, 1e-9, 1, 30])), model_of(truth)
    noise = fractions(size * draw(vectors(GRID, n + 1)))
    coef = best.coef + noise[1:] * np.abs(best.coef).max()
    model = model_of(truth, coef, best.b + noise[0])
    solution = model.rounded(problem, draw(st.sampled_from(FORMS)))
    result = check(problem, solution)
    assert broken_bounds(truth, solution, result) == []
    if kind == "regression":
        return

    new = problem.X[::-1] / 2 + problem.X / 4
    if solution.w is None:
        f = gram(problem, new) @ coefficients(problem, solution.alpha)
    else:
        f = fractions(new) @ fractions(solution.w)
    f, proven = f + fractions(solution.b), result.proven_predictions(new)
    low, high = truth.margins()
    for other in (truth.divided(rho or 1) for rho in (low, min(high, 2**64))):
        for b in other.intercepts():
            assert (f * (other.scores(new) + b) > 0)[proven].all()


@pytest.mark.parametrize("w", [1, 0.5, 3, -1])
def test_a_classifier_is_bounded_at_a_c_of_one_and_against_every_margin(w):
    result = check(FOUR, Solution(w=[w], b=0))
    assert result.objective_bounds == pytest.approx((-2, -2))
    assert result.w_error_bound == pytest.approx(max(abs(w - 1), abs(w - 1 / 3)), rel=1e-4)
    assert result.b_bounds.low <= -0.5 < 0.5 <= result.b_bounds.high < 1.01


def test_its_predictions_are_proven_where_all_optima_agree_with_it():
    """The optima cross 0 anywhere between −1 and 1."""
    new = [[-1.1], [-0.9], [0.9], [1.1]]
    proven = [check(FOUR, Solution(w=[w], b=0)).proven_predictions(new) for w in (1, -1)]
    assert np.array_equal(proven, [[1, 0, 0, 1], [0, 0, 0, 0]])


@pytest.mark.parametrize("w", [1, 0.2, -3])
def test_a_regression_is_bounded_with_the_tube_of_the_optimum(w):
    """Σα = 1, so w* = 1 and ε = 4. P* = ½ + 4."""
    result = check(tube([-1, 1], [-3, 7], None, 1, nu=0.5), Solution(w=[w], b=0))
    assert result.objective_bounds == pytest.approx((4.5, 4.5))
    assert result.b_bounds == pytest.approx((2, 2), abs=1e-5)
    assert result.w_error_bound == pytest.approx(abs(w - 1), abs=1e-5)


def test_without_a_margin_nothing_is_claimed_of_b_or_w():
    result = check(line([-2, -2, 2, 2], [-1, 1, -1, 1], nu=0.5), Solution(w=[1], b=0))
    assert result.objective_bounds == pytest.approx((0, 0))
    assert (result.b_bounds, result.w_error_bound) == ((-math.inf, math.inf), math.inf)
    assert not result.proven_predictions([[-9], [9]]).any()


def test_an_infeasible_nu_has_no_bounds():
    result = check(pair(nu=0.9, sample_weight=[1, 3]), Solution(w=[1, 0], b=0))
    assert (result.verdict, result.objective_bounds) == ("fail", (-math.inf, math.inf))
