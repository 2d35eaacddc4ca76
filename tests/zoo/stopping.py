"""The problem is the right one, and the search ends before its optimum."""

import random

import numpy as np

from examples.smo import best_partner, smo
from svmcheck import Solution
from tests.zoo import parts


class _StaleCache(parts.Smo):
    max_steps = 500

    def __init__(self, problem):
        super().__init__(problem)
        self.cache = super().wanted()

    def wanted(self):
        return self.cache

    def step(self, i, j):
        moved = super().step(i, j)
        self.cache[[i, j]] = super().wanted()[[i, j]]  # the step changed every other row too
        return moved


def stale_error_cache(problem):
    return _StaleCache(problem).solve()


class _OnePartner(parts.SweepingSmo):
    def partners(self, i):
        wanted = self.wanted()
        return [np.abs(wanted - wanted[i]).argmax()]  # which its bound may hold still


def one_partner(problem):
    return _OnePartner(problem).solve()


class _RandomPartner(parts.SweepingSmo):
    def partners(self, i):
        return [random.choice([j for j in range(len(self.y)) if j != i])]


def one_quiet_sweep(problem):
    return _RandomPartner(problem).solve()


def line_search_on_the_loss(problem):
    signed = problem.y[:, None] * np.column_stack([problem.X, np.ones(len(problem.y))])
    rates = 0.5 ** np.arange(40)
    theta = np.zeros(signed.shape[1])  # w, then b
    for _ in range(200):
        shortfalls = 1 - signed @ theta
        descent = problem.C * (shortfalls > 0) @ signed - np.append(theta[:-1], 0)
        trials = theta + np.outer(rates, descent)
        losses = np.maximum(0, 1 - trials @ signed.T).sum(axis=1)  # ½‖w‖² belongs here too
        if losses.min() >= np.maximum(0, shortfalls).sum():
            break
        theta = trials[losses.argmin()]
    return Solution(w=theta[:-1], b=theta[-1])


class _FewSteps(parts.Smo):
    max_steps = 20


def silent_iteration_limit(problem):
    return _FewSteps(problem).solve()


def loose_tolerance(problem):
    alpha, b = smo(parts.gram(problem), problem.y, problem.C, tol=0.1)
    return Solution(alpha=alpha, b=b)


class _CurvedPairsOnly(parts.Smo):
    def pair(self):
        floors, ceilings = self.limits()
        for i in np.argsort(-floors):
            curvatures = self.curvatures(i)
            gaps = np.where(curvatures > 0, floors[i] - ceilings, 0)
            if gaps.max() > parts.TOL:
                return i, best_partner(gaps, curvatures)
        return None


def flat_pairs_skipped(problem):
    return _CurvedPairsOnly(problem).solve()


class _AllButLast(parts.Smo):
    def limits(self):
        floors, ceilings = super().limits()
        return floors[:-1], ceilings[:-1]


def last_row_never_visited(problem):
    return _AllButLast(problem).solve()


class _UnitDiagonal(parts.Smo):
    max_steps = 200

    def curvatures(self, i):
        return 2 - 2 * self.K[i]  # true of the RBF kernel alone


def unit_diagonal_assumed(problem):
    return _UnitDiagonal(problem).solve()
