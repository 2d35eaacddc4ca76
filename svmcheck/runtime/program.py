"""Another program's three streams, served without ever blocking on one of them."""

import math
import os
import select
import socket
import subprocess
import sys
import time
import weakref
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

_KEEPER = Path(__file__).with_name("keeper.py")
_LOG_BYTES = 2**16
_CHUNK = 2**20  # no pipe holds more
_POLLS = 0.001, 0.02  # seconds, the first and the longest: nothing signals that a pipe was emptied


class Program:
    """It runs under a keeper, which ends it with all that it started when this object goes.

    Attributes:
        output: What it wrote to standard output and nobody has taken.
        log: The end of the same for standard error.
        ending: Once it has ended, its exit status as `subprocess` gives it. If it could not be
            started, the reason.
    """

    def __init__(self, arguments: Sequence[str], folder: str, environment: Mapping[str, str]):
        self.output, self.log = bytearray(), bytearray()
        self.ending: int | str | None = None
        self._unsent = b""
        self._owner = os.getpid()
        with ExitStack() as undo:
            # With the reading end kept open here, no write fails, and what is unread can be seen.
            self._unread, self._input = (
                undo.enter_context(os.fdopen(end, mode, 0))
                for end, mode in zip(os.pipe(), ("rb", "wb"), strict=True)
            )
            self._line, theirs = socket.socketpair()
            undo.enter_context(self._line)
            with theirs:
                keeper = subprocess.Popen(
                    [sys.executable, "-P", _KEEPER, str(theirs.fileno()), *arguments],
                    stdin=self._unread,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.PIPE,
                    cwd=folder,
                    env=environment,
                    pass_fds=[theirs.fileno()],
                    start_new_session=True,
                )
            undo.enter_context(keeper)
            undo.callback(_let_go, self._line, self._owner)
            self.close = weakref.finalize(self, undo.pop_all().close)
        assert keeper.stdout is not None
        assert keeper.stderr is not None
        self._streams = {keeper.stdout.fileno(): self.output, keeper.stderr.fileno(): self.log}
        for end in (self._input.fileno(), *self._streams):
            os.set_blocking(end, False)

    @property
    def is_ours(self) -> bool:
        """False in a fork, which must not mix its questions with ours."""
        return self._owner == os.getpid()

    def send(self, text: bytes) -> None:
        """It is written during `wait`."""
        self._unsent += text

    def has_read_all(self) -> bool:
        poll = select.poll()
        poll.register(self._unread, select.POLLIN)
        return not self._unsent and not poll.poll(0)

    def end_input(self) -> None:
        self._unsent = b""
        self._input.close()

    def wait(self, done: Callable[[], object], seconds: float = math.inf) -> None:
        """Until then, or until it ends. Afterwards `output` has all that it wrote before."""
        deadline, (pause, longest) = time.monotonic() + seconds, _POLLS
        while self.ending is None and not done() and (left := deadline - time.monotonic()) > 0:
            self._serve(min(pause, left))
            pause = min(2 * pause, longest)
        self._serve(0)

    def _serve(self, seconds: float) -> None:
        poll = select.poll()
        for end in (self._line.fileno(), *self._streams):
            poll.register(end, select.POLLIN)
        if self._unsent:
            poll.register(self._input, select.POLLOUT)
        for end, _ in poll.poll(1000 * seconds):
            if end in self._streams:
                self._receive(end)
            elif end != self._line.fileno():
                self._unsent = self._unsent[self._input.write(self._unsent) or 0 :]
            elif self.ending is None:
                self.ending = _ending(self._line.recv(_LOG_BYTES).decode(errors="replace"))

    def _receive(self, end: int) -> None:
        if chunk := os.read(end, _CHUNK):
            self._streams[end] += chunk
            del self.log[:-_LOG_BYTES]
        else:
            del self._streams[end]


def _ending(report: str) -> int | str:
    return int(report) if report.lstrip("-").isdigit() else report or "it was killed from outside"


def _let_go(line: socket.socket, owner: int) -> None:
    """A fork holds the socket too, so closing it would not be enough."""
    with suppress(OSError):
        if owner == os.getpid():
            line.shutdown(socket.SHUT_RDWR)
