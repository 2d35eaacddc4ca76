"""The optimum for another C."""

import math
from collections.abc import Iterator

import numpy as np

from svmcheck.arithmetic.rounding import Interval
from svmcheck.bounds.candidate import Candidate
from svmcheck.diagnosis.epsilon_nu import nu_hypothesis
from svmcheck.diagnosis.hypotheses import Diagnosis, Hypothesis, Variant, other_than
from svmcheck.diagnosis.screens import CostScreen
from svmcheck.diagnosis.search import PathSearch
from svmcheck.diagnosis.tester import HypothesisTester
from svmcheck.model.problem import Problem, form_of
from svmcheck.wording import number

_NARROWINGS = 4.0 ** -np.arange(6)  # of the screen, down to a sound solver's accuracy
_SPARE_NARROWINGS = 2  # the search takes a wider bracket than the last, which may have lost C
_OPEN_END = 1e6  # how far a search goes on a side that the screen leaves open

_CONVENTION = "Here C multiplies the sum of the losses, beside ½‖w‖²."
_OF_NU = "So α ≤ C and Σ(α + α*) = C·ν·n, where many textbooks have C/n and C·ν."


def other_cost(tester: HypothesisTester) -> Iterator[Hypothesis]:
    stated, form = tester.stated, tester.form
    if (
        not (form.hard or form_of(form.problem) or tester.nu)
        and tester.failed.shortfall.max() <= tester.tol
    ):
        yield Hypothesis(_of_hard_margin(tester), stated.on(C=math.inf), guesses=1)
    yield from _from_scores(tester) if stated.alpha is None else _from_multipliers(tester)


def _from_multipliers(tester: HypothesisTester) -> Iterator[Hypothesis]:
    """C is the cap on α, or for the squared hinge the ratio of α to twice the slack."""
    stated, active = tester.stated, tester.form.active
    alpha, weight = np.asarray(stated.alpha)[active], tester.form.weights[active]
    if stated.problem.loss == "hinge":
        C = float((alpha / weight).max())
        if tester.form.mirrored and tester.form.mass:  # their sum shows C where none is at its cap
            C = max(C, stated.problem.C * float(alpha.sum()) / tester.form.mass)
    else:
        slack = np.maximum(tester.failed.shortfall[active], 0)
        C = float(alpha @ slack / (2 * weight * slack @ slack))
    if not 0 < C < math.inf or math.isclose(C, stated.problem.C, rel_tol=tester.exact_fit):
        return
    for value in _named_costs(tester.form.problem):
        if math.isclose(C, value, rel_tol=tester.close_fit):
            yield _cost_hypothesis(tester, stated.on(C=value))
    yield _cost_hypothesis(tester, stated.on(C=C))


def _from_scores(tester: HypothesisTester) -> Iterator[Hypothesis]:
    """The screen brackets C. Within the bracket, the named values are solved first."""
    stated = tester.stated
    if not tester.failed.scores.nominal_norm2 > 0:
        return
    unit = 1.0 if tester.form.hard else stated.problem.C
    brackets = _brackets(tester.cost_screen(stated.on(C=unit), fitted=0), unit)
    if not brackets:
        return
    guess = math.sqrt(brackets[-1].low) * math.sqrt(brackets[-1].high)
    bracket = _beyond_stated(tester, brackets[max(len(brackets) - 1 - _SPARE_NARROWINGS, 0)])
    if not 0 < bracket.low <= bracket.high < math.inf or not 0 < guess < math.inf:
        return
    search = PathSearch(tester, lambda C: stated.on(C=C), _size, bracket)
    if fit := search.among(
        sorted(_named_costs(tester.form.problem), key=lambda C: max(C / guess, guess / C))
    ):
        yield _cost_hypothesis(tester, fit.variant)
    if tester.freedom > 1 and (fit := search.anywhere(guess)):
        yield _cost_hypothesis(tester, fit.variant)


def _brackets(screen: CostScreen, unit: float) -> list[Interval]:
    """The ranges of C that ever narrower screens allow, for as long as there is one."""
    found = []
    for narrowing in _NARROWINGS:
        low, high = screen.factors(float(narrowing))
        if not (low <= high and high > 0 and low < math.inf):
            break
        low = low or min(high, 1.0) / _OPEN_END
        found.append(Interval(unit * low, unit * min(high, max(low, 1.0) * _OPEN_END)))
    return found


def _beyond_stated(tester: HypothesisTester, bracket: Interval) -> Interval:
    """The stated optimum tells on which side of the stated C to look."""
    if tester.reference is None:
        return bracket
    C = tester.form.problem.C
    if _size(tester.failed) < _size(tester.reference):
        return Interval(bracket.low, min(bracket.high, C))
    return Interval(max(bracket.low, C), bracket.high)


def _size(candidate: Candidate) -> float:
    return math.sqrt(max(candidate.objective.regulariser(), 0.0))


def _cost_hypothesis(tester: HypothesisTester, variant: Variant) -> Hypothesis:
    C, name = variant.problem.C, _named_costs(tester.form.problem).get(variant.problem.C)
    if tester.form.classifies and tester.nu:
        weights, slack = tester.form.weights, np.maximum(tester.failed.shortfall, 0)
        mass = tester.failed.scores.nominal_norm2 / C + weights @ slack  # Σα/C at an optimum
        return nu_hypothesis(tester, float(mass / weights.sum()), variant)
    clause = f"this is the optimum for C = {number(C)}"
    if tester.form.hard:
        clause = f"this is the soft-margin optimum for C = {number(C)}"
        remedy = (
            "A hard margin takes C = ∞, or a C so large that no multiplier reaches it, and exists "
            f"only for separable classes. If the model is as intended, state C = {number(C)}."
        )
    else:
        convention = f"{_CONVENTION} {_OF_NU}" if tester.nu else _CONVENTION
        remedy = (
            f"{convention} Convert the solver's parameter to that. "
            f"If the model is as intended, state C = {number(C)}."
        )
    if name:
        clause += f", which is {name}"
    elif not tester.form.hard:
        clause += f", not {number(tester.form.problem.C)}"
    diagnosis = Diagnosis("wrong_C", clause, remedy, slip=name or "")
    return Hypothesis(diagnosis, variant, fitted=not name, guesses=bool(name))


def _of_hard_margin(tester: HypothesisTester) -> Diagnosis:
    return Diagnosis(
        "wrong_C",
        f"this is the hard-margin optimum, which any large enough C gives, but not "
        f"C = {number(tester.form.problem.C)}",
        "Make sure that C reaches the solver and bounds the multipliers. "
        "If the model is as intended, state C = math.inf.",
    )


def _named_costs(problem: Problem) -> dict[float, str]:
    C, n, total = problem.C, len(problem.y), float(problem.sample_weight.sum())
    names = [
        (C / n, "your C divided by n"),
        (C * n, "your C times n"),
        (C / 2, "half your C"),
        (2 * C, "twice your C"),
        (1.0, "the default of most libraries"),
        (1 / C, "1/C, as if C were the λ of λ/2·‖w‖²"),
        (1 / (C * n), "1/(Cn), as if C were the λ of λ/2·‖w‖² beside the mean loss"),
        (1 / (2 * C * n), "1/(2Cn), as if C were the λ of λ‖w‖² beside the mean loss"),
        (1 / (2 * C), "1/(2C), as if C were the λ of λ‖w‖²"),
        (C / (2 * n), "your C divided by 2n"),
        (C / total, "your C divided by the total weight"),
        (C * (n / total), "your C divided by the mean weight"),
    ]
    return other_than(C, names)
