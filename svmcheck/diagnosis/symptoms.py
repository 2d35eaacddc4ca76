"""What can be measured on the model itself, when no other problem and no repair explains it."""

import math
from dataclasses import replace

import numpy as np

from svmcheck.bounds.certificate import constant_bound
from svmcheck.diagnosis.bench import Bench
from svmcheck.diagnosis.misses import active_scores, dual_curvature, outside_box
from svmcheck.diagnosis.record import Diagnosis
from svmcheck.diagnosis.row_screen import RowScreen
from svmcheck.diagnosis.tolerances import ALIGNED, BEYOND_ROUNDING
from svmcheck.judge.kkt import Multipliers
from svmcheck.tolerances import ABSOLUTE_STOP
from svmcheck.wording import count, number, percent

_CARRY_ON = (
    "Tighten the solver's tolerance or allow it more iterations, and standardise the features if "
    "it is slow. If that changes nothing, look at its stopping test, and make sure that C, the "
    "kernel, the weights and the data are those of training."
)


def box(bench: Bench) -> Diagnosis | None:
    if not _breaches(bench)[0]:
        return None
    alpha, upper = np.asarray(bench.failed.alpha), bench.form.upper
    outside = outside_box(bench.form, alpha)
    row = int(np.argmax(outside))
    rows = count(int(np.count_nonzero(outside > BEYOND_ROUNDING * np.abs(alpha).max())), "row")
    limit = "below 0" if alpha[row] < 0 else f"above its cap of {number(upper[row], 4)}"
    return Diagnosis(
        "box_violated",
        f"α is outside its box on {rows}: row {row} has {number(alpha[row], 4)}, {limit}",
        "Keep every αᵢ between 0 and its own cap, which for the hinge is C·weightᵢ.",
    )


def equality(bench: Bench) -> Diagnosis | None:
    if not _breaches(bench)[1]:
        return None
    imbalance = bench.failed.imbalance
    share = percent(abs(imbalance) / float(np.abs(np.asarray(bench.failed.alpha)).sum()))
    if bench.form.total:
        total = bench.form.total
        clause = f"Σα is {number(total + imbalance, 4)}, where ν·ΣC is {number(total, 4)}"
        remedy = "Start from multipliers with that sum, and move them in pairs."
        return Diagnosis("equality_violated", clause, remedy)
    return Diagnosis(
        "equality_violated",
        f"Σαy is {number(imbalance)}, or {share} of Σ|α|, where a free intercept requires 0",
        "Enforce Σαy = 0 as an equality, by moving multipliers in pairs, and drop none of them "
        "afterwards for being small.",
    )


def _breaches(bench: Bench) -> tuple[bool, bool]:
    """Whether the box, and the equality, is broken beyond rounding and by enough to fail."""
    rule, alpha = bench.judgement.multipliers, bench.failed.alpha
    if rule is None or alpha is None or rule.dual.status != "fail":
        return False, False
    outside = float(outside_box(bench.form, alpha).sum())
    imbalance = abs(bench.failed.imbalance) * bench.form.free
    size = float(np.abs(alpha).sum())
    # One that is dwarfed by the other, and within tol by itself, is not what failed.
    least = max(BEYOND_ROUNDING * size, min(bench.tol * size, max(outside, imbalance) / 2))
    return outside > least, imbalance > least


def convergence(bench: Bench) -> Diagnosis | None:
    """Evidence, not proof: the optimum of a problem that was not tried can look the same."""
    rule = bench.judgement.multipliers
    if bench.judgement.reason == "inseparable":
        return None
    by_w = rule is None or bench.stated.alpha is None
    clause = _primal_progress(bench) if rule is None or by_w else _dual_progress(bench, rule)
    if clause is None:
        return None
    return Diagnosis(
        "not_converged", f"the solver seems to have stopped early: {clause}", _CARRY_ON
    )


def _dual_progress(bench: Bench, rule: Multipliers) -> str | None:
    """An ascent from α = 0 keeps α feasible and the dual objective positive."""
    form, failed, alpha = bench.form, bench.failed, np.asarray(bench.stated.alpha)
    if rule.stationarity is not None and rule.stationarity.status == "fail":
        return None
    if not alpha.any():
        return "every multiplier is still 0"
    if rule.dual.status != "pass" or bench.judgement.alpha_alone is not None:
        return None
    curvature = dual_curvature(failed, failed.scores.nominal_norm2)
    if not (form.total or form.target @ alpha > curvature / 2):
        return None
    screen = RowScreen(form, replace(bench.stated, b=None), np.arange(len(alpha)), bench.exact_fit)
    violation = screen.violation(failed.scores.values - failed.f.b)
    if not violation > max(bench.close_fit * bench.unit, ABSOLUTE_STOP * (not form.classifies)):
        return None
    return f"α is feasible, but with the best b a margin still misses by {number(violation, 2)}"


def _primal_progress(bench: Bench) -> str | None:
    """A descent from w = 0 soon beats every constant, and turns towards the optimum."""
    if bench.reference is None or bench.judgement.own is None:
        return None
    failed, P = bench.failed, bench.failed.objective
    correlation = float(np.corrcoef(active_scores(failed), active_scores(bench.reference))[0, 1])
    if not correlation >= ALIGNED:
        return None
    aligned = f"its scores correlate with the optimal ones at {math.floor(correlation * 1e3) / 1e3}"
    if bench.form.hard:
        return f"it separates the classes, and {aligned}" if P.margins.min() > 0 else None
    constant, best = constant_bound(bench.form), bench.reference.objective()
    if not P() < constant:
        return None
    return (
        f"its objective has come down to {number(P(), 4)} from a constant's {number(constant, 4)} "
        f"on the way to {number(best, 4)}, and {aligned}"
    )
