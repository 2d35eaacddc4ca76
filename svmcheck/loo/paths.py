"""Proposals for the refits: follow the optimum as one row's c falls to 0.

In the notation of `solvers.active_set`, let r = ρ − b be the residuals, which are 0 on the face F.
While no row enters or leaves F, a change of c on the other rows N moves c on F, b, and r on N
linearly. With b first, and counted in F,

    δ(c_F, r_N) = −T·(0, δc_N),    T = [ −A_FF⁻¹       A_FF⁻¹A_FN             ]    A = [ 0  1ᵀ ]
                                       [ A_NF·A_FF⁻¹   A_NN − A_NF·A_FF⁻¹A_FN ],       [ 1  H  ].

T is A *swept* on F: Gauss-Jordan elimination in its symmetric form. Without a free intercept, the
border is 0. Small terms on A's diagonal keep every pivot from vanishing. All this only proposes.

A path is piecewise linear. It bends where a row enters or leaves the face, which is one more
sweep of this tableau. T is shared and never changed: a fold keeps only its own pivot columns, so
its k bends cost k²/2 passes over one line of T.
"""

import math

import numpy as np
from scipy.linalg import lapack

from svmcheck.arithmetic.tiles import blocks
from svmcheck.loo.products import Products
from svmcheck.loo.tuning import FACE_CUTOFF, PATH_IMBALANCE, PATH_RIDGE, PATH_SLACK, PATH_WORK
from svmcheck.model.arrays import Dense, Rows, Vector
from svmcheck.runtime import parallel, progress
from svmcheck.runtime.compiled import compiled

_THREADED_WORK = 2**26  # for a smaller sweep, starting threads costs more than it saves


class Tableau:
    """T, on b, the free support vectors, and some rows at a bound, in that order."""

    def __init__(self, products: Products, free: Rows, bound: Rows) -> None:
        self._products, form = products, products.form
        self.rows = np.concatenate([free, bound])
        self.place = np.full(len(form.y), -1)
        """Each row's index in T, or −1."""
        self.place[self.rows] = np.arange(len(self.rows)) + 1
        self._scale = float(np.mean(products.lengths[self.rows] ** 2))
        self.T = self._bordered_hessian()
        self.face = np.append(0, _sweep_independent(self.T, len(free)))
        """The swept indices. A free support vector that depends on others is left out."""
        _sweep_border(self.T)

    def slopes(self, rows: Rows) -> Dense:
        """For each of these rows, the change of (b, c_F, r_N) as its own c falls by 1.

        A row of the face leaves it first. What its own entry then holds is of no use.
        """
        T, face, in_face = self.T, self.face, np.isin(self.place[rows], self.face)
        slopes = np.empty((len(rows), len(T)))
        leaving = self.place[rows[in_face]]
        slopes[in_face] = T[leaving] / -T[leaving, leaving, None]
        A = self._lines(rows[~in_face])
        on_face = np.zeros((len(A), face.max() + 1))  # so that T is sliced, not copied
        on_face[:, face], A[:, face] = A[:, face], 0
        slopes[~in_face] = A - on_face @ T[: face.max() + 1]
        return slopes

    def handovers(self, rows: Rows) -> tuple[Rows, Dense]:
        """The changes of c that take 1 off each row and move w least, and the rows they are on."""
        partners = self.rows[self.face[1:] - 1]
        among = np.concatenate([partners, np.setdiff1d(rows, partners)])
        change = np.zeros((len(rows), len(among)))
        change[:, : len(partners)] = self.slopes(rows)[:, self.face[1:]]
        change[among == rows[:, None]] = -1
        return among, change

    def _lines(self, rows: Rows) -> Dense:
        """These rows of A. Where Σc is fixed, a constant added to H makes a face definite."""
        free = self._products.form.free
        A = np.full((len(rows), len(self.rows) + 1), float(free))
        np.add(self._products.block(rows, self.rows), self._scale * free, out=A[:, 1:])
        return A

    def _bordered_hessian(self) -> Dense:
        form, size = self._products.form, len(self.rows) + 1
        A = np.empty((size, size))
        for strip in blocks(size - 1):
            A[1:][strip] = self._lines(self.rows[strip])
        A[np.diag_indices(size)] *= 1 + PATH_RIDGE + form.spectrum.lift
        A[0] = form.free
        A[0, 0] = -np.divide(PATH_IMBALANCE, self._scale)
        return A


