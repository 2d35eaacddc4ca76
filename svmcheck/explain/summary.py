"""The verdict in words that someone who has forgotten the KKT conditions can act on."""

import math
from typing import NamedTuple

from svmcheck.diagnosis import Diagnosis
from svmcheck.explain.conditions import misplaced
from svmcheck.explain.distance import Statement, deciding, statements
from svmcheck.explain.findings import grade, has_function
from svmcheck.judge.decision import Decision
from svmcheck.judge.forward import Forward
from svmcheck.judge.kkt import KKT
from svmcheck.judge.residual import Residual
from svmcheck.model.arrays import Rows
from svmcheck.model.problem import Kind
from svmcheck.records.audit import size_of
from svmcheck.wording import at_most, number

NOT_THE_SOLUTION = "This model is not the solution of its problem"

_GROSS_OBJECTIVE = 2  # from this multiple of the optimum, no miss is to be called near
_TIGHTEN = "Train with a tighter tolerance"
_MORE = "decision_function, or alpha and b, or w and b"
_MOVED = {
    "classification": "which asks each row for a margin within {} of 1",
    "regression": "which moves the tube's edges by at most {} at each row",
    "one_class": "which moves the boundary f = 0 by at most {} at each row",
}
_RETRAIN = (
    "Make sure that C, the kernel, the weights and the data are those of training; then "
    "standardise the features or tighten the solver's tolerance, and train again."
)


class Words(NamedTuple):
    """The verdict, then the diagnosis, then the remedy. The first two may be empty."""

    headline: str
    found: Diagnosis | None = None

    @property
    def diagnosis(self) -> str | None:
        return self.found.sentence if self.found and self.found.clause else None

    @property
    def summary(self) -> str:
        remedy = self.found and self.found.remedy
        return " ".join(filter(None, [self.headline, self.diagnosis, remedy]))


def words_for(
    decision: Decision, found: Diagnosis | None, objective: float | None, numbers: Rows
) -> Words:
    """On the function itself. `found` is what the diagnosis found of a failure, and `numbers` has
    the user's row for each row of the form."""
    if decision.own_verdict == "pass":
        return passed(_theorem(decision))
    if decision.own_verdict == "inconclusive":
        return Words("", _doubt(decision))
    return Words(" ".join(_failure(decision, objective, numbers)), found or _undiagnosed(decision))


def passed(theorem: str) -> Words:
    return Words(f"This model is the solution of its problem: {theorem}.")


def by_backward(delta: float, kind: Kind) -> str:
    return (
        f"every training score is within {at_most(delta)} of the exact optimum of a nearly "
        f"identical problem, {_MOVED[kind].format(at_most(2 * delta))} (the backward theorem)"
    )


def _theorem(decision: Decision) -> str:
    """What was proven, with its numbers rounded up."""
    if decision.own_reason == "backward":
        assert decision.backward is not None
        return by_backward(decision.backward.delta, decision.form.problem.kind)
    assert decision.forward is not None
    facts = ", and ".join(said.fact for said in statements(decision.forward))
    return f"{facts} (the forward theorem)"


def _doubt(decision: Decision) -> Diagnosis:
    forward, spectrum = decision.forward, decision.form.spectrum
    match decision.own_reason:
        case "convexity":
            cause = "indefinite_kernel" if spectrum.status == "indefinite" else "unexplained"
            fact, remedy = spectrum.objection
            opening = "there is no proven optimum to compare with"
            if decision.kkt is not None:
                opening = "no fault was found in the model, but it cannot be proven optimal"
            return Diagnosis(cause, f"{opening}: {fact}", remedy)
        case "between" if forward is not None:
            return _between(forward)
        case "accuracy":
            clause = (
                "the model is as accurate as its solver promised, but the optimal scores vary so "
                "little that this is not accurate enough"
            )
            return Diagnosis("not_converged", clause, f"{_TIGHTEN}.")
        case "rounding":
            return Diagnosis(
                "low_precision",
                "the numbers in this problem differ so much in size that float64 rounding alone "
                "could explain the model's error, or hide one",
                "Centre and scale the features or lower C; for a linear model, give w as well.",
            )
        case "labels_alone":
            clause = (
                "the model shows only its predicted labels. They may be those of the optimum, but "
                "labels cannot prove that"
            )
            return Diagnosis("unexplained", clause, f"For a verdict, give {_MORE}.")
    return Diagnosis(
        "unexplained",
        "the model has to be compared with the optimum, and this problem is too large or too "
        "badly scaled for svmcheck to find that accurately enough",
        "Give the multipliers alpha as well: with them, a right model passes without that step."
        if decision.kkt is None
        else f"{_TIGHTEN}.",
    )


