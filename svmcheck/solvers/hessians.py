"""The dual's Hessian in float64: through explicit features, or as a stored kernel matrix."""

from abc import abstractmethod
from collections.abc import Callable

import numpy as np
from scipy import linalg

from svmcheck import limits
from svmcheck.arithmetic.form import Form
from svmcheck.arithmetic.rounding import largest
from svmcheck.model.arrays import Dense, Rows, Vector
from svmcheck.solvers.active_set import Hessian
from svmcheck.solvers.matrices import Design, KernelBlocks, combination
from svmcheck.tolerances import GRADIENT_NOISE, RANK_CUTOFF

_ALL = slice(None)
_PICKING_COST = 16  # picking out one entry costs as much as streaming past this many


def float_hessian(form: Form) -> "FloatHessian | None":
    """The cheaper of the two, or None if the problem is too large for both."""
    if _has_few_features(form):
        return Features(form)
    return Gram(form) if len(form.y) <= limits.GRAM_ROWS else None


def rank_bound(form: Form) -> int:
    """The side of the linear systems that a float solver has to factor."""
    return int(form.X.shape[1]) + 1 if _has_few_features(form) else len(form.y)


def breakpoint_scale(form: Form) -> float:
    """A one-class score sums `total` kernel values, and has no target to be compared with."""
    return max(largest(np.abs(form.target[form.active])), form.total) or 1.0


def _has_few_features(form: Form) -> bool:
    n, d = map(int, form.X.shape)
    held = isinstance(form.X, np.ndarray) or n * d <= limits.FEATURE_ENTRIES
    return form.linear and d <= min(n, limits.FEATURE_COLUMNS) and held


class FloatHessian(Hessian):
    def __init__(self, form: Form) -> None:
        self.form, self.y, self.cost = form, form.y, form.cost
        self.total = form.total
        self._target_size = largest(np.abs(form.target[form.active]))
        self.scale = breakpoint_scale(form)

    @abstractmethod
    def shifted_inverse(self, rows: Rows, diagonal: Vector) -> Callable[[Vector], Vector]:
        """v ↦ (H[rows, rows] + diag(diagonal))⁻¹v, for the interior-point method."""

    @abstractmethod
    def scores(self, image: Vector, c: Vector, rows: Rows | slice = _ALL) -> Vector:
        """Kc on these rows: Hc without the ridge."""

    @abstractmethod
    def weights(self, image: Vector, c: Vector) -> Vector | None:
        """w, for a linear kernel."""

    def _through_differences(self, factor: Dense, rhs: Vector) -> Vector:
        """Solve with RᵀR. Σc = 0 is kept by measuring every row from the face's first."""
        reduced = rhs[1:] - rhs[0] if self.form.free else rhs
        c = linalg.cho_solve((factor, False), reduced, check_finite=False)
        if not np.isfinite(c).all():
            raise np.linalg.LinAlgError("singular face")
        return np.asarray(np.append(-c.sum(), c) if self.form.free else c)

    def _with_first(self, rows: Rows, picked: Rows) -> Rows:
        return np.append(rows[:1], rows[1:][picked]) if self.form.free else rows[picked]


class Features(FloatHessian):
    """H = ZZᵀ + ridge. The image is w itself, updated by small steps, since Σ cⱼzⱼ cancels."""

    def __init__(self, form: Form) -> None:
        super().__init__(form)
        self.Z = Design(form)

    def image(self, rows: Rows, c: Vector) -> Vector:
        return self.Z.combination(rows, c)

    def scores(self, image: Vector, c: Vector, rows: Rows | slice = _ALL) -> Vector:
        return self.Z.times(image, rows)

    def breakpoints(self, image: Vector, c: Vector) -> tuple[Vector, float]:
        noise = GRADIENT_NOISE * (self._target_size + float(self.Z.column_sizes @ np.abs(image)))
        return self.y * self.form.target - self.Z.times(image, _ALL) - self.form.ridge * c, noise

    def times(self, rows: Rows, c: Vector) -> Vector:
        return self.Z.times(self.Z.combination(rows, c), rows) + self.form.ridge[rows] * c

    def curvature(self, rows: Rows, c: Vector) -> float:
        Z = self.Z[rows]
        w, terms = c @ Z, np.abs(c) @ np.abs(Z)
        flat = (np.abs(w) <= RANK_CUTOFF * terms).all() or len(rows) > Z.shape[1] + self.form.free
        return float((0.0 if flat else w @ w) + self.form.ridge[rows] * c @ c)

    def solve(self, face: Rows, rhs: Vector) -> Vector:
        if self.form.squared and len(face) > 2 * self.Z.width:
            inverse = self.shifted_inverse(face, np.zeros(len(face)))
            c, ones = inverse(rhs), inverse(np.ones(len(face)))
            return c - ones * c.sum() / ones.sum() if self.form.free else c
        Z = self.Z[face]
        if self.form.squared:
            Z = np.hstack([Z, np.diag(np.sqrt(self.form.ridge[face]))])
        # QR of the features has the square root of the condition number of their Gram matrix.
        R = np.asarray(np.linalg.qr(self._differences(Z).T, mode="r"))
        return self._through_differences(R, rhs)

    def independent(self, rows: Rows) -> Rows:
        if self.form.squared or len(rows) <= self.form.free:
            return rows
        sizes = self.Z.column_sizes
        scaled = self._differences(self.Z[rows]) / np.where(sizes, sizes, 1)
        R, pivots = linalg.qr(scaled.T, mode="r", pivoting=True, check_finite=False)
        rank = np.count_nonzero(np.abs(R.diagonal()) > np.sqrt(RANK_CUTOFF))
        return self._with_first(rows, pivots[:rank].astype(np.intp))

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

    def _differences(self, Z: Dense) -> Dense:
        return Z[1:] - Z[0] if self.form.free else Z


