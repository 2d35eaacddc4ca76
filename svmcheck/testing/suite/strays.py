"""Suites that pytest will never run. They test nothing, so the plugin makes them fail.

Only a test file and a running test are held to this. Any other module may build suites for test
files to import, and a suite whose `fit` is used has served as a way to call its solver.
"""

import inspect
from collections.abc import Iterable, Iterator
from pathlib import Path
from types import FrameType
from typing import Any, NamedTuple

import pytest

from svmcheck.model.multiclass import Posed
from svmcheck.testing.suite.process.solver import Solver

HOW_TO_RUN = (
    "A suite is many tests, which pytest runs. Assign it to a name that starts with test_, at the "
    "top level of a test file or in a plain test class:\n\n"
    "    test_my_solver = svmcheck.suite(fit)"
)
_HOW_TO_SPARE = "If it is only for other files or for svmcheck test, move it out of the test file."


class Fit(Solver):
    """The `fit` of one suite, by which that suite is known through any decorator."""

    def __call__(self, problem: Posed) -> Any:
        _unused.pop(id(self), None)
        return super().__call__(problem)


class _Suite(NamedTuple):
    """`home` holds the globals of the module whose import built it. It is None if none did."""

    fit: Fit
    place: str
    home: dict[str, Any] | None

    @property
    def file(self) -> Path | None:
        """An example in a doctest has no file: its globals are emptied once it has run."""
        return None if self.home is None else Path(self.home.get("__file__") or "")


_unused: dict[int, _Suite] = {}


def note(fit: Fit, caller: FrameType) -> None:
    _unused[id(fit)] = _Suite(fit, f"{caller.f_code.co_filename}:{caller.f_lineno}", _home(caller))


def _home(frame: FrameType | None) -> dict[str, Any] | None:
    while frame and not frame.f_globals.get("__name__", "").startswith("_pytest."):
        if frame.f_code.co_name == "<module>":
            return frame.f_globals
        frame = frame.f_back
    return None


def in_functions() -> str | None:
    """What is wrong with the suites that were built outside any import, since the last call."""
    return _complaint(_taken(None), "is built inside a test")


def in_file(file: pytest.Module) -> str | None:
    """What is wrong with the suites that the import of this test file built."""
    lost = [
        suite
        for suite in _taken(file.path)
        if not any(fit is suite.fit for fit in _fits_in((suite.home or {}).items(), file, set()))
    ]
    complaint = _complaint(lost, "has no test_ name of its own")
    return complaint and f"{complaint}\n\n{_HOW_TO_SPARE}"


def _taken(file: Path | None) -> list[_Suite]:
    return [_unused.pop(key) for key, suite in list(_unused.items()) if suite.file == file]


def _fits_in(
    members: Iterable[tuple[str, object]], file: pytest.Module, seen: set[int]
) -> Iterator[object]:
    """In any class too, since a test class of another file may inherit from it."""
    for name, value in members:
        if issubclass(type(value), type) and id(value) not in seen:
            seen.add(id(value))
            yield from _fits_in(inspect.getmembers_static(value), file, seen)
        elif file.istestfunction(value, name):
            yield getattr(getattr(value, "__func__", value), "fit", None)
        else:
            yield value


def _complaint(lost: list[_Suite], why: str) -> str | None:
    places = dict.fromkeys(suite.place for suite in lost)
    lines = [f"{place}: this svmcheck.suite {why}, so it tests nothing." for place in places]
    return "\n".join([*lines, HOW_TO_RUN]) if lines else None
