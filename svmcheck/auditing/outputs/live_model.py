"""Confirm that the function which was judged is the one that the model predicts with."""

import math
from dataclasses import replace

import numpy as np

from svmcheck.arithmetic.rounding import largest, length
from svmcheck.auditing.result import Finding, Result
from svmcheck.bounds.candidate import Candidate
from svmcheck.explain.grading import grade
from svmcheck.explain.outcome import Outcome, overruled, with_findings
from svmcheck.judge.outputs import contradiction, units
from svmcheck.judge.residual import residual, worst_rows
from svmcheck.model.arrays import Vector
from svmcheck.readers.reading import Outputs
from svmcheck.tolerances import EVALUATION_NOISE, UNIT_ROUNDOFF
from svmcheck.wording import count, number

CLAIM = "predictions"

_BOTH_WAYS = 2  # a blur is one draw of the roundings, and the file holds another

_REFIT = "Fit it again, and leave its attributes and methods as they are."
_CONVERT = "Save or convert the model again in another way, or deploy the estimator itself."
_CENTRE = (
    "Centre and scale the features, and a regression's targets, before training. A tighter "
    "tolerance will not help."
)


def held_to_outputs(result: Result, outputs: Outputs) -> Result:
    """Its own rounding is no excuse, since the user gets that too. Ours counts in its favour."""
    if result._judgement is None or not len(outputs.rows):
        return result
    candidate, rows, tol = result._judgement.candidate, outputs.rows, result.tol
    f, limit = candidate.scores.values[rows], tol * candidate.unit
    with np.errstate(all="ignore"):
        apart = contradiction(f, outputs.values) if outputs.signs else np.abs(outputs.values - f)
        apart = np.nan_to_num(apart, nan=np.inf)
        changed = (
            np.zeros(len(f), dtype=bool) if candidate.form.mirrored else f * outputs.values < 0
        )
        # A flat f has labels too, and they may change only near the boundary, by its own measure.
        near = min(limit, math.sqrt(tol) * float(np.std(candidate.scores.values))) or limit
        allowed = np.where(changed & (np.abs(f) > near), near, limit)
        allowed *= units(f) if candidate.form.classifies else 1
        doubt = candidate.scores.error[rows] + candidate.scores.drift
        worst = int(np.argmax(apart / allowed))
        least = largest((apart - doubt) / allowed) * allowed[worst]
    measured = residual(apart[worst], least, apart[worst], float(allowed[worst]))
    tried = count(len(rows), "row")
    if measured.status == "pass":
        sentence = (
            f"The model's own outputs are within {number(largest(apart), 2)} of f on {tried}."
        )
        found = Finding(CLAIM, "pass", measured.value, measured.tolerance, (), sentence)
        return with_findings(result, found)
    measured = replace(measured, rows=tuple(int(rows[k]) for k in worst_rows(apart / allowed)))
    miss = f"{number(measured.value, 2)} away on one of {tried} ({grade(measured)})"
    if changed.any():
        miss += f", and with another label on {np.count_nonzero(changed):,} of them"
    right = "training was right, but " * (result.verdict == "pass")
    if outputs.roundoff is None:
        fact = f"{right}the file loses the model: it predicts with rounded numbers, {miss}"
    elif (apart <= allowed + _noise(candidate, outputs.roundoff)[rows]).all():
        fact = f"{right}its own arithmetic loses the model: its outputs are {miss}"
    else:
        fact = f"it predicts with another function than its attributes describe, {miss}"
        return _held(result, Outcome(measured.status, fact, _REFIT, claim=CLAIM, measured=measured))
    return _held(result, Outcome(measured.status, fact, _CENTRE, "low_precision", CLAIM, measured))


def with_rounded_numbers(result: Result, blur: float, outputs: Outputs | None) -> Result:
    """Name a file's rounding as the cause, where it explains the whole of a failure."""
    if result.verdict != "fail" or not blur or (judgement := result._judgement) is None:
        return result
    candidate, miss = judgement.candidate, result.kkt_violation
    f = candidate.scores.values
    if miss is None and judgement.best is not None:
        miss = largest(np.abs(f - judgement.best.candidate.scores.values))
    if outputs is not None:  # this shows what the rounding of a scaler does, too
        blur += largest(np.abs(outputs.values - f[outputs.rows]))
    limit = result.tol * candidate.unit
    if miss is None or not (limit < miss <= _BOTH_WAYS * blur + limit / 2 < math.inf):
        return result
    fact = (
        f"a score misses by {number(miss, 2)}, and the rounding of the file's numbers alone moves "
        f"one by about {number(blur, 2)}. So training may well have been right, but the file "
        "loses it"
    )
    outcome = Outcome("fail", fact, _CENTRE, "low_precision")
    return replace(overruled(result, outcome), findings=result.findings)


def contradicted(result: Result, fact: str, *, live: bool = True) -> Result:
    return _held(result, Outcome("fail", fact, _REFIT if live else _CONVERT, claim=CLAIM))


def unconfirmed(result: Result, fact: str, *, live: bool) -> Result:
    fact = f"what the model predicts could not be confirmed, since {fact}"
    remedy = "Audit the SVM alone, on the features that it was fitted to." if live else _CONVERT
    return _held(result, Outcome("inconclusive", fact, remedy, claim=CLAIM))


def _held(result: Result, outcome: Outcome) -> Result:
    """The worse verdict stands. Nothing about f is a fact about the model's predictions."""
    stands = result.verdict in ("fail", outcome.verdict)
    held = with_findings(result, outcome.finding) if stands else overruled(result, outcome)
    parts = tuple(replace(part, _provable=False) for part in result.parts)
    return replace(held, parts=parts, _provable=False)


def _noise(candidate: Candidate, roundoff: float) -> Vector:
    """How far arithmetic with this roundoff can be expected to move each score."""
    space, f = candidate.space, candidate.f
    size = (
        length(f.w)
        if candidate.alpha is None and f.w is not None
        else space.reach(np.asarray(f.coef))
    )
    terms = size * (space.lengths + space.centre_length) + abs(f.b)
    return np.asarray(EVALUATION_NOISE / UNIT_ROUNDOFF * roundoff * terms)
