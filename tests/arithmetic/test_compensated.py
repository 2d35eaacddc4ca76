"""Accurate products, against fractions."""

from fractions import Fraction

import numpy as np
import pytest
from scipy import sparse

from svmcheck.arithmetic.compensated import accurate_product


@pytest.mark.parametrize("storage", [np.array, sparse.csr_array, sparse.csc_array])
@pytest.mark.parametrize("scale", [1e-160, 1, 1e140])
def test_a_sum_that_cancels_keeps_its_digits(storage, scale):
    rng = np.random.default_rng(0)
    A = scale * rng.normal(size=(6, 300)) * 10.0 ** rng.integers(-8, 8, 300)
    v = scale * rng.normal(size=300)
    A[:, -1], A[2] = -(A[:, :-1] @ v[:-1]) / v[-1], 0
    constant = -float(A[0] @ v)
    values, errors = accurate_product(storage(A), v, constant)
    for row, value, error in zip(A, values, errors, strict=True):
        terms = [Fraction(a) * Fraction(b) for a, b in zip(row, v, strict=True)]
        true = sum(terms) + Fraction(constant)
        assert abs(true - Fraction(value)) <= error
        assert error <= 1e-15 * abs(true) + 1e-27 * sum(map(abs, terms)) + 1e-300


@pytest.mark.parametrize("entries", [[1e305, 1.0], [1e299, -1e299]])
def test_overflow_claims_nothing(entries):
    with np.errstate(all="ignore"):
        _, error = accurate_product(np.array([entries]), np.full(2, 1e9))
    assert not np.isfinite(error).any()
