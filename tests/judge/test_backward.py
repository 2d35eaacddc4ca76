"""The backward theorem, on either side of each of its conditions.

Where it does not hold, the forward theorem decides, unless the multipliers miss the KKT conditions.
"""

import math

import numpy as np
import pytest

from svmcheck import Problem, Solution, check, solve
from svmcheck.judge.backward import Backward
from svmcheck.judge.kkt import KKT
from svmcheck.model.problem import changed
from tests.forms import decided
from tests.judge.on_paper import (
    HALVES,
    TOL,
    either_side,
    line,
    model,
    one_class,
    outcome,
    pair,
    tube,
)

THEN_FAIL = "backward", "fail"
THEN_FORWARD = "backward", "forward"


def opposite(total):
    """The coefficients of a regression on rows at ±1 whose w is so much."""
    return [-total / 2, total / 2]


class TestDelta:
    @pytest.mark.parametrize("sign", [-1, 1])
    @pytest.mark.parametrize("tol", [TOL, 1e-6, 0.2])
    @pytest.mark.parametrize("C", [10, math.inf])
    def test_a_margin_may_miss_by_tol(self, C, tol, sign):
        def found(miss):
            return outcome(pair(C), [(1 + sign * miss) / 2] * 2, tol=tol)

        assert either_side(found, tol) == THEN_FAIL

    @pytest.mark.parametrize(
        ("problem", "alpha", "w", "b", "delta"),
        [
            (pair(), [0.502] * 2, None, 0, 0.004),
            (pair(), [0.498] * 2, None, 0, 0.004),
            (pair(), HALVES, None, -0.003, 0.003),
            (pair(0.25), [0.25] * 2, None, 0.3, 0),
            (pair(0.25), [0.25] * 2, None, 0.503, 0.003),
            (pair(0.25), [0.25] * 2, [0.504, 0], 0, 0.004),
            (pair(0.25), [0.249] * 2, None, 0, 0.002),
            (pair(0.25, loss="squared_hinge"), [0.251] * 2, None, 0, 0.004),
            (line([-1, 1, 2], [-1, 1, 1]), [0.5, 0.5, 0], None, 0, 0),
        ],
        ids=[
            "beyond the margin",
            "within it",
            "b",
            "bounded rows",
            "a bounded row beyond the margin",
            "w against alpha",
            "alpha short of its bound",
            "squared hinge",
            "no support vector",
        ],
    )
    def test_it_is_the_largest_miss_and_no_less(self, problem, alpha, w, b, delta):
        found = decided(problem, Solution(alpha, w, b))
        assert found.theorem == "backward"
        assert delta <= found.backward.delta <= 1.002 * delta + 1e-13

    @pytest.mark.parametrize("sign", [-1, 1])
    @pytest.mark.parametrize("kind", ["error", "drift"])
    def test_rounding_adds_to_it(self, kind, sign):
        candidate = model(pair(), [0.5 + sign * 0.002] * 2, **{kind: 0.003})
        assert Backward(KKT(candidate, TOL)).delta == pytest.approx(0.007, rel=0.002)

    def test_so_does_the_rounding_of_the_movement(self):
        """Both rows are deep inside the margin, and raising α to its bound moves f by 0.002."""
        candidate = model(pair(0.25), [0.249] * 2, error=0.003)
        assert Backward(KKT(candidate, TOL)).delta == pytest.approx(0.005, rel=0.002)

    def test_it_is_infinite_where_the_margins_allow_no_feasible_multipliers(self):
        """Both rows are beyond the margin, and so neither may have any of Σα = 1."""
        candidate = model(one_class([[1], [3]]), [0, 0], b=1)
        assert Backward(KKT(candidate, TOL)).delta == math.inf

    def test_totals_that_tie_to_float32_leave_both_rows_at_their_bounds(self):
        def found(excess):
            return outcome(pair(0.25, sample_weight=[1, 1 + excess]), [0.25, 0.25 + excess / 4])

        assert either_side(found, 2.0**-23) == THEN_FAIL

    def test_a_large_duality_gap_does_not_matter(self):
        result = check(pair(1e9), Solution(HALVES, b=1e-3))
        assert (result.theorem, result.duality_gap) == ("backward", pytest.approx(1, abs=1e-5))

    def test_an_exact_optimum_passes_by_its_floats_with_the_bounds_of_its_rationals(self):
        problem = line([0, 3], [-1, 1])
        result = check(problem, solve(problem, "exact"))
        assert result.theorem == "backward"
        assert result.w_error_bound < 1e-15


