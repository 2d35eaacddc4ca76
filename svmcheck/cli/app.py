"""The `svmcheck` program."""

from collections.abc import Callable
from functools import partial, wraps
from typing import Annotated, Any

import typer

from svmcheck.cli import BAD_INPUT, INTERRUPTED
from svmcheck.cli.audit import audit, check, demo
from svmcheck.cli.grading import grade
from svmcheck.cli.help import Command
from svmcheck.cli.loo import loo
from svmcheck.cli.saved import report, verify
from svmcheck.cli.testing import claims, suite


class _Chosen(Exception):
    """Carries a command out of Typer, which would turn some of its errors into exit code 1."""


def _deferred(command: Callable[..., None]) -> Callable[..., None]:
    @wraps(command)
    def choose(**options: Any) -> None:
        raise _Chosen(partial(command, **options))

    return choose


app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    epilog="""\b
Exit codes:
  0  pass                            3    inconclusive
  1  fail                            4    an error of svmcheck's own
  2  bad input or unwritable output  130  interrupted""",
)
for command in (demo, audit, check, suite, grade, verify, report, loo, claims):
    app.command("test" if command is suite else None, cls=Command)(_deferred(command))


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

    Start with "svmcheck demo". Each command has its own --help.
    """


def run() -> int:
    """The exit code of a command that reaches its verdict, or of Typer's help or complaint."""
    try:
        app(prog_name="svmcheck", windows_expand_args=False)  # it would expand even quoted text
    except SystemExit as ending:
        return int(ending.code) if ending.code in (0, INTERRUPTED) else BAD_INPUT
    except _Chosen as chosen:
        (work,) = chosen.args
    try:
        work()
    except typer.Exit as finished:
        return finished.exit_code
    raise AssertionError("The command gave no verdict.")
