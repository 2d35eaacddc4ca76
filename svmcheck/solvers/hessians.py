"""The dual's Hessian in float64, and its form as a stored kernel matrix."""

from abc import abstractmethod
from collections.abc import Callable

import numpy as np
from scipy import linalg

from svmcheck.arithmetic.form import Form
from svmcheck.arithmetic.rounding import largest
from svmcheck.model.arrays import Dense, Rows, Vector
from svmcheck.solvers.active_set import Hessian
from svmcheck.solvers.equalities import ALL, Equalities, NullSpace
from svmcheck.solvers.matrices import KernelBlocks, combination
from svmcheck.solvers.symmetric import submatrix
from svmcheck.tolerances import GRADIENT_NOISE, RANK_CUTOFF, RESOLUTION

_PICKING_COST = 16  # picking out one entry costs as much as streaming past this many

ShiftedSolver = Callable[[Vector, Vector, Vector], tuple[Vector, Vector, Vector]]
"""(v, totals, pending) ↦ (c, b, image), where the image is `pending` plus that of c, Σc = totals,
and the image's share of Hc, plus diagonal·c + b, is v."""


def breakpoint_scale(form: Form, mean_square: float) -> float:
    """The size of the targets. Where they are all 0, it is what a score would be if none of its
    terms cancelled, on rows whose mean ‖φ(x)‖² is given."""
    terms = (form.total + form.mass) * mean_square
    return largest(np.abs(form.fixed_target[form.active])) or terms or 1.0


class FloatHessian(Hessian):
    def __init__(self, form: Form, mean_square: float) -> None:
        self.form, self.y, self.cost, self.equalities = form, form.y, form.cost, Equalities(form)
        self.mean_square, self.scale = mean_square, breakpoint_scale(form, mean_square)
        # Without this floor, a run would chase w* = 0 until it underflowed.
        floor = RESOLUTION * self.scale
        self._target_size = largest(np.abs(form.fixed_target[form.active])) or floor

    @abstractmethod
    def shifted_solver(self, rows: Rows, diagonal: Vector) -> ShiftedSolver:
        """Newton's system on these rows, with a diagonal added to H."""

    @abstractmethod
    def scores(self, image: Vector, c: Vector, rows: Rows | slice = ALL) -> Vector:
        """Kc on these rows: Hc without the ridge."""

    @abstractmethod
    def weights(self, image: Vector, c: Vector) -> Vector | None:
        """w, for a linear kernel."""

    def rounded(self, alpha: Vector, image: Vector, face: Rows) -> Vector:
        """α, with the last digits on the face that best agree with this image."""
        return alpha


def _solved(basis: NullSpace, factor: Dense, rhs: Vector) -> Vector:
    """`Hessian.solve`, from the factor R of the reduced Hessian RᵀR."""
    c = linalg.cho_solve((factor, False), basis.reduce(rhs), check_finite=False)
    if not np.isfinite(c).all():
        raise np.linalg.LinAlgError("singular face")
    return basis.expand(c)


class Gram(FloatHessian):
    """H is stored, and the image is Hc."""

    def __init__(self, form: Form, H: Dense | None = None) -> None:
        self._kernel = KernelBlocks(form) if H is None else None
        self.H = np.asarray(self._kernel.hessian(np.arange(len(form.y))) if self._kernel else H)
        self._lengths = np.sqrt(np.abs(self.H.diagonal()))
        super().__init__(form, float(np.mean(self._lengths[form.active] ** 2)))
        self._factored: tuple[Rows, Dense] | None = None

    def image(self, rows: Rows, c: Vector) -> Vector:
        return combination(self.H, rows, c)

    def scores(self, image: Vector, c: Vector, rows: Rows | slice = ALL) -> Vector:
        return image[rows] - self.form.ridge[rows] * c[rows]

    def breakpoints(self, image: Vector, c: Vector) -> tuple[Vector, float]:
        # Roundings add up like a random walk.
        terms = float(np.linalg.norm(c * self._lengths)) * largest(self._lengths[self.form.active])
        return self.y * self.form.fixed_target - image, GRADIENT_NOISE * (self._target_size + terms)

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
        return _solved(self.null_space(face), factored[1], rhs)

    def independent(self, rows: Rows) -> Rows:
        if not (basis := self.null_space(rows)).size:
            return rows
        cutoff = RANK_CUTOFF * largest(self._lengths[rows]) ** 2
        reduced = self._reduced(rows)
        _, pivots, rank, _ = linalg.lapack.dpstrf(reduced, tol=cutoff)
        rank *= bool(reduced.diagonal().max() > cutoff)  # LAPACK takes the first pivot unseen
        return basis.rows_of(pivots[:rank].astype(np.intp) - 1)

    def shifted_solver(self, rows: Rows, diagonal: Vector) -> ShiftedSolver:
        inverse = self.shifted_inverse(rows, diagonal)
        bordered = self.equalities.bordered(rows, inverse)

        def solve(v: Vector, totals: Vector, pending: Vector) -> tuple[Vector, Vector, Vector]:
            c, b = bordered(inverse(v - pending[rows]), totals)
            return c, b, pending + self.image(rows, c)

        return solve

    def shifted_inverse(self, rows: Rows, diagonal: Vector) -> Callable[[Vector], Vector]:
        H = submatrix(self.H, rows, rows)
        H[np.diag_indices_from(H)] += diagonal
        factor = linalg.cho_factor(H.T, overwrite_a=True, check_finite=False)
        return lambda v: linalg.cho_solve(factor, v, check_finite=False)

    def weights(self, image: Vector, c: Vector) -> Vector | None:
        return None if self._kernel is None else self._kernel.weights(c)

    def _reduced(self, face: Rows) -> Dense:
        return self.null_space(face).reduce_square(submatrix(self.H, face, face))
