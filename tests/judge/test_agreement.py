"""How a function is compared with the optimum row by row, on either side of each limit."""

import pytest
from svmcheck.judge.agreement import Agreement
from svmcheck.judge.classifier import Classifier

from svmcheck import Problem
from svmcheck.bounds.certificate import Certificate
from svmcheck.tolerances import NOISE_UNIT
from tests.judge.on_paper import TOL, either_side, line, model, pair, tube

YES_NO = True, False


def agreement(own, best, radius=0.0, tol=TOL):
    return Agreement(own, Certificate(best, 1.0, 1.0, radius), tol)


def stretched(t, radius=0.0, tol=TOL):
    """f* = ±1 on rows at ±2, and f − f* has a deviation of t."""
    own = model(pair(at=2), [(1 + t) / 8] * 2, error=[0.01, 0.02], blur=0.002)
    return agreement(own, model(pair(at=2), [1 / 8] * 2, error=0.005, blur=0.003), radius, tol)


@pytest.mark.parametrize(("tol", "share"), [(TOL, 0.25), (0.16, 0.4)])
def test_the_worst_rounding_counts_against_the_ranking(tol, share):
    assert either_side(lambda t: stretched(t, tol=tol).in_order, share - 0.025) == YES_NO


def test_rounding_and_blur_count_in_its_favour_before_it_is_called_different():
    assert either_side(lambda t: not stretched(t).reordered, 0.25 + 0.015 + 2 * 0.005) == YES_NO


def test_a_proof_also_counts_the_distance_to_the_true_optimum_and_all_of_it_twice():
    limit = 0.25 - 2 * (0.025 + 2 * 0.01)
    assert either_side(lambda t: stretched(t, radius=0.01).provably_in_order, limit) == YES_NO


def test_a_level_optimum_ranks_nothing_below_the_noise_of_its_size():
    def in_order(w):
        return agreement(model(pair(), w=[w, 0], b=8), model(pair(), w=[0, 0], b=8)).in_order

    assert either_side(in_order, 0.25 * 8 * NOISE_UNIT) == YES_NO


@pytest.mark.parametrize(("intercept", "in_order"), [("free", False), ("none", True)])
def test_a_far_row_does_not_outweigh_the_support_vectors(intercept, in_order):
    problem = Problem([[-1, 0], [1, 0], [1000, 1000]], [-1, 1, 1], 10, intercept=intercept)
    own, best = model(problem, w=[1.3, -0.3]), model(problem, [0.5, 0.5, 0])
    assert agreement(own, best).in_order == in_order


def test_a_regression_has_no_ranking():
    problem = tube([-1, 1], [-2, 2], 1)
    assert agreement(model(problem, w=[-1]), model(problem, w=[1])).in_order


@pytest.mark.parametrize("sign", [-1, 1])
@pytest.mark.parametrize(("epsilon", "scale"), [(1, 4), (8, 8)])
def test_a_regression_without_b_may_be_displaced_by_a_quarter_of_its_scale(sign, epsilon, scale):
    """f* is 4 and 12, and a change of w moves the mean twice as far."""
    problem = tube([1, 3], [4, 12], epsilon, intercept="none")

    def in_place(shift):
        own, best = model(problem, w=[4 + sign * shift / 2]), model(problem, w=[4])
        return not agreement(own, best).displaced

    assert either_side(in_place, scale / 4) == YES_NO


@pytest.mark.parametrize(
    "problem", [tube([1, 3], [4, 12], 1), line([1, 3], [-1, 1], intercept="none")]
)
def test_nothing_else_is_displaced(problem):
    assert not agreement(model(problem, w=[40]), model(problem, w=[4])).displaced


def test_a_ranking_or_a_displacement_holds_back_a_w_that_is_near():
    """The second feature is so large that a weight too small to show in ‖w‖ decides f."""
    C = 1e-6
    ranked = Problem([[-1, -99], [-1, 99], [1, -99], [1, 99]], [-1, -1, 1, 1], C)
    best = Certificate(model(ranked, w=[4 * C, 0]), *[4 * C - 8 * C * C] * 2, 0.0)
    near, far = (Classifier(model(ranked, w=[4 * C, t * C]), best, TOL) for t in (0.001, 0.1))
    assert [(rule.verdict, rule.doubt) for rule in (near, far)] == [
        ("pass", None),
        ("inconclusive", "reordered"),
    ]

    shifted = Problem(
        [[-1, 99], [1, 99]], [-1, 1], C, kind="regression", epsilon=0, intercept="none"
    )
    best = Certificate(model(shifted, w=[1, 0]), 1.0, 1.0, 0.0)
    assert Classifier(model(shifted, w=[1, 0.01]), best, TOL).distance.status == "inconclusive"
