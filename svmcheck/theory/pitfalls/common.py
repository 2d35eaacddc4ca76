"""What the pitfalls share: their data, their counterexamples' form, and the linear primal and dual.

Those two are evaluated from their definitions in rationals. They share no arithmetic with the
solver, so a counterexample need not take its optimum on trust.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
from flint import fmpq

from svmcheck.arithmetic.rational import ZERO, as_flint, rational, rationals
from svmcheck.arithmetic.space import Rational, Rationals
from svmcheck.model.arrays import Dense, Mask, dense
from svmcheck.model.problem import Problem, changed
from svmcheck.theory.claim import Counterexample, Data
from svmcheck.theory.oracle import ExactOptimum, Oracle
from svmcheck.theory.outcome import Outcome, equal, not_applicable, show, true
from svmcheck.theory.theorems.common import on_rows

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


def solution(fit: ExactOptimum) -> dict[str, Any]:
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


def points(problem: Problem) -> Rationals:
    return rationals(dense(problem.X))


def margins(problem: Problem, w: Rationals, b: Rational) -> Rationals:
    return np.asarray(rationals(problem.y) * (points(problem) @ w + b))


def total_slack(problem: Problem, w: Rationals, b: Rational) -> Rational:
    return np.maximum(1 - margins(problem, w, b), ZERO).sum()


def primal(problem: Problem, w: Rationals, b: Rational) -> Rational:
    """½‖w‖² + CΣξ. For a hard margin, ½‖w‖² whether or not (w, b) is feasible."""
    loss = ZERO if math.isinf(problem.C) else rational(problem.C) * total_slack(problem, w, b)
    return w @ w / 2 + loss


def dual(problem: Problem, alpha: Rationals) -> Rational:
    """Σα − ½‖Σ αᵢyᵢxᵢ‖², whether or not α is feasible."""
    w = (alpha * rationals(problem.y)) @ points(problem)
    return alpha.sum() - w @ w / 2


def optimal(clause: str, fit: ExactOptimum) -> Outcome:
    """Both sides are feasible and their values agree, at each end of the interval of b."""
    problem, alpha = fit.problem, fit.alpha
    feasible = [*(alpha >= 0)]
    feasible += [alpha @ fit.y == 0] if problem.intercept == "free" else [not any(fit.b_interval)]
    if math.isinf(problem.C):
        feasible += [total_slack(problem, fit.w, b) == 0 for b in fit.b_interval]
    else:
        feasible += [*(alpha <= fit.C)]
    if not all(feasible):
        return true(clause, feasible, f"α = {show(alpha)} with b = {show(fit.b)} is not feasible")
    return equal(clause, [primal(problem, fit.w, b) for b in fit.b_interval], dual(problem, alpha))


def has_unique_alpha(fit: ExactOptimum) -> bool:
    """Whether the points on the margin are affinely independent, which is enough.

    Their margins fix the other rows' α at 0 or C, and then Σ αᵢyᵢ(xᵢ, 1) = (w, 0) fixes theirs.
    """
    touching = points(fit.problem)[fit.margins() == 1]
    lifted = np.column_stack([touching, np.ones(len(touching), dtype=object)])
    return bool(as_flint(lifted).rank() == len(touching))


def without(problem: Problem, rows: Sequence[int]) -> Problem:
    return on_rows(problem, np.delete(np.arange(len(problem.y)), rows).tolist())


def with_point(problem: Problem, x: Dense, label: float) -> Problem:
    X, y = np.vstack([dense(problem.X), x]), np.append(problem.y, label)
    return changed(problem, X=X, y=y, sample_weight=None)


def has_classmate(problem: Problem) -> Mask:
    """The rows that can go without the loss of a class."""
    return np.asarray((problem.y[:, None] == problem.y).sum(axis=1) > 1)
