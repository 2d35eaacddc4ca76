"""The design matrix Z of a linear problem with few columns: fast, and with no error bound."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np
from scipy import linalg

from svmcheck.arithmetic.compensated import accurate_product
from svmcheck.arithmetic.form import Form
from svmcheck.arithmetic.linear import suits_in_place
from svmcheck.arithmetic.rounding import exact_sum
from svmcheck.arithmetic.tiles import blocks
from svmcheck.model.arrays import Dense, Rows, Vector, dense, squared_lengths
from svmcheck.runtime import parallel
from svmcheck.solvers.matrices import GATHER_COST, combination

_BLOCK_ROWS = 1024
_THREAD_FLOPS = 2**24  # less would not repay the start of a thread
_WORKSPACE = 96  # so that LAPACK applies its reflections in blocks
_SHARES = 8  # fixed, so that the sum does not depend on the machine


class Design:
    """z is x, centred if b absorbs that and it matters, then the constant of a penalised b."""

    def __init__(self, form: Form) -> None:
        X, self._form = dense(form.columns.packed(form.X)), form
        self._centre = np.zeros(X.shape[1])
        if form.translatable and not suits_in_place(form):
            self._centre = X.mean(axis=0, where=form.active[:, None])
        self._X = X - self._centre if self._centre.any() else X
        self._constant = self._scaling = np.array(
            [form.problem.intercept_scaling] * bool(form.bias)
        )
        self.width: int = X.shape[1] + len(self._constant)
        self._axes: Dense | None = None
        self._kept: tuple[Rows, Dense] | None = None

    def __getitem__(self, rows: Rows) -> Dense:
        Z = self._X[rows]
        return np.hstack([Z, np.tile(self._constant, (len(Z), 1))]) if len(self._constant) else Z

    def rotate(self) -> None:
        """Turn to `graded_axes`, which leaves the problem as it is."""
        active, everyone = np.flatnonzero(self._form.active), np.arange(len(self._X))
        height = max(_BLOCK_ROWS, 4 * self.width)
        self._axes = graded_axes(self[active[block]] for block in blocks(len(active), height))
        rotated = np.empty((len(everyone), self._axes.shape[1]))
        for block in blocks(len(everyone), height):
            rotated[block] = self[everyone[block]] @ self._axes
        self._X, self._constant, self._kept = rotated, np.zeros(0), None
        self.width = rotated.shape[1]

    def weights(self, w: Vector) -> Vector:
        """In the problem's own axes."""
        w = w if self._axes is None else self._axes @ w
        return self._form.columns.unpacked(w[: len(self._centre)])

    @property
    def mean_square(self) -> float:
        """About the mean of ‖z‖²."""
        rows = np.flatnonzero(self._form.active)
        return float(squared_lengths(self[rows[:: len(rows) // _BLOCK_ROWS + 1]]).mean())

    @cached_property
    def column_sizes(self) -> Vector:
        rows = np.flatnonzero(self._form.active)
        parts = (self[rows[block]] for block in blocks(len(rows), _BLOCK_ROWS))
        return np.asarray(np.max([np.abs(Z).max(axis=0) for Z in parts], axis=0))

    def times(self, w: Vector, rows: Rows | slice) -> Vector:
        """Z[rows]·w."""
        d, few = self._X.shape[1], self._gathered(rows)
        products = (self._X @ w[:d])[rows] if few is None else few @ w[:d]
        return np.asarray(products + self._constant @ w[d:])

    def combination(self, rows: Rows, c: Vector) -> Vector:
        """Σ cⱼzⱼ over these rows."""
        few = self._gathered(rows)
        w = combination(self._X, rows, c) if few is None else c @ few
        return np.append(w, self._constant * c.sum())

    def _gathered(self, rows: Rows | slice) -> Dense | None:
        """A copy of these rows if they are few. The last is kept, as a step needs it many times."""
        if isinstance(rows, slice) or GATHER_COST * len(rows) >= len(self._X):
            return None
        if (kept := self._kept) is None or kept[0] is not rows:
            kept = self._kept = rows, self._X[rows]
        return kept[1]

    def accurate_combination(self, c: Vector) -> Vector:
        """The same over all rows, however much cancels, from the data as it was given."""
        support, total = np.flatnonzero(c), exact_sum(c)
        X = self._form.columns.packed(self._form.X[support])
        w = accurate_product(X.T, c[support])[0] - total * self._centre
        w = np.append(w, self._scaling * total)
        return w if self._axes is None else w @ self._axes

    def moments(self, rows: Rows, weights: Vector) -> Dense:
        """Σ weightⱼ·zⱼzⱼᵀ over these rows."""

        def of_share(share: slice) -> Dense:
            total, own, roots = np.zeros((self.width,) * 2), rows[share], np.sqrt(weights[share])
            for block in blocks(len(own), _BLOCK_ROWS):
                Z = self[own[block]]
                Z *= roots[block, None]
                total += Z.T @ Z
            return total

        size = max(len(rows) // _SHARES + 1, _THREAD_FLOPS // self.width**2, self.width)
        return np.asarray(sum(parallel.in_threads(of_share, blocks(len(rows), size))))


def graded_axes(strips: Iterable[Dense]) -> Dense:
    """Orthonormal axes that span these rows, in which the columns are far from parallel.

    Cholesky's method does not mind the lengths of columns, but it fails on two that share a large
    offset. These are the axes of Stewart's QLP factorisation.
    """
    R: Dense | None = None
    for strip in strips:
        R = np.linalg.qr(strip if R is None else np.vstack([R, strip]), mode="r")
    assert R is not None
    return GradedQR(R.T).times(np.eye(*R.T.shape)) if R.size else R


def least_change(A: Dense, residual: Vector, cost: Vector) -> Vector:
    """The c that minimises ‖Ac − residual‖² + Σ c²/cost, or 0 where that overflows.

    The second term leaves alone a direction in which the residual costs next to nothing.
    """
    QR, c = GradedQR(np.vstack([A, np.diag(cost**-0.5)])), np.zeros(len(cost))
    along = QR.coordinates(np.append(residual, c))[: len(c)]
    c[QR.pivots] = linalg.solve_triangular(QR.R, along, check_finite=False)
    return c if np.isfinite(c).all() else np.zeros(len(c))


class GradedQR:
    """A[:, pivots] = QR, accurate in each row of A however their sizes differ.

    That takes sorted rows and pivoted columns (Cox and Higham, 1998).
    """

    def __init__(self, A: Dense) -> None:
        self._order = np.argsort(-np.abs(A).max(axis=1), kind="stable")
        (self._reflectors, self._tau), self.R, self.pivots = linalg.qr(
            A[self._order], mode="raw", pivoting=True, overwrite_a=True, check_finite=False
        )

    def times(self, V: Dense) -> Dense:
        """QV."""
        product = np.empty_like(V)
        product[self._order] = self._reflected("N", V)
        return product

    def coordinates(self, V: Dense) -> Dense:
        """QᵀV."""
        return self._reflected("T", V[self._order])

    def _reflected(self, transposed: str, V: Dense) -> Dense:
        columns = V.reshape(len(V), -1)
        reflectors, work = (
            self._reflectors[:, : len(self._tau)],
            _WORKSPACE * (columns.shape[1] + _WORKSPACE),
        )
        product = linalg.lapack.dormqr("L", transposed, reflectors, self._tau, columns, work)[0]
        return np.asarray(product).reshape(V.shape)
