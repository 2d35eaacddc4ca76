"""The multipliers are optimal, and b is not."""

import numpy as np

from svmcheck import Solution
from tests.zoo import parts


def from_any_support_vector(problem):
    alpha, _ = parts.optimum(problem)
    return Solution(alpha=alpha, b=parts.wanted_intercepts(problem, alpha)[alpha > 0][0])


def from_dust(problem):
    alpha, b = parts.interior_point(parts.gram(problem), problem.y, problem.C)
    share = alpha / problem.C
    free = np.minimum(share, 1 - share) > 1e-9  # dust can be larger than this
    wanted = parts.wanted_intercepts(problem, alpha)
    return Solution(alpha=alpha, b=wanted[free].mean() if free.any() else b)


def mean_over_support_vectors(problem):
    alpha, _ = parts.optimum(problem)
    return Solution(alpha=alpha, b=parts.wanted_intercepts(problem, alpha)[alpha > 0].mean())


def mean_over_all_rows(problem):
    alpha, _ = parts.optimum(problem)
    return Solution(alpha=alpha, b=parts.wanted_intercepts(problem, alpha).mean())


def from_predicted_labels(problem):
    alpha, b = parts.optimum(problem)
    free = parts.is_free(problem, alpha)
    if free.any():
        scores = parts.scorer(problem, alpha, 0)(problem.X[free])
        b = np.mean(problem.y[free] - np.sign(scores))
    return Solution(alpha=alpha, b=b)


class _LastPair(parts.Smo):
    b = 0.0

    def step(self, i, j):
        moved = super().step(i, j)
        free = [k for k in (i, j) if self.lower[k] < self.beta[k] < self.upper[k]]
        # With both at a bound, this suits the pair but need not suit the other rows.
        self.b = self.wanted()[free or [i, j]].mean()
        return moved

    def intercept(self):
        return self.b


def from_last_pair(problem):
    return _LastPair(problem).solve()


def between_the_classes(problem):
    alpha, _ = parts.optimum(problem)
    w = parts.weights(problem, alpha)
    scores = problem.X @ w
    return Solution(w=w, b=-(scores[problem.y < 0].max() + scores[problem.y > 0].min()) / 2)


def zero_without_free_vectors(problem):
    alpha, _ = parts.optimum(problem)
    wanted = parts.wanted_intercepts(problem, alpha)[parts.is_free(problem, alpha)]
    return Solution(alpha=alpha, b=wanted.mean() if len(wanted) else 0.0)


def labels_without_intercept(problem):
    alpha, _ = parts.optimum(problem)
    w = parts.weights(problem, alpha)
    return Solution(predict=lambda X: np.where(X @ w > 0, 1, -1))
