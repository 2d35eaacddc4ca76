import itertools
import random
from dataclasses import replace
from fnmatch import fnmatchcase
from functools import cache

import numpy as np
import pytest
from sklearn.svm import SVR

from examples import simplified_smo
from svmcheck import InputError, Problem, Solution, solve, suite
from svmcheck.testing.suite import baseline
from svmcheck.testing.suite.defects import solver_record
from svmcheck.testing.suite.plan import plan_of
from svmcheck.testing.suite.process.messages import Introduction, Live
from svmcheck.testing.suite.process.solver import Solver
from svmcheck.testing.suite.running import Runner
from tests.testing.suite.conftest import InProcess

pytestmark = pytest.mark.usefixtures("in_process")

PROBLEM = Problem([[0], [1], [3], [4]], [-1, -1, 1, 1], C=10)


def right(problem):
    """The margin runs from 1 to 3, so w = 1 and b = −2."""
    return Solution(alpha=np.isin(problem.X[:, 0], [1, 3]) / 2, b=-2)


def short(problem):
    return Solution(alpha=right(problem).alpha / 2, b=-1)


def infeasible(problem):
    return Solution(alpha=right(problem).alpha * 40, b=-2)


def raising(problem):
    raise ValueError


def in_turn(*solvers):
    """The last one from then on."""
    turns = itertools.chain(solvers, itertools.repeat(solvers[-1]))
    return lambda problem: next(turns)(problem)


def runner_of(fit, other, **options):
    own, other = (InProcess(Live(Solver(each)), 10) for each in (fit, other))
    return Runner(own, plan_of(**options), Introduction(), other)


def weighed(runner, problem=PROBLEM):
    return runner._weighed(runner.tested.trial(problem, 0))


@pytest.mark.parametrize(
    ("fits", "others", "excuse"),
    [
        ([short], [right], None),
        ([short], [right] * 15 + [short], baseline.BASELINE_MISSES),
        ([short], [right, raising], baseline.BASELINE_MISSES),
        ([short] * 64 + [right], [right], baseline.SOLVER_RECOVERS),
        ([infeasible, right], [infeasible], None),
        ([short, infeasible, right], [right], None),
        ([short, raising, right], [right], None),
        ([raising, right], [short], None),
        ([raising], [right, raising], baseline.BASELINE_FAILS_ALIKE),
    ],
)
def test_which_failures_count(fits, others, excuse):
    trial = weighed(runner_of(in_turn(*fits), in_turn(*others)))
    assert (trial.status, trial.excused) == (("inconclusive", True) if excuse else ("fail", False))
    assert trial.remark == (excuse or "")


def test_a_solver_with_a_fixed_generator_gets_other_runs_too():
    def fit(problem):
        lucky = problem.X[random.Random(0).randrange(4), 0] == 0
        return right(problem) if lucky else short(problem)

    assert weighed(runner_of(fit, right)).remark == baseline.SOLVER_RECOVERS


@pytest.mark.parametrize(("hidden_by", "excused"), [({4}, False), ({1, 3, 4}, True)])
def test_a_random_solver_is_not_excused_by_a_minority_of_orders(hidden_by, excused):
    def fit(problem):
        if problem.X[0, 0] in hidden_by:
            return right(problem)
        return Solution(alpha=right(problem).alpha, b=random.random())

    assert weighed(runner_of(fit, right)).excused == excused


def test_a_baseline_that_never_answers_is_refused():
    with pytest.raises(
        baseline.BaselineError, match=r"answered no problem tried\. It raised ValueError"
    ):
        weighed(runner_of(short, raising))


def test_a_baseline_that_passes_by_the_luck_of_rounding_proves_nothing():
    def lucky(problem):
        return right(problem) if problem.C + 990 - 990 == problem.C else short(problem)

    assert lucky(PROBLEM).b == -2
    assert weighed(runner_of(short, lucky)).remark == baseline.BASELINE_MISSES


@pytest.mark.parametrize(("known", "calls"), [(None, 4), ({"*": "all"}, 12)])
def test_fewer_runs_decide_only_once_the_verdict_is_certain(known, calls):
    seen = []
    runner = runner_of(short, lambda p: seen.append(p) or right(p), known_failures=known)
    assert weighed(runner).status == "fail"
    seen.clear()
    assert weighed(runner, Problem(PROBLEM.X, PROBLEM.y, C=20)).status == "fail"
    assert len(seen) == calls


def compared(fit, other, only):
    runner = runner_of(fit, other)
    records = [runner.run(item) for item in runner.plan.items if fnmatchcase(item.id, only)]
    setup = runner.plan.setup("fit", "file.py:fit", "")
    return solver_record(replace(setup, baseline="taught"), records)


def smo(kind, problem):
    return kind(problem.kernel(problem.X, problem.X), problem.y, problem.C).train(patience=10)


def faithful(problem):
    return smo(simplified_smo.SimplifiedSMO, problem)


class Slipped(simplified_smo.SimplifiedSMO):
    def ends(self, i, j):
        low, high = super().ends(i, j)
        return low, high if self.y[i] == self.y[j] else 2 * self.C


def test_a_faithful_smo_passes_against_itself_and_says_so():
    record = compared(faithful, faithful, "optimality-overlapping-*")
    assert record.verdict == "pass"
    assert (excused := record.items[0].excused)
    assert f"baseline taught, which excused {excused} failed example" in record.summary


def test_a_slip_in_a_bound_is_not_excused():
    record = compared(lambda problem: smo(Slipped, problem), faithful, "*-order-overlapping-*")
    assert "box_violated" in [defect.failure.defect for defect in record.defects]


def test_a_baseline_that_solves_nothing_lets_nothing_pass():
    @cache
    def mostly_wrong(problem):
        best = solve(problem)
        return Solution(alpha=best.alpha, b=best.b + 9 * (problem.C != 16))

    def idle(problem):
        return Solution(alpha=0 * problem.y, b=9)

    record = compared(mostly_wrong, idle, "optimality-overlapping-*")
    assert record.items[0].passed
    assert record.verdict == "inconclusive"
    assert "Test the baseline itself" in record.summary


@pytest.mark.parametrize(
    "form",
    [{"kind": "one_class"}, {"nu": True}, {"kind": "regression"}, {"multiclass": "ovr"}],
    ids=str,
)
def test_a_miss_counts_against_a_sound_baseline_in_every_kind(form):
    def scaled(problem):
        return solved(problem, 0.25)

    def solved(problem, share=1):
        if hasattr(problem, "parts"):
            return [solved(part.problem, share) for part in problem.parts]
        best = solve(problem)
        return Solution(w=best.w * share, b=best.b + 1 - share)

    runner = runner_of(scaled, solved, **form)
    runner.comparison.runs = baseline.TALLY
    item = next(item for item in runner.plan.items if item.id.startswith("invariance-order"))
    assert "fail" in {trial.status for trial in runner.trials(item)}


@pytest.mark.parametrize("other", [3, SVR()])
def test_an_unfit_baseline_is_refused_at_once(other):
    with pytest.raises(InputError, match="The baseline cannot be used"):
        suite(solve, baseline=other)
