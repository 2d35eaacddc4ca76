"""A good model of w alone passes on a rough witness, and nothing else is read off one."""

import json
from functools import partial

import numpy as np
import pytest
from scipy import optimize, sparse
from sklearn.base import clone
from sklearn.svm import LinearSVC, LinearSVR

from svmcheck import InputError, Problem, Solution, audit, check, limits
from svmcheck.arithmetic.form import Form
from svmcheck.arithmetic.kernel_space import float_space
from svmcheck.bounds.candidate import candidate_of
from svmcheck.bounds.proposal import certificate_of
from svmcheck.solvers import router, witnesses
from svmcheck.tolerances import CERTIFIED_GAP
from svmcheck.verify import verify
from tests.forms import decided
from tests.judge.search import problems
from tests.judge.search.searches import false_alarm, search, wrong_pass

rng = np.random.default_rng(0)
X = rng.normal(size=(150, 30)) * (rng.random((150, 30)) < 0.4) + 0.0
TARGETS = X @ rng.normal(size=30) / 3 + 0.5 * rng.normal(size=150) + 0.4
WEIGHTS = rng.choice([0, 0.5, 1, 3], size=150)
SQUARED = {"C": 0.3, "loss": "squared_hinge", "sample_weight": WEIGHTS, "intercept_scaling": 2}
each_form = pytest.mark.parametrize(
    ("kind", "intercept", "table"),
    [
        ("classification", "free", np.array),
        ("classification", "penalized", sparse.csr_array),
        ("classification", "none", np.array),
        ("regression", "free", sparse.csr_array),
        ("regression", "penalized", np.array),
    ],
)


@pytest.fixture(autouse=True)
def _at_any_size(monkeypatch):
    monkeypatch.setattr(limits, "ROUGH_WORK", 0)


@pytest.fixture
def solves(monkeypatch):
    made, answers = [], router.answers
    monkeypatch.setattr(router, "answers", lambda *a, **k: made.append(1) or answers(*a, **k))
    return made


def posed(kind, intercept, table=np.array):
    """A problem, and its least objective with the w and b that BFGS finds for it."""
    y = np.sign(TARGETS) if kind == "classification" else TARGETS
    tube = {"epsilon": 0.1} if kind == "regression" else {}

    def objective(u):
        w, b = u[:-1], u[-1] * (intercept != "none")
        f = X @ w + b
        slack = np.maximum(np.abs(y - f) - 0.1 if tube else 1 - y * f, 0)
        pull = 0.6 * WEIGHTS * slack * (np.sign(y - f) if tube else y)
        ridge = b / 4 * (intercept == "penalized")
        gradient = np.append(w - pull @ X, (ridge - pull.sum()) * (intercept != "none"))
        return w @ w / 2 + ridge * b / 2 + 0.3 * WEIGHTS @ slack**2, gradient

    best = optimize.minimize(objective, np.zeros(31), jac=True, options={"gtol": 1e-9})
    problem = Problem(table(X), y, kind=kind, intercept=intercept, **SQUARED, **tube)
    return problem, best.fun, best.x[:-1], best.x[-1]


def moved(w, by):
    return w + by * np.cos(np.arange(len(w)))


@each_form
@pytest.mark.parametrize(("error", "steps"), [(1e-7, False), (1e-3, True)])
def test_a_good_model_passes_with_no_solve(kind, intercept, table, error, steps, solves, tmp_path):
    problem, least, w, b = posed(kind, intercept, table)
    model = Solution(w=moved(w, error), b=b)
    witness = decided(problem, model).certificate.candidate
    assert np.array_equal(witness.f.w, model.w) != steps

    result = check(problem, model)
    assert (result.verdict, solves) == ("pass", [])
    assert result.objective_bounds.low <= least + 1e-10 <= result.objective_bounds.high + 2e-10
    assert result.w_error_bound >= np.linalg.norm(model.w - w)
    assert result.b_bounds.low <= b <= result.b_bounds.high
    (excess,) = (found for found in result.findings if found.claim == "strong-duality")
    assert result.objective / least - 1 <= excess.value < 1e-3

    result.save_proof(tmp_path / "proof.json")
    assert "of an optimum" in verify(json.loads((tmp_path / "proof.json").read_text()))


@each_form
def test_a_smaller_tol_takes_closer_witnesses(kind, intercept, table, solves):
    problem, _, w, b = posed(kind, intercept, table)
    assert check(problem, Solution(w=moved(w, 1e-5), b=b), tol=1e-5).verdict == "pass"
    assert solves == []


@each_form
@pytest.mark.parametrize(("error", "tol"), [(0.1, 0.01), (1e-3, 1e-6)])
def test_a_failure_is_measured_against_the_optimum_itself(kind, intercept, table, error, tol):
    problem, least, w, b = posed(kind, intercept, table)
    decision = decided(problem, Solution(w=moved(w, error), b=b), tol)
    assert decision.verdict == "fail"
    assert decision.certificate.bounds == pytest.approx((least, least), rel=1e-9)


@pytest.mark.parametrize("size", [0, 1e-300, 1e3, 1e200])
def test_a_wild_model_gets_no_witness(size):
    problem, _, w, _ = posed("classification", "free")
    decision = decided(problem, Solution(w=size * w, b=0.0))
    assert (decision.verdict, decision.certificate.rough) == ("fail", False)


