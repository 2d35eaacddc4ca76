"""The command line as a process: its streams, and its exit code.

This module needs no other package, since the error to report may be that one is broken. A command
imports what it needs when it runs, so that --help does not even wait for NumPy.
"""

import errno
import gc
import io
import os
import stat
import sys
import tempfile
import traceback
from concurrent.futures import BrokenExecutor
from pathlib import Path
from typing import Any, TextIO

from svmcheck.model.errors import InputError
from svmcheck.spelling import SPELT_OUT
from svmcheck.wording import escaped

VERDICT_CODES = {"pass": 0, "fail": 1, "inconclusive": 3}
BAD_INPUT = 2
"""Also where the machine falls short: of memory, or of room for the output."""
OWN_ERROR = 4
INTERRUPTED = 130
"""What a shell reports for SIGINT."""

_EXHAUSTED = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EMFILE, errno.ENFILE, errno.ENOMEM)


def main() -> None:
    output = _guard_streams()
    try:
        from svmcheck.cli.app import run

        code = run()
        if output.error is not None:
            raise InputError(f"Cannot write the output: {output.error.strerror}.")
    except BaseException as error:  # SystemExit too: a model's own code must not choose the verdict
        code = stop(error)
    gc.freeze()  # collecting the modules one last time would be a sixth of a small audit
    sys.exit(code)


def stop(error: BaseException) -> int:
    """Say on standard error why the run ends early, and return the exit code."""
    if isinstance(error, KeyboardInterrupt):
        return INTERRUPTED
    message, code = _explained(error)
    print(escaped(f"Error: {message}"), file=sys.stderr)
    return code


def _explained(error: BaseException) -> tuple[str, int]:
    solvers = sys.modules.get("svmcheck.solvers.errors")  # importing it would load NumPy
    if isinstance(error, InputError) or (solvers and isinstance(error, solvers.NotSeparableError)):
        return str(error), BAD_INPUT
    if solvers and isinstance(error, solvers.SolverError):
        return str(error), VERDICT_CODES["inconclusive"]
    if isinstance(error, BrokenExecutor):
        killed = "A worker process was killed, perhaps for lack of memory."
        return f"{killed} Free some, or use fewer workers.", BAD_INPUT
    if isinstance(error, MemoryError):
        return "There is not enough memory for data of this size.", BAD_INPUT
    frames = traceback.extract_tb(error.__traceback__)
    # Where every disk is full, tempfile raises FileNotFoundError.
    no_scratch = isinstance(error, FileNotFoundError) and frames[-1].filename == tempfile.__file__
    if isinstance(error, OSError) and (error.errno in _EXHAUSTED or no_scratch):
        remedy = "Temporary files go to the folder that TMPDIR names."
        return f"The machine has run out of room: {error.strerror}. {remedy}", BAD_INPUT
    place = f"{Path(frames[-1].filename).name}:{frames[-1].lineno}"
    return (
        f"svmcheck met an error that it did not foresee, at {place}: {error!r:.300}. Please "
        "report it, with the command and its files.",
        OWN_ERROR,
    )


class _Outlet(io.BufferedIOBase):
    """A standard stream on which a write never fails: the ``error`` is kept, and the rest dropped.

    Rich and Typer would exit with 1 on a closed pipe, which reads as a fail, and Python with 120
    on a full disk.
    """

    def __init__(self, stream: TextIO) -> None:
        self._stream, self.name = stream, stream.name
        self.error: OSError | None = None

    def write(self, data: Any) -> int:
        try:
            self._stream.buffer.write(data)
            self._stream.buffer.flush()
        except OSError as error:
            self.error = None if self._reader_has_left(error) else error
            with open(os.devnull, "wb") as nowhere:  # noqa: PTH123
                os.dup2(nowhere.fileno(), self.fileno())
        return len(data)

    def _reader_has_left(self, error: OSError) -> bool:
        """As after `| head`, which is no error. Windows says it with EINVAL."""
        if error.errno == errno.EINVAL:
            return stat.S_ISFIFO(os.fstat(self.fileno()).st_mode)
        return isinstance(error, ConnectionError)

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return self._stream.fileno()

    def isatty(self) -> bool:
        return self._stream.isatty()


def _guard_streams() -> _Outlet:
    """Put standard output and error behind outlets, and return the first."""
    # Fill any closed standard descriptor with a read-only one, or the next file opened gets it.
    while (descriptor := os.open(os.devnull, os.O_RDONLY)) <= 2:
        os.set_inheritable(descriptor, True)
    os.close(descriptor)
    sys.stdout, output = _guarded(sys.stdout, 1)
    sys.stderr, _ = _guarded(sys.stderr, 2)
    return output


def _guarded(stream: TextIO | None, descriptor: int) -> tuple[TextIO, _Outlet]:
    stream = stream or os.fdopen(descriptor, "w", encoding="utf-8", closefd=False)
    outlet: Any = _Outlet(stream)
    return io.TextIOWrapper(outlet, stream.encoding, SPELT_OUT, write_through=True), outlet
