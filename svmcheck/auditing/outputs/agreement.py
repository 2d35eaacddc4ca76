"""Hold a judged function to the scores and the labels that came with it."""

from collections.abc import Collection
from dataclasses import replace

from svmcheck.arithmetic.space import Space
from svmcheck.auditing.outputs.by_labels import with_label_cause
from svmcheck.auditing.outputs.by_scores import by_scores
from svmcheck.auditing.result import Result
from svmcheck.explain.grading import grade
from svmcheck.explain.outcome import Outcome, overruled, with_note
from svmcheck.judge.outputs import evaluate, label_agreement, score_agreement
from svmcheck.judge.residual import Residual
from svmcheck.model.samples import Samples
from svmcheck.wording import number


def held_to_scores(
    result: Result, space: Space, scores: Samples, causes: Collection[str] | None
) -> Result:
    """Scores that are the function's own cost no solve. Others are judged for themselves too."""
    assert result._judgement is not None
    agreement = score_agreement(result._judgement.candidate, scores, result.tol)
    if agreement.status == "pass":
        return result
    return replace(_with_other_scores(result, space, scores, agreement, causes), _provable=False)


def _with_other_scores(
    result: Result,
    space: Space,
    scores: Samples,
    agreement: Residual,
    causes: Collection[str] | None,
) -> Result:
    fact = (
        "its decision_function differs from the function of its coefficients by up to "
        f"{number(agreement.value, 2)}"
    )
    note = f"{fact.capitalize()}."
    if result.verdict == "fail":
        return with_note(result, note)
    scored = by_scores(space, scores, result.tol, causes)
    if scored.verdict == "fail":
        return _through_scores(result, scored, fact)
    if agreement.status == "fail":
        remedy = "Make decision_function use the coefficients and the b that the solver reports."
        outcome = Outcome("fail", f"{fact} ({grade(agreement)})", remedy, measured=agreement)
        return replace(overruled(result, outcome), classifier_optimal=scored.classifier_optimal)
    if scored.verdict == "pass" or result.verdict != "pass":
        return with_note(result, note)
    remedy = "Compute the scores in float64, from the coefficients that the solver reports."
    fact += ", and could not be shown to be optimal itself"
    cause = scored.cause or "unexplained"
    return overruled(result, Outcome("inconclusive", fact, remedy, cause, measured=agreement))


def held_to_labels(result: Result, labels: Samples, causes: Collection[str] | None) -> Result:
    if result._judgement is None:
        return result
    candidate = result._judgement.candidate
    agreement = label_agreement(candidate, labels, result.tol)
    if agreement.status == "pass":
        return result
    result = replace(result, _provable=False)
    if result.verdict in ("fail", agreement.status):
        return result
    fact = f"its predict contradicts the sign of f where |f| is {number(agreement.value, 2)}"
    remedy = "Make predict return the sign of the function that the solver reports."
    outcome = Outcome(agreement.status, fact, remedy, measured=agreement)
    if agreement.status == "fail" and result.verdict == "pass":
        scores = evaluate(candidate, labels).values
        outcome = with_label_cause(outcome, scores, labels, result.tol, causes)
    return overruled(result, outcome)


def _through_scores(result: Result, scored: Result, fact: str) -> Result:
    """The scores' failure, with what is known of the multipliers."""
    standing = "pass" if result.verdict == "pass" else "are not shown to be wrong"
    return replace(
        scored,
        summary=f"{scored.summary} Its coefficients {standing}, but {fact}.",
        multipliers_valid=result.multipliers_valid,
        support_vectors=result.support_vectors,
    )
