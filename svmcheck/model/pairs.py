"""The two multipliers that textbooks give each row of a regression.

α belongs to the upper edge of the tube, y − f(x) = ε, and α* to the lower, so that
f(x) = Σ (αᵢ − α*ᵢ)K(xᵢ, x) + b. The difference fixes f, but not whether the two are feasible.
"""

from typing import Any

import numpy as np

from svmcheck.model.arrays import Dense, Rows, as_floats, as_vector, read_only
from svmcheck.model.errors import InputError
from svmcheck.model.problem import Problem
from svmcheck.model.support import dual_cost


def as_multipliers(value: Any, *, by_row: bool) -> Dense:
    """A vector, or a table with two rows or two columns.

    A tuple for all rows is joined at once, since a table of 2×2 no longer says which way it runs.
    One for a single support vector stays a table, since a vector of 2 may be that of two rows.
    """
    table = as_floats(value, "alpha")
    if not by_row and isinstance(value, tuple) and table.shape == (2, 1):
        return read_only(table)
    table = np.squeeze(table)
    if table.ndim != 2 or 2 not in table.shape or not table.size:
        return as_vector(table if table.size else [], "alpha")
    joined = by_row and isinstance(value, tuple) and len(value) == 2 == table.shape[1]
    return read_only(table.ravel() if joined else table)


def as_pairs(problem: Problem, values: Dense, count: int) -> Dense | None:
    """α above α*, for so many rows or support vectors. None if these are no such pairs."""
    if problem.kind != "regression":
        if values.ndim == 2:
            raise InputError(
                f"alpha must be a vector, but has shape {values.shape}. Only a regression has two "
                "multipliers for each row."
            )
        return None
    if values.ndim == 1:
        n = len(problem.y)
        # Of the support vectors' pairs, only a single one is no table.
        fits = len(values) == 2 * n if count == n else len(values) == 2 * count == 2 != n
        return values.reshape(2, -1) if fits else None
    return next((table for table in (values, values.T) if table.shape == (2, count)), None)


def oriented(problem: Problem, pairs: Dense, rows: Rows) -> Dense:
    """A table of 2×2 as it is or transposed, whichever has the better dual value.

    If either meets the KKT conditions, that one does. At most optima the two are the same.
    """
    readings = np.array([pairs, pairs.T])
    nets = readings[:, 0] - readings[:, 1]
    with np.errstate(all="ignore"):
        cost = dual_cost(problem, np.zeros(len(problem.y)), rows, nets) - nets @ problem.y[rows]
    return np.asarray(readings[np.argmin(cost)])
