"""The dual's Hessian of a linear problem with few columns, through its features.

In a column of size M, rounding c moves Σ cⱼzⱼ by u·C·M, and the scores by u·C·M². So w is never
taken from c. It is an unknown of its own in every system, and Σ cⱼzⱼ − w is one more residual.
What is left of that costs the duality gap only its square.
"""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy import linalg

from svmcheck import limits
from svmcheck.arithmetic.form import Form
from svmcheck.arithmetic.rounding import largest
from svmcheck.model.arrays import Dense, Rows, Vector, squared_lengths
from svmcheck.solvers.active_set import Direction
from svmcheck.solvers.border import outsized_columns
from svmcheck.solvers.design import Design, GradedQR, least_change
from svmcheck.solvers.equalities import ALL
from svmcheck.solvers.hessians import FloatHessian, ShiftedSolver
from svmcheck.solvers.sizes import has_few_features
from svmcheck.tolerances import GRADIENT_NOISE, RANK_CUTOFF, STIFFNESS

_GRAM_SHARE = 1.5  # rows for each column, up to which their Gram matrix is the cheaper to factor
_SPARE_ROWS = 2  # for each column, so that the rows that take up a residual span it

_FaceSolver = Callable[[Vector, Vector], tuple[Vector, Vector]]
"""(v, g) ↦ (c, w) with w = g + Σ cⱼzⱼ, Zw + ridge·c = v up to the intercepts, and Σc = 0."""


