"""The primal problem in cvxpy.

minimise    ½‖w‖² + Σ Cᵢξᵢ
subject to  yᵢ(w·φ(xᵢ) + b) ≥ 1 − ξᵢ,  ξ ≥ 0
"""

import cvxpy as cp
import numpy as np

from svmcheck.arithmetic.form import Form
from svmcheck.arithmetic.rounding import roundoff
from svmcheck.bounds.proposal import Proposal
from svmcheck.model.arrays import Dense, Matrix
from svmcheck.solvers.conic import linear_features, on_all_rows, run


def solve_primal(form: Form, unit: float = 1.0) -> Proposal | None:
    """An uncertified answer. The objective is measured in `unit`s, for Clarabel's sake."""
    rows = np.flatnonzero(form.active)
    y, C, target = form.y[rows], form.cost[rows], form.target[rows]
    Phi: Matrix = linear_features(form) if form.linear else _features_of(form.gram(rows))

    w = cp.Variable(Phi.shape[1])
    b = 0 if form.problem.intercept == "none" else cp.Variable()
    xi = 0 if form.hard else cp.Variable(len(y), nonneg=form.boxed)

    objective = cp.sum_squares(w) / 2 + form.total * b
    if form.bias:
        objective += cp.square(b) / (2 * form.bias)
    if not form.hard:
        objective += C @ (cp.square(xi) if form.squared else xi)
    margins = cp.multiply(y, Phi @ w + b) >= target - xi

    if not run(cp.Minimize(objective / unit), [margins]):
        return None
    # α is the Lagrange multiplier of the margin constraints.
    return Proposal(on_all_rows(form, unit * margins.dual_value), w.value if form.linear else None)


def _features_of(K: Dense) -> Dense:
    """Φ with ΦΦᵀ = K. The optimal w lies in the span of the rows, so n dimensions are enough."""
    eigenvalues, vectors = np.linalg.eigh(K)
    kept = eigenvalues >= roundoff(1) * max(eigenvalues[-1], 0)
    kept[-1] = True
    return np.asarray(vectors[:, kept] * np.sqrt(np.maximum(eigenvalues[kept], 0)))
