"""How a function agrees with the best one known, row by row.

The objective and ‖w‖ can both miss what a user would see at once: ‖w‖ hardly sees a feature of a
large scale, at a tiny C neither does the objective, and one wild target can swamp it.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from svmcheck.arithmetic.rounding import Interval, largest
from svmcheck.bounds.candidate import Candidate
from svmcheck.bounds.certificate import Certificate
from svmcheck.model.arrays import Mask, Vector
from svmcheck.tolerances import NOISE_UNIT, REORDERING


@dataclass(frozen=True, eq=False)
class Agreement:
    candidate: Candidate
    certificate: Certificate
    tol: float

    @cached_property
    def displaced(self) -> bool:
        """Whether a regression's predictions are shifted, where w has to do the work of b."""
        own, best = self.candidate, self.certificate.candidate
        if own.form.free or not own.form.mirrored:
            return False
        rows = own.form.taking_part
        shift = float(np.mean((own.scores.values - best.scores.values)[rows]))
        return abs(shift) > self._share * max(self._deviations(rows)[1], best.unit)

    @cached_property
    def reordered(self) -> bool:
        """Whether a classifier ranks the rows quite differently, whatever the rounding."""
        own, best = self.candidate, self.certificate.candidate
        return not self._in_order(-(self._rounding + own.blur[0] + best.blur[0]))

    @property
    def in_order(self) -> bool:
        """Whether it ranks the rows alike, whatever the rounding."""
        return self._in_order(self._rounding)

    @property
    def provably_in_order(self) -> bool:
        """Whether it ranks the rows as every optimum does that the certificate allows."""
        return self._in_order(2 * self._score_error)  # both deviations are in doubt

    @property
    def distance(self) -> Interval:
        """Contains the deviation of f − f* over the rows, relative to that of f* or to the unit."""
        rows = self.candidate.form.taking_part
        apart, size = self._deviations(rows)
        error = math.sqrt(np.mean(self._score_error[rows] ** 2))
        size = max(size, self.certificate.candidate.unit)
        return Interval(max(apart - error, 0.0) / size, (apart + error) / size)

    @property
    def _score_error(self) -> Vector:
        """Of f − f* on each row, where the certificate's function stands for f*."""
        return self._rounding + self.certificate.radius * self.candidate.space.lengths

    @property
    def _rounding(self) -> Vector:
        return self.candidate.error + self.certificate.candidate.error

    def _deviations(self, rows: Mask | slice) -> tuple[float, float]:
        """Of f − f* and of f* over these rows."""
        ours, theirs = (c.scores.values[rows] for c in (self.candidate, self.certificate.candidate))
        return float(np.std(ours - theirs)), float(np.std(theirs))

    def _in_order(self, error: Vector) -> bool:
        """Whether the deviation of f − f*, with this error added, is small beside that of f*."""
        best = self.certificate.candidate.scores.values
        for rows in self._ranked:
            apart, size = self._deviations(rows)
            size = max(size, NOISE_UNIT * largest(np.abs(best[rows])))  # a level f* ranks nothing
            if not apart + error[rows].max() <= self._share * size:
                return False
        return True

    @property
    def _share(self) -> float:
        """How far f may be from f*, beside the deviation of f*."""
        return max(math.sqrt(self.tol), REORDERING)

    @property
    def _ranked(self) -> list[Mask | slice]:
        """A classifier's rows; and its support vectors alone, which no far row outweighs."""
        form, alpha = self.candidate.form, self.certificate.candidate.alpha
        if not form.classifies:
            return []
        if form.free and alpha is not None and (supports := form.active & (alpha > 0)).any():
            return [form.taking_part, supports]
        return [form.taking_part]
