"""The forward theorem, on either side of each of its limits. Each model is given as w and b."""

import math
from fractions import Fraction

import numpy as np
import pytest

from svmcheck import Problem, Solution, check, solve
from svmcheck.bounds.certificate import Certificate
from svmcheck.judge.forward import Forward
from svmcheck.tolerances import EVALUATION_NOISE
from tests.forms import decided
from tests.judge import on_paper
from tests.judge.on_paper import (
    TOL,
    either_side,
    line,
    model,
    one_class,
    outcome,
    pair,
    samples,
    tube,
)
from tests.judge.search.theorems import stated

SIGNS = pytest.mark.parametrize("sign", [-1, 1])
THEN_FAIL = "forward", "fail"
RESOLUTION = 2.0**-30


def assert_limits(problem, given, passes_to, fails_from=None, tol=TOL):
    """`given` makes w and b from the size of their error."""

    def found(t):
        return outcome(problem, None, *given(t), tol)

    on_paper.assert_limits(found, passes_to, fails_from or passes_to, "forward")


class TestRows:
    @SIGNS
    @pytest.mark.parametrize("C", [10, 1e12, math.inf])
    @pytest.mark.parametrize("intercept", ["free", "none", "penalized"])
    def test_a_score_may_be_the_root_of_tol_from_the_optimum(self, intercept, C, sign):
        assert_limits(pair(C, intercept=intercept), lambda t: ([1, 0], sign * t), 0.1)

    @pytest.mark.parametrize(("tol", "limit"), [(1e-8, 1e-4), (0.16, 0.4)])
    def test_at_any_tol(self, tol, limit):
        assert_limits(pair(), lambda t: ([1, 0], t), limit, tol=tol)
        assert_limits(pair(), lambda t: ([1, t], 0), limit, tol=tol)

    @pytest.mark.parametrize(("sign", "limit"), [(1, 3 / 9), (-1, 3 / 11)])
    def test_beyond_the_margin_that_is_a_share_of_the_score(self, sign, limit):
        """f* is 3 on the last row."""
        problem = Problem([[-1, 0], [1, 0], [3, 30]], [-1, 1, 1], 10)
        assert_limits(problem, lambda t: ([1, sign * t / 30], 0), limit)

    def test_but_not_in_a_regression(self):
        problem = Problem([[-1, 0], [1, 0], [3, 30]], [-2, 2, 3], 10, kind="regression", epsilon=1)
        assert_limits(problem, lambda t: ([1, t / 30], 0), 0.1)

    def test_a_row_of_weight_zero_has_no_say(self):
        problem = Problem([[0, 1e3], [-1, 0], [1, 0]], [1, -1, 1], 10, sample_weight=[0, 1, 1])
        assert_limits(problem, lambda t: ([1, 0.05], t), 0.1)

    def test_the_worst_rows_are_named(self):
        X, weights = [[0, 9], [-1, 0], [1, 0], [2, 10], [2, 20]], [0, 1, 1, 1, 1]
        problem = Problem(X, [1, -1, 1, 1, 1], 10, sample_weight=weights)
        result = check(problem, Solution(w=[1, -0.075], b=0))
        (found,) = (f for f in result.findings if f.claim == "distance")
        assert (found.status, found.worst_rows[:2]) == ("fail", (4, 3))
        assert (found.value, found.tolerance) == pytest.approx((1.5, 0.1))


@pytest.mark.parametrize(
    ("alpha", "w", "b", "theorem", "on_rows", "turn"),
    [
        (None, [1, 0.0321], 0.0123, "forward", "0.013", "0.033"),
        ([0.5, 0.5], None, 0.00123, "backward", "0.0013", None),
    ],
)
def test_a_pass_states_its_distances_rounded_up(alpha, w, b, theorem, on_rows, turn):
    result = check(pair(), Solution(alpha, w, b))
    assert result.theorem == theorem
    assert f"{theorem} theorem" in result.summary
    assert stated(result.summary) == (Fraction(on_rows), turn and Fraction(turn))


