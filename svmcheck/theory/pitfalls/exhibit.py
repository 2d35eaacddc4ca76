"""What the pitfalls share: their data, and counterexamples that compute their own numbers."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from fractions import Fraction
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
from flint import fmpq

from svmcheck.model.problem import Problem
from svmcheck.theory.claim import Counterexample, Data
from svmcheck.theory.fit import Fit
from svmcheck.theory.oracle import Oracle
from svmcheck.theory.outcome import Outcome, not_applicable

SOFT_MARGINS = Data(C=(1.0, 4.0, 0.25, 64.0, 1 / 16), examples=40)
HARD_MARGINS = Data(kind="separable", C=(float("inf"),), examples=40)

Findings: TypeAlias = tuple[dict[str, Any], list[Outcome]]
"""The numbers of a counterexample, and whether they refute the printed statement."""

Study: TypeAlias = Callable[[Problem, Oracle], Findings]


def counterexample(caption: str, problem: Problem, study: Study) -> Counterexample:
    """Only the data is written down. The numbers on show come from the code that judges them."""
    return Counterexample(
        caption=caption,
        problem=problem,
        numbers=_Numbers(problem, study),
        check=lambda example, oracle: study(example.problem, oracle)[1],
    )


def on_a_line(x: Iterable[float], y: Iterable[int], C: float) -> Problem:
    return Problem([[value] for value in x], list(y), C)


def solution(fit: Fit) -> dict[str, Any]:
    return {"alpha": fit.alpha, "w": fit.w, "b": fit.b}


def where(
    condition: Any, clause: str, otherwise: str, judge: Callable[..., Outcome], *sides: Any
) -> Outcome:
    """Judge a clause on the rows that meet its condition. With no such row it does not apply."""
    if not np.any(condition):
        return not_applicable(clause, otherwise)
    return judge(clause, *(side[condition] if np.ndim(side) else side for side in sides))


class _Numbers(Mapping[str, Any]):
    """Computed when first read, so that an import solves nothing."""

    def __init__(self, problem: Problem, study: Study) -> None:
        self._problem, self._study = problem, study

    @cached_property
    def _values(self) -> dict[str, Any]:
        numbers, _ = self._study(self._problem, Oracle())
        return {name: _plain(value) for name, value in numbers.items()}

    def __getitem__(self, name: str) -> Any:
        return self._values[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray | list | tuple):
        return tuple(map(_plain, value))
    if isinstance(value, fmpq):
        return Fraction(int(value.p), int(value.q))
    return value if isinstance(value, str) else int(value)
