"""A right model passes on its table however that is written, or the command stops and asks."""

import io

import joblib
import numpy as np
import pandas as pd
import pytest
from scipy.io import savemat
from sklearn.compose import make_column_transformer
from sklearn.model_selection import GridSearchCV, cross_validate
from sklearn.multioutput import MultiOutputClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.svm import SVC, SVR, LinearSVC

from tests.cli.program import svmcheck, unwrapped
from tests.readers.helpers import blobs

X, y = blobs(30, labels=(0, 1))


def audited(tmp_path, model, frame, *flags):
    joblib.dump(model, tmp_path / "m")
    frame.to_csv(tmp_path / "d", index=False)
    return svmcheck("audit", tmp_path / "m", tmp_path / "d", "--allow-pickle", *flags)


def test_a_regression_whose_columns_are_years(tmp_path):
    model, frame = SVR().fit(X[:, :2], X[:, 2]), pd.DataFrame(X, columns=[2021, 2022, 2023])
    run = audited(tmp_path, model, frame, "--label", "-1")
    assert (run.returncode, "--header or --no-header" in unwrapped(run.stderr)) == (2, True)
    assert audited(tmp_path, model, frame, "--label", "2023", "--header").returncode == 0


@pytest.mark.parametrize("classes", [("0", "1"), ("false", "true")])
def test_categories_and_classes_stay_as_the_model_knows_them(tmp_path, classes):
    categories = {
        "zone": np.resize(["01", "02", "10"], len(y)),
        "open": np.resize(["TRUE", "FALSE", "FALSE", "TRUE"], len(y)),
        "member": np.resize([*classes, classes[0]], len(y)),
        "shift": np.resize([0, 0, 1, 1, 1], len(y)),
        "insured": np.resize(np.array([True, False, np.nan, True], dtype=object), len(y)),
    }
    frame, labels = pd.DataFrame(categories).assign(a=X[:, 0]), np.array(classes)[y]
    encode = make_column_transformer(
        (OneHotEncoder(handle_unknown="ignore"), list(categories)), remainder="passthrough"
    )
    model = make_pipeline(encode, LinearSVC(tol=1e-8)).fit(frame, labels)
    run = audited(tmp_path, model, frame.assign(kind=labels))
    assert run.returncode == 0, run.stdout + run.stderr


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize(("max_iter", "code"), [(-1, 0), (1, 1)])
def test_a_result_of_cross_validate_finds_its_columns(tmp_path, max_iter, code):
    frame, labels = pd.DataFrame(X, columns=list("abc")), np.array(["no", "yes"])[y]
    kept = {"return_estimator": True, "return_indices": True}
    folds = cross_validate(SVC(max_iter=max_iter), frame, labels, cv=2, **kept)
    run = audited(tmp_path, folds, frame.assign(kind=labels)[["c", "kind", "a", "b"]])
    assert run.returncode == code, run.stdout + run.stderr


def test_a_model_of_several_outputs_says_what_to_pass(tmp_path):
    frame = pd.DataFrame(X, columns=list("abc")).assign(p=y, q=1 * (X[:, 0] > 0))
    model = GridSearchCV(make_pipeline(MultiOutputClassifier(SVC())), {}, cv=2)
    model.fit(frame[list("abc")], frame[["p", "q"]])
    run = audited(tmp_path, model, frame)
    assert (run.returncode, "2 outputs. Give --label" in run.stderr) == (2, True)
    assert audited(tmp_path, model, frame, "--label", "p,q").returncode == 0


@pytest.mark.slow
def test_a_matlab_file_that_crashes_scipy(tmp_path):
    savemat(stream := io.BytesIO(), {"X": X, "y": y})
    content = bytearray(stream.getvalue())
    content[176] = 0xFF  # the type of X's entries
    (tmp_path / "d").write_bytes(content)
    run = svmcheck("loo", tmp_path / "d", fresh=True)
    assert (run.returncode, len(run.stderr.splitlines())) == (2, 1), run.stderr
