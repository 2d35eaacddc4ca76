"""The right model in place of the one that was checked."""

from dataclasses import dataclass

import numpy as np

from svmcheck.bounds.candidate import Candidate
from svmcheck.judge.decision import Decision
from svmcheck.model.arrays import Rows, Vector, read_only
from svmcheck.model.case import save_case
from svmcheck.model.errors import InputError
from svmcheck.model.files import FilePath
from svmcheck.model.problem import Problem
from svmcheck.solvers.optimum import Optimum
from svmcheck.solvers.solve import solve_from
from svmcheck.wording import count, number


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Repair:
    """The certified optimum of a problem, and how it differs from the model that was checked.

    Attributes:
        problem: The problem, or None for a model with several.
        optimum: Its solution, or None likewise.
        changed_rows: The training rows that the optimum puts on the other side. In regression,
            those whose prediction moves by more than the check allows a margin to miss. With
            several problems, the rows that change in any. None if the model has no finite f.
        summary: The same in words.
        parts: For a multiclass model or an ensemble, one repair for each of the result's parts.

    >>> from svmcheck import Solution, check
    >>> repair = check(Problem([[0], [1], [3]], [0, 1, 1], C=10), Solution(w=[2], b=-3)).repair()
    >>> repair.optimum.b, repair.changed_predictions, repair.changed_rows
    (-1.0, 1, array([1]))
    """

    problem: Problem | None = None
    optimum: Optimum | None = None
    changed_rows: Rows | None
    summary: str
    parts: "tuple[Repair, ...]" = ()

    @property
    def changed_predictions(self) -> int | None:
        """How many ``changed_rows`` there are."""
        return None if self.changed_rows is None else len(self.changed_rows)

    def save_case(self, path: FilePath) -> None:
        """Write the problem and its optimum as a case file."""
        if self.problem is None or self.optimum is None:
            raise InputError("A case file holds one problem. Call save_case on one of the parts.")
        save_case(path, self.problem, self.optimum)

    def __str__(self) -> str:
        return self.summary

    def __repr__(self) -> str:
        return f"<Repair: {self.summary}>"


def repair_of(decision: Decision, rows: Rows | None) -> Repair:
    """`rows` are those that the problem has of the user's X, if not all."""
    problem, model = decision.form.problem, decision.candidate
    if model is not None and not np.isfinite(model.scores.values).all():
        model = None
    best, scores = solve_from(problem, model)
    summary = f"The certified optimum has the objective {number(best.objective, 6)}"
    if model is None:
        summary += ". The model has no finite function to compare it with."
        return Repair(problem=problem, optimum=best, changed_rows=None, summary=summary)
    changed = _changed_rows(model, scores, decision.tol)
    among = count(int(np.count_nonzero(problem.sample_weight)), "training prediction")
    return Repair(
        problem=problem,
        optimum=best,
        changed_rows=read_only(changed if rows is None else rows[changed]),
        summary=f"{summary}, and changes {len(changed):,} of {among}.",
    )


def _changed_rows(model: Candidate, optimal: Vector, tol: float) -> Rows:
    form, own = model.form, model.scores.values
    changed = (
        np.abs(own - optimal) > tol * model.unit if form.mirrored else (own > 0) != (optimal > 0)
    )
    return np.unique(form.origin[changed & form.active])


def of_parts(parts: tuple[Repair, ...], n: int) -> Repair:
    known = [part.changed_rows for part in parts if part.changed_rows is not None]
    summary = f"All {len(parts):,} binary problems have a certified optimum"
    if len(known) < len(parts):
        return Repair(changed_rows=None, summary=f"{summary}.", parts=parts)
    rows = read_only(np.unique(np.concatenate(known)))
    summary += f", and on {len(rows):,} of {count(n, 'row')} the prediction of one of them changes."
    return Repair(changed_rows=rows, summary=summary, parts=parts)
