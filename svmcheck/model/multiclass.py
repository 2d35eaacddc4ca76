"""A problem with several classes, as the binary problems that an SVM solves in its place."""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Any, Literal, NamedTuple, TypeAlias, get_args

import numpy as np

from svmcheck.model.arrays import Matrix, Rows, Vector, as_matrix, read_only
from svmcheck.model.errors import InputError, as_choice
from svmcheck.model.kernel import Kernel
from svmcheck.model.labels import as_classes
from svmcheck.model.problem import Intercept, Kind, Loss, Problem, arguments_of, changed

Scheme: TypeAlias = Literal["ovo", "ovr"]

SCHEMES: dict[str, str] = {"ovo": "one against one", "ovr": "one against the rest"}


class Part(NamedTuple):
    """One binary problem, with the classes that are −1 and +1 in it. None is all the others."""

    problem: Problem
    rows: Rows
    negative: int | None
    positive: int

    @property
    def sides(self) -> tuple[int | None, int]:
        return self.negative, self.positive

    @property
    def name(self) -> str:
        other = "the rest" if self.negative is None else f"class {self.negative}"
        return f"class {self.positive} against {other}"


@dataclass(frozen=True, eq=False, init=False, repr=False)
class MulticlassProblem:
    """A problem with several classes: a binary `Problem` for each pair of classes, or for each
    class against the rest.

    Args:
        X, C, kernel, **settings: As in `Problem`. All the parts share them. It is always a
            classification, and the kernel cannot be precomputed.
        y: Labels of two or more classes.
        scheme: ``"ovo"``, one against one, has the pairs (0, 1), (0, 2), ..., (1, 2), ..., with
            the later class as +1. ``"ovr"``, one against the rest, has each class in turn as +1.

    Attributes:
        y: The class of each row, as 0, 1, 2, ...
        classes: The sorted labels that those numbers stand for.
        scheme: As given.
        parts: The binary problems, in that order. Each has its ``problem``, the ``rows`` of X in
            it, and the numbers of its ``negative`` and ``positive`` class. The rest is None.
        X, C, kernel, loss, intercept, intercept_scaling, sample_weight, kind, epsilon, nu,
            assume_psd: As in `Problem`.

    >>> problem = MulticlassProblem([[0], [1], [2]], ["a", "b", "c"], scheme="ovr")
    >>> problem.parts[1].problem.y
    array([-1.,  1., -1.])
    """

    X: Matrix
    y: Rows
    classes: tuple[Any, ...]
    scheme: Scheme
    C: float
    kernel: Kernel
    loss: Loss
    intercept: Intercept
    intercept_scaling: float
    sample_weight: Vector
    kind: Kind
    epsilon: None
    nu: float | None
    assume_psd: bool

    def __init__(
        self,
        X: Any,
        y: Any,
        C: float = 1.0,
        kernel: Any = "linear",
        *,
        scheme: str = "ovo",
        **settings: Any,
    ) -> None:
        y, classes = as_classes(y, as_matrix(X, "X").shape[0])
        first = Problem(X, y == 0, C, kernel, **settings)
        if not first.classes or first.kernel.name == "precomputed":
            raise InputError(
                "A MulticlassProblem takes only classification, and no precomputed kernel. Give "
                "the features as X, and leave out kind."
            )
        weightless = np.bincount(y, first.sample_weight) == 0
        if weightless.any():
            label = classes[np.argmax(weightless)]
            raise InputError(
                f"sample_weight is 0 on every row of class {label!r}. Remove those rows."
            )
        scheme = as_choice(scheme, "scheme", get_args(Scheme))
        vars(self).update(vars(first), y=read_only(y), classes=classes, scheme=scheme, _first=first)

    @cached_property
    def parts(self) -> tuple[Part, ...]:
        """Each has its ``problem``, its ``rows`` of X, and its ``negative`` and ``positive``."""
        classes = range(len(self.classes))
        if self.scheme == "ovr":
            return tuple(self._part(np.arange(len(self.y)), None, k) for k in classes)
        return tuple(
            self._part(np.flatnonzero(np.isin(self.y, pair)), *pair)
            for pair in combinations(classes, 2)
        )

    def _part(self, rows: Rows, negative: int | None, positive: int) -> Part:
        X, y = self.X[rows], np.where(self.y[rows] == positive, 1, -1)
        problem = changed(vars(self)["_first"], X=X, y=y, sample_weight=self.sample_weight[rows])
        return Part(problem, rows, negative, positive)

    def __repr__(self) -> str:
        n, d = self.X.shape
        return (
            f"<MulticlassProblem: {n}×{d}, {len(self.classes)} classes, {SCHEMES[self.scheme]}, "
            f"C={self.C!r}, kernel={self.kernel!r}>"
        )


Posed: TypeAlias = Problem | MulticlassProblem
"""What a solver may be given."""


def with_classes(settings: Problem, X: Any, y: Any, weights: Any, scheme: str) -> MulticlassProblem:
    """Other data, under the settings of a binary problem."""
    data = {"X": X, "y": y, "sample_weight": weights}
    return MulticlassProblem(**arguments_of(settings) | data, scheme=scheme)
