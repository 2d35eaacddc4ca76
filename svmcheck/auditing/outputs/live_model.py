"""Confirm that the function which was audited is the one that the model predicts with."""

from dataclasses import replace

import numpy as np

from svmcheck.adapters.reading import Outputs
from svmcheck.auditing.conclusions.grading import grade
from svmcheck.auditing.conclusions.outcome import Outcome, overruled, with_findings
from svmcheck.auditing.result import Finding, Result
from svmcheck.checks.residual import residual, worst_rows
from svmcheck.checks.rounding import largest, length
from svmcheck.tolerances import EVALUATION_NOISE, UNIT_ROUNDOFF
from svmcheck.wording import count, number

CLAIM = "predictions"

_REMEDY = "Fit it again, and leave its attributes and methods as they are."


def held_to_outputs(result: Result, outputs: Outputs) -> Result:
    """They may differ by the tolerance, and by the rounding of the model's own arithmetic."""
    if result._judgement is None or not len(outputs.rows):
        return result
    candidate, rows = result._judgement.candidate, outputs.rows
    space, f = candidate.space, candidate.f
    with np.errstate(all="ignore"):
        size = (
            length(f.w)
            if candidate.alpha is None and f.w is not None
            else space.reach(np.asarray(f.coef))
        )
        terms = size * (space.lengths[rows] + space.centre_length) + abs(f.b)
        noise = EVALUATION_NOISE / UNIT_ROUNDOFF * outputs.roundoff * terms
        apart = np.nan_to_num(np.abs(outputs.values - candidate.scores.values[rows]), nan=np.inf)
        least, worst = largest(apart - noise), largest(apart)
    measured = residual(worst, least, least, result.tol * candidate.unit)
    tried = count(len(rows), "row")
    if measured.status != "fail":
        sentence = f"The model's own outputs are within {number(worst, 2)} of f on {tried}."
        return with_findings(
            result, Finding(CLAIM, "pass", worst, max(measured.tolerance, worst), (), sentence)
        )
    fact = (
        f"it predicts with another function than its attributes describe, {number(worst, 2)} away "
        f"on one of {tried} ({grade(measured)})"
    )
    offenders = tuple(int(rows[k]) for k in worst_rows(apart))
    measured = replace(measured, rows=offenders)
    return _failed(result, Outcome("fail", fact, _REMEDY, claim=CLAIM, measured=measured))


def contradicted(result: Result, fact: str) -> Result:
    return _failed(result, Outcome("fail", fact, _REMEDY, claim=CLAIM))


def _failed(result: Result, outcome: Outcome) -> Result:
    return (
        with_findings(result, outcome.finding)
        if result.verdict == "fail"
        else overruled(result, outcome)
    )
