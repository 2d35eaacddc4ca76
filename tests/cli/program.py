"""Run the real program, as a user would."""

import multiprocessing
import os
import runpy
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.shared import ROOT

SETTINGS = {"PYTHONIOENCODING": "utf-8", "COLUMNS": "80"}
SLOW_TO_IMPORT = [
    "sklearn.datasets",
    "sklearn.svm",
    "scipy.spatial",
    "rich.table",
    "typer",
    "flint",
    "hypothesis.strategies",
    "matplotlib.figure",
    "svmcheck.auditing.audit",
    "svmcheck.theory.catalogue",
]


def svmcheck(*arguments, cwd=ROOT, fresh=False, foreseen=True, **environment):
    """In a process of its own: if it can be, a fork that has the slow imports behind it.

    A fork runs no exit handlers, so a test of what the program leaves behind needs a `fresh` one.
    """
    arguments = list(map(str, arguments))
    forked = sys.platform == "linux" and not (fresh or environment)
    run = _forked(arguments, cwd) if forked else _started(arguments, cwd, environment)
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


def _forked(arguments, cwd):
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(SLOW_TO_IMPORT)
    with tempfile.TemporaryDirectory() as folder:
        streams = Path(folder, "out"), Path(folder, "err")
        setting = arguments, cwd, streams, os.environ | SETTINGS
        process = context.Process(target=_main, args=setting)
        process.start()
        process.join()
        printed = (stream.read_text("utf-8") for stream in streams)
        return subprocess.CompletedProcess(arguments, process.exitcode, *printed)


def _main(arguments, cwd, streams, environment):
    os.chdir(cwd)
    os.environ.update(environment)
    for number, (path, stream) in enumerate(zip(streams, (sys.stdout, sys.stderr), strict=True), 1):
        os.dup2(os.open(path, os.O_WRONLY | os.O_CREAT), number)
        stream.reconfigure(encoding="utf-8")
    sys.argv[1:] = arguments
    try:
        runpy.run_module("svmcheck", run_name="__main__", alter_sys=True)
    finally:  # unlike a program, a fork would wait five minutes for joblib's idle workers
        for worker in multiprocessing.active_children():
            worker.terminate()


def unwrapped(text):
    return " ".join(text.split())
