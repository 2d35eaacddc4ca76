"""Map the user's two class labels to −1 and +1, and read the targets of a regression."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from svmcheck.model.arrays import Rows, Vector, as_vector, read_only
from svmcheck.model.errors import InputError, first_few


def as_labels(y: Any, n: int) -> NDArray[Any]:
    """The labels as a flat array of length n, with none missing."""
    if isinstance(y, np.ma.MaskedArray):
        y = y.tolist()  # a masked label becomes None
    # Going through objects keeps NumPy from turning a NaN among strings into the label "nan".
    labels = np.asarray(y) if hasattr(y, "__array__") else np.asarray(y, dtype=object)
    if labels.shape not in ((n,), (n, 1)):
        raise InputError(
            f"y must hold one label for each of the {n} rows of X, but has shape {labels.shape}."
        )
    labels = labels.ravel()
    if labels.dtype.kind == "f":
        missing = ~np.isfinite(labels)
    elif labels.dtype.kind == "O":
        missing = np.array([not _is_label(label) for label in labels])
    elif labels.dtype.kind in "biuUT":
        return labels
    else:
        raise InputError(f"y must hold numbers or strings, not {labels.dtype} values.")
    if missing.any():
        row = int(np.argmax(missing))
        raise InputError(
            f"y has {_plain(labels[row])!r:.40} in row {row} (counting from 0), which is not a "
            "class label. Remove the row or fill in its label."
        )
    return labels


def as_classes(y: Any, n: int) -> tuple[Rows, tuple[Any, ...]]:
    """The position of each row's class, and the sorted classes."""
    try:
        labels, class_of_row = _distinct(as_labels(y, n))
    except TypeError:
        raise InputError("y mixes numbers and strings. Use one kind of label.") from None
    classes = tuple(map(_plain, labels))
    if len(classes) == 1:
        raise InputError(f"y has only one class, {classes[0]!r}. An SVM needs rows of two classes.")
    return class_of_row, classes


def _distinct(labels: NDArray[Any]) -> tuple[Any, Rows]:
    """Two classes, the usual case, are found without sorting."""
    other = labels != labels[:1]
    k = int(np.argmax(other))
    if k and not (other & (labels != labels[k : k + 1])).any():
        pair = np.sort(labels[[0, k]])
        return pair, (labels == pair[1:]).astype(np.intp)
    return np.unique(labels, return_inverse=True)


def as_signs(y: Any, n: int) -> tuple[Vector, tuple[Any, Any]]:
    """The labels as ±1, and the two classes in that order: the larger is +1."""
    class_of_row, classes = as_classes(y, n)
    if len(classes) > 2:
        raise InputError(
            f"y has {len(classes)} classes ({first_few(classes)}), but a problem has exactly two. "
            "Keep two classes, or set one against the rest."
        )
    return read_only(2.0 * class_of_row - 1), (classes[0], classes[1])


def as_targets(y: Any, n: int) -> Vector:
    targets = as_vector(y, "y")
    if len(targets) != n:
        raise InputError(f"y has {len(targets)} targets, but X has {n} rows.")
    if not np.isfinite(targets).all():
        row = int(np.argmin(np.isfinite(targets)))
        raise InputError(
            f"y has {targets[row]} in row {row} (counting from 0). Remove the row or fill it in."
        )
    return targets


def _is_label(value: Any) -> bool:
    value = _plain(value)
    return isinstance(value, str | int) or (isinstance(value, float) and bool(np.isfinite(value)))


def _plain(label: Any) -> Any:
    return label.item() if isinstance(label, np.generic) else label
