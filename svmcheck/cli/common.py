"""What the commands share: options, the guard on their paths, and the printing of a result."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any, NoReturn

import typer
from rich.console import RenderableType

from svmcheck.cli import VERDICT_CODES
from svmcheck.model.errors import InputError
from svmcheck.model.file_names import identity
from svmcheck.model.files import stream_into
from svmcheck.report.terminal.console import console, name_text
from svmcheck.runtime import parallel, progress
from svmcheck.runtime.shell import pasted
from svmcheck.tolerances import DEFAULT_TOL

LOSSES = "hinge or squared_hinge."
INTERCEPTS = "free, none, or penalized as the weight of a constant feature."


def output_file(flag: str, help: str, **settings: Any) -> Any:
    """An option that names a file to write."""
    return typer.Option(flag, metavar="FILE", help=help, parser=_file_name, **settings)


def _file_name(text: str) -> Path:
    """`Path` would drop the slash of dir/, and a file would get the folder's name."""
    if text.endswith(("/", os.sep)):
        raise typer.BadParameter(f"{text!r} names a folder. Add the name of the file.")
    return Path(text)


def _writable(path: Path | None) -> Path | None:
    from svmcheck.report.html.destination import require_writable

    return path and require_writable(path)


AsJson = Annotated[
    bool,
    typer.Option("--json", help="Print only the result, as JSON. svmcheck report shows it again."),
]
AssumePsd = Annotated[
    bool,
    typer.Option(
        "--assume-psd",
        help="Take your word that the kernel is positive semi-definite, where there are too many "
        "rows to prove it.",
    ),
]
Encoding = Annotated[
    str | None,
    typer.Option(
        metavar="NAME",
        help="The data's encoding, such as latin-1, cp1251 or utf-16-le. Unicode and Windows-1252 "
        "are recognised without it.",
    ),
]
Header = Annotated[
    bool | None,
    typer.Option(
        "--header/--no-header",
        help="Whether the table's first row names its columns. Default: read from the table.",
    ),
]
Index = Annotated[
    bool | None,
    typer.Option(
        "--index/--no-index",
        help="Whether a column numbers the rows, and so is no feature. If none looks like it, "
        "--index takes the first. Default: read from the table.",
    ),
]
Html = Annotated[
    Path | None,
    # The callback runs before the long work starts.
    output_file("--html", "Write a report with plots, as one HTML file.", callback=_writable),
]
Jobs = Annotated[
    int | None,
    typer.Option(
        metavar="N",
        help="The number of workers, or -1 for one on each core. Default: threads on all cores.",
    ),
]
Label = Annotated[
    str | None,
    typer.Option(
        metavar="COLUMN",
        help="The column of the labels or targets, by name or by position: 0 is the first, -1 the "
        "last. Give several outputs as a,b. In a .npz or .mat it is an array, and beside X.npy a "
        "file such as y.npy.",
    ),
]
Text = Annotated[
    str | None,
    typer.Option(
        metavar="COLUMN",
        help="The column of the documents, for a text pipeline. Default: read from the table.",
    ),
]
Tol = Annotated[
    float,
    typer.Option(
        metavar="T",
        help="How far from optimal a passing model may be, on the scale of its scores, where the "
        f"margin is 1. Below 0.5. Default: {DEFAULT_TOL}.",
    ),
]
Verbose = Annotated[
    bool, typer.Option("--verbose", "-v", help="Also print what passed, and the details.")
]


@contextmanager
def working(description: str, jobs: int | None = None) -> Iterator[None]:
    """The long part of a command. It must print nothing, since a bar may be showing."""
    with parallel.workers(jobs), progress.task(description):
        yield


def command_line() -> str:
    """The command that is running, without the options that only say how to show its result."""
    kept, words = ["svmcheck"], iter(sys.argv[1:])
    for word in words:
        if word == "--html":
            next(words, None)
        elif word not in ("--json", "--verbose", "-v") and not word.startswith("--html="):
            kept.append(word)
    return pasted(*kept)


def finish(
    verdict: str,
    output: RenderableType,
    html: Path | None = None,
    page: Callable[[], str] | None = None,
) -> NoReturn:
    """Print a report, or a string of JSON as it is, and exit with the verdict's code.

    If ``html`` names a file, ``page()`` is written to it and the path is printed.
    """
    show(output)
    if html is not None and page is not None:
        from svmcheck.report.html.destination import write_report

        with working("Writing the report"):
            write_report(html, page())
        tell_written(output, f"Report: {html}")
    raise typer.Exit(VERDICT_CODES[verdict])


def show(output: RenderableType) -> None:
    print(output if isinstance(output, str) else _rendered(output))


def tell_written(output: RenderableType, *lines: str) -> None:
    """After a report. JSON stands alone, so beside that they go to standard error."""
    text = "\n".join(str(name_text(line)) for line in lines)
    if isinstance(output, str):
        print(text, file=sys.stderr)
    else:
        print(f"\n{text}")


def _rendered(output: RenderableType) -> str:
    terminal = console()
    with terminal.capture() as captured:
        terminal.print(output, crop=False)  # a snippet must stay whole
    return "\n".join(line.rstrip() for line in captured.get().splitlines())


def require_apart(
    inputs: Iterable[Path | None], outputs: Iterable[tuple[str, Path | None]] = ()
) -> None:
    """Refuse an output that would replace an input or another output. Each comes with its flag.

    No file is opened, since an input may be a pipe. Files that a reader finds by itself, such as
    e1071's scales, need not be listed, since an output replaces only a file of its own kind.
    """
    taken = {}
    for path in filter(None, inputs):
        if stream := stream_into(path):
            raise InputError(f"{path} is an input, but {stream} goes to it. Redirect it elsewhere.")
        taken[identity(path)] = f"the input {path}"
    for flag, output in outputs:
        if output is None:
            continue
        if (file := identity(output)) in taken:
            raise InputError(f"{flag} would replace {taken[file]}. Name another file.")
        taken[file] = f"{output}, which {flag} writes"
    for file in taken:
        for folder in taken.keys() & getattr(file, "parents", ()):
            raise InputError(f"{taken[folder]}, cannot also be a folder. Name another file.")
