"""After the verdict: the advice for the whole model, the impact, and the remarks on a pass."""

from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from svmcheck.auditing.live import NO_OPTIMUM, is_at_hand, is_worth_weighing
from svmcheck.auditing.result import Result
from svmcheck.auditing.rivals import Hearing
from svmcheck.auditing.subject import Subject
from svmcheck.diagnosis.library import blames_the_solver, demand_of
from svmcheck.explain.advice import Advice
from svmcheck.explain.impact import Compared
from svmcheck.explain.record import with_remedy
from svmcheck.judge.screen import Screened
from svmcheck.limits import IMPACT_SOLVES
from svmcheck.model.errors import InputError
from svmcheck.readers.original import RefusedError
from svmcheck.readers.reading import Readings
from svmcheck.readers.solver_log import strictest
from svmcheck.records.audit import badness
from svmcheck.runtime import progress

NO_IMPACT = "The impact is not known."
_FLAGS = {"C": "-C", "ε": "--epsilon, or --nu"}


class Aftermath(NamedTuple):
    """What the steps after the verdict need to know of one function. It is plain data.

    Attributes:
        guessed: Whether it misses a problem that was only guessed.
        estimated: As in `Unknowns`, if it did not pass.
        faithful, advice, blamed: As in `Subject`.
        extremes: The rows of X with its least and its largest score.
    """

    at_hand: bool
    guessed: bool
    estimated: tuple[str, ...]
    faithful: bool
    advice: Advice | None
    blamed: bool
    largest_nu: float
    extremes: tuple[int, ...]


def aftermath_of(hearing: Hearing, repair: str | None) -> Aftermath:
    (reading, decision, found), advice = hearing, None
    extremes: tuple[int, ...] = ()
    form, model, log = decision.form, decision.candidate, reading.log
    estimated = () if decision.own_verdict == "pass" else reading.unknowns.estimated
    if decision.verdict != "pass" and log is not None and model is not None:
        advice = Advice(log, demand_of(decision, found), None if estimated else repair)
    if decision.verdict == "pass" and model is not None and form.classifies:
        rows, scores = reading.rows[form.taking_part], model.scores.values[form.taking_part]
        extremes = int(rows[scores.argmin()]), int(rows[scores.argmax()])
    return Aftermath(
        at_hand=is_at_hand(decision),
        guessed=decision.reason == "assumed",
        estimated=estimated,
        faithful=all(residual.status == "pass" for residual in decision.residuals.values()),
        advice=advice,
        blamed=advice is not None and blames_the_solver(decision, found, advice.log),
        largest_nu=form.largest_nu if form.mass else 1.0,
        extremes=extremes,
    )


def of_screened(found: Screened) -> Aftermath:
    """It is left unheard only where no impact is measured unasked."""
    return Aftermath(False, False, (), True, None, False, found.largest_nu, ())


def informed(
    subject: Subject, readings: Readings, result: Result, functions: list[Aftermath]
) -> Subject:
    """With what the audit has found of all its functions."""
    parts, advice = result.parts or (result,), None
    worst_part = max(parts, key=badness)
    worst = functions[parts.index(worst_part)]
    doubt = _doubt(readings, functions, is_estimator=subject.model.is_estimator)
    if worst.advice is not None:
        demands = [each.advice.demand for each in functions if each.advice]
        largest_nu = min(each.largest_nu for each in functions)
        repair = None if doubt else worst.advice.repair
        advice = Advice(worst.advice.log, strictest(demands, largest_nu), repair)
    return replace(
        subject,
        original=readings.original,
        doubt=doubt,
        faithful=all(each.faithful for each in functions) and not readings.contradiction,
        advice=advice,
        blamed=worst.blamed and worst_part.verdict == result.verdict,
        missed=tuple(k for k, part in enumerate(parts) if part.verdict != "pass"),
    )


def offering(result: Result, repair: str | None) -> Result:
    """With the remedy for the whole model. ``repair`` is as in `Advice`."""
    subject = result._subject
    if subject is None or subject.advice is None or not subject.blamed:
        return result
    return with_remedy(result, subject.advice._replace(repair=repair).remedy(result.cause))


def _doubt(readings: Readings, functions: list[Aftermath], *, is_estimator: bool) -> str | None:
    """The optimum of another problem would be a wrong model that passes."""
    if readings.obstacle is not None:
        return readings.obstacle
    if readings.assumption is not None and is_estimator:
        return None  # what is assumed is only its data, and the user has given that
    if readings.assumption is not None and any(each.guessed for each in functions):
        return (
            f"its problem was only guessed. {readings.assumption} State each, by keyword or flag."
        )
    if any(each.guessed for each in functions):
        return "its problem was only guessed. State it, as the remedy says."
    if names := sorted({name for each in functions for name in each.estimated}):
        flags = ", ".join(_FLAGS[name] for name in names)
        return (
            f"it does not record {' or '.join(names)}, which only an optimal model would reveal. "
            f"State what it was trained with ({flags})."
        )
    return None


def weighed(
    result: Result, subject: Subject, functions: list[Aftermath], test: tuple[Any, Compared] | None
) -> Result:
    """Add the impact, and the remarks on a pass. Nothing here changes a verdict."""
    impact, notes = None, []
    if result.verdict == "pass" and subject.classes:
        with suppress(InputError):  # a method that the verdict did not need may raise
            notes = subject.remarks(np.unique([row for each in functions for row in each.extremes]))
    passing = sum(part.verdict == "pass" for part in result.parts)
    at_hand = all(each.at_hand for each in functions) and passing <= IMPACT_SOLVES
    if test is not None or (is_worth_weighing(result) and at_hand):
        try:
            with progress.task("Comparing with the optimum"):
                impact = subject.impact(result._lives(""), test)
        except NO_OPTIMUM as error:
            notes += [f"{NO_IMPACT} {error}"] * (
                test is not None or isinstance(error, RefusedError)
            )
    return replace(result, impact=impact, notes=(*notes, *result.notes))
