"""The rule without multipliers, on either side of each of its limits."""

import math

import pytest
from svmcheck.judge.classifier import Classifier, _ratio

from svmcheck import Problem
from svmcheck.bounds.certificate import Certificate
from tests.judge.on_paper import (
    OPEN_FAIL,
    PASS_FAIL,
    PASS_OPEN,
    TOL,
    assert_limits,
    either_side,
    line,
    model,
    pair,
    tube,
)


def rule(problem, w, b, optimum, *, below=0.0, above=0.0, radius=0.0, **errors):
    """Against an optimum (w*, b*, P*), known to within the last three of its certificate."""
    best_w, best_b, objective = optimum
    best = model(problem, w=best_w, b=best_b)
    certificate = Certificate(best, objective - below, objective + above, radius)
    return Classifier(model(problem, w=w, b=b, **errors), certificate, TOL)


WIDE = [1, 0], 0, 0.5
"""The optimum of `pair` from C = ½ on."""

SMALL_C = 0.001
NARROW = [2 * SMALL_C, 0], 0, 2 * SMALL_C - 2 * SMALL_C**2


def test_a_ratio_to_nothing_is_infinite_unless_it_is_of_nothing():
    assert _ratio(1e-9, 0) == math.inf
    assert math.isnan(_ratio(0, 0))


class TestObjective:
    @pytest.mark.parametrize(
        ("doubt", "passes_to", "fails_from"),
        [
            ({}, 0.01, 0.01),
            ({"below": 0.002}, 1.01 * 0.996 - 1, 0.01),
            ({"above": 0.05}, 0.01, 1.01 * 1.1 - 1),
            ({"norm2_error": 0.002}, 0.008, 0.012),
        ],
    )
    def test_it_may_exceed_the_optimum_by_tol(self, doubt, passes_to, fails_from):
        def verdict(excess):
            return rule(pair(), [1, math.sqrt(excess)], 0, WIDE, **doubt).excess.status

        assert_limits(verdict, passes_to, fails_from)

    def test_it_alone_can_decide(self):
        def judged(excess):
            return rule(pair(), [math.sqrt(1 + excess), 0], 0, WIDE)

        assert_limits(lambda excess: judged(excess).verdict, TOL, TOL)
        assert judged(0.1).excess.value == pytest.approx(0.1)
        assert rule(pair(), [1, 0], 0, WIDE, above=0.1).excess.value == 0

    @pytest.mark.parametrize(
        ("errors", "passes_to", "fails_from"),
        [({}, 0, 0), ({"error": 0.002}, -0.002, 0.002), ({"drift": 0.002}, -0.002, 0.002)],
    )
    def test_a_hard_margin_may_be_stretched_by_tol(self, errors, passes_to, fails_from):
        def status(miss):
            return rule(pair(math.inf), [1 - miss, 0], 0, WIDE, **errors).primal.status

        limit = 1 - 1 / (1 + TOL)
        assert_limits(status, limit + passes_to, limit + fails_from)

    @pytest.mark.parametrize("sign", [-1, 1])
    def test_and_b_may_be_shifted_by_tol_besides(self, sign):
        def primal(b):
            return rule(pair(math.inf), [1, 0], sign * b, WIDE).primal

        limit = 1 - (1 - TOL) / (1 + TOL)
        assert_limits(lambda b: primal(b).status, limit, limit)
        assert (primal(0.5).value, primal(0.5).tolerance) == pytest.approx((0.5, limit))

    def test_the_blur_of_alpha_excuses_a_margin_and_never_stops_a_pass(self):
        """The centre is at 3 and the rows are 1 from it, so a margin is blurred 4 times as much."""
        problem = line([2, 4], [-1, 1], math.inf)
        best = Certificate(model(problem, w=[1], b=-3), 0.5, 0.5, 0)

        def status(miss):
            blurred = model(problem, [(1 - miss) / 2] * 2, b=-3 * (1 - miss), blur=0.001)
            return Classifier(blurred, best, TOL).primal.status

        limit = 1 - 1 / (1 + TOL)
        assert_limits(status, limit, limit + 0.004)

    def test_a_broken_hard_margin_fails_where_nothing_is_known_of_the_optimum(self):
        judged = rule(pair(math.inf), [0.9, 0], 0, WIDE, below=0.5, above=math.inf, radius=9)
        assert (judged.verdict, judged.excess.value) == ("fail", math.inf)

    def test_with_a_margin_unknown_only_the_length_of_w_can_fail(self):
        unknown = {"error": [math.nan, 0]}
        statuses = (rule(pair(), [w, 0], 0, WIDE, **unknown).excess.status for w in (1, 2))
        assert tuple(statuses) == OPEN_FAIL
        one_class = line([1, 2], None, 1, kind="one_class", nu=0.5)
        assert rule(one_class, [1], -1, ([1], -1, -0.5), **unknown).excess.status == "inconclusive"

    def test_a_soft_margin_always_holds(self):
        primal = rule(pair(), [-1, 0], 0, WIDE).primal
        assert (primal.status, primal.value) == ("pass", 0)


