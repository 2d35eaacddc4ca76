"""The range file of svm-scale, from the real program where it is installed."""

import subprocess

import numpy as np
import pytest
from scipy import sparse
from sklearn.datasets import load_svmlight_file
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVC

from svmcheck import InputError, audit
from tests.readers.files.writers import program
from tests.readers.helpers import as_dicts, blobs, outcome, train, write_data

RAW, y = blobs(60)
# Constant columns are left out, zeros are scaled too, and k/128 ties in the sixth digit.
X = np.column_stack([np.full(60, 7), 40 * abs(RAW), np.linspace(0, 256, 60).round(), np.ones(60)])
TARGETS = 100 + 30 * RAW[:, 0] + 9 * y


def by_program(folder, labels, lower, targets):
    data = write_data(folder / "m", as_dicts(X), labels)
    options = ["-l", str(lower), *(["-y", *map(str, targets)] if targets else [])]
    command = [program("svm-scale"), *options, "-s", folder / "m.range", data]
    (folder / "m.scale").write_bytes(
        subprocess.run(command, capture_output=True, check=True).stdout
    )
    rows, labels = load_svmlight_file(folder / "m.scale", zero_based=False)
    return rows.toarray(), labels


def by_scikit_learn(folder, labels, lower, targets):
    lines = ["x", f"{lower} 1"]
    lines += [f"{k} {x.min():.17g} {x.max():.17g}" for k, x in enumerate(X.T, 1) if np.ptp(x)]
    if targets:
        lines[:0] = ["y", f"{targets[0]} {targets[1]}", f"{labels.min()} {labels.max()}"]
        labels = np.interp(labels, (labels.min(), labels.max()), targets)
    (folder / "m.range").write_text("\n".join(lines))
    rows = MinMaxScaler((lower, 1)).fit_transform(X) * (np.ptp(X, axis=0) > 0)
    return np.char.mod("%g", rows).astype(float), labels


each_maker = pytest.mark.parametrize("scaled", [by_program, by_scikit_learn])


@each_maker
@pytest.mark.parametrize("lower", [-1, 0])
@pytest.mark.parametrize("table", [np.array, sparse.csr_array])
def test_the_range_file_beside_a_model_is_applied(tmp_path, scaled, lower, table):
    rows, _ = scaled(tmp_path, y, lower, None)
    train(path := tmp_path / "m.model", rows, y, "-c 8 -g 0.5")
    assert audit(path, table(X), y, C=8).verdict == "pass"
    train(path, rows, y, "-c 8 -g 0.5 -e 1.9")
    result = audit(path, table(X), y, C=8, X_test=table(X), y_test=y)
    assert outcome(result) == ("fail", "not_converged")
    assert result.impact.optimal_score == SVC(C=8, gamma=0.5, tol=1e-9).fit(rows, y).score(rows, y)
    result.repair().save_model(tmp_path / "new")
    assert audit(tmp_path / "new", rows, y, C=8).verdict == "pass"


@each_maker
@pytest.mark.parametrize(
    ("labels", "options", "stated"), [(TARGETS, "-s 3", {"epsilon": 0.1}), (y + 5, "", {})]
)
def test_its_labels_may_be_scaled_too(tmp_path, scaled, labels, options, stated):
    train(tmp_path / "other", *scaled(tmp_path, labels, -1, (-1, 1)), options)
    stated |= {"C": 1, "scale_file": tmp_path / "m.range"}
    assert audit(tmp_path / "other", X, labels, **stated).verdict == "pass"
    assert audit(tmp_path / "other", X, labels[::-1], **stated).verdict != "pass"


def test_wrong_data_is_explained_under_the_scaling_that_fits(tmp_path):
    rows, _ = by_scikit_learn(tmp_path, y, -1, None)
    train(path := tmp_path / "m.model", rows, y)
    assert "the labels differ" in audit(path, X, y.min() + y.max() - y).summary
    twice = audit(path, rows, y, scale_file=tmp_path / "m.range")
    assert outcome(twice) == ("inconclusive", "wrong_data")
    assert "the scaled rows with none" in str(twice)


def test_all_digits_as_java_prints_them(tmp_path):
    (tmp_path / "m.range").write_text("x\n-1.0 1.0\n1 -4 4\n2 -4 4\n3 -4 4\n")
    train(tmp_path / "m.model", RAW / 4, y)
    assert audit(tmp_path / "m.model", RAW, y, C=1).verdict == "pass"


@pytest.mark.parametrize(
    "text", ["x\n-1 1\n0.5 0 1", "x\n-1\n1 0 1", "x\n-1 1\n1 nan 1", "y\n0 0\n1 2\nx\n-1 1\n"]
)
def test_a_damaged_range_file_is_named(tmp_path, text):
    train(tmp_path / "m", RAW, y)
    (tmp_path / "range").write_text(text)
    with pytest.raises(InputError, match="not a scale file"):
        audit(tmp_path / "m", RAW, y, scale_file=tmp_path / "range")
