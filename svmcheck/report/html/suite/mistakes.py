"""Which of the returned numbers are wrong. One that differs need not be: optima can tie."""

import numpy as np

from svmcheck.model.arrays import Mask, Vector, dense
from svmcheck.report.html.suite.example import Example, floats
from svmcheck.testing.suite.records import Model


def wrong_alpha(example: Example, expected: Model, alpha: Vector) -> Mask:
    differs = differing_alpha(example, expected, alpha)
    return differs & (not _is_another_optimum(example, floats(expected.alpha), alpha))


def differing_alpha(example: Example, expected: Model, alpha: Vector) -> Mask:
    best = floats(expected.alpha)
    return _outside(alpha, best, best, example.tol * best.max())


def wrong_scores(example: Example, expected: Model, scores: Vector, labels_only: bool) -> Mask:
    """Those that no optimal b gives."""
    low, high = (floats(expected.scores) + end - floats(expected.b) for end in _interval(expected))
    if labels_only:
        return _outside(scores, np.sign(low - example.tol), np.sign(high + example.tol), 0)
    return _outside(scores, low, high, example.tol * np.maximum(np.abs(floats(expected.scores)), 1))


def wrong_w(example: Example, expected: Model, w: Vector) -> bool:
    """Where the optimal w is 0, the measure is how far w moves a score."""
    best, reach = floats(expected.w), np.linalg.norm(np.ptp(dense(example.problem.X), axis=0))
    size = float(np.linalg.norm(best))
    size = size if size * reach > example.tol else 1 / (float(reach) or 1)
    return not np.linalg.norm(w - best) <= example.tol * size


def wrong_b(example: Example, expected: Model, b: float) -> bool:
    low, high = _interval(expected)
    return bool(_outside(floats(b), low, high, example.tol))


def wrong_objective(example: Example, expected: Model, objective: float) -> bool:
    best = floats(expected.objective)
    return bool(_outside(floats(objective), best, best, example.tol * best))


def _interval(expected: Model) -> Vector:
    return floats(expected.b_interval or (expected.b, expected.b))


def _outside(values: Vector, low: Vector, high: Vector, slack: Vector | float) -> Mask:
    """NaN is outside of everything."""
    return ~((low - slack <= values) & (values <= high + slack))


def _is_another_optimum(example: Example, best: Vector, alpha: Vector) -> bool:
    """A feasible α with the optimum's w and the optimum's sum has its dual objective too."""
    problem, tol = example.problem, example.tol
    if problem.loss != "hinge":  # its dual is strictly concave
        return False
    K, change = problem.kernel(problem.X, problem.X), (alpha - best) * problem.y
    bounds, signed = np.nan_to_num(problem.C * problem.sample_weight), best * problem.y
    balance = change.sum() * (problem.intercept != "none")
    return bool(
        not _outside(alpha, np.zeros_like(alpha), bounds, tol * best.max()).any()
        and max(abs(balance), abs(alpha.sum() - best.sum())) <= tol * best.max()
        and change @ K @ change
        <= tol**2 * max(float(signed @ K @ signed), tol**2 * float(best.sum()))
    )
