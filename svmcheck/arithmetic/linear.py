"""The linear kernel, evaluated through w."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from svmcheck.arithmetic.columns import is_mostly_empty
from svmcheck.arithmetic.compensated import accurate_product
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
from svmcheck.arithmetic.space import Function, Pass, Scores, Space
from svmcheck.arithmetic.tiles import TILE, blocks, summation_error
from svmcheck.limits import IN_PLACE_ENTRIES
from svmcheck.model.arrays import Dense, Matrix, Vector, dense, magnitudes
from svmcheck.runtime.parallel import in_threads
from svmcheck.tolerances import EVEN_COLUMNS, NEGLIGIBLE_MOVE, UNDERFLOW

_BLOCK_ENTRIES = 2**15  # a block and its absolute values stay in the L2 cache


class LinearSpace(Space):
    """With a free intercept, dense rows are centred, so that an offset costs no digits.

    Sparse rows with more columns than entries are packed, and so is every vector inside.
    """

    def __init__(self, form: Form, *, centred: bool = True) -> None:
        self.form, self._packs = form, is_mostly_empty(form.X)
        self._X = form.columns.packed(form.X) if self._packs else form.X
        self._centred = centred and form.translatable and isinstance(form.X, np.ndarray)
        self.centre = _mean_row(form) if self._centred else np.zeros(form.X.shape[1])
        self._centre = self.centre[: self._X.shape[1]]
        self.centre_length = length(self.centre) if self._centred else 0.0
        self._last_pass: tuple[Vector, Vector, Vector] | None = None

    def scores(self, f: Function) -> Scores:
        w, w_error = self._weights(f)
        values, error = self._with_intercept(w, f.b, *self._training_pass(w, w_error))
        whole = f.w if f.w is not None else self._unpacked(w)
        entries = whole[whole != 0] if self._packs else w  # a model may weigh an empty column
        lost = max(len(w), len(entries)) * UNDERFLOW
        drift = dot(np.abs(self._centre), roundoff(len(w)) * np.abs(w) + w_error) + lost
        norm2 = dot(entries, entries)
        norm2_error = dot(w_error, 2 * np.abs(w) + w_error) + lost
        norm2_error += roundoff(int(np.count_nonzero(entries != 0))) * norm2
        return Scores(values, error, drift, around(norm2, norm2_error), whole, length(w_error))

    def scores_at(self, f: Function, X: Matrix) -> tuple[Vector, Vector]:
        w, w_error = self._weights(f)
        whole = f.w if f.w is not None else self._unpacked(w)
        return self._with_intercept(w, f.b, *self._apply(whole, self._unpacked(w_error), X))

    def lengths_at(self, X: Matrix) -> Vector:
        return np.concatenate([row_lengths(Z) for Z in self._centred_blocks(X)])

    def passes(self, W: Dense) -> list[Pass] | None:
        """One product for several w on the same rows. Centred or packed rows are not shared."""
        if self._centred or self._packs:
            return None
        values, error = self._apply(np.ascontiguousarray(W.T), np.zeros((W.shape[1], 1)), self._X)
        columns = zip(W, values.T.copy(), error.T.copy(), strict=True)
        return [Pass(*own, self.lengths) for own in columns]

    def take(self, made: Pass) -> None:
        """One of the `passes` of a space on the same rows."""
        if not (self._centred or self._packs):
            self._last_pass, vars(self)["lengths"] = made[:3], made.lengths

    def centred_norm(self, coef: Vector) -> float:
        w, error = self._combine(coef)
        return length(np.abs(w) + error)

    def balanced_norm(self, coef: Vector, leftover: float) -> float:
        """A large column has a small weight, so moving that hardly lengthens w."""
        w, error = self._combine(coef)
        norm, moved = length(np.abs(w) + error), leftover * self.radius if leftover else 0.0
        if moved <= NEGLIGIBLE_MOVE * norm:
            return norm + moved
        return float(np.fmin(norm + moved, length(np.abs(w) + (error + leftover * self._extents))))

    @cached_property
    def _extents(self) -> Vector:
        """At least |x − μ| in each column, over the rows that take part."""
        X: Any = self._X if self.form.active.all() else self._X[self.form.active]
        if isinstance(X, np.ndarray):
            extents = np.maximum(X.max(axis=0) - self._centre, self._centre - X.min(axis=0))
        else:
            extents = np.zeros(X.shape[1])
            np.maximum.at(extents, X.indices, np.abs(X.data))
        return np.asarray(extents * (1 + roundoff(4)) + UNDERFLOW)

    def _weights(self, f: Function) -> tuple[Vector, Vector]:
        """w = Σ cⱼ(xⱼ − μ) + (Σc)μ, and the error of each entry."""
        if f.w is not None:
            w = f.w[self.form.columns.indices] if self._packs else f.w
            return w, np.zeros(len(w))
        assert f.coef is not None
        w, error = self._combine(f.coef)
        offset = exact_sum(f.coef) * self._centre
        return w + offset, error + roundoff(3) * (np.abs(w) + np.abs(offset))

    def _unpacked(self, w: Vector) -> Vector:
        return self.form.columns.unpacked(w)

    def _combine(self, coef: Vector) -> tuple[Vector, Vector]:
        """Σ cⱼ(xⱼ − μ), and the error of each entry."""
        X, support = self._X, np.flatnonzero(coef)
        lost = len(support) * UNDERFLOW
        if not isinstance(X, np.ndarray):  # each block would cost a whole vector of length d
            c, S = (coef[support], X[support]) if 2 * len(support) < len(coef) else (coef, X)
            magnitude = np.abs(c) @ _magnitudes(S)
            return np.asarray(c @ S), np.asarray(roundoff(len(support) + 3) * magnitude + lost)
        w, magnitude = np.zeros((2, X.shape[1]))
        for block in blocks(len(support)):
            c, Z = coef[support[block]], self._from_centre(X[support[block]])
            w += c @ Z
            magnitude += np.abs(c) @ np.abs(Z)
        return w, summation_error(len(support)) * magnitude + lost

    def _training_pass(self, w: Vector, w_error: Vector) -> tuple[Vector, Vector]:
        """The last one is kept, since a w is scored once to find its b, and again with it."""
        if w_error.any():
            return self._apply(w, w_error, self._X)
        if (last := self._last_pass) is None or not np.array_equal(w, last[0]):
            last = self._last_pass = w.copy(), *self._apply(w, w_error, self._X)
        return last[1:]

    def _apply(self, w: Vector, w_error: Vector, X: Matrix) -> tuple[Vector, Vector]:
        """w·(x − μ), and its error. Several w may stand side by side."""
        terms = len(w) if self._centred else terms_per_row(X)
        spread = roundoff(terms + 2) * np.abs(w) + w_error
        parts = [(Z @ w, _magnitudes(Z) @ spread) for Z in self._centred_blocks(X)]
        values, error = (np.concatenate(part) for part in zip(*parts, strict=True))
        return values, error + terms * UNDERFLOW

    def _with_intercept(
        self, w: Vector, b: float, values: Vector, error: Vector
    ) -> tuple[Vector, Vector]:
        """Adds w·μ + b, and its error apart from that of w·μ."""
        constant = float(w @ self._centre) + b
        return values + constant, error + roundoff(2) * abs(constant)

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


def _magnitudes(X: Matrix) -> Matrix:
    """Counts and frequencies are their own, and need no copy."""
    return X if not isinstance(X, np.ndarray) and X.data.min(initial=0) >= 0 else magnitudes(X)


class CompensatedSpace(LinearSpace):
    """For a problem too large for rationals. No sum on the training rows loses to cancellation."""

    def scores(self, f: Function) -> Scores:
        scores, (w, w_error) = super().scores(f), self._weights(f)
        values, error = accurate_product(self._X, w, f.b)
        if w_error.any():  # its share along μ is in the drift
            error += self._apply(np.zeros(len(w)), w_error, self._X)[1]
        return replace(scores, values=values, error=error) if np.isfinite(error).all() else scores

    def _combine(self, coef: Vector) -> tuple[Vector, Vector]:
        support, offset = np.flatnonzero(coef), exact_sum(coef) * self._centre
        w, error = accurate_product(self._X[support].T, coef[support])
        if not np.isfinite(error).all():
            return super()._combine(coef)
        return w - offset, error + roundoff(3) * (np.abs(w) + np.abs(offset)) + UNDERFLOW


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

    def _apply(self, w: Vector, w_error: Vector, X: Matrix) -> tuple[Vector, Vector]:
        lengths = self.lengths if X is self.form.X else self.lengths_at(X)
        norms = row_lengths(np.atleast_2d(w.T)).reshape(w.shape[1:])
        error = np.multiply.outer(lengths, roundoff(len(w) + 2) * norms + length(w_error.ravel()))
        return X @ w, error + len(w) * UNDERFLOW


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
