"""From a judgement to the result record."""

import math
from collections.abc import Collection
from typing import Any

import numpy as np

from svmcheck.arithmetic.form import Form
from svmcheck.arithmetic.rounding import WHOLE_LINE, Interval
from svmcheck.auditing.result import Finding, ProblemSummary, Result, SupportVectors
from svmcheck.bounds.certificate import constant_bound, least_objective
from svmcheck.bounds.enclosure import Enclosure, distance_to_optimum
from svmcheck.diagnosis import Diagnosis, diagnose
from svmcheck.explain.findings import CLAIMS, findings_of, unmeasured
from svmcheck.explain.renumbering import in_rows
from svmcheck.explain.summary import summary_of, undiagnosed
from svmcheck.judge.verdict import Judgement
from svmcheck.model.arrays import read_only
from svmcheck.model.kernel import settings_of
from svmcheck.model.solution import Solution
from svmcheck.wording import count, number

_AS_BOOL = {"pass": True, "fail": False, "inconclusive": None}


def result_of(
    judgement: Judgement, solution: Solution, tol: float, causes: Collection[str] | None = None
) -> Result:
    """A failure is diagnosed with the experiments for these causes. None stands for all."""
    candidate, rule = judgement.candidate, judgement.multipliers
    found = _diagnosis(judgement, solution, tol, causes)
    form, norm2 = candidate.form, candidate.scores.nominal_norm2
    objective = candidate.objective.regulariser() if form.hard else candidate.objective()
    accuracy = float(np.mean(candidate.margins[form.taking_part] > 0))
    margin = 1 / math.sqrt(norm2) if norm2 > 0 else math.inf if form.spectrum.psd else None
    result = Result(
        verdict=judgement.verdict,
        cause=found.cause if found else None,
        summary=summary_of(judgement, objective, found),
        diagnosis=found.sentence if found and found.clause else None,
        remedy=found.remedy if found else None,
        classifier_optimal=_classifier_optimal(judgement),
        multipliers_valid=_multipliers_valid(judgement),
        kkt_violation=None if rule is None else rule.slackness.value,
        tol=tol,
        objective=objective,
        b=candidate.f.b,
        margin=margin if form.classifies else None,
        support_vectors=None if rule is None else _support_vectors(form, rule.cleaned),
        slack=read_only(np.maximum(candidate.shortfall, 0)),
        training_accuracy=accuracy if form.classifies else None,
        findings=findings_of(judgement),
        notes=tuple(_notes(judgement, solution)),
        problem=summarised(form),
        _judgement=judgement,
        **_bounds(judgement, objective),
    )
    return in_rows(result, form.origin, len(form.problem.y)) if form.mirrored else result


def _bounds(judgement: Judgement, objective: float) -> dict[str, Any]:
    own, best = judgement.own, judgement.best
    if own is None or best is None:
        infeasible = judgement.reason == "inseparable"
        return {"objective_bounds": Interval(math.inf, math.inf) if infeasible else WHOLE_LINE}
    has_gap = judgement.multipliers is not None and abs(objective) > 0
    radius, coef = own.radius, own.candidate.f.coef
    if coef is None or not own.candidate.form.outside_proof(coef):
        radius = min(radius, distance_to_optimum(own.candidate, best).high)
    return {
        "objective_bounds": Interval(best.low, best.high),
        "duality_gap": math.copysign(1, objective) - own.low / abs(objective) if has_gap else None,
        "w_error_bound": radius + own.candidate.witness_rounding,
        "b_bounds": Enclosure(best).intercepts,
    }


def _diagnosis(
    judgement: Judgement, solution: Solution, tol: float, causes: Collection[str] | None
) -> Diagnosis | None:
    if judgement.verdict != "fail":
        return None if judgement.verdict == "pass" else undiagnosed(judgement)
    candidate = judgement.candidate
    from_scores = candidate.alpha is None and candidate.f.w is None  # these include b
    found = diagnose(judgement, tol, causes, b_given=from_scores or solution.b is not None)
    return found or undiagnosed(judgement)


def _classifier_optimal(judgement: Judgement) -> bool | None:
    if judgement.verdict == "pass" or judgement.reason == "inseparable":
        return judgement.verdict == "pass"
    return None if judgement.classifier is None else _AS_BOOL[judgement.classifier.verdict]


def _multipliers_valid(judgement: Judgement) -> bool | None:
    if judgement.multipliers is None or judgement.reason == "flat":
        return None
    if judgement.alpha_alone is not None:
        return True
    if judgement.verdict == "fail" and judgement.reason != "classifier":
        return False
    return None if judgement.judged_by_w else _AS_BOOL[judgement.multipliers.verdict]


def _support_vectors(form: Form, alpha: np.ndarray) -> SupportVectors:
    bounded = (alpha > 0) & (alpha >= form.upper)
    free = (alpha > 0) & ~bounded
    return SupportVectors(read_only(np.flatnonzero(free)), read_only(np.flatnonzero(bounded)))


def _notes(judgement: Judgement, solution: Solution) -> list[str]:
    notes, form = [], judgement.candidate.form
    if solution.b is None and form.problem.intercept != "none":
        b = number(judgement.candidate.f.b, 6)
        notes.append(f"No b was given, so the verdict is for the one that suits the rest: {b}.")
    if form.spectrum.status == "assumed":
        sample = count(form.spectrum.rows_examined, "row")
        notes.append(
            f"The kernel is assumed positive semi-definite, as you stated: only {sample} were "
            "examined. The verdict and the bounds rest on that."
        )
    if (
        judgement.multipliers is not None
        and judgement.multipliers.verdict == "inconclusive"
        and judgement.judged_by_w
    ):
        notes.append(
            "Float64 cannot hold this problem's multipliers well enough, so w was judged alone."
        )
    return notes


def summarised(form: Form) -> ProblemSummary:
    problem = form.problem
    return ProblemSummary(
        rows=int(problem.X.shape[0]),
        features=int(problem.X.shape[1]),
        classes=problem.classes,
        C=None if form.hard else problem.C,
        kernel=settings_of(problem.kernel),
        loss=problem.loss,
        intercept=problem.intercept,
        intercept_scaling=problem.intercept_scaling,
        weighted=bool((problem.sample_weight != 1).any()),
        kind=problem.kind,
        epsilon=problem.epsilon,
        nu=problem.nu,
    )


def blind_bounds(form: Form) -> Interval:
    """What is known of the optimum with no solution in hand."""
    if not form.spectrum.psd or (form.problem.nu is not None and not form.total):
        return WHOLE_LINE
    return Interval(least_objective(form), constant_bound(form))


def not_a_model(form: Form, tol: float, part: str, rows: tuple[int, ...]) -> Result:
    """The result for a solution with NaN or infinity in this part."""
    fact = f"{part} holds NaN or an infinite value"
    claim = "dual-feasibility" if part == "alpha" else "primal-feasibility"
    remedy = "Look for an overflow or a 0/0 in the solver."
    return Result(
        verdict="fail",
        cause="unexplained",
        summary=f"This is not a solution: {fact}. {remedy}",
        remedy=remedy,
        classifier_optimal=False,
        multipliers_valid=False if part == "alpha" else None,
        tol=tol,
        objective_bounds=blind_bounds(form),
        findings=tuple(
            Finding(claim, "fail", None, tol, rows, f"{fact}.")
            if other == claim
            else unmeasured(other, "not_applicable", "The solution is not finite.")
            for other in CLAIMS
        ),
        problem=summarised(form),
    )
