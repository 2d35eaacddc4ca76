"""A result's one handle on the problem that it is about. It is never saved.

Each pair of classes has its own copy of its rows, and kept for all parts those would outweigh the
data many times. So they are cut from the data again when they are wanted.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any

from svmcheck.judge.decision import Decision
from svmcheck.judge.rule import Terms, judge
from svmcheck.limits import KEPT_ENTRIES
from svmcheck.model.arrays import Matrix, borrowing
from svmcheck.model.problem import Problem, arguments_of
from svmcheck.model.solution import Solution, has_coefficients
from svmcheck.readers.reading import Predictor, Reading
from svmcheck.solvers import proposals


@dataclass(frozen=True, eq=False)
class Live:
    """
    Attributes:
        problem: Makes it, since a part of a large model does not keep its rows.
        solution: None if the model could not be matched to its data.
        kept: The decision. A part has none: together they would outweigh the data many times.
        predictor: Asks the model itself about new rows, if it can be asked.
        provable: Whether what is known of f is known of the model's predictions.
    """

    problem: Callable[[], Problem]
    solution: Solution | None
    tol: float
    kept: Decision | None = None
    predictor: Predictor | None = None
    provable: bool = True

    @classmethod
    def of(
        cls, decision: Decision, solution: Solution | None, predictor: Predictor | None = None
    ) -> "Live":
        """Of a model that is one function. Its scores on some rows say nothing of any others."""
        shown = predictor is not None or (solution is not None and has_coefficients(solution))
        provable = shown and decision.speaks_for_the_model
        problem = decision.form.problem
        return cls(lambda: problem, solution, decision.tol, decision, predictor, provable)

    def decision(self) -> Decision:
        """As it was made, or made again on the function alone."""
        if self.kept is not None:
            return self.kept
        assert self.solution is not None
        return judge(self.problem(), self.solution, Terms(self.tol, proposals))


@dataclass(frozen=True, eq=False)
class Shelved:
    """A problem as its other arguments, and the way to cut its X from the data."""

    arguments: dict[str, Any]
    cut: Callable[[], Matrix] | None = None

    @classmethod
    def of(cls, problem: Problem, cut: Callable[[], Matrix] | None = None) -> "Shelved":
        return cls({k: v for k, v in arguments_of(problem).items() if k != "X"}, cut)

    @borrowing()
    def problem(self) -> Problem:
        assert self.cut is not None
        return Problem(self.cut(), **self.arguments)


class Shelf(Sequence[Reading]):
    """Readings, of which the heavy ones get their problem only while they are in hand.

    Attributes:
        only: The reading as it came, if there is just one.
    """

    def __init__(self, readings: Iterable[Reading]) -> None:
        self._entries: list[dict[str, Any]] = []
        self.only: Reading | None = None
        for reading in readings:
            self.only = None if self._entries else reading
            entry = {field.name: getattr(reading, field.name) for field in fields(Reading)}
            if reading.problem.X.size > KEPT_ENTRIES:
                entry["problem"] = Shelved.of(reading.problem, reading.cut)
            self._entries.append(entry)

    def live(self, index: int, judged: Shelved, tol: float, provable: bool) -> Live:
        """The handle on a part. `judged` is the problem that it was judged on, without its X."""
        entry = self._entries[index]
        kept = entry["problem"]
        cut = kept.cut if isinstance(kept, Shelved) else lambda: kept.X
        problem = replace(judged, cut=cut).problem
        return Live(problem, entry["solution"], tol, None, entry["predictor"], provable)

    def __len__(self) -> int:
        return len(self._entries)

    def __getitem__(self, index: Any) -> Any:
        entry = self._entries[index]
        kept = entry["problem"]
        problem = kept.problem() if isinstance(kept, Shelved) else kept
        left = {"cut": None, "predictor": None}  # they would take all X along
        return Reading(**entry | {"problem": problem} | left)
