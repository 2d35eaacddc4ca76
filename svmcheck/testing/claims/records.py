"""The record of a run of the claims, from which the terminal, the JSON and the page are made."""

from dataclasses import dataclass
from typing import Any, Literal

from svmcheck.judge.residual import Verdict
from svmcheck.model import strict_json
from svmcheck.model.strict_json import FORMAT_VERSION


@dataclass(frozen=True)
class ClauseRecord:
    """
    Attributes:
        checked: The examples that met the clause's side conditions.
        not_applicable: All the other examples.
        reasons: Why the check itself skipped the clause, with counts.
        worst_residual: That of the example which came nearest to its tolerance, or furthest past.
        tolerance: That example's tolerance; 0 for a clause that is decided exactly.
    """

    clause: str
    checked: int
    not_applicable: int
    reasons: dict[str, int]
    worst_residual: float | None
    tolerance: float | None


@dataclass(frozen=True)
class Failure:
    """The shrunk example on which a clause was violated, or on which the check raised.

    Attributes:
        clause: None if the check raised.
        case: ``X``, ``y`` and ``problem``, as in a case file.
        seed: The `Example`'s own seed; None for a pitfall's counterexample.
    """

    clause: str | None
    detail: str
    case: dict[str, Any]
    seed: int | None


@dataclass(frozen=True)
class CounterexampleRecord:
    """A pitfall's counterexample. Its exact numbers are strings such as ``"-5/4"``."""

    caption: str
    case: dict[str, Any]
    numbers: dict[str, Any]
    confirmed: bool


@dataclass(frozen=True, kw_only=True)
class ClaimRecord:
    """
    Attributes:
        verdict: ``"fail"`` if a clause was violated. ``"inconclusive"`` if the check raised, or if
            the claim or one of its clauses was checked on no example.
        formula: The statement in LaTeX, in pieces. ``printed_formula`` is that of ``as_printed``.
        checked: The generated examples on which at least one clause was judged. Counting stops
            at the first failure.
        worst_residual: With ``tolerance``, that of the worst clause.
    """

    id: str
    kind: Literal["theorem", "pitfall"]
    verdict: Verdict
    summary: str
    statement: str
    formula: tuple[str, ...]
    as_printed: str | None
    printed_formula: tuple[str, ...]
    side_conditions: tuple[str, ...]
    source: str
    checked: int
    not_applicable: int
    worst_residual: float | None
    tolerance: float | None
    clauses: tuple[ClauseRecord, ...]
    counterexamples: tuple[CounterexampleRecord, ...]
    failure: Failure | None


@dataclass(frozen=True)
class CurvePoint:
    """Counts of rows at one C. ``certain`` is false if the sign of some score was not proven."""

    C: float
    loo_errors: int
    support_vectors: int
    fold_errors: int
    certain: bool


@dataclass(frozen=True)
class ErrorCurves:
    """Leave-one-out, its bound and cross-validation against C, on ``n`` rows of real data."""

    data: str
    data_hash: str
    n: int
    folds: int
    points: tuple[CurvePoint, ...]


@dataclass(frozen=True, kw_only=True)
class ClaimsResult(strict_json.Record):
    """
    Attributes:
        error_curves: Present if ``loo-bound`` was run. They illustrate it, and decide nothing.
    """

    kind: Literal["claims"] = "claims"
    format_version: int = FORMAT_VERSION
    verdict: Verdict
    profile: str
    seed: int
    versions: dict[str, str]
    claims: tuple[ClaimRecord, ...]
    error_curves: ErrorCurves | None = None
