"""Every output of a graph is held to the function of its SVM."""

import os

import numpy as np
import pytest
from sklearn import svm
from sklearn.calibration import CalibratedClassifierCV
from sklearn.linear_model import SGDClassifier
from sklearn.multiclass import OneVsOneClassifier, OneVsRestClassifier

from svmcheck import InputError, audit
from svmcheck.readers.onnx import outputs
from tests.readers.files.writers import onnx
from tests.readers.helpers import blobs, clusters
from tests.readers.objects.fits import targets

library, runtime = pytest.importorskip("onnx"), pytest.importorskip("onnxruntime")
TWO, THREE = clusters((0, 1)), clusters((0, 1, 2))
pytestmark = pytest.mark.filterwarnings("ignore:.*probability:FutureWarning")


@pytest.fixture
def path(tmp_path):
    return tmp_path / "m.onnx"


def first_output(path, X):
    return runtime.InferenceSession(path).run(None, {"X": X.astype(np.float32)})[0].ravel()


def edited(path, change):
    model = library.load(path)
    change(model.graph)
    library.save(model, path)
    return path


def negated(output):
    def change(graph):
        graph.node.append(library.helper.make_node("Neg", [graph.output[output].name], ["minus"]))
        graph.output[output].name = "minus"

    return change


def test_scores_against_the_rest_may_be_divided_by_their_norm(path):
    """As in the files of skl2onnx 1.19, whichever version is installed."""

    def normalised(graph):
        (last,) = (node for node in graph.node if node.op_type in ("Div", "LpNormalization"))
        last.CopyFrom(library.helper.make_node("LpNormalization", last.input[:1], last.output, p=1))

    model = OneVsRestClassifier(svm.LinearSVC(tol=1e-8)).fit(*THREE)
    stated = {"C": 1, "loss": "squared_hinge", "intercept": "penalized", "intercept_scaling": 1}
    onnx(path, model, THREE[0], zipmap=False)
    assert audit(edited(path, normalised), *THREE, **stated)
    assert audit(edited(path, negated(1)), *THREE, **stated).verdict == "fail"


def test_a_converters_own_graph_fails_if_its_labels_are_wrong(path):
    model = OneVsRestClassifier(svm.SVC()).fit(*TWO)
    onnx(path, model, TWO[0], zipmap=False)
    right = (first_output(path, TWO[0]) == model.predict(TWO[0])).all()  # not in skl2onnx 1.20
    assert audit(path, *TWO, C=1).verdict == ("pass" if right else "fail")


@pytest.mark.parametrize(
    ("model", "data", "output"),
    [
        *((svm.LinearSVC(tol=1e-8), data, output) for data in (TWO, THREE) for output in (0, 1)),
        *((svm.SVC(), THREE, output) for output in (0, 1)),
        (svm.SVC(), TWO, 0),  # its scores come with either sign
    ],
)
def test_a_classifier_with_one_output_changed(path, model, data, output):
    options = {"zipmap": False} if isinstance(model, svm.SVC) else {}
    assert audit(onnx(path, model.fit(*data), data[0], **options), *data, C=1).verdict == "pass"
    result = audit(edited(path, negated(output)), *data, C=1)
    assert (result.verdict, "'minus' contradicts" in result.summary) == ("fail", True)
    assert not any(part.proven_predictions(data[0]).any() for part in result.parts or [result])


@pytest.mark.parametrize(
    "model", [svm.SVR(), svm.LinearSVR(max_iter=10**6, random_state=0)], ids=str
)
def test_a_regression_whose_values_are_cut_to_whole_numbers(path, model):
    def through_integers(graph):
        for source, name, kind in (graph.output[0].name, "whole", 7), ("whole", "again", 1):
            graph.node.append(library.helper.make_node("Cast", [source], [name], to=kind))
        graph.output[0].name = "again"

    X, y = targets()
    assert audit(onnx(path, model.fit(X, y), X), X, y, C=1).verdict == "pass"
    assert audit(edited(path, through_integers), X, y, C=1).verdict == "fail"


