"""The project's own solvers, tested as anyone's are."""

from functools import partial

import pytest

import svmcheck
from tests.solvers.routes import solve_by

pytestmark = pytest.mark.slow

test_auto = svmcheck.suite(
    svmcheck.solve, kernels=["linear", "poly"], hard_margin=True, weights=True, profile="harsh"
)
test_screened = svmcheck.suite(partial(solve_by, "screened"), profile="harsh")
test_compiled = svmcheck.suite(partial(solve_by, "compiled"), profile="harsh", timeout=60)
test_decomposed = svmcheck.suite(
    partial(solve_by, "decomposed"), kernels=["rbf"], profile="harsh", timeout=60
)
test_exact = svmcheck.suite(
    partial(svmcheck.solve, method="exact"),
    loss="squared_hinge",
    intercept="penalized",
    hard_margin=True,
    weights=True,
)


def best_answer(method, problem):
    """The cvxpy methods may decline to certify an answer. The suite judges it all the same."""
    try:
        return svmcheck.solve(problem, method=method)
    except svmcheck.SolverError as error:
        if error.solution is None:
            raise
        return error.solution


test_primal = svmcheck.suite(partial(best_answer, "primal"), timeout=60)
test_dual = svmcheck.suite(partial(best_answer, "dual"), kernels=["rbf"], timeout=60)


def test_the_primal_is_right_where_the_optimal_w_is_zero_and_hard_to_certify():
    problem = svmcheck.Problem([[0], [0], [1000]], [1, -1, -1], C=1e-7)
    assert svmcheck.check(problem, best_answer("primal", problem)).verdict == "pass"
