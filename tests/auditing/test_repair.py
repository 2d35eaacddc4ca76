import copy
import math

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.datasets import load_iris, make_classification
from sklearn.svm import SVC, SVR, LinearSVC, NuSVC, NuSVR, OneClassSVM

import svmcheck
from svmcheck.solvers import smo

X, y = make_classification(300, 6, flip_y=0.1, random_state=0)


def assert_optimal(repair):
    assert svmcheck.check(repair.problem, repair.optimum, tol=1e-6).verdict == "pass"


@pytest.mark.parametrize(
    ("model", "right"),
    [
        (SVC(C=10, tol=1.9), SVC(C=10, tol=1e-9)),
        (SVC(kernel="linear", tol=1.9), SVC(kernel="linear", tol=1e-9)),
        (LinearSVC(tol=0.9), LinearSVC(tol=1e-12)),
    ],
)
def test_it_names_the_rows_on_which_a_converged_fit_differs(model, right):
    result = svmcheck.audit(model.fit(X, y), X, y)
    repair = result.repair()
    assert result.verdict == "fail"
    assert_optimal(repair)
    differing = np.flatnonzero(model.predict(X) != right.fit(X, y).predict(X))
    assert repair.changed_rows.tolist() == differing.tolist() != []
    assert f"changes {len(differing)} of 300 training predictions" in str(repair)


def test_regression_counts_the_predictions_that_move():
    t = X[:, 0] + np.sin(X[:, 1])
    early, late = (svmcheck.audit(SVR(tol=tol).fit(X, t), X, t).repair() for tol in (0.5, 1e-8))
    assert_optimal(early)
    assert late.changed_predictions == 0 < early.changed_predictions <= 300


def test_a_nu_svc_is_repaired_to_the_optimum_of_its_nu_and_not_of_its_c():
    loose, tight = (NuSVC(nu=0.3, tol=tol).fit(X, y) for tol in (0.5, 1e-10))
    repair = svmcheck.audit(loose, X, y).repair()
    assert_optimal(repair)
    assert_allclose(repair.optimum.decision_function(X), tight.decision_function(X), atol=1e-4)
    differing = np.flatnonzero(loose.predict(X) != tight.predict(X))
    assert repair.changed_rows.tolist() == differing.tolist() != []


def test_a_nu_svr_is_repaired_to_the_optimum_of_its_nu_and_not_of_its_epsilon():
    t = X[:, 0] + np.sin(X[:, 1])
    loose, tight = (NuSVR(nu=0.3, tol=tol).fit(X, t) for tol in (0.3, 1e-10))
    repair = svmcheck.audit(loose, X, t).repair()
    assert_optimal(repair)
    assert_allclose(repair.optimum.decision_function(X), tight.predict(X), atol=1e-4)
    assert (
        svmcheck.audit(tight, X, t).repair().changed_predictions == 0 < repair.changed_predictions
    )


def test_one_class():
    assert_optimal(svmcheck.audit(OneClassSVM(tol=5).fit(X), X).repair())


def test_each_pair_is_repaired_in_the_rows_of_X(tmp_path):
    iris = load_iris()
    model = SVC(C=100, tol=1.99).fit(iris.data, iris.target)
    model.intercept_[2] = model._intercept_[2] = 100
    repair = svmcheck.audit(model, iris.data, iris.target).repair()
    for part in repair.parts:
        assert_optimal(part)
    assert len(repair.parts) == 3
    assert repair.parts[2].changed_rows.max() == 149 == repair.changed_rows.max()
    with pytest.raises(svmcheck.InputError, match="one of the parts"):
        repair.save_case(tmp_path / "case.json")


@pytest.mark.sweep(one_in=3)
@pytest.mark.parametrize("n", [40, 400, 1100])
@pytest.mark.parametrize("loss", ["hinge", "squared_hinge"])
@pytest.mark.parametrize("wild", [0.0, -3.0, 1e150, math.nan])
def test_no_model_is_too_wrong_to_repair(n, loss, wild):
    rows, labels = make_classification(n, 4, random_state=1)
    problem = svmcheck.Problem(rows, labels, 1, svmcheck.Kernel("rbf", gamma=0.2), loss=loss)
    repair = svmcheck.check(problem, svmcheck.Solution(np.full(n, wild), b=0)).repair()
    assert_optimal(repair)
    assert (repair.changed_rows is None) == math.isnan(wild)


def test_it_starts_from_the_model(monkeypatch):
    rows, labels = make_classification(1100, 20, random_state=0)
    result = svmcheck.audit(SVC().fit(rows, labels), rows, labels)  # a pass has solved nothing
    starts, method = [], smo.smo

    def watched(H, knots, c, *arguments, **keywords):
        starts.append(np.count_nonzero(c))
        return method(H, knots, c, *arguments, **keywords)

    monkeypatch.setattr(smo, "smo", watched)
    assert_optimal(result.repair())
    assert starts[0] >= len(result.support_vectors)


def test_what_cannot_be_repaired_says_why():
    model = SVC().fit(X, y)
    for result, reason in (
        (svmcheck.audit(model, X + 1, y), "did not match its data"),
        (copy.copy(svmcheck.audit(model, X, y)), "was copied"),
    ):
        with pytest.raises(svmcheck.InputError, match=reason):
            result.repair()
