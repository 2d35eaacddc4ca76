"""From a bound on ‖w − w*‖ to bounds on every optimal b, and on the optimum's sign at new rows."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from svmcheck.arithmetic.rounding import WHOLE_LINE, Interval, around, dot, root, roundoff
from svmcheck.arithmetic.space import Function
from svmcheck.bounds.candidate import Candidate
from svmcheck.bounds.certificate import Certificate
from svmcheck.bounds.objective import Objective, side_levels
from svmcheck.model.arrays import Matrix, Vector
from svmcheck.tolerances import BOUND_INFLATION, STORAGE_ERROR, UNDERFLOW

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
        if not np.isfinite((candidate.margins + self._error)[form.taking_part]).all():
            return WHOLE_LINE
        if form.mass:
            above, below = self._levels
            return _mean(above, Interval(-below.high, -below.low))
        raised, lowered = (
            Objective.of(form, candidate.margins + side * form.y * self._error, 0.0, b)
            for side in (1, -1)
        )
        return Interval(proven_end(raised, -1), proven_end(lowered, 1))

    @cached_property
    def margins(self) -> Interval:
        """Contains every optimal ρ of ν-SVC, whose f is divided by that. Otherwise it is 1."""
        form = self.certificate.candidate.form
        if not (form.mass and form.classifies):
            return Interval(1.0, 1.0)
        low, high = _mean(*self._levels) if self.shifts != WHOLE_LINE else WHOLE_LINE
        return Interval(-high, -low)

    @property
    def intercepts(self) -> Interval:
        """Contains every optimal b."""
        candidate = self.certificate.candidate
        if candidate.form.problem.intercept == "none":
            return Interval(0.0, 0.0)
        b, centre = candidate.f.b, candidate.space.centre_length
        common = candidate.scores.drift + (self.certificate.radius * centre if centre else 0.0)
        low, high = (around(b + end, common + STORAGE_ERROR * abs(b)) for end in self.shifts)
        if candidate.form.bias:
            scale = candidate.form.problem.intercept_scaling
            joint = around(b, scale * self.certificate.joint_radius + STORAGE_ERROR * abs(b))
            return Interval(max(low.low, joint.low), min(high.high, joint.high))
        if self.margins == (1, 1):
            return Interval(low.low, high.high)
        if not 0 < self.margins.low <= self.margins.high < math.inf:
            return WHOLE_LINE
        ratios = [end / rho for end in (low.low, high.high) for rho in self.margins]
        return Interval(around(min(ratios), 0).low, around(max(ratios), 0).high)

    def w_error(self, candidate: Candidate) -> float:
        """At least the distance from a function's w to that of every optimum."""
        if not self.margins.low > 0:
            return math.inf
        radius, ends = self.certificate.radius, set(self.margins)
        return max(
            around(distance(candidate, self.certificate.candidate, rho).high, radius / rho).high
            for rho in ends
        )

    def signs(self, X: Matrix) -> Vector:
        """±1 where every optimum gives a new row that sign, and 0 where that is not proven."""
        low, high = self._unshifted(X)
        return 1.0 * (low > -self.shifts.low) - (high < -self.shifts.high)

    def scores(self, X: Matrix) -> tuple[Vector, Vector]:
        """A low and a high bound on the score that every optimum gives each new row."""
        low, high = self._unshifted(X)
        ends = np.array([low + self.shifts.low, high + self.shifts.high])
        if not self.margins.low > 0:
            return np.full(len(low), -math.inf), np.full(len(low), math.inf)
        ratios = np.vstack([ends / rho for rho in self.margins])
        error = roundoff(4) * np.abs(ratios)
        return (ratios - error).min(axis=0), (ratios + error).max(axis=0)

    def _unshifted(self, X: Matrix) -> tuple[Vector, Vector]:
        candidate = self.certificate.candidate
        values, error = candidate.space.scores_at(candidate.f, X)
        error = error + self.certificate.radius * candidate.space.lengths_at(X)
        error = (error + roundoff(4) * np.abs(values)) * BOUND_INFLATION
        return values - error, values + error

    @cached_property
    def _error(self) -> Vector:
        candidate = self.certificate.candidate
        error = candidate.error + self.certificate.radius * candidate.space.lengths
        b_error = STORAGE_ERROR * abs(candidate.f.b) * (not candidate.form.free)
        return (error + b_error) * BOUND_INFLATION

    @cached_property
    def _levels(self) -> list[Interval]:
        """Contain the optimal levels of the two sides of a ν form."""
        candidate, form = self.certificate.candidate, self.certificate.candidate.form
        shortfall, tie = form.fixed_target - candidate.margins, 2 * roundoff(len(form.y) + 8)
        error = self._error + roundoff(8) * np.abs(form.fixed_target)
        least, most = (side_levels(form, shortfall + sign * error, tie) for sign in (-1, 1))
        return [Interval(low.low, high.high) for low, high in zip(least, most, strict=True)]


