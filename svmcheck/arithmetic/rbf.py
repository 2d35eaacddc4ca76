"""The RBF pass, Σⱼ cⱼ exp(−γ‖x − sⱼ‖²), with its rounding error. There are three routes.

by differences     The kernel's own formula. It is slow, and loses nothing to an offset.
by a dot product   One BLAS call gives the exponents. Large passes also get a compiled exp.
by split rows      Twice the work for some twenty times less error, and still all BLAS.
"""

import math
from collections.abc import Iterator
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
from svmcheck.model.arrays import Dense, Matrix, Rows, Vector, dense, dot_products, squared_lengths
from svmcheck.model.formulas import Gaussian
from svmcheck.model.kernel import Kernel
from svmcheck.runtime.compiled import compiled
from svmcheck.tolerances import (
    LIBM_ROUNDINGS,
    RBF_EXPONENT_ERROR,
    RBF_SMALL_EXPONENT_ERROR,
    UNDERFLOW,
)

_TINY_PASS = 2**20  # multiplications that take no longer without BLAS than to set it up
_SMALL_PASS = 2**24  # and those that take milliseconds
_LARGE_PASS = 2**27  # kernel values on which the compiled exp about repays loading Numba
_SPLIT_SHARE = 1 / 8  # of that. A split pass mostly follows a solver, which has loaded it.

_LEAST_EXPONENT = -700.0  # 2ᵏ is still a normal number
LEAST_VALUE = 2 * math.exp(_LEAST_EXPONENT)
_TAYLOR = tuple(1 / math.factorial(j) for j in range(12, -1, -1))
_LOG_2 = math.log(2)

_GROUP = 8  # terms of a split pass that are summed before the rounding errors are kept
_SAFE_EXPONENT = 400  # within 2^±this, no square of the grid underflows or overflows


def expand_rbf(
    kernel: Kernel, formula: Gaussian, X: Matrix, S: Matrix, c: Vector
) -> tuple[Vector, Vector]:
    """By a dot product, unless that would lose more digits than its speed is worth."""
    has_differences = c.dtype == np.float64 and isinstance(S, np.ndarray)  # all that cdist takes
    work = math.inf if c.ndim > 1 else X.shape[0] * S.size  # the passes of classes add up
    if not has_differences or work > _TINY_PASS:
        limit = RBF_EXPONENT_ERROR if work > _SMALL_PASS else RBF_SMALL_EXPONENT_ERROR
        large = has_differences and X.shape[0] * S.shape[0] >= _LARGE_PASS
        exponents = Exponents(kernel.gamma, S)
        if found := _by_dot_product(
            exponents, X, S, c, limit if has_differences else None, large=large
        ):
            return found
    values, magnitude = kernel_sums(kernel, X, S, np.array([c, np.abs(c)]))
    # The error of exp itself is relative, so it is charged on Σ|c|K and not on Σ|c|.
    error = (summation_error(S.shape[0]) + roundoff(LIBM_ROUNDINGS)) * magnitude
    size = np.abs(c).sum(axis=-1, keepdims=True)
    return values, error + roundoff(formula.exponent_roundings(S.shape[1])) * size


