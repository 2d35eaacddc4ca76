"""Follow failed audits of everyday models to their end, as an owner would.

    python -m benchmarks.remedies  # about 7 minutes on 2 cores

It fits 315 scikit-learn pipelines of every kind, with default and loose settings, on raw and scaled
features of up to 450 rows. A quarter of each data set is held out. For each failure it counts:

    impact agrees         Clarabel's optimum changes the same held-out predictions and has the same
                          accuracy, or the same R² to 1e-4.
    repair passes         The repaired copy passes an audit after it has been pickled.
    first remedy mends    A refit passes with the settings that the remedy names, and no others.
    mendable              That holds, or `better_settings` finds some that pass.

A refit and a search each have 20 s, which a slow SGD fit may cross from one run to the next.
"""

import ast
import pickle
import re
import warnings
from collections import Counter
from itertools import product

import numpy as np
from sklearn import datasets
from sklearn.base import BaseEstimator, ClassifierMixin, clone, is_classifier, is_regressor
from sklearn.linear_model import SGDClassifier
from sklearn.metrics import r2_score
from sklearn.model_selection import train_test_split
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler
from sklearn.svm import SVC, SVR, LinearSVC, LinearSVR, NuSVC, NuSVR, OneClassSVM

import svmcheck
from benchmarks.primal import Primal
from benchmarks.sweep import each_examined
from svmcheck.runtime.processes import within

ROWS = 600
SECONDS = 20
SAME_SCORE = 1e-4  # of R²: Clarabel's own error on raw features


def classes():
    yield "cancer", *datasets.load_breast_cancer(return_X_y=True)
    yield "wine", *datasets.load_wine(return_X_y=True)
    yield "iris", *datasets.load_iris(return_X_y=True)
    X, y = datasets.load_digits(return_X_y=True)
    yield "digits", X[y > 6], y[y > 6]
    yield "moons", *datasets.make_moons(ROWS, noise=0.3, random_state=0)
    yield "noisy", *datasets.make_classification(ROWS, weights=[0.7], flip_y=0.1, random_state=0)


