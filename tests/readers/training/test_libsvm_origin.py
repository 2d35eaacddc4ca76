"""ThunderSVM's files, and LIBSVM's without their last newline."""

from contextlib import suppress

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.svm import SVC

from svmcheck import InputError, audit
from tests.readers.files.test_svmlight import SAMPLES, X, y
from tests.readers.helpers import as_dicts, blobs, outcome, train


def test_thundersvm():
    assert audit(SAMPLES / "linear.thunder", X, y, C=1).verdict == "pass"
    assert outcome(audit(SAMPLES / "early.thunder", X, y, C=5)) == ("fail", "not_converged")


def test_features_that_went_through_float32_are_matched(tmp_path):
    rows, labels = blobs(200, 40)
    train(tmp_path / "m", rows.astype(np.float32).astype(float), labels, "-g 0.5")
    result = audit(tmp_path / "m", rows, labels, C=1)
    assert (result.verdict, "float32" in result.notes[0]) == ("pass", True)
    assert audit(tmp_path / "m", rows * (1 + 1e-6), labels).cause == "wrong_data"


def test_the_repair_leaves_no_stale_w(tmp_path):
    text = (SAMPLES / "linear.thunder").read_text()
    (tmp_path / "m").write_text(text.replace("SV \n", "coef \n9 9 9 \nSV \n"))
    assert audit(tmp_path / "m", X, y, C=1).verdict == "pass"
    audit(tmp_path / "m", X, y, C=0.1).repair().save_model(tmp_path / "new")
    line = (tmp_path / "new").read_text().partition("coef \n")[2].partition("\n")[0]
    w = SVC(kernel="linear", C=0.1, tol=1e-9).fit(X, y).coef_[0]
    assert ("label -1 1" in text, line.count(" ")) == (True, 3)
    assert_allclose(np.array(line.split(), dtype=float), -w, atol=1e-5)


@pytest.mark.parametrize(("options", "verdict"), [("", "pass"), ("-e 1.5", "fail")])
@pytest.mark.parametrize("end", ["", " "])
def test_a_whole_model_needs_no_last_newline(tmp_path, options, verdict, end):
    train(path := tmp_path / "m", X, y, options)
    path.write_text(path.read_text().rstrip() + end)
    assert audit(path, X, y, C=1).verdict == verdict


@pytest.mark.parametrize("seed", range(4))
def test_a_cut_that_leaves_another_row_is_not_judged(tmp_path, seed):
    """Every start of a line of these rows is itself a row."""
    grid = np.array(np.meshgrid(*[[0, 1, 12, 1.2]] * 2, [0, 1])).reshape(3, -1).T
    rng = np.random.default_rng(seed)
    rows, labels = np.tile(grid, (2, 1)), np.repeat([1, -1], len(grid))
    order = rng.permutation(len(rows))[4:]
    rows, labels = rows[order], labels[order]
    train(path := tmp_path / "m", rows, labels)
    text = path.read_text()
    assert audit(path, rows, labels, C=1).verdict == "pass"
    for size in range(text.rindex("\n", 0, -1), len(text.rstrip())):
        path.write_text(text[:size])
        with pytest.raises(InputError, match="truncated"):
            audit(path, rows, labels, C=1)


def test_no_cut_of_a_last_line_fails_a_sound_model(tmp_path):
    train(path := tmp_path / "m", as_dicts(np.round(X, 1)), y)
    text, verdicts = path.read_text(), set()
    for size in range(text.rindex("\n", 0, -1), len(text)):
        path.write_text(text[:size])
        with suppress(InputError):
            verdicts.add((text[size:].strip(), audit(path, np.round(X, 1), y, C=1).verdict))
    assert verdicts == {("", "pass")}
