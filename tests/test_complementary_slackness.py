"""Complementary slackness: a multiplier is 0 unless its constraint is tight.

With the slack ξᵢ = max(0, 1 − yᵢf(xᵢ)), every row has

    αᵢ(yᵢf(xᵢ) − 1 + ξᵢ) = 0   and   (C − αᵢ)ξᵢ = 0.

So a row outside the margin has αᵢ = 0, one inside it has αᵢ = C, and 0 < αᵢ < C lies on it.
"""

import numpy as np
from hypothesis import given

from svmcheck import Solution, solve
from tests.textbook import BY_HAND, finding, hard_margins, margin_errors, soft_margins


@given(soft_margins())
def test_both_products_vanish_for_a_soft_margin(problem):
    best = solve(problem, "exact")
    X, y, C, alpha = problem.X, problem.y, problem.C, best.alpha
    for b in (best.b, *best.b_interval):  # it holds for every optimal b
        margins = y * (problem.kernel(X, X) @ (alpha * y) + b)
        xi = np.maximum(1 - margins, 0)
        errors = margin_errors(problem, alpha, b)

        assert np.all(np.abs(alpha * (margins - 1 + xi)) <= alpha * errors)
        assert np.all(np.abs((C - alpha) * xi) <= (C - alpha) * errors)


@given(hard_margins())
def test_every_support_vector_lies_on_a_hard_margin(problem):
    best = solve(problem, "exact")
    X, y, alpha, b = problem.X, problem.y, best.alpha, best.b
    margins = y * (problem.kernel(X, X) @ (alpha * y) + b)

    assert set(y[alpha > 0]) == {-1, 1}
    assert np.all(np.abs(alpha * (margins - 1)) <= alpha * margin_errors(problem, alpha, b))


def test_check_finds_a_multiplier_on_a_row_outside_the_margin():
    """α = (1, ½, ½) is feasible and gives the optimal w = 2, but its last row has a margin of 5."""
    right, wrong = Solution(alpha=[2, 2, 0], b=-1), Solution(alpha=[1, 0.5, 0.5], b=-1)
    assert finding("complementary-slackness", BY_HAND, right) == "pass"
    assert finding("complementary-slackness", BY_HAND, wrong) == "fail"
