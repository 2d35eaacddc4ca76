"""A dual active-set method, written once for floats and for rationals.

In signed coefficients c = αy, the dual's gradient is the vector of breakpoints ρ = y·target − Hc, where
H is the kernel matrix with the ridge and the penalised intercept folded in. At the optimum all
rows strictly inside their box share one breakpoint, b; a row that can rise has ρ ≤ b, and one that can
fall has ρ ≥ b.

The face is a set of rows inside their box on which H is non-singular and ρ is level. The most
violating row moves, and the face moves with it so as to stay level, until that row's breakpoint reaches
the level or some row meets a bound. A row joins the face only after a step of positive curvature,
which keeps it non-singular. Every step has positive length, so in rationals there is no cycle.
A direction with no curvature and no bound proves a hard margin infeasible.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np

from svmcheck.arithmetic.form import Form
from svmcheck.bounds.proposal import Overlap
from svmcheck.model.arrays import Mask, Numbers, Rows
from svmcheck.tolerances import HOPELESS_NOISE


class Hessian(ABC):
    """H in one arithmetic. It holds no state of a run, so many runs can share it."""

    form: Form
    y: Numbers
    cost: Numbers
    total: Any
    scale = 1.0
    """The size of the breakpoints, beside which their noise is judged."""

    @abstractmethod
    def image(self, rows: Rows, c: Numbers) -> Numbers:
        """Something linear in c, given on these rows, from which the breakpoints follow: w, or Hc."""

    @abstractmethod
    def breakpoints(self, image: Numbers, c: Numbers) -> tuple[Numbers, Any]:
        """ρ on every row, and the size of its noise."""

    @abstractmethod
    def times(self, rows: Rows, c: Numbers) -> Numbers:
        """H[rows, rows]·c."""

    @abstractmethod
    def curvature(self, rows: Rows, c: Numbers) -> Any:
        """cᵀH[rows, rows]c, or 0 where it cannot be told from 0."""

    @abstractmethod
    def solve(self, face: Rows, rhs: Numbers) -> Numbers:
        """c with H[face, face]·c = rhs. With a free intercept: up to a constant, and with Σc = 0.

        Raises:
            numpy.linalg.LinAlgError: The face is singular.
        """

    @abstractmethod
    def independent(self, rows: Rows) -> Rows:
        """A large subset on which `solve` works."""


class ActiveSet:
    """One run, from any α in the box. Rows that are not enabled are held at 0."""

    def __init__(self, H: Hessian, alpha: Numbers, enabled: Mask) -> None:
        self.H, self.enabled = H, enabled
        self.alpha = np.where(enabled, alpha, 0 * alpha)
        self.optimal = self._swamped = False
        self.ray: Overlap | None = None
        if H.form.free:
            self._balance()
        support = np.flatnonzero(self.alpha)
        self.image = H.image(support, (self.alpha * H.y)[support])
        self.face = H.independent(np.flatnonzero(self._inside()))

    def steps(self) -> Iterator[None]:
        """Improve α, and yield after each step. At the end, `optimal` or `ray` is set."""
        yield from self._level()
        just_levelled = True
        while self.ray is None:
            if entering := self._most_violating():
                yield from self._enter(*entering)
                just_levelled = False
            elif just_levelled:
                self.optimal = True
                return
            else:  # floats drift, so the face is levelled again before the end is believed
                yield from self._level()
                just_levelled = True

    def run(self, budget: int | None) -> None:
        """Take at most this many steps. Rounding that swamps the breakpoints or the face stops it too."""
        with suppress(np.linalg.LinAlgError):
            for taken, _ in enumerate(self.steps(), start=1):
                if (budget is not None and taken >= budget) or self._swamped:
                    return

    def breakpoints(self) -> tuple[Numbers, Any]:
        breakpoints, noise = self.H.breakpoints(self.image, self.alpha * self.H.y)
        self._swamped = bool(noise) and not noise <= HOPELESS_NOISE * self.H.scale
        return breakpoints, noise

    def _level(self) -> Iterator[None]:
        """Newton steps on the face: one lands on its minimum, and one more refines a float."""
        full_steps = 0
        while len(self.face) > self.H.form.free and full_steps < 2:
            face, (breakpoints, noise) = self.face, self.breakpoints()
            gradient = breakpoints[face] - (breakpoints[face[0]] if self.H.form.free else 0)
            if not (abs(gradient) > noise / 4).any():
                return
            full_steps += self._step(face, self.H.solve(face, gradient), 1)
            yield

    def _most_violating(self) -> tuple[int, int] | None:
        """A row, and the sign of the change of c that it needs."""
        H, (breakpoints, noise) = self.H, self.breakpoints()
        below, above = self._below_top() & self.enabled, self.alpha > 0
        outside = np.ones(len(breakpoints), dtype=bool)
        outside[self.face] = False
        can_rise = np.flatnonzero(np.where(H.y > 0, below, above) & outside)
        can_fall = np.flatnonzero(np.where(H.y > 0, above, below) & outside)
        if H.form.free and not len(self.face):
            # With no row to fix b, the two ends of the most violating pair move together.
            i, j = (
                can_rise[np.argmax(breakpoints[can_rise])],
                can_fall[np.argmin(breakpoints[can_fall])],
            )
            if not breakpoints[i] - breakpoints[j] > noise:
                return None
            self.face = np.array([j])
            return int(i), 1
        level = breakpoints[self.face[0]] if H.form.free else 0
        violations = np.concatenate([breakpoints[can_rise] - level, level - breakpoints[can_fall]])
        if not len(violations) or not violations[k := int(np.argmax(violations))] > noise:
            return None
        return (
            (int(can_rise[k]), 1) if k < len(can_rise) else (int(can_fall[k - len(can_rise)]), -1)
        )

    def _enter(self, row: int, sign: int) -> Iterator[None]:
        """Move one row until it is level with the face or at a bound."""
        H = self.H
        while len(self.face) or not H.form.free:
            rows = np.append(self.face, row)
            direction = 0 * H.y[rows]
            direction[-1] += sign
            if H.form.free:
                direction[0] -= sign
            if len(self.face) > H.form.free:
                direction[:-1] -= H.solve(self.face, H.times(rows, direction)[:-1])
            breakpoints = self.breakpoints()[0]
            slope = sign * (breakpoints[row] - (breakpoints[rows[0]] if H.form.free else 0))
            if not slope > 0:
                break
            curvature = H.curvature(rows, direction)
            arrived = self._step(rows, direction, slope / curvature if curvature > 0 else None)
            yield
            if self.ray is not None or not self._inside()[row]:
                return
            if arrived:
                self.face = np.append(self.face, row)
                return
        if not len(self.face):
            self.face = np.array([row])

    def _step(self, rows: Rows, direction: Numbers, wanted: Any) -> bool:
        """Go `wanted` along the direction (None is without end), or to the first bound."""
        H, alpha = self.H, self.alpha[rows]
        change = direction * H.y[rows]
        limited = np.flatnonzero((change < 0) | ((change > 0) & H.form.boxed))
        bounds = np.where(change[limited] < 0, 0 * alpha[limited], H.cost[rows][limited])
        room = (bounds - alpha[limited]) / change[limited]
        arrived = wanted is not None and not (room < wanted).any()
        if not arrived and not len(room):
            self.ray = Overlap(rows, change)
            return False
        length = wanted if arrived else room.min()
        alpha = alpha + length * change
        reached = room <= length
        alpha[limited[reached]] = bounds[reached]
        self.alpha[rows] = alpha
        self.image = self.image + H.image(rows, length * direction)
        self.face = self.face[self._inside()[self.face]]
        return arrived

    def _balance(self) -> None:
        """Take Σαy off the heavier class: its inside rows if they can bear it, else row by row."""
        excess = self.alpha @ self.H.y - self.H.total
        side, excess = self.H.y * excess > 0, abs(excess)
        heavy = side & (self.alpha > 0)
        inside = heavy & self._inside()
        if excess and self.alpha[inside].sum() > excess:
            self.alpha[inside] *= 1 - excess / self.alpha[inside].sum()
            return
        for row in [*np.flatnonzero(inside), *np.flatnonzero(heavy & ~inside)]:
            taken = min(self.alpha[row], excess)
            self.alpha[row] -= taken
            if not (excess := excess - taken):
                return
        if excess and self.H.total:
            self._fill(~side & self.enabled, excess)

    def _fill(self, allowed: Mask, lack: Any) -> None:
        """Add to Σα row by row, from those that already have most."""
        for row in np.argsort(-self.alpha, kind="stable"):
            added = min(self.H.cost[row] - self.alpha[row], lack) * int(allowed[row])
            self.alpha[row] = min(self.alpha[row] + added, self.H.cost[row])
            if not (lack := lack - added):
                return

    def _below_top(self) -> Mask:
        return np.asarray(self.alpha < self.H.cost) if self.H.form.boxed else self.enabled

    def _inside(self) -> Mask:
        return np.asarray((self.alpha > 0) & self._below_top())
