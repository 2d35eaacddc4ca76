"""What an audit adds to the verdict on a function: is it the model's, and is this its problem?

Nothing here can make a pass. Each step leaves the verdict as it is, makes it worse, or turns a
failure into `inconclusive`.
"""

import math
from collections.abc import Iterable
from dataclasses import replace
from typing import TypeVar

import numpy as np

from svmcheck.arithmetic.form import Form
from svmcheck.judge.decision import Decision, Outcome
from svmcheck.judge.residual import Residual, Verdict, worst
from svmcheck.judge.ruling import Ruling
from svmcheck.judge.samples import deployment_of
from svmcheck.model.arrays import Rows, Vector
from svmcheck.model.problem import Problem
from svmcheck.tolerances import ABSOLUTE_STOP, MUCH_NEARER

AnyOutcome = TypeVar("AnyOutcome", bound=Outcome)


@np.errstate(all="ignore")
def held_to_outputs(decision: Decision, rows: Rows, values: Vector, *, signs: bool) -> Decision:
    """A model is what it predicts. `values` are its own scores on some rows, or its labels."""
    if decision.candidate is None or not len(rows):
        return decision
    deployment = deployment_of(decision.candidate, rows, values, decision.tol, signs=signs)
    return replace(decision, deployment=deployment).held_to("outputs", deployment.residual)


def held_to_itself(
    outcome: AnyOutcome, *, contradicted: bool, unconfirmed: bool = False
) -> AnyOutcome:
    """Its outputs may contradict each other, or may not be had at all."""
    if contradicted:
        outcome = outcome.held_to("contradiction", Residual(math.nan, 0.0, "fail"))
    if unconfirmed:
        outcome = outcome.held_to("unconfirmed", Residual(math.nan, 0.0, "inconclusive"))
    return outcome


def on_a_guess(decision: Decision, rival: Decision | None = None, fitted: bool = False) -> Decision:
    """To miss a problem that was only guessed at is no failure, unless its rival is missed too.

    None is a rival that could not be ruled out. One that was `fitted` has so many free numbers that
    a model which barely fails would pass it by chance, so it has to explain the miss.
    """
    if decision.verdict != "fail" or decision.candidate is None:  # NaN solves no problem
        return decision
    if rival is not None and (
        rival.verdict == "fail" or (fitted and not _explains(rival, decision))
    ):
        return decision
    return replace(decision, ruling=Ruling("inconclusive", "assumed"), overruled=decision.ruling)


def is_much_nearer(one: Decision, other: Decision) -> bool:
    return MUCH_NEARER * _violation(one) < _violation(other)


def on_wrong_data(problem: Problem, tol: float) -> Decision:
    """The model may well be the optimum of the data that it did see."""
    return Decision(Ruling("inconclusive", "wrong_data"), Form(problem), tol)


def of_another_kernel(problem: Problem, distance: float, tol: float) -> Decision | None:
    """A function of another kernel lies in another space, so nothing of it is measured.

    None if the two kernels are within tol, relatively, as where γ was typed with three digits.
    Then the theorems decide, and the model's own outputs are held to the function that they judge.
    """
    if distance <= tol:
        return None
    miss = Residual(distance, tol, "fail")
    return Decision(Ruling("fail", "kernel"), Form(problem), tol, residuals={"kernel": miss})


def of_parts(verdicts: Iterable[Verdict]) -> Outcome:
    return Outcome(Ruling(worst(verdicts), "parts"))


def _explains(rival: Decision, decision: Decision) -> bool:
    if decision.kkt is not None and decision.kkt.verdict == "pass":
        return False  # its multipliers suit the guess, so there is no miss of theirs to explain
    by_margins = decision.kkt is not None and decision.kkt.slackness.status == "fail"
    return not by_margins or _violation(rival) <= ABSOLUTE_STOP or is_much_nearer(rival, decision)


def _violation(decision: Decision) -> float:
    return 0.0 if decision.kkt is None else decision.kkt.slackness.value
