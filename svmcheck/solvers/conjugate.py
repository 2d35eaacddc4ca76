"""Conjugate gradients on the face of the free rows, which a primal-dual active-set rule revises.

Each step levels the breakpoints of the face as if it had no bounds. Then the rows that have crossed
a bound are held on it, and held rows that want to move join the face. Near the optimum that takes a
few steps, however many rows change. Far from it the steps may lose, and are then taken back.

A step solves with H + shift·I, as Levenberg and Marquardt do. The shift falls with the violation.
On a singular face, such as equal rows make, it keeps the step to a few widths of the box.

With many free support vectors this is most of a solve: some 200 products with their kernel matrix,
at the speed of memory. Past FACE_BYTES, part of it is computed again for each product, and the time
grows faster than the square of the rows. Many equal rows with different targets can defeat it.
"""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

import numpy as np

from svmcheck.arithmetic.rounding import largest
from svmcheck.model.arrays import Rows, Vector
from svmcheck.runtime import progress
from svmcheck.solvers.partial_cholesky import (
    PartialCholesky,
    flops_to_factor,
    flops_to_solve,
    most_landmarks,
)
from svmcheck.solvers.point import Point
from svmcheck.solvers.symmetric import Symmetric
from svmcheck.tolerances import RANK_CUTOFF

_NOISE = 64  # roundings of an entry of H, with room to spare
_GAIN = 0.1  # a step on a face that has to change cuts the residual to this share of the violation
_PATIENCE = 3  # steps in which the violation must halve
_STALL = 36  # products, after which the residual must have fallen in the later half
_FIRST_PRODUCTS = 10  # what the first preconditioner may cost
_TRIAL_PRODUCTS = 6  # after which the rate shows whether it is good enough


def conjugate_gradients(H: Symmetric, point: Point, goal: float, flops: float = math.inf) -> bool:
    """Improve the point in place, or leave it. Whether it met the goal, within about this work."""
    best, least, idle, start = point, math.inf, 0, point.violation()
    if not start > goal:
        return True
    with progress.task("Conjugate gradients") as advance, suppress(np.linalg.LinAlgError):
        for found in _Search(H, point.copy(), goal, flops).steps(advance):
            # The start is no yardstick, since the first bounds that are crossed undo much.
            idle = 0 if (violation := found.violation()) < least / 2 else idle + 1
            if violation < least:
                best, least = found.copy(), violation
            if least <= goal or idle > _PATIENCE:
                break
    gain = (best.c - point.c) @ (best.breakpoints + point.breakpoints) / 2
    if gain > 0 or least <= max(goal, _GAIN * start):  # a tiny gain is lost in rounding
        point.c[:], point.breakpoints[:] = best.c, best.breakpoints
    return least <= goal


