"""One finding for each claim, in words."""

from dataclasses import replace

import numpy as np

from svmcheck.arithmetic.spectrum import Spectrum
from svmcheck.auditing.result import Finding, Status
from svmcheck.diagnosis.misses import outside_box
from svmcheck.explain.grading import grade
from svmcheck.judge.classifier import Classifier
from svmcheck.judge.kkt import Multipliers
from svmcheck.judge.residual import Residual
from svmcheck.judge.verdict import Judgement
from svmcheck.wording import count, number, percent

CLAIMS = (
    "primal-feasibility",
    "dual-feasibility",
    "stationarity",
    "complementary-slackness",
    "support-vectors",
    "intercept-recovery",
    "strong-duality",
    "psd",
)


def findings_of(judgement: Judgement) -> tuple[Finding, ...]:
    spectrum = judgement.candidate.form.spectrum
    found = [_psd(spectrum)]
    if judgement.multipliers is not None:
        found += _of_multipliers(judgement, judgement.multipliers)
    if judgement.classifier is not None and judgement.judged_by_w:
        found += _of_classifier(judgement.classifier)
    if judgement.reason == "inseparable":
        found.append(_inseparable(judgement))
    if judgement.reason == "absolute_stop":
        found = [replace(f, status="inconclusive") if f.status == "fail" else f for f in found]
    by_claim = {finding.claim: finding for finding in found}  # a later one replaces an earlier
    absent = (
        "No multipliers were given."
        if spectrum.psd
        else "There is no proven optimum to compare with."
    )
    return tuple(
        by_claim.get(claim) or unmeasured(claim, "not_applicable", absent) for claim in CLAIMS
    )


def unmeasured(claim: str, status: Status, sentence: str) -> Finding:
    return Finding(claim, status, None, None, (), sentence)


def _finding(claim: str, residual: Residual, fact: str, *, graded: bool = True) -> Finding:
    ending = {
        "pass": ".",
        "fail": f": {grade(residual)}." if graded else ".",
        "inconclusive": ". That does not decide it.",
    }[residual.status]
    return Finding(
        claim, residual.status, residual.value, residual.tolerance, residual.rows, fact + ending
    )


def _of_multipliers(judgement: Judgement, rule: Multipliers) -> list[Finding]:
    backward = rule.backward
    rebuilt = (
        f"Rebuilding w from the rows that the margins mark as support vectors changes α by "
        f"{percent(backward.change)} and f by up to {number(backward.movement, 2)}"
    )
    found = [
        _primal_feasibility(rule),
        _finding("dual-feasibility", rule.dual, _dual_feasibility(rule)),
        _stationarity(rule),
        _finding("complementary-slackness", rule.slackness, _slackness(rule)),
        # Snapping α to a bound magnifies a miss by C, so its size is no grade.
        _finding("support-vectors", rule.rebuilt, rebuilt, graded=False),
        _finding("intercept-recovery", rule.intercept, _intercept(rule)),
    ]
    if (gap := judgement.gap) is not None:
        fact = f"The dual value is {percent(gap.value)} below the primal{_stretched(rule)}"
        found.append(_finding("strong-duality", gap, fact))
    return found


def _of_classifier(rule: Classifier) -> list[Finding]:
    b = number(rule.candidate.f.b)
    if rule.candidate.form.problem.intercept == "none":
        intercept = f"b is {b}, and the problem fixes it at 0"
    else:
        intercept = f"Moving b from {b} by more than tol could save {percent(rule.intercept.value)}"
    distance = f"w is up to {percent(rule.distance.value)} of its length from the optimal Σαyx"
    if not rule.candidate.form.classifies:
        distance = (
            f"w, or f on the rows, is up to {percent(rule.distance.value)} from the optimal one"
        )
    excess = f"The objective is {percent(rule.excess.value)} above the optimum{_stretched(rule)}"
    if rule.excess.value == np.inf:
        excess = "No small stretch of f makes its objective finite"
    if rule.distance.value == np.inf:
        distance = "w cannot be shown to be near the optimal Σαyx"
    if rule.distance.status == "inconclusive" and rule.agreement.reordered:
        distance += ", but it ranks the rows quite differently"
    if rule.distance.status == "inconclusive" and rule.agreement.displaced:
        distance += ", but its predictions are all shifted"
    if rule.loose_intercept and rule.intercept.status == "inconclusive":
        intercept = f"b is {b}, far from the best for this w, though the objective hardly shows it"
    if rule.constant == "pass":
        distance = excess = (
            "The optimum is as good as constant, and f is within tol of that constant"
        )
    return [
        _primal_feasibility(rule),
        _finding("stationarity", rule.distance, distance),
        _finding("intercept-recovery", rule.intercept, intercept),
        _finding("strong-duality", rule.excess, excess),
    ]


def _stretched(rule: Multipliers | Classifier) -> str:
    return ", once f is stretched by up to tol" * rule.candidate.form.classifies


