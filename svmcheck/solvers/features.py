"""The dual's Hessian of a linear problem with few columns, through its features."""

from collections.abc import Callable
from functools import cached_property

import numpy as np
from scipy import linalg

from svmcheck.arithmetic.form import Form
from svmcheck.arithmetic.linear import suits_in_place
from svmcheck.arithmetic.tiles import blocks
from svmcheck.model.arrays import Dense, Rows, Vector, dense, squared_lengths
from svmcheck.runtime import parallel
from svmcheck.solvers.equalities import ALL
from svmcheck.solvers.hessians import FloatHessian, _solved
from svmcheck.solvers.matrices import _GATHER_COST, combination
from svmcheck.tolerances import GRADIENT_NOISE, RANK_CUTOFF

_BLOCK_ROWS = 1024
_THREAD_FLOPS = 2**24  # less would not repay the start of a thread
_SHARES = 8  # fixed, so that the sum does not depend on the machine


class Design:
    """z is x, centred if b absorbs that and it matters, then the constant of a penalised b."""

    def __init__(self, form: Form) -> None:
        X, self._active = dense(form.X), form.active
        centred = form.translatable and not suits_in_place(form)
        self._X = X - X.mean(axis=0, where=form.active[:, None]) if centred else X
        self._constant = np.array([form.problem.intercept_scaling] if form.bias else [])
        self.width: int = X.shape[1] + len(self._constant)

    def __getitem__(self, rows: Rows) -> Dense:
        Z = self._X[rows]
        return np.hstack([Z, np.tile(self._constant, (len(Z), 1))]) if len(self._constant) else Z

    @property
    def mean_square(self) -> float:
        """About the mean of ‖z‖²."""
        rows = np.flatnonzero(self._active)
        return float(squared_lengths(self[rows[:: len(rows) // _BLOCK_ROWS + 1]]).mean())

    @cached_property
    def column_sizes(self) -> Vector:
        rows = np.flatnonzero(self._active)
        parts = (self[rows[block]] for block in blocks(len(rows), _BLOCK_ROWS))
        return np.asarray(np.max([np.abs(Z).max(axis=0) for Z in parts], axis=0))

    def times(self, w: Vector, rows: Rows | slice) -> Vector:
        """Z[rows]·w."""
        X, d = self._X, self._X.shape[1]
        few = isinstance(rows, np.ndarray) and _GATHER_COST * len(rows) < len(X)
        return np.asarray((X[rows] @ w[:d] if few else (X @ w[:d])[rows]) + self._constant @ w[d:])

    def combination(self, rows: Rows, c: Vector) -> Vector:
        """Σ cⱼzⱼ over these rows."""
        return np.append(combination(self._X, rows, c), self._constant * c.sum())

    def moments(self, rows: Rows, weights: Vector) -> Dense:
        """Σ weightⱼ·zⱼzⱼᵀ over these rows."""

        def of_share(share: slice) -> Dense:
            total, own, roots = np.zeros((self.width,) * 2), rows[share], np.sqrt(weights[share])
            for block in blocks(len(own), _BLOCK_ROWS):
                Z = self[own[block]]
                Z *= roots[block, None]
                total += Z.T @ Z
            return total

        size = max(len(rows) // _SHARES + 1, _THREAD_FLOPS // self.width**2)
        return np.asarray(sum(parallel.in_threads(of_share, blocks(len(rows), size))))


class Features(FloatHessian):
    """H = ZZᵀ + ridge. The image is w itself, updated by small steps, since Σ cⱼzⱼ cancels."""

    def __init__(self, form: Form) -> None:
        self.Z = Design(form)
        super().__init__(form, self.Z.mean_square)

    def image(self, rows: Rows, c: Vector) -> Vector:
        return self.Z.combination(rows, c)

    def scores(self, image: Vector, c: Vector, rows: Rows | slice = ALL) -> Vector:
        return self.Z.times(image, rows)

    def breakpoints(self, image: Vector, c: Vector) -> tuple[Vector, float]:
        noise = GRADIENT_NOISE * (self._target_size + float(self.Z.column_sizes @ np.abs(image)))
        return self.y * self.form.fixed_target - self.Z.times(
            image, ALL
        ) - self.form.ridge * c, noise

    def times(self, rows: Rows, c: Vector) -> Vector:
        return self.Z.times(self.Z.combination(rows, c), rows) + self.form.ridge[rows] * c

    def curvature(self, rows: Rows, c: Vector) -> float:
        Z = self.Z[rows]
        w, terms = c @ Z, np.abs(c) @ np.abs(Z)
        flat = (np.abs(w) <= RANK_CUTOFF * terms).all() or self.null_space(rows).size > Z.shape[1]
        return float((0.0 if flat else w @ w) + self.form.ridge[rows] * c @ c)

    def solve(self, face: Rows, rhs: Vector) -> Vector:
        if self.form.squared and len(face) > 2 * self.Z.width:
            inverse = self.shifted_inverse(face, np.zeros(len(face)))
            return self.equalities.bordered(face, inverse)(rhs, 0 * self.equalities.totals)[0]
        Z, basis = self.Z[face], self.null_space(face)
        if self.form.squared:
            Z = np.hstack([Z, np.diag(np.sqrt(self.form.ridge[face]))])
        # QR of the features has the square root of the condition number of their Gram matrix.
        R = np.asarray(np.linalg.qr(basis.reduce(Z).T, mode="r"))
        return _solved(basis, R, rhs)

    def independent(self, rows: Rows) -> Rows:
        basis = self.null_space(rows)
        if self.form.squared or not basis.size:
            return rows
        sizes = self.Z.column_sizes
        scaled = basis.reduce(self.Z[rows]) / np.where(sizes, sizes, 1)
        R, pivots = linalg.qr(scaled.T, mode="r", pivoting=True, check_finite=False)
        rank = np.count_nonzero(np.abs(R.diagonal()) > np.sqrt(RANK_CUTOFF))
        return basis.rows_of(pivots[:rank].astype(np.intp))

    def shifted_inverse(self, rows: Rows, diagonal: Vector) -> Callable[[Vector], Vector]:
        """By the Woodbury identity, in O(n·d²)."""
        Z, scale = self.Z, 1 / (diagonal + self.form.ridge[rows])
        factor = linalg.cho_factor(np.eye(Z.width) + Z.moments(rows, scale), check_finite=False)

        def inverse(v: Vector) -> Vector:
            w = linalg.cho_solve(factor, Z.combination(rows, scale * v), check_finite=False)
            return scale * (v - Z.times(w, rows))

        return inverse

    def weights(self, image: Vector, c: Vector) -> Vector:
        return image[: self.form.X.shape[1]]
