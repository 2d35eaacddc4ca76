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
from svmcheck.tolerances import RANK_CUTOFF

_WORK_PER_CALL = 2**25  # rows × steps: a tenth of a second
_FLOPS_PER_ENTRY = 60  # what BLAS does in the time that a step takes for one row
_PATIENCE = 12  # sweeps in which the violation must halve
_FACTORINGS = 20  # that the interior-point method needs


def smo_while_it_pays(
    H: Dense,
    breakpoints: Vector,
    c: Vector,
    box: tuple[Vector, Vector],
    equalities: int,
    goal: float,
) -> bool:
    """Whether it meets the goal before it has cost as much as Newton's method on the free rows.

    SMO's rate falls with the condition number of their Hessian, and Newton's does not.
    """
    n, flops, least, idle = len(c), 0, math.inf, 0
    with progress.task("SMO steps"):
        sweep = partial(smo, H, breakpoints, c, box, equalities=equalities, goal=goal, budget=n)
        while (violation := sweep()) > goal:
            least, idle = (violation, 0) if violation < least / 2 else (least, idle + 1)
            flops += _FLOPS_PER_ENTRY * n * n
            face = np.count_nonzero((box[0] < c) & (c < box[1]))
            newton = _FACTORINGS * (face**3 / 3 + _FLOPS_PER_ENTRY * n * n / 4)
            if flops > newton or idle > _PATIENCE:
                return False
    return True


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
    diagonal = H.diagonal().copy()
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
    for turn in range(steps + len(sides)):
        side = turn % len(sides)
        no_rise, no_fall = no_rises[side], no_falls[side]
        i, top = 0, -np.inf
        for k in range(len(c)):
            if breakpoints[k] + no_rise[k] > top:
                i, top = k, breakpoints[k]
        j, best, violation, Hi = -1, 0.0, 0.0, H[i]
        for k in range(len(c)):
            slope = top - (breakpoints[k] + no_fall[k])
            curvature = max(diagonal[i] + diagonal[k] - 2 * Hi[k], least_curvature)
            violation = max(violation, slope)
            if slope * abs(slope) > best * curvature:
                j, best = k, slope * slope / curvature
        violations[side] = violation
        settled = settled + 1 if j < 0 or not violation > goal or turn >= steps else 0
        if settled == len(sides):
            break
        if settled:
            continue
        curvature = max(diagonal[i] + diagonal[j] - 2 * Hi[j], least_curvature)
        up, down, Hj = high[i] - c[i], c[j] - low[j], H[j]
        step = min((top - breakpoints[j]) / curvature, up, down)
        c[i] = high[i] if step == up else min(c[i] + step, high[i])
        c[j] = low[j] if step == down else max(c[j] - step, low[j])
        for k in (i, j):
            no_rise[k] = 0.0 if c[k] < high[k] else -np.inf
            no_fall[k] = 0.0 if c[k] > low[k] else np.inf
        for k in range(len(c)):
            breakpoints[k] -= step * (Hi[k] - Hj[k])
    return violations.max()


def _move_singles(H, diagonal, breakpoints, c, low, high, least_curvature, goal, steps):  # type: ignore[no-untyped-def]
    can_rise, can_fall = np.where(c < high, 1.0, 0.0), np.where(c > low, 1.0, 0.0)
    for taken in range(steps + 1):
        i, best, violation = -1, 0.0, 0.0
        for k in range(len(c)):
            slope = max(can_rise[k] * breakpoints[k], -can_fall[k] * breakpoints[k])
            curvature = max(diagonal[k], least_curvature)
            violation = max(violation, slope)
            if slope * slope > best * curvature:
                i, best = k, slope * slope / curvature
        if i < 0 or not violation > goal or taken == steps:
            break
        new = min(max(c[i] + breakpoints[i] / max(diagonal[i], least_curvature), low[i]), high[i])
        step, c[i], Hi = new - c[i], new, H[i]
        can_rise[i], can_fall[i] = new < high[i], new > low[i]
        for k in range(len(c)):
            breakpoints[k] -= step * Hi[k]
    return violation
