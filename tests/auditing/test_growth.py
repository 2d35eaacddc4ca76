"""An audit of large data keeps little beside it, and loses nothing by that."""

import tracemalloc

import numpy as np
import pytest
from sklearn.datasets import load_iris
from sklearn.svm import SVC, LinearSVC, NuSVC

import svmcheck
from svmcheck.readers.objects import estimator


def clouds(n, d, classes):
    rng = np.random.default_rng(0)
    y = rng.integers(classes, size=n)
    return rng.normal(size=(n, d)) + 9 * np.eye(classes, d)[y], y


def peak_of(call):
    tracemalloc.start()
    try:
        return call(), tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.sweep(one_in=3)
@pytest.mark.parametrize("model", [SVC(), SVC(kernel="linear"), LinearSVC(C=1e-3)], ids=repr)
def test_a_memory_map_is_read_in_place(tmp_path, model):
    mode = "r+" if isinstance(model, SVC) else "r"
    X, y = clouds(30_000, 150, 2)
    model.fit(X, y)
    svmcheck.audit(model, X, y)  # what is imported does not count
    np.save(tmp_path / "X.npy", X)
    mapped = np.load(tmp_path / "X.npy", mmap_mode=mode)
    result, peak = peak_of(lambda: svmcheck.audit(model, mapped, y))
    assert result.verdict == "pass"
    assert peak < X.nbytes * 0.7
    assert mapped.flags.writeable == (mode == "r+")
    assert np.array_equal(mapped, X)


def test_a_large_table_is_still_searched_for_nan():
    X, y = clouds(30_000, 80, 2)
    model = LinearSVC(C=1e-3).fit(X, y)
    assert svmcheck.audit(model, X, y).verdict == "pass"
    X[29_000, 7] = np.nan
    with pytest.raises(svmcheck.InputError, match="row 29000, column 7"):
        svmcheck.audit(model, X, y)


def test_the_pairs_do_not_keep_copies_of_their_rows():
    X, y = clouds(24_000, 100, 6)
    model = SVC(kernel="linear").fit(X, y)
    result, peak = peak_of(lambda: svmcheck.audit(model, X, y))
    assert result.verdict == "pass"
    assert peak < 2 * X.nbytes  # the copies alone would be five times that


@pytest.mark.parametrize("model", [SVC(C=100, tol=1.9), NuSVC(), LinearSVC()], ids=repr)
def test_a_part_cuts_its_rows_again_when_they_are_wanted(tmp_path, model):
    X, y = load_iris(return_X_y=True)
    part = svmcheck.audit(model.fit(X, y), X, y).parts[2]
    part.save_case(tmp_path / "case")
    problem, solution = svmcheck.load_case(tmp_path / "case")
    assert np.array_equal(problem.X, X[part.rows])
    assert svmcheck.check(problem, solution).objective == pytest.approx(part.objective)


def test_a_problem_never_shares_memory_that_its_caller_can_change():
    X, y = clouds(30_000, 80, 2)
    view = X.view()
    view.flags.writeable = False  # as a data frame hands out its values
    assert not np.shares_memory(svmcheck.Problem(view, y).X, X)
    borrowed = svmcheck.audit(LinearSVC(C=1e-3).fit(X, y), X, y).repair().problem.X
    X[0, 0] = np.nan
    with pytest.raises(svmcheck.InputError, match="NaN"):
        svmcheck.Problem(borrowed, y)


@pytest.mark.parametrize("kernel", ["rbf", "linear"])
@pytest.mark.parametrize("threshold", [-0.5, 0.5])
def test_another_threshold_is_seen_on_the_few_rows_that_a_large_model_is_asked(
    monkeypatch, kernel, threshold
):
    class Moved(SVC):
        def predict(self, X):
            return 1 * (self.decision_function(X) > threshold)

    monkeypatch.setattr(estimator, "_affordable_rows", lambda model, n: 2)
    X, y = clouds(1500, 20, 2)
    X[:, :2] -= 6.5 * np.eye(2)[y]
    assert svmcheck.audit(SVC(kernel=kernel).fit(X, y), X, y).verdict == "pass"
    assert "contradicts" in svmcheck.audit(Moved(kernel=kernel).fit(X, y), X, y).summary


@pytest.mark.parametrize("threshold", [-0.5, -0.05, 0.05, 0.5])
def test_the_few_labels_that_libsvm_is_asked_show_another_threshold(threshold):
    class Moved(SVC):
        def predict(self, X):
            asked.append(len(X))
            return 1 * (self.decision_function(X) > threshold)

    X, y = clouds(300, 2, 2)
    X, asked = X - 8 * np.eye(2)[y], []
    model = Moved().fit(X, y)
    shown = estimator.Estimator(model).run(X, "classification", by_threshold=True)
    scores = model.decision_function(X) * np.sign(threshold)
    assert asked[0] <= 8
    assert shown.dissent.sum() == np.sum((scores > 0.01) & (scores < abs(threshold))) > 0
