"""LIBSVM trained as e1071 has it train: on standardised data, with factor codes for labels."""

import numpy as np
import pytest

from svmcheck import InputError, audit
from tests.readers.files.writers import run_r
from tests.readers.helpers import clusters, outcome, train
from tests.readers.objects.fits import targets


def standardised(values, path):
    centre, scale = values.mean(axis=0), values.std(axis=0, ddof=1)
    np.savetxt(path, np.column_stack([centre, scale]), "%.15g")
    return (values - centre) / scale


@pytest.mark.parametrize("levels", [("a", "b", "c"), ("c", "a", "b")])
def test_codes_and_the_scale_file(tmp_path, levels):
    X, codes = clusters((3, 1, 2))
    X, y = 5 * X + 100, np.array(levels)[codes - 1]
    train(tmp_path / "m.svm", standardised(X, tmp_path / "other"), codes)
    unscaled = audit(tmp_path / "m.svm", X, y, C=1)
    assert (*outcome(unscaled), "standardised" in unscaled.summary) == (
        "inconclusive",
        "wrong_data",
        True,
    )
    assert audit(tmp_path / "m.svm", X, y, C=1, scale_file=tmp_path / "other").verdict == "pass"
    (tmp_path / "other").rename(tmp_path / "m.scale")
    result = audit(tmp_path / "m.svm", X, y, C=1)
    assert (result.verdict, f"1 is {levels[0]!r}" in result.notes[1]) == ("pass", True)


def test_a_regression_has_its_targets_scaled_too(tmp_path):
    X, y = targets(50)
    scaled = standardised(X + 2, tmp_path / "m.scale"), standardised(y, tmp_path / "m.yscale")
    train(tmp_path / "m.svm", *scaled, "-s 3")
    assert audit(tmp_path / "m.svm", X + 2, y, C=1, epsilon=0.1).verdict == "pass"


@pytest.mark.parametrize("stated", [{}, {"C": 1, "epsilon": 0.1}], ids=str)
def test_the_targets_are_scaled_although_their_file_is_not_found(tmp_path, stated):
    X, y = targets(50)
    scaled = standardised(X + 2, tmp_path / "m.scale"), standardised(y, tmp_path / "Rdata.yscale")
    train(tmp_path / "m.svm", *scaled, "-s 3")
    result = audit(tmp_path / "m.svm", X + 2, y, **stated)
    assert (result.verdict, result.problem.epsilon) == ("pass", pytest.approx(0.1, abs=0.01))
    assert any("targets were standardised" in note for note in result.notes)
    (tmp_path / "m.scale").unlink()
    unscaled = audit(tmp_path / "m.svm", scaled[0], y, **stated)
    assert outcome(unscaled) == ("inconclusive", "wrong_data")


@pytest.mark.parametrize("text", ["1 1:0.5 2:1\n", "x\n-1 1\n1 0\n", "1 0\n", "1 2 3 4\n"])
def test_another_file_is_no_scale_file(tmp_path, text):
    X, y = clusters()
    train(tmp_path / "m", X, y)
    (tmp_path / "m.scale").write_text(text)
    assert audit(tmp_path / "m", X, y).verdict == "pass"
    with pytest.raises(InputError, match="not a scale file"):
        audit(tmp_path / "m", X, y, scale_file=tmp_path / "m.scale")


def test_levels_that_no_row_has_leave_gaps_in_the_codes(tmp_path):
    X, codes = clusters((4, 2))
    train(path := tmp_path / "m.svm", X, codes)
    result = audit(path, X, np.where(codes == 2, "b", "d"), C=1)
    assert (result.verdict, result.notes[0].endswith("2 is 'b', 4 is 'd'.")) == ("pass", True)
    with pytest.raises(InputError, match="has the labels 4 and 2"):  # as for any LIBSVM model
        audit(path, X, codes - 1)
    (tmp_path / "m.scale").touch()  # as after scale = FALSE
    assert audit(path, X, codes - 1, C=1).verdict == "pass"


def test_swapped_labels_pass_only_as_those_of_r_and_with_a_warning(tmp_path):
    X, y = clusters((1, 2))
    rows = standardised(X, tmp_path / "other")
    train(path := tmp_path / "m.svm", rows, 3 - y)
    assert outcome(audit(path, rows, y, C=1)) == ("inconclusive", "wrong_data")
    for labels, warned in ((y, True), (3 - y, False)):
        result = audit(path, X, labels, C=1, scale_file=tmp_path / "other")
        assert (result.verdict, "swapped" in "".join(result.notes)) == ("pass", warned)


@pytest.mark.parametrize(("options", "verdict"), [("", "pass"), ("-e 1.9", "fail")])
def test_the_columns_that_were_scaled_are_found(tmp_path, options, verdict):
    X, y = clusters((1, 2), d=5)
    X[:, 0], X[:, 2] = X[:, 0] > 0, X[:, 2] > 0
    rows = X.copy()
    rows[:, [1, 3]] = standardised(X[:, [1, 3]], tmp_path / "m.scale")
    train(tmp_path / "m.svm", rows, y, options)
    assert audit(tmp_path / "m.svm", X, y, C=1).verdict == verdict
    with pytest.raises(InputError, match="mean and deviation of its line 1"):
        audit(tmp_path / "m.svm", X[1:], y[1:], scale_file=tmp_path / "m.scale")


@pytest.mark.slow
def test_with_r_itself(tmp_path):
    script = """
        cars <- transform(mtcars, cyl = factor(cyl), am = factor(am + 1, levels = 3:1))
        e1071::write.svm(e1071::svm(am ~ wt + cyl + hp, cars))
        rows <- model.matrix(~ wt + cyl + hp - 1, cars)
        write.table(cbind(rows, mtcars$am + 1), "rows", row.names = FALSE, col.names = FALSE)
    """
    run_r(script, "e1071", tmp_path)
    rows = np.loadtxt(tmp_path / "rows")
    result = audit(tmp_path / "Rdata.svm", rows[:, :-1], rows[:, -1], C=1)
    assert (result.verdict, "2 is 2.0, 3 is 1.0" in "".join(result.notes)) == ("pass", True)
    assert audit(tmp_path / "Rdata.svm", rows[:, :-1], rows[:, -1], C=0.2).verdict == "fail"
