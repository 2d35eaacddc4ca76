"""No solution far from the exact optimum passes, and the bounds of every result hold."""

from functools import partial

import numpy as np
import pytest
from svmcheck.judge.classifier import Classifier

from svmcheck import Kernel, Problem, Solution, check, solve
from svmcheck.arithmetic import rounding
from svmcheck.judge import kkt as multipliers
from svmcheck.judge.kkt import Multipliers
from svmcheck.judge.residual import Residual
from tests.judge.search import rivals
from tests.judge.search.distances import FAR, distances, unexcused
from tests.judge.search.problems import optimum, powers
from tests.judge.search.searches import FAMILIES, first_fault, search, wrong_pass
from tests.oracle import fractions

TINY_C = {"kernels": ["linear"], "prices": powers(-6, -4)}


@pytest.mark.parametrize("family", FAMILIES)
def test_the_search_finds_no_wrong_pass(family):
    tally = search(wrong_pass, family, 16)
    assert tally.faults == []
    assert tally.counts["checks"]


@pytest.mark.parametrize(
    ("rule", "safeguard", "off", "form", "rival"),
    [
        (Multipliers, "flat", False, "alpha", rivals.wrong_rows),
        (Classifier, "distance", Residual(0, 1, "pass"), "w", rivals.rescaled),
    ],
    ids=["flat", "distance"],
)
def test_it_finds_one_without_a_safeguard(monkeypatch, rule, safeguard, off, form, rival):
    monkeypatch.setattr(rule, safeguard, off)
    trial = partial(wrong_pass, forms=[form], rivals=[rival])
    assert first_fault(trial, among=TINY_C).what == "wrong pass"


@pytest.mark.slow
def test_it_finds_one_if_the_range_of_f_is_taken_for_that_of_the_optimum(monkeypatch):
    monkeypatch.setattr(multipliers, "optimum_spans", lambda *_: True)
    trial = partial(wrong_pass, forms=["alpha"], rivals=[rivals.lopsided])
    among = {"kernels": ["linear"], "prices": powers(-1, 1)}
    assert first_fault(trial, among, "nearly_level").what == "wrong pass"


def test_it_finds_bounds_that_ignore_rounding(monkeypatch):
    monkeypatch.setattr(rounding, "UNIT_ROUNDOFF", 0.0)
    assert "bound" in first_fault(wrong_pass, among={"kernels": ["linear"]}).what


def test_a_distant_solution_is_excused_where_it_is_the_optimum_of_a_nudged_problem():
    """The last two rows lie on opposite edges of the tube, and 0.001 between them sets w₂ = −1."""
    X = [[0, 0], [1, 0], [1, 1e-3]]
    problem = Problem(X, [0, 2, 0.999], 1e9, kind="regression", epsilon=0.5)
    truth, solution = optimum(problem), Solution([-1, 1, 0], b=0.5)
    assert check(problem, solution).verdict == "pass"
    assert distances(truth, solution).direction > FAR
    assert max(unexcused(truth, solution)) == 0


def assert_held_back(problem, solution, words, optimal=None):
    assert max(unexcused(optimum(problem), solution)) >= FAR
    result = check(problem, solution)
    assert (result.verdict, result.classifier_optimal) == ("inconclusive", optimal)
    assert words in result.summary


@pytest.mark.parametrize("options", [{"loss": "squared_hinge"}, {"intercept": "none"}], ids=str)
def test_a_b_within_tol_that_gives_every_row_one_class(options):
    problem = Problem([[-2], [-1], [1], [2]], [-1, -1, 1, 1], 1e-4, **options)
    best = solve(problem)
    assert_held_back(problem, Solution(w=best.w, b=0.009), "its intercept is far")
    assert_held_back(problem, Solution(best.alpha, b=0.009), "its scores vary so little")
    assert check(problem, Solution(w=best.w, b=1e-5)).verdict == "pass"


def test_a_far_row_does_not_excuse_a_b_that_reverses_every_other_prediction():
    X, weights = np.array([[-2], [-1], [1], [2], [-1e6]]), [1.002, 1, 1, 1, 1]
    problem = Problem(X, X > 0, 1e-4, sample_weight=weights)
    best = solve(problem)
    assert_held_back(problem, Solution(w=best.w, b=-best.b), "its intercept is far")


@pytest.mark.parametrize("far", [1, 1e3])
def test_a_small_weight_on_a_large_feature_that_scrambles_the_ranking(far):
    X = [[-1, 100], [-1, -100], [1, 100], [1, -100], [far, 0]]
    problem = Problem(X, [-1, -1, 1, 1, 1], 1e-5)
    best = solve(problem)
    turned = best.w[0] * np.array([1, 0.05])
    assert_held_back(problem, Solution(w=turned, b=1 - 4e-5), "ranks the training rows")


def test_multipliers_that_scramble_the_ranking_though_w_is_near():
    X, C = [[-1, 100], [-1, -100], [1, 100], [1, -100], [1, 0]], 1e-5
    problem = Problem(X, [-1, -1, 1, 1, 1], C)
    alpha = C * np.array([1, 1, 0.501, 0.499, 1])
    assert_held_back(problem, Solution(alpha, b=1 - 4 * C), "its scores vary so little")


