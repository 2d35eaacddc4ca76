"""Where the model is not the function that was judged, or the problem not known to be its own."""

from typing import NamedTuple

from svmcheck.diagnosis import Diagnosis
from svmcheck.diagnosis.outputs import CENTRE
from svmcheck.explain.findings import grade, measured, unmeasured
from svmcheck.explain.summary import NOT_THE_SOLUTION, Words
from svmcheck.judge.decision import Decision, Outcome
from svmcheck.judge.residual import Residual
from svmcheck.records.audit import Finding
from svmcheck.wording import at_most, count, number

_REFIT = "Fit it again, and leave its attributes and methods as they are."
_CONVERT = "Save or convert the model again in another way, or deploy the estimator itself."


class Testimony(NamedTuple):
    """What the reader of a model had to say of it.

    Attributes:
        contradiction: How its own outputs disagree with each other, if they do.
        unconfirmed: Why they could not be held to its coefficients, if they could not.
        live: Whether it is an object, and no file.
    """

    contradiction: str | None = None
    unconfirmed: str | None = None
    live: bool = True


class Objection(NamedTuple):
    """One of the judge's reasons in words, and the claim whose finding it is."""

    claim: str
    residual: Residual
    found: Diagnosis

    @property
    def finding(self) -> Finding:
        if self.residual.tolerance:
            return measured(self.claim, self.residual, self.found.sentence)
        return unmeasured(self.claim, self.residual.status, self.found.sentence)

    @property
    def words(self) -> Words:
        if self.residual.status != "fail":
            return Words("", self.found)
        return Words(f"{NOT_THE_SOLUTION}.", self.found)


def of_testimony(outcome: Outcome, testimony: Testimony) -> dict[str, Objection]:
    unconfirmed = f"what the model predicts could not be confirmed, since {testimony.unconfirmed}"
    alone = "Audit the SVM alone, on the features that it was fitted to."
    texts = {
        "unconfirmed": (unconfirmed, alone if testimony.live else _CONVERT),
        "contradiction": (str(testimony.contradiction), _REFIT if testimony.live else _CONVERT),
    }
    return {
        reason: Objection("predictions", residual, Diagnosis("unexplained", *texts[reason]))
        for reason, residual in outcome.residuals.items()
        if reason in texts
    }


def of_samples(decision: Decision, found: Diagnosis | None) -> dict[str, Objection]:
    """`found` is the diagnosis of the labels, if they are the reason."""
    objections = {}
    if (scores := decision.residuals.get("scores")) and decision.reason == "scores":
        fact = scores_differ(scores) + f" ({grade(scores)})" * (scores.status == "fail")
        remedy = "Make decision_function use the coefficients and the b that the solver reports."
        objections["scores"] = Objection(
            "stationarity", scores, Diagnosis("unexplained", fact, remedy)
        )
    if (labels := decision.residuals.get("labels")) and decision.reason == "labels":
        fact = f"its predict contradicts the sign of a score, of size {number(labels.value, 2)}"
        remedy = "Make predict return the sign of the function that the solver reports."
        said = Diagnosis("unexplained", fact, remedy)
        said = said if found is None else found._replace(clause=f"{fact}: {found.clause}")
        objections["labels"] = Objection("stationarity", labels, said)
    return objections


def scores_differ(scores: Residual) -> str:
    return (
        "its decision_function differs from the function of its coefficients by "
        f"{number(scores.value, 2)} or more on some row"
    )


def of_outputs(decision: Decision, lost_in: str | None) -> dict[str, Objection]:
    """`lost_in` is the rounding that explains a miss of the model's own outputs, if any does."""
    if (deployment := decision.deployment) is None:
        return {}
    found, tried = deployment.residual, count(len(deployment.rows), "row")
    if found.status == "pass":
        near = f"are within {at_most(deployment.largest)} of" if deployment.largest else "equal"
        fact = f"the model's own outputs {near} the scores that were judged, on {tried}"
        return {"outputs": Objection("predictions", found, Diagnosis("", fact, ""))}
    miss = f"off by {number(found.value, 2)} on one of {tried} ({grade(found)})"
    if deployment.relabelled:
        miss += f", and with another label on {deployment.relabelled:,} of them"
    right = "training was right, but " * (decision.own_verdict == "pass")
    facts = {
        "file": f"{right}the file rounds the model's numbers, so that its outputs are {miss}",
        "arithmetic": f"{right}its outputs, probably by its library's own rounding, are {miss}",
    }
    other = f"it predicts with another function than its attributes describe, which is {miss}"
    said = Diagnosis("unexplained", other, _REFIT)
    said = said if lost_in is None else Diagnosis("low_precision", facts[lost_in], CENTRE)
    return {"outputs": Objection("predictions", found, said)}
