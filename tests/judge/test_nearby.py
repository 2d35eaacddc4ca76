"""The feasible multipliers nearest to α, and the misses of the margins."""

import math

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from svmcheck import Kernel, Solution
from svmcheck.arithmetic.form import Form
from svmcheck.arithmetic.kernel_space import float_space
from svmcheck.bounds.candidate import candidate_of
from svmcheck.judge import nearby
from svmcheck.judge.nearby import (
    allowed,
    correction,
    extent,
    margin_misses,
    movement_of,
    violations_of,
)
from tests.judge.on_paper import TOL, either_side, line, model, pair

INF = math.inf


@pytest.mark.parametrize(
    ("options", "low", "high"),
    [
        ({"C": 3}, [0, 0, 0, 0, 3], [0, 3, 3, 3, 3]),
        ({"C": INF}, [0, 0, 0, 0, 0], [0, INF, INF, INF, INF]),
        ({"C": 3, "loss": "squared_hinge"}, [0, 0, 0, 0, 3], [0, 0, 3, 6, 9]),
    ],
)
def test_what_the_kkt_conditions_allow_if_a_margin_may_be_off_by_a_half(options, low, high):
    form = Form(line(range(5), [-1, 1, 1, 1, 1], **options))
    assert_array_equal(allowed(form, np.array([-1, -0.5, 0, 0.5, 1]), 0.5), [low, high])


@pytest.mark.parametrize("sign", [-1, 1])
@pytest.mark.parametrize(
    ("alpha", "low", "high", "repaired"),
    [
        ([2, 2, 4, 0], [0, 0, 0, 0], [9, 9, 9, 9], [2, 2, 4, 0]),
        ([1, 3, 6, 0], [0, 0, 0, 0], [9, 9, 9, 9], [1.2, 3.6, 4.8, 0]),
        ([1, 3, 6, 0], [0, 0, 6, 0], [9, 9, 6, 9], [1.5, 4.5, 6, 0]),
        ([1, 3, 6, 0], [0, 0, 5, 0], [1, 6, 9, 9], [1, 4.5, 5.5, 0]),
        ([0.25, 0, 0.375, 0], [0, 0, 0.375, 0], [9, 9, 9, 0], [0.375, 0, 0.375, 0]),
        ([1, 0, 6, 0], [0, 0, 6, 0], [2, 9, 6, 0], [2, 4, 6, 0]),
        ([1, 0, 2.5, 0], [0, 0, 2.5, 0], [9, 9, 2.5, 0], [2.125, 0.375, 2.5, 0]),
        ([1, 1, 6, 2], [1, 1, 6, 2], [1, 1, 6, 2], [1, 1, 1.5, 0.5]),
        ([-1, 12, 9, 0], [0, 0, 0, 0], [9, 9, 9, 9], [0, 9, 9, 0]),
    ],
    ids=[
        "balanced",
        "in proportion to alpha",
        "around a pinned row",
        "in proportion to the room",
        "a small excess",
        "then where the margins allow",
        "each up to the excess",
        "at last off the heavier class",
        "clipped first",
    ],
)
def test_how_the_equality_is_repaired(alpha, low, high, repaired, sign):
    candidate = model(line(range(4), sign * np.array([-1, -1, 1, 1])), alpha)
    assert_allclose(alpha + correction(candidate, np.array(low), np.array(high)), repaired)


@pytest.mark.parametrize("intercept", ["none", "penalized"])
def test_without_a_free_intercept_there_is_no_equality(intercept):
    candidate = model(pair(intercept=intercept), [1, 12])
    assert_array_equal(correction(candidate, np.zeros(2), np.full(2, 10)), [0, -2])


@pytest.mark.parametrize("sign", [-1, 1])
@pytest.mark.parametrize(("leeway", "taken"), [(0, 1), (0.25, 0.75), (3, 0)])
def test_an_imbalance_is_mended_only_beyond_the_leeway(sign, leeway, taken):
    delta = correction(model(pair(), [2, 1][::sign]), np.zeros(2), np.full(2, 10), leeway)
    assert delta[0] - delta[1] == pytest.approx(-sign * taken)


def test_with_nu_each_class_is_brought_to_half_of_the_sum():
    """That is 2, so the first class gives up a half and the second gains a third."""
    candidate = model(line(range(4), [-1, -1, 1, 1], 2, nu=0.5), [2, 2, 0.75, 0.75])
    delta = correction(candidate, np.zeros(4), np.full(4, 2), with_nu=True)
    assert_allclose(delta, [-1, -1, 0.25, 0.25])


def moved(candidate, delta, offset=(0, 0), offset_error=0.0, band=TOL):
    return movement_of(candidate, np.array(delta), np.array(offset), offset_error, TOL, band)


def test_the_movement_compares_f_with_the_function_of_the_new_multipliers():
    """w grows by ½, of which the given f already had ⅛."""
    found = moved(model(pair(), [2, -2], error=0.01), [0.25, 0.25], [-0.125, 0.125], 0.02)
    assert (found.change, found.distance, found.error) == pytest.approx((0.125, 0.375, 0.03))


def test_the_turn_of_w_is_reported_with_its_rounding():
    found = moved(model(pair(), [2, 2], norm2_error=0.11), [0.25, 0.25])
    assert found.turn == pytest.approx(0.6)


