"""Inputs that cannot be audited, each refused with its cause."""

import copy

import duckdb
import numpy as np
import pandas as pd
import pytest
from sklearn.calibration import CalibratedClassifierCV
from sklearn.multiclass import OneVsRestClassifier
from sklearn.svm import SVC, SVR, LinearSVC

from svmcheck import InputError, Solution, audit
from tests.readers.helpers import blobs, read_data

X, y = blobs(20, labels=(0, 1))


def altered(model, **attributes):
    vars(changed := copy.copy(model.fit(X, y))).update(attributes)
    return changed


class TwoScores(SVC):
    def decision_function(self, X):
        return np.zeros((len(X), 2))


class ShapeFixedByFit(SVC):
    """As scikit-learn-intelex 2025.7 is, which also keeps its class weights in `shape_fit_`."""

    def fit(self, X, y):
        self.inner_ = SVC(decision_function_shape=self.decision_function_shape).fit(X, y)
        super().fit(X, y)
        self.shape_fit_ = self.class_weight_
        return self

    def decision_function(self, X):
        return self.inner_.decision_function(X)

    def predict(self, X):
        return self.inner_.predict(X)


@pytest.mark.parametrize("classes", [3, 4])
def test_votes_are_not_taken_for_the_scores_of_pairs(classes):
    labels = np.arange(len(y)) % classes
    with pytest.raises(InputError, match="decision_function_shape='ovo'"):
        audit(ShapeFixedByFit().fit(X, labels), X, labels)
    mended = ShapeFixedByFit(decision_function_shape="ovo").fit(X, labels)
    assert audit(mended, X, labels).verdict == "pass"


@pytest.mark.parametrize(
    ("model", "arguments", "words"),
    [
        (lambda: Solution(w=[1, 2, 3]), {}, "svmcheck.check"),
        (lambda: SVC().fit(X, y), {"scale_file": "scale"}, "only with a LIBSVM model"),
        (lambda: SVC().fit(X, y), {"y": None}, "y is missing"),
        (lambda: SVC().fit(X, y), {"sample_weight": 0 * y}, "0 on every row"),
        (lambda: SVR().fit(X, y), {"y": y[1:]}, "19 targets, but X has 20"),
        (lambda: SVR().fit(X, y), {"class_weight": {0: 2}}, "only to classification"),
        (lambda: TwoScores().fit(X, y), {}, r"values of shape \(20, 2\)"),
        (lambda: altered(LinearSVC(), coef_=np.ones((2, 3))), {}, "altered after fitting"),
        (lambda: altered(CalibratedClassifierCV(SVC(), cv=2), cv=3), {}, "drawn again"),
        (lambda: OneVsRestClassifier(SVC()).fit(X, y), {"y": y + 5}, "has the labels 0 and 1"),
    ],
)
def test_a_model_with_its_arguments(model, arguments, words):
    with pytest.raises(InputError, match=words):
        audit(model(), X, **{"y": y} | arguments)


LINEAR = "solver_type L2R_L2LOSS_SVC\nnr_class 2\nlabel 1 0\nnr_feature {}\nbias {}\nw\n{}"


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("RDX3\nX\n", "is an R object"),
        (LINEAR.format(3, "nan", "1\n2\n3\n"), "bias must be finite"),
        (LINEAR.format(2, -1, "1\n2\n"), "3 features, but the model was trained on 2"),
    ],
    ids=["R", "bias", "width"],
)
def test_a_model_file(tmp_path, content, words):
    (tmp_path / "model").write_text(content)
    with pytest.raises(InputError, match=words):
        audit(tmp_path / "model", X, y)


@pytest.mark.parametrize(
    ("content", "wanted", "words"),
    [
        (",,\n,,\n", {}, "every cell is empty"),
        ("1 1:2\n-1 1:3\n", {"label": "y"}, "whose label comes first"),
        ("a,y\n1,0\n2,1\n", {"names": ("A",)}, "with the columns 'A', but .* has 'a', 'y'"),
        ("y,w\n0,1\n1,2\n", {"label": "y", "weights": "w"}, "no column of features"),
        ("1.5,2.5,3.5\n1.25,2x,3.25\n0.5,0.25,7.5\n", {}, "'2x', and that is not a number"),
    ],
    ids=["empty", "label", "names", "no features", "stray word"],
)
def test_a_data_file(tmp_path, content, wanted, words):
    (tmp_path / "data").write_text(content)
    with pytest.raises(InputError, match=words):
        read_data(tmp_path / "data", **wanted)


def test_parquet_without_rows(tmp_path):
    duckdb.from_df(pd.DataFrame({"a": [1.0]})[:0]).write_parquet(str(tmp_path / "data"))
    with pytest.raises(InputError, match="has no rows"):
        read_data(tmp_path / "data")


def test_a_column_that_the_model_needs(tmp_path):
    frame = pd.DataFrame(X, columns=["a", "b", "c"])
    frame[["a", "b"]].assign(y=y).to_csv(tmp_path / "data", index=False)
    data = read_data(tmp_path / "data", names=tuple(frame))
    with pytest.raises(InputError, match="column 'c', which the data lacks"):
        audit(SVC().fit(frame, y), data, y)


def test_what_a_result_cannot_do(tmp_path):
    three = audit(SVC().fit(X, np.arange(20) % 3), X, np.arange(20) % 3)
    with pytest.raises(InputError, match="one of the parts"):
        three.save_case(tmp_path / "case")
    with pytest.raises(InputError, match="no class to prove"):
        audit(SVR().fit(X, y), X, y).proven_predictions(X)
