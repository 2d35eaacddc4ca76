"""What is asked for, what is said, and how often it is wrong."""

import json
from collections import Counter

import numpy as np
import pytest
from scipy import sparse

from svmcheck import Kernel, Problem, Solution, check, load_case, solve
from svmcheck.arithmetic.form import Form
from svmcheck.arithmetic.kernel_space import float_space
from svmcheck.arithmetic.space import Function
from svmcheck.bounds.candidate import Candidate
from svmcheck.diagnosis import CAUSES, diagnose
from svmcheck.judge.rule import Terms, decide
from svmcheck.model.problem import changed
from svmcheck.solvers import proposals
from tests import shared
from tests.diagnosis.cases import LINEAR, RBF, WEIGHTS, cause_among, failure
from tests.diagnosis.faults import optimum, times
from tests.diagnosis.survey import outcomes

BEST = optimum(LINEAR)


def test_the_summary_is_verdict_then_diagnosis_then_remedy():
    result = failure(LINEAR, BEST._replace(b=0.0))
    assert result.summary.startswith("This model is not the solution")
    assert result.summary.endswith(f" {result.diagnosis} {result.remedy}")
    passed = check(LINEAR, BEST.shown("both"))
    assert (passed.cause, passed.diagnosis, passed.remedy) == (None, None, None)


def test_only_the_causes_asked_for_are_tried():
    solution = optimum(LINEAR, C=3).shown("alpha")
    named = {cause: cause_among([cause], LINEAR, solution) for cause in CAUSES}
    assert {cause for cause in CAUSES if named[cause] == cause} == {"wrong_C", "box_violated"}
    assert cause_among((), LINEAR, solution) is None
    assert check(LINEAR, solution).cause == "wrong_C"


def test_a_second_cause_that_holds_is_mentioned():
    """Every α is at its cap, so a smaller C scales them all."""
    problem = Problem([[0.0], [1.0], [3.0], [4.0]], [-1, -1, 1, 1], C=0.04)
    result = failure(problem, Solution([0.01] * 4, b=-0.12))
    assert result.cause == "wrong_C"
    assert "another explanation fits too: α and b are 0.25 times" in result.diagnosis


def test_an_omitted_b_is_recovered_for_each_problem():
    for parts in ("alpha", "w"):
        model = optimum(LINEAR, C=0.006)._replace(b=None)
        assert failure(LINEAR, model, parts).cause == "wrong_C"


@pytest.mark.parametrize(
    ("cause", "make"),
    [
        ("wrong_intercept", lambda p: optimum(p)._replace(b=1.0)),
        ("sign_flipped", lambda p: times(optimum(p), -1)),
        ("rescaled", lambda p: times(optimum(p), 3)),
        ("wrong_C", lambda p: optimum(p, C=0.41)),
        ("squared_hinge", lambda p: optimum(p, loss="squared_hinge")),
        ("intercept_missing", lambda p: optimum(p, intercept="none")),
        ("intercept_penalized", lambda p: optimum(p, intercept="penalized")),
        ("weights_ignored", lambda p: optimum(p, sample_weight=None)),
    ],
)
def test_a_kernel_expansion_without_multipliers(cause, make):
    problem = changed(RBF, kernel=Kernel("rbf", gamma=0.004), C=10, sample_weight=WEIGHTS)
    problem = changed(problem, y=np.arange(50) < 12)
    model = make(problem)
    f = Function(model.alpha * problem.y, None, model.b)
    decision = decide(Candidate(float_space(Form(problem)), None, f, 0.0), Terms(0.01, proposals))
    assert diagnose(decision, Solution(model.alpha, b=model.b)).cause == cause


@pytest.mark.parametrize("size", [1e-300, 1e-150, 1e150, 1e300])
def test_no_experiment_raises_at_the_ends_of_float64(size):
    problems = [LINEAR, changed(LINEAR, C=size), changed(LINEAR, X=LINEAR.X * size**0.5)]
    for problem in problems:
        for parts in ("alpha", "w"):
            small = changed(problem, X=problem.X[17:23], y=problem.y[17:23], sample_weight=None)
            model = times(BEST, size)._replace(alpha=np.full(6, size))
            assert check(small, model.shown(parts)).cause in (*CAUSES, None)


@pytest.mark.slow
def test_very_wide_sparse_data_is_not_filled():
    rows, columns = np.nonzero(RBF.X)
    X = sparse.csr_array((RBF.X[rows, columns], (rows, columns * 10**7)), shape=(50, 10**8))
    model = optimum(RBF, kernel=Kernel("rbf", gamma=0.2))
    assert failure(changed(RBF, X=X), model).cause == "wrong_kernel_parameter"


@pytest.mark.slow
def test_injected_faults_are_seldom_misnamed():
    """The first problems of survey.py."""
    found = [*outcomes("generated", range(2)), *outcomes("real", range(2))]
    grades = Counter(outcome.grade for outcome in found)
    assert [outcome for outcome in found if outcome.grade == "wrong"] == []
    assert grades["right"] >= 0.9 * len(found) >= 40
    tiny = Counter(outcome.grade for outcome in outcomes("tiny", range(4)))
    assert tiny["wrong"] <= 0.05 * tiny.total()


@shared.needs_shared
def test_the_outside_cases_get_an_accepted_cause():
    for name, path in shared.output_files().items():
        truth = json.loads(path.read_text())["truth"]
        if truth["verdict"] != "pass":
            assert check(*load_case(path)).cause in truth["causes"], name


def test_a_nu_model_is_tried_without_an_intercept_only_in_its_epsilon_form():
    """The solvers take no such ν problem, and ran for ever on this one."""
    X = [[3, 4], [2, 4], [3, 4], [2, 4], [3, 3], [2, 2], [4, 3]]
    problem = Problem(X, [-0.01, 0.01, 0, 0.01, -0.01, -0.01, 0.01], kind="regression", nu=0.1)
    best = solve(problem)
    result = check(problem, Solution(best.alpha, b=best.b + 0.01))
    assert (result.verdict, result.cause) == ("fail", "wrong_intercept")
