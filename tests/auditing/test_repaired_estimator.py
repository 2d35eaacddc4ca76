"""`repair.estimator` is what the library itself gives when it is fitted tightly."""

import copy
import pickle

import joblib
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.datasets import load_wine
from sklearn.decomposition import PCA
from sklearn.frozen import FrozenEstimator
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC, SVR, LinearSVC, NuSVC

from svmcheck import InputError, Problem, Solution, audit, check
from tests.auditing.loose import (
    LOOSE_LINEAR,
    LOOSE_SVC,
    MODELS,
    NEW,
    X,
    fit,
    pair,
    sgd,
    targets,
    tight,
)
from tests.optional import intelex
from tests.readers.files.writers import onnx
from tests.readers.objects.fits import fitted, sweep

TWO, THREE, VALUES = (targets(name)[0] for name in ("two", "three", "values"))


def outputs(model, rows):
    method = next(m for m in ("decision_function", "predict_proba", "predict") if hasattr(model, m))
    return getattr(model, method)(rows)


def repaired(model, X, y, **stated):
    """It must pass without what was stated, apart from the weights, which no model keeps."""
    before = pickle.dumps(model)
    copy = pickle.loads(pickle.dumps(audit(model, X, y, **stated).repair().estimator))
    assert (type(copy), pickle.dumps(model)) == (type(model), before)
    assert audit(copy, X, y, sample_weight=stated.get("sample_weight")).verdict == "pass"
    return copy


@pytest.mark.parametrize("name", MODELS)
@pytest.mark.sweep(one_in=3)
def test_it_predicts_as_a_tight_fit_does(name):
    model, best, y, _ = pair(name)
    assert_allclose(outputs(repaired(model, X, y), NEW), outputs(best, NEW), atol=2e-4)
    assert np.abs(outputs(model, NEW) - outputs(best, NEW)).max() > 0.02


@pytest.mark.sweep(one_in=12)
@pytest.mark.parametrize(("model", "rows", "y", "weights"), list(sweep()), ids=lambda _: "")
def test_every_estimator_container_and_weighting(model, rows, y, weights):
    repaired(
        fitted(clone(model).set_params(max_iter=3), rows, y, weights),
        rows,
        y,
        sample_weight=weights,
    )


@pytest.mark.parametrize(
    "name", ["SVC", "SVC, pairs", "NuSVR", "OneClassSVM", "LinearSVC", "pipeline"]
)
@pytest.mark.sweep(one_in=3)
def test_it_exports_to_onnx(tmp_path, name):
    model, best, y, _ = pair(name)
    path = onnx(tmp_path / "m.onnx", repaired(model, X, y), X)
    session = pytest.importorskip("onnxruntime").InferenceSession(path)
    predicted = np.ravel(session.run(None, {"X": NEW.astype(np.float32)})[0])
    assert predicted.tolist() == pytest.approx(best.predict(NEW).tolist(), abs=1e-4)


@pytest.mark.parametrize("settings", [{}, {"average": True}, {"loss": "squared_hinge"}], ids=str)
@pytest.mark.parametrize("y", [TWO, THREE], ids=["two", "three"])
def test_sgd_can_go_on_learning(y, settings):
    mended = repaired(sgd(y, **settings), X, y)
    before = mended.coef_.copy()
    mended.set_params(learning_rate="constant", eta0=1e-9).partial_fit(X[:1], y[:1])
    assert_allclose(mended.coef_, before, atol=1e-6)


def test_sgd_has_the_optimum_of_an_svc():
    best = SVC(kernel="linear", C=1 / (0.05 * 120), tol=1e-10).fit(X, TWO)
    mended = repaired(sgd(TWO).sparsify(), X, TWO)
    assert sparse.issparse(mended.coef_)
    assert_allclose(mended.decision_function(NEW), best.decision_function(NEW), atol=1e-5)


def test_it_holds_what_no_setting_of_libsvm_reaches():
    wine, y = load_wine(return_X_y=True)
    model = SVC(kernel="linear", C=100).fit(wine, y)
    assert audit(model, wine, y).cause == "low_precision"
    repaired(model, wine, y)


