"""From a bound on ‖w − w*‖ to bounds on the optimal b, and on the optimum's scores."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from svmcheck.arithmetic.rounding import Interval, around, dot, roundoff
from svmcheck.arithmetic.space import Function
from svmcheck.bounds.candidate import Candidate
from svmcheck.bounds.certificate import Certificate
from svmcheck.bounds.objective import Objective
from svmcheck.model.arrays import Matrix, Vector
from svmcheck.tolerances import BOUND_INFLATION, STORAGE_ERROR

# An end of the interval of b steps outwards until it is proven: from rounding size to about 1e9.
_WIDENINGS = 20
_WIDENING_FACTOR = 16


@dataclass(frozen=True, eq=False)
class Enclosure:
    """Every optimal f* lies within radius·‖φ(x) − μ‖ of f(x) + δ, for some δ in `shifts`."""

    certificate: Certificate

    @cached_property
    def shifts(self) -> Interval:
        """Raising any score can only lower the optimal δ, so the extreme scores enclose it."""
        candidate, form = self.certificate.candidate, self.certificate.candidate.form
        b = candidate.f.b
        if form.problem.intercept == "none":
            return Interval(-b, -b)
        error = candidate.error + self.certificate.radius * candidate.space.lengths
        error = (error + STORAGE_ERROR * abs(b) * (not form.free)) * BOUND_INFLATION
        if not np.isfinite((candidate.margins + error)[form.taking_part]).all():
            return Interval(-math.inf, math.inf)
        raised, lowered = (
            Objective.of(form, candidate.margins + side * form.y * error, 0.0, b)
            for side in (1, -1)
        )
        return Interval(_proven_end(raised, -1), _proven_end(lowered, 1))

    @property
    def intercepts(self) -> Interval:
        """Contains every optimal b."""
        candidate = self.certificate.candidate
        if candidate.form.problem.intercept == "none":
            return Interval(0.0, 0.0)
        b, centre = candidate.f.b, candidate.space.centre_length
        common = candidate.scores.drift + (self.certificate.radius * centre if centre else 0.0)
        low, high = (around(b + end, common + STORAGE_ERROR * abs(b)) for end in self.shifts)
        if not candidate.form.bias:
            return Interval(low.low, high.high)
        scale = candidate.form.problem.intercept_scaling
        joint = around(b, scale * self.certificate.joint_radius + STORAGE_ERROR * abs(b))
        return Interval(max(low.low, joint.low), min(high.high, joint.high))

    def signs(self, X: Matrix) -> Vector:
        """±1 where every optimum gives a new row that sign, and 0 where that is not proven."""
        candidate = self.certificate.candidate
        values, error = candidate.space.scores_at(candidate.f, X)
        error = error + self.certificate.radius * candidate.space.lengths_at(X)
        error = (error + roundoff(4) * np.abs(values)) * BOUND_INFLATION
        return 1.0 * (values - error > -self.shifts.low) - (values + error < -self.shifts.high)


def proven_agreement(candidate: Candidate, enclosure: Enclosure, X: Matrix) -> Vector:
    """The sign that the candidate provably shares with every optimum on each new row, or 0."""
    (values, error), signs = candidate.space.scores_at(candidate.f, X), enclosure.signs(X)
    return np.asarray(signs * (values * signs > (error + candidate.scores.drift) * BOUND_INFLATION))


def distance_to_optimum(candidate: Candidate, certificate: Certificate) -> Interval:
    """Contains ‖w − w*‖, by the triangle inequality through the certificate's own w."""
    other = certificate.candidate
    if candidate is other:
        return Interval(0.0, certificate.radius)
    mine, theirs = candidate.scores, other.scores
    if not math.isfinite(mine.norm.high + theirs.norm.high):
        return Interval(0.0, math.inf)
    if mine.w is not None and theirs.w is not None:
        apart = candidate.space.scores(Function(w=mine.w - theirs.w)).norm
        error = mine.w_error + theirs.w_error + roundoff(2) * apart.high
    else:
        assert candidate.f.coef is not None
        assert other.f.coef is not None
        apart = candidate.space.scores(Function(candidate.f.coef - other.f.coef)).norm
        # The difference is rounded, and either side may be the rounding of a witness.
        error = (
            2 * STORAGE_ERROR * sum(map(candidate.space.reach, (candidate.f.coef, other.f.coef)))
        )
    error += certificate.radius
    return Interval(max(around(apart.low, error).low, 0.0), around(apart.high, error).high)


def optimal_norm(certificate: Certificate) -> Interval:
    """Contains ‖w*‖."""
    low, high = (around(end, certificate.radius) for end in certificate.candidate.scores.norm)
    return Interval(max(low.low, 0.0), high.high)


def _proven_end(P: Objective, side: int) -> float:
    """A δ past which, on this side, no minimiser of P lies: there P provably slopes upwards."""
    knots, opposing = P.y * (P.target - P.margins), P.y * side < 0
    if P.form.hard:  # past the nearest opposing knot, a margin is broken
        return side * float(np.min(side * knots[opposing]))
    allowance = roundoff(len(knots) + 8)
    end = P.best_shifts(tie=2 * allowance)[side > 0]
    step = allowance * (1 + abs(end))
    for _ in range(_WIDENINGS):
        shift = end + side * step
        slack = P.y * (knots - shift)
        pull = P.cost * (2 * np.maximum(slack, 0) if P.form.squared else slack > 0)
        penalty = side * ((P.b + shift) / P.form.bias if P.form.bias else P.form.total)
        back = dot(pull, opposing) + max(penalty, 0)
        onward = dot(pull, ~opposing) + max(-penalty, 0)
        if back * (1 - allowance) > onward * (1 + allowance):
            return shift
        step *= _WIDENING_FACTOR
    return side * math.inf
