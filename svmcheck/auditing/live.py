"""A result's one handle on the problem that it is about. It is never saved.

Each pair of classes has its own copy of its rows, and kept for all parts those would outweigh the
data many times. So they are cut from the data again when they are wanted.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from svmcheck.arithmetic.form import Form
from svmcheck.arithmetic.kernel_space import float_space
from svmcheck.arithmetic.rounding import Interval
from svmcheck.arithmetic.space import Function
from svmcheck.bounds.candidate import Candidate, candidate_of, median_residual, regression_margin
from svmcheck.explain.impact import Compared, impact_of
from svmcheck.judge.decision import Decision
from svmcheck.judge.rule import Terms, judge
from svmcheck.model.arrays import Matrix, Rows, Vector, borrowing
from svmcheck.model.errors import InputError
from svmcheck.model.problem import Problem, arguments_of
from svmcheck.model.solution import Solution, has_coefficients, not_finite
from svmcheck.readers.original import RefusedError
from svmcheck.readers.reading import Predictor
from svmcheck.records.audit import AuditRecord
from svmcheck.records.impact import Impact
from svmcheck.solvers import proposals
from svmcheck.solvers.errors import NotSeparableError, SolverError
from svmcheck.solvers.optimum import Optimum
from svmcheck.solvers.sizes import is_quick
from svmcheck.solvers.solve import solve_from
from svmcheck.tolerances import CERTIFIED_GAP

NO_OPTIMUM = (InputError, NotSeparableError, SolverError)
"""What is raised where there is no optimum to be had, or to be put in the model's place."""


class Judged(NamedTuple):
    """A function, with the scores that it had in the audit and their rounding error.

    A large X is the caller's own, and these show whether it has been changed since.
    """

    f: Function
    scores: Vector
    error: Vector

    @classmethod
    def of(cls, decision: Decision) -> "Judged | None":
        if (model := decision.candidate) is None:
            return None
        return cls(model.f, model.scores.values, model.scores.error + model.scores.drift)

    def suits(self, problem: Problem) -> bool:
        now = float_space(Form(problem)).scores(self.f)
        return bool((abs(now.values - self.scores) <= now.error + now.drift + self.error).all())


class Optimal(NamedTuple):
    """A certified optimum without its problem.

    Attributes:
        scores: On the rows of the problem.
        band: By how much a regression's prediction may differ from it, and count as the same.
        vanishes: Whether it is f = 0 for want of a margin.
    """

    solution: Solution
    scores: Vector
    band: float
    vanishes: bool


@dataclass(eq=False)
class Live:
    """
    Attributes:
        problem: Makes it, since a part of a large model does not keep its rows.
        solution: None if the model could not be matched to its data.
        kept: The decision. A part has none: together they would outweigh the data many times.
        predictor: Asks the model itself about new rows, if it can be asked.
        provable: Whether what is known of f is known of the model's predictions.
        nearest: The nearest to the optimum that is known, from which a solve starts.
        judged: In place of `kept`, for a part. None if it has passed the screen.
    """

    problem: Callable[[], Problem]
    solution: Solution | None
    tol: float
    kept: Decision | None = None
    predictor: Predictor | None = None
    provable: bool = True
    nearest: Solution | None = None
    judged: Judged | None = None
    _optimal: Optimal | None = None

    @classmethod
    def of(
        cls, decision: Decision, solution: Solution | None, predictor: Predictor | None = None
    ) -> "Live":
        """Of a model that is one function. Its scores on some rows say nothing of any others."""
        shown = predictor is not None or (solution is not None and has_coefficients(solution))
        provable = shown and decision.speaks_for_the_model
        problem = decision.form.problem
        return cls(
            lambda: problem,
            solution,
            decision.tol,
            decision,
            predictor,
            provable,
            nearest_of(decision),
        )

    def decision(self) -> Decision:
        """As it was made, or made again on the function alone."""
        if self.kept is not None:
            return self.kept
        assert self.solution is not None
        return judge(self.problem(), self.solution, Terms(self.tol, proposals))

    def solve(self, problem: Problem) -> Optimum:
        """Only its numbers are kept, from which another solve ends at once."""
        form = Form(problem)
        best, scores = solve_from(problem, _evaluated(form, self.nearest or self.solution))
        self.nearest, band = Solution(best.alpha, best.w, best.b), 0.0
        if form.mirrored:
            tube = 0.0 if form.mass else problem.epsilon or 0.0
            margin = max(tube, median_residual(form, scores[form.taking_part]))
            band = math.sqrt(self.tol) * regression_margin(form, Interval(margin, margin)).low
        vanishes = form.homogeneous and best.objective_bounds.high >= 0
        self._optimal = Optimal(self.nearest, scores[: len(problem.y)], band, vanishes)
        return best

    @property
    def optimal(self) -> Optimal:
        if self._optimal is None:
            self.solve(self.problem())
        assert self._optimal is not None
        return self._optimal

    def impact(self, numbers: Rows | None = None) -> Impact:
        """Of this one function on its training rows, which have these numbers in the user's X."""
        problem = self.problem()
        model = self.kept.candidate if self.kept else _evaluated(Form(problem), self.solution)
        if model is None or not np.isfinite(model.scores.values).all():
            raise RefusedError("its scores are not finite, or cannot be computed.")
        rows, best = np.flatnonzero(problem.sample_weight), self.optimal
        columns = np.array([model.scores.values[rows], best.scores[rows], problem.y[rows]])
        classes = problem.classes or ((-1, 1) if problem.kind == "one_class" else ())
        own, optimal, truth = 1 * (columns > 0) if classes else columns
        known = None if problem.kind == "one_class" else truth
        compared = Compared(
            "training", rows if numbers is None else numbers[rows], own, known, classes
        )
        return impact_of(compared, optimal, best.band)


def nearest_of(decision: Decision) -> Solution | None:
    """The witness of a verdict that took a solve. Any other has only the model to start from."""
    if decision.forward is None:
        return None
    found = decision.forward.certificate.candidate
    if found.alpha is None and found.f.w is None:
        return None
    alpha = None if found.alpha is None else decision.form.folded(found.alpha)
    return Solution(alpha, found.f.w, found.f.b)


def is_worth_weighing(record: AuditRecord) -> bool:
    """Whether to measure an impact unasked. That of an optimum of other data, or of 0, misleads."""
    return record.verdict == "fail" and record.cause not in ("wrong_data", "zero_optimum")


def is_at_hand(decision: Decision) -> bool:
    """Whether the certified optimum costs little more than the verdict has."""
    best = decision.certificate
    if best is None or decision.candidate is None:
        return False
    return best.rough or best.relative_gap <= CERTIFIED_GAP or is_quick(decision.form)


@np.errstate(all="ignore")
def _evaluated(form: Form, solution: Solution | None) -> Candidate | None:
    if solution is None or not has_coefficients(solution) or not_finite(solution):
        return None
    alpha = None if solution.alpha is None else form.lifted(solution.alpha)
    return candidate_of(float_space(form), Solution(alpha, solution.w, solution.b))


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