class TestUnit:
    """A pass counts in the smaller of the margin and the deviation, and a failure in margins."""

    def test_a_flat_classifier(self):
        """f* = ±0.2 + b, for any |b| ≤ 0.8."""
        assert_limits(pair(0.1), lambda t: ([0.2, 0], 0.8 + t), 0.02, 0.1)
        assert decided(pair(0.1), Solution(w=[0.2, 0], b=0.85)).reason == "between"

    def test_the_squared_hinge(self):
        """w* = 4C/(1 + 4C)."""
        assert_limits(pair(0.25, loss="squared_hinge"), lambda t: ([0.5, 0], t), 0.05, 0.1)

    @pytest.mark.parametrize("scale", [1e-9, 1, 1e9])
    @pytest.mark.parametrize(
        ("w", "epsilon", "passes_to", "fails_from"), [(4, 0.5, 0.05, 0.05), (1, 4, 0.1, 0.4)]
    )
    def test_the_margin_of_a_regression_is_epsilon(self, w, epsilon, passes_to, fails_from, scale):
        t = scale * (w + epsilon)
        problem = tube([-1, 1], [-t, t], scale * epsilon, 100 * scale)
        assert_limits(problem, lambda t: ([scale * w], scale * t), passes_to, fails_from)

    def test_or_the_median_residual_of_the_optimum(self):
        """f* = ±4 misses the targets by 2.5, 0.5 and 1.5 on either side."""
        problem = tube([-1, -1, -1, 1, 1, 1], [-6.5, -4.5, -2.5, 2.5, 4.5, 6.5], 0.5, 100)
        assert_limits(problem, lambda t: ([4], t), 0.15)

    def test_that_of_a_perfect_fit_is_a_hundredth_of_the_scale_of_the_targets(self):
        """For a failure it is a tenth."""
        assert_limits(tube([-1, 1], [-4, 4], 0), lambda t: ([4], t), 0.004, 0.04)

    def test_a_fit_is_perfect_to_a_ten_thousandth_of_that_scale(self):
        def found(epsilon):
            return outcome(tube([-1, 1], [-4, 4], epsilon), w=[4], b=0.002)

        assert either_side(found, 4e-4) == THEN_FAIL

    def test_that_of_one_class_is_the_deviation(self):
        """w* = 1, and any b from −5 to −1 is optimal."""
        assert_limits(one_class([[1], [5]]), lambda t: ([1], t - 1), 0.2)

    @pytest.mark.parametrize(
        ("x", "passes_to", "fails_from"),
        [([1, 2, 3, 4, 100], 0.4, 0.1 * 1522**0.5), ([1, 1, 1, 1, 6], 0.2, 0.2)],
    )
    def test_and_for_a_pass_twice_the_median_score_unless_that_is_0(self, x, passes_to, fails_from):
        problem = one_class([[row] for row in x], 0.2)
        assert_limits(problem, lambda t: ([1], t - 1), passes_to, fails_from)


def test_one_far_row_does_not_set_the_unit_of_a_classifier():
    """w* = (4e-5, 0), so four scores are ±4e-5, and the fifth is all of the deviation."""
    X, y = [[-1, 100], [-1, -100], [1, 100], [1, -100], [1e6, 0]], [-1, -1, 1, 1, 1]
    problem = Problem(X, y, 1e-5, intercept="none")
    found = either_side(lambda t: outcome(problem, w=[4e-5, t / 100]), 0.1 * 2 * 4e-5)
    assert found == ("forward", "inconclusive")


def test_nor_the_range_of_one_with_multipliers():
    X, y = [[-1], [-1], [1], [1], [1e6]], [-1, -1, 1, 1, 1]
    problem = Problem(X, y, 1e-5, intercept="none")
    assert outcome(problem, [1e-5] * 4 + [0]) == "backward"
    assert outcome(problem, [1e-5] * 4 + [0], b=1e-3) == "inconclusive"


@pytest.mark.parametrize(("far_rows", "expected"), [(3, "inconclusive"), (4, "backward")])
def test_it_takes_half_of_the_rows_to_make_that_range(far_rows, expected):
    X, y = [[-1], [-1], [1], [1]] + [[1e6]] * far_rows, [-1, -1] + [1] * (2 + far_rows)
    problem = Problem(X, y, 1e-5, intercept="none")
    assert outcome(problem, [1e-5] * 4 + [0] * far_rows, b=1e-3) == expected


