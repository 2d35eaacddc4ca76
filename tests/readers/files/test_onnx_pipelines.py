"""Graphs that compute their own features, or hold several SVMs."""

import json

import numpy as np
import pytest
from sklearn import svm
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.datasets import load_digits, load_wine
from sklearn.decomposition import PCA
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.feature_selection import SelectKBest
from sklearn.impute import SimpleImputer
from sklearn.linear_model import SGDClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.multiclass import OneVsOneClassifier, OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import (
    MinMaxScaler,
    Normalizer,
    OneHotEncoder,
    PolynomialFeatures,
    PowerTransformer,
    StandardScaler,
)

from svmcheck import InputError, audit
from tests.cli.program import svmcheck
from tests.readers.files.writers import onnx
from tests.readers.helpers import blobs, clusters, outcome

runtime, pd = pytest.importorskip("onnxruntime"), pytest.importorskip("pandas")
pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")

WINE, FOUR = load_wine(return_X_y=True), clusters((0, 1, 2, 3))
LINEAR = {"C": 1, "loss": "squared_hinge", "intercept": "penalized", "intercept_scaling": 1}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "m.onnx"


def stopped(model):
    limits = [name for name in model.get_params() if name.endswith("max_iter")]
    return clone(model).set_params(**dict.fromkeys(limits, 1))


def labels_of(path, X):
    options = runtime.SessionOptions()
    options.log_severity_level = 4
    return runtime.InferenceSession(path, options).run(None, {"X": X.astype(np.float32)})[0].ravel()


@pytest.mark.sweep(one_in=2)
@pytest.mark.parametrize(
    "steps",
    [
        [PCA(5, whiten=True)],
        [Normalizer(), StandardScaler()],
        [SelectKBest(k=4), MinMaxScaler()],
        [PolynomialFeatures(), StandardScaler()],
        [PowerTransformer()],
    ],
    ids=str,
)
def test_the_steps_are_run_and_the_repair_predicts_as_a_tight_fit(path, steps):
    (X, y), model = WINE, make_pipeline(*steps, svm.SVC(C=3, tol=1e-8))
    assert audit(onnx(path, model.fit(X, y), X), X, y, C=3, gamma="scale")
    new = X * np.random.default_rng(0).uniform(0.8, 1.2, X.shape)
    result = audit(onnx(path, stopped(model).fit(X, y), X), X, y, C=3, X_test=new)
    assert outcome(result) == ("fail", "not_converged")
    assert result.impact.changed == np.sum(labels_of(path, new) != model.predict(new)) > 0
    result.repair().save_model(repaired := path.with_name("new.onnx"))
    assert np.array_equal(labels_of(repaired, new), model.predict(new))


@pytest.mark.parametrize("scaler", [StandardScaler(), MinMaxScaler(), PCA(whiten=True)], ids=str)
def test_float32_in_a_step_that_cancels_is_no_alarm(path, scaler):
    X, y = blobs(200)
    X, model = X + 1000, make_pipeline(scaler, svm.SVC(kernel="linear", C=30))
    assert audit(onnx(path, model.fit(X, y), X), X, y, C=30)


def test_features_that_float32_loses_are_not_charged_to_the_solver(path):
    X, y = blobs(200, 8)
    X, model = X + 1e6, make_pipeline(StandardScaler(), svm.SVC())
    assert outcome(audit(onnx(path, model.fit(X, y), X), X, y, C=1)) == ("fail", "low_precision")


def test_rows_that_a_step_makes_equal_each_keep_their_vector(path):
    X, y = blobs(60)
    X, y = np.vstack([factor * (X + 3) for factor in (1, 3, 0.7)]), np.tile(y, 3)
    model = make_pipeline(Normalizer(), svm.SVC()).fit(X, y)
    assert audit(onnx(path, model, X), X, y, C=1)


def test_close_rows_of_a_regression_keep_their_own_targets(path):
    rng = np.random.default_rng(0)
    X = rng.uniform(1990, 2020, (1000, 1))
    y = np.sin(X[:, 0] / 5) + 0.2 * rng.normal(size=len(X))
    model = make_pipeline(StandardScaler(), svm.SVR()).fit(X, y)
    assert audit(onnx(path, model, X), X, y, C=1, epsilon=0.1)


