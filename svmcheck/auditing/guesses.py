"""To miss a problem that was only guessed at is no failure."""

from dataclasses import replace

from svmcheck.auditing.check import check, examine
from svmcheck.auditing.result import Result
from svmcheck.diagnosis.tolerances import GAIN
from svmcheck.readers.reading import Reading
from svmcheck.readers.training.rivals import Rival, rivals_of
from svmcheck.tolerances import ABSOLUTE_STOP

_OPENING = "This model is not the solution of the problem that was assumed, but"
_STATE_IT = "State the problem that the model was trained on, or audit it on its own features."
_SYMPTOMS = ("box_violated", "equality_violated", "not_converged")
"""The causes that blame the solver, where the optimum of another problem looks the same."""


def on_likeliest_problem(
    part: Reading, assumption: str | None, tol: float
) -> tuple[Reading, Result]:
    """A failure stands only if the model also misses every problem that it may have had."""
    result = check(part.problem, part.solution, tol)
    if result.verdict != "fail" or result._judgement is None:  # NaN solves no problem
        return part, result
    if part.ignored_weights:
        return part, _weights_ignored(result)
    if assumption is not None:
        return part, _under_assumption(result)
    nearest = part, result
    for rival in rivals_of(part, result._judgement.candidate, tol, result.cause):
        if rival.reading is None:
            return part, _excused(result, f"may be optimal {rival.setting}.", rival)
        causes = None if rival.inferred else ()
        other = examine(rival.reading.problem, part.solution, tol, causes)
        if rival.inferred and other.verdict != "fail":
            return rival.reading, other
        if rival.inferred and _is_much_nearer(other, nearest[1]):
            nearest = rival.reading, other
        elif other.verdict != "fail" and (not rival.fitted or _explains(other, result)):
            sure = "is" if other.verdict == "pass" else "may be"
            return part, _excused(result, f"{sure} optimal {rival.setting}.", rival)
    return nearest


def _is_much_nearer(other: Result, result: Result) -> bool:
    return GAIN * (other.kkt_violation or 0.0) < (result.kkt_violation or 0.0)


def _explains(other: Result, result: Result) -> bool:
    """A model that barely fails passes many a neighbouring problem by chance."""
    margins = next(f for f in result.findings if f.claim == "complementary-slackness")
    converged = (other.kkt_violation or 0.0) <= ABSOLUTE_STOP
    return margins.status != "fail" or converged or _is_much_nearer(other, result)


def _under_assumption(result: Result) -> Result:
    confirmed = result.cause not in _SYMPTOMS and result.diagnosis is not None
    rest = f"may be of its own. {result.diagnosis}" if confirmed else "may be of its own."
    cause = str(result.cause) if confirmed else "unexplained"
    excused = _excused(result, rest, Rival(None, remedy=_STATE_IT, cause=cause))
    return replace(excused, diagnosis=result.diagnosis if confirmed else None)


def _excused(result: Result, rest: str, rival: Rival) -> Result:
    return replace(
        result,
        verdict="inconclusive",
        cause=rival.cause,
        summary=f"{_OPENING} it {rest} {rival.remedy}",
        diagnosis=f"It {rest}",
        remedy=rival.remedy,
        classifier_optimal=None,
        multipliers_valid=None,
        findings=tuple(
            replace(finding, status="inconclusive") if finding.status == "fail" else finding
            for finding in result.findings
        ),
        _provable=False,
    )


def _weights_ignored(result: Result) -> Result:
    """No experiment is needed, and none could succeed where the fit is loose as well."""
    diagnosis = "scikit-learn's NuSVC accepts class_weight, but trains as if there were none."
    remedy = "Give the class weights to fit as sample_weight, which it does use."
    opening = "This model is not the solution of its problem, which has class weights."
    summary = f"{opening} {diagnosis} {remedy}"
    return replace(
        result, cause="weights_ignored", summary=summary, diagnosis=diagnosis, remedy=remedy
    )
