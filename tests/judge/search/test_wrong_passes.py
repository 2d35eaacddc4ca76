"""No pass breaks the theorem that it names, and the bounds of every result hold."""

import math
from functools import partial

import numpy as np
import pytest

from svmcheck import Kernel, Problem, Solution, check, solve
from svmcheck.arithmetic import rounding
from svmcheck.explain import distance
from svmcheck.judge import backward
from svmcheck.judge.forward import Forward
from tests.forms import decided
from tests.judge.search import rivals
from tests.judge.search.problems import optimum, powers
from tests.judge.search.searches import FAMILIES, first_fault, search, wrong_pass
from tests.judge.search.theorems import forward, miss_of
from tests.oracle import fractions

TINY_C = {"kernels": ["linear"], "prices": powers(-6, -4)}


@pytest.mark.sweep(one_in=4)
@pytest.mark.parametrize("family", FAMILIES)
def test_the_search_finds_no_wrong_pass(family):
    tally = search(wrong_pass, family, 12)
    assert tally.faults == []
    assert max(tally.furthest.values()) > 0.5


def test_it_finds_one_without_the_guard(monkeypatch):
    monkeypatch.setattr(backward, "optimum_spans", lambda *_: True)
    trial = partial(wrong_pass, forms=["alpha"], rivals=[rivals.wrong_rows])
    assert first_fault(trial, TINY_C).what == "wrong pass"


@pytest.mark.parametrize(
    ("kept", "rival"), [("_on_w", rivals.shifted), ("_on_rows", rivals.turned_w)]
)
def test_or_without_either_clause(monkeypatch, kept, rival):
    monkeypatch.setattr(Forward, "verdict", property(lambda self: getattr(self, kept).status))
    trial = partial(wrong_pass, forms=["w"], rivals=[rival])
    with np.errstate(all="ignore"):
        assert first_fault(trial, TINY_C).what == "wrong pass"


def test_it_finds_a_sentence_that_claims_too_much(monkeypatch):
    monkeypatch.setattr(distance, "at_most", lambda value: f"{value / 2:.2g}")
    assert first_fault(partial(wrong_pass, forms=["w"]), TINY_C).what == "false sentence"


def test_it_finds_bounds_that_ignore_rounding(monkeypatch):
    monkeypatch.setattr(rounding, "UNIT_ROUNDOFF", 0.0)
    assert "bound" in first_fault(wrong_pass, among={"kernels": ["linear"]}).what


def excess(problem, solution):
    """How many times further from the optimum it is than the forward theorem allows."""
    return max(forward(optimum(problem), solution, 0.01).shares)


def test_the_backward_theorem_passes_the_optimum_of_a_nearby_problem_however_far_its_w():
    """The last two rows lie on opposite edges of the tube, and 0.001 between them sets w₂ = −1."""
    X = [[0, 0], [1, 0], [1, 1e-3]]
    problem = Problem(X, [0, 2, 0.999], 1e9, kind="regression", epsilon=0.5)
    solution = Solution([-1, 1, 0], b=0.5)
    decision = decided(problem, solution)
    assert decision.theorem == "backward"
    assert max(miss_of(optimum(problem), solution, decision).shares) < 1
    assert excess(problem, solution) == pytest.approx(10 / math.sqrt(2))


def assert_held_back(problem, solution, verdict):
    assert excess(problem, solution) > 2
    assert check(problem, solution).verdict == verdict


@pytest.mark.parametrize("options", [{"loss": "squared_hinge"}, {"intercept": "none"}], ids=str)
def test_a_b_within_tol_that_gives_every_row_one_class(options):
    problem = Problem([[-2], [-1], [1], [2]], [-1, -1, 1, 1], 1e-4, **options)
    best = solve(problem)
    assert_held_back(problem, Solution(w=best.w, b=0.009), "inconclusive")
    assert_held_back(problem, Solution(best.alpha, b=0.009), "inconclusive")
    assert check(problem, Solution(w=best.w, b=1e-5)).verdict == "pass"


def test_a_far_row_does_not_excuse_a_b_that_reverses_every_other_prediction():
    X, weights = np.array([[-2], [-1], [1], [2], [-1e6]]), [1.002, 1, 1, 1, 1]
    problem = Problem(X, X > 0, 1e-4, sample_weight=weights)
    best = solve(problem)
    assert_held_back(problem, Solution(w=best.w, b=-best.b), "fail")


def test_a_small_weight_on_a_large_feature_that_scrambles_the_ranking():
    X = [[-1, 100], [-1, -100], [1, 100], [1, -100], [1, 0]]
    problem = Problem(X, [-1, -1, 1, 1, 1], 1e-5)
    best = solve(problem)
    turned = best.w[0] * np.array([1, 0.05])
    assert_held_back(problem, Solution(w=turned, b=1 - 4e-5), "inconclusive")


