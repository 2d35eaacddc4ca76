"""Bounds on the optimal objective that hold whatever the rounding, for any solution.

Weak duality gives D(α) ≤ P* ≤ P(w, b) for every feasible α and every (w, b). Both sides are
evaluated with their rounding error against them. The kernel must be PSD.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from svmcheck.arithmetic.form import Form
from svmcheck.arithmetic.rounding import Interval, dot, exact_sum, roundoff
from svmcheck.arithmetic.space import Function
from svmcheck.bounds.candidate import Candidate
from svmcheck.bounds.objective import Adjusted, Objective, nu_loss
from svmcheck.model.arrays import Vector
from svmcheck.tolerances import (
    BOUND_INFLATION,
    BOUND_STRETCH,
    RESOLUTION,
    ROUNDING_IMBALANCE,
    TINY_UNIT,
    UNDERFLOW,
    VANISHING,
)

_REFINEMENTS = 4  # a bound needs a good stretch, not the best one


@dataclass(frozen=True, eq=False)
class Certificate:
    """What one candidate proves about the optimum: low ≤ P* ≤ high, and ‖w − w*‖ ≤ radius.

    For ν-SVC all this is at the scale of the form's C, where the optimal margin need not be 1.
    """

    candidate: Candidate
    low: float
    high: float
    primal: float
    """At least the objective of the stretched w. `high` is less where a constant is better."""
    radius: float
    stretch: Any = 1.0
    """The multiple of w whose objective was taken. With a witness, a rational."""
    scale: float = 1.0
    """The multiple of the feasible α whose dual objective gave `low`."""
    joint_radius: float = math.inf
    """With a witness and a penalised intercept: the same for (w, b/B)."""
    rough: bool = False
    """Whether it was made only to settle a pass. Its bounds hold, but closer ones are to be had."""

    @property
    def bounds(self) -> Interval:
        """On the optimum of the stated problem. That of ν-SVC has C = 1."""
        form = self.candidate.form
        if not (form.mass and form.classifies):
            return Interval(self.low, self.high)
        low, high = (end / form.problem.C / form.problem.C for end in (self.low, self.high))
        return Interval(low * (1 + roundoff(4)) - UNDERFLOW, min(high * (1 - roundoff(4)), 0.0))

    @property
    def relative_gap(self) -> float:
        if self.is_zero:
            return 0.0
        known = self.low <= self.high and self.size.low > 0
        return (self.high - self.low) / self.size.low if known else math.inf

    def gap_to(self, primal: float) -> float:
        """(P − D)/|P|, or over |D| where that is larger."""
        size = max(abs(primal), -self.low)
        return max(primal - self.low, 0.0) / size if 0 < size < math.inf else float(size > 0)

    @property
    def size(self) -> Interval:
        """Contains |P*|. A homogeneous optimum is negative."""
        return Interval(max(self.low, -self.high, 0.0), max(self.high, -self.low))

    @property
    def is_zero(self) -> bool:
        """Whether P* cannot be told from 0: a tube holds every target, or w*'s terms cancel."""
        form = self.candidate.form
        if not form.classifies and self.size.high <= UNDERFLOW:
            return True
        return form.homogeneous and self.high >= 0 and self._longest <= RESOLUTION * self.terms

    @property
    def vanishes(self) -> bool:
        """Whether a homogeneous problem is proven to have w* = 0, and so f* = 0."""
        small = self._longest <= VANISHING * self.terms
        return self.candidate.form.homogeneous and self.is_zero and small

    @property
    def _longest(self) -> float:
        """At least ‖w*‖."""
        return self.candidate.scores.norm.high + self.radius

    @cached_property
    def terms(self) -> float:
        """About Σα‖φ(x) − μ‖, the length that w would have if none of its terms cancelled.

        A row at μ itself counts as a tiny share of the radius, or no w could be short beside it.
        """
        alpha, space = self.candidate.alpha, self.candidate.space
        if alpha is None:
            return 0.0
        lengths = space.lengths + TINY_UNIT * space.radius
        return dot(feasible(space.form, alpha), lengths) / BOUND_INFLATION


def certify(candidate: Candidate, *, rough: bool = False) -> Certificate:
    form, alpha, coef = candidate.form, candidate.alpha, candidate.f.coef
    if coef is not None and form.outside_proof(coef):
        own = Function(np.where(form.active, coef, 0.0), b=candidate.f.b)
        return certify(replace(candidate, f=own))
    norm, joint_radius = candidate.scores.norm.high, math.inf
    # P is 1-strongly convex in w, so ‖s·w − w*‖² ≤ 2(P(s·w) − P*).
    if candidate.f.witness is None:
        low, scale = (least_objective(form), 1.0) if alpha is None else dual_bound(candidate, alpha)
        primal, stretch = primal_bound(candidate, stretched=not rough)
        radius = math.sqrt(2 * max(primal - low, 0.0)) + abs(stretch - 1) * norm
    else:
        from svmcheck.bounds.exact import witness_bounds

        low, primal, radius, stretch = witness_bounds(candidate)
        if low == -math.inf:  # it is infeasible, as the optimum of another problem may be
            return certify(replace(candidate, f=replace(candidate.f, witness=None)))
        scale, joint_radius = 1.0, radius
    high = min(primal, constant_bound(form))
    radius = float(np.fmin(radius, math.sqrt(2 * max(high, -low)) + norm))  # ‖w*‖² ≤ 2|P*|
    radius = radius * (1 + roundoff(8)) if radius < math.inf else math.inf
    return Certificate(candidate, low, high, primal, radius, stretch, scale, joint_radius, rough)


