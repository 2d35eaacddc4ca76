"""However a run is killed, nothing that it started goes on."""

import signal
import subprocess
import sys

import psutil
import pytest

from tests.runtime.work import soon, survivors

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")

STUCK = """
import os, pathlib, subprocess, sys
import svmcheck

def stuck(*_):
    sleeps = [sys.executable, "-c", "import time; time.sleep(600)"]
    subprocess.Popen(sleeps, start_new_session=True)
    pathlib.Path(f"{os.getpid()}.stuck").touch()
    sum(range(10**15))  # holds the GIL, and never looks at a signal

test_stuck = svmcheck.suite(stuck, timeout=600)
"""
SPREAD = """
import joblib, test_stuck
from svmcheck.runtime import parallel

def mine():
    open("initialised", "w").close()

with joblib.parallel_config("loky", n_jobs=3, initializer=mine):
    parallel.spread(test_stuck.stuck, range(2), None, description="", threads=False)
"""
COMMAND = ["-m", "svmcheck", "test", "test_stuck.py:test_stuck"]


def killed(folder, arguments, name):
    (folder / "test_stuck.py").write_text(STUCK)
    with subprocess.Popen([sys.executable, *arguments], cwd=folder) as run:
        try:
            assert soon(lambda: any(folder.glob("*.stuck")))
            family = psutil.Process(run.pid).children(recursive=True)
            run.send_signal(signal.Signals[name])
            return survivors(family)  # before the killed process is waited for
        finally:
            run.kill()


@pytest.mark.parametrize(
    ("arguments", "name"),
    [
        (COMMAND, "SIGKILL"),
        pytest.param(COMMAND, "SIGTERM", marks=pytest.mark.slow),
        pytest.param(COMMAND, "SIGHUP", marks=pytest.mark.slow),
        pytest.param(["-m", "pytest"], "SIGKILL", marks=pytest.mark.slow),
        pytest.param(["-m", "pytest", "-n", "1"], "SIGKILL", marks=pytest.mark.slow),
    ],
    ids=lambda value: value if isinstance(value, str) else " ".join(value[1:3]),
)
@pytest.mark.usefixtures("interruptible")
def test_a_killed_suite_ends_its_solver(tmp_path, arguments, name):
    assert not killed(tmp_path, arguments, name)


@pytest.mark.slow
def test_joblibs_workers_end_too_whether_busy_or_idle(tmp_path):
    assert not killed(tmp_path, ["-c", SPREAD], "SIGKILL")
    assert (tmp_path / "initialised").exists()
