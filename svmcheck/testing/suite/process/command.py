"""`command`: a program in any language, as a function from a problem to its solution."""

import os
import shlex
import shutil
import sys
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self, overload

from svmcheck.model.errors import InputError
from svmcheck.model.files import FilePath
from svmcheck.model.multiclass import MulticlassProblem
from svmcheck.model.problem import Problem
from svmcheck.model.solution import Solution, require_problem
from svmcheck.testing.suite.process.command_dialogue import Dialogue


def command(arguments: Sequence[FilePath] | FilePath, *, cwd: FilePath | None = None) -> "Command":
    """A program in any language as a solver. Give it to `suite`, or call it with a `Problem`.

    For each fit the program reads one line of JSON from standard input, a case file without
    ``solution``, and answers with one line in UTF-8 on standard output. Read up to the newline,
    flush each answer, and write numbers with 17 digits. Print all else to standard error, the end
    of which is shown with a failure. Seed your own generator: the suite's seed does not reach it.

    The question has ``X``, a list of rows; ``y``, which is ±1, a regression's targets, or all 1
    for one class; and ``problem``, with ``C`` (null for a hard margin), ``kernel``, ``loss``,
    ``intercept``, ``intercept_scaling`` and ``sample_weight``, and with ``kind``, ``epsilon`` and
    ``nu`` where they apply.

    The answer has any of ``alpha`` or ``dual_coef`` (for each row, or for each of ``support``,
    counted from 0), ``w``, ``b`` and ``decision_function``. As f = w·x + b, b is LIBSVM's −rho.
    A solver that has no b leaves it out: null fails, since many languages write NaN so. The answer
    ``{"error": "why"}`` is right only where a hard margin has no solution.

    With more than two classes, ``y`` holds 0, 1, 2, …, ``problem`` has a ``scheme``, and the answer
    is a list. For ``"ovo"`` it covers the pairs (0, 1), (0, 2), …, (1, 2), …, each on its own rows
    and with the later class as +1. For ``"ovr"`` each class in turn is +1.

    The program starts at the first fit, and again if it has ended or given an unreadable answer.
    Only `suite` sets a time limit, and allows 10 s more for loading. The program ends, with all
    that it started, at ``close()``, after a ``with`` block, or with this process. On macOS that
    leaves out a process that has moved to a session of its own.

    Args:
        arguments: The program and its arguments. One string is split as sh would split it, but no
            shell runs.
        cwd: The folder in which it runs: by default, the present one.

    Returns:
        A function from a `Problem` to a `Solution`, or from a `MulticlassProblem` to a list of
        them. It raises `SolverError` if the program refuses or crashes, or writes a second line, a
        line that is no solution, or more than both 1 MiB and 100 times the question. It raises
        `InputError` if the program ends before it has ever read a problem.

    Raises:
        InputError: There is no such program or folder, or this is Windows. There, use WSL.

    >>> import sys, svmcheck
    >>> source = '''for line in open(0): print('{"w": [2], "b": -1}', flush=True)'''
    >>> with svmcheck.command([sys.executable, "-c", source]) as fit:
    ...     fit(svmcheck.Problem([[0], [1]], [-1, 1], C=10)).w
    array([2.])
    """
    words, folder = words_of(arguments), Path(cwd or "").absolute()
    if not folder.is_dir():
        raise InputError(f"There is no folder {cwd} for the command to run in.")
    _require_program(words[0], folder)
    return Command(words, str(folder), None if cwd is None else os.fspath(cwd))


class Command:
    """What `command` returns. A copy has a program of its own."""

    def __init__(self, arguments: tuple[str, ...], folder: str, cwd: str | None) -> None:
        self.arguments, self._folder, self._cwd = arguments, folder, cwd
        self._dialogue = Dialogue(arguments, folder)
        self._turn = threading.Lock()

    @overload
    def __call__(self, problem: Problem) -> Solution: ...

    @overload
    def __call__(self, problem: MulticlassProblem) -> list[Solution]: ...

    def __call__(self, problem: Problem | MulticlassProblem) -> Solution | list[Solution]:
        if not isinstance(problem, MulticlassProblem):
            require_problem(problem)
        with self._turn:
            return self._dialogue.fit(problem)

    def close(self) -> None:
        """End the program, with all that it started. Another fit would start it again."""
        self._dialogue.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __reduce__(self) -> tuple[Any, ...]:
        return Command, (self.arguments, self._folder, self._cwd)

    def __repr__(self) -> str:
        folder = "" if self._cwd is None else f", cwd={self._cwd!r}"
        return f"svmcheck.command({list(self.arguments)!r}{folder})"


def words_of(arguments: Any) -> tuple[str, ...]:
    """Refuses what could run in no folder."""
    if sys.platform == "win32":  # `Program` needs poll and process groups
        raise InputError(
            "A program can be the solver only on Linux and macOS. On Windows, run svmcheck under "
            "WSL, or write a Python function fit(problem) that runs the program."
        )
    try:
        words = shlex.split(arguments) if isinstance(arguments, str) else arguments
    except ValueError as error:
        raise InputError(f"The command {arguments!r:.80} cannot be split: {error}.") from None
    words = [words] if isinstance(words, os.PathLike) else words
    listed = isinstance(words, list | tuple) and words
    if not listed or not all(isinstance(word, str | os.PathLike) for word in words):
        raise InputError(
            "A command is a program and its arguments, as strings or paths, such as "
            f'["node", "fit.js"]; not {arguments!r:.80}.'
        )
    if any("\0" in os.fspath(word) for word in words):
        raise InputError("A command cannot hold a null character. Remove it.")
    return tuple(map(os.fspath, words))


def _require_program(name: str, folder: Path) -> None:
    if shutil.which(folder / name if os.sep in name else name):
        return
    if not os.path.isfile(folder / name):  # noqa: PTH113  Path's may raise for a long name
        remedy = "Install it, or give its path."
        if " " in name:
            remedy = "Give the program and each of its arguments as an entry of its own."
        raise InputError(f"There is no program {name!r:.200}. {remedy}")
    if os.access(folder / name, os.X_OK):
        raise InputError(f"{name} is not on PATH. For the file in this folder, write ./{name}.")
    raise InputError(
        f"{name} is not executable. Name its interpreter first, as in node fit.js, or compile "
        "it, or run chmod +x on it."
    )
