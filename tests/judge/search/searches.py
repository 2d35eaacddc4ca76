"""Hypothesis searches for a wrong pass, a false alarm, and bounds that miss the optimum.

A pass is wrong if it breaks the theorem that it names, or if a number in its sentence is false.
`python -m benchmarks.search` runs the searches for as long as you like.
"""

from collections import Counter
from dataclasses import dataclass, field
from fractions import Fraction
from functools import partial
from typing import NamedTuple

import numpy as np
from hypothesis import HealthCheck, Phase, given, seed, settings, target
from hypothesis import strategies as st

from svmcheck import Problem, Solution
from svmcheck.explain.record import Context, record_of
from svmcheck.tolerances import DEFAULT_TOL
from tests.forms import decided
from tests.judge.search.problems import KINDS, mostly, nearly_level, optimum, problems
from tests.judge.search.rivals import FORMS, RIVALS, model_of
from tests.judge.search.theorems import miss_of, stated
from tests.oracle import broken_bounds

FAMILIES = (*KINDS, "nu_classification", "nu_regression", "nearly_level")
THEOREMS = ("backward", "forward")

_NEAREST = 48  # the walk starts at this negative power of 2 of the way to a rival
_BISECTIONS = 9  # of that exponent, which finds the last pass to 7%


class Fault(NamedTuple):
    what: str
    problem: Problem
    solution: Solution
    detail: object


@dataclass
class Tally:
    counts: Counter = field(default_factory=Counter)
    furthest: dict = field(default_factory=lambda: dict.fromkeys(THEOREMS, 0.0))
    """The largest share of what each theorem allows that a pass has used."""
    faults: list = field(default_factory=list)


class Case:
    """A problem with its exact optimum."""

    def __init__(self, truth, tally):
        self.truth, self.tally, self.problem = truth, tally, truth.problem

    def audited(self, solution, decision):
        """The record of a decision, and for a pass the share of its allowance that it has used."""
        record, share = record_of(decision, Context(solution=solution)), 0.0
        self.tally.counts["checks"] += 1
        for name in broken_bounds(self.truth, solution, record):
            self.report(name, solution, getattr(record, name))
        if theorem := record.theorem:
            miss = miss_of(self.truth, Solution(solution.alpha, solution.w, record.b), decision)
            self.tally.counts[f"{theorem} passes"] += 1
            share = max(miss.shares)
            self.tally.furthest[theorem] = max(self.tally.furthest[theorem], share)
            if share > 1:
                self.report("wrong pass", solution, (theorem, decision.tol, miss.shares))
            elif not _is_true(record, miss):
                self.report("false sentence", solution, (record.summary, *map(float, miss)))
        return record, share

    def report(self, what, solution, detail):
        self.tally.faults.append(Fault(what, self.problem, solution, detail))


def _is_true(record, miss):
    on_rows, turn = stated(record.summary)
    share = miss.shares[1] * record.tol**0.5
    return miss.on_rows <= on_rows and (turn is None or share <= turn)


def false_alarm(case, draw, *, forms=FORMS):
    """The exact optimum, rounded to float64. The target is how near a finding comes to failing."""
    low, high = case.truth.intercepts()
    model = model_of(case.truth, b=low + (high - low) * draw(st.integers(0, 4)) / 4)
    with_b, strain = draw(st.sampled_from([True, True, False])), 0.0
    # A ν-SVC without b is given the one for a margin of 1, which an optimum of 0 does not have.
    with_b |= case.truth.program.normalises and not case.truth.objective
    tol = draw(mostly(DEFAULT_TOL, st.sampled_from([1e-6, 0.3])))
    for form in forms if model.w is not None else ["alpha"]:
        solution = model.rounded(case.problem, form, with_b=with_b)
        record, _ = case.audited(solution, decided(case.problem, solution, tol))
        case.tally.counts["optima"] += 1
        case.tally.counts["undecided optima"] += record.verdict == "inconclusive"
        if record.verdict == "fail":
            case.report("false alarm", solution, f"at tol = {tol}: {record.summary}")
        misses = [f.value / f.tolerance for f in record.findings if f.value and f.tolerance]
        strain = np.nanmax([strain, *misses])
    target(float(np.log10(np.clip(strain, 1e-20, 1e20))))


def wrong_pass(case, draw, *, forms=FORMS, rivals=RIVALS):
    """Try a rival, and then look for the last pass on the way from the optimum to it.

    The target is how near that pass comes to breaking its theorem.
    """
    form, own = draw(st.sampled_from(forms)), model_of(case.truth)
    if (rival := draw(st.sampled_from(rivals))(draw, case.truth)) is None:
        return

    def judged(exponent):
        solution = own.towards(rival, Fraction(2.0**-exponent)).rounded(case.problem, form)
        return solution, decided(case.problem, solution)

    record, share = case.audited(*judged(0))
    if record.verdict != "pass":
        near, far, last = _NEAREST, 0, {}
        for _ in range(_BISECTIONS):
            solution, decision = judged(middle := (near + far) / 2)
            near, far = (middle, far) if decision.theorem else (near, middle)
            if decision.theorem:
                last[decision.theorem] = solution, decision
        share = max((case.audited(*found)[1] for found in last.values()), default=0.0)
    target(min(share, 2.0))


def search(trial, family, examples, *, seeded=0, among=None, tally=None):
    """`among` holds further arguments of `problems`. A tally that is given is added to."""
    tally = tally or Tally()
    of_kind = partial(problems, family.removeprefix("nu_"), with_nu=family.startswith("nu_"))
    drawn = nearly_level if family == "nearly_level" else of_kind

    @seed(seeded)
    @settings(
        max_examples=examples,
        database=None,
        deadline=None,
        phases=[Phase.generate, Phase.target],
        suppress_health_check=list(HealthCheck),
    )
    @given(drawn(**among or {}), st.data())
    def run(problem, data):
        if (truth := optimum(problem)) is not None:
            tally.counts["problems"] += 1
            trial(Case(truth, tally), data.draw)

    run()
    return tally


def first_fault(trial, among, family="classification"):
    """Short runs, so that little is spent after it is found."""
    for seeded in range(50):
        if faults := search(trial, family, 6, seeded=seeded, among=among).faults:
            return faults[0]
    raise AssertionError("The search found nothing.")
