"""LIBSVM's probabilities: P(positive | f) = 1/(1 + exp(A·f + B)) for each pair of classes."""

from collections.abc import Sequence

import numpy as np

from svmcheck.model.arrays import Dense, Rows, Vector
from svmcheck.model.problem import Problem, changed
from svmcheck.readers.stored import StoredFunction
from svmcheck.readers.tolerances import LEAST_PROBABILITY, SIGMOID_GRADIENT
from svmcheck.solvers.solve import solve

_FOLDS = 5  # as in LIBSVM


def fitted_sigmoid(problem: Problem) -> tuple[float, float]:
    """A and B by Platt's method: the likeliest for scores that were held out of training."""
    from scipy.optimize import minimize  # slow to import

    rows = np.flatnonzero(problem.sample_weight)
    scores, positive = _held_out_scores(problem, rows), problem.y[rows] > 0
    # Targets short of 0 and 1 keep the slope finite where the scores separate the classes.
    targets = np.where(positive, 1 - 1 / (positive.sum() + 2), 1 / ((~positive).sum() + 2))
    unit = float(np.abs(scores).max()) or 1.0
    design = np.column_stack([scores / unit, np.ones(len(rows))])

    def loss_and_gradient(line: Vector) -> tuple[float, Vector]:
        z = design @ line
        loss = np.mean(np.logaddexp(0, z) - (1 - targets) * z)
        return float(loss), (targets - _chance(z)) @ design / len(z)

    A, B = minimize(loss_and_gradient, np.zeros(2), jac=True, tol=SIGMOID_GRADIENT).x
    return float(A / unit), float(B)


def _chance(z: Vector) -> Vector:
    """1/(1 + exp(z)), without overflow."""
    return np.asarray(np.exp(-np.logaddexp(0, z)))


def _held_out_scores(problem: Problem, rows: Rows) -> Vector:
    order = np.random.default_rng(0).permutation(len(rows))
    folds = np.empty(len(rows), dtype=np.intp)
    folds[order[np.argsort(problem.y[rows[order]], kind="stable")]] = np.arange(len(rows)) % _FOLDS
    scores = np.zeros(len(rows))
    for fold in np.unique(folds):
        kept = rows[folds != fold]
        X = problem.X[:, kept] if problem.kernel.name == "precomputed" else problem.X
        y, weights = problem.y[kept], problem.sample_weight[kept]
        if np.ptp(y):
            best = solve(changed(problem, X=X[kept], y=y, sample_weight=weights))
            scores[folds == fold] = best.decision_function(X[rows[folds == fold]])
        else:  # the fold holds the only row of a class
            scores[folds == fold] = y[0]
    return scores


def likeliest_labels(functions: Sequence[StoredFunction], scores: Dense, classes: int) -> Rows:
    """By the second method of Wu, Lin and Weng (2004), which LIBSVM uses.

    With rᵢⱼ = P(i | i or j), p minimises Σ(rⱼᵢpᵢ − rᵢⱼpⱼ)² subject to Σp = 1.
    """
    system = np.zeros((len(scores), classes + 1, classes + 1))
    system[:, -1, :-1] = system[:, :-1, -1] = 1
    for f, column in zip(functions, scores.T, strict=True):
        assert f.sigmoid is not None
        (j, i), (A, B) = f.sides, f.sigmoid
        r = np.clip(_chance(A * column + B), LEAST_PROBABILITY, 1 - LEAST_PROBABILITY)
        system[:, i, i] += (1 - r) ** 2
        system[:, j, j] += r**2
        system[:, i, j] = system[:, j, i] = -r * (1 - r)
    return np.asarray(np.linalg.solve(system, np.eye(classes + 1)[-1])[:, :-1].argmax(axis=1))
