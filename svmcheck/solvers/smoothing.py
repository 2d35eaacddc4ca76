"""Newton's method on a hinge whose corner is rounded off, and sharpened stage by stage.

With a corner of width h, a row's multiplier is a function of its shortfall r:

    α(r) = clip(r/ρ, 0, upper),   ρ = ridge + h/cost.

The primal is then piecewise quadratic, and a Newton step factors only the rows in the corner,
which become few as h falls (Madsen and Nielsen, 1993). The squared hinge needs no corner. Sharp
corners make for short steps, so this stops early, having shown which rows are near their margin.
"""

import math
from collections.abc import Callable

import numpy as np

from svmcheck.arithmetic.rounding import dot
from svmcheck.model.arrays import Vector
from svmcheck.runtime import progress
from svmcheck.solvers.hessians import FloatHessian

_MAX_STEPS = 30  # about the cost of an interior-point run on all rows
_SHARPENING = 0.2  # of h, at each stage
_COLD_CORNER = 2.0  # of the targets: at f = 0 every row is in the middle of it
_WARM_CORNER = 0.2  # of the targets: wide enough to hold the errors of most failed models
_SETTLED = 0.15  # a stage ends once a step moves fewer than this share of the corner's rows
_WORTHWHILE = 0.6  # a stage must shrink the corner to this share, or the next is not tried
_SHARP = 0.02  # of the scores' deviation: the mean shortfall in a corner that is sharp enough
_SECANTS = 8
_SLOPE_DROP = 10  # a line search ends once the slope has fallen by this factor


class Smoothed:
    """The point (c, b) with its scores s = Kc, and the rows in the `corner` and `past` it."""

    def __init__(self, H: FloatHessian, cost: Vector, shortfall: Vector | None = None) -> None:
        """A model's shortfalls say where the rows are to begin with. Otherwise all are in it."""
        form, n = H.form, len(H.y)
        width = _COLD_CORNER if shortfall is None else _WARM_CORNER
        self.H, self.h = H, 0.0 if form.squared else width * H.scale
        self.cost, self.upper = cost, cost if form.boxed else form.upper
        self.past, self.corner = np.zeros(n, dtype=bool), cost > 0
        self._fixed_image = H.image(np.arange(0), np.zeros(0))
        self.c, self.s, self.b = np.zeros(n), np.zeros(n), 0.0
        self.exact = False
        """Whether c is the optimum for this h."""
        if shortfall is not None:
            self._regroup(shortfall * self._stiffness)
            self.c, self.s, self.b = self._newton_point()
            self._regroup(self.shortfall * self._stiffness)

    @property
    def shortfall(self) -> Vector:
        return self.H.form.target - self.H.y * (self.s + self.b)

    @property
    def _stiffness(self) -> Vector:
        """1/ρ, and 0 on rows that take no part."""
        return 2 * self.cost if self.H.form.squared else self.cost / self.h

    def run(self, few: int) -> None:
        """Sharpen until only this few rows are in the corner, or it no longer pays."""
        before = math.inf
        with progress.task("Newton steps") as advance:
            for _ in range(_MAX_STEPS):
                full, moved = self._step()
                advance()
                size, self.exact = int(np.count_nonzero(self.corner)), full and not moved
                if self.h and full and moved <= _SETTLED * size:
                    if size <= few or (size > _WORTHWHILE * before and self._is_sharp()):
                        return
                    self.h, before = self.h * _SHARPENING, size
                elif self.exact or not size:
                    return

    def _is_sharp(self) -> bool:
        """Whether the rows in the corner are near their margin, on the scale of f."""
        return bool(self.shortfall[self.corner].mean() <= _SHARP * self.s.std())

    def _step(self) -> tuple[bool, int]:
        """Whether most of Newton's step was taken, and how many rows changed their place."""
        form, stiffness = self.H.form, self._stiffness
        c, s, b = self._newton_point()
        dc, ds, db = c - self.c, s - self.s, b - self.b
        dr = self.H.y * (ds + db)
        constant, curvature = dot(dc, self.s) + form.total * db, dot(dc, ds)
        pull, dpull = self.shortfall * stiffness, dr * stiffness

        def slope(t: float) -> float:
            """Of the primal objective, along the step."""
            return constant + t * curvature - dot(np.clip(pull - t * dpull, 0, self.upper), dr)

        t = _root(slope)
        self.c, self.s, self.b = self.c + t * dc, self.s + t * ds, self.b + t * db
        return t > 1 - _SETTLED, self._regroup(pull - t * dpull)

    def _newton_point(self) -> tuple[Vector, Vector, float]:
        """The optimum, if every row stayed in its place."""
        H, form, face = self.H, self.H.form, np.flatnonzero(self.corner)
        c, b = H.y * self.cost * self.past, self.b
        if len(face):
            inverse = H.shifted_inverse(face, 1 / self._stiffness[face] - form.ridge[face])
            free = inverse(H.y[face] * form.target[face] - H.scores(self._fixed_image, c, face))
            if form.free:
                along_b = inverse(np.ones(len(face)))
                b = (free.sum() + c.sum() - H.total) / along_b.sum()
                free -= b * along_b
            c[face] = free
        return c, H.scores(self._fixed_image + H.image(face, c[face]), c), b

    def _regroup(self, pull: Vector) -> int:
        H = self.H
        past = (pull >= self.upper) & (pull > 0)
        corner = (pull > 0) & ~past
        rows = np.flatnonzero(past != self.past)
        change = np.where(past[rows], 1, -1) * H.y[rows] * self.cost[rows]
        self._fixed_image = self._fixed_image + H.image(rows, change)
        moved = np.count_nonzero((past != self.past) | (corner != self.corner))
        self.past, self.corner = past, corner
        return int(moved)


def _root(slope: Callable[[float], float]) -> float:
    """Near where a rising slope crosses 0, in (0, 1], by the Illinois method."""
    ends, values = [0.0, 1.0], [slope(0.0), slope(1.0)]
    if not values[0] < 0 < values[1]:
        return 1.0
    enough, t, last = -values[0] / _SLOPE_DROP, 1.0, None
    for _ in range(_SECANTS):
        t = (ends[0] * values[1] - ends[1] * values[0]) / (values[1] - values[0])
        if abs(value := slope(t)) <= enough:
            break
        side = int(value > 0)
        ends[side], values[side] = t, value
        if side == last:
            values[1 - side] /= 2
        last = side
    return t
