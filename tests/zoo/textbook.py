"""Solvers in the textbooks' own variables. They share no code with the rest of the zoo."""

from itertools import combinations

import numpy as np

from svmcheck import Solution


class Platt:
    """SMO with the limits L and H. It stops when no pair at all can gain, so it is sound."""

    def __init__(self, problem):
        self.K, self.y, self.C = problem.kernel(problem.X, problem.X), problem.y, problem.C
        self.alpha = np.zeros(len(self.y))

    @classmethod
    def fit(cls, problem):
        solver = cls(problem)
        for _ in range(3000):
            if not any(solver.take_step(i, j) for i, j in solver.violating_pairs()):
                break
        return Solution(alpha=solver.alpha, b=solver.threshold())

    def errors(self):
        return self.K @ (self.alpha * self.y) - self.y

    def movable(self):
        below, above = self.alpha < self.C * (1 - 1e-12), self.alpha > self.C * 1e-15
        return np.where(self.y > 0, below, above), np.where(self.y > 0, above, below)

    def violating_pairs(self):
        E, (up, down) = self.errors(), self.movable()
        gaps = np.where(up[:, None] & down, E - E[:, None], 0)
        eta = self.K.diagonal()[:, None] + self.K.diagonal() - 2 * self.K
        gains = np.where(gaps > 1e-4, gaps**2 / (eta + 1e-9 * (eta.max() or 1)), 0)
        order = np.argsort(-gains, axis=None)[: np.count_nonzero(gains)]
        return zip(*np.unravel_index(order, gains.shape), strict=True)

    def limits(self, i, j):
        a, C = self.alpha, self.C
        if self.y[i] == self.y[j]:
            return max(0, a[i] + a[j] - C), min(C, a[i] + a[j])
        return max(0, a[j] - a[i]), min(C, C + a[j] - a[i])

    def unclipped(self, old, slope, eta):
        return old + slope / eta if eta > 0 else np.sign(slope) * np.inf

    def take_step(self, i, j):
        a, y, K, E = self.alpha, self.y, self.K, self.errors()
        (L, H), eta = self.limits(i, j), float(K[i, i] + K[j, j] - 2 * K[i, j])
        old, goal = a[j], self.unclipped(a[j], float(y[j] * (E[i] - E[j])), eta)
        a[j] = min(max(goal, L), H)
        a[i] += y[i] * y[j] * (old - a[j])
        return a[j] != old

    def threshold(self):
        E, (up, down) = self.errors(), self.movable()
        return -(E[up].min(initial=E.max()) + E[down].max(initial=E.min())) / 2


class CurvatureCutOff(Platt):
    def unclipped(self, old, slope, eta):
        return old if 0 < eta < 1e-3 else super().unclipped(old, slope, eta)


class SupportCutOff(Platt):
    def threshold(self):
        if not np.logical_and(*self.movable()).any():
            return super().threshold()
        free = np.logical_and(*self.movable()) & (self.alpha > 1e-4)
        return -self.errors()[free].mean() if free.any() else 0.0


class DividesByCurvature(Platt):
    def unclipped(self, old, slope, eta):
        return old + slope / eta


class WrongUpperLimit(Platt):
    def limits(self, i, j):
        L, H = super().limits(i, j)
        return L, H if self.y[i] == self.y[j] else min(self.C, self.C + self.alpha[i])


def flat_rows_skipped(problem):
    """Dual coordinate ascent without an intercept, which always takes the worst row."""
    Q = problem.kernel(problem.X, problem.X) * np.outer(problem.y, problem.y)
    alpha = np.zeros(len(Q))
    for _ in range(20_000):
        slope = (1 - Q @ alpha) * (Q.diagonal() > 0)
        slope *= np.where(slope > 0, alpha < problem.C, alpha > 0)
        if abs(slope[i := np.abs(slope).argmax()]) < 1e-4:
            break
        alpha[i] = min(max(alpha[i] + slope[i] / Q[i, i], 0), problem.C)
    return Solution(alpha=alpha, b=0)


def epoch_limit(problem):
    """Three sweeps over all pairs, whatever is left to do."""
    solver = Platt(problem)
    for _ in range(3):
        for i, j in combinations(range(len(problem.y)), 2):
            if abs(solver.errors()[i] - solver.errors()[j]) > 1e-4:
                solver.take_step(i, j)
    return Solution(alpha=solver.alpha, b=solver.threshold())
