"""Find a model's classes and support vectors in its training data, or say how the data differs.

A file does not record its number of rows. A subset that holds every support vector passes, and
rightly: the model is the optimum of that subset too.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

from svmcheck.arithmetic.tiles import blocks
from svmcheck.limits import DENSE_ENTRIES
from svmcheck.model.arrays import Mask, Matrix, Rows, Vector, dense, expanded_squares
from svmcheck.model.errors import InputError
from svmcheck.model.matching import (
    UNMATCHED,
    Precision,
    in_float32,
    match_rows,
    rows_differ,
    with_width,
)
from svmcheck.readers.libsvm_text import round_as_stored
from svmcheck.readers.reading import DEFAULT_C, DEFAULT_NU, WrongDataError
from svmcheck.readers.stored import StoredModel
from svmcheck.readers.tolerances import LOOKS_ALIKE, NAMED_ROW, STORED_FEATURE
from svmcheck.readers.training.posing import LABELS_SHOWN, Training, find_class, listed
from svmcheck.runtime.parallel import in_threads

_COMPARED_ENTRIES = 2**17

_SAMPLED_VECTORS = 32
_SHIFTS = (1, -1, 2, -2)
_OTHER_RANGE = 3.0  # support vectors seldom span under a third of the data, and never more
_SCALING = (
    "Pass the features scaled as in training: the pipeline that scales them, or the file of "
    "svm-scale -s or of e1071 with --scale-file."
)
_REORDERED = (
    " The file does not name the classes, and this is not R's default order. Check that "
    "levels(y) has this order: if not, the model was trained with its classes swapped."
)
_COLUMNS = "Check whether the indices start at 0 or 1, and which columns are features."


def classes_of_labels(
    model: StoredModel, training: Training, keys: Matrix
) -> tuple[list[int], tuple[str, ...]]:
    """The data's class for each of the model's labels, and a note if that took decoding."""
    classes, k = training.classes, len(model.labels)
    named = [find_class(label, classes) for label in model.labels]
    by_name = [position for position in named if position is not None]
    is_named, from_r = k == len(classes) == len(set(by_name)), _is_from_r(model)
    if is_named and not from_r:
        return by_name, ()
    if k == len(classes) and _may_be_codes(model, classes):
        in_order = np.argsort(np.argsort(model.labels)).tolist()
        found = _classes_by_vectors(model, training, keys) or (by_name if is_named else in_order)
        if found == by_name:
            return found, ()
        pairs = sorted(zip(model.labels, found, strict=True))
        meanings = ", ".join(f"{code} is {classes[at]!r:.40}" for code, at in pairs[:LABELS_SHOWN])
        note = f"The model's labels were read as R's factor codes: {meanings}."
        return found, (note + _REORDERED * (found != in_order),)
    if is_named:
        return by_name, ()
    raise InputError(
        f"The model has the labels {listed(model.labels)}, but the data has {listed(classes)}. "
        "Pass the training data, labelled as in training. In a table, --label names the column."
    )


def _is_from_r(model: StoredModel) -> bool:
    return model.log is not None and model.log.library == "e1071"


def _may_be_codes(model: StoredModel, classes: tuple[Any, ...]) -> bool:
    """A level that no row has leaves a gap in the codes. Without e1071's scale file, such labels
    are likelier LIBSVM's own for other data, unless the classes are words."""
    if not (model.coded and model.labels and min(model.labels) >= 1):
        return False
    words = all(isinstance(name, str) for name in classes)
    return words or _is_from_r(model) or max(model.labels) == len(model.labels)


def _classes_by_vectors(model: StoredModel, training: Training, keys: Matrix) -> list[int] | None:
    """A factor's levels may be in any order, but a code's vectors lie on rows of its class.

    e1071 writes the codes without the levels. Swapping two classes in the data, and in the levels
    too, gives the very same file. So no audit can tell, and an unusual order only gets a note.
    """
    assert model.vectors is not None
    assert model.class_of_vector is not None
    rows = _matched(model, np.arange(model.vectors.shape[0]), keys, training.weights)
    votes = np.zeros((len(model.labels),) * 2, dtype=np.intp)
    found = rows != UNMATCHED
    np.add.at(votes, (model.class_of_vector[found], training.class_of_row[rows[found]]), 1)
    winners: list[int] = votes.argmax(axis=1).tolist()
    return winners if len(set(winners)) == len(winners) else None


