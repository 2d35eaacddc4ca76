"""The user's whole model after it has been read: what it predicts, and a copy with the optimum."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Protocol, TypeAlias

from numpy.typing import NDArray

from svmcheck.model.arrays import Rows
from svmcheck.model.errors import InputError
from svmcheck.model.problem import Problem
from svmcheck.model.solution import Solution


class Solved(NamedTuple):
    """The optimum of one function. Its problem is made on demand, since it copies its rows."""

    optimum: Solution
    problem: Callable[[], Problem]


Mender: TypeAlias = Callable[[Any, Any, Any, Any], Any]
"""From a fitted estimator with its X, y and `Settings`, to a copy that holds the optimum."""


class Original(Protocol):
    """New rows are given as the training rows were: raw, or as the `Data` of a file."""

    @property
    def calibrated(self) -> bool:
        """Whether its predictions go through something more than the votes of its classes."""

    def training_rows(self, rows: Rows | None = None) -> Any:
        """Some rows of X, or all."""

    def predict(self, X: Any) -> NDArray[Any]:
        """Its final predictions: labels, ±1 for one class, or values."""

    def likeliest(self, rows: Rows) -> NDArray[Any] | None:
        """The classes that its probabilities favour on these training rows, if it has any beside
        its labels."""

    def holding(self, optima: Sequence[Solved], mend: Mender, *, whole: bool) -> "Original":
        """A copy with these optima, in the order of its parts.

        Unless it is to be ``whole``, what `predict` does not use may be left stale.
        """

    def product(self) -> Any:
        """The estimator, or the bytes of the file."""


class RefusedError(InputError):
    """The optimum cannot be put in the model's place."""

    opening = "This model cannot be repaired"

    def __init__(self, reason: str) -> None:
        super().__init__(f"{self.opening}: {reason}")
        self.reason = reason


class IncomparableError(RefusedError):
    """The model gives no single prediction for a row, in which to count changes."""

    opening = "This model cannot be compared with its optimum"
