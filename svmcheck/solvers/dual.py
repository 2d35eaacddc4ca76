"""The dual problem in cvxpy.

maximise    Σ αᵢ − ½ αᵀMα,  where Mᵢⱼ = yᵢyⱼK(xᵢ, xⱼ)
subject to  0 ≤ αᵢ ≤ Cᵢ,  Σ αᵢyᵢ = 0
"""

import cvxpy as cp
import numpy as np

from svmcheck.arithmetic.form import Form
from svmcheck.bounds.proposal import Proposal
from svmcheck.solvers.conic import linear_features, on_all_rows, run


def solve_dual(form: Form, unit: float = 1.0) -> Proposal | None:
    """An uncertified answer. α is measured in `unit`s, to help Clarabel's tolerances."""
    rows = np.flatnonzero(form.active)
    y, C, target = form.y[rows], form.cost[rows], form.target[rows]

    alpha = cp.Variable(len(y))
    if form.linear:  # M = AᵀA, where column i of A is yᵢxᵢ
        X = linear_features(form)
        curvature = cp.sum_squares(X.T @ cp.multiply(y, alpha))
    else:  # the checks have found M to be PSD; cvxpy's own test trips on rounding
        curvature = cp.quad_form(alpha, cp.psd_wrap(np.outer(y, y) * form.gram(rows)))
    if form.squared:
        curvature += (1 / (2 * C)) @ cp.square(alpha)
    if form.bias:
        curvature += form.bias * cp.square(y @ alpha)

    constraints = [alpha >= 0]
    if form.boxed:
        constraints.append(alpha <= C / unit)
    if form.free:
        constraints.append(y @ alpha == form.total / unit)

    if not run(cp.Maximize(target @ alpha - unit * curvature / 2), constraints):
        return None
    found = on_all_rows(form, unit * alpha.value)
    return Proposal(found, X.T @ (y * found[rows]) if form.linear else None)
