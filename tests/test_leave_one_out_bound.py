"""The leave-one-out error rate is at most the share of support vectors:

    LOO ≤ #SV/n,

because leaving out any other row changes no optimal f, and f gets that row right. A support vector
here is a row with yᵢf(xᵢ) ≤ 1 for some optimal b. With αᵢ > 0 as the definition the bound is false.
"""

import numpy as np
from hypothesis import given

from svmcheck import Problem, leave_one_out, solve
from tests.textbook import hard_margins, margin_errors, soft_margins


def errors_of_n_refits(problem):
    """A score of 0 is an error, and so is the last row of a class."""
    X, y = problem.X, problem.y
    wrong = np.ones(len(y), dtype=bool)
    for i in range(len(y)):
        others = np.arange(len(y)) != i
        if y[i] in y[others]:
            refit = solve(Problem(X[others], y[others], problem.C, problem.kernel), "exact")
            wrong[i] = y[i] * refit.decision_function(X[[i]])[0] <= 0
    return wrong


def support_vectors(problem):
    """A margin within rounding of 1 is counted."""
    best, X, y = solve(problem, "exact"), problem.X, problem.y
    low, high = best.b_interval
    worst_b = np.where(y > 0, low, high)
    margins = y * (problem.kernel(X, X) @ (best.alpha * y) + worst_b)
    return margins <= 1 + margin_errors(problem, best.alpha, worst_b)


@given(soft_margins() | hard_margins())
def test_only_support_vectors_are_leave_one_out_errors(problem):
    wrong, support = errors_of_n_refits(problem), support_vectors(problem)

    assert np.all(support[wrong])  # so wrong.mean() ≤ support.mean(), which is the bound

    loo = leave_one_out(problem)
    assert loo.error_rows == tuple(np.flatnonzero(wrong))
    assert loo.error_rate <= loo.support_vector_rate <= support.mean()


def test_counting_the_positive_multipliers_gives_a_false_bound():
    """The optimum is f = −1, with α = (0, 1, 1, 1, 1). Yet without the first row b moves."""
    problem = Problem([[0], [1], [2], [3], [4]], [-1, 1, -1, -1, 1], C=1)

    assert np.sum(solve(problem, "exact").alpha > 0) == 4
    assert errors_of_n_refits(problem).sum() == leave_one_out(problem).errors == 5
    assert support_vectors(problem).sum() == leave_one_out(problem).support_vectors == 5
