"""The KKT conditions, on either side of each of their limits."""

import math

import numpy as np
import pytest

from svmcheck import Problem, check, solve
from svmcheck.judge.kkt import KKT
from svmcheck.model.problem import changed
from tests.judge.on_paper import (
    HALVES,
    OPEN_FAIL,
    PASS_OPEN,
    TOL,
    assert_limits,
    either_side,
    line,
    model,
    pair,
    tube,
)


def rule(problem, alpha, w=None, b=0.0, *, unit=1, **errors):
    return KKT(model(problem, alpha, w, b, **errors), TOL, least_band=unit * TOL)


MARGIN_ERRORS = [
    ({}, 0.01, 0.01),
    ({"error": 0.002}, 0.008, 0.012),
    ({"drift": 0.002}, 0.008, 0.012),
    ({"blur": 0.002}, 0.01, 0.012),
]
"""Where a margin's miss stops passing, and where it starts to fail. Blur never stops a pass."""


class TestMargins:
    @pytest.mark.parametrize(("errors", "passes_to", "fails_from"), MARGIN_ERRORS)
    @pytest.mark.parametrize("intercept", ["free", "none"])
    @pytest.mark.parametrize(
        ("clause", "C", "sign"),
        [("primal", math.inf, -1), ("rebuilt", 10, -1), ("rebuilt", 10, 1)],
    )
    def test_a_margin_may_miss_by_tol(
        self, clause, C, sign, intercept, errors, passes_to, fails_from
    ):
        def judged(miss):
            return rule(pair(C, intercept=intercept), [(1 + sign * miss) / 2] * 2, **errors)

        assert_limits(lambda miss: getattr(judged(miss), clause).status, passes_to, fails_from)
        assert_limits(lambda miss: judged(miss).verdict, passes_to, fails_from)

    def test_only_a_hard_margin_can_be_infeasible(self):
        hard, soft = (rule(pair(C), HALVES, b=0.25).primal for C in (math.inf, 10))
        assert (hard.status, hard.value, hard.rows) == ("fail", 0.25, (0,))
        assert (soft.status, soft.value) == ("pass", 0)

    @pytest.mark.parametrize("sign", [-1, 1])
    @pytest.mark.parametrize(("intercept", "limit"), [("free", 0.07), ("none", 0.06)])
    def test_a_drift_excuses_a_shift_of_its_own_size(self, intercept, limit, sign):
        problem = pair(math.inf, intercept=intercept)
        assert OPEN_FAIL == either_side(
            lambda b: rule(problem, HALVES, b=sign * b, drift=0.05).primal.status, limit
        )

    def test_with_a_free_intercept_a_drift_excuses_no_more_than_tol_of_a_stretch(self):
        assert OPEN_FAIL == either_side(
            lambda miss: rule(pair(math.inf), [(1 - miss) / 2] * 2, drift=0.5).primal.status, 0.02
        )

    def test_margins_known_no_better_than_tol_pass_nothing(self):
        """Both rows are bounded and deep inside the margin, so no error would move α′."""
        assert PASS_OPEN == either_side(
            lambda error: rule(pair(0.125), [0.125] * 2, error=error).rebuilt.status, TOL
        )

    def test_the_unit_scales_the_limit(self):
        assert_limits(lambda t: rule(pair(), [(1 + t) / 2] * 2, unit=3).verdict, 0.03, 0.03)
        assert rule(pair(), HALVES, unit=0.5).band == TOL


