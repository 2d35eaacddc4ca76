"""The routes that `solve` takes on problems too large for the plain method."""

import math
import subprocess
import sys

import numpy as np
import pytest
from scipy import sparse
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC

import svmcheck
from svmcheck import Kernel, Problem
from svmcheck.arithmetic.form import Form
from svmcheck.bounds.exact import proves_inseparable
from svmcheck.solvers import newton, separability
from svmcheck.solvers.matrices import KernelBlocks
from svmcheck.tolerances import CERTIFIED_GAP
from tests.solvers.routes import ROUTES, solve_by

RBF = Kernel("rbf", gamma=0.3)
FORMS = {
    "hinge": {},
    "no intercept": {"intercept": "none"},
    "penalized": {"intercept": "penalized", "intercept_scaling": 3},
    "squared": {"loss": "squared_hinge"},
    "squared, penalized": {"loss": "squared_hinge", "intercept": "penalized"},
    "regression": {"kind": "regression", "epsilon": 0.2},
    "one class": {"kind": "one_class", "nu": 0.3},
    "nu": {"nu": 0.6},
    "nu regression": {"kind": "regression", "nu": 0.4},
}


def noisy(n, d, kernel="linear", **form):
    rng = np.random.default_rng(n)
    X = rng.normal(size=(n, d)) + 1
    t = X[:, 0] - X[:, 1] + rng.normal(size=n)
    y = t if form.get("kind") == "regression" else t > 0
    return Problem(X, y, kernel=kernel, sample_weight=rng.integers(0, 3, n), **form)


def assert_certified(problem, best):
    low, high = best.objective_bounds
    assert high - low <= CERTIFIED_GAP * abs(best.objective)
    assert best.method == "float64"
    assert svmcheck.check(problem, best, tol=1e-6).verdict == "pass"


@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.parametrize("kernel", ["linear", RBF])
@pytest.mark.parametrize("form", FORMS)
def test_each_route_finds_the_plain_optimum_unaided(route, kernel, form):
    problem = noisy(70, 4, kernel, **FORMS[form])
    plain = svmcheck.solve(problem)
    best = solve_by(route, problem)
    assert_certified(problem, best)
    assert best.objective == pytest.approx(plain.objective, rel=2 * CERTIFIED_GAP)
    assert best.decision_function(problem.X) == pytest.approx(
        plain.decision_function(problem.X), abs=1e-6
    )


@pytest.mark.parametrize("form", FORMS)
def test_a_tall_problem_factors_only_rows_near_their_margin(monkeypatch, form):
    factored, method = [0], newton.interior_point

    def counted(H, rows, *rest):
        factored.append(len(rows))
        return method(H, rows, *rest)

    monkeypatch.setattr(newton, "interior_point", counted)
    problem = noisy(30_000, 5, **FORMS[form])
    assert_certified(problem, svmcheck.solve(problem))
    assert max(factored) < 3000


@pytest.mark.parametrize("n", [1500, 8000])
def test_a_large_kernel_problem_is_certified(n):
    problem = noisy(n, 6, RBF)
    assert_certified(problem, svmcheck.solve(problem))


def test_rounds_end_where_a_large_C_leaves_more_rounding_than_their_goal(monkeypatch):
    rounds, method = [], KernelBlocks.hessian

    def counted(blocks, rows, rough=False):
        rounds.append(len(rows))
        return method(blocks, rows, rough=rough)

    monkeypatch.setattr(KernelBlocks, "hessian", counted)
    monkeypatch.setattr("svmcheck.limits.GRAM_ROWS", 0)
    monkeypatch.setattr("svmcheck.solvers.decomposition.SMO_VIOLATION", 1e-16)
    problem = noisy(300, 6, RBF, C=1e4)
    assert_certified(problem, svmcheck.solve(problem))
    assert len(rounds) < 8


def test_a_wide_sparse_problem_is_certified():
    rng = np.random.default_rng(0)
    X = sparse.random_array((6000, 20_000), density=0.001, rng=rng, format="csr")
    problem = Problem(X, X @ rng.normal(size=20_000) > rng.normal(size=6000), C=0.3)
    assert_certified(problem, svmcheck.solve(problem))


def test_a_large_objective_of_many_sparse_rows_does_not_leave_w_undecided():
    rng = np.random.default_rng(0)
    X = normalize(sparse.random_array((60_000, 60_000), density=1 / 6000, rng=rng, format="csr"))
    y = X @ rng.normal(size=60_000) > rng.normal(size=60_000)
    assert svmcheck.audit(LinearSVC(C=10, random_state=0).fit(X, y), X, y).verdict == "pass"


def test_rounds_on_a_hard_margin_that_floats_cannot_meet_end_in_an_error():
    x = np.random.default_rng(0).normal(size=(400, 1))
    with pytest.raises(svmcheck.SolverError):
        solve_by("decomposed", Problem(x, np.arange(400) % 2, math.inf, RBF))


@pytest.mark.parametrize("scale", [1, 8, 1e4])
def test_the_quick_kernel_is_the_kernel(scale):
    X = np.random.default_rng(0).normal(size=(1100, 3)) * scale + 1e3
    blocks = KernelBlocks(Form(Problem(X, X[:, 0] > 1e3, kernel=RBF)))
    rows, K = np.arange(0, 1100, 2), RBF(X, X)
    assert np.abs(blocks.hessian(rows) - K[np.ix_(rows, rows)]).max() < 1e-12
    assert blocks.times(rows, np.arange(1100) % 2.0) == pytest.approx(K[::2, 1::2].sum(axis=1))


def test_small_work_does_not_wait_for_numba():
    script = """
import sys, numpy as np, svmcheck
X = np.random.default_rng(0).normal(size=(20_000, 5))
y = X[:, 0] + X[::-1, 1] > 0
rbf = svmcheck.Kernel("rbf")
for problem in svmcheck.Problem(X, y), svmcheck.Problem(X[:900], y[:900], 1, rbf):
    svmcheck.check(problem, svmcheck.solve(problem))
print("numba" in sys.modules)
"""
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert run.stdout.strip() == "False"


def test_a_large_hard_margin_is_refused_with_a_proof_from_a_sample():
    X = np.random.default_rng(0).normal(size=(300, 2))
    problem = Problem(X, np.arange(300) % 2, math.inf, Kernel("poly", degree=2, coef0=1))
    form = Form(problem)
    assert proves_inseparable(form, *separability.overlap_in_a_sample(form))
    assert separability.overlap_in_a_sample(Form(Problem(X, X[:, 0] > 0, math.inf))) is None
