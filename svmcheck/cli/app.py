"""The `svmcheck` program."""

import io
import sys
import traceback
from concurrent.futures import BrokenExecutor
from pathlib import Path
from typing import Annotated, NoReturn

import typer

import svmcheck
from svmcheck.cli.audit import audit
from svmcheck.cli.check import check
from svmcheck.cli.claims import claims
from svmcheck.cli.common import EXIT_CODES
from svmcheck.cli.demo import demo
from svmcheck.cli.loo import loo
from svmcheck.cli.report import report
from svmcheck.cli.suite import suite
from svmcheck.report.terminal.console import console, plain

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)
for command in (demo, audit, check, claims, loo):
    app.command()(command)
app.command("test")(suite)
app.command()(report)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"svmcheck {version('svmcheck')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool,
        typer.Option(
            "--version", callback=_print_version, is_eager=True, help="Print the version."
        ),
    ] = False,
) -> None:
    """Is this support vector machine really the solution of its problem?

    Exit codes: 0 pass, 1 fail, 2 bad input, 3 inconclusive, 130 interrupted.
    """


def run() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # not every terminal can show α
            stream.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="svmcheck")
    except SystemExit:
        raise  # before the next clauses load their errors
    except (svmcheck.InputError, svmcheck.NotSeparableError) as error:
        _stop(str(error), "bad input")
    except svmcheck.SolverError as error:
        _stop(str(error), "inconclusive")
    except BrokenExecutor:
        _stop("A worker process was killed, perhaps for lack of memory. Use fewer.", "inconclusive")
    except MemoryError:
        _stop("There is not enough memory for data of this size.", "bad input")
    except Exception as error:  # Python's own exit code would read as a fail
        frame = traceback.extract_tb(error.__traceback__)[-1]
        place = f"{Path(frame.filename).name}:{frame.lineno}"
        _stop(
            f"svmcheck met an error that it did not foresee, at {place}: {error!r:.300}. Please "
            "report it, with the command and its files.",
            "inconclusive",
        )


def _stop(message: str, outcome: str) -> NoReturn:
    console(stderr=True).print(plain(f"Error: {message}"), soft_wrap=True)
    sys.exit(EXIT_CODES[outcome])