class _Search:
    def __init__(self, H: Symmetric, point: Point, goal: float, flops: float) -> None:
        self.H, self.point, self.goal, self.flops_left = H, point, goal, flops
        self.rank = math.isqrt(int(_FIRST_PRODUCTS * H.flops / len(point.c))) + 1
        noise = max(_NOISE * float(np.finfo(H.dtype).eps), RANK_CUTOFF)
        self._least_shift = noise * largest(
            H.diagonal
        )  # so that rounding leaves H + shift definite
        self._factor: PartialCholesky | None = None
        self._products = 0  # since it was made

    def steps(self, advance: progress.Advance) -> Iterator[Point]:
        point, enough = self.point, math.inf
        face = np.flatnonzero(point.free | (point.wishes() > self.goal / 2))
        while len(face) and self.flops_left > 0:
            enough = min(_GAIN * point.violation(), enough / 2)
            face = self._step(face, enough, advance)
            yield point

    def _step(self, face: Rows, enough: float, advance: progress.Advance) -> Rows:
        """Level the face, until its residual is small enough to show that it has to change.
        Then move to a feasible point, and return the next face."""
        point, trial, residuals = self.point, self.point.copy(), []
        shift = max(enough / (largest(np.abs(point.c)) or math.inf), self._least_shift)
        for slopes in self._iterates(trial, face, shift):
            advance()
            residuals.append(residual := np.abs(slopes[face]).max())
            wish = np.maximum(slopes * (trial.c < trial.high), -slopes * (trial.c > trial.low))
            joining = wish > max(residual, self.goal / 2)
            changes = joining.any() or ((trial.c < trial.low) | (trial.c > trial.high)).any()
            bias = shift * np.abs(trial.c - point.c).max()
            if not residual > max(enough if changes else min(bias, enough), self.goal / 4):
                break
            if self.flops_left < 0 or self._restarts(len(face), residuals):
                break
        feasible = _projected(point, trial.c, face)
        if (feasible != trial.c).any():
            trial.breakpoints[:] -= self._times(feasible - trial.c)
        point.c[:], point.breakpoints[:] = feasible, trial.breakpoints
        return np.flatnonzero(point.free | joining)

    def _iterates(self, trial: Point, face: Rows, shift: float) -> Iterator[Vector]:
        """Conjugate gradients that heed no bound. It yields the slopes of the shifted problem."""
        equalities, c, breakpoints = trial.equalities, trial.c, trial.breakpoints
        solve = equalities.bordered(face, inverse := self._preconditioner(face, shift))
        direction, zeros, last = np.zeros(len(c)), np.zeros(equalities.count), math.inf
        levels = solve(inverse(breakpoints[face]), zeros)[1]
        while True:
            slopes = breakpoints - equalities.per_row(levels) - shift * (c - self.point.c)
            z, rise = solve(inverse(slopes[face]), zeros)
            slopes, levels = slopes - equalities.per_row(rise), levels + rise
            yield slopes
            square = slopes[face] @ z
            direction[face] = z + square / last * direction[face]
            image, last = self._times(direction), square
            if not (curvature := direction @ (image + shift * direction)) > 0:
                raise np.linalg.LinAlgError("singular face")
            c += square / curvature * direction
            breakpoints -= square / curvature * image

    def _restarts(self, n: int, residuals: list[float]) -> bool:
        """Whether a preconditioner of higher rank would repay its cost, or the run has stalled."""
        if (taken := len(residuals)) % _TRIAL_PRODUCTS:
            return False
        gained = math.log(max(residuals[:2]) / min(residuals[2:]))
        needed = taken * math.log(4 * min(residuals) / self.goal) / max(gained, 1)
        # The face may go on changing for as long again.
        if (rank := self._best_rank(n, max(needed, self._products))) > self.rank:
            self.rank, self._factor = rank, None
            return True
        stalled = not min(residuals[taken // 2 :]) < min(residuals[: taken // 2])
        return stalled and taken > _STALL

    def _best_rank(self, n: int, needed: float) -> int:
        """On a face of n rows, given the products needed now. They go as 1/rank − 1/n."""
        now, most = self.rank, min(n, most_landmarks(len(self.point.c)))

        def flops(rank: int) -> float:
            products = needed * (n / rank - 1) / (n / now - 1)
            factoring = flops_to_factor(n, rank) if rank > now else 0
            return factoring + products * (self.H.flops + flops_to_solve(n, rank))

        ranks = (min(now << k, most) for k in range(most.bit_length()))
        return min(ranks, key=flops) if now < most else now

    def _preconditioner(self, face: Rows, shift: float) -> Callable[[Vector], Vector]:
        """It outlives a change of face, but each landmark that has left costs a product more.
        So they are the rows furthest from their bounds."""
        point, n = self.point, len(self.point.c)
        rank = min(self.rank, len(face), most_landmarks(n))
        if self._factor is not None:
            lost = len(np.setdiff1d(self._factor.landmarks, face))
            waste = lost * (self.H.flops + flops_to_solve(n, rank))
            if waste > flops_to_factor(n, rank) or self._factor.is_stale(shift):
                self._factor = None  # which frees its memory for the next
        if self._factor is None:
            depth = np.minimum(point.c - point.low, point.high - point.c)[face]
            self._factor = PartialCholesky(self.H, face[np.argsort(-depth)[:rank]], shift)
            self.flops_left -= flops_to_factor(n, rank)
            self._products = 0
        return partial(self._factor.solve, face, shift)

    def _times(self, v: Vector) -> Vector:
        self.flops_left -= self.H.flops
        self._products += 1
        return self.H.times(v)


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
