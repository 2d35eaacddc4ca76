"""Causes that lie in what a model outputs: its labels, and the rounding of its numbers."""

import math

import numpy as np

from svmcheck.arithmetic.rounding import largest, length
from svmcheck.bounds.candidate import Candidate
from svmcheck.diagnosis.hypotheses import Diagnosis
from svmcheck.judge.decision import Decision
from svmcheck.judge.samples import contradiction, evaluate, resolution, shifts_with
from svmcheck.model.samples import Samples
from svmcheck.readers.reading import Outputs
from svmcheck.tolerances import EVALUATION_NOISE, UNIT_ROUNDOFF
from svmcheck.wording import number

CENTRE = (
    "Centre and scale the features, and a regression's targets, before training. A tighter "
    "tolerance will not help."
)

_BOTH_WAYS = 2  # a blur is one draw of the roundings, and the file holds another


def of_labels(optimum: Candidate, labels: Samples, tol: float) -> Diagnosis | None:
    """The repair that gives the optimum these labels, if just one does."""
    scores, given = evaluate(optimum, labels).values, labels.values
    if not given.min() < 0 < given.max():  # a constant label could come from anything
        return None
    low, high = shifts_with(scores, given)
    unit = float(np.std(scores)) if optimum.form.homogeneous else 1.0  # those have no scale
    flipped = largest(contradiction(-scores, given)) <= tol * unit
    shifted = low <= high + resolution(tol, float(np.ptp(scores)) / (unit or 1.0)) * unit
    if flipped and not shifted:
        positive = "an inlier" if optimum.form.total else "the larger label"
        remedy = f"Negate the predictions: {positive} is the positive class."
        return Diagnosis("sign_flipped", "the optimum predicts the opposite labels", remedy)
    if shifted and not flipped and labels.probes.shape[0]:  # only probes pin the boundary
        off = "another b" if optimum.form.mass else f"b is off by {number(low / 2 + high / 2, 2)}"
        fact = f"the optimal w gives these labels {'with' if optimum.form.mass else 'if'} {off}"
        return Diagnosis("wrong_intercept", fact, "Check how predict gets b, and with which sign.")
    return None


def lost_in(decision: Decision, outputs: Outputs | None) -> str | None:
    """The rounding that explains why a model's own outputs miss f: its file's, or its
    arithmetic's."""
    candidate, deployment = decision.candidate, decision.deployment
    if outputs is None or candidate is None or deployment is None:
        return None
    if outputs.roundoff is None:
        return "file"
    if deployment.residual.status == "pass":
        return None
    space, f = candidate.space, candidate.f
    by_w = candidate.alpha is None and f.w is not None
    size = length(np.asarray(f.w)) if by_w else space.reach(np.asarray(f.coef))
    terms = size * (space.lengths[outputs.rows] + space.centre_length) + abs(f.b)
    noise = EVALUATION_NOISE / UNIT_ROUNDOFF * outputs.roundoff * terms
    return "arithmetic" if (deployment.excess <= noise).all() else None


@np.errstate(all="ignore")
def of_rounded_file(decision: Decision, blur: float, outputs: Outputs | None) -> Diagnosis | None:
    """A file's rounding, where it explains the whole of a failure."""
    candidate = decision.candidate
    if decision.verdict != "fail" or not blur or candidate is None:
        return None
    limit = decision.tol * candidate.unit
    if decision.kkt is not None:
        miss = decision.kkt.slackness.value
    elif decision.forward is not None:
        miss = decision.forward.clauses[0].value
    else:
        return None
    if outputs is not None:  # this shows what the rounding of a scaler does, too
        blur += largest(np.abs(outputs.values - candidate.scores.values[outputs.rows]))
    if not limit < miss <= _BOTH_WAYS * blur + limit / 2 < math.inf:
        return None
    fact = (
        f"a score misses by {number(miss, 2)}, and the rounding of the file's numbers alone moves "
        f"one by about {number(blur, 2)}. So training was probably right, and the file keeps "
        "too few digits"
    )
    return Diagnosis("low_precision", fact, CENTRE)
