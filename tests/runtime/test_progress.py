"""The progress bar and Ctrl-C, in real processes."""

import subprocess
import sys

import numpy as np
import pytest

from svmcheck import Kernel, Problem, Solution, save_case
from tests.cli.program import svmcheck
from tests.runtime.work import PATIENCE

pytest.importorskip("termios", reason="needs a pseudo-terminal")

from tests.runtime.terminal import ERASE_LINE, HIDE_CURSOR, SHOW_CURSOR, Terminal

WAITING = """
from svmcheck.runtime import progress
import sys

with progress.task("Outer [b]"), progress.task("Inner", total=4) as advance:
    advance(3)
    sys.stdin.read()
    print("answer")
"""

HASTY = """
from svmcheck.runtime import progress
import multiprocessing, threading, time

progress._PATIENCE = progress._NESTED_PATIENCE = 0

def work():
    with progress.task("Working"):
        time.sleep(0.4)
"""

WORKERS = """
workers = multiprocessing.get_context("fork").Process(target=work), threading.Thread(target=work)
for worker in workers:
    worker.start()
for worker in workers:
    worker.join()
"""


def test_the_bar_nests_leaves_standard_output_alone_and_goes_away():
    with Terminal("-c", WAITING) as terminal:
        for text in ("Outer [b]", "Inner", "75%"):
            terminal.wait_for(text)
        assert terminal.finish() == (0, "answer\n")
    assert SHOW_CURSOR in terminal.shown.rpartition(HIDE_CURSOR)[2]
    assert terminal.shown.endswith(ERASE_LINE)


@pytest.mark.parametrize(
    "script",
    ["from svmcheck.runtime import progress\nwith progress.task('Short'): pass", HASTY + WORKERS],
    ids=["short work", "workers"],
)
def test_nothing_is_shown(script):
    with Terminal("-c", script) as terminal:
        assert terminal.finish() == (0, "")
    assert terminal.shown == ""


def test_nothing_is_written_to_a_pipe():
    command = [sys.executable, "-c", HASTY + "work()"]
    assert subprocess.run(command, capture_output=True, timeout=PATIENCE, check=True).stderr == b""


def assert_stops_cleanly(terminal):
    terminal.press_ctrl_c()
    assert terminal.finish() == (130, "")
    assert "Traceback" not in terminal.shown
    assert "Warning" not in terminal.shown
    assert SHOW_CURSOR in terminal.shown.rpartition(HIDE_CURSOR)[2]


@pytest.mark.slow
def test_ctrl_c_during_a_pass_in_threads(interruptible, tmp_path):
    n = 70_000  # five billion kernel values
    problem = Problem(np.arange(n)[:, None] / n, np.arange(n) % 2, kernel=Kernel("rbf"))
    save_case(tmp_path / "case.json", problem, Solution(alpha=np.ones(n), b=0))
    with Terminal("-m", "svmcheck", "check", tmp_path / "case.json", "--jobs", 2) as terminal:
        terminal.wait_for("Scoring rows")
        assert_stops_cleanly(terminal)


@pytest.mark.slow
def test_ctrl_c_with_worker_processes(interruptible):
    with Terminal("-m", "svmcheck", "claims", "--profile", "thorough") as terminal:
        terminal.wait_for("Claims")
        assert_stops_cleanly(terminal)


def test_a_bad_number_of_jobs_is_bad_input():
    run = svmcheck("audit", "examples/rings.model", "examples/rings.txt", "--jobs", 0)
    assert run.returncode == 2
    assert "--jobs" in run.stderr


@pytest.mark.slow
def test_ctrl_c_within_a_compiled_loop_is_a_keyboard_interrupt(interruptible):
    script = """
import signal, numpy as np, svmcheck
X = np.random.default_rng(0).normal(size=(60_000, 2))
rbf = svmcheck.Kernel("rbf")
svmcheck.solve(svmcheck.Problem(X[:1100], X[:1100, 0] > 0, kernel=rbf))
signal.signal(signal.SIGALRM, lambda *_: signal.raise_signal(signal.SIGINT))
for delay in np.linspace(0.05, 0.12, 8):
    try:
        signal.setitimer(signal.ITIMER_REAL, delay)
        svmcheck.solve(svmcheck.Problem(X, X[::-1, 0] > 0, kernel=rbf))
    except KeyboardInterrupt:
        print("stopped")
"""
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=PATIENCE)
    assert (run.stdout.count(b"stopped"), run.stderr) == (8, b"")
