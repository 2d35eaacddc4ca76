"""A failure's example, read back from its case."""

from base64 import b64encode
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from svmcheck.model.arrays import Vector
from svmcheck.model.case import parse_case
from svmcheck.model.problem import Problem
from svmcheck.model.solution import Solution
from svmcheck.report.html.text import number
from svmcheck.testing.suite.records import Failure


@dataclass(frozen=True, eq=False)
class Example:
    failure: Failure
    problem: Problem
    solution: Solution
    """What the solver itself gave. It is a placeholder if `failure.returned` is None."""
    tol: float

    @property
    def weighted(self) -> bool:
        return bool((self.problem.sample_weight != 1).any())

    @property
    def download(self) -> str:
        """The case file as a data URI, byte for byte as the run saves it."""
        content = self.failure.file_content()
        return f"data:application/json;base64,{b64encode(content.encode()).decode()}"


def example_of(failure: Failure, tol: float) -> Example:
    return Example(failure, *parse_case(failure.case), tol)


def setting_of(failure: Failure) -> str:
    return failure.setting(partial(number, digits=6))


def floats(values: Any) -> Vector:
    """A record holds None for a number that is not finite. Here it is NaN."""
    return np.array(values, dtype=float)
