"""Ask a live model for its own outputs."""

import copy
import warnings
from typing import Any

import numpy as np

from svmcheck.limits import CONFIRMED_ROWS, CONFIRMING_WORK, FEW_CONFIRMED_ROWS
from svmcheck.model.arrays import Matrix, Rows
from svmcheck.model.errors import InputError
from svmcheck.readers.stored import StoredModel, scores_of
from svmcheck.tolerances import DEFAULT_TOL

_LIBRARIES = ("sklearn", "sklearnex")


def is_libraries_own(model: Any) -> bool:
    """Whether its methods are ones that are known to treat all rows alike, so a sample will do."""
    cls = type(model)
    replaced = any(callable(getattr(cls, name, None)) for name in getattr(model, "__dict__", ()))
    return cls.__module__.partition(".")[0] in _LIBRARIES and not replaced


def rows_to_confirm(model: StoredModel, X: Matrix, class_of_row: Rows) -> Rows:
    """A sample, or the most telling part of it where the model would be slow to score it all."""
    count, rows = _affordable_rows(model, len(class_of_row)), sampled_rows(class_of_row)
    if count >= len(rows):
        return rows
    if len(model.functions) > 1:
        return sampled_rows(class_of_row, count)
    # Another threshold shows first on the rows nearest 0, and another scale on the furthest.
    scores = scores_of(model.functions[0], model.kernel, model.vectors, X[rows])
    order = np.argsort(scores)
    edges = np.searchsorted(scores[order], [-2 * DEFAULT_TOL, 2 * DEFAULT_TOL]) - [1, 0]
    spread = np.linspace(0, len(rows) - 1, count - 2).astype(np.intp)
    return np.unique(rows[order.take(np.append(edges, spread), mode="clip")])


def _affordable_rows(model: StoredModel, n: int) -> int:
    """How many it can score in a small share of the time of its audit."""
    per_row = 1 if model.vectors is None else max(model.vectors.size, 1)
    least = min(FEW_CONFIRMED_ROWS, FEW_CONFIRMED_ROWS * CONFIRMING_WORK // per_row)
    share = 0 if model.kernel.name == "linear" else max(n // CONFIRMED_ROWS, FEW_CONFIRMED_ROWS)
    return max(CONFIRMING_WORK // per_row, least, share, 2 * len(model.labels) - 2, 2)


def sampled_rows(class_of_row: Rows, count: int = CONFIRMED_ROWS) -> Rows:
    """Some of every class, spread over the data."""
    n = len(class_of_row)
    one_of_each = np.zeros(class_of_row.max() + 1, dtype=np.intp)
    one_of_each[class_of_row] = np.arange(n)
    pool = np.union1d(np.arange(0, n, max(n // (4 * count), 1)), one_of_each)
    order = np.random.default_rng(0).permutation(pool)
    by_class = order[np.argsort(class_of_row[order], kind="stable")]
    classes = class_of_row[by_class]
    rank = np.arange(len(order)) - np.searchsorted(classes, classes)
    return np.asarray(np.sort(by_class[np.argsort(rank, kind="stable")[:count]]))


def some_rows(X: Any, rows: Rows) -> Any:
    from sklearn.utils import _safe_indexing  # public, in spite of its name

    return _safe_indexing(X.tocsr() if hasattr(X, "tocsr") else X, rows)


def called(model: Any, method: str, X: Any) -> Any:
    if hasattr(X, "toarray") and not getattr(model, "_sparse", True):
        X = X.toarray()  # an SVC that was fitted to dense rows takes no sparse ones
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about column names, which were compared already
            return getattr(model, method)(copy.deepcopy(X))  # a step may work in place
    except Exception as error:  # the user's own model
        raise InputError(
            f"The model's {method} raised {error!r:.300}. Pass X as fit was given it."
        ) from error
