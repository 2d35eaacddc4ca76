"""The linear primal and dual, evaluated from their definitions in rationals.

They share no arithmetic with the solver, so a counterexample need not take its optimum on trust.
"""

import math
from collections.abc import Sequence

import numpy as np

from svmcheck.arithmetic.rational import ZERO, as_flint, rational, rationals
from svmcheck.arithmetic.space import Rational, Rationals
from svmcheck.model.arrays import Dense, Mask, dense
from svmcheck.model.problem import Problem, changed
from svmcheck.theory.fit import Fit
from svmcheck.theory.outcome import Outcome, equal, show, true
from svmcheck.theory.theorems.common import on_rows


def points(problem: Problem) -> Rationals:
    return rationals(dense(problem.X))


def margins(problem: Problem, w: Rationals, b: Rational) -> Rationals:
    return np.asarray(rationals(problem.y) * (points(problem) @ w + b))


def total_slack(problem: Problem, w: Rationals, b: Rational) -> Rational:
    return np.maximum(1 - margins(problem, w, b), ZERO).sum()


def primal(problem: Problem, w: Rationals, b: Rational) -> Rational:
    """½‖w‖² + CΣξ. For a hard margin, ½‖w‖² whether or not (w, b) is feasible."""
    loss = ZERO if math.isinf(problem.C) else rational(problem.C) * total_slack(problem, w, b)
    return w @ w / 2 + loss


def dual(problem: Problem, alpha: Rationals) -> Rational:
    """Σα − ½‖Σ αᵢyᵢxᵢ‖², whether or not α is feasible."""
    w = (alpha * rationals(problem.y)) @ points(problem)
    return alpha.sum() - w @ w / 2


def optimal(clause: str, fit: Fit) -> Outcome:
    """Both sides are feasible and their values agree, at each end of the interval of b."""
    problem, alpha = fit.problem, fit.alpha
    feasible = [*(alpha >= 0)]
    feasible += [alpha @ fit.y == 0] if problem.intercept == "free" else [not any(fit.b_interval)]
    if math.isinf(problem.C):
        feasible += [total_slack(problem, fit.w, b) == 0 for b in fit.b_interval]
    else:
        feasible += [*(alpha <= fit.C)]
    if not all(feasible):
        return true(clause, feasible, f"α = {show(alpha)} with b = {show(fit.b)} is not feasible")
    return equal(clause, [primal(problem, fit.w, b) for b in fit.b_interval], dual(problem, alpha))


def is_free(fit: Fit) -> Mask:
    """0 < α < C. Under a hard margin that is every support vector."""
    positive = np.asarray(fit.alpha > 0)
    return positive if math.isinf(fit.problem.C) else positive & (fit.alpha < fit.C)


def has_unique_alpha(fit: Fit) -> bool:
    """Whether the points on the margin are affinely independent, which is enough.

    Their margins fix the other rows' α at 0 or C, and then Σ αᵢyᵢ(xᵢ, 1) = (w, 0) fixes theirs.
    """
    touching = points(fit.problem)[fit.margins() == 1]
    lifted = np.column_stack([touching, np.ones(len(touching), dtype=object)])
    return bool(as_flint(lifted).rank() == len(touching))


def without(problem: Problem, rows: Sequence[int]) -> Problem:
    return on_rows(problem, np.delete(np.arange(len(problem.y)), rows).tolist())


def with_point(problem: Problem, x: Dense, label: float) -> Problem:
    X, y = np.vstack([dense(problem.X), x]), np.append(problem.y, label)
    return changed(problem, X=X, y=y, sample_weight=None)


def has_classmate(problem: Problem) -> Mask:
    """The rows that can go without the loss of a class."""
    return np.asarray((problem.y[:, None] == problem.y).sum(axis=1) > 1)
