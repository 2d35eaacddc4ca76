"""The report of a watch. A pytest run that has solver suites too shows it at the end of theirs."""

from collections.abc import Sequence
from typing import Any

from svmcheck.records.evidence import versions
from svmcheck.records.watch import SeenFit, groups_of, tally, verdict_on
from svmcheck.report.html.page import render

_DETAILED_GROUPS = 100  # the worst; each of the others gets its row in the table
_NAMED_FITS = 20  # of each group


def watch_page(fits: Sequence[SeenFit]) -> str:
    tol = next((fit.result.tol for fit in fits if fit.result is not None), None)
    return render("watch.html", watched=watch_section(fits), versions=versions(), tol=tol)


def watch_section(fits: Sequence[SeenFit]) -> dict[str, Any]:
    """What the macro of watch_section.html takes."""
    groups = groups_of(fits)
    open_ = sum(group.worst.status in ("fail", "inconclusive") for group in groups)
    return {
        "verdict": verdict_on(fits),
        "tally": tally(fits),
        "groups": groups,
        "detailed": min(open_, _DETAILED_GROUPS),
        "named": _NAMED_FITS,
    }
