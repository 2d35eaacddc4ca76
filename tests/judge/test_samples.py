"""A function against the scores and labels that a model gave."""

import math

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from svmcheck import Solution
from svmcheck.judge.samples import (
    contradiction,
    evaluate,
    label_agreement,
    score_agreement,
    shifts_with,
    stated_intercept,
)
from tests.judge.on_paper import HALVES, TOL, assert_limits, either_side, line, model, pair, samples


@pytest.mark.parametrize(("alpha", "w", "reach"), [(None, [2], 2), (HALVES, None, 6)])
def test_noise_is_sixteen_roundings_of_the_terms_beside_our_own_error(alpha, w, reach):
    """The centre is at 4, and the rows are 2 from it. The probe is at 14."""
    candidate = model(line([2, 6], [-1, 1]), alpha, w, -100)
    own = evaluate(candidate, samples([0, 0, 0], [[14]]))
    assert_array_equal(own.values, [-96, -88, -72])
    assert_allclose(own.lengths, [2, 2, 10])
    errors = np.append(
        candidate.scores.error, candidate.space.scores_at(candidate.f, np.array([[14.0]]))[1]
    )
    terms = reach * np.array([6, 6, 14]) + 100
    assert_allclose(own.noise - errors - candidate.scores.drift, 16 * 2.0**-53 * terms)


class TestScores:
    @pytest.mark.parametrize(
        ("w", "errors", "passes_to", "fails_from"),
        [
            (1, {}, TOL / 16, TOL),
            (8, {}, 8 * TOL / 16, 8 * TOL),
            (0.01, {}, 0.1 * 0.02 / 16, TOL),
            (0.01, {"error": 2e-4}, 0.1 * 0.02 / 16 + 2e-4, TOL + 2e-4),
            (1, {"drift": 0.002}, TOL / 16, TOL + 0.002),
            (8, {"error": 0.016}, 8 * TOL / 16, 8 * TOL + 0.016),
        ],
    )
    def test_they_are_its_own_within_a_sixteenth_of_tol_and_not_past_tol(
        self, w, errors, passes_to, fails_from
    ):
        candidate = model(pair(), w=[w, 0], **errors)
        assert_limits(
            lambda miss: score_agreement(candidate, samples([-w, w - miss]), TOL).status,
            passes_to,
            fails_from,
        )

    def test_a_probe_counts_but_only_training_rows_are_named(self):
        scores = samples([-1 + TOL / 32, 1.25, 1.5], [[1, 0]])
        agreement = score_agreement(model(pair(), w=[1, 0]), scores, TOL)
        assert (agreement.value, agreement.rows) == (0.5, (1,))


class TestLabels:
    def test_a_score_of_zero_may_have_any_label_and_a_label_of_zero_no_other_score(self):
        scores, labels = np.tile([-0.5, 0, 3], 3), np.repeat([-1, 0, 1], 3)
        assert_array_equal(contradiction(scores, labels), [0, 0, 3, 0.5, 0, 3, 0.5, 0, 0])

    def test_a_score_may_be_a_little_on_the_wrong_side(self):
        candidate = model(pair(), w=[1, 0])
        assert_limits(
            lambda t: label_agreement(candidate, None, samples([-1, 1, -1], [[t, 0]]), TOL).status,
            TOL / 16,
            TOL,
        )

    @pytest.mark.parametrize(
        ("labels", "shifts"),
        [
            ([-1, 1, 1], (-2, -1)),
            ([-1, 0, 1], (-2, -2)),
            ([1, 1, 1], (-1, math.inf)),
            ([-1, -1, -1], (-math.inf, -4)),
        ],
    )
    def test_the_shifts_that_give_them(self, labels, shifts):
        assert shifts_with(np.array([1.0, 2.0, 4.0]), np.array(labels)) == shifts


class TestStatedIntercept:
    space = model(line([2, 4], [-1, 1]), w=[1]).space
    """With w = 1 the best b is −3."""

    def b(self, **parts):
        return stated_intercept(self.space, Solution(w=[1], **parts), TOL)

    def test_a_given_b_comes_first_and_then_the_scores(self):
        scores, labels = samples([0, 2]), samples([-1, -1])
        assert self.b(b=7, decision_function=scores) == 7
        assert self.b(decision_function=scores, predict=labels) == -2
        assert self.b(decision_function=samples([-1, 1])) == -3
        assert self.b() is None

    @pytest.mark.parametrize(("x", "limit"), [(2.5, TOL), (12, 10 * TOL)])
    def test_scores_show_it_only_if_one_shift_suits_them_all(self, x, limit):
        def b(miss):
            return self.b(decision_function=samples([0, 2, x - 2 - miss], [[x]]))

        assert either_side(b, limit, by=0.02) == (-2, None)

    def test_labels_move_the_best_b_as_little_as_they_must(self):
        assert self.b(predict=samples([-1, 1])) is None
        assert [self.b(predict=samples([sign, sign])) for sign in (-1, 1)] == [-4, -2]

    def test_labels_out_of_order_by_more_than_tol_show_none(self):
        def shown(overlap):
            labels = samples([-1, 1, 1, -1], [[3.5], [3.5 + overlap]])
            return self.b(predict=labels) is not None

        assert either_side(shown, TOL) == (True, False)
