"""What a saved result carries for its report: pictures, whose size does not grow with the rows,
and the hashes and versions that tell whether two results are of the same thing."""

import hashlib
import platform
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.metadata import version
from typing import Any, TypeAlias

import numpy as np

from svmcheck.model.solution import Solution, multipliers_of, samples_of

Numbers: TypeAlias = tuple[float, ...]


@dataclass(frozen=True, kw_only=True)
class Sample:
    """Some rows of positive weight, among them the worst. Each attribute has one entry a row.

    Attributes:
        rows: Their numbers in X, counting from 0.
        y, margins, cost: ±1, y·f(x) and Cᵢ. In regression, y tells which edge of the tube the row
            is measured from, +1 for the upper, and the margin is how far inside that edge it is.
        targets: Those of a regression, or None.
        alpha: The multipliers as given, or None.
        misses: How far each margin is from what its α demands, dust aside; or None.
        offending: Whether that exceeds tol, or α is outside its box by tol of its scale; or None.
        support: Whether each is a support vector, or None without multipliers.
        optimal_margins: Those of the true optimum, if it is known and the model did not pass.
    """

    rows: tuple[int, ...]
    y: tuple[int, ...]
    margins: Numbers
    cost: Numbers
    alpha: Numbers | None = None
    misses: Numbers | None = None
    offending: tuple[bool, ...] | None = None
    support: tuple[bool, ...] | None = None
    optimal_margins: Numbers | None = None
    targets: Numbers | None = None

    def __post_init__(self) -> None:
        _require(len(self.rows) > 0, "there are no rows")
        _same_length(len(self.rows), *vars(self).values())
        given = {part is None for part in (self.alpha, self.misses, self.offending, self.support)}
        _require(len(given) == 1, "alpha, misses, offending and support belong together")


@dataclass(frozen=True, kw_only=True)
class Plane:
    """Data with one or two features in use, and f around it.

    Attributes:
        columns: Which columns of X they are.
        coordinates: For each, its values on the sample.
        grid: For each, the ticks along it.
        values, optimal_values: f and the true optimum on the grid, the first feature fastest.
    """

    columns: tuple[int, ...]
    coordinates: tuple[Numbers, ...]
    grid: tuple[Numbers, ...]
    values: Numbers
    optimal_values: Numbers | None = None

    def __post_init__(self) -> None:
        _require(len(self.columns) in (1, 2), "there must be one or two columns")
        _same_length(len(self.columns), self.coordinates, self.grid)
        _require(all(len(ticks) > 1 for ticks in self.grid), "the grid is empty")
        nodes = len(self.grid[0]) * (len(self.grid[1]) if len(self.grid) == 2 else 1)
        _same_length(nodes, self.values, self.optimal_values)


@dataclass(frozen=True)
class Histogram:
    """The finite margins of all rows of positive weight, counted by class."""

    edges: Numbers
    negative: tuple[int, ...]
    positive: tuple[int, ...]

    def __post_init__(self) -> None:
        _require(len(self.edges) > 1, "there are no bins")
        _same_length(len(self.edges) - 1, self.negative, self.positive)


@dataclass(frozen=True)
class Eigenvalues:
    """Some eigenvalues of M, with their ranks from the largest, which is 1, to the least."""

    ranks: tuple[int, ...]
    values: Numbers
    rounding: float
    """Below this size an eigenvalue cannot be told from 0."""

    def __post_init__(self) -> None:
        _require(len(self.ranks) > 0 and self.rounding > 0, "there is no spectrum")
        _same_length(len(self.ranks), self.values)


@dataclass(frozen=True, kw_only=True)
class Pictures:
    """
    Attributes:
        population: The rows of positive weight.
        offenders: How many of them are offending, as in `Sample`.
        worst: Positions in the sample: the largest misses, or without multipliers the least
            margins, and then the other rows that a failed finding names.
        unit: What ``tol`` is a share of, for the margins.
    """

    population: int
    offenders: int
    worst: tuple[int, ...]
    sample: Sample
    histogram: Histogram
    plane: Plane | None = None
    eigenvalues: Eigenvalues | None = None
    unit: float = 1.0

    def __post_init__(self) -> None:
        size = len(self.sample.rows)
        _require(self.unit > 0, "the unit must be positive")
        _require(all(0 <= at < size for at in self.worst), "a worst row is not in the sample")
        _same_length(size, *(self.plane.coordinates if self.plane else ()))


@dataclass(frozen=True, kw_only=True)
class Evidence:
    """
    Attributes:
        versions: Of svmcheck and what it computes with. Empty in a part of a multiclass result.
        data_hash: Of X, the signs of y, and the weights. None if the result has no data.
        model_hash: Of the solution that was judged. None if there is none.
        pictures: None if there is no function to draw, and in all but a few parts.
    """

    versions: dict[str, str]
    data_hash: str | None = None
    model_hash: str | None = None
    pictures: Pictures | None = None


def _same_length(length: int, *lists: Any) -> None:
    _require(all(part is None or len(part) == length for part in lists), "lists differ in length")


def _require(holds: bool, fault: str) -> None:
    if not holds:
        raise ValueError(fault)


def versions(*packages: str) -> dict[str, str]:
    """Those of svmcheck, Python, NumPy and SciPy, and of these packages."""
    found = {name: version(name) for name in ("numpy", "scipy", *packages)}
    return {"svmcheck": version("svmcheck"), "python": platform.python_version(), **found}


def data_hash(*arrays: Any) -> str:
    """SHA-256 of the shapes and the float64 values. A sparse matrix is hashed as it is stored."""
    digest = hashlib.sha256()
    for array in arrays:
        digest.update(repr(tuple(map(int, array.shape))).encode())
        stored = (
            [array] if isinstance(array, np.ndarray) else [array.indptr, array.indices, array.data]
        )
        for part in stored:
            digest.update(np.ascontiguousarray(part, dtype="<f8").data)
    return f"sha256:{digest.hexdigest()}"


def model_hash(solution: Solution) -> str:
    """The same of a settled solution: α, w, b, and any scores and labels with their probes."""
    parts: list[Any] = [multipliers_of(solution), solution.w, solution.b]
    for samples in samples_of(solution):
        parts += [None, None] if samples is None else [samples.values, samples.probes]
    return data_hash(*(np.array([] if p is None else [p]) if np.ndim(p) == 0 else p for p in parts))


def joint_hash(hashes: Sequence[str | None]) -> str | None:
    """One hash of several, in their order. None if one is missing."""
    if None in hashes:
        return None
    return f"sha256:{hashlib.sha256(''.join(map(str, hashes)).encode()).hexdigest()}"
