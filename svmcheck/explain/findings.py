"""One finding for each claim, in words."""

import math
from dataclasses import replace

import numpy as np

from svmcheck.arithmetic.spectrum import Spectrum
from svmcheck.bounds.candidate import Candidate
from svmcheck.bounds.certificate import Certificate, primal_bound
from svmcheck.diagnosis.misses import outside_box
from svmcheck.explain.conditions import (
    cost_name,
    is_weighted,
    misplaced,
    support_rule,
    supporting_rows,
)
from svmcheck.explain.distance import deciding, on_w
from svmcheck.judge.decision import Decision
from svmcheck.judge.forward import Forward
from svmcheck.judge.kkt import KKT
from svmcheck.judge.residual import Residual, residual
from svmcheck.model.arrays import Rows
from svmcheck.records.audit import Finding, Status
from svmcheck.tolerances import ABSOLUTE_STOP, GAP_PER_TOL
from svmcheck.wording import at_least, at_most, capitalised, count, multiple, number, percent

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
        fact += ". That could be neither proven near enough, nor proven too far"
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
    found = [
        _finding("primal-feasibility", kkt.primal, _primal_feasibility(kkt.candidate)),
        _finding("dual-feasibility", kkt.dual, _dual_feasibility(kkt)),
        _stationarity(kkt),
        _finding("complementary-slackness", kkt.slackness, _slackness(kkt, numbers)),
        # Snapping α to a bound magnifies a miss by C, so its size is no grade.
        _finding("support-vectors", kkt.rebuilt, _rebuilt(kkt), graded=False),
        _finding("intercept-recovery", kkt.intercept, _intercept(kkt.candidate, kkt.band)),
    ]
    if decision.backward is not None and decision.certificate is not None:
        own = decision.backward.certificate
        gap = 0.0 if own.is_zero else own.gap_to(own.primal)
        gaps = residual(gap, gap, gap, GAP_PER_TOL * kkt.tol)
        fact = (
            "At the optimum the dual objective equals the primal. Here it is "
            f"{_stretched(kkt.candidate, gaps, 'lower')}"
        )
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
        found.append(_finding("stationarity", turn.residual, capitalised(turn.fact)))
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
    found = residual(share, share, share, decision.tol)
    fact = f"The objective is {_stretched(candidate, found, 'above the optimum')}"
    if not share < math.inf:
        fact = "The objective is not finite, even if f is scaled up"
    return _remark("strong-duality", decision, found, fact)


def _distance(forward: Forward) -> Finding:
    """The forward theorem, by the clause that decides it."""
    if math.isnan(forward.clauses[0].value):
        return unmeasured("distance", "inconclusive", "The optimum could not be computed.")
    found, fact = deciding(forward)
    fact = capitalised(fact)
    if found.status != "inconclusive" or not forward.between:
        return _finding("distance", found, fact)
    return measured("distance", found, f"{fact}. That is too much to pass, and too little to fail.")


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
        mean = "Σα/Σ(C·weight)" if is_weighted(form) else "the mean of α/C"
        fact += f", and must {'be at least' if closed else 'equal'} {mean}, {number(total)}"
        miss = max(miss, total / nu - 1, 0.0 if closed else 1 - total / nu)
    return _remark("nu-property", decision, residual(miss, miss, miss, tol), fact)


def _stretched(candidate: Candidate, gap: Residual, direction: str) -> str:
    """The primal is taken after small changes to f, which can only lower a soft margin's."""
    form, size = candidate.form, f"{percent(gap.value)} {direction}"
    if gap.status == "fail" and not form.hard:
        return f"at least {at_least(100 * gap.value)}% {direction}"
    return f"{size}, after fine-tuning b" + " and the scale of f" * (
        form.classifies and not form.mass
    )


def _rebuilt(kkt: KKT) -> str:
    form, moved = kkt.candidate.form, kkt.movement
    if kkt.rebuilt.status == "pass":
        rows = f"the rows {supporting_rows(form)} alone"
        return f"The scores can be rebuilt from {rows}, to within {at_most(kkt.band)}"
    if moved.change == math.inf:
        return f"{support_rule(form)}, but every α is 0"
    fact = f"changes α by {multiple(moved.change)} its total"
    if not moved.change > kkt.tol:
        fact = f"moves a score by {number(moved.distance, 2)}"
    return f"{support_rule(form)}. Correcting the multipliers so that this holds {fact}"


