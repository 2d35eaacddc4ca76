"""A proof that A + lift·D is positive semi-definite, where D is the diagonal of A.

It follows Rump, "Verification of positive definiteness", BIT 46 (2006). The diagonal is shifted by
about s·D, and the floats A′ that result are factored. Whatever L comes out, LLᵀ is PSD. So if
A′ − A ⪯ s·D, and E = A′ − LLᵀ has ‖D^−½·E·D^−½‖₂ ≤ e, then

    A + (s + e)·D  ⪰  A′ + e·D  =  LLᵀ + (E + e·D)  ⪰  0.

With s ≤ −e, A itself is PSD. Rump's e is about n²u, and costs nothing. Where that would be most of
the lift, E is computed instead, which gives about n·u for three times the work of the factor.

Only the lower triangle of A is read.
"""

import math

import numpy as np

from svmcheck.arithmetic.rounding import largest, length, roundoff, row_lengths
from svmcheck.arithmetic.tiles import TILE, blocks
from svmcheck.model.arrays import Dense, Vector
from svmcheck.runtime import progress
from svmcheck.tolerances import BOUND_INFLATION, LIFT_SLACK, UNIT_ROUNDOFF

_STRIP = 2 * TILE  # enough rows for their products to outweigh their splitting
_FIRST_PANEL = 8

# A diagonal below 2 gives rows of L shorter than 2. Rounded to this grid, their products are
# multiples of 2⁻⁵⁰, and by Cauchy-Schwarz every partial sum is below 8. So none of them rounds.
_GRID = 2.0**-25

# An underflow loses 2⁻¹⁰²² at most, which `equilibrate` magnifies by 2⁵³⁷ at most. This covers n³.
_UNDERFLOWS = UNIT_ROUNDOFF**2


def equilibrate(K: Dense) -> Vector:
    """Scale K in place to a diagonal of ½ to 2 in size, by the powers of two that are returned.

    That rounds nothing, and K needs the same lift as before.
    """
    scales = np.ldexp(1.0, -(np.frexp(K.diagonal())[1] // 2))
    K *= scales
    K *= scales[:, None]
    return np.asarray(scales)


def rump_error(n: int) -> float:
    """e where the rows of D^−½·L have length 1.

    |E| ≤ γₙ₊₁·|L||L|ᵀ in whatever order the sums are taken, so blocks change nothing. One more
    rounding is for a division done with a reciprocal. The norm of |L||L|ᵀ is at most its trace.
    """
    return n * roundoff(n + 2)


def lift_by_factoring(A: Dense, shift: float, doubt: float = 0.0) -> float | Vector:
    """A lift for every matrix within `doubt` of an equilibrated A, in the norm of e.

    If the factorisation breaks down, which proves nothing, it is each row's share in that.
    """
    diagonal, shifted = A.diagonal(), A.diagonal() * (1 + shift)
    L, pivots = _factor(A, shifted)
    if pivots < len(A):
        return _suspicion(A, L, pivots)
    lengths = row_lengths(L)
    if not (lengths < 2).all():  # LAPACK may carry a NaN to the end
        return np.asarray(1.0 * ~(lengths < 2))
    s = float(np.max((shifted - diagonal) / diagonal))
    s += doubt + roundoff(4) * (abs(s) + doubt)
    e = rump_error(len(A)) * largest(lengths**2 / diagonal)
    if s + e > max(s * (1 + LIFT_SLACK), 0):
        e = min(e, _residual_norm(A, shifted, L, lengths))
    return max(s + e * BOUND_INFLATION + _UNDERFLOWS, 0.0) * (1 + roundoff(4))


def _factor(A: Dense, shifted: Vector) -> tuple[Dense, int]:
    """L, and how many of its pivots are positive. It stops at the first that is not.

    The panels double in width, and are subtracted in order. One long dot product would lose the
    tiny terms that follow the rank of A, all with one sign, and E would be ten times as large.
    """
    from scipy.linalg import solve_triangular
    from scipy.linalg.lapack import dpotrf

    n, L, start = len(A), np.zeros(A.shape), 0
    done: list[slice] = []
    with progress.task("Factoring the kernel", n) as advance:
        while start < n:
            width = min(max(start, _FIRST_PANEL), _STRIP, n - start)
            columns = slice(start, start + width)
            panel = A[start:, columns].copy()
            np.fill_diagonal(panel, shifted[columns])
            for earlier in done:
                panel -= L[start:, earlier] @ L[columns, earlier].T
            top, broken_at = dpotrf(panel[:width], lower=True)
            L[columns, columns] = top
            if broken_at:
                return L, start + broken_at - 1
            below = solve_triangular(top, panel[width:].T, lower=True, check_finite=False)
            L[columns.stop :, columns], start = below.T, columns.stop
            done.append(columns)
            advance(width)
    return L, n


def _residual_norm(A: Dense, shifted: Vector, L: Dense, lengths: Vector) -> float:
    """e, from E = (A′ − HHᵀ) − (HTᵀ + TLᵀ), where L = H + T and H is on the grid.

    HHᵀ is exact. With tᵢ = ‖Tᵢ‖ and mᵢ = ‖Lᵢ‖ + tᵢ, the rest errs by γₙ₊₃·(mᵢtⱼ + tᵢmⱼ), and by a
    few roundings of Eᵢⱼ itself. The Frobenius norm and the largest row sum each bound ‖·‖₂.
    """
    n, roots = len(A), np.sqrt(A.diagonal())
    squares, sums, tails = 0.0, np.zeros(n), np.zeros(n)
    strips = blocks(n, _STRIP)
    with progress.task("Proving the kernel PSD", len(strips)) as advance:
        for k, columns in enumerate(strips):
            right = L[columns, : columns.stop]  # past that they are 0
            right_head, right_tail = _split(right)
            tails[columns] = row_lengths(right_tail)
            for rows in strips[k:]:
                head, tail = _split(L[rows, : columns.stop])
                E = A[rows, columns].copy()
                if rows is columns:
                    np.fill_diagonal(E, shifted[rows])
                E -= head @ right_head.T
                E -= head @ right_tail.T + tail @ right.T
                E = np.abs(E) / roots[columns] / roots[rows, None]
                below = E
                if rows is columns:
                    E, below = np.tril(E), np.tril(E, -1)
                squares += float(np.sum(E * E) + np.sum(below * below))
                sums[rows] += E.sum(axis=1)
                sums[columns] += below.sum(axis=0)
            advance()
    rounding = 2 * roundoff(n + 3) * length((lengths + tails) / roots) * length(tails / roots)
    return min(math.sqrt(squares), largest(sums)) + rounding


def _split(rows: Dense) -> tuple[Dense, Dense]:
    head = np.rint(rows / _GRID)
    head *= _GRID
    return head, rows - head


def _suspicion(A: Dense, L: Dense, pivot: int) -> Vector:
    """|x| for the x that ends at the pivot and has the least curvature. L is overwritten."""
    from scipy.linalg import cho_solve

    rest = np.arange(pivot, len(A))
    L[rest] = 0
    L[rest, rest] = 1
    column = np.where(np.arange(len(A)) < pivot, A[pivot], 0.0)
    weights = np.abs(cho_solve((L.T, False), column, check_finite=False))
    weights[pivot] = math.inf
    return np.asarray(weights)