def needs_features(form: Form) -> bool:
    """Whether a wide problem is small enough to rotate, and has columns that would swamp K."""
    n = len(form.y)
    fits = limits.SMALL_ROWS < n <= limits.FEATURE_COLUMNS
    if not (form.linear and fits and form.columns.are_at_most(limits.DENSE_ENTRIES // n)):
        return False
    X = form.columns.packed(form.X)
    longest = largest(squared_lengths(X))
    return bool(form.cost.max() * longest > STIFFNESS and len(outsized_columns(X)))


class Features(FloatHessian):
    """H = ZZᵀ + ridge. The image is w itself."""

    def __init__(self, form: Form) -> None:
        self.Z = Design(form)
        super().__init__(form, self.Z.mean_square)
        self.stiff = not form.hard and bool(
            self.cost.max() * self.mean_square > STIFFNESS * (1.0 if form.squared else self.scale)
        )
        """Whether the terms of w dwarf it, as on unscaled columns or at a large C."""
        if (self.stiff and len(self.y) > limits.SMALL_ROWS) or not has_few_features(form):
            self.Z.rotate()
        self._factored: tuple[Rows, _FaceSolver] | None = None
        self._gram: tuple[Rows, Dense] | None = None

    def image(self, rows: Rows, c: Vector) -> Vector:
        return self.Z.combination(rows, c)

    def scores(self, image: Vector, c: Vector, rows: Rows | slice = ALL) -> Vector:
        return self.Z.times(image, rows)

    def weights(self, image: Vector, c: Vector) -> Vector:
        return self.Z.weights(image)

    def breakpoints(self, image: Vector, c: Vector) -> tuple[Vector, float]:
        noise = GRADIENT_NOISE * (self._target_size + float(self.Z.column_sizes @ np.abs(image)))
        at_zero = self.y * self.form.fixed_target
        return at_zero - self.Z.times(image, ALL) - self.form.ridge * c, noise

    def times(self, rows: Rows, c: Vector) -> Vector:
        return self.Z.times(self.Z.combination(rows, c), rows) + self.form.ridge[rows] * c

    def curvature(self, rows: Rows, c: Vector) -> float:
        return self._curvature(rows, c, self.image(rows, c))

    def solve(self, face: Rows, rhs: Vector) -> Vector:
        return self._face_solver(face)(rhs, np.zeros(self.Z.width))[0]

    def levelling(self, face: Rows, gradient: Vector, c: Vector, image: Vector) -> Direction:
        solve, w = self._face_solver(face), np.zeros(self.Z.width)
        if not self.stiff:
            return Direction(*solve(gradient, w))
        # The image may be mostly rounding, so w is found afresh, and then refined.
        new, at_zero = c.copy(), (self.y * self.form.fixed_target)[face]
        change, terms = np.zeros(len(face)), self.Z.accurate_combination(c)
        for _ in range(2):
            gradient = at_zero - self.Z.times(w, face) - self.form.ridge[face] * new[face]
            dc, dw = solve(gradient, terms + self.image(face, change) - w)
            change, w = change + dc, w + dw
            new[face] = c[face] + change
        return Direction(change, w - image)

    def entering(self, rows: Rows, c: Vector) -> tuple[Direction, float]:
        w, face = self.image(rows[c != 0], c[c != 0]), rows[:-1]
        if self.null_space(face).size:
            dc, w = self._face_solver(face)(-(self.form.ridge[rows] * c)[:-1], w)
            c[:-1] += dc
        curvature = self._curvature(rows, c, w)
        return Direction(c, w * bool(curvature)), curvature

    def rounded(self, alpha: Vector, image: Vector, face: Rows) -> Vector:
        """A correction that is spread over many multipliers is lost in their rounding. So the
        smallest, whose last digits are finest, take up what is left of the residuals."""
        if not (self.stiff and len(face)):
            return alpha
        rows = face[np.argsort(alpha[face])[: _SPARE_ROWS * self.Z.width]]
        c, sizes, equalities = alpha * self.y, self.Z.column_sizes, self.equalities
        # Each residual counts by what it costs the dual bound.
        sides = largest(sizes) * (equalities.side[rows] == np.arange(equalities.count)[:, None])
        excess = largest(sizes) * np.array(self.form.imbalances(c))
        residual = np.append(self.Z.accurate_combination(c) - image, excess)
        A, change = np.vstack([self.Z[rows].T, sides]), np.zeros(len(alpha))
        change[rows] = least_change(A, residual, self.cost[rows])
        return np.asarray(alpha - self.y * change)

    def independent(self, rows: Rows) -> Rows:
        basis = self.null_space(rows)
        if self.form.squared or not basis.size:
            return rows
        sizes = self.Z.column_sizes
        scaled = basis.reduce(self.Z[rows]) / np.where(sizes, sizes, 1)
        R, pivots = linalg.qr(scaled.T, mode="r", pivoting=True, check_finite=False)
        rank = np.count_nonzero(np.abs(R.diagonal()) > np.sqrt(RANK_CUTOFF))
        return basis.rows_of(pivots[:rank].astype(np.intp))

    def shifted_solver(self, rows: Rows, diagonal: Vector) -> ShiftedSolver:
        """By whichever has the smaller matrix. Only the normal equations for w suit a stiff H."""
        few = len(rows) < _GRAM_SHARE * self.Z.width and not self.stiff
        return (self._by_gram if few else self._by_moments)(rows, diagonal + self.form.ridge[rows])

    def _by_gram(self, rows: Rows, diagonal: Vector) -> ShiftedSolver:
        """The interior-point method asks for the same rows at every step."""
        if (kept := self._gram) is None or kept[0] is not rows:
            Z = self.Z[rows]
            kept = self._gram = rows, Z @ Z.T
        H = kept[1].copy()
        H[np.diag_indices_from(H)] += diagonal
        factor = linalg.cho_factor(H.T, overwrite_a=True, check_finite=False)
        inverse = partial(linalg.cho_solve, factor, check_finite=False)
        bordered = self.equalities.bordered(rows, inverse)

        def solve(v: Vector, totals: Vector, pending: Vector) -> tuple[Vector, Vector, Vector]:
            c, b = bordered(inverse(v - self.Z.times(pending, rows)), totals)
            return c, b, pending + self.image(rows, c)

        return solve

    def _by_moments(self, rows: Rows, diagonal: Vector) -> ShiftedSolver:
        Z, equalities, scale = self.Z, self.equalities, 1 / diagonal
        factor = linalg.cho_factor(np.eye(Z.width) + Z.moments(rows, scale), check_finite=False)

        def inverse(v: Vector, pending: Vector | float = 0.0) -> Vector:
            """c and then w."""
            w = linalg.cho_solve(
                factor, pending + Z.combination(rows, scale * v), check_finite=False
            )
            return np.append(scale * (v - Z.times(w, rows)), w)

        bordered = equalities.bordered(rows, inverse)

        def solve(v: Vector, totals: Vector, pending: Vector) -> tuple[Vector, Vector, Vector]:
            both, b = bordered(inverse(v, pending), totals)
            return both[: len(rows)], b, both[len(rows) :]

        return solve

    def _curvature(self, rows: Rows, c: Vector, w: Vector) -> float:
        if self.form.squared:
            return float(w @ w + self.form.ridge[rows] * c @ c)
        Z = self.Z[rows]
        cancels = (np.abs(c @ Z) <= RANK_CUTOFF * (np.abs(c) @ np.abs(Z))).all()
        return 0.0 if cancels or self.null_space(rows).size > len(w) else float(w @ w)

    def _face_solver(self, face: Rows) -> _FaceSolver:
        factored = self._factored  # a refinement uses the same face again
        if factored is None or not np.array_equal(factored[0], face):
            many = self.form.squared and len(face) > 2 * self.Z.width
            self._factored = factored = face, (self._by_cholesky if many else self._by_qr)(face)
        return factored[1]

    def _by_cholesky(self, face: Rows) -> _FaceSolver:
        solve, totals = self.shifted_solver(face, np.zeros(len(face))), 0 * self.equalities.totals
        return lambda v, g: solve(v, totals, g)[::2]

    def _by_qr(self, face: Rows) -> _FaceSolver:
        """The features have the square root of the condition number of their Gram matrix."""
        Z, basis, width = self.Z[face], self.null_space(face), self.Z.width
        if self.form.squared:
            Z = np.hstack([Z, np.diag(np.sqrt(self.form.ridge[face]))])
        if basis.size > Z.shape[1]:
            raise np.linalg.LinAlgError("singular face")
        QR, size = GradedQR(basis.reduce(Z).T), basis.size

        def solve(v: Vector, g: Vector) -> tuple[Vector, Vector]:
            w, c = QR.coordinates(np.append(g, np.zeros(Z.shape[1] - width))), np.empty(size)
            pinned = linalg.solve_triangular(
                QR.R, basis.reduce(v)[QR.pivots], "T", check_finite=False
            )
            c[QR.pivots] = linalg.solve_triangular(QR.R, pinned - w[:size], check_finite=False)
            if not np.isfinite(c).all():
                raise np.linalg.LinAlgError("singular face")
            return basis.expand(c), QR.times(np.append(pinned, w[size:]))[:width]

        return solve
