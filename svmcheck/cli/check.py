"""`svmcheck check`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

import svmcheck
from svmcheck.cli.common import AsJson, AssumePsd, Html, Jobs, Tol, command_line, finish, working
from svmcheck.cli.repair import RepairFile, require_room, with_repair
from svmcheck.tolerances import DEFAULT_TOL


def check(
    case: Annotated[Path, typer.Argument(help="A JSON file with X, y, problem and solution.")],
    repair: RepairFile = None,
    assume_psd: AssumePsd = False,
    tol: Tol = DEFAULT_TOL,
    jobs: Jobs = None,
    as_json: AsJson = False,
    html: Html = None,
) -> None:
    """Check the solution in a case file."""
    from svmcheck.report.saved import page_of
    from svmcheck.report.terminal.audit import render
    from svmcheck.testing.suite.failure_note import load_noted_case

    require_room([case], html, repair)
    with working("Checking", jobs):
        problem, solution, note = load_noted_case(case)
        result = with_repair(svmcheck.check(problem, solution, tol, assume_psd=assume_psd), repair)
    if note is not None:
        result = replace(
            result, notes=(f"The solver suite saved this case. {note.what}", *result.notes)
        )
    result = replace(result, source=f"case {case.name}", command=command_line())
    output = result.to_json() if as_json else render(result)
    finish(result.verdict, output, html, lambda: page_of(result))