@pytest.mark.parametrize("kernel", ["precomputed", rbf_kernel])
def test_a_kernel_matrix_keeps_its_columns_in_spite_of_zero_weights(kernel):
    weights, rows = np.arange(120) % 3, rbf_kernel(X) if kernel == "precomputed" else X
    mended = repaired(
        SVC(kernel=kernel).fit(rows, THREE, weights), rows, THREE, sample_weight=weights
    )
    best = SVC(gamma="auto", tol=1e-10).fit(X, THREE, weights)
    new = rbf_kernel(NEW, X) if kernel == "precomputed" else NEW
    assert_allclose(mended.decision_function(new), best.decision_function(NEW), atol=1e-4)


@pytest.mark.parametrize(
    ("model", "y", "stated"),
    [
        (SVC(), THREE, {"C": 7, "class_weight": {7: 2, -1: 1, 3: 1}}),
        (NuSVC(), TWO, {"nu": 0.4}),
        (SVR(), VALUES, {"epsilon": 0.3}),
        (LinearSVC(), THREE, {"loss": "hinge", "intercept_scaling": 2}),
    ],
)
def test_it_solves_and_records_the_problem_that_was_stated(model, y, stated):
    mended, best = repaired(fit(model, X, y), X, y, **stated), tight(model).set_params(**stated)
    assert {name: getattr(mended, name) for name in stated} == stated
    assert_allclose(outputs(mended, NEW), outputs(fit(best, X, y), NEW), atol=2e-4)


@pytest.mark.skipif(not hasattr(SVC(), "probability"), reason="scikit-learn has dropped it")
@pytest.mark.parametrize("y", [TWO, THREE], ids=["two", "three"])
def test_platt_s_probabilities_are_fitted_again(y):
    """The folds are random, so LIBSVM's own draws say how near is near."""
    model = fit(SVC(C=5, max_iter=4, probability=True, random_state=0), X, y)
    fits = (fit(tight(model).set_params(random_state=seed), X, y) for seed in range(6))
    draws = np.array([each.predict_proba(NEW) for each in fits])
    stale = repaired(model, X, y)
    fresh = stale.predict_proba(NEW)
    stale._probA, stale._probB = model._probA, model._probB
    scatter = np.abs(draws - draws.mean(axis=0)).max()
    assert np.abs(fresh - draws.mean(axis=0)).max() < 1.5 * scatter
    assert np.abs(stale.predict_proba(NEW) - draws.mean(axis=0)).max() > 1.5 * scatter


@pytest.mark.parametrize("ensemble", [True, False])
def test_a_weighted_calibration_by_temperature(ensemble):
    if "temperature" not in str(CalibratedClassifierCV.__doc__):
        pytest.skip("needs scikit-learn 1.8")
    model = CalibratedClassifierCV(LOOSE_SVC, method="temperature", cv=2, ensemble=ensemble)
    weights, y = 1 + np.arange(120) % 3, np.unique(THREE, return_inverse=True)[1]
    loose, best = (fitted(each, X, y, weights) for each in (clone(model), tight(model)))
    mended = repaired(loose, X, y, sample_weight=weights)
    assert_allclose(mended.predict_proba(NEW), best.predict_proba(NEW), atol=2e-4)


def test_a_step_that_trains_on_other_features_than_it_gives():
    steps = PCA(3, svd_solver="randomized", iterated_power=0, n_oversamples=1, random_state=0)
    model = make_pipeline(steps, LOOSE_SVC)
    mended, best = repaired(fit(model, X, TWO), X, TWO), fit(tight(model), X, TWO)
    assert_allclose(outputs(mended, NEW), outputs(best, NEW), atol=2e-4)


def test_a_search_whose_folds_were_a_generator():
    search = GridSearchCV(LOOSE_SVC, {"C": [5]}, cv=KFold(2).split(X)).fit(X, TWO)
    assert audit(audit(search, X, TWO).repair().estimator, X, TWO).verdict == "pass"
    assert audit(search, X, TWO).verdict == "fail"


