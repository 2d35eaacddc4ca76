"""What passes between the suite and the process that runs the solver."""

from dataclasses import dataclass
from typing import Literal

from svmcheck.model.arrays import Dense, Vector
from svmcheck.model.problem import Problem
from svmcheck.model.solution import Solution

SEEDS = 2**32
"""How many seeds NumPy's global generator takes."""

GRACE = 0.5
"""Seconds past its limit after which a fit that could not be interrupted is ended by force."""


@dataclass(frozen=True)
class Request:
    """Fit this problem within `limit` seconds, and say on which side `new_rows` fall."""

    problem: Problem
    seed: int
    limit: float
    new_rows: Dense | None = None


@dataclass(frozen=True)
class Trouble:
    """Why there is no solution.

    Attributes:
        kind: ``"raised"`` an exception, returned ``"nothing"`` or something ``"unusable"``, ran
            into a ``"hang"``, or ``"died"`` with its whole process.
        name: The exception's type, or the signal.
        traceback: The frames of the author's code.
    """

    kind: Literal["raised", "nothing", "unusable", "hang", "died"]
    sentence: str
    name: str = ""
    traceback: str = ""


@dataclass(frozen=True)
class Answer:
    solution: Solution | None = None
    sides: Vector | None = None
    trouble: Trouble | None = None
    output: str = ""


def hang(limit: float, traceback: str) -> Trouble:
    return Trouble("hang", f"It was still running after {limit:.2g} s.", traceback=traceback)
