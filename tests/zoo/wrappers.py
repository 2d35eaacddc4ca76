"""The solver is sound, and the code around it changes the question or the answer."""

import numpy as np

from examples.smo import smo
from svmcheck import Solution
from tests.zoo import parts


def intercept_negated(problem):
    alpha, b = parts.optimum(problem)
    return Solution(alpha=alpha, b=-b)


def mean_loss(problem):
    return parts.solution_of(parts.gram(problem), problem.y, problem.C / len(problem.y))


def half_missing(problem):
    """‖w‖² + CΣξ has the minimum of ½‖w‖² + (C/2)Σξ."""
    alpha, b = smo(parts.gram(problem), problem.y, problem.C / 2)
    return Solution(w=parts.weights(problem, alpha), b=b)


def constant_feature(problem):
    X = np.column_stack([problem.X, np.ones(len(problem.y))])
    alpha, _ = parts.interior_point(X @ X.T, problem.y, problem.C, balanced=False)
    w = (alpha * problem.y) @ X
    return Solution(w=w[:-1], b=w[-1])


def weights_ignored(problem):
    return parts.solution_of(parts.gram(problem), problem.y, problem.C)


def weights_normalised(problem):
    shares = problem.sample_weight / problem.sample_weight.mean()
    return parts.solution_of(parts.gram(problem), problem.y, problem.C * shares)


def zero_weights_shift_indices(problem):
    kept = problem.sample_weight > 0
    X = problem.X[kept]
    alpha, b = smo(problem.kernel(X, X), problem.y[kept], parts.box(problem)[kept])
    return Solution(alpha=np.pad(alpha, (0, len(kept) - len(alpha))), b=b)


def duplicates_merged(problem):
    _, kept = np.unique(np.column_stack([problem.X, problem.y]), axis=0, return_index=True)
    X, alpha = problem.X[kept], np.zeros(len(problem.y))
    alpha[kept], b = smo(problem.kernel(X, X), problem.y[kept], problem.C)  # not C × copies
    return Solution(alpha=alpha, b=b)


def silently_standardised(problem):
    mean, spread = problem.X.mean(axis=0), problem.X.std(axis=0)
    spread[spread == 0] = 1
    Z = (problem.X - mean) / spread
    # Standardising can raise C·K by a factor of a million, which SMO would take minutes over.
    alpha, b = parts.interior_point(Z @ Z.T, problem.y, problem.C)
    w = (alpha * problem.y) @ Z / spread
    return Solution(w=w, b=b - w @ mean)


def _coded_by_first_appearance(problem):
    codes = (problem.y != problem.y[0]).astype(int)
    y = 2.0 * codes - 1
    alpha, b = smo(parts.gram(problem), y, problem.C)
    return (alpha * y) @ problem.X, b


def sign_from_first_row(problem):
    w, b = _coded_by_first_appearance(problem)
    return Solution(w=w, b=b)


def labels_from_first_row(problem):
    w, b = _coded_by_first_appearance(problem)
    return Solution(predict=lambda X: np.where(X @ w + b > 0, 1, -1))


def unit_normal(problem):
    alpha, b = parts.optimum(problem)
    w = parts.weights(problem, alpha)
    length = np.linalg.norm(w) or 1.0
    return Solution(w=w / length, b=b / length)


def scores_averaged(problem):
    alpha, b = parts.optimum(problem)
    score = parts.scorer(problem, alpha, b)
    return Solution(decision_function=lambda X: score(X) / np.count_nonzero(alpha))


def scores_subtract_intercept(problem):
    alpha, b = parts.optimum(problem)
    return Solution(decision_function=parts.scorer(problem, alpha, -b))
