"""Real models that stopped too early, each beside the same model fitted tightly."""

import warnings

import numpy as np
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.datasets import make_classification
from sklearn.linear_model import SGDClassifier
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.multiclass import OneVsOneClassifier, OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, SVR, LinearSVC, LinearSVR, NuSVC, NuSVR, OneClassSVM

from tests.readers.objects.fits import fitted

_X, _y = make_classification(420, 5, n_informative=4, n_redundant=0, n_classes=3, random_state=3)
X, NEW = _X[:120], _X[120:]
_TARGETS = {
    "two": np.array(["no", "yes"])[_y % 2],
    "three": np.array([7, -1, 3])[_y],
    "values": _X[:, 0] + np.sin(2 * _X[:, 1]),
    "none": np.ones(420),
}

LOOSE_SVC, LOOSE_LINEAR = SVC(C=5, tol=1.5), LinearSVC(max_iter=2, dual=True, random_state=0)
SHUFFLED = KFold(3, shuffle=True, random_state=0)
MODELS = {
    "SVC": (LOOSE_SVC, "two"),
    "SVC, pairs": (LOOSE_SVC, "three"),
    "SVC, ties broken": (SVC(C=5, max_iter=8, break_ties=True), "three"),
    "SVC, linear": (SVC(kernel="linear", max_iter=8, class_weight="balanced"), "three"),
    "NuSVC": (NuSVC(tol=0.9), "three"),
    "SVR": (SVR(C=3, tol=1), "values"),
    "NuSVR": (NuSVR(C=3, max_iter=20), "values"),
    "OneClassSVM": (OneClassSVM(nu=0.3, tol=3), "none"),
    "LinearSVC": (LOOSE_LINEAR, "two"),
    "LinearSVC, no b": (clone(LOOSE_LINEAR).set_params(fit_intercept=False), "three"),
    "LinearSVR": (LinearSVR(max_iter=2, random_state=0), "values"),
    "pipeline": (make_pipeline(StandardScaler(), LOOSE_SVC), "three"),
    "search": (GridSearchCV(make_pipeline(LOOSE_SVC), {"svc__C": [5]}, cv=2), "two"),
    "against the rest": (OneVsRestClassifier(make_pipeline(StandardScaler(), LOOSE_SVC)), "three"),
    "one against one": (OneVsOneClassifier(LOOSE_LINEAR), "three"),
    "calibrated folds": (CalibratedClassifierCV(LOOSE_LINEAR, cv=SHUFFLED), "three"),
    "calibrated, isotonic": (CalibratedClassifierCV(LOOSE_LINEAR, method="isotonic", cv=2), "two"),
    "calibrated once": (CalibratedClassifierCV(LOOSE_SVC, cv=3, ensemble=False), "three"),
    "calibrated in a pipeline": (
        make_pipeline(StandardScaler(), CalibratedClassifierCV(LOOSE_SVC, cv=2, ensemble=False)),
        "two",
    ),
}


def targets(name):
    """For X, and for NEW."""
    return _TARGETS[name][:120], _TARGETS[name][120:]


def fit(model, X, y):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return clone(model).fit(X, y)


def tight(model):
    exact = {"tol": 1e-10, "max_iter": 10**7}
    names = {name: name.rpartition("__")[2] for name in model.get_params()}
    return clone(model).set_params(**{k: exact[last] for k, last in names.items() if last in exact})


def pair(name):
    """The loose model, the tight one, and the targets."""
    model, kind = MODELS[name]
    y, new_y = targets(kind)
    return fit(model, X, y), fit(tight(model), X, y), y, new_y


def sgd(y, **settings):
    return fitted(SGDClassifier(alpha=0.05, max_iter=2, tol=None, random_state=0, **settings), X, y)