def test_other_rows_are_not_taken_for_rounding(path):
    X, y = (part[:300] for part in load_digits(n_class=3, return_X_y=True))
    onnx(path, make_pipeline(PCA(10), svm.SVC()).fit(X, y), X)
    assert audit(path, X, y)
    assert outcome(audit(path, 1.001 * X, y)) == ("inconclusive", "wrong_data")


def test_a_gap_needs_an_imputer(path):
    X, y = blobs()
    holed = np.where(X == 0, np.nan, X)
    onnx(path, make_pipeline(StandardScaler(), svm.SVC()).fit(X, y), X)
    with pytest.raises(InputError, match="has NaN in row"):
        audit(path, X, y, X_test=holed)
    onnx(path, make_pipeline(SimpleImputer(), svm.SVC()).fit(holed, y), X)
    assert by_command(path, pd.DataFrame(holed, columns=list("abc")).assign(label=y)) == "pass"


def test_several_labels_for_a_row_are_refused(path):
    X, y = FOUR[0], np.eye(4, dtype=int)[FOUR[1]]
    with pytest.raises(InputError, match="one label for each row, and y has more"):
        audit(onnx(path, OneVsRestClassifier(svm.SVC()).fit(X, y), X), X, y)


def passengers(n=150):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "age (years)": np.where(rng.random(n) < 0.2, np.nan, rng.normal(30, 12, n).round()),
            "port": rng.choice(["S", "NA", "Q"], n),
            "deck": rng.integers(1, 4, n),
            "fare": rng.lognormal(3, 1, n).round(2),
        }
    )
    y = np.where((frame.port == "S") - 0.5 * frame.deck + rng.normal(size=n) > -0.7, "yes", "no")
    steps = make_column_transformer(
        (make_pipeline(SimpleImputer(), StandardScaler()), ["age (years)", "fare"]),
        (OneHotEncoder(), ["port", "deck"]),
    )
    types = {"age (years)": np.float32, "fare": np.float32, "port": object}
    return frame, y, make_pipeline(steps, svm.SVC()), types


def test_named_inputs_take_a_frame_in_any_order(path):
    frame, y, model, types = passengers()
    onnx(path, GridSearchCV(model, {"svc__C": [1, 2]}, cv=2).fit(frame, y), frame, types)
    assert audit(path, frame[frame.columns[::-1]].assign(unused=0), y)
    assert audit(path, frame.to_numpy(), y).proven_predictions(frame).any()
    with pytest.raises(InputError, match="takes a column 'fare'"):
        audit(path, frame.drop(columns="fare"), y)
    with pytest.raises(InputError, match="takes whole numbers"):
        audit(path, frame.assign(deck=1.5), y)


def by_command(path, frame, *options):
    frame.to_csv(data := path.with_name("data.csv"), index=False)
    run = svmcheck("audit", path, data, "--json", "-C", 1, *options)
    assert run.stdout, run.stderr
    return json.loads(run.stdout)["verdict"]


def test_named_inputs_take_a_csv(path):
    frame, y, model, types = passengers()
    for fit, verdict in (model, "pass"), (stopped(model), "fail"):
        onnx(path, fit.fit(frame, y), frame, types)
        test = ("--test", str(path.with_name("data.csv")))
        assert by_command(path, frame.assign(survived=y), *test) == verdict


def test_documents(path):
    rng, words = np.random.default_rng(0), [f"word{k}" for k in range(9)]
    y = rng.integers(2, size=80)
    X = np.array([" ".join(rng.choice(words[:6] if k else words[3:], 5)) for k in y], dtype=object)
    model = make_pipeline(TfidfVectorizer(), svm.SVC())
    for fit, verdict in (model, "pass"), (stopped(model), "fail"):
        onnx(path, fit.fit(X, y), X, str, tfidfvectorizer__locale="C")
        assert audit(path, list(X), y, C=1).verdict == verdict
        assert by_command(path, pd.DataFrame({"message": X, "label": y})) == verdict