def _between(forward: Forward) -> Diagnosis:
    found, fact = deciding(forward)
    allowed = f"a pass allows only {number(found.tolerance, 2)}"
    if forward.candidate is None and forward.clauses[0].status == "pass":
        clause = (
            f"{fact}, where {allowed}. To tell whether that is a failure takes the model's w, and "
            "this problem is too large to recover w from scores"
        )
        return Diagnosis("unexplained", clause, "Give alpha and b, or w and b.")
    close = ", or fit the targets so closely," * forward.certificate.candidate.form.mirrored
    clause = (
        f"{fact}. That is too little to fail, but the optimal scores vary so little{close} that "
        f"{allowed}"
    )
    return Diagnosis("not_converged", clause, f"{_TIGHTEN}, or for longer.")


def _failure(decision: Decision, objective: float | None, numbers: Rows) -> list[str]:
    impossible = "This model cannot be the solution of its problem"
    if decision.own_reason == "inseparable":
        return [f"{impossible}: no hard margin separates these classes."]
    if decision.own_reason == "nu_too_large":
        largest = number(decision.form.largest_nu, 4)
        return [f"{impossible}: the smaller class allows a ν of at most {largest}."]
    optimal = decision.forward is not None and decision.forward.verdict == "pass"
    if optimal and decision.alpha_alone is None:
        noun = "classifier" if decision.form.classifies else "function"
        fault = _graded(*_largest_miss(decision, numbers))
        return [
            f"The {noun} is as good as optimal, but its α is not valid: {fault}. "
            "Its predictions can be used; what is read from α, such as the support vectors, cannot."
        ]
    miss, fact = _largest_miss(decision, numbers)
    facts = [f"{NOT_THE_SOLUTION}: {_graded(miss, fact)}."]
    best, comparable = decision.certificate, has_function(decision) and not decision.form.hard
    if not (comparable and not optimal and best and objective is not None):
        return facts
    own, low, high = (number(value, 6) for value in (objective, *best.bounds))
    optimum = "at most " * (low != high) + high
    if best.high > 0 and _GROSS_OBJECTIVE <= (times := objective / best.high) < math.inf:
        lead = f"its objective is {number(times, 2)} times the optimum ({own} against {optimum})"
        return [f"{NOT_THE_SOLUTION}: {lead}, and {fact}."]
    if objective > best.high and own != high:
        facts.append(f"Its objective is {own}, where the optimum is {optimum}.")
    return facts


def _graded(miss: Residual | None, fact: str) -> str:
    return fact if miss is None else f"{fact} ({grade(miss)})"


def _largest_miss(decision: Decision, numbers: Rows) -> tuple[Residual | None, str]:
    """Of those that fail the model, as a multiple of its tolerance."""
    if decision.own_reason == "labels_alone":
        return None, "no function near the optimum gives its labels"
    if not decision.by_distance:
        assert decision.kkt is not None
        misses = _of_multipliers(decision.kkt, numbers)
    else:
        assert decision.forward is not None
        failed = [said for said in statements(decision.forward) if said.residual.status == "fail"]
        misses = failed if failed and has_function(decision) else [deciding(decision.forward)]
    return max(
        misses, key=lambda said: size_of(said.residual.value) / (said.residual.tolerance or 1)
    )


def _of_multipliers(kkt: KKT, numbers: Rows) -> list[Statement]:
    """The last two follow from any of the others, so they stand only alone."""
    on_a_row = misplaced(kkt, numbers).in_brief if kkt.slackness.rows else "a score is {} off"
    groups: list[list[tuple[Residual | None, str]]] = [
        [
            (kkt.dual, "its multipliers α break the constraints on their size or their sum"),
            (kkt.stationarity, "its w and its multipliers describe different models"),
            (kkt.slackness, on_a_row),
            (kkt.intercept, "its intercept b is off by {}"),
            (kkt.primal, "a training row is {} inside the hard margin"),
        ],
        [(kkt.rebuilt, "its scores cannot be rebuilt from the rows that should support it")],
        [(kkt.nu, "its multipliers do not add up to what ν demands")],
    ]
    failures = (
        [
            Statement(m, text.format(number(m.value, 2)))
            for m, text in group
            if m and m.status == "fail"
        ]
        for group in groups
    )
    return next(filter(None, failures))


def _undiagnosed(decision: Decision) -> Diagnosis:
    remedies = {
        "inseparable": "Train with a finite C.",
        "nu_too_large": "Lower ν, or state the ν and the weights of training.",
        "labels_alone": f"To learn why, give {_MORE}.",
    }
    remedy = remedies.get(decision.own_reason, _RETRAIN)
    alone = decision.alpha_alone
    if decision.candidate is not None and not has_function(decision):
        remedy = (
            "Check the kernel's formula and parameters, and that decision_function returns f(x) "
            "itself, and not a label or a probability."
        )
    if alone is None or decision.candidate is None:
        return Diagnosis("unexplained", "", remedy)
    b, of_w = number(alone.candidate.f.b, 6), decision.kkt.stationarity if decision.kkt else None
    wrong_w = of_w is not None and of_w.status != "pass"
    clause = f"its multipliers are optimal: with {'w = Σαyx and ' * wrong_w}b = {b} it passes"
    if wrong_w:
        return Diagnosis("unexplained", clause, "Look at how w and b are computed from α.")
    return Diagnosis("wrong_intercept", clause, "Look at how b is computed from α.")
