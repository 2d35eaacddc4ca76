"""Run a solver where its crashes, hangs and prints cannot reach the suite.

This guards against accidents. It is no defence against a solver that is written to do harm.
"""

import os
import pickle
import re
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from typing import IO, Any, Self

from svmcheck.model.arrays import Dense
from svmcheck.model.errors import InputError
from svmcheck.model.multiclass import Posed
from svmcheck.runtime.orphans import end_family, watcher
from svmcheck.testing.suite.process.clock import GRACE, START_SECONDS
from svmcheck.testing.suite.process.imports import USERS_PATH, users_path
from svmcheck.testing.suite.process.messages import (
    Answer,
    Introduction,
    Live,
    Mirror,
    Request,
    Source,
)
from svmcheck.testing.suite.process.mirror import Changes, Holdings
from svmcheck.testing.suite.process.module_state import fingerprint
from svmcheck.testing.suite.process.scratch import Turns
from svmcheck.testing.suite.process.troubles import Trouble, died, end_of, hang

LOAD_SECONDS = 60.0
"""The least time allowed for importing the solver."""

SHORT_LIMIT = 0.2
SLOWEST_FIT_FACTOR = 3
"""Once a fit has hung for the whole limit, later ones get 0.2 s plus thrice the slowest so far."""

PATIENCE = 1.5
LEAST_PATIENCE = 4.0
"""Shrinking stops once fits have hung for 1.5 times the limit in all, and for 4 s at least."""

_DUMP = re.compile(r"(Timeout \(\d+:|Fatal Python error|Windows fatal exception)")
_SLOW_IMPORT = (
    ' Put work that its top level does under if __name__ == "__main__", or raise the timeout.'
)
_OUTPUT_BYTES = 2**16
_SILENCE = 5.0  # seconds past the watchdog's own deadline


class Sandbox:
    """A child process that is started when needed, and again whenever it has died."""

    def __init__(self, source: Source, timeout: float) -> None:
        self.source, self.timeout = source, timeout
        self.seconds_hung = 0.0
        self._slowest = 0.0
        self._turns = Turns()
        self._child: _Child | None = None
        self._mirrored: tuple[frozenset[str], object] = frozenset(), None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def out_of_patience(self) -> bool:
        return self.seconds_hung > max(PATIENCE * self.timeout, LEAST_PATIENCE)

    def start(self) -> Introduction:
        """Load the solver in a new process."""
        self.close()
        limit = max(LOAD_SECONDS, self.timeout)
        self._child = _Child()
        source = self.source
        loader = Mirror(source.imports, source.home) if isinstance(source, Live) else source
        reply, _ = self._ask((loader, limit), limit)
        if isinstance(reply, Introduction):
            return reply
        self.close()
        if reply.kind == "unusable":
            raise InputError(reply.sentence)
        place = f" (at {reply.traceback.splitlines()[-1]})" if reply.traceback else ""
        remedy = _SLOW_IMPORT * (reply.kind == "hang")
        raise InputError(
            f"The solver's module could not be imported. {reply.sentence}{remedy}{place}"
        )

    def follow(self, source: Live) -> None:
        """For the next test. If its fixtures have set something else, the process starts anew."""
        names, held = self._mirrored
        if held != fingerprint(names, source.home):
            self.close()
        self.source = source

    def fit(self, problem: Posed, seed: int, new_rows: Dense | None = None) -> Answer:
        if self._child is None:
            self.start()
        limit = self.timeout
        if self.seconds_hung:
            limit = min(limit, SHORT_LIMIT + SLOWEST_FIT_FACTOR * self._slowest)
        with self._turns.taken(self.timeout + START_SECONDS):
            started = time.monotonic()
            reply, output = self._ask(Request(problem, seed, limit, new_rows), limit)
        if isinstance(reply, InputError):
            raise reply
        answer = reply if isinstance(reply, Answer) else Answer(trouble=reply)
        seconds = time.monotonic() - started
        self._turns.learn(shares_files=answer.shares_files)
        if answer.trouble and answer.trouble.kind == "hang":
            self.seconds_hung += seconds
        else:
            self._slowest = max(self._slowest, seconds)
        return replace(answer, output=output)

    def close(self) -> None:
        if self._child is not None:
            self._child.close()
            self._child = None

    def _ask(self, message: object, limit: float) -> tuple[Any, str]:
        child = self._child
        assert child is not None
        try:
            child.forget_output()
            reply = child.ask(message, limit + GRACE + START_SECONDS + _SILENCE)
            while isinstance(reply, Holdings):
                assert isinstance(self.source, Live)
                changes = Changes.between(reply, self.source.fit)
                self._mirrored = reply.modules, fingerprint(reply.modules, reply.home)
                reply = child.ask(changes, LOAD_SECONDS + limit)
            return reply, end_of(child.output())
        except (EOFError, OSError, pickle.UnpicklingError) as error:  # TimeoutError is an OSError
            trouble = child.last_words(limit, silent=isinstance(error, TimeoutError))
            self.close()
            return trouble
        except BaseException:  # Ctrl-C: the answer would be taken for the next request's
            self.close()
            raise


class _Child:
    def __init__(self) -> None:
        self._log: IO[bytes] = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
        self._reader = ThreadPoolExecutor(1)
        self._scratch = tempfile.TemporaryDirectory(prefix="svm", ignore_cleanup_errors=True)
        settings = {
            **dict.fromkeys(("TMPDIR", "TEMP", "TMP"), self._scratch.name),
            "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path)),
            USERS_PATH: users_path(),
            "PYTHONHASHSEED": "0",
            "PYTHONIOENCODING": "utf-8:backslashreplace",
            "MPLBACKEND": "agg",
        }
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-u", "-m", "svmcheck.testing.suite.process.child"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            env=os.environ | settings,
            start_new_session=True,  # so that programs which the solver starts end with it
        )
        self._watcher = watcher(os.getpid(), self._process.pid, self._scratch.name)

    def ask(self, message: object, seconds: float) -> Any:
        requests, answers = self._process.stdin, self._process.stdout
        assert requests is not None
        assert answers is not None
        requests.write(pickle.dumps(message))
        requests.flush()
        return self._reader.submit(pickle.load, answers).result(seconds)

    def forget_output(self) -> None:
        self._log.seek(0)
        self._log.truncate()

    def output(self) -> str:
        """The end of what was printed since the last request."""
        self._log.seek(max(self._log.seek(0, os.SEEK_END) - _OUTPUT_BYTES, 0))
        return self._log.read(_OUTPUT_BYTES).decode(errors="replace").replace("\r\n", "\n").strip()

    def last_words(self, limit: float, *, silent: bool) -> tuple[Trouble, str]:
        """What ended the process, from its exit status and the stack that faulthandler dumped."""
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(0 if silent else _SILENCE)
        printed, *dump = _DUMP.split(self.output(), maxsplit=1)
        frames = re.findall(r'File "(?:.*[/\\])?(.*)", line (\d+) in (.*)', "".join(dump))
        where = "{}:{} in {}".format(*frames[0]) if frames else ""
        printed, code = end_of(printed), self._process.returncode
        if code is None or "".join(dump).startswith("Timeout"):
            return hang(limit, where), printed
        return died(code, traceback=where), printed

    def close(self) -> None:
        end_family(self._process.pid)
        self._watcher.kill()
        self._watcher.wait()
        self._reader.shutdown()
        # Leaving the block closes the pipes, waits, and removes the files. An unsent request then
        # meets a closed pipe, which is EPIPE, or EINVAL on Windows.
        with suppress(OSError), self._scratch, self._log, self._process:
            pass
