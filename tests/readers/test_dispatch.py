import gzip
import pickle
import subprocess
import sys

import joblib
import pytest
from sklearn.linear_model import LogisticRegression, RidgeClassifier, SGDClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC, LinearSVC
from sklearn.tree import DecisionTreeClassifier

from svmcheck import InputError
from svmcheck.readers.reading import Settings
from tests.readers.helpers import blobs, read_model, train

X, y = blobs()


def assert_refused(model, message):
    with pytest.raises(InputError, match=message):
        read_model(model, X, y, Settings(C=1))


def test_what_is_not_a_fitted_svc():
    assert_refused(SVC(), "not fitted")
    assert_refused(SVC, "the class SVC, not a fitted model")
    assert_refused(None, "NoneType")
    assert_refused(X, "ndarray")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (pickle.dumps(SVC()), "pickle.*runs code.*--allow-pickle"),
        (pickle.dumps(SVC(), protocol=0), "pickle.*runs code"),
        (gzip.compress(b"svm_type c_svc\n", mtime=0)[:-3], "cannot be unpacked"),
        (b"solver_type L2R_LR\nnr_class 2\nw\n", "L2R_LR, is logistic regression"),
        (b'{"X": []}', "svmcheck check"),
        (b"+1 1:0.5\n", "data file.*model first"),
        (b" \n", "is empty"),
        (b"\n\nhello\n", "line 3: 'hello' does not start a LIBSVM, "),
        (b"\x81\x00", "not UTF-8"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_other_files_are_refused_by_name(tmp_path, content, message):
    (tmp_path / "m").write_bytes(content)
    assert_refused(str(tmp_path / "m"), message)


def test_a_joblib_file_is_refused(tmp_path):
    joblib.dump(SVC().fit(X, y), tmp_path / "m")
    assert_refused(tmp_path / "m", "joblib")


def test_a_path_that_is_no_file(tmp_path):
    assert_refused(tmp_path / "absent", "Cannot read .*absent")
    assert_refused(tmp_path, "Cannot read")


def test_importing_the_adapters_does_not_load_scikit_learn():
    code = "import sys, svmcheck.readers.dispatch; print('sklearn' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (LogisticRegression(), "is logistic regression"),
        (make_pipeline(LogisticRegression()), "is logistic regression"),
        (SGDClassifier(loss="log_loss"), "is logistic regression"),
        (SGDClassifier(loss="modified_huber"), "the modified_huber loss"),
        (SGDClassifier(penalty="elasticnet"), "an L1 penalty"),
        (SGDClassifier(penalty=None), "no penalty"),
        (SGDClassifier(early_stopping=True), "training data is unknown"),
        (LinearSVC(penalty="l1"), "an L1 penalty"),
        (LinearSVC(multi_class="crammer_singer"), "Crammer-Singer"),
        (RidgeClassifier(), "ridge regression"),
        (DecisionTreeClassifier(), "type DecisionTreeClassifier"),
        (GridSearchCV(SVC(), {"C": [1]}, cv=2, refit=False), "refit=False"),
    ],
)
def test_other_problems_are_refused_by_name(model, message):
    assert_refused(model.fit(X, y), message)


def test_a_libsvm_model_of_one_label_is_refused(tmp_path):
    train(tmp_path / "m", X, abs(y))
    assert_refused(tmp_path / "m", "line 4: this model lacks a second class")
