"""Run the suite on each submission, several at a time."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from joblib import cpu_count, delayed

from svmcheck.model.errors import InputError
from svmcheck.runtime.processes import under_way
from svmcheck.runtime.shell import pasted
from svmcheck.testing.grading.marks import Attempt, attempts_of, marks_of
from svmcheck.testing.grading.records import SCHEME, Grade, Mark, Status
from svmcheck.testing.grading.submissions import Submission, copy_of, source_in
from svmcheck.testing.suite.baseline import BaselineError
from svmcheck.testing.suite.defects import replay_commands, solver_record
from svmcheck.testing.suite.process.messages import Commanded, Introduction, Named
from svmcheck.testing.suite.records import SolverRecord
from svmcheck.testing.suite.running import Job

_BASELINE = "of the course"  # its own name may be a classmate's


@dataclass(frozen=True)
class Assignment:
    """What every submission is held to. Nothing that a submission declares can change it.

    Attributes:
        options: Those of `plan_of`.
        flags: The same as `svmcheck test` takes them, for a student to repeat the run.
        entry, command: Where the solver is in a submission, or how it is started.
    """

    options: dict[str, Any]
    flags: str = ""
    baseline: Named | None = None
    entry: str | None = None
    command: str | None = None


class Graded(NamedTuple):
    grade: Grade
    record: SolverRecord | None = None


@contextmanager
def grading(
    submissions: list[Submission], assignment: Assignment, jobs: int | None = None
) -> Iterator[Iterator[Graded]]:
    """The grades in order, as they become known."""
    jobs = min(jobs or cpu_count(), len(submissions))
    here = Path.cwd()
    calls = [delayed(_graded_from)(here, submission, assignment) for submission in submissions]
    with under_way(calls, jobs) as results:
        yield iter(results)


def _graded_from(here: Path, submission: Submission, assignment: Assignment) -> Graded:
    os.chdir(here)  # a worker may be left from a run in another folder
    return graded(submission, assignment)


def graded(submission: Submission, assignment: Assignment) -> Graded:
    try:
        with copy_of(submission) as folder:
            try:
                source = source_in(folder, assignment.entry, assignment.command)
                return _tested(submission, source, assignment)
            except BaselineError:
                raise
            except InputError as error:
                raise InputError(str(error).replace(f"{folder}{os.sep}", "")) from None
    except BaselineError:
        raise
    except InputError as error:
        return _untested(submission, "not_loaded", str(error))
    except Exception as error:  # the rest of the class still gets its grades
        note = f"svmcheck met an error of its own, so there is no score: {error!r:.300}"
        return _untested(submission, "not_graded", note)


def _untested(submission: Submission, status: Status, note: str) -> Graded:
    name, page, marks = submission.name, submission.page, (Mark(),) * len(SCHEME)
    score = 0.0 if status == "not_loaded" else None
    return Graded(Grade(name=name, page=page, status=status, score=score, marks=marks, note=note))


def _tested(submission: Submission, source: Named | Commanded, assignment: Assignment) -> Graded:
    records, attempts = [], list[Attempt]()
    with Job(source, assignment.options, Introduction(), assignment.baseline).runner() as runner:
        runner.solver = runner.tested.sandbox.start()
        for item in runner.plan.items:
            trials = runner.trials(item)
            records.append(runner.record(item, trials))
            if not records[-1].known:
                attempts += attempts_of(runner, item, trials)
    command = f"svmcheck test {source.target} {assignment.flags}".strip()
    setup = runner.plan.setup(submission.name, source.target, command)
    baseline = None if assignment.baseline is None else _BASELINE
    record = solver_record(replace(setup, baseline=baseline), records)
    marks = marks_of(attempts, conclusive=record.verdict != "inconclusive")
    grade = Grade(
        name=submission.name,
        page=submission.page,
        status=record.verdict,
        score=round(sum(mark.points for mark in marks), 1),
        marks=marks,
        defects=tuple(defect.failure.defect for defect in record.defects if not defect.known),
        note=record.summary * (record.verdict == "inconclusive"),
    )
    return Graded(grade, _with_replays(record))


def _with_replays(record: SolverRecord) -> SolverRecord:
    """Of the case files that its page offers for download."""
    setup = record.setup
    files = [pasted(f"{defect.failure.file_stem(setup.name)}.json") for defect in record.defects]
    defects = (
        replace(defect, replay=replay_commands(setup, defect, file))
        for defect, file in zip(record.defects, files, strict=True)
    )
    return replace(record, defects=tuple(defects))
