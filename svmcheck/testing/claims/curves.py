"""Leave-one-out on real data, beside its bound and beside cross-validation."""

from svmcheck.loo.choice import choose_C
from svmcheck.loo.cross_validation import FOLDS
from svmcheck.model.kernel import Kernel
from svmcheck.model.problem import Problem
from svmcheck.records.provenance import data_hash
from svmcheck.testing.claims.records import CurvePoint, ErrorCurves

ILLUSTRATED = "loo-bound"
"""The claim that the curves go with."""

_GAMMA = 0.5
_VALUES_OF_C = tuple(2.0**k for k in range(-3, 10))


def error_curves() -> ErrorCurves:
    from sklearn.datasets import load_iris

    X, y = load_iris(return_X_y=True)
    problem = Problem(X[y > 0], y[y > 0], kernel=Kernel("rbf", gamma=_GAMMA))
    points = tuple(
        CurvePoint(trial.C, loo.errors, loo.support_vectors, folds.errors, trial.certain)
        for trial in choose_C(problem, _VALUES_OF_C).trials
        if (loo := trial.loo) and (folds := trial.cross_validation)
    )
    data = f"Fisher's irises, versicolor against virginica, with an RBF kernel of gamma {_GAMMA}"
    return ErrorCurves(data, data_hash(problem.X, problem.y), len(problem.y), FOLDS, points)
