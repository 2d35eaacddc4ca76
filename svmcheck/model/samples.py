"""A model's scores or labels, written down so that the model is no longer needed.

The training rows alone do not fix a function: under an RBF kernel any scores on them are those of
some expansion, and with d > n they leave most of w unseen. So the model is also asked about
*probes*, which are rows made up beside the training rows.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from svmcheck.limits import PROBED_COLUMNS, PROBES
from svmcheck.model.arrays import Dense, Matrix, Vector, as_floats, dense, read_only
from svmcheck.model.errors import InputError, first_few
from svmcheck.model.kernel import is_psd_by_theorem
from svmcheck.model.problem import Problem

Model: TypeAlias = Callable[[Any], Any]

# Two rounds of 32 sections place the boundary to a thousandth of a segment, a tenth of DEFAULT_TOL.
_SECTIONS = 32
_ROUNDS = 2
_OVERSHOOT = 0.25  # how far past its end a segment is followed, as a share of its length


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


def sampled_scores(problem: Problem, source: Source, name: str = "decision_function") -> Samples:
    if isinstance(source, Samples):
        return source
    if isinstance(source, np.ndarray):
        return Samples(source, _no_probes(problem))
    probes = probes_of(problem)
    return Samples(scores_from(source, stacked([problem.X, probes]), name), probes)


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


def scores_from(function: Model, rows: Matrix, name: str = "decision_function") -> Vector:
    return _one_per_row(as_floats(_call(function, rows, name), f"{name}'s result"), rows, name)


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
    value = "prediction" if name == "predict" else "score"
    return f"It must take a table of any number of rows, and return one {value} for each."


def _no_probes(problem: Problem) -> Matrix:
    return np.empty((0, problem.X.shape[1]))


def takes_probes(problem: Problem) -> bool:
    """Whether the kernel is sure to be defined, and to stay PSD, on rows that we make up."""
    return is_psd_by_theorem(problem.kernel)


def probes_of(problem: Problem) -> Matrix:
    """Rows between the training rows, rows near them, and for a linear model one for each axis.

    They depend on the problem alone, and are sparse if X is.
    """
    X, rng = problem.X, np.random.default_rng(0)
    if not takes_probes(problem):
        return np.empty((0, X.shape[1]))
    active = np.flatnonzero(problem.sample_weight)
    starts = X[np.resize(rng.permutation(active), PROBES)]
    ends = X[active[rng.integers(len(active), size=PROBES)]]
    tables = [between(starts, ends, rng.uniform(-_OVERSHOOT, 1 + _OVERSHOOT, PROBES))]
    if X.shape[1] <= PROBED_COLUMNS or isinstance(X, np.ndarray):
        step = _step(problem, X[active])
        tables.append(dense(starts) + step * _directions(rng, X.shape[1]))
        if problem.kernel.name == "linear" and X.shape[1] <= PROBED_COLUMNS:
            tables.append(dense(starts[:1]) + step * np.eye(X.shape[1]))
    return stacked(tables)


def between(starts: Matrix, ends: Matrix, shares: Vector) -> Matrix:
    """The point that is this share of the way along each segment."""
    first: Any = starts
    if isinstance(starts, np.ndarray):
        return np.asarray(first + shares[:, None] * (ends - first))
    return sparse.csr_array(first + sparse.diags_array(shares) @ (ends - first))


def stacked(tables: Sequence[Matrix]) -> Matrix:
    """A new table of all these rows, dense or sparse as the first is."""
    if isinstance(tables[0], np.ndarray):
        return np.concatenate([dense(table) for table in tables])
    return sparse.csr_array(sparse.vstack([sparse.csr_array(table) for table in tables]))


def _step(problem: Problem, rows: Any) -> float:
    """Half the width of the data, or the width of an RBF bump if that is less."""
    step = float(dense(rows.max(axis=0) / 2 - rows.min(axis=0) / 2).max()) or 1.0
    if problem.kernel.name == "rbf" and problem.kernel.gamma:
        return min(step, 1 / math.sqrt(problem.kernel.gamma))
    return step


def _directions(rng: np.random.Generator, d: int) -> Dense:
    """Random vectors, with lengths spread from ¼ to 1."""
    directions = rng.normal(size=(PROBES, d))
    lengths = np.linspace(0.25, 1, PROBES) / np.linalg.norm(directions, axis=1)
    return np.asarray(directions * lengths[:, None])


def as_predictions(value: Any) -> NDArray[Any]:
    """A copy of any shape, as Python objects: NumPy would turn a NaN among strings into "nan"."""
    try:
        return np.array(value.tolist() if hasattr(value, "tolist") else value, dtype=object)
    except ValueError as error:
        raise InputError(f"predict must give one label for each row: {error!s:.120}.") from None


def signs_of(labels: NDArray[Any], problem: Problem) -> Vector:
    """−1 or +1 for each label, 0 on the boundary, and NaN for NaN. The training rows come first.

    Labels are the problem's classes, ±1, or 0 and 1. Where two readings fit, as when every label
    is 1 and the classes are 1 and 2, the one that gets more of the training rows right is taken.
    A 0 is read as the boundary only beside both signs. Elsewhere, reading it as a class claims
    less: f ≤ 0, say, instead of f = 0.
    """
    given = labels.tolist()
    seen = _distinct(given)
    pairs = filter(None, (problem.classes, (-1, 1), (0, 1)))
    codings: list[dict[Any, float]] = [dict(zip(pair, (-1.0, 1.0), strict=True)) for pair in pairs]
    fitting = [coding for coding in codings if seen <= coding.keys()]
    if not fitting and not seen <= {-1, 0, 1}:
        raise InputError(_unknown(seen, problem))
    readings = [
        np.array([coding.get(label, math.nan) for label in given])
        for coding in fitting or [{-1: -1.0, 0: 0.0, 1: 1.0}]
    ]
    votes = problem.y * problem.sample_weight
    return max(readings, key=lambda signs: float(votes @ signs[: len(votes)]))


def _distinct(labels: list[Any]) -> set[Any]:
    try:
        return {label for label in set(labels) if label == label}
    except (TypeError, ValueError):
        raise InputError("predict must give one number or string for each row.") from None


def _unknown(seen: set[Any], problem: Problem) -> str:
    listed = first_few(sorted(seen, key=repr))
    known = f"−1 and 1, 0 and 1, or the problem's classes {problem.classes}"
    known = known if problem.classes else "1 for an inlier, and −1 or 0 for an outlier"
    return (
        f"predict gave the labels {listed}. Use {known}. If these are scores, give them as "
        "decision_function."
    )
