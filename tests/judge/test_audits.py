"""What an audit adds to the verdict on a function. None of it can make a pass."""

import math

import numpy as np
import pytest

from svmcheck import Solution
from svmcheck.judge import audits
from svmcheck.judge.samples import deployment_of
from tests.forms import decided
from tests.judge.on_paper import (
    HALVES,
    PASS_FAIL,
    TOL,
    assert_limits,
    either_side,
    line,
    model,
    pair,
    tube,
)

RIGHT = decided(pair(), Solution(HALVES, b=0))


def missing_by(miss):
    return decided(pair(), Solution([(1 + miss) / 2] * 2, b=0))


def ruling(outcome):
    return outcome.verdict, outcome.reason


def held(decision, rows, values, signs=False):
    rows, values = np.array(rows, dtype=int), np.array(values, dtype=float)
    return audits.held_to_outputs(decision, rows, values, signs=signs)


class TestOutputs:
    @pytest.mark.parametrize(("row", "f", "limit"), [(1, 1, TOL), (2, 5, 5 * TOL)])
    def test_a_score_may_differ_by_tol_and_beyond_the_margin_relatively(self, row, f, limit):
        decision = decided(line([-1, 1, 5], [-1, 1, 1]), Solution(w=[1], b=0))
        found = either_side(lambda t: held(decision, [0, row], [-1, f + t]).verdict, limit)
        assert found == PASS_FAIL

    def test_that_of_a_regression_by_tol_of_its_margin(self):
        decision = decided(tube([-1, 1], [-7, 7], 3), Solution(w=[4], b=0))
        assert either_side(lambda t: held(decision, [1], [4 - t]).verdict, 3 * TOL) == PASS_FAIL

    def test_a_label_may_change_only_near_the_boundary_by_the_measure_of_a_flat_f(self):
        """f has a deviation of 0.002, and is t on the first row."""

        def found(t):
            decision = decided(pair(0.001), Solution(w=[0.002, 0], b=0.002 + t))
            return held(decision, [0, 1], [-1, 1], signs=True).verdict

        assert either_side(found, 2e-4) == PASS_FAIL

    def test_a_score_that_keeps_its_label_is_not_held_to_that(self):
        decision = decided(pair(0.001), Solution(w=[0.002, 0], b=0))
        assert either_side(lambda t: held(decision, [1], [0.002 + t]).verdict, TOL) == PASS_FAIL

    def test_nor_is_a_regression_which_has_no_labels(self):
        decision = decided(tube([-1, 1], [-3.01, 3.01], 3), Solution(w=[0.01], b=0))
        assert either_side(lambda t: held(decision, [1], [0.01 - t]).verdict, 3 * TOL) == PASS_FAIL

    def test_a_larger_miss_that_is_allowed_does_not_hide_one_that_is_not(self):
        decision = decided(line([-1, 1, 5], [-1, 1, 1]), Solution(w=[1], b=0))
        found = held(decision, [2, 1], [5.03, 1.02])
        assert (found.verdict, found.deployment.residual.rows[0]) == ("fail", 1)
        assert found.deployment.excess == pytest.approx([-0.02, 0.01])

    @pytest.mark.parametrize("kind", ["error", "drift"])
    def test_the_rounding_of_f_counts_against_a_failure(self, kind):
        candidate = model(pair(), w=[1, 0], **{kind: 0.002})

        def status(t):
            found = deployment_of(candidate, np.array([1]), np.array([1 + t]), TOL, signs=False)
            return found.residual.status

        assert_limits(status, TOL, 0.012)

    def test_a_miss_overrules_a_pass_and_names_its_rows(self):
        found = held(RIGHT, [1, 0], [-2, -1.5])
        assert (ruling(found), found.theorem) == (("fail", "outputs"), None)
        assert (found.own_verdict, found.own_reason) == ("pass", "backward")
        assert (found.deployment.residual.rows, found.deployment.relabelled) == ((1, 0), 1)
        assert (found.deployment.largest, found.speaks_for_the_model) == (3, False)

    def test_nan_is_a_miss(self):
        assert held(RIGHT, [0], [math.nan]).verdict == "fail"

    def test_agreement_changes_nothing(self):
        assert held(RIGHT, [0, 1], [-1, 1]).speaks_for_the_model
        assert ruling(held(missing_by(1), [0, 1], [-2, 2])) == ("fail", "multipliers")

    def test_nor_does_having_nothing_to_compare(self):
        broken = decided(pair(), Solution(w=[math.nan, 0]))
        assert held(RIGHT, [], []) is RIGHT
        assert held(broken, [0], [1]) is broken


@pytest.mark.parametrize(
    ("decision", "contradicted", "unconfirmed", "expected"),
    [
        (RIGHT, False, False, ("pass", "backward")),
        (RIGHT, False, True, ("inconclusive", "unconfirmed")),
        (RIGHT, True, True, ("fail", "contradiction")),
        (missing_by(1), True, True, ("fail", "multipliers")),
    ],
)
def test_the_first_of_the_worst_objections_stands(decision, contradicted, unconfirmed, expected):
    found = audits.held_to_itself(decision, contradicted=contradicted, unconfirmed=unconfirmed)
    assert (ruling(found), found.own_reason) == (expected, decision.reason)


class TestGuesses:
    ASSUMED, FAILED = ("inconclusive", "assumed"), ("fail", "multipliers")

    def test_to_miss_a_guess_is_no_failure_unless_its_rival_is_missed_too(self):
        wrong = missing_by(1)
        found = [audits.on_a_guess(wrong, rival) for rival in (None, RIGHT, wrong)]
        assert list(map(ruling, found)) == [self.ASSUMED, self.ASSUMED, self.FAILED]
        assert (found[0].own_verdict, found[0].speaks_for_the_model) == ("fail", False)

    def test_a_pass_stands_and_so_does_nan(self):
        for decision in (RIGHT, decided(pair(), Solution(w=[math.nan, 0]))):
            assert audits.on_a_guess(decision) is decision

    def test_a_fitted_rival_must_shrink_the_miss_to_a_quarter(self):
        def found(miss, fitted=True):
            return ruling(audits.on_a_guess(missing_by(0.02), missing_by(miss), fitted))

        assert either_side(found, 0.005) == (self.ASSUMED, self.FAILED)
        assert found(0.009, fitted=False) == self.ASSUMED

    def test_or_to_where_libsvm_stops(self):
        wrong = decided(pair(), Solution([0.501] * 2, b=0), 0.0015)
        found = either_side(lambda t: ruling(audits.on_a_guess(wrong, missing_by(t), True)), 1e-3)
        assert found == (self.ASSUMED, self.FAILED)

    def test_multipliers_that_suit_the_guess_leave_it_nothing_to_explain(self):
        flat = line([-3, -2, 3], [-1, -1, 1], 1e-4)
        wrong = decided(flat, Solution([1e-4, 0, 1e-4], b=-1))
        assert ruling(audits.on_a_guess(wrong, RIGHT, True)) == ("fail", "distance")

    def test_a_miss_that_is_not_of_the_margins_need_not_shrink(self):
        wrong = decided(pair(), Solution(w=[2, 0], b=0))
        assert ruling(audits.on_a_guess(wrong, missing_by(0.009), True)) == self.ASSUMED


def test_other_data_decides_nothing():
    assert ruling(audits.on_wrong_data(pair(), TOL)) == ("inconclusive", "wrong_data")


@pytest.mark.parametrize("worst", ["pass", "inconclusive", "fail"])
def test_a_model_is_as_good_as_its_worst_part(worst):
    assert ruling(audits.of_parts(["pass", worst, "pass"])) == (worst, "parts")
