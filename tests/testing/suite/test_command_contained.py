"""A command within the suite: its time limit, its findings, and that nothing outlives the run."""

import json
import math
import os
import shlex
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

import svmcheck
from svmcheck import InputError
from svmcheck.testing.suite.plan import plan_of
from svmcheck.testing.suite.process import child, clock
from svmcheck.testing.suite.process.messages import Commanded, Live, Request
from svmcheck.testing.suite.process.sandbox import Sandbox
from svmcheck.testing.suite.process.solver import Solver
from svmcheck.testing.suite.process.troubles import TroubleError, died
from svmcheck.testing.suite.trials import SolverUnderTest
from tests.readers.files import writers
from tests.runtime.work import soon, survivors
from tests.testing.suite.programs import UNLUCKY, arguments, problem, program
from tests.testing.suite.project import python
from tests.zoo.running import run_suite

FAMILY = """\
sleep = ["sleep", "600"]
near = subprocess.Popen(sleep).pid
daemon = "import subprocess as s; print(s.Popen(%r, stdout=2, start_new_session=True).pid)" % sleep
far = int(subprocess.check_output([sys.executable, "-S", "-c", daemon]))
open("part", "w").write(json.dumps([os.environ.get("TMPDIR"), os.getpid(), near, far]))
os.rename("part", "family")
time.sleep(600)"""


def answer_of(fit, posed, limit):
    """As in the solver's process, which is slow to start."""
    return child._answer(Solver(fit), Request(posed, 0, limit))


@pytest.fixture(autouse=True)
def lenient_watchdog(monkeypatch):
    monkeypatch.setattr(clock, "GRACE", 600)
    monkeypatch.setattr("svmcheck.testing.suite.process.command_dialogue._LAST_WORDS", 1)


@pytest.mark.parametrize(
    ("unlucky", "remark"),
    [
        ("while True: sys.stderr.write('x' * 9999); time.sleep(0.001)", r"after 0.3 s."),
        ("os.write(1, b'{}')", "'{}', and no newline."),
        ("sys.stdin.read(); answer()", "read one line at a time, and flush each answer."),
    ],
)
def test_a_hang_says_what_the_program_was_waiting_for(unlucky, remark):
    with program(unlucky) as fit:
        process = psutil.Process(int(fit(problem(1)).b))
        trouble = answer_of(fit, UNLUCKY, 0.3).trouble
        assert trouble.kind == "hang"
        assert trouble.sentence.endswith(remark)
        assert not process.is_running()
        assert answer_of(fit, problem(2), 30).solution.w == [2]


def test_loading_is_not_counted_as_fitting():
    with program(before="time.sleep(1.2)") as fit:
        assert answer_of(fit, problem(2), 1).solution.w == [2]


def test_a_program_that_never_reads_is_given_time_to_load_only_once(monkeypatch):
    fit = svmcheck.command("sleep 600")
    for seconds in (0.1, 600):
        monkeypatch.setattr(clock, "START_SECONDS", seconds)
        assert "had not read the problem" in answer_of(fit, problem(1), 0.1).trouble.sentence


def test_a_program_that_cannot_start_is_no_finding():
    box = Sandbox(Commanded(program(before="import absent")), 30)
    with box, pytest.raises(InputError, match="No module named 'absent'"):
        box.fit(problem(1), 0)


def test_a_deep_stack_does_not_crowd_out_its_error():
    source = "const f = n => n ? f(n - 1) : null.pivot; Error.stackTraceLimit = 99; f(50)"
    with pytest.raises(InputError, match=r"TypeError.*pivot"):
        svmcheck.command([writers.program("node"), "-e", source])(problem(1))


@pytest.mark.usefixtures("in_process")
def test_a_crash_is_shrunk_for_the_first_items_only():
    starts = []

    def fit(posed):
        starts.append(len(posed.y))
        if len(posed.y) > 2:
            raise TroubleError(died(3))
        return svmcheck.solve(posed)

    record = run_suite(fit, "optimality-*")
    assert [(defect.failure.kind, defect.failure.rows) for defect in record.defects] == [
        ("died", 3)
    ]
    assert sum(rows > 2 for rows in starts) < 8 * len(record.items)


def test_a_refusal_is_right_only_where_there_is_no_solution(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", "mine")
    refuses = 'while read line; do echo "path $PYTHONPATH" >&2; echo \'{"error": "no"}\'; done'
    hard = [svmcheck.Problem([[0], [1], [2]], y, math.inf) for y in ([0, 1, 0], [0, 1, 1])]
    with Sandbox(Live(Solver(svmcheck.command(["sh", "-c", refuses]))), 30) as box:
        tested = SolverUnderTest(box, plan_of().profile)
        inseparable, separable = (tested.trial(posed, 0) for posed in hard)
    assert (inseparable.status, separable.status, separable.kind) == ("pass", "fail", "refused")
    assert separable.answer.output == "path mine"


def test_the_snippet_and_the_replay_of_a_failure_show_it_again(tmp_path):
    script = tmp_path / "it's $(my) fit.sh"
    script.write_text("while read line; do echo 'pivot too small' >&2; exit 7; done")
    svmcheck.save_case(tmp_path / "case.json", UNLUCKY, svmcheck.solve(UNLUCKY))
    source = Commanded.parse(shlex.join(["sh", script.name]))
    replay = f"{shlex.quote(sys.executable)} -m svmcheck test {source.target} --case case.json"
    run = subprocess.run(
        f"{replay} --json", shell=True, cwd=tmp_path, capture_output=True, check=False
    )
    failure = json.loads(run.stdout)["solvers"][0]["defects"][0]["failure"]
    assert (run.returncode, failure["defect"]) == (1, "died:exit code 7")
    assert failure["output"] == "pivot too small"
    assert "It ended its process: exit code 7" in python(tmp_path, "-c", failure["snippet"]).stderr


RUNNERS = {
    "called": "fit(UNLUCKY)",
    "in a suite": "with Sandbox(Commanded(fit), 600) as box: box.fit(UNLUCKY, 0)",
}


@pytest.mark.parametrize(
    ("runner", "ending"),
    [("called", signal.SIGKILL), ("in a suite", signal.SIGINT), ("in a suite", signal.SIGKILL)],
)
@pytest.mark.skipif(sys.platform != "linux", reason="only Linux hands over a daemon")
def test_nothing_outlives_the_run(runner, ending, tmp_path):
    source = (
        "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "from svmcheck import Problem, command\n"
        "from svmcheck.testing.suite.process.sandbox import Sandbox\n"
        "from svmcheck.testing.suite.process.messages import Commanded\n"
        f"fit, UNLUCKY = command({arguments(FAMILY)!r}), Problem([[0], [1]], [0, 1], C=13)\n"
    )
    words = [sys.executable, "-c", source + RUNNERS[runner]]
    with subprocess.Popen(words, cwd=tmp_path, stderr=subprocess.DEVNULL) as run:
        try:
            assert soon((tmp_path / "family").exists)
            scratch, *family = json.loads((tmp_path / "family").read_text())
            started = [*psutil.Process(run.pid).children(True), *map(psutil.Process, family)]
        finally:
            run.send_signal(ending)
    assert not survivors(started)
    assert scratch == os.environ.get("TMPDIR") or soon(lambda: not Path(scratch).exists())
