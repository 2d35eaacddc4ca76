"""The rows whose refit a proof makes needless.

Throughout, f* is an optimum of the whole problem P, and f′ any optimum of P₋ᵢ, which lacks row i.
Their margins are m* and m′, and Lⱼ(m) = Cⱼ·loss(m). A penalised intercept counts as one more
feature. Every proof holds for all optimal b, and reads m* only through its rigorous enclosure.

How far can the margin of row i fall when it is left out? `Influence` bounds that as follows.

Take any μ > 0, and any γ with γᵢ = −μ that is otherwise dual feasible. For j ≠ i and every m,
Lⱼ(m) ≥ γⱼ(1 − m) − ½·ridgeⱼγⱼ²; let G be the total excess in these inequalities at m*. With
Δ = w′ − w*, strong convexity gives P₋ᵢ(f′) + ½‖Δ‖² ≤ P₋ᵢ(f*). Together,

    μ(m′ᵢ − m*ᵢ) ≥ ‖Δ‖² − (w(γ) − w*)·Δ − G ≥ −¼‖w(γ) − w*‖² − G.

Let γ be the computed α with t = αᵢ + μ taken off row i. If that moves w by t·S, then for an exact
α and μ = αᵢ this reads m′ᵢ ≥ m*ᵢ − αᵢS². Nothing above needs α to be exact.

With a free intercept, Σγy = 0 makes the other free support vectors take up t. Their having room
for it replaces the usual side condition, that the refit has a free support vector too.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from svmcheck.arithmetic.form import Form
from svmcheck.arithmetic.kernel_space import float_space
from svmcheck.arithmetic.rounding import largest, roundoff
from svmcheck.bounds.candidate import Candidate, candidate_of
from svmcheck.bounds.certificate import Certificate
from svmcheck.bounds.enclosure import Enclosure
from svmcheck.loo.products import Products
from svmcheck.loo.signs import Margins
from svmcheck.model.arrays import Dense, Mask, Rows, Vector
from svmcheck.model.solution import Solution
from svmcheck.runtime import parallel
from svmcheck.tolerances import BOUND_INFLATION, STORAGE_ERROR, UNDERFLOW

_ROOM_USED = 0.99  # any share below 1 is sound; the rest is left for rounding

if TYPE_CHECKING:
    from svmcheck.loo.fit import FullFit


def last_of_class(form: Form) -> Mask:
    """Wrong by rule: without the row, one class is left."""
    positives, negatives = (np.sum(form.active & (form.y == sign)) for sign in (1, -1))
    return np.asarray(form.active & (np.where(form.y > 0, positives, negatives) == 1))


@dataclass(frozen=True, eq=False)
class Influence:
    certificate: Certificate
    margins: Margins

    @property
    def form(self) -> Form:
        return self.certificate.candidate.form

    def stays_right(self) -> Mask:
        """The rows with m′ᵢ > 0 by the crudest S.

        With no free intercept S² = Kᵢᵢ, which is the Jaakkola-Haussler inequality. With one, and
        the hinge loss, S is the diameter, which is the ξα inequality.
        """
        form, alpha = self.form, self.alpha
        assert not (form.free and form.squared)
        S = np.hypot(self.diameter if form.free else self._dual.space.lengths, math.sqrt(form.bias))
        # Any μ is sound. This one minimises the fall, and is αᵢ where nothing is in error.
        mu = np.hypot(alpha + self._distance / S, 2 * math.sqrt(self._excess) / S)
        t = alpha + mu
        if not form.free:
            return form.active & (self.margins.low > self._fall(mu, t * S, 0.0))
        imbalance = abs(self._dual.imbalance) * BOUND_INFLATION
        fits = (t > imbalance) & (self._room() > (t + imbalance) * BOUND_INFLATION)
        return form.active & fits & (self.margins.low > self._fall(mu, t * S, t + imbalance))

    def stays_right_by(self, rows: Rows, among: Rows, change: Dense, products: Products) -> Mask:
        """Whether γ = α + change proves m′ᵢ > 0, for the hinge loss with a free intercept.

        Each of the rows has a line of `change`, given on `among`: on the row itself, and on its
        partners, which must be free support vectors.
        """
        own, coef = among == rows[:, None], change * self.form.y[among]
        mu, moved = -(change * own).sum(axis=1) - self.alpha[rows], np.abs(change) * ~own
        unbalanced = np.abs(coef.sum(axis=1)) + roundoff(len(among)) * np.abs(coef).sum(axis=1)
        leftover = unbalanced + abs(self._dual.imbalance)  # any one partner can take this up
        spare = leftover[:, None] * BOUND_INFLATION
        down, up = self.alpha[among], (self._top - self.alpha)[among]
        able = np.where(change < 0, down, up) >= moved * BOUND_INFLATION + spare
        able &= (np.minimum(down, up) >= spare) & self.free_vectors[among] & ~own
        fits = (mu > 0) & able.any(axis=1) & (able | (moved == 0)).all(axis=1)
        step = products.norms(coef, among) + unbalanced * products.radius
        fall = self._fall(mu, step, moved.sum(axis=1) + leftover)
        return np.asarray(fits & (self.margins.low[rows] > fall))

    def _fall(self, mu: Any, step: Any, taken_up: Any) -> Vector:
        """At least m*ᵢ − m′ᵢ, if w moves by `step`, and the free α by `taken_up` in all."""
        off_margin = np.maximum(1 - self.margins.low, self.margins.high - 1)
        G = self._excess + taken_up * largest(off_margin[self.free_vectors & self.form.free])
        return np.asarray((np.square(self._distance + step) / 4 + G) / mu * BOUND_INFLATION)

    @cached_property
    def diameter(self) -> float:
        """At least ‖φ(x) − φ(v)‖ for any two rows. The RBF kernel lies in [0, 1]."""
        ratio = math.sqrt(2) if self.form.kernel.name == "rbf" else 2
        return ratio * self._dual.space.radius * (1 + roundoff(2))

    @cached_property
    def _top(self) -> Vector:
        """At most the true upper bound of α, in which C·weight is not rounded."""
        return self.form.upper * (1 - roundoff(2))

    @cached_property
    def alpha(self) -> Vector:
        alpha: Vector = np.asarray(self.certificate.candidate.alpha)
        return np.clip(alpha, 0, self._top)

    @cached_property
    def _dual(self) -> Candidate:
        return candidate_of(float_space(self.form), Solution(self.alpha, b=0.0))

    @cached_property
    def free_vectors(self) -> Mask:
        return (self.alpha > 0) & (self.alpha < self._top)

    @cached_property
    def _distance(self) -> float:
        """At least ‖w(α) − w*‖, once the rounding in Σαy = 0 is mended."""
        form, space, imbalance = self.form, self._dual.space, self._dual.imbalance
        distance = self._unmended_distance()
        if form.free:
            return distance + abs(imbalance) * (space.radius + space.centre_length)
        if form.bias:
            b = form.bias * imbalance
            apart = largest(np.abs(np.array(Enclosure(self.certificate).intercepts) - b))
            return distance + (apart + roundoff(4) * abs(b)) / math.sqrt(form.bias)
        return distance

    def _unmended_distance(self) -> float:
        """Where the certificate's w is made from its α, only the clipping lies between the two."""
        given, space = self.certificate.candidate, self._dual.space
        if given.f.w is not None or self.form.spectrum.lift:
            return Enclosure(self.certificate).w_error(self._dual)
        apart = np.abs(np.asarray(given.alpha) - self.alpha) + STORAGE_ERROR * self.alpha
        return self.certificate.radius + space.reach(apart) * BOUND_INFLATION

    @cached_property
    def _excess(self) -> float:
        """At least G for γ = α. Each term is convex in m*, so the enclosure's ends bound it."""
        form, alpha = self.form, self.alpha

        def terms(margins: Vector) -> Vector:
            slack, surplus = np.maximum(1 - margins, 0), np.maximum(margins - 1, 0)
            if form.hard:  # the optimum has no slack
                return alpha * surplus
            if form.boxed:
                return alpha * surplus + (form.cost * (1 + roundoff(4)) - alpha) * slack
            demanded = 2 * form.cost * slack
            miss = np.abs(demanded - alpha) + roundoff(4) * demanded
            return alpha * surplus + form.ridge * miss * miss / 2

        worst = np.maximum(*map(terms, self.margins))[form.active]
        return float(worst.sum()) + len(worst) * UNDERFLOW

    def _room(self) -> Vector:
        """For each row i, at most what the other free support vectors can add to yᵢΣαy."""
        y, alpha = self.form.y, self.alpha
        # A hard margin has no top. Any finite room is sound, and this is more than t needs.
        headroom = np.minimum(self._top - alpha, 2 * alpha.sum())
        room = np.zeros(len(y))
        for sign in (-1, 1):
            each = np.where(y == sign, headroom, alpha) * self.free_vectors
            room[y == sign] = (each.sum() * (1 - roundoff(len(y) + 4)) - each)[y == sign]
        return room


