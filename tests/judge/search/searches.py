"""Hypothesis searches for a wrong pass, a false alarm, and bounds that miss the optimum.

`python -m benchmarks.search` runs them for as long as you like.
"""

from bisect import bisect_left
from collections import Counter
from dataclasses import dataclass, field
from fractions import Fraction
from functools import partial
from typing import NamedTuple

import numpy as np
from hypothesis import HealthCheck, Phase, given, seed, settings, target
from hypothesis import strategies as st

from svmcheck import Problem, Solution, check
from svmcheck.auditing.check import examine
from svmcheck.model.problem import changed
from svmcheck.tolerances import DEFAULT_TOL
from tests.judge.search.distances import FAR, Distances, distances, unexcused
from tests.judge.search.problems import KINDS, mostly, nearly_level, optimum, problems
from tests.judge.search.rivals import FORMS, RIVALS, model_of
from tests.oracle import contains

FAMILIES = (*KINDS, "nu_classification", "nu_regression", "nearly_level")

_SHARES = [Fraction(1, 3**k) for k in range(30, -1, -1)]  # of the way from the optimum to a rival
_NEAR = FAR / 20  # a nearer solution is not worth a check
_SAME_NU = 0.05


class Fault(NamedTuple):
    what: str
    problem: Problem
    solution: Solution
    detail: object


@dataclass
class Tally:
    counts: Counter = field(default_factory=Counter)
    furthest: Distances = field(default_factory=lambda: Distances(0.0, 0.0, 0.0, 0.0))
    """Of the solutions that passed, from the optimum or a nudged one."""
    faults: list = field(default_factory=list)


class Case:
    """A problem with its exact optimum. A ν form is made from the C or ε form that it equals."""

    def __init__(self, truth, tally, *, with_nu):
        self.truth, self.tally, self.with_nu = truth, tally, with_nu
        self.problem = problem = truth.problem
        if with_nu:
            forgotten = {"C": 1.0} if problem.classes else {"epsilon": None}
            self.problem = changed(problem, nu=float(_nu(truth)), **forgotten)

    def passes(self, solution):
        """Leaves out the diagnosis of a failure, which would take most of the time."""
        result = examine(self.problem, solution, DEFAULT_TOL, causes=())
        return self._bounded(result, solution).verdict == "pass"

    def checked(self, solution, tol=DEFAULT_TOL):
        return self._bounded(check(self.problem, solution, tol), solution)

    def distances(self, solution, result):
        """A ν form has many optima: those of each C or ε that gives its ν."""
        truth = self._stated_by(result)
        if truth is None or (self.with_nu and abs(_nu(truth) / self.problem.nu - 1) > _SAME_NU):
            truth = self.truth
        found = unexcused(truth, solution)
        self.tally.counts["excused"] += max(found) < FAR <= max(distances(truth, solution))
        return found

    def report(self, what, solution, detail):
        self.tally.faults.append(Fault(what, self.problem, solution, detail))

    def _stated_by(self, result):
        """The optimum of the problem that the result's bounds are for."""
        if not self.with_nu:
            return self.truth
        stated = result.problem
        return optimum(changed(self.truth.problem, C=stated.C, epsilon=stated.epsilon))

    def _bounded(self, result, solution):
        self.tally.counts["checks"] += 1
        truth = self._stated_by(result)
        if not contains(result.objective_bounds, truth.objective):
            self.report("objective_bounds", solution, result.objective_bounds)
        if result.b_bounds is None:  # nothing more is claimed
            return result
        if not all(contains(result.b_bounds, b) for b in truth.intercepts()):
            self.report("b_bounds", solution, result.b_bounds)
        radius = result.w_error_bound
        if radius < np.inf and not truth.squared_distance(solution) <= Fraction(radius) ** 2:
            self.report("w_error_bound", solution, radius)
        return result


def false_alarm(case, draw, *, forms=FORMS):
    """The exact optimum, rounded to float64. The target is how near a finding comes to failing."""
    low, high = case.truth.intercepts()
    model = model_of(case.truth, b=low + (high - low) * draw(st.integers(0, 4)) / 4)
    with_b, strain = draw(st.sampled_from([True, True, False])), 0.0
    tol = draw(mostly(DEFAULT_TOL, st.sampled_from([1e-6, 0.3])))
    for form in forms if model.w is not None else ["alpha"]:
        solution = model.rounded(case.problem, form, with_b=with_b)
        result = case.checked(solution, tol)
        case.tally.counts["optima"] += 1
        case.tally.counts["undecided optima"] += result.verdict == "inconclusive"
        if result.verdict == "fail":
            case.report("false alarm", solution, f"at tol = {tol}: {result.summary}")
        misses = [f.value / f.tolerance for f in result.findings if f.value and f.tolerance]
        strain = np.nanmax([strain, *misses])
    target(float(np.log10(np.clip(strain, 1e-20, 1e20))))


def wrong_pass(case, draw, *, forms=FORMS, rivals=RIVALS):
    """Walk from the optimum towards a rival while that passes, and try the rival itself.

    The target is the distance reached.
    """
    form, own = draw(st.sampled_from(forms)), model_of(case.truth)
    if (rival := draw(st.sampled_from(rivals))(draw, case.truth)) is None:
        return

    def at(share):
        return own.towards(rival, share).rounded(case.problem, form)

    first = bisect_left(_SHARES, True, key=lambda s: max(distances(case.truth, at(s))) >= _NEAR)
    reached = None
    for share in _SHARES[first:-1]:
        if not case.passes(at(share)):
            break
        reached = at(share)
    if first < len(_SHARES) and case.passes(at(1)):
        reached = at(1)
    if reached is None or (result := case.checked(reached)).verdict != "pass":
        return
    found, tally = case.distances(reached, result), case.tally
    tally.counts["passes"] += 1
    tally.furthest = Distances(*map(max, tally.furthest, found))
    if max(found) >= FAR:
        case.report("wrong pass", reached, found)
    target(min(max(found), 2 * FAR))


def search(trial, family, examples, *, seeded=0, among=None, tally=None):
    """`among` holds further arguments of `problems`. A tally that is given is added to."""
    tally, with_nu = tally or Tally(), family.startswith("nu_")
    of_kind = partial(problems, family.removeprefix("nu_"), plain=with_nu)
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
        truth = optimum(problem)
        if truth is not None and not (with_nu and truth.coef @ truth.g == 0):
            tally.counts["problems"] += 1
            trial(Case(truth, tally, with_nu=with_nu), data.draw)

    run()
    return tally


def first_fault(trial, among, family="classification"):
    """Short runs, so that little is spent after it is found."""
    for seeded in range(50):
        if faults := search(trial, family, 6, seeded=seeded, among=among).faults:
            return faults[0]
    raise AssertionError("The search found nothing.")


def _nu(truth):
    return np.abs(truth.coef).sum() / truth.program.cost[: len(truth.coef)].sum()