class TestIntercept:
    @pytest.mark.parametrize(("errors", "passes_to", "fails_from"), MARGIN_ERRORS)
    @pytest.mark.parametrize("sign", [-1, 1])
    def test_a_free_b_may_miss_by_tol(self, sign, errors, passes_to, fails_from):
        assert_limits(
            lambda b: rule(pair(), HALVES, b=sign * b, **errors).intercept.status,
            passes_to,
            fails_from,
        )

    def test_an_offset_turns_the_blur_of_w_into_one_of_b(self):
        """The centre is at 3 and the rows are 1 from it. α's blur moves f by 3 + 1 times itself."""
        problem = line([2, 4], [-1, 1])
        assert_limits(
            lambda t: rule(problem, HALVES, b=t - 3, blur=0.001).intercept.status, 0.01, 0.014
        )

    @pytest.mark.parametrize("sign", [-1, 1])
    def test_the_miss_counts_from_the_nearer_end_of_an_interval(self, sign):
        def judged(miss):
            return rule(pair(0.125), [0.125] * 2, b=sign * (0.75 + miss))

        assert_limits(lambda miss: judged(miss).verdict, TOL, TOL)
        assert judged(0.125).candidate.intercept_shift == -sign * 0.125
        assert judged(-0.5).intercept.value == 0

    @pytest.mark.parametrize(("intercept", "b"), [("penalized", 4 * 0.25), ("none", 0)])
    def test_any_other_b_follows_from_alpha(self, intercept, b):
        problem = pair(intercept=intercept, intercept_scaling=2 if b else 1)
        assert_limits(lambda t: rule(problem, [0.25, 0.5], b=b + t).intercept.status, TOL, TOL)

    def test_storing_alpha_blurs_a_penalised_b(self):
        """B²·Σα is 2⁴⁵, and the last bit of that is 2⁻⁷."""
        problem = line([0, 0], [-1, 1], 2.0**42, intercept="penalized", intercept_scaling=2)
        for clause in ("intercept", "rebuilt"):
            assert_limits(
                lambda b, c=clause: getattr(rule(problem, [2.0**42] * 2, b=b), c).status,
                TOL,
                TOL + 2.0**-7,
            )

    def test_negative_multipliers_blur_it_as_much(self):
        problem = line([0, 0], [-1, 1], intercept="penalized", intercept_scaling=2)
        assert rule(problem, [-(2.0**42)] * 2, b=1.5 * TOL).intercept.status == "inconclusive"

    def test_a_wrong_b_is_not_held_against_the_feasibility_of_alpha(self):
        for intercept in ("free", "none", "penalized"):
            judged = rule(pair(intercept=intercept), HALVES, b=0.5)
            assert (judged.verdict, judged.dual.status, judged.dual.value) == ("fail", "pass", 0)


class TestGivenW:
    @pytest.mark.parametrize(
        ("errors", "passes_to", "fails_from"),
        [
            ({}, 0.01, 0.01),
            ({"unit": 2}, 0.02, 0.02),
            ({"error": 0.001}, 0.008, 0.012),  # once in each of the two functions
            ({"blur": 0.001}, 0.01, 0.014),  # the rows are 4 from their centre
        ],
    )
    def test_its_scores_may_differ_from_those_of_alpha_by_tol(self, errors, passes_to, fails_from):
        def status(t):
            return rule(pair(at=4), HALVES, [4 + t / 4, 0], **errors).stationarity.status

        assert_limits(status, passes_to, fails_from)

    @pytest.mark.parametrize(
        ("errors", "passes_to", "fails_from"),
        [({}, 0.04, 0.04), ({"w_error": 0.01}, 0.03, 0.05), ({"blur": 0.01}, 0.04, 0.05)],
    )
    def test_where_no_row_sees_it_it_may_differ_by_tol_of_its_length(
        self, errors, passes_to, fails_from
    ):
        def status(t):
            return rule(pair(at=4), HALVES, [4, t], **errors).stationarity.status

        assert_limits(status, passes_to, fails_from)

    @pytest.mark.parametrize("unit", [1, 2])
    @pytest.mark.parametrize("alpha", [0, 0.001])
    def test_near_zero_it_may_differ_by_what_could_move_no_score_by_tol(self, alpha, unit):
        def status(t):
            return rule(pair(at=4), [alpha] * 2, [8 * alpha, t], unit=unit).stationarity.status

        assert_limits(status, unit * TOL / 4, unit * TOL / 4)

    def test_that_length_is_the_least_that_rounding_allows(self):
        assert rule(pair(at=4), HALVES, [4, 0.031], norm2_error=7).stationarity.status != "pass"

    def test_an_exact_optimum_has_the_w_of_its_alpha(self):
        problem = line([0, 3], [-1, 1])
        (found,) = (
            f for f in check(problem, solve(problem, "exact")).findings if f.claim == "stationarity"
        )
        assert found.status == "pass"

    def test_it_alone_can_decide(self):
        assert_limits(lambda t: rule(pair(), HALVES, [1, t]).verdict, TOL, TOL)
        assert rule(pair(), HALVES, [1, 0.25], w_error=0.1).stationarity.value == pytest.approx(
            0.25
        )