class TestW:
    @pytest.mark.parametrize(("C", "length"), [(10, 1), (1e-6, 2e-6)])
    def test_where_no_row_sees_it_it_may_be_off_by_the_root_of_tol(self, C, length):
        assert_limits(pair(C), lambda t: ([length, t * length], 0), 0.1)

    def test_it_fails_a_model_whose_scores_are_too_flat_to(self):
        assert_limits(pair(1e-6), lambda t: ([2e-6 * (1 - t), 0], 0), 0.1)

    def test_a_large_penalised_b_does_not_excuse_it(self):
        """Both rows are bounded: w* = 3C and b* = 81C."""
        C, options = 0.001, {"intercept": "penalized", "intercept_scaling": 9}
        problem = pair(C, sample_weight=[1, 2], **options)
        assert_limits(problem, lambda t: ([3 * C, 3 * C * t], 81 * C), 0.1)


class TestManyIntercepts:
    @pytest.mark.parametrize("b", [-0.8, -0.3, 0, 0.8])
    def test_any_optimal_one_will_do(self, b):
        assert outcome(pair(0.1), w=[0.2, 0], b=b) == "forward"

    @SIGNS
    def test_a_miss_counts_from_the_nearer_end(self, sign):
        assert_limits(pair(0.1), lambda t: ([0.2, 0], sign * (0.8 + t)), 0.02, 0.1)

    @SIGNS
    def test_the_one_is_taken_that_leaves_the_least_miss(self, sign):
        """f* = ±0.2 + b, and the second feature moves one row in four, so b takes up half."""
        X = [[-1, 0], [-1, 0], [1, 0], [1, 0], [1, 100]]
        problem = Problem(X, [-1, -1, 1, 1, 1], 0.05, sample_weight=[1, 1, 1, 1, 1e-30])
        assert_limits(problem, lambda t: ([0.2, sign * t / 100], 0), 0.04 * 0.96**0.5, 0.2)

    @SIGNS
    def test_totals_that_agree_to_float32_are_tied(self, sign):
        def found(excess):
            return outcome(pair(0.1, sample_weight=[1, 1 + sign * excess]), w=[0.2, 0])

        assert either_side(found, 2.0**-23) == THEN_FAIL

    def test_unless_a_light_row_would_be_lost_in_the_tie(self):
        problem = line([-1, 1, 1], [-1, 1, 1], 0.1, sample_weight=[1, 1, 1e-8])
        assert outcome(problem, w=[0.2]) == "fail"


