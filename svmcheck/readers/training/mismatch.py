"""Say what has become of the data, when a model's support vectors are not among its rows."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from svmcheck.limits import DENSE_ENTRIES
from svmcheck.model.arrays import Mask, Matrix, dense
from svmcheck.model.kernel import expanded_squares
from svmcheck.readers.tolerances import LOOKS_ALIKE
from svmcheck.readers.training.matching import with_width

_SAMPLED_VECTORS = 32
_SHIFTS = (1, -1, 2, -2)
_OTHER_RANGE = 3.0  # support vectors seldom span under a third of the data, and never more

_SCALING = (
    "Pass the features scaled as in training: the pipeline that scales them, the output of "
    "svm-scale, or e1071's scale file with --scale-file."
)
_COLUMNS = "Check whether the indices start at 0 or 1, and which columns are features."


def explanation(vectors: Matrix, X: Matrix, missing: Mask, anywhere: Mask) -> tuple[str, str]:
    """A fact and a remedy. ``anywhere`` marks the vectors that match a row, whatever its label."""
    fact = (
        f"{missing.sum():,} of the model's {len(missing):,} support vectors match no training row"
    )
    if anywhere.all():
        return f"{fact} of their own class, so the labels differ", "Pass the labels of training."
    with np.errstate(all="ignore"):
        look, remedy = _look(vectors[np.flatnonzero(~anywhere)], X, bool(anywhere.any()))
    return f"{fact}: {look}", remedy


def _look(vectors: Matrix, X: Matrix, some_match: bool) -> tuple[str, str]:
    width = max(vectors.shape[1], X.shape[1])
    V, X = with_width(vectors, width), with_width(X, width)
    sample = V[np.unique(np.linspace(0, V.shape[0] - 1, _SAMPLED_VECTORS).astype(int))]
    if some_match:
        look = "the others do, so this looks like a subset of the training data"
        return look, "Pass all the rows that the model was trained on."
    for look, remedy, A, B in _variants(sample, X):
        if _alike(A, B):
            return look, remedy
    reach = [float(np.max(_spans(table))) for table in (V, X)]
    outside = (_ends(V, 1) > _ends(X, 1) + _spans(X)) | (_ends(V, -1) > _ends(X, -1) + _spans(X))
    if outside.any() or (V.shape[0] > 2 and _OTHER_RANGE * reach[0] < reach[1]):
        return "their values cover another range, so this looks like different scaling", _SCALING
    return "this looks like other data altogether", "Pass the rows that it was trained on."


def _variants(V: Any, X: Any) -> Iterator[tuple[str, str, Any, Any]]:
    from sklearn import preprocessing

    look = "they are near its rows, so one side looks rounded, or was scaled a little differently"
    yield look, "Pass the data with all the digits that training saw.", V, X
    for shift in _SHIFTS:
        kept = X.shape[1] - abs(shift)
        look = f"they look like its rows with the columns shifted by {abs(shift)}"
        if kept > 0:
            yield look, _COLUMNS, V[:, max(-shift, 0) :][:, :kept], X[:, max(shift, 0) :][:, :kept]
    if np.prod(X.shape, dtype=float) > DENSE_ENTRIES:
        return
    V, X = dense(V), dense(X)
    look = "they look like its rows with the columns shifted or reordered"
    yield look, _COLUMNS, np.sort(V), np.sort(X)
    unit = preprocessing.minmax_scale(X)
    for name, scaled in (
        ("standardised", (X - X.mean(axis=0)) / np.where(np.ptp(X, axis=0), X.std(axis=0), 1)),
        ("scaled to [0, 1]", unit),
        ("scaled to [−1, 1]", 2 * unit - (np.ptp(X, axis=0) > 0)),
    ):
        yield f"this looks like scaling, since they match its rows once {name}", _SCALING, V, scaled


def _alike(V: Any, X: Any) -> bool:
    """Whether most of V lie much nearer to a row of X than the rows of X do to each other."""

    def nearest(A: Any, rank: int) -> float:
        squares = expanded_squares(A, X)
        return float(np.median(np.partition(squares, rank, axis=1)[:, rank]))

    own = X[:: max(X.shape[0] // _SAMPLED_VECTORS, 1)]
    return bool(V.size and nearest(V, 0) < LOOKS_ALIKE**2 * nearest(own, X.shape[0] // 10 or -1))


def _ends(table: Any, sign: int) -> Any:
    return np.ravel(dense((sign * table).max(axis=0)))


def _spans(table: Any) -> Any:
    return _ends(table, 1) + _ends(table, -1)