class Exponents:
    """−γ‖x − s‖² for fixed rows s, as [x − μ, −q(x), 1]·[2γ(s − μ), 1, −q(s)].

    Here q(x) = γ‖x − μ‖², and μ is the mean of the s. Of sparse rows, only mostly full columns are
    centred.
    """

    def __init__(self, gamma: float, S: Matrix, tile: int = TILE) -> None:
        self._gamma, self._terms = gamma, terms_per_row(S)
        self._centre = S.mean(axis=0) if isinstance(S, np.ndarray) else _sparse_centre(S)
        self._columns = _varying_columns(S, self._centre)
        self._factors, self._q_blocks = [], []
        for block in blocks(S.shape[0], tile):
            centred, q = self._centred(S[block])
            centred *= 2 * gamma
            if isinstance(centred, np.ndarray):
                centred = np.column_stack([centred, np.ones(len(q)), -q])
            self._factors.append(centred)
            self._q_blocks.append(q)
        self.q: Vector = np.hstack(self._q_blocks)

    def tiles(self, strip: Matrix) -> tuple[Iterator[Dense], Vector]:
        """The exponents of some rows, in tiles from left to right, and q(x) for each row."""
        centred, q = self._centred(strip)
        if isinstance(centred, np.ndarray):
            left = np.column_stack([centred, -q, np.ones(len(q))])
            return (left @ right.T for right in self._factors), q

        def tile(right: Matrix, q_right: Vector) -> Dense:
            """Two full columns would fill a sparse product, so the q are taken off afterwards."""
            z = dot_products(centred, right)
            z -= q[:, None]
            z -= q_right
            return z

        return map(tile, self._factors, self._q_blocks), q

    def error(self, X: Matrix) -> tuple[float, float]:
        """r and a, such that an exponent errs by at most r·(q(x) + q(s)) + a on these rows.

        The product's n terms total at most 2(q(x) + q(s)), so it counts 2n roundings, and q counts
        n. Twelve more cover the centring and the rest. A sparse μ has at most twice the entries of
        the fullest s. The a is for underflow.
        """
        is_dense = isinstance(self._centre, np.ndarray)
        terms = self._terms if is_dense else terms_per_row(X) + 3 * self._terms
        return roundoff(3 * terms + 12), (self._gamma + 1) * UNDERFLOW * 4 * X.shape[1]

    def _centred(self, X: Matrix) -> tuple[Any, Vector]:
        """x − μ, in the columns where some s − μ is not 0, and q(x)."""
        if isinstance(self._centre, np.ndarray):
            centred = dense(X) - self._centre
        else:
            centred = sparse.csr_array(X) - self._centre[np.zeros(X.shape[0], dtype=np.intp)]
        q = self._gamma * squared_lengths(centred)
        return centred if self._columns is None else centred.take(self._columns, axis=1), q


def _by_dot_product(
    exponents: Exponents, X: Matrix, S: Matrix, c: Vector, limit: float | None, *, large: bool
) -> tuple[Vector, Vector] | None:
    """An exponent's error ε changes K by a factor of exp(ε). None if ε may pass the limit."""
    (per_q, lost), largest_q = exponents.error(X), largest(exponents.q)
    # The support vectors are mostly rows too, so this foresees most passes that would be in vain.
    if limit is not None and not 2 * per_q * largest_q <= limit:
        return None
    weights = np.vstack([c, np.abs(c), np.abs(c) * exponents.q])
    sums = by_strips(_sums, (exponents, weights, large), X, S)
    (values, magnitude, weighted), q = sums[:-1].reshape(3, *c.shape[:-1], -1), sums[-1]
    worst = per_q * (largest(q) + largest_q)
    if limit is not None and not worst <= limit:
        return None
    per_magnitude = summation_error(S.shape[0]) + roundoff(LIBM_ROUNDINGS) + per_q * q + lost
    size = np.abs(c).sum(axis=-1, keepdims=True)
    error = per_magnitude * magnitude + per_q * weighted + size * UNDERFLOW
    if large:  # the errors of `exponentials`, where |x| ≤ 2(q(x) + q(s))
        error += roundoff(6) * ((q + 1) * magnitude + weighted) + size * LEAST_VALUE
    return values, error * np.exp(worst)


def _sums(shared: tuple[Exponents, Dense, bool], strip: Matrix) -> Dense:
    """Σ cK, Σ |c|K, Σ |c|q(s)K and q(x), for each row x."""
    exponents, weights, large = shared
    tiles, q = exponents.tiles(strip)
    values = (
        exponentials(z, np.zeros(len(q)), np.zeros(z.shape[1])) if large else np.exp(z, out=z)
        for z in tiles
    )
    return np.vstack([tiled_sums(values, weights, len(q)), q])


def _varying_columns(S: Matrix, centre: Any) -> Rows | None:
    """Images and one-hot codes have many that add only zeros to the product. None is all."""
    if not isinstance(S, np.ndarray):
        return None
    varying = (S.min(axis=0) != centre) | (S.max(axis=0) != centre)
    return None if varying.all() else np.flatnonzero(varying)


def _sparse_centre(S: Any) -> Any:
    """The mean of each column that at least half the rows use, as one sparse row."""
    columns, position, counts = np.unique(S.indices, return_inverse=True, return_counts=True)
    sums = np.bincount(position, S.data.astype(float), len(columns))  # it takes no long double
    full, means = 2 * counts >= S.shape[0], sums / S.shape[0]
    return sparse.csr_array((means[full], columns[full], [0, full.sum()]), shape=(1, S.shape[1]))