class TestConstantOptimum:
    def between_two(self, C=1):
        """f* = −1, and P* = 2C."""
        return Problem([[-1, 0], [0, 0], [1, 0]], [-1, 1, -1], C)

    @pytest.mark.parametrize("share", [0, 0.5, 1])
    def test_f_may_be_tol_from_it(self, share):
        def given(t):
            return [share * t, 0], -1 + (1 - share) * t

        assert_limits(self.between_two(), given, TOL, 0.1)

    def test_its_support_vectors_may_be_the_centre_of_the_rows(self):
        problem = line([0, 0, 1, -1], [-1, 1, -1, -1], 0.1)
        assert_limits(problem, lambda t: ([0], -1 + t), TOL, 0.1)

    def test_where_the_classes_balance_any_constant_between_them_will_do(self):
        problem = line([-1, -1, 1, 1], [-1, 1, -1, 1], 1)
        assert_limits(problem, lambda t: ([t], 0.5), TOL, 0.1)

    @pytest.mark.parametrize(("C", "length"), [(4, 4), (0.01, 1)])
    def test_w_is_measured_by_the_objective_or_by_what_moves_a_score_by_a_margin(self, C, length):
        assert_limits(self.between_two(C), lambda t: ([0, t], -1), 0.1 * length)

    def test_that_length_shrinks_as_the_rows_grow(self):
        problem = Problem([[-8, 0], [0, 0], [8, 0]], [-1, 1, -1], 1e-4)
        assert_limits(problem, lambda t: ([0, t], -1), 0.1 / 8)

    @pytest.mark.parametrize(("C", "length"), [(4, 4), (1 / 16, 0.5)])
    def test_rows_that_are_one_point_leave_only_the_objective(self, C, length):
        assert_limits(line([0, 0], [-1, 1], C), lambda t: ([t], 0), 0.1 * length)

    @pytest.mark.parametrize("x", [0.1, 0.3, 0.7, 97.1])
    def test_even_where_their_mean_is_rounded(self, x):
        problem = line([x] * 7, [-1] * 6 + [1], 4)  # f* = −1, and P* = 8
        assert_limits(problem, lambda t: ([t], -1 - t * x), 0.1 * 4)

    @pytest.mark.parametrize("deviation", [1e-6, 1e-12])
    def test_an_optimum_that_is_merely_tiny_is_not_constant(self, deviation):
        assert outcome(pair(deviation / 2), w=[-deviation, 0]) == "fail"

    def test_nor_is_one_whose_terms_a_column_of_timestamps_makes(self):
        X = [[3e10, -1], [-3e10, -1], [3e10, 1], [-3e10, 1]]
        assert outcome(Problem(X, [-1, -1, 1, 1], 0.01), w=[0, 0]) == "fail"

    def test_a_tube_that_holds_every_target(self):
        """f* is any constant from −1 to 1."""
        assert_limits(tube([-1, 1], [-1, 1], 2), lambda t: ([0], 1 + t), 0.02, 0.2)

    def test_one_class_is_measured_by_its_intercept(self):
        """Both rows are on the boundary: w* = (2, 0) and b* = −4."""
        problem = one_class([[2, 0], [2, 0]])
        assert_limits(problem, lambda t: ([2, 0], t - 4), 0.04, 0.4)
        assert_limits(problem, lambda t: ([2, t], -4), 0.2)

    def test_however_short_its_rows_are(self):
        assert_limits(one_class([[0.25, 0], [0.25, 0]]), lambda t: ([0.25, t], -1 / 16), 0.025)


class TestZeroOptimum:
    around_the_origin = one_class([[-4, 0], [4, 0]])
    """α = (½, ½), so the terms of w* have a length of 4, and those of f* of 16."""

    overlapping = Problem([[-2, 0], [-2, 0], [2, 0], [2, 0]], [-1, 1, -1, 1], nu=0.5)

    def test_one_class_must_cancel_as_far_as_float64_can(self):
        def passes(w, b):
            return outcome(self.around_the_origin, w=w, b=b) == "forward"

        assert either_side(lambda t: passes([0, 0], t), 16 * EVALUATION_NOISE) == (True, False)
        assert either_side(lambda t: passes([0, t], 0), 4 * EVALUATION_NOISE) == (True, False)
        assert outcome(self.around_the_origin, w=[0, 0], b=32 * RESOLUTION) == "fail"

    @pytest.mark.parametrize("rows", [4, 100])
    def test_a_column_of_timestamps_does_not_make_the_optimum_zero(self, rows):
        X = np.resize([[3e10, -1], [-3e10, -1], [3e10, 1], [-3e10, 1]], (rows, 2))
        classes, one = Problem(X, X[:, 1], nu=0.5), one_class(X * [1, 0] + [0, 5])
        assert solve(classes).w[1] == pytest.approx(1)
        assert solve(one).w[1] == pytest.approx(5 * rows / 2)
        assert outcome(classes, w=[0, 0]) == "fail"
        assert outcome(one, w=[0, 0]) != "forward"

    def test_one_class_that_nearly_cancels_fails_only_past_the_resolution_of_its_terms(self):
        problem, w = one_class([[-4, 2**-40], [4, 2**-40]]), [0, 2**-40]
        found = either_side(lambda t: outcome(problem, w=w, b=t), 16 * RESOLUTION)
        assert found == on_paper.OPEN_FAIL

    def test_it_needs_no_b(self):
        assert check(self.overlapping, Solution(w=[0, 0]))

    def test_a_nu_classifier_must_be_within_tol_of_zero(self):
        assert_limits(self.overlapping, lambda t: ([0, 0], t), TOL)
        assert_limits(self.overlapping, lambda t: ([0, t], 0), TOL / 2)

    @pytest.mark.parametrize("problem", [around_the_origin, overlapping])
    def test_it_is_the_cause_of_a_failure(self, problem):
        assert check(problem, Solution(w=[1, 0], b=0)).cause == "zero_optimum"

    @pytest.mark.parametrize("problem", [around_the_origin, overlapping])
    def test_the_optimum_passes_with_its_multipliers(self, problem):
        best = solve(problem)
        assert check(problem, best).theorem == "forward"
        assert outcome(problem, best.alpha) == "forward"

    @pytest.mark.parametrize(
        ("alpha", "w"), [([0, 0, 0, 0], None), ([1, 0, 1, 0], None), ([1, 0, 0, 1], [0, 0])]
    )
    def test_but_not_with_infeasible_ones_or_those_of_another_w(self, alpha, w):
        assert outcome(self.overlapping, alpha, w) == "fail"

    @pytest.mark.parametrize(("b", "expected"), [(0, "forward"), (-1, "forward"), (1, "fail")])
    def test_at_the_largest_nu_the_heavier_class_as_a_constant_is_optimal_too(self, b, expected):
        problem = line([0, -1, 1], [1, -1, -1], nu=0.5, sample_weight=[1, 1.5, 1.5])
        assert outcome(problem, w=[0], b=b) == expected

    def test_a_rough_certificate_of_that_constant_does_not_fail_f_of_0(self):
        problem = line([0, -1, 1], [1, -1, -1], nu=2 / 3)
        assert outcome(problem, [1, 0.5001, 0.4999], [0]) == "forward"

    def test_f_of_0_fails_where_the_optimum_has_a_margin(self):
        assert outcome(pair(nu=0.5), [1e-3, 1e-3]) == "fail"


