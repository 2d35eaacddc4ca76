"""One overlapping, unbalanced problem away from the origin, on which every fault shows."""

import numpy as np

from svmcheck import Kernel, Problem, Solution, check
from svmcheck.diagnosis import diagnose
from svmcheck.judge.rule import Terms, judge
from svmcheck.model.problem import changed
from svmcheck.model.solution import settled
from svmcheck.solvers import proposals

_rng = np.random.default_rng(0)
_y = np.arange(50) < 20
_X = (_rng.normal(size=(50, 4)) + np.outer(_y, [1.5, 1, 0, -1])) * [1, 3, 0.5, 2] + [2, -3, 1, 4]

LINEAR = Problem(_X, _y, C=0.3)
RBF = changed(LINEAR, C=3, kernel=Kernel("rbf", gamma=0.07))
POLY = changed(LINEAR, kernel=Kernel("poly", gamma=0.05, degree=2, coef0=1))
WEIGHTS = _rng.choice([0.2, 1, 4], 50)
PARTS = ("alpha", "w", "both")


def failure(problem, model, parts="alpha"):
    result = check(problem, model if isinstance(model, Solution) else model.shown(parts))
    assert result.verdict == "fail"
    return result


def nudged(model, size=0.15):
    """A near miss: w is turned a little, and two pairs of multipliers trade some weight."""
    w = (
        None
        if model.w is None
        else model.w + size * np.linalg.norm(model.w) * np.array([1, -1, 1, 1]) / 2
    )
    alpha = model.alpha.copy()
    for side in (_y, ~_y):
        rows = np.flatnonzero(side)[np.argsort(np.abs(alpha[side]))]
        moved = 4 * size * alpha[rows[-1]]
        alpha[rows[[0, -1]]] += moved, -moved
    return model._replace(alpha=alpha, w=w)


def decided(problem, solution):
    return judge(problem, settled(problem, solution), Terms(0.01, proposals))


def cause_among(causes, problem, solution):
    """What a failure is put down to when only these causes are tried, or None."""
    decision = decided(problem, solution)
    assert decision.verdict == "fail"
    found = diagnose(decision, settled(problem, solution), causes)
    return found and found.cause
