"""Models that show their scores or their labels, alone or with their coefficients."""

import math

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from svmcheck import Kernel, Problem, Solution, check, solve
from svmcheck.limits import PROBED_COLUMNS, RECOVERY_ROWS
from svmcheck.readers.sides import sides
from tests.forms import KERNELS, RBF, blobs, drawn, fitted, verdict

each_kernel = pytest.mark.parametrize("kernel", KERNELS.values(), ids=KERNELS)


@each_kernel
@pytest.mark.parametrize("family", ["overlapping", "duplicates", "both_labels", "w_zero", "d_gt_n"])
def test_a_default_svc_never_fails_by_its_outputs(family, kernel):
    for problem in drawn(family, kernel, 4):
        model = fitted(problem)
        assert verdict(problem, Solution(decision_function=model.decision_function)) != "fail"
        assert verdict(problem, Solution(predict=model.predict)) == "inconclusive"


@each_kernel
@pytest.mark.parametrize(
    "options",
    [{}, {"loss": "squared_hinge"}, {"intercept": "none"}, {"intercept": "penalized"}],
    ids=str,
)
def test_right_scores_pass_and_wrong_ones_fail(kernel, options):
    problem = blobs(kernel, **options)
    f = solve(problem).decision_function
    for right in (f, f(problem.X), lambda X: f(X).astype(np.float32)[:, None]):
        assert verdict(problem, Solution(decision_function=right)) == "pass"
    for wrong in (lambda X: f(X) + 0.5, lambda X: 1.5 * f(X), lambda X: -f(X), f(problem.X) / 2):
        assert verdict(problem, Solution(decision_function=wrong)) == "fail"


@pytest.mark.parametrize("K", [Kernel("rbf", gamma=0.8), lambda A, B: np.exp(-cdist(A, B) / 2)])
def test_the_optimum_of_another_kernel_fails(K):
    scores = solve(blobs(K)).decision_function
    result = check(blobs(RBF), Solution(decision_function=scores))
    assert result.verdict == "fail"


def test_probes_show_a_kernel_that_the_training_rows_cannot():
    problem = Problem([[0.0], [9.0]], [-1, 1], C=10, kernel=RBF)
    f = solve(Problem(problem.X, problem.y, C=10, kernel=Kernel("rbf"))).decision_function
    assert (
        "no function of the stated kernel" in check(problem, Solution(decision_function=f)).summary
    )
    result = check(problem, Solution(decision_function=f(problem.X)))
    assert (result.verdict, "training rows alone" in result.notes[0]) == ("pass", True)


def test_a_linear_model_must_be_affine_and_right_where_the_rows_do_not_reach():
    problem = Problem([[-1.0, 0.0], [1.0, 0.0]], [-1, 1], C=10)
    assert (
        "no function w·x + b"
        in check(problem, Solution(decision_function=lambda X: X[:, 0] ** 3)).summary
    )
    assert verdict(problem, Solution(decision_function=lambda X: X @ [1, 0.3])) == "fail"


@each_kernel
def test_flat_scores_that_rank_the_rows_backwards_fail(kernel):
    problem = Problem([[0.0], [1.0], [2.0], [3.0]], [-1, -1, 1, 1], C=1e-6, kernel=kernel)
    best = solve(problem)
    f = best.decision_function
    assert verdict(problem, Solution(decision_function=f)) == "pass"
    for parts in ({}, {"alpha": best.alpha, "b": best.b}):
        backwards = Solution(**parts, decision_function=lambda X: -f(X))
        assert check(problem, backwards).cause == "sign_flipped"
        assert verdict(problem, backwards) == "fail"


@each_kernel
def test_scores_are_diagnosed_alone_and_beside_optimal_multipliers(kernel):
    best = solve(problem := blobs(kernel))
    f = best.decision_function
    assert check(problem, Solution(decision_function=lambda X: f(X) + 1)).cause == "wrong_intercept"
    result = check(problem, Solution(best.alpha, decision_function=lambda X: 3 * f(X)))
    assert (result.verdict, result.cause, result.multipliers_valid) == ("fail", "rescaled", True)


@pytest.mark.parametrize("part", ["decision_function", "predict"])
def test_where_there_is_no_optimum(part):
    overlap = Problem([[0.0], [1.0], [2.0]], [1, -1, 1], C=math.inf)
    assert "no hard margin" in check(overlap, Solution(**{part: [1, -1, 1]})).summary
    indefinite = Problem([[1, 2], [2, 1]], [-1, 1], kernel="precomputed")
    assert check(indefinite, Solution(**{part: [-1, 1]})).cause == "indefinite_kernel"


@pytest.mark.parametrize(
    "problem", [blobs(RBF, n=RECOVERY_ROWS + 1), blobs(n=3, d=PROBED_COLUMNS + 1)], ids=["n", "d"]
)
def test_scores_are_judged_where_the_problem_is_too_large_to_recover_their_function(problem):
    scores = fitted(problem).decision_function(problem.X)
    assert verdict(problem, Solution(decision_function=scores)) == "pass"
    assert verdict(problem, Solution(decision_function=scores / 2)) == "fail"


def test_probes_cannot_fail_a_function_that_is_too_large_to_recover(monkeypatch):
    monkeypatch.setattr("svmcheck.judge.recovery.RECOVERY_ROWS", 1)
    problem = Problem([[0.0], [9.0]], [-1, 1], C=10, kernel=RBF)
    f = solve(Problem(problem.X, problem.y, C=10, kernel=Kernel("rbf", gamma=2))).decision_function
    result = check(problem, Solution(decision_function=f))
    assert (result.verdict, result.cause) == ("inconclusive", "unexplained")
    assert "Give alpha" in result.remedy


