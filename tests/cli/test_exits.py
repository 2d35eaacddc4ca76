"""Only a verdict gives 0, 1 or 3, whatever becomes of the streams."""

import errno
import io
import os
import pickle
import subprocess
import sys
import tempfile
from concurrent.futures import BrokenExecutor

import joblib
import pytest
from sklearn.svm import SVC

from svmcheck import NotSeparableError, SolverError
from svmcheck.cli import _Outlet, stop
from tests.cli.program import svmcheck
from tests.readers.helpers import blobs
from tests.shared import ROOT
from tests.surface.promise import SAVED

PASSING, FAILING = SAVED / "case.json", SAVED / "case_failure.json"
pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")


def shell(arguments, **options):
    """With the shell's own redirections."""
    command = ["sh", "-c", f'exec "$0" -m svmcheck {arguments}', sys.executable]
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
    return subprocess.run(command, cwd=ROOT, text=True, check=False, **options)


@pytest.fixture
def closed_pipe():
    reader, writer = os.pipe()
    os.close(reader)
    yield writer
    os.close(writer)


@pytest.mark.parametrize(
    ("arguments", "code", "told"),
    [
        (f"check {FAILING} >/dev/full", 2, "No space left on device"),
        (f"check {PASSING} >/dev/full 2>&1", 2, ""),
        ("--help >/dev/full", 2, "No space left on device"),
        ("--version >&-", 2, "Bad file descriptor"),
        ("--version <&- >&- 2>&-", 2, ""),
        ("--version 2>&-", 0, ""),
        ("--unknown 2>/dev/full", 2, ""),
    ],
)
def test_output_that_cannot_be_written(arguments, code, told):
    run = shell(arguments)
    assert run.returncode == code
    assert run.stderr == (told and f"Error: Cannot write the output: {told}.\n")


@pytest.mark.parametrize(("arguments", "code"), [("--help", 0), ("--version", 0), ("check", 2)])
def test_a_closed_pipe_changes_no_code(closed_pipe, arguments, code):
    assert shell(arguments, stdout=closed_pipe, stderr=closed_pipe).returncode == code


@pytest.mark.parametrize("is_pipe", [True, False])
def test_windows_reports_a_closed_pipe_as_an_invalid_argument(closed_pipe, tmp_path, is_pipe):
    class Refusing(io.FileIO):
        def write(self, data):
            raise OSError(errno.EINVAL, "Invalid argument")

    target = os.dup(closed_pipe) if is_pipe else tmp_path / "file"
    with io.TextIOWrapper(Refusing(target, "w"), "utf-8") as stream:
        outlet = _Outlet(stream)
        outlet.write(b"PASS")
    assert (outlet.error is None) == is_pipe


def test_a_reader_that_stops_early_costs_neither_verdict_nor_report(closed_pipe, tmp_path):
    arguments = f"check {PASSING} --json --html {tmp_path / 'r.html'}"
    assert shell(arguments, stdout=closed_pipe, stderr=closed_pipe).returncode == 0
    assert (tmp_path / "r.html").read_text("utf-8").endswith("</html>\n")


@pytest.mark.parametrize(
    ("arguments", "told"),
    [
        (f"check {PASSING} --repair /dev/stdout >FILE", "standard output goes to it"),
        (f"check {PASSING} --html /dev/stderr 2>FILE", "standard error goes to it"),
        ("check /dev/stdout >FILE", "is an input, but standard output goes to it"),
        ("check /dev/stdout 2>FILE", "is an input, but standard output goes to it"),  # a pipe
    ],
)
def test_a_standard_stream_is_no_file_to_read_or_replace(tmp_path, arguments, told):
    run = shell(arguments.replace("FILE", str(tmp_path / "stream")), timeout=60)
    assert run.returncode == 2
    assert told in run.stderr + (tmp_path / "stream").read_text()


def test_a_case_may_come_through_a_pipe():
    run = shell("check /dev/stdin", input=FAILING.read_text("utf-8"))
    assert (run.returncode, "The solver suite saved this case" in run.stdout) == (1, True)


@pytest.mark.parametrize(("package", "arguments"), [("typer", []), ("numpy", ["check", PASSING])])
def test_a_broken_installation_is_no_verdict(tmp_path, package, arguments):
    (tmp_path / f"{package}.py").write_text("raise ImportError('half installed')")
    run = svmcheck(*arguments, foreseen=False, PYTHONPATH=str(tmp_path))
    assert (run.returncode, "half installed" in run.stderr) == (4, True)


class Exiting:
    def __reduce__(self):
        return sys.exit, (0,)


class Raising(SVC):
    def __getattribute__(self, name):
        if name == "classes_" and "error" in vars(self):
            raise self.error
        return super().__getattribute__(name)


@pytest.mark.parametrize("error", [SystemExit(0), EOFError(), BrokenPipeError(errno.EPIPE, "")])
def test_an_error_that_typer_would_give_a_code_of_its_own(tmp_path, error):
    model = Raising().fit(*blobs())
    model.error = error
    joblib.dump(model, tmp_path / "m")
    run = svmcheck("audit", tmp_path / "m", "examples/rings.txt", "--allow-pickle", foreseen=False)
    assert (run.returncode, run.stdout) == (4, "")


def test_a_models_own_exit_does_not_end_the_process_with_its_code(tmp_path):
    (tmp_path / "m").write_bytes(pickle.dumps(Exiting()))
    arguments = "audit", tmp_path / "m", "examples/rings.txt", "--allow-pickle"
    assert shell(" ".join(map(str, arguments))).returncode in (2, 4)


def test_a_full_temporary_directory_is_no_error_of_svmchecks(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", None)
    monkeypatch.setattr(tempfile, "_candidate_tempdir_list", lambda: [str(tmp_path / "absent")])
    with pytest.raises(FileNotFoundError) as raised:
        tempfile.gettempdir()
    assert stop(raised.value) == 2
    assert "TMPDIR" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("error", "code", "told"),
    [
        (SolverError("uncertified"), 3, "uncertified"),
        (NotSeparableError("they meet", None, None), 2, "they meet"),
        (BrokenExecutor(), 2, "worker process was killed"),
        (MemoryError(), 2, "not enough memory"),
        (OSError(errno.ENOSPC, "No space left"), 2, "No space left"),
        (KeyboardInterrupt(), 130, ""),
    ],
)
def test_errors_that_are_not_svmchecks_own(capsys, error, code, told):
    assert stop(error) == code
    assert told in capsys.readouterr().err
