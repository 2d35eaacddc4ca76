from types import SimpleNamespace

import numpy as np
import pytest
from scipy import sparse
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, LinearSVC

from svmcheck import InputError, audit, check, solve
from svmcheck.model.problem import changed
from svmcheck.readers.objects.estimator import solution_of
from tests.forms import KERNELS, RBF, blobs, fitted, verdict
from tests.readers import helpers

WEIGHTS = np.resize([0, 1, 2, 1, 0.5], 12)


@pytest.mark.parametrize("kernel", KERNELS.values(), ids=KERNELS)
@pytest.mark.parametrize("weights", [None, WEIGHTS], ids=["plain", "weighted"])
@pytest.mark.parametrize("table", [np.array, sparse.csr_array])
def test_svc(kernel, weights, table):
    problem = changed(blobs(kernel, sample_weight=weights), X=table(blobs().X))
    result = check(problem, solution_of(fitted(problem), problem))
    assert (result.verdict, result.multipliers_valid, result.notes) == ("pass", True, ())
    assert verdict(problem, solution_of(fitted(changed(problem, C=0.1)), problem)) == "fail"


def test_an_svc_that_ignored_the_weights_is_read_and_fails():
    problem = blobs(sample_weight=WEIGHTS)
    assert verdict(problem, solution_of(fitted(blobs()), problem)) == "fail"


def test_linear_svc():
    problem = blobs(loss="squared_hinge", intercept="penalized")
    model = LinearSVC().fit(problem.X, problem.y)
    assert verdict(problem, solution_of(model, problem)) == "pass"
    assert verdict(blobs(), solution_of(model, blobs())) == "fail"


@pytest.mark.parametrize(("scaled", "expected"), [(False, "pass"), (True, "fail")])
def test_a_pipeline_goes_by_its_scores(scaled, expected):
    problem = blobs(RBF)
    model = make_pipeline(StandardScaler(with_std=scaled), SVC(gamma=0.5)).fit(problem.X, problem.y)
    assert verdict(problem, solution_of(model, problem)) == expected


def test_hand_written_estimators():
    best = solve(problem := blobs(sample_weight=WEIGHTS))
    rows, f = np.flatnonzero(best.alpha), best.decision_function
    coef = (best.alpha * problem.y)[rows]
    for attributes, expected in [
        ({"dual_coef_": coef, "support_": rows, "intercept_": best.b}, "pass"),
        ({"dual_coef_": coef, "support_vectors_": problem.X[rows]}, "pass"),
        ({"dual_coef_": coef, "decision_function": f}, "pass"),
        ({"coef_": best.w, "intercept_": best.b, "predict": lambda X: f(X) < 0}, "fail"),
        ({"predict": lambda X: f(X) > 0}, "inconclusive"),
    ]:
        assert verdict(problem, solution_of(SimpleNamespace(**attributes), problem)) == expected


@pytest.mark.parametrize("returned", [None, (np.ones(2), 0.0)])
def test_anything_else_is_told_what_to_return(returned):
    with pytest.raises(InputError, match=r"Return a svmcheck\.Solution"):
        solution_of(returned, blobs())


def test_an_unfitted_estimator_is_an_input_error():
    with pytest.raises(InputError, match="NotFittedError"):
        check(blobs(), solution_of(SVC(), blobs()))


def with_one_count(svc):
    """cuML documents n_support_ as the total, and does not sort the vectors by class."""
    order = np.argsort(svc.support_)
    kept = ("intercept_", "classes_", "kernel", "_gamma", "C", "predict", "decision_function")
    attributes = {name: getattr(svc, name) for name in kept}
    attributes |= {name: getattr(svc, name)[order] for name in ("support_", "support_vectors_")}
    attributes |= {"dual_coef_": svc.dual_coef_[:, order], "n_support_": len(order)}
    return type("OneCount", (), attributes)()


def test_a_total_in_place_of_the_counts_of_vectors():
    X, y = helpers.blobs(60)
    assert audit(with_one_count(SVC().fit(X, y)), X, y).verdict == "pass"
    assert audit(with_one_count(SVC(C=10, tol=1).fit(X, y)), X, y).verdict == "fail"
    with pytest.raises(InputError, match="how many support vectors each class has"):
        audit(with_one_count(SVC().fit(X, np.arange(60) % 3)), X, np.arange(60) % 3)
