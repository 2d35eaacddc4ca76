"""A measured quantity against its tolerance, in three-valued logic."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from svmcheck.limits import LONG_VECTOR, WORST_ROWS
from svmcheck.model.arrays import Vector

Verdict: TypeAlias = Literal["pass", "fail", "inconclusive"]

SEVERITY = ("not_applicable", "pass", "inconclusive", "fail")
"""From the mildest. A whole is as bad as its worst part."""


@dataclass(frozen=True)
class Residual:
    value: float
    tolerance: float
    status: Verdict
    rows: tuple[int, ...] = ()
    """The worst offenders, worst first."""


def residual(
    value: float, least: float, most: float, tolerance: float, by_row: Vector | None = None
) -> Residual:
    """Judge a value known to lie in [least, most]. A NaN decides nothing."""
    status: Verdict = (
        "pass" if most <= tolerance else "fail" if least > tolerance else "inconclusive"
    )
    return Residual(float(value), tolerance, status, () if by_row is None else worst_rows(by_row))


def worst_rows(by_row: Vector) -> tuple[int, ...]:
    offenders = np.flatnonzero(by_row > 0)
    if len(offenders) >= LONG_VECTOR:
        misses = by_row[offenders]
        offenders = offenders[misses >= np.partition(misses, -WORST_ROWS)[-WORST_ROWS]]
    return tuple(offenders[np.argsort(-by_row[offenders], kind="stable")[:WORST_ROWS]].tolist())


def worst(verdicts: Iterable[Verdict]) -> Verdict:
    return max(verdicts, key=SEVERITY.index)


def conjunction(residuals: Iterable[Residual | None]) -> Verdict:
    return worst(item.status for item in residuals if item is not None)
