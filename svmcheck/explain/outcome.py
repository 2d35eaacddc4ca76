"""Verdicts reached outside the checks, and how they amend a result or stand in for one."""

from dataclasses import replace
from typing import NamedTuple

from svmcheck.arithmetic.form import Form
from svmcheck.arithmetic.rounding import Interval
from svmcheck.auditing.result import Finding, Result
from svmcheck.explain.assembly import blind_bounds, summarised
from svmcheck.explain.findings import CLAIMS, unmeasured
from svmcheck.judge.residual import Residual, Verdict

_NO_COEFFICIENTS = "The model shows neither w nor multipliers."


class Outcome(NamedTuple):
    """A verdict other than a pass, in words."""

    verdict: Verdict
    fact: str
    remedy: str
    cause: str = "unexplained"
    claim: str = "stationarity"
    measured: Residual | None = None

    @property
    def summary(self) -> str:
        if self.verdict == "fail":
            return f"This model is not the solution of its problem: {self.fact}. {self.remedy}"
        return f"{self._sentence} {self.remedy}"

    @property
    def finding(self) -> Finding:
        if (measured := self.measured) is None:
            return unmeasured(self.claim, self.verdict, self._sentence)
        figures = measured.value, measured.tolerance, measured.rows
        return Finding(self.claim, self.verdict, *figures, self._sentence)

    @property
    def _sentence(self) -> str:
        return f"{self.fact[0].upper()}{self.fact[1:]}."


def bare_result(
    form: Form,
    tol: float,
    outcome: Outcome,
    bounds: Interval | None = None,
    absent: str = _NO_COEFFICIENTS,
) -> Result:
    """A result with one finding, for a model whose function is not known."""
    blank = Result(
        verdict=outcome.verdict,
        cause=None,
        summary="",
        tol=tol,
        objective_bounds=bounds or blind_bounds(form),
        findings=tuple(unmeasured(claim, "not_applicable", absent) for claim in CLAIMS),
        problem=summarised(form),
    )
    return overruled(blank, outcome)


def overruled(result: Result, outcome: Outcome) -> Result:
    """The same measurements under another verdict."""
    return replace(
        with_findings(result, outcome.finding),
        verdict=outcome.verdict,
        cause=outcome.cause,
        summary=outcome.summary,
        diagnosis=None if outcome.cause == "unexplained" else outcome.finding.sentence,
        remedy=outcome.remedy,
        classifier_optimal=False if outcome.verdict == "fail" else None,
    )


def with_findings(result: Result, *findings: Finding) -> Result:
    by_claim = {finding.claim: finding for finding in (*result.findings, *findings)}
    return replace(result, findings=tuple(by_claim.values()))


def with_note(result: Result, note: str) -> Result:
    return replace(result, notes=(*result.notes, note))
