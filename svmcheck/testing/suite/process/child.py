"""The process in which a solver runs. It reads requests and writes answers, as pickles."""

import faulthandler
import os
import pickle
import random
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from svmcheck.model.errors import InputError
from svmcheck.model.multiclass import MulticlassProblem, Posed
from svmcheck.model.solution import Solution, settled
from svmcheck.readers.objects.estimator import is_estimator
from svmcheck.readers.objects.multiclass import binary_solution, split_of
from svmcheck.readers.sides import sides
from svmcheck.runtime.orphans import end_family
from svmcheck.testing.suite.process.clock import TimeUp, limited, paused
from svmcheck.testing.suite.process.command_dialogue import StartError
from svmcheck.testing.suite.process.messages import (
    SEEDS,
    Answer,
    Ask,
    Commanded,
    Introduction,
    Mirror,
    Named,
    Request,
)
from svmcheck.testing.suite.process.module_state import is_own
from svmcheck.testing.suite.process.scratch import is_shared
from svmcheck.testing.suite.process.solver import Solver
from svmcheck.testing.suite.process.troubles import Trouble, TroubleError, hang

_FRAMES_SHOWN = 4
_PACKAGE = str(Path(__file__).parents[3]) + os.sep


def main() -> None:
    requests, answers = _private_pipes()
    faulthandler.enable()

    def ask(message: object) -> Any:
        try:
            answers.write(pickle.dumps(message))
            answers.flush()
            return pickle.load(requests)
        except (EOFError, OSError):  # the suite is gone; for a closed pipe Windows has EINVAL
            end_family(os.getpid())
            raise

    source, limit = pickle.load(requests)
    fit, introduction = _load(source, limit, ask)
    request = ask(introduction)
    while fit is not None:
        answer = _answer(fit, request)
        if not source.caught_up(ask):
            request = ask(answer)


def _private_pipes() -> tuple[BinaryIO, BinaryIO]:
    """Afterwards even C code prints to standard error, and reads an empty input."""
    pipes = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    return pipes


def _load(
    source: Mirror | Named | Commanded, limit: float, ask: Ask
) -> tuple[Solver | None, Introduction | Trouble]:
    try:
        with _contained(0, limit):
            return source.load(ask)
    except TimeUp as error:
        return None, hang(limit, _frames(error, 1))
    except InputError as error:
        return None, Trouble("unusable", str(error))
    except BaseException as error:
        return None, _raised(error, 1)


def _answer(fit: Solver, request: Request) -> Answer | StartError:
    try:
        with _contained(request.seed, request.limit):  # a score function may hang too
            returned = fit(request.problem)
            return replace(_read(returned, request), shares_files=is_shared(returned))
    except TimeUp as error:
        return Answer(trouble=hang(request.limit, _frames(error), error.remark))
    except TroubleError as error:
        return Answer(trouble=error.trouble)
    except StartError as error:
        return error
    except BaseException as error:  # sys.exit too
        return Answer(trouble=_raised(error))


def _read(returned: Any, request: Request) -> Answer:
    if returned is None:
        return Answer(trouble=Trouble("nothing", "It returned None."))
    problem, rows = request.problem, request.new_rows
    try:
        model, blur = _opened(returned, problem)
        if isinstance(problem, MulticlassProblem):
            return Answer(split=split_of(model, problem), blur=blur)
        solution = binary_solution(model, problem)
        found = None if rows is None else sides(problem, solution, rows)
        return Answer(settled(problem, solution), found, blur=blur)
    except InputError as error:
        frames = _frames(error.__cause__) if error.__cause__ else ""
        return Answer(trouble=Trouble("unusable", str(error), traceback=frames))


def _opened(returned: Any, problem: Posed) -> tuple[Any, float]:
    if isinstance(returned, Solution) or is_estimator(returned):
        return returned, 0.0
    with paused():  # the readers are slow to load, and few solvers need them
        from svmcheck.readers.returned import opened

        return opened(returned, problem, allow_pickle=True)  # the code that wrote it has run


@contextmanager
def _contained(seed: int, limit: float) -> Iterator[None]:
    _no_windows()
    random.seed(seed % SEEDS)
    np.random.seed(seed % SEEDS)  # noqa: NPY002  the generator that solvers use
    with limited(limit):
        yield


def _no_windows() -> None:
    """MPLBACKEND is set, but a module may have chosen its own, or left figures open."""
    if matplotlib := sys.modules.get("matplotlib"):
        matplotlib.use("agg")
        matplotlib.use = lambda *_, **__: None  # type: ignore[attr-defined]
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pyplot.close("all")


def _raised(error: BaseException, frames: int = _FRAMES_SHOWN) -> Trouble:
    text = "".join(traceback.format_exception_only(error)).strip()
    if isinstance(error, SyntaxError) and error.text:  # Python's layout starts with the place
        text = f"{type(error).__name__}: {error}: {error.text.strip()}"
    return Trouble("raised", f"It raised {text:.400}", type(error).__name__, _frames(error, frames))


def _frames(error: BaseException, most: int = _FRAMES_SHOWN) -> str:
    """The last ones, and among them the user's last, however deep in a library it went wrong."""
    frames = [
        frame
        for frame in traceback.extract_tb(error.__traceback__)
        if not frame.filename.startswith((_PACKAGE, "<frozen"))
        and Path(frame.filename).name != "contextlib.py"
    ]
    shown, own = frames[-most:], [frame for frame in frames if is_own(frame.filename)]
    if own and own[-1] not in shown:
        shown[0] = own[-1]
    return "\n".join(f"{_near(f.filename)}:{f.lineno} in {f.name}: {f.line}" for f in shown)


def _near(filename: str) -> Path | str:
    """Reports are passed on, so they do not show where on the machine a file is."""
    path = Path(filename)
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path.name


if __name__ == "__main__":
    main()
