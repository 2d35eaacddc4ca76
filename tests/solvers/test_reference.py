"""The two textbook programs in cvxpy."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from svmcheck import Kernel, NotSeparableError, Problem, SolverError, check, solve, strategies
from tests import shared
from tests.examples import INTERCEPTS, LOSSES, RATIONAL_KERNELS, blobs

METHODS = pytest.mark.parametrize("method", ["primal", "dual"])
SETTINGS = {
    "kernels": st.sampled_from([Kernel("linear"), Kernel("rbf", gamma=0.25)]),
    "losses": st.sampled_from(LOSSES),
    "intercepts": st.sampled_from(INTERCEPTS),
    "weighted": st.booleans(),
    "C": st.sampled_from([0.1, 1.0, 10.0]),
}
ORDINARY = strategies.separable_problems(**SETTINGS) | strategies.overlapping_problems(**SETTINGS)


@given(ORDINARY)
def test_primal_equals_dual(problem):
    primal, dual = solve(problem, "primal"), solve(problem, "dual")
    assert primal.objective == pytest.approx(dual.objective, rel=1e-7)
    assert primal.b_interval == pytest.approx(dual.b_interval, abs=1e-3)


@METHODS
@given(ORDINARY)
def test_the_kkt_conditions_hold(method, problem):
    best = solve(problem, method)
    C, alpha, y = problem.C * problem.sample_weight, best.alpha, problem.y
    f = problem.kernel(problem.X, problem.X) @ (alpha * y) + best.b
    slack = np.maximum(1 - y * f, 0)
    zero = pytest.approx(0, abs=1e-4)
    assert (alpha >= 0).all()
    assert alpha * (y * f - 1 + slack) == zero
    if problem.loss == "hinge":
        assert (alpha <= C).all()
        assert (C - alpha) * slack == zero
    else:
        assert alpha - 2 * C * slack == zero
    in_b = {"free": alpha @ y, "none": best.b, "penalized": alpha @ y - best.b}
    assert in_b[problem.intercept] == zero
    if best.w is not None:
        assert best.w - (alpha * y) @ problem.X == zero


@pytest.mark.parametrize("method", ["primal", "dual", "auto", "exact"])
def test_xor_with_the_quadratic_kernel(method):
    """Haykin, Neural Networks, section 6.5."""
    X = [[-1, -1], [-1, 1], [1, -1], [1, 1]]
    best = solve(Problem(X, [-1, 1, 1, -1], math.inf, Kernel("poly", degree=2, coef0=1)), method)
    assert best.alpha == pytest.approx([1 / 8] * 4, abs=1e-9)
    assert (best.objective, best.b, best.w) == (
        pytest.approx(1 / 4),
        pytest.approx(0, abs=1e-9),
        None,
    )
    assert best.decision_function([[2, 3]]) == pytest.approx([-6])


@shared.needs_shared
@pytest.mark.parametrize("method", ["primal", "dual", "auto"])
def test_heart_scale(method):
    problem = Problem(*shared.heart_scale(), kernel=Kernel("rbf", gamma=1 / 13))
    best = solve(problem, method)
    assert best.objective == pytest.approx(100.87729, abs=5e-6)
    vectors = check(problem, best).support_vectors
    assert (len(vectors), len(vectors.bounded)) == (132, 107)


@pytest.mark.parametrize("method", ["primal", "dual", "auto", "exact"])
def test_the_whole_interval_of_b_when_no_vector_is_free(method):
    best = solve(Problem([[0], [1], [2]], [-1, -1, 1], C=1 / 4), method)
    assert best.w == pytest.approx([1 / 4])
    assert (*best.b_interval, best.b) == pytest.approx((-5 / 4, -1, -9 / 8))


@METHODS
@pytest.mark.parametrize("intercept", INTERCEPTS)
@pytest.mark.parametrize("kernel", RATIONAL_KERNELS, ids=repr)
@pytest.mark.parametrize("C", [1, math.inf])
def test_every_kernel_on_sparse_rows_matches_the_exact_solver(method, C, kernel, intercept):
    X, y = blobs(n=15, apart=1 if C == 1 else 3)
    problem = Problem(sparse.csr_array(X), y, C, kernel, intercept=intercept, intercept_scaling=2)
    best, exact = solve(problem, method), solve(problem, "exact")
    assert best.objective == pytest.approx(exact.objective, rel=1e-7)
    assert best.decision_function(X) == pytest.approx(exact.decision_function(X), abs=1e-4)


@pytest.mark.sweep(one_in=3)
@METHODS
@shared.each("case", shared.hard_cases)
def test_a_hard_case_gets_the_right_answer_or_an_error(method, case):
    truth, problem = case["truth"], shared.hard_problem(case)
    if truth["objective"] is None:
        with pytest.raises(NotSeparableError):
            solve(problem, method)
        return
    try:
        best = solve(problem, method)
    except SolverError as error:
        low, high = error.objective_bounds
    else:
        low, high = best.objective_bounds
        assert best.objective == pytest.approx(truth["objective"], rel=1e-7)
        if truth.get("w") and any(truth["w"]):
            assert np.linalg.norm(best.w - truth["w"]) <= 0.01 * np.linalg.norm(truth["w"])
    assert low <= truth["objective"] <= high


@METHODS
def test_a_false_infeasible_is_an_error_and_not_a_claim(method):
    X = [[0, 0], [1, 1], [0.5, 0.5 + 1e-13], [0, 1]]
    problem = Problem(X, [-1, -1, 1, 1], C=math.inf)
    with pytest.raises(SolverError, match="Use method='auto'"):
        solve(problem, method)
    assert solve(problem).objective > 1e26
