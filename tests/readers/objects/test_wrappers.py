import pickle

import numpy as np
import pandas as pd
import pytest
import sklearn
from packaging.version import Version
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.decomposition import PCA
from sklearn.frozen import FrozenEstimator
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import GridSearchCV, KFold, RandomizedSearchCV
from sklearn.multiclass import OneVsOneClassifier, OneVsRestClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import Normalizer, OneHotEncoder, StandardScaler, TargetEncoder
from sklearn.svm import SVC, SVR, LinearSVC, OneClassSVM

from svmcheck import InputError, audit, load_result
from svmcheck.report.saved import page_of
from tests.readers.helpers import clusters, outcome
from tests.readers.objects.fits import targets

X, y = clusters(("a", "b", "c"), n=90)
SCALED = make_pipeline(StandardScaler(), SVC())
SEARCH = GridSearchCV(SCALED, {"svc__C": [0.3, 7]}, cv=2)


@pytest.mark.parametrize("binary", [False, True])
@pytest.mark.parametrize(
    ("model", "parts", "binary_parts"),
    [
        (SCALED, 3, 0),
        (Pipeline([("nothing", "passthrough"), ("svm", SVC())]), 3, 0),
        (SEARCH, 3, 0),
        (RandomizedSearchCV(SVC(), {"C": [2, 3]}, n_iter=2, cv=2), 3, 0),
        (OneVsRestClassifier(SVC(class_weight="balanced")), 3, 0),
        (OneVsOneClassifier(SCALED), 3, 0),
        (OneVsOneClassifier(LinearSVC(tol=1e-8)), 3, 0),
        (CalibratedClassifierCV(SVC()), 15, 5),
        (
            CalibratedClassifierCV(LinearSVC(tol=1e-8), cv=KFold(2, shuffle=True, random_state=1)),
            6,
            2,
        ),
        (CalibratedClassifierCV(SVC(), ensemble=False), 3, 0),
        (
            make_pipeline(
                StandardScaler(), CalibratedClassifierCV(OneVsRestClassifier(SEARCH), cv=2)
            ),
            6,
            2,
        ),
    ],
    ids=lambda value: type(value).__name__ if hasattr(value, "fit") else "",
)
def test_each_svm_within_is_audited_on_its_own_rows(model, parts, binary_parts, binary, tmp_path):
    labels = np.where(y == "c", "b", y) if binary else y
    result = audit(clone(model).fit(X, labels), X, labels)
    assert (result.verdict, len(result.parts)) == ("pass", binary_parts if binary else parts)
    assert result.problem.classes == tuple(np.unique(labels))
    assert len({(part.name, part.problem.classes) for part in result.parts}) == len(result.parts)
    assert all(part.problem.classes[1] in "bc" or part.name for part in result.parts)


def test_the_failing_part_is_named_in_the_users_labels(tmp_path):
    model = CalibratedClassifierCV(OneVsRestClassifier(SVC()), cv=2).fit(X, y)
    model.calibrated_classifiers_[1].estimator.estimators_[2].intercept_ += 1
    result = audit(model, X, y)
    assert [p.name for p in result.parts if p.verdict == "fail"] == [
        "fold 2, class 'c' against the rest"
    ]
    (tmp_path / "result.json").write_text(result.to_json(), encoding="utf-8")
    assert "Fold 2, class &#39;c&#39; against" in page_of(load_result(tmp_path / "result.json"))


@pytest.mark.parametrize("wrapper", [OneVsOneClassifier, OneVsRestClassifier])
def test_precomputed_kernels_and_stated_class_weights(wrapper):
    model = wrapper(SVC(kernel="precomputed")).fit(rbf_kernel(X), y)
    assert audit(model, rbf_kernel(X), y).verdict == "pass"
    result = audit(model, rbf_kernel(X), y, class_weight={"c": 0.1})
    assert [part.verdict == "fail" for part in result.parts] == [
        "c" in p.problem.classes for p in result.parts
    ]


def test_sample_weights_follow_their_rows():
    weights = np.resize([0, 1, 3.0, 2], len(y))
    model = CalibratedClassifierCV(SVC(), cv=3).fit(X, y, sample_weight=weights)
    assert audit(model, X, y, sample_weight=weights).verdict == "pass"


