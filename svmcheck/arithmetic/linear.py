"""The linear kernel, evaluated through w."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from svmcheck.arithmetic.form import Form
from svmcheck.arithmetic.rounding import (
    around,
    dot,
    exact_sum,
    length,
    roundoff,
    row_lengths,
    terms_per_row,
)
from svmcheck.arithmetic.space import Function, Scores, Space
from svmcheck.arithmetic.tiles import TILE, blocks, summation_error
from svmcheck.limits import IN_PLACE_ENTRIES
from svmcheck.model.arrays import Dense, Matrix, Vector, dense, magnitudes
from svmcheck.runtime.parallel import in_threads
from svmcheck.tolerances import EVEN_COLUMNS, UNDERFLOW

_BLOCK_ENTRIES = 2**15  # a block and its absolute values stay in the L2 cache


class LinearSpace(Space):
    """With a free intercept, dense rows are centred, so that an offset costs no digits."""

    def __init__(self, form: Form, *, centred: bool = True) -> None:
        self.form = form
        self._centred = centred and form.translatable and isinstance(form.X, np.ndarray)
        self.centre = _mean_row(form) if self._centred else np.zeros(form.X.shape[1])
        self.centre_length = length(self.centre) if self._centred else 0.0

    def scores(self, f: Function) -> Scores:
        w, w_error = self._weights(f)
        values, error = self._apply(w, w_error, f.b, self.form.X)
        d = len(w)
        drift = float(np.abs(self.centre) @ (roundoff(d) * np.abs(w) + w_error)) + d * UNDERFLOW
        norm2 = float(w @ w)
        norm2_error = float(w_error @ (2 * np.abs(w) + w_error)) + d * UNDERFLOW
        norm2_error += roundoff(int(np.count_nonzero(w))) * norm2
        return Scores(values, error, drift, around(norm2, norm2_error), w, length(w_error))

    def scores_at(self, f: Function, X: Matrix) -> tuple[Vector, Vector]:
        return self._apply(*self._weights(f), f.b, X)

    def lengths_at(self, X: Matrix) -> Vector:
        return np.concatenate([row_lengths(Z) for Z in self._centred_blocks(X)])

    def centred_norm(self, coef: Vector) -> float:
        w, error = self._combine(coef)
        return length(np.abs(w) + error)

    def _weights(self, f: Function) -> tuple[Vector, Vector]:
        """w = Σ cⱼ(xⱼ − μ) + (Σc)μ, and the error of each entry."""
        if f.w is not None:
            return f.w, np.zeros(len(f.w))
        assert f.coef is not None
        w, error = self._combine(f.coef)
        offset = exact_sum(f.coef) * self.centre
        return w + offset, error + roundoff(3) * (np.abs(w) + np.abs(offset))

    def _combine(self, coef: Vector) -> tuple[Vector, Vector]:
        """Σ cⱼ(xⱼ − μ), and the error of each entry."""
        X, support = self.form.X, np.flatnonzero(coef)
        lost = len(support) * UNDERFLOW
        if not isinstance(X, np.ndarray):  # each block would cost a whole vector of length d
            magnitude = np.abs(coef) @ magnitudes(X)
            return np.asarray(coef @ X), np.asarray(roundoff(len(support) + 3) * magnitude + lost)
        w, magnitude = np.zeros((2, X.shape[1]))
        for block in blocks(len(support)):
            c, Z = coef[support[block]], self._from_centre(X[support[block]])
            w += c @ Z
            magnitude += np.abs(c) @ np.abs(Z)
        return w, summation_error(len(support)) * magnitude + lost

    def _apply(self, w: Vector, w_error: Vector, b: float, X: Matrix) -> tuple[Vector, Vector]:
        """w·(x − μ) + (w·μ + b), and its error apart from that of w·μ."""
        terms = len(w) if self._centred else terms_per_row(X)
        spread = roundoff(terms + 2) * np.abs(w) + w_error
        parts = [(Z @ w, magnitudes(Z) @ spread) for Z in self._centred_blocks(X)]
        values, error = (np.concatenate(part) for part in zip(*parts, strict=True))
        constant = float(w @ self.centre) + b
        return values + constant, error + roundoff(2) * abs(constant) + terms * UNDERFLOW

    def _centred_blocks(self, X: Matrix) -> Iterator[Any]:
        n, d = X.shape
        stays_sparse = not (self._centred or isinstance(X, np.ndarray))
        if stays_sparse:  # a slice would be a copy
            yield X
            return
        for block in blocks(n, max(_BLOCK_ENTRIES // d, 1)):
            yield self._from_centre(X[block])

    def _from_centre(self, X: Matrix) -> Any:
        return dense(X) - self.centre if self._centred else X


def _mean_row(form: Form) -> Vector:
    """Exact in a constant column, whose rounding would otherwise pass for a spread of the rows."""
    X = np.asarray(form.X)
    mean, first = form.active / form.active.sum() @ X, X[np.argmax(form.active)]
    constant = np.abs(mean - first) <= roundoff(len(X) + 2) * np.abs(first)
    return np.asarray(np.where(constant, first, mean))


def suits_in_place(form: Form) -> bool:
    """Whether X is large and dense, with columns that are near the origin and of one scale."""
    X = form.X
    if not (form.linear and isinstance(X, np.ndarray) and X.size >= IN_PLACE_ENTRIES):
        return False
    sample = X[:: max(len(X) // TILE, 1)]
    spreads = sample.std(axis=0)
    spreads = spreads[spreads > 0]
    return bool(len(spreads) and np.abs(sample).max() <= EVEN_COLUMNS * np.median(spreads))


class InPlaceSpace(LinearSpace):
    """For a large dense table, where each pass over X has to be one BLAS call.

    `LinearSpace` centres the rows and bounds errors entry by entry, which takes three passes. Here
    X is read as it is, and Cauchy-Schwarz bounds each Σ|xₖwₖ| by ‖x‖‖w‖. That is rigorous on any
    data, and about as tight where the columns are near the origin and of one scale.
    """

    def __init__(self, form: Form) -> None:
        super().__init__(form, centred=False)
        self._last: tuple[Vector, Vector, Vector] | None = None

    def lengths_at(self, X: Matrix) -> Vector:
        return np.concatenate(in_threads(lambda rows: row_lengths(X[rows]), _shares(X.shape[0])))

    def _combine(self, coef: Vector) -> tuple[Vector, Vector]:
        """The last answer is kept, since the judge and the bounds mostly ask about the same c."""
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
    roundings = min(len(c), TILE)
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
    """Blocks of rows, each large enough to be worth a thread."""
    return blocks(n, TILE * TILE)
