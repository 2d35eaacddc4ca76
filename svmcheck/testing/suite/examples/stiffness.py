"""The sizes that decide how many digits a problem asks of its solver."""

import numpy as np

from svmcheck.arithmetic.form import Form
from svmcheck.model.problem import Problem
from svmcheck.solvers.optimum import Optimum
from svmcheck.testing.suite.examples.reference import reference
from svmcheck.tolerances import BALANCE_TIE, QUARTILE_RANGE

_GRID_DEVIATION = 4.0


def kernel_scale(problem: Problem) -> float:
    """max Kᵢᵢ. An intercept is one more feature of 1, where the solver does not treat it apart."""
    K = problem.kernel(problem.X, problem.X)
    return float(K.diagonal().max()) + (problem.intercept == "penalized")


def target_unit(problem: Problem) -> float:
    """How many times the grid's the targets are, and so α. Nothing has to be solved for it."""
    if problem.kind != "regression":
        return 1.0
    y = problem.y
    return max(float(np.median(np.abs(y - np.median(y)))) / _GRID_DEVIATION, 1.0)


def margin_of(problem: Problem, best: Optimum) -> float:
    """What a miss of the KKT conditions is measured against, near this optimum."""
    if problem.kind == "classification":
        return 1.0
    rows = problem.sample_weight > 0
    scores = best.decision_function(problem.X)[rows]
    if problem.kind == "regression":
        return max(problem.epsilon or 0.0, float(np.median(np.abs(problem.y[rows] - scores))))
    return float(min(scores.std(), QUARTILE_RANGE * np.ptp(np.quantile(scores, (0.25, 0.75)))))


def rho_of(problem: Problem) -> float:
    """The optimal margin of a ν-SVC, where αᵢ ≤ sᵢ. It is 0 if there is none, or none is known."""
    best = reference(problem)
    if not isinstance(best, Optimum) or best.objective == 0:
        return 0.0
    return float((problem.nu or 0.0) * problem.sample_weight.sum() / best.alpha.sum())


def at_largest_nu(problem: Problem) -> bool:
    """Whether one class of a ν-SVC has every α at its bound, so that any large ρ is optimal."""
    return (problem.nu or 0.0) >= Form(problem).largest_nu * (1 - BALANCE_TIE)