def support_rows(
    model: StoredModel, training: Training, keys: Matrix, class_of_label: list[int]
) -> Rows:
    """The training row of each support vector."""
    if model.functions[0].vectors is None:
        return np.empty(0, dtype=np.intp)
    due = None if model.class_of_vector is None else np.take(class_of_label, model.class_of_vector)

    def has_classes(rows: Rows) -> bool:
        return due is None or np.array_equal(training.class_of_row[rows], due)

    if (named := named_rows(model.numberings, model.vectors, training.X, has_classes)) is not None:
        return named
    if model.vectors is None:
        fact = (
            "the row numbers that the model records for its support vectors point to other rows "
            "or labels in this data"
        )
        remedy = "Pass X and y in the order of training, and any sample_weight with zeros."
        raise wrong_data(model, training, fact, remedy)
    if training.targets is not None:
        rows = _matched_by_target(model, keys, training.targets)
    else:
        rows = np.empty(model.vectors.shape[0], dtype=np.intp)
        for k, members in enumerate(training.members):
            block = np.arange(len(rows)) if due is None else np.flatnonzero(due == k)
            found = _matched(model, block, keys[members], training.weights[members])
            rows[block] = np.where(found == UNMATCHED, UNMATCHED, members[found])
    if (missing := rows == UNMATCHED).any():
        anywhere = _matched(model, np.arange(len(rows)), keys, training.weights) != UNMATCHED
        error = wrong_data(model, training, *_explanation(model.vectors, keys, missing, anywhere))
        error.found = int(anywhere.sum())
        raise error
    return rows


def wrong_data(model: StoredModel, training: Training, fact: str, remedy: str) -> WrongDataError:
    """With a problem that stands for the data in the result."""
    own = model.recorded
    settings: dict[str, Any] = {"C": own.C or DEFAULT_C}
    settings |= {"epsilon": own.epsilon or 0.0} if model.kind == "regression" else {}
    settings |= {"nu": own.nu or DEFAULT_NU} if model.kind == "one_class" else {}
    sides = (None, None) if not training.classes else (0 if len(training.classes) == 2 else None, 1)
    return WrongDataError(fact, remedy, training.problem(*sides, **settings), model.source)


def named_rows(
    numberings: Iterable[Rows], vectors: Any, X: Matrix, has_classes: Callable[[Rows], bool]
) -> Rows | None:
    """The first numbering whose rows have the classes of the vectors, and their values if given."""
    for rows in numberings:
        usable = ((rows >= 0) & (rows < X.shape[0])).all() and has_classes(rows)
        if usable and (vectors is None or _are_copies(vectors, X, rows)):
            return rows
    return None


def _are_copies(vectors: Any, X: Matrix, rows: Rows) -> bool:
    """They are compared in blocks, since they may be half of X."""
    size = max(_COMPARED_ENTRIES * len(rows) // max(vectors.size, 1), 1)

    def differs(block: slice) -> bool:
        return bool(rows_differ(vectors[block], X[rows[block]], NAMED_ROW).any())

    return not any(in_threads(differs, blocks(len(rows), size)))


def _matched(model: StoredModel, block: Rows, X: Matrix, weights: Vector) -> Rows:
    assert model.vectors is not None
    floor = model.floor if model.scaling is None else np.abs(np.multiply(*model.scaling))
    rounded = in_float32 if model.precision > STORED_FEATURE else round_as_stored
    precision = Precision(rounded, model.precision, floor)
    return match_rows(
        model.vectors[block], model.largest_coefficients[block], X, weights, precision
    )


def _matched_by_target(model: StoredModel, X: Matrix, targets: Vector) -> Rows:
    """Among equal rows, the coefficients rise with the targets."""
    c = np.asarray(model.functions[0].coefficients)
    rows = np.full(len(c), UNMATCHED, dtype=np.intp)
    for block, sign in ((np.flatnonzero(c > 0), 1), (np.flatnonzero(~(c > 0)), -1)):
        preference = sign * targets
        preference[rows[rows != UNMATCHED]] = -np.inf  # with no tube, copies may differ in sign
        rows[block] = _matched(model, block, X, preference)
    repeated = np.ones(len(rows), dtype=bool)
    repeated[np.unique(rows, return_index=True)[1]] = False
    return np.where(repeated, UNMATCHED, rows)


def _explanation(vectors: Matrix, X: Matrix, missing: Mask, anywhere: Mask) -> tuple[str, str]:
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

    look = (
        "they are near the rows, so the data or the model looks rounded, or scaled a little "
        "differently"
    )
    yield look, "Pass the data with all the digits that training saw.", V, X
    for shift in _SHIFTS:
        kept = X.shape[1] - abs(shift)
        look = f"they look like the rows with the columns shifted by {abs(shift)}"
        if kept > 0:
            yield look, _COLUMNS, V[:, max(-shift, 0) :][:, :kept], X[:, max(shift, 0) :][:, :kept]
    if np.prod(X.shape, dtype=float) > DENSE_ENTRIES:
        return
    V, X = dense(V), dense(X)
    look = "they look like the rows with the columns shifted or reordered"
    yield look, _COLUMNS, np.sort(V), np.sort(X)
    unit = preprocessing.minmax_scale(X)
    for name, scaled in (
        ("standardised", (X - X.mean(axis=0)) / np.where(np.ptp(X, axis=0), X.std(axis=0), 1)),
        ("scaled to [0, 1]", unit),
        ("scaled to [−1, 1]", 2 * unit - (np.ptp(X, axis=0) > 0)),
    ):
        yield f"this looks like scaling, since they match the rows once {name}", _SCALING, V, scaled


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
