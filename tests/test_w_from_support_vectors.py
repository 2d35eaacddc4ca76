"""The optimal w is made of the support vectors, which are the rows with αᵢ > 0:

    w = Σ αᵢyᵢxᵢ.

The other rows have no say in it, so training on the support vectors alone gives the same w.
"""

import numpy as np
from hypothesis import given, settings

from svmcheck import Problem, Solution, solve
from tests.textbook import (
    BY_HAND,
    CVXPY_GAP,
    LINEAR,
    ROUNDING,
    WELL_SCALED,
    finding,
    hard_margins,
    soft_margins,
)


@settings(max_examples=25)
@given(WELL_SCALED)
def test_the_w_of_the_primal_is_the_sum_over_the_support_vectors(problem):
    """The primal program has w as a variable of its own, and is solved apart from α."""
    X, y, C = problem.X, problem.y, problem.C
    minimiser, alpha = solve(problem, "primal"), solve(problem, "exact").alpha
    w, b, support = minimiser.w, minimiser.b, alpha > 0

    combination = (alpha * y)[support] @ X[support]

    # By strong convexity, ½‖w − w*‖² is at most the excess of P over its minimum.
    primal = w @ w / 2 + C * np.maximum(1 - y * (X @ w + b), 0).sum()
    rounding = ROUNDING * np.linalg.norm(alpha @ np.abs(X))
    assert np.linalg.norm(w - combination) <= np.sqrt(2 * CVXPY_GAP * primal) + rounding


@given(soft_margins(LINEAR) | hard_margins(LINEAR))
def test_the_support_vectors_alone_give_the_same_w(problem):
    X, y, alpha = problem.X, problem.y, solve(problem, "exact").alpha
    support = alpha > 0

    combination = (alpha * y)[support] @ X[support]
    retrained = solve(Problem(X[support], y[support], problem.C), "exact").w

    assert np.all(np.abs(retrained - combination) <= ROUNDING * (alpha @ np.abs(X)))


def test_check_finds_a_w_that_is_not_that_sum():
    """Here Σαyx = 2·(−1)·0 + 2·1·1 = 2."""
    assert finding("stationarity", BY_HAND, Solution(alpha=[2, 2, 0], w=[2], b=-1)) == "pass"
    assert finding("stationarity", BY_HAND, Solution(alpha=[2, 2, 0], w=[3], b=-1)) == "fail"
