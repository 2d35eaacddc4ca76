"""A proven prediction is the model's own, on rows as the user has them, and is the optimum's."""

import numpy as np
import pytest
from scipy import sparse
from sklearn.calibration import CalibratedClassifierCV
from sklearn.datasets import make_blobs
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, LinearSVC, NuSVC, NuSVR, OneClassSVM

from svmcheck import InputError, Kernel, Problem, Solution, audit, check, solve
from tests.auditing import loose
from tests.readers.files.writers import onnx
from tests.readers.helpers import as_dicts, blobs, train

X, y = blobs(100)
NEW = blobs(400, seed=1)[0]
RAW, RAW_NEW = 30 * X - 50, 30 * NEW - 50


def scaled(**settings):
    return make_pipeline(StandardScaler(), SVC(kernel="linear", **settings))


OPTIMAL = scaled(tol=1e-9).fit(RAW, y).predict(RAW_NEW)


@pytest.mark.filterwarnings("ignore:Solver terminated early")
@pytest.mark.parametrize(
    "model",
    [
        scaled(max_iter=10),
        scaled(max_iter=30),
        CalibratedClassifierCV(scaled(), ensemble=False, method="isotonic"),
    ],
    ids=["10 steps", "30 steps", "calibrated"],
)
def test_a_wrapper_takes_raw_rows_and_has_the_last_word(model):
    proven = audit(model.fit(RAW, y), RAW, y).proven_predictions(RAW_NEW)
    agrees = model.predict(RAW_NEW) == OPTIMAL
    assert not agrees.all()
    assert not (proven & ~agrees).any()
    assert proven.sum() > 0.8 * agrees.sum()


@pytest.mark.parametrize(("tol", "share"), [(1e-6, 0.95), (0.05, 0.5), (1.0, 0.0)])
def test_a_nu_svc_is_held_to_the_optimum_of_its_nu(tol, share):
    model, best = (NuSVC(nu=0.6, gamma=0.3, tol=each).fit(X, y) for each in (tol, 1e-10))
    proven = audit(model, X, y).proven_predictions(NEW)
    assert (model.predict(NEW) == best.predict(NEW))[proven].all()
    assert proven.mean() >= share


def test_a_nu_svc_for_another_nu_is_not_proven_where_they_differ():
    model, best = (NuSVC(nu=nu, gamma=0.3, tol=1e-10).fit(X, y) for nu in (0.9, 0.4))
    differs = model.predict(NEW) != best.predict(NEW)
    assert differs.any()
    assert not audit(model, X, y, nu=0.4).proven_predictions(NEW)[differs].any()


def test_a_nu_svr_has_no_sign_to_prove():
    result = audit(NuSVR(tol=1e-6).fit(X, X[:, 0]), X, X[:, 0])
    with pytest.raises(InputError, match="w_error_bound"):
        result.proven_predictions(NEW)


def test_a_graph_takes_raw_rows(tmp_path):
    model = scaled(tol=1).fit(RAW, y)
    proven = audit(onnx(tmp_path / "m", model, RAW), RAW, y, C=1).proven_predictions(RAW_NEW)
    np.testing.assert_array_equal(proven, model.predict(RAW_NEW) == OPTIMAL)


def test_a_libsvm_file_takes_its_own_rows(tmp_path):
    train(tmp_path / "m", X, y, "-e 1e-6")
    result = audit(tmp_path / "m", X, y, C=1)
    assert result.proven_predictions(NEW).mean() > 0.95
    assert (result.proven_predictions(as_dicts(NEW)) == result.proven_predictions(NEW)).all()


