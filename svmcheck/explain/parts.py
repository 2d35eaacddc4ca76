"""The record of a model with several functions, from the records of its parts."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from svmcheck.arithmetic.rounding import Interval, exact_sum, largest
from svmcheck.explain.objections import Testimony, of_testimony
from svmcheck.explain.record import amounts_to, said
from svmcheck.explain.summary import by_backward, passed
from svmcheck.judge.decision import Outcome
from svmcheck.judge.residual import SEVERITY
from svmcheck.judge.screen import Screened
from svmcheck.records.audit import AuditRecord, Finding, badness, part_name, size_of
from svmcheck.wording import count

_OTHER_NOTES = 3  # each pair of a ν model has notes of its own, which would bury all others


class Unheard(NamedTuple):
    """A pair that has passed the screen, beside the record of one that was heard."""

    found: Screened
    like: AuditRecord

    @property
    def notes(self) -> tuple[str, ...]:
        """Those that are its own. What was inferred of the model is said of every pair."""
        return (amounts_to("C", self.found.C),) if self.found.nu else ()

    def record(self, classes: tuple[Any, ...]) -> AuditRecord:
        """Without findings, for a model that is one SVM with these classes."""
        found, outcome = self.found, self.found.outcome
        names = tuple(classes[k] for k in found.sides)
        own: Any = {"rows": found.rows, "classes": names, "C": found.C, "weighted": found.weighted}
        return AuditRecord(
            verdict=outcome.verdict,
            theorem="backward",
            **said(passed(by_backward(found.delta, "classification"))),
            classifier_optimal=True,
            multipliers_valid=True,
            kkt_violation=found.violation,
            tol=self.like.tol,
            objective=found.objective,
            objective_bounds=found.bounds,
            b=found.b,
            findings=(),
            notes=self.notes,
            problem=replace(self.like.problem, **own),
            source=self.like.source,
        )


def combined(
    parts: Sequence[AuditRecord],
    outcome: Outcome,
    testimony: Testimony,
    rows: int,
    classes: tuple[Any, ...],
    unheard: Mapping[int, Unheard],
) -> AuditRecord:
    """The parts are independent, so their objectives add up. The rows and classes are the model's.

    Of the parts in the places that are `unheard`, none is the worst, and only the verdict is read.
    They add the screen's quicker bounds, so the sum may differ a little from that of their own.
    """
    heard = [part for k, part in enumerate(parts) if k not in unheard]
    screened, worst = [each.found for each in unheard.values()], max(heard, key=badness)
    opening = f"{_tally(parts)} The worst is that of {part_name(worst)}."
    problem = replace(
        worst.problem,
        rows=rows,
        features=rows if worst.problem.kernel["name"] == "precomputed" else worst.problem.features,
        classes=classes,
        weighted=any(part.problem.weighted for part in heard) or any(s.weighted for s in screened),
    )
    violations = _known([part.kkt_violation for part in heard])
    objectives = _known([part.objective for part in heard] + [each.objective for each in screened])
    bounds = [part.objective_bounds for part in heard] + [each.bounds for each in screened]
    raised = of_testimony(outcome, testimony)
    findings = {finding.claim: finding for finding in _worst_findings(heard)}
    findings |= {objection.claim: objection.finding for objection in raised.values()}
    whole = AuditRecord(
        verdict=outcome.verdict,
        cause=worst.cause,
        summary=f"{opening} {worst.summary}",
        headline=f"{opening} {worst.headline}".rstrip(),
        diagnosis=worst.diagnosis and _about(worst, worst.diagnosis),
        remedy=worst.remedy and _about(worst, worst.remedy),
        classifier_optimal=_all([part.classifier_optimal for part in heard]),
        multipliers_valid=_all([part.multipliers_valid for part in heard]),
        kkt_violation=None if violations is None else largest(np.array(violations)),
        tol=worst.tol,
        objective=None if objectives is None else sum(objectives),
        objective_bounds=summed_bounds(bounds),
        findings=tuple(findings.values()),
        notes=_notes(worst, (unheard.get(k, part) for k, part in enumerate(parts))),
        problem=problem,
        parts=tuple(parts),
    )
    if outcome.reason not in raised:
        return whole
    optimal = False if outcome.verdict == "fail" else None
    return replace(whole, classifier_optimal=optimal, **said(raised[outcome.reason].words))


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


def _tally(parts: Sequence[AuditRecord]) -> str:
    counts = Counter(part.verdict for part in parts)
    passed, failed, open_ = counts["pass"], counts["fail"], counts["inconclusive"]
    if len(parts) in (passed, failed):
        return f"All {len(parts):,} binary problems {'pass' if passed else 'fail'}."
    clauses = [
        f"{passed:,} of {len(parts):,} binary problems {'passes' if passed == 1 else 'pass'}"
    ]
    if failed:
        clauses.append(f"{failed:,} {'fails' if failed == 1 else 'fail'}")
    if open_:
        clauses.append(f"{open_:,} {'is' if open_ == 1 else 'are'} inconclusive")
    return f"{', '.join(clauses[:-1])} and {clauses[-1]}."


def _notes(worst: AuditRecord, parts: Iterable[AuditRecord | Unheard]) -> tuple[str, ...]:
    """Those of the worst part, and the commonest of the others."""
    others = Counter(note for part in parts for note in part.notes if note not in worst.notes)
    shown = [note for note, _ in others.most_common(_OTHER_NOTES)]
    if left := len(others) - len(shown):
        shown.append(f"The parts have {count(left, 'more note')}.")
    return (*worst.notes, *shown)


def _worst_findings(parts: Sequence[AuditRecord]) -> tuple[Finding, ...]:
    by_claim: dict[str, list[tuple[AuditRecord, Finding]]] = {}
    for part in parts:
        for finding in part.findings:
            by_claim.setdefault(finding.claim, []).append((part, finding))
    worst = (max(found, key=lambda item: _miss(item[1])) for found in by_claim.values())
    return tuple(replace(found, sentence=_about(part, found.sentence)) for part, found in worst)


def _miss(finding: Finding) -> tuple[int, float]:
    """Orders findings by status, and then by their value as a multiple of their tolerance."""
    return SEVERITY.index(finding.status), size_of(finding.value) / (finding.tolerance or 1.0)


def _about(part: AuditRecord, sentence: str) -> str:
    return f"For {part_name(part)}: {sentence}"


def _known(values: list[float | None]) -> list[float] | None:
    known = [value for value in values if value is not None]
    return known if len(known) == len(values) else None


def _all(values: list[bool | None]) -> bool | None:
    return False if False in values else None if None in values else True
