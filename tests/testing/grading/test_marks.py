import itertools
from fnmatch import fnmatchcase
from functools import cache

import numpy as np
import pytest

from svmcheck import Solution, solve
from svmcheck.testing.grading.marks import ORDINARY, Attempt, Step, attempts_of, marks_of
from svmcheck.testing.suite.plan import plan_of
from svmcheck.testing.suite.process.messages import Introduction, Live
from svmcheck.testing.suite.process.solver import Solver
from svmcheck.testing.suite.running import Runner
from tests.testing.suite.conftest import InProcess

ITEMS = "invariance-order-*", "loo-bound-separable-*", "optimality-tiny-*"


def points(fit, items=ITEMS, baseline=None):
    plan = plan_of()
    other = baseline and InProcess(Live(Solver(baseline)), 10)
    runner = Runner(InProcess(Live(Solver(fit)), 10), plan, Introduction(), other)
    chosen = [item for item in plan.items if any(fnmatchcase(item.id, p) for p in items)]
    attempts = [a for item in chosen for a in attempts_of(runner, item, runner.trials(item))]
    return [mark.points for mark in marks_of(attempts, conclusive=True)]


@cache
def best(problem):
    return solve(problem)


def zeros(problem):
    return np.zeros(len(problem.y))


SOLVERS = {
    "sound": (lambda p: Solution(alpha=best(p).alpha, b=best(p).b), [20, 40, 20, 20]),
    "primal": (lambda p: Solution(w=best(p).w, b=best(p).b), [20, 40, 20, 20]),
    "wrong b": (lambda p: Solution(alpha=best(p).alpha, b=best(p).b + 9), [20, 40, 0, 0]),
    "wrong b by w": (lambda p: Solution(w=best(p).w, b=best(p).b + 9), [20, 40, 0, 0]),
    "NaN for b": (lambda p: Solution(alpha=best(p).alpha, b=np.nan), [20, 40, 0, 0]),
    "no b": (lambda p: Solution(alpha=best(p).alpha), [20, 40, 0, 0]),
    "short": (lambda p: Solution(alpha=best(p).alpha / 9, b=0), [20, 0, 0, 0]),
    "infeasible": (lambda p: Solution(alpha=best(p).alpha + 2 * p.C, b=0), [0, 0, 0, 0]),
    "zero": (lambda p: Solution(alpha=zeros(p)), [0, 0, 0, 0]),
    "nan": (lambda p: Solution(alpha=zeros(p) + np.nan), [0, 0, 0, 0]),
    "raises": (lambda p: 1 / 0, [0, 0, 0, 0]),
}


@pytest.mark.parametrize("name", SOLVERS)
def test_each_fault_costs_the_points_that_the_scheme_states(name):
    fit, expected = SOLVERS[name]
    assert points(fit) == expected


def test_a_fault_on_edge_cases_alone_costs_only_their_points():
    def fit(problem):
        return SOLVERS["sound"][0](problem) if len(problem.y) > 3 else None

    assert points(fit, ("invariance-order-*", "optimality-tiny-*")) == [20, 40, 20, 0]


def test_against_a_baseline_a_wrong_b_does_not_cost_the_points_of_an_unlucky_alpha():
    turns = itertools.cycle(["short", "short", "wrong b"])

    def fit(problem):
        return SOLVERS[next(turns)][0](problem)

    items = ("invariance-order-overlapping-*",)
    assert points(fit, items)[1] < 40
    assert points(fit, items, baseline=SOLVERS["sound"][0])[:3] == [20, 40, 0]


def test_one_miss_in_many_is_not_rounded_away():
    attempts = [Attempt(True, Step.WHOLE)] * 9999 + [Attempt(True, Step.OPTIMAL)]
    assert [mark.points for mark in marks_of(attempts, conclusive=True)] == [20, 40, 19.9, 0]


def test_undecided_examples_are_left_out_only_of_a_conclusive_run():
    attempts = [Attempt(False, Step.WHOLE)] + [Attempt(False, None)] * 3
    assert marks_of(attempts, conclusive=True)[-1].points == 20
    assert marks_of(attempts, conclusive=False)[-1].points == 5


@pytest.mark.parametrize("profile", ["standard", "approximate"])
@pytest.mark.parametrize("nu", [None, True])
@pytest.mark.parametrize("kind", ["classification", "regression", "one_class"])
def test_every_kind_has_ordinary_data_and_edge_cases(kind, nu, profile):
    families = {item.family.name for item in plan_of(profile, kind=kind, nu=nu).items}
    assert families & ORDINARY
    assert families - ORDINARY
