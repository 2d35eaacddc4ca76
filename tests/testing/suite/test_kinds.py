"""Regression, one class and the ν forms: what is asked of a solver, and how a failure shrinks."""

import numpy as np
import pytest
from sklearn.svm import SVR, NuSVC, NuSVR, OneClassSVM

from svmcheck import InputError, Kernel, Problem, Solution, solve
from svmcheck.model.problem import changed
from svmcheck.testing.suite.claims import Invariance
from svmcheck.testing.suite.examples.reference import fingerprint
from svmcheck.testing.suite.plan import plan_of
from svmcheck.testing.suite.process.messages import Answer
from svmcheck.testing.suite.process.solver import Solver
from svmcheck.testing.suite.trials import SolverUnderTest
from tests.testing.suite.test_plan import FORMS, drawn
from tests.zoo.running import run_suite

X = np.array([[0, 1], [2, 0.5], [1, 3], [3, 2], [1, 0.5], [2, 2]])
TARGETS = [0.5, -1, 2, 1.5, 0, 3]
PROBLEMS = {
    "ν-SVC": Problem(X, [-1, -1, 1, 1, -1, 1], nu=0.5),
    "ε-SVR": Problem(X, TARGETS, C=2, kind="regression", epsilon=0.25),
    "ν-SVR": Problem(X, TARGETS, C=2, kind="regression", nu=0.5),
    "one class": Problem(X, kind="one_class", nu=0.4),
}
STANDARD = plan_of().profile


def verdict(estimator, problem, profile=STANDARD):
    fitted = Solver(estimator)(problem)
    alpha = np.zeros(len(problem.y))
    alpha[fitted.support_] = fitted.dual_coef_[0]
    answer = Answer(Solution(dual_coef=alpha, b=fitted.intercept_[0]))
    return SolverUnderTest(None, profile).judged(problem, 0, answer).status


def invariances():
    plans = {form: plan_of(**FORMS[form], weights=True) for form in FORMS}
    plans["squared"] = plan_of(kind="regression", loss="squared_hinge")
    claims = {(form, item.claim) for form in plans for item in plans[form].items}
    cases = [pytest.param(f, c, id=f"{f}-{c.id}") for f, c in claims if isinstance(c, Invariance)]
    return sorted(cases, key=lambda case: case.id)


UNDONE = {
    "invariance-labels": lambda f, form: -f,
    "invariance-sign": lambda f, form: -f,
    "invariance-level": lambda f, form: f - 1024,
    "invariance-units": lambda f, form: f / 1024,
    "invariance-size": lambda f, form: f / 32**2 if form == "one class" else f,
    "invariance-repetition": lambda f, form: f / 2 if form == "one class" else f,
}


@pytest.mark.parametrize(("form", "claim"), invariances())
def test_each_invariance_holds_for_the_optimum(form, claim):
    problem = PROBLEMS.get(form) or changed(PROBLEMS["ε-SVR"], loss="squared_hinge")
    image = claim.transform(problem)
    assert fingerprint(image) != fingerprint(problem)
    before, after = (solve(p).decision_function(p.X) for p in (problem, image))
    after = UNDONE.get(claim.id, lambda f, form: f)(after, form)
    assert set(np.round(before, 7)) == set(np.round(after, 7))


def test_a_kind_gets_only_the_claims_that_hold_for_it():
    def claims(**options):
        return {item.claim.id.removeprefix("invariance-") for item in plan_of(**options).items}

    common = {"optimality", "order", "rotation"}
    assert claims(kind="one_class") == common | {"size", "repetition"}
    assert claims(nu=True) == common | {"labels", "translation", "size", "repetition"}
    assert claims(kind="regression", intercept="none") == common | {"scale", "sign", "units"}


@pytest.mark.parametrize(
    ("form", "family", "promise"),
    [
        ("ε-SVR", "noisy", lambda p: np.ptp(p.y) > 2 * p.epsilon and np.ptp(p.X, axis=0).any()),
        ("ε-SVR", "large_targets", lambda p: p.epsilon >= 1.6),
        ("ν-SVR", "offset_targets", lambda p: np.abs(p.y).min() >= 12),
        ("ν-SVR", "blobs", lambda p: len(set(p.y)) > 10),
        ("one class", "scattered", lambda p: p.C == 1 and solve(p).objective < 0),
    ],
)
def test_a_family_keeps_its_promise(form, family, promise):
    problems = drawn(f"optimality-{family}-linear", **FORMS[form], hard_margin=False)
    assert len(problems) == 20
    assert all(map(promise, problems))


