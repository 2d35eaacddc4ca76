"""Try a failed model on the other problems that it may have had."""

from typing import NamedTuple

from svmcheck.diagnosis import Diagnosis, diagnose
from svmcheck.judge.audits import is_much_nearer, of_another_kernel, on_a_guess
from svmcheck.judge.decision import Decision
from svmcheck.judge.rule import Terms, judge
from svmcheck.readers.reading import Reading
from svmcheck.readers.training.rivals import Rival, rivals_of

_SYMPTOMS = ("box_violated", "equality_violated", "not_converged")
"""The causes that blame the solver, where the optimum of another problem looks the same."""

_SAME_ROWS = (
    "Pass the X and y that fit was given, without any rows that were held out. If the steps were "
    "fitted apart, audit the last one alone."
)

_WEIGHTS_IGNORED = Diagnosis(
    "weights_ignored",
    "the class weights are probably the cause: scikit-learn's NuSVC accepts class_weight, but "
    "trains as if there were none",
    "Give the class weights to fit as sample_weight, which it does use.",
)


class Hearing(NamedTuple):
    """A function on one problem."""

    reading: Reading
    decision: Decision
    found: Diagnosis | None


def on_likeliest_problem(reading: Reading, assumed: bool, terms: Terms) -> Hearing:
    """A failure stands only if the model also misses every problem that it may have had."""
    if (kernels := reading.other_kernel) is not None and (
        refuted := of_another_kernel(reading.problem, kernels.distance, terms.tol)
    ):
        fact = f"its kernel is {kernels.own!r:.80}, and the stated one is {kernels.stated!r:.80}"
        remedy = "Make sure that this is the right model, or train it again with the stated kernel."
        return Hearing(reading, refuted, Diagnosis("wrong_kernel_parameter", fact, remedy))
    decision = judge(reading.problem, reading.solution, terms, made=reading.made)
    if decision.verdict != "fail":
        return Hearing(reading, decision, None)
    if reading.other_rows is not None and decision.candidate is not None:
        found = Diagnosis("wrong_data", reading.other_rows, _SAME_ROWS)
        return Hearing(reading, on_a_guess(decision), found)
    if reading.ignored_weights:  # no experiment could show that where the fit is loose as well
        return Hearing(reading, decision, _WEIGHTS_IGNORED)
    if decision.candidate is None:
        return Hearing(reading, decision, None)
    nearest = _diagnosed(reading, decision)
    if assumed:
        return Hearing(reading, on_a_guess(decision), _of_its_own(nearest.found))
    cause = nearest.found.cause if nearest.found else "unexplained"
    for rival in rivals_of(reading, decision.candidate, terms.tol, cause):
        if rival.reading is None:
            return Hearing(reading, on_a_guess(decision), _excuse(rival, sure=False))
        other = judge(rival.reading.problem, reading.solution, terms)
        if rival.inferred and other.verdict != "fail":
            return Hearing(rival.reading, other, None)
        if rival.inferred and is_much_nearer(other, nearest.decision):
            nearest = _diagnosed(rival.reading, other)
        elif (excused := on_a_guess(decision, other, rival.fitted)).verdict != "fail":
            return Hearing(reading, excused, _excuse(rival, sure=other.verdict == "pass"))
    return nearest


def _diagnosed(reading: Reading, decision: Decision) -> Hearing:
    return Hearing(reading, decision, diagnose(decision, reading.solution, rows=reading.rows))


def _excuse(rival: Rival, *, sure: bool) -> Diagnosis:
    clause = f"it {'is' if sure else 'may be'} optimal {rival.setting}"
    return Diagnosis(rival.cause, clause, rival.remedy)


def _of_its_own(found: Diagnosis | None) -> Diagnosis:
    clause = "it may be the solution of the problem that it was trained on"
    remedy = "State that problem, or audit the model on the features that it was fitted to."
    if found is None or found.cause in _SYMPTOMS:
        return Diagnosis("unexplained", clause, remedy)
    return Diagnosis(found.cause, f"{clause}: {found.clause}", remedy)
