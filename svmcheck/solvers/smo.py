"""Sequential minimal optimisation on a stored Hessian, in the notation of `active_set`.

With a free intercept, the row of the highest breakpoint that can rise is paired with the row whose
fall gains most, to second order (Fan, Chen and Lin, 2005). Where each side has an equality of its
own, the two take turns. Without any equality, a single row moves.
"""

import math
from functools import partial

import numpy as np

from svmcheck.model.arrays import Dense, Vector
from svmcheck.runtime import progress
from svmcheck.runtime.compiled import compiled
from svmcheck.solvers.conjugate import conjugate_gradients
from svmcheck.solvers.point import Point
from svmcheck.solvers.symmetric import Whole
from svmcheck.tolerances import RANK_CUTOFF

_WORK_PER_CALL = 2**25  # rows × steps: a tenth of a second
_FLOPS_PER_ENTRY = 20  # what BLAS does in the time that a step takes for one row
_PATIENCE = 12  # sweeps in which the violation must halve
_FACTORINGS = 20  # that the interior-point method needs
_FLOPS_PER_PASS = 15  # and what each costs for an entry of H, beyond its arithmetic
_SETTLED = 0.03  # the share of the free rows that may have changed in the last sweep
_NEAR = 6  # sweeps, at the last one's rate, that cost less than conjugate gradients would
_BACK_OFF = 3  # after they fail, SMO works this many times as long before they try again

# A search for the greatest float is not vectorised, but one for the greatest integer is. Positive
# floats are ordered as their bits are, and the lowest bits can carry the row's place instead.
_PLACE = 2**20 - 1
_MAGNITUDE = 2**63 - 1  # flipping these bits puts negative floats in order too


def smo_while_it_pays(H: Dense, point: Point, goal: float) -> bool:
    """Whether it meets the goal before it has cost as much as the interior-point method.

    SMO finds the free rows early, but its rate falls with the condition number of their Hessian.
    So once they have about settled, conjugate gradients try to finish.
    """
    n, flops, least, idle, next_try = len(point.c), 0, math.inf, 0, 0
    free, before = point.free, point.violation()
    with progress.task("SMO steps"):
        while (violation := sweeps(H, point, goal, 1)) > goal:
            least, idle = (violation, 0) if violation < least / 2 else (least, idle + 1)
            flops += _FLOPS_PER_ENTRY * n * n
            changed, face = np.count_nonzero(free != point.free), np.count_nonzero(point.free)
            newton = _FACTORINGS * (face**3 / 3 + _FLOPS_PER_PASS * n * n)
            far = violation * min(violation / before, 1) ** _NEAR > goal
            if far and changed <= _SETTLED * face and flops >= next_try:
                if conjugate_gradients(Whole(H), point, goal, newton / 2):
                    return True
                next_try = _BACK_OFF * flops
            if flops > newton or idle > _PATIENCE:
                return False
            free, before = point.free, violation
    return True


def sweeps(H: Dense, point: Point, goal: float, count: int) -> float:
    """`smo`, for at most so many steps for each row."""
    state = point.breakpoints, point.c, (point.low, point.high)
    return smo(H, *state, equalities=point.equalities.count, goal=goal, budget=count * len(H))


