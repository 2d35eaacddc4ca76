"""The RBF pass with some twenty times less error, for problems too large for wider numbers.

Split each x = μ + h + l without rounding, where h lies on a grid g so coarse that BLAS computes
‖h − h′‖² exactly, and |l| ≤ g/2. With e = 2h·l + ‖l‖²,

    ‖x − x′‖² = ‖h − h′‖² + e + e′ − 2(h·l′ + l·(h′ + l′)).

If |h| + g ≤ M, the last terms total at most 4dMg, so their rounding is some 2⁻²⁰ of the plain
pass's. The sum over support vectors runs in groups of eight, and the groups are added with their
rounding errors kept.
"""

import math
from dataclasses import dataclass

import numpy as np

from svmcheck.arithmetic.rounding import roundoff
from svmcheck.arithmetic.tiles import TILE, blocks, by_strips
from svmcheck.model.arrays import Dense, Matrix, Vector, squared_lengths
from svmcheck.tolerances import LIBM_ROUNDINGS, UNDERFLOW

_GROUP = 8
_SAFE_EXPONENT = 400  # within 2^±this, no square of the grid underflows or overflows


@dataclass(frozen=True, eq=False)
class Grid:
    step: float
    centre: Vector
    reach: float
    """M."""

    @classmethod
    def of(cls, X: Dense) -> "Grid | None":
        low, high = X.min(axis=0), X.max(axis=0)
        half_range = float((high / 2 - low / 2).max())
        if not 2.0**-_SAFE_EXPONENT < half_range < 2.0**_SAFE_EXPONENT:
            return None
        # With |h| ≤ 2^bits·g, every partial sum of ‖h − h′‖² is below 4d·4^bits ≤ 2⁵³ times g².
        bits = (51 - X.shape[1].bit_length()) // 2
        reach = math.ldexp(1.0, math.frexp(2 * half_range)[1])
        step = math.ldexp(reach, -bits)
        return cls(step, np.rint((low / 2 + high / 2) / step) * step, reach)

    def split(self, X: Dense) -> tuple[Dense, Dense, Vector, Vector]:
        """h, l, ‖h‖² and e."""
        on_grid = np.rint(X / self.step) * self.step
        h, rest = on_grid - self.centre, X - on_grid
        return h, rest, squared_lengths(h), np.einsum("ij,ij->i", 2 * h + rest, rest)


def expand_split(gamma: float, grid: Grid, X: Dense, S: Dense, c: Vector) -> tuple[Vector, Vector]:
    """Σⱼ cⱼ exp(−γ‖x − sⱼ‖²) and its error, for rows within the range of the grid."""
    h, rest, squares, e = grid.split(S)
    ones, d = np.ones(len(S)), X.shape[1]
    coarse = np.column_stack([-2 * h, ones, squares])
    fine = np.column_stack([-2 * rest, -2 * (h + rest), ones, e])
    values, magnitude, weighted = by_strips(_strip, (gamma, grid, coarse, fine, c), X, S)
    exponent_error = gamma * (roundoff(3 * d + 8) * 4 * d * grid.reach * grid.step)
    exponent_error += 8 * (gamma + 1) * d * UNDERFLOW
    # The kept errors are themselves summed with rounding, which is of second order.
    per_magnitude = roundoff(_GROUP + LIBM_ROUNDINGS + 2) + roundoff(len(c)) ** 2 + exponent_error
    # The exponent z also takes two roundings of its own size.
    error = per_magnitude * magnitude + roundoff(2) * weighted
    return values, error * np.exp(4 * exponent_error) + 2 * (len(c) + np.abs(c).sum()) * UNDERFLOW


def _strip(shared: tuple[float, Grid, Dense, Dense, Vector], strip: Matrix) -> Dense:
    """Σ cK, Σ|c|K and Σ|c|zK for each row."""
    gamma, grid, coarse, fine, c = shared
    h, rest, squares, e = grid.split(np.asarray(strip))
    ones = np.ones(len(h))
    left, left_fine = np.column_stack([h, squares, ones]), np.column_stack([h, rest, e, ones])
    high, low = np.zeros((2, len(h), TILE // _GROUP))
    magnitude, weighted = np.zeros((2, len(h)))
    groups = np.arange(TILE)[:, None] // _GROUP == np.arange(TILE // _GROUP)
    for block in blocks(len(c)):
        z = left @ coarse[block].T
        z += left_fine @ fine[block].T
        z *= -gamma
        K = np.exp(z)
        terms = K @ (c[block, None] * groups[: K.shape[1]])  # adding a zero does not round
        total = high + terms
        kept = total - high  # Knuth's two-sum
        low += (high - (total - kept)) + (terms - kept)
        high = total
        magnitude += K @ np.abs(c[block])
        weighted += np.abs(z * K) @ np.abs(c[block])
    finite = np.isfinite(magnitude)
    parts = np.hstack([high, low]).tolist()
    values = [math.fsum(row) if ok else math.nan for row, ok in zip(parts, finite, strict=True)]
    return np.array([values, magnitude, weighted])