def _primal_feasibility(rule: Multipliers | Classifier) -> Finding:
    candidate = rule.candidate
    if candidate.form.hard:
        least = float(candidate.margins[candidate.form.active].min())
        fact = f"The hard margin needs y·f(x) ≥ 1, and the least is {number(least, 6)}"
    else:
        total = float(np.maximum(candidate.shortfall, 0).sum())
        fact = f"Every margin constraint holds with its slack, {number(total)} in all"
    return _finding("primal-feasibility", rule.primal, fact)


def _inseparable(judgement: Judgement) -> Finding:
    rule = judgement.multipliers or judgement.classifier
    sentence = "No function meets the hard margin: the classes provably overlap."
    if rule is None:
        return unmeasured("primal-feasibility", "fail", sentence)
    primal = rule.primal
    figures = primal.value, primal.tolerance, primal.rows
    return Finding("primal-feasibility", "fail", *figures, sentence)


def _dual_feasibility(rule: Multipliers) -> str:
    form, alpha = rule.candidate.form, np.asarray(rule.candidate.alpha)
    box = "0 ≤ α ≤ C" if form.boxed else "α ≥ 0"
    outside = outside_box(form, alpha)
    fact = f"{box} holds"
    if outside.any():
        rows = count(int(np.count_nonzero(outside)), "row")
        fact = f"{box} is missed on {rows}, by up to {number(float(outside.max()), 2)}"
    if form.total:
        return f"{fact}, and Σα is {number(float(alpha.sum()), 6)}, for {number(form.total, 6)}"
    return fact + f", and Σαy is {number(rule.candidate.imbalance, 2)}" * form.free


def _stationarity(rule: Multipliers) -> Finding:
    if rule.stationarity is None:
        return unmeasured(
            "stationarity", "not_applicable", "No w was given, so it is Σαyφ(x) by definition."
        )
    apart, _, norm = rule.w_mismatch
    fact = f"w is {number(apart, 2)} from Σαyx, whose length is {number(norm)}"
    return _finding("stationarity", rule.stationarity, fact)


def _slackness(rule: Multipliers) -> str:
    if rule.slackness.status == "pass" or not rule.slackness.rows:
        return f"Every margin is within {number(rule.slackness.value, 2)} of what its α demands"
    row, candidate = rule.slackness.rows[0], rule.candidate
    alpha, margin = float(rule.cleaned[row]), float(candidate.margins[row])
    demanded = float(candidate.form.target[row] - candidate.form.ridge[row] * alpha)
    relation = (
        "at least " if alpha == 0 else "at most " if alpha == candidate.form.upper[row] else ""
    )
    form, measure = candidate.form, "margin" if candidate.form.classifies else "score"
    if form.mirrored:  # in terms of the residual y − f, on this row's side of the tube
        side, epsilon = float(form.y[row]), form.problem.epsilon or 0.0
        relation = relation and ("at most " if (alpha == 0) == (side > 0) else "at least ")
        alpha, demanded = side * alpha, side * (epsilon + float(form.ridge[row]) * alpha)
        measure, margin = "residual", side * (float(candidate.shortfall[row]) + epsilon)
    return (
        f"Row {row} has α = {number(alpha)}, which demands a {measure} of {relation}"
        f"{number(demanded)}, but its {measure} is {number(margin, 4)}"
    )


def _intercept(rule: Multipliers) -> str:
    candidate, form = rule.candidate, rule.candidate.form
    b = candidate.f.b
    if not form.free:
        source = "the multipliers give" if form.bias else "the problem fixes it at"
        return f"b is {number(b, 6)}, and {source} {number(b + rule.intercept_shift, 6)}"
    low, high = (b + shift for shift in rule.best_shifts)
    best = f"the best for this w is {number(b + rule.intercept_shift, 6)}"
    if high - low > rule.band:
        best = f"any b from {number(low, 6)} to {number(high, 6)} suits this w"
    return f"b is {number(b, 6)}, and {best}"


def _psd(spectrum: Spectrum) -> Finding:
    if not spectrum.rows_examined:
        return Finding(
            "psd", "pass", 0.0, 0.0, (), "M is positive semi-definite for this kernel, by theorem."
        )
    measured = spectrum.negativity, spectrum.rounding, spectrum.rows
    if spectrum.status == "indefinite":
        smallest = number(spectrum.smallest)
        sentence = f"M has an eigenvalue of {smallest} or less, so the problem is not convex."
        return Finding("psd", "fail", *measured, sentence)
    if not spectrum.psd:
        fact, remedy = spectrum.objection
        return Finding("psd", "inconclusive", *measured, f"T{fact[1:]}. {remedy}")
    lifted = f", once its diagonal is raised by {number(spectrum.lift, 2)} of itself"
    sentence = f"M is proven positive semi-definite{lifted * bool(spectrum.lift)}."
    if spectrum.status == "assumed":
        sentence = f"Assumed: it holds on a sample of {count(spectrum.rows_examined, 'row')}."
    return Finding("psd", "pass", *measured, sentence)