class TestNuClassifier:
    four = Problem([[-3, 0], [-1, 0], [1, 0], [3, 0]], [-1, -1, 1, 1], nu=0.5)
    """The inner rows are bounded and the outer ones idle, so any margin between them is optimal:
    w is from ⅓ to 1."""

    def test_with_one_margin_it_is_like_any_classifier(self):
        assert_limits(pair(nu=0.5), lambda t: ([1, 0], t), 0.1)
        assert_limits(pair(nu=0.5), lambda t: ([1, t], 0), 0.1)

    @pytest.mark.parametrize(("w", "b"), [(1 / 3, 0), (0.5, 0), (0.5, 0.5), (0.8, -0.2), (1, 0)])
    def test_any_optimal_margin_will_do(self, w, b):
        assert outcome(self.four, w=[w, 0], b=b) == "forward"

    def test_a_miss_counts_from_the_nearer_end(self):
        """At w = ⅓ the deviation of f* is √5/3."""
        assert_limits(self.four, lambda t: ([1 + t, 0], 0), 0.1)
        assert_limits(self.four, lambda t: ([(1 - t) / 3, 0], 0), 0.1 * 5**0.5 / 3, 0.1)

    def test_the_clause_on_w_chooses_the_margin_too(self):
        """Any multiple of (1, 0) will do, so w may be turned by the angle whose sine is 0.1."""
        assert_limits(self.four, lambda t: ([0.6, 0.6 * t], 0), 0.1 / math.sqrt(1 - TOL))

    @pytest.mark.parametrize(("w", "b"), [(1, 0), (0.5, 0.5), (1e-3, -0.9)])
    def test_at_the_largest_nu_every_flatter_function_is_optimal(self, w, b):
        assert outcome(pair(nu=1), w=[w, 0], b=b) == "forward"

    def test_but_no_steeper_one_and_no_reversed_one(self):
        assert_limits(pair(nu=1), lambda t: ([1 + t, 0], 0), 0.1)
        assert outcome(pair(nu=1), w=[-0.5, 0]) == "fail"

    def test_a_nu_that_ties_with_the_largest_is_the_largest(self):
        def reason(excess):
            problem = line([-1, 1, 2], [-1, 1, 1], nu=2 / 3 * (1 + excess))
            found = decided(problem, Solution(w=[1], b=0))
            return found.verdict, found.reason

        assert either_side(reason, 2.0**-23) == (("pass", "forward"), ("fail", "nu_too_large"))


