"""The verdict rule for (w, b) alone: a comparison with a certified optimum.

The objective must be within tol of the optimum after a stretch of at most 1 + tol and a shift of
at most tol, and ‖w − w*‖ ≤ √tol·‖w*‖. The second test is needed because at a tiny C the objective
hardly depends on w.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, TypeAlias

import numpy as np

from svmcheck.arithmetic.rounding import Interval, largest
from svmcheck.bounds.candidate import Candidate
from svmcheck.bounds.certificate import (
    Certificate,
    constant_bound,
    constant_objective,
    least_constant,
    least_objective,
)
from svmcheck.bounds.enclosure import Enclosure, distance_to_optimum, optimal_norm
from svmcheck.bounds.objective import Objective
from svmcheck.judge.agreement import Agreement
from svmcheck.judge.residual import Residual, Verdict, conjunction, residual
from svmcheck.tolerances import CONSTANT_GAIN, FLAT_FRACTION

Doubt: TypeAlias = Literal["loose_intercept", "reordered", "displaced"]

_REFINEMENTS = 24  # leaves the stretch within 1e-5·tol of the best


@dataclass(frozen=True, eq=False)
class Classifier:
    candidate: Candidate
    certificate: Certificate
    tol: float

    @property
    def band(self) -> float:
        """How far b may be moved."""
        return self.tol * self.candidate.unit

    @cached_property
    def agreement(self) -> Agreement:
        return Agreement(self.candidate, self.certificate, self.tol)

    @property
    def verdict(self) -> Verdict:
        return conjunction([self.primal, self.excess, self.distance, self.intercept])

    @cached_property
    def excess(self) -> Residual:
        """How far the adjusted objective is above the optimum, relatively."""
        best, P = self.certificate, self.candidate.objective
        highest = self.adjusted + P.rounding(self.adjusted, self.band)
        most = _ratio(highest - best.low, best.size.low)
        value = least = _ratio(self.adjusted - best.high, best.size.high)
        if not most <= self.tol:
            lowest = self._least_adjusted - P.rounding(self._least_adjusted, self.band)
            least = _ratio(lowest - best.high, best.size.high)
        value = math.inf if self.adjusted == math.inf else float(np.fmax(value, 0.0))
        return self._unless_constant(residual(value, least, most, self.tol))

    @cached_property
    def distance(self) -> Residual:
        """‖w − w*‖/‖w*‖. A penalised b is held to the same, and without classes so is f."""
        apart = distance_to_optimum(self.candidate, self.certificate)
        norm = optimal_norm(self.certificate)
        least, most = _ratio(apart.low, norm.high), _ratio(apart.high, norm.low)
        if self.candidate.form.bias:
            b_apart, b_norm = self._scaled_intercept(self.candidate.f.b), self._scaled_intercept(0)
            least = max(
                least,
                _ratio(math.hypot(apart.low, b_apart.low), math.hypot(norm.high, b_norm.high)),
            )
            most = max(
                most, _ratio(math.hypot(apart.high, b_apart.high), math.hypot(norm.low, b_norm.low))
            )
        if not self.candidate.form.classifies:
            least, most = map(max, (least, most), self.agreement.distance)
        judged = residual(
            most if least <= math.sqrt(self.tol) or most < math.inf else least,
            least,
            most,
            math.sqrt(self.tol),
        )
        if judged.status == "pass" and (self.agreement.displaced or not self.agreement.in_order):
            judged = replace(judged, status="inconclusive")
        return self._unless_constant(judged)

    @property
    def doubt(self) -> Doubt | None:
        """What holds back a model whose objective passes, unless that is mere rounding."""
        if self.excess.status != "pass":
            return None
        if self.loose_intercept:
            return "loose_intercept"
        if self.agreement.reordered:
            return "reordered"
        return "displaced" if self.agreement.displaced else None

    @cached_property
    def intercept(self) -> Residual:
        """The share of the objective that a better b would save. Without an intercept, |b|."""
        candidate, P = self.candidate, self.candidate.objective
        if candidate.form.problem.intercept == "none":
            miss = abs(candidate.f.b)
            return residual(miss, miss, math.inf if self.loose_intercept else miss, self.band)
        low, high = P.best_shifts()
        mended = P.shifted(low / 2 + high / 2).adjusted(self.band, _REFINEMENTS).value
        saved = mended < self.adjusted
        value = _ratio(self.adjusted - mended, abs(mended)) if saved else 0.0
        if value > self.tol and self.excess.status != "pass":
            return Residual(value, self.tol, self.excess.status)
        return Residual(value, self.tol, "inconclusive" if self.loose_intercept else "pass")

    @cached_property
    def loose_intercept(self) -> bool:
        """Whether b is far enough from the best for this w to change the predictions.

        At a tiny C with nearly balanced classes, the objective hardly depends on b either. And
        where all of f is near 0, even a shift below tol can give every row the same class.
        """
        candidate, form = self.candidate, self.candidate.form
        shift = float(np.clip(0.0, *candidate.objective.best_shifts(tie=form.tie)))
        f = candidate.scores.values[form.taking_part]
        large = abs(shift) > math.sqrt(self.tol) * candidate.unit
        flips = form.classifies and ((f > 0) != (f + shift > 0)).any() and self.constant != "pass"
        return bool(large or flips) and abs(shift) > FLAT_FRACTION * candidate.bulk_spread

    @cached_property
    def primal(self) -> Residual:
        """A hard margin must hold once f is adjusted. A soft margin always holds."""
        if not self.candidate.form.hard:
            return Residual(0.0, self.tol, "pass")
        r = self.candidate.shortfall
        least, most = (0.0 if P < math.inf else P for P in (self._least_adjusted, self.adjusted))
        reach = 1 - (1 - self.tol) / (1 + self.tol)  # the shortfall that adjusting can make up
        return residual(largest(r), least, most, reach, r)

    @cached_property
    def constant(self) -> Verdict:
        """Whether w = 0 counts as optimal, and f is within tol of an optimal constant."""
        candidate, certificate = self.candidate, self.certificate
        form, scores = candidate.form, candidate.scores
        values = scores.values[form.taking_part]
        constants = constant_objective(form).best_shifts(tie=form.tie)
        nearest = np.clip(values.min() / 2 + values.max() / 2, *constants)
        miss, error = largest(np.abs(values - nearest)), largest(candidate.error) + scores.drift
        # A w that the training rows do not see leaves f constant on them, but still costs ½‖w‖².
        cost = scores.nominal_norm2 / 2
        if form.hard or miss - error > self.band or cost > self.tol * certificate.size.high:
            return "fail"
        if certificate.is_zero:
            return "pass" if miss + error <= self.band else "inconclusive"
        if least_constant(form) - certificate.high >= CONSTANT_GAIN * certificate.size.high:
            return "fail"
        proven = constant_bound(form) - certificate.low < CONSTANT_GAIN * certificate.size.low
        return "pass" if proven and miss + error <= self.band else "inconclusive"

    def _unless_constant(self, judged: Residual) -> Residual:
        if judged.status == "pass" or self.constant == "fail":
            return judged
        if self.constant == "pass":
            return Residual(0.0, judged.tolerance, "pass")
        return replace(judged, status="inconclusive")

    @cached_property
    def adjusted(self) -> float:
        """At least the objective after the best stretch and shift that tol allows."""
        candidate = self.candidate
        margins = candidate.margins - candidate.error - candidate.scores.drift
        P = Objective.of(candidate.form, margins, candidate.scores.norm2.high, candidate.f.b)
        return P.adjusted(self.band, _REFINEMENTS).value

    @cached_property
    def _least_adjusted(self) -> float:
        candidate, (blur, common) = self.candidate, self.candidate.blur
        margins = candidate.margins + candidate.error + candidate.scores.drift + blur + common
        P = Objective.of(
            candidate.form, margins, max(candidate.scores.norm2.low, 0.0), candidate.f.b
        )
        value = P.adjusted(self.band, _REFINEMENTS).value
        return value if np.isfinite(margins).all() else P.regulariser() + least_objective(P.form)

    def _scaled_intercept(self, origin: float) -> Interval:
        """Contains |b* − origin|/B."""
        low, high = (end - origin for end in Enclosure(self.certificate).intercepts)
        scale = self.candidate.form.problem.intercept_scaling
        return Interval(max(low, -high, 0.0) / scale, max(high, -low) / scale)


def _ratio(top: float, bottom: float) -> float:
    return top / bottom if bottom > 0 else math.inf if top > 0 else math.nan