@pytest.mark.parametrize("data", [TWO, THREE], ids=["two", "three"])
@pytest.mark.parametrize("zipmap", [False, True])
def test_the_operators_own_probabilities(path, data, zipmap):
    if "probability" not in svm.SVC().get_params():
        pytest.skip("This scikit-learn's SVC gives no probabilities.")
    model = svm.SVC(probability=True, random_state=0).fit(*data)
    assert audit(onnx(path, model, data[0], zipmap=zipmap), *data, C=1).verdict == "pass"


@pytest.mark.parametrize("data", [TWO, THREE], ids=["two", "three"])
@pytest.mark.parametrize("inner", [svm.SVC(), svm.LinearSVC(tol=1e-8)], ids=str)
def test_a_calibration_is_confirmed_only_if_it_rises_with_the_scores(path, inner, data):
    model = CalibratedClassifierCV(inner, ensemble=False).fit(*data)
    assert audit(onnx(path, model, data[0]), *data, C=1).verdict == "pass"
    model.calibrated_classifiers_[0].calibrators[0].a_ *= -1
    assert audit(onnx(path, model, data[0]), *data, C=1).verdict == "inconclusive"


def with_batch(rows):
    def change(graph):
        graph.input[0].type.tensor_type.shape.dim[0].dim_value = rows

    return change


def with_unknown_node(graph):
    graph.node.append(library.helper.make_node("Unheard", [graph.output[0].name], ["z"]))


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (with_unknown_node, "does not run"),
        (with_batch(10**9), "only batches"),
        (lambda graph: graph.ClearField("output"), "no output"),
    ],
)
def test_a_graph_that_cannot_be_run_is_no_pass(path, change, words):
    result = audit(edited(onnx(path, svm.SVC().fit(*TWO), TWO[0]), change), *TWO, C=1)
    assert (result.verdict, words in result.summary) == ("inconclusive", True)


def test_a_graph_that_takes_a_fixed_number_of_rows(path):
    onnx(path, svm.SVC().fit(*TWO), TWO[0])
    assert audit(edited(path, with_batch(7)), *TWO, C=1).verdict == "pass"


def test_a_large_regression_in_doubles_is_not_interpreted(path, monkeypatch):
    monkeypatch.setattr(outputs, "INTERPRETED_KERNEL_VALUES", 100)
    X, y = targets()
    result = audit(onnx(path, svm.SVR().fit(X, y), X, float), X, y)
    assert (result.verdict, "too large" in result.summary) == ("inconclusive", True)


def test_a_graph_with_a_loop_is_not_run(path):
    def with_loop(graph):
        body = library.helper.make_graph([], "body", [], [])
        graph.node.append(library.helper.make_node("Loop", ["", ""], ["z"], body=body))

    with pytest.raises(InputError, match="has a loop"):
        audit(edited(onnx(path, SGDClassifier().fit(*TWO), TWO[0]), with_loop), *TWO)


def test_the_runtime_is_told_to_report_to_nobody(path, monkeypatch):
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY")  # it has been loaded with that set
    audit(onnx(path, svm.SVC().fit(*TWO), TWO[0]), *TWO)
    assert os.environ["ORT_DISABLE_TELEMETRY"] == "1"


def test_the_votes_of_two_classes_one_against_one(path):
    model = OneVsOneClassifier(svm.SVC()).fit(*TWO)
    onnx(path, model, TWO[0])
    assert np.array_equal(first_output(path, TWO[0]), model.predict(TWO[0]))
    assert audit(path, *TWO, C=1).verdict == "pass"


def test_no_row_is_proven_whose_label_the_calibration_has_moved(path):
    X, y = blobs(120)
    rows = 2 * np.random.default_rng(0).normal(size=(2000, X.shape[1]))
    inner = svm.SVC(class_weight={1: 8}, tol=1e-9)
    onnx(path, CalibratedClassifierCV(inner, ensemble=False).fit(X, y), X)
    moved = first_output(path, rows) != inner.fit(X, y).predict(rows)
    proven = audit(path, X, y, C=1, class_weight={1: 8}).proven_predictions(rows)
    assert moved.any()
    assert proven.any()
    assert not (proven & moved).any()