class TestNuRegression:
    def test_the_margin_is_the_tube_that_the_optimum_chooses(self):
        """w* = 1 and ε = ¼. The other three rows are on f*, so the median residual is 0."""
        problem = tube([-1, 1, 0, 0, 0], [-1.25, 1.25, 0, 0, 0], None, 1, nu=0.2)
        assert_limits(problem, lambda t: ([1], t), 0.025)
        assert_limits(problem, lambda t: ([1 + t], 0), 0.025)

    def test_a_closed_tube_is_a_perfect_fit(self):
        assert_limits(tube([-1, 1], [-1, 1], None, nu=0.5), lambda t: ([1], t), 0.001, 0.01)

    @pytest.mark.parametrize("C", [1e-3, 1e-8])
    def test_the_w_of_a_smaller_nu_fails_however_flat_it_is_beside_the_tube(self, C):
        assert_limits(tube([-1, 1], [-1, 1], None, C, nu=0.5), lambda t: ([C * (1 - t)], 0), 0.1)

    def test_a_constant_optimum(self):
        problem = tube([0, 0, 1, 1], [-1, 1, -1, 1], None, 1, nu=0.3)
        assert_limits(problem, lambda t: ([0], t), TOL, 0.1)


class TestDoubt:
    """Each error counts against a pass, and against a failure. The blur of storage only does the
    latter. A radius r leaves 2r in a score, and r in the deviation."""

    def forward(self, w=(1, 0), b=0.0, radius=0.0, alpha=None, C=10, **errors):
        best = model(pair(C), w=[min(2 * C, 1), 0])
        own = model(pair(C), alpha, w, b, **errors)
        return Forward(own, Certificate(best, 0.0, 1.0, 1.0, radius), TOL)

    @pytest.mark.parametrize(
        ("doubt", "passes_to", "fails_from"),
        [
            ({"radius": 0.01}, 0.079, 0.12),
            ({"error": 0.01}, 0.09, 0.11),
            ({"drift": 0.01}, 0.09, 0.11),
            ({"alpha": [0.5, 0.5], "w": None, "blur": 0.01}, 0.1, 0.11),
        ],
    )
    def test_on_the_rows(self, doubt, passes_to, fails_from):
        on_paper.assert_limits(lambda b: self.forward(b=b, **doubt).verdict, passes_to, fails_from)

    @pytest.mark.parametrize(
        ("doubt", "passes_to", "fails_from"),
        [({"radius": 0.01}, 0.089, 0.111), ({"w_error": 0.01}, 0.09, 0.11)],
    )
    def test_in_w(self, doubt, passes_to, fails_from):
        on_paper.assert_limits(
            lambda t: self.forward(w=[1, t], **doubt).verdict, passes_to, fails_from
        )

    @pytest.mark.parametrize("error", [0, 0.3])
    def test_a_failure_takes_the_intercept_that_is_kindest_in_each_row_s_unit(self, error):
        """The last score is 5 + t. A shift of 0.1 leaves it t − 0.1 − error from f*."""
        X = [[-1, 0], [1, 0], [25, 1000]]
        problem = Problem(X, [-1, 1, 1], 0.1, sample_weight=[1, 1, 1e-30])
        best = Certificate(model(problem, w=[0.2, 0]), 0.0, 1.0, 1.0, 0.0)

        def fails(t):
            own = model(problem, w=[0.2, t / 1000], error=[0, 0, error])
            return Forward(own, best, TOL).verdict == "fail"

        assert either_side(fails, (0.6 + error) / 0.9) == (False, True)

    def test_the_blur_of_multipliers_counts_in_their_w(self):
        """w* = 0.002, which is too flat for the rows to fail."""

        def found(t):
            return self.forward(None, alpha=[0.001 * (1 - t)] * 2, C=0.001, blur=1e-4).verdict

        on_paper.assert_limits(found, 0.1, 0.15)

    def test_multipliers_have_no_more_blur_than_the_optimal_ones(self):
        best = Certificate(model(pair(), [0.5, 0.5]), 0.0, 1.0, 1.0, 0.0)

        def found(b):
            return Forward(model(pair(), [0.5, 0.5], b=b, blur=0.05), best, TOL).verdict

        on_paper.assert_limits(found, 0.1, 0.1)

    def test_against_an_optimum_of_zero(self):
        problem = TestZeroOptimum.overlapping
        best = decided(problem, Solution(w=[0, 0], b=0)).certificate

        def found(b):
            return Forward(model(problem, w=[0, 0], b=b, error=0.002), best, TOL).verdict

        on_paper.assert_limits(found, 0.008, 0.012)

    @pytest.mark.parametrize(
        ("C", "b", "radius", "errors", "passes_to"),
        [(10, 0, 0.01, {}, 0.049), (10, 0, 0, {"error": 0.01}, 0.069), (0.1, 0.5, 0, {}, 0.02)],
    )
    def test_at_a_probe_that_is_compared_with_the_optimum(self, C, b, radius, errors, passes_to):
        """It is 3 from the centre, so a radius r leaves 3r more there than on a row."""
        w = min(2 * C, 1)
        best = Certificate(model(pair(C), w=[w, 0], **errors), 0.0, 1.0, 1.0, radius)

        def found(t):
            return Forward(None, best, TOL, samples([b - w, b + w, b + t], [[0, 3]])).verdict

        assert either_side(found, passes_to) == on_paper.PASS_OPEN

    @pytest.mark.parametrize(
        ("probe", "radius", "error", "passes_to", "fails_from"),
        [([0, 3], 0.01, 0, 0.099, 0.15), ([9, 0], 0, 0.09, 0.81 / 0.9, 1)],
    )
    def test_at_a_probe_that_no_function_fits(self, probe, radius, error, passes_to, fails_from):
        """A miss counts in margins, or in the score of 9 + t."""
        best = Certificate(model(pair(), w=[1, 0]), 0.0, 1.0, 1.0, radius)
        own = model(pair(), w=[1, 0], error=error)

        def found(t):
            return Forward(own, best, TOL, samples([-1, 1, probe[0] + t], [probe]), 1.0).verdict

        on_paper.assert_limits(found, passes_to, fails_from)

    def test_a_model_is_between_only_if_no_doubt_leaves_it_another_verdict(self):
        """The deviation is 0.2 ± 0.001, and each score is in doubt by 0.002."""

        def between(t):
            return self.forward([0.2, 0], 0.8 + t, 0.001, C=0.1).between

        assert either_side(between, 0.0221) == (False, True)
        assert either_side(between, 0.098) == (True, False)

    def test_rounding_is_blamed_where_it_is_the_larger_doubt(self):
        found = either_side(lambda e: self.forward(radius=0.01, error=e).is_blurred, 0.02)
        assert found == (False, True)

    def test_an_infinite_radius_settles_nothing(self):
        found = self.forward(w=[-9, 0], radius=math.inf)
        assert (found.verdict, found.settled, found.is_blurred) == ("inconclusive", False, False)


