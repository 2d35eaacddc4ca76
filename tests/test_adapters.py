"""The adapters of examples/adapters, on the real libraries."""

from contextlib import ExitStack
from functools import cache

import numpy as np
import pytest
from sklearn import svm

import svmcheck
from examples.adapters import svm_train
from svmcheck import Kernel, Problem
from tests.adapters import ADAPTERS, built, installed, require
from tests.zoo.running import run_suite

X = np.array([[0, 0.5], [1, 0], [0.5, 2], [2, 1.5], [1.5, 0.25], [2.5, 2.5]])
LABELS, TARGETS = [1, -1, 1, 1, -1, -1], [0.5, 1, -1, 2, 3, 0]
FORMS = {
    "C-SVC": (svm.SVC(C=2), LABELS, {"C": 2}),
    "nu-SVC": (svm.NuSVC(nu=0.875), LABELS, {"nu": 0.875}),
    "SVR": (svm.SVR(C=2, epsilon=0.25), TARGETS, {"kind": "regression", "C": 2, "epsilon": 0.25}),
    "nu-SVR": (svm.NuSVR(C=2, nu=0.5), TARGETS, {"kind": "regression", "C": 2, "nu": 0.5}),
    "one-class": (svm.OneClassSVM(nu=0.4), None, {"kind": "one_class", "nu": 0.4}),
}
KERNELS = {"linear": {}, "rbf": {"gamma": 0.3}, "poly": {"gamma": 0.25, "degree": 2, "coef0": 0.5}}
COVERED = {
    "fit.js": (["C-SVC"], KERNELS),
    "fit.cpp": (["C-SVC", "nu-SVC", "SVR", "one-class"], KERNELS),
    "fit.R": (FORMS, KERNELS),
    "Fit.java": (["C-SVC", "SVR"], ["linear", "rbf"]),
}


@pytest.fixture(scope="module")
def adapter(tmp_path_factory):
    @cache
    def started(name):
        with installed():
            words = built(ADAPTERS / name, tmp_path_factory.mktemp("adapter"))
        return running.enter_context(svmcheck.command(words))

    with ExitStack() as running:
        yield started


def assert_agrees_with_scikit_learn(fit, form, kernel):
    peer, y, settings = FORMS[form]
    peer.set_params(kernel=kernel, tol=1e-8, **KERNELS[kernel]).fit(X, y)
    problem = Problem(X, y, kernel=Kernel(kernel, **KERNELS[kernel]), **settings)
    solution = fit(problem)
    if solution.w is not None:
        g = X @ solution.w
    else:
        g = problem.kernel(X, X) @ (solution.alpha * (y if y is LABELS else 1))
    expected = getattr(peer, "decision_function", peer.predict)(X)
    assert g + solution.b == pytest.approx(expected, abs=0.01), (form, kernel)


# One test for each program, so that no two workers compile it.
@pytest.mark.parametrize("name", COVERED)
def test_an_adapter_poses_the_stated_problem_and_refuses_others(adapter, name):
    fit, (forms, kernels) = adapter(name), COVERED[name]
    for form in forms:
        for kernel in kernels:
            assert_agrees_with_scikit_learn(fit, form, kernel)
    with pytest.raises(svmcheck.SolverError, match=r"refused.*kernel"):
        fit(Problem(X, LABELS, kernel=Kernel("conjunctions")))


def test_weka_misplaces_its_intercept(adapter):
    problem = Problem([[0, 3], [-0.2, 3.8], [1.2, 3.5]], [-1, 1, -1], C=1)
    solution = adapter("Fit.java")(problem)
    assert solution.b == pytest.approx(-2.5555, abs=1e-4)  # as Weka's command line prints it
    assert svmcheck.check(problem, solution).verdict == "fail"


def test_svm_train_passes_with_the_path_of_its_model():
    with installed():
        require("apt install libsvm-tools", ["svm-train"])
    record = run_suite(svm_train.fit, "optimality-overlapping-linear")
    assert record.verdict == "pass", record.summary