def smo(
    H: Dense,
    breakpoints: Vector,
    c: Vector,
    box: tuple[Vector, Vector],
    *,
    equalities: int,
    goal: float,
    budget: int,
) -> float:
    """Improve c and its breakpoints in place, within the box, keeping Σc in each equality.

    It stops once no row's violation exceeds the goal, or after `budget` steps, and returns the
    largest violation that is left.
    """
    diagonal = H.diagonal().astype(float)
    sides = np.array([box[0] == 0, box[0] < 0] if equalities == 2 else [np.full(len(c), True)])
    loop = partial(compiled(_move_pairs), sides) if equalities else compiled(_move_singles)
    least_curvature = RANK_CUTOFF * (diagonal.max() or 1.0)
    per_call, violation = max(_WORK_PER_CALL // len(c), 1), math.inf
    for taken in range(0, budget, per_call):
        steps = min(per_call, budget - taken)
        violation = loop(H, diagonal, breakpoints, c, *box, least_curvature, goal, steps)
        if not violation > goal:
            break
    return violation


def _move_pairs(sides, H, diagonal, breakpoints, c, low, high, least_curvature, goal, steps):  # type: ignore[no-untyped-def]
    # Added to a breakpoint, these hide the rows that cannot move, with no branch to mispredict.
    no_rises = np.where(sides & (c < high), 0.0, -np.inf)
    no_falls = np.where(sides & (c > low), 0.0, np.inf)
    violations, settled = np.zeros(len(sides)), 0
    # The highest is sought by its distance from the last, in which the lost bits do not matter.
    tops = np.zeros(len(sides))
    for side in range(len(sides)):
        tops[side] = breakpoints[np.argmax(breakpoints + no_rises[side])]
    for turn in range(steps + len(sides)):
        side = turn % len(sides)
        no_rise, no_fall = no_rises[side], no_falls[side]
        highest, last = np.int64(-_MAGNITUDE), tops[side]
        for k in range(len(c)):
            bits = np.float64(breakpoints[k] + no_rise[k] - last).view(np.int64)
            highest = max(highest, ((bits if bits >= 0 else bits ^ _MAGNITUDE) | _PLACE) - k)
        i = int(_PLACE - (highest & _PLACE))
        top, Hi, Hii = breakpoints[i] + no_rise[i], H[i], diagonal[i]
        best = steepest = np.int64(0)
        for k in range(len(c)):
            slope = top - (breakpoints[k] + no_fall[k])
            gain = slope * abs(slope) / max(Hii + diagonal[k] - 2.0 * Hi[k], least_curvature)
            steepest = max(steepest, np.float64(slope).view(np.int64))
            best = max(best, (np.float64(gain).view(np.int64) | _PLACE) - k)
        j = int(_PLACE - (best & _PLACE)) if best > _PLACE else -1
        violation, tops[side] = np.int64(steepest).view(np.float64), breakpoints[i]
        violations[side] = violation
        settled = settled + 1 if j < 0 or not violation > goal or turn >= steps else 0
        if settled == len(sides):
            break
        if settled:
            continue
        curvature = max(diagonal[i] + diagonal[j] - 2.0 * Hi[j], least_curvature)
        up, down, Hj = high[i] - c[i], c[j] - low[j], H[j]
        step = min((top - breakpoints[j]) / curvature, up, down)
        c[i] = high[i] if step == up else min(c[i] + step, high[i])
        c[j] = low[j] if step == down else max(c[j] - step, low[j])
        for k in (i, j):
            no_rise[k] = 0.0 if c[k] < high[k] else -np.inf
            no_fall[k] = 0.0 if c[k] > low[k] else np.inf
        for k in range(len(c)):
            breakpoints[k] -= step * (np.float64(Hi[k]) - Hj[k])
    return violations.max()


def _move_singles(H, diagonal, breakpoints, c, low, high, least_curvature, goal, steps):  # type: ignore[no-untyped-def]
    can_rise, can_fall = np.where(c < high, 1.0, 0.0), np.where(c > low, 1.0, 0.0)
    for taken in range(steps + 1):
        best = steepest = np.int64(0)
        for k in range(len(c)):
            slope = max(can_rise[k] * breakpoints[k], -can_fall[k] * breakpoints[k])
            gain = slope * slope / max(diagonal[k], least_curvature)
            steepest = max(steepest, np.float64(slope).view(np.int64))
            best = max(best, (np.float64(gain).view(np.int64) | _PLACE) - k)
        i = int(_PLACE - (best & _PLACE)) if best > _PLACE else -1
        violation = np.int64(steepest).view(np.float64)
        if i < 0 or not violation > goal or taken == steps:
            break
        new = min(max(c[i] + breakpoints[i] / max(diagonal[i], least_curvature), low[i]), high[i])
        step, c[i], Hi = new - c[i], new, H[i]
        can_rise[i], can_fall[i] = new < high[i], new > low[i]
        for k in range(len(c)):
            breakpoints[k] -= step * Hi[k]
    return violation