def proven_agreement(candidate: Candidate, enclosure: Enclosure, X: Matrix) -> Vector:
    """The sign that the candidate provably shares with every optimum on each new row, or 0."""
    (values, error), signs = candidate.space.scores_at(candidate.f, X), enclosure.signs(X)
    return np.asarray(signs * (values * signs > (error + candidate.scores.drift) * BOUND_INFLATION))


def distance(candidate: Candidate, other: Candidate, rho: float = 1.0) -> Interval:
    """Contains the distance from one function's w to another's, divided by ρ."""
    if candidate is other and rho == 1:
        return Interval(0.0, 0.0)
    mine, theirs, coef = candidate.scores, other.scores, candidate.f.coef
    no_norm = coef is not None and candidate.form.outside_proof(coef)
    if no_norm or not math.isfinite(mine.norm.high + theirs.norm.high / rho):
        return Interval(0.0, math.inf)
    if mine.w is not None and theirs.w is not None:
        apart = _norm(mine.w - theirs.w / rho)
        error = mine.w_error + (theirs.w_error + roundoff(rho != 1) * theirs.norm.high) / rho
        error += roundoff(2) * apart.high
    else:
        ours, best = np.asarray(coef), np.asarray(other.f.coef) / rho
        apart = candidate.space.scores(Function(ours - best)).norm
        # The difference is rounded, and either side may be the rounding of a witness.
        error = 2 * STORAGE_ERROR * sum(map(candidate.space.reach, (ours, best)))
    return Interval(max(around(apart.low, error).low, 0.0), around(apart.high, error).high)


def _norm(w: Vector) -> Interval:
    square = dot(w, w)
    return root(around(square, roundoff(int(np.count_nonzero(w))) * square + len(w) * UNDERFLOW))


def _mean(one: Interval, other: Interval) -> Interval:
    low, high = (a / 2 + b / 2 for a, b in zip(one, other, strict=True))
    return Interval(math.nextafter(low, -math.inf), math.nextafter(high, math.inf))


def proven_end(P: Objective, side: int, unit: float = 1.0) -> float:
    """A δ past which, on this side, no minimiser of P lies: there P provably slopes upwards."""
    breakpoints, opposing = P.y * (P.target - P.margins), P.y * side < 0
    if P.form.hard:  # past the nearest opposing breakpoint, a margin is broken
        return side * float(np.min(side * breakpoints[opposing]))
    allowance = roundoff(len(breakpoints) + 8)
    end = P.best_shifts(tie=2 * allowance)[side > 0]
    step = allowance * (unit + abs(end))
    for _ in range(_WIDENINGS):
        shift = end + side * step
        slack = P.y * (breakpoints - shift)
        pull = P.cost * (2 * np.maximum(slack, 0) if P.form.squared else slack > 0)
        penalty = side * ((P.b + shift) / P.form.bias if P.form.bias else P.form.total)
        back = dot(pull, opposing) + max(penalty, 0)
        onward = dot(pull, ~opposing) + max(-penalty, 0)
        if back * (1 - allowance) > onward * (1 + allowance):
            return shift
        step *= _WIDENING_FACTOR
    return side * math.inf
