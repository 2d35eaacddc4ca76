"""The primitives on which every bound rests."""

import math
from fractions import Fraction

import numpy as np
import pytest
from scipy import sparse

from svmcheck.arithmetic.rounding import (
    WHOLE_LINE,
    around,
    blocked_sum,
    exact_sum,
    largest,
    roundoff,
    sum_depth,
    terms_per_row,
)
from svmcheck.limits import LONG_VECTOR

N = 12 * LONG_VECTOR


def test_an_interval_is_rounded_outwards():
    low, high = around(1.0, 0.0)
    assert low < 1 < high
    assert high - low < 1e-15


@pytest.mark.parametrize(
    ("value", "error"), [(math.nan, 1), (1, math.nan), (math.inf, 1), (1e308, 1e308)]
)
def test_overflow_gives_the_whole_line(value, error):
    assert around(value, error) == WHOLE_LINE


@pytest.mark.parametrize("orders", [0, 5, 50, 300])
def test_a_long_exact_sum_has_one_rounding(orders):
    rng = np.random.default_rng(orders)
    half = rng.normal(size=N) * 10.0 ** rng.uniform(-orders, orders, N)
    for terms in (half, rng.permutation(np.concatenate([half, -half, [3e-320]]))):
        assert exact_sum(terms) == math.fsum(terms)


@pytest.mark.parametrize("sign", [1, -1])
def test_so_it_has_where_all_large_terms_have_one_sign(sign):
    rng = np.random.default_rng(0)
    for _ in range(20):
        terms = sign * np.append(rng.uniform(size=LONG_VECTOR), 1e-30)
        assert exact_sum(terms) == math.fsum(terms)


@pytest.mark.parametrize("value", [1e305, math.inf, math.nan])
def test_a_long_exact_sum_that_overflows_is_not_finite(value):
    assert not math.isfinite(exact_sum(np.full(N, value)))


def test_a_blocked_sum_is_within_its_bound():
    terms = np.full(100 * N, 0.1)
    error = abs(Fraction(blocked_sum(terms)) / (len(terms) * Fraction(0.1)) - 1)
    assert error <= roundoff(sum_depth(len(terms))) < roundoff(len(terms)) / 100


def test_a_sum_of_no_terms_is_zero():
    assert blocked_sum(np.array([])) == 0


@pytest.mark.parametrize("count", [1, 9, LONG_VECTOR - 1, N, 10**8 + 19_999])
def test_the_depth_covers_a_sum_in_any_order_within_and_across_blocks(count):
    block = count if count < LONG_VECTOR else math.isqrt(count)
    assert sum_depth(count) >= (block - 1) + (math.ceil(count / block) - 1)


def test_the_longest_sparse_row_sets_the_number_of_terms():
    assert terms_per_row(sparse.csr_array([[1, 0, 0, 0], [1, 2, 3, 0]])) >= 3


def test_the_largest_keeps_a_nan_and_has_no_negative_zero():
    assert math.isnan(largest(np.array([1, math.nan])))
    assert str(largest(np.array([-0.0]))) == str(largest(np.array([-2.0]))) == "0.0"
