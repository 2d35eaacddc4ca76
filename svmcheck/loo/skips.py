"""The rows whose refit a proof makes needless.

Throughout, f* is an optimum of the whole problem P, and f′ any optimum of P₋ᵢ, which lacks row i.
Their margins are m* and m′, and Lⱼ(m) = Cⱼ·loss(m). A penalised intercept counts as one more
feature. Every proof holds for all optimal b, and reads m* only through its rigorous enclosure.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from svmcheck.arithmetic.form import Form
from svmcheck.loo.influence import Influence
from svmcheck.model.arrays import Dense, Mask, Rows
from svmcheck.runtime import parallel

_ROOM_USED = 0.99  # any share below 1 is sound; the rest is left for rounding

if TYPE_CHECKING:
    from svmcheck.loo.fit import Fit


def last_of_class(form: Form) -> Mask:
    """Wrong by rule: without the row, one class is left."""
    positives, negatives = (np.sum(form.active & (form.y == sign)) for sign in (1, -1))
    return np.asarray(form.active & (np.where(form.y > 0, positives, negatives) == 1))


@dataclass(frozen=True, eq=False)
class Skips:
    influence: Influence
    above_one: Mask
    """Where every m* is proven to exceed 1, perhaps by less than a float can show."""
    fit: "Fit"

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
        """Right: m*ᵢ > αᵢS², with S² = Kᵢᵢ or the squared diameter. `influence` has the proof."""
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
        parallel.counted_in_threads(measure, batches, "Measuring spans")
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
