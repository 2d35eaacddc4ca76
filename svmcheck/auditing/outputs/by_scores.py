"""Judge a model by its scores alone.

It passes if a function that reproduces them closely passes the rule without multipliers. It fails
if no function of the problem's kind reproduces them, or if even the loosest reading of them fails.
"""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from svmcheck.arithmetic.form import Form
from svmcheck.arithmetic.rounding import Interval, largest
from svmcheck.arithmetic.space import Function, Space
from svmcheck.auditing.outputs.reference import GIVE_ALPHA, reference_of
from svmcheck.auditing.result import Result
from svmcheck.bounds.candidate import Candidate
from svmcheck.bounds.certificate import Certificate, certify
from svmcheck.bounds.enclosure import distance_to_optimum
from svmcheck.explain.assembly import result_of
from svmcheck.explain.grading import grade
from svmcheck.explain.outcome import Outcome, bare_result, overruled, with_note
from svmcheck.judge.classifier import Classifier
from svmcheck.judge.outputs import resolution, score_agreement
from svmcheck.judge.recovery import Recovery
from svmcheck.judge.residual import Residual, conjunction, worst_rows
from svmcheck.judge.verdict import Judgement, Reason
from svmcheck.limits import PROBED_COLUMNS, RECOVERY_ENTRIES, RECOVERY_ROWS
from svmcheck.model.samples import Samples
from svmcheck.model.solution import Solution, amended
from svmcheck.tolerances import DOUBT_SHARE, SAMPLE_SHARE
from svmcheck.wording import count, number


def by_scores(space: Space, scores: Samples, tol: float, causes: Collection[str] | None) -> Result:
    if too_large := _too_large(space.form):
        return bare_result(space.form, tol, too_large)
    if isinstance(best := reference_of(space, tol), Result):
        return best
    recovery = _recovery(space, best, scores, tol)
    close = _judged(recovery.nearest(_closeness(recovery)), best, tol)
    if _passes(close, scores, tol):
        return _result(close, scores, tol, causes)
    if not recovery.noise <= DOUBT_SHARE * tol:
        return _unmeasured(best, tol, _ROUNDING)
    if recovery.least_misfit > tol:
        return _unmeasured(best, tol, _no_expansion(recovery))
    allowance = max(DOUBT_SHARE * tol, 2 * largest(np.abs(recovery.misfit)))
    loose = _judged(recovery.nearest(allowance), best, tol)
    if _passes(loose, scores, tol):
        return _result(loose, scores, tol, causes)
    if loose.verdict == "fail" and not _within_stopping_error(loose, scores, tol):
        return _result(close if close.verdict == "fail" else loose, scores, tol, causes)
    if close.verdict == "inconclusive":
        return _result(close, scores, tol, causes)
    return overruled(_result(loose, scores, tol, ()), _undecided(close, scores, tol))


def _recovery(space: Space, best: Certificate, scores: Samples, tol: float) -> Recovery:
    """Where the problem has no b but the scores do, b is recovered too, for the rule to refuse."""
    form, found = space.form, best.candidate
    coef, w = (None, found.scores.w) if form.linear else (found.f.coef, None)
    optimum = Candidate(space, None, Function(coef, w, found.f.b), 0.0)
    recovery = Recovery(optimum, best.high, scores, tol, form.free)
    if form.problem.intercept == "none" and recovery.least_misfit > SAMPLE_SHARE * tol:
        shifted = replace(recovery, free=True)
        return shifted if shifted.least_misfit <= SAMPLE_SHARE * tol else recovery
    return recovery


def _closeness(recovery: Recovery) -> float:
    """Half of what `score_agreement` allows. Probes along every axis leave w nothing to choose."""
    form, scores = recovery.optimum.form, recovery.scores
    if form.linear and scores.probes.shape[0]:
        return 0.0
    return resolution(recovery.tol, float(np.ptp(scores.training[form.active]))) / 2


def _judged(candidate: Candidate, best: Certificate, tol: float) -> Judgement:
    """The rule without multipliers, against an optimum that is already certified."""
    rule = Classifier(candidate, best, tol)
    if rule.verdict == "inconclusive" and (precise := candidate.precisely()):
        rule = Classifier(precise, best, tol)
    reason: Reason = (rule.doubt or "rounding") if rule.verdict == "inconclusive" else "classifier"
    return Judgement(rule.verdict, reason, candidate, None, rule, certify(candidate), best)


