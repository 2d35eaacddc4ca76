"""Each claim catches a solver that only it is aimed at, and failures are told truly."""

import math
import random

import numpy as np
import pytest

from svmcheck import NotSeparableError, Problem, Solution, check, solve
from svmcheck.model.case import parse_case
from svmcheck.model.solution import settled
from svmcheck.testing.suite.plan import plan_of
from svmcheck.testing.suite.process.messages import Answer
from svmcheck.testing.suite.text import defect_text, remarks
from svmcheck.testing.suite.trials import SolverUnderTest
from tests.zoo.running import run_suite

pytestmark = pytest.mark.usefixtures("in_process")


def moved(problem, by=5.0):
    best = solve(problem)
    return Solution(best.alpha, b=best.b + by)


def wrong_if(condition):
    return lambda problem: moved(problem, 5.0 * bool(condition(problem)))


def failure(solver, only="optimality-overlapping-*", **options):
    return run_suite(solver, only, **options).defects[0].failure


@pytest.mark.parametrize(
    ("claim", "condition", "words"),
    [
        ("order", lambda p: p.y[0] > 0, "reverse order"),
        ("labels", lambda p: p.y[0] > 0, "labels swapped"),
        ("rotation", lambda p: (p.X * 8 % 1).any(), "rotated"),
        ("translation", lambda p: p.X.min() > 8, "16 added"),
        ("scale", lambda p: np.abs(p.X).max() > 100, "times 1024"),
        ("weight", lambda p: p.sample_weight.min() < 1, "half the weight"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_each_invariance_catches_a_solver_that_lacks_it(claim, condition, words):
    record = run_suite(wrong_if(condition), f"invariance-{claim}-*", weights=True)
    stories = [" ".join(item.failure.story) for item in record.items if item.failure]
    assert any(words in story for story in stories)


def test_shrinking_keeps_rows_apart_where_the_fault_does_not_need_them_together():
    # At 0 and 1, the optimum without an intercept would have these α too.
    assert sorted(failure(moved, "optimality-separable-*").case["X"]) == [[0], [2]]


def test_the_loo_bound_catches_refits_that_predict_backwards():
    def backwards(problem):
        best = solve(problem)
        return Solution(w=-best.w, b=-best.b)

    found = failure(backwards, "loo-bound-separable-*")
    assert "support vectors" in found.story[1]
    assert found.cause == "sign_flipped"


@pytest.mark.parametrize(
    ("otherwise", "kind"),
    [(None, None), (Solution(w=[math.nan]), "nan"), (Solution(w=[1.0]), "not_refused")],
    ids=["none", "nan", "model"],
)
def test_inseparable_data_must_be_refused(otherwise, kind):
    def fit(problem):
        try:
            return solve(problem)
        except NotSeparableError:
            return otherwise and Solution(w=np.resize(otherwise.w, problem.X.shape[1]))

    (item,) = run_suite(fit, "refusal-*", hard_margin=True).items
    assert (item.failure and item.failure.kind) == kind
    assert kind is None or item.failure.rows == 2


def test_a_failure_shrinks_to_the_least_that_shows_it():
    found = failure(wrong_if(lambda p: len(p.y) >= 4), "optimality-blobs-*")
    problem, solution = parse_case(found.case)
    assert (found.rows, problem.X.shape[1], problem.C) == (4, 1, 1)
    assert found.rows_drawn >= 16
    assert set(problem.X.ravel()) <= set(range(-4, 5))
    assert check(problem, solution).cause == found.cause == "wrong_intercept"
    assert found.returned.b == pytest.approx(found.expected.b + 5)
    assert found.intermittent is None


def test_shrinking_keeps_to_one_exception():
    def fit(problem):
        raise (KeyError if len(problem.y) > 2 else ValueError)("\x1b[2J<b>")

    record = run_suite(fit, "optimality-overlapping-*")
    (defect,) = record.defects
    assert (defect.failure.defect, defect.failure.rows) == ("raised:KeyError", 3)
    assert "\x1b" not in defect_text(defect)


def test_a_failure_that_depends_on_the_seed_is_intermittent_and_repeatable():
    found = failure(wrong_if(lambda p: random.random() < 0.3))
    assert "The seed in the snippet repeats it" in found.intermittent
    assert random.Random(found.seed).random() < 0.3
    assert f"random.seed({found.seed})" in found.snippet


def test_a_failure_that_no_seed_controls_is_intermittent_too():
    calls = iter(range(10**9))
    found = failure(wrong_if(lambda p: next(calls) % 3 == 0))
    assert "does not repeat it" in found.intermittent
    assert found.rows == 2


def test_the_approximate_profile_forgives_a_little_and_no_more():
    def stretched(factor):
        def fit(problem):
            best = solve(problem)
            return Solution(w=factor * best.w, b=factor * best.b)

        return fit

    item = "optimality-separable-*"  # w may be off by √tol: 10%, or 32% under that profile
    assert run_suite(stretched(0.88), item).verdict == "fail"
    assert run_suite(stretched(0.88), item, profile="approximate").verdict == "pass"
    assert run_suite(stretched(0.5), item, profile="approximate").verdict == "fail"


def test_known_failures_match_by_cause_and_stale_ones_are_named():
    known = {"raised:KeyError": "not written yet", "wrong_C": "long mended"}
    record = run_suite(lambda p: {}[0], profile="approximate", known_failures=known)
    assert {item.status for item in record.items} == {"known"}
    assert record.verdict == "inconclusive"
    assert record.stale == ("wrong_C",)
    assert any("'wrong_C' matched nothing" in remark for remark in remarks(record))


def test_a_hard_margin_that_has_a_solution_must_not_be_refused():
    def timid(problem):
        return solve(Problem([[0], [0]], [-1, 1], problem.C))

    assert failure(timid, "optimality-hard_margin-*", hard_margin=True).kind == "raised"


def test_w_alone_is_not_blamed_for_what_a_stopping_rule_cannot_see():
    solver = SolverUnderTest(None, plan_of().profile)
    X, y = [[0, 1], [1, 1], [1, 0]], [-1, 1, -1]
    for C, status in ((1e-3, "inconclusive"), (0.1, "fail")):
        answer = Answer(Solution(w=[C, 0], b=-1 - C / 2))
        assert solver.judged(Problem(X, y, C), 0, answer).status == status


def test_a_known_failure_does_not_hide_another_in_its_item():
    def fit(problem):
        raise KeyError if len(problem.y) == 3 else ValueError

    for known, other in (("KeyError", "ValueError"), ("ValueError", "KeyError")):
        listed = {f"raised:{known}": "not written yet"}
        found = failure(fit, "optimality-tiny-*", known_failures=listed)
        assert found.defect == f"raised:{other}"


@pytest.mark.parametrize(
    ("outputs", "status"),
    [
        ({}, "pass"),
        ({"predict": [-1, 1], "decision_function": [-1, 1]}, "pass"),
        ({"alpha": [0.5, 0.9]}, "fail"),
        ({"predict": [1, 1]}, "fail"),
        ({"decision_function": [1, -1]}, "fail"),
    ],
)
def test_the_approximate_profile_forgives_no_wrong_output(outputs, status):
    problem = Problem([[0], [2]], [-1, 1])  # α = ½, w = 1 and b = −1
    answer = Answer(
        settled(problem, Solution(**{"alpha": [0.5, 0.5], "w": [1], "b": -1} | outputs))
    )
    assert (
        SolverUnderTest(None, plan_of("approximate").profile).judged(problem, 0, answer).status
        == status
    )
