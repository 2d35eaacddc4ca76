"""Seeded problems, and models of them with one known fault each."""

import math
import warnings
from functools import cache
from typing import NamedTuple

import numpy as np
from sklearn import datasets, preprocessing
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import SGDClassifier
from sklearn.svm import SVC, LinearSVC

from svmcheck import Kernel, Problem, Solution, solve
from svmcheck.model.problem import changed

NOTHING_NAMED = {"not_converged", "unexplained"}


class Model(NamedTuple):
    alpha: np.ndarray | None
    w: np.ndarray | None
    b: float

    def shown(self, parts):
        """The solution that exposes "alpha", "w" or "both"; None if the model lacks that."""
        alpha, w = self.alpha if parts != "w" else None, self.w if parts != "alpha" else None
        given = (alpha is not None) + (w is not None)
        return Solution(alpha, w, self.b) if given == 1 + (parts == "both") else None


@cache
def real_data():
    loaders = (datasets.load_iris, datasets.load_wine, datasets.load_breast_cancer)
    tables = [load(return_X_y=True) for load in loaders]
    return [(preprocessing.scale(X), y == 1) for X, y in tables]


def problem_of(rng, size):
    """Tiny: 3 to 12 rows on a grid. Otherwise 30 to 150 rows, generated or real."""
    n = int(rng.integers(3, 13) if size == "tiny" else rng.integers(30, 151))
    if size == "real":
        X, y = real_data()[rng.integers(3)]
        rows = rng.choice(len(y), n, replace=False)
        X, y = X[rows], y[rows]
    else:
        d = int(rng.integers(1, 4) if size == "tiny" else rng.choice([2, 3, 5, 10]))
        y = rng.random(n) < rng.uniform(0.25, 0.75)
        y[:2] = True, False
        X = rng.normal(size=(n, d)) + np.outer(y, rng.normal(size=d)) * rng.uniform(0.7, 2)
    d = X.shape[1]
    X = X * rng.uniform(0.5, 2, d) + rng.normal(size=d)
    X = np.round(2 * X) / 2 if size == "tiny" else X
    gamma = float(rng.choice([0.1, 0.3, 1.5])) / d
    kernels = [Kernel(), Kernel(), Kernel("rbf", gamma=gamma)]
    kernels.append(Kernel("poly", gamma=gamma, degree=2, coef0=1))
    weights = rng.choice([0.25, 1, 3], n) if rng.random() < 0.25 else None
    C = float(rng.choice([0.03, 0.3, 1, 3, 20]))
    return Problem(X, y, C, kernels[rng.integers(4)], sample_weight=weights)


def optimum(problem, **changes):
    best = solve(changed(problem, **changes))
    return Model(best.alpha, best.w, best.b)


def libsvm(problem, max_iter=-1, **changes):
    """A sound solver's answer, with its errors of 1e-3, unless it is stopped early."""
    problem = changed(problem, **changes)
    model = SVC(C=problem.C, kernel="precomputed", max_iter=max_iter)
    _quietly(model, problem.kernel(problem.X, problem.X), problem)
    alpha = np.zeros(len(problem.y))
    alpha[model.support_] = np.abs(model.dual_coef_[0])
    return with_w(problem, alpha, model.intercept_[0])


def with_w(problem, alpha, b):
    return Model(alpha, alpha * problem.y @ problem.X if is_linear(problem) else None, b)


def is_linear(problem):
    return problem.kernel.name == "linear"


def _quietly(model, X, problem):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        return model.fit(X, problem.y, sample_weight=np.array(problem.sample_weight))


def _primal(model, problem):
    if not is_linear(problem):
        return None
    _quietly(model, np.array(problem.X), problem)
    return Model(None, model.coef_[0], model.intercept_[0])


def _factor(rng):
    return math.exp(rng.choice([-1, 1]) * rng.uniform(0.4, 3))


def times(model, s):
    return Model(s * model.alpha, None if model.w is None else s * model.w, s * model.b)


def _wrong_b(problem, rng):
    model = libsvm(problem)
    return model._replace(b=rng.choice([0, -model.b, model.b + rng.normal()]))