@pytest.mark.parametrize(("name", "y"), [("SVC", TWO), ("SVC", THREE), ("NuSVR", VALUES)])
def test_intelex(name, y):
    shape = {"decision_function_shape": "ovo"} if name == "SVC" else {}
    model = fit(getattr(intelex(), name)(tol=0.9, **shape), X, y)
    mended = audit(model, X, y).repair().estimator
    assert type(mended) is type(model)
    best = fit(tight(model), X, y)
    assert_allclose(outputs(pickle.loads(pickle.dumps(mended)), NEW), outputs(best, NEW), atol=1e-3)


class Plain:
    """A class of another library, which has only the public attributes."""

    def __init__(self, svc):
        names = "support_ support_vectors_ dual_coef_ intercept_ kernel gamma C classes_"
        vars(self).update({name: getattr(svc, name) for name in names.split()})

    def decision_function(self, rows):
        return (
            rbf_kernel(rows, self.support_vectors_, self.gamma) @ self.dual_coef_[0]
            + self.intercept_
        )


def test_a_class_that_only_looks_like_an_svc():
    model, best = (SVC(gamma=0.2, tol=tol).fit(X, TWO) for tol in (1.5, 1e-10))
    assert_allclose(outputs(repaired(Plain(model), X, TWO), NEW), outputs(best, NEW), atol=2e-4)


class Shifted(SVC):
    def decision_function(self, X):
        return super().decision_function(X) + 0.5


def test_what_cannot_be_handed_over_is_refused_with_its_reason():
    weights, overlap = 1 + 9 * (np.arange(120) % 2), np.random.default_rng(0).permutation(TWO)
    frozen = CalibratedClassifierCV(FrozenEstimator(fit(LOOSE_LINEAR, X, TWO))).fit(X, TWO)
    for model, y, stated, reason in (
        (frozen, TWO, {}, "calibration was fitted to other rows"),
        (Shifted().fit(X, TWO), TWO, {}, "still does not pass"),
        (SVC().fit(X, TWO), TWO, {"loss": "squared_hinge"}, "still does not pass"),
        (SVC().fit(X, TWO, weights), TWO, {}, "only guessed"),
        (NuSVC(nu=0.1, kernel="linear").fit(X, overlap), overlap, {}, "f = 0"),
    ):
        repair = audit(model, X, y, **stated).repair()
        with pytest.raises(InputError, match=f"cannot be repaired.*{reason}"):
            repair.estimator  # noqa: B018


def test_a_solution_and_a_part_have_none(tmp_path):
    alone = check(Problem(X, TWO), Solution(w=np.ones(5), b=0)).repair()
    part = audit(fit(LOOSE_SVC, X, THREE), X, THREE).repair().parts[0]
    assert alone.estimator is part.estimator is None
    with pytest.raises(InputError, match="Use save_case"):
        alone.save_model(tmp_path / "m")


def test_it_is_of_the_model_and_the_data_as_they_were_audited():
    rows, y, model = X.copy(), TWO.copy(), fit(make_pipeline(LOOSE_SVC), X, TWO)
    result = audit(model, rows, y)
    rows[:], y[:] = NEW[:120], y[::-1].copy()
    model.set_params(svc__C=0.1).fit(rows, y)
    assert audit(result.repair().estimator, X, TWO, C=5).verdict == "pass"


def test_a_copy_of_a_repair_keeps_its_estimator():
    repair = audit(fit(LOOSE_SVC, X, THREE), X, THREE).repair()
    for twin in (copy.copy(repair), pickle.loads(pickle.dumps(repair))):
        assert (str(twin), str(twin.parts[0])) == (str(repair), str(repair.parts[0]))
        assert audit(twin.estimator, X, THREE).verdict == "pass"


def test_the_global_generator_is_left_alone():
    model = fit(CalibratedClassifierCV(LOOSE_SVC, cv=2, ensemble=False), X, TWO)
    before = joblib.hash(np.random.get_state())  # noqa: NPY002
    assert audit(model, X, TWO).repair().estimator is not None
    assert joblib.hash(np.random.get_state()) == before  # noqa: NPY002
