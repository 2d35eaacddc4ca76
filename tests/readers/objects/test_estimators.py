import numpy as np
import pytest
from scipy import sparse
from sklearn import svm
from sklearn.base import clone, is_classifier
from sklearn.linear_model import SGDClassifier
from sklearn.metrics.pairwise import rbf_kernel

from svmcheck import audit, check, load_case, solve
from tests.optional import intelex
from tests.readers.helpers import outcome
from tests.readers.objects.fits import classes, fitted, sweep, targets

SWEEP = list(sweep())


def is_off_the_optimum(part):
    """By a certified optimum's scores, which the rule with multipliers never looks at."""
    problem = part._live.problem()
    best, own = solve(problem), part._live.decision().candidate
    apart = own.scores.values[: len(problem.y)] - best.decision_function(problem.X)
    excess = (part.objective - best.objective) / abs(best.objective)
    return np.abs(apart).max() > part.tol * own.unit / 2 or excess > part.tol


def test_the_sweep_is_large():
    assert len(SWEEP) >= 200


@pytest.mark.sweep(one_in=6)
@pytest.mark.parametrize("job", SWEEP, ids=lambda job: type(job[0]).__name__)
def test_every_alarm_on_a_real_fit_is_confirmed(job):
    model, X, y, weights = job
    result = audit(fitted(clone(model), X, y, weights), X, y, sample_weight=weights)
    assert result.cause not in ("wrong_data", "sign_flipped")
    if result.cause == "weights_ignored":
        assert (type(model), bool(model.class_weight)) == (svm.NuSVC, True)
        return
    assert {f.claim: f.status for f in result.findings}["predictions"] == "pass"
    assert all(is_off_the_optimum(p) for p in result.parts or [result] if p.verdict == "fail")
    assert result.verdict == "pass" or type(model) not in (svm.SVC, svm.SVR, svm.NuSVR)


TIGHT = {"tol": 1e-8, "max_iter": 10**6, "random_state": 0}
SLOW = {"alpha": 0.1, "max_iter": 3000, "tol": None, "random_state": 0}
SOUND = [
    svm.SVC(),
    svm.NuSVC(),
    svm.LinearSVC(**TIGHT),
    svm.LinearSVC(loss="hinge", class_weight="balanced", intercept_scaling=3, **TIGHT),
    SGDClassifier(class_weight="balanced", **SLOW),
    svm.SVR(),
    svm.NuSVR(),
    svm.LinearSVR(**TIGHT),
    svm.OneClassSVM(),
]
each_kind = pytest.mark.parametrize("model", SOUND, ids=lambda model: type(model).__name__)


def data_for(model):
    return classes("iris") if model is not None and is_classifier(model) else targets()


@each_kind
def test_a_converged_fit_passes_with_its_weights_and_saves_its_case(model, tmp_path):
    X, y = data_for(model)
    weights = np.resize([0, 0.5, 1, 2, 1], len(y))
    result = audit(fitted(clone(model), X, y, weights), X, y, sample_weight=weights)
    assert result.verdict == "pass"
    assert ("nu-property" in {f.claim for f in result.findings}) == bool(getattr(model, "nu", 0))
    part = (result.parts or [result])[-1]
    part.save_case(tmp_path / "case.json")
    again = check(*load_case(tmp_path / "case.json"))
    assert (again.verdict, again.objective) == ("pass", pytest.approx(part.objective))


@each_kind
def test_a_fit_that_is_stopped_early_fails(model):
    X, y = data_for(model)
    assert audit(fitted(clone(model).set_params(max_iter=1), X, y), X, y).verdict == "fail"


@each_kind
def test_a_moved_intercept_is_named(model):
    X, y = data_for(model)
    model = fitted(clone(model), X, y)
    model.intercept_ = model.intercept_ + 0.5
    assert outcome(audit(model, X, y)) == ("fail", "wrong_intercept")


@pytest.mark.parametrize(
    ("model", "stated", "words"),
    [
        (svm.NuSVC(), {"nu": 0.35}, "ν = 0.5, not 0.35"),
        (svm.NuSVR(), {"nu": 0.35}, "ν = 0.5, not 0.35"),
        (svm.OneClassSVM(), {"nu": 0.35}, "ν = 0.5, not 0.35"),
        (svm.SVR(epsilon=0.25), {"epsilon": 0.5}, "ε = 0.25, not 0.5"),
        (svm.SVR(C=3), {"C": 0.7}, "C = 3, not 0.7"),
    ],
    ids=str,
)
def test_a_stated_value_overrides_and_the_true_one_is_named(model, stated, words):
    X, y = data_for(model)
    result = audit(model.fit(X, y), X, y, **stated)
    assert (*outcome(result), words in result.diagnosis) == ("fail", "wrong_C", True)


