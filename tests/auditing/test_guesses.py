"""A right model never fails for what it does not record, and a wrong one still does."""

import re

import numpy as np
import pytest
from sklearn import svm
from sklearn.linear_model import SGDClassifier

from svmcheck import InputError, audit
from tests.readers.files.writers import onnx
from tests.readers.helpers import blobs, clusters, outcome, train
from tests.readers.objects.fits import targets
from tests.readers.objects.test_libsvm_packages import train_linear

X, y = blobs(80)
WEIGHTS = np.random.default_rng(0).uniform(0.3, 3, 80)


@pytest.mark.parametrize("seed", range(8))
def test_class_weights_that_few_multipliers_reach(tmp_path, seed):
    X, y = blobs(40, seed=seed)
    X = X + y[:, None]
    train(tmp_path / "m", X, y, "-c 1 -w1 10")
    assert audit(tmp_path / "m", X, y).verdict == "pass"
    assert audit(tmp_path / "m", X, y, C=1).verdict != "fail"


def test_the_weights_that_would_explain_a_model_are_named(tmp_path):
    train(tmp_path / "kernel", X, y, "-c 0.5 -w1 4")
    train_linear(tmp_path / "linear", X, y, "-s 2 -c 0.5 -w1 4 -e 1e-8")
    for name in ("kernel", "linear"):
        result = audit(tmp_path / name, X, y, C=0.5)
        assert outcome(result) == ("inconclusive", "unexplained")
        named = re.search(r"(\S+) on class -1 and (\S+) on class 1", result.summary).groups()
        assert list(map(float, named)) == pytest.approx([1, 4], rel=0.1)
        assert "State class_weight" in result.remedy
        assert "fail" not in {finding.status for finding in result.findings}
        assert not result.proven_predictions(X).any()


@pytest.mark.parametrize("stated", [{}, {"C": 0.1}], ids=str)
@pytest.mark.parametrize("options", ["-w1 8", "-w1 8 -w-1 0.2", "-w1 8 -B 1 -R"])
def test_a_weighted_model_without_multipliers(tmp_path, options, stated):
    train_linear(tmp_path / "m", X + 1, y, f"-s 2 -c 0.1 -e 1e-8 {options}")
    assert audit(tmp_path / "m", X + 1, y, **stated).verdict == "inconclusive"


@pytest.mark.parametrize("stated", [{}, {"C": 10}], ids=str)
def test_no_weights_excuse_a_solver_that_stopped_early(tmp_path, stated):
    X, y = blobs(120, d=12)
    train(tmp_path / "kernel", X, y, "-c 10 -w1 3 -e 1.5")
    train_linear(tmp_path / "linear", X * np.geomspace(1, 100, 12), y, "-s 2 -c 10 -B 1 -e 0.9")
    assert audit(tmp_path / "kernel", X, y, **stated).verdict == "fail"
    assert audit(tmp_path / "linear", X * np.geomspace(1, 100, 12), y, **stated).verdict == "fail"


def test_one_weight_for_all_classes_is_another_c(tmp_path):
    train(tmp_path / "kernel", X, y, "-c 2")
    train_linear(tmp_path / "linear", X, y, "-s 2 -c 0.01 -e 1e-8")
    for name in ("kernel", "linear"):
        assert outcome(audit(tmp_path / name, X, y, C=0.5)) == ("fail", "wrong_C")
    assert audit(svm.NuSVR(C=3).fit(*targets()), *targets(), C=1).verdict == "fail"


@pytest.mark.parametrize("model", [svm.SVC(), svm.SVR(), svm.OneClassSVM(tol=1e-6)], ids=str)
def test_sample_weights_that_were_not_passed(model):
    model.fit(X, y, sample_weight=WEIGHTS)
    result = audit(model, X, y)
    assert (result.verdict, "sample_weight" in result.remedy) == ("inconclusive", True)
    assert audit(model, X, y, sample_weight=WEIGHTS).verdict == "pass"
    assert audit(model, X, y, sample_weight=np.ones(80)).verdict == "fail"


@pytest.mark.parametrize(
    "weights",
    [WEIGHTS, 10 * WEIGHTS, 0.97 ** np.arange(80), np.where(np.arange(80) < 12, 10, 1)],
    ids=["uniform", "large", "decaying", "a few heavy"],
)
@pytest.mark.parametrize("library", [svm.SVC, svm.SVR, svm.NuSVR, svm.OneClassSVM])
def test_no_pattern_of_sample_weights_fails_a_right_model(library, weights):
    t = X[:, 0] + y if library in (svm.SVR, svm.NuSVR) else y
    model = library(tol=1e-7).fit(X, t, sample_weight=weights)
    assert audit(model, X, t, sample_weight=weights).verdict == "pass"
    assert audit(model, X, t).verdict == "inconclusive"


@pytest.mark.parametrize("library", [svm.SVC, svm.NuSVC, svm.SVR, svm.NuSVR, svm.OneClassSVM])
@pytest.mark.filterwarnings("ignore")
def test_no_sample_weights_excuse_a_solver_that_stopped_early(library):
    t = X[:, 0] + y if library in (svm.SVR, svm.NuSVR) else y
    assert audit(library(max_iter=5).fit(X, t), X, t).verdict == "fail"


def test_no_sample_weights_excuse_multipliers_that_suit_the_unweighted_problem():
    """LIBSVM stops at an absolute 0.001, which is far where the tube is narrower than that."""
    t = 0.01 * np.sin(X[:, 0])
    loose, tight = (svm.SVR(epsilon=1e-3, tol=tol).fit(X, t) for tol in (1e-3, 1e-9))
    assert np.abs(loose.predict(X) - tight.predict(X)).max() > 0.1 * 2e-3
    assert outcome(audit(loose, X, t)) == ("fail", "not_converged")


def test_each_pair_of_a_nu_svc_in_onnx_has_its_own_c(tmp_path):
    X, y = clusters((4, 1, 7))
    result = audit(onnx(tmp_path / "m", svm.NuSVC(nu=0.2, tol=1e-8).fit(X, y), X), X, y)
    assert result.verdict == "pass"
    assert any("inferred ν = 0.2" in note for note in result.notes)


def test_nu_svc_ignores_its_class_weights():
    plain, weighted = svm.NuSVC().fit(X, y), svm.NuSVC(class_weight={1: 5}).fit(X, y)
    assert np.array_equal(plain.dual_coef_, weighted.dual_coef_)
    assert outcome(audit(weighted, X, y)) == ("fail", "weights_ignored")
    assert audit(svm.NuSVC(class_weight="balanced").fit(X, y), X, y).verdict == "pass"
    weights = np.where(y == 1, 5, 1)
    mended = svm.NuSVC(nu=0.2).fit(X, y, sample_weight=weights)
    assert audit(mended, X, y, sample_weight=weights).verdict == "pass"


def test_a_class_weight_for_a_label_that_is_a_digit_as_text():
    labels = np.where(y > 0, "1", "0")
    model = svm.LinearSVC(tol=1e-9).fit(X, labels, sample_weight=np.where(y > 0, 5, 1))
    model.class_weight = {1: 5}  # scikit-learn 1.9 fits just this for such a key
    assert audit(model, X, labels).verdict == "pass"


@pytest.mark.filterwarnings("ignore")
def test_passive_aggressive_steps_are_refused():
    try:
        model = SGDClassifier(learning_rate="pa1", penalty=None, eta0=1).fit(X, y)
    except ValueError:
        pytest.skip("This scikit-learn has no such learning rate.")
    with pytest.raises(InputError, match="passive-aggressive"):
        audit(model, X, y)
