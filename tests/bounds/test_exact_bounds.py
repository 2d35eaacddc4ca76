"""A witness and a proof of overlap come from a solver, so wrong ones must prove nothing."""

import math

import numpy as np
import pytest

from svmcheck import Kernel, Problem, Solution
from svmcheck.arithmetic.form import Form
from svmcheck.arithmetic.kernel_space import float_space
from svmcheck.arithmetic.rational import RationalForm, rational, rationals
from svmcheck.arithmetic.space import Witness
from svmcheck.bounds.candidate import candidate_of
from svmcheck.bounds.exact import exactly_feasible, proves_inseparable, witness_bounds
from tests.judge.on_paper import line, pair

INF = math.inf


def proven(problem, alpha, b=0.0, kernel_error=0.0):
    witness = Witness(rationals(np.array(alpha, dtype=float)), rational(b))
    candidate = candidate_of(float_space(Form(problem)), Solution(alpha, b=b), witness)
    candidate.space.exact.kernel_error = rational(kernel_error)
    return witness_bounds(candidate)[:3]


@pytest.mark.parametrize(
    ("problem", "alpha", "b"),
    [
        (pair(), [1, 2], 0),
        (pair(intercept="none"), [-1, 1], 0),
        (pair(intercept="none"), [11, 1], 0),
        (pair(intercept="none"), [0.5, 0.5], 0.5),
        (line([-1, 1, 2], [-1, 1, 1], INF, sample_weight=[1, 1, 0]), [2, 1, 1], 0),
        (pair(nu=0.5), [4, 4], 0),
    ],
    ids=["imbalance", "negative", "above C", "a b that is not allowed", "an idle row", "not ν"],
)
def test_an_infeasible_witness_proves_nothing(problem, alpha, b):
    assert proven(problem, alpha, b) == (-INF, INF, INF)


@pytest.mark.parametrize(
    ("found", "dual", "primal", "radius"),
    [
        (lambda: proven(pair(), [1, 1]), 0, 2, 2),
        (
            lambda: proven(pair(), [0.5, 0.5], kernel_error=1 / 64),
            63 / 128,
            105 / 128,
            0.65625**0.5,
        ),
        (lambda: proven(pair(INF), [0.25, 0.25], 0.25), 0.375, 2, 3.25**0.5 + 6),
        (lambda: proven(line([1, 2], None, 1, kind="one_class", nu=0.5), [0, 1], -2), -2, 0, 2),
    ],
    ids=["soft", "rounded kernel", "hard, stretched by 4", "one class"],
)
def test_the_bounds_are_just_outside_the_exact_values(found, dual, primal, radius):
    low, high, reach = found()
    assert (low, high, reach) == pytest.approx((dual, primal, radius))
    assert (low < dual, high > primal, reach > radius) == (True, True, True)


def test_a_margin_of_zero_cannot_be_stretched():
    low, high, radius = proven(pair(INF), [0.25, 0.25], 0.5)
    assert 0.374 < low < 0.375
    assert high == radius == INF


def overlap(weights, kernel="linear", **options):
    """Row 1 lies between rows 0 and 2. Rows 3 and 4 repeat rows 0 and 1 with the other label."""
    X = np.array([[-1, 1], [0, 1], [1, 1], [-1, 1], [0, 1.0]])
    X = X @ X.T if kernel == "precomputed" else X
    form = Form(Problem(X, [-1, 1, -1, 1, -1], INF, kernel, **options))
    return proves_inseparable(form, np.arange(5), rationals(np.array(weights, dtype=float)))


POLY, RBF = Kernel("poly", degree=2, coef0=1), Kernel("rbf", gamma=1)
BETWEEN, TWINS, NEITHER = [0.25, 0.5, 0.25, 0, 0], [0.5, 0, 0, 0.5, 0], [1, 1, 0, 0, 0]


@pytest.mark.parametrize(
    ("kernel", "between"),
    [
        ("linear", True),
        ("precomputed", True),
        (lambda A, B: A @ B.T, True),
        (Kernel("poly", degree=1), True),
        (POLY, False),
        (Kernel("poly", degree=1.5, coef0=2), False),
        (RBF, False),
    ],
)
def test_which_weights_prove_an_overlap(kernel, between):
    assert [overlap(w, kernel) for w in (BETWEEN, TWINS, NEITHER)] == [between, True, False]


def test_a_constant_kernel_separates_nothing():
    assert overlap(NEITHER, Kernel("rbf", gamma=0))
    assert not overlap(NEITHER, Kernel("sigmoid", gamma=0.5))
    assert not overlap([1, 0, 0, 0, 0], Kernel("rbf", gamma=0), intercept="none")


def test_a_kernel_that_only_rounds_to_a_constant_is_none():
    assert not overlap(NEITHER, Kernel("poly", gamma=1e-80, degree=1.5, coef0=2))


@pytest.mark.parametrize("weights", [[0] * 5, [1, -1, 0, 1, -1], [-1, -2, -1, 0, 0]])
def test_the_weights_must_be_positive(weights):
    assert not overlap(weights)


def test_a_row_of_weight_zero_is_no_obstacle():
    assert not overlap(TWINS, sample_weight=[1, 1, 1, 0, 1])


@pytest.mark.parametrize(
    ("alpha", "mended"),
    [
        ([1, 0, 0.25, 0.625], [1, 0, 0.375, 0.625]),  # only the lighter class has rows inside
        ([1, 0.25, 0.5, 0.625], [1, 0.125, 0.5, 0.625]),
        ([1, 1, 0, 0.875], [0, 1, 0, 1]),  # the row inside has too little room
    ],
)
def test_a_row_leaves_its_bound_only_if_those_inside_cannot_meet_the_equality(alpha, mended):
    exact = RationalForm(Form(Problem([[0], [1], [2], [3]], [1, 1, -1, -1])))
    assert list(exactly_feasible(exact, rationals(np.array(alpha)))) == list(map(rational, mended))
