"""`svmcheck grade`, which tests and scores each submission in a folder."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from svmcheck.cli import OWN_ERROR, testing
from svmcheck.cli.common import AsJson, Verbose, command_line, show, tell_written
from svmcheck.model.errors import InputError
from svmcheck.model.file_names import identity
from svmcheck.runtime import progress
from svmcheck.runtime.shell import pasted

if TYPE_CHECKING:
    from svmcheck.testing.grading.records import Grade
    from svmcheck.testing.grading.running import Assignment
    from svmcheck.testing.grading.submissions import Submission


def grade(
    folder: Annotated[
        Path, typer.Argument(help="Each Python file or subfolder in it is one student's work.")
    ],
    out: Annotated[
        Path,
        typer.Option(
            metavar="DIR",
            help="Where grades.csv, overview.html and a page for each student are written. "
            "Default: svmcheck-grades.",
        ),
    ] = Path("svmcheck-grades"),
    entry: Annotated[
        str | None,
        typer.Option(
            metavar="[FILE.py:]NAME",
            help="The solver within each submission. Default: fit, in the file that defines it.",
        ),
    ] = None,
    command: Annotated[
        str | None,
        typer.Option(
            metavar="LINE",
            help='Start this program in each subfolder instead, as in "node fit.js".',
        ),
    ] = None,
    kind: testing.Kind = None,
    nu: testing.Nu = False,
    multiclass: testing.Multiclass = None,
    kernels: testing.Kernels = None,
    loss: testing.Loss = None,
    intercept: testing.Intercept = None,
    hard_margin: testing.HardMargin = False,
    weights: testing.Weights = False,
    profile: testing.Profile = None,
    tol: testing.Tol = None,
    baseline: testing.Baseline = None,
    seed: testing.Seed = None,
    timeout: testing.Timeout = None,
    known: testing.Known = None,
    jobs: Annotated[
        int | None,
        typer.Option(
            metavar="N",
            min=1,
            help="How many submissions are tested at a time. Default: one for each core.",
        ),
    ] = None,
    verbose: Verbose = False,
    as_json: AsJson = False,
) -> None:
    """Test and score a class's solvers.

    This runs the submitted code with your rights, so use a container or an account with nothing to
    lose. Each submission defines fit(problem), and is tested in a temporary copy, so put shared
    modules on PYTHONPATH. One that cannot be imported scores 0. The exit code is 0 whatever the
    grades.

    Example: svmcheck grade submissions --baseline reference.py:fit
    """
    stated = testing.suite_options(locals())

    from svmcheck.report.grades_table import TABLE, grades_csv
    from svmcheck.report.html.destination import require_writable, write_report
    from svmcheck.report.html.grading import overview_page
    from svmcheck.report.terminal.grading import render_grades
    from svmcheck.testing.grading.records import Grades
    from svmcheck.testing.grading.submissions import page_beside, submissions_in
    from svmcheck.testing.suite.defects import versions

    submissions, passed_over = submissions_in(folder, out, files=command is None)
    _require_outside(out, folder, submissions)
    table, overview = out / "grades.csv", out / page_beside("overview", submissions)
    TABLE.require_writable(table)
    pages = [overview, *(out / submission.page for submission in submissions)]
    for page in pages:
        require_writable(page)
    grades = tuple(_graded(submissions, _assignment(stated, entry, command), out, jobs))
    result = Grades(
        command=command_line(),
        versions=versions(),
        baseline=baseline,
        grades=grades,
        passed_over=tuple(passed_over),
    )
    TABLE.write(table, grades_csv(result))
    write_report(overview, overview_page(result))
    show(output := result.to_json() if as_json else render_grades(result, verbose))
    tell_written(output, f"Grades: {table}", f"Overview: {overview}", *_left_over(out, pages))
    raise typer.Exit(0 if result.complete else OWN_ERROR)


def _left_over(out: Path, pages: list[Path]) -> Iterator[str]:
    """An old page could be taken for a grade, but it may be all that is left of one."""
    written = {identity(page) for page in pages}
    if old := sorted(page.name for page in out.glob("*.html") if identity(page) not in written):
        yield f"Not from this run, and left in {out}: {', '.join(old)}"


def _require_outside(out: Path, folder: Path, submissions: "list[Submission]") -> None:
    real = Path(os.path.realpath(out))
    around = set(map(identity, (real, *real.parents)))
    inside = any(identity(each.path) in around for each in submissions)
    if inside or identity(out) == identity(folder):
        raise InputError(f"--out {out} would mix grades with submissions. Name another folder.")


def _assignment(stated: dict[str, Any], entry: str | None, command: str | None) -> "Assignment":
    """A mistake in the options must not be taken for one in every submission."""
    from svmcheck.testing.grading.running import Assignment
    from svmcheck.testing.suite.plan import plan_of
    from svmcheck.testing.suite.process.command import words_of
    from svmcheck.testing.suite.running import options_and_baseline, require_usable

    if entry is not None:
        place, _, name = entry.rpartition(":")
        if command is not None or not name.isidentifier() or not (place or ".py").endswith(".py"):
            raise InputError(
                f"--entry takes NAME or FILE.py:NAME, without --command; not {entry!r:.80}."
            )
    if command is not None:
        words_of(command)
    options, baseline = options_and_baseline(stated)
    if baseline is not None:
        require_usable(baseline, plan_of(**options))
    return Assignment(options, pasted(*_flags(stated)), baseline, entry, command)


def _flags(stated: dict[str, Any]) -> Iterator[str]:
    """The options as `svmcheck test` takes them. The baseline's file may be a classmate's."""
    for name, value in stated.items():
        flag = "--" + name.replace("_", "-")
        if name == "known_failures":
            yield from (f"--known={pattern}={reason}" for pattern, reason in value.items())
        elif name == "baseline":
            yield from (flag, "BASELINE.py:FIT")
        elif isinstance(value, bool):
            yield from [flag] * value
        else:
            yield from (flag, ",".join(value) if name == "kernels" else str(value))


def _graded(
    submissions: "list[Submission]", assignment: "Assignment", out: Path, jobs: int | None
) -> "Iterator[Grade]":
    """Each page is written as soon as its grade is known."""
    from svmcheck.report.html.destination import write_report
    from svmcheck.report.html.grading import grade_page
    from svmcheck.testing.grading.running import grading

    with (
        progress.task("Grading", len(submissions)) as advance,
        grading(submissions, assignment, jobs) as results,
    ):
        for found, record in results:
            write_report(out / found.page, grade_page(found, record))
            advance()
            yield found
