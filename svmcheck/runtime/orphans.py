"""End a worker, and all that it started, once the process that it works for is gone.

A killed process cannot clean up, and a worker that holds the GIL cannot notice. So a third process
watches both. It runs this file, which therefore imports nothing of svmcheck.
"""

import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress

import psutil

_POLL = 0.2  # seconds: soon enough for whoever killed the owner, and next to no work


def watcher(owner: int, worker: int, *scratch: str) -> subprocess.Popen[bytes]:
    """It lasts as long as the worker, and then removes the worker's `scratch` folders. Its own
    session keeps the owner's signals from it."""
    return subprocess.Popen(
        [sys.executable, "-P", __file__, str(owner), str(worker), *scratch],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )


def end_family(head: int) -> None:
    """Kill a process's descendants and then itself, each with the process group that it leads."""
    descendants = []
    with suppress(psutil.Error):
        descendants = [child.pid for child in psutil.Process(head).children(recursive=True)]
    ours = os.getpid(), psutil.Process().ppid()  # a Windows venv's Python ends with its launcher
    for pid in [*(pid for pid in descendants if pid not in ours), head]:
        if sys.platform != "win32":  # the group also holds those whose parent has ended
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(pid, signal.SIGKILL)
        with suppress(psutil.Error):
            psutil.Process(pid).kill()


def _watch(owner: int, worker: int) -> None:
    with suppress(psutil.NoSuchProcess):
        both = psutil.Process(owner), psutil.Process(worker)
        while all(each.is_running() and each.status() != psutil.STATUS_ZOMBIE for each in both):
            time.sleep(_POLL)
    end_family(worker)


if __name__ == "__main__":
    _watch(*map(int, sys.argv[1:3]))
    for folder in sys.argv[3:]:
        shutil.rmtree(folder, ignore_errors=True)