class TestRebuilding:
    far_row = line([0, 1, 3], [-1, 1, 1], intercept="none")
    """α = (10, 1, 0) and w = 1. Moving 3t from the second row to t on the third keeps w, and
    sweeping that t away moves f(3) by 9t."""

    def dusty(self, movement, **errors):
        return rule(self.far_row, [10, 1 - movement / 3, movement / 9], **errors)

    @pytest.mark.parametrize(
        ("errors", "passes_to", "fails_from"),
        [
            ({}, 0.01, 0.01),
            ({"unit": 2}, 0.02, 0.02),
            ({"error": 0.002}, 0.008, 0.012),
            ({"error": 0.002, "unit": 2}, 0.018, 0.022),
            ({"blur": 0.001}, 0.01, 0.013),
        ],
    )
    def test_sweeping_up_dust_may_move_f_by_tol(self, errors, passes_to, fails_from):
        assert_limits(lambda t: self.dusty(t, **errors).verdict, passes_to, fails_from)

    def test_the_value_is_the_movement_in_units_and_names_the_row(self):
        rebuilt = self.dusty(0.09, unit=2).rebuilt
        assert (rebuilt.value, rebuilt.rows) == (pytest.approx(0.045), (2,))

    @pytest.mark.parametrize("clause", ["dual", "rebuilt"])
    def test_alpha_may_change_by_tol_in_relative_1_norm(self, clause):
        """Two rows of opposite classes coincide, so their excess over C leaves f alone."""
        problem = line([0, 0, -1, 1], [-1, 1, -1, 1])

        def judged(share):
            excess = 10.5 * share / (1 - share)
            return getattr(rule(problem, [10 + excess, 10 + excess, 0.5, 0.5]), clause)

        assert_limits(lambda share: judged(share).status, TOL, TOL)
        for share in (0.005, 0.5):
            assert (judged(share).value, judged(share).rows) == (pytest.approx(share), (0, 1))

    def test_clipping_a_negative_alpha_may_move_f_by_tol(self):
        assert_limits(lambda t: self.dusty(-t).dual.status, TOL, TOL)

    def test_the_equality_may_be_off_by_tol_of_alpha(self):
        """The row at 0 is on its margin, and adds nothing to w."""
        problem = line([0, 2], [-1, 1], sample_weight=[1, 0.05])

        def judged(share):
            return rule(problem, [0.5 + share / (1 - share), 0.5], b=-1)

        assert_limits(lambda share: judged(share).verdict, TOL, TOL)

    def test_feasibility_is_not_judged_by_a_worse_repair_than_the_one_known(self):
        """Taking the imbalance off all negative rows alike would unbalance the two long ones."""
        problem = Problem([[0, 0], [2, 0], [1, 100], [1, 100]], [-1, 1, -1, 1], 10)
        judged = rule(problem, [0.5001, 0.5, 10, 10], b=-1)
        assert (judged.verdict, judged.dual.value) == ("pass", pytest.approx(1e-4 / 21.0001))

    def test_dust_whose_pulls_cancel_is_swept_too(self):
        X = [[-1, 0], [1, 0], [3, 10], [3, -10]]
        judged = rule(Problem(X, [-1, 1, 1, 1], 10, intercept="none"), [0.5, 0.4988, 2e-4, 2e-4])
        assert judged.verdict == "pass"
        np.testing.assert_allclose(judged.cleaned, [0.5, 0.4988, 0, 0])

    def test_swept_dust_is_no_violation_and_no_support_vector(self):
        judged = self.dusty(0.009)
        assert (judged.slackness.status, judged.slackness.rows) == ("pass", ())
        np.testing.assert_allclose(judged.cleaned, [10, 0.997, 0])

    def test_what_is_too_heavy_to_sweep_is_a_violation(self):
        judged = self.dusty(0.09)
        slackness = judged.slackness
        assert (slackness.status, slackness.value, slackness.rows[0]) == ("fail", 2, 2)
        np.testing.assert_allclose(judged.cleaned, [10, 0.97, 0.01])

    @pytest.mark.parametrize(("errors", "passes_to", "fails_from"), MARGIN_ERRORS)
    def test_slackness_is_judged_by_itself_when_something_else_fails(
        self, errors, passes_to, fails_from
    ):
        problem = line([0, 0, -1, 1], [-1, 1, -1, 1])

        def status(miss):
            return rule(problem, [20, 20, *[(1 + miss) / 2] * 2], **errors).slackness.status

        assert_limits(status, passes_to, fails_from)


class TestNu:
    """Rows at ±1 with C = 1 and ν = ½, so that Σα has to be 1."""

    def status(self, total, epsilon):
        problem = changed(tube([-1, 1], [-2, 2], None, 1, nu=0.5), epsilon=epsilon)
        return rule(problem, [-total / 2, total / 2]).nu.status

    @pytest.mark.parametrize(("sign", "epsilon"), [(1, 1), (-1, 1), (1, 0)])
    def test_the_sum_of_alpha_may_miss_by_tol(self, sign, epsilon):
        assert_limits(lambda t: self.status(1 + sign * t, epsilon), TOL, TOL)

    def test_in_a_closed_tube_it_may_be_less(self):
        assert self.status(0.1, 0) == "pass"

    def test_other_problems_have_no_such_condition(self):
        assert rule(pair(), HALVES).nu is None
