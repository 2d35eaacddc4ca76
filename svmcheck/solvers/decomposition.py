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
from svmcheck.model.arrays import Rows, Vector
from svmcheck.runtime import parallel, progress
from svmcheck.solvers.equalities import Equalities
from svmcheck.solvers.floats import finished, first_coefficients, shortfall_of, signed_box
from svmcheck.solvers.hessians import Gram, breakpoint_scale
from svmcheck.solvers.matrices import KernelBlocks
from svmcheck.solvers.newton import near_optimum
from svmcheck.solvers.smo import smo_while_it_pays
from svmcheck.tolerances import GRADIENT_NOISE, SMO_VIOLATION

_WAKINGS = 10  # each costs a pass over all rows
_FIRST_ROWS = 1024  # an easy problem needs no more, and a hard one loses little
_WORKING_ROWS = 3072  # from here a round's own matrix costs as much as its pass
_PER_FREE_ROW = 1.5  # the free rows, and half as many again that may join them
_OVERSIZE = 1.2  # a working set grows this much if it can then hold every row that is awake
_GAIN = 0.1  # a round that has only some of the rows cuts their violation to this share
_PATIENCE = 20  # rounds in which the violations must halve, beyond those of the first sweep


def decomposed(space: Space, model: Candidate | None = None) -> Proposal | None:
    """The optimum, or where the rounds stopped gaining. It is not certified."""
    rounds = _Rounds(space, first_coefficients(space.form, model))
    with progress.task("Rounds on a working set") as advance, parallel.one_blas_thread():
        for _ in range(_WAKINGS):
            if not rounds.run(advance):
                break
            # The certificate needs this very pass, and the space keeps it.
            scores = space.scores(Function(rounds.c))
            rounds.wake(scores.values)
            if not rounds.violation() > rounds.goal + 2 * largest(scores.error):
                break
    c = rounds.c
    return Proposal(np.abs(c), rounds.K.weights(c)) if np.isfinite(c).all() else None


class _Rounds:
    def __init__(self, space: Space, c: Vector) -> None:
        form = space.form
        self.form, self.K, self.c, self.equalities = form, KernelBlocks(form), c, Equalities(form)
        self.low, self.high = signed_box(form)
        self.scale = breakpoint_scale(form, float(np.mean(space.lengths[form.active] ** 2)))
        self.awake, self.breakpoints = np.flatnonzero(form.active), form.y * form.fixed_target
        self._move(np.arange(len(c)), c)
        self._lots = np.random.default_rng(0)

    @property
    def goal(self) -> float:
        """The violation at which to stop. Without targets, the scale of f is ‖w‖²/Σα."""
        if not self.form.homogeneous:
            return SMO_VIOLATION * self.scale
        margin = abs(float(self.c @ self.breakpoints)) / float(np.abs(self.c).sum())
        return max(SMO_VIOLATION * margin, GRADIENT_NOISE * self.scale / math.sqrt(len(self.c)))

    def run(self, advance: progress.Advance) -> bool:
        """Make the rows that are awake optimal. False if the rounds stall first."""
        least, idle = math.inf, 0
        while (violation := self.violation()) > self.goal:
            rows, self.awake, total = self._chosen(violation)
            least, idle = (total, 0) if total < least / 2 else (least, idle + 1)
            if idle > _PATIENCE + len(self.c) // _FIRST_ROWS:
                return False
            last = len(rows) == len(self.awake)
            goal = self.goal if last else max(_GAIN * violation, self.goal)
            c = self._solved(rows, goal, insist=last or idle > _PATIENCE // 4)
            if c is None:
                return False
            self._move(rows, c - self.c[rows])
            self.c[rows] = c
            advance()
            if last:  # what is left is rounding, which at a large C exceeds the goal
                break
        return True

    def wake(self, scores: Vector) -> None:
        form, c = self.form, self.c
        self.awake = np.flatnonzero(form.active)
        self.breakpoints = (
            form.y * form.fixed_target - scores - form.bias * c.sum() - form.ridge * c
        )

    def violation(self) -> float:
        rising, falling = self._wishes()
        if not self.form.free:
            return float(max(rising.max(), falling.max()))
        return max(float(rising[own].max() + falling[own].max()) for own in self._sides())

    def _sides(self) -> list[Rows]:
        """The places, among the rows that are awake, of each equality's rows."""
        side = self.equalities.side[self.awake]
        return [np.flatnonzero(side == k) for k in range(max(self.equalities.count, 1))]

    def _wishes(self) -> tuple[Vector, Vector]:
        """The slope of the dual as each row rises, and as it falls; −∞ where it cannot."""
        rows = self.awake
        breakpoints, c = self.breakpoints[rows], self.c[rows]
        return (
            np.where(c < self.high[rows], breakpoints, -math.inf),
            np.where(c > self.low[rows], -breakpoints, -math.inf),
        )

    def _chosen(self, violation: float) -> tuple[Rows, Rows, float]:
        """The working set, the rows that stay awake, and the sum of all violations.

        Of the rows that want to move, a sample is taken and not the worst. Those are mostly
        mislabelled, and fitting them alone would undo the rest.
        """
        rising, falling = self._wishes()
        free = np.isfinite(rising + falling)
        level, worst = np.zeros(len(free)), []  # each worst pair is sure to gain
        for own in self._sides():
            worst += [own[rising[own].argmax()], own[falling[own].argmax()]]
            ends = np.array([rising[own].max(), -falling[own].max()])
            between = rising[own][free[own]] if free[own].any() else ends[np.isfinite(ends)]
            level[own] = np.median(between) * self.form.free
        wish = np.maximum(rising - level, falling + level)
        willing, stays = free | (wish > 0), free | (wish > -violation)
        rank = np.where(willing, -self._lots.random(len(wish)), -wish)
        rank[worst], stays[worst] = -math.inf, True
        wanted = max(_WORKING_ROWS, _PER_FREE_ROW * free.sum())
        size = min(wanted, GRAM_ROWS, 2 * willing.sum() + TILE)
        size = size if self.c.any() else _FIRST_ROWS
        total = float(wish[willing].sum())
        if stays.sum() <= min(_OVERSIZE * size, GRAM_ROWS):
            return self.awake[stays], self.awake[stays], total
        rows = np.sort(self.awake[np.argsort(rank)[: int(size)]])
        return rows, np.union1d(self.awake[stays], rows), total

    def _solved(self, rows: Rows, goal: float, *, insist: bool) -> Vector | None:
        """By SMO. Where that is too slow and its gain is not enough, by Newton's method."""
        form, c, breakpoints = self.form, self.c[rows], self.breakpoints[rows]
        K = self.K.hessian(rows)
        box = self.low[rows], self.high[rows]
        if smo_while_it_pays(K, breakpoints, c, box, self.equalities.count, goal / 2) or not insist:
            return c
        part = _Part(form.problem, form, rows, breakpoints + K @ c, self.equalities.sums(c, rows))
        H = Gram(part, K)
        H.scale = self.scale
        shortfall = shortfall_of(part, breakpoints, c)
        run = finished(H, np.abs(c) if form.hard else near_optimum(H, shortfall))
        if run.optimal:
            return np.asarray(np.clip(run.alpha, 0, part.upper) * part.y)
        # A hard margin's dual may have no maximum, and with all rows there is nothing else to try.
        return None if form.hard or len(rows) == len(self.awake) else c

    def _move(self, rows: Rows, change: Vector) -> None:
        moved = np.flatnonzero(change)
        self.breakpoints[self.awake] -= self.K.times(self.awake, rows[moved], change[moved])
        self.breakpoints[rows] -= self.form.ridge[rows] * change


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
