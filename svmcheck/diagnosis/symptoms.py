"""What can be measured on the model itself, when no other problem and no repair explains it."""

import math
from dataclasses import replace

import numpy as np

from svmcheck.arithmetic.form import Form
from svmcheck.bounds.certificate import Certificate, constant_bound
from svmcheck.diagnosis.epsilon_nu import SUMS, nu_of, of_nu
from svmcheck.diagnosis.float32 import least_nu
from svmcheck.diagnosis.hypotheses import Diagnosis
from svmcheck.diagnosis.misses import active_scores, dual_curvature, outside_box
from svmcheck.diagnosis.screens import RowScreen
from svmcheck.diagnosis.tester import HypothesisTester
from svmcheck.diagnosis.tolerances import ALIGNED, BEYOND_ROUNDING
from svmcheck.judge.decision import Decision
from svmcheck.judge.kkt import KKT
from svmcheck.solvers.sizes import is_quick
from svmcheck.tolerances import ABSOLUTE_STOP, FLOAT32_ROUNDOFF
from svmcheck.wording import at_least, count, number, percent

CARRY_ON = (
    "Tighten the solver's tolerance or allow it more iterations, and standardise the features if "
    "it is slow. If that changes nothing, look at its stopping test, and make sure that C, the "
    "kernel, the weights and the data are those of training."
)
NO_NU = (
    "No ν that the smaller class allows is large enough. Use a more flexible kernel, or an SVM "
    "with C in place of ν."
)


def zero_optimum(decision: Decision, best: Certificate) -> Diagnosis | None:
    """What a solver leaves of w* = 0 is its own error, whatever its tolerance."""
    form, nu = decision.form, None
    # Where the bounds of a solve leave w* = 0 open, the optimum is as good as that.
    if form.classifies and (best.is_zero or (best.high >= 0 and is_quick(form))):
        nu = least_nu(form, decision.tol)
    longest = best.candidate.scores.norm.high + best.radius
    cancels = bool(form.total) and best.high >= 0 and longest**2 <= FLOAT32_ROUNDOFF * best.terms**2
    if not (best.is_zero or nu or cancels):
        return None
    nearly = "all but " * (not best.is_zero)
    if form.classifies:
        clause = (
            f"ν = {number(form.problem.nu or 0.0)} is too small for classes that overlap this "
            f"much: the optimum is {nearly}w = 0, with no margin, and the model is nothing but "
            "its solver's noise"
        )
        to = f"towards {number(form.largest_nu)}" if nu is None else f"to at least {number(nu)}"
        remedy = f"Raise ν {to}, or use a more flexible kernel."
        return Diagnosis(
            "zero_optimum", clause, NO_NU if (nu or 0) > form.largest_nu else remedy, nu
        )
    clause = (
        f"the rows surround the origin of feature space, so the optimum is {nearly}f = 0, and the "
        "model is nothing but its solver's noise"
    )
    return Diagnosis("zero_optimum", clause, "Use the rbf kernel, or do not centre the features.")


def other_nu(decision: Decision, stated: Form) -> Diagnosis | None:
    """For a ν model that is the optimum of the C or ε form which it amounts to."""
    best = decision.certificate
    alpha = None if best is None else (decision.kkt or best).candidate.alpha
    if decision.verdict != "pass" or alpha is None:
        return None
    own, nu = nu_of(decision.form, alpha), stated.problem.nu or 0.0
    if own > 1:  # the pairs of a closed tube can hold more than any ν allows
        return _of_sum(stated, float(np.abs(alpha).sum()))
    return of_nu(own, nu, decision.form.problem, decision.tol)


def _of_sum(form: Form, found: float) -> Diagnosis:
    what = "Σ(α + α*)" if form.mirrored else "Σα"
    clause = f"{what} is {number(found, 4)}, where ν·ΣC is {number(form.total or form.mass, 4)}"
    remedy = "Start from multipliers with the right sum, move them in pairs, and drop none."
    return Diagnosis("equality_violated", clause, f"{remedy} {SUMS[form.problem.kind]}")


def box(tester: HypothesisTester) -> Diagnosis | None:
    if not _breaches(tester)[0]:
        return None
    alpha, upper = np.asarray(tester.failed.alpha), tester.form.upper
    outside = outside_box(tester.form, alpha)
    row = int(np.argmax(outside))
    rows = count(int(np.count_nonzero(outside > BEYOND_ROUNDING * np.abs(alpha).max())), "row")
    limit = "below 0" if alpha[row] < 0 else f"above its cap of {number(upper[row], 4)}"
    mirrored = tester.form.mirrored
    which = "α* = " if mirrored and tester.form.y[row] < 0 else "α = "
    return Diagnosis(
        "box_violated",
        f"α is outside its bounds on {rows}: row {tester.numbers[row]} has "
        f"{which}{number(alpha[row], 4)}, {limit}",
        f"Keep every αᵢ{' and α*ᵢ' * mirrored} between 0 and its own cap, which for the hinge is "
        "C·weightᵢ.",
    )


