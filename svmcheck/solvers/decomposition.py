"""Kernel problems too large for one matrix, solved on a working set of rows at a time.

Each round stores the Hessian of the rows that most want to move, solves for them with the others
held, and brings the breakpoints up to date in one pass. Rows that are pressed firmly against a
bound fall asleep, and are left out of the passes until the rest is optimal.

With more free rows than one matrix holds, such rounds converge only linearly. So once they slow
down, a wide round takes all the rows that want to move, by conjugate gradients.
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
from svmcheck.solvers.breakpoints import Breakpoints
from svmcheck.solvers.conjugate import conjugate_gradients
from svmcheck.solvers.floats import finished, first_coefficients, shortfall_of
from svmcheck.solvers.hessians import Gram, breakpoint_scale
from svmcheck.solvers.matrices import KernelBlocks
from svmcheck.solvers.newton import near_optimum
from svmcheck.solvers.point import Point
from svmcheck.solvers.smo import smo_while_it_pays, sweeps
from svmcheck.solvers.symmetric import Tiled, suits_rough_tiles
from svmcheck.tolerances import GRADIENT_NOISE, SMO_VIOLATION

_WAKINGS = 10  # each costs a pass over all rows
_FIRST_ROWS = 1024  # an easy problem needs no more, and a hard one loses little
_WORKING_ROWS = 3072  # from here a round's own matrix costs as much as its pass
_PER_FREE_ROW = 1.5  # the free rows, and half as many again that may join them
_PER_WILLING_ROW = 1.1  # conjugate gradients take all rows that want to move, and the next few
_OVERSIZE = 1.2  # a working set grows this much if it can then hold every row that is awake
_GAIN = 0.1  # a round that has only some of the rows cuts their violation to this share
_ROUGH_GAIN = 1e-5  # and one on values in float32 can cut it to this share
_SWEEPS = 12  # of SMO, after which it stops short of that
_ROUGH_SETBACKS = 2  # wide rounds that fall short, before float32 takes the blame
_PATIENCE = 20  # rounds in which the violations must halve, beyond those of the first sweep


def decomposed(space: Space, model: Candidate | None = None) -> Proposal | None:
    """The optimum, or where the rounds stopped gaining. It is not certified."""
    with progress.task("Rounds on a working set") as advance, parallel.one_blas_thread():
        rounds = _Rounds(space, first_coefficients(space.form, model))
        for _ in range(_WAKINGS):
            if not rounds.run(advance):
                break
            # The certificate needs this very pass, and the space keeps it.
            scores = space.scores(Function(rounds.point.c))
            rounds.state.wake(scores.values)
            if not rounds.violation() > rounds.goal + 2 * largest(scores.error):
                break
    c = rounds.point.c
    return Proposal(np.abs(c), rounds.K.weights(c)) if np.isfinite(c).all() else None


class _Rounds:
    def __init__(self, space: Space, c: Vector) -> None:
        self.form = form = space.form
        self.K = KernelBlocks(form)
        self.state = Breakpoints(form, self.K)
        self.point = self.state.point
        self.scale = breakpoint_scale(form, float(np.mean(space.lengths[form.active] ** 2)))
        self._lots, self._setbacks = np.random.default_rng(0), 0
        self.state.move(c, 0.0 if form.homogeneous else _GAIN * self.scale)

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
            sweep = int(self.point.free.sum()) // GRAM_ROWS + 1  # rounds, to see them all
            wide = wide or (idle > 0 and idle % (sweep << self._setbacks) == 0)
            rows, self.state.awake, total = self._chosen(violation, wide=wide)
            least, idle = (total, 0) if total < least / 2 else (least, idle + 1)
            if idle > _PATIENCE + len(self.form.y) // _FIRST_ROWS:
                return False
            last = len(rows) == len(self.state.awake)
            goal = self.goal if last else max(_GAIN * violation, self.goal)
            if len(rows) > GRAM_ROWS:
                last &= self._by_gradients(rows, goal)
                wide = self.point.among(rows).violation() <= 2 * max(_GAIN * violation, self.goal)
                self._setbacks += not wide
            elif not self._by_smo(rows, goal, insist=last or idle > sweep * _PATIENCE // 4):
                return False
            else:
                wide = False
            advance()
            if last:  # what is left is rounding, which at a large C exceeds the goal
                break
        return True

    def violation(self) -> float:
        return self.point.among(self.state.awake).violation()

    def _chosen(self, violation: float, *, wide: bool) -> tuple[Rows, Rows, float]:
        """The working set, the rows that stay awake, and the sum of all violations.

        Of the rows that want to move, a sample is taken and not the worst. Those are mostly
        mislabelled, and fitting them alone would undo the rest.
        """
        point = self.point.among(awake := self.state.awake)
        wish, free, worst = point.wishes(), point.free, point.worst_rows()
        willing, stays = free | (wish > 0), free | (wish > -violation)
        rank = np.where(willing, -self._lots.random(len(wish)), -wish)
        rank[worst], stays[worst] = -math.inf, True
        size, most = _sizes(int(free.sum()), int(willing.sum()), wide=wide)
        size = size if point.c.any() else _FIRST_ROWS
        total = float(wish[willing].sum())
        if stays.sum() <= min(_OVERSIZE * size, most):
            return awake[stays], awake[stays], total
        rows = np.sort(awake[np.argsort(rank)[:size]])
        return rows, np.union1d(awake[stays], rows), total

    def _by_gradients(self, rows: Rows, goal: float) -> bool:
        """A round on more rows than one matrix holds. Whether it met the goal."""
        point = self.state.among(rows, goal)
        rough = self._setbacks < _ROUGH_SETBACKS and suits_rough_tiles(self.K, len(rows))
        within_reach = max(goal, _ROUGH_GAIN * point.violation() * rough)
        met = conjugate_gradients(Tiled(self.K, rows, rough=rough), point, within_reach / 2)
        self.state.take(rows, point, within_reach, rough=rough)
        return met and within_reach == goal

    def _by_smo(self, rows: Rows, goal: float, *, insist: bool) -> bool:
        """A round on a stored matrix. False if no more rounds can help."""
        point = self.state.among(rows, goal)
        rough = not insist and self.state.blur(point.c) <= goal
        K = self.K.hessian(rows, rough=rough)
        if insist:
            met = smo_while_it_pays(K, point, goal / 2) or self._by_newton(rows, K, point)
            # A hard margin's dual may have no maximum, and with all rows nothing else is left.
            if not met and (self.form.hard or len(rows) == len(self.state.awake)):
                return False
        else:  # the other rows would undo a more thorough solution
            sweeps(K, point, goal / 2, _SWEEPS)
        self.state.take(rows, point, goal, rough=rough)
        return True

    def _by_newton(self, rows: Rows, K: Dense, point: Point) -> bool:
        """Move the point to the optimum on its rows, if that is found."""
        form, c, at_zero = self.form, point.c, point.breakpoints + K @ point.c
        part = _Part(form.problem, form, rows, at_zero, point.equalities.sums(c))
        H = Gram(part, K)
        H.scale = self.scale
        shortfall = shortfall_of(part, point.breakpoints, c)
        run = finished(H, np.abs(c) if form.hard else near_optimum(H, shortfall))
        if run.optimal:
            found = np.clip(run.alpha, 0, part.upper) * part.y
            point.breakpoints[:] -= K @ (found - c)
            c[:] = found
        return run.optimal


def _sizes(free: int, willing: int, *, wide: bool) -> tuple[int, float]:
    """The size of a working set, and the most that it may grow to."""
    if wide and GRAM_ROWS < willing <= _PER_FREE_ROW * free:
        return int(_PER_WILLING_ROW * willing), math.inf
    wanted = max(_WORKING_ROWS, int(_PER_FREE_ROW * free))
    return min(wanted, GRAM_ROWS, 2 * willing + TILE), GRAM_ROWS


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
