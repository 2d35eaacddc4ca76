import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.svm import SVC

from svmcheck import Kernel, Problem, Solution, SolverError, solve
from svmcheck.explain import loo_bound
from svmcheck.explain.loo_bound import loo_bound_finding
from svmcheck.judge.rule import Terms, judge
from svmcheck.judge.ruling import Ruling
from svmcheck.loo import leave_one_out
from svmcheck.model.solution import settled
from svmcheck.solvers import proposals
from tests.loo.brute_force import tied_problems
from tests.loo.test_count import blobs, on_a_line

# One wide gap, and every row in its own direction, so that no row can be predicted from the rest.
SCATTERED = Problem(np.eye(6), [-1, -1, -1, 1, 1, 1], C=10)
OVERSTRETCHED = Solution(w=[-2, -3, -4, 2, 3, 4], b=0)


def decision_on(problem, solution):
    return judge(problem, settled(problem, solution), Terms(0.01, proposals))


def finding(problem, solution):
    return loo_bound_finding(decision_on(problem, solution))


def test_a_healthy_svc_passes():
    X, y = blobs(40)
    problem, model = Problem(X, y), SVC(kernel="linear").fit(X, y)
    found = finding(problem, Solution(w=model.coef_, b=model.intercept_))
    assert (found.claim, found.status) == ("loo-bound", "pass")
    assert found.value == leave_one_out(problem).errors
    assert found.tolerance >= len(model.support_)


@settings(max_examples=25)
@given(st.sampled_from(["free", "none"]).flatmap(lambda kind: tied_problems("hinge", kind)))
def test_an_optimum_passes_on_its_own_count(problem):
    found = finding(problem, solve(problem))
    assert found.status == "pass"
    assert "the model has" in found.sentence


def test_more_errors_than_positive_multipliers_is_no_alarm():
    found = finding(on_a_line(range(5), "-+--+"), Solution(alpha=[0, 1, 1, 1, 1], b=-1))
    assert (found.status, found.value, found.tolerance) == ("pass", 5, 5)


def test_a_model_with_too_few_support_vectors_fails():
    found = finding(SCATTERED, OVERSTRETCHED)
    assert (found.status, found.value, found.tolerance) == ("fail", 6, 2)
    assert found.worst_rows == (1, 2, 4, 5)


@pytest.mark.parametrize("verdict", ["pass", "inconclusive"])
def test_only_a_failed_model_can_fail(verdict):
    decision = replace(decision_on(SCATTERED, OVERSTRETCHED), ruling=Ruling(verdict, "forward"))
    assert loo_bound_finding(decision).status == verdict


@pytest.mark.parametrize(
    ("problem", "alpha"),
    [
        (on_a_line([0, 1], "-+"), [math.nan, 1]),
        (on_a_line([0, 1, 2], "-+-", C=math.inf), [1, 2, 1]),
        (on_a_line([1, 2], "-+", kernel=Kernel("sigmoid", coef0=1)), [1, 1]),
    ],
)
def test_nothing_to_refit(problem, alpha):
    assert finding(problem, Solution(alpha, b=0)).status == "not_applicable"


def test_an_uncertified_solve_is_inconclusive(monkeypatch):
    def gives_up(problem):
        raise SolverError("No certificate.")

    monkeypatch.setattr(loo_bound, "leave_one_out", gives_up)
    found = finding(SCATTERED, OVERSTRETCHED)
    assert found.status == "inconclusive"
    assert "No certificate." in found.sentence