def targets():
    yield "diabetes", *datasets.load_diabetes(return_X_y=True, scaled=False)
    yield "friedman", *datasets.make_friedman1(ROWS // 2, noise=0.5, random_state=0)
    X, t = datasets.make_regression(ROWS // 2, 5, noise=5, random_state=0)
    yield "small targets", X, t / 1e4


def fits():
    seeded, scalers = {"random_state": 0}, (None, StandardScaler(), MinMaxScaler())
    classifiers = [
        *(SGDClassifier(**seeded, **k) for k in ({}, {"alpha": 0.01}, {"loss": "squared_hinge"})),
        *(LinearSVC(**seeded, **k) for k in ({}, {"loss": "hinge"}, {"dual": True, "C": 10})),
        SVC(kernel="linear"),
        SVC(kernel="poly", gamma="auto", max_iter=10**5),
        SVC(C=100, max_iter=100),
        SVC(C=10, tol=0.1),
        NuSVC(nu=0.1),
        NuSVC(nu=0.05, kernel="linear"),
        OneClassSVM(nu=0.1, tol=0.1),
        OneClassSVM(nu=0.2, max_iter=20),
    ]
    regressors = [
        *(LinearSVR(**seeded, **k) for k in ({}, {"C": 100})),
        LinearSVR(loss="squared_epsilon_insensitive", **seeded),
        SVR(C=100, max_iter=200),
        SVR(epsilon=0.001),
        NuSVR(C=10),
        NuSVR(C=10, tol=0.5),
    ]
    for data, models in ((classes(), classifiers), (targets(), regressors)):
        for (name, X, y), svm, scaler in product(data, models, scalers):
            yield name, clone(make_pipeline(scaler or "passthrough", svm)), X, y


def optimal_scores(svm, X, y, new):
    """Of one function, by Clarabel. A kernel's features are those of all the rows together."""
    gamma = {"scale": 1 / (X.shape[1] * X.var()), "auto": 1 / X.shape[1]}
    svm = clone(svm).set_params(gamma=gamma.get(g, g)) if (g := getattr(svm, "gamma", 0)) else svm
    primal = Primal(svm, X, y)
    both = Primal(svm, np.vstack([X, new]), np.resize(y, len(X) + len(new))).Phi
    primal.Phi = both[: len(X)]
    w, sides = primal.solved()
    return both[len(X) :] @ w + np.mean([np.mean(ends) for ends in sides])


class Reference(ClassifierMixin, BaseEstimator):
    """The optimum of a binary SVM, for scikit-learn's own wrapper to put against the rest."""

    def __init__(self, svm):
        self.svm = svm

    def fit(self, X, y):
        self.classes_, self.data_ = np.unique(y), (X, 1 * (y == y.max()))
        return self

    def decision_function(self, X):
        return optimal_scores(self.svm, *self.data_, X)


def optimal_predictions(model, X, y, new):
    svm, (X, new) = model[-1], (model[:-1].transform(rows) for rows in (X, new))
    if not is_classifier(svm):
        scores = optimal_scores(svm, X, y, new)
        return scores if is_regressor(svm) else np.where(scores > 0, 1, -1)
    if not hasattr(svm, "kernel"):
        return OneVsRestClassifier(Reference(svm)).fit(X, y).predict(new)
    svm, labels = clone(svm).set_params(gamma=svm._gamma), np.unique(y)
    votes = np.zeros((len(new), len(labels)))
    for i, j in zip(*np.triu_indices(len(labels), 1), strict=True):
        rows = np.isin(y, labels[[i, j]])
        second = optimal_scores(svm, X[rows], 1 * (y[rows] == labels[j]), new) > 0
        votes[np.arange(len(new)), np.where(second, j, i)] += 1
    return labels[votes.argmax(axis=1)]


def agrees(impact, model, optimal, new, truth):
    if is_regressor(model):
        return abs(impact.optimal_score - r2_score(truth, optimal)) < SAME_SCORE
    changed = np.flatnonzero(model.predict(new) != optimal)
    accuracy = None if truth is None else np.mean(optimal == truth)
    return np.array_equal(impact.changed_rows, changed) and impact.optimal_score == accuracy


def followed(model, remedy, X, y):
    """Whether a refit passes with the settings that the remedy names, and no others."""
    named = re.findall(r"(\w+)=('\w+'|[\w+-]+(?:\.\d+)?)", remedy)
    twin = clone(model)
    twin[-1].set_params(**{name: ast.literal_eval(value) for name, value in named})
    try:
        return bool(named and svmcheck.audit(within(SECONDS, quietly, twin, X, y), X, y))
    except TimeoutError:
        return False


def quietly(model, X, y):
    warnings.simplefilter("ignore")
    return model.fit(X, y)


def examined(name, model, X, y):
    X, new, y, truth = train_test_split(X, y, random_state=0)
    truth = None if isinstance(model[-1], OneClassSVM) else truth
    result = svmcheck.audit(quietly(model, X, y), X, y, X_test=new, y_test=truth)
    if result.verdict != "fail":
        return {result.verdict: True}
    facts = {"fail": True, result.cause: True, type(model[-1]).__name__: True}
    if result.impact is not None:
        optimal = optimal_predictions(model, X, y, new)
        facts["impact agrees"] = agrees(result.impact, model, optimal, new, truth)
    try:
        repaired = pickle.loads(pickle.dumps(result.repair().estimator))
        facts["repair passes"] = bool(svmcheck.audit(repaired, X, y))
    except (svmcheck.InputError, svmcheck.SolverError) as error:
        facts[f"repair refused for {result.cause}"] = str(error)[:150]
    remedy = result.remedy
    facts["first remedy mends"] = followed(model, remedy, X, y)
    facts["mendable"] = facts["first remedy mends"] or bool(result.better_settings(seconds=SECONDS))
    if not all(facts.values()) or "repair passes" not in facts:
        print(f"{name}: {' '.join(str(model[:]).split())}\n  {facts}\n  {remedy}", flush=True)
    return facts


def main():
    rows = each_examined(examined, fits(), __doc__)
    held = Counter(fact for row in rows for fact, holds in row.items() if holds)
    for fact, asked in sorted(Counter(fact for row in rows for fact in row).items()):
        print(f"{fact}: {held[fact]}" + f" of {asked}" * (held[fact] < asked))


if __name__ == "__main__":
    main()
