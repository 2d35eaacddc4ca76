"""Kernel problems too large for one matrix, solved on a working set of rows at a time.

Each round stores the Hessian of the rows that most want to move, solves for them with the others
held, and brings the breakpoints up to date in one pass. Rows that are pressed firmly against a
bound fall asleep, and are left out of the passes until the rest is optimal.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from svmcheck.arithmetic.form import Equality, Form
from svmcheck.arithmetic.rounding import largest
from svmcheck.arithmetic.space import Function, Space
from svmcheck.arithmetic.tiles import TILE
from svmcheck.bounds.candidate import Candidate
from svmcheck.bounds.proposal import Proposal
from svmcheck.limits import GRAM_ROWS
from svmcheck.model.arrays import Dense, Rows, Vector
from svmcheck.runtime import parallel, progress
from svmcheck.solvers.conjugate import conjugate_gradients
from svmcheck.solvers.equalities import Equalities
from svmcheck.solvers.floats import finished, first_coefficients, shortfall_of, signed_box
from svmcheck.solvers.hessians import Gram, breakpoint_scale
from svmcheck.solvers.matrices import KernelBlocks
from svmcheck.solvers.newton import near_optimum
from svmcheck.solvers.point import Point
from svmcheck.solvers.smo import smo_while_it_pays
from svmcheck.solvers.symmetric import Tiled
from svmcheck.tolerances import GRADIENT_NOISE, SMO_VIOLATION

_WAKINGS = 10  # each costs a pass over all rows
_FIRST_ROWS = 1024  # an easy problem needs no more, and a hard one loses little
_WORKING_ROWS = 3072  # from here a round's own matrix costs as much as its pass
_PER_FREE_ROW = 1.5  # the free rows, and half as many again that may join them
_PER_WILLING_ROW = 1.1  # conjugate gradients take all rows that want to move, and the next few
_OVERSIZE = 1.2  # a working set grows this much if it can then hold every row that is awake
_GAIN = 0.1  # a round that has only some of the rows cuts their violation to this share
_ROUGH_GAIN = 1e-5  # and one on values in float32 can cut it to this share
_BLURS = 4  # the largest error of a rough product, over a typical one
_SLOW_SWEEPS = 1  # of the free rows that fail to halve the violations, before all are taken at once
_PATIENCE = 20  # rounds in which the violations must halve, beyond those of the first sweep


def decomposed(space: Space, model: Candidate | None = None) -> Proposal | None:
    """The optimum, or where the rounds stopped gaining. It is not certified."""
    rounds = _Rounds(space, first_coefficients(space.form, model))
    c = rounds.point.c
    with progress.task("Rounds on a working set") as advance, parallel.one_blas_thread():
        for _ in range(_WAKINGS):
            if not rounds.run(advance):
                break
            # The certificate needs this very pass, and the space keeps it.
            scores = space.scores(Function(c.copy()))
            rounds.wake(scores.values)
            if not rounds.violation() > rounds.goal + 2 * largest(scores.error):
                break
    return Proposal(np.abs(c), rounds.K.weights(c)) if np.isfinite(c).all() else None


class _Rounds:
    def __init__(self, space: Space, c: Vector) -> None:
        self.form = form = space.form
        self.K, self.awake = KernelBlocks(form), np.flatnonzero(form.active)
        self.point = Point(c, form.y * form.fixed_target, *signed_box(form), Equalities(form))
        self.scale = breakpoint_scale(form, float(np.mean(space.lengths[form.active] ** 2)))
        self._lots, self._rough_faces = np.random.default_rng(0), True
        self._anchor(0 * c)
        self._update(_GAIN * self.scale if not form.homogeneous else 0.0)

    @property
    def goal(self) -> float:
        """The violation at which to stop. Without targets, the scale of f is ‖w‖²/Σα."""
        if not self.form.homogeneous:
            return SMO_VIOLATION * self.scale
        c = self.point.c
        margin = abs(float(c @ self.point.breakpoints)) / float(np.abs(c).sum())
        return max(SMO_VIOLATION * margin, GRADIENT_NOISE * self.scale / math.sqrt(len(c)))

    def run(self, advance: progress.Advance) -> bool:
        """Make the rows that are awake optimal. False if the rounds stall first."""
        least, idle, wide = math.inf, 0, False
        while (violation := self.violation()) > self.goal:
            sweep = math.ceil(np.count_nonzero(self.point.free) / GRAM_ROWS)
            wide = wide or (idle > 0 and idle % (_SLOW_SWEEPS * max(sweep, 1)) == 0)
            rows, self.awake, total = self._chosen(violation, wide)
            least, idle = (total, 0) if total < least / 2 else (least, idle + 1)
            if idle > _PATIENCE + len(self.form.y) // _FIRST_ROWS:
                return False
            last = len(rows) == len(self.awake)
            goal = self.goal if last else max(_GAIN * violation, self.goal)
            if len(rows) > GRAM_ROWS:
                goal = max(goal, _ROUGH_GAIN * violation * self._rough_faces)
                wide = self._by_gradients(rows, goal)
                last = last and wide and goal <= self.goal
            elif self._by_smo(rows, goal, insist=last or idle > _PATIENCE // 4):
                wide = False
            else:
                return False
            advance()
            if last:  # what is left is rounding, which at a large C exceeds the goal
                break
        return True

    def wake(self, scores: Vector) -> None:
        form, c = self.form, self.point.c
        self.awake = np.flatnonzero(form.active)
        self.point.breakpoints[:] = (
            form.y * form.fixed_target - scores - form.bias * c.sum() - form.ridge * c
        )
        self._anchor(c)

    def violation(self) -> float:
        return self.point.among(self.awake).violation()

    def _chosen(self, violation: float, wide: bool) -> tuple[Rows, Rows, float]:
        """The working set, the rows that stay awake, and the sum of all violations.

        Of the rows that want to move, a sample is taken and not the worst. Those are mostly
        mislabelled, and fitting them alone would undo the rest.
        """
        point = self.point.among(self.awake)
        wish, free, worst = point.wishes(), point.free, point.worst_rows()
        willing, stays = free | (wish > 0), free | (wish > -violation)
        rank = np.where(willing, -self._lots.random(len(wish)), -wish)
        rank[worst], stays[worst] = -math.inf, True
        wanted, most = min(max(_WORKING_ROWS, _PER_FREE_ROW * free.sum()), GRAM_ROWS), GRAM_ROWS
        if wide and GRAM_ROWS < willing.sum() <= _PER_FREE_ROW * free.sum():
            wanted, most = _PER_WILLING_ROW * willing.sum(), len(wish)
        size = min(wanted, 2 * willing.sum() + TILE)
        size = size if point.c.any() else _FIRST_ROWS
        total = float(wish[willing].sum())
        if stays.sum() <= min(_OVERSIZE * size, most):
            return self.awake[stays], self.awake[stays], total
        rows = np.sort(self.awake[np.argsort(rank)[: int(size)]])
        return rows, np.union1d(self.awake[stays], rows), total

    def _by_gradients(self, rows: Rows, goal: float) -> bool:
        """A round on more rows than one matrix holds. Whether it met its goal."""
        self._update(goal)
        point, rough = self.point.among(rows), self._rough_faces
        before = point.violation()
        met = conjugate_gradients(Tiled(self.K, rows, rough=rough), point, goal / 2)
        self.point.c[rows] = point.c
        self._update(goal)
        if met and not self.point.among(rows).violation() < max(_GAIN * before, 2 * goal):
            self._rough_faces = False  # their rounding has misled it
        return met

    def _by_smo(self, rows: Rows, goal: float, *, insist: bool) -> bool:
        """A round on a stored matrix. False if no more rounds can help."""
        self._update(goal)
        point = self.point.among(rows)
        rough = not insist and bool(point.c.any()) and self._blur(point.c) <= goal
        K = self.K.hessian(rows, rough=rough)
        met = smo_while_it_pays(K, point, goal / 2)
        c = point.c if met or not insist else self._by_newton(rows, K, point)
        if c is not None:
            self.point.c[rows] = c
            self._update(goal)
        return c is not None

    def _by_newton(self, rows: Rows, K: Dense, point: Point) -> Vector | None:
        form, c, breakpoints = self.form, point.c, point.breakpoints
        part = _Part(form.problem, form, rows, breakpoints + K @ c, point.equalities.sums(c))
        H = Gram(part, K)
        H.scale = self.scale
        shortfall = shortfall_of(part, breakpoints, c)
        run = finished(H, np.abs(c) if form.hard else near_optimum(H, shortfall))
        if run.optimal:
            return np.asarray(np.clip(run.alpha, 0, part.upper) * part.y)
        # A hard margin's dual may have no maximum, and with all rows there is nothing else to try.
        return None if form.hard or len(rows) == len(self.awake) else c

    def _update(self, goal: float) -> None:
        """Bring the breakpoints that are awake up to date, as precisely as this goal needs."""
        c, breakpoints, rows = self.point.c, self.point.breakpoints, self.awake
        rough = self._blur(c - self._precise_c) <= goal
        if not rough:
            breakpoints[rows], self._known_c = self._precise_breakpoints[rows], self._precise_c
        if (change := c - self._known_c).any():
            breakpoints[rows] -= self.K.times(rows, change, rough=rough)
            breakpoints[rows] -= (self.form.ridge * change)[rows]
        self._known_c = c.copy()
        if not rough:
            self._anchor(c)

    def _anchor(self, c: Vector) -> None:
        """Remember that the breakpoints are those of this c, in full precision."""
        self._precise_c = self._known_c = c.copy()
        self._precise_breakpoints = self.point.breakpoints.copy()

    def _blur(self, c: Vector) -> float:
        """How far rough kernel values may move Kc. Their errors add up like a random walk."""
        return _BLURS * self.K.rough_error * float(np.linalg.norm(c)) if c.any() else math.inf


@dataclass(frozen=True, eq=False)
class _Part(Form):
    """The problem on some rows. What the others add to f and to Σc is in its targets and totals."""

    whole: Form
    rows: Rows
    breakpoints_at_zero: Vector
    totals: Vector

    @cached_property
    def y(self) -> Vector:
        return self.whole.y[self.rows]

    @cached_property
    def weights(self) -> Vector:
        return self.whole.weights[self.rows]

    @cached_property
    def fixed_target(self) -> Vector:
        return self.y * self.breakpoints_at_zero

    @cached_property
    def equalities(self) -> tuple[Equality, ...]:
        masks = (np.full(len(self.y), True),) if len(self.totals) < 2 else (self.y > 0, self.y < 0)
        return tuple(map(Equality, masks, self.totals.tolist()))
