"""Σⱼ cⱼK(x, sⱼ) for each row x, with a bound on every rounding error, the kernel's included."""

from collections.abc import Callable, Iterable

import numpy as np

from svmcheck.arithmetic.rbf import expand_rbf
from svmcheck.arithmetic.rounding import largest, roundoff, terms_per_row
from svmcheck.arithmetic.tiles import TILE, blocks, by_strips, kernel_sums, summation_error
from svmcheck.limits import DENSE_ENTRIES
from svmcheck.model.arrays import Dense, Matrix, Rows, Vector, dense
from svmcheck.model.formulas import Formula, Gaussian
from svmcheck.model.kernel import Kernel, formula_of, kernel_matrix
from svmcheck.runtime import progress
from svmcheck.tolerances import UNDERFLOW

_SPARSE_SLOWDOWN = 32  # a sparse product costs about this many BLAS products per entry
_ENVELOPE_ROWS = 4 * TILE  # few enough to copy, and enough to hide the cost of a sparse slice


def expand(kernel: Kernel, X: Matrix, S: Matrix, c: Vector) -> tuple[Vector, Vector]:
    """The values and their error, for support vectors S with coefficients c.

    With a named kernel, c may have a row for each of several functions, and so have the results.
    """
    formula, count = formula_of(kernel), S.shape[0]
    if formula is None:  # a user's code gets no threads unasked
        return _as_given(by_strips(_called, (kernel, S, c), X, S, threads=False), len(c))
    if worth_densifying(S):
        S = dense(S)
    if isinstance(formula, Gaussian):
        values, error = expand_rbf(kernel, formula, X, S, c)
    else:
        values = kernel_sums(kernel, X, S, c)
        # Both bounds on an entry are products, so their sums need no second pass over the pairs.
        totals = _scales(formula, S) @ np.abs(c).T
        rho, sigma = map(np.multiply.outer, totals, _scales(formula, X))
        per_entry = roundoff(formula.roundings(terms_per_row(S)))
        error = summation_error(count) * rho + per_entry * sigma
    return values, error + (count + np.abs(c).sum(axis=-1, keepdims=True)) * UNDERFLOW


def expand_stored(K: Matrix, support: Rows, c: Vector) -> tuple[Vector, Vector]:
    """The same, from a stored kernel matrix."""
    sums, strips = [], blocks(K.shape[0])
    with progress.task("Scoring rows", len(strips)) as advance:
        for rows in strips:
            strip = K[rows]
            sums.append(_given_sums((dense(strip[:, support[b]]) for b in blocks(len(c))), c))
            advance()
    return _as_given(np.hstack(sums), len(c))


def envelope(kernel: Kernel, X: Matrix) -> Vector:
    """ρ with |K(x, v)| ≤ ρ(x)ρ(v). For a PSD kernel it bounds ‖φ(x)‖."""
    if formula := formula_of(kernel):
        upwards = 1 + roundoff(formula.roundings(terms_per_row(X)) + 2)
        return _by_rows(formula.envelope, X) * upwards + UNDERFLOW
    diagonal = _by_rows(lambda A: kernel_matrix(kernel, A, A).diagonal(), X, TILE // 8)
    return root_of_diagonal(diagonal)


def entry_errors(kernel: Kernel, X: Matrix) -> Vector:
    """e such that `kernel_matrix` errs by at most e(x)e(v) on these rows."""
    formula = formula_of(kernel)
    if formula is None:
        return np.zeros(X.shape[0])
    exact = np.full(X.shape[0], formula.exact_at_origin)
    exact[X.nonzero()[0]] = False
    squares = roundoff(formula.roundings(terms_per_row(X))) * _scales(formula, X)[1] ** 2
    return np.where(exact, 0.0, np.sqrt(squares + UNDERFLOW))


def relative_entry_error(kernel: Kernel, X: Matrix) -> float:
    """η such that `kernel_matrix` errs by at most η·ρ(x)ρ(v) here, apart from underflow."""
    formula = formula_of(kernel)
    if formula is None:
        return 0.0
    rho, sigma = _scales(formula, X)
    ratios = np.divide(sigma, rho, out=np.ones(len(rho)), where=sigma != rho)
    return roundoff(formula.roundings(terms_per_row(X))) * largest(ratios**2)


def root_of_diagonal(diagonal: Vector) -> Vector:
    return np.sqrt(np.abs(diagonal)) * (1 + roundoff(2))


def worth_densifying(S: Matrix) -> bool:
    """Whether BLAS on a dense copy of sparse rows beats a sparse product."""
    if isinstance(S, np.ndarray):
        return False
    m, d = S.shape
    return d <= TILE or (m * d <= _SPARSE_SLOWDOWN * S.nnz and max(m, TILE) * d <= DENSE_ENTRIES)


def _called(shared: tuple[Kernel, Matrix, Vector], strip: Matrix) -> Dense:
    kernel, S, c = shared
    return _given_sums((kernel_matrix(kernel, strip, S[block]) for block in blocks(len(c))), c)


def _given_sums(tiles: Iterable[Dense], c: Vector) -> Dense:
    """Σ cK and Σ |cK|, for each row of a strip."""
    pairs = zip(tiles, blocks(len(c)), strict=True)
    return np.asarray(sum(np.array([K @ c[b], np.abs(K) @ np.abs(c[b])]) for K, b in pairs))


def _as_given(sums: Dense, terms: int) -> tuple[Vector, Vector]:
    """The kernel values count as exact, so only the sum rounds."""
    values, magnitude = sums
    return values, summation_error(terms) * magnitude + terms * UNDERFLOW


def _scales(formula: Formula, X: Matrix) -> Dense:
    """ρ and σ for each row, as computed. `roundoff` leaves room for their own rounding."""

    def both(rows: Matrix) -> Dense:
        rho = formula.envelope(rows)
        return np.array([rho, formula.error_scale(rows, rho)])

    return _by_rows(both, X) + UNDERFLOW


def _by_rows(measure: Callable[[Matrix], Vector], X: Matrix, size: int = _ENVELOPE_ROWS) -> Vector:
    """Some rows at a time, so that no temporary is as large as X."""
    if X.shape[0] <= size:
        return measure(X)
    return np.hstack([measure(X[rows]) for rows in blocks(X.shape[0], size)])
