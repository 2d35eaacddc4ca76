"""The thing that will predict is judged, and not only its coefficients."""

import re

import numpy as np
import pytest
from sklearn import svm
from sklearn.calibration import CalibratedClassifierCV
from sklearn.frozen import FrozenEstimator
from sklearn.multiclass import OneVsOneClassifier, OneVsRestClassifier
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer

from svmcheck import Kernel, Problem, audit, check
from tests.optional import libsvm
from tests.readers.files.writers import onnx
from tests.readers.helpers import as_dicts, blobs, clusters, libsvm_values, outcome, train

X, y = blobs(600)
RBF = Kernel("rbf", gamma=0.5)
FORMS = [
    (svm.SVC, {"C": 1}),
    (svm.NuSVC, {"nu": 0.5}),
    (svm.SVR, {"C": 1, "kind": "regression", "epsilon": 0.1}),
    (svm.OneClassSVM, {"kind": "one_class", "nu": 0.5}),
]


def wrong_on(row, library):
    class Wrong(library):
        def predict(self, rows):
            right = super().predict(rows)
            return np.where((rows == row).all(axis=1), -right, right)

    return Wrong


@pytest.mark.parametrize(("library", "form"), FORMS, ids=[form[0].__name__ for form in FORMS])
def test_one_wrong_prediction_in_600_fails_a_subclass(library, form):
    problem = Problem(X, None if library is svm.OneClassSVM else y, kernel=RBF, **form)
    right = library(gamma=0.5).fit(X, y)
    assert check(problem, right).verdict == audit(right, X, y).verdict == "pass"
    for row in np.argsort(np.abs(getattr(right, "decision_function", right.predict)(X)))[300:303]:
        wrong = wrong_on(X[row], library)(gamma=0.5).fit(X, y)
        assert check(problem, wrong).verdict == audit(wrong, X, y).verdict == "fail"


def test_a_predict_that_gives_one_class():
    model = svm.SVC(gamma=0.5).fit(X, y)
    model.predict = lambda rows: np.ones(len(rows))
    for result in check(Problem(X, y, kernel=RBF), model), audit(model, X, y):
        assert (result.verdict, "predict contradicts" in result.summary) == ("fail", True)
        assert not result.proven_predictions(X).any()


@pytest.mark.parametrize(
    "wrapper", [OneVsOneClassifier, OneVsRestClassifier, CalibratedClassifierCV, Pipeline]
)
def test_a_subclass_of_a_wrapper_is_called_on_every_row(wrapper):
    X, y = clusters((-1, 1, 0), n=400)
    inner = [("svc", svm.SVC())] if wrapper is Pipeline else svm.SVC()
    assert audit(wrong_on(np.nan, wrapper)(inner).fit(X, y), X, y).verdict == "pass"
    row = np.argmax(svm.SVC().fit(X, y).decision_function(X)[:, 0])
    assert audit(wrong_on(X[row], wrapper)(inner).fit(X, y), X, y).verdict == "fail"


class OneClassOnly(Pipeline):
    def predict(self, rows):
        return np.ones(len(rows))


def test_a_wrapper_is_held_to_a_frozen_svm():
    steps = [("svc", FrozenEstimator(svm.SVC().fit(X, y)))]
    assert audit(Pipeline(steps).fit(X, y), X, y).verdict == "pass"
    assert audit(OneClassOnly(steps).fit(X, y), X, y).verdict == "fail"


def test_a_wrapper_that_cannot_be_compared_with_its_svm_does_not_pass():
    rng = np.random.default_rng(0)
    jitter = FunctionTransformer(lambda rows: rows + 1e-5 * rng.normal(size=rows.shape))
    model = OneClassOnly([("jitter", jitter), ("svc", svm.LinearSVC(tol=1e-8))]).fit(X, y)
    result = audit(model, X, y)
    assert (result.verdict, "is random" in result.summary) == ("inconclusive", True)


@pytest.mark.parametrize("classes", [(0, 1), (0, 1, 2)])
@pytest.mark.parametrize("library", [OneVsOneClassifier, OneVsRestClassifier, svm.SVC])
@pytest.mark.parametrize(("sign", "verdict"), [(1, "pass"), (-1, "fail")])
def test_the_scores_of_the_classes_are_held_to_the_svms(library, classes, sign, verdict):
    class Subclass(library):
        def decision_function(self, rows):
            by_pairs = getattr(self, "decision_function_shape", "ovr") == "ovo"
            return (1 if by_pairs else sign) * super().decision_function(rows)

    X, y = clusters(classes)
    model = Subclass() if library is svm.SVC else Subclass(svm.SVC())
    assert audit(model.fit(X, y), X, y).verdict == verdict


def test_a_file_whose_rounded_vectors_change_its_predictions(tmp_path):
    rng = np.random.default_rng(0)
    seconds = rng.uniform(0, 600, 200)
    X = np.column_stack([1e7 + seconds, rng.normal(size=200)])
    y = np.sign(np.sin(seconds / 20) + rng.normal(size=200) / 2)
    live = train(tmp_path / "m", X, y, "-c 30 -g 0.002")
    loaded = libsvm().svm_load_model(str(tmp_path / "m"))
    apart = np.abs(libsvm_values(live, as_dicts(X)) - libsvm_values(loaded, as_dicts(X))).max()
    assert apart > 0.1
    assert audit(live, X, y).verdict == "pass"
    for model in (tmp_path / "m", loaded):
        result = audit(model, X, y, C=30)
        assert outcome(result) == ("fail", "low_precision")
        assert "raining was right, but the file rounds" in result.summary
        assert not result.proven_predictions(X).any()


def shortened(path):
    """To six digits, as LIBSVM wrote these up to 3.22."""
    text = path.read_text()
    path.write_text(re.sub(r"(rho|gamma) (\S+)", lambda m: f"{m[1]} {float(m[2]):g}", text))
    return path


def test_a_rounded_intercept_is_not_charged_to_the_solver(tmp_path):
    X, t = blobs(90)[0], np.random.default_rng(1).normal(size=90)
    model, path = svm.SVR(C=10).fit(X, t + 1e5), tmp_path / "m"
    assert audit(model, X, t + 1e5).verdict == "pass"
    assert outcome(audit(onnx(path, model, X), X, t + 1e5)) == ("fail", "low_precision")
    train(path, X, t + 1e4, "-s 3 -c 10")
    assert audit(path, X, t + 1e4).verdict == "pass"
    assert outcome(audit(shortened(path), X, t + 1e4)) == ("fail", "low_precision")


def test_a_short_intercept_excuses_no_solver_that_stopped_early(tmp_path):
    train(tmp_path / "m", X, y, "-c 10 -e 1")
    assert outcome(audit(shortened(tmp_path / "m"), X, y, C=10)) == ("fail", "not_converged")