def test_steps_that_do_not_converge_give_way_to_a_solve(monkeypatch, solves):
    monkeypatch.setattr(witnesses, "_MOST_PRODUCTS", 1)
    problem, _, w, b = posed("classification", "free")
    assert check(problem, Solution(w=moved(w, 3e-3), b=b)).verdict == "pass"
    assert solves == [1]


def test_predictions_are_proven_by_the_optimum_and_only_when_asked(solves):
    problem, _, w, b = posed("classification", "free")
    result = check(problem, Solution(w=moved(w, 1e-5), b=b))
    assert solves == []
    rows = X[:20] - np.outer(X[:20] @ w + b - 1e-3, w / (w @ w))  # each has the score 0.001
    assert result.w_error_bound > 1e-3
    assert result.proven_predictions(rows).all()


def test_nothing_is_proven_from_a_large_X_that_has_changed_since(monkeypatch):
    monkeypatch.setattr("svmcheck.model.arrays.LENT_ENTRIES", 1)
    rows, y = X.copy(), TARGETS > 0
    result = audit(LinearSVC(C=0.1).fit(rows, y), rows, y)
    assert result.proven_predictions(X).any()
    rows[:, 3] *= 1.001
    with pytest.raises(InputError, match="X has changed"):
        result.proven_predictions(X)


@pytest.mark.parametrize(
    ("model", "y"),
    [
        (LinearSVC(C=0.1, tol=0.02, dual=True, random_state=0), np.digitize(TARGETS, [0, 1])),
        (
            LinearSVR(loss="squared_epsilon_insensitive", tol=3e-4, dual=True, random_state=0),
            TARGETS,
        ),
    ],
    ids=["three classes", "regression"],
)
def test_real_fits_take_no_solve_until_they_are_repaired(model, y, solves):
    result = audit(model.fit(X, y), X, y)
    assert (result.verdict, solves) == ("pass", [])
    tight = clone(model).set_params(tol=1e-10, max_iter=10**5).fit(X, y)
    assert model.coef_ != pytest.approx(tight.coef_, abs=1e-4)
    assert result.repair().estimator.coef_ == pytest.approx(tight.coef_, abs=1e-5)


@pytest.mark.parametrize("family", ["classification", "regression"])
@pytest.mark.parametrize("trial", [wrong_pass, false_alarm])
def test_the_searches_find_no_fault(trial, family, monkeypatch):
    monkeypatch.setattr(problems, "mostly", lambda usual, rest: rest)  # so half are squared
    tally = search(partial(trial, forms=["w"]), family, 6, among={"kernels": ["linear"]})
    assert tally.faults == []
    assert tally.counts["forward passes"]


def text_like(rows):
    generator = np.random.default_rng(1)
    table = sparse.random_array((rows, 3000), density=0.01, format="csr", rng=generator) / 3
    return table, table @ generator.normal(size=3000) + 0.3 * generator.normal(size=rows)


@pytest.mark.parametrize("stored", [True, False], ids=["a matrix can be stored", "sweeps alone"])
@pytest.mark.parametrize("regression", [False, True])
def test_the_sweeps_of_a_hinge_stop_once_the_verdict_is_settled(stored, regression, monkeypatch):
    monkeypatch.setattr(router, "sweeping_budget", lambda form: 2**30)
    monkeypatch.setattr(limits, "GRAM_ROWS", 5000 * stored)
    rows, t = text_like(300)
    settings = {"C": 0.5, "tol": 1e-9, "max_iter": 10**5, "random_state": 0}
    if regression:
        fit, y, tube = LinearSVR(epsilon=0.2, **settings), t, {"kind": "regression", "epsilon": 0.2}
    else:
        fit, y, tube = LinearSVC(loss="hinge", **settings), t > 0, {}
    w, b = fit.fit(rows, y).coef_.ravel(), fit.intercept_[0]
    problem = Problem(rows, y, 0.5, intercept="penalized", **tube)
    good, bad = (decided(problem, Solution(w=w * times, b=b)) for times in (1, 1.3))
    assert (good.verdict, good.certificate.rough) == ("pass", stored)
    assert good.certificate.relative_gap > CERTIFIED_GAP
    assert (bad.verdict, bad.certificate.rough) == ("fail", False)
    assert bad.forward.on_w.value == pytest.approx(0.3 * np.linalg.norm(w), rel=1e-3)


@pytest.mark.parametrize("size", [1e30, 1e200])
def test_sweeps_alone_leave_a_wild_start_behind(size, monkeypatch):
    monkeypatch.setattr(router, "sweeping_budget", lambda form: 2**30)
    monkeypatch.setattr(limits, "GRAM_ROWS", 0)
    problem, least, _, _ = posed("classification", "penalized")
    with np.errstate(all="ignore"):
        space = float_space(Form(problem))
        start = candidate_of(space, Solution(size * WEIGHTS, b=0.0))
        first = certificate_of(space, next(router.proposals(space, start, needed=True)))
    assert first.bounds == pytest.approx((least, least), rel=1e-5)
