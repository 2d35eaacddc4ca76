"""What a result says: each finding catches its own kind of wrong answer."""

import dataclasses
import json
import math
import pickle
from contextlib import nullcontext

import numpy as np
import pytest
from scipy import sparse

from svmcheck import InputError, Kernel, Problem, Solution, check, solve
from tests.examples import blobs, overlapping, separable

PROBLEM = overlapping()
BEST = solve(PROBLEM)
CLAIMS = [
    "primal-feasibility",
    "dual-feasibility",
    "stationarity",
    "complementary-slackness",
    "support-vectors",
    "intercept-recovery",
    "strong-duality",
    "psd",
]


def finding(result, claim):
    (found,) = (item for item in result.findings if item.claim == claim)
    return found


def statuses(result):
    return {item.claim: item.status for item in result.findings}


def test_an_optimum_passes_every_claim():
    result = check(PROBLEM, BEST)
    assert statuses(result) == dict.fromkeys(CLAIMS, "pass")
    assert all(item.value <= item.tolerance for item in result.findings)
    assert (result.cause, result.classifier_optimal, result.multipliers_valid) == (None, True, True)
    result.raise_if_failed()


def test_claims_about_what_was_not_given_do_not_apply():
    without_w = statuses(check(PROBLEM, Solution(alpha=BEST.alpha, b=BEST.b)))
    assert without_w == dict.fromkeys(CLAIMS, "pass") | {"stationarity": "not_applicable"}
    result = check(PROBLEM, Solution(w=BEST.w, b=BEST.b))
    absent = ["dual-feasibility", "complementary-slackness", "support-vectors"]
    assert statuses(result) == dict.fromkeys([*CLAIMS, "distance"], "pass") | dict.fromkeys(
        absent, "not_applicable"
    )
    assert result.kkt_violation is result.support_vectors is result.multipliers_valid is None


@pytest.mark.parametrize("with_alpha", [True, False])
def test_primal_feasibility_catches_a_broken_hard_margin(with_alpha):
    problem = separable()
    best = solve(problem)
    result = check(
        problem, Solution(best.alpha / 2 if with_alpha else None, best.w / 2, best.b / 2)
    )
    found = finding(result, "primal-feasibility")
    assert (found.status, found.value) == ("fail", pytest.approx(0.5))
    assert best.alpha[found.worst_rows[0]] > 0


def test_dual_feasibility_catches_the_box():
    other = solve(overlapping(C=2))
    found = finding(check(PROBLEM, other), "dual-feasibility")
    assert found.status == "fail"
    assert all(other.alpha[row] > 1 for row in found.worst_rows)


def test_dual_feasibility_catches_the_equality():
    result = check(PROBLEM, solve(overlapping(intercept="none")))
    assert finding(result, "dual-feasibility").status == "fail"
    assert "Every multiplier has 0 ≤ α ≤ C" in finding(result, "dual-feasibility").sentence


def test_the_findings_bound_a_weighted_multiplier_by_more_than_C():
    problem = Problem([[0], [1]], [-1, 1], C=0.25, sample_weight=[2, 2])
    right = check(problem, Solution(alpha=[0.5, 0.5], b=-0.25))
    assert "has 0 ≤ α ≤ C·weight," in finding(right, "dual-feasibility").sentence
    # Both rows are inside the margin, and an α that is above C is still short of its bound.
    short = check(problem, Solution(alpha=[0.4, 0.4], b=-0.2))
    assert "0 < α < C·weight must" in finding(short, "complementary-slackness").sentence
    assert "α = C·weight" in finding(short, "support-vectors").sentence


def test_the_findings_of_one_class_bound_a_multiplier_by_1():
    problem = Problem([[1], [2]], kind="one_class", nu=0.5)
    result = check(problem, Solution(alpha=[1, 0], b=-1))
    assert "has 0 ≤ α ≤ 1," in finding(result, "dual-feasibility").sentence


def test_a_lower_bound_is_rounded_down():
    """With w = 0.602 the free rows ask for b = −1, 0.398 and −0.806, so one misses by 0.699."""
    problem = Problem([[0], [1], [3]], [-1, 1, 1], C=10)
    result = check(problem, Solution([0.402, 0.302, 0.1], b=-0.3))
    assert "at least 0.69 from" in result.diagnosis


def test_stationarity_catches_a_w_that_is_not_from_alpha():
    result = check(PROBLEM, Solution(BEST.alpha, BEST.w * [1, 1.1], BEST.b))
    assert finding(result, "stationarity").status == "fail"
    assert finding(result, "dual-feasibility").status == "pass"


def test_slackness_and_support_vectors_name_a_row_that_should_not_count():
    margins = PROBLEM.y * BEST.decision_function(PROBLEM.X)
    far = [int(np.argmax(margins * (PROBLEM.y == sign))) for sign in (-1, 1)]
    alpha = BEST.alpha.copy()
    alpha[far] = 0.05
    result = check(PROBLEM, Solution(alpha=alpha))
    assert set(finding(result, "complementary-slackness").worst_rows[:2]) == set(far)
    assert finding(result, "complementary-slackness").status == "fail"
    assert finding(result, "support-vectors").status == "fail"
    assert finding(result, "dual-feasibility").status == "pass"


@pytest.mark.parametrize("intercept", ["free", "none", "penalized"])
@pytest.mark.parametrize("with_alpha", [True, False])
def test_intercept_recovery_catches_a_wrong_b(intercept, with_alpha):
    problem = overlapping(intercept=intercept)
    best = solve(problem)
    result = check(problem, Solution(best.alpha if with_alpha else None, best.w, best.b + 0.7))
    assert finding(result, "intercept-recovery").status == "fail"
    if with_alpha:
        assert finding(result, "intercept-recovery").value == pytest.approx(0.7)
        assert finding(result, "dual-feasibility").status == "pass"


