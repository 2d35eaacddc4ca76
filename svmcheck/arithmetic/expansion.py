"""Σⱼ cⱼK(x, sⱼ) for each row x, with a bound on every rounding error, the kernel's included."""

from collections.abc import Callable, Iterable

import numpy as np

from svmcheck.arithmetic.rbf import expand_rbf
from svmcheck.arithmetic.rounding import roundoff, row_lengths, terms_per_row
from svmcheck.arithmetic.tiles import TILE, blocks, by_strips, kernel_sums, summation_error
from svmcheck.limits import DENSE_ENTRIES
from svmcheck.model.arrays import Dense, Matrix, Rows, Vector, dense
from svmcheck.model.kernel import Kernel, kernel_matrix
from svmcheck.runtime import progress
from svmcheck.tolerances import LIBM_ROUNDINGS, UNDERFLOW

_SPARSE_SLOWDOWN = 32  # a sparse product costs about this many BLAS products per entry
_ENVELOPE_ROWS = 4 * TILE  # few enough to copy, and enough to hide the cost of a sparse slice


def expand(kernel: Kernel, X: Matrix, S: Matrix, c: Vector) -> tuple[Vector, Vector]:
    """The values and their error, for support vectors S with coefficients c."""
    if kernel.name == "callable":
        # A user's code gets no threads unasked.
        return _as_given(by_strips(_called, (kernel, S, c), X, S, threads=False), len(c))
    if worth_densifying(S):
        S = dense(S)
    route = expand_rbf if kernel.name == "rbf" else _expand_by_dot_products
    values, error = route(kernel, X, S, c)
    return values, error + (len(c) + np.abs(c).sum()) * UNDERFLOW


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
    """ρ with |K(x, v)| ≤ ρ(x)ρ(v), by Cauchy-Schwarz. For a PSD kernel it bounds ‖φ(x)‖."""
    match kernel.name:
        case "rbf" | "sigmoid":
            return np.ones(X.shape[0])
        case "poly":
            powered = _argument_envelope(kernel, X) ** kernel.degree
            return powered * (1 + roundoff(LIBM_ROUNDINGS)) + UNDERFLOW
        case "conjunctions":
            return _by_rows(_conjunctions_envelope, X, _ENVELOPE_ROWS)
        case _:
            diagonal = _by_rows(lambda A: kernel_matrix(kernel, A, A).diagonal(), X, TILE // 8)
            return root_of_diagonal(diagonal)


def entry_errors(kernel: Kernel, X: Matrix) -> Vector:
    """e such that `kernel_matrix` errs by at most e(x)e(v), where no theorem makes K PSD.

    The roundings are those of `_expand_by_dot_products`, with |tanh t| ≤ |t|.
    """
    terms = terms_per_row(X) + 3
    match kernel.name:
        case "precomputed" | "callable":  # their values define the problem
            return np.zeros(X.shape[0])
        case "poly":
            relative, size = kernel.degree * terms, envelope(kernel, X)
        case "sigmoid":
            relative, size = terms, _argument_envelope(kernel, X)
        case _:
            raise NotImplementedError(f"No rounding error is derived for the {kernel.name} kernel.")
    exact = np.full(X.shape[0], kernel.coef0 == 0)  # then a row of zeros has the argument 0
    exact[X.nonzero()[0]] = False
    return np.where(exact, 0.0, np.sqrt(roundoff(relative + LIBM_ROUNDINGS) * size**2 + UNDERFLOW))


def root_of_diagonal(diagonal: Vector) -> Vector:
    return np.sqrt(np.abs(diagonal)) * (1 + roundoff(2))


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


def _expand_by_dot_products(
    kernel: Kernel, X: Matrix, S: Matrix, c: Vector
) -> tuple[Vector, Vector]:
    """Each entry errs by a multiple of ρ(x)ρ(s), so the bound needs no second product."""
    (values,) = kernel_sums(kernel, X, S, c[None, :])
    terms = terms_per_row(S) + 3
    magnitude = envelope(kernel, X) * (np.abs(c) @ envelope(kernel, S))
    error = (summation_error(len(c)) + roundoff(LIBM_ROUNDINGS)) * magnitude
    match kernel.name:
        case "poly":  # a power multiplies the relative error of its base by the degree
            return values, error + roundoff(kernel.degree * terms) * magnitude
        case "conjunctions":  # three roundings for each factor
            return values, error + roundoff(3 * terms) * magnitude
        case "sigmoid":  # tanh has a slope of at most 1
            argument = _argument_envelope(kernel, X) * (np.abs(c) @ _argument_envelope(kernel, S))
            return values, error + roundoff(terms) * argument
    raise NotImplementedError(f"No rounding error is derived for the {kernel.name} kernel.")


def _argument_envelope(kernel: Kernel, X: Matrix) -> Vector:
    """τ with |γ|·Σ|xₖvₖ| + |coef0| ≤ τ(x)τ(v). The floor turns underflow into relative error."""
    floor = (abs(kernel.gamma) + 1) * X.shape[1] * UNDERFLOW / roundoff(1)
    square = (
        abs(kernel.gamma) * _by_rows(row_lengths, X, _ENVELOPE_ROWS) ** 2
        + abs(kernel.coef0)
        + floor
    )
    return np.asarray(np.sqrt(square) * (1 + roundoff(4)))


def _conjunctions_envelope(X: Matrix) -> Vector:
    logs = np.log1p(X * X) if isinstance(X, np.ndarray) else (X * X).log1p()
    allowance = 1 + roundoff(terms_per_row(X) + LIBM_ROUNDINGS + 2)
    return np.asarray(np.exp(logs.sum(axis=1) / 2 * allowance) * allowance)


def _by_rows(measure: Callable[[Matrix], Vector], X: Matrix, size: int) -> Vector:
    """Some rows at a time, so that no temporary is as large as X."""
    if X.shape[0] <= size:
        return measure(X)
    return np.hstack([measure(X[rows]) for rows in blocks(X.shape[0], size)])


def worth_densifying(S: Matrix) -> bool:
    if isinstance(S, np.ndarray):
        return False
    m, d = S.shape
    return d <= TILE or (m * d <= _SPARSE_SLOWDOWN * S.nnz and max(m, TILE) * d <= DENSE_ENTRIES)
