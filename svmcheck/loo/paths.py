"""Proposals for the refits: follow the optimum as one row's c falls to 0.

The path is piecewise linear. It bends where a row enters or leaves the face, which is one more
sweep of the tableau. T is shared and never changed: a fold keeps only its own pivot columns, so
its k bends cost k²/2 passes over one line of T.
"""

import math

import numpy as np

from svmcheck.loo.limits import PATH_WORK
from svmcheck.loo.tableau import Tableau
from svmcheck.loo.tolerances import PATH_SLACK
from svmcheck.model.arrays import Dense, Rows, Vector
from svmcheck.runtime import parallel
from svmcheck.runtime.compiled import compiled


def ends_of_paths(
    tableau: Tableau, c: Vector, residual: Vector, box: tuple[Vector, Vector], rows: Rows
) -> Dense:
    """A line of c for each row left out, from the optimum's c and r. Each is inside the box."""
    T, moving, follow = tableau.T, tableau.rows, compiled(_follow)
    start, r, low, high = (np.append(0.0, v[moving]) for v in (c, residual, *box))
    low[0], high[0] = -math.inf, math.inf  # b
    at_start = _at_start(tableau, start, r, low, high)
    bends = min(math.isqrt(PATH_WORK // len(T)), 2 * len(T))
    slopes, ends = c[rows, None] * tableau.slopes(rows), np.empty((len(rows), len(T)))

    def one_path(k: int) -> None:
        pivots = np.empty((bends, len(T))), np.empty(bends, np.intp), np.empty(bends)
        follow(T, low, high, *at_start.copy(), tableau.place[rows[k]], slopes[k], *pivots, ends[k])

    with parallel.workers(1):  # a task each, so that an abandoned batch stops between two paths
        parallel.in_threads(one_path, range(len(rows)))
    lines = np.tile(c, (len(rows), 1))
    lines[:, moving] = np.clip(np.where(np.isfinite(ends), ends, start), low, high)[:, 1:]
    lines[np.arange(len(rows)), rows] = 0
    return lines


def _at_start(tableau: Tableau, c: Vector, r: Vector, low: Vector, high: Vector) -> Dense:
    """What `_follow` changes: c, state, floor, ceiling and way."""
    floor, ceiling = np.where(c > low, 0, -math.inf), np.where(c < high, 0, math.inf)
    off_face = [c, np.clip(r, floor, ceiling), floor - PATH_SLACK, ceiling + PATH_SLACK]
    table = np.array([*off_face, np.ones(len(c))])
    table[:, tableau.face] = np.array([c, c, low, high, -np.ones(len(c))])[:, tableau.face]
    return table


def _follow(T, low, high, c, state, floor, ceiling, way, own, slope, pivots, index, sign, end):  # type: ignore[no-untyped-def]
    """The state is c on the face and r off it. It moves by `slope`, between floor and ceiling.

    `way` is the sign of a row's next sweep: −1 out of the face, 1 into it. The path runs straight
    on once `pivots` is full. Whole-array expressions would take Numba seconds to compile.
    """
    size, count, left = len(T), 0, 1.0

    def sweep(v: Vector, k: int) -> None:
        """Apply the k-th sweep to any column of T but its pivot's."""
        u, p = pivots[k], index[k]
        factor = v[p] / u[p]
        for a in range(size):
            v[a] -= factor * u[a]
        v[p] = sign[k] * factor

    def record(j: int) -> None:
        """Note a sweep on j, with T's column j as the earlier sweeps have left it."""
        column, index[count], sign[count] = pivots[count], j, way[j]
        for a in range(size):
            column[a] = T[j, a]
        for k in range(count):
            if index[k] != j:
                sweep(column, k)
                continue
            inverse = 1 / pivots[k, j]
            for a in range(size):
                column[a] = sign[k] * inverse * pivots[k, a]
            column[j] = -inverse
        way[j] = -way[j]

    if own >= 0:
        floor[own], ceiling[own] = -math.inf, math.inf
        if way[own] < 0:  # the slope already has this sweep
            record(own)
            count += 1
    while left > 0:
        j, step = -1, left
        for a in range(size if count < len(pivots) else 0):
            room = max(ceiling[a] - state[a] if slope[a] > 0 else state[a] - floor[a], 0.0)
            if room < step * abs(slope[a]):
                j, step = a, room / abs(slope[a])
        for a in range(size):
            state[a] += step * slope[a]
        if j < 0:
            break
        if way[j] > 0:
            state[j], floor[j], ceiling[j] = c[j], low[j], high[j]
        elif slope[j] > 0:
            c[j], state[j], floor[j], ceiling[j] = high[j], 0.0, -PATH_SLACK, math.inf
        else:
            c[j], state[j], floor[j], ceiling[j] = low[j], 0.0, -math.inf, PATH_SLACK
        record(j)
        sweep(slope, count)
        count, left = count + 1, left - step
    for a in range(size):
        end[a] = state[a] if way[a] < 0 else c[a]
