"""One finding for each claim, in words."""

import math
from dataclasses import replace

import numpy as np

from svmcheck.arithmetic.spectrum import Spectrum
from svmcheck.bounds.candidate import Candidate
from svmcheck.bounds.certificate import Certificate, primal_bound
from svmcheck.diagnosis.misses import outside_box
from svmcheck.explain.distance import deciding, on_w
from svmcheck.judge.decision import Decision
from svmcheck.judge.forward import Forward
from svmcheck.judge.kkt import KKT
from svmcheck.judge.residual import Residual, residual
from svmcheck.model.arrays import Rows
from svmcheck.records.audit import Finding, Status
from svmcheck.tolerances import ABSOLUTE_STOP, GAP_PER_TOL
from svmcheck.wording import at_most, count, number, percent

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


_NEAR_MISS = 3
_GROSS_MISS = 1000


def findings_of(decision: Decision, numbers: Rows) -> list[Finding]:
    """On the function itself. `numbers` has the user's row for each row of the form.

    A later finding replaces an earlier one of its claim.
    """
    kkt, forward = decision.kkt, decision.forward
    found = [unmeasured(claim, "not_applicable", _absence(decision)) for claim in CLAIMS]
    if decision.reason not in ("not_finite", "wrong_data", "kernel"):
        found.append(_psd(decision.form.spectrum))
    if kkt is not None:
        found += _of_multipliers(decision, kkt, numbers)
    if forward is not None and decision.by_distance:
        if has_function(decision) and (kkt is None or kkt.verdict != "pass"):
            found += _of_function(decision, forward)
        found.append(_distance(forward))
    if decision.form.problem.nu is not None and decision.candidate is not None:
        found.append(_nu_property(decision, decision.candidate))
    if decision.overlap is not None:
        sentence = "No function meets the hard margin: the classes provably overlap."
        found.append(replace(_last(found, "primal-feasibility"), status="fail", sentence=sentence))
    return found


def has_function(decision: Decision) -> bool:
    """Not if the model shows only scores, and no function of the problem's kind has them."""
    misfit = 0.0 if decision.forward is None else decision.forward.misfit
    return decision.candidate is not None and not misfit > decision.tol


def unmeasured(claim: str, status: Status, sentence: str) -> Finding:
    return Finding(claim, status, None, None, (), sentence)


def grade(residual: Residual) -> str:
    """In words: 1.2 times the tolerance and 1e7 times must not read alike."""
    ratio = residual.value / residual.tolerance
    if not math.isfinite(ratio):
        return "a gross miss, beyond any tolerance"
    size = "near" if ratio < _NEAR_MISS else "clear" if ratio < _GROSS_MISS else "gross"
    return f"a {size} miss, {number(ratio, 2 if ratio >= 2 else 3)} times the tolerance"


def measured(claim: str, found: Residual, sentence: str) -> Finding:
    return Finding(claim, found.status, found.value, found.tolerance, found.rows, sentence)


def _finding(claim: str, found: Residual, fact: str, *, graded: bool = True) -> Finding:
    if found.status == "fail" and graded:
        fact += f": {grade(found)}"
    if found.status == "inconclusive":
        fact += ". The error bounds leave open whether that is near enough"
    return measured(claim, found, f"{fact}.")


def _remark(claim: str, decision: Decision, found: Residual, fact: str) -> Finding:
    """A measurement that decides nothing. Where it is large, it fails only beside a failure."""
    if found.status == "pass" or (found.status == "fail" and decision.own_verdict == "fail"):
        return _finding(claim, found, fact)
    sentence = f"{fact}. The verdict does not rest on that."
    return replace(measured(claim, found, sentence), status="not_applicable")


def _last(findings: list[Finding], claim: str) -> Finding:
    return next(finding for finding in reversed(findings) if finding.claim == claim)


def _absence(decision: Decision) -> str:
    """Why a claim was not measured."""
    if decision.coefficients is not None:
        return "The model's scores were judged in place of its coefficients."
    by_reason = {
        "not_finite": "The solution is not finite.",
        "wrong_data": "It needs the training data.",
        "kernel": "It needs a function of the stated kernel.",
        "nu_too_large": "The problem has no solution.",
        "inseparable": "The problem has no solution.",
        "labels_alone": "Labels show neither the scale of f, nor the margins or the multipliers.",
    }
    if decision.own_reason in by_reason:
        return by_reason[decision.own_reason]
    if decision.kkt is not None or not decision.form.spectrum.psd:
        return "There is no proven optimum to compare with."
    if decision.candidate is None or decision.candidate.alpha is None:
        return "It needs multipliers, and none were given."
    return "The model was judged by its function, and not by its multipliers."