@pytest.mark.parametrize("library", [SVC, OneClassSVM])
def test_a_model_that_errs_only_on_new_rows_is_not_proven_there(library):
    class Homesick(library):
        def predict(self, rows):
            return np.where(rows[:, 0] > X[:, 0].max(), -1, 1) * super().predict(rows)

    model, new = Homesick(gamma=0.1, tol=1e-7).fit(X, y), np.array([[0.5, 0.5, 0], [9.0, 9, 9]])
    form = {"y": y} if library is SVC else {"y": None, "kind": "one_class", "nu": 0.5}
    problem = Problem(X, kernel=Kernel("rbf", gamma=0.1), **form)
    results = [audit(model, X, y)] + [check(problem, model)] * (library is OneClassSVM)
    for result in results:
        assert (result.verdict, result.proven_predictions(new).tolist()) == ("pass", [True, False])


def test_nothing_is_proven_of_scores_that_contradict_the_coefficients():
    problem = Problem(X, y)
    best = solve(problem)
    wrong = Solution(
        best.alpha, b=best.b, decision_function=lambda A: best.decision_function(A) + 1
    )
    assert check(problem, best).proven_predictions(NEW).all()
    assert not check(problem, wrong).proven_predictions(NEW).any()


@pytest.mark.parametrize("table", [np.asarray, sparse.csr_array])
def test_a_function_is_proven_psd_on_the_new_rows_too(table):
    problem = Problem(table(X), y, kernel=rbf_kernel)
    assert check(problem, solve(problem)).proven_predictions(table(np.vstack([NEW, X]))).all()


def test_a_function_that_is_psd_on_the_training_rows_alone():
    def minkowski(A, B):
        return A @ np.diag([1.0, -1.0]) @ B.T

    rows, answer = [[-1, 0], [1, 0]], Solution([0.5, 0.5], b=0)
    result = check(Problem(rows, [-1, 1], kernel=minkowski), answer)
    assert (result.verdict, result.proven_predictions([[3, 0]]).all()) == ("pass", True)
    with pytest.raises(InputError, match="negative eigenvalue"):
        result.proven_predictions([[3, 1]])


@pytest.mark.parametrize(
    "name",
    ["SVC, pairs", "NuSVC", "LinearSVC, no b", "pipeline", "against the rest", "one against one"],
)
def test_with_several_classes_it_is_the_winner_that_is_proven(name):
    model, best, labels, _ = loose.pair(name)
    agrees = model.predict(loose.NEW) == best.predict(loose.NEW)
    proven = audit(model, loose.X, labels).proven_predictions(loose.NEW)
    assert not agrees.all()
    assert not (proven & ~agrees).any()
    assert proven.sum() > 0.9 * agrees.sum()
    assert audit(best, loose.X, labels).proven_predictions(loose.NEW).mean() > 0.9


def test_the_scores_of_nu_against_the_rest_are_compared_at_a_margin_of_1():
    labels = loose.targets("three")[0]
    model, best = (OneVsRestClassifier(NuSVC(tol=t)).fit(loose.X, labels) for t in (0.9, 1e-10))
    agrees = model.predict(loose.NEW) == best.predict(loose.NEW)
    proven = audit(model, loose.X, labels).proven_predictions(loose.NEW)
    assert not (proven & ~agrees).any()
    assert 0.9 * agrees.sum() < proven.sum() < 300


def test_nothing_is_proven_of_the_mean_of_an_ensemble():
    model, _, labels, _ = loose.pair("calibrated folds")
    with pytest.raises(InputError, match="one of the result's parts"):
        audit(model, loose.X, labels).proven_predictions(loose.NEW)


@pytest.mark.parametrize("classes", [2, 3, 5])
@pytest.mark.parametrize("model", [SVC(), LinearSVC()], ids=str)
def test_nothing_is_proven_once_one_row_of_a_borrowed_X_has_changed(model, classes, monkeypatch):
    monkeypatch.setattr("svmcheck.model.arrays.LENT_ENTRIES", 1)
    rows, labels = make_blobs(12 * classes, centers=classes, cluster_std=3, random_state=0)
    result = audit(model.fit(rows, labels), rows, labels)
    new = rows.copy()
    assert result.proven_predictions(new).any()
    rows[SVC().fit(rows, labels).support_[-1]] += 3
    with pytest.raises(InputError, match="X has changed"):
        result.proven_predictions(new)