def exponentials(z: Dense, p: Vector, q: Vector) -> Dense:
    """exp(zᵢⱼ − pᵢ − qⱼ), in place, for finite exponents that are not above 700.

    Without AVX-512, NumPy's exp is not vectorised, and is most of the time of a pass.

    exp(x) = 2ᵏ·exp(r), where r = x − k·log 2 lies within ½·log 2 of 0. Taylor's polynomial of
    degree 12 misses exp(r) by 2.2u, and Horner's rule adds Σ(2j + 2)|r|ʲ/j!·u < 4u. As
    exp(r) > 0.7, that is within LIBM_ROUNDINGS. Two more errors are for the caller to count:
    forming r moves x by at most 3u(|x| + 1), and no result is below exp(−700) < LEAST_VALUE.
    """
    compiled(_exp_in_place, reorder=False)(z, p, q)
    return z


def _exp_in_place(z, p, q):  # type: ignore[no-untyped-def]
    for i in range(len(p)):
        row = z[i]
        for j in range(len(q)):
            x = max(row[j] - p[i] - q[j], _LEAST_EXPONENT)
            k = np.floor(x * (1 / _LOG_2) + 0.5)
            r, value = x - k * _LOG_2, 0.0
            for coefficient in _TAYLOR:
                value = value * r + coefficient
            row[j] = value * np.int64((np.int64(np.int32(k)) + 1023) << 52).view(np.float64)


@dataclass(frozen=True, eq=False)
class Grid:
    """Splits x = μ + h + l without rounding. h lies on a grid g so coarse that BLAS computes
    ‖h − h′‖² exactly, and |l| ≤ g/2. With e = 2h·l + ‖l‖²,

        ‖x − x′‖² = ‖h − h′‖² + e + e′ − 2(h·l′ + l·(h′ + l′)).

    If |h| + g ≤ M, the last terms total at most 4dMg, so their rounding is some 2⁻²⁰ of that of
    the plain dot product.
    """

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
    """Σⱼ cⱼ exp(−γ‖x − sⱼ‖²) and its error, for rows within the range of the grid.

    The sum runs in groups, and the groups are added with their rounding errors kept.
    """
    h, rest, squares, e = grid.split(S)
    ones, d = np.ones(len(S)), X.shape[1]
    coarse = np.column_stack([-2 * h, ones, squares])
    fine = np.column_stack([-2 * rest, -2 * (h + rest), ones, e])
    large = len(X) * len(S) >= _LARGE_PASS * _SPLIT_SHARE
    shared = gamma, grid, coarse, fine, c, large
    values, magnitude, weighted = by_strips(_split_sums, shared, X, S)
    exponent_error = gamma * (roundoff(3 * d + 8) * 4 * d * grid.reach * grid.step)
    exponent_error += 8 * (gamma + 1) * d * UNDERFLOW
    # The kept errors are themselves summed with rounding, which is of second order.
    per_magnitude = roundoff(_GROUP + LIBM_ROUNDINGS + 2) + roundoff(len(c)) ** 2 + exponent_error
    # The exponent z also takes two roundings of its own size.
    error = per_magnitude * magnitude + roundoff(2) * weighted
    if large:  # the errors of `exponentials`
        error += roundoff(4) * (magnitude + weighted) + np.abs(c).sum() * LEAST_VALUE
    return values, error * np.exp(4 * exponent_error) + 2 * (len(c) + np.abs(c).sum()) * UNDERFLOW


def _split_sums(shared: tuple[float, Grid, Dense, Dense, Vector, bool], strip: Matrix) -> Dense:
    """Σ cK, Σ|c|K and Σ|c|zK for each row."""
    gamma, grid, coarse, fine, c, large = shared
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
        K = exponentials(z.copy(), *map(np.zeros, z.shape)) if large else np.exp(z)
        terms = K @ (c[block, None] * groups[: K.shape[1]])  # adding a zero does not round
        total = high + terms
        kept = total - high  # Knuth's two-sum
        low += (high - (total - kept)) + (terms - kept)
        high = total
        magnitude += K @ np.abs(c[block])
        weighted += np.abs(np.multiply(z, K, out=z), out=z) @ np.abs(c[block])
    finite = np.isfinite(magnitude)
    parts = np.hstack([high, low]).tolist()
    values = [math.fsum(row) if ok else math.nan for row, ok in zip(parts, finite, strict=True)]
    return np.array([values, magnitude, weighted])
