"""Every theorem, and every clause of it, fails when it is given wrong numbers."""

from contextlib import suppress
from dataclasses import replace
from random import Random

import pytest

from svmcheck.testing.claims.runner import examples as examples_of
from svmcheck.testing.claims.runner import run_claim
from svmcheck.testing.search import search
from svmcheck.theory.oracle import NotApplicableError, Oracle
from svmcheck.theory.theorems import THEOREMS
from tests.theory.theorems import wrong_oracles as wrong

FAULTS = {
    "distance": [wrong.StopsShortOfTheMinimum, wrong.NudgesTheMinimum],
    "scale-invariance": [wrong.StopsShortOfTheMinimum],
    "canonical-margin": [wrong.StopsShortOfTheMinimum],
    "maximum-margin": [wrong.NudgesB, wrong.FavoursThePositiveClass],
    "weak-duality": [wrong.LowersTheDiagonal],
    "strong-duality": [wrong.InvertsC, wrong.HalvesCInTheCvxpyDual],
    "psd": [wrong.LowersTheDiagonal],
    "stationarity": [wrong.DoublesAlpha, wrong.SwapsLabelsInCvxpy],
    "dual-feasibility": [
        wrong.DoublesAlpha,
        wrong.DropsTheFirstMultiplier,
        wrong.NegatesThePrimal,
        wrong.MissesUnboundedness,
    ],
    "primal-feasibility": [
        wrong.SoftensTheHardMargin,
        wrong.GivesUpOnTheHardMargin,
        wrong.FindsNoPrimal,
        wrong.NegatesThePrimal,
    ],
    "complementary-slackness": [wrong.ShrinksAlpha, wrong.ForgetsTheIntercept],
    "support-vectors": [wrong.DoublesAlpha],
    "intercept-recovery": [wrong.NudgesB, wrong.InvertsC],
    "unique-w": [wrong.ShrinksAlpha],
    "slack-meaning": [wrong.NegatesF],
    "hard-margin-limit": [wrong.NudgesB, wrong.InvertsC],
    "regularisation-path": [wrong.InvertsC],
    "hinge-equivalence": [wrong.InvertsC, wrong.StopsShortOfTheMinimum],
    "loo-bound": [wrong.FavoursThePositiveClass, wrong.NegatesF, wrong.LiftsTheUpperB],
    "loo-unbiased": [wrong.IgnoresWeights],
    "expected-error-bound": [wrong.Overconfident],
    "margin-bound": [
        wrong.ShrinksAlpha,
        wrong.StopsShortOfTheMinimum,
        wrong.FavoursThePositiveClass,
    ],
    "perceptron": [wrong.ReversesThePerceptron],
    "kernel-trick": [wrong.IgnoresTheKernel],
    "kernel-psd": [wrong.LowersTheDiagonal],
    "invariance": [
        wrong.IgnoresWeights,
        wrong.FavoursThePositiveClass,
        wrong.DropsTheFirstMultiplier,
    ],
}


EXAMPLES_FOR_CLAUSES = 10
"""A check names every clause that it skips too, so a few examples show them all."""

each_theorem = pytest.mark.parametrize("claim", THEOREMS, ids=lambda claim: claim.id)


def outcomes(claim, example, oracle):
    found = []
    with suppress(NotApplicableError):
        for outcome in claim.check(example, oracle):
            found.append(outcome)
    return found


@each_theorem
def test_a_wrong_oracle_fails_the_theorem(claim):
    record = run_claim(claim, oracle=FAULTS[claim.id][0]())
    assert record.verdict == "fail", record.summary
    assert record.worst_residual > record.tolerance


@pytest.mark.sweep(one_in=6)
@each_theorem
def test_no_clause_is_beyond_failing(claim):
    tried, clauses, violated = [], set(), set()

    def all_have_failed(example):
        tried.append(example)
        if len(tried) <= EXAMPLES_FOR_CLAUSES:
            clauses.update(o.clause for o in outcomes(claim, example, Oracle()))
        for fault in FAULTS[claim.id]:
            found = outcomes(claim, example, fault())
            violated.update(o.clause for o in found if o.status == "violated")
        return len(tried) >= EXAMPLES_FOR_CLAUSES and clauses <= violated

    search(examples_of(claim.data), all_have_failed, 150, Random(0), shrink=False)
    assert clauses
    assert not clauses - violated


@pytest.mark.parametrize("name", ["strong-duality", "stationarity"])
def test_an_uncertified_solve_is_neither_a_pass_nor_a_false_theorem(name):
    (claim,) = (claim for claim in THEOREMS if claim.id == name)
    record = run_claim(
        replace(claim, data=replace(claim.data, examples=3)), oracle=wrong.NeverCertifies()
    )
    assert record.verdict == "inconclusive"
    assert "cvxpy" in record.summary
