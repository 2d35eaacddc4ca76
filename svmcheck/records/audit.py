"""The record of a check, from which the terminal output, the JSON and the HTML are made."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

from svmcheck.arithmetic.rounding import Interval
from svmcheck.judge.residual import SEVERITY, Verdict
from svmcheck.model.arrays import Rows, Vector
from svmcheck.model.problem import Kind
from svmcheck.model.strict_json import FORMAT_VERSION, Record, dumps, public_fields
from svmcheck.records.evidence import Evidence
from svmcheck.records.impact import Impact
from svmcheck.spelling import readable
from svmcheck.wording import escaped, label_text

Status: TypeAlias = Verdict | Literal["not_applicable"]
Labelled: TypeAlias = tuple[str, str]
"""A label and its paragraph."""

_LABELS = {"pass": "Passed", "fail": "Failed", "inconclusive": "Unsure", "not_applicable": "Note"}

SLACK_OF_ROWS = "slack_of_rows"
"""The key under which a part on some of the rows saves its slack: one entry for each of them."""


@dataclass(frozen=True)
class Finding:
    """One condition that the optimum meets, checked on this model.

    Attributes:
        claim: Its id, from the list below.
        status: ``"pass"``, ``"fail"``, ``"inconclusive"`` or ``"not_applicable"``. A figure on
            which the verdict does not rest fails only if the model does.
        value: What was measured, or None.
        tolerance: The most that the value may be, or None.
        worst_rows: Up to five rows that miss the most, worst first, counting from 0.
        sentence: The finding in words. It calls a miss near below 3 times the tolerance, gross from
            1,000 times, and clear between.

    The value of each claim:
        primal-feasibility: How far a row is inside a hard margin. A soft one always holds.
        dual-feasibility: How much α or the scores change if 0 ≤ α ≤ C and Σαy = 0 are enforced.
        stationarity: How far w is from Σαyx or, without multipliers, from the optimal w.
        complementary-slackness: How far a row is from where its multiplier puts it: outside the
            margin for α = 0, on it for 0 < α < C, and inside it for α = C.
        support-vectors: How much α or the scores change if each α is made to suit its row's place.
        intercept-recovery: How far b is from the best for this w.
        strong-duality: The relative gap from the objective to the dual's, or to the optimum.
        psd: How far the least eigenvalue of the scaled kernel matrix is below 0.
        distance: Where the problem was solved, how far a score or w is from the optimum's.
        nu-property: The relative miss of margin errors ≤ ν ≤ support vectors, or of Σα = ν·ΣC.
        predictions: How far the model's own outputs are from the scores of its coefficients.
        loo-bound: If asked for, the leave-one-out errors, against the number of support vectors.

    >>> from svmcheck import Problem, Solution, check
    >>> result = check(Problem([[0], [1]], [-1, 1], C=10), Solution(alpha=[2, 2], b=-0.5))
    >>> finding = next(f for f in result.findings if f.claim == "complementary-slackness")
    >>> finding.status, round(finding.value, 9), finding.tolerance
    ('fail', 0.5, 0.01)
    """

    claim: str
    status: Status
    value: float | None
    tolerance: float | None
    worst_rows: tuple[int, ...]
    sentence: str


@dataclass(frozen=True)
class ProblemSummary:
    """Which problem was checked. ``classes`` are the labels of −1 and +1; C is None if hard.

    For a ν form, C or ``epsilon`` is the one that the model amounts to.
    """

    rows: int
    features: int
    classes: tuple[Any, ...]
    C: float | None
    kernel: dict[str, Any]
    loss: str
    intercept: str
    intercept_scaling: float
    weighted: bool
    kind: Kind = "classification"
    epsilon: float | None = None
    nu: float | None = None


@dataclass(frozen=True, eq=False)
class SupportVectors:
    """The rows with 0 < α < C, and those with α = C, but for multipliers too small to matter."""

    free: Rows
    bounded: Rows

    def __len__(self) -> int:
        return len(self.free) + len(self.bounded)


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class AuditRecord(Record):
    """The attributes of a `Result`, which describes them."""

    format_version: int = FORMAT_VERSION
    kind: Literal["audit"] = "audit"
    verdict: Verdict
    theorem: Literal["backward", "forward"] | None = None
    cause: str | None
    summary: str
    headline: str | None = None
    diagnosis: str | None = None
    remedy: str | None = None
    impact: Impact | None = None
    classifier_optimal: bool | None = None
    multipliers_valid: bool | None = None
    kkt_violation: float | None = None
    tol: float
    objective: float | None = None
    objective_bounds: Interval
    duality_gap: float | None = None
    w_error_bound: float | None = None
    b: float | None = None
    b_bounds: Interval | None = None
    margin: float | None = None
    support_vectors: SupportVectors | None = None
    slack: Vector | None = None
    training_accuracy: float | None = None
    findings: tuple[Finding, ...]
    notes: tuple[str, ...] = ()
    problem: ProblemSummary
    source: str | None = None
    parts: "tuple[AuditRecord, ...]" = ()
    rows: Rows | None = None
    name: str | None = None
    feature_names: tuple[str, ...] = ()
    command: str | None = None
    evidence: Evidence | None = None

    def to_json(self) -> str:
        """Strict JSON, keyed by the attribute names.

        It holds what the HTML report does of your data, and every row's slack.
        """
        record = self._saved()
        parts = [_packed(part, record.problem.rows) for part in record.parts]
        return dumps(public_fields(record) | {"parts": parts})

    def __str__(self) -> str:
        return as_lines([*account(self), *misses(self), *(("Note", note) for note in self.notes)])

    def __repr__(self) -> str:
        return readable(f"<Result {self.verdict}: {self.summary}>")


def account(record: AuditRecord) -> list[Labelled]:
    """The verdict, whether it matters, why, and what to do. The first label is the verdict."""
    lead, diagnosis, remedy = record.headline, record.diagnosis, record.remedy
    if lead == "" and diagnosis:
        lead, diagnosis = diagnosis, None
    if not lead:
        lead, diagnosis, remedy = record.summary, None, None
    said = [
        (record.verdict.upper(), lead),
        ("Impact", record.impact and record.impact.summary),
        ("Cause", ". ".join(filter(None, [record.cause, diagnosis]))),
        ("Remedy", remedy),
    ]
    return [(label, text) for label, text in said if text]


def misses(record: AuditRecord) -> list[Labelled]:
    """The findings that did not pass, and the one that is only made when it is asked for."""
    return [
        (_LABELS[finding.status], f"{finding.claim}. {with_rows(finding)}")
        for finding in record.findings
        if finding.status in ("fail", "inconclusive") or finding.claim == "loo-bound"
        if finding.sentence != record.diagnosis
    ]


def with_rows(finding: Finding) -> str:
    rows = finding.worst_rows if finding.status == "fail" else ()
    return finding.sentence + f" Worst rows: {', '.join(map(str, rows))}." * bool(rows)


def as_lines(paragraphs: Iterable[Labelled]) -> str:
    """They are not wrapped, so that a log can be searched for a phrase."""
    return readable("\n".join(escaped(f"{label}: {text}") for label, text in paragraphs))


def _packed(part: AuditRecord, n: int) -> dict[str, Any]:
    """With all n rows in each of k² pairs, a file would be mostly zeros."""
    entries = public_fields(part)
    if part.rows is None or part.slack is None or not len(part.rows) < len(part.slack) == n:
        return entries
    return entries | {"slack": None, SLACK_OF_ROWS: part.slack[part.rows]}


@dataclass(frozen=True)
class Demo(Record):
    """Estimators that fail their audits, each followed by its repair."""

    introductions: tuple[str, ...]
    results: tuple[AuditRecord, ...]
    format_version: int = FORMAT_VERSION
    kind: Literal["demo"] = "demo"

    def __post_init__(self) -> None:
        if not 0 < len(self.results) == len(self.introductions):
            raise ValueError("each result needs one introduction")


def badness(part: AuditRecord) -> tuple[int, bool, float]:
    """Orders parts by verdict, then by KKT violation or, without multipliers, by largest miss.

    One that is wrong only in its multipliers is not as bad as one that may predict wrongly.
    """
    miss = largest_miss(part) if part.kkt_violation is None else part.kkt_violation
    harmless = part.verdict == "pass" or part.classifier_optimal
    return SEVERITY.index(part.verdict), not harmless, size_of(miss)


def largest_miss(part: AuditRecord) -> float | None:
    """Of the scores or of w, as a multiple of its tolerance.

    The scores alone will not do: measured relatively, their miss stops at 1 however large they are.
    """
    clauses = (found for found in part.findings if found.claim in ("distance", "stationarity"))
    return max((size_of(f.value) / f.tolerance for f in clauses if f.tolerance), default=None)


def size_of(value: float | None) -> float:
    """What could not be measured counts as the largest."""
    return math.inf if value is None or math.isnan(value) else value


def part_name(part: AuditRecord) -> str:
    if part.name is not None:
        return part.name
    negative, positive = map(label_text, part.problem.classes)
    return f"classes {negative} and {positive}"
