"""The exact optimum does not fail, however it is given and in spite of its rounding to float64."""

from functools import partial

import numpy as np
import pytest

from svmcheck import Kernel, Problem, Solution, check
from svmcheck.bounds.candidate import Candidate
from svmcheck.bounds.nu import implied_epsilon
from svmcheck.model.problem import changed
from tests.judge.search.problems import optimum, powers
from tests.judge.search.rivals import FORMS, model_of
from tests.judge.search.searches import FAMILIES, false_alarm, first_fault, search


@pytest.mark.sweep(one_in=4)
@pytest.mark.parametrize("family", FAMILIES)
def test_the_search_finds_no_false_alarm(family):
    tally = search(false_alarm, family, 10)
    assert tally.faults == []
    assert tally.counts["optima"] > tally.counts["undecided optima"]


def test_it_finds_one_if_the_rounding_of_alpha_is_not_forgiven(monkeypatch):
    monkeypatch.setattr(Candidate, "alpha_blur", 0.0)
    among = {"kernels": ["poly"], "prices": powers(11, 12)}
    assert first_fault(partial(false_alarm, forms=["alpha"]), among).what == "false alarm"


def nu_form(problem):
    """The ν problem that has the same optimum."""
    truth = optimum(problem)
    nu = np.abs(truth.coef).sum() / truth.program.cost[: len(truth.coef)].sum()
    return changed(problem, nu=float(nu), **{"C": 1.0} if problem.classes else {"epsilon": None})


def verdicts(problem, *, with_nu=False, with_b=True, forms=FORMS):
    """Of the rounded optimum."""
    stated, model = nu_form(problem) if with_nu else problem, model_of(optimum(problem))
    return {check(stated, model.rounded(stated, f, with_b=with_b)).verdict for f in forms}


@pytest.mark.parametrize("with_b", [True, False])
def test_a_nu_regression_with_no_multiplier_at_its_bound(with_b):
    problem = Problem([[-2], [0.25], [0]], [-2, 1.25, -1], 300, kind="regression", epsilon=1)
    assert verdicts(problem, with_nu=True, with_b=with_b) == {"pass"}
    solution = model_of(optimum(problem)).rounded(problem, "alpha", with_b=with_b)
    assert implied_epsilon(problem, solution) == pytest.approx(1)


def test_dust_does_not_close_the_tube():
    X, y = np.arange(6.0)[:, None], [0, 2, 1, 3, 6, 4]
    problem = Problem(X, y, 1, kind="regression", epsilon=0.5)
    truth = optimum(problem)
    alpha = truth.coef.astype(float)
    dusty = Solution(np.where(alpha == 0, 1e-9, alpha), b=float(truth.b))
    assert (alpha == 0).any()
    assert check(nu_form(problem), dusty).verdict == "pass"


def test_a_nu_classifier_given_as_w_without_b():
    problem = Problem([[1.75], [-0.25], [0], [2]], [1, -1, -1, 1], 300)
    assert verdicts(problem, with_nu=True, with_b=False) == {"pass"}


def test_a_nu_below_the_rounding_of_the_margins():
    problem = Problem(np.array([[1.75], [-0.25], [0.1], [2]]) + 1e6, [1, -1, -1, 1], 1e12)
    assert verdicts(problem, with_nu=True, forms=["w"]) == {"pass"}


def test_the_rounding_of_the_equality_is_not_charged_to_a_long_row():
    X = [[1, -0.75], [-1.75, 2], [-50000.08, -49999.95]]
    for C in (0.01, 0.02, 0.03):
        problem = Problem(X, [1, -1, -1], C, Kernel("poly", degree=2))
        assert "fail" not in verdicts(problem, forms=["alpha"])


def test_a_recovered_b_or_epsilon_shares_the_rounding_of_the_row_that_sets_it():
    X = np.array([[0.1, -1.6], [-0.2, 0.5], [-1.8, -0.7], [0.7, 0.9], [2, -3], [1.8e5, 1.9e5]])
    y = [7, -23, 13, -34, -21, -12]
    problem = Problem(X, y, 3, Kernel("poly"), kind="regression", epsilon=1)
    assert verdicts(problem, with_b=False, forms=["alpha"]) == {"inconclusive"}
    assert verdicts(problem, with_nu=True, forms=["alpha"]) == {"inconclusive"}