def _of_multipliers(decision: Decision, kkt: KKT, numbers: Rows) -> list[Finding]:
    rebuilt = (
        f"Rebuilding w from the rows that the margins mark as support vectors changes α by "
        f"{percent(kkt.movement.change)} and f by up to {number(kkt.movement.distance, 2)}"
    )
    found = [
        _finding("primal-feasibility", kkt.primal, _primal_feasibility(kkt.candidate)),
        _finding("dual-feasibility", kkt.dual, _dual_feasibility(kkt)),
        _stationarity(kkt),
        _finding("complementary-slackness", kkt.slackness, _slackness(kkt, numbers)),
        # Snapping α to a bound magnifies a miss by C, so its size is no grade.
        _finding("support-vectors", kkt.rebuilt, rebuilt, graded=False),
        _finding("intercept-recovery", kkt.intercept, _intercept(kkt.candidate, kkt.band)),
    ]
    if decision.backward is not None and decision.certificate is not None:
        own = decision.backward.certificate
        gap = 0.0 if own.is_zero else own.gap_to(own.primal)
        fact = f"The dual value is {percent(gap)} below the primal{_stretched(kkt.candidate)}"
        gaps = residual(gap, gap, gap, GAP_PER_TOL * kkt.tol)
        found.append(_remark("strong-duality", decision, gaps, fact))
    return found


def _of_function(decision: Decision, forward: Forward) -> list[Finding]:
    """The claims that need no multipliers. Of these only the clause on w bears on the verdict."""
    candidate = decision.candidate
    assert candidate is not None
    band, r = math.sqrt(decision.tol) * candidate.unit, candidate.shortfall
    broken, shift = float(r.max()) * candidate.form.hard, abs(candidate.intercept_shift)
    margins = residual(max(broken, 0.0), broken, broken, band, r * candidate.form.hard)
    intercept = residual(shift, shift, shift, band)
    found = [
        _remark("primal-feasibility", decision, margins, _primal_feasibility(candidate)),
        _remark("intercept-recovery", decision, intercept, _intercept(candidate, band)),
        _excess(decision, candidate, forward.certificate),
    ]
    if (turn := on_w(forward)) is not None:
        found.append(_finding("stationarity", turn.residual, turn.fact))
    return found


def _excess(decision: Decision, candidate: Candidate, best: Certificate) -> Finding:
    if best.rough and best.low > 0:
        share = max(candidate.objective() / best.low - 1, 0.0)
        if share <= decision.tol:
            fact = f"The objective is at most {at_most(100 * share)}% above the optimum"
            found = residual(share, share, share, decision.tol)
            return _remark("strong-duality", decision, found, fact)
    above = 0.0 if best.is_zero else max(primal_bound(candidate).value - best.high, 0.0)
    share = above / best.size.high if best.size.high else 0.0
    fact = f"The objective is {percent(share)} above the optimum{_stretched(candidate)}"
    if not share < math.inf:
        fact = "No stretch of f makes its objective finite"
    return _remark("strong-duality", decision, residual(share, share, share, decision.tol), fact)


def _distance(forward: Forward) -> Finding:
    """The forward theorem, by the clause that decides it."""
    if math.isnan(forward.clauses[0].value):
        return unmeasured("distance", "inconclusive", "The optimum could not be enclosed.")
    found, fact = deciding(forward)
    fact = fact if fact.startswith("w ") else fact[0].upper() + fact[1:]
    if found.status != "inconclusive" or not forward.between:
        return _finding("distance", found, fact)
    return measured("distance", found, f"{fact}. That is too far to pass, but does not fail.")


def _nu_property(decision: Decision, candidate: Candidate) -> Finding:
    """At an optimum, the share of margin errors ≤ ν ≤ the share of support vectors."""
    form, kkt, nu, tol = candidate.form, decision.kkt, candidate.form.problem.nu or 1, decision.tol
    whole, closed = float(form.cost[: len(form.problem.y)].sum()), form.problem.epsilon == 0
    band = (math.sqrt(tol) if kkt is None else tol) * candidate.unit
    band = max(band, ABSOLUTE_STOP * (not form.classifies))
    supports = candidate.shortfall >= -band if kkt is None else kkt.cleaned > 0
    errors, support = (
        form.cost[rows].sum() / whole for rows in (candidate.shortfall > band, supports)
    )
    miss = max(errors / nu - 1, 0.0 if closed else 1 - support / nu, 0.0)
    fact = (
        f"ν = {number(nu)} must lie between the share of margin errors, {percent(errors, 3)}, and "
        f"that of support vectors, {percent(min(support, 1), 3)}"
    )
    if kkt is not None:
        total = float(np.abs(np.asarray(candidate.alpha)).sum()) / whole
        fact += f", and must {'be at least' if closed else 'equal'} Σα/ΣC, {number(total)}"
        miss = max(miss, total / nu - 1, 0.0 if closed else 1 - total / nu)
    return _remark("nu-property", decision, residual(miss, miss, miss, tol), fact)


