"""Whether a run in which nothing failed has shown the solver to be right."""

from collections.abc import Sequence

from svmcheck.testing.suite.claims import CLAIMS, OPTIMALITY, Invariance
from svmcheck.testing.suite.records import ItemRecord
from svmcheck.testing.suite.running import REPLAYED

CHECKS_FITS = {OPTIMALITY.id} | {claim.id for claim in CLAIMS if isinstance(claim, Invariance)}
"""The other claims can hold for a solver that is nowhere optimal."""

_EXPOSE = (
    "Have fit return the multipliers and the intercept, as Solution(alpha=..., b=...); or w and b; "
    "or a decision_function. Labels alone cannot show an optimum."
)


def doubt(items: Sequence[ItemRecord]) -> str | None:
    """Why these items are no pass even if none failed, and what to do about it."""
    checks = [item for item in items if item.claim in CHECKS_FITS]
    if not checks:
        return "No fit was checked for optimality. Select an optimality or invariance item too."
    if not (checks := [item for item in checks if not item.known]):
        return "Every item that checks optimality failed as listed. Mend one, or skip the test."
    if not any(map(_optimal, checks)):
        return f"No fit could be shown to be optimal. {_EXPOSE}"
    # A solver may show less under one kernel, or on all but the smallest problems.
    for kernel in sorted({item.kernel for item in checks}):
        own = [item for item in checks if item.kernel == kernel]
        if sum(item.inconclusive for item in own) > sum(map(_optimal, own)):
            return f"Most fits under the {kernel} kernel could not be decided. {_EXPOSE}"
    return None


def _optimal(item: ItemRecord) -> int:
    """A replay asks only whether its one problem is now handled rightly."""
    return item.passed if item.family == REPLAYED else item.passed - item.refused
