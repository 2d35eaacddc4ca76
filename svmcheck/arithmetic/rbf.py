"""exp for large RBF passes. Without AVX-512, NumPy's is not vectorised, and is most of their time.

exp(x) = 2ᵏ·exp(r), where r = x − k·log 2 lies within ½·log 2 of 0. Taylor's polynomial of degree 12
misses exp(r) by 2.2u, and Horner's rule adds Σ(2j + 2)|r|ʲ/j!·u < 4u. As exp(r) > 0.7, that is
within LIBM_ROUNDINGS. Two more errors are for the caller to count: forming r moves x by at most
3u(|x| + 1), and no result is below LEAST_VALUE.

The RBF kernel's pass, Σⱼ cⱼ exp(−γ‖x − sⱼ‖²), and its rounding error.

The RBF pass with some twenty times less error, for problems too large for wider numbers.

Split each x = μ + h + l without rounding, where h lies on a grid g so coarse that BLAS computes
‖h − h′‖² exactly, and |l| ≤ g/2. With e = 2h·l + ‖l‖²,

    ‖x − x′‖² = ‖h − h′‖² + e + e′ − 2(h·l′ + l·(h′ + l′)).

If |h| + g ≤ M, the last terms total at most 4dMg, so their rounding is some 2⁻²⁰ of the plain
pass's. The sum over support vectors runs in groups of eight, and the groups are added with their
rounding errors kept.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from svmcheck.arithmetic.rounding import largest, roundoff, terms_per_row
from svmcheck.arithmetic.tiles import (
    TILE,
    blocks,
    by_strips,
    kernel_sums,
    summation_error,
    tiled_sums,
)
from svmcheck.model.arrays import Dense, Matrix, Rows, Vector, dense, squared_lengths
from svmcheck.model.kernel import Kernel, dot_products
from svmcheck.runtime.compiled import compiled
from svmcheck.tolerances import LIBM_ROUNDINGS, RBF_EXPONENT_ERROR, UNDERFLOW

_LEAST_EXPONENT = -700.0  # 2ᵏ is still a normal number
LEAST_VALUE = 2 * math.exp(_LEAST_EXPONENT)
_TAYLOR = tuple(1 / math.factorial(j) for j in range(12, -1, -1))
_LOG_2 = math.log(2)


def exponentials(z: Dense, p: Vector, q: Vector) -> Dense:
    """exp(zᵢⱼ − pᵢ − qⱼ), in place, for finite exponents that are not above 700."""
    compiled(_in_place, reorder=False)(z, p, q)
    return z


def _in_place(z, p, q):  # type: ignore[no-untyped-def]
    for i in range(len(p)):
        row = z[i]
        for j in range(len(q)):
            x = max(row[j] - p[i] - q[j], _LEAST_EXPONENT)
            k = np.floor(x * (1 / _LOG_2) + 0.5)
            r, value = x - k * _LOG_2, 0.0
            for coefficient in _TAYLOR:
                value = value * r + coefficient
            row[j] = value * np.int64((np.int64(np.int32(k)) + 1023) << 52).view(np.float64)


_SMALL_PASS = 2**24  # multiplications that take milliseconds without BLAS
_LARGE_PASS = 2**27  # kernel values on which the compiled exp about repays loading Numba


def expand_rbf(kernel: Kernel, X: Matrix, S: Matrix, c: Vector) -> tuple[Vector, Vector]:
    """With q = γ‖x − μ‖², the exponent 2γ(x − μ)·(s − μ) − q(x) − q(s) is one BLAS product.

    It errs by at most ε = γₖ(q(x) + q(s)), which changes K by a factor of at most exp(ε).
    """
    n, d = X.shape
    has_fallback = c.dtype == np.float64 and isinstance(S, np.ndarray)  # all that cdist takes
    if has_fallback and n * S.size <= _SMALL_PASS:
        return _by_differences(kernel, X, S, c)
    large = has_fallback and n * len(c) >= _LARGE_PASS
    support = _Support(kernel.gamma, S, c, compiled=large)
    per_q = roundoff(
        3 * (d if isinstance(S, np.ndarray) else terms_per_row(X) + 3 * terms_per_row(S)) + 12
    )
    # The support vectors are mostly rows too, so this foresees most passes that would be in vain.
    if has_fallback and not 2 * per_q * support.largest_q <= RBF_EXPONENT_ERROR:
        return _by_differences(kernel, X, S, c)
    values, magnitude, weighted, q_rows = by_strips(_Support.sums, support, X, S)
    worst = per_q * (largest(q_rows) + support.largest_q)
    if has_fallback and not worst <= RBF_EXPONENT_ERROR:
        return _by_differences(kernel, X, S, c)
    per_magnitude = summation_error(len(c)) + roundoff(LIBM_ROUNDINGS) + per_q * q_rows
    per_magnitude += 4 * (kernel.gamma + 1) * d * UNDERFLOW
    error = per_magnitude * magnitude + per_q * weighted + np.abs(c).sum() * UNDERFLOW
    if large:  # the exponent is at most 2(q(x) + q(s)) in size
        error += roundoff(6) * ((q_rows + 1) * magnitude + weighted) + np.abs(c).sum() * LEAST_VALUE
    return values, error * np.exp(worst)


class _Support:
    """The support vectors' factor of the exponent, [2γ(s − μ), 1, −q(s)], in blocks.

    Of sparse rows, only mostly full columns are centred.
    """

    def __init__(self, gamma: float, S: Matrix, c: Vector, *, compiled: bool) -> None:
        self._gamma, self._compiled = gamma, compiled
        self._centre = S.mean(axis=0) if isinstance(S, np.ndarray) else _sparse_centre(S)
        self._columns = _varying_columns(S, self._centre)
        self._factors, q_blocks = [], []
        for block in blocks(len(c)):
            centred, q = self._centred(S[block])
            centred *= 2 * gamma
            self._factors.append(_appended(centred, np.ones(len(q)), -q))
            q_blocks.append(q)
        q = np.hstack(q_blocks)
        self._weights = np.array([c, np.abs(c), np.abs(c) * q])
        self.largest_q = largest(q)

    def sums(self, strip: Matrix) -> Dense:
        """Σ cK, Σ |c|K, Σ |c|q(s)K and q(x), for each row x."""
        centred, q = self._centred(strip)
        left = _appended(centred, -q, np.ones(len(q)))
        exponents = (dot_products(left, right) for right in self._factors)
        tiles = map(self._exp, exponents)
        return np.vstack([tiled_sums(tiles, self._weights, len(q)), q])

    def _exp(self, z: Dense) -> Dense:
        if self._compiled:
            return exponentials(z, np.zeros(z.shape[0]), np.zeros(z.shape[1]))
        return np.asarray(np.exp(z, out=z))

    def _centred(self, X: Matrix) -> tuple[Any, Vector]:
        """x − μ, in the columns where some s − μ is not 0, and q(x)."""
        if isinstance(self._centre, np.ndarray):
            centred = dense(X) - self._centre
        else:
            centred = sparse.csr_array(X) - self._centre[np.zeros(X.shape[0], dtype=np.intp)]
        q = self._gamma * squared_lengths(centred)
        return centred if self._columns is None else centred.take(self._columns, axis=1), q


def _varying_columns(S: Matrix, centre: Any) -> Rows | None:
    """Images and one-hot codes have many that add only zeros to the product. None is all."""
    if not isinstance(S, np.ndarray):
        return None
    varying = (S.min(axis=0) != centre) | (S.max(axis=0) != centre)
    return None if varying.all() else np.flatnonzero(varying)


def _appended(A: Matrix, *columns: Vector) -> Any:
    if isinstance(A, np.ndarray):
        return np.column_stack([A, *columns])
    return sparse.hstack([A, sparse.csr_array(np.column_stack(columns))], format="csr")


def _sparse_centre(S: Any) -> Any:
    """The mean of each column that at least half the rows use, as one sparse row."""
    columns, position, counts = np.unique(S.indices, return_inverse=True, return_counts=True)
    full, means = 2 * counts >= S.shape[0], np.bincount(position, S.data, len(columns)) / S.shape[0]
    return sparse.csr_array((means[full], columns[full], [0, full.sum()]), shape=(1, S.shape[1]))


def _by_differences(kernel: Kernel, X: Matrix, S: Matrix, c: Vector) -> tuple[Vector, Vector]:
    """Slower, but the exponent z has a small relative error, and z·exp(−z) ≤ 1/e."""
    values, magnitude = kernel_sums(kernel, X, S, np.array([c, np.abs(c)]))
    d = S.shape[1]
    per_entry = roundoff(d + 4) / math.e + kernel.gamma * d * UNDERFLOW
    summed = (summation_error(len(c)) + roundoff(LIBM_ROUNDINGS)) * magnitude
    return values, summed + per_entry * np.abs(c).sum()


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
