"""Run a program, and end all that it started once it has ended or its owner has let go.

The owner holds the other end of a socket, which closes however the owner ends. Over it goes the
program's exit status, or why it could not start. This file is run by itself, at every start of a
program, so it imports little, and nothing of svmcheck.
"""

import ctypes
import os
import signal
import subprocess
import sys
import threading
from contextlib import suppress

_PR_SET_CHILD_SUBREAPER = 36


def _keep(owner: int, arguments: list[str]) -> None:
    if sys.platform == "linux":  # orphans become children of this process, even in another session
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    try:
        program = subprocess.Popen(arguments, start_new_session=True)
    except OSError as error:
        os.write(owner, str(error.strerror).encode())
        return

    def end_group(*_: object) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(program.pid, signal.SIGKILL)

    def await_owner() -> None:
        with suppress(ConnectionError):
            os.read(owner, 1)
        end_group()

    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, end_group)
    threading.Thread(target=await_owner, daemon=True).start()
    while (ended := os.wait())[0] != program.pid:  # the others are orphans that it adopted
        pass
    end_group()
    _end_orphans()
    with suppress(ConnectionError):
        os.write(owner, str(os.waitstatus_to_exitcode(ended[1])).encode())


def _end_orphans() -> None:
    """Each that ends may leave more. Most programs leave none, which `waitpid` tells at once."""
    with suppress(ChildProcessError):
        os.waitpid(-1, os.WNOHANG)
        import psutil

        while True:
            for orphan in psutil.Process().children(recursive=True):
                with suppress(psutil.Error):
                    orphan.kill()
            os.wait()


if __name__ == "__main__":
    _keep(int(sys.argv[1]), sys.argv[2:])
    os._exit(0)  # the owner is waiting, and there is nothing to tidy
