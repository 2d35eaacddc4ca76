"""How the optimum answers a change of one coefficient, from one factorisation that all folds share.

In the notation of `solvers.active_set`, let r = ρ − b be the residual knots, which are 0 on the
face F. While no row enters or leaves F, a change of c on the other rows N moves c on F, b, and r on
N linearly. With b first, and counted in F,

    δ(c_F, r_N) = −T·(0, δc_N),    T = [ −A_FF⁻¹       A_FF⁻¹A_FN             ]    A = [ 0  1ᵀ ]
                                       [ A_NF·A_FF⁻¹   A_NN − A_NF·A_FF⁻¹A_FN ],       [ 1  H  ].

T is A *swept* on F: Gauss-Jordan elimination in its symmetric form. Without a free intercept, the
border is 0. Small terms on A's diagonal keep every pivot from vanishing. All this only proposes.
"""

import numpy as np
from scipy.linalg import lapack

from svmcheck.arithmetic.tiles import blocks
from svmcheck.loo.products import Products
from svmcheck.loo.tolerances import FACE_CUTOFF, PATH_IMBALANCE, PATH_RIDGE
from svmcheck.model.arrays import Dense, Rows
from svmcheck.runtime import parallel, progress

_THREADED_WORK = 2**26  # a smaller sweep ends before the threads would repay their start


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
    with progress.task("Factoring the free support vectors", count) as advance:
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