class TestDistance:
    @pytest.mark.parametrize("share", [0, 0.02])
    def test_w_may_be_the_root_of_tol_from_the_optimum(self, share):
        norm = 2 * SMALL_C

        def verdict(t):
            return rule(pair(SMALL_C), [norm, t * norm], 0, NARROW, radius=share * norm).verdict

        assert_limits(verdict, 0.1 * (1 - share) - share, 0.1 * (1 + share) + share)

    def test_its_value_is_the_upper_bound_unless_only_the_lower_one_says_anything(self):
        def value(t, radius):
            return rule(pair(), [1, t], 0, WIDE, radius=radius).distance.value

        assert [value(1, 0.5), value(0, 2), value(5, 2)] == pytest.approx(
            [3, math.inf, 1], rel=0.01
        )

    @pytest.mark.parametrize("sign", [-1, 1])
    def test_a_penalised_b_counts_as_one_more_weight(self, sign):
        """Every row is bounded. With B = 2, w* = 3C and b*/B = 2C, and so ‖(w*, b*/B)‖² = 13C²."""
        C = SMALL_C
        options = {"intercept": "penalized", "intercept_scaling": 2, "sample_weight": [1, 2]}
        problem = line([-1, 1], [-sign, sign], C, **options)
        optimum = [sign * 3 * C], sign * 4 * C, 3 * C - 6.5 * C**2

        def status(t):
            apart = t * math.sqrt(13) * C
            w, b = sign * (3 * C + 0.6 * apart), sign * (4 * C - 2 * 0.8 * apart)
            return rule(problem, [w], b, optimum).distance.status

        assert_limits(status, 0.1, 0.1)

    def test_the_doubt_about_both_parts_of_the_optimum_counts(self):
        """The same problem, with w* and b*/B each known to C/20. Only b is wrong."""
        C = SMALL_C
        options = {"intercept": "penalized", "intercept_scaling": 2, "sample_weight": [1, 2]}
        problem = line([-1, 1], [-1, 1], C, **options)
        best = model(problem, w=[3 * C], b=4 * C, drift=C / 10)
        certificate = Certificate(best, *[3 * C - 6.5 * C**2] * 2, C / 20)

        def status(t):
            own = model(problem, w=[3 * C], b=(4 + 2 * t) * C)
            return Classifier(own, certificate, TOL).distance.status

        passes_to = math.sqrt(TOL * (2.95**2 + 1.95**2) - 0.05**2) - 0.05
        assert_limits(status, passes_to, 0.1 * math.hypot(3.05, 2.05) + 0.05)

    def test_a_large_penalised_b_does_not_excuse_w(self):
        C = SMALL_C
        options = {"intercept": "penalized", "intercept_scaling": 9, "sample_weight": [1, 2]}
        problem, optimum = (
            line([-1, 1], [-1, 1], C, **options),
            ([3 * C], 81 * C, 3 * C - 45 * C**2),
        )
        assert_limits(
            lambda t: rule(problem, [3 * C * (1 + t)], 81 * C, optimum).distance.status, 0.1, 0.1
        )

    @pytest.mark.parametrize(("epsilon", "size"), [(1, 4), (7, 7)])
    @pytest.mark.parametrize("error", [0, 0.125])
    def test_a_regression_is_held_to_its_scores_too(self, epsilon, size, error):
        """f* = ±4, from w* = (4, 0). The second feature is 100 times as large, and of no use."""
        X = [[-1, -100], [-1, 100], [1, -100], [1, 100]]
        t = [side * (4 + epsilon) for side in (-1, -1, 1, 1)]
        problem = Problem(X, t, 10, kind="regression", epsilon=epsilon)

        def status(deviation):
            return rule(
                problem, [4, deviation / 100], 0, ([4, 0], 0, 8), error=error
            ).distance.status

        assert_limits(status, 0.1 * size - error, 0.1 * size + error)


