"""The linear kernel, evaluated through w."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from svmcheck.checks.form import Form
from svmcheck.checks.function import Function, Scores
from svmcheck.checks.rounding import (
    around,
    exact_sum,
    length,
    roundoff,
    row_lengths,
    terms_per_row,
)
from svmcheck.checks.space import Space
from svmcheck.checks.tiles import blocks, summation_error
from svmcheck.model.arrays import Matrix, Vector, dense, magnitudes
from svmcheck.tolerances import UNDERFLOW

_BLOCK_ENTRIES = 2**15  # a block and its absolute values stay in the L2 cache


class LinearSpace(Space):
    """With a free intercept, dense rows are centred, so that an offset costs no digits."""

    def __init__(self, form: Form, *, centred: bool = True) -> None:
        self.form = form
        self._centred = centred and form.translatable and isinstance(form.X, np.ndarray)
        d = form.X.shape[1]
        self.centre: Vector = (
            form.active / form.active.sum() @ form.X if self._centred else np.zeros(d)
        )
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