class TestMargin:
    """f* = ±1, on the edges of the tube."""

    def shifted(self, epsilon):
        problem = tube([-1, 1], [-1 - epsilon, 1 + epsilon], epsilon)
        return lambda b: outcome(problem, opposite(1), b=b)

    def test_that_of_a_regression_is_epsilon(self):
        assert either_side(self.shifted(0.5), 0.005) == THEN_FAIL

    def test_or_the_median_residual(self):
        """Four more rows are 0.75 from f*, and cancel each other. A shift moves the median too."""
        problem = tube([-1, 1, 0, 0, 0, 0], [-1.25, 1.25, -0.75, -0.75, 0.75, 0.75], 0.25)
        alpha = [-0.5, 0.5, -10, -10, 10, 10]
        assert either_side(lambda b: outcome(problem, alpha, b=b), 0.0075 / (1 + TOL)) == THEN_FAIL

    def test_a_miss_that_libsvm_stops_at_is_left_to_the_forward_theorem(self):
        assert either_side(self.shifted(0.05), 5e-4) == THEN_FORWARD
        assert either_side(self.shifted(0.05), 1e-3) == ("forward", "fail")

    def test_which_may_fail_it(self):
        assert either_side(self.shifted(0.002), 2e-4) == ("forward", "fail")

    def test_a_classifier_gets_no_such_allowance(self):
        assert outcome(pair(), HALVES, b=5e-4, tol=1e-4) == "fail"

    def test_one_class_has_the_range_of_f(self):
        """α = (1, 0) and w = 1. Any b from −3 to −1 is optimal."""
        problem = one_class([[1], [3]])
        assert either_side(lambda t: outcome(problem, [1, 0], b=t - 1), 0.02) == THEN_FAIL


class TestW:
    def test_an_imbalance_may_turn_it_by_the_root_of_tol_where_no_row_sees_that(self):
        """w = (1, t) and w′ = (1, 0). The second feature is constant, so b takes up its weight."""
        problem = Problem([[-1, 1000], [1, 1000]], [-1, 1], 10)

        def found(t):
            return outcome(problem, [0.5, 0.5 + t / 1000], b=-1000 * t)

        assert either_side(found, 0.1 / math.sqrt(1 - TOL)) == THEN_FAIL

    def test_a_given_one_may_be_as_far_from_that_of_alpha(self):
        """w′ is so short that the KKT conditions alone would allow five times as much."""
        found = either_side(lambda t: outcome(pair(0.01), [0.01] * 2, [0.02, t]), 0.00201)
        assert found == THEN_FAIL

    def test_its_rounding_counts_against_it(self):
        def holds(t):
            candidate = model(pair(0.01), [0.01] * 2, [0.02, t], w_error=0.001)
            return Backward(KKT(candidate, TOL)).holds

        assert either_side(holds, 0.001, by=0.01) == (True, False)

    def test_a_term_on_a_row_that_the_proof_of_convexity_left_out_has_no_length(self):
        K = np.outer([-1, 1, 2], [-1, 1, 2])
        problem = Problem(K, [-1, 1, 1], 10, "precomputed", sample_weight=[1, 1, 0])
        found = [outcome(problem, [0.5, 0.5, dust]) for dust in (0, 1e-9)]
        assert found == ["backward", "inconclusive"]

    def test_nor_has_any_w_under_an_indefinite_kernel(self):
        """f = ±3α meets the KKT conditions."""
        problem = Problem([[1, -2], [-2, 1]], [-1, 1], 10, "precomputed")
        found = decided(problem, Solution([1 / 3, 1 / 3], b=0))
        assert (found.kkt.verdict, found.backward.holds) == ("pass", False)


