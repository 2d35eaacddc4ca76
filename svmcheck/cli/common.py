"""What the commands share: options and output."""

import shlex
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, NoReturn

import typer
from rich.console import RenderableType

from svmcheck.cli.exits import VERDICT_CODES
from svmcheck.report.terminal.console import console, plain
from svmcheck.runtime import parallel, progress


def _writable(path: Path | None) -> Path | None:
    from svmcheck.report.html.destination import require_writable

    return path and require_writable(path)


AsJson = Annotated[
    bool, typer.Option("--json", help="Print the result, alone, as JSON on standard output.")
]
AssumePsd = Annotated[
    bool,
    typer.Option(
        "--assume-psd",
        help="Take your word that the kernel is PSD, where its matrix is too large to prove that.",
    ),
]
Header = Annotated[
    bool | None,
    typer.Option(
        "--header/--no-header",
        help="Whether the table's first row names its columns.",
        show_default="read from the table",
    ),
]
Index = Annotated[
    bool | None,
    typer.Option(
        "--index/--no-index",
        help="Whether a column that numbers the rows is left out, or is a feature.",
        show_default="read from the table",
    ),
]
Html = Annotated[
    Path | None,
    typer.Option(
        "--html",
        metavar="FILE",
        help="Also write a report, as one HTML file.",
        callback=_writable,  # before the long work starts
    ),
]
Jobs = Annotated[
    int | None,
    typer.Option(
        metavar="N",
        help="The number of workers, or -1 for one on each core.",
        show_default="threads on all cores",
    ),
]
Label = Annotated[
    str | None,
    typer.Option(
        metavar="COLUMN", help="The column that holds the label: its name, or its position from 0."
    ),
]
Tol = Annotated[
    float, typer.Option(help="How far a passing model may miss the optimality conditions.")
]


@contextmanager
def working(description: str, jobs: int | None = None) -> Iterator[None]:
    """The long part of a command. It must print nothing, since a bar may be showing."""
    with parallel.workers(jobs), progress.task(description):
        yield


def command_line() -> str:
    """The command that is running, without the options that only say where its result goes."""
    kept, words = ["svmcheck"], iter(sys.argv[1:])
    for word in words:
        if word == "--html":
            next(words, None)
        elif word != "--json" and not word.startswith("--html="):
            kept.append(word)
    return shlex.join(kept)


def finish(
    verdict: str,
    output: RenderableType,
    html: Path | None = None,
    page: Callable[[], str] | None = None,
) -> NoReturn:
    """Print a report, or a string of JSON as it is, and exit with the verdict's code.

    If ``html`` names a file, ``page()`` is written to it and the path is printed.
    """
    print(output if isinstance(output, str) else _rendered(output))
    if html is not None and page is not None:
        from svmcheck.report.html.destination import write_report

        with working("Writing the report"):
            write_report(html, page())
        line = str(plain(f"Report: {html}"))
        if isinstance(output, str):
            print(line, file=sys.stderr)
        else:
            print(f"\n{line}")
    raise typer.Exit(VERDICT_CODES[verdict])


def _rendered(output: RenderableType) -> str:
    terminal = console()
    with terminal.capture() as captured:
        terminal.print(output, crop=False)  # a snippet must stay whole
    return "\n".join(line.rstrip() for line in captured.get().splitlines())
