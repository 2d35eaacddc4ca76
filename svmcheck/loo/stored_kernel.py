"""The kernel matrix in float64, with an η such that |K̂ᵢⱼ − Kᵢⱼ| ≤ η·ρᵢρⱼ, apart from underflow.

ρ is the `lengths` of the space, and a linear kernel is measured from the space's centre.
The counts of roundings are those of `checks.expansion`. That bounds a sum and stores no entry,
while the proofs here need every entry, with one η for all.
"""

import math
from collections.abc import Callable

import numpy as np

from svmcheck.arithmetic.linear import LinearSpace
from svmcheck.arithmetic.rounding import largest, roundoff, row_lengths, terms_per_row
from svmcheck.arithmetic.space import Space
from svmcheck.arithmetic.tiles import TILE, blocks
from svmcheck.limits import DENSE_ENTRIES
from svmcheck.loo.tuning import STORED_EXPONENT_ERROR
from svmcheck.model.arrays import Dense, Matrix, dense, squared_lengths
from svmcheck.model.kernel import Kernel, dot_products, kernel_matrix
from svmcheck.runtime import parallel
from svmcheck.tolerances import LIBM_ROUNDINGS, UNDERFLOW

_STRIP_WORK = 2**28  # multiplications, even without BLAS, between two looks at Ctrl-C
_THREADED_WORK = 2**25  # a smaller matrix is made before the threads would repay their start


def stored_kernel(space: Space) -> tuple[Dense, float]:
    """K̂ and η. The matrix is the form's own if it has one, and otherwise new."""
    form = space.form
    if form.stored_gram is not None:
        return form.stored_gram, 0.0
    kernel, X = form.kernel, centred_rows(space)
    if kernel.name == "rbf":
        return _rbf(kernel, dense(X) if math.prod(X.shape) <= DENSE_ENTRIES else X)
    return _by_formula(kernel, X), _formula_error(kernel, X)


def centred_rows(space: Space) -> Matrix:
    """x − μ where the space has a centre, with one rounding in each entry."""
    if isinstance(space, LinearSpace) and space.centre.any():
        return dense(space.form.X) - space.centre
    return space.form.X


def _formula_error(kernel: Kernel, X: Matrix) -> float:
    terms = terms_per_row(X) + 3
    match kernel.name:
        case "linear":
            return roundoff(terms)
        case "poly":  # a power multiplies the relative error of its base by the degree
            return roundoff(kernel.degree * terms + LIBM_ROUNDINGS)
        case "conjunctions":
            return roundoff(3 * terms)
        case "sigmoid":  # ρ = 1, and tanh has a slope of at most 1
            argument = abs(kernel.gamma) * largest(row_lengths(X) ** 2) + abs(kernel.coef0)
            lost = abs(kernel.gamma) * terms * UNDERFLOW
            return roundoff(terms * argument + LIBM_ROUNDINGS) + lost
        case "callable":  # its values define the problem
            return 0.0
        case _:  # with no bound, nothing is proven
            return math.inf


def _rbf(kernel: Kernel, X: Matrix) -> tuple[Dense, float]:
    """With z = x − μ and q = γ‖z‖², the exponent is 2γ·zᵢ·zⱼ − qᵢ − qⱼ.

    It errs by γₖ(qᵢ + qⱼ): k is d for the product, d for q, and 12 for the centring and the rest.
    Differences are slower, but the exponent t has a small relative error, and t·exp(−t) ≤ 1/e.
    """
    gamma, d = kernel.gamma, terms_per_row(X)
    Z = X - X.mean(axis=0) if isinstance(X, np.ndarray) else X
    q = gamma * squared_lengths(Z)
    exponent_error = roundoff(2 * d + 12) * 2 * largest(q)
    rest = roundoff(LIBM_ROUNDINGS) + 4 * (gamma + 1) * d * UNDERFLOW
    if isinstance(X, np.ndarray) and not exponent_error <= STORED_EXPONENT_ERROR:
        return _by_formula(kernel, X), roundoff(d + 4) / math.e + rest

    def fill(rows: slice, strip: Dense) -> None:
        np.multiply(dot_products(Z[rows], Z), 2 * gamma, out=strip)
        strip -= q[rows, None]
        strip -= q
        np.exp(strip, out=strip)

    return _in_strips(fill, X), float(np.expm1(exponent_error + rest))


def _by_formula(kernel: Kernel, X: Matrix) -> Dense:
    def fill(rows: slice, strip: Dense) -> None:
        strip[:] = kernel_matrix(kernel, X[rows], X)

    return _in_strips(fill, X, threads=kernel.name != "callable")  # a user's code gets none


def _in_strips(fill: Callable[[slice, Dense], None], X: Matrix, *, threads: bool = True) -> Dense:
    n = X.shape[0]
    K, height = np.empty((n, n)), _STRIP_WORK // (n * max(terms_per_row(X), 1))
    strips = blocks(n, min(max(height, 1), TILE))
    alone = not threads or n * n * terms_per_row(X) <= _THREADED_WORK
    parallel.counted_in_threads(
        lambda rows: fill(rows, K[rows]), strips, "Kernel values", alone=alone
    )
    return K