class TestGuard:
    """f* must be proven to range over δ/tol."""

    def test_by_the_scores_where_the_gap_is_small(self):
        """f* spans 0.04, and has a deviation of 0.02. b puts a bounded row beyond its margin."""

        def found(miss):
            return outcome(pair(0.01), [0.01] * 2, b=0.98 + miss)

        assert either_side(found, 4e-4) == THEN_FORWARD
        assert either_side(found, 0.002) == ("forward", "inconclusive")
        assert either_side(found, TOL) == ("inconclusive", "fail")

    def test_by_an_objective_that_no_flatter_function_has(self):
        """δ = 1e-5, and a function of range 1e-3 has a loss of at least 4 − 2e-3.

        The model's objective is 4 − 2η² + 2.05e-5. Its gap leaves each score in doubt by 6e-3.
        """

        def found(eta):
            X = [[0, 0.01], [0, -0.01], [-eta, 1], [-eta, -1]]
            problem = Problem(X, [1, 1, -1, -1], 1, sample_weight=[3, 3, 1, 1])
            return outcome(problem, [1.05, 0.95, 1, 1], b=1)

        assert either_side(found, math.sqrt(2.0205e-3 / 2)) == ("inconclusive", "backward")

    def test_a_wide_tube_does_not_stand_for_a_range(self):
        """f* = ±1 and ε = 4. The multipliers are at their bound, and b* is from −1 to 1."""
        problem = tube([-1, 1], [-6, 6], 4, 0.5)
        found = either_side(lambda t: outcome(problem, opposite(1), b=1 + t), 0.02)
        assert found == THEN_FORWARD

    def test_a_constant_optimum_has_none(self):
        assert outcome(line([0, 0], [-1, 1]), [10, 10]) == "forward"

    def test_a_nu_classifier_has_one_as_far_as_nu_is_below_the_largest(self):
        """δ = 0.004 asks for a range of 0.4, and that takes ν < 1 − 0.4/2."""
        assert either_side(lambda nu: outcome(pair(nu=nu), [0.502] * 2), 0.8) == THEN_FORWARD


class TestNu:
    def test_the_scale_of_a_classifier_is_that_of_its_margins(self):
        def found(miss):
            return outcome(pair(nu=0.25), [(1 + miss) / 2] * 2)

        assert either_side(found, TOL) == THEN_FAIL

    def test_multipliers_for_another_nu_fail(self):
        """For ν = ¾ the outer rows have half of what the inner ones have, and w = ⅓."""
        x, y, alpha = [-3, -1, 1, 3], [-1, -1, 1, 1], np.array([1, 2, 2, 1]) / 30
        assert [outcome(line(x, y, nu=nu), alpha) for nu in (0.75, 0.9)] == ["backward", "fail"]

    @pytest.mark.parametrize("sign", [-1, 1])
    def test_meeting_the_second_equality_counts_in_delta(self, sign):
        """w* = 1 and ε = ¼. Any w = 1 + t meets the KKT conditions for ε = ¼ − t."""
        problem = tube([-1, 1], [-1.25, 1.25], None, 1, nu=0.5)

        def found(t):
            return outcome(problem, opposite(1 + sign * t))

        assert either_side(found, 0.0025 / (1 + sign * TOL)) == THEN_FORWARD
        assert either_side(found, TOL) == ("forward", "fail")

    def test_a_sum_that_misses_is_the_reason_and_leaves_the_function_standing(self):
        problem = tube([-1, 1], [-1.25, 1.25], None, 1, nu=0.5)
        found = decided(problem, Solution(opposite(1.02), b=0))
        assert (found.reason, found.by_distance, found.forward.verdict) == ("nu", False, "pass")

    @pytest.mark.parametrize(
        ("mass", "expected"), [(10, "backward"), (1.004, "backward"), (0.996, "fail")]
    )
    def test_in_a_closed_tube_the_sum_may_be_less_but_not_more(self, mass, expected):
        """w = 1 fits both rows. With Σα = 0.996 the optimum has ε = 0.004, and allows 0.0004."""
        assert outcome(tube([-1, 1], [-1, 1], None, nu=mass / 20), opposite(1)) == expected

    def test_that_sum_is_the_one_of_the_nearby_multipliers(self):
        """The rows at 0 miss their targets, so α′ has them at their bound, and Σα′ = 3."""

        def with_nu(mass):
            problem = changed(tube([-1, 1, 0, 0], [-1, 1, -1, 1], None, 1, nu=mass / 4), epsilon=0)
            return Backward(KKT(model(problem, [-0.5, 0.5, -0.999, 0.999]), TOL)).with_nu

        assert either_side(with_nu, 3, by=1e-4) == (True, False)

    def test_a_closed_tube_has_the_margin_of_a_perfect_fit(self):
        """That is a hundredth of the targets' scale."""
        problem = tube([-1, 1], [-1, 1], None, nu=0.5)
        found = either_side(lambda b: outcome(problem, opposite(1), b=b), 1e-4)
        assert found == THEN_FORWARD

    def test_a_tube_that_is_open_is_not_taken_for_closed(self):
        assert outcome(tube([-1, 1], [-2, 2], None, nu=0.5), opposite(1)) == "fail"