def _passes(judgement: Judgement, scores: Samples, tol: float) -> bool:
    """Whether the function passes, and stands for the scores. A constant has no w to resolve."""
    if judgement.verdict != "pass":
        return False
    assert judgement.classifier is not None
    agreement = score_agreement(judgement.candidate, scores, tol)
    return agreement.status == "pass" or (
        agreement.value <= SAMPLE_SHARE * tol and judgement.classifier.constant == "pass"
    )


def _within_stopping_error(judgement: Judgement, scores: Samples, tol: float) -> bool:
    """Whether only w misses, and by no more than KKT errors of e = DOUBT_SHARE·tol can explain.

    ‖w − w*‖² = Σ (αᵢ − αᵢ*)(mᵢ − mᵢ*), and a term is positive only where the margin mᵢ is within e
    of its target. There it is at most Cᵢe, and Σα is about 2P* at most.
    """
    rule, best, form = judgement.classifier, judgement.best, judgement.candidate.form
    assert rule is not None
    assert best is not None
    if conjunction([rule.primal, rule.excess, rule.intercept]) == "fail":
        return False
    e = DOUBT_SHARE * tol
    on_margin = np.abs(form.y * scores.training - form.target) <= e
    movable = min(float(form.cost[on_margin].sum()), 4 * best.high)
    return 0 < distance_to_optimum(judgement.candidate, best).low ** 2 <= e * movable


def _result(
    judgement: Judgement, scores: Samples, tol: float, causes: Collection[str] | None
) -> Result:
    solution = amended(Solution(decision_function=scores), b=judgement.candidate.f.b)
    misfit = number(score_agreement(judgement.candidate, scores, tol).value, 2)
    note = (
        f"The model was judged by its scores on {sampled_rows(scores)}. The figures are those of "
        f"the function nearest to the optimum that has these scores, to within {misfit}."
    )
    return with_note(result_of(judgement, solution, tol, causes), note)


def sampled_rows(samples: Samples) -> str:
    probes = samples.probes.shape[0]
    return "the training rows " + (f"and {count(probes, 'probe row')}" if probes else "alone")


def _unmeasured(best: Certificate, tol: float, outcome: Outcome) -> Result:
    return bare_result(best.candidate.form, tol, outcome, Interval(best.low, best.high))


def _too_large(form: Form) -> Outcome | None:
    n, d = map(int, form.X.shape)
    if form.linear and (d > PROBED_COLUMNS or n * d > RECOVERY_ENTRIES):
        limit = f"{PROBED_COLUMNS:,} columns and {RECOVERY_ENTRIES:,} entries of X"
    elif not form.linear and n > RECOVERY_ROWS:
        limit = f"{RECOVERY_ROWS:,} rows"
    else:
        return None
    fact = f"a function is recovered from its scores only up to {limit}"
    return Outcome("inconclusive", fact, GIVE_ALPHA)


_ROUNDING = Outcome(
    "inconclusive",
    "this problem is so ill-conditioned that float64 rounding alone could explain the scores",
    "Centre and scale the features, or lower C.",
    "low_precision",
)


def _no_expansion(recovery: Recovery) -> Outcome:
    form = recovery.optimum.form
    rows = worst_rows(np.abs(recovery.misfit[: len(form.y)]))
    measured = Residual(recovery.least_misfit, recovery.tol, "fail", rows)
    kind = "affine function" if form.linear else "expansion of its kernel over the training rows"
    fact = (
        f"no {kind} has its scores on {sampled_rows(recovery.scores)}, since each misses one by "
        f"{number(measured.value, 2)} or more ({grade(measured)})"
    )
    remedy = (
        "Check the kernel's formula and parameters, and that decision_function returns f(x) "
        "itself, and not a label or a probability."
    )
    return Outcome("fail", fact, remedy, measured=measured)


def _undecided(close: Judgement, scores: Samples, tol: float) -> Outcome:
    agreement = score_agreement(close.candidate, scores, tol)
    if agreement.status == "pass":
        fact = (
            f"the scores miss the rule, but errors of {number(DOUBT_SHARE * tol)} in the margins, "
            "which a sound solver may leave, can explain that"
        )
        return Outcome("inconclusive", fact, f"Tighten the solver's tolerance. {GIVE_ALPHA}")
    fact = (
        f"the scores are near those of an optimum, but {number(agreement.value, 2)} from the best "
        "fit with the problem's kernel, which is too coarse to tell"
    )
    remedy = f"Check the kernel's parameters, and compute the scores in float64. {GIVE_ALPHA}"
    return Outcome("inconclusive", fact, remedy, measured=agreement)
