"""What LIBSVM's float32 kernel cache allows, whether or not its solver came to an end."""

import math
from decimal import ROUND_CEILING, Context

import numpy as np

from svmcheck.arithmetic.form import Form
from svmcheck.arithmetic.kernel_space import float_space
from svmcheck.bounds.candidate import Candidate
from svmcheck.bounds.optima import optimal_margins
from svmcheck.diagnosis.tolerances import SCREEN_ROWS
from svmcheck.judge.decision import Decision
from svmcheck.model.arrays import dense, expanded_squares
from svmcheck.model.kernel import kernel_matrix
from svmcheck.model.problem import changed
from svmcheck.tolerances import FLOAT32_ROUNDOFF


def rounding_of(candidate: Candidate) -> float:
    """How far rounding K moves the scores of the rows nearest their margins, b aside.

    Multipliers that are optimal for the rounded K miss the true conditions by as much.
    """
    form, coef = candidate.form, candidate.f.coef
    if coef is None or not coef.any():
        return 0.0
    distances = np.where(form.active, np.abs(candidate.shortfall), math.inf)
    alpha, support = np.abs(coef), np.flatnonzero(coef)
    free = np.flatnonzero((alpha > 0) & (alpha < form.upper))
    rows = free if len(free) > 1 else np.arange(len(coef))
    rows = rows[np.argsort(distances[rows])[: SCREEN_ROWS if len(free) > 1 else 2]]
    if form.kernel.name == "precomputed":
        K = cached = dense(form.X[rows])[:, support]
    else:
        K = cached = kernel_matrix(form.kernel, form.X[rows], form.X[support])
    if form.kernel.name == "rbf":  # LIBSVM expands ‖x − v‖², which cancels far from the origin
        cached = np.exp(-form.kernel.gamma * expanded_squares(form.X[rows], form.X[support]))
    moved = (cached.astype(np.float32) - K) @ coef[support]
    return float(np.nan_to_num(np.ptp(moved) / 2, nan=math.inf))


def rounding_at_optimum(decision: Decision) -> float | None:
    """The same of the optimum, if the verdict has found it. That of ν-SVC has a margin of 1."""
    best, form = decision.certificate, decision.form
    if best is None or best.candidate.alpha is None or not best.relative_gap <= decision.tol:
        return None
    rho = optimal_margins(best).low if form.mass and form.classifies else 1.0
    return rounding_of(best.candidate) / rho if rho > 0 else math.inf


def largest_cost(form: Form, tol: float) -> float:
    """The C up to which rounding K moves a margin by a fraction of tol.

    Each of n terms Cᵢ·Kᵢⱼ errs by up to u times itself, with a random sign.
    """
    space = float_space(form)
    largest_term = (space.radius + space.centre_length) ** 2 * float(form.weights.max())
    return tol / (2 * FLOAT32_ROUNDOFF * largest_term * math.sqrt(len(form.y)))


def least_nu(form: Form, tol: float) -> float | None:
    """The least ν of a ν-SVC whose margin float32 resolves, rounded up.

    None if it is not found, or the stated ν is large enough.

    The C-SVC with Σα = ν·ΣC has the same optimum, and ν falls as C grows. Its limit is the ν up to
    which the reduced hulls of the classes meet, and w* = 0.
    """
    from svmcheck.solvers.router import float_optimum

    if not 0 < (C := largest_cost(form, tol)) < math.inf:
        return None
    soft = Form(changed(form.problem, nu=None, C=C))
    if (best := float_optimum(float_space(soft))) is None:
        return None
    nu = float(np.sum(np.asarray(best.alpha)) / soft.cost.sum())
    if nu * (1 + tol) < (form.problem.nu or 0.0):
        return None
    return float(Context(prec=2, rounding=ROUND_CEILING).create_decimal(nu * (1 + tol)))
