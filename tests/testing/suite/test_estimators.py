"""An estimator brings its own kind, and is told each problem in its own terms."""

import numpy as np
import pytest
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.linear_model import SGDClassifier, SGDOneClassSVM, SGDRegressor
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC, SVR, LinearSVR, NuSVC, NuSVR, OneClassSVM

from svmcheck import InputError, Problem, check
from svmcheck.testing.suite.plan import plan_of
from svmcheck.testing.suite.process.solver import Solver

X = np.array([[0, 1], [1, 0.25], [0.5, 1], [1, 1], [0.5, 0.25], [0.75, 0.5]])
TARGETS = [0.5, -1, 2, 1.5, 0, 1]
WEIGHTS = [1, 2, 0.5, 3, 1, 0]
SGD = {"max_iter": 5000, "tol": None, "random_state": 0}


def plain(name="Model", *bases, fit=lambda self, X, y: None, **parameters):
    model = type(name, bases, {"fit": fit})()
    vars(model).update(parameters)
    return model


class Tagged(RegressorMixin, BaseEstimator):
    def __init__(self, C=1.0, epsilon=1e-3):
        self.C, self.epsilon = C, epsilon

    def fit(self, X, y):
        return self


class Renamed(NuSVR):
    pass


def solved(estimator, **stated):
    return plan_of(**Solver(estimator).declared | stated).coverage.formulation.title


BROUGHT = {
    "C-SVC": [
        SVC(),
        SGDClassifier(),
        plain(C=1),
        plain(C=1, epsilon=1e-3),
        plain("MySVC", C=1, epsilon=0.1),
    ],
    "ν-SVC": [NuSVC(), plain(nu=0.5)],
    "ε-SVR": [
        *(SVR(), LinearSVR(), SGDRegressor("epsilon_insensitive"), make_pipeline(SVR()), Tagged()),
        *(plain(C=1, epsilon=0.1), plain(C=1, epsilon=0), plain("MySVR", C=1, epsilon=1e-3)),
        plain("Model", RegressorMixin, C=1, epsilon=1e-3),
    ],
    "ν-SVR": [NuSVR(), Renamed(), plain(C=1, nu=0.5)],
    "one-class SVM": [
        *(OneClassSVM(), SGDOneClassSVM(), plain("OCSVM", nu=0.5)),
        plain(fit=lambda self, X, y=None: None, nu=0.5),
    ],
}


@pytest.mark.parametrize("title", BROUGHT)
def test_an_estimator_brings_its_kind(title):
    assert [solved(estimator) for estimator in BROUGHT[title]] == [title] * len(BROUGHT[title])


def test_what_is_stated_settles_a_guess_and_may_repeat_a_fact():
    assert solved(plain(C=1, epsilon=1e-3), kind="regression") == "ε-SVR"
    assert solved(plain(nu=0.5), kind="one_class") == "one-class SVM"
    assert solved(NuSVR(), kind="regression") == "ν-SVR"
    assert solved(OneClassSVM(), kind="one_class", nu=False) == "one-class SVM"


@pytest.mark.parametrize(
    ("estimator", "stated", "message"),
    [
        (SVR(), {"kind": "classification"}, "This SVR solves the ε-SVR, .* ask for the C-SVC"),
        (SVC(), {"nu": True}, "ask for the ν-SVC"),
        (NuSVR(), {"nu": False}, "ask for the ε-SVR"),
        (SGDClassifier(), {"kind": "regression"}, "solves the C-SVC"),
        (plain(C=1), {"kind": "one_class"}, "ask for the one-class SVM"),
        (plain("MySVR", C=1), {}, "no parameter epsilon"),
        (SGDRegressor(), {}, "is no SVM. Give it loss='epsilon_insensitive'"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_contradiction_is_refused(estimator, stated, message):
    with pytest.raises(InputError, match=message):
        solved(estimator, **stated)


TUBE = {"X": X, "y": TARGETS, "C": 2, "kind": "regression", "epsilon": 0.25}
ONE_CLASS = Problem(X, kind="one_class", nu=0.4, sample_weight=WEIGHTS)


@pytest.mark.parametrize(
    ("estimator", "problem"),
    [
        (SVR(), Problem(**TUBE, sample_weight=WEIGHTS)),
        (NuSVR(), Problem(X, TARGETS, 2, kind="regression", nu=0.3)),
        (NuSVC(tol=1e-6), Problem(X, [1, -1, 1, 1, -1, -1], nu=0.7)),
        (OneClassSVM(), ONE_CLASS),
        (SGDOneClassSVM(**SGD), ONE_CLASS),
        (SGDRegressor("epsilon_insensitive", learning_rate="optimal", **SGD), Problem(**TUBE)),
        (
            LinearSVR(loss="squared_epsilon_insensitive"),
            Problem(**TUBE, loss="squared_hinge", intercept="penalized"),
        ),
    ],
    ids=lambda value: type(value).__name__,
)
def test_it_is_told_the_problem(estimator, problem):
    assert plan_of(**Solver(estimator).declared).coverage.loss == problem.loss
    assert check(problem, Solver(estimator)(problem), tol=0.1).verdict == "pass"