@pytest.mark.parametrize("model", [svm.NuSVC, svm.SVR, svm.NuSVR, svm.OneClassSVM])
def test_kernel_matrices(model):
    X, y = data_for(svm.SVC() if model is svm.NuSVC else None)
    assert audit(model(kernel=rbf_kernel).fit(X, y), X, y).verdict == "pass"
    assert (
        audit(model(kernel="precomputed").fit(rbf_kernel(X), y), rbf_kernel(X), y).verdict == "pass"
    )


def test_an_svr_whose_tube_holds_every_target():
    X, y = targets()
    result = audit(svm.SVR(epsilon=10).fit(X, y), X, y)
    assert (result.verdict, result.objective_bounds, len(result.support_vectors)) == (
        "pass",
        (0, 0),
        0,
    )


def test_tiny_targets_are_beyond_what_libsvm_promises():
    X, y = targets(1e-3)
    model = svm.SVR(C=1e-3, epsilon=1e-4)
    assert outcome(audit(model.fit(X, y), X, y)) == ("fail", "not_converged")
    assert audit(model.set_params(tol=1e-7).fit(X, y), X, y).verdict == "pass"


def test_float32_weights():
    X, y = classes("wine")
    model = fitted(SGDClassifier(**SLOW), X.astype(np.float32), y)
    assert audit(model, X.astype(np.float32), y).verdict == "pass"


@pytest.mark.parametrize("loss", ["hinge", "squared_hinge"])
def test_wide_sparse_data_gets_a_verdict(loss):
    X = sparse.random(6000, 50_000, density=4e-4, format="csr", rng=0)
    y = X @ np.random.default_rng(0).normal(size=X.shape[1]) > 0
    assert audit(svm.LinearSVC(loss=loss, **TIGHT).fit(X, y), X, y).verdict == "pass"
    assert (
        audit(fitted(svm.LinearSVC(loss=loss, max_iter=1, random_state=0), X, y), X, y).verdict
        == "fail"
    )


@pytest.mark.parametrize("name", ["SVC", "NuSVC", "SVR", "NuSVR"])
@pytest.mark.parametrize("kernel", ["linear", "rbf"])
@pytest.mark.parametrize("data", ["iris", "breast_cancer"])
def test_intelex(name, kernel, data):
    X, y = classes(data) if name.endswith("C") else targets()
    weights = None if name.startswith("Nu") else np.resize([0, 1, 2.0], len(y))
    model = fitted(getattr(intelex(), name)(kernel=kernel, tol=1e-5), X, y, weights)
    result = audit(model, X, y, sample_weight=weights)
    assert (result.verdict, result.source) == ("pass", f"scikit-learn-intelex {name}")


@pytest.mark.parametrize(
    ("kernel", "gamma", "verdict"),
    [
        ("linear", "scale", "fail"),
        ("rbf", 0.1, "fail"),
        ("rbf", "scale", "inconclusive"),  # so flat that the miss is below where LIBSVM stops
    ],
)
def test_one_far_row_does_not_widen_a_one_class_tolerance(kernel, gamma, verdict):
    X = np.random.default_rng(0).normal(size=(150, 10)) + 3
    X[0] *= 1000
    model = svm.OneClassSVM(kernel=kernel, gamma=gamma, nu=0.1, tol=1e-6)
    assert audit(model.fit(X), X).verdict == "pass"
    assert audit(fitted(model.set_params(max_iter=1), X, None), X).verdict == verdict


def test_one_wild_target_does_not_hide_a_wrong_weight():
    X = np.random.default_rng(0).normal(size=(150, 2)) * [1, 100]
    y = np.append(1e6, X[1:] @ [5, 0.04])
    model = svm.LinearSVR(**TIGHT | {"tol": 1e-4}).fit(X, y)
    model.coef_, model.intercept_ = np.array([5, 0.04]), np.zeros(1)  # its solver stops short
    assert audit(model, X, y).verdict == "pass"
    model.coef_[1] *= -1
    assert audit(model, X, y).verdict == "fail"


@pytest.mark.parametrize("model", [svm.OneClassSVM(nu=0.01, gamma=1), svm.NuSVR(C=100)], ids=str)
def test_solver_noise_on_free_vectors_is_no_margin_error(model):
    X, y = targets()
    assert audit(model.fit(X, y), X, y).verdict != "fail"
