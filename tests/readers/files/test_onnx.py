import numpy as np
import pytest
from sklearn import svm
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import BaggingClassifier, VotingClassifier
from sklearn.linear_model import LogisticRegression, RidgeClassifier, SGDClassifier
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler
from sklearn.tree import DecisionTreeClassifier

from svmcheck import InputError, audit
from tests.readers.files.writers import onnx
from tests.readers.helpers import clusters
from tests.readers.objects.fits import fitted, targets

TWO, THREE = clusters(("no", "yes")), clusters((4, 1, 7))
MODELS = [
    (svm.SVC(C=0.7), TWO, {"C": 0.7}),
    (svm.SVC(C=0.7, kernel="linear"), THREE, {"C": 0.7}),
    (svm.NuSVC(kernel="poly", degree=2, coef0=1), THREE, {"nu": 0.5}),
    (svm.SVR(C=2, epsilon=0.3), targets(), {"C": 2, "epsilon": 0.3}),
    (svm.NuSVR(C=2), targets(), {"C": 2, "nu": 0.5}),
    (svm.OneClassSVM(nu=0.3), targets(), {"nu": 0.3}),
    (svm.LinearSVC(C=0.2, tol=1e-8), TWO, {"C": 0.2}),
    (svm.LinearSVC(C=0.2, tol=1e-8, fit_intercept=False), THREE, {"C": 0.2}),
    (svm.LinearSVR(C=0.2, tol=1e-8, max_iter=10**6, random_state=0), targets(), {"C": 0.2}),
    (SGDClassifier(alpha=0.1, max_iter=5000, tol=None, random_state=0), THREE, {"C": 1 / 8}),
]


@pytest.mark.sweep(one_in=3)
@pytest.mark.parametrize("scaler", [None, StandardScaler(), MinMaxScaler()], ids=str)
@pytest.mark.parametrize(
    ("model", "data", "stated"), MODELS, ids=[type(m[0]).__name__ for m in MODELS]
)
def test_a_converted_model_passes_stated_or_inferred(tmp_path, model, data, stated, scaler):
    if scaler is not None and isinstance(model, svm.LinearSVC):
        model = svm.SVC(**stated)  # skl2onnx cannot convert a LinearSVC within a pipeline
    X, y = data
    X = X if scaler is None else 3 * X + 20
    model = (model if scaler is None else make_pipeline(scaler, model)).fit(X, y)
    path = onnx(tmp_path / "m.onnx", model, X)
    assert audit(path, X, y, **stated).verdict == audit(path, X, y).verdict == "pass"


def test_a_graph_in_doubles(tmp_path):
    X, y = targets()
    path = onnx(tmp_path / "m", make_pipeline(StandardScaler(), svm.SVR()).fit(X + 5, y), X, float)
    assert audit(path, X + 5, y, C=1, epsilon=0.1).verdict == "pass"


def test_a_model_that_stopped_early_fails(tmp_path):
    assert (
        audit(onnx(tmp_path / "m", fitted(svm.SVC(max_iter=8), *TWO), TWO[0]), *TWO).verdict
        == "fail"
    )


def test_a_linear_graph_fails_only_a_problem_that_was_stated(tmp_path):
    path = onnx(tmp_path / "m", RidgeClassifier().fit(*TWO), TWO[0])
    assert audit(path, *TWO, C=1).verdict == "inconclusive"
    assert audit(path, *TWO, C=1, loss="hinge", intercept="free").verdict == "fail"


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (LogisticRegression(), "logistic regression"),
        (SGDClassifier(loss="log_loss"), "logistic regression"),
        (OneVsRestClassifier(LogisticRegression()), "logistic regression"),
        (CalibratedClassifierCV(svm.SVC()), "5 SVMs that were fitted to folds"),
        (BaggingClassifier(svm.SVC(), 3), "does not record the rows"),
        (
            VotingClassifier(
                [("svm", svm.SVC()), ("tree", DecisionTreeClassifier())], flatten_transform=False
            ),
            "combines several models",
        ),
        (DecisionTreeClassifier(), "no SVM or linear node among TreeEnsemble"),
    ],
)
def test_other_graphs_are_refused_by_name(tmp_path, model, message):
    with pytest.raises(InputError, match=message):
        audit(onnx(tmp_path / "m", model.fit(*THREE), THREE[0], np.float32), *THREE)


def test_a_step_after_a_regression_is_refused(tmp_path):
    (X, y), library = targets(), pytest.importorskip("onnx")
    model = library.load(onnx(tmp_path / "m", svm.SVR().fit(X, y), X))
    model.graph.node.append(library.helper.make_node("Neg", model.graph.node[-1].output, ["z"]))
    library.save(model, tmp_path / "m")
    with pytest.raises(InputError, match="output through Neg"):
        audit(tmp_path / "m", X, y)


@pytest.mark.parametrize(
    ("model", "attribute", "change"),
    [
        (svm.SVC(), "vectors_per_class", lambda counts: counts[:1]),
        (svm.SVC(), "support_vectors", lambda values: [np.inf, *values[1:]]),
        (svm.SVC(), "classlabels_strings", lambda labels: labels[:1]),
        (svm.LinearSVC(), "intercepts", lambda b: [b[0], b[1] + 1]),
    ],
)
def test_attributes_that_do_not_fit_are_refused(tmp_path, model, attribute, change):
    library = pytest.importorskip("onnx")
    stored = library.load(onnx(tmp_path / "m", model.fit(*TWO), TWO[0]))
    found = next(a for node in stored.graph.node for a in node.attribute if a.name == attribute)
    values = change(library.helper.get_attribute_value(found))
    found.CopyFrom(library.helper.make_attribute(attribute, values))
    library.save(stored, tmp_path / "m")
    with pytest.raises(InputError, match="is damaged"):
        audit(tmp_path / "m", *TWO)


def test_weights_in_another_file_are_not_fetched(tmp_path):
    library = pytest.importorskip("onnx")
    stored = library.load(onnx(tmp_path / "m", SGDClassifier().fit(*TWO), TWO[0]))
    for tensor in stored.graph.initializer:
        tensor.data_location = library.TensorProto.EXTERNAL
    (tmp_path / "m").write_bytes(stored.SerializeToString())
    with pytest.raises(InputError, match="weights in another file"):
        audit(tmp_path / "m", *TWO)
