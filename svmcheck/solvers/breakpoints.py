"""The breakpoints of a point whose kernel matrix is not stored, kept up to date as it moves.

While the goal is far, the kernel values of an update are rough. What that has blurred is made good
by one precise update from the last point whose breakpoints were precise, the anchor.
"""

import math

import numpy as np

from svmcheck.arithmetic.form import Form
from svmcheck.model.arrays import Rows, Vector
from svmcheck.solvers.equalities import Equalities
from svmcheck.solvers.floats import signed_box
from svmcheck.solvers.matrices import KernelBlocks
from svmcheck.solvers.point import Point

_BLURS = 4  # the largest error of a rough product, over a typical one


class Breakpoints:
    """Only those of the rows that are `awake` follow the point. Rows may be taken from these."""

    def __init__(self, form: Form, K: KernelBlocks) -> None:
        self._form, self._K, zeros = form, K, np.zeros(len(form.y))
        self.point = Point(zeros, zeros.copy(), *signed_box(form), Equalities(form))
        self.wake(zeros)

    def wake(self, scores: Vector) -> None:
        """Wake all rows, given the precise scores of the point."""
        form, c = self._form, self.point.c
        self.awake = np.flatnonzero(form.active)
        self.point.breakpoints[:] = (
            form.y * form.fixed_target - scores - form.bias * c.sum() - form.ridge * c
        )
        self._drop_anchor()

    def blur(self, c: Vector) -> float:
        """How far rough kernel values may move Kc. Their errors add up like a random walk."""
        return _BLURS * self._K.rough_error * float(np.linalg.norm(c)) if c.any() else math.inf

    def move(self, c: Vector, goal: float) -> None:
        """Go to c, with breakpoints as precise as this goal needs."""
        self._move(c, self.awake, rough=self._may_blur(c, goal))

    def among(self, rows: Rows, goal: float) -> Point:
        """A copy of the point on some rows that are awake, precise enough for this goal."""
        self.move(self.point.c.copy(), goal)
        return self.point.among(rows)

    def take(self, rows: Rows, part: Point, goal: float, *, rough: bool) -> None:
        """Go to where that copy has got. Its own breakpoints are used if they are good enough."""
        c = self.point.c.copy()
        c[rows] = part.c
        may_blur = self._may_blur(c, goal)
        if may_blur or not (rough or self._blurred):
            self.point.breakpoints[rows] = part.breakpoints
            self._move(c, np.setdiff1d(self.awake, rows, assume_unique=True), rough=may_blur)
        else:
            self._move(c, self.awake, rough=False)

    def _may_blur(self, c: Vector, goal: float) -> bool:
        return self.blur(c - self._anchor_c) <= goal

    def _move(self, c: Vector, rows: Rows, *, rough: bool) -> None:
        point = self.point
        if not rough:
            point.c[:], point.breakpoints[rows] = self._anchor_c, self._anchor_breakpoints[rows]
        if (change := c - point.c).any() and len(rows):
            point.breakpoints[rows] -= self._K.times(rows, change, rough=rough)
            point.breakpoints[rows] -= (self._form.ridge * change)[rows]
        point.c[:], self._blurred = c, True
        if not rough:
            self._drop_anchor()

    def _drop_anchor(self) -> None:
        self._anchor_c, self._blurred = self.point.c.copy(), False
        self._anchor_breakpoints: Vector = self.point.breakpoints.copy()
