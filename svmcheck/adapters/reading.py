"""What an audit is told, and what the adapters give back."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

from svmcheck.model.arrays import Matrix, Rows, Vector
from svmcheck.model.errors import InputError
from svmcheck.model.problem import Problem
from svmcheck.model.solution import Solution

DEFAULT_C, DEFAULT_NU, DEFAULT_EPSILON = 1.0, 0.5, 0.1
"""LIBSVM's defaults, which the other libraries took over."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Settings:
    """What is known of a training run, from the user or from the model. None is unknown.

    ``class_weight`` is ``"balanced"``, or maps labels to weights; a class left out has weight 1.
    """

    C: float | None = None
    nu: float | None = None
    epsilon: float | None = None
    class_weight: Mapping[Any, float] | str | None = None
    loss: str | None = None
    intercept: str | None = None
    intercept_scaling: float | None = None
    sample_weight: Any = None
    assume_psd: bool | None = None

    def over(self, other: "Settings") -> Self:
        """These settings, and the other's where these are silent."""
        return replace(self, **{k: v for k, v in vars(other).items() if vars(self)[k] is None})


@dataclass(frozen=True, eq=False)
class Outputs:
    """What a live model gave on some rows of a problem, and the roundoff that it computes with."""

    rows: Rows
    values: Vector
    roundoff: float


@dataclass(frozen=True, eq=False, kw_only=True)
class Reading:
    """One function of a model, as a problem and a candidate solution.

    Attributes:
        rows: The rows of the user's X that make up the problem.
        classes: The user's names for −1 and +1.
        name: What to call it among the other parts, unless it is simply a pair of classes.
        cut: Makes the problem's X again.
    """

    problem: Problem
    solution: Solution
    rows: Rows
    classes: tuple[Any, ...]
    name: str | None = None
    outputs: Outputs | None = None
    cut: Callable[[], Matrix] | None = None
    notes: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False, kw_only=True)
class Readings:
    """A whole model.

    Attributes:
        parts: Each copies its rows, so they are made one at a time, and can be gone through once.
        source: What was read, such as "scikit-learn SVC".
        classes: All the classes, sorted.
        rows: How many X has.
        notes: Sentences that the user should see beside the verdict.
        assumption: A guess at the problem, which could be the reason for a failure.
        contradiction: How the model's own outputs disagree with each other, if they do.
    """

    parts: Iterator[Reading]
    source: str
    classes: tuple[Any, ...]
    rows: int
    notes: tuple[str, ...] = ()
    assumption: str | None = None
    contradiction: str | None = None


class WrongDataError(InputError):
    """The model was not trained on these rows. An audit reports that as its result."""

    def __init__(self, fact: str, remedy: str, problem: Problem, source: str) -> None:
        super().__init__(f"{fact}. {remedy}")
        self.fact, self.remedy, self.problem, self.source = fact, remedy, problem, source