def _other_gamma(problem, rng):
    if is_linear(problem):
        return None
    kernel = problem.kernel
    gamma = kernel.gamma * rng.choice([0.5, _factor(rng)])
    return libsvm(problem, kernel=Kernel(kernel.name, gamma=gamma, degree=2, coef0=kernel.coef0))


def _scaled_features(problem, rng):
    scalers = (preprocessing.scale, preprocessing.minmax_scale, preprocessing.normalize)
    return libsvm(problem, X=scalers[rng.integers(3)](np.array(problem.X)))


def _one_too_large(problem, rng):
    model = libsvm(problem)
    alpha = model.alpha.copy()
    for sign in (-1, 1):
        alpha[rng.choice(np.flatnonzero(problem.y == sign))] += 4 * problem.C
    return with_w(problem, alpha, model.b)._replace(w=None)


def _one_dropped(problem, rng):
    model = libsvm(problem)
    alpha = model.alpha.copy()
    alpha[rng.choice(np.flatnonzero(alpha))] = 0
    return Model(alpha, None, model.b)


def _stopped_early(problem, rng):
    steps = np.count_nonzero(libsvm(problem).alpha) * rng.uniform(0.1, 1.5)
    return libsvm(problem, max_iter=math.ceil(steps))


def _sgd(problem, rng):
    rate, epochs = 1 / (problem.C * len(problem.y)), int(rng.choice([2, 10, 50]))
    return _primal(SGDClassifier(alpha=rate, max_iter=epochs, tol=None, random_state=0), problem)


def _perturbed(problem, rng):
    """α moves towards another feasible point; a lone w moves at random."""
    model, size = libsvm(problem), 10 ** rng.uniform(-2, -0.3)
    if is_linear(problem) and rng.random() < 0.5:
        noise = size * rng.normal(size=len(model.w) + 1)
        return Model(None, model.w + noise[1:] * np.abs(model.w).max(), model.b + noise[0])
    other = rng.random(len(problem.y)) * np.minimum(
        problem.C * problem.sample_weight, model.alpha.max()
    )
    totals = np.array([other[problem.y == sign].sum() for sign in problem.y])
    alpha = (1 - size) * model.alpha + size * other * totals.min() / totals
    return with_w(problem, alpha, model.b)._replace(w=None)


FAULTS = {
    "wrong b": ({"wrong_intercept"}, _wrong_b),
    "f negated": ({"sign_flipped"}, lambda p, rng: times(libsvm(p), -1)),
    "f rescaled": ({"rescaled"}, lambda p, rng: times(libsvm(p), _factor(rng))),
    "C/n": ({"wrong_C"}, lambda p, rng: libsvm(p, C=p.C / len(p.y))),
    "any other C": ({"wrong_C"}, lambda p, rng: libsvm(p, C=p.C * _factor(rng))),
    "b penalised": (
        {"intercept_penalized"},
        lambda p, rng: optimum(p, intercept="penalized", intercept_scaling=rng.choice([1, 1, 0.7])),
    ),
    "no intercept": ({"intercept_missing"}, lambda p, rng: optimum(p, intercept="none")),
    "squared hinge": ({"squared_hinge"}, lambda p, rng: optimum(p, loss="squared_hinge")),
    "default LinearSVC": (
        {"squared_hinge"},
        lambda p, rng: _primal(LinearSVC(C=p.C, random_state=0), p),
    ),
    "other gamma": ({"wrong_kernel_parameter"}, _other_gamma),
    "scaled features": ({"wrong_data"}, _scaled_features),
    "weights dropped": ({"weights_ignored"}, lambda p, rng: libsvm(p, sample_weight=None)),
    "α above its cap": ({"box_violated"}, _one_too_large),
    "one α dropped": ({"equality_violated"}, _one_dropped),
    "SMO stopped early": ({"not_converged"}, _stopped_early),
    "SGD": ({"not_converged"}, _sgd),
    "random error": (NOTHING_NAMED, _perturbed),
}
"""For each fault, the right causes, and how to make a model with it. None: it does not apply."""