def primal_bound(candidate: Candidate, *, stretched: bool = True) -> Adjusted:
    """At least P(s·f + δ), for a good stretch s and shift δ.

    Any would be valid. At a large C, the stretch removes the cost of rows a hair inside the margin.
    """
    form, scores = candidate.form, candidate.scores
    if form.mass:
        target, margins = form.fixed_target, candidate.margins
        error = scores.error + roundoff(8) * (np.abs(margins) + np.abs(target))
        loss, rounding = nu_loss(form, target - margins + error)
        value = scores.norm2.high / 2 * (1 + roundoff(4)) + loss + rounding
        return Adjusted(value if value < math.inf else math.inf, 1.0)
    low, high = candidate.objective.best_shifts()
    shift = low / 2 + high / 2
    error = candidate.error + roundoff(8) * abs(shift) + (0.0 if form.free else scores.drift)
    P = Objective.of(form, candidate.margins - error, max(scores.norm2.high, 0.0), candidate.f.b)
    P = P.shifted(shift)
    if form.hard:
        least = float(np.min(P.margins / P.target))
        stretch = (1 + roundoff(4)) / least if least > 0 else 1.0
        found = Adjusted(P(stretch), stretch)
    elif form.classifies and stretched:
        found = P.adjusted(BOUND_STRETCH, _REFINEMENTS)
    else:  # the drift, which b absorbs, also moves total·b
        found = Adjusted(P() + form.total * scores.drift, 1.0)
    return found._replace(value=found.value + P.rounding(found.value))


def least_objective(form: Form) -> float:
    """At most P*, with no solution in hand."""
    return -math.inf if form.homogeneous else 0.0


def constant_bound(form: Form) -> float:
    """At least the objective of the best constant function."""
    if form.homogeneous:
        return 0.0
    if form.mass:
        return 0.0 if np.ptp(form.problem.y) == 0 else sum(nu_loss(form, form.fixed_target))
    P = constant_objective(form)
    low, high = P.best_shifts()
    if form.classifies:
        return P(shift=low) * (1 + roundoff(len(form.y) + 12)) + len(form.y) * UNDERFLOW
    shift = low / 2 + high / 2
    P = replace(P, margins=-roundoff(8) * (np.abs(P.target) + abs(shift))).shifted(shift)
    return 0.0 if (P.margins >= P.target).all() else P() + P.rounding(P())


def constant_objective(form: Form) -> Objective:
    """The objective of f = 0. The rows of a class can be merged into one."""
    if not form.classifies:
        return Objective.of(form, np.zeros(len(form.y)), 0.0, 0.0)
    y = np.array([-1.0, 1.0])
    cost = np.array([dot(form.cost, form.y == sign) for sign in y])
    return Objective(form, y, np.ones(2), cost, np.zeros(2), 0.0, 0.0)


def dual_bound(candidate: Candidate, alpha: Vector) -> tuple[float, float]:
    """At most D(t·α″), where α″ is exactly feasible and near α; and t, the best scale.

    α″ takes what is left of each imbalance, e in all, off the heavier side. It is never formed:
    that step changes Σα by e, and moves w by at most e times the radius of the data.
    """
    form, space = candidate.form, candidate.space
    alpha, fixed = feasible(form, alpha), form.total + form.mass
    coef, target = alpha * form.y, form.fixed_target
    imbalances = form.imbalances(coef) if form.mass else [form.imbalance(coef)]
    imbalance = sum(map(abs, imbalances)) * (1 + roundoff(2)) + roundoff(16) * fixed
    leftover = imbalance if form.free else 0.0
    terms = alpha * target
    gain = exact_sum(terms) - roundoff(4) * float(np.abs(terms).sum())
    gain -= leftover * float(np.abs(target[form.taking_part]).max())
    norm = space.balanced_norm(coef, leftover)
    ridge = exact_sum(form.ridge * alpha * alpha) if form.squared else 0.0
    curvature = norm * norm + ridge + form.bias * imbalance * imbalance
    curvature = curvature * (1 + roundoff(12)) + len(alpha) * UNDERFLOW
    if fixed:  # an equality fixes the scale
        value = gain - roundoff(2) * abs(gain) - curvature / 2
        return value if abs(value) < math.inf else -math.inf, 1.0
    if not (0 < gain < math.inf and curvature < math.inf):
        return 0.0, 0.0  # α = 0 is always feasible
    scale = min(gain / curvature, 1.0) if form.boxed else gain / curvature
    # scale·curvature ≤ gain, so at most half cancels. The last roundings cover those of C·weight.
    value = scale * (gain - scale * curvature / 2) * (1 - roundoff(12)) - UNDERFLOW
    return (value, scale) if 0 < value < math.inf else (0.0, 0.0)


def feasible(form: Form, alpha: Vector) -> Vector:
    """α clipped to the box, and made to meet each equality that it misses beyond rounding."""
    alpha = np.clip(alpha, 0, form.upper)
    for (rows, total), excess in zip(form.equalities, form.imbalances(alpha * form.y), strict=True):
        own, heavy = alpha[rows], form.y[rows] * excess > 0
        if not abs(excess) > ROUNDING_IMBALANCE * own.sum():
            continue
        if heavy.any():
            lighter = own[~heavy].sum() + abs(total)
            alpha[rows] = np.where(heavy, own * min(lighter / own[heavy].sum(), 1), own)
        else:  # the heavier side is the constant, so α has to rise
            upper = form.upper[rows]
            room = (upper - own) / ((upper - own).sum() or 1.0)
            alpha[rows] = np.minimum(own + abs(excess) * room, upper)
    return alpha
