"""Find the training row that each stored support vector is a copy of."""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from svmcheck.model.arrays import Dense, Mask, Matrix, Rows, Vector, dense
from svmcheck.readers.tolerances import FEATURE_DIGITS, NEAR_TIE, STORED_FEATURE

UNMATCHED = -1

_DIRECTIONS = 4
"""Enough that distinct rows stay apart, and few enough for a k-d tree to search in log time."""

_LOG_OFFSET = 800.0
"""Above −log of the least float64, so that log|x| + offset tells any x from 0 and from −x."""

_EXACT_POWERS_OF_TEN = np.array([float(10**k) for k in range(23)])


class Precision(NamedTuple):
    """A stored feature errs by at most relative·(|x| + floor). Only scaling gives a floor."""

    relative: float
    floor: Vector | None = None


def rows_differ(A: Matrix, B: Matrix, tolerance: float) -> Mask:
    """Where ‖a − b‖∞ > tolerance·‖b‖∞, for the rows of two tables of one shape. NaN differs."""
    if sparse.issparse(A) != sparse.issparse(B):
        A, B = dense(A), dense(B)
    if isinstance(A, np.ndarray) and np.array_equal(A, dense(B)):
        return np.zeros(len(A), dtype=bool)
    first: Any = A
    return ~(_largest_entries(first - B) <= tolerance * _largest_entries(B))


def match_rows(
    stored: Matrix, alpha: Vector, X: Matrix, weights: Vector, precision: Precision
) -> Rows:
    """A row of X of its own for each support vector, or UNMATCHED. All are of one class.

    Rows that the file's digits cannot tell apart form a group. Within it the largest α goes to
    the largest weight, which respects the bounds α ≤ Cᵢ if any assignment does.
    """
    from scipy.spatial import KDTree  # slow to import

    if not len(alpha):
        return np.empty(0, dtype=np.intp)
    width = max(stored.shape[1], X.shape[1])
    both = sparse.csr_array(sparse.vstack([with_width(stored, width), with_width(X, width)]))
    both.eliminate_zeros()  # a file may spell out its zeros
    m, points = len(alpha), _fingerprints(both, precision)
    groups, group_of_row = np.unique(points[m:], axis=0, return_inverse=True)
    group_of_vector = np.asarray(KDTree(groups).query(points[:m])[1])
    rows = _deal(group_of_vector, alpha, group_of_row.ravel(), weights)
    nearest = both[m:][rows]
    excess = (abs(both[:m] - nearest) - precision.relative * abs(nearest)).tocoo()
    allowed = 0 if precision.floor is None else precision.relative * _floors(precision, excess.col)
    rows[excess.row[excess.data > allowed]] = UNMATCHED
    return rows


def round_as_stored(x: Vector) -> Vector:
    """Exactly float("%.8g" % x) for each non-zero x, without printing most of them."""
    shift = FEATURE_DIGITS - 1 - np.floor(np.log10(np.abs(x))).astype(np.intp)
    exact_shift = np.clip(shift, 0, len(_EXACT_POWERS_OF_TEN) - 1)
    scale = _EXACT_POWERS_OF_TEN[exact_shift]
    scaled = x * scale
    digits = np.rint(scaled)
    rounded: Vector = digits / scale  # both are exact, so the quotient is correctly rounded
    doubtful = (shift != exact_shift) | (np.abs(scaled - digits) > 0.5 - NEAR_TIE)
    rounded[doubtful] = [float(f"{value:.{FEATURE_DIGITS}g}") for value in x[doubtful]]
    return rounded


def with_width(A: Matrix, width: int) -> Any:
    """A as a sparse table, cut or padded with zeros to this many columns."""
    table = sparse.csr_array(A)[:, :width]
    return sparse.csr_array((table.data, table.indices, table.indptr), shape=(A.shape[0], width))


def _floors(precision: Precision, columns: Any) -> Vector:
    """Columns past the scaled ones are empty in the data."""
    floor = np.asarray(precision.floor)
    return np.asarray(np.append(floor, 0.0)[np.minimum(columns, len(floor))])


def _fingerprints(table: Any, precision: Precision) -> Dense:
    """A few random projections of each rounded row.

    They are taken of logarithms, so that a relative change weighs the same in every feature.
    """
    sizes = np.abs(round_as_stored(table.data))
    if precision.relative > STORED_FEATURE:  # the rows that float32 cannot tell apart
        mantissas, exponents = np.frexp(np.abs(table.data))
        sizes = np.ldexp(mantissas.astype(np.float32).astype(float), exponents)
    logs = np.log(sizes) + _LOG_OFFSET
    if precision.floor is not None:  # below its floor, a feature is known only absolutely
        floors = _floors(precision, table.indices)
        logs = np.where(floors > 0, np.log1p(sizes / np.where(floors > 0, floors, 1)), logs)
    logs *= np.sign(table.data)
    used, columns = np.unique(table.indices, return_inverse=True)
    narrow = sparse.csr_array((logs, columns, table.indptr), shape=(table.shape[0], len(used)))
    return np.asarray(narrow @ np.random.default_rng(0).normal(size=(len(used), _DIRECTIONS)))


def _deal(group_of_vector: Rows, alpha: Vector, group_of_row: Rows, weights: Vector) -> Rows:
    """Give the k-th largest α of each group the k-th heaviest row, while the group has rows."""
    vectors, rows = np.lexsort((-alpha, group_of_vector)), np.lexsort((-weights, group_of_row))
    groups, sizes = group_of_vector[vectors], np.bincount(group_of_row)
    rank = np.arange(len(vectors)) - np.searchsorted(groups, groups)
    place = (np.cumsum(sizes) - sizes)[groups] + rank
    served = rank < sizes[groups]
    dealt = np.full(len(vectors), UNMATCHED, dtype=np.intp)
    dealt[vectors[served]] = rows[place[served]]
    return dealt


def _largest_entries(A: Any) -> Vector:
    return np.asarray(dense(abs(A).max(axis=1))).ravel()