@pytest.mark.parametrize("last", [SVR(), OneClassSVM()])
def test_a_pipeline_without_classes(last):
    X, y = targets()
    assert audit(make_pipeline(StandardScaler(), last).fit(5 * X, y), 5 * X, y).verdict == "pass"


def frame():
    return pd.DataFrame(X, columns=list("uvw")).assign(colour=np.resize(list("rgbk"), len(y)))


def test_a_frame_with_text():
    encode = make_column_transformer((OneHotEncoder(), ["colour"]), remainder="passthrough")
    assert audit(make_pipeline(encode, SVC()).fit(frame(), y), frame(), y).verdict == "pass"


@pytest.mark.parametrize("last", [SVC(), LinearSVC(C=100, tol=1e-8)])
def test_a_step_that_trains_on_other_features_is_replayed(last):
    takes_splitters = Version(sklearn.__version__) >= Version("1.9")
    encoder = TargetEncoder(cv=KFold(2)) if takes_splitters else TargetEncoder(cv=2, shuffle=False)
    encode = make_column_transformer((encoder, ["colour"]), remainder="passthrough")
    assert audit(make_pipeline(encode, last).fit(frame(), y), frame(), y).verdict == "pass"


def test_a_frozen_estimator_needs_its_own_data():
    model = CalibratedClassifierCV(FrozenEstimator(SVC().fit(X[:60], y[:60]))).fit(X[60:], y[60:])
    assert audit(model, X[:60], y[:60]).verdict == "pass"
    assert outcome(audit(model, X[60:], y[60:])) == ("inconclusive", "wrong_data")


def test_unseeded_folds_are_refused():
    model = CalibratedClassifierCV(SVC(), cv=KFold(2, shuffle=True)).fit(X, y)
    with pytest.raises(InputError, match="without a seed"):
        audit(model, X, y)


@pytest.mark.parametrize(
    "model", [SCALED, SEARCH, OneVsOneClassifier(SVC()), CalibratedClassifierCV()]
)
def test_unfitted(model):
    with pytest.raises(InputError, match="not fitted"):
        audit(model, X, y)


def test_a_step_that_works_in_place_leaves_the_callers_data_alone():
    model = make_pipeline(StandardScaler(copy=False), SVC()).fit(X.copy(), y)
    before = pickle.dumps((model, X))
    assert audit(model, X, y).verdict == "pass"
    assert pickle.dumps((model, X)) == before


def test_a_wrapper_that_predicts_otherwise_fails():
    class Stubborn(Pipeline):
        def predict(self, X):
            return np.full(len(X), "a")

    result = audit(Stubborn(clone(SCALED).steps).fit(X, y), X, y)
    assert (result.verdict, "does not predict as the SVM" in result.summary) == ("fail", True)


@pytest.mark.parametrize("wrapper", [OneVsOneClassifier, OneVsRestClassifier])
def test_a_multiclass_wrapper_must_predict_the_winner(wrapper):
    model = wrapper(SVC()).fit(X, y)
    model.predict = lambda X: np.full(len(X), "a")
    assert audit(model, X, y).verdict == "fail"


def test_a_step_in_float32():
    single = X.astype(np.float32)
    assert audit(make_pipeline(PCA(2), SVC()).fit(single, y), single, y).verdict == "pass"


def test_input_that_is_not_what_fit_was_given():
    with pytest.raises(InputError, match="y is missing"):
        audit(CalibratedClassifierCV(SVC()).fit(X, y), X)
    with pytest.raises(InputError, match="as fit was given"):
        audit(OneVsOneClassifier(SVC(kernel="precomputed")).fit(X @ X.T, y), X, y)


@pytest.mark.parametrize("step", [StandardScaler(copy=False), Normalizer(copy=False)], ids=str)
@pytest.mark.parametrize("table", [np.array, pd.DataFrame])
@pytest.mark.parametrize("searched", [False, True])
def test_a_step_that_works_in_place_gets_a_copy(step, table, searched):
    model = make_pipeline(step, SVC())
    if searched:
        model = GridSearchCV(model, {"svc__C": [2]}, cv=2)
    rows = table(X + 5)
    assert audit(model.fit(table(X + 5), y), rows, y).verdict == "pass"
    assert np.array_equal(rows, X + 5)


def test_a_wrapper_that_cannot_be_copied():
    search = GridSearchCV(SVC(), {"C": [2]}, cv=KFold(2, shuffle=True, random_state=0).split(X))
    assert audit(search.fit(X, y), X, y).verdict == "pass"
