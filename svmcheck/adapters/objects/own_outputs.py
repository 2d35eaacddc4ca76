"""Ask a live model for its own outputs, on a few training rows."""

import copy
import warnings
from collections.abc import Iterable
from typing import Any

import numpy as np

from svmcheck.adapters.stored import Sample, StoredFunction, StoredModel
from svmcheck.checks.expansion import expand
from svmcheck.limits import CONFIRMED_ROWS, CONFIRMING_WORK, FEW_CONFIRMED_ROWS
from svmcheck.model.arrays import Mask, Matrix, Rows, Vector
from svmcheck.model.errors import InputError
from svmcheck.tolerances import DEFAULT_TOL, FLOAT32_ROUNDOFF, UNIT_ROUNDOFF


def rows_to_confirm(model: StoredModel, X: Matrix, class_of_row: Rows) -> Rows:
    """A sample, or the most telling part of it where the model would be slow to score it all."""
    count, rows = _affordable_rows(model, len(class_of_row)), sampled_rows(class_of_row)
    if count >= len(rows):
        return rows
    if len(model.functions) > 1:
        return sampled_rows(class_of_row, count)
    # Another threshold shows first on the rows nearest 0, and another scale on the furthest.
    scores = _own_scores(model, X[rows])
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


def _own_scores(model: StoredModel, X: Matrix) -> Vector:
    (f,) = model.functions
    with np.errstate(all="ignore"):
        if f.w is not None:
            return np.asarray(X @ f.w + f.b)
        assert model.vectors is not None
        return np.asarray(
            expand(model.kernel, X, model.vectors, np.asarray(f.coefficients))[0] + f.b
        )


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


def _rows_for(model: Any, X: Any, rows: Rows) -> Any:
    """An SVC that was fitted to dense rows takes no sparse ones."""
    picked = some_rows(X, rows)
    dense_only = hasattr(X, "toarray") and not getattr(model, "_sparse", True)
    return picked.toarray() if dense_only else picked


def called(model: Any, method: str, X: Any) -> Any:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about column names, which were compared already
            return getattr(model, method)(copy.deepcopy(X))  # a step may work in place
    except Exception as error:  # the user's own model
        raise InputError(
            f"The model's {method} raised {error!r:.300}. Pass X as fit was given it."
        ) from error


def sample_of(model: Any, X: Any, rows: Rows, functions: int) -> Sample:
    method = "decision_function" if hasattr(model, "decision_function") else "predict"
    values = np.asarray(called(model, method, _rows_for(model, X, rows)))
    if values.size != len(rows) * functions or values.dtype.kind not in "fiu":
        raise InputError(
            f"The model's {method} gave {values.dtype} values of shape {values.shape}, where "
            f"{functions} numbers for each of {len(rows)} rows are due."
        )
    single = np.float32 in (values.dtype, getattr(X, "dtype", None))
    table = values.astype(float).reshape(len(rows), functions)
    return Sample(rows, table, FLOAT32_ROUNDOFF if single else UNIT_ROUNDOFF)


def require_other_scores(by_pairs: Any, by_votes: Any, X: Any, rows: Rows) -> None:
    """Votes that were taken for the scores of pairs would fail a sound model."""
    few = _rows_for(by_votes, X, rows)
    if np.array_equal(*(called(model, "decision_function", few) for model in (by_pairs, by_votes))):
        raise InputError(
            "Once fitted, this model gives only votes, and not the score of each pair of classes. "
            "Fit it with decision_function_shape='ovo', which changes nothing else."
        )


def contradiction(
    model: Any, X: Any, sample: Sample, functions: list[StoredFunction]
) -> str | None:
    """How its predict disagrees with its own scores, if it does."""
    if not hasattr(model, "decision_function"):
        return None
    classes = np.asarray(getattr(model, "classes_", (-1, 1)))
    sides = ((0, 1) if f.positive is None else (f.negative, f.positive) for f in functions)
    predicted = np.asarray(called(model, "predict", _rows_for(model, X, sample.rows))).ravel()
    wrong = winner_ignored(predicted, classes, zip(sides, sample.values.T, strict=True))
    if not wrong.any():
        return None
    return (
        f"its predict contradicts its decision_function on {wrong.sum()} of {len(wrong)} rows tried"
    )


def winner_ignored(
    predicted: Any, classes: Any, comparisons: Iterable[tuple[tuple[int | None, int], Vector]]
) -> Mask:
    """The rows on which one class clearly wins every comparison, and another is predicted.

    A comparison has a negative class, or None for the rest; a positive one; and their scores.
    """
    lead = np.full((len(predicted), len(classes)), np.inf)
    for (negative, positive), values in comparisons:
        losers = np.arange(len(classes)) != positive if negative is None else [negative]
        lead[:, positive] = np.minimum(lead[:, positive], values)
        lead[:, losers] = np.minimum(lead[:, losers], -values[:, None])
    clear = lead.max(axis=1) > DEFAULT_TOL
    return np.asarray(clear & (predicted != classes[lead.argmax(axis=1)]))
