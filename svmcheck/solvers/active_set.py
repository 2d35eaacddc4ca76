"""A dual active-set method, written once for floats and for rationals.

In signed coefficients c = αy, the dual's gradient is the vector of breakpoints y·target − Hc, where
H is the kernel matrix with the ridge and the penalised intercept folded in. At the optimum, the
breakpoint of a row strictly inside its box is the intercept b of that row's equality. It is at
most b for a row that can only rise, and at least b for one that can only fall.

The face is a set of rows inside their box on which H is non-singular and the breakpoints are level.
The most violating row moves, and the face moves with it so as to stay level, until that row reaches
the level or some row meets a bound. A row joins the face only after a step of positive curvature,
which keeps it non-singular. Every step has positive length, so in rationals there is no cycle.
A direction with no curvature and no bound proves a hard margin infeasible.
"""

import math
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from svmcheck.arithmetic.form import Form
from svmcheck.arithmetic.rounding import largest
from svmcheck.bounds.proposal import Overlap
from svmcheck.model.arrays import Mask, Numbers, Rows
from svmcheck.solvers.equalities import Equalities, NullSpace
from svmcheck.tolerances import HOPELESS_NOISE

_DRIFT_MARGIN = 16  # a row is a combination of the face's, whose weights multiply their drift
_VISITS = 3  # other rounding errors may yet lead out of a circle


class Direction(NamedTuple):
    """A change of c on some rows."""

    c: Numbers
    image: Numbers | None = None
    """Its image, where `Hessian.image` would lose that to cancellation."""


class Hessian(ABC):
    """H in one arithmetic. It holds no state of a run, so many runs can share it."""

    form: Form
    y: Numbers
    cost: Numbers
    equalities: Equalities
    scale = 1.0
    """The size of the breakpoints, beside which their noise is judged."""

    @abstractmethod
    def image(self, rows: Rows, c: Numbers) -> Numbers:
        """What the breakpoints follow from, w or Hc, for c given on these rows."""

    @abstractmethod
    def breakpoints(self, image: Numbers, c: Numbers) -> tuple[Numbers, Any]:
        """Those of every row, and the size of their noise."""

    @abstractmethod
    def times(self, rows: Rows, c: Numbers) -> Numbers:
        """H[rows, rows]·c."""

    @abstractmethod
    def curvature(self, rows: Rows, c: Numbers) -> Any:
        """cᵀH[rows, rows]c, or 0 where it cannot be told from 0."""

    @abstractmethod
    def solve(self, face: Rows, rhs: Numbers) -> Numbers:
        """c with H[face, face]·c = rhs up to the intercepts, and Σc = 0 in each equality.

        Raises:
            numpy.linalg.LinAlgError: The face is singular.
        """

    @abstractmethod
    def independent(self, rows: Rows) -> Rows:
        """A large subset on which `solve` works."""

    def levelling(self, face: Rows, gradient: Numbers, c: Numbers, image: Numbers) -> Direction:
        """Newton's step on the face, from this c and its image."""
        return Direction(self.solve(face, gradient))

    def entering(self, rows: Rows, c: Numbers) -> tuple[Direction, Any]:
        """c, with what keeps the face level added to it, and the curvature along that.

        The face is all of these rows but the last.
        """
        if self.null_space(face := rows[:-1]).size:
            c[:-1] -= self.solve(face, self.times(rows, c)[:-1])
        return Direction(c), self.curvature(rows, c)

    def shortened(self, length: Any) -> Any:
        """The length of a step, which an arithmetic may round down."""
        return length

    def null_space(self, rows: Rows) -> NullSpace:
        return NullSpace(self.equalities, rows)


