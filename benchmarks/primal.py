"""The textbook primal that an estimator stands for, solved without svmcheck."""

from contextlib import suppress

import cvxpy as cp
import numpy as np
from sklearn.base import is_classifier, is_regressor
from sklearn.linear_model import SGDClassifier
from sklearn.metrics.pairwise import pairwise_kernels
from sklearn.svm import LinearSVC, LinearSVR, NuSVC, NuSVR
from sklearn.utils.class_weight import compute_sample_weight

TIE = 1e-7  # float32 rounding of a sum of weights
GRID = 41  # points on an interval of optimal intercepts


def features(model, X):
    """Φ with ΦΦᵀ = K."""
    if getattr(model, "kernel", "linear") == "linear":
        return X
    gamma = 1 / (X.shape[1] * X.var()) if model.gamma == "scale" else model.gamma
    K = pairwise_kernels(X, metric=model.kernel, filter_params=True, gamma=gamma, degree=3, coef0=0)
    values, vectors = np.linalg.eigh(K)
    kept = values > 1e-14 * values[-1]
    return vectors[:, kept] * np.sqrt(values[kept])


class Primal:
    """½‖w‖² + Σ cost·max(0, target − sign·(Φw + b))^power + Σ total·b, with a b for each side.

    A regression has each row twice. Only the ν forms have two sides.
    """

    def __init__(self, model, X, y):
        n, self.regression, self.nu_svc = len(X), is_regressor(model), isinstance(model, NuSVC)
        self.Phi, self.epsilon = features(model, X), getattr(model, "epsilon", 0)
        self.rows, self.sign = np.arange(n), 2.0 * y - 1 if is_classifier(model) else np.ones(n)
        self.target = np.full(n, float(is_classifier(model) and not self.nu_svc))
        C = 1 / (model.alpha * n) if isinstance(model, SGDClassifier) else getattr(model, "C", 0)
        self.cost = (C or 1) * compute_sample_weight(getattr(model, "class_weight", None), y > 0)
        mass = getattr(model, "nu", 0) * self.cost.sum()
        if self.regression:
            self.rows, self.sign = np.tile(self.rows, 2), np.repeat([1.0, -1.0], n)
            self.target, self.cost = self.sign * y[self.rows] - self.epsilon, self.cost[self.rows]
        self.sides = [(self.sign != 0, mass)]
        if isinstance(model, NuSVC | NuSVR):
            self.sides = [(self.sign == side, side * mass / 2) for side in (1, -1)]
        self.power = 2 if "squared" in getattr(model, "loss", "") else 1
        self.penalised = isinstance(model, LinearSVC | LinearSVR)
        self.has_b = getattr(model, "fit_intercept", True)

    def loss(self, g, b):
        """All of the objective but ½‖w‖², where g = Φw."""
        loss = cp.sum_squares(b) / 2 if self.penalised else 0
        for k, (side, total) in enumerate(self.sides):
            f = g[self.rows[side]] + self.has_b * b[k]
            slack = cp.pos(self.target[side] - cp.multiply(self.sign[side], f))
            loss += self.cost[side] @ slack**self.power + total * b[k]
        return loss

    def solved(self):
        """w*, and some of the optimal intercepts of each side."""
        w, b = cp.Variable(self.Phi.shape[1]), cp.Variable(len(self.sides))
        objective = cp.sum_squares(w) / 2 + self.loss(self.Phi @ w, b)
        program = cp.Problem(cp.Minimize(objective / self.cost.max()))
        for tolerance in (1e-12, 1e-10, 1e-8):  # the tightest that Clarabel reaches
            with suppress(cp.SolverError):
                names = "tol_gap_abs", "tol_gap_rel", "tol_feas"
                program.solve(cp.CLARABEL, **dict.fromkeys(names, tolerance))
                break
        if self.penalised or self.power == 2:  # then b is unique
            return w.value, [b.value]
        return w.value, [self._intercepts(self.Phi @ w.value, *side) for side in self.sides]

    def _intercepts(self, g, side, total):
        """The hinge's slope in b rises by a row's cost at that row's breakpoint."""
        breakpoints, cost = (self.sign * self.target - g[self.rows])[side], self.cost[side]
        order = np.argsort(breakpoints)
        slope = total - cost[self.sign[side] > 0].sum() + np.cumsum(cost[order])
        ends = np.searchsorted(slope, np.array([-TIE, TIE]) * cost.sum())
        return np.linspace(*breakpoints[order[np.minimum(ends, len(order) - 1)]], GRID)
