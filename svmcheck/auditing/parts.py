"""A model with several functions is as good as the worst.

The pairs of classes that pass the judge's screen are heard when they are read, but for those that
the whole model's record quotes. Every other function is heard at once, and alone.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple

from svmcheck.arithmetic.form import Form
from svmcheck.auditing.aftermath import Aftermath, aftermath_of, of_screened
from svmcheck.auditing.deferred import Deferred, Origin
from svmcheck.auditing.hearing import Audited, Options, heard, held_to, worded
from svmcheck.auditing.live import Judged, Live, Shelved, nearest_of
from svmcheck.auditing.result import Result
from svmcheck.bounds.nu import implied_problem
from svmcheck.explain.objections import Testimony
from svmcheck.explain.parts import Unheard, combined
from svmcheck.explain.record import summarised
from svmcheck.judge.audits import of_parts
from svmcheck.judge.screen import Screened, screened
from svmcheck.limits import IMPACT_SOLVES
from svmcheck.model.arrays import Matrix, borrowing
from svmcheck.model.solution import Solution
from svmcheck.readers.reading import Parts, Predictor, Reading, Readings
from svmcheck.records.audit import AuditRecord
from svmcheck.runtime import parallel


class _Answer(NamedTuple):
    """It may come from a worker, so it is plain data, and has none of X."""

    record: AuditRecord
    problem: Shelved
    nearest: Solution | None
    judged: Judged | None
    aftermath: Aftermath


class _Handles(NamedTuple):
    """What stays of a reading. It does not go to a worker, since it would take all X along."""

    solution: Solution
    cut: Callable[[], Matrix] | None
    predictor: Predictor | None


def audited_in_parts(readings: Readings, options: Options, testimony: Testimony) -> Audited:
    functions = readings.parts
    passed = _screened(functions, options)
    results = _heard([k for k in range(len(functions)) if k not in passed], readings, options)
    verdicts = [result.verdict for result, _ in results.values()]
    alone = of_parts([*verdicts, *(found.outcome.verdict for found in passed.values())])
    outcome = held_to(testimony, alone)
    if outcome.verdict == "fail" and len(passed) <= IMPACT_SOLVES:  # the impact asks after them
        results |= _heard(list(passed), readings, options)
        passed = {}
    for result, _ in results.values():
        assert result._live is not None
        result._live.provable &= outcome.speaks_for_the_model
    like = next(iter(results.values()))[0]
    unheard = {k: Unheard(found, like) for k, found in passed.items()}
    late = _Late(readings, options, outcome.speaks_for_the_model)
    origin = Origin(late.placed, late.worded, lambda k: unheard[k].record(readings.classes))
    results |= {k: (Deferred.of(one, origin, k), of_screened(one)) for k, one in passed.items()}
    parts, aftermaths = zip(*(results[k] for k in range(len(functions))), strict=True)
    whole = combined(parts, outcome, testimony, readings.rows, readings.classes, unheard)
    return Audited(Result._of(whole), alone.verdict == "pass", list(aftermaths))


def _screened(functions: Parts, options: Options) -> dict[int, Screened]:
    """By their places. Each SVM's largest violation and largest gap are left to be heard."""
    passed: dict[int, Screened] = {}
    start = 0
    for svm in functions.svms:
        together = svm.together()
        if together and not options.loo and (found := screened(*together, options.tol)):
            quoted = (
                max(found, key=lambda k: found[k].violation),
                max(found, key=lambda k: found[k].gap),
            )
            passed |= {start + k: one for k, one in found.items() if k not in quoted}
        start += svm.size
    return passed


def _heard(
    places: list[int], readings: Readings, options: Options
) -> dict[int, tuple[Result, Aftermath]]:
    tasks, results = _Tasks(readings.parts, places), {}
    answers = parallel.spread(_answer, tasks, options, description="Binary problems", threads=False)
    for place, answer in zip(places, answers, strict=True):
        record, shelved, nearest, judged, aftermath = answer
        solution, cut, predictor = tasks.handles[place]
        problem, provable = (
            replace(shelved, cut=cut).problem,
            aftermath.faithful and not aftermath.guessed,
        )
        live = Live(problem, solution, options.tol, None, predictor, provable, nearest, judged)
        results[place] = Result._of(replace(record, source=readings.source), live), aftermath
    return results


def _answer(options: Options, reading: Reading) -> _Answer:
    hearing = heard(reading, options)
    aftermath, decision = aftermath_of(hearing, options.repair), hearing.decision
    record = replace(worded(hearing, aftermath, options, Testimony()), rows=reading.rows)
    problem = Shelved.of(decision.form.problem)
    return _Answer(record, problem, nearest_of(decision), Judged.of(decision), aftermath)


class _Tasks(Sequence[Reading]):
    """Each reading has its rows only while it is in hand."""

    def __init__(self, functions: Parts, places: list[int]) -> None:
        self._functions, self._places = functions, places
        self.handles: dict[int, _Handles] = {}

    def __len__(self) -> int:
        return len(self._places)

    @borrowing()
    def __getitem__(self, index: Any) -> Any:
        reading = self._functions[place := self._places[index]]
        self.handles[place] = _Handles(reading.solution, reading.cut, reading.predictor)
        return replace(reading, cut=None, predictor=None)


class _Late:
    """Reads the parts that were left unheard. One part is mostly asked both questions in turn."""

    def __init__(self, readings: Readings, options: Options, provable: bool) -> None:
        self.source, self.options, self.provable = readings.source, options, provable
        self._reading = lru_cache(maxsize=1)(readings.parts.__getitem__)

    @borrowing()
    def placed(self, place: int) -> dict[str, Any]:
        reading, tol = self._reading(place), self.options.tol
        problem = implied_problem(reading.problem, reading.solution, tol)
        shelved = Shelved.of(problem, reading.cut).problem
        return {
            "rows": reading.rows,
            "name": reading.name,
            "problem": replace(summarised(Form(problem)), classes=reading.classes),
            "_live": Live(shelved, reading.solution, tol, None, reading.predictor, self.provable),
        }

    @borrowing()
    def worded(self, place: int) -> AuditRecord:
        record = _answer(self.options, self._reading(place)).record
        return replace(record, source=self.source)
