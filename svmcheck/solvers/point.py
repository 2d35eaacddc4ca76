"""Where a kernel solver stands on some rows, in the notation of `active_set`."""

import math
from dataclasses import dataclass, replace

import numpy as np

from svmcheck.model.arrays import Mask, Rows, Vector
from svmcheck.solvers.equalities import Equalities


@dataclass(frozen=True, eq=False)
class Point:
    """A feasible c with its breakpoints, which solvers change in place, and its constraints."""

    c: Vector
    breakpoints: Vector
    low: Vector
    high: Vector
    equalities: Equalities

    def among(self, rows: Rows) -> "Point":
        """A copy of these rows."""
        vectors = self.c[rows], self.breakpoints[rows], self.low[rows], self.high[rows]
        return Point(*vectors, self.equalities.among(rows))

    def copy(self) -> "Point":
        return replace(self, c=self.c.copy(), breakpoints=self.breakpoints.copy())

    @property
    def free(self) -> Mask:
        return (self.low < self.c) & (self.c < self.high)

    def sides(self) -> list[Rows]:
        """The rows of each equality that has any, or else all rows."""
        side = self.equalities.side
        return [own for k in (0, 1) if len(own := np.flatnonzero(side == k))]

    def violation(self) -> float:
        """The steepest slope of the dual along a row, or along a pair in one equality."""
        rising, falling = self._slopes()
        if not self.equalities.count:
            return float(np.maximum(rising, falling).max())
        return max(float(rising[own].max() + falling[own].max()) for own in self.sides())

    def worst_rows(self) -> Rows:
        """Those that show the violation. A working set that has them is sure to gain."""
        slopes = self._slopes()
        return np.array([own[slope[own].argmax()] for own in self.sides() for slope in slopes])

    def wishes(self) -> Vector:
        """How steeply each row would gain by moving, with intercepts at the free rows' level."""
        (rising, falling), free, level = self._slopes(), self.free, np.zeros(len(self.c))
        for own in self.sides() if self.equalities.count else ():
            ends = np.array([rising[own].max(), -falling[own].max()])
            between = rising[own][free[own]] if free[own].any() else ends[np.isfinite(ends)]
            level[own] = np.median(between) if len(between) else 0.0
        return np.maximum(rising - level, falling + level)

    def _slopes(self) -> tuple[Vector, Vector]:
        """The slope of the dual as each row rises, and as it falls; −∞ where it cannot."""
        return (
            np.where(self.c < self.high, self.breakpoints, -math.inf),
            np.where(self.c > self.low, -self.breakpoints, -math.inf),
        )
