"""What is known of one fit."""

import pytest

from svmcheck import Problem, Solution
from svmcheck.testing.suite.examples.profiles import PROFILES
from svmcheck.testing.suite.process.messages import Answer
from svmcheck.testing.suite.trials import SolverUnderTest


@pytest.mark.parametrize(
    ("alpha", "status", "broken"),
    [
        ([1, 1], "pass", None),
        ([1.001, 1.001], "pass", None),
        ([0.5, 0.5], "fail", None),
        ([2, 2], "fail", "box_violated"),
        ([-1, -1], "fail", "box_violated"),
        ([1, 2], "fail", "box_violated"),
        ([1, 0.5], "fail", "equality_violated"),
    ],
)
def test_a_trial_says_which_constraint_is_broken(alpha, status, broken):
    solver = SolverUnderTest(None, PROFILES["standard"])
    trial = solver.judged(Problem([[0], [1]], [-1, 1]), 0, Answer(Solution(alpha=alpha)))
    assert (trial.status, trial.infeasible) == (status, broken)
