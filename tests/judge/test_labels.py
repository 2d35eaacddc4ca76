"""Labels can refute a model, but never confirm one."""

import numpy as np
import pytest

from svmcheck import Kernel, Problem, Solution, check
from svmcheck.bounds.certificate import Certificate
from svmcheck.bounds.optima import optima_of
from svmcheck.judge.samples import label_distance
from tests.forms import decided, verdict
from tests.judge.on_paper import HALVES, OPEN_FAIL, TOL, either_side, line, model, pair, samples

SIGNS = pytest.mark.parametrize("sign", [-1, 1])


def labelled(problem, labels, probes=(), **parts):
    return verdict(problem, Solution(predict=samples(labels, probes), **parts))


class TestAlone:
    """They fail if they are more than tol from those of every function that would not."""

    def test_the_right_ones_do_not_pass(self):
        for predict in ([-1, 1], lambda X: np.where(X[:, 0] > 0, 1, -1)):
            result = check(pair(), Solution(predict=predict))
            assert (result.verdict, result.theorem) == ("inconclusive", None)

    @SIGNS
    def test_a_training_row_may_have_the_wrong_one_within_the_root_of_tol(self, sign):
        """f* = x, whatever the last row, which is too light to matter."""

        def found(x):
            problem = line([-1, 1, sign * x], [-1, 1, sign], sample_weight=[1, 1, 1e-6])
            return labelled(problem, [-1, 1, -sign])

        assert either_side(found, 0.1 + TOL) == OPEN_FAIL

    def test_a_row_of_weight_zero_may_have_any_that_keeps_the_order(self):
        problem = line([-1, 1, 0.7], [-1, 1, 1], sample_weight=[1, 1, 0])
        assert labelled(problem, [-1, 1, -1]) == "inconclusive"

    @SIGNS
    @pytest.mark.parametrize("kernel", [Kernel(), Kernel("poly", degree=1, gamma=1)], ids=repr)
    def test_a_probe_also_by_what_w_may_do_on_the_way_from_a_row(self, kernel, sign):
        """f may be 1/9 off at the row at 1, and w adds (1 − x)/10."""

        def found(x):
            return labelled(pair(kernel=kernel), [-1, 1, -sign], [[sign * x, 0]])

        assert either_side(found, (1 / 9 + 0.1 + TOL) / 1.1) == OPEN_FAIL

    def test_from_a_far_row_the_way_starts_with_a_share_of_its_score(self):
        """f may be 3/9 off at the last row, and w adds (3 − x)/10."""
        problem = Problem([[-1, 0], [1, 0], [3, 10]], [-1, 1, 1], 10)
        found = either_side(
            lambda x: labelled(problem, [-1, 1, 1, -1], [[x, 10]]), (3 / 9 + 0.3 + TOL) / 1.1
        )
        assert found == OPEN_FAIL

    @pytest.mark.parametrize(("C", "length"), [(4, 4), (1e-4, 1 / 8)])
    def test_beside_a_constant_optimum_w_has_the_length_that_stands_in_for_it(self, C, length):
        """f* = −1. f may be 1/9 off at the middle row, and w may be a tenth of that length."""
        problem = Problem([[-8, 0], [0, 0], [8, 0]], [-1, 1, -1], C)
        limit = (8 / 9 - TOL) / (length / 10)
        found = either_side(lambda x: labelled(problem, [-1, -1, -1, 1], [[0, x]]), limit)
        assert found == ("fail", "inconclusive")

    @pytest.mark.parametrize(
        ("radius", "errors", "doubt"), [(0.01, {}, 0.02), (0, {"error": 0.01}, 0.03)]
    )
    def test_doubt_about_the_optimum_counts_against_a_failure(self, radius, errors, doubt):
        """The rows are centred, and at most 1 long. An error counts in f*, in b* and on the row."""

        def status(x):
            problem = line([-1, 1, -x, x], [-1, 1, -1, 1], sample_weight=[1, 1, 1e-6, 1e-6])
            best = Certificate(model(problem, w=[1], **errors), 0.0, 1.0, 1.0, radius)
            return label_distance(optima_of(best), samples([-1, 1, -1, -1]), TOL).status

        assert either_side(status, 0.1 + TOL + doubt) == OPEN_FAIL

    def test_a_label_of_zero_is_held_to_both_sides(self):
        assert [labelled(pair(), [-1, 1, 0], [[x, 0]]) for x in (-0.5, 0, 0.5)] == [
            "fail",
            "inconclusive",
            "fail",
        ]

    def test_any_optimal_b_may_give_them(self):
        """f* = ±0.2 + b for |b| ≤ 0.8."""
        assert {labelled(pair(0.1), labels) for labels in ([1, 1], [-1, -1])} == {"inconclusive"}

    @pytest.mark.parametrize("at", [1, 4])
    def test_a_flat_optimum_still_puts_the_rows_in_order(self, at):
        """They are 4C·at² apart, of which a w that passes can undo a tenth."""
        assert either_side(lambda C: labelled(pair(C, at), [1, -1]), TOL / 3.6 / at**2) == OPEN_FAIL

    def test_a_constant_one_does_not(self):
        problem = line([-1, -1, 1, 1], [-1, 1, -1, 1])
        assert labelled(problem, [1, 1, -1, -1]) == "inconclusive"

    def test_the_rows_that_contradict_the_optimum_are_named(self):
        problem = line([-1, 1, 2, 5, 0.005], [-1, 1, 1, 1, 1], sample_weight=[1, 1, 1, 1, 1e-6])
        result = check(problem, Solution(predict=[-1, 1, -1, -1, -1]))
        assert [f.worst_rows for f in result.findings if f.status == "fail"] == [(3, 2)]


class TestBesideAFunction:
    def test_they_may_contradict_it_by_tol_and_pass_by_a_sixteenth_of_that(self):
        def found(x):
            labels = samples([-1, 1, -1], [[x, 0]])
            decision = decided(pair(), Solution(HALVES, b=0, predict=labels))
            return decision.verdict, decision.reason

        assert either_side(found, TOL / 16) == (("pass", "backward"), ("inconclusive", "labels"))
        assert either_side(found, TOL) == (("inconclusive", "labels"), ("fail", "labels"))

    def test_right_ones_rescue_nothing(self):
        assert labelled(pair(), [-1, 1], w=[2, 0], b=0) == "fail"

    def test_they_are_held_to_the_scores_where_no_function_is_recovered(self, monkeypatch):
        monkeypatch.setattr("svmcheck.judge.recovery.PROBED_COLUMNS", 0)

        def found(x):
            problem = Problem([[-1], [1], [x]], [-1, 1, 1], 10, sample_weight=[1, 1, 1e-6])
            return labelled(problem, [-1, 1, -1], decision_function=[-1, 1, x])

        assert either_side(found, TOL) == ("pass", "fail")
