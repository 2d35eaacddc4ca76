"""The kernel matrix in float64, with an η such that |K̂ᵢⱼ − Kᵢⱼ| ≤ η·ρᵢρⱼ, apart from underflow.

ρ is the `lengths` of the space, and a linear kernel is measured from the space's centre.
"""

import math
from collections.abc import Callable

import numpy as np

from svmcheck.arithmetic.expansion import relative_entry_error
from svmcheck.arithmetic.linear import LinearSpace
from svmcheck.arithmetic.rbf import Exponents
from svmcheck.arithmetic.rounding import largest, roundoff, terms_per_row
from svmcheck.arithmetic.space import Space
from svmcheck.arithmetic.tiles import TILE, blocks
from svmcheck.limits import DENSE_ENTRIES
from svmcheck.loo.tuning import STORED_EXPONENT_ERROR
from svmcheck.model.arrays import Dense, Matrix, dense
from svmcheck.model.kernel import Kernel, kernel_matrix
from svmcheck.runtime import parallel
from svmcheck.tolerances import LIBM_ROUNDINGS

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
    return _by_formula(kernel, X)


def centred_rows(space: Space) -> Matrix:
    """x − μ where the space has a centre, with one rounding in each entry."""
    if isinstance(space, LinearSpace) and space.centre.any():
        return dense(space.form.X) - space.centre
    return space.form.X


def _rbf(kernel: Kernel, X: Matrix) -> tuple[Dense, float]:
    """By a dot product, unless dense rows lie so far apart that it would lose too many digits."""
    exponents = Exponents(kernel.gamma, X, tile=X.shape[0])
    per_q, lost = exponents.error(X)
    exponent_error = 2 * per_q * largest(exponents.q) + lost
    if isinstance(X, np.ndarray) and not exponent_error <= STORED_EXPONENT_ERROR:
        return _by_formula(kernel, X)

    def fill(rows: slice, strip: Dense) -> None:
        (tile,), _ = exponents.tiles(X[rows])
        np.exp(tile, out=strip)

    return _in_strips(fill, X), float(np.expm1(exponent_error + roundoff(LIBM_ROUNDINGS)))


def _by_formula(kernel: Kernel, X: Matrix) -> tuple[Dense, float]:
    def fill(rows: slice, strip: Dense) -> None:
        strip[:] = kernel_matrix(kernel, X[rows], X)

    K = _in_strips(fill, X, threads=kernel.name != "callable")  # a user's code gets none
    return K, relative_entry_error(kernel, X)


def _in_strips(fill: Callable[[slice, Dense], None], X: Matrix, *, threads: bool = True) -> Dense:
    n = X.shape[0]
    K, height = np.empty((n, n)), _STRIP_WORK // (n * max(terms_per_row(X), 1))
    strips = blocks(n, min(max(height, 1), TILE))
    alone = not threads or n * n * terms_per_row(X) <= _THREADED_WORK
    parallel.counted_in_threads(
        lambda rows: fill(rows, K[rows]), strips, "Kernel values", alone=alone
    )
    return K
