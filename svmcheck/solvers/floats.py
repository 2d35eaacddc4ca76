"""The fast float64 method: a start near the optimum, finished by the active-set method."""

import math
from contextlib import nullcontext

import numpy as np

from svmcheck import limits
from svmcheck.arithmetic.form import Form
from svmcheck.bounds.candidate import Candidate
from svmcheck.bounds.certificate import feasible
from svmcheck.bounds.objective import side_levels
from svmcheck.bounds.proposal import Proposal
from svmcheck.limits import COMPILED_ROWS, SMALL_ROWS, THREADED_RANK
from svmcheck.model.arrays import Vector
from svmcheck.runtime import parallel
from svmcheck.solvers.active_set import ActiveSet
from svmcheck.solvers.features import Features, needs_features
from svmcheck.solvers.hessians import FloatHessian, Gram
from svmcheck.solvers.newton import near_optimum
from svmcheck.solvers.point import Point
from svmcheck.solvers.sizes import has_few_features, rank_bound
from svmcheck.solvers.smo import smo_while_it_pays
from svmcheck.tolerances import SMO_VIOLATION

_STEPS_PER_ROW = 20
_ROWS_PER_RANK = 10  # of a tall problem, only about so many rows still move after the start


def float_hessian(form: Form) -> FloatHessian | None:
    """The cheaper of the two, or None if the problem is too large for both."""
    if has_few_features(form) or needs_features(form):
        return Features(form)
    return Gram(form) if len(form.y) <= limits.GRAM_ROWS else None


def solve_in_floats(H: FloatHessian, model: Candidate | None = None) -> ActiveSet:
    """A finished run, whose answer is not certified. A model is a place to start from."""
    # BLAS's threads gain little on small systems, and on a busy machine they cost twentyfold.
    alone = len(H.y) > SMALL_ROWS and rank_bound(H.form) <= THREADED_RANK
    with parallel.one_blas_thread() if alone else nullcontext():
        return finished(H, _start(H, model))


def _start(H: FloatHessian, model: Candidate | None) -> Vector:
    form, n = H.form, len(H.y)
    shortfall = None if model is None else shortfall_at(model)
    if isinstance(H, Gram) and n > COMPILED_ROWS:
        c = first_coefficients(form, model)
        breakpoints, _ = H.breakpoints(H.H @ c, c)
        point = Point(c, breakpoints, *signed_box(form), H.equalities)
        if smo_while_it_pays(H.H, point, SMO_VIOLATION * H.scale):
            return np.abs(c)
        shortfall = shortfall_of(form, breakpoints, c)
    # A hard margin has few support vectors, and its dual may be unbounded, which a cold run shows.
    cold = form.hard or n <= SMALL_ROWS
    if cold:
        return np.zeros(n)
    tells_rows = isinstance(H, Features) and not H.stiff  # its α alone then gives its w
    return near_optimum(H, shortfall, model.alpha if model and tells_rows else None)


def finished(H: FloatHessian, alpha: Vector) -> ActiveSet:
    run = ActiveSet(H, alpha, H.form.active)
    run.run(step_budget(H))
    return run


def first_coefficients(form: Form, model: Candidate | None) -> Vector:
    """A feasible c, as near to the model's as can be."""
    if model is not None and model.alpha is not None:
        alpha = np.maximum(model.alpha, 0)
        if form.mass and 0 < alpha.sum() < math.inf:  # a model of ν-SVC has a scale of its own
            alpha = alpha / alpha.sum() * form.mass
        return feasible(form, alpha) * form.y
    alpha = np.zeros(len(form.y))
    for rows, total in form.equalities if form.boxed else ():  # on as few rows as will hold it
        cost = form.cost[rows]
        alpha[rows] = np.clip(abs(total) - (np.cumsum(cost) - cost), 0, cost)
    return alpha * form.y


def signed_box(form: Form) -> tuple[Vector, Vector]:
    """The bounds on c."""
    return np.minimum(form.y * form.upper, 0), np.maximum(form.y * form.upper, 0)


def shortfall_of(form: Form, breakpoints: Vector, c: Vector) -> Vector:
    """From the breakpoints, with each intercept at the level of its free rows."""
    free, b = (c != 0) & (np.abs(c) < form.upper), np.zeros(len(c))
    for rows, _ in form.equalities:
        b[rows] = np.median(
            breakpoints[rows][free[rows]] if free[rows].any() else breakpoints[rows]
        )
    return np.asarray(form.y * (breakpoints - b + form.ridge * c))


def shortfall_at(model: Candidate) -> Vector:
    """In a ν problem, with the margin or the tube that suits the model best."""
    form = model.form
    if not form.mass:
        return model.shortfall
    shortfall = form.fixed_target - model.margins
    above, below = side_levels(form, shortfall, 0.0)
    return shortfall - np.where(form.y > 0, above.high, below.high)


def step_budget(H: FloatHessian) -> int:
    """Several times what a sound run needs. Floats can cycle, so there has to be a limit."""
    return _STEPS_PER_ROW * max(min(len(H.y), _ROWS_PER_RANK * rank_bound(H.form)), SMALL_ROWS)


def proposal_of(H: FloatHessian, run: ActiveSet) -> Proposal | None:
    """Where a run stands, unless it has overflowed."""
    if not (np.isfinite(run.alpha).all() and np.isfinite(run.image).all()):
        return None
    alpha = H.rounded(run.alpha, run.image, run.face) if run.optimal else run.alpha
    return Proposal(np.clip(alpha, 0, H.form.upper), H.weights(run.image, run.alpha * H.y))
