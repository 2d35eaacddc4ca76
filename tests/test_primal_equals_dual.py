"""Strong duality: the least value of the primal is the greatest value of the dual.

    P(w, b) = ½‖w‖² + C Σ max(0, 1 − yᵢf(xᵢ))
    D(α)    = Σαᵢ − ½αᵀMα,   over 0 ≤ αᵢ ≤ C with Σαᵢyᵢ = 0

A hard margin has C = ∞: the loss is dropped, and every yᵢf(xᵢ) must be at least 1.
"""

import numpy as np
from hypothesis import given, settings

from svmcheck import Solution, solve
from tests.textbook import (
    BY_HAND,
    CVXPY_GAP,
    ROUNDING,
    WELL_SCALED,
    finding,
    hard_margins,
    margin_errors,
    soft_margins,
)


def assert_dual_feasible(alpha, y, C):
    assert np.all((alpha >= 0) & (alpha <= C))
    assert abs(alpha @ y) <= ROUNDING * alpha.sum()


@given(soft_margins())
def test_primal_equals_dual_for_a_soft_margin(problem):
    best = solve(problem, "exact")
    X, y, C, alpha, b = problem.X, problem.y, problem.C, best.alpha, best.b
    M = np.outer(y, y) * problem.kernel(X, X)
    margins = M @ alpha + y * b

    primal = alpha @ M @ alpha / 2 + C * np.maximum(1 - margins, 0).sum()
    dual = alpha.sum() - alpha @ M @ alpha / 2

    assert_dual_feasible(alpha, y, C)
    # Each margin enters P − D with the weight αᵢ through ‖w‖², and with C through the loss.
    assert abs(primal - dual) <= (alpha + C) @ margin_errors(problem, alpha, b)


@given(hard_margins())
def test_primal_equals_dual_for_a_hard_margin(problem):
    best = solve(problem, "exact")
    X, y, alpha, b = problem.X, problem.y, best.alpha, best.b
    M = np.outer(y, y) * problem.kernel(X, X)
    errors = margin_errors(problem, alpha, b)

    primal = alpha @ M @ alpha / 2
    dual = alpha.sum() - alpha @ M @ alpha / 2

    assert np.all(M @ alpha + y * b >= 1 - errors)
    assert_dual_feasible(alpha, y, np.inf)
    assert abs(primal - dual) <= alpha @ errors


@settings(max_examples=25)
@given(WELL_SCALED)
def test_the_two_programs_agree_when_they_are_solved_apart(problem):
    X, y, C = problem.X, problem.y, problem.C
    minimiser, alpha = solve(problem, "primal"), solve(problem, "dual").alpha
    w, b = minimiser.w, minimiser.b
    M = np.outer(y, y) * (X @ X.T)

    primal = w @ w / 2 + C * np.maximum(1 - y * (X @ w + b), 0).sum()
    dual = alpha.sum() - alpha @ M @ alpha / 2

    rounding = (alpha + C) @ margin_errors(problem, alpha, b)
    assert abs(primal - dual) <= 2 * CVXPY_GAP * primal + rounding  # each may miss by its gap


def test_check_finds_the_gap_that_a_wrong_answer_leaves():
    """Halving α and b gives w = 1, so P = ½ + 10·(½ + ½), and D = 2 − ½."""
    assert finding("strong-duality", BY_HAND, Solution(alpha=[2, 2, 0], b=-1)) == "pass"
    assert finding("strong-duality", BY_HAND, Solution(alpha=[1, 1, 0], b=-0.5)) == "fail"
