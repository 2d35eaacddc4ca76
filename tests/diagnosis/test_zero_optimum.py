"""Where the optimum is w = 0, the problem is to blame and not the solver."""

import numpy as np
import pytest
from scipy.optimize import linprog
from sklearn.svm import NuSVC, OneClassSVM

from svmcheck import Problem, Solution, audit, check, solve

y = np.arange(60) % 2
X = np.random.default_rng(0).normal(size=(60, 2)) + y[:, None]


def largest_nu_with_zero_optimum():
    """The most that Σα/n can be with 0 ≤ α ≤ 1, Σαy = 0 and w = Σαyx = 0."""
    equalities = np.column_stack([X, np.ones(len(y))]).T * (2 * y - 1)
    return -linprog(-np.ones(len(y)), A_eq=equalities, b_eq=[0, 0, 0], bounds=(0, 1)).fun / len(y)


@pytest.mark.filterwarnings("ignore:Solver terminated early")
@pytest.mark.parametrize("share", [0.2, 0.9])
def test_a_nu_that_is_too_small_for_the_overlap(share):
    nu = share * largest_nu_with_zero_optimum()
    result = audit(NuSVC(nu=nu, kernel="linear", max_iter=10**5).fit(X, y), X, y)
    assert (result.verdict, result.cause) == ("fail", "zero_optimum")
    assert "Raise ν" in result.remedy


def test_a_nu_just_large_enough_passes():
    model = NuSVC(nu=1.1 * largest_nu_with_zero_optimum(), kernel="linear", tol=1e-8)
    assert audit(model.fit(X, y), X, y).verdict == "pass"


def test_one_class_with_the_linear_kernel_on_centred_rows():
    centred, model = X - X.mean(axis=0), OneClassSVM(kernel="linear")
    result = audit(model.fit(centred), centred)
    assert (result.verdict, result.cause) == ("fail", "zero_optimum")
    assert "do not centre" in result.remedy
    assert audit(model.fit(centred + 5), centred + 5).verdict == "pass"


def test_the_zero_optimum_of_nu_svc_passes_with_its_multipliers():
    rows = np.random.default_rng(0).normal(size=(40, 3))
    problem = Problem(rows, np.arange(40) % 2, nu=0.1)
    best = solve(problem)
    result = check(problem, best)
    assert result.verdict == "pass"
    assert not any("none were given" in finding.sentence for finding in result.findings)
    unbalanced = Solution(best.alpha * (problem.y > 0), best.w, best.b)
    assert check(problem, unbalanced).verdict == "fail"
