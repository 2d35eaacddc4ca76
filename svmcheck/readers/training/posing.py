"""The training data of a model, and the problem that each of its functions was meant to solve."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from svmcheck.model.arrays import Matrix, Rows, Vector, as_number, dense, read_only
from svmcheck.model.errors import InputError
from svmcheck.model.kernel import Kernel
from svmcheck.model.labels import as_classes, as_targets
from svmcheck.model.problem import Kind, Problem, as_weights, symmetric
from svmcheck.readers.reading import Settings

LABELS_SHOWN = 10


@dataclass(frozen=True, eq=False)
class Training:
    """Classes are named by their position in ``classes``. Without any, all rows have class 0."""

    X: Matrix
    kernel: Kernel
    kind: Kind
    classes: tuple[Any, ...]
    class_of_row: Rows
    targets: Vector | None
    class_weights: Vector
    sample_weights: Vector

    @cached_property
    def members(self) -> list[Rows]:
        """The rows of each class, ascending."""
        ends = np.cumsum(np.bincount(self.class_of_row))
        return np.split(np.argsort(self.class_of_row, kind="stable"), ends[:-1])

    @cached_property
    def weights(self) -> Vector:
        return self.class_weights[self.class_of_row] * self.sample_weights

    def rows_of(self, negative: int | None, positive: int | None) -> Rows:
        if negative is None or positive is None or len(self.classes) == 2:
            return np.arange(len(self.class_of_row))
        return np.union1d(self.members[negative], self.members[positive])

    def problem(self, negative: int | None, positive: int | None, **settings: Any) -> Problem:
        """That of two classes, or of one against the rest, which get no class weight."""
        rows = self.rows_of(negative, positive)
        y, weights = self.targets, self.weights[rows]
        if positive is not None:
            side = self.class_of_row[rows] == positive
            if negative is None:
                y, weights = 1 * side, np.where(side, weights, self.sample_weights)
            else:
                y = np.array((self.classes[negative], self.classes[positive]))[1 * side]
        return Problem(
            self.table(rows),
            y,
            kernel=self.kernel,
            sample_weight=weights,
            kind=self.kind,
            **settings,
        )

    def table(self, rows: Rows) -> Matrix:
        if len(rows) == self.X.shape[0]:
            return self.X
        precomputed = self.kernel.name == "precomputed"
        table = dense(self.X)[np.ix_(rows, rows)] if precomputed else self.X[rows]
        return read_only(table) if isinstance(table, np.ndarray) else table  # spares a second copy


def training_of(X: Matrix, y: Any, kernel: Kernel, kind: Kind, settings: Settings) -> Training:
    n = X.shape[0]
    class_of_row, by_class = np.zeros(n, dtype=np.intp), np.ones(1)
    classes: tuple[Any, ...] = ()
    if y is None and kind != "one_class":
        raise InputError(f"y is missing. A {kind} model needs one value for each row of X.")
    if kind == "classification":
        class_of_row, classes = as_classes(y, n)
        by_class = class_weights(settings.class_weight, class_of_row, classes)
    elif settings.class_weight:
        raise InputError(f"class_weight applies only to classification, and this model is {kind}.")
    if kernel.name == "precomputed" and len(classes) > 2:
        # Each pair's problem would do this too, but name a bad entry by the pair's own numbers.
        X = symmetric(X, "With kernel='precomputed', X")
    targets = as_targets(y, n) if kind == "regression" else None
    weights = as_weights(settings.sample_weight, n)
    return Training(X, kernel, kind, classes, class_of_row, targets, by_class, weights)


def class_weights(class_weight: Any, class_of_row: Rows, classes: tuple[Any, ...]) -> Vector:
    if class_weight is None:
        return np.ones(len(classes))
    if isinstance(class_weight, str) and class_weight == "balanced":
        # As in SVC: the rows of all classes are counted, whatever their sample weights.
        return np.asarray(len(class_of_row) / (len(classes) * np.bincount(class_of_row)))
    if not isinstance(class_weight, Mapping):
        raise InputError(
            f"class_weight must be 'balanced' or a dict from label to weight, "
            f"not {class_weight!r:.60}."
        )
    weights: dict[int, float] = {}
    for label, weight in class_weight.items():
        position = find_class(label, classes)
        if position is None:
            raise InputError(
                f"class_weight names the label {label!r:.40}, but the classes of y are "
                f"{listed(classes)}."
            )
        if position in weights:
            raise InputError(f"class_weight names the class {classes[position]!r} twice.")
        weights[position] = _class_weight(label, weight)
    return np.array([weights.get(position, 1.0) for position in range(len(classes))])


def _class_weight(label: Any, value: Any) -> float:
    name = f"The class_weight of {label!r:.40}"
    weight = as_number(value, name)
    if not 0 < weight < math.inf:
        raise InputError(f"{name} must be positive and finite, not {weight:g}.")
    return weight


def find_class(label: Any, classes: tuple[Any, ...]) -> int | None:
    """The position of the one class that a label names. 1, 1.0, "1" and "+1" name the same,
    and so do True and " TRUE"."""
    for spelling in (str, _as_float, _as_word):
        positions = [k for k, known in enumerate(classes) if spelling(known) == spelling(label)]
        if len(positions) == 1:
            return positions[0]
    return None


def listed(labels: tuple[Any, ...]) -> str:
    if len(labels) < 2:
        return f"{labels[0]!r:.40}" if labels else "none"
    shown = [f"{label!r:.40}" for label in labels[:LABELS_SHOWN]]
    last = f"{len(labels) - len(shown):,} more" if len(labels) > len(shown) else shown.pop()
    return f"{', '.join(shown)} and {last}"


def _as_word(label: Any) -> str:
    return str(label).strip().casefold()


def _as_float(label: Any) -> float:
    try:
        return float(label)
    except (TypeError, ValueError, OverflowError):
        return math.nan  # equal to nothing
