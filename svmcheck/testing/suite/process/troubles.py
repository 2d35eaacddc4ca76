"""Why a fit gave no solution."""

import re
import signal
from dataclasses import dataclass
from typing import Any, Literal

from svmcheck.solvers.errors import SolverError

_OUTPUT_SHOWN = 600  # characters
_DEEP_FRAMES = re.compile(r"(?m)((?:^[ \t]+at .*\n){2})(?:^[ \t]+at .*\n?){2,}")


@dataclass(frozen=True)
class Trouble:
    """
    Attributes:
        kind: ``"raised"`` an exception, returned ``"nothing"`` or something ``"unusable"``, ran
            into a ``"hang"``, or ``"died"`` with its whole process. A program may also have
            ``"refused"`` the problem, or ``"garbled"`` its answer. A multiclass model may
            have solutions, and cast a ``"wrong_vote"``.
        name: The exception's type, or the signal.
        traceback: The frames of the author's code.
    """

    kind: Literal[
        "raised", "nothing", "unusable", "hang", "died", "refused", "garbled", "wrong_vote"
    ]
    sentence: str
    name: str = ""
    traceback: str = ""


class TroubleError(SolverError):
    """A program's trouble, on its way through the Python code that called the program."""

    def __init__(self, trouble: Trouble) -> None:
        super().__init__(f"The program gave no solution. {trouble.sentence}")
        self.trouble = trouble

    def __reduce__(self) -> tuple[Any, ...]:
        return TroubleError, (self.trouble,)


def end_of(output: str) -> str:
    """JavaScript and Java print an error before its stack, which would crowd it out."""
    return _DEEP_FRAMES.sub(r"\1    ...\n", output).strip()[-_OUTPUT_SHOWN:]


def hang(limit: float, traceback: str, remark: str = "") -> Trouble:
    sentence = f"It was still running after {limit:.2g} s. {remark}".rstrip()
    return Trouble("hang", sentence, traceback=traceback)


def died(status: int | str, subject: str = "It ended", traceback: str = "") -> Trouble:
    """`status` is as `subprocess` gives it, or already in words."""
    if isinstance(status, int) and status < 0:
        status = signal.strsignal(-status) or "a signal"
    elif isinstance(status, int):  # Windows's codes for a crash are known by their hexadecimal
        status = f"exit code {status}" if status < 2**31 else f"exit code 0x{status:X}"
    return Trouble("died", f"{subject} its process: {status}.", status, traceback)
