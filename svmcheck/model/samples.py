"""A model's scores or labels, written down so that the model is no longer needed."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from svmcheck.limits import PROBES
from svmcheck.model.arrays import Matrix, Vector, as_floats, read_only
from svmcheck.model.errors import InputError
from svmcheck.model.predictions import as_predictions, signs_of
from svmcheck.model.probes import between, probes_of, stacked, takes_probes
from svmcheck.model.problem import Problem

Model: TypeAlias = Callable[[Any], Any]

# Two rounds of 32 sections place the boundary to a thousandth of a segment, a tenth of DEFAULT_TOL.
_SECTIONS = 32
_ROUNDS = 2


@dataclass(frozen=True, eq=False)
class Samples:
    """One value for each training row, and then one for each probe. Labels are −1, 0 or +1."""

    values: Vector
    probes: Matrix

    def __post_init__(self) -> None:
        read_only(self.values)
        if isinstance(self.probes, np.ndarray):
            read_only(self.probes)

    def __reduce__(self) -> tuple[Any, ...]:
        """Copies and pickles go through the constructor, so their arrays are read-only too."""
        return Samples, (self.values, self.probes)

    @property
    def training(self) -> Vector:
        return self.values[: len(self.values) - self.probes.shape[0]]

    @property
    def at_probes(self) -> Vector:
        return self.values[len(self.training) :]


Source: TypeAlias = Model | NDArray[Any] | Samples
"""A function of a table of rows, its values on the training rows, or its samples."""


def sampled_scores(problem: Problem, source: Source) -> Samples:
    if isinstance(source, Samples):
        return source
    if isinstance(source, np.ndarray):
        return Samples(source, _no_probes(problem))
    probes = probes_of(problem)
    return Samples(scores_from(source, stacked([problem.X, probes])), probes)


def sampled_labels(problem: Problem, source: Source) -> Samples:
    """A function is also asked about rows on either side of its boundary, and close to it."""
    if isinstance(source, Samples):
        return source
    if isinstance(source, np.ndarray):
        return Samples(signs_of(source, problem), _no_probes(problem))
    rows = stacked([problem.X, probes_of(problem)])
    labels = labels_from(source, rows)
    if takes_probes(problem) and (labels != labels[0]).any():
        near, theirs = _straddling(source, rows, labels)
        rows, labels = stacked([rows, near]), np.concatenate([labels, theirs])
    return Samples(signs_of(labels, problem), rows[len(problem.y) :])


def scores_from(function: Model, rows: Matrix) -> Vector:
    scores = as_floats(_call(function, rows, "decision_function"), "decision_function's result")
    return _one_per_row(scores, rows, "decision_function")


def labels_from(function: Model, rows: Matrix) -> NDArray[Any]:
    """The labels as the function spells them."""
    return _one_per_row(as_predictions(_call(function, rows, "predict")), rows, "predict")


def _straddling(function: Model, rows: Matrix, labels: NDArray[Any]) -> tuple[Matrix, NDArray[Any]]:
    """Shorten segments whose ends differ in label. Return their ends, with the labels."""
    rng, segments = np.random.default_rng(0), np.arange(min(2 * rows.shape[1] + 2, 2 * PROBES))
    sides = (np.flatnonzero(labels == labels[0]), np.flatnonzero(labels != labels[0]))
    if not len(sides[0]):  # NaN equals nothing
        return rows[:0], labels[:0]
    first, last = (np.resize(rng.permutation(side), len(segments)) for side in sides)
    each = np.repeat(segments, _SECTIONS + 1)
    shares = np.tile(np.linspace(0, 1, _SECTIONS + 1), len(segments))
    for _ in range(_ROUNDS):
        rows = between(rows[first[each]], rows[last[each]], shares)
        labels = labels_from(function, rows)
        along = labels.reshape(len(segments), -1)
        first = segments * (_SECTIONS + 1) + np.argmax(along[:, 1:] != along[:, :1], axis=1)
        last = first + 1
    ends = np.concatenate([first, last])
    return rows[ends], labels[ends]


def _call(function: Model, rows: Matrix, name: str) -> Any:
    try:
        return function(rows.copy())
    except Exception as error:
        raise InputError(f"{name} raised {error!r:.200}. {_contract(name)}") from error


def _one_per_row(values: NDArray[Any], rows: Matrix, name: str) -> NDArray[Any]:
    m = rows.shape[0]
    if values.size != m or values.ndim > 2 or max(values.shape, default=1) != m:
        raise InputError(f"{name} gave shape {values.shape} for {m} rows. {_contract(name)}")
    return values.ravel()


def _contract(name: str) -> str:
    value = "label" if name == "predict" else "score"
    return f"It must take a table of any number of rows, and return one {value} for each."


def _no_probes(problem: Problem) -> Matrix:
    return np.empty((0, problem.X.shape[1]))