@pytest.mark.parametrize(
    ("options", "alpha", "b"),
    [
        ({}, [1.5, 0.5, 1, 1], 1),
        ({"intercept": "penalized"}, [2, 1, 1, 1], 1),
        ({"kind": "regression", "epsilon": 0.5}, [1.5, 0.5, -1, -1], 0.5),
    ],
    ids=["free", "penalized", "regression"],
)
def test_multipliers_whose_own_error_makes_a_level_optimum_look_steep(options, alpha, b):
    """w₂ = 0.05 misses the first two margins by 0.0025, and spreads f by 0.1. f* spans 2e-6."""
    X = [[0, 0.05], [0, -0.05], [-1e-3, 1], [-1e-3, -1]]
    problem = Problem(X, [1, 1, -1, -1], 1, sample_weight=[3, 3, 1, 1], **options)
    assert_held_back(problem, Solution(alpha, b=b), "is not close to the optimum", optimal=False)
    best = solve(problem)
    assert check(problem, Solution(best.alpha, b=best.b)).verdict == "pass"


def test_the_same_for_one_class():
    X = [[1, 0.002], [1, -0.002], [1 + 1e-7, 1], [1 + 2e-7, 0.9], [1 + 3e-7, 0.8]]
    problem = Problem(X, kind="one_class", nu=0.2)
    solution = Solution([0.75, 0.25, 0, 0, 0], b=-1)
    assert_held_back(problem, solution, "is not close to the optimum", optimal=False)


def test_squared_hinge_multipliers_that_suit_a_b_beyond_the_range_of_f():
    """Each α is just what its margin demands, so only Σαy shows that b is wrong."""
    X, y = np.array([[-1.0], [1.0]]), np.array([-1, 1])
    problem = Problem(X, y, 1e-4, loss="squared_hinge")
    best, b = solve(problem), 0.002
    alpha = best.alpha - 2 * problem.C * y * b
    assert_held_back(problem, Solution(alpha, b=b), "its scores vary so little")


def test_an_imbalance_that_turns_w_where_the_rows_cannot_see_it():
    """The second feature is 1,000 on every row, so b takes up its weight."""
    problem = Problem([[-1, 1000], [1, 1000]], [-1, 1], 10)
    solution = Solution([0.4995, 0.5005], b=-1000)
    assert max(unexcused(optimum(problem), solution)) >= FAR
    result = check(problem, solution)
    assert (result.verdict, result.classifier_optimal) == ("inconclusive", False)
    assert "new rows could see" in result.summary


def test_a_ranking_that_float64_scores_cannot_resolve():
    X = np.array([[0.9, 1.05e6], [1.1, 1.16e6], [1.1, 1.06e6], [1, 1.09e6], [0.8, 1.24e6]])
    X = np.vstack([X, [[1.04, 0.93e6], [1.12, 0.92e6]]])
    problem = Problem(X, [1, -1, 1, -1, -1, -1, -1], 0.1, "conjunctions")
    truth = optimum(problem)
    alpha = np.abs(truth.coef.astype(float))
    alpha[0] *= 1 + 2e-13
    alpha[np.argmax(alpha * (problem.y < 0))] += 2e-13 * alpha[0]
    f = truth.program.K @ fractions(alpha * problem.y)
    solution = Solution(alpha, b=float((truth.g + truth.b - f).mean()))
    assert distances(truth, solution).scores > FAR
    assert check(problem, solution).verdict == "inconclusive"


def test_the_same_where_float64_cannot_tell_the_length_of_w():
    X, y = [[-0.7], [-0.8], [0.4], [-1.8e6]], [1000, -1500, -1000, -750]
    kernel, weights = Kernel("rbf", gamma=2.5e-18), [0.3, 1000, 1e5, 1e7]
    problem = Problem(X, y, 3e10, kernel, sample_weight=weights, kind="regression", epsilon=0.1)
    truth = optimum(problem)
    alpha, extra = truth.coef.astype(float), 1e5
    alpha[-1] += extra
    solution = Solution(alpha, b=float(truth.b - extra * truth.program.K[0, -1]))
    assert distances(truth, solution).direction > FAR
    assert check(problem, solution).verdict == "inconclusive"


def test_a_regression_whose_w_shifts_every_prediction():
    """One wild target swamps the objective, and the feature is as good as constant."""
    X, y = np.full((5, 1), 100.0), 0.1 + np.array([-2e-6, -1e-6, 1e-6, 2e-6, -2e-3])
    problem = Problem(X, y, 3, intercept="none", kind="regression", epsilon=0)
    best = solve(problem)
    assert_held_back(problem, Solution(w=best.w + 2e-8, b=0), "predictions are all shifted")
    assert check(problem, Solution(w=best.w + 1e-9, b=0)).verdict == "pass"


@pytest.mark.parametrize("C", [1e-3, 1e-8])
def test_a_nu_regression_whose_f_is_flat_beside_its_tube(C):
    """w* = C, and each smaller w is the optimum for a smaller ν, at nearly the same ε."""
    problem = Problem([[-1], [1]], [-1, 1], C, kind="regression", nu=0.5)
    verdicts = [check(problem, Solution(w=[k * C], b=0)).verdict for k in (1, 0, 0.3, 1.3)]
    assert verdicts == ["pass", "inconclusive", "inconclusive", "inconclusive"]


def test_a_nu_regression_whose_optimum_is_constant_still_passes():
    problem = Problem([[0], [0], [1], [1]], [-1, 1, -1, 1], kind="regression", nu=0.3)
    assert check(problem, Solution(w=[0], b=0)).verdict == "pass"
