"""Which matrices count as PSD, and what is reported of the others."""

import numpy as np
import pytest

from svmcheck.arithmetic.form import Form
from svmcheck.arithmetic.spectrum import Spectrum, spectrum_of
from svmcheck.tolerances import UNIT_ROUNDOFF
from tests.judge.on_paper import pair


def spectrum(K):
    """Its rows are numbered from 10."""
    padded = np.pad(np.array(K, dtype=float), (10, 0))
    rows, errors = 10 + np.arange(len(K)), np.zeros(len(padded))
    return spectrum_of(lambda some: padded[np.ix_(some, some)], rows, errors)


def dented(depth, n=2):
    """A unit diagonal, ‖K‖ ≈ 2, and a least eigenvalue of −depth."""
    K = np.eye(n)
    K[0, 1] = K[1, 0] = 1 + depth
    return K


def test_a_theorem_leaves_nothing_examined_or_assumed():
    assert Form(pair()).spectrum == Spectrum("proven", 0, 0, 0, 0, 0, ())
    assert spectrum(np.eye(2)).rows_examined == 2


@pytest.mark.parametrize(("n", "roundings"), [(2, 48), (40, 352)])
def test_rounding_explains_more_in_a_larger_matrix(n, roundings):
    """‖K‖·(4n + 16) roundings."""
    within, beyond = (spectrum(dented((roundings + k) * UNIT_ROUNDOFF, n)) for k in (-8, 8))
    assert (within.psd, beyond.psd) == (True, False)


def test_the_lift_makes_up_what_was_forgiven():
    found = spectrum(dented(40 * UNIT_ROUNDOFF))
    assert found.status == "proven"
    assert found.negativity / UNIT_ROUNDOFF == pytest.approx(40, abs=4)
    assert found.lift > found.negativity
    assert spectrum(np.eye(2)).negativity == 0


def test_float32_is_forgiven_only_where_every_entry_is_one():
    assert spectrum(dented(2.0**-20)).psd
    assert not spectrum(dented(2.0**-18)).psd
    assert not spectrum(dented(2.0**-20 + 2.0**-40)).psd


def test_a_large_norm_does_not_excuse_a_dent_in_two_rows():
    """‖K‖ = 300 would forgive 3e-4 in float32, but two entries near 1 cannot be that far off."""
    K = np.pad(dented(2.0**-13), (0, 300))
    K[2:, 2:] = 1
    assert spectrum(K).status == "indefinite"


def test_rows_of_zeros_do_not_stop_the_proof():
    for K in (np.zeros((2, 2)), np.diag([1, 0, 2])):
        assert spectrum(K).status == "proven"


def test_no_lift_mends_a_zero_diagonal_entry_whose_row_is_not_zero():
    assert spectrum([[1, 1e-20], [1e-20, 0]]).status == "unproven"


def test_whole_numbers_are_exact_though_they_fit_float32():
    assert not spectrum(2**20 * dented(2.0**-20)).psd


@pytest.mark.parametrize("scale", [1e-40, 1, 1e40])
def test_no_scale_hides_a_negative_or_an_empty_diagonal(scale):
    assert spectrum(scale * np.diag([1, -1e-30])).negativity == pytest.approx(1)
    assert spectrum(scale * np.array([[0, -1], [-1, 0]])).negativity == pytest.approx(1)


def test_an_indefinite_matrix_is_refuted_with_its_rows():
    K = [[1, 0, 0], [0, 1, -3], [0, -3, 1]]
    found = spectrum(K)
    assert (found.status, found.lift) == ("indefinite", 0)
    assert (found.negativity, found.smallest) == pytest.approx((2, -2))
    assert spectrum(np.abs(K)).rows[2] == found.rows[2] == 10


def test_the_least_eigenvalue_is_that_of_the_matrix_as_given():
    assert spectrum([[1, 30], [30, 100]]).smallest == pytest.approx(-7.38136, rel=1e-5)
    K = dented(1, 3) * np.outer(*[[1e-10, 1e-10, 1e10]] * 2)
    assert spectrum(K).smallest / 1e-20 == pytest.approx(-1)
