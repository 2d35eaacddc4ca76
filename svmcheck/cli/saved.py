"""The commands on what was saved: `svmcheck report` and `svmcheck verify`."""

from pathlib import Path
from typing import Annotated

import typer

from svmcheck.cli.common import AsJson, Html, Verbose, finish, require_apart
from svmcheck.model.errors import InputError


def report(
    result: Annotated[Path, typer.Argument(help="What --json or to_json() wrote.")],
    verbose: Verbose = False,
    as_json: AsJson = False,
    html: Html = None,
) -> None:
    """Show a saved result again. The exit code is that of the run which made it."""
    from svmcheck.report.saved import page_of, read_record, terminal_view_of, verdict_of

    require_apart([result], [("--html", html)])
    record = read_record(result)

    def page() -> str:
        try:
            return page_of(record)
        except ValueError as error:  # numbers of the right types that cannot be plotted
            raise InputError(
                f"{result} is damaged, and cannot be drawn: {error!s:.120}. Save the result again."
            ) from None

    output = record.to_json() if as_json else terminal_view_of(record, verbose)
    finish(verdict_of(record), output, html, page)


def verify(
    proof: Annotated[Path, typer.Argument(help="What --proof or save_proof wrote.")],
) -> None:
    """Check a proof in exact arithmetic. Exits with 0 if it holds, 1 if not, 2 if it is none."""
    from svmcheck.verify import main

    raise typer.Exit(main([str(proof)]))