def test_scores_that_rounding_could_explain_are_inconclusive():
    X = 1e4 + np.arange(4.0)[:, None]
    problem = Problem(X, [-1, 1, -1, 1], kernel=Kernel("poly", degree=2))
    result = check(problem, Solution(decision_function=problem.y))
    assert (result.verdict, result.cause) == ("inconclusive", "low_precision")


@each_kernel
def test_labels_never_pass_and_say_what_is_missing(kernel):
    f = solve(problem := blobs(kernel)).decision_function
    for labels in (lambda X: np.sign(f(X)), lambda X: f(X) > 0, np.sign(f(problem.X))):
        result = check(problem, Solution(predict=labels))
        assert result.verdict == "inconclusive"
        assert "labels cannot prove that" in result.summary
        assert "decision_function" in result.remedy


@each_kernel
def test_wrong_labels_fail_with_a_cause_only_where_it_is_confirmed(kernel):
    f = solve(problem := blobs(kernel, C=4)).decision_function
    for predict, cause in [
        (lambda X: f(X) < 0, "sign_flipped"),
        (lambda X: f(X) > 0.95, "wrong_intercept"),
        (lambda X: np.ones(len(X)), "unexplained"),
        (lambda X: X[:, 0] > X[:, 1], "unexplained"),
    ]:
        result = check(problem, Solution(predict=predict))
        assert (result.verdict, result.cause) == ("fail", cause)


@pytest.mark.parametrize("C", [10, math.inf])
def test_a_boundary_that_separates_but_is_off_centre_fails(C):
    problem = Problem([[0.0, 0.0], [2.0, 0.0]], [-1, 1], C=C)
    for w, b, expected in [
        ([1, 0], -1.005, "inconclusive"),
        ([1, 0], -1.1, "inconclusive"),  # a function that passes has these labels
        ([1, 0], -1.3, "fail"),
        ([1, 0.5], -1, "fail"),
    ]:
        assert verdict(problem, Solution(predict=lambda X, w=w, b=b: X @ w + b > 0)) == expected


def test_a_zero_on_the_boundary_is_no_error_but_elsewhere_is():
    problem = Problem([[-1.0], [0.0], [0.0], [1.0], [2.0]], [-1, -1, 1, 1, 1], C=10)
    assert verdict(problem, Solution(w=[1], b=0, predict=[-1, 0, 0, 1, 1])) == "pass"
    assert verdict(problem, Solution(w=[1], b=0, predict=[-1, 0, 0, 1, 0])) == "fail"


def test_outputs_must_be_those_of_the_coefficients_even_if_both_are_optimal():
    problem = Problem([[0.0], [1.0]], [-1, 1], C=1)  # w = 1, and any b from −1 to 0
    for part in (
        {"decision_function": lambda X: X - 0.1},
        {"predict": lambda X: X > 0.1},
    ):
        assert verdict(problem, Solution([1, 1], b=-0.1, **part)) == "pass"
        assert verdict(problem, Solution([1, 1], **part)) == "pass"
        assert verdict(problem, Solution([1, 1], b=-0.9, **part)) == "fail"
    both = Solution(decision_function=lambda X: X - 0.1, predict=lambda X: X < 0.1)
    assert check(problem, both).cause == "sign_flipped"


def test_scores_that_agree_cost_no_solve():
    best = solve(problem := blobs(RBF))
    result = check(
        problem, Solution(best.alpha, b=best.b, decision_function=best.decision_function)
    )
    alone = check(problem, Solution(best.alpha, b=best.b))
    assert (result.theorem, result.summary, result.findings) == (
        "backward",
        alone.summary,
        alone.findings,
    )


@pytest.mark.parametrize("part", ["decision_function", "predict"])
def test_nan_fails(part):
    best = solve(problem := blobs())
    result = check(problem, Solution(best.alpha, **{part: lambda X: np.full(len(X), np.nan)}))
    assert (result.verdict, f"{part} holds NaN" in result.summary) == ("fail", True)


def test_sides_of_every_form():
    problem, rows = Problem([[0.0], [1.0]], ["a", "b"], C=10), [[-1.0], [0.5], [3.0]]
    for solution in (
        solve(problem),
        Solution(w=[2]),
        Solution(dual_coef=[2, -2], support_vectors=[[1], [0]]),
        Solution(decision_function=lambda X: 2 * X - 1),
        Solution(predict=lambda X: np.sign(2 * X - 1)),
    ):
        assert sides(problem, solution, rows).tolist() == [-1, 0, 1]
    for silent in (
        Solution(decision_function=[-1, 1]),
        Solution(predict=[0, 1]),
        Solution([0, np.nan]),
    ):
        assert np.isnan(sides(problem, silent, rows)).all()


def test_right_labels_do_not_excuse_wrong_coefficients():
    problem = blobs(RBF)
    best = solve(problem)
    wrong = {"alpha": best.alpha, "b": best.b + 1}
    alone = check(problem, Solution(**wrong))
    both = check(problem, Solution(**wrong, predict=lambda X: np.sign(best.decision_function(X))))
    assert (both.verdict, both.cause) == ("fail", alone.cause)
