"""Whether any function that passes could predict some labels."""

import math

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from svmcheck.judge.labels import Labels

from svmcheck import Problem, Solution
from svmcheck.arithmetic.form import Form
from svmcheck.arithmetic.kernel_space import float_space
from svmcheck.bounds.candidate import candidate_of
from svmcheck.bounds.certificate import Certificate
from tests.judge.on_paper import OPEN_FAIL, TOL, either_side, line, model, pair, samples


def against(labels, probes=(), *, problem=None, w=(1, 0), high=0.5, radius=0.0, **errors):
    best = Certificate(model(problem or pair(), w=w, **errors), 0.0, high, radius)
    return Labels(best, samples(labels, probes), TOL)


@pytest.mark.parametrize("labels", [[1, -1], [0, -1], [1, 0]])
@pytest.mark.parametrize(
    ("options", "limit"),
    [
        ({}, 0.01 / (2 - 2 * 0.1)),
        ({"radius": 0.25}, 0.01 / (2 - 2 * (0.25 + 0.1 * 1.25))),
        ({"drift": 0.002}, 0.014 / (2 - 2 * 0.1)),
        ({"w": [4, 0], "high": 8}, 0.01 / (8 - 2 * 0.4)),
    ],
)
def test_rows_may_be_out_of_order_by_tol_for_some_w_near_the_optimum(labels, options, limit):
    """The probes are at ±t, the wrong way round."""

    def status(t):
        return against([-1, 1, *labels], [[-t, 0], [t, 0]], **options).order.status

    assert either_side(status, limit) == OPEN_FAIL


def test_labels_in_order_or_of_one_class_are_not_inverted_and_prove_nothing():
    for labels in ([-1, 1], [1, 1], [-1, -1]):
        order = against(labels).order
        assert (order.value, order.status) == (0, "inconclusive")


def test_where_the_optimum_may_count_as_constant_any_short_w_is_allowed_for():
    """‖w*‖ = 1. Once ½‖w*‖² is a billionth of P*, a w of length √(2·tol·P*) = 3,000 passes."""
    assert ("fail", "inconclusive") == either_side(
        lambda high: against([1, -1], high=high).order.status, 0.5e9
    )


def test_that_length_is_added_wherever_the_optimum_could_be_so_short():
    """‖w*‖ may be 0, and is at most 1. The rows are 2 apart, and out of order by 2·w."""

    def status(high):
        return against([1, -1], w=[0.5**0.5, 0], high=high, norm2_error=0.5).order.status

    allowed = 0.5**0.5 - 0.1 - TOL / 2
    assert either_side(status, allowed**2 / (2 * TOL)) == ("fail", "inconclusive")


def test_only_training_rows_that_miss_by_more_than_tol_are_named():
    def rows(w):
        return against([1, 1, 1], [[-50, 0]], w=[w, 0]).rows

    assert either_side(rows, TOL) == ((), (0,))


def test_keeping_to_the_labels_may_cost_five_tol_of_the_objective():
    labels = against([-1, 1])
    assert either_side(lambda t: labels.excess(0.5 / (1 - t)).status, 5 * TOL) == OPEN_FAIL
    assert [labels.excess(least).value for least in (-1, 0, 0.25, 1)] == [0, 0, 0, 0.5]


class TestConstraints:
    PRICE = 0.5 / TOL**2

    @pytest.mark.parametrize(
        ("C", "loss", "cost", "kept"),
        [
            (10, "hinge", 10, "hinge"),
            (10, "squared_hinge", 10, "squared_hinge"),
            (math.inf, "squared_hinge", PRICE, "hinge"),
        ],
    )
    def test_rows_within_the_margin_are_added_with_a_target_of_minus_tol(self, C, loss, cost, kept):
        probes = [[0.5, 0], [3, 0], [0.25, 0], [1.5, 0]]
        form = against([-1, 1, 1, -1, 0, 1], probes, problem=pair(C, loss=loss)).constrained()
        assert_array_equal(form.X[:, 0], [-1, 1, 3, 0.25, 0.25, 0.5])
        assert_array_equal(form.y, [-1, 1, -1, -1, 1, 1])
        assert_array_equal(form.target, [1, 1] + [-TOL] * 4)
        assert_allclose(form.cost, [cost] * 2 + [self.PRICE] * 4)
        assert form.problem.loss == kept

    def test_past_the_limit_the_most_contradicted_are_kept(self, monkeypatch):
        monkeypatch.setattr("svmcheck.judge.labels.LABEL_CONSTRAINTS", 1)
        form = against([1, 1, -1], [[3, 0]]).constrained()
        assert_array_equal(form.X[:, 0], [-1, 1, 3])

    def test_without_probes_training_rows_are_repeated(self):
        form = against([1, 1], problem=line([-1, 1], [-1, 1]), w=[1]).constrained()
        assert_array_equal([form.X.ravel(), form.y], [[-1, 1, -1], [-1, 1, 1]])

    def test_a_precomputed_kernel_gains_a_column_with_each_row(self):
        x = np.array([-1, 2])
        space = float_space(Form(Problem(np.outer(x, x), [-1, 1], 10, "precomputed")))
        best = Certificate(candidate_of(space, Solution([0.5, 0.5], b=0)), 0, 0.5, 0)
        form = Labels(best, samples([1, 1]), TOL).constrained()
        assert_array_equal(form.X, np.outer([-1, 2, -1], [-1, 2, -1]))
