"""The linear kernel on a large dense table, where each pass over X has to be one BLAS call.

`LinearSpace` centres the rows and bounds errors entry by entry, which takes three passes for one.
Here X is read as it is, and Cauchy-Schwarz bounds each sum of |xₖwₖ| by ‖x‖‖w‖. That is rigorous
on any data, and about as tight where the columns are near the origin and of one scale.
"""

from functools import partial

import numpy as np

from svmcheck.checks.form import Form
from svmcheck.checks.linear import LinearSpace
from svmcheck.checks.rounding import dot, length, roundoff, row_lengths
from svmcheck.checks.tiles import TILE, blocks
from svmcheck.limits import BULK_ENTRIES
from svmcheck.model.arrays import Dense, Matrix, Vector
from svmcheck.runtime.parallel import in_threads
from svmcheck.tolerances import EVEN_COLUMNS, UNDERFLOW


def is_bulk(form: Form) -> bool:
    X = form.X
    if not (form.linear and isinstance(X, np.ndarray) and X.size >= BULK_ENTRIES):
        return False
    sample = X[:: max(len(X) // TILE, 1)]
    spreads = sample.std(axis=0)
    spreads = spreads[spreads > 0]
    return bool(len(spreads) and np.abs(sample).max() <= EVEN_COLUMNS * np.median(spreads))


class BulkSpace(LinearSpace):
    def __init__(self, form: Form) -> None:
        super().__init__(form, centred=False)
        self._last: tuple[Vector, Vector, Vector] | None = None

    def lengths_at(self, X: Matrix) -> Vector:
        return np.concatenate(in_threads(lambda rows: row_lengths(X[rows]), _shares(X.shape[0])))

    def _combine(self, coef: Vector) -> tuple[Vector, Vector]:
        """The rule and the bounds mostly ask about the same c."""
        if np.count_nonzero(coef) * TILE < len(coef):
            return super()._combine(coef)
        if self._last is None or not np.array_equal(coef, self._last[0]):
            w, roundings = _combination(coef, np.asarray(self.form.X))
            error = roundoff(roundings) * dot(np.abs(coef), self.lengths) + len(coef) * UNDERFLOW
            self._last = coef.copy(), w, np.full(len(w), error)
        return self._last[1:]

    def _apply(self, w: Vector, w_error: Vector, b: float, X: Matrix) -> tuple[Vector, Vector]:
        lengths = self.lengths if X is self.form.X else self.lengths_at(X)
        error = (roundoff(len(w) + 2) * length(w) + length(w_error)) * lengths
        return X @ w + b, error + (roundoff(2) * abs(b) + len(w) * UNDERFLOW)


def _combination(c: Vector, X: Dense) -> tuple[Vector, int]:
    """c @ X, summed in tiles and then in tiles of those, and the most roundings in a row."""
    roundings = TILE
    while len(c) > TILE:
        X = np.vstack(in_threads(partial(_tile_sums, c, X), _shares(len(c))))
        c, roundings = np.ones(len(X)), roundings + min(len(X), TILE)
    return c @ X, roundings


def _tile_sums(c: Vector, X: Dense, rows: slice) -> Dense:
    c, X = c[rows], X[rows]
    whole = len(c) - len(c) % TILE
    tiles = c[:whole].reshape(-1, 1, TILE) @ X[:whole].reshape(-1, TILE, X.shape[1])
    return np.vstack([tiles[:, 0], c[whole:] @ X[whole:]])


def _shares(n: int) -> list[slice]:
    """Rows enough to repay a thread."""
    return blocks(n, TILE * TILE)