def test_the_kindest_shift_shares_the_rounding_of_the_row_that_sets_it():
    X = [
        [999999.77470841, 10000002217.890438, 99999.97978880594],
        [999999.8730183324, 9999999330.694483, 100000.005705331],
        [1000000.0976727218, 9999998052.207466, 100000.02088075141],
        [1000000.1775295594, 9999998566.179813, 99999.98892026674],
        [999999.9571256394, 9999996947.172539, 100000.01735931935],
    ]
    problem = Problem(X, [1, -1, 1, 1, -1], 30, sample_weight=[4, 4, 1e-6, 1e8, 1])
    assert verdicts(problem, forms=["alpha"]) == {"inconclusive"}


def test_a_far_row_does_not_make_a_nu_optimum_count_as_zero():
    """‖w*‖ is 2e-14 of its terms, but it has a margin."""
    X = [[7e-7, -300], [2e-6, 12656], [2e-6, -5043], [-2e-7, 19971], [1e-8, 87], [-0.2, 7.57e8]]
    problem = nu_form(Problem(X, [1, -1, 1, -1, -1, 1], 0.003))
    result = check(problem, model_of(optimum(problem)).rounded(problem, "w"), tol=1e-6)
    assert result.verdict == "pass"


def test_an_epsilon_that_rounding_hides():
    """The tube's true half-width is 1.25 − 6e-18, and at 1.25 the optimum is w = 0."""
    X, y = [[1.5e-6], [-2e-6]], [9.5, 12]
    problem = Problem(X, y, 0.01, kind="regression", nu=1e-4)
    assert check(problem, Solution(w=[-3.5e-12])).verdict != "fail"
    assert check(problem, Solution(w=[-3.5e5])).verdict == "fail"


def test_the_rounding_of_large_targets_is_no_gain_over_a_constant():
    """The optimal w is 1e-18, and moves no prediction by as much as one rounding."""
    X, y = [[0], [1e-6], [2e-6]], 1e8 + np.array([0, 1.25, 2])
    problem = Problem(X, y, 1e-12, kind="regression", epsilon=0.25)
    truth = optimum(problem)
    assert check(problem, Solution(w=[0], b=float(truth.b))).verdict != "fail"
    assert check(problem, Solution(w=[0], b=1e8)).verdict == "fail"


def test_a_b_that_rounding_has_shifted_does_not_bend_the_tube():
    X = [[-1.4, 1.5, 3.3], [3.1, 1.2, 0.9], [-0.7, 1.6, 0.6], [1, -1.3, -0.1], [-2e5, -5e5, 7e5]]
    y = [0.25, -0.75, 1.25, -1.5, -2]
    for offset in (1e8, 2e8, 3e8):
        problem = Problem(np.add(X, offset), y, 3e5, kind="regression", epsilon=1)
        assert "fail" not in verdicts(problem, with_nu=True, forms=["alpha"])


def test_a_penalised_b_that_is_recovered_shares_the_rounding_of_alpha():
    X = [[1.5, 0.5, 1.5], [-0.5, 1.5, -2], [0.7, 1.3, 1.7], [-1.8, -0.5, -0.7], [100, 77, -99]]
    problem = Problem(np.add(X, 1e7), [1, -1, -1, 1, 1], np.inf, intercept="penalized")
    solution = model_of(optimum(problem)).rounded(problem, "both", with_b=False)
    assert check(problem, solution, tol=1e-6).verdict != "fail"


@pytest.mark.parametrize("with_b", [True, False])
def test_a_nu_that_nearly_ties_because_a_long_row_needs_so_little_alpha(with_b):
    """ν = ½ + 1.25e-8, and that excess makes all of the second weight."""
    X, y = [[-1, 0], [1, 0], [0, -1e4], [0, 1e4]], [-3, 3, -1.5, 1.5]
    problem = Problem(X, y, 0.1, kind="regression", epsilon=1)
    assert verdicts(problem, with_nu=True, with_b=with_b, forms=["w"]) == {"pass"}


def test_a_closed_tube_that_the_rounding_of_alpha_seems_to_open():
    X = np.array([[-3, 1], [0, 4], [-4, 8], [7, 4], [3, -7], [2, 8], [6, 5]]) / 4 + 1e4
    y = 1e5 + np.array([2.3, 2.4, 4.9, -2.5, -5.2, -10, -1.26e7])
    problem = Problem(X, y, 1e12, kind="regression", nu=0.999)
    assert verdicts(problem, forms=["alpha"]) == {"inconclusive"}
