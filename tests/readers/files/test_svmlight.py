"""On the files that svm_learn wrote: see samples/README.md."""

import re
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.datasets import load_svmlight_file
from sklearn.metrics.pairwise import linear_kernel, rbf_kernel
from sklearn.svm import SVC, SVR

from svmcheck import InputError, Kernel, audit
from tests.readers.helpers import outcome, read_data

SAMPLES = Path(__file__).with_name("samples")


def rows_of(name):
    X, y = load_svmlight_file(SAMPLES / f"{name}.txt")
    return X.toarray(), y


CLASSES, VALUES = rows_of("classes"), rows_of("values")
X, y = CLASSES


@pytest.mark.parametrize(
    ("name", "data", "stated", "kernel"),
    [
        ("poly", CLASSES, {"C": 0.1}, Kernel("poly", degree=2, gamma=0.5, coef0=2)),
        ("rbf_ratio", CLASSES, {"C": 1, "class_weight": {1: 2}}, Kernel("rbf", gamma=0.3)),
        ("no_intercept", CLASSES, {"C": 1}, Kernel()),
        ("no_tube", VALUES, {"C": 1, "epsilon": 0}, Kernel()),
    ],
)
def test_a_sound_model_passes_for_its_own_problem_only(name, data, stated, kernel):
    path = SAMPLES / f"{name}.light"
    assert audit(path, *data).verdict == "pass"
    result = audit(path, *data, **stated)
    assert (result.verdict, Kernel(**result.problem.kernel)) == ("pass", kernel)
    wrong = stated | {"C": 3 * stated["C"], "sample_weight": np.ones(30)}
    assert audit(path, *data, **wrong).verdict == "fail"


def test_the_sigmoid_meets_its_conditions():
    result = audit(SAMPLES / "sigmoid.light", X, y, C=0.5)
    assert (result.cause, result.kkt_violation < 2e-3) == ("indefinite_kernel", True)


@pytest.mark.parametrize(
    ("name", "data", "kind", "printed"),
    [("default", "classes", "classification", 0.2196), ("tube", "values", "regression", 0.7717)],
)
def test_the_default_cost_is_the_one_that_it_prints(name, data, kind, printed):
    rows = read_data(SAMPLES / f"{data}.txt", kind="regression")
    result = audit(SAMPLES / f"{name}.light", rows, rows.y)
    (C,) = map(float, re.findall(r"default C here is (\S+)\.", "\n".join(result.notes)))
    assert (result.verdict, result.problem.kind, round(C, 4)) == ("pass", kind, printed)
    assert audit(SAMPLES / f"{name}.light", rows, rows.y, C=C).verdict == "pass"


@pytest.mark.parametrize(
    ("name", "data", "best", "kernel"),
    [
        ("early", CLASSES, SVC(C=5, gamma=0.3, tol=1e-9), lambda A, B: rbf_kernel(A, B, 0.3)),
        ("tube_early", VALUES, SVR(kernel="linear", tol=1e-9), linear_kernel),
    ],
)
def test_one_that_stopped_early_fails_and_is_written_back(tmp_path, name, data, best, kernel):
    stated = {"C": best.C} | ({"epsilon": 0.1} if data is VALUES else {})
    result = audit(SAMPLES / f"{name}.light", *data, X_test=X + 0.5, **stated)
    assert (*outcome(result), "-e " in result.remedy) == ("fail", "not_converged", True)
    assert result.impact.rows == 30
    result.repair().save_model(tmp_path / "new")
    *header, body = (tmp_path / "new").read_text().split("\n", 11)
    (tmp_path / "vectors").write_text(body)
    vectors, c = load_svmlight_file(tmp_path / "vectors", zero_based=False)
    count, threshold = (float(line.split()[0]) for line in header[-2:])
    assert (header[:9], count) == (
        (SAMPLES / f"{name}.light").read_text().split("\n")[:9],
        len(c) + 1,
    )
    scores = getattr(best.fit(*data), "decision_function", best.predict)(X)
    assert_allclose(kernel(X, vectors) @ c - threshold, scores, atol=1e-4)


def test_a_ranking_is_not_failed_as_a_classifier():
    result = audit(SAMPLES / "ranking.light", X, y)
    assert (result.verdict, any("-z p" in note for note in result.notes)) == ("inconclusive", True)


@pytest.mark.parametrize(
    ("name", "labels", "message"),
    [
        ("default", np.where(np.arange(30) < 5, 0, y), "transductive"),
        ("default", 1 * (y > 0), "had the label −1"),
        ("ranking", np.arange(30) % 4 + 1, "ranking"),
        ("default", np.where(y > 0, "yes", "no"), "labels are numbers"),
        ("tube_ratio", VALUES[1], "one cost above its tube"),
    ],
)
def test_other_problems_are_refused_by_name(name, labels, message):
    with pytest.raises(InputError, match=message):
        audit(SAMPLES / f"{name}.light", X, labels)


def test_labels_count_by_their_sign_and_other_data_is_noticed():
    path = SAMPLES / "default.light"
    assert audit(path, X, np.where(y > 0, 3, -2)).verdict == "pass"
    for data in ((X, -y), (X[1:], y[1:]), (X[:15], y[:15]), (2 * X, y)):
        assert outcome(audit(path, *data)) == ("inconclusive", "wrong_data")


@pytest.mark.parametrize(
    ("pattern", "replacement", "message"),
    [
        (r"0( # kernel type)", r"4\1", "only 0 to 3 are built in"),
        (r"\S+( # threshold)", r"0,5\1", "line 11: '0,5' is not a number"),
        (r"(?s)\d+( # number of support.*?y\)\n).*", r"2\g<1>1 1:2 #\n", "SVMrank"),
        (r"1:\S+", "1:1e300", "too large"),
    ],
)
def test_damage_is_named(tmp_path, pattern, replacement, message):
    (tmp_path / "m").write_text(
        re.sub(pattern, replacement, (SAMPLES / "default.light").read_text())
    )
    with pytest.raises(InputError, match=message):
        audit(tmp_path / "m", X, y)


def test_it_is_whole_only_from_its_last_comment(tmp_path):
    text = (SAMPLES / "default.light").read_text()
    for size in (
        *range(len("SVM-light"), len(text) - 99, 7),
        *range(len(text) - 99, len(text) - 1),
    ):
        (tmp_path / "m").write_text(text[:size])
        with pytest.raises(InputError, match="truncated"):
            audit(tmp_path / "m", X, y)
    (tmp_path / "m").write_text(text[:-1])
    assert audit(tmp_path / "m", X, y).verdict == "pass"


def test_an_inferred_epsilon_does_not_fail_what_the_true_one_passes():
    path, known = SAMPLES / "narrow_tube.light", {"C": 10, "sample_weight": np.ones(30)}
    assert audit(path, *VALUES, epsilon=0.05, **known).verdict == "pass"
    result = audit(path, *VALUES, **known)
    assert (result.verdict, result.problem.epsilon) == ("pass", pytest.approx(0.05, abs=1e-3))
    assert audit(path, *VALUES, epsilon=0.06, **known).verdict == "fail"