def _sweep_independent(T: Dense, count: int) -> Rows:
    """Sweep by blocks those of the indices 1 to `count` that a pivoted Cholesky factor takes."""
    swept, lengths = [np.zeros(0, dtype=np.intp)], np.sqrt(np.abs(T.diagonal()))
    with progress.task("Preparing the refits", count) as advance:
        for block in blocks(count):
            indices = np.arange(1, count + 1)[block]
            scale = lengths[indices]
            schur = T[np.ix_(indices, indices)] / scale / scale[:, None]
            L, order, rank, _ = lapack.dpstrf(schur, tol=FACE_CUTOFF, lower=True)
            if rank and schur.diagonal().max() > FACE_CUTOFF:  # LAPACK takes the first pivot unseen
                picked = order[:rank] - 1
                R = lapack.dtrtri(np.tril(L[:rank, :rank]), lower=True)[0] / scale[picked]
                _sweep(T, indices[picked], R, 1)
                swept.append(indices[picked])
            advance(len(indices))
    return np.concatenate(swept)


def _sweep_border(T: Dense) -> None:
    """b's pivot is negative, and is small only where the face is empty."""
    _sweep(T, np.array([0]), 1 / np.sqrt(-T[:1, :1]), -1)


def _sweep(T: Dense, pivots: Rows, R: Dense, sign: int) -> None:
    """In place, on a block whose inverse is sign·RᵀR."""
    V = R @ T[pivots]
    signed = sign * V

    def update(strip: slice) -> None:
        T[strip] -= np.dot(V[:, strip].T, signed)

    with parallel.workers(None if T.size * len(V) > _THREADED_WORK else 1):
        parallel.in_threads(update, blocks(len(T)))
    solved = R.T @ signed
    solved[:, pivots] = -sign * R.T @ R
    T[pivots], T[:, pivots] = solved, solved.T


def ends_of_paths(
    tableau: Tableau, c: Vector, residual: Vector, box: tuple[Vector, Vector], rows: Rows
) -> tuple[Dense, Vector]:
    """From the optimum's c and r, a line of c in the box for each row left out, and its work."""
    T, moving, follow = tableau.T, tableau.rows, compiled(_follow)
    start, r, low, high = (np.append(0.0, v[moving]) for v in (c, residual, *box))
    low[0], high[0] = -math.inf, math.inf  # b
    at_start = _at_start(tableau, start, r, low, high)
    bends = min(math.isqrt(PATH_WORK // len(T)), 2 * len(T))
    slopes, ends = c[rows, None] * tableau.slopes(rows), np.empty((len(rows), len(T)))

    def one_path(k: int) -> int:
        pivots = np.empty((bends, len(T))), np.empty(bends, np.intp), np.empty(bends)
        own = tableau.place[rows[k]]
        return int(follow(T, low, high, *at_start.copy(), own, slopes[k], *pivots, ends[k]))

    with parallel.workers(1):  # a task each, so that an abandoned batch stops between two paths
        taken = np.array(parallel.in_threads(one_path, range(len(rows))))
    lines = np.tile(c, (len(rows), 1))
    lines[:, moving] = np.clip(np.where(np.isfinite(ends), ends, start), low, high)[:, 1:]
    lines[np.arange(len(rows)), rows] = 0
    return lines, len(T) * taken * (4 + taken / 4)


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
    on once `pivots` is full, and returns how many it took. Whole-array expressions would take Numba
    seconds to compile.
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
    return count
