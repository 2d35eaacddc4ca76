"""The fits that a watch has seen, and their summary."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias

from svmcheck.judge.audits import of_parts
from svmcheck.judge.residual import SEVERITY, Verdict
from svmcheck.records.audit import AuditRecord, account, badness
from svmcheck.wording import count

FitStatus: TypeAlias = Verdict | Literal["skipped"]

_LISTED_GROUPS = 20
"""A random search has settings of its own for each candidate. The report lists them all."""


@dataclass(frozen=True, eq=False)
class SeenFit:
    """
    Attributes:
        settings: The estimator, as it is written.
        place: Its rows, and where it was fitted.
        reason: The cause; or why it was skipped, or could not be audited.
        miss: Orders the fits of one status.
        facts: What is said of one that did not pass, under headings.
        result: It stays in the process that is watched. The rest is enough for a report.
    """

    settings: str
    place: str
    status: FitStatus
    reason: str | None = None
    miss: float = 0.0
    facts: tuple[tuple[str, str], ...] = ()
    result: AuditRecord | None = None

    @classmethod
    def of(cls, settings: str, place: str, result: AuditRecord) -> "SeenFit":
        (_, lead), *rest = account(result)
        said = ("Finding", lead), *rest, *(("Note", note) for note in result.notes)
        facts = () if result.verdict == "pass" else said
        return cls(
            settings, place, result.verdict, result.cause, badness(result)[-1], facts, result
        )

    def __str__(self) -> str:
        return f"{self.settings} {self.place}"


class Group(NamedTuple):
    """Fits with the same settings, status and reason."""

    fits: Sequence[SeenFit]
    worst: SeenFit


def groups_of(fits: Sequence[SeenFit]) -> list[Group]:
    """The failures first, and the skipped ones last."""
    alike = defaultdict(list)
    for fit in fits:
        alike[fit.settings, fit.status, fit.reason].append(fit)
    groups = [Group(same, max(same, key=_badness)) for same in alike.values()]
    return sorted(groups, key=lambda g: (_badness(g.worst)[0], len(g.fits)), reverse=True)


def _badness(fit: SeenFit) -> tuple[int, float]:
    return -1 if fit.status == "skipped" else SEVERITY.index(fit.status), fit.miss


def verdict_on(fits: Sequence[SeenFit]) -> Verdict:
    """That of the worst. Where nothing was audited, nothing has passed."""
    verdicts = [fit.status for fit in fits if fit.status != "skipped"]
    return of_parts(verdicts or ["inconclusive"]).verdict


def tally(fits: Sequence[SeenFit]) -> str:
    counts = Counter(fit.status for fit in fits)
    skipped = f" {count(counts['skipped'], 'fit')} skipped." * bool(counts["skipped"])
    if not (audited := len(fits) - counts["skipped"]):
        return f"No SVM was fitted.{skipped}"
    words: dict[FitStatus, str] = {
        "pass": "passed",
        "fail": "failed",
        "inconclusive": "inconclusive",
    }
    shares = (f"{counts[status]:,} {word}" for status, word in words.items() if counts[status])
    return f"{count(audited, 'fit')} audited: {', '.join(shares)}.{skipped}"


def summary_of(fits: Sequence[SeenFit], verbose: bool = True) -> str:
    """The tally, and a line for each group. Those that passed are listed only if ``verbose``."""
    groups = [group for group in groups_of(fits) if verbose or group.worst.status != "pass"]
    lines = [tally(fits)]
    for same, worst in groups[:_LISTED_GROUPS]:
        reason = f": {worst.reason}" * bool(worst.reason)
        lines.append(f"  {worst.status:<12} {len(same):>4,} × {worst.settings}{reason}")
    if rest := groups[_LISTED_GROUPS:]:
        others = sum(len(group.fits) for group in rest)
        lines.append(f"  and {count(others, 'fit')} in {count(len(rest), 'further group')}")
    return "\n".join(lines)


def account_of(fits: Sequence[SeenFit]) -> str:
    """The verdict and the summary, with the worst fit of the first group in full."""
    text = f"{verdict_on(fits).upper()}: {summary_of(fits, verbose=False)}"
    worst = groups_of(fits)[0].worst if fits else None
    if worst is None or worst.status in ("pass", "skipped"):
        return text
    return "\n".join([text, "", str(worst), *(f"  {name}: {fact}" for name, fact in worst.facts)])
