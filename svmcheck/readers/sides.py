"""Which side of its boundary a solution puts new rows on."""

import math
from typing import Any

import numpy as np

from svmcheck.arithmetic.form import Form
from svmcheck.arithmetic.kernel_space import float_space
from svmcheck.bounds.candidate import candidate_of
from svmcheck.judge.samples import stated_intercept
from svmcheck.model.arrays import Matrix, Vector
from svmcheck.model.problem import Problem
from svmcheck.model.samples import labels_from, scores_from, signs_of, stacked
from svmcheck.model.solution import (
    Solution,
    amended,
    functions_of,
    has_coefficients,
    require_pair,
    settled,
)
from svmcheck.solvers.optimum import Optimum
from svmcheck.tolerances import DEFAULT_TOL


def sides(problem: Problem, solution: Solution, rows: Any) -> Vector:
    """−1, 0 or +1 for each row, and NaN where the solution does not say.

    The solution's own ``predict`` is asked first, then its ``decision_function``, then α or w.
    """
    require_pair(problem, solution)
    form = Form(problem)
    table = form.new_rows(rows)
    decision_function, predict = functions_of(solution)
    if problem.kind == "regression":
        decision_function, predict = decision_function or predict, None
    if predict is not None:  # the training rows show how the labels are spelt
        labels = labels_from(predict, stacked([problem.X, table]))
        return signs_of(labels, problem)[len(problem.y) :]
    if decision_function is not None:
        return np.sign(scores_from(decision_function, stacked([problem.X[:0], table])))
    if isinstance(solution, Optimum):
        return np.sign(solution.decision_function(table))
    return np.sign(_scores(form, settled(problem, solution), table))


def _scores(form: Form, solution: Solution, rows: Matrix) -> Vector:
    parts = (part for part in (solution.alpha, solution.w, solution.b) if part is not None)
    if not has_coefficients(solution) or not all(np.isfinite(part).all() for part in parts):
        return np.full(rows.shape[0], math.nan)
    space = float_space(form)
    if solution.alpha is not None:
        solution = amended(solution, alpha=form.lifted(solution.alpha))
    with np.errstate(all="ignore"):
        b = stated_intercept(space, solution, DEFAULT_TOL)
        return space.scores_at(candidate_of(space, amended(solution, b=b)).f, rows)[0]
