"""Verdicts on models that the real libraries trained."""

import subprocess
import sys
import tracemalloc

import numpy as np
import pytest
from sklearn import datasets
from sklearn.exceptions import ConvergenceWarning
from sklearn.preprocessing import scale
from sklearn.svm import SVC

from svmcheck import audit
from tests import shared
from tests.examples import blobs
from tests.optional import libsvm

X, y = blobs(n=80)


@pytest.mark.sweep(one_in=3)
@pytest.mark.parametrize("C", [1e-3, 0.03, 1, 30])
@pytest.mark.parametrize("kernel", ["linear", "rbf", "poly"])
@pytest.mark.parametrize("name", ["wine", "breast_cancer", "digits"])
def test_default_fits_on_standardised_data_pass(name, kernel, C):
    features, labels = getattr(datasets, f"load_{name}")(return_X_y=True)
    X, y = scale(features), labels == 1
    assert audit(SVC(kernel=kernel, C=C).fit(X, y), X, y).verdict == "pass"


def test_the_unscaled_wine_model_fails_though_it_reports_convergence():
    features, labels = datasets.load_wine(return_X_y=True)
    X, y = features, labels == 1
    model = SVC(kernel="linear", C=100).fit(X, y)
    assert (model.fit_status_, model.score(X, y)) == (0, 1)
    result = audit(model, X, y)
    assert result.verdict == "fail"
    assert result.objective_bounds == pytest.approx((13.9994, 13.9994), abs=1e-4)
    assert result.objective > 2 * 13.9994


@pytest.mark.parametrize(
    ("options", "stated", "verdict"),
    [
        ("-c 2", {"C": 2}, "pass"),
        ("-c 2", {"C": 1}, "fail"),
        ("-c 2 -e 1.5", {"C": 2}, "fail"),
        ("-c 2 -w1 3", {"C": 2, "class_weight": {1: 3}}, "pass"),
        ("-c 2 -w1 3", {"C": 2}, "inconclusive"),
        ("-c 2 -w1 3", {"C": 2, "class_weight": {1: 1}}, "fail"),
        ("-c 2 -t 1 -r 1", {"C": 2}, "pass"),
    ],
)
def test_libsvm_model_files(tmp_path, options, stated, verdict):
    path = tmp_path / "blobs.model"
    libsvm().svm_save_model(str(path), libsvm().svm_train(y.tolist(), X.tolist(), f"-q {options}"))
    assert audit(path, X, y, **stated).verdict == verdict


def test_weights_must_be_those_of_training():
    weights = np.arange(80) % 4
    model = SVC(class_weight="balanced").fit(X, y, sample_weight=weights)
    assert audit(model, X, y, sample_weight=weights).verdict == "pass"
    assert audit(model, X, y, sample_weight=np.sign(weights)).verdict == "fail"


@pytest.mark.parametrize("stated", [{"C": 5}, {"loss": "squared_hinge"}, {"intercept": "none"}])
def test_a_stated_value_overrides_the_models_own(stated):
    assert audit(SVC(kernel="linear").fit(X, y), X, y, **stated).verdict == "fail"


def test_the_leave_one_out_bound_is_added_on_request():
    model = SVC().fit(X, y)
    assert "loo-bound" not in [finding.claim for finding in audit(model, X, y).findings]
    finding = audit(model, X, y, loo=True).findings[-1]
    assert (finding.claim, finding.status) == ("loo-bound", "pass")


def test_a_model_stopped_early_fails():
    with pytest.warns(ConvergenceWarning):
        model = SVC(max_iter=3).fit(X, y)
    result = audit(model, X, y)
    assert result.verdict == "fail"
    assert "max_iter" in result.diagnosis


@pytest.mark.parametrize("name", ["dual_coef_", "_dual_coef_", "intercept_", "_intercept_"])
def test_a_tampered_model_fails(name):
    model = SVC().fit(X, y)
    setattr(model, name, getattr(model, name) + 0.3)
    assert audit(model, X, y).verdict == "fail"


def test_an_ordinary_audit_forms_no_kernel_matrix():
    X, y = blobs(n=5000, d=8, apart=0.5)
    model = SVC().fit(X, y)
    audit(model, X, y)  # imports allocate too
    tracemalloc.start()
    try:
        assert audit(model, X, y).verdict == "pass"
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 8 * len(X) * len(model.support_) / 4


def test_an_ordinary_audit_loads_no_solver():
    script = f"""
import sys, svmcheck
from svmcheck.readers.data import record, recognition
data = recognition.read_data({str(shared.ROOT / "examples/rings.txt")!r}, record.Wanted())
result = svmcheck.audit({str(shared.ROOT / "examples/rings.model")!r}, data, data.y, C=10)
print(result.verdict, {{"cvxpy", "flint", "svmcheck.solvers.active_set"}} & set(sys.modules))
"""
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert run.stdout.strip() == "pass set()"
