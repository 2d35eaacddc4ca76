"""What a certificate proves of the optimal scores on the training rows, and of their spread.

With ‖w − w*‖ ≤ r, Cauchy-Schwarz puts each optimal score within e = r·max‖φ(x) − μ‖ of the
certificate's own, up to a common shift. The optimal intercepts are monotone in the scores and move
with such a shift, so they are within e of those that suit the certificate's w.
"""

import math
from dataclasses import dataclass

import numpy as np

from svmcheck.arithmetic.form import Form
from svmcheck.arithmetic.rounding import Interval, dot, largest, roundoff
from svmcheck.bounds.candidate import median_residual, regression_margin
from svmcheck.bounds.certificate import Certificate, constant_objective
from svmcheck.bounds.enclosure import proven_end
from svmcheck.bounds.objective import best_intercepts, nu_loss, side_levels
from svmcheck.model.arrays import Vector
from svmcheck.tolerances import (
    BOUND_INFLATION,
    PERFECT_FIT_MARGIN,
    RESOLUTION,
    TINY_UNIT,
    TYPICAL_SCORE,
    UNDERFLOW,
)


@dataclass(frozen=True, eq=False)
class Optima:
    """Each δ in `shifts` has an optimum within `error` of scores + δ, and each optimum such a δ.

    Attributes:
        scores: On the rows that take part. Each may also be off by two roundings of its own size.
        spread: Contains the standard deviation of f* over those rows.
        radius: At least the distance from w* to the certificate's w, divided by ρ.
        rho: For ν-SVC, the margin by which everything here has been divided.
        epsilon: Contains the ε of a regression.
    """

    certificate: Certificate
    scores: Vector
    shifts: Interval
    error: float
    spread: Interval
    radius: float
    rho: float = 1.0
    epsilon: Interval | None = None

    @property
    def norm(self) -> Interval:
        """Contains ‖w*‖."""
        low, high = (end / self.rho for end in self.certificate.candidate.scores.norm)
        return Interval(max(low - self.radius, 0.0), high + self.radius)

    def margin(self, shifts: Interval, perfect: float = PERFECT_FIT_MARGIN) -> Interval:
        """Contains the margin of the optima with these δ."""
        form = self.certificate.candidate.form
        if self.epsilon is None:
            return Interval(1.0, 1.0) if form.classifies else self.spread
        residual = median_residual(form, self.scores + (shifts.low / 2 + shifts.high / 2))
        doubt = self.error + (shifts.high / 2 - shifts.low / 2) + roundoff(4) * residual
        low, high = (
            max(residual - doubt, self.epsilon.low),
            max(residual + doubt, self.epsilon.high),
        )
        return regression_margin(form, Interval(low, high), perfect)

    def yardstick(self, shifts: Interval) -> Interval:
        """The same for what a constant f* is measured by. One class has no margin then, but
        |b*|."""
        candidate = self.certificate.candidate
        if not candidate.form.total:
            return self.margin(shifts)
        low, high = (candidate.f.b + shift for shift in shifts)
        return Interval(max(max(low, -high) - self.error, 0.0), max(high, -low) + self.error)

    def typical_spread(self, shift: float) -> Interval:
        """The spread, as far as no outlier widens it: at most a few times the median of |f*|.

        That does not apply where half of the rows lie on the boundary, or to a regression, whose
        far rows are held to the same absolute error as the others.
        """
        if self.epsilon is not None:
            return self.spread
        middle = float(np.median(np.abs(self.scores + shift)))
        doubt = self.error + roundoff(8) * middle
        least, most = TYPICAL_SCORE * max(middle - doubt, 0.0), TYPICAL_SCORE * (middle + doubt)
        low = self.spread.low if most <= RESOLUTION * self.spread.low else least
        high = self.spread.high if least <= RESOLUTION * self.spread.high else most
        return Interval(min(low, self.spread.low), min(high, self.spread.high))

    def may_be_constant(self, yardstick: Interval) -> bool:
        """Only a close certificate has the terms of the optimum."""
        rough = not self.certificate.relative_gap <= RESOLUTION
        terms = math.inf if rough else 2 * self._terms
        return self.spread.low <= RESOLUTION * min(yardstick.high, terms)

    def is_constant(self, yardstick: Interval) -> bool:
        """Scores that are merely tiny are not constant: their terms have to cancel as well."""
        radius = self.certificate.candidate.space.radius
        spread = min(self.spread.high, self.norm.high * radius)
        no_terms = radius < TINY_UNIT or self.certificate.size.high <= UNDERFLOW
        return spread <= RESOLUTION * min(yardstick.low, math.inf if no_terms else self._terms)

    @property
    def _terms(self) -> float:
        """The size that a score would have if none of its terms cancelled."""
        return self.certificate.terms * self.certificate.candidate.space.radius / self.rho


