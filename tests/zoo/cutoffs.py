"""Absolute thresholds, which suit data of unit scale only."""

import numpy as np

from svmcheck import Solution
from tests.zoo import parts

SMALL = 1e-5


def _margin_rows(problem, alpha):
    """The free support vectors, or failing those the rest."""
    support = alpha > SMALL
    free = support & (alpha < problem.C)
    return np.flatnonzero(free if free.any() else support)


def _intercept_from(problem, alpha, wanted):
    """Keep a row's b within the optimal interval, so that the cut-off is the only fault."""
    return np.clip(wanted, *sorted(parts.intercept_interval(problem, alpha)))


def first_of_no_support_vectors(problem):
    alpha, _ = parts.optimum(problem)
    wanted = parts.wanted_intercepts(problem, alpha)[_margin_rows(problem, alpha)[0]]
    return Solution(alpha=alpha, b=_intercept_from(problem, alpha, wanted))


def mean_of_no_support_vectors(problem):
    alpha, _ = parts.optimum(problem)
    wanted = parts.wanted_intercepts(problem, alpha)[_margin_rows(problem, alpha)]
    with np.errstate(invalid="ignore"):  # as a warning, it would be an error under pytest
        mean = wanted.sum() / len(wanted)
    return Solution(alpha=alpha, b=_intercept_from(problem, alpha, mean))


def small_multipliers_dropped(problem):
    alpha, b = parts.optimum(problem)
    return Solution(alpha=np.where(alpha > SMALL, alpha, 0), b=b)


class _NoSmallSteps(parts.Smo):
    def step(self, i, j):
        return self.step_size(i, j) >= SMALL and super().step(i, j)


def small_steps_refused(problem):
    return _NoSmallSteps(problem).solve()


class _HalfOfSmallSteps(parts.Smo):
    def step(self, i, j):
        size = self.step_size(i, j)
        if size < SMALL:
            self.beta[j] -= size  # written before the test, and never taken back
            return False
        return super().step(i, j)


def small_steps_half_taken(problem):
    return _HalfOfSmallSteps(problem).solve()
