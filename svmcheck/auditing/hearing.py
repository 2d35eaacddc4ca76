"""One function of a model: judged, diagnosed, held to the model's own outputs, and worded."""

from dataclasses import replace
from typing import NamedTuple

from svmcheck.auditing.aftermath import Aftermath
from svmcheck.auditing.result import Result
from svmcheck.auditing.rivals import Hearing, on_likeliest_problem
from svmcheck.diagnosis.library import by_log
from svmcheck.diagnosis.outputs import lost_in, of_rounded_file
from svmcheck.explain.loo_bound import loo_bound_finding
from svmcheck.explain.objections import Testimony
from svmcheck.explain.record import Context, record_of
from svmcheck.judge.audits import AnyOutcome, held_to_itself, held_to_outputs
from svmcheck.judge.rule import Terms
from svmcheck.readers.reading import Reading
from svmcheck.records.audit import AuditRecord
from svmcheck.solvers import proposals


class Options(NamedTuple):
    """What is the same for every function of a model.

    Attributes:
        assumed: Whether the problem is only a guess.
        n: How many rows X has.
        repair: As in `Advice`.
    """

    tol: float
    loo: bool
    assumed: bool
    n: int
    repair: str | None


class Audited(NamedTuple):
    """`solved` is whether every function passed, whatever the model's testimony says against it."""

    result: Result
    solved: bool
    functions: list[Aftermath]


def heard(reading: Reading, options: Options) -> Hearing:
    """Judge and diagnose one function, and hold the model's own outputs to it."""
    terms = Terms(options.tol, proposals)
    reading, decision, found = on_likeliest_problem(reading, options.assumed, terms)
    if (lost := of_rounded_file(decision, reading.blur, reading.outputs)) is not None:
        reading, found = replace(reading, log=None), lost  # its solver is not to blame
    found = by_log(decision, found, reading.log)
    if (outputs := reading.outputs) is not None:
        decision = held_to_outputs(decision, outputs.rows, outputs.values, signs=outputs.signs)
    return Hearing(reading, decision, found)


def held_to(testimony: Testimony, outcome: AnyOutcome) -> AnyOutcome:
    contradicted, unconfirmed = bool(testimony.contradiction), bool(testimony.unconfirmed)
    return held_to_itself(outcome, contradicted=contradicted, unconfirmed=unconfirmed)


def worded(
    hearing: Hearing, aftermath: Aftermath, options: Options, testimony: Testimony
) -> AuditRecord:
    """The record, in the user's row numbers and class names."""
    reading, decision, found = hearing
    context = Context(
        solution=reading.solution,
        found=found,
        rows=reading.rows if len(reading.rows) < options.n else None,
        n=options.n,
        testimony=testimony,
        lost_in=lost_in(decision, reading.outputs),
        more=(loo_bound_finding(decision),) if options.loo else (),
        advise=aftermath.advice.remedy if aftermath.advice and aftermath.blamed else None,
    )
    record = record_of(decision, context)
    problem = replace(record.problem, classes=reading.classes)
    return replace(record, problem=problem, name=reading.name, notes=reading.notes + record.notes)
