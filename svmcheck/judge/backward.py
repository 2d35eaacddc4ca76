"""The backward theorem, for a model with multipliers. It solves nothing.

Let α′ be feasible, let its function f′ be within δ of f on every training row, and let no margin of
f be more than δ from what the KKT conditions demand of α′. Move each target by what f′ then misses,
which is at most 2δ, and α′ meets the conditions exactly. So

    f is within δ of the exact optimum of a problem whose targets differ by at most 2δ.

The model passes if δ ≤ tol units, and ‖w − w′‖ ≤ √tol·‖w‖ for the directions that the rows do not
span. The unit is the smaller of the margin and the range that f* is proven to have: where f* is
flatter than δ, that other problem may have quite another optimum.

The theorem bounds no distance from f* itself, and a stiff problem can magnify δ.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from svmcheck.arithmetic.rounding import exact_sum, largest, roundoff
from svmcheck.bounds.certificate import Certificate, certify
from svmcheck.bounds.optima import optimum_spans
from svmcheck.judge.kkt import KKT
from svmcheck.judge.nearby import Movement, correction, imbalances
from svmcheck.model.arrays import Vector
from svmcheck.tolerances import AT_BOUND, BOUND_INFLATION, TYPICAL_SCORE


@dataclass(frozen=True, eq=False)
class Backward:
    kkt: KKT

    @cached_property
    def holds(self) -> bool:
        kkt, form = self.kkt, self.kkt.candidate.form
        return (
            kkt.verdict == "pass"
            and form.spectrum.psd
            and kkt.candidate.f.witness is None  # α′ is built from the floats
            and self.delta <= kkt.tol * kkt.candidate.unit
            and self._turn <= math.sqrt(kkt.tol) * kkt.candidate.scores.norm.low
            and (not form.classifies or self._is_small_on_most_rows)
            and optimum_spans(self.certificate, self.delta / kkt.tol)
        )

    @property
    def _is_small_on_most_rows(self) -> bool:
        """As in the forward theorem, so that no far row makes the range by itself."""
        candidate, least = self.kkt.candidate, self.delta / math.sqrt(self.kkt.tol) / TYPICAL_SCORE
        sizes = np.abs(candidate.scores.values[candidate.form.taking_part])
        return 2 * int(np.count_nonzero(sizes >= least)) >= len(sizes)

    @cached_property
    def certificate(self) -> Certificate:
        return certify(self.kkt.candidate)

    @cached_property
    def delta(self) -> float:
        """δ, with every rounding error. It is measured on α′, however that was built."""
        candidate, form = self.kkt.candidate, self.kkt.candidate.form
        alpha = np.asarray(candidate.alpha) + self.change
        if not self._leftover <= AT_BOUND * self._carrier(alpha):
            return math.inf
        stiffness = form.ridge * alpha
        excess, error = candidate.shortfall - stiffness, self.kkt.error + roundoff(4) * stiffness
        misses = (
            largest((error + excess)[alpha < form.upper * (1 - AT_BOUND)]),
            largest((error - excess)[alpha > 0]),
            self._movement.distance + self._movement.error + self._drag * candidate.space.radius,
        )
        return largest(np.array(misses)) * BOUND_INFLATION

    @property
    def change(self) -> Vector:
        """α′ − α, but for what rounding leaves of each equality. That goes to its largest α′."""
        return self._nearby[0]

    @cached_property
    def with_nu(self) -> bool:
        """Whether α′ has to meet the second equality. In a closed tube Σα′ may be less."""
        candidate, form = self.kkt.candidate, self.kkt.candidate.form
        if not (form.mass and form.problem.epsilon == 0):
            return bool(form.mass)
        total = exact_sum(np.asarray(candidate.alpha) + self.kkt.nearby[0])
        return total > form.mass * (1 - 2 * AT_BOUND)

    @cached_property
    def _nearby(self) -> tuple[Vector, Movement]:
        if not self.with_nu:
            return self.kkt.nearby
        change = correction(self.kkt.candidate, *self.kkt.sure_box, with_nu=True)
        return change, self.kkt.movement_by(change)

    @property
    def _movement(self) -> Movement:
        return self._nearby[1]

    @cached_property
    def _leftover(self) -> float:
        """At least what α + change misses the equalities by, in all."""
        candidate, form = self.kkt.candidate, self.kkt.candidate.form
        left = sum(map(abs, imbalances(candidate, self.change, with_nu=self.with_nu)))
        terms = float(np.abs(self.change).sum()) + form.total + form.mass
        return (left + roundoff(16) * terms) * form.free

    def _carrier(self, alpha: Vector) -> float:
        """The least α′ that a leftover goes to."""
        sides = self.kkt.candidate.form.equalities if self.with_nu else [(slice(None), 0.0)]
        return min(largest(alpha[rows]) for rows, _ in sides)

    @property
    def _drag(self) -> float:
        """How far the leftover moves w′."""
        space = self.kkt.candidate.space
        return self._leftover * (space.radius + space.centre_length)

    @property
    def _turn(self) -> float:
        """At least ‖w − w′‖."""
        candidate = self.kkt.candidate
        if candidate.form.outside_proof(np.asarray(candidate.f.coef)):
            return math.inf
        apart, error, _ = (0.0, 0.0, 0.0) if candidate.f.w is None else self.kkt.w_mismatch
        return (self._movement.turn + self._drag + apart + error) * BOUND_INFLATION
