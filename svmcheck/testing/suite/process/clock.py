"""The time limit of a fit, in the process that runs it."""

import faulthandler
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType

GRACE = 0.5
"""Seconds past its limit after which a fit that could not be interrupted is ended by force."""

START_SECONDS = 10.0
"""What a program gets for loading, beside the limit. R, Julia and the JVM take some seconds."""

_deadlines: list[float] = []


class TimeUp(BaseException):
    """Not an Exception, so that the solver's own handlers let it through."""

    remark = ""


@contextmanager
def limited(seconds: float) -> Iterator[None]:
    """An alarm interrupts Python code. Against C code, a watchdog thread ends the process.

    Windows has no alarm, so there every hang ends the process.
    """
    rung: list[TimeUp] = []

    def ring(number: int, frame: FrameType | None) -> None:
        rung.append(TimeUp())
        raise rung[0]

    if sys.platform != "win32":
        signal.signal(signal.SIGALRM, ring)
    try:
        _run(seconds)
        yield
    finally:
        _stop()
        _deadlines.clear()
        if rung:  # even if a bare `except` swallowed it
            raise rung[0]


@contextmanager
def paused() -> Iterator[None]:
    """For a wait that has a limit of its own, and is not the solver's to answer for."""
    if not _deadlines:
        yield
        return
    _stop()
    left = max(_deadlines[0] - time.monotonic(), 0)
    try:
        yield
    finally:
        if _deadlines:
            _run(left)


def _run(seconds: float) -> None:
    _deadlines[:] = [time.monotonic() + seconds]
    faulthandler.dump_traceback_later(seconds + GRACE, exit=True)
    _set_alarm(seconds)


def _stop() -> None:
    _set_alarm(0)
    faulthandler.cancel_dump_traceback_later()


def _set_alarm(seconds: float) -> None:
    if sys.platform != "win32":
        signal.setitimer(signal.ITIMER_REAL, seconds)