@pytest.mark.parametrize(
    ("model", "stated"),
    [
        (OneVsRestClassifier(svm.LinearSVC(tol=1e-8)), LINEAR),
        (OneVsOneClassifier(svm.LinearSVC(tol=1e-8)), LINEAR),
        (OneVsOneClassifier(svm.SVC(tol=1e-8)), {"C": 1}),
    ],
    ids=str,
)
def test_one_member_that_stopped_early_fails_and_is_repaired(path, model, stated):
    X, y = FOUR
    assert audit(onnx(path, model.fit(X, y), X), X, y, **stated)
    right, spoilt = model.predict(X), clone(model).fit(X, y)
    spoilt.estimators_ = [*model.estimators_]
    spoilt.estimators_[2] = stopped(model).fit(X, y).estimators_[2]
    result = audit(onnx(path, spoilt, X), X, y, class_weight={}, **stated)
    assert [k for k, part in enumerate(result.parts) if part.verdict == "fail"] == [2]
    assert result.impact.changed == np.sum(spoilt.predict(X) != right)
    result.repair().save_model(repaired := path.with_name("new.onnx"))
    assert np.array_equal(labels_of(repaired, X), right)
    assert audit(repaired, X, y, **stated).proven_predictions(X).any()


def test_more_than_ten_members_keep_their_order(path):
    X, y = clusters(tuple(range(6)), 120)
    assert audit(onnx(path, OneVsOneClassifier(svm.SVC()).fit(X, y), X), X, y, C=1)


def test_weights_within_a_wrapper(path):
    X, y = clusters(("c", "a", "b"))
    onnx(path, OneVsRestClassifier(svm.LinearSVC(tol=1e-8, class_weight="balanced")).fit(X, y), X)
    assert audit(path, X, y, class_weight="balanced", **LINEAR)
    assert audit(path, X, y, **LINEAR).verdict == "inconclusive"
    assert audit(path, X, y, class_weight={}, **LINEAR).verdict == "fail"


def test_one_against_one_predicts_positions(path):
    X, y = clusters((4, 1, 7))
    result = audit(onnx(path, OneVsOneClassifier(svm.SVC()).fit(X, y), X), X, y, C=1)
    assert set(labels_of(path, X)) == {0, 1, 2}
    assert (result.verdict, "its position among" in result.notes[0]) == ("pass", True)


@pytest.mark.parametrize("data", [FOUR, blobs()], ids=["four", "two"])
def test_one_against_the_rest_fails_if_the_converter_spoilt_its_labels(path, data):
    (X, y), model = data, OneVsRestClassifier(svm.SVC()).fit(*data)
    result = audit(onnx(path, model, X), X, y, C=1)
    right = np.array_equal(labels_of(path, X), model.predict(X))  # not in skl2onnx 1.20
    assert result.verdict == ("pass" if right else "fail")
    assert right or "without that wrapper" in " ".join(result.notes)


def test_a_linear_svc_in_doubles(path):
    (X, y), model = blobs(), svm.LinearSVC(tol=1e-8)
    assert audit(onnx(path, model.fit(X, y), X, float, raw_scores=True), X, y)
    onnx(path, stopped(model).fit(X, y), X, float, raw_scores=True)
    result = audit(path, X, y, class_weight={}, **LINEAR)
    assert result.verdict == "fail"
    result.repair().save_model(repaired := path.with_name("new.onnx"))
    assert audit(repaired, X, y, **LINEAR)


def test_the_product_of_sgd_is_told_from_that_of_pca(path):
    sgd = SGDClassifier(alpha=0.1, max_iter=5000, tol=None, random_state=0)
    (X, y), model = WINE, make_pipeline(StandardScaler(), PCA(4), sgd)
    stated = {"C": 10 / len(y), "loss": "hinge", "intercept": "free", "class_weight": {}}
    assert audit(onnx(path, model.fit(X, y), X), X, y, **stated)
    assert audit(onnx(path, stopped(model).fit(X, y), X), X, y, **stated).verdict == "fail"


def test_test_rows_do_not_cost_the_verdict_of_a_graph_that_does_not_run(path):
    (X, y), model = FOUR, OneVsRestClassifier(svm.SVC(max_iter=3))
    onnx(path, model.fit(X, y), X, np.float64)  # its ZipMap takes no doubles
    result = audit(path, X, y, C=1, X_test=X)
    assert (result.verdict, result.impact) == ("fail", None)
    assert "cannot be compared with its optimum: the graph does not run" in " ".join(result.notes)