def _primal_feasibility(candidate: Candidate) -> str:
    if candidate.form.hard:
        least = float(candidate.margins[candidate.form.active].min())
        return f"A hard margin needs y·f(x) ≥ 1 on every row, and the least is {number(least, 6)}"
    total = float(np.maximum(candidate.shortfall, 0).sum())
    return (
        f"Any row may miss its constraint at a cost. The misses (slacks) add up to {number(total)}"
    )


def _dual_feasibility(kkt: KKT) -> str:
    form, alpha = kkt.candidate.form, np.asarray(kkt.candidate.alpha)
    box = f"0 ≤ α ≤ {cost_name(form)}" if form.boxed else "α ≥ 0"
    outside = outside_box(form, alpha)
    fact = f"Every multiplier has {box}"
    if outside.any():
        rows, most = count(int(np.count_nonzero(outside)), "row"), number(float(outside.max()), 2)
        fact = f"The multipliers must have {box}, which is missed on {rows}, by up to {most}"
    if form.total:
        total = number(float(alpha.sum()), 6)
        return f"{fact}, and Σα, which must be {number(form.total, 6)}, is {total}"
    balance, found = "Σ(α − α*)" if form.mirrored else "Σαy", number(kkt.candidate.imbalance, 2)
    return fact + f", and {balance}, which must be 0, is {found}" * form.free


def _stationarity(kkt: KKT) -> Finding:
    terms = "Σ(α − α*)" if kkt.candidate.form.mirrored else "Σαy"
    if kkt.stationarity is None:
        fact = f"No w was given, so there is none to compare with the multipliers' {terms}φ(x)."
        return unmeasured("stationarity", "not_applicable", fact)
    apart, _, norm = kkt.w_mismatch
    fact = (
        f"w must equal the multipliers' {terms}x, whose length is {number(norm)}. It is "
        f"{number(apart, 2)} from that"
    )
    return _finding("stationarity", kkt.stationarity, fact)


def _slackness(kkt: KKT, numbers: Rows) -> str:
    if kkt.slackness.status == "pass" or not kkt.slackness.rows:
        within = at_most(kkt.slackness.value)
        return f"Every row lies where its multiplier says that it must, to within {within}"
    return misplaced(kkt, numbers).in_full


def _intercept(candidate: Candidate, band: float) -> str:
    form, b = candidate.form, candidate.f.b
    best = number(b + candidate.intercept_shift, 6)
    if form.problem.intercept == "none":
        return f"The intercept b is {number(b, 6)}, and the problem fixes it at 0"
    if not form.free and candidate.alpha is not None:
        return f"The intercept b is {number(b, 6)}, and the multipliers give {best}"
    low, high = (b + shift for shift in candidate.best_shifts)
    if high - low > band:
        return (
            f"The intercept b is {number(b, 6)}, and the best for this w is any from "
            f"{number(low, 6)} to {number(high, 6)}"
        )
    return f"The intercept b is {number(b, 6)}, and the best for this w is {best}"


def _psd(spectrum: Spectrum) -> Finding:
    if not spectrum.rows_examined:
        sentence = "This kernel is always positive semi-definite, so the problem is convex."
        return Finding("psd", "pass", 0.0, 0.0, (), sentence)
    figures = spectrum.negativity, spectrum.rounding, spectrum.rows
    if spectrum.status == "indefinite":
        sentence = f"{capitalised(spectrum.objection[0])}."
        return Finding("psd", "fail", *figures, sentence)
    if not spectrum.psd:
        fact, remedy = spectrum.objection
        return Finding("psd", "inconclusive", *figures, f"{capitalised(fact)}. {remedy}")
    lifted = f", once its diagonal is raised by {number(spectrum.lift, 2)} of itself"
    sentence = f"The kernel matrix is proven positive semi-definite{lifted * bool(spectrum.lift)}."
    if spectrum.status == "assumed":
        sample = count(spectrum.rows_examined, "row")
        sentence = f"The kernel matrix is assumed positive semi-definite, as it is on {sample}."
    return Finding("psd", "pass", *figures, sentence)
