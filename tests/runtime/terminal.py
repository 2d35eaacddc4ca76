"""A program whose standard error is a real pseudo-terminal."""

import os
import pty
import select
import signal
import subprocess
import sys
from contextlib import suppress

from tests.runtime.work import PATIENCE
from tests.shared import ROOT

HIDE_CURSOR, SHOW_CURSOR, ERASE_LINE = "\x1b[?25l", "\x1b[?25h", "\x1b[2K"


class Terminal:
    def __init__(self, *arguments):
        self._screen, end = pty.openpty()
        self._bytes = b""
        self.process = subprocess.Popen(
            [sys.executable, *map(str, arguments)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=end,
            encoding="utf-8",
            cwd=ROOT,
            env=os.environ | {"TERM": "xterm", "COLUMNS": "80", "PYTHONIOENCODING": "utf-8"},
            start_new_session=True,
        )
        os.close(end)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        with suppress(ProcessLookupError), self.process:
            os.killpg(self.process.pid, signal.SIGKILL)
        os.close(self._screen)

    @property
    def shown(self):
        return self._bytes.decode(errors="replace")

    def wait_for(self, text):
        while text not in self.shown:
            assert self._read(), self.shown

    def press_ctrl_c(self):
        """As a terminal does, to the workers too."""
        os.killpg(self.process.pid, signal.SIGINT)

    def finish(self):
        """The exit code and standard output, once no process has the terminal any more."""
        self.process.stdin.close()
        while self._read():
            pass
        return self.process.wait(PATIENCE), self.process.stdout.read()

    def _read(self):
        assert select.select([self._screen], [], [], PATIENCE)[0], self.shown
        try:
            chunk = os.read(self._screen, 2**16)
        except OSError:  # Linux's way to say that the other end is closed
            return False
        self._bytes += chunk
        return bool(chunk)
