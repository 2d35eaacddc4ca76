"""How far a model is from solving a problem, as one number that compares across problems."""

import math

import numpy as np

from svmcheck.arithmetic.form import Form
from svmcheck.arithmetic.rounding import largest
from svmcheck.bounds.candidate import Candidate
from svmcheck.judge.kkt import KKT
from svmcheck.model.arrays import Vector


def kkt_miss(rule: KKT) -> float:
    """The largest of the residuals that `tol` bounds, each in its own unit."""
    parts = (rule.primal, rule.dual, rule.stationarity, rule.intercept, rule.slackness)
    return largest(np.array([part.value * rule.tol / part.tolerance for part in parts if part]))


def score_miss(candidate: Candidate, optimum: Candidate, least_size: float = 0.0) -> float:
    """The r.m.s. distance from f to the nearest optimal function on the rows, relative to f.

    The varying part is taken relative to the larger of the two standard deviations. The constant
    part is too, or to the margin if that is larger, because no solver finds b more closely when f
    is flat.
    """
    ours, best = active_scores(candidate), active_scores(optimum)
    size, apart = max(float(ours.std()), float(best.std()), least_size), ours - best
    if not size > 0:
        return 1.0
    shift = float(apart.mean())
    if candidate.form.free:
        shift -= float(np.clip(shift, *optimum.best_shifts))
    return math.hypot(float(apart.std()) / size, shift / max(size, optimum.unit))


def active_scores(candidate: Candidate) -> Vector:
    return candidate.scores.values[candidate.form.active]


def dual_curvature(candidate: Candidate, norm2: float) -> float:
    """αᵀHα, given ‖Σαyφ(x)‖². Along the ray of α, the dual is t·Σα·target − ½t²·αᵀHα."""
    form, alpha = candidate.form, np.asarray(candidate.alpha)
    return float(norm2 + form.ridge @ alpha**2 + form.bias * candidate.imbalance**2)


def outside_box(form: Form, alpha: Vector) -> Vector:
    """How far each α is below 0 or above its cap."""
    return np.asarray(np.abs(alpha - np.clip(alpha, 0, form.upper)))
