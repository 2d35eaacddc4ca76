"""The two textbook programs, in cvxpy. What Clarabel says of its own answer is not believed.

primal   minimise    ½‖w‖² + Σ Cᵢξᵢ
         subject to  yᵢ(w·φ(xᵢ) + b) ≥ 1 − ξᵢ,  ξ ≥ 0
dual     maximise    Σ αᵢ − ½ αᵀMα,  where Mᵢⱼ = yᵢyⱼK(xᵢ, xⱼ)
         subject to  0 ≤ αᵢ ≤ Cᵢ,  Σ αᵢyᵢ = 0

The other problems differ from these as `arithmetic.form` says.

The two share no formulation, so their agreement is evidence. Where w* = 0 an interior-point method
only approaches it, and may never be certified.
"""

import warnings
from collections.abc import Iterator
from typing import Any

import cvxpy as cp
import numpy as np

from svmcheck.arithmetic.form import Form
from svmcheck.arithmetic.rounding import roundoff
from svmcheck.bounds.proposal import Proposal
from svmcheck.model.arrays import Dense, Matrix, Vector
from svmcheck.tolerances import CONIC_TOLERANCE


def solve_primal(form: Form, unit: float = 1.0) -> Proposal | None:
    """An uncertified answer. The objective is measured in `unit`s, for Clarabel's sake."""
    rows = np.flatnonzero(form.active)
    y, C, target = form.y[rows], form.cost[rows], form.fixed_target[rows]
    Phi: Matrix = _linear_features(form) if form.linear else _features_of(form.gram(rows))

    w = cp.Variable(Phi.shape[1])
    b, objective = 0, cp.sum_squares(w) / 2
    if form.bias:
        b = cp.Variable()
        objective += cp.square(b) / (2 * form.bias)
    for members, total in _equalities(form):  # each has an intercept
        intercept = cp.Variable()
        b, objective = b + intercept * members, objective + total * intercept
    xi = 0 if form.hard else cp.Variable(len(y), nonneg=form.boxed)
    if not form.hard:
        objective += C @ (cp.square(xi) if form.squared else xi)
    margins = cp.multiply(y, Phi @ w + b) >= target - xi

    if not _run(cp.Minimize(objective / unit), [margins]):
        return None
    # α is the Lagrange multiplier of the margin constraints.
    return Proposal(_on_all_rows(form, unit * margins.dual_value), w.value if form.linear else None)


def _features_of(K: Dense) -> Dense:
    """Φ with ΦΦᵀ = K. The optimal w lies in the span of the rows, so n dimensions are enough."""
    eigenvalues, vectors = np.linalg.eigh(K)
    kept = eigenvalues >= roundoff(1) * max(eigenvalues[-1], 0)
    kept[-1] = True
    return np.asarray(vectors[:, kept] * np.sqrt(np.maximum(eigenvalues[kept], 0)))


def solve_dual(form: Form, unit: float = 1.0) -> Proposal | None:
    """An uncertified answer. α is measured in `unit`s, to help Clarabel's tolerances."""
    rows = np.flatnonzero(form.active)
    y, C, target = form.y[rows], form.cost[rows], form.fixed_target[rows]

    alpha = cp.Variable(len(y))
    if form.linear:  # M = AᵀA, where column i of A is yᵢxᵢ
        X = _linear_features(form)
        curvature = cp.sum_squares(X.T @ cp.multiply(y, alpha))
    else:  # M is proven PSD already; cvxpy's own test trips on rounding
        curvature = cp.quad_form(alpha, cp.psd_wrap(np.outer(y, y) * form.gram(rows)))
    if form.squared:
        curvature += (1 / (2 * C)) @ cp.square(alpha)
    if form.bias:
        curvature += form.bias * cp.square(y @ alpha)

    constraints = [alpha >= 0]
    if form.boxed:
        constraints.append(alpha <= C / unit)
    constraints += [(members * y) @ alpha == total / unit for members, total in _equalities(form)]

    if not _run(cp.Maximize(target @ alpha - unit * curvature / 2), constraints):
        return None
    found = _on_all_rows(form, unit * alpha.value)
    return Proposal(found, X.T @ (y * found[rows]) if form.linear else None)


def _run(objective: Any, constraints: list[Any]) -> bool:
    """Whether there are values to read. They still have to be certified."""
    program = cp.Problem(objective, constraints)
    tolerances = dict.fromkeys(("tol_gap_abs", "tol_gap_rel", "tol_feas"), CONIC_TOLERANCE)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # they are about accuracy, which the certificate measures
        try:
            program.solve(solver=cp.CLARABEL, accept_unknown=True, **tolerances)
        except (cp.SolverError, ValueError):  # the second is for data that overflowed
            return False
    return all(variable.value is not None for variable in program.variables())


def _equalities(form: Form) -> Iterator[tuple[Vector, float]]:
    """For each: 1 on its own rows and 0 on the others that take part, and its total."""
    for rows, total in form.equalities:
        members = np.zeros(len(form.y))
        members[rows] = 1
        yield members[form.active], total


def _linear_features(form: Form) -> Matrix:
    """The rows that take part. A free intercept absorbs a translation, so they are centred."""
    X = form.X[np.flatnonzero(form.active)]
    return X - X.mean(axis=0) if form.translatable and isinstance(X, np.ndarray) else X


def _on_all_rows(form: Form, alpha: Vector) -> Vector:
    """The multipliers of the rows that take part, in their box, and 0 for the other rows."""
    full = np.zeros(len(form.y))
    full[form.active] = alpha
    return np.clip(full, 0, form.upper)
