"""The equalities of the dual, Σc = total, each of which has an intercept as its multiplier.

There is none without a free intercept, one over all rows with it, and in the ν problems one for
each side, y = +1 and y = −1. Numbers may be floats or rationals.
"""

import math
from collections.abc import Callable, Sequence
from copy import copy
from typing import Any

import numpy as np

from svmcheck.arithmetic.form import Form
from svmcheck.bounds.objective import best_levels
from svmcheck.model.arrays import Mask, Numbers, Rows, Vector

ALL = slice(None)


class Equalities:
    def __init__(self, form: Form, totals: Sequence[Any] | None = None) -> None:
        self.rows = [rows for rows, _ in form.equalities]
        self.totals = np.array(
            [total for _, total in form.equalities] if totals is None else totals
        )
        self.count = len(self.rows)
        self.side = np.zeros(len(form.y), dtype=np.int8)
        """The equality that each row is in."""
        for side, rows in enumerate(self.rows):
            self.side[rows] = side

    def among(self, rows: Rows) -> "Equalities":
        """The same, for vectors that are given on these rows alone."""
        part = copy(self)
        part.side = self.side[rows]
        part.rows = [part.side == side for side in range(self.count)]
        return part

    def sums(self, c: Vector, rows: Rows | slice = ALL) -> Vector:
        """Σc in each equality, for c given on these rows."""
        if self.count < 2:
            return np.full(self.count, c.sum())
        return np.bincount(self.side[rows], c, self.count).astype(float)

    def per_row(self, b: Numbers, rows: Rows | slice = ALL) -> Any:
        """Each row's own intercept. It is a scalar where they all share one."""
        return b[self.side[rows]] if self.count > 1 else b[0] if self.count else 0

    def bordered(
        self, rows: Rows, inverse: Callable[[Vector], Vector]
    ) -> Callable[[Vector, Vector], tuple[Vector, Vector]]:
        """From v ↦ M⁻¹v on these rows, (M⁻¹v, totals) ↦ (c, b) with Mc + b = v and Σc = totals.

        M⁻¹v may be followed by more entries that are linear in v, and then c is too.
        """
        along_b = np.array([inverse(1.0 * (self.side[rows] == k)) for k in range(self.count)])
        schur = np.array([self.sums(column[: len(rows)], rows) for column in along_b])

        def solve(c: Vector, totals: Vector) -> tuple[Vector, Vector]:
            if not self.count:
                return c, totals
            excess = self.sums(c[: len(rows)], rows) - totals
            b = np.asarray(np.linalg.solve(schur, excess), dtype=float)
            return c - b @ along_b, b

        return solve


class NullSpace:
    """A basis of the changes of c on some rows that keep every equality.

    The first row of each equality is its anchor. Each other row moves against its own anchor.
    """

    def __init__(self, equalities: Equalities, rows: Rows) -> None:
        self._rows, count = rows, min(equalities.count, len(rows))
        self.others: Rows | slice = slice(count, None)
        self._partners: Rows | slice = slice(count)
        self._anchors = list(range(count))
        if count > 1:
            is_second = equalities.side[rows] != equalities.side[rows[0]]
            second = int(np.argmax(is_second))
            self._anchors = sorted({0, second})
            self.others = np.delete(np.arange(len(rows)), self._anchors)
            self._partners = second * is_second[self.others]
        self.size = len(rows) - len(self._anchors)

    def reduce(self, A: Numbers) -> Numbers:
        """NᵀA, where the columns of N are the basis."""
        return A[self.others] - A[self._partners] if self._anchors else A

    def reduce_square(self, H: Numbers) -> Numbers:
        """NᵀHN."""
        H = self.reduce(H)
        return H[:, self.others] - H[:, self._partners] if self._anchors else H

    def expand(self, coordinates: Numbers) -> Numbers:
        """N·coordinates."""
        c = np.zeros(len(self._rows), dtype=coordinates.dtype)
        c[self.others] = coordinates
        for anchor in self._anchors:
            own = ALL if len(self._anchors) == 1 else self._partners == anchor
            c[anchor] = -coordinates[own].sum()
        return c

    def rows_of(self, picked: Rows) -> Rows:
        """The anchors, and the rows of these basis vectors."""
        return np.append(self._rows[self._anchors], self._rows[self.others][picked])


def nu_intercepts(
    form: Form, breakpoints: Numbers, positive: Mask, cost: Numbers, mass: Any, tie: float = 0
) -> tuple[Any, Any, Any]:
    """The least and the greatest optimal b of a ν problem, and its margin ρ, which is −ε.

    The sides' intercepts are b − ρ and b + ρ. The ρ is the middle of its interval, or the finite
    end of it. ν-SVC is normalised by that ρ, so its b are those that are optimal together with it.
    """
    low_up, high_up = best_levels(breakpoints[positive], cost[positive], mass / 2, tie)
    low_down, high_down = best_levels(-breakpoints[~positive], cost[~positive], mass / 2, tie)
    if any(isinstance(low, float) and math.isinf(low) for low in (low_up, low_down)):
        low_up, low_down = high_up, high_down
    rho = -(low_up + high_up + low_down + high_down) / 4
    if form.mirrored:
        return (low_up - high_down) / 2, (high_up - low_down) / 2, rho
    return max(low_up + rho, -high_down - rho), min(high_up + rho, -low_down - rho), rho
