"""Models of the real libraries, held to the problem that was posed and not to their own."""

import subprocess
from pathlib import Path

import joblib
import numpy as np
import pytest
from sklearn.datasets import dump_svmlight_file, load_svmlight_file
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, SVR

from svmcheck import InputError, Kernel, Problem, check
from svmcheck.model.problem import changed
from tests.readers.files import writers

rng = np.random.default_rng(0)
X = rng.integers(-8, 9, (14, 2)) / 4
y = np.where(X[:, 0] + rng.normal(size=14) > 0, 1, -1)
RBF = Kernel("rbf", gamma=0.5)
POSED = Problem(X, y, C=2, kernel=RBF)


@pytest.fixture
def train(tmp_path):
    def run(options, X=X, y=y, program="svm-train", zero_based=False):
        dump_svmlight_file(X, y, str(tmp_path / "data"), zero_based=zero_based)
        words = [writers.program(program), "-q", "-e", "1e-8", *options.split(), "data", "model"]
        subprocess.run(words, cwd=tmp_path, check=True, capture_output=True)
        return tmp_path / "model"

    return run


@pytest.mark.parametrize(
    ("options", "right", "wrong"),
    [
        ("-s 0 -c 2", {"C": 2}, {"C": 1}),
        ("-s 1 -n 0.4", {"nu": 0.4}, {"nu": 0.6}),
        ("-s 2 -n 0.4", {"kind": "one_class", "nu": 0.4}, {"nu": 0.6}),
        ("-s 3 -p 0.2", {"kind": "regression", "epsilon": 0.2}, {"epsilon": 0.4}),
        ("-s 4 -n 0.4", {"kind": "regression", "nu": 0.4}, {"nu": 0.7}),
        ("-s 0", {}, {"sample_weight": 2 + y}),
    ],
)
def test_a_file_of_each_kind_passes_only_for_what_was_posed(train, options, right, wrong):
    path, problem = train(f"{options} -g 0.5"), Problem(X, y, kernel=RBF, **right)
    assert check(problem, str(path)).verdict == "pass"
    assert check(changed(problem, **wrong), path).verdict == "fail"


def test_right_multipliers_under_another_kernel_fail(train):
    """By symmetry both kernels have α = C and b = 0, so only the file's own scores can tell."""
    rows, labels = np.array([[-1.0], [1.0]]), np.array([-1, 1])
    problem = Problem(rows, labels, C=0.5, kernel=RBF)
    assert check(problem, train("-c 0.5 -g 0.5", rows, labels)).verdict == "pass"
    assert check(problem, train("-c 0.5 -g 0.05", rows, labels)).verdict == "fail"


def test_copies_of_a_row_may_have_coefficients_of_both_signs(train):
    rows, targets = np.array([[1, 1], [-1, 1], [1, 1], [0, -1]]), np.array([1, 0, 1, 0])
    path = train("-s 4 -t 0 -n 0.6 -e 1e-6", rows, targets)
    assert check(Problem(rows, targets, kind="regression", nu=0.6), path).verdict == "pass"


def test_the_data_may_be_written_in_any_usual_way(train):
    padded = np.pad(X, ((0, 0), (1, 1)))
    for zero_based in (False, True):
        path = train("-c 2 -g 0.5", padded, 1 * (y > 0), zero_based=zero_based)
        assert check(changed(POSED, X=padded), path).verdict == "pass"
    gram = np.column_stack([np.arange(1, 15), RBF(X, X)])
    assert check(POSED, train("-c 2 -t 4", gram, zero_based=True)).verdict == "pass"


@pytest.mark.parametrize("rows", [np.pad(X, ((0, 0), (0, 2))), 0 * X])
def test_liblinear_need_not_know_of_empty_columns(train, rows):
    path = train("-s 2 -B 1", rows, program="liblinear-train")
    problem = Problem(rows, y, loss="squared_hinge", intercept="penalized")
    assert check(problem, path).verdict == "pass"
    assert check(changed(problem, kernel=RBF, X=rows + X[:, :1]), path).verdict == "fail"


def test_what_is_no_model_of_this_problem_is_refused(train, tmp_path):
    for model, words in [
        (lambda: train("-s 3"), "kind is regression, but the problem's is classification"),
        (lambda: train("", X + 0.1), "not trained on the data that was given"),
        (lambda: tmp_path / "absent", "no model file 'absent'"),
        (lambda: tmp_path / "data", "^data"),
        (lambda: joblib.dump(SVC().fit(X, y), tmp_path / "m.pkl")[0], r"joblib\.load"),
    ]:
        with pytest.raises(InputError, match=words):
            check(POSED, model())


def test_the_other_formats(tmp_path):
    svc = SVC(C=2, gamma=0.5).fit(X, y)
    saved = writers.opencv(tmp_path / "m.xml", X, y, C=2, Gamma=0.5)
    live = pytest.importorskip("cv2").ml.SVM_load(str(saved))
    files = writers.onnx(tmp_path / "m.onnx", svc, X), writers.skops(tmp_path / "m.skops", svc)
    for model in (saved, live, *files):
        assert check(POSED, model).verdict == "pass"
        assert check(changed(POSED, C=1), model).verdict == "fail"


def test_svmlight_shows_its_kind_on_its_data():
    samples = Path(__file__).parent / "files" / "samples"
    rows, labels = load_svmlight_file(samples / "classes.txt")
    problem = Problem(rows, labels, C=0.1, kernel=Kernel("poly", degree=2, gamma=0.5, coef0=2))
    assert check(problem, samples / "poly.light").verdict == "pass"
    with pytest.raises(InputError, match="kind is classification, but"):
        check(changed(problem, kind="regression", epsilon=0.1), samples / "poly.light")


@pytest.mark.parametrize(
    ("svm", "kind"), [(SVC, {}), (SVR, {"kind": "regression", "epsilon": 0.1})]
)
def test_a_model_that_scales_its_rows_is_judged_by_its_scores(tmp_path, svm, kind):
    """Moving the rows leaves an RBF model as it is, and stretching them does not."""
    problem = changed(POSED, X=3 * X, **kind)
    for stretches, verdict in ((False, "pass"), (True, "fail")):
        model = make_pipeline(StandardScaler(with_std=stretches), svm(C=2, gamma=0.5, tol=1e-6))
        path = writers.onnx(tmp_path / "m.onnx", model.fit(3 * X, y), X)
        assert check(problem, path).verdict == verdict