def optima_of(certificate: Certificate, rho: float = 1.0) -> Optima | None:
    """None if the certificate is too weak to enclose anything. ρ is one of `optimal_margins`."""
    candidate, form = certificate.candidate, certificate.candidate.form
    g, e, radius = (
        candidate.scores.values[form.taking_part],
        _error(certificate),
        certificate.radius,
    )
    if not e < math.inf:
        return None
    epsilon = Interval(*[form.problem.epsilon or 0.0] * 2) if form.mirrored else None
    # Equal scores must not get a deviation from the rounding of their mean.
    std = float(np.std(g - g[0]))
    rounding = roundoff(len(g) + 4) * float(np.ptp(g)) + roundoff(2) * largest(np.abs(g))
    if not form.mass:
        shifts, b_error = _shifts(certificate, e)
        error, doubt = e + b_error, e + rounding
    elif form.mirrored:
        above, below = _levels(certificate)
        shifts = Interval(above.low / 2 - below.high / 2, above.high / 2 - below.low / 2)
        least, most = (a / 2 + b / 2 for a, b in zip(above, below, strict=True))
        error, doubt, epsilon = 2 * e, e + rounding, Interval(max(least - e, 0.0), most + e)
    elif rho > e:  # ρ* is within e of ρ, as b* is of b
        above, below = _levels(certificate)
        low, high = max(above.low + rho, -below.high - rho), min(above.high + rho, -below.low - rho)
        g, std, shifts = g / rho, std / rho, Interval(min(low, high) / rho, max(low, high) / rho)
        size = max(abs(g.min() + shifts.low), abs(g.max() + shifts.high))
        error, doubt = (2 + size) * e / (rho - e), ((1 + std) * e + rounding) / (rho - e)
        radius = (radius + e * candidate.scores.norm.high / rho) / (rho - e)
    else:
        return None
    error = (error + roundoff(8) * max(map(abs, shifts))) * BOUND_INFLATION
    spread = Interval(max(std - doubt, 0.0), std + doubt)
    found = Optima(certificate, g, shifts, error, spread, radius * BOUND_INFLATION, rho, epsilon)
    return found if error + spread.high < math.inf else None


def optimal_margins(certificate: Certificate) -> Interval:
    """The ρ that suit the w of a certificate for ν-SVC. At the largest ν they have no end."""
    above, below = _levels(certificate)
    return Interval(-above.high / 2 - below.high / 2, -above.low / 2 - below.low / 2)


def optimum_spans(certificate: Certificate, span: float) -> bool:
    """Whether f* is proven to vary by at least `span` over the training rows.

    The first proof needs a small duality gap, which a large C rules out. The second needs an
    objective below that of every function with a smaller range.
    """
    candidate, form = certificate.candidate, certificate.candidate.form
    if form.mass and form.classifies:  # with a margin of 1, the loss of f* is at most Σα
        return certificate.high < 0 and form.mass * BOUND_INFLATION < _level_loss(form, span)
    if not form.total and certificate.high < _level_loss(form, span):
        return True
    rounding = roundoff(8) * largest(np.abs(candidate.scores.values[form.taking_part]))
    return candidate.spread - rounding - 2 * _error(certificate) >= span


def _level_loss(form: Form, span: float) -> float:
    """At most the loss of every function whose range is at most `span`.

    Such a function is within span/2 of a constant. So its loss is at least that of the best
    constant once each target is lowered by span/2.
    """
    P = constant_objective(form)
    nu_svr = form.mirrored and form.mass
    target = form.fixed_target if nu_svr else P.target
    target = target - span / 2 - roundoff(8) * (np.abs(target) + span)
    if nu_svr:
        loss, rounding = nu_loss(form, target)
        return loss - rounding
    if form.hard:
        return math.inf if target.min() > 0 else 0.0
    low, high = best_intercepts(form, P.y * target, P.y > 0, P.cost)
    slack = np.maximum(target - P.y * (low / 2 + high / 2), 0)
    return dot(P.cost, slack**2 if form.squared else slack) * (1 - roundoff(len(form.y) + 12))


def _error(certificate: Certificate) -> float:
    """e, with the rounding of the certificate's scores and of the breakpoints that set b.

    A classifier's b is set by rows near the margin. So the last rounding of each score, which is
    relative, is left to whoever uses that score: a far row must not widen the error of all.
    """
    candidate, form = certificate.candidate, certificate.candidate.form
    size, error = (
        v[form.taking_part] for v in (np.abs(candidate.scores.values), candidate.scores.error)
    )
    if form.classifies and not form.mass:
        rounding = largest(error - roundoff(2) * size) + roundoff(16)
    else:
        rounding = largest(error) + roundoff(8) * (largest(size) + (form.problem.epsilon or 0.0))
    return (certificate.radius * candidate.space.radius + rounding + UNDERFLOW) * BOUND_INFLATION


def _shifts(certificate: Certificate, e: float) -> tuple[Interval, float]:
    """The δ that suit the certificate's w, and how far the optimal ones can be from them."""
    candidate, form = certificate.candidate, certificate.candidate.form
    P = candidate.objective
    shifts = P.best_shifts(tie=form.tie)
    if form.problem.intercept == "none":
        return shifts, 0.0
    if form.hard or (form.boxed and form.free):  # b is a breakpoint, and no sum's quotient
        return shifts, e + roundoff(2) * abs(candidate.f.b) * (not form.free)
    low, high = (proven_end(P, side, candidate.unit) for side in (-1, 1))
    return shifts, e + max(shifts.low - low, high - shifts.high) + roundoff(2) * abs(candidate.f.b)


def _levels(certificate: Certificate) -> list[Interval]:
    form = certificate.candidate.form
    return side_levels(form, form.fixed_target - certificate.candidate.margins, form.tie)
