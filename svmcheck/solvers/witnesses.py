"""Rough witnesses, from a model's own w: only as near to the optimum as a pass needs.

With a squared loss, any w has the multipliers α = 2C·slack. At the best b their duality gap is
½‖∇P(w)‖², so ‖w − w*‖ ≤ ‖∇P(w)‖. A model that has converged is often its own witness. Otherwise
its gradient lies mostly along a few steep directions, which conjugate residuals remove first.
"""

import math
from collections.abc import Callable, Iterator
from itertools import islice

import numpy as np

from svmcheck import limits
from svmcheck.arithmetic.form import Form
from svmcheck.arithmetic.rounding import dot, largest, length
from svmcheck.bounds.candidate import Candidate
from svmcheck.bounds.objective import Objective
from svmcheck.bounds.proposal import Proposal
from svmcheck.model.arrays import Vector
from svmcheck.model.problem import coefficient_signs
from svmcheck.solvers.sizes import rank_bound
from svmcheck.tolerances import DEFAULT_TOL, ROUGH_SHARE, TYPICAL_SCORE

_ROOT = math.sqrt(DEFAULT_TOL)
_NEWTON_STEPS = 8
_CLOSER = 8  # each witness after the first, for a smaller tol or for a model near the limit
_LEAST_PRODUCTS, _MOST_PRODUCTS = 10, 400  # in one Newton step
_RANK_PER_PRODUCT = 2  # rank/2 products cost less than the Hessians that a solve would form


def suits_a_rough_witness(model: Candidate) -> bool:
    """A small problem is solved about as quickly, and then its result has tight bounds."""
    form, alone = model.form, model.alpha is None and model.f.w is not None
    plain = not (form.hard or form.mass or form.total)
    return alone and plain and len(form.y) * rank_bound(form) ** 2 > limits.ROUGH_WORK


def witnesses(model: Candidate) -> Iterator[Proposal]:
    """For a squared loss: ever closer ones, until they lie too far from the model for a pass."""
    form, X, own = model.form, model.form.problem.X, np.asarray(model.f.w)
    w, scores, radius = own, model.scores.values - model.f.b, _needed_radius(model)
    for _ in range(_NEWTON_STEPS if radius > 0 else 0):
        alpha, b = _multipliers(form, scores, model.f.b)
        if not _is_near(model, w, scores + b):
            return
        gradient = w - (form.folded(alpha) * coefficient_signs(form.problem)) @ X
        if (size := length(gradient)) <= radius:
            yield Proposal(alpha, w, b=b, rough=True)
            radius = size / _CLOSER
        if (step := _newton_step(form, alpha, gradient, radius / 2, _ROOT * length(own))) is None:
            return
        w = w - step
        scores = (X @ w)[form.origin]


def _needed_radius(model: Candidate) -> float:
    """The ‖w − w*‖ that takes up a share of what a pass allows, if f* is much like the model.

    It moves each score by as much times the radius of the rows, and b by as much again.
    """
    form, values = model.form, model.scores.values[model.form.taking_part]
    typical = math.inf if form.mirrored else TYPICAL_SCORE * float(np.median(np.abs(values)))
    unit = min(model.unit, float(values.std()), typical)
    reach = model.space.radius * (1 + (form.problem.intercept != "none"))
    return ROUGH_SHARE * _ROOT * min(unit / reach, model.scores.norm.low)


def needed_gap(model: Candidate) -> float:
    """The relative gap that proves as much, since ‖w − w*‖² ≤ 2·(P − D). 0 if none is known."""
    gap = np.divide(np.square(_needed_radius(model)), 2 * model.objective())
    return float(gap) if gap < 1 else 0.0


def _multipliers(form: Form, scores: Vector, b: float) -> tuple[Vector, float]:
    """Those of the scores w·x with their best b, which is looked for near this one."""
    b += Objective.of(form, form.y * (scores + b), 0.0, b).best_shifts().low
    return 2 * form.cost * np.maximum(form.target - form.y * (scores + b), 0), b


def _is_near(model: Candidate, w: Vector, values: Vector) -> bool:
    form, own = model.form, model.scores.values
    misses = np.abs(values - own) / np.maximum(np.abs(own) * form.classifies, model.unit)
    turn = length(w - np.asarray(model.f.w)) / model.scores.norm.high
    return largest(misses[form.taking_part]) <= _ROOT and turn <= _ROOT


def _newton_step(
    form: Form, alpha: Vector, gradient: Vector, goal: float, longest: float
) -> Vector | None:
    """H⁻¹∇P, with a residual within the goal. None if it is too long, or costs more than a solve.

    H is the Hessian in w, with b kept at its best, which centres the rows that have slack.
    """
    rows = np.flatnonzero(alpha)
    Z, stiffness = form.problem.X[form.origin[rows]], 2 * form.cost[rows]
    of_b = 0.0 if form.free else 1 / form.bias if form.bias else math.inf
    shares, Zt = stiffness / (stiffness.sum() + of_b), Z.T

    def times_H(v: Vector) -> Vector:
        scores = Z @ v
        return np.asarray(v + Zt @ (stiffness * (scores - dot(shares, scores))))

    products = min(_LEAST_PRODUCTS + rank_bound(form) // _RANK_PER_PRODUCT, _MOST_PRODUCTS)
    for step, residual in islice(_conjugate_residuals(times_H, gradient), products):
        if not dot(step, step) <= longest * longest:  # and it only grows
            break
        if dot(residual, residual) <= goal * goal:
            return step
    return None


def _conjugate_residuals(
    times_H: Callable[[Vector], Vector], rhs: Vector
) -> Iterator[tuple[Vector, Vector]]:
    """Stiefel's method: of all x that the products so far span, that with the least residual."""
    x, residual = np.zeros(len(rhs)), rhs
    direction, image, before = x, x, math.inf
    while 0 < (energy := dot(residual, bent := times_H(residual))) < math.inf:
        direction, image = residual + energy / before * direction, bent + energy / before * image
        step, before = np.divide(energy, dot(image, image)), energy
        x, residual = x + step * direction, residual - step * image
        yield x, residual
