"""Keep the files of fits that run side by side apart.

Each solver's process has a temporary folder of its own. A fit that saves its model elsewhere, as
``model.txt`` say, would be given another process's model. So such fits take turns.
"""

import os
import sys
import tempfile
import time
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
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
        lock, deadline = None, time.monotonic() + patience
        try:
            with suppress(OSError):  # some network folders cannot be locked
                while self._shares_files is not False and time.monotonic() < deadline:
                    if (lock := _locked()) is not None:
                        break
                    time.sleep(_POLL)
            yield
        finally:
            if lock is not None:
                os.close(lock)


def _locked() -> int | None:
    """A descriptor that holds the lock until it is closed or its process ends, if that is free."""
    if sys.platform == "win32":  # it cannot open a folder, but removes a file when it is closed
        file = Path(tempfile.gettempdir(), f"svmcheck-{zlib.crc32(bytes(Path.cwd()))}.lock")
        with suppress(FileExistsError, PermissionError):  # the second while it is being removed
            return os.open(file, os.O_CREAT | os.O_EXCL | os.O_TEMPORARY)
        return None
    with ExitStack() as undo, suppress(BlockingIOError):
        undo.callback(os.close, folder := os.open(".", os.O_RDONLY))
        fcntl.flock(folder, fcntl.LOCK_EX | fcntl.LOCK_NB)
        undo.pop_all()
        return folder
    return None
