"""A stated kernel: the model that has it passes, and the export of another model fails."""

import json

import numpy as np
import pytest
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, SVR, LinearSVC, LinearSVR, NuSVC, OneClassSVM

from svmcheck import InputError, Kernel, audit, verify
from tests.cli.program import svmcheck
from tests.readers.files.writers import onnx, opencv
from tests.readers.helpers import EXAMPLES, blobs, clusters, outcome, train

X, y = blobs(60)
OTHER = ("fail", "wrong_kernel_parameter")


@pytest.mark.parametrize("svm", [SVC, NuSVC, SVR, OneClassSVM])
def test_only_the_models_own_kernel_passes(svm):
    model = svm(gamma=0.3, tol=1e-6).fit(X, y)
    for same in ({"kernel": "rbf"}, {"gamma": 0.3}, {"kernel": Kernel("rbf", gamma=0.3)}):
        assert audit(model, X, y, **same)
    for other in ({"kernel": "linear"}, {"gamma": 0.31}, {"kernel": "poly"}, {"gamma": "scale"}):
        assert outcome(audit(model, X, y, **other)) == OTHER


@pytest.mark.parametrize("word", ["scale", "auto"])
def test_a_named_gamma_is_scikit_learns_on_the_features_that_the_svm_got(word):
    A, labels = clusters()
    model = make_pipeline(StandardScaler(with_mean=False), SVC(gamma=word)).fit(A + 1, labels)
    assert audit(model, A + 1, labels, gamma=word)
    result = audit(model, A + 1, labels, gamma={"scale": "auto", "auto": "scale"}[word])
    assert outcome(result) == OTHER
    assert json.loads(result.to_json())["verdict"] == "fail"


@pytest.mark.parametrize("library", ["onnx", "opencv", "six digits"])
def test_a_file_that_rounded_gamma_passes(tmp_path, library):
    path = tmp_path / "model.xml"
    if library == "onnx":
        onnx(path, SVC(gamma=1 / 3).fit(X, y), X)
    elif library == "opencv":
        opencv(path, X, y, Gamma=1 / 3)
    else:
        train(path, X, y, "-g 0.333333")
    assert audit(path, X, y, C=1, gamma="auto").repair().changed_predictions == 0
    assert outcome(audit(path, X, y, C=1, gamma=0.5)) == OTHER


def test_a_gamma_of_three_digits_is_left_to_the_theorems():
    result = audit(SVC(gamma=1 / 3).fit(X, y), X, y, gamma=0.333)
    assert (result.verdict, result.problem.kernel["gamma"]) == ("pass", 0.333)
    assert audit(SVC(gamma=1 / 3, tol=0.9).fit(X, y), X, y, gamma=0.333).verdict == "fail"


def test_multipliers_that_suit_both_kernels_do_not_pass_another_function():
    model = SVC(gamma=1e4).fit(X, y)  # either kernel matrix is the identity
    assert outcome(audit(model, X, y, gamma=1e5)) == OTHER


def test_one_kernel_under_two_names_passes():
    assert audit(SVC(kernel="poly", degree=1, gamma=1).fit(X, y), X, y, kernel="linear")
    model = SVC(gamma=0.3).fit(X, y)
    assert audit(model, X, y, kernel=lambda A, B: rbf_kernel(A, B, gamma=0.3))
    assert outcome(audit(model, X, y, kernel=lambda A, B: rbf_kernel(A, B, gamma=1))) == OTHER


@pytest.mark.parametrize("svm", [LinearSVC(), LinearSVR(max_iter=10**6), SVC(kernel="linear")])
def test_a_linear_model_fails_a_stated_rbf(svm, tmp_path):
    result = audit(svm.fit(X, y), X, y, kernel="rbf")
    assert outcome(result) == OTHER
    assert "Kernel('linear')" in result.diagnosis
    assert "Kernel('rbf'" in result.diagnosis
    result.to_html(tmp_path / "report.html")
    result.save_proof(tmp_path / "proof.json")
    assert verify.main([str(tmp_path / "proof.json")]) == 0


def test_the_optimum_is_that_of_the_stated_kernel_and_the_model_is_not_given_it():
    result = audit(SVC(gamma=2).fit(X, y), X, y, gamma=0.1, X_test=X)
    repair, right = result.repair(), SVC(gamma=0.1, tol=1e-8).fit(X, y)
    assert np.allclose(repair.optimum.decision_function(X), right.decision_function(X), atol=1e-4)
    assert result.impact is None
    assert "Train it again with that kernel" in " ".join(result.notes)
    with pytest.raises(InputError, match="cannot hold the optimum"):
        _ = repair.estimator


@pytest.mark.parametrize(
    ("stated", "message"),
    [
        ({"kernel": "gauss"}, "Unknown kernel"),
        ({"gamma": "wide"}, "'scale' or 'auto'"),
        ({"kernel": Kernel("rbf"), "gamma": 1}, "goes with a kernel's name"),
        ({"degree": 2}, "rbf kernel has no degree"),  # or it would pass for a polynomial
        ({"gamma": "scale", "coef0": 1}, "rbf kernel has no coef0"),
        ({"kernel": "precomputed"}, "cannot be compared"),
    ],
)
def test_a_kernel_that_cannot_be_meant_is_refused(stated, message):
    with pytest.raises(InputError, match=message):
        audit(SVC().fit(X, y), X, y, **stated)


def test_the_flags():
    files = EXAMPLES / "rings_stopped_early.model", EXAMPLES / "rings.txt"
    causes = {"0.5": "not_converged", "scale": "wrong_kernel_parameter"}
    for gamma, cause in causes.items():
        run = svmcheck("audit", *files, "-C", 10, "--kernel", "rbf", "--gamma", gamma, "--json")
        assert (run.returncode, json.loads(run.stdout)["cause"]) == (1, cause)