def equality(tester: HypothesisTester) -> Diagnosis | None:
    form, rule, imbalance = tester.form, tester.decision.kkt, tester.failed.imbalance
    if rule is None:
        return None
    size = float(np.abs(np.asarray(tester.failed.alpha)).sum())
    if not _breaches(tester)[1]:
        # Too small a sum may be that of α − α* alone, on the way to the optimum.
        return _of_sum(form, size) if form.mass and size > (1 + tester.tol) * form.mass else None
    if form.total:
        return _of_sum(form, form.total + imbalance)
    what = "Σ(α − α*)" if form.mirrored else "Σαy"
    remedy = (
        f"Enforce {what} = 0 as an equality, by moving multipliers in pairs, and drop none of them "
        "afterwards for being small."
    )
    return Diagnosis(
        "equality_violated",
        f"{what} is {number(imbalance)}, or {percent(abs(imbalance) / size)} of Σ|α|, where a free "
        "intercept requires 0",
        f"{remedy} {SUMS[form.problem.kind]}" if form.mass else remedy,
    )


def _breaches(tester: HypothesisTester) -> tuple[bool, bool]:
    """Whether the box, and the equality, is broken beyond rounding and by enough to fail."""
    rule, alpha = tester.decision.kkt, tester.failed.alpha
    if rule is None or alpha is None or rule.dual.status != "fail":
        return False, False
    outside = float(outside_box(tester.form, alpha).sum())
    imbalance = abs(tester.failed.imbalance) * tester.form.free
    size = float(np.abs(alpha).sum())
    # One that is dwarfed by the other, and within tol by itself, is not what failed.
    least = max(BEYOND_ROUNDING * size, min(tester.tol * size, max(outside, imbalance) / 2))
    return outside > least, imbalance > least


def convergence(tester: HypothesisTester) -> Diagnosis | None:
    """Evidence, not proof: the optimum of a problem that was not tried can look the same."""
    rule = tester.decision.kkt
    if tester.decision.reason == "inseparable":
        return None
    if rule is not None and rule.verdict == "pass":
        small = (
            "tube and residuals are so small" if tester.form.mirrored else "scores vary so little"
        )
        fact = (
            "the solver's tolerance was probably too loose: it would do for most problems, but "
            f"here the optimal {small}"
        )
        return Diagnosis("not_converged", fact, "Train with a tighter tolerance.")
    by_w = rule is None or tester.stated.alpha is None
    clause = _primal_progress(tester) if rule is None or by_w else _dual_progress(tester, rule)
    if clause is None:
        return None
    return Diagnosis("not_converged", f"the solver probably stopped early: {clause}", CARRY_ON)


def _dual_progress(tester: HypothesisTester, rule: KKT) -> str | None:
    """An ascent keeps α feasible. Without ν it starts at 0, so the dual objective is positive."""
    form, failed, alpha = tester.form, tester.failed, np.asarray(tester.stated.alpha)
    if rule.stationarity is not None and rule.stationarity.status == "fail":
        return None
    if not alpha.any():
        return "every multiplier is still 0"
    if rule.dual.status != "pass" or tester.decision.alpha_alone is not None:
        return None
    curvature = dual_curvature(failed, failed.scores.nominal_norm2)
    if not (form.problem.nu or form.target @ alpha > curvature / 2):
        return None
    screen = RowScreen(
        form, replace(tester.stated, b=None), np.arange(len(alpha)), tester.exact_fit
    )
    violation = screen.violation(failed.scores.values - failed.f.b)
    if not violation > max(tester.close_fit * tester.unit, ABSOLUTE_STOP * (not form.classifies)):
        return None
    return (
        "its multipliers keep their constraints, but whatever b is, some row lies at least "
        f"{at_least(violation)} from where its multiplier puts it"
    )


def _primal_progress(tester: HypothesisTester) -> str | None:
    """A descent from w = 0 soon beats every constant, and turns towards the optimum."""
    if tester.reference is None or tester.decision.certificate is None:
        return None
    failed, P = tester.failed, tester.failed.objective
    correlation = float(np.corrcoef(active_scores(failed), active_scores(tester.reference))[0, 1])
    if not correlation >= ALIGNED:
        return None
    aligned = f"its scores correlate with the optimal ones at {math.floor(correlation * 1e3) / 1e3}"
    if tester.form.hard:
        return f"it separates the classes, and {aligned}" if P.margins.min() > 0 else None
    constant, best = constant_bound(tester.form), tester.reference.objective()
    if not P() < constant:
        return None
    return (
        f"its objective of {number(P(), 4)} lies between that of w = 0, {number(constant, 4)}, and "
        f"the optimum, {number(best, 4)}, and {aligned}"
    )
