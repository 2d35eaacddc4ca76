import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from scipy import sparse

from svmcheck.model.matching import (
    UNMATCHED,
    Precision,
    match_groups,
    match_rows,
    rows_differ,
)
from svmcheck.readers.libsvm_text import round_as_stored
from svmcheck.readers.tolerances import STORED_FEATURE


def printed(x):
    return np.char.mod("%.8g", x).astype(float)


def match(stored, X, alpha=None, weights=None, floor=None):
    alpha = np.ones(len(stored)) if alpha is None else np.array(alpha)
    weights = np.ones(len(X)) if weights is None else np.array(weights)
    stored, X = np.array(stored, dtype=float), np.array(X, dtype=float)
    return match_rows(stored, alpha, X, weights, Precision(round_as_stored, STORED_FEATURE, floor))


@given(st.floats(allow_nan=False, allow_infinity=False).filter(bool))
def test_rounding_is_printfs_for_any_number(x):
    assert round_as_stored(np.array([x])) == printed([x])


def test_rounding_is_printfs_at_ties_and_powers_of_ten():
    rng = np.random.default_rng(0)
    ties = (rng.integers(10**7, 10**8, 5000) * 10 + 5) / 10.0 ** rng.integers(0, 25, 5000)
    powers = 10.0 ** np.arange(-30, 30)
    x = np.concatenate([ties, powers, np.nextafter(powers, 0), -powers * (1 - 4e-9)])
    assert_array_equal(round_as_stored(x), printed(x))


@pytest.mark.parametrize(
    ("offset", "scale"), [(0, 1), (1e5, 1), (0, [1e-200, 1, 1e200]), ([1e12, 0, 0], 1)]
)
def test_each_vector_finds_its_row(offset, scale):
    rng = np.random.default_rng(0)
    X, rows = offset + scale * rng.normal(size=(5000, 3)), rng.permutation(5000)[:2000]
    assert_array_equal(match(printed(X[rows]), X), rows)


def test_rows_that_differ_only_in_sign_order_or_a_tiny_entry():
    X = [[1, 2, 0], [2, 1, 0], [-1, 2, 0], [1, 2, 1e-300], [1, 2.0000001, 0], [0, 0, 0]]
    assert match(X[::-1], X).tolist() == [5, 4, 3, 2, 1, 0]


def test_many_copies_of_one_row_are_dealt_out_one_each():
    rows = match(np.ones((20001, 2)), np.ones((20000, 2)))
    assert sorted(rows) == [UNMATCHED, *range(20000)]


def test_rows_that_differ_past_the_stored_digits_are_copies():
    assert sorted(match([[1], [1]], [[1 + 1e-12], [5], [1 - 1e-12]])) == [0, 2]


def test_the_largest_multiplier_goes_to_the_heaviest_copy():
    rows = match([[1]] * 3, [[1]] * 4, alpha=[1, 5, 2], weights=[0, 2, 1, 5])
    assert rows.tolist() == [2, 3, 1]


def test_a_scaled_feature_near_zero_is_known_only_to_its_floor():
    stored, X = [[1e-9, 1], [0, 2]], [[-1e-9, 2], [0, 1], [1e-3, 1]]
    assert match(stored, X, floor=np.ones(2)).tolist() == [1, 0]
    assert match(stored, X).tolist() == [UNMATCHED] * 2


def test_a_near_miss_is_unmatched():
    assert match([[1, 2.000001], [3, 4]], [[1, 2], [3, 4]]).tolist() == [UNMATCHED, 1]


@pytest.mark.parametrize("first", [np.array, sparse.csr_array])
@pytest.mark.parametrize("second", [np.array, sparse.csr_array])
def test_rows_differ_normwise(first, second):
    A, B = np.array([[100, 0.5], [1, 0.5], [0, 0], [np.nan, 0]]), np.zeros((4, 2))
    B[:2, 0] = [100, 1]
    assert rows_differ(first(A), second(B), 0.01).tolist() == [False, True, False, True]


def test_a_vector_far_from_every_row_joins_none():
    X, vectors = np.array([[1.0, 2.0], [3.0, 4.0]]), np.array([[1 + 1e-9, 2.0], [1.5, 3.0]])
    groups = match_groups(vectors, X, Precision(np.array, relative=1e-8))
    assert groups == [([0], [0]), ([], [1])]
