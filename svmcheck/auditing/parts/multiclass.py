"""The result of a multiclass model: its parts in the rows of X, and the whole that they make."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace

import numpy as np

from svmcheck.arithmetic.rounding import Interval, exact_sum, largest
from svmcheck.auditing.result import Finding, ProblemSummary, Result
from svmcheck.explain.grading import SEVERITY
from svmcheck.explain.renumbering import in_rows
from svmcheck.model.arrays import Rows
from svmcheck.wording import label_text


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Part(Result):
    """The result of one binary problem of a multiclass model. Its row numbers are those of X.

    Attributes:
        rows: The rows of X that make up the problem, ascending. Elsewhere ``slack`` is 0.
    """

    rows: Rows


def renumbered(result: Result, rows: Rows, n: int) -> Part:
    """Row i of the result's problem is row rows[i] of an X with n rows."""
    part = Part(rows=rows, **{field.name: getattr(result, field.name) for field in fields(Result)})
    return in_rows(part, rows, n)


def combined(parts: Sequence[Result], problem: ProblemSummary) -> Result:
    """A model is as good as its worst part. The parts are independent, so objectives add up."""
    worst = max(parts, key=badness)
    violations = _known([part.kkt_violation for part in parts])
    objectives = _known([part.objective for part in parts])
    return Result(
        verdict=worst.verdict,
        cause=worst.cause,
        summary=f"{_tally(parts)} The worst is that of {part_name(worst)}. {worst.summary}",
        diagnosis=worst.diagnosis and _about(worst, worst.diagnosis),
        remedy=worst.remedy and _about(worst, worst.remedy),
        classifier_optimal=_all([part.classifier_optimal for part in parts]),
        multipliers_valid=_all([part.multipliers_valid for part in parts]),
        kkt_violation=None if violations is None else largest(np.array(violations)),
        tol=worst.tol,
        objective=None if objectives is None else sum(objectives),
        objective_bounds=summed_bounds([part.objective_bounds for part in parts]),
        findings=_worst_findings(parts),
        notes=tuple(dict.fromkeys(note for part in (worst, *parts) for note in part.notes)),
        problem=problem,
        parts=tuple(parts),
    )


def badness(part: Result) -> tuple[int, float]:
    """Orders parts by verdict, and then by KKT violation."""
    return SEVERITY.index(part.verdict), _size(part.kkt_violation)


def part_name(part: Result) -> str:
    if part.name is not None:
        return part.name
    negative, positive = map(label_text, part.problem.classes)
    return f"classes {negative} and {positive}"


def summed_bounds(bounds: Sequence[Interval]) -> Interval:
    """Bounds on a sum of optima, rounded outwards. One infeasible part leaves no optimum."""
    lows, highs = zip(*bounds, strict=True)
    if math.inf in lows:
        return Interval(math.inf, math.inf)
    return Interval(_directed_sum(lows, -math.inf), _directed_sum(highs, math.inf))


def _directed_sum(terms: Sequence[float], towards: float) -> float:
    total = exact_sum(np.array(terms))
    if not math.isfinite(total):
        return towards
    lost = exact_sum(np.array([-total, *terms]))
    return total if lost == 0 or lost * towards < 0 else math.nextafter(total, towards)


def _tally(parts: Sequence[Result]) -> str:
    counts = Counter(part.verdict for part in parts)
    passed, failed, open_ = counts["pass"], counts["fail"], counts["inconclusive"]
    if passed == len(parts):
        return f"All {passed:,} binary problems pass."
    clauses = [
        f"{passed:,} of {len(parts):,} binary problems {'passes' if passed == 1 else 'pass'}"
    ]
    if failed:
        clauses.append(f"{failed:,} {'fails' if failed == 1 else 'fail'}")
    if open_:
        clauses.append(f"{open_:,} {'is' if open_ == 1 else 'are'} inconclusive")
    return f"{', '.join(clauses[:-1])} and {clauses[-1]}."


def _worst_findings(parts: Sequence[Result]) -> tuple[Finding, ...]:
    by_claim: dict[str, list[tuple[Result, Finding]]] = {}
    for part in parts:
        for finding in part.findings:
            by_claim.setdefault(finding.claim, []).append((part, finding))
    worst = (max(found, key=lambda item: _miss(item[1])) for found in by_claim.values())
    return tuple(replace(found, sentence=_about(part, found.sentence)) for part, found in worst)


def _miss(finding: Finding) -> tuple[int, float]:
    """Orders findings by status, and then by their value as a multiple of their tolerance."""
    return SEVERITY.index(finding.status), _size(finding.value) / (finding.tolerance or 1.0)


def _size(value: float | None) -> float:
    """What could not be measured counts as the largest."""
    return math.inf if value is None or math.isnan(value) else value


def _about(part: Result, sentence: str) -> str:
    return f"For {part_name(part)}: {sentence}"


def _known(values: list[float | None]) -> list[float] | None:
    known = [value for value in values if value is not None]
    return known if len(known) == len(values) else None


def _all(values: list[bool | None]) -> bool | None:
    return False if False in values else None if None in values else True