class Gram(FloatHessian):
    """H is stored, and the image is Hc."""

    def __init__(self, form: Form, H: Dense | None = None) -> None:
        super().__init__(form)
        self._kernel = KernelBlocks(form) if H is None else None
        self.H = np.asarray(self._kernel.hessian(np.arange(len(form.y))) if self._kernel else H)
        self._lengths = np.sqrt(np.abs(self.H.diagonal()))
        self._factored: tuple[Rows, Dense] | None = None

    def image(self, rows: Rows, c: Vector) -> Vector:
        return combination(self.H, rows, c)

    def scores(self, image: Vector, c: Vector, rows: Rows | slice = _ALL) -> Vector:
        return image[rows] - self.form.ridge[rows] * c[rows]

    def breakpoints(self, image: Vector, c: Vector) -> tuple[Vector, float]:
        # Roundings add up like a random walk.
        terms = float(np.linalg.norm(c * self._lengths)) * largest(self._lengths[self.form.active])
        return self.y * self.form.target - image, GRADIENT_NOISE * (self._target_size + terms)

    def times(self, rows: Rows, c: Vector) -> Vector:
        moved = np.flatnonzero(c)
        if _PICKING_COST * len(rows) > len(self.H):
            return self.image(rows[moved], c[moved])[rows]
        return np.asarray(c[moved] @ self.H[np.ix_(rows[moved], rows)])

    def curvature(self, rows: Rows, c: Vector) -> float:
        value, terms = float(c @ self.times(rows, c)), c * self._lengths[rows]
        return value if value > GRADIENT_NOISE * len(rows) * (terms @ terms) else 0.0

    def solve(self, face: Rows, rhs: Vector) -> Vector:
        factored = self._factored  # a refinement uses the same face again
        if factored is None or not np.array_equal(factored[0], face):
            factor = linalg.cholesky(self._reduced(face).T, overwrite_a=True, check_finite=False)
            self._factored = factored = face, factor
        return self._through_differences(factored[1], rhs)

    def independent(self, rows: Rows) -> Rows:
        if len(rows) <= self.form.free:
            return rows
        cutoff = RANK_CUTOFF * largest(self._lengths[rows]) ** 2
        reduced = self._reduced(rows)
        _, pivots, rank, _ = linalg.lapack.dpstrf(reduced, tol=cutoff)
        rank *= bool(reduced.diagonal().max() > cutoff)  # LAPACK takes the first pivot unseen
        return self._with_first(rows, pivots[:rank].astype(np.intp) - 1)

    def shifted_inverse(self, rows: Rows, diagonal: Vector) -> Callable[[Vector], Vector]:
        H = self._among(rows)
        H[np.diag_indices_from(H)] += diagonal
        factor = linalg.cho_factor(H.T, overwrite_a=True, check_finite=False)
        return lambda v: linalg.cho_solve(factor, v, check_finite=False)

    def weights(self, image: Vector, c: Vector) -> Vector | None:
        return None if self._kernel is None else self._kernel.weights(c)

    def _among(self, rows: Rows) -> Dense:
        """H[rows, rows], a row at a time, which is several times quicker than by two indices."""
        if len(rows) <= limits.SMALL_ROWS:
            return self.H[np.ix_(rows, rows)]
        part = np.empty((len(rows), len(rows)))
        for out, row in zip(part, rows.tolist(), strict=True):
            self.H[row].take(rows, out=out, mode="clip")
        return part

    def _reduced(self, face: Rows) -> Dense:
        H = self._among(face)
        return np.asarray((H[1:, 1:] - H[1:, :1]) - (H[:1, 1:] - H[0, 0]) if self.form.free else H)