@pytest.mark.parametrize(
    ("kernel", "step", "computed"),
    [("poly", 0.005, True), ("poly", 0.5, False), ("linear", 0.5, True)],
)
def test_a_costly_pass_is_saved_only_where_the_change_alone_fails(
    monkeypatch, kernel, step, computed
):
    monkeypatch.setattr(nearby, "EXPLAIN_PASS", 0)
    candidate = candidate_of(float_space(Form(pair(kernel=Kernel(kernel)))), Solution([1, 1], b=0))
    found = moved(candidate, [step, step])
    assert (found.error < found.distance) == computed


def test_a_penalised_intercept_moves_with_the_multipliers():
    """w grows by ¼. b becomes 4·(½ + ¼) = 3, where the given one is 2½."""
    problem = pair(intercept="penalized", intercept_scaling=2)
    assert moved(model(problem, [0.5, 1], b=2.5), [0, 0.25]).distance == 0.75


def test_any_change_of_no_multipliers_is_infinite():
    nothing = model(pair(), [0, 0])
    assert [moved(nothing, [step, step]).change for step in (0, 1e-9)] == [0, INF]


@pytest.mark.parametrize("step", [1e-9, 1e-3, 0.1])
def test_the_movement_is_within_its_error_whether_or_not_it_is_computed(step):
    """w grows by 8·step, and the rows are at ±4."""
    found = moved(model(pair(at=4), [1, 1]), [step, step])
    assert abs(found.distance - 32 * step) <= found.error <= TOL / 1000


def test_a_free_intercept_takes_up_the_common_part_and_idle_rows_have_no_say():
    difference, weights = np.array([-3, -1, 50]), [1, 1, 0]
    for intercept, size in (("free", 1), ("none", 3)):
        problem = line(range(3), [-1, 1, 1], intercept=intercept, sample_weight=weights)
        assert extent(Form(problem), difference) == size


@pytest.mark.parametrize(
    ("options", "alpha", "misses"),
    [
        ({"C": 2}, 0, [0.5, 0, 0]),
        ({"C": 2}, 0.5, [0.5, 0, 0.25]),
        ({"C": 2}, 2, [0, 0, 0.25]),
        ({"C": INF}, 2, [0.5, 0, 0.25]),
        ({"C": 2, "loss": "squared_hinge"}, 0, [0.5, 0, 0]),
        ({"C": 2, "loss": "squared_hinge"}, 2, [0, 0.5, 0.75]),
    ],
)
def test_what_a_multiplier_demands_of_margins_below_on_and_above_1(options, alpha, misses):
    candidate = model(line([-0.5, 1, 1.25], [-1, 1, 1], **options), w=[1])
    assert_array_equal(margin_misses(candidate, np.full(3, alpha)), misses)


class TestDust:
    """f(x) = x is given, with α = heavy on a row on its margin, and a little on rows beyond it."""

    def violations(self, x, light, heavy=1000, unit=1):
        problem = line([-1, *x], [-1] + [1] * len(x), 1e4, intercept="none")
        return violations_of(model(problem, [heavy, *light], [1]), TOL, unit)

    @pytest.mark.parametrize("unit", [1, 3])
    def test_it_may_move_f_by_tol(self, unit):
        def is_dust(movement):
            return self.violations([2], [movement / 4], unit=unit).dust[1]

        assert either_side(is_dust, unit * TOL) == (True, False)

    @pytest.mark.parametrize("unit", [1, 3])
    def test_it_may_be_tol_of_alpha(self, unit):
        def is_dust(share):
            return self.violations([2], [1e-3 * share], 1e-3 * (1 - share), unit).dust[1]

        assert either_side(is_dust, TOL) == (True, False)

    def test_it_moves_f_by_less_than_the_violation_that_it_would_excuse(self):
        def is_dust(movement):
            return self.violations([1.001], [movement / 1.001**2]).dust[1]

        assert either_side(is_dust, 0.001) == (True, False)

    def test_the_least_influential_rows_go_first_and_count_together(self):
        found = self.violations([2, 2, 2], np.array([0.006, 0.002, 0.005]) / 4)
        assert_array_equal(found.dust, [False, False, True, True])
        assert found.dust_movement == pytest.approx(0.007)
        assert_array_equal(found.demanded, [1000, 0, 0, 0])

    def test_a_row_moves_w_by_its_distance_from_the_origin(self):
        """The centre is at 4, and the last row is 3 from it."""
        candidate = model(line([1, 4, 7], [-1, 1, 1]), [1, 1, 1e-4], [2 / 3], -5 / 3)
        assert violations_of(candidate, TOL, 1).dust_movement == pytest.approx(1e-4 * 7 * 3)

    def test_below_the_bound_only_what_is_missing_counts(self):
        problem = line([-1, 0.5], [-1, 1], 1, intercept="none")
        found = violations_of(model(problem, [0.5, 0.999], [1]), TOL, 1)
        assert found.dust[1]
        assert found.dust_movement == pytest.approx(0.001 * 0.5)

    def test_negative_multipliers_count_by_their_size(self):
        assert self.violations([2, 2], [1e-5, -1], heavy=1).dust[1]

    def test_alpha_is_first_clipped_to_its_box(self):
        assert_array_equal(self.violations([2], [-1], heavy=2e4).alpha, [1e4, 0])
