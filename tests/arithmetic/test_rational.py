"""The problem in rationals, and the way back to floats."""

import math
from fractions import Fraction

import numpy as np
import pytest
from flint import fmpq

from svmcheck import Kernel, Problem, limits
from svmcheck.arithmetic.form import Form
from svmcheck.arithmetic.kernel_space import float_space
from svmcheck.arithmetic.linear import LinearSpace
from svmcheck.arithmetic.precise import PreciseSpace, enclose, in_higher_precision
from svmcheck.arithmetic.rational import RationalForm, affordable, is_psd, nearest, rationals
from svmcheck.model.kernel import kernel_matrix
from svmcheck.tolerances import KERNEL_BITS
from tests.arithmetic.tables import RBF, waves
from tests.judge.on_paper import line, pair, tube


def exact(problem):
    return RationalForm(Form(problem))


def fraction(value):
    return Fraction(int(value.p), int(value.q))


@pytest.mark.parametrize("sign", [-1, 1])
def test_a_rational_past_the_largest_float_is_infinite(sign):
    assert nearest(sign * fmpq(10) ** 400) == sign * math.inf


def test_an_enclosure_lies_just_outside():
    assert enclose(fmpq(3), fmpq(1)) == (math.nextafter(2, 0), math.nextafter(4, 5))


def test_a_matrix_that_is_not_symmetric_is_not_psd():
    assert is_psd(rationals(np.eye(2)))
    assert not is_psd(rationals(np.array([[1.0, 1], [0, 1]])))


def test_the_terms_that_a_problem_lacks_are_zero():
    found = exact(pair(nu=0.5))
    assert (found.total, found.bias, found.kernel_error, *found.ridge) == (0,) * 5


def test_the_edge_of_a_tube_is_not_rounded():
    assert fraction(exact(tube([0, 1], [1e20, 0], 0.1)).target[0]) == 10**20 - Fraction(0.1)


@pytest.mark.parametrize("kernel", ["linear", "precomputed", RBF, lambda A, B: A @ B.T])
def test_new_rows(kernel):
    X, new, c = waves(4, 2), waves(3, 2, phase=2), np.array([1, 0, -2, 0.5])
    K = kernel_matrix(RBF if kernel is RBF else Kernel(), new, X)
    X, new = (X @ X.T, K) if kernel == "precomputed" else (X, new)
    found = exact(Problem(X, [0, 1, 0, 1], kernel=kernel)).times_at(new, rationals(c))
    assert list(map(nearest, found)) == pytest.approx(K @ c)


def test_a_kernel_function_has_no_rationals_beyond_its_stored_values(monkeypatch):
    monkeypatch.setattr(Form, "stored_gram", None)
    assert not affordable(Form(pair(kernel=lambda A, B: A @ B.T)), 1)


def test_w_alone_needs_no_column_of_the_kernel():
    assert isinstance(in_higher_precision(LinearSpace(Form(pair())), None), PreciseSpace)


@pytest.mark.parametrize(("allowed", "proven"), [(2, True), (1, False)])
def test_a_small_singular_matrix_is_proven_psd(monkeypatch, allowed, proven):
    monkeypatch.setattr(limits, "SMALL_ROWS", allowed)
    assert exact(Problem(np.ones((2, 2)), [0, 1], kernel="precomputed")).provably_psd == proven


def test_an_irrational_value_is_within_its_error():
    found = exact(line([0, 1], [-1, 1], kernel=Kernel("rbf", gamma=1)))
    value = found.block(np.array([0]), np.array([1]))[0, 0]
    series = sum(Fraction((-1) ** k, math.factorial(k)) for k in range(90))
    assert abs(fraction(value) - series) < fraction(found.kernel_error)
    assert found.kernel_error == fmpq(2, 2**KERNEL_BITS)  # one for the floor, one for the ball


def test_a_base_that_float64_takes_for_zero_may_be_just_below_it():
    kernel = Kernel("poly", gamma=0.1, degree=1.5, coef0=0.1 * 5)
    found = exact(line([1, 2], [-1, 1], kernel=kernel))
    assert 0 <= found.formula(*rationals(np.array([[[1.0]], [[-5.0]]])))[0, 0] < fmpq(1, 10**20)


def test_the_error_of_the_kernel_and_its_lift_both_reach_the_scores():
    K = [[1, 1 + 2.0**-50], [1 + 2.0**-50, 1]]
    space = PreciseSpace(float_space(Form(Problem(K, [0, 1], kernel="precomputed"))))
    c = rationals(np.array([1.0, -2]))
    lifted = space.times(c)[1]
    space.exact.kernel_error = fmpq(1, 8)
    assert (lifted > 0).all()
    assert (space.times(c)[1] - lifted == fmpq(3, 8)).all()


@pytest.mark.parametrize("c", [[1, 0], [-1, 0], [1, 3], [1, -3], [-3, 1]])
def test_the_centred_norm_of_unbalanced_coefficients(c):
    """The rows are 2 either side of their centre. The bound is attained unless the signs agree."""
    space = PreciseSpace(LinearSpace(Form(line([98, 102], [-1, 1]))))
    found, true = space.centred_norm(np.array(c, dtype=float)), 2 * abs(c[1] - c[0])
    assert true <= found <= 2 * (abs(c[0]) + 2 * abs(c[1])) * 1.001
