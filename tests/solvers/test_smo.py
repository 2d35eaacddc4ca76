import numpy as np
import pytest

import svmcheck
from svmcheck.solvers.smo import smo


def start(intercept):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(60, 3))
    kernel = svmcheck.Kernel("rbf", gamma=0.5)
    problem = svmcheck.Problem(X, X[:, 0] > rng.normal(size=60), 3, kernel, intercept=intercept)
    y = problem.y
    return problem, (kernel(X, X), y.copy(), 0 * y, (np.minimum(3 * y, 0), np.maximum(3 * y, 0)))


@pytest.mark.parametrize("intercept", ["free", "none"])
def test_it_reaches_the_optimum_and_keeps_the_breakpoints(intercept):
    problem, (H, breakpoints, c, box) = start(intercept)
    assert (
        smo(H, breakpoints, c, box, equalities=int(intercept == "free"), goal=1e-12, budget=10**6)
        <= 1e-12
    )
    assert c * problem.y == pytest.approx(svmcheck.solve(problem, "dual").alpha, abs=1e-5)
    assert breakpoints == pytest.approx(problem.y - H @ c, abs=1e-11)


def test_a_spent_budget_reports_the_violation_that_is_left():
    _, (H, breakpoints, c, (low, high)) = start("free")
    left = smo(H, breakpoints, c, (low, high), equalities=1, goal=0.0, budget=3)
    assert np.count_nonzero(c) <= 6
    assert left == breakpoints[c < high].max() - breakpoints[c > low].min()
