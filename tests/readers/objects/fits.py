"""Real fits of every estimator that is read, on varied data."""

import warnings
from itertools import product

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn import datasets, svm
from sklearn.linear_model import SGDClassifier
from sklearn.preprocessing import scale

KERNELS = ({"kernel": "rbf"}, {"kernel": "linear"}, {"kernel": "poly", "degree": 2, "coef0": 1})
CONTAINERS = (np.asarray, sparse.csr_matrix, lambda X: pd.DataFrame(X).add_prefix("x"))


def classes(name):
    X, y = getattr(datasets, f"load_{name}")(return_X_y=True)
    rows = np.random.default_rng(0).permutation(len(y))[:120]
    return scale(X[rows]), np.array(["a", "b", "c"])[y[rows]]


def targets(factor=1.0):
    X, y = datasets.load_diabetes(return_X_y=True)
    return scale(X[:100]), factor * scale(y[:100])


def classifiers():
    for kernel, weight in product(KERNELS, (None, "balanced", {"a": 3})):
        yield svm.SVC(C=2, class_weight=weight, **kernel)
        yield svm.NuSVC(nu=0.3, class_weight=weight, **kernel)
    for loss, weight, scaling in product(("hinge", "squared_hinge"), (None, "balanced"), (0, 1, 5)):
        intercept = {"fit_intercept": scaling > 0, "intercept_scaling": scaling or 1}
        yield svm.LinearSVC(C=0.3, loss=loss, class_weight=weight, random_state=0, **intercept)
    for loss, weight in product(("hinge", "squared_hinge"), (None, "balanced")):
        steps = {"learning_rate": "adaptive", "eta0": 0.003, "n_iter_no_change": 40, "tol": 1e-9}
        yield SGDClassifier(loss, alpha=0.1, class_weight=weight, random_state=0, **steps)


def regressors():
    for kernel in KERNELS:
        yield from (svm.SVR(C=C, epsilon=epsilon, **kernel) for C, epsilon in ((1, 0.1), (5, 0.6)))
        yield from (svm.NuSVR(nu=nu, **kernel) for nu in (0.2, 0.7))
        yield from (svm.OneClassSVM(nu=nu, **kernel) for nu in (0.1, 0.5))
    for loss, epsilon in product(("epsilon_insensitive", "squared_epsilon_insensitive"), (0, 0.3)):
        yield svm.LinearSVR(loss=loss, epsilon=epsilon, random_state=0)


def fitted(model, X, y, weights=None):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # some stop early, and the audit is to say how badly
        return model.fit(X, y, sample_weight=weights)


def sweep():
    """Each model with its data. The container and the weights change by turns."""
    jobs = [
        (m, *classes(name)) for name in ("iris", "wine", "breast_cancer") for m in classifiers()
    ]
    jobs += [(model, *targets(factor)) for factor in (1, 30) for model in regressors()]
    for k, ((model, X, y), weighted) in enumerate(product(jobs, (False, True))):
        weights = np.random.default_rng(k).choice([0, 0.5, 1, 2], len(y)) if weighted else None
        yield model, CONTAINERS[k // 2 % 3](X + isinstance(model, svm.OneClassSVM)), y, weights
