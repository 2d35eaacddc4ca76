"""What one example says about one clause of a claim.

A clause is named by a short fixed phrase, under which its examples are counted. A check yields
`not_applicable` for a clause that it skips, so that a clause which is never reached is noticed.
"""

import math
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Literal

import numpy as np
from flint import fmpq

from svmcheck.arithmetic.rational import nearest, rational


@dataclass(frozen=True)
class Outcome:
    """
    Attributes:
        residual: By how much the clause is missed: 0 if it holds exactly.
        tolerance: The most that the residual may be: 0 in exact arithmetic.
        detail: The numbers of a violation, or why the clause does not apply.
    """

    clause: str
    status: Literal["holds", "violated", "not_applicable"]
    residual: float = 0.0
    tolerance: float = 0.0
    detail: str = ""


def equal(clause: str, left: Any, right: Any) -> Outcome:
    """left = right exactly, entry by entry. One side may be a scalar."""
    left, right = _exactly(left), _exactly(right)
    if left.ndim and right.ndim and left.shape != right.shape:
        return Outcome(clause, "violated", math.inf, detail=f"{show(left)} ≠ {show(right)}")
    return _judged(clause, abs(left - right), left, "≠", right)


def at_most(clause: str, left: Any, right: Any) -> Outcome:
    """left ≤ right exactly, entry by entry."""
    left, right = _exactly(left), _exactly(right)
    return _judged(clause, left - right, left, "exceeds", right)


def true(clause: str, condition: Any, detail: str = "") -> Outcome:
    """Every entry of the condition is true. The residual counts those that are not."""
    misses = np.size(condition) - np.count_nonzero(condition)
    if misses:
        return Outcome(clause, "violated", float(misses), detail=detail)
    return Outcome(clause, "holds")


def within(clause: str, residual: float, tolerance: float, detail: str = "") -> Outcome:
    """For a route in floating point. NaN is a violation."""
    if residual <= tolerance:
        return Outcome(clause, "holds", max(float(residual), 0.0), tolerance)
    return Outcome(clause, "violated", float(residual), tolerance, detail)


def not_applicable(clause: str, reason: str) -> Outcome:
    return Outcome(clause, "not_applicable", detail=reason)


def given(condition: Any, outcome: Outcome, otherwise: str) -> Outcome:
    """The outcome of a clause, if its side condition is met."""
    return outcome if condition else not_applicable(outcome.clause, otherwise)


def show(value: Any) -> str:
    """A rational as a fraction while that is short enough to read, and otherwise as a decimal."""
    values = np.asarray(value, dtype=object)
    if values.ndim:
        return f"({', '.join(map(show, values))})"
    number = _rational(values.item())
    return str(number) if number.height_bits() <= 32 else f"≈{nearest(number)!r}"


def _judged(clause: str, excess: Any, left: Any, relation: str, right: Any) -> Outcome:
    worst = max(np.ravel(excess), default=0)
    if worst <= 0:
        return Outcome(clause, "holds")
    return Outcome(
        clause, "violated", nearest(worst), detail=f"{show(left)} {relation} {show(right)}"
    )


def _exactly(value: Any) -> Any:
    values = np.asarray(value, dtype=object)
    return np.array([_rational(v) for v in values.ravel()], dtype=object).reshape(values.shape)


def _rational(value: Any) -> Any:
    if isinstance(value, Fraction):
        return fmpq(value.numerator, value.denominator)
    if isinstance(value, float):
        return rational(value)
    return fmpq(int(value) if isinstance(value, np.integer | np.bool_) else value)
