"""From a decision to its record. This is the last step, and no sentence of it is read again."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

import numpy as np

from svmcheck.arithmetic.form import Form
from svmcheck.arithmetic.rounding import WHOLE_LINE, Interval
from svmcheck.bounds.candidate import Candidate
from svmcheck.bounds.certificate import constant_bound, least_objective, primal_bound
from svmcheck.bounds.enclosure import Enclosure
from svmcheck.diagnosis import Diagnosis
from svmcheck.explain import objections
from svmcheck.explain.conditions import is_weighted
from svmcheck.explain.distance import sampled_rows
from svmcheck.explain.findings import findings_of, has_function, measured, unmeasured
from svmcheck.explain.objections import Testimony
from svmcheck.explain.summary import NOT_THE_SOLUTION, Words, words_for
from svmcheck.judge.decision import Decision
from svmcheck.judge.residual import SEVERITY, Verdict, worst_rows
from svmcheck.model.arrays import Rows, read_only
from svmcheck.model.kernel import settings_of
from svmcheck.model.solution import Solution, has_coefficients, not_finite, samples_of
from svmcheck.records.audit import AuditRecord, Finding, ProblemSummary, SupportVectors
from svmcheck.wording import count, number

AnyRecord = TypeVar("AnyRecord", bound=AuditRecord)

_AS_BOOL: dict[Verdict, bool | None] = {"pass": True, "fail": False, "inconclusive": None}
_ASSUMED = "This model does not solve the problem that was assumed, but that may be the wrong one."


@dataclass(frozen=True, eq=False, kw_only=True)
class Context:
    """What is known besides the decision.

    Attributes:
        solution: What was judged, settled.
        found: Why it did not pass, as far as the diagnosis or the reader knows.
        rows, n: The rows that the problem has of the user's X, and how many that has in all.
        lost_in: As in `objections.of_outputs`.
        more: Findings that bear on no verdict.
        advise: Words the remedy for a cause, where the model's library is known.
    """

    solution: Solution | None = None
    found: Diagnosis | None = None
    rows: Rows | None = None
    n: int = 0
    testimony: Testimony = field(default_factory=Testimony)
    lost_in: str | None = None
    more: tuple[Finding, ...] = ()
    advise: Callable[[str], str] | None = None


@np.errstate(all="ignore")
def record_of(decision: Decision, context: Context) -> AuditRecord:
    form = decision.form
    numbers = form.origin if context.rows is None else context.rows[form.origin]
    figures = _figures(decision, context, numbers)
    raised = objections.of_samples(decision, context.found)
    raised |= objections.of_outputs(decision, context.lost_in)
    raised |= objections.of_testimony(decision, context.testimony)
    words, findings = _own_words(decision, context, figures.get("objective"), numbers)
    findings = [*findings_of(decision, numbers), *findings]
    if decision.overruled is not None and decision.overruled.verdict == "fail":
        words = Words(_ASSUMED, context.found)
        findings = [
            replace(f, status="inconclusive") if f.status == "fail" else f for f in findings
        ]
    if decision.reason in raised:
        words = raised[decision.reason].words
    elif context.advise is not None and (found := words.found) is not None:
        words = words._replace(found=found._replace(remedy=context.advise(found.cause)))
    findings += sorted((item.finding for item in raised.values()), key=_severity)
    return AuditRecord(
        verdict=decision.verdict,
        theorem=decision.theorem,
        **said(words),
        classifier_optimal=_classifier_optimal(decision),
        multipliers_valid=_multipliers_valid(decision, context.solution),
        tol=decision.tol,
        findings=_in_rows([*findings, *context.more], numbers),
        notes=tuple(_notes(decision, context.solution)),
        problem=summarised(form),
        **figures,
    )


def said(words: Words) -> dict[str, Any]:
    """The attributes of a record that say its verdict."""
    return {
        "cause": words.found and words.found.cause,
        "summary": words.summary,
        "headline": words.headline,
        "diagnosis": words.diagnosis,
        "remedy": words.found and words.found.remedy,
    }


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
        weighted=is_weighted(form),
        kind=problem.kind,
        epsilon=problem.epsilon,
        nu=problem.nu,
    )


def _own_words(
    decision: Decision, context: Context, objective: float | None, numbers: Rows
) -> tuple[Words, list[Finding]]:
    """With the findings of the reasons that leave no function to measure."""
    if decision.reason == "wrong_data":
        words = Words("", context.found)
        return words, [unmeasured("support-vectors", "inconclusive", str(words.diagnosis))]
    if decision.reason == "kernel":
        words = Words(f"{NOT_THE_SOLUTION}.", context.found)
        return words, [unmeasured("stationarity", "fail", str(words.diagnosis))]
    if context.solution is not None and (broken := not_finite(context.solution)):
        part, fact = broken[0], f"{broken[0]} holds NaN or an infinite value."
        claim = "dual-feasibility" if part == "alpha" else "primal-feasibility"
        found = Diagnosis("unexplained", "", "Look for an overflow or a 0/0 in the solver.")
        finding = Finding(claim, "fail", None, decision.tol, worst_rows(broken[1]), fact)
        return Words(f"This is not a solution: {fact}", found), [finding]
    words = words_for(decision, context.found, objective, numbers)
    if (coefficients := decision.coefficients) is not None:
        standing = "pass" if coefficients.verdict == "pass" else "are not shown to be wrong"
        fact = objections.scores_differ(decision.residuals["scores"])
        words = words._replace(
            headline=f"{words.headline} Its coefficients {standing}, but {fact}."
        )
    if (labels := decision.residuals.get("labels_alone")) is not None:
        some = "No" if labels.status == "fail" else "It is not ruled out that a"
        fact = f"{some} function near the optimum gives these labels."
        return words, [measured("stationarity", labels, fact)]
    if decision.own_reason == "nu_too_large":
        fact = (
            "Each class must supply a share of ν/2 of the total weight, and the smaller one cannot."
        )
        return words, [unmeasured("nu-property", "fail", fact)]
    if decision.own_reason == "no_optimum" and decision.forward is None:
        return words, [unmeasured("distance", "inconclusive", "The optimum could not be computed.")]
    return words, []


def _figures(decision: Decision, context: Context, numbers: Rows) -> dict[str, Any]:
    form, candidate, best = decision.form, decision.candidate, decision.certificate
    figures: dict[str, Any] = {"objective_bounds": _bounds(decision)}
    if (kkt := (decision.coefficients or decision).kkt) is not None:
        bounded = (kkt.cleaned > 0) & (kkt.cleaned >= form.upper)
        kinds = ((kkt.cleaned > 0) & ~bounded, bounded)
        rows = (read_only(np.flatnonzero(np.bincount(numbers[kind]))) for kind in kinds)
        figures["support_vectors"] = SupportVectors(*rows)
    if candidate is None:
        scores, labels = samples_of(context.solution) if context.solution else (None, None)
        if (
            (shown := scores or labels) is not None
            and form.classifies
            and decision.reason != "not_finite"
        ):
            figures["training_accuracy"] = float(
                np.mean((shown.training * form.y > 0)[form.active])
            )
        return figures
    objective, norm2 = _objective(candidate), candidate.scores.nominal_norm2
    slack = np.maximum(candidate.shortfall, 0)
    if context.rows is not None or form.mirrored:
        slack = np.bincount(numbers, slack, context.n).astype(float)
    figures |= {"objective": objective, "b": candidate.f.b, "slack": read_only(slack)}
    if form.classifies:
        unbounded = math.inf if form.spectrum.psd else None
        figures["margin"] = 1 / math.sqrt(norm2) if norm2 > 0 else unbounded
        figures["training_accuracy"] = float(np.mean(candidate.margins[form.taking_part] > 0))
    if decision.kkt is not None:
        figures["kkt_violation"] = decision.kkt.slackness.value
    if best is not None:
        enclosure = Enclosure(best)
        figures["b_bounds"] = enclosure.intercepts
        figures["w_error_bound"] = enclosure.w_error(candidate) + candidate.witness_rounding
    if best is not None and decision.backward is not None and abs(objective) > 0:
        low = decision.backward.certificate.bounds.low
        figures["duality_gap"] = math.copysign(1, objective) - low / abs(objective)
    return figures


def _objective(candidate: Candidate) -> float:
    """That of a ν form is at the best b and ε or ρ, and for ν-SVC at C = 1."""
    form = candidate.form
    if form.mass:
        scale = form.problem.C if form.classifies else 1.0
        return primal_bound(candidate).value / scale / scale
    return candidate.objective.regulariser() if form.hard else candidate.objective()


def _bounds(decision: Decision) -> Interval:
    form = decision.form
    if decision.certificate is not None:
        return decision.certificate.bounds
    if decision.overlap is not None:
        return Interval(math.inf, math.inf)
    if decision.reason in ("wrong_data", "nu_too_large", "kernel") or not form.spectrum.psd:
        return WHOLE_LINE
    return Interval(least_objective(form), constant_bound(form))


def _classifier_optimal(decision: Decision) -> bool | None:
    if decision.reason in ("multipliers", "nu"):
        return None if decision.forward is None else _AS_BOOL[decision.forward.verdict]
    return None if decision.reason == "scores" else _AS_BOOL[decision.verdict]


def _multipliers_valid(decision: Decision, solution: Solution | None) -> bool | None:
    decision = decision.coefficients or decision
    if solution is not None and (broken := not_finite(solution)):
        return False if broken[0] == "alpha" else None
    if decision.kkt is None or decision.reason == "assumed":
        return None
    if decision.own_reason in ("multipliers", "nu", "inseparable"):
        return decision.alpha_alone is not None
    return True if decision.kkt.verdict == decision.own_verdict == "pass" else None


def _notes(decision: Decision, solution: Solution | None) -> Iterable[str]:
    form, candidate, forward = decision.form, decision.candidate, decision.forward
    if solution is None:
        return
    yield from solution._notes
    scores = decision.residuals.get("scores")
    if forward is not None and forward.samples is not None:
        fits = "with those scores" if has_function(decision) else "that fits those scores best"
        figures = f" Its w, b and objective are those of a function {fits}."
        figures *= candidate is not None
        yield f"The model was judged by its scores on {sampled_rows(forward.samples)}.{figures}"
    elif scores and scores.status != "pass" and decision.reason != "scores":
        yield f"{objections.scores_differ(scores).capitalize()}."
    if candidate is None:
        return
    if solution.b is None and has_coefficients(solution) and form.problem.intercept != "none":
        b = number(candidate.f.b, 6)
        yield f"No b was given, so the model was judged with the best one for it, {b}."
    if form.spectrum.status == "assumed":
        yield (
            "The kernel is assumed positive semi-definite, as you stated: only "
            f"{count(form.spectrum.rows_examined, 'row')} were examined. The verdict and the "
            "bounds rest on that."
        )
    if decision.by_distance and decision.kkt is not None and decision.kkt.verdict != "pass":
        yield "Float64 is too coarse for these multipliers, so only w and the scores were judged."
    if form.mass:
        name, value = ("C", form.problem.C) if form.classifies else ("ε", form.problem.epsilon)
        yield amounts_to(name, value or 0.0)


def amounts_to(name: str, value: float) -> str:
    return f"This ν model amounts to one with {name} = {number(value, 6)}."


def _severity(finding: Finding) -> int:
    return SEVERITY.index(finding.status)


def _in_rows(findings: list[Finding], numbers: Rows) -> tuple[Finding, ...]:
    """The last of each claim, with the user's row numbers."""
    return tuple(
        replace(
            finding, worst_rows=tuple(dict.fromkeys(int(numbers[k]) for k in finding.worst_rows))
        )
        for finding in {finding.claim: finding for finding in findings}.values()
    )


def with_remedy(record: AnyRecord, remedy: str) -> AnyRecord:
    summary = " ".join(filter(None, [record.headline, record.diagnosis, remedy]))
    return replace(record, summary=summary, remedy=remedy)