def test_strong_duality_catches_a_feasible_but_poor_alpha():
    found = finding(check(PROBLEM, Solution(alpha=BEST.alpha / 3)), "strong-duality")
    assert found.status == "fail"


def test_psd_catches_a_negative_eigenvalue():
    problem = Problem([[1], [2]], [0, 1], kernel=Kernel("sigmoid", coef0=1))
    found = finding(check(problem, Solution(alpha=[1, 1])), "psd")
    assert (found.status, found.value > found.tolerance) == ("fail", True)
    assert "-0.0132" in found.sentence


def test_margin_support_vectors_and_slack():
    problem = Problem([[-2], [0], [1], [1.5], [4]], list("aabab"), C=1)
    result = check(problem, solve(problem, "exact"))
    # w = 1/2 and b = −1, with rows 1 and 4 on the margins.
    assert (result.b, result.margin) == (-1, pytest.approx(2))
    assert result.support_vectors.free.tolist() == [1, 4]
    assert result.support_vectors.bounded.tolist() == [2, 3]
    assert result.slack.tolist() == pytest.approx([0, 0, 1.5, 0.75, 0], abs=1e-15)
    assert (result.objective, result.training_accuracy) == (pytest.approx(2.375), 0.8)
    assert result.problem.classes == ("a", "b")


def test_a_missing_b_is_recovered_and_noted():
    result = check(PROBLEM, Solution(alpha=BEST.alpha))
    assert (result.verdict, result.b) == ("pass", pytest.approx(BEST.b))
    assert "No b was given" in result.notes[0]


def test_right_multipliers_with_a_wrong_b_are_valid_and_the_summary_gives_the_b():
    result = check(PROBLEM, Solution(BEST.alpha, BEST.w, BEST.b + 1))
    assert (result.verdict, result.classifier_optimal, result.multipliers_valid) == (
        "fail",
        False,
        True,
    )
    assert f"b should be {BEST.b:.3g}, not" in result.summary


def test_misses_are_graded():
    summaries = [
        check(PROBLEM, Solution(BEST.alpha, b=BEST.b + s)).summary for s in (0.012, 0.3, 1e5)
    ]
    assert "near miss, 1.2 times" in summaries[0]
    assert "clear miss, 30 times" in summaries[1]
    assert "its objective is 210,000 times the optimum" in summaries[2]


@pytest.mark.parametrize(
    ("solution", "verdict"),
    [
        (BEST, "pass"),
        (Solution(predict=np.sign(BEST.decision_function(PROBLEM.X))), "inconclusive"),
        (Solution(BEST.alpha, b=BEST.b + 1), "fail"),
    ],
)
@pytest.mark.parametrize("allowed", [False, True])
def test_only_a_pass_is_true_and_silent(solution, verdict, allowed):
    result = check(PROBLEM, solution)
    assert (result.verdict, bool(result)) == (verdict, verdict == "pass")
    silent = verdict == "pass" or (allowed and verdict == "inconclusive")
    with nullcontext() if silent else pytest.raises(AssertionError, match=verdict.upper()):
        result.raise_if_failed(**{"allow_inconclusive": True} if allowed else {})


def test_raise_if_failed_says_what_failed():
    with pytest.raises(AssertionError, match=r"(?s)FAIL.*intercept-recovery"):
        check(PROBLEM, Solution(BEST.alpha, b=BEST.b + 1)).raise_if_failed()


@pytest.mark.parametrize(
    ("problem", "solution"),
    [
        (PROBLEM, BEST),
        (PROBLEM, Solution(w=[math.nan, 0], b=0)),
        (overlapping(C=math.inf), Solution(w=[0, 0], b=0)),
    ],
)
def test_json_is_strict_and_keyed_by_the_attributes(problem, solution):
    result = check(problem, solution)
    loaded = json.loads(result.to_json(), parse_constant=pytest.fail)
    assert list(loaded) == [f.name for f in dataclasses.fields(result) if f.name[0] != "_"]
    assert (loaded["verdict"], loaded["format_version"]) == (result.verdict, 1)
    assert [item["claim"] for item in loaded["findings"]] == CLAIMS


@pytest.mark.parametrize("method", ["auto", "exact"])
def test_results_can_cross_processes(method):
    best = pickle.loads(pickle.dumps(solve(PROBLEM, method)))
    result = check(PROBLEM, best)
    copy = pickle.loads(pickle.dumps(result))
    assert copy.to_json() == result.to_json()
    assert result.proven_predictions(PROBLEM.X).all()


@pytest.mark.parametrize("kernel", [Kernel("linear"), Kernel("rbf")], ids=repr)
def test_sparse_and_dense_rows_give_one_result(kernel):
    X, y = blobs()
    X[X < 0] = 0
    other = solve(Problem(X, y, C=2, kernel=kernel))
    dense, thin = (check(Problem(A, y, kernel=kernel), other) for A in (X, sparse.csc_matrix(X)))
    assert statuses(thin) == statuses(dense)
    assert thin.kkt_violation == pytest.approx(dense.kkt_violation)


@pytest.mark.parametrize("tol", [0, -1, 0.5, math.nan, "0.01"])
def test_a_bad_tolerance_is_refused(tol):
    with pytest.raises(InputError, match="tol"):
        check(PROBLEM, BEST, tol)


def test_swapped_arguments_are_refused():
    with pytest.raises(InputError, match="problem must be"):
        check(BEST, PROBLEM)
