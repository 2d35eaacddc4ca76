"""Collected tests, run in forked processes on a budget of CPU time."""

import gc
import json
import linecache
import os
import signal
import sys
import threading
import time
import traceback
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from benchmarks.mutation.graft import graft
from benchmarks.mutation.mutants import Mutant

_TRACED_SECONDS = 1.0  # of a longer test, only the start is traced
_HANG_FACTOR, _HANG_SECONDS = 10, 0.3  # a test hangs once it exceeds its own time by both
_STUCK_SECONDS = 20  # beyond the budget, in code that no signal handler can interrupt


class _OutOfTime(BaseException):
    """Not an Exception, so that neither Hypothesis nor the product handles it."""


def place(path: str, line: int) -> str:
    """A line is known by its text, so that what was learnt survives edits elsewhere."""
    return f"{Path(path).stem}:{linecache.getline(path, line).strip()}"


def traced(items: dict[str, pytest.Item], paths: set[str]) -> Iterator[dict]:
    """For each test: how it ends without a mutant, its time, and the lines that it reaches."""

    def work() -> Iterator[dict]:
        reached = set()

        def on_line(frame, event, argument):
            reached.add((frame.f_code.co_filename, frame.f_lineno))
            return on_line

        def on_call(frame, event, argument):
            return on_line(frame, event, argument) if frame.f_code.co_filename in paths else None

        threading.settrace(on_call)
        for name, item in items.items():
            reached.clear()
            sys.settrace(on_call)
            outcome, seconds = _run(item, _TRACED_SECONDS)
            sys.settrace(None)
            gc.collect()
            places = sorted({place(path, line) for path, line in reached if line})
            yield {"key": name, "outcome": outcome, "seconds": seconds, "places": places}

    return _forked(work)


def trial(mutant: Mutant, tests: list[tuple[str, pytest.Item, float]], budget: float) -> dict:
    """The first of the tests to fail, if any, and those that the mutant got through."""

    def work() -> Iterator[dict]:
        signal.setitimer(signal.ITIMER_PROF, budget + _STUCK_SECONDS)
        signal.alarm(round(10 * (budget + _STUCK_SECONDS)))
        try:
            graft(mutant, Path(scratch))
        except (ArithmeticError, TypeError, ValueError):
            yield {"killer": "import"}
            return
        left = budget
        for name, item, usual in tests:
            yield {"killer": name}  # the last word, if the process dies
            hang = _HANG_FACTOR * usual + _HANG_SECONDS + compiling
            outcome, seconds = _run(item, min(hang, budget / 2 + compiling))
            if outcome == "failed" or (outcome == "cut" and seconds >= hang):
                return
            yield {"killer": None, "passed": name}
            if (left := left - seconds) <= 0:
                return

    compiling = _STUCK_SECONDS / 2 if "import compiled" in mutant.source else 0
    with TemporaryDirectory() as scratch:
        news = [{"killer": None}, *_forked(work)]
    return {"killer": news[-1]["killer"], "passed": [n["passed"] for n in news if "passed" in n]}


def _run(item: pytest.Item, limit: float) -> tuple[str, float]:
    """Without pytest's reports, whose tracebacks cost more than most tests."""
    cut = False

    def interrupt(*_):
        nonlocal cut
        cut = True
        raise _OutOfTime

    signal.signal(signal.SIGVTALRM, interrupt)
    start, outcome = time.process_time(), "passed"
    with warnings.catch_warnings(action="error"):
        try:
            item.ihook.pytest_runtest_setup(item=item)
            try:
                signal.setitimer(signal.ITIMER_VIRTUAL, limit, limit)
                item.runtest()
            finally:
                signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        except pytest.skip.Exception:
            outcome = "skipped"
        except BaseException:
            outcome = "failed"
        # The teardown of tmp_path looks for a report, and an empty one will do.
        nothing = pytest.CallInfo.from_call(lambda: None, "setup")
        item.ihook.pytest_runtest_makereport(item=item, call=nothing)
        item.ihook.pytest_runtest_teardown(item=item, nextitem=None)
    return "cut" if cut else outcome, time.process_time() - start


def _forked(work: Callable[[], Iterator[dict]]) -> Iterator[dict]:
    """What the work yields in a child process, until that ends or dies."""
    reader, writer = os.pipe()
    if not (child := os.fork()):
        try:
            gc.disable()  # an interruption inside a collection would be lost
            signal.signal(signal.SIGINT, signal.SIG_DFL)
            with os.fdopen(writer, "w") as pipe:
                for news in work():
                    print(json.dumps(news), file=pipe, flush=True)
            os._exit(0)
        except BaseException:
            traceback.print_exc(file=sys.__stderr__)
        finally:
            os._exit(os.EX_SOFTWARE)
    os.close(writer)
    with os.fdopen(reader) as pipe:
        yield from map(json.loads, pipe)
    if os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == os.EX_SOFTWARE:
        raise RuntimeError("The runner itself failed in a child process.")
