"""Bring the user's rows into the columns and the units that the solver saw."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from svmcheck.model.arrays import MAX_COLUMNS, Matrix, Rows, as_matrix, dense, read_only
from svmcheck.model.errors import InputError
from svmcheck.model.matching import with_width
from svmcheck.readers.data.record import Data
from svmcheck.readers.libsvm_text import dense_to_centre, uses_index_zero
from svmcheck.readers.stored import StoredModel

_DENSE_FROM = 0.25
"""The share of written entries from which a data file is held dense, for BLAS."""


class Aligned(NamedTuple):
    """The data and the model, in the same columns and units.

    Attributes:
        given: The user's rows as a table, before any scaling.
        table: The X of the problem.
        keys: The table in which to look for the support vectors.
    """

    given: Matrix
    table: Matrix
    keys: Matrix
    model: StoredModel


def aligned(model: StoredModel, X: Any) -> Aligned:
    if model.kernel.name == "precomputed" and model.literal:
        table, keys = _gram_matrix(X)
        return Aligned(table, table, keys, replace(model, from_zero=True))
    from_zero = isinstance(X, Data) and X.literal and uses_index_zero(X.X)
    if model.literal:
        vectors: Any = model.vectors
        from_zero = from_zero or uses_index_zero(vectors)
        model = replace(model, vectors=vectors[:, 1 - from_zero :])
    elif isinstance(X, Data) and X.literal:
        from_zero = counts_from_zero(X, _columns_in_use(model))
    given, table = tables_of(model, X, from_zero, model.features)
    return Aligned(given, table, table, replace(model, from_zero=from_zero))


def new_rows(model: StoredModel, X: Any, keys: Matrix) -> tuple[Matrix, Matrix]:
    """`tables_of` for an aligned model, and rows that it was not trained on."""
    X = rows_of_package(X)
    literal = isinstance(X, Data) and X.literal
    if model.kernel.name == "precomputed" and model.literal:
        return (table := _kernel_rows(X, dense(keys).ravel().astype(np.intp))), table
    from_zero, width = model.from_zero or (literal and uses_index_zero(X.X)), keys.shape[1]
    if not literal:
        return tables_of(replace(model, features=width), X, from_zero, width)
    if model.ignores_new_features and not from_zero:
        X = replace(X, X=with_width(X.X, width + 1))
    return tables_of(model, X, from_zero, width)


def _kernel_rows(X: Any, serials: Rows) -> Matrix:
    """K(x, xⱼ) for each training row, which LIBSVM's layout has in the column of its serial."""
    literal = isinstance(X, Data) and X.literal
    table = X.X if literal else as_matrix(X.X if isinstance(X, Data) else X, "X")
    if table.shape[1] == len(serials) and not literal:
        return table
    if table.shape[1] <= serials.max():
        raise InputError(
            "The model has a precomputed kernel, so each new row must hold its kernel value with "
            f"each of the {len(serials):,} training rows."
        )
    return table[:, serials]


def tables_of(
    model: StoredModel, X: Any, from_zero: bool, features: int | None
) -> tuple[Matrix, Matrix]:
    """Rows as they were given, and as the solver sees them."""
    given = as_matrix(columns_of(X, from_zero, features) if isinstance(X, Data) else X, "X")
    width = model.features if model.scaling is None else len(model.scaling.shift)
    if width not in (None, given.shape[1]):
        raise InputError(
            f"The data has {given.shape[1]:,} features, but the model was trained on {width:,}. "
            "Pass the training data, without its labels or an index among the features."
        )
    return given, _as_solver_saw(given, model)


def rows_of_package(X: Any) -> Any:
    """LIBSVM's and LIBLINEAR's packages take a list of dicts from feature index to value."""
    if not (isinstance(X, Sequence) and len(X) and isinstance(X[0], Mapping)):
        return X
    try:
        starts = np.cumsum([0, *map(len, X)])
        indices = np.array([index for row in X for index in row], dtype=np.intp)
        values = np.array([value for row in X for value in row.values()], dtype=float)
        if not (len(indices) and indices.min() >= 0 and indices.max() < MAX_COLUMNS):
            raise ValueError
    except (TypeError, ValueError, AttributeError, OverflowError):
        raise InputError("Each row of X must be a dict from feature index to number.") from None
    table = sparse.csr_array((values, indices, starts), shape=(len(X), indices.max() + 1))
    return Data(X=table.sorted_indices(), y=None, literal=True)


def counts_from_zero(data: Data, in_use: Rows | None) -> bool:
    """A file need not mention index 0 to start there. It must hold every column that f uses."""
    written = np.unique(data.X.indices)
    if uses_index_zero(data.X) or in_use is None:
        return uses_index_zero(data.X)
    return bool(np.isin(in_use, written).all() and not np.isin(in_use + 1, written).all())


def columns_of(data: Data, from_zero: bool, features: int | None) -> Any:
    """A sparse file says nothing of the empty columns after its last."""
    if not data.literal:
        return data.X
    table = data.X[:, 1 - from_zero :]
    table = with_width(table, max(table.shape[1], features or 1))
    return (
        table.toarray() if table.nnz >= _DENSE_FROM * np.prod(table.shape, dtype=float) else table
    )


def _columns_in_use(model: StoredModel) -> Rows | None:
    if model.scaling is not None:
        return None
    if model.vectors is not None:
        return np.unique(model.vectors.nonzero()[1])
    return np.flatnonzero(sum(np.asarray(f.w) != 0 for f in model.functions))


def _as_solver_saw(table: Matrix, model: StoredModel) -> Matrix:
    with np.errstate(over="ignore"):  # as_matrix names the entry
        if model.prepare is not None:
            table = as_matrix(model.prepare(table), "X, once prepared,")
        if model.float32:
            return as_matrix(table.astype(np.float32), "X, in float32,")
        if model.scaling is None:
            return table
        shift, factor = model.scaling
        if isinstance(table, np.ndarray) or shift.any():
            centred = dense_to_centre(table) - shift
            return as_matrix(read_only(centred * factor), "X, once scaled,")
        return as_matrix(table * factor, "X, once scaled,")


def _gram_matrix(X: Any) -> tuple[Matrix, Matrix]:
    """The kernel matrix, and the column of serial numbers by which the file names its rows.

    LIBSVM's layout has the serial number, from 1, in column 0, and K(x, xₖ) in column k.
    """
    literal = isinstance(X, Data) and X.literal
    table = X.X if literal else as_matrix(X.X if isinstance(X, Data) else X, "X")
    n, width = table.shape
    if n == width and not literal:
        return table, np.arange(1.0, n + 1)[:, None]
    serials = dense(table[:, :1])
    # LIBSVM finds a kernel value by its position in the line, so none may be left out.
    complete = width > n and (not literal or table.size == n * width)
    if not (complete and np.isin(serials, np.arange(1, width)).all()):
        raise InputError(
            "The model has a precomputed kernel, so each row of the data must read 'label "
            "0:serial 1:K(x, x₁) ... n:K(x, xₙ)', with serial numbers from 1 and every value "
            "written, zeros too. A table may also be the square kernel matrix."
        )
    return table[:, serials.ravel().astype(np.intp)], serials
