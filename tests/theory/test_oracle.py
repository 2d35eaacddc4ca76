import math

import pytest
from flint import fmpq

from svmcheck import Kernel, Problem
from svmcheck.theory.oracle import PERCEPTRON_UPDATES, NotApplicableError, Oracle


def test_both_routes_find_a_known_optimum():
    problem = Problem([[0], [1], [2]], [-1, -1, 1], C=0.25)
    fit, primal = Oracle().fit(problem), Oracle().primal(problem)
    assert list(fit.w) == list(primal.w) == [fmpq(1, 4)]
    assert fit.b_interval == (fmpq(-5, 4), -1)
    assert fit.objective() == fit.objective(primal.b) == primal.value == fmpq(15, 32)


def test_both_routes_solve_xor_with_the_quadratic_kernel():
    X, y = [[1, 1], [-1, -1], [1, -1], [-1, 1]], [-1, -1, 1, 1]
    problem = Problem(X, y, C=math.inf, kernel=Kernel("poly", degree=2, coef0=1))
    assert list(Oracle().fit(problem).alpha) == [fmpq(1, 8)] * 4
    assert Oracle().primal(problem).value == fmpq(1, 4)


def test_no_route_solves_a_hard_margin_on_overlapping_classes():
    problem, oracle = Problem([[0], [1], [2]], [1, -1, 1], C=math.inf), Oracle()
    assert oracle.optimum(problem) is oracle.primal(problem) is None
    assert oracle.by_cvxpy(problem, "primal") is None
    assert oracle.perceptron(problem)[2:] == (PERCEPTRON_UPDATES, False)
    with pytest.raises(AssertionError, match="found none"):
        oracle.fit(problem)


@pytest.mark.parametrize("route", [Oracle().optimum, Oracle().primal])
def test_an_rbf_matrix_that_rounding_made_indefinite_is_not_solved(route):
    X = [[k * 1e-12] for k in range(8)]
    with pytest.raises(NotApplicableError):
        route(Problem(X, [1, -1] * 4, kernel=Kernel("rbf", gamma=1)))