def _stretched(candidate: Candidate) -> str:
    return ", once f is stretched a little" * (
        candidate.form.classifies and not candidate.form.mass
    )


def _primal_feasibility(candidate: Candidate) -> str:
    if candidate.form.hard:
        least = float(candidate.margins[candidate.form.active].min())
        return f"The hard margin needs y·f(x) ≥ 1, and the least is {number(least, 6)}"
    total = float(np.maximum(candidate.shortfall, 0).sum())
    return f"Every margin constraint holds with its slack, {number(total)} in all"


def _dual_feasibility(kkt: KKT) -> str:
    form, alpha = kkt.candidate.form, np.asarray(kkt.candidate.alpha)
    box = "0 ≤ α ≤ C" if form.boxed else "α ≥ 0"
    outside = outside_box(form, alpha)
    fact = f"{box} holds"
    if outside.any():
        rows = count(int(np.count_nonzero(outside)), "row")
        fact = f"{box} is missed on {rows}, by up to {number(float(outside.max()), 2)}"
    if form.total:
        return f"{fact}, and Σα is {number(float(alpha.sum()), 6)}, for {number(form.total, 6)}"
    balance = "Σ(α − α*)" if form.mirrored else "Σαy"
    return fact + f", and {balance} is {number(kkt.candidate.imbalance, 2)}" * form.free


def _stationarity(kkt: KKT) -> Finding:
    terms = "Σ(α − α*)" if kkt.candidate.form.mirrored else "Σαy"
    if kkt.stationarity is None:
        return unmeasured(
            "stationarity", "not_applicable", f"No w was given, so it is {terms}φ(x) by definition."
        )
    apart, _, norm = kkt.w_mismatch
    fact = f"w is {number(apart, 2)} from {terms}x, whose length is {number(norm)}"
    return _finding("stationarity", kkt.stationarity, fact)


def _slackness(kkt: KKT, numbers: Rows) -> str:
    if kkt.slackness.status == "pass" or not kkt.slackness.rows:
        return f"Every margin is within {number(kkt.slackness.value, 2)} of what its α demands"
    row, candidate = kkt.slackness.rows[0], kkt.candidate
    alpha, margin = float(kkt.cleaned[row]), float(candidate.margins[row])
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
        f"Row {numbers[row]} has α = {number(alpha)}, which demands a {measure} of {relation}"
        f"{number(demanded)}, but its {measure} is {number(margin, 4)}"
    )


def _intercept(candidate: Candidate, band: float) -> str:
    form, b = candidate.form, candidate.f.b
    best = number(b + candidate.intercept_shift, 6)
    if form.problem.intercept == "none":
        return f"b is {number(b, 6)}, and the problem fixes it at 0"
    if not form.free and candidate.alpha is not None:
        return f"b is {number(b, 6)}, and the multipliers give {best}"
    low, high = (b + shift for shift in candidate.best_shifts)
    if high - low > band:
        return (
            f"b is {number(b, 6)}, and any b from {number(low, 6)} to {number(high, 6)} suits "
            "this w"
        )
    return f"b is {number(b, 6)}, and the best for this w is {best}"


def _psd(spectrum: Spectrum) -> Finding:
    if not spectrum.rows_examined:
        return Finding(
            "psd", "pass", 0.0, 0.0, (), "M is positive semi-definite for this kernel, by theorem."
        )
    figures = spectrum.negativity, spectrum.rounding, spectrum.rows
    if spectrum.status == "indefinite":
        smallest = number(spectrum.smallest)
        sentence = f"M has an eigenvalue of {smallest} or less, so the problem is not convex."
        return Finding("psd", "fail", *figures, sentence)
    if not spectrum.psd:
        fact, remedy = spectrum.objection
        return Finding("psd", "inconclusive", *figures, f"T{fact[1:]}. {remedy}")
    lifted = f", once its diagonal is raised by {number(spectrum.lift, 2)} of itself"
    sentence = f"M is proven positive semi-definite{lifted * bool(spectrum.lift)}."
    if spectrum.status == "assumed":
        sentence = f"Assumed: it holds on a sample of {count(spectrum.rows_examined, 'row')}."
    return Finding("psd", "pass", *figures, sentence)