class TestPromisedAccuracy:
    """A model that is as near as its solver promised neither fails nor passes."""

    SPARED, FAILED = ("inconclusive", "accuracy"), ("fail", "distance")

    def ruling(self, problem, accuracy=1e-3, **parts):
        found = decided(problem, Solution(**parts), accuracy=accuracy)
        return found.verdict, found.reason

    def test_in_its_scores(self):
        problem = tube([-1, 1], [-1.002, 1.002], 0.002)
        found = either_side(lambda b: self.ruling(problem, w=[1], b=b), 1e-3)
        assert found == (self.SPARED, self.FAILED)

    def test_and_in_what_its_w_could_do_to_a_score(self):
        found = either_side(lambda t: self.ruling(pair(1e-5, at=4), w=[8e-5, t], b=0), 1e-3 / 4)
        assert found == (self.SPARED, self.FAILED)

    def test_or_in_its_margins(self):
        """w₂ = 0.05 misses the first two margins by 0.0025."""
        X = [[0, 0.05], [0, -0.05], [-1e-3, 1], [-1e-3, -1]]
        problem = Problem(X, [1, 1, -1, -1], 1, sample_weight=[3, 3, 1, 1])
        found = either_side(lambda a: self.ruling(problem, a, alpha=[1.5, 0.5, 1, 1], b=1), 0.0025)
        assert found == (self.FAILED, self.SPARED)

    def test_it_neither_stops_a_pass_nor_excuses_multipliers(self):
        assert self.ruling(pair(), 1, w=[1, 0], b=0.05) == ("pass", "forward")
        assert self.ruling(pair(), 1, alpha=[0.5, 0.5], b=0.05) == ("fail", "multipliers")
