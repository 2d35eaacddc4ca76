"""A constraint, the loss or the kernel is written down wrongly."""

import numpy as np

from svmcheck import Solution
from tests.zoo import parts


def _in_the_box_alone(problem):
    alpha, _ = parts.interior_point(parts.gram(problem), problem.y, problem.C, balanced=False)
    alpha[alpha < 1e-6 * alpha.max()] = 0
    alpha[alpha > (1 - 1e-6) * problem.C] = problem.C
    return alpha


def equality_missing(problem):
    alpha = _in_the_box_alone(problem)
    return Solution(alpha=alpha, b=parts.midpoint(problem, alpha))


def equality_as_inequality(problem):
    """Σαy ≤ 0 either binds, and is then the equality, or might as well be absent."""
    alpha = _in_the_box_alone(problem)
    if alpha @ problem.y > 0:
        alpha, _ = parts.optimum(problem)
    return Solution(alpha=alpha, b=parts.midpoint(problem, alpha))


class _OneBoxPerPair(parts.Smo):
    max_steps = 200

    def step(self, i, j):
        C = parts.box(self.problem)[i]  # row j has a bound of its own
        self.lower[j], self.upper[j] = sorted([0, self.y[j] * C])
        return self.step_size(i, j) > 0 and super().step(i, j)


def partner_clipped_to_the_wrong_box(problem):
    return _OneBoxPerPair(problem).solve()


def hinge_not_clamped(problem):
    w, b = np.zeros(problem.X.shape[1]), 0.0
    for t in range(1, 51):
        pull = problem.C * problem.y  # rows beyond the margin should not pull
        w, b = w - (w - pull @ problem.X) / t, b + pull.sum() / t
    return Solution(w=w, b=b)


def hinge_squared(problem):
    alpha = parts.squared_hinge_dual(parts.gram(problem), problem.y, problem.C)
    return Solution(w=parts.weights(problem, alpha), b=0)


def _distances(A, B):
    return np.linalg.norm(A[:, None] - B[None], axis=2)


def rbf_distance_not_squared(problem):
    K = np.exp(-problem.kernel.gamma * _distances(problem.X, problem.X))
    return parts.solution_of(K, problem.y, problem.C)


def rbf_gamma_as_width(problem):
    K = np.exp(-(_distances(problem.X, problem.X) ** 2) / (2 * problem.kernel.gamma**2))
    return parts.solution_of(K, problem.y, problem.C)


def poly_without_coef0(problem):
    K = (problem.kernel.gamma * problem.X @ problem.X.T) ** problem.kernel.degree
    return parts.solution_of(K, problem.y, problem.C)


def large_ridge(problem):
    K = parts.gram(problem) + 1e-3 * np.eye(len(problem.y))
    return parts.Smo(problem, K).solve()


def half_precision_kernel(problem):
    with np.errstate(all="ignore"):  # as a warning, overflow would be an error under pytest
        K = parts.gram(problem).astype(np.float16).astype(float)
        return parts.Smo(problem, K).solve()


def w_from_free_vectors(problem):
    alpha, b = parts.optimum(problem)
    w = parts.weights(problem, alpha * parts.is_free(problem, alpha))
    return Solution(alpha=alpha, w=w, b=b)


def w_from_normal_equations(problem):
    alpha, b = parts.optimum(problem)
    X, scores = problem.X, parts.scorer(problem, alpha, 0)(problem.X)
    return Solution(w=np.linalg.solve(X.T @ X, X.T @ scores), b=b)
