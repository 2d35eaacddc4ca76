"""Which problem an SVMlight model was trained on, as far as it shows once it meets its data.

A model of -i 1 was fitted again without the rows that it got wrong, so on all rows it fails.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from svmcheck.model.arrays import Matrix, Vector, squared_lengths
from svmcheck.model.errors import InputError
from svmcheck.model.kernel import Kernel
from svmcheck.model.labels import as_targets
from svmcheck.model.matching import Precision, in_float32, match_groups
from svmcheck.readers.files.svmlight import SvmlightModel
from svmcheck.readers.reading import Settings
from svmcheck.readers.stored import StoredModel, expansion
from svmcheck.readers.tolerances import BALANCED_SUM, SAME_CAP
from svmcheck.readers.training.alignment import aligned
from svmcheck.readers.training.posing import training_of
from svmcheck.readers.training.support_rows import wrong_data


def on_its_data(model: SvmlightModel, X: Any, y: Any, stated: Settings) -> StoredModel:
    _, table, _, on_table = aligned(model, X)
    n, found = table.shape[0], _with_intercept(model)
    targets = _numbers(y, n)
    if model.documents == 2 * n:
        _refuse_cost_ratio(np.asarray(model.functions[0].coefficients), stated)
        found = _one_line_a_row(found, on_table.vectors, table)
    elif model.documents == n:
        found = _as_classifier(found, targets)
    else:
        halved = f", or on {model.documents // 2:,} as a regression" * (model.documents % 2 == 0)
        raise wrong_data(
            model,
            training_of(table, targets, model.kernel, "regression", Settings()),
            f"the model was trained on {model.documents:,} rows{halved}, and these are {n:,}",
            "Pass the rows that svm_learn was given.",
        )
    if stated.C is None and np.isfinite(C := default_cost(model.kernel, table)):
        found = replace(found, notes=(*found.notes, f"SVMlight's default C here is {C:.8g}."))
    return found


def default_cost(kernel: Kernel, X: Matrix) -> float:
    """1/r², where r is the mean of ‖φ(x) − φ(0)‖. For its kernels that depends only on ‖x‖."""
    squares = squared_lengths(X)[:, None]
    if kernel.name == "rbf":
        distances = 2 - 2 * kernel(np.sqrt(squares), [[0]])
    else:
        distances = kernel(squares, [[1]]) - kernel([[0]], [[0]])
    with np.errstate(all="ignore"):
        return float(np.sqrt(distances).mean() ** -2)


def _numbers(y: Any, n: int) -> Vector:
    try:
        return as_targets(y, n)
    except InputError as error:
        raise InputError(f"SVMlight's labels are numbers, ±1 for two classes. {error}") from None


def _with_intercept(model: StoredModel) -> StoredModel:
    """With a free b, Σc = 0 at every step. -b 0 leaves b = 0 instead, and ranking leaves both."""
    (f,) = model.functions
    c = np.asarray(f.coefficients)
    if f.b != 0 or not np.isfinite(c).all():
        return model
    if abs(c.sum()) > BALANCED_SUM * np.abs(c).sum():
        note = (
            "The model's threshold b is 0, so it was taken to have no intercept, as with "
            "SVMlight's -b 0."
        )
        return replace(model, recorded=Settings(intercept="none"), notes=(note,))
    note = (
        "The model's threshold b is 0, so it may have been trained with SVMlight's -b 0, which "
        "has no intercept, or with -z p, which ranks and is another problem."
    )
    return replace(model, assumed=Settings(intercept="free"), notes=(note,))


def _as_classifier(model: StoredModel, y: Vector) -> StoredModel:
    """SVMlight goes by the sign of a label."""
    labels = np.unique(y)
    if 0 in labels and len(labels) <= 3:
        raise InputError(
            "To SVMlight the label 0 marks an unlabelled row, and makes it train a transductive "
            "SVM. That problem is not convex, so it gets no verdict. If these rows had the label "
            "−1 in training, pass that."
        )
    if len(labels) != 2 or not labels[0] < 0 < labels[1]:
        raise InputError(
            f"The model was trained on all these {len(y):,} rows, so it is not a regression, but "
            "their labels are not ±1. Pass those of training. A ranking (-z p) is another "
            "problem, and gets no verdict."
        )
    (f,) = model.functions
    return replace(
        model,
        kind="classification",
        labels=(float(labels[1]), float(labels[0])),
        functions=[replace(f, positive=0, negative=1)],
        class_of_vector=1 * ~(np.asarray(f.coefficients) > 0),
    )


def _one_line_a_row(model: StoredModel, vectors: Any, X: Matrix) -> StoredModel:
    """Each side of the tube has its own multiplier and line. With ε = 0, both may be in use."""
    assert model.vectors is not None
    (f,) = model.functions
    c, kept = np.array(f.coefficients), np.ones(vectors.shape[0], dtype=bool)
    for rows, lines in match_groups(vectors, X, Precision(in_float32, model.precision)):
        by_size = sorted(lines, key=lambda line: abs(c[line]))
        sides = [k for k in by_size if c[k] > 0], [k for k in by_size if c[k] < 0]
        for above, below in list(zip(*sides, strict=False))[: max(len(lines) - len(rows), 0)]:
            c[above], kept[below] = c[above] + c[below], False
    return replace(model, functions=expansion(c[kept], f.b), vectors=model.vectors[kept])


def _refuse_cost_ratio(c: Vector, stated: Settings) -> None:
    """-j gives the two sides of a regression's tube different costs. Several multipliers on one
    bound show a cost, and one beyond it on the other side shows another."""
    sides = [side for side in (c[c > 0], -c[c < 0]) if len(side)]
    caps = [side.max() for side in sides if np.sum(side > side.max() * (1 - SAME_CAP)) > 1]
    if stated.sample_weight is None and caps and min(caps) < np.abs(c).max() * (1 - SAME_CAP):
        raise InputError(
            "This regression has one cost above its tube and another below, as -j gives. That is "
            "another problem, and gets no verdict. If the rows had cost factors, pass them as "
            "sample_weight."
        )
