"""How bad a status is, and how bad a miss."""

import math

from svmcheck.judge.residual import Residual
from svmcheck.wording import number

SEVERITY = ("not_applicable", "pass", "inconclusive", "fail")
"""From the mildest. A whole is as bad as its worst part."""

_NEAR_MISS = 3
_GROSS_MISS = 1000


def grade(residual: Residual) -> str:
    """In words: 1.2 times the tolerance and 1e7 times must not read alike."""
    ratio = residual.value / residual.tolerance
    if not math.isfinite(ratio):
        return "a gross miss, beyond any tolerance"
    size = "near" if ratio < _NEAR_MISS else "clear" if ratio < _GROSS_MISS else "gross"
    return f"a {size} miss, {number(ratio, 2 if ratio >= 2 else 3)} times the tolerance"
