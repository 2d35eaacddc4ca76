"""The few columns of a linear problem that would swamp the rest: its intercepts, and any outsized.

An income beside one-hot columns is nearly free of the penalty on w, just as an intercept is. A
method that moves one row at a time has to treat the two alike.
"""

import numpy as np
from scipy import sparse

from svmcheck.arithmetic.compensated import accurate_product
from svmcheck.arithmetic.form import Form
from svmcheck.arithmetic.rounding import largest
from svmcheck.model.arrays import Dense, Matrix, Rows, Vector, dense, squared_lengths
from svmcheck.solvers.design import graded_axes, least_change

_SAMPLE = 256  # rows
_LONG_ENTRY = 4.0  # times a typical row, in squares: without one, no column is worth a search
_MOST_COLUMNS = 128
_MENDING_ROWS = 2 * _MOST_COLUMNS


def sample_of(X: Matrix) -> sparse.csr_array:
    return sparse.csr_array(X[:: X.shape[0] // _SAMPLE + 1])


def outsized_columns(X: Matrix) -> Rows:
    """Those whose mean square exceeds that of a whole row of typical entries; the heaviest few."""
    sample = sample_of(X)
    if not sample.nnz:
        return np.arange(0)
    _, column, counts = np.unique(sample.indices, return_inverse=True, return_counts=True)
    typical = np.median(np.bincount(column, sample.data**2) / counts)
    limit = typical * sample.nnz / sample.shape[0]
    entries = X.ravel("K") if isinstance(X, np.ndarray) else X.data
    if max(entries.max(), -entries.min()) <= np.sqrt(_LONG_ENTRY * limit):
        return np.arange(0)
    if isinstance(X, np.ndarray):
        squares = squared_lengths(X.T)
    else:
        squares = np.bincount(X.indices, X.data**2).astype(float)
    heavy = np.flatnonzero(squares > limit * X.shape[0])
    return np.sort(heavy[np.argsort(-squares[heavy])[:_MOST_COLUMNS]])


class Border:
    """f(xᵢ) = w·restᵢ + b·Tᵢ, where T has columns of size 1 that are far from parallel.

    Each bₖ costs the primal ½bₖ²/varianceₖ. That of an equality is free, and adds bₖ·totalₖ.
    """

    def __init__(self, form: Form, X: Matrix) -> None:
        self.form, self._columns = form, outsized_columns(X)
        self.rest = _without(X, self._columns)
        n, sides = len(form.y), len(form.equalities)
        Z = dense(X[:, self._columns]) if len(self._columns) else np.zeros((n, 0))
        self._centre = Z[form.active].mean(axis=0) * form.translatable
        self._Z = np.hstack([Z, np.full((n, int(form.bias > 0)), form.problem.intercept_scaling)])
        self._centre = np.append(self._centre, np.zeros(int(form.bias > 0)))
        self._axes = graded_axes([(self._Z - self._centre)[form.active]])
        rotated = (self._Z - self._centre) @ self._axes
        sizes = np.sqrt(np.mean(rotated[form.active] ** 2, axis=0))
        self._sizes = np.where(sizes > 0, sizes, 1.0)
        self.T: Dense = np.hstack([np.zeros((n, sides)), rotated / self._sizes])
        for side, (rows, _) in enumerate(form.equalities):
            self.T[rows, side] = 1
        self.variances = np.append(np.full(sides, np.inf), self._sizes**2)
        self._leverage = np.append(np.full(sides, largest(np.abs(Z))), self._sizes)

    def sums(self, c: Vector) -> Vector:
        """Tᵀc − totals, to its last digits."""
        imbalances, moments = self.form.imbalances(c), np.zeros(0)
        if len(self._sizes):
            rows = np.flatnonzero(c)
            moments = accurate_product(self._Z[rows].T, c[rows])[0]
            moments -= sum(imbalances) * self._centre
        return np.append(imbalances, moments @ self._axes / self._sizes)

    def mended(self, alpha: Vector, b: Vector) -> Vector:
        """α with the sums that b calls for. An error in one moves Σ cⱼxⱼ by its column's size."""
        if not len(self._columns):
            return alpha.copy()
        form, room = self.form, np.minimum(alpha, self.form.upper - alpha)
        rows = np.argsort(-room)[: min(_MENDING_ROWS, np.count_nonzero(room > 0))]
        if not len(rows):
            return alpha.copy()
        excess, change = self.sums(alpha * form.y) - b / self.variances, np.zeros(len(alpha))
        A = (self.T[rows] * self._leverage).T
        change[rows] = least_change(A, self._leverage * excess, form.cost[rows])
        return np.clip(alpha - form.y * change, 0, form.upper)

    def coefficients(self, w: Vector, intercept: float) -> Vector:
        """b, for a function with these weights on all columns."""
        own = np.append(w[self._columns], [intercept / self.form.problem.intercept_scaling])
        own = own[: len(self._sizes)]
        levels = np.full(len(self.form.equalities), intercept + own @ self._centre)
        return np.append(levels, own @ self._axes * self._sizes)

    def weights(self, w: Vector, b: Vector) -> Vector:
        """Those of all columns."""
        whole, own = w.copy(), self._axes @ (b[len(self.form.equalities) :] / self._sizes)
        whole[self._columns] = own[: len(self._columns)]
        return whole


def _without(X: Matrix, columns: Rows) -> Matrix:
    """With zeros in these columns."""
    if not len(columns):
        return X
    if isinstance(X, np.ndarray):
        return np.where(np.isin(np.arange(X.shape[1]), columns), 0.0, X)
    rest = X.copy()
    rest.data[np.isin(rest.indices, columns)] = 0
    rest.eliminate_zeros()
    return rest
