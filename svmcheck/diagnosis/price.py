"""The optimum for another C."""

import math
from collections.abc import Iterator

import numpy as np

from svmcheck.arithmetic.rounding import Interval
from svmcheck.bounds.candidate import Candidate
from svmcheck.diagnosis.bench import Bench
from svmcheck.diagnosis.conventions import named_prices
from svmcheck.diagnosis.price_screen import PriceScreen
from svmcheck.diagnosis.record import Diagnosis
from svmcheck.diagnosis.search import PathSearch
from svmcheck.diagnosis.trial import Hypothesis, Trial
from svmcheck.model.problem import form_of
from svmcheck.wording import number

_NARROWINGS = 4.0 ** -np.arange(6)  # of the screen, down to a sound solver's accuracy
_SPARE_NARROWINGS = 2  # the search takes a wider bracket than the last, which may have lost C
_OPEN_END = 1e6  # how far a search goes on a side that the screen leaves open

_CONVENTION = "Here C multiplies the sum of the losses, beside ½‖w‖²."


def other_price(bench: Bench) -> Iterator[Hypothesis]:
    stated, form = bench.stated, bench.form
    if not (form.hard or form_of(form.problem)) and bench.failed.shortfall.max() <= bench.tol:
        yield Hypothesis(_of_hard_margin(bench), stated.on(C=math.inf), guesses=1)
    yield from _from_scores(bench) if stated.alpha is None else _from_multipliers(bench)


def _from_multipliers(bench: Bench) -> Iterator[Hypothesis]:
    """C is the cap on α, or for the squared hinge the ratio of α to twice the slack."""
    stated, active = bench.stated, bench.form.active
    alpha, weight = np.asarray(stated.alpha)[active], bench.form.weights[active]
    if stated.problem.loss == "hinge":
        C = float((alpha / weight).max())
    else:
        slack = np.maximum(bench.failed.shortfall[active], 0)
        C = float(alpha @ slack / (2 * weight * slack @ slack))
    if not 0 < C < math.inf or math.isclose(C, stated.problem.C, rel_tol=bench.exact_fit):
        return
    for value in named_prices(bench.form.problem):
        if math.isclose(C, value, rel_tol=bench.close_fit):
            yield _hypothesis(bench, stated.on(C=value))
    yield _hypothesis(bench, stated.on(C=C))


def _from_scores(bench: Bench) -> Iterator[Hypothesis]:
    """The screen brackets C. Within the bracket, the named values are solved first."""
    stated = bench.stated
    if not bench.failed.scores.nominal_norm2 > 0:
        return
    unit = 1.0 if bench.form.hard else stated.problem.C
    brackets = _brackets(bench.price_screen(stated.on(C=unit), fitted=0), unit)
    if not brackets:
        return
    guess = math.sqrt(brackets[-1].low) * math.sqrt(brackets[-1].high)
    bracket = _beyond_stated(bench, brackets[max(len(brackets) - 1 - _SPARE_NARROWINGS, 0)])
    if not 0 < bracket.low <= bracket.high < math.inf or not 0 < guess < math.inf:
        return
    search = PathSearch(bench, lambda C: stated.on(C=C), _size, bracket)
    if fit := search.among(
        sorted(named_prices(bench.form.problem), key=lambda C: max(C / guess, guess / C))
    ):
        yield _hypothesis(bench, fit.trial)
    if bench.freedom > 1 and (fit := search.anywhere(guess)):
        yield _hypothesis(bench, fit.trial)


def _brackets(screen: PriceScreen, unit: float) -> list[Interval]:
    """The ranges of C that ever narrower screens allow, for as long as there is one."""
    found = []
    for narrowing in _NARROWINGS:
        low, high = screen.factors(float(narrowing))
        if not (low <= high and high > 0 and low < math.inf):
            break
        low = low or min(high, 1.0) / _OPEN_END
        found.append(Interval(unit * low, unit * min(high, max(low, 1.0) * _OPEN_END)))
    return found


def _beyond_stated(bench: Bench, bracket: Interval) -> Interval:
    """The stated optimum tells on which side of the stated C to look."""
    if bench.reference is None:
        return bracket
    C = bench.form.problem.C
    if _size(bench.failed) < _size(bench.reference):
        return Interval(bracket.low, min(bracket.high, C))
    return Interval(max(bracket.low, C), bracket.high)


def _size(candidate: Candidate) -> float:
    return math.sqrt(max(candidate.objective.regulariser(), 0.0))


def _hypothesis(bench: Bench, trial: Trial) -> Hypothesis:
    C, name = trial.problem.C, named_prices(bench.form.problem).get(trial.problem.C)
    if bench.form.classifies and (nu := trial.problem.nu) is not None:
        weights, slack = bench.form.weights, np.maximum(bench.failed.shortfall, 0)
        mass = bench.failed.scores.nominal_norm2 / C + weights @ slack  # Σα/C at an optimum
        own = number(float(mass / weights.sum()))
        clause = f"this is the optimum for ν = {own}, not {number(nu)}"
        remedy = f"Make sure that ν reaches the solver, or state nu = {own}."
        return Hypothesis(Diagnosis("wrong_C", clause, remedy), trial, fitted=1)
    clause = f"this is the optimum for C = {number(C)}"
    if bench.form.hard:
        clause = f"this is the soft-margin optimum for C = {number(C)}"
        remedy = (
            f"State C = {number(C)}. A hard margin takes C = ∞, or a C so large that no "
            "multiplier reaches it, and exists only for separable classes."
        )
    else:
        remedy = f"{_CONVENTION} Convert the solver's parameter to that, or state C = {number(C)}."
    if name:
        clause += f", which is {name}"
    elif not bench.form.hard:
        clause += f", not {number(bench.form.problem.C)}"
    diagnosis = Diagnosis("wrong_C", clause, remedy)
    return Hypothesis(diagnosis, trial, fitted=not name, guesses=bool(name))


def _of_hard_margin(bench: Bench) -> Diagnosis:
    return Diagnosis(
        "wrong_C",
        f"this is the hard-margin optimum, which any large enough C gives, but not "
        f"C = {number(bench.form.problem.C)}",
        "Make sure that C reaches the solver and bounds the multipliers, or state C = math.inf.",
    )
