"""Do the multipliers meet the KKT conditions, to within tol? Nothing is solved.

They do if a feasible α′ is within tol of α in relative 1-norm, its function is within tol of f on
every training row, and no margin of f is more than tol from what α′ demands. Distances of f count
in the candidate's `unit`. Multipliers that miss this fail. To meet it is not yet to pass: see
`backward`.

Each residual passes only with every rounding error counted against it, and fails only with
every error, and the blur of float64 storage, counted in its favour.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from svmcheck.arithmetic.rounding import largest, length, roundoff
from svmcheck.arithmetic.space import Scores
from svmcheck.bounds.candidate import Candidate
from svmcheck.judge.nearby import (
    Movement,
    Violations,
    allowed,
    correction,
    extent,
    movement_of,
    violations_of,
)
from svmcheck.judge.residual import Residual, Verdict, conjunction, residual, worst_rows
from svmcheck.model.arrays import Mask, Vector
from svmcheck.tolerances import STORAGE_ERROR


@dataclass(frozen=True, eq=False)
class KKT:
    candidate: Candidate
    tol: float
    least_band: float = 0.0

    @cached_property
    def unit(self) -> float:
        return max(self.candidate.unit, self.least_band / self.tol)

    @property
    def band(self) -> float:
        """How far a margin may miss."""
        return self.tol * self.unit

    @cached_property
    def verdict(self) -> Verdict:
        return conjunction(
            [self.primal, self.dual, self.stationarity, self.intercept, self.rebuilt]
        )

    @cached_property
    def primal(self) -> Residual:
        """yf ≥ 1 − ξ. A soft margin can always take ξ = max(r, 0); a hard one needs ξ = 0."""
        if not self.candidate.form.hard:
            return Residual(0.0, self.tol, "pass")
        r = self.candidate.shortfall
        least, most = largest(self._lenient[0] - self._lenient[1]), largest(r + self.error)
        return residual(largest(r), least, most, self.tol, r)

    @cached_property
    def dual(self) -> Residual:
        """0 ≤ α ≤ C and Σαy = total: what mending just these does to α, and if need be to f."""
        form = self.candidate.form
        box = np.zeros(len(form.y)), form.upper
        delta = correction(self.candidate, *box)
        outside = np.abs(self._kkt.alpha - self._alpha)
        if (hidden := self._cancelled).status == "fail":
            return hidden
        if self.rebuilt.status == "pass":  # a feasible α′ is known that barely moves f
            size = np.abs(self._alpha).sum() or 1.0
            change = min(float(np.abs(delta).sum() / size), self.movement.change)
            return Residual(change, self.tol, "pass", worst_rows(outside))
        moved, lenient = (
            movement_of(self.candidate, change, self._own_intercept, 0.0, self.tol, self.band)
            for change in (delta, correction(self.candidate, *box, self._imbalance_blur))
        )
        return self._judged(moved, lenient, moved, outside)

    @property
    def _cancelled(self) -> Residual:
        """How far a regression's α and α* are outside their box where their difference is not.

        No score shows that, so each row answers for itself, beside the largest multiplier.
        """
        form, alpha = self.candidate.form, self._alpha
        both, net = (
            np.abs(a - np.clip(a, 0, form.upper)) for a in (alpha, form.lifted(form.folded(alpha)))
        )
        by_row = (both - net) / (largest(np.abs(alpha)) or 1.0)
        return residual(largest(by_row), largest(by_row), largest(by_row), self.tol, by_row)

    @cached_property
    def stationarity(self) -> Residual | None:
        """w = Σαyx, on the training rows and also in directions that they do not span."""
        if self.candidate.f.w is None:
            return None
        space, (offset, offset_error) = self.candidate.space, self._offset
        apart, error, norm = self.w_mismatch

        def worst(sign: int, blur: float) -> float:
            distance = max(apart + sign * (error + blur), 0.0)
            # Relative to ‖w‖, unless w is so near 0 that the difference cannot move any score.
            unseen = min(distance * space.radius / self.unit, distance / norm if norm else math.inf)
            seen = extent(space.form, offset) + sign * (offset_error + blur * space.radius)
            return largest(np.array([seen / self.unit, unseen]))

        return residual(worst(0, 0), worst(-1, self.candidate.alpha_blur), worst(1, 0), self.tol)

    @cached_property
    def w_mismatch(self) -> tuple[float, float, float]:
        """‖w − Σαyx‖, its rounding error, and ‖Σαyx‖."""
        given, own = self.candidate.scores, self._own_scores
        assert given.w is not None
        assert own.w is not None
        same = self.candidate.f.witness is not None
        return (
            (0.0, 0.0, own.norm.low)
            if same
            else (length(given.w - own.w), own.w_error, own.norm.low)
        )

    @cached_property
    def intercept(self) -> Residual:
        """How far b is from the intercepts that suit w, or from B²·Σαy if it is not free."""
        candidate, form = self.candidate, self.candidate.form
        miss = abs(self.candidate.intercept_shift)
        if form.free:
            error = largest(self.error)
            blur = largest(candidate.blur[0]) + candidate.blur[1]
        else:
            error, blur = roundoff(4) * (abs(candidate.f.b) + miss), self._intercept_blur
        return residual(miss, miss - error - blur, miss + error, self.band)

    @cached_property
    def movement(self) -> Movement:
        return self.movement_by(self._delta)

    @cached_property
    def nearby(self) -> tuple[Vector, Movement]:
        """α′ − α with all rounding against it, and what that does to f."""
        delta = correction(self.candidate, *self.sure_box)
        return delta, self.movement_by(delta)

    @cached_property
    def sure_box(self) -> tuple[Vector, Vector]:
        """The α′ that the margins allow, whatever their rounding."""
        band = np.maximum(self.band - self.error, 0)
        return allowed(self.candidate.form, self.candidate.shortfall, band)

    @cached_property
    def rebuilt(self) -> Residual:
        """The heart of the rule: α′ is near α, and gives the same function."""
        kkt, strict = self._kkt, self.nearby[1]
        moved = np.abs(self._delta) * ((kkt.by_row > self.band) | (kkt.alpha != self._alpha))
        if not largest(self.error) < self.band:
            strict = replace(strict, error=math.inf)
        judged = self._judged(self.movement, strict, strict, moved)
        if judged.status == "pass":
            return judged
        r, hidden = self._lenient
        lenient = self.movement_by(self._correction(r, self.band + hidden, self._imbalance_blur))
        return self._judged(self.movement, lenient, strict, moved)

    @cached_property
    def nu(self) -> Residual | None:
        """Σα = ν·ΣC, relatively. Where a tube has closed, Σα may be less."""
        form = self.candidate.form
        if not form.mass:
            return None
        excess = float(np.abs(self._alpha).sum()) / form.mass - 1
        miss = max(excess, 0.0) if form.problem.epsilon == 0 else abs(excess)
        return residual(miss, miss, miss, self.tol)

    @cached_property
    def slackness(self) -> Residual:
        """The worst distance from a margin to what its multiplier demands, dust set aside."""
        violation = np.where(self._dust, 0.0, self._kkt.by_row)
        value, status = largest(violation), conjunction([self.rebuilt, self.primal])
        if status != "pass":
            blur = largest(self._lenient[1]) + self.candidate.blur[1]
            own = residual(value, value - blur, value + largest(self.error), self.band).status
            status = status if own == "fail" else own
        return Residual(value, self.band, status, worst_rows(violation))

    @cached_property
    def cleaned(self) -> Vector:
        """α in its box, with the dust swept to where the margins want it."""
        return np.where(self._dust, self._kkt.demanded, self._kkt.alpha)

    @cached_property
    def _kkt(self) -> Violations:
        return violations_of(self.candidate, self.tol, self.unit)

    @cached_property
    def _dust(self) -> Mask:
        """A passing α′ shows that every offender it moved was dust, whatever the cheap bound."""
        kkt = self._kkt
        moved = (kkt.demanded != kkt.alpha) & (kkt.by_row > self.band)
        return np.asarray(kkt.dust | (moved & (self.rebuilt.status == "pass")))

    @property
    def _alpha(self) -> Vector:
        return np.asarray(self.candidate.alpha)

    @cached_property
    def _own_scores(self) -> Scores:
        """Those of α and b, whatever w was given."""
        return self.candidate.space.scores(replace(self.candidate.f, w=None))

    @cached_property
    def error(self) -> Vector:
        return self.candidate.error + self.candidate.scores.drift

    @cached_property
    def _lenient(self) -> tuple[Vector, Vector]:
        """The shortfalls after the kindest shift that rounding allows, and what else it hides."""
        candidate, (blur, common) = self.candidate, self.candidate.blur
        common += candidate.scores.drift
        if not candidate.form.free:
            return candidate.shortfall, candidate.error + blur + common
        r, y, rows = candidate.shortfall, candidate.form.y, candidate.form.active
        low, high = candidate.best_shifts
        shift = float(np.clip(low / 2 + high / 2, -common, common))
        hidden = candidate.error + blur
        # The best shift is one row's breakpoint, so that row's error shifts all the others.
        misread = min(2 * common, largest(hidden[rows]))
        return r - y * shift * rows, hidden + misread + min(common, self.band)

    @property
    def _imbalance_blur(self) -> float:
        """What storage does to Σαy. Mending even that can move f far, if a long row takes part."""
        return STORAGE_ERROR * float(np.abs(self._alpha).sum())

    @property
    def _intercept_blur(self) -> float:
        return self.candidate.form.bias * self._imbalance_blur

    @property
    def _own_intercept(self) -> Vector:
        """The offset that takes a wrong b out of the comparison."""
        form = self.candidate.form
        return np.full(len(form.y), 0.0 if form.free else self.candidate.intercept_shift)

    @cached_property
    def _offset(self) -> tuple[Vector, float]:
        """f minus the function of α and b, and its rounding error."""
        candidate = self.candidate
        if candidate.f.w is None or candidate.f.witness is not None:
            return np.zeros(len(self._alpha)), 0.0
        given, own = candidate.scores, self._own_scores
        return given.values - own.values, largest(
            (given.error + own.error)[candidate.form.taking_part]
        )

    @cached_property
    def _delta(self) -> Vector:
        return self._correction(self.candidate.shortfall, self.band)

    def _correction(self, shortfall: Vector, band: Vector | float, leeway: float = 0.0) -> Vector:
        low, high = allowed(self.candidate.form, shortfall, np.maximum(band, 0))
        return correction(self.candidate, low, high, leeway)

    def movement_by(self, delta: Vector) -> Movement:
        return movement_of(self.candidate, delta, *self._offset, self.tol, self.band)

    def _judged(
        self, nominal: Movement, lenient: Movement, strict: Movement, by_row: Vector
    ) -> Residual:
        blur = self.candidate.alpha_blur * self.candidate.space.radius + self._intercept_blur
        value = largest(np.array([nominal.change, nominal.distance / self.unit]))
        least = float(
            np.fmax(lenient.change, (lenient.distance - lenient.error - blur) / self.unit)
        )
        most = largest(np.array([strict.change, (strict.distance + strict.error) / self.unit]))
        return residual(value, least, most, self.tol, by_row)
