"""Every kind of problem, written as the one primal and dual."""

import math

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from svmcheck import InputError, Problem
from svmcheck.arithmetic.form import Form
from svmcheck.arithmetic.rounding import Interval
from svmcheck.arithmetic.space import Function, Scores
from tests.judge.on_paper import line, pair, tube

INF = math.inf


@pytest.mark.parametrize(
    ("C", "loss", "cost", "upper", "ridge"),
    [
        (2, "hinge", [2, 8, 0], [2, 8, 0], [0, 0, 0]),
        (2, "squared_hinge", [2, 8, 0], [INF, INF, 0], [1 / 4, 1 / 16, 0]),
        (INF, "hinge", [INF, INF, 0], [INF, INF, 0], [0, 0, 0]),
        (INF, "squared_hinge", [INF, INF, 0], [INF, INF, 0], [0, 0, 0]),
    ],
)
def test_classification(C, loss, cost, upper, ridge):
    form = Form(line([1, 2, 3], [-1, 1, 1], C, loss=loss, sample_weight=[1, 4, 0]))
    assert_array_equal([form.cost, form.upper, form.ridge], [cost, upper, ridge])
    assert_array_equal(form.target, [1, 1, 1])
    assert (form.total, form.squared) == (0, any(ridge))
    assert_array_equal(form.origin[form.taking_part], [0, 1])


def test_regression_has_each_row_twice():
    form = Form(tube([1, 2], [5, -7], 0.5, C=2, sample_weight=[1, 0.25]))
    assert_array_equal(form.X.ravel(), [1, 2, 1, 2])
    assert_array_equal(form.y, [1, 1, -1, -1])
    assert_array_equal(form.target, [4.5, -7.5, -5.5, 6.5])
    assert_array_equal(form.cost, [2, 0.5, 2, 0.5])
    assert_array_equal(form.lifted(np.array([0.5, -0.25])), [0.5, 0, 0, 0.25])
    assert_array_equal(form.folded(np.array([3, 0, 1, 4])), [2, -4])


def test_a_precomputed_regression_has_each_column_twice_as_well():
    K = np.array([[2.0, 1.0], [1.0, 3.0]])
    form = Form(Problem(K, [5, 7], kernel="precomputed", kind="regression", epsilon=0))
    assert_array_equal(form.gram(np.arange(4)), np.tile(K, (2, 2)))
    assert_array_equal(form.new_rows([[4, 5]]), [[4, 5, 4, 5]])
    assert_array_equal(form.target, [5, 7, -5, -7])
    with pytest.raises(InputError, match=r"3 columns.* has 2"):
        form.new_rows([[4, 5, 6]])


def test_one_class_has_a_total_that_no_translation_keeps():
    form = Form(line([1, 2], None, 2, kind="one_class", nu=0.25, sample_weight=[1, 5]))
    assert_array_equal([form.y, form.target], [[1, 1], [0, 0]])
    assert (form.total, form.imbalance(np.array([1.0, 4.0])), form.translatable) == (3, 2, False)


@pytest.mark.parametrize(
    ("options", "bias", "free"),
    [
        ({}, 0, True),
        ({"intercept": "none"}, 0, False),
        ({"intercept": "penalized", "intercept_scaling": 3}, 9, False),
    ],
)
def test_the_intercept(options, bias, free):
    form = Form(pair(**options))
    assert (form.bias, form.free, form.translatable) == (bias, free, free)


@pytest.mark.parametrize(
    ("weights", "tie"),
    [([1, 1, 0], 2.0**-23), ([2, 2e6 - 2, 0], 1e-8), ([1, 1e20, 0], 2 * 2.0**-53)],
    ids=["float32", "a hundredth of the lightest row", "the rounding of the sums"],
)
def test_how_near_the_classes_count_as_tied(weights, tie):
    form = Form(line([1, 2, 3], [-1, 1, 1], sample_weight=weights))
    assert form.tie == pytest.approx(tie, rel=0.01, abs=0)


def test_a_kernel_function_is_called_once_and_must_be_symmetric():
    calls = []

    def kernel(A, B):
        calls.append(len(A))
        return A @ B.T

    form = Form(line([1, 2, 3], [-1, 1, 1], kernel=kernel))
    calls.clear()
    assert_array_equal(form.gram(np.array([0, 2])), [[1, 3], [3, 9]])
    assert (form.spectrum.psd, calls) == (True, [3])
    with pytest.raises(InputError, match="symmetric"):
        Form(line([1, 2], [-1, 1], kernel=lambda A, B: A + 0 * B.T)).gram(np.arange(2))


class TestSpectrum:
    def spectrum(self, K, **options):
        return Form(Problem(K, np.arange(len(K)) % 2, kernel="precomputed", **options)).spectrum

    def test_rows_of_weight_zero_have_no_say(self):
        assert not self.spectrum(np.diag([1, 1, -1])).psd
        assert self.spectrum(np.diag([1, 1, -1]), sample_weight=[1, 1, 0]).psd

    def test_past_the_limit_only_an_even_sample_and_the_diagonal_are_seen(self, monkeypatch):
        monkeypatch.setattr("svmcheck.limits.SPECTRUM_ROWS", 3)
        monkeypatch.setattr("svmcheck.limits.PROOF_ROWS", 4)
        assert [self.spectrum(np.eye(n)).status for n in (4, 5)] == ["proven", "too_large"]
        stated = [self.spectrum(np.eye(n), assume_psd=True).status for n in (4, 5)]
        assert stated == ["proven", "assumed"]
        assert self.spectrum(np.eye(5), sample_weight=[1, 1, 1, 1, 0]).status == "proven"
        assert self.spectrum(np.diag([1, -1, 1, 1, 1]), assume_psd=True).status == "indefinite"
        for rows, seen in (([0, 4], True), ([2, 4], True), ([1, 3], False)):
            K = np.eye(5)
            K[rows, rows[::-1]] = 2
            assert self.spectrum(K, assume_psd=True).psd != seen


def test_a_function_has_no_intercept_unless_it_is_given_one():
    assert Function(w=np.ones(1)).b == 0


def test_the_norm_follows_from_the_interval_of_its_square():
    scores = Scores(np.zeros(1), np.zeros(1), 0.0, Interval(4, 16))
    assert (*scores.norm, scores.nominal_norm2, scores.w_error) == pytest.approx((2, 4, 10, 0))