def test_multipliers_that_scramble_the_ranking_though_w_is_near():
    X, C = [[-1, 100], [-1, -100], [1, 100], [1, -100], [1, 0]], 1e-5
    problem = Problem(X, [-1, -1, 1, 1, 1], C)
    alpha = C * np.array([1, 1, 0.501, 0.499, 1])
    assert_held_back(problem, Solution(alpha, b=1 - 4 * C), "inconclusive")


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
    assert_held_back(problem, Solution(alpha, b=b), "fail")
    best = solve(problem)
    assert check(problem, Solution(best.alpha, b=best.b)).verdict == "pass"


def test_the_same_for_one_class():
    X = [[1, 0.002], [1, -0.002], [1 + 1e-7, 1], [1 + 2e-7, 0.9], [1 + 3e-7, 0.8]]
    problem = Problem(X, kind="one_class", nu=0.2)
    solution = Solution([0.75, 0.25, 0, 0, 0], b=-1)
    assert_held_back(problem, solution, "fail")


def test_squared_hinge_multipliers_that_suit_a_b_beyond_the_range_of_f():
    """Each α is just what its margin demands, so only Σαy shows that b is wrong."""
    X, y = np.array([[-1.0], [1.0]]), np.array([-1, 1])
    problem = Problem(X, y, 1e-4, loss="squared_hinge")
    best, b = solve(problem), 0.002
    alpha = best.alpha - 2 * problem.C * y * b
    assert_held_back(problem, Solution(alpha, b=b), "inconclusive")


def test_an_imbalance_that_turns_w_where_the_rows_cannot_see_it():
    """The second feature is 1,000 on every row, so b takes up its weight."""
    problem = Problem([[-1, 1000], [1, 1000]], [-1, 1], 10)
    solution = Solution([0.4995, 0.5005], b=-1000)
    assert_held_back(problem, solution, "fail")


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
    assert_held_back(problem, solution, "inconclusive")


def test_the_same_where_float64_cannot_tell_the_length_of_w():
    X, y = [[-0.7], [-0.8], [0.4], [-1.8e6]], [1000, -1500, -1000, -750]
    kernel, weights = Kernel("rbf", gamma=2.5e-18), [0.3, 1000, 1e5, 1e7]
    problem = Problem(X, y, 3e10, kernel, sample_weight=weights, kind="regression", epsilon=0.1)
    truth = optimum(problem)
    alpha, extra = truth.coef.astype(float), 1e5
    alpha[-1] += extra
    solution = Solution(alpha, b=float(truth.b - extra * truth.program.K[0, -1]))
    assert_held_back(problem, solution, "fail")


def test_a_regression_whose_w_shifts_every_prediction():
    """One wild target swamps the objective, and the feature is as good as constant."""
    X, y = np.full((5, 1), 100.0), 0.1 + np.array([-2e-6, -1e-6, 1e-6, 2e-6, -2e-3])
    problem = Problem(X, y, 3, intercept="none", kind="regression", epsilon=0)
    best = solve(problem)
    assert_held_back(problem, Solution(w=best.w + 2e-8, b=0), "fail")
    assert check(problem, Solution(w=best.w + 1e-10, b=0)).verdict == "pass"


class TestFlatFunctions:
    C = 1e-4
    problem = Problem([[-3], [-2], [3], [1], [2]], [-1, -1, 1, -1, -1], C)

    def test_multipliers_on_the_wrong_rows(self):
        solution = Solution([self.C, 0, self.C, 0, 0], b=-1)
        assert check(self.problem, solution).kkt_violation < 0.01
        assert_held_back(self.problem, solution, "fail")

    def test_a_reversed_w_whose_objective_is_right(self):
        best = solve(self.problem)
        solution = Solution(w=-best.w, b=best.b)
        assert check(self.problem, solution).objective == pytest.approx(best.objective, rel=1e-3)
        assert_held_back(self.problem, solution, "fail")
        assert_held_back(self.problem, Solution(best.alpha, -best.w, best.b), "fail")

    @pytest.mark.parametrize("far", [1e3, 1e5])
    def test_one_far_row_does_not_make_f_steep(self, far):
        C = 1e-5
        problem = Problem([[0, 0], [-1, 0], [-1, 30], [-far, 0]], [1, -1, -1, -1], C)
        assert_held_back(problem, Solution([C, 0, C, 0], [C, -30 * C], -1 + 901 * C), "fail")

    def test_a_b_that_reverses_every_prediction_and_hardly_moves_the_objective(self):
        X = np.r_[np.linspace(-2, -1, 101), np.linspace(1, 2, 100)][:, None]
        problem = Problem(X, X > 0, self.C)
        best = solve(problem)
        result = check(problem, Solution(w=best.w, b=-best.b))
        assert result.objective == pytest.approx(best.objective, rel=0.01)
        assert result.verdict == "fail"
        assert check(problem, Solution(best.alpha, best.w, -best.b)).verdict == "fail"
