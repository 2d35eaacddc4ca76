"""How a run ends. This needs no other package, since the error may be that one is broken."""

import errno
import sys
import traceback
from concurrent.futures import BrokenExecutor
from pathlib import Path

from svmcheck.model.errors import InputError
from svmcheck.wording import escaped

VERDICT_CODES = {"pass": 0, "fail": 1, "inconclusive": 3}
BAD_INPUT = 2
"""Also where the machine falls short: of memory, or of room for the output."""
OWN_ERROR = 4
INTERRUPTED = 130
"""What a shell reports for SIGINT."""

_EXHAUSTED = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EMFILE, errno.ENFILE, errno.ENOMEM)
_NO_SCRATCH = "No usable temporary directory"  # how tempfile tells of a full disk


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
        return "A worker process was killed, perhaps for lack of memory. Use fewer.", BAD_INPUT
    if isinstance(error, MemoryError):
        return "There is not enough memory for data of this size.", BAD_INPUT
    if isinstance(error, OSError) and (error.errno in _EXHAUSTED or _NO_SCRATCH in str(error)):
        remedy = "Temporary files go to the folder that TMPDIR names."
        return f"The machine has run out of room: {error.strerror}. {remedy}", BAD_INPUT
    frame = traceback.extract_tb(error.__traceback__)[-1]
    place = f"{Path(frame.filename).name}:{frame.lineno}"
    return (
        f"svmcheck met an error that it did not foresee, at {place}: {error!r:.300}. Please "
        "report it, with the command and its files.",
        OWN_ERROR,
    )
