"""Find the training rows that a solver's support vectors are copies of.

Rows that are equal once rounded to the precision of the copies form a group, and each vector joins
the group that it equals. Where the copies may also err, a vector that equals none joins the
nearest within reach.
"""

import math
from collections import defaultdict
from collections.abc import Callable
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from svmcheck.model.arrays import Mask, Matrix, Rows, Vector, dense

UNMATCHED = -1

_DIRECTIONS = 4
"""Enough that distinct rows stay apart, and few enough for a k-d tree to search in log time."""

_LOG_OFFSET = 800.0
"""Above −log of the least float64, so that log|x| + offset tells any x from 0 and from −x."""


class Precision(NamedTuple):
    """How faithful the copies are.

    Attributes:
        rounded: Rounds non-zero features as the copies were rounded.
        relative, floor: A copied feature errs by at most relative·(|x| + floor). Only features that
            were scaled have a floor.
    """

    rounded: Callable[[Vector], Vector]
    relative: float = 0.0
    floor: Vector | None = None


class Group(NamedTuple):
    """Training rows that cannot be told apart, and the support vectors that are copies of them."""

    rows: list[int]
    vectors: list[int]


def in_float32(x: Vector) -> Vector:
    with np.errstate(over="ignore", under="ignore"):
        return x.astype(np.float32).astype(float)


def match_groups(vectors: Matrix, X: Matrix, precision: Precision) -> list[Group]:
    """Each vector is in one group, which may have too few rows, or none."""
    if sparse.issparse(vectors) or sparse.issparse(X) or vectors.shape[1] != X.shape[1]:
        vectors, X = _of_one_width(vectors, X)
    vector_keys, row_keys = _keys(vectors, precision), _keys(X, precision)
    row_of_key = {key: row for row, key in enumerate(row_keys)}
    strays = [k for k, key in enumerate(vector_keys) if key not in row_of_key]
    if strays and precision.relative:
        distinct = list(row_of_key.values())
        for k, at in zip(strays, _nearest(vectors[strays], X[distinct], precision), strict=True):
            if at < len(distinct):
                vector_keys[k] = row_keys[distinct[at]]
    groups: dict[bytes, Group] = defaultdict(lambda: Group([], []))
    for vector, key in enumerate(vector_keys):
        groups[key].vectors.append(vector)
    for row, key in enumerate(row_keys):
        if key in groups:
            groups[key].rows.append(row)
    return list(groups.values())


def match_rows(
    vectors: Matrix, alpha: Vector, X: Matrix, weights: Vector, precision: Precision
) -> Rows:
    """A row of X of its own for each support vector, or UNMATCHED. All are of one class.

    Within a group the largest α goes to the largest weight, which respects the bounds α ≤ Cᵢ if
    any assignment does.
    """
    rows = np.full(len(alpha), UNMATCHED, dtype=np.intp)
    if not len(alpha):
        return rows
    for group in match_groups(vectors, X, precision):
        largest = sorted(group.vectors, key=lambda vector: -alpha[vector])
        heaviest = sorted(group.rows, key=lambda row: -weights[row])
        for vector, row in zip(largest, heaviest, strict=False):
            rows[vector] = row
    copies, originals = _of_one_width(vectors, X[rows])
    excess = (abs(copies - originals) - precision.relative * abs(originals)).tocoo()
    allowed = precision.relative * _floors(precision, excess.col)
    rows[excess.row[excess.data > allowed]] = UNMATCHED
    return rows


def rows_differ(A: Matrix, B: Matrix, tolerance: float) -> Mask:
    """Where ‖a − b‖∞ > tolerance·‖b‖∞, for the rows of two tables of one shape. NaN differs."""
    if sparse.issparse(A) != sparse.issparse(B):
        A, B = dense(A), dense(B)
    if isinstance(A, np.ndarray) and np.array_equal(A, dense(B)):
        return np.zeros(len(A), dtype=bool)
    first: Any = A
    return ~(_largest_entries(first - B) <= tolerance * _largest_entries(B))


def with_width(A: Matrix, width: int) -> Any:
    """A as a sparse table, cut or padded with zeros to this many columns."""
    table = sparse.csr_array(A)[:, :width]
    return sparse.csr_array((table.data, table.indices, table.indptr), shape=(A.shape[0], width))


def _of_one_width(A: Matrix, B: Matrix) -> tuple[Any, Any]:
    width = max(A.shape[1], B.shape[1])
    return with_width(A, width), with_width(B, width)


def _keys(table: Any, precision: Precision) -> list[bytes]:
    """One key for each row, the same for rows that round to the same."""
    if isinstance(table, np.ndarray):
        rounded, entries = np.zeros(table.shape), table != 0
        rounded[entries] = precision.rounded(table[entries])
        rounded += 0.0  # turns −0 into 0
        return [row.tobytes() for row in rounded]
    table = table.sorted_indices()  # a copy
    table.eliminate_zeros()  # a file may spell out its zeros
    table.data = precision.rounded(table.data)
    table.eliminate_zeros()
    pairs = np.column_stack([table.indices, table.data])
    return [pairs[start:end].tobytes() for start, end in pairwise(table.indptr.tolist())]


def _nearest(vectors: Any, X: Any, precision: Precision) -> Rows:
    """For each vector the nearest row, by a few random projections of both; or len(X), if none is
    near. Without that reach, the vectors of other data would each search most of the tree."""
    from scipy.spatial import KDTree  # slow to import

    both = sparse.csr_array(sparse.vstack(_of_one_width(vectors, X)))
    both.eliminate_zeros()
    # Logarithms make a relative change weigh the same in every feature. Below its floor, a feature
    # is known only absolutely.
    sizes, floors = np.abs(both.data), _floors(precision, both.indices)
    floored = np.log1p(sizes / np.where(floors > 0, floors, 1))
    logs = np.sign(both.data) * np.where(floors > 0, floored, np.log(sizes) + _LOG_OFFSET)
    used, columns = np.unique(both.indices, return_inverse=True)
    narrow = sparse.csr_array((logs, columns, both.indptr), shape=(both.shape[0], len(used)))
    directions = np.random.default_rng(0).normal(size=(len(used), _DIRECTIONS))
    copies, rows = np.split(narrow @ directions, [vectors.shape[0]])
    # A copy's logarithms are each off by about `relative`, which its root far exceeds.
    entries = 2 * np.diff(both.indptr).max()
    reach = math.sqrt(precision.relative) * entries * np.abs(directions).max(initial=1)
    return np.asarray(KDTree(rows).query(copies, distance_upper_bound=reach)[1])


def _floors(precision: Precision, columns: Any) -> Vector:
    """Columns past the scaled ones have none."""
    floor = np.append([] if precision.floor is None else precision.floor, 0.0)
    return np.asarray(floor[np.minimum(columns, len(floor) - 1)])


def _largest_entries(A: Any) -> Vector:
    return np.asarray(dense(abs(A).max(axis=1))).ravel()
