"""Find a model's classes and support vectors in its training data."""

from typing import Any

import numpy as np

from svmcheck.arithmetic.tiles import blocks
from svmcheck.model.arrays import Matrix, Rows, Vector
from svmcheck.model.errors import InputError
from svmcheck.readers.reading import DEFAULT_C, DEFAULT_NU, WrongDataError
from svmcheck.readers.stored import StoredModel
from svmcheck.readers.tolerances import NAMED_ROW
from svmcheck.readers.training.classes import LABELS_SHOWN, find_class, listed
from svmcheck.readers.training.matching import (
    UNMATCHED,
    Precision,
    match_rows,
    rows_differ,
)
from svmcheck.readers.training.mismatch import explanation
from svmcheck.readers.training.posing import Training
from svmcheck.runtime.parallel import in_threads

_COMPARED_ENTRIES = 2**17


def classes_of_labels(
    model: StoredModel, training: Training, keys: Matrix
) -> tuple[list[int], tuple[str, ...]]:
    """The data's class for each of the model's labels, and a note if that took decoding."""
    classes, k = training.classes, len(model.labels)
    named = [find_class(label, classes) for label in model.labels]
    if k == len(classes) == len(set(named) - {None}):
        return [position for position in named if position is not None], ()
    if model.coded and k == len(classes) and sorted(model.labels) == list(range(1, k + 1)):
        found = _classes_by_vectors(model, training, keys) or [code - 1 for code in model.labels]
        pairs = sorted(zip(model.labels, found, strict=True))
        meanings = ", ".join(f"{code} is {classes[at]!r:.40}" for code, at in pairs[:LABELS_SHOWN])
        return found, (f"The model's labels were read as R's factor codes: {meanings}.",)
    raise InputError(
        f"The model has the labels {listed(model.labels)}, but the data has {listed(classes)}. "
        "Pass the training data, labelled as in training. In a table, --label names the column."
    )


def _classes_by_vectors(model: StoredModel, training: Training, keys: Matrix) -> list[int] | None:
    """A factor's levels may be in any order, but a code's vectors lie on rows of its class."""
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
    for rows in model.guesses:
        if _holds(model, training, rows, due):
            return rows
    if model.vectors is None:
        fact = "the model's support vectors are not the rows, with their labels, that it names"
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
        raise wrong_data(model, training, *explanation(model.vectors, keys, missing, anywhere))
    return rows


def wrong_data(model: StoredModel, training: Training, fact: str, remedy: str) -> WrongDataError:
    """With a problem that stands for the data in the result."""
    own = model.recorded
    settings: dict[str, Any] = {"C": own.C or DEFAULT_C}
    settings |= {"epsilon": own.epsilon or 0.0} if model.kind == "regression" else {}
    settings |= {"nu": own.nu or DEFAULT_NU} if model.kind == "one_class" else {}
    sides = (None, None) if not training.classes else (0 if len(training.classes) == 2 else None, 1)
    return WrongDataError(fact, remedy, training.problem(*sides, **settings), model.source)


def _holds(model: StoredModel, training: Training, rows: Rows, due: Rows | None) -> bool:
    if not ((rows >= 0) & (rows < len(training.weights))).all():
        return False
    if due is not None and not np.array_equal(training.class_of_row[rows], due):
        return False
    return model.vectors is None or are_copies(model.vectors, training.X, rows)


def are_copies(vectors: Any, X: Matrix, rows: Rows) -> bool:
    """Whether they are these rows. They are compared in blocks, since they may be half of X."""
    size = max(_COMPARED_ENTRIES * len(rows) // max(vectors.size, 1), 1)

    def differs(block: slice) -> bool:
        return bool(rows_differ(vectors[block], X[rows[block]], NAMED_ROW).any())

    return not any(in_threads(differs, blocks(len(rows), size)))


def _matched(model: StoredModel, block: Rows, X: Matrix, weights: Vector) -> Rows:
    assert model.vectors is not None
    floor = None if model.scaling is None else np.abs(np.multiply(*model.scaling))
    precision = Precision(model.precision, floor)
    return match_rows(
        model.vectors[block], model.largest_coefficients[block], X, weights, precision
    )


def _matched_by_target(model: StoredModel, X: Matrix, targets: Vector) -> Rows:
    """Among equal rows, the coefficients rise with the targets."""
    c = np.asarray(model.functions[0].coefficients)
    rows = np.empty(len(c), dtype=np.intp)
    for block, sign in ((np.flatnonzero(c > 0), 1), (np.flatnonzero(~(c > 0)), -1)):
        rows[block] = _matched(model, block, X, sign * targets)
    repeated = np.ones(len(rows), dtype=bool)
    repeated[np.unique(rows, return_index=True)[1]] = False
    return np.where(repeated, UNMATCHED, rows)
