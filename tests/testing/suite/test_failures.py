"""A failure's record, text and snippet, for every kind of problem."""

import pytest

from svmcheck import Problem, Solution, solve
from svmcheck.model.case import problem_as_case
from svmcheck.model.solution import settled
from svmcheck.testing.suite.examples.profiles import PROFILES
from svmcheck.testing.suite.inquiry.failures import failure_of
from svmcheck.testing.suite.inquiry.investigation import Investigation
from svmcheck.testing.suite.process.messages import Answer, Introduction
from svmcheck.testing.suite.records import Defect
from svmcheck.testing.suite.text import defect_text
from svmcheck.testing.suite.trials import SolverUnderTest

X, LABELS, TARGETS = [[1], [2], [4], [5]], [-1, -1, 1, 1], [0, 2.5, 1, 3]
PROBLEMS = {
    "C = 2": Problem(X, LABELS, 2),
    "ν = 0.5": Problem(X, LABELS, nu=0.5),
    "C = 2, ε = 0.25": Problem(X, TARGETS, 2, kind="regression", epsilon=0.25),
    "C = 1, ν = 0.5": Problem(X, TARGETS, kind="regression", nu=0.5),
    "ν = 0.4": Problem(X, kind="one_class", nu=0.4),
}


def failure(problem, solution):
    solver = SolverUnderTest(None, PROFILES["standard"])
    trial = solver.judged(problem, 0, Answer(settled(problem, solution)), causes=None)
    return failure_of(Investigation(trial, trial, trial), Introduction(), 0.01)


def text_of(found):
    return defect_text(Defect(failure=found, items=("item",), known=None))


@pytest.mark.parametrize("setting", PROBLEMS)
def test_every_kind_is_told_row_by_row_and_its_snippet_fails(setting):
    problem = PROBLEMS[setting]
    best = solve(problem)
    wrong = Solution(best.alpha, b=best.b + 3)
    found = failure(problem, wrong)
    shifted = [score + 3 for score in found.expected.scores]
    assert found.implied.scores == pytest.approx(shifted)
    assert found.returned.alpha == pytest.approx(best.alpha)
    assert f"On 4 rows; linear kernel, {setting}:" in text_of(found)
    assert (" y  " in text_of(found)) == (problem.kind != "one_class")
    names = {"fit": lambda problem: wrong}
    with pytest.raises(AssertionError, match="not the solution"):
        exec(found.snippet, names)
    assert problem_as_case(names["problem"]) == problem_as_case(problem)


def test_only_what_was_returned_is_shown_as_returned():
    found = failure(Problem([[0], [2]], [-1, 1]), Solution(alpha=[0.25, 0.25]))
    returned = found.returned
    assert (returned.w, returned.b, returned.scores, returned.objective) == (None,) * 4
    assert (found.answer.alpha, found.answer.w) == ((0.25, 0.25), (0.5,))
    assert text_of(found).split().count("returned") == 1
    assert "f(x) implied" in text_of(found)
