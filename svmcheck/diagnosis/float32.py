"""What LIBSVM's float32 kernel cache allows, whether or not its solver came to an end."""

import math

import numpy as np

from svmcheck.arithmetic.form import Form
from svmcheck.arithmetic.kernel_space import float_space
from svmcheck.bounds.candidate import Candidate
from svmcheck.bounds.optima import optimal_margins
from svmcheck.diagnosis.screens import telling_rows
from svmcheck.diagnosis.tolerances import GAIN, SCREEN_ROWS
from svmcheck.judge.decision import Decision
from svmcheck.model.arrays import Rows, Vector, dense, expanded_squares
from svmcheck.model.kernel import kernel_matrix
from svmcheck.model.problem import changed
from svmcheck.solvers.sizes import is_quick
from svmcheck.tolerances import FLOAT32_ROUNDOFF
from svmcheck.wording import rounded_up

_BOLDER_STEPS = 3


def rounding_of(model: Candidate, tol: float) -> float:
    """How far rounding K moves the model's scores, b aside. 0 if it has no multipliers."""
    return 0.0 if model.alpha is None else _miss(model, telling_rows(model, tol), 0.0)


def rounding_at_optimum(decision: Decision) -> float | None:
    """How far it takes the optimum from the KKT conditions, if the verdict has found that.

    Multipliers that are optimal for the rounded K miss the true conditions by about as much.
    """
    best, form = decision.certificate, decision.form
    if best is None or best.candidate.alpha is None:
        return None
    # A solve that float64 could not finish still shows how large the multipliers are.
    if not best.relative_gap <= (1 if is_quick(form) else decision.tol):
        return None
    rho = optimal_margins(best).low if form.mass and form.classifies else 1.0
    return _miss_at(best.candidate) / rho if rho > 0 else math.inf


def _miss_at(optimum: Candidate) -> float:
    form, alpha = optimum.form, np.asarray(optimum.alpha)
    # Each side of a ν form has a level of its own, which its free rows show.
    free, shortfall = (alpha > 0) & (alpha < form.upper), optimum.shortfall
    level = float(np.median(shortfall[free])) if form.mass and free.any() else 0.0
    room = np.where(free, 0.0, np.where(form.active, np.abs(shortfall - level), math.inf))
    rows = np.argsort(room, kind="stable")[:SCREEN_ROWS]
    return _miss(optimum, rows, room[rows])


def _miss(candidate: Candidate, rows: Rows, room: Vector | float) -> float:
    """Beyond the room that each row has, and with the best b."""
    form, coef = candidate.form, np.asarray(candidate.f.coef)
    if not len(support := np.flatnonzero(coef)):
        return 0.0
    if form.kernel.name == "precomputed":
        K = cached = dense(form.X[rows])[:, support]
    else:
        K = cached = kernel_matrix(form.kernel, form.X[rows], form.X[support])
    if form.kernel.name == "rbf":  # LIBSVM expands ‖x − v‖², which cancels far from the origin
        cached = np.exp(-form.kernel.gamma * expanded_squares(form.X[rows], form.X[support]))
    moved = (cached.astype(np.float32) - K) @ coef[support]
    miss = float(np.max(moved - room) - np.min(moved + room)) / 2
    return math.inf if math.isnan(miss) else max(miss, 0.0)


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

    nu, safe = None, largest_cost(form, tol)
    # That bound is for n terms of the largest size, so further on the rounding is measured.
    for C in safe * GAIN ** np.arange(_BOLDER_STEPS + 1) if 0 < safe < math.inf else ():
        soft = Form(changed(form.problem, nu=None, C=C))
        best = float_optimum(float_space(soft))
        if best is None or (nu is not None and not _miss_at(best) <= tol / 2):
            break
        nu = float(np.sum(np.asarray(best.alpha)) / soft.cost.sum())
    if nu is None or nu * (1 + tol) < (form.problem.nu or 0.0):
        return None
    return rounded_up(nu * (1 + tol))
