"""Conjugate gradients on the face of the free rows, which a primal-dual active-set rule revises.

Each step levels the breakpoints of the face as if it had no bounds. Then the rows that have crossed
a bound are held on it, and held rows that want to move join the face. Near the optimum that takes a
few steps, however many rows change. Far from it the steps may lose, and are then taken back.
"""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import Protocol

import numpy as np
from scipy import linalg

from svmcheck.arithmetic.rounding import largest
from svmcheck.limits import GRAM_ROWS
from svmcheck.model.arrays import Dense, Rows, Vector
from svmcheck.runtime import progress
from svmcheck.solvers.point import Point
from svmcheck.tolerances import RANK_CUTOFF

_GAIN = 0.1  # a step cuts the face's residual to this share, since the face may yet change
_PATIENCE = 6  # steps in which the violation must halve
_FIRST_PRODUCTS = 10  # what the first preconditioner may cost
_TRIAL_PRODUCTS = 6  # after which the rate shows whether it is good enough
_APPLYING, _GATHERING = 30, 200  # flops in the time that an entry of it takes to use, and to get
_LEAST_PIVOT = 0.01  # of the mean. A copy of a landmark has a pivot of 0, and so only noise.


class Symmetric(Protocol):
    """A Hessian on the rows of a point."""

    diagonal: Vector
    flops: float
    """What BLAS does in the time of one product."""

    def times(self, v: Vector) -> Vector: ...

    def block(self, rows: Rows, columns: Rows) -> Dense: ...


def conjugate_gradients(H: Symmetric, point: Point, goal: float, flops: float = math.inf) -> bool:
    """Improve the point in place, or leave it. Whether it met the goal, within about this work."""
    search = _Search(H, point.among(np.arange(len(point.c))), goal, flops)
    with progress.task("Conjugate gradients") as advance, suppress(np.linalg.LinAlgError):
        search.run(advance)
    found = search.point
    met = found.violation() <= goal
    if met or (found.c - point.c) @ (found.breakpoints + point.breakpoints) > 0:  # twice the gain
        point.c[:], point.breakpoints[:] = found.c, found.breakpoints
    return met


