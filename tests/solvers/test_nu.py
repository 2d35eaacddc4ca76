"""ν-SVC and ν-SVR, against LIBSVM and against the textbook duals."""

import cvxpy as cp
import numpy as np
import pytest
from scipy import sparse
from sklearn.svm import NuSVC, NuSVR

from svmcheck import InputError, Kernel, Problem, solve

METHODS = ("auto", "exact", "primal", "dual")
LINEAR, RBF, POLY = Kernel("linear"), Kernel("rbf", gamma=0.3), Kernel("poly", degree=2, coef0=1)
ROUTES = [(m, k) for m in METHODS for k in (LINEAR, POLY if m == "exact" else RBF)]


def noisy(n=40, d=3):
    rng = np.random.default_rng(n)
    X = rng.normal(size=(n, d)) + 1
    return X, X[:, 0] - X[:, 1] + 0.7 * rng.normal(size=n)


def assert_same_function(best, estimator, kernel, X, y):
    """LIBSVM keeps its kernel values in float32."""
    K = kernel(X, X)
    model = estimator.set_params(kernel="precomputed", tol=1e-9).fit(K, y)
    scores = getattr(model, "decision_function", model.predict)(K)
    assert best.decision_function(X) == pytest.approx(scores, abs=1e-4)
    assert np.abs(best.alpha).sum() == pytest.approx(np.abs(model.dual_coef_).sum(), rel=1e-4)


@pytest.mark.parametrize(("method", "kernel"), ROUTES, ids=str)
def test_it_agrees_with_libsvm(method, kernel):
    X, t = noisy()
    best = solve(Problem(sparse.csr_array(X), t > 0, kernel=kernel, nu=0.55), method)
    assert_same_function(best, NuSVC(nu=0.55), kernel, X, t > 0)
    best = solve(Problem(X, t, 2, kernel, kind="regression", nu=0.33), method)
    assert_same_function(best, NuSVR(nu=0.33, C=2), kernel, X, t)


def test_a_problem_for_smo_agrees_with_libsvm():
    X, t = noisy(1100, 6)
    best = solve(Problem(X, t > 0, kernel=RBF, nu=0.5))
    assert_same_function(best, NuSVC(nu=0.5), RBF, X, t > 0)


@pytest.mark.parametrize("kind", ["classification", "regression"])
@pytest.mark.parametrize("method", METHODS)
def test_with_weights_the_objective_is_that_of_the_textbook_dual(method, kind):
    (X, t), weights, nu = noisy(), np.arange(40) % 4 / 2, 0.5
    up, down = cp.Variable(40, nonneg=True), cp.Variable(40, nonneg=True)
    half, regression = nu * weights.sum() / 2, kind == "regression"
    caps = (weights, weights) if regression else (weights * (t > 0), weights * (t <= 0))
    dual = regression * t @ (up - down) - cp.sum_squares(X.T @ (up - down)) / 2
    constraints = [up <= caps[0], down <= caps[1], cp.sum(up) == half, cp.sum(down) == half]
    expected = cp.Problem(cp.Maximize(dual), constraints).solve(solver=cp.CLARABEL)
    problem = Problem(X, t if regression else t > 0, kind=kind, nu=nu, sample_weight=weights)
    assert solve(problem, method).objective == pytest.approx(expected, rel=1e-6)


@pytest.mark.parametrize("method", METHODS)
def test_the_margin_is_the_middle_of_its_interval(method):
    """Only the rows at ±1 have an α, so w = 2 at C = 1. The margin is from 2 to (6 + 10)/2."""
    best = solve(Problem([[-5], [-1], [1], [3]], [0, 0, 1, 1], nu=0.5), method)
    assert best.objective == pytest.approx(-2)
    assert best.alpha == pytest.approx([0, 1 / 5, 1 / 5, 0], abs=1e-7)
    assert abs(best.w[0] - 2 / 5) <= best.w_error_bound <= 1e-4
    assert (*best.b_interval, best.b) == pytest.approx((-1 / 5, 3 / 5, 1 / 5), abs=1e-7)


@pytest.mark.parametrize("method", METHODS)
def test_at_the_largest_nu_the_margin_is_the_finite_end(method):
    """The rows at 0 and 2 are full, so w = 2. The margin can be anything from 2 on."""
    best = solve(Problem([[0], [2], [3]], [0, 1, 1], nu=2 / 3), method)
    assert (best.objective, best.decision_function([[0]])[0]) == pytest.approx((-2, -1))
    assert best.decision_function([[2]])[0] == pytest.approx(1)


def test_the_setting_that_nu_replaces_is_ignored():
    X, t = noisy()
    one, other = (solve(Problem(X, t > 0, C, nu=0.5)) for C in (1, 1e-7))
    assert (one.alpha.tolist(), one.objective) == (other.alpha.tolist(), other.objective)
    one, other = (solve(Problem(X, t, kind="regression", nu=0.5, epsilon=e)) for e in (None, 9))
    assert (one.alpha.tolist(), one.b) == (other.alpha.tolist(), other.b)


@pytest.mark.parametrize("method", METHODS)
def test_a_nu_too_small_for_the_overlap_gives_zero(method):
    X, _ = noisy()
    best = solve(Problem(X, np.arange(40) % 2, nu=0.1), method)
    assert (best.objective, best.b, best.w.tolist()) == (0, 0, [0, 0, 0])
    assert best.alpha.sum() == pytest.approx(4)
    assert (best.alpha * (-1) ** np.arange(40)) @ X == pytest.approx(0, abs=1e-8)


def test_an_infeasible_nu_is_refused_with_the_largest():
    with pytest.raises(InputError, match=r"at most 0\.5,"):
        solve(Problem([[0], [1], [2], [3]], [0, 1, 1, 1], nu=0.6))


def test_where_the_tube_closes_the_multipliers_are_rounded_after_they_cancel():
    """The fit interpolates with coefficients near 1e-11, while Σα has to be 3.6."""
    X, t = noisy(12, 13)
    X, kernel = np.round(X) + 1000, Kernel("poly", gamma=1 / 13, degree=3, coef0=1)
    problem = Problem(X, t, kernel=kernel, kind="regression", nu=0.3)
    closed = solve(Problem(X, t, kernel=kernel, kind="regression", epsilon=0))
    assert solve(problem).alpha.tolist() == closed.alpha.tolist()


@pytest.mark.parametrize("method", ["auto", "exact"])
def test_classes_that_share_their_only_point_have_no_margin(method):
    problem = Problem([[2, -1]] * 3 + [[5, 5]], [-1, 1, 1, 1], nu=0.5, sample_weight=[1, 1, 1, 0])
    best = solve(problem, method)
    assert (best.w.tolist(), best.b, best.objective) == ([0, 0], 0, 0)
    assert best.alpha[0] == best.alpha[1:].sum() == 0.75