def test_nu_svc_is_asked_only_where_libsvm_stops_within_tol():
    near = Problem([[0], [0.25], [0.25], [0.5]], [-1, -1, 1, 1], nu=0.75)  # ρ = 1/16
    assert not STANDARD.admits(near)
    assert np.array_equal(STANDARD.posed(near).X, 2 * near.X)
    assert STANDARD.admits(STANDARD.posed(near))
    assert STANDARD.accuracy_on(STANDARD.posed(near)) == pytest.approx(4 * STANDARD.accuracy)


@pytest.mark.parametrize(
    ("nu", "harsh"),
    [(0.25, False), (0.8, True), (0.9, False)],
    ids=["no ρ", "largest", "too large"],
)
def test_nu_svc_at_its_limits_is_not_standard(nu, harsh):
    problem = Problem([[0], [4], [4], [8], [12]], [-1, -1, 1, 1, 1], nu=nu)
    assert not STANDARD.admits(problem)
    assert plan_of("harsh").profile.admits(problem) == harsh


def test_libsvm_has_no_answer_at_the_largest_nu_though_there_is_one():
    problem = Problem([[0], [1], [2]], [-1, 1, 1], nu=2 / 3)
    assert solve(problem).w[0] > 0
    with pytest.raises(ValueError, match="not finite"):
        Solver(NuSVC())(problem)


def test_large_targets_are_as_stiff_as_their_margin_makes_them():
    wide = Problem([[4], [5], [6]], [0, 4096, 8192], 1e6, kind="regression", epsilon=1024)
    assert STANDARD.admits(wide)
    assert not STANDARD.admits(changed(wide, epsilon=1))


def test_tol_decides_the_verdict():
    problem = Problem([[0], [1], [2]], [0, 2, 4], 10, kind="regression", epsilon=1)
    answer = Answer(Solution(alpha=[-0.5, 0, 0.5], b=1.03))  # the optimum has b = 1
    strict, loose = (SolverUnderTest(None, plan_of(tol=tol).profile) for tol in (None, 0.05))
    assert strict.judged(problem, 0, answer).status == "fail"
    assert loose.judged(problem, 0, answer).status == "pass"


def test_a_fit_that_stops_as_libsvm_does_is_no_failure_where_the_tube_is_thin():
    x = np.linspace(-2, 2, 24)[:, None]
    kernel = Kernel("rbf", gamma=0.5)
    problem = Problem(x, np.sin(x[:, 0]), 4, kernel, kind="regression", nu=0.25)
    assert verdict(NuSVR(), problem) == "inconclusive"
    assert verdict(NuSVR(tol=2e-3), problem) == "inconclusive"
    assert verdict(NuSVR(tol=0.1), problem) == "fail"


@pytest.mark.usefixtures("in_process")
@pytest.mark.parametrize(
    ("estimator", "items"),
    [
        (SVR(), "optimality-wide_tube-*"),
        (NuSVR(), "optimality-whole_nu-*"),
        (NuSVC(), "invariance-repetition-*"),
        (OneClassSVM(), "optimality-blobs-*"),
    ],
    ids=str,
)
def test_scikit_learn_passes_as_what_it_is(estimator, items):
    assert run_suite(estimator, items).verdict == "pass"


def halved(name):
    def fit(problem):
        return solve(changed(problem, **{name: getattr(problem, name) / 2}))

    return lambda problem: Solution(alpha=(best := fit(problem)).alpha, b=best.b)


@pytest.mark.usefixtures("in_process")
@pytest.mark.parametrize(("form", "name"), [("ε-SVR", "epsilon"), ("one class", "nu")])
def test_a_failure_on_gaussian_data_shrinks_to_short_numbers(form, name):
    failure = run_suite(halved(name), "optimality-blobs-*", **FORMS[form]).defects[0].failure
    assert failure.rows_drawn >= 16 > 4 >= failure.rows >= 2
    numbers = [*np.ravel(failure.case["X"]), *failure.case.get("y", ())]
    assert all(number == round(number, 1) for number in [*numbers, failure.case["problem"][name]])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"kind": "svr"}, "kind must be one of classification, regression, one_class"),
        ({"nu": 0.5}, "nu must be True or False"),
        ({"kind": "regression", "hard_margin": True}, "ε-SVR has no hard margin"),
        ({"nu": True, "loss": "squared_hinge"}, "ν-SVC has the hinge loss"),
        ({"kind": "one_class", "intercept": "none"}, "a free intercept"),
        ({"kind": "regression", "multiclass": "ovo"}, "has no classes"),
        ({"tol": 0}, "tol must be above 0"),
    ],
    ids=str,
)
def test_a_problem_that_does_not_exist_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        plan_of(**options)