class _Search:
    def __init__(self, H: Symmetric, point: Point, goal: float, flops: float) -> None:
        self.H, self.point, self.goal, self.flops_left = H, point, goal, flops
        self.rank = math.isqrt(int(_FIRST_PRODUCTS * H.flops / len(point.c))) + 1
        self._factor: _PartialCholesky | None = None

    def run(self, advance: progress.Advance) -> None:
        point, least, idle, enough = self.point, math.inf, 0, math.inf
        face = np.flatnonzero(point.free | (point.wishes() > self.goal / 2))
        while (violation := point.violation()) > self.goal and len(face):
            least, idle = (violation, 0) if violation < least / 2 else (least, idle + 1)
            if idle > _PATIENCE or self.flops_left < 0:
                return
            enough = min(_GAIN * violation, enough / 2)
            face = self._step(face, enough, advance)

    def _step(self, face: Rows, enough: float, advance: progress.Advance) -> Rows:
        """Level the face, until its residual is small enough to show that it has to change.
        Then move to a feasible point, and return the next face."""
        trial, residuals = self.point.among(np.arange(len(self.point.c))), []
        reach, joining = 2 * largest(np.abs(trial.c)) or math.inf, np.zeros(len(trial.c), bool)
        for slopes in self._iterates(trial, face):
            advance()
            residuals.append(residual := np.abs(slopes[face]).max())
            wish = np.maximum(slopes * (trial.c < trial.high), -slopes * (trial.c > trial.low))
            joining = wish > max(residual, self.goal / 2)
            changes = joining.any() or ((trial.c < trial.low) | (trial.c > trial.high)).any()
            astray = not np.abs(trial.c - self.point.c).max() <= reach  # as on a singular face
            if residual <= max(enough * changes, self.goal / 4) or astray:
                break
            if self.flops_left < 0 or self._raises_rank(len(face), residuals):
                break
        feasible = _projected(self.point, trial.c, face)
        if (feasible != trial.c).any():
            trial.breakpoints[:] -= self._times(feasible - trial.c)
        self.point.c[:], self.point.breakpoints[:] = feasible, trial.breakpoints
        return np.flatnonzero(self.point.free | joining)

    def _iterates(self, trial: Point, face: Rows) -> Iterator[Vector]:
        """Conjugate gradients that heed no bound. It yields breakpoints less intercepts."""
        equalities, c, breakpoints = trial.equalities, trial.c, trial.breakpoints
        solve = equalities.bordered(face, inverse := self._preconditioner(face))
        direction, zeros, last = np.zeros(len(c)), np.zeros(equalities.count), math.inf
        levels = solve(inverse(breakpoints[face]), zeros)[1]
        while True:
            z, shift = solve(inverse(breakpoints[face] - equalities.per_row(levels, face)), zeros)
            levels = levels + shift
            yield (slopes := breakpoints - equalities.per_row(levels))
            square = slopes[face] @ z
            direction[face] = z + square / last * direction[face]
            image, last = self._times(direction), square
            if not (curvature := direction @ image) > 0:
                raise np.linalg.LinAlgError("singular face")
            c += square / curvature * direction
            breakpoints -= square / curvature * image

    def _raises_rank(self, n: int, residuals: list[float]) -> bool:
        """Whether to start again, because a better preconditioner would repay its cost, or since
        the residuals have stalled. The products needed are taken to go as 1/rank − 1/n."""
        if len(residuals) % _TRIAL_PRODUCTS:
            return False
        rank, most = min(self.rank, n), min(n, _most_landmarks(len(self.point.c)))
        gained = math.log(max(residuals[:2]) / min(residuals[2:]))
        stalled = not min(residuals[len(residuals) // 2 :]) < min(residuals[: len(residuals) // 2])
        needed = len(residuals) * math.log(4 * min(residuals) / self.goal) / max(gained, 1)

        def flops(r: int) -> float:
            products = needed * (n / r - 1) / (n / rank - 1) if rank < n else 0
            return (r > rank) * _factoring(n, r) + products * (self.H.flops + _APPLYING * n * r)

        self.rank = min((min(rank << k, most) for k in range(most.bit_length())), key=flops)
        self._factor = None if self.rank > rank else self._factor
        return self.rank > rank or (stalled and len(residuals) > _PATIENCE * _TRIAL_PRODUCTS)

    def _preconditioner(self, face: Rows) -> Callable[[Vector], Vector]:
        """It outlives a change of face, but each landmark that has left costs a product more.
        So they are the rows furthest from their bounds."""
        point, factor, n = self.point, self._factor, len(self.point.c)
        rank = min(self.rank, len(face), _most_landmarks(n))
        lost = 0 if factor is None else len(np.setdiff1d(factor.landmarks, face))
        if factor is None or lost * self.H.flops > _factoring(n, rank):
            self._factor = factor = None  # frees its memory first
            depth = np.minimum(point.c - point.low, point.high - point.c)[face]
            self._factor = factor = _PartialCholesky(self.H, face[np.argsort(-depth)[:rank]])
            self.flops_left -= _factoring(n, rank)
        return partial(factor.solve, face)

    def _times(self, v: Vector) -> Vector:
        self.flops_left -= self.H.flops
        return self.H.times(v)


def _most_landmarks(n: int) -> int:
    """The preconditioner is no larger than the largest stored matrix."""
    return max(GRAM_ROWS**2 // n, 1)


def _factoring(n: int, rank: int) -> float:
    return n * rank**2 - 2 * rank**3 / 3 + _GATHERING * n * rank


class _PartialCholesky:
    """H, eliminated on some landmarks, with only the diagonal of what is then left.

    It is Nyström's approximation with the right diagonal, and with enough landmarks it is H.
    """

    def __init__(self, H: Symmetric, rows: Rows) -> None:
        if not (cutoff := RANK_CUTOFF * H.diagonal[rows].max()) > 0:
            raise np.linalg.LinAlgError("singular face")
        corner = H.block(rows, rows)
        L, order, rank, _ = linalg.lapack.dpstrf(corner.T, cutoff, lower=True, overwrite_a=True)
        self._L, self.landmarks = np.asfortranarray(L[:rank, :rank]), rows[order[:rank] - 1]
        self._rest = np.delete(np.arange(len(H.diagonal)), self.landmarks)
        self._B = self._forward(H.block(self._rest, self.landmarks).T)
        pivots = H.diagonal[self._rest] - np.einsum("ij,ij->j", self._B, self._B)
        least = _LEAST_PIVOT * pivots.sum() / len(H.diagonal)
        self._pivots = np.maximum(pivots, max(cutoff, least))

    def solve(self, face: Rows, v: Vector) -> Vector:
        """With the other rows held. That is exact unless some of them are landmarks."""
        c, moves = np.zeros((2, len(self.landmarks) + len(self._rest)))
        c[face], moves[face] = v, 1
        head = self._forward(c[self.landmarks])
        c[self._rest] = tail = (c[self._rest] - head @ self._B) * moves[self._rest] / self._pivots
        c[self.landmarks] = self._forward(head - self._B @ tail, trans="T")
        return c[face]

    def _forward(self, B: Dense, trans: str = "N") -> Dense:
        return np.asarray(
            linalg.solve_triangular(self._L, B, trans, True, overwrite_b=True, check_finite=False)
        )


def _projected(point: Point, c: Vector, face: Rows) -> Vector:
    """c within its box. What that takes from an equality is shared out among the face's rows."""
    equalities = point.equalities
    while ((inside := np.clip(c, point.low, point.high)) != c).any():
        face = face[(point.low < inside)[face] & (inside < point.high)[face]]
        lack, count = equalities.sums(point.c - inside), equalities.sums(np.ones(len(face)), face)
        if not (count.all() and np.isfinite(inside).all()):
            raise np.linalg.LinAlgError("no face is left")
        inside[face] += equalities.per_row(lack / count, face)
        c = inside
    return c
