"""Keep the files of fits that run side by side apart.

Each solver's process has a temporary folder of its own. A fit that saves its model elsewhere, as
``model.txt`` say, would be given another process's model. So such fits take turns.
"""

import os
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

if sys.platform != "win32":
    import fcntl

_POLL = 0.001  # seconds: less than the pause between two fits of one process, so that none starves


def is_shared(returned: object) -> bool:
    """In the solver's process: whether this is a path outside its temporary folder."""
    if isinstance(returned, list | tuple):
        return any(map(is_shared, returned))
    if not isinstance(returned, str | os.PathLike) or not os.path.exists(returned):  # noqa: PTH110
        return False
    return not Path(returned).resolve().is_relative_to(Path(tempfile.gettempdir()).resolve())


class Turns:
    """A lock on the working folder, for a solver's first fit, and for all if it shares files."""

    def __init__(self) -> None:
        self._shares_files: bool | None = None

    def learn(self, *, shares_files: bool) -> None:
        self._shares_files = self._shares_files or shares_files

    @contextmanager
    def taken(self, patience: float) -> Iterator[None]:
        """A holder that outlasts our `patience` has been suspended, and writes nothing."""
        folder = None
        try:
            if self._shares_files is not False and sys.platform != "win32":
                with suppress(OSError):  # some network folders cannot be locked
                    folder = os.open(".", os.O_RDONLY)
                    _lock(folder, time.monotonic() + patience)
            yield
        finally:
            if folder is not None:
                os.close(folder)


def _lock(folder: int, deadline: float) -> None:
    while time.monotonic() < deadline:
        with suppress(BlockingIOError):
            fcntl.flock(folder, fcntl.LOCK_EX | fcntl.LOCK_NB)
            return
        time.sleep(_POLL)