class TestIntercept:
    def test_without_an_intercept_b_may_be_tol(self):
        problem = pair(intercept="none")
        for sign in (-1, 1):
            assert PASS_FAIL == either_side(
                lambda b, s=sign: rule(problem, [1, 0], s * b, WIDE).intercept.status, TOL
            )

    def test_and_its_value_is_then_that_b(self):
        assert rule(pair(intercept="none"), [1, 0], -0.5, WIDE).intercept.value == 0.5

    def test_in_a_regression_b_is_loose_from_the_root_of_tol_in_the_unit(self):
        problem = tube([0, 0], [-4, 4], 4)
        loose = either_side(lambda b: rule(problem, [0], b, ([0], 0, 0)).loose_intercept, 0.4)
        assert loose == (False, True)

    def test_in_a_regression_the_shift_counts_in_the_unit(self):
        """With ε = 4 and a huge C, any slack that the shift leaves is fatal."""
        problem = tube([-1, 1], [-5, 5], 4, C=1e6)
        assert_limits(lambda b: rule(problem, [1], b, ([1], 0, 0.5)).verdict, 0.04, 0.04)

    def test_its_value_is_the_share_of_the_objective_that_a_better_b_saves(self):
        """f = 0 at the best b costs 2C = 20. At b = 2.01, shifted to 2, it costs 3C."""
        intercept = rule(line([0, 0], [-1, 1]), [0], 2.01, ([0], 0, 20)).intercept
        assert (intercept.status, intercept.value) == ("fail", pytest.approx(0.5))

    def test_a_wrong_w_is_not_held_against_b(self):
        judged = rule(pair(), [2, 0], 0.5, WIDE)
        assert (judged.verdict, judged.intercept.status) == ("fail", "pass")

    @pytest.mark.parametrize("sign", [-1, 1])
    @pytest.mark.parametrize(("at", "limit"), [(0.1, 0.1), (0.75, 0.15)])
    def test_b_may_miss_by_the_root_of_tol_or_by_a_tenth_of_the_range(self, at, limit, sign):
        """w* = 1 and f spans 2·at. One class is a little heavier, which puts b* at an end of the
        interval that balanced classes would have, and the objective hardly depends on b."""
        C = 1 / (2 * at)
        problem = line([-at, at], [-sign, sign], C, sample_weight=[1, 1.001])
        optimum = [sign], sign * (1 - at), 0.5 + C * (2 - 2 * at)

        def verdict(miss):
            return rule(problem, [sign], sign * (1 - at - miss), optimum).verdict

        assert either_side(verdict, limit) == PASS_OPEN


class TestConstants:
    problem = Problem([[-1, 0], [0, 0], [1, 0]], [-1, 1, -1], 1)
    optimum = [0, 0], -1, 2

    def constant(self, w=(0, 0), b=-1, **doubt):
        return rule(self.problem, w, b, self.optimum, **doubt)

    @pytest.mark.parametrize(
        ("errors", "passes_to", "fails_from"),
        [({}, 0.01, 0.01), ({"error": 0.002}, 0.008, 0.012), ({"drift": 0.002}, 0.008, 0.012)],
    )
    def test_f_may_be_tol_from_the_optimal_constant(self, errors, passes_to, fails_from):
        for verdict in (
            lambda t: self.constant([t, 0], **errors).verdict,
            lambda t: self.constant([t / 2, 0], -1 + t / 2, **errors).verdict,
            lambda t: self.constant([t / 2, 0], -1 - t / 2, **errors).verdict,
        ):
            assert_limits(verdict, passes_to, fails_from)

    def test_where_the_classes_balance_any_constant_between_them_will_do(self):
        problem = line([-1, -1, 1, 1], [-1, 1, -1, 1], 1)
        assert_limits(lambda t: rule(problem, [t], 0.5, ([0], 0, 4)).verdict, TOL, TOL)

    def test_a_w_that_no_row_sees_may_cost_tol_of_the_optimum(self):
        assert_limits(lambda t: self.constant([0, math.sqrt(4 * t)]).verdict, TOL, TOL)

    def test_the_gain_over_the_constant_must_be_proven_below_a_billionth(self):
        assert PASS_OPEN == either_side(
            lambda gain: self.constant([0.001, 0], below=2 * gain).verdict, 1e-9
        )

    def test_doubt_about_the_size_of_the_optimum_decides_nothing(self):
        assert self.constant([0, math.sqrt(3 * TOL)], below=1).constant == "inconclusive"
        assert self.constant(below=3e-9, above=2).constant == "inconclusive"
        assert self.constant(below=1, above=-1.5e-9).constant == "inconclusive"

    def test_a_constant_passes_though_the_optimal_w_is_in_doubt(self):
        assert self.constant([0.001, 0], radius=1).verdict == "pass"

    def test_and_though_its_b_changes_every_class(self):
        """Without an intercept, the optimal constant is 0."""
        problem = line([1, 1], [-1, 1], 1, intercept="none")
        assert rule(problem, [0], 0.001, ([0], 0, 2)).verdict == "pass"

    def test_and_from_there_on_w_counts(self):
        """At a tiny C the optimum gains C of itself over f = 0."""

        def verdict(C):
            return rule(pair(C), [-2 * C, 0], 0, ([2 * C, 0], 0, 2 * C - 2 * C * C)).verdict

        assert either_side(verdict, 1e-9) == PASS_FAIL

    def test_a_gain_that_may_be_either_is_left_open(self):
        def verdict(gain):
            optimum = [2e-6, 0], 0, 2e-6 * (1 - 1e-6)
            return rule(pair(1e-6), [-2e-6, 0], 0, optimum, above=2e-6 * (1e-6 - gain)).verdict

        assert either_side(verdict, 1e-9) == OPEN_FAIL

    def test_a_tube_that_holds_every_target_has_an_optimum_of_zero(self):
        problem = tube([-1, 1], [-1, 1], 2)

        def constant(miss, **errors):
            return rule(problem, [0], 1 + miss, ([0], 0, 0), **errors).constant

        assert either_side(constant, 0.02, by=0.02) == PASS_FAIL
        assert either_side(lambda t: constant(t, error=0.01), 0.01, by=0.02) == PASS_OPEN
