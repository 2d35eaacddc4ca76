"""The forward theorem: how far f is from the optimum, by a certificate from anywhere.

    On every training row f is within √tol units of an exact optimum f*, and ‖w − w*‖ ≤ √tol·‖w*‖.

The unit is the smaller of the margin and the `typical_spread` of f*, mostly its deviation. A
classifier's scores beyond ±1 are compared relatively. A constant f* has no deviation, and f must be
within tol margins of it. A model fails if it is proven further than √tol margins from every
optimum, or its w too far. The objective decides nothing: a large C multiplies harmless errors, and
a small one hides others.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from svmcheck.arithmetic.rounding import Interval, largest, roundoff
from svmcheck.bounds.candidate import Candidate
from svmcheck.bounds.certificate import Certificate
from svmcheck.bounds.enclosure import distance
from svmcheck.bounds.optima import Optima, optima_of, optimal_margins
from svmcheck.judge.residual import Residual, Verdict, worst, worst_rows
from svmcheck.judge.samples import evaluate, units
from svmcheck.model.arrays import Vector
from svmcheck.model.samples import Samples
from svmcheck.tolerances import (
    BOUND_INFLATION,
    EVALUATION_NOISE,
    PERFECT_FIT_MARGIN,
    RESOLUTION,
    STORAGE_ERROR,
    TINY_UNIT,
    VANISHING,
)

_BISECTIONS = 64  # of an interval of b: as far as float64 goes
_RESCALING = 4  # past this factor between ‖w‖ and ‖w*‖, no tol passes


class Clause(NamedTuple):
    """A distance that lies in [least, most]. It passes up to a bound in `allowed`, and fails past
    one in `limit`. Those are intervals too, since they depend on the optimum."""

    value: float
    least: float
    most: float
    allowed: Interval
    limit: Interval
    rows: tuple[int, ...] = ()

    @property
    def status(self) -> Verdict:
        if self.most * BOUND_INFLATION <= self.allowed.low:
            return "pass"
        return "fail" if self.least > self.limit.high else "inconclusive"

    @property
    def residual(self) -> Residual:
        """A pass reports what is proven, and a failure the limit that it is past."""
        value = self.most if self.status == "pass" else self.value
        tolerance = self.limit.high if self.status == "fail" else self.allowed.low
        return Residual(value, tolerance, self.status, self.rows)


_UNKNOWN = Clause(math.nan, 0.0, math.inf, Interval(0.0, math.inf), Interval(0.0, math.inf))


@dataclass(frozen=True, eq=False)
class Forward:
    """
    Attributes:
        candidate: The model's function. With samples, one that has those scores, if any was found.
        samples: The scores of a model that shows nothing else.
        misfit: With samples, how near to them any function of the problem's kind can come, in
            units of `margin`.
    """

    candidate: Candidate | None
    certificate: Certificate
    tol: float
    samples: Samples | None = None
    misfit: float = 0.0

    @cached_property
    def verdict(self) -> Verdict:
        return worst(clause.status for clause in self.clauses)

    @property
    def between(self) -> bool:
        """Whether it is proven neither to pass nor to fail, so that no better witness would
        help."""
        may_pass = all(clause.least <= clause.allowed.high for clause in self.clauses)
        may_fail = any(not clause.most <= clause.limit.low for clause in self.clauses)
        return not (may_pass or may_fail)

    @property
    def settled(self) -> bool:
        """A short w* of ν-SVC counts as 0 only until a closer enclosure shows its margin."""
        if self.vanishes and self.certificate.candidate.form.mass:
            return self.verdict == "pass"
        return self.verdict != "inconclusive" or self.between

    @cached_property
    def clauses(self) -> tuple[Clause, ...]:
        """First that on the training rows, and then those on what they do not show."""
        if self.vanishes:
            return self._against_zero
        if self.optima is None or self._may_be_rightly_zero:
            return _UNKNOWN, _UNKNOWN
        if self.samples is None:
            return self._on_rows, self._on_w
        if self.by_probes:
            return self._on_rows, self._on_probes
        return self._on_rows, self._on_w, self._fit

    @property
    def on_w(self) -> Clause | None:
        """The clause on w, where it was measured."""
        by_probes = self.samples is not None and self.by_probes
        unmeasured = by_probes or (self.optima is None and not self.vanishes)
        return None if unmeasured else self.clauses[1]

    @cached_property
    def optima(self) -> Optima | None:
        form = self.certificate.candidate.form
        return (
            self._likest_optima() if form.mass and form.classifies else optima_of(self.certificate)
        )

    @property
    def vanishes(self) -> bool:
        """Whether f* counts as 0 everywhere, which leaves nothing to measure by but its terms."""
        form = self.certificate.candidate.form
        if not self.certificate.vanishes:
            return False
        # At the largest ν a constant with a margin is optimal too, so f chooses.
        return not (form.mass and self.optima) or largest(np.abs(self._values)) <= self.tol

    @property
    def _may_be_rightly_zero(self) -> bool:
        """Whether a ν-SVC has f = 0, and this certificate leaves it open that w* is 0 too."""
        best, form = self.certificate, self.certificate.candidate.form
        short = best.candidate.scores.norm.low - best.radius <= VANISHING * best.terms
        nu_svc = bool(form.mass and form.classifies)
        return nu_svc and short and largest(np.abs(self._values)) <= self.tol

    @cached_property
    def constant(self) -> bool:
        return self.optima is not None and self.optima.is_constant(self._yardstick)

    @cached_property
    def margin(self) -> float:
        """About that of the optimum, or the yardstick of a constant one."""
        best = self.certificate.candidate
        if best.form.classifies or self.vanishes or self.optima is None:
            return best.unit
        own = self.optima.margin(Interval(self.shift, self.shift))
        return max(own.low, self._yardstick.low * self.constant, best.unit * (not own.low))

    @cached_property
    def by_probes(self) -> bool:
        """Whether the probes are compared with the optimum itself, and not through a w.

        The scores of a linear model show its w, and so get the verdict which that w would.
        """
        if self.candidate is None or self.vanishes or self.optima is None:
            return True
        return not self.candidate.form.linear and self._on_probes.status == "pass"

    @cached_property
    def shift(self) -> float:
        """The δ of the optimum that is nearest to f."""
        return self._nearest(self._optima, 0.0)[1]

    @property
    def is_blurred(self) -> bool:
        """Whether the rounding of f itself leaves more doubt than the enclosure of the optimum."""
        enclosure = 0.0 if self.vanishes else self.optima.error if self.optima else math.inf
        return enclosure < math.inf and not largest(self._error + self._blur) < enclosure

    # The clauses.

    @cached_property
    def _on_rows(self) -> Clause:
        optima, form = self._optima, self.certificate.candidate.form
        doubt = self._error + optima.error + roundoff(4) * np.abs(optima.scores)
        by_row = np.zeros(len(form.y))
        by_row[form.taking_part] = self._misses(optima, self.shift, 0.0)
        most = largest(self._misses(optima, self.shift, doubt))
        least = self._nearest(optima, -doubt - self._blur)[0]
        return Clause(largest(by_row), least, most, self._allowed, self._limit, worst_rows(by_row))

    @cached_property
    def _on_w(self) -> Clause:
        candidate, optima = self._candidate, self._optima
        low, high = distance(candidate, self.certificate.candidate, optima.rho)
        blur = self._alpha_blur if candidate.f.w is None else STORAGE_ERROR * optima.norm.high
        low_size, high_size = optima.norm
        # w* = 0 has no length to compare with. What bounds ‖w*‖ beforehand stands in for it.
        floor = Interval(*map(self._w_scale, self.certificate.size, self._yardstick))
        may_be_constant = optima.may_be_constant(self._wide_yardstick)
        low_size = max(low_size, floor.low * self.constant)
        high_size = max(high_size, floor.high if may_be_constant else 0.0)
        allowed = Interval(math.sqrt(self.tol) * low_size, math.sqrt(self.tol) * high_size)
        least, most = low - optima.radius - blur, high + optima.radius
        return Clause(low / 2 + high / 2, least, most, allowed, allowed)

    @cached_property
    def _on_probes(self) -> Clause:
        """As on further rows. It cannot fail, since a w that passes may differ more out there."""
        assert self.samples is not None
        own, probes = evaluate(self.certificate.candidate, self.samples), self.samples.at_probes
        optima, form = self._optima, self.certificate.candidate.form
        n, scale = len(self.samples.training), units(form, probes)
        optimal = own.values[n:] / optima.rho + self.shift
        apart = np.abs(probes - optimal)
        doubt = optima.error + own.noise[n:] / optima.rho + optima.radius * own.lengths[n:]
        if form.mass and form.classifies:  # the error of ρ grows with the score
            doubt += optima.error * np.abs(optimal)
        value, least, most = (largest((apart + sign * doubt) / scale) for sign in (0, -1, 1))
        return Clause(value, least, most, self._allowed, Interval(math.inf, math.inf))

    @cached_property
    def _fit(self) -> Clause:
        """Whether the function whose w was judged has the model's scores."""
        assert self.samples is not None
        own, values = evaluate(self._candidate, self.samples), self.samples.values
        scale = units(self._candidate.form, values)
        misses = np.abs(values - own.values) / scale
        most = largest(misses + own.noise / scale)
        rows = worst_rows(misses[: len(self.samples.training)])
        # The optimum is such a function too, and its fit does not rest on a basis in float64.
        least = min(self.misfit * self.margin, max(self._on_rows.least, self._on_probes.least))
        return Clause(largest(misses), least, most, self._allowed, self._limit, rows)

    @cached_property
    def _against_zero(self) -> tuple[Clause, ...]:
        space = self.certificate.candidate.space
        w_limit = EVALUATION_NOISE * self.certificate.terms
        limit = w_limit * space.radius / BOUND_INFLATION
        if space.form.classifies:
            limit, w_limit = self.tol, self.tol / space.radius
        size = np.abs(self._values)
        least, most = largest(size - self._error - self._blur), largest(size + self._error)
        on_f, on_w = Interval(limit, limit), Interval(w_limit, w_limit)
        on_rows = Clause(largest(size), least, most, on_f, on_f)
        if self.samples is not None:  # the probes count as further rows
            far = largest(np.abs(self.samples.at_probes))
            return on_rows, Clause(far, far, far, on_f, Interval(math.inf, math.inf))
        low, high = self._candidate.scores.norm
        return on_rows, Clause(high, low - self._alpha_blur, high, on_w, on_w)

    # What they are measured against.

    @cached_property
    def _allowed(self) -> Interval:
        optima, root, here = self._optima, math.sqrt(self.tol), Interval(self.shift, self.shift)
        margin, spread = optima.margin(here), optima.typical_spread(self.shift)
        low, high = (root * min(ends) for ends in zip(margin, spread, strict=True))
        low = max(low, self.tol * self._yardstick.low * self.constant)
        return Interval(low, max(high, self._if_constant(self.tol)))

    @cached_property
    def _limit(self) -> Interval:
        root = math.sqrt(self.tol)
        margin = self._optima.margin(self._optima.shifts, math.sqrt(PERFECT_FIT_MARGIN))
        low, high = (root * end for end in margin)
        low = max(low, root * self._yardstick.low * self.constant)
        return Interval(low, max(high, self._if_constant(root)))

    def _if_constant(self, share: float) -> float:
        """This share of a constant f*'s yardstick, or the resolution of f* = 0; unless ruled
        out."""
        optima, certificate, yardstick = self._optima, self.certificate, self._wide_yardstick
        size = share * yardstick.high if optima.may_be_constant(yardstick) else 0.0
        zero = RESOLUTION * certificate.terms if certificate.candidate.form.total else -1.0
        return max(size, zero * certificate.candidate.space.radius * (optima.norm.low <= zero))

    @cached_property
    def _yardstick(self) -> Interval:
        return self._optima.yardstick(Interval(self.shift, self.shift))

    @cached_property
    def _wide_yardstick(self) -> Interval:
        return self._optima.yardstick(self._optima.shifts)

    def _w_scale(self, objective: float, yardstick: float) -> float:
        """The longer of √(2P*), and the w that moves a score by the yardstick."""
        space = self.certificate.candidate.space
        by_objective = 0.0 if space.form.homogeneous else math.sqrt(2 * objective)
        alike = space.radius < TINY_UNIT  # the rows are one point, and their length is underflow
        return max(by_objective, 0.0 if alike else yardstick / space.radius)

    # The model's scores, and the optimum that is nearest to them.

    @cached_property
    def _values(self) -> Vector:
        form = self.certificate.candidate.form
        if self.samples is None:
            return self._candidate.scores.values[form.taking_part]
        return self.samples.training[form.origin[form.taking_part]]

    @cached_property
    def _units(self) -> Vector:
        return units(self.certificate.candidate.form, self._values)

    @cached_property
    def _error(self) -> Vector:
        """Of the model's scores, and of their difference from the optimum's."""
        error = roundoff(2) * np.abs(self._values)
        if self.samples is not None:
            return error
        scores = self._candidate.scores
        return error + scores.error[self._candidate.form.taking_part] + scores.drift

    @cached_property
    def _blur(self) -> Vector:
        """How far float64 alone can have moved the scores of a right answer."""
        best = self.certificate.candidate
        if self.samples is not None:
            noise = evaluate(best, self.samples).noise[best.form.origin[best.form.taking_part]]
            return noise / (self.optima.rho if self.optima and not self.vanishes else 1.0)
        own, rows = self._candidate, best.form.taking_part
        blur = own.blur[0][rows] + own.blur[1]
        if own.f.w is None:
            return np.asarray(blur * (self._alpha_blur / own.alpha_blur if own.alpha_blur else 1))
        return np.asarray(np.where(blur < math.inf, blur, 0.0))  # ‖w‖² overflows, unlike ‖w*‖²

    @cached_property
    def _alpha_blur(self) -> float:
        """Multipliers far above the optimal ones have no larger excuse than those."""
        best, rho = self.certificate.candidate, self.optima.rho if self.optima else 1.0
        optimal = math.inf if best.alpha is None else STORAGE_ERROR * best.space.reach(best.alpha)
        return min(self._candidate.alpha_blur, 2 * optimal / rho)

    def _misses(self, optima: Optima, shift: float, doubt: Vector | float) -> Vector:
        return np.asarray((np.abs(self._values - optima.scores - shift) + doubt) / self._units)

    def _nearest(self, optima: Optima, doubt: Vector | float) -> tuple[float, float]:
        """The least over δ of the largest miss, and that δ."""
        apart, (low, high) = self._values - optima.scores, optima.shifts
        for _ in range(_BISECTIONS):
            if not low < (shift := low / 2 + high / 2) < high:
                break
            above, below = (np.max((s * (apart - shift) + doubt) / self._units) for s in (1, -1))
            low, high = (shift, high) if above > below else (low, shift)
        return min((largest(self._misses(optima, end, doubt)), end) for end in (low, high))

    def _likest_optima(self) -> Optima | None:
        """The optima of ν-SVC may have many ρ. Each clause's miss has one minimum along them."""
        best, (low, high) = self.certificate.candidate, optimal_margins(self.certificate)
        if self.candidate is None:
            like = best.spread / (float(np.ptp(self._values)) or 1.0)
        else:
            like = best.scores.norm.high / (self.candidate.scores.norm.high or 1.0)
        low, high = (min(max(like * k, low), high) for k in (1 / _RESCALING, _RESCALING))
        if not 0 < low < high * (1 - RESOLUTION):
            return optima_of(self.certificate, high)
        from scipy.optimize import minimize_scalar  # slow to import

        def miss(share: float) -> float:
            if (optima := optima_of(self.certificate, low + share * (high - low))) is None:
                return math.inf
            turn = 0.0
            if self.candidate is not None:
                turn = distance(self.candidate, best, optima.rho).high / optima.norm.high
            return max(self._nearest(optima, 0.0)[0], turn)

        share = minimize_scalar(miss, bounds=(0, 1), options={"xatol": RESOLUTION}).x
        return optima_of(self.certificate, low + float(share) * (high - low))

    @property
    def _candidate(self) -> Candidate:
        assert self.candidate is not None
        return self.candidate

    @property
    def _optima(self) -> Optima:
        assert self.optima is not None
        return self.optima
