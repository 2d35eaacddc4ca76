import numpy as np
import pytest
from scipy import sparse
from sklearn.preprocessing import minmax_scale, scale
from sklearn.svm import SVC, LinearSVC

from svmcheck import InputError, audit, load_result
from svmcheck.report.saved import page_of
from tests.readers.helpers import as_dicts, blobs, outcome, read_data, train, write_data

X, y = blobs(80, 5)
RAW = X * [1, 10, 100, 5, 2] + 30

CHANGES = {
    "standardised": (scale(RAW), RAW, y, "once standardised"),
    "unit range": (minmax_scale(RAW), RAW, y, r"once scaled to [0, 1]"),
    "scaled afterwards": (RAW, scale(RAW), y, "different scaling"),
    "rounded": (X, X.round(3), y, "rounded"),
    "subset": (X, X[:50], y[:50], "subset"),
    "shifted": (X, np.column_stack([np.zeros(80), X[:, :-1]]), y, "shifted by 1"),
    "reordered": (X, X[:, [3, 1, 4, 0, 2]], y, "reordered"),
    "labels": (X, X, -y, "labels differ"),
    "other rows": (X, blobs(80, 5, seed=1)[0], y, "other data"),
}


@pytest.mark.parametrize("table", [np.array, sparse.csr_array])
@pytest.mark.parametrize("saved", [False, True], ids=["SVC", "LIBSVM"])
@pytest.mark.parametrize("change", CHANGES)
def test_what_became_of_the_data_is_said(tmp_path, change, saved, table):
    trained_on, given, labels, words = CHANGES[change]
    if saved:
        train(tmp_path / "m", trained_on, y)
    result = audit(tmp_path / "m" if saved else SVC().fit(trained_on, y), table(given), labels)
    assert outcome(result) == ("inconclusive", "wrong_data")
    assert words in result.diagnosis


@pytest.mark.parametrize(("trained_from", "given_from"), [(0, 1), (1, 0), (1, 2), (2, 1)])
def test_shifted_indices(tmp_path, trained_from, given_from):
    train(tmp_path / "m", as_dicts(X, trained_from), y)
    data = read_data(write_data(tmp_path / "data", as_dicts(X, given_from), y))
    assert "shifted by 1" in audit(tmp_path / "m", data, data.y).diagnosis


@pytest.mark.parametrize("first", [0, 1])
@pytest.mark.parametrize("model", [SVC(), LinearSVC(tol=1e-8)])
def test_a_sparse_file_whose_outer_columns_are_empty(tmp_path, model, first):
    padded = np.pad(X, ((0, 0), (1, 1)))
    data = read_data(write_data(tmp_path / "data", as_dicts(X, first + 1), y))
    assert audit(model.fit(padded, y), data, data.y).verdict == "pass"


def test_the_result_is_a_whole_one(tmp_path):
    result = audit(SVC().fit(X, y), 2 * X, y)
    (tmp_path / "result.json").write_text(result.to_json(), encoding="utf-8")
    assert "wrong_data" in page_of(load_result(tmp_path / "result.json"))
    with pytest.raises(InputError, match="no case to save"):
        result.save_case(tmp_path / "case.json")
