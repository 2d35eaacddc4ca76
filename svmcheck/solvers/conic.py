"""Run a cvxpy program with Clarabel, without believing what it says of its own answer."""

import warnings
from typing import Any

import cvxpy as cp
import numpy as np

from svmcheck.arithmetic.form import Form
from svmcheck.model.arrays import Matrix, Vector
from svmcheck.tolerances import CONIC_TOLERANCE


def run(objective: Any, constraints: list[Any]) -> bool:
    """Whether there are values to read. They still have to be certified."""
    program = cp.Problem(objective, constraints)
    tolerances = dict.fromkeys(("tol_gap_abs", "tol_gap_rel", "tol_feas"), CONIC_TOLERANCE)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # they are about accuracy, which the checks measure
        try:
            program.solve(solver=cp.CLARABEL, accept_unknown=True, **tolerances)
        except (cp.SolverError, ValueError):  # the second is for data that overflowed
            return False
    return all(variable.value is not None for variable in program.variables())


def linear_features(form: Form) -> Matrix:
    """The rows that take part. A free intercept absorbs a translation, so they are centred."""
    X = form.X[np.flatnonzero(form.active)]
    return X - X.mean(axis=0) if form.translatable and isinstance(X, np.ndarray) else X


def on_all_rows(form: Form, alpha: Vector) -> Vector:
    """The multipliers of the rows that take part, in their box, and 0 for the other rows."""
    full = np.zeros(len(form.y))
    full[form.active] = alpha
    return np.clip(full, 0, form.upper)