@dataclass(frozen=True, eq=False)
class Skips:
    influence: Influence
    above_one: Mask
    """Where every m* is proven to exceed 1, perhaps by less than a float can show."""
    fit: "FullFit"

    @property
    def form(self) -> Form:
        return self.influence.form

    @cached_property
    def outside_margin(self) -> Mask:
        """Right: m*ᵢ > 1 for every optimal b. It is not enough that αᵢ = 0.

        P₋ᵢ = P on the open set where mᵢ > 1, so the optima of P are local, hence global, optima
        of P₋ᵢ. They are both closed and open among its optima, which are connected. So there are
        no others, and m′ᵢ > 1.
        """
        return self.form.active & self.above_one

    @cached_property
    def misclassified(self) -> Mask:
        """Wrong: m*ᵢ < 0.

        Adding P(f*) ≤ P(f′) to P₋ᵢ(f′) ≤ P₋ᵢ(f*) gives Lᵢ(m*ᵢ) ≤ Lᵢ(m′ᵢ). Below 1 the loss
        falls strictly, so m′ᵢ ≤ m*ᵢ.
        """
        return self.form.active & (self.influence.margins.high < 0)

    @cached_property
    def too_light(self) -> Mask:
        """Right: m*ᵢ > αᵢS², with S² = Kᵢᵢ or the squared diameter."""
        if self.form.free and self.form.squared:  # moving an αⱼ would move its row's margin
            return np.zeros(len(self.form.y), dtype=bool)
        return self.influence.stays_right()

    @cached_property
    def spanned(self) -> Mask:
        """Right: the same with S the span, the distance to the free support vectors' affine hull.

        Only rows that nothing cheaper settles are tried.
        """
        influence, spanned = self.influence, np.zeros(len(self.form.y), dtype=bool)
        if not self.form.free or self.form.squared:
            return spanned
        hopeful = (influence.alpha > 0) & (influence.margins.low > 0) & ~self.too_light
        if not hopeful.any():
            return spanned
        self.fit.prepare()

        def measure(rows: Rows) -> None:
            spanned[rows] = influence.stays_right_by(
                rows, *self._handovers(rows), self.fit.products
            )

        batches = self.fit.batches(np.flatnonzero(hopeful))
        parallel.counted_in_threads(measure, batches, "Finding rows that need no refit")
        return spanned

    def _handovers(self, rows: Rows) -> tuple[Rows, Dense]:
        """Propose the changes of α that take 2αᵢ off each row, or what fits, and move w least."""
        form, alpha = self.form, self.influence.alpha
        among, direction = self.fit.tableau.handovers(rows)
        change = direction * form.y[among] * form.y[rows, None]
        room = np.where(change < 0, alpha[among], (form.upper - alpha)[among]) / np.abs(change)
        partners = (among != rows[:, None]) & (change != 0)
        fitting = _ROOM_USED * room.min(axis=1, where=partners, initial=np.inf)
        return among, change * np.minimum(2 * alpha[rows], fitting)[:, None]
