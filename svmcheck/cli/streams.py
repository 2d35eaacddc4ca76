"""Standard streams on which a write never fails.

Left to themselves, Rich and Typer exit with 1 on a closed pipe, which reads as a fail, and Python
with 120 on a full disk. Here the error is put aside, and the command runs to its end.
"""

import io
import os
import sys
from typing import Any, TextIO


class Outlet(io.BufferedIOBase):
    """The bytes of a standard stream. From its first ``error`` on, they go nowhere."""

    def __init__(self, stream: TextIO) -> None:
        self._stream, self.name = stream, stream.name
        self.error: OSError | None = None

    def write(self, data: Any) -> int:
        try:
            self._stream.buffer.write(data)
            self._stream.buffer.flush()
        except OSError as error:
            self.error = error
            with open(os.devnull, "wb") as nowhere:  # noqa: PTH123
                os.dup2(nowhere.fileno(), self.fileno())
        return len(data)

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return self._stream.fileno()

    def isatty(self) -> bool:
        return self._stream.isatty()


def guard_streams() -> Outlet:
    """Put standard output and error behind outlets, and return the first."""
    # A closed descriptor would go to the next file opened. This one is taken, and refuses writes.
    while (descriptor := os.open(os.devnull, os.O_RDONLY)) <= 2:
        os.set_inheritable(descriptor, True)
    os.close(descriptor)
    sys.stdout, output = _guarded(sys.stdout, 1)
    sys.stderr, _ = _guarded(sys.stderr, 2)
    return output


def _guarded(stream: TextIO | None, descriptor: int) -> tuple[TextIO, Outlet]:
    stream = stream or os.fdopen(descriptor, "w", encoding="utf-8", closefd=False)
    outlet: Any = Outlet(stream)
    errors = "backslashreplace"  # not every terminal can show α
    return io.TextIOWrapper(outlet, stream.encoding, errors, write_through=True), outlet
