"""The commands on what was saved: `svmcheck report` and `svmcheck verify`."""

from pathlib import Path
from typing import Annotated

import typer

from svmcheck.cli.common import AsJson, Html, Verbose, finish, require_apart
from svmcheck.model.errors import InputError


def report(
    result: Annotated[Path, typer.Argument(help="A file with what --json or to_json() gave.")],
    verbose: Verbose = False,
    as_json: AsJson = False,
    html: Html = None,
) -> None:
    """Show a saved result again, or make its HTML report.

    Nothing is checked anew. The exit code is that of the run which made the result.
    """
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
    proof: Annotated[Path, typer.Argument(help="The file that --proof or save_proof() wrote.")],
) -> None:
    """Check a saved proof, in exact arithmetic.

    The exit code is 0 if it holds, 1 if it does not, and 2 if the file is no proof.
    """
    from svmcheck.verify import main

    raise typer.Exit(main([str(proof)]))
