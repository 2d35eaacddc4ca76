"""Run the program as a user would, and read its exit code and its streams."""

import contextlib
import io
import os
import subprocess
import sys

import pytest

from svmcheck.cli import app, stop
from tests.shared import ROOT

SETTINGS = {"PYTHONIOENCODING": "utf-8", "COLUMNS": "80"}


def svmcheck(*arguments, cwd=ROOT, fresh=False, foreseen=True, **environment):
    """In this process, unless the test asks for a `fresh` one or sets its environment."""
    arguments = list(map(str, arguments))
    run = _started(arguments, cwd, environment) if fresh or environment else _called(arguments, cwd)
    assert "Traceback" not in run.stderr
    assert foreseen == ("did not foresee" not in run.stderr), run.stderr
    return run


def _started(arguments, cwd, environment):
    return subprocess.run(
        [sys.executable, "-m", "svmcheck", *arguments],
        capture_output=True,
        encoding="utf-8",
        cwd=cwd,
        env=os.environ | SETTINGS | environment,
        check=False,
    )


def _called(arguments, cwd):
    with (
        pytest.MonkeyPatch.context() as patch,
        contextlib.redirect_stdout(io.StringIO()) as out,
        contextlib.redirect_stderr(io.StringIO()) as err,
    ):
        patch.chdir(cwd)
        patch.setenv("COLUMNS", SETTINGS["COLUMNS"])
        patch.setattr(sys, "argv", ["svmcheck", *arguments])
        try:
            code = app.run()
        except (Exception, SystemExit) as error:
            code = stop(error)
    return subprocess.CompletedProcess(arguments, code, out.getvalue(), err.getvalue())


def unwrapped(text):
    return " ".join(text.split())