class ActiveSet:
    """One run, from any α in the box. Rows that are not enabled are held at 0."""

    def __init__(self, H: Hessian, alpha: Numbers, enabled: Mask) -> None:
        self.H, self.enabled = H, enabled
        self.alpha = np.where(enabled, alpha, 0 * alpha)
        self.optimal = self._swamped = False
        self.ray: Overlap | None = None
        self._visits: Counter[int] = Counter()
        for rows, total in zip(H.equalities.rows, H.equalities.totals, strict=True):
            self._balance(np.arange(len(alpha))[rows], total)
        support = np.flatnonzero(self.alpha)
        self.image = H.image(support, (self.alpha * H.y)[support])
        self.face = H.independent(np.flatnonzero(self._inside()))

    def steps(self) -> Iterator[None]:
        """Improve α, and yield after each step. At the end, `optimal` or `ray` is set, unless
        rounding has led the run in a circle."""
        yield from self._level()
        just_levelled = True
        while self.ray is None:
            if entering := self._most_violating(wary=not just_levelled):
                yield from self._enter(*entering)
                just_levelled = False
            elif just_levelled:
                self.optimal = True
                return
            else:  # floats drift, so the face is levelled again before the end is believed
                yield from self._level()
                just_levelled = True
                if self._is_circling():
                    return

    def _is_circling(self) -> bool:
        """The rows at each bound fix the minimum of a face, so only rounding comes back to them."""
        self._visits[place := hash(((self.alpha > 0).tobytes(), self._below_top().tobytes()))] += 1
        return self._visits[place] > _VISITS

    def run(self, budget: int | None) -> None:
        """Take at most this many steps. It also stops once rounding swamps the problem."""
        with suppress(np.linalg.LinAlgError):
            for taken, _ in enumerate(self.steps(), start=1):
                if (budget is not None and taken >= budget) or self._swamped:
                    return

    def breakpoints(self) -> tuple[Numbers, Any]:
        H, c = self.H, self.alpha * self.H.y
        breakpoints, noise = H.breakpoints(self.image, c)
        if isinstance(noise, float):
            # Without targets, what has to be resolved is about the margin, ‖w‖²/Σα.
            scale = abs(c @ breakpoints) / self.alpha.sum() if H.form.homogeneous else H.scale
            self._swamped = not noise <= HOPELESS_NOISE * scale
        return breakpoints, noise

    def _level(self) -> Iterator[None]:
        """Newton steps on the face: one lands on its minimum, and one more refines a float."""
        full_steps = 0
        while self.H.null_space(self.face).size and full_steps < 2:
            face, (breakpoints, noise) = self.face, self.breakpoints()
            gradient = self._tilt(breakpoints)
            if not (abs(gradient) > noise / 4).any():
                return
            newton = self.H.levelling(face, gradient, self.alpha * self.H.y, self.image)
            self._swamped = False  # the step may well remove the noise
            full_steps += self._step(face, newton, 1)
            yield

    def _most_violating(self, *, wary: bool) -> tuple[int, int] | None:
        """A row, and the sign of the change of c that it needs.

        The wary take no violation that the drift of the face could explain. A step led by that
        may go uphill, and the run would cycle.
        """
        H, (breakpoints, noise) = self.H, self.breakpoints()
        below, above = self._below_top() & self.enabled, self.alpha > 0
        outside = np.ones(len(breakpoints), dtype=bool)
        outside[self.face] = False
        can_rise = np.flatnonzero(np.where(H.y > 0, below, above) & outside)
        can_fall = np.flatnonzero(np.where(H.y > 0, above, below) & outside)
        # Where the face has no row to fix an intercept, the lowest that can fall stands in.
        stand_ins, on_face = {}, H.equalities.side[self.face].tolist()
        for side in range(H.equalities.count):
            if side not in on_face:
                own = can_fall[H.equalities.side[can_fall] == side]
                if len(own):
                    stand_ins[side] = int(own[np.argmin(breakpoints[own])])
                else:  # the largest ν has filled the side, so none of its rows can move
                    can_rise = can_rise[H.equalities.side[can_rise] != side]
        rows = np.concatenate([can_rise, can_fall])
        anchors = np.array([*stand_ins.values(), *self.face]) if stand_ins else self.face
        if not len(rows):
            return None
        violations = breakpoints[rows] - self._levels(breakpoints, anchors, rows)
        violations[len(can_rise) :] *= -1
        if wary and isinstance(noise, float):
            noise = max(noise, _DRIFT_MARGIN * largest(np.abs(self._tilt(breakpoints))))
        if not violations[k := int(np.argmax(violations))] > noise:
            return None
        if (side := H.equalities.side[rows[k]]) in stand_ins:
            self.face = np.append(self.face, stand_ins[side])
        return int(rows[k]), 1 if k < len(can_rise) else -1

    def _tilt(self, breakpoints: Numbers) -> Numbers:
        """How far each row of the face is from its level."""
        face = self.face
        return breakpoints[face] - (self._levels(breakpoints, face, face) if len(face) else 0)

    def _levels(self, breakpoints: Numbers, anchors: Rows, rows: Rows) -> Any:
        """For each row, the breakpoint of the first anchor in the same equality."""
        equalities = self.H.equalities
        if equalities.count < 2:
            return equalities.per_row(breakpoints[anchors[:1]])
        firsts = [np.argmax(equalities.side[anchors] == side) for side in (0, 1)]
        return equalities.per_row(breakpoints[anchors[firsts]], rows)

    def _enter(self, row: int, sign: int) -> Iterator[None]:
        """Move one row until it is level with the face or at a bound."""
        H, side = self.H, self.H.equalities.side
        while (partners := side[self.face] == side[row]).any() or not H.form.free:
            rows = np.append(self.face, row)
            direction, breakpoints = 0 * H.y[rows], self.breakpoints()[0]
            direction[-1] += sign
            slope = sign * breakpoints[row]
            if H.form.free:
                direction[anchor := np.argmax(partners)] -= sign
                slope -= sign * breakpoints[rows[anchor]]
            if not slope > 0:
                yield  # a row that cannot move costs a step too, so that a budget ends every run
                return
            level, curvature = H.entering(rows, direction)
            before = self.alpha[row]
            arrived = self._step(rows, level, slope / curvature if curvature > 0 else None)
            if isinstance(before, float) and self.alpha[row] == before == H.cost[row]:
                self.alpha[row] = math.nextafter(before, 0)  # too short a step for α, not for f
            yield
            if self.ray is not None or not self._inside()[row]:
                return
            if arrived:
                break
        self.face = np.append(self.face, row)

    def _step(self, rows: Rows, direction: Direction, wanted: Any) -> bool:
        """Go `wanted` along the direction (None is without end), or to the first bound."""
        H, alpha = self.H, self.alpha[rows]
        change = direction.c * H.y[rows]
        limited = np.flatnonzero((change < 0) | ((change > 0) & H.form.boxed))
        bounds = np.where(change[limited] < 0, 0 * alpha[limited], H.cost[rows][limited])
        room = (bounds - alpha[limited]) / change[limited]
        arrived = wanted is not None and not (room < wanted).any()
        if not arrived and not len(room):
            self.ray = Overlap(rows, change)
            return False
        length = wanted if arrived else room.min()
        reached, length = room <= length, H.shortened(length)
        alpha = alpha + length * change
        alpha[limited[reached]] = bounds[reached]
        self.alpha[rows] = alpha
        c, image = direction
        self.image = self.image + (H.image(rows, length * c) if image is None else length * image)
        self.face = self.face[self._inside()[self.face]]
        return arrived

    def _balance(self, rows: Rows, total: Any) -> None:
        """Meet one equality, by lowering the heavier class: its inside rows if they can bear it,
        and else row by row. Where the heavier side is the total, α has to rise instead."""
        excess = self.alpha[rows] @ self.H.y[rows] - total
        is_heavy, excess = self.H.y[rows] * excess > 0, abs(excess)
        heavy = rows[is_heavy & (self.alpha[rows] > 0)]
        is_inside = self._inside()[heavy]
        if excess and (held := self.alpha[heavy[is_inside]].sum()) > excess:
            self.alpha[heavy[is_inside]] *= 1 - excess / held
            return
        for row in [*heavy[is_inside], *heavy[~is_inside]]:
            taken = min(self.alpha[row], excess)
            self.alpha[row] -= taken
            if not (excess := excess - taken):
                return
        if excess and total:
            self._fill(rows[~is_heavy & self.enabled[rows]], excess)

    def _fill(self, rows: Rows, lack: Any) -> None:
        """Add to Σα row by row, from those that already have most."""
        for row in rows[np.argsort(-self.alpha[rows], kind="stable")]:
            added = min(self.H.cost[row] - self.alpha[row], lack)
            self.alpha[row] = min(self.alpha[row] + added, self.H.cost[row])
            if not (lack := lack - added):
                return

    def _below_top(self) -> Mask:
        return np.asarray(self.alpha < self.H.cost) if self.H.form.boxed else self.enabled

    def _inside(self) -> Mask:
        return np.asarray((self.alpha > 0) & self._below_top())
