"""`check` of a multiclass problem: each binary problem by itself, and then the vote."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from svmcheck.arithmetic.form import Form
from svmcheck.arithmetic.rounding import WHOLE_LINE
from svmcheck.auditing.result import Result
from svmcheck.diagnosis.votes import HIDDEN, wrong_vote
from svmcheck.explain.objections import Testimony, of_testimony
from svmcheck.explain.parts import combined
from svmcheck.explain.record import said, summarised
from svmcheck.explain.summary import NOT_THE_SOLUTION, Words
from svmcheck.judge.audits import held_to_itself, of_parts
from svmcheck.model.arrays import Rows
from svmcheck.model.multiclass import MulticlassProblem
from svmcheck.model.problem import Problem
from svmcheck.readers.objects.multiclass import Split
from svmcheck.records.audit import AuditRecord


def checked_in_parts(
    problem: MulticlassProblem,
    split: Split,
    tol: float,
    check: Callable[[Problem, Any, Rows], Result],
) -> Result:
    parts = [
        replace(check(part.problem, solution, part.rows), name=part.name, rows=part.rows)
        for part, solution in zip(problem.parts, split.solutions, strict=False)
    ]
    alone = of_parts([part.verdict for part in parts] or ["inconclusive"])
    wrong = None if alone.verdict == "fail" else wrong_vote(problem, split.votes, tol)
    outcome = held_to_itself(alone, contradicted=wrong is not None)
    testimony, n = Testimony(wrong.clause if wrong else None), len(problem.y)
    if parts:
        record = combined(parts, outcome, testimony, n, problem.classes, {})
    else:
        first = summarised(Form(problem.parts[0].problem))
        record = AuditRecord(
            verdict=outcome.verdict,
            **said(Words("", HIDDEN)),
            tol=tol,
            objective_bounds=WHOLE_LINE,
            findings=tuple(found.finding for found in of_testimony(outcome, testimony).values()),
            problem=replace(first, rows=n, classes=problem.classes),
        )
    if wrong is not None:
        record = replace(record, **said(Words(f"{NOT_THE_SOLUTION}.", wrong)))
    return Result._of(record)
