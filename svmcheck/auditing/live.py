"""A result's one handle on the problem that it is about. It is never saved."""

from collections.abc import Callable
from dataclasses import dataclass

from svmcheck.judge.decision import Decision
from svmcheck.judge.rule import Terms, judge
from svmcheck.model.problem import Problem
from svmcheck.model.solution import Solution, has_coefficients
from svmcheck.readers.reading import Predictor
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
