"""The `nu-property` finding: the one equality that a ν form adds, and what follows from it."""

from dataclasses import replace

import numpy as np

from svmcheck.arithmetic.form import Form
from svmcheck.arithmetic.kernel_space import float_space
from svmcheck.auditing.judging import propose
from svmcheck.auditing.result import Finding, Result
from svmcheck.bounds.candidate import Candidate
from svmcheck.bounds.certificate import certify
from svmcheck.bounds.nu import Shares, implied_is_blurred, shares_of
from svmcheck.explain.findings import unmeasured
from svmcheck.explain.outcome import (
    Outcome,
    bare_result,
    overruled,
    with_findings,
    with_note,
)
from svmcheck.judge.residual import residual
from svmcheck.judge.verdict import Judgement
from svmcheck.model.problem import Problem, changed
from svmcheck.model.solution import Solution
from svmcheck.tolerances import ABSOLUTE_STOP, FLAT_FRACTION, NOISE_UNIT
from svmcheck.wording import number, percent

CLAIM = "nu-property"

_BLURRED = Outcome(
    "inconclusive",
    "without multipliers the C or ε that ν implies is read off w, and here rounding hides it",
    "Give alpha too.",
    "low_precision",
    CLAIM,
)
_FLAT = Outcome(
    "inconclusive",
    "its predictions vary so little beside the width of its tube that w alone does not show its ν",
    "Give alpha too.",
    claim=CLAIM,
)


def held_to_nu(result: Result, problem: Problem, solution: Solution) -> Result:
    """`result` is that of the C or ε form, and `problem` has a ν."""
    judgement = result._judgement
    assert judgement is not None
    assert problem.nu is not None
    nu, tol = problem.nu, result.tol
    if result.verdict == "fail" and implied_is_blurred(problem, solution, tol):
        absent = "It depends on the C or ε that ν implies, which is not known."
        return bare_result(Form(problem), tol, _BLURRED, result.objective_bounds, absent)
    if problem.kind != "one_class":
        name, value = ("C", problem.C) if problem.classes else ("ε", problem.epsilon or 0.0)
        note = (
            f"This ν model amounts to one with {name} = {number(value, 6)}. The objective and its "
            "bounds are those of that problem."
        )
        result = with_note(result, note)
    band = tol * judgement.candidate.unit
    if (shares := _shares(judgement, problem, tol, band)) is None:
        fact = "without multipliers ν is checked on the optimum, and none could be certified"
        if result.verdict != "pass":
            return with_findings(result, unmeasured(CLAIM, "inconclusive", f"W{fact[1:]}."))
        return overruled(result, Outcome("inconclusive", fact, "Give alpha too.", claim=CLAIM))
    closed = problem.epsilon == 0
    lack = 0.0 if closed else 1 - shares.multipliers / nu
    imbalance = max(shares.multipliers / nu - 1, lack, 0.0)
    miss = max(imbalance, shares.errors / nu - 1, 0.0 if closed else 1 - shares.support / nu)
    # The two inequalities follow from the other findings, and so cannot overrule those.
    measured = residual(miss, miss if result.verdict == "fail" else imbalance, miss, tol)
    sentence = (
        f"ν = {number(nu)} must lie between the share of margin errors, {percent(shares.errors, 3)}"
        f", and that of support vectors, {percent(shares.support, 3)}. Σα/ΣC is "
        f"{number(shares.multipliers)}{', which may be less since ε = 0' * closed}."
    )
    if measured.status == "fail" and result.verdict != "fail":
        optimal = result.verdict == "pass"
        opening = "it is the optimum for" if optimal else "its multipliers add up to"
        fact = f"{opening} ν = {number(shares.multipliers)}, not {number(nu)}"
        cause = "wrong_C" if optimal else "equality_violated"
        outcome = Outcome("fail", fact, "State the ν of training.", cause, CLAIM)
        if _within_stop(judgement, problem, tol):
            fact += f", unless its tube is off by the {ABSOLUTE_STOP:g} at which LIBSVM stops"
            outcome = Outcome("inconclusive", fact, "Train with a tighter tolerance.", claim=CLAIM)
            measured = replace(measured, status="inconclusive")
        result = replace(overruled(result, outcome), multipliers_valid=None)
    elif result.verdict == "pass" and _too_flat(judgement, problem, tol):
        result, measured = overruled(result, _FLAT), replace(measured, status="inconclusive")
    return with_findings(result, Finding(CLAIM, measured.status, miss, tol, (), sentence))


def _within_stop(judgement: Judgement, problem: Problem, tol: float) -> bool:
    if judgement.multipliers is not None or problem.epsilon is None:
        return False
    shares = _shares(judgement, problem, tol, max(tol * judgement.candidate.unit, ABSOLUTE_STOP))
    return shares is None or shares.multipliers == problem.nu


def _too_flat(judgement: Judgement, problem: Problem, tol: float) -> bool:
    """Whether ν was met only by a change of ε that is large beside f, and so takes another w."""
    if judgement.multipliers is not None or problem.epsilon is None:
        return False
    candidate = judgement.candidate
    band = max(FLAT_FRACTION * candidate.bulk_spread / 2, NOISE_UNIT * candidate.unit)
    if band >= tol * candidate.unit:
        return False
    shares = _shares(judgement, problem, tol, band)
    return shares is None or abs(shares.multipliers / (problem.nu or 1.0) - 1) > tol


def _shares(judgement: Judgement, problem: Problem, tol: float, band: float) -> Shares | None:
    if (rule := judgement.multipliers) is not None:
        alpha = np.asarray(rule.candidate.alpha)
        shares = shares_of(rule.candidate, alpha, tol)
        return shares._replace(support=shares_of(rule.candidate, rule.cleaned, tol).support)
    if problem.epsilon is None:
        return _optimal_shares(problem, tol)
    # Σα falls as the tube widens, in jumps. So it has only to pass ν within the band of this ε.
    narrow, wide = (
        _optimal_shares(changed(problem, epsilon=max(problem.epsilon + side, 0.0)), tol)
        for side in (-band, band)
    )
    if narrow is None or wide is None:
        return None
    most = 1.0 if problem.epsilon <= band else narrow.multipliers
    nearest = min(max(problem.nu or 0.0, wide.multipliers), most)
    return Shares(wide.errors, nearest, max(narrow.support, nearest))


def _optimal_shares(problem: Problem, tol: float) -> Shares | None:
    form = Form(problem)
    best = propose(float_space(form), True) if form.spectrum.psd else None
    if not isinstance(best, Candidate) or not certify(best).relative_gap <= tol**2:
        return None
    return shares_of(best, np.asarray(best.alpha), tol)
