"""Every lift that is called proven is confirmed in plain fractions."""

import math
from fractions import Fraction

import numpy as np
import pytest

from svmcheck import Kernel, Problem
from svmcheck.arithmetic import cholesky
from svmcheck.arithmetic.cholesky import equilibrate, lift_by_factoring
from svmcheck.arithmetic.form import Form
from svmcheck.arithmetic.rational import RationalForm
from svmcheck.tolerances import UNIT_ROUNDOFF


def fractions(K):
    return np.array([[Fraction(str(v) if K.dtype == object else v) for v in row] for row in K])


def exactly_psd(K, lift=0.0, diagonal=None):
    """By elimination: no pivot is negative, and a zero pivot has a row of zeros."""
    A = fractions(K)
    for i, entry in enumerate(K.diagonal() if diagonal is None else diagonal):
        A[i, i] += Fraction(lift) * Fraction(entry)
    while len(A):
        if A[0, 0] < 0 or (A[0, 0] == 0 and A[0].any()):
            return False
        A = A[1:, 1:] - np.outer(A[1:, 0], A[0, 1:]) / (A[0, 0] or 1)
    return True


def form_of(X, kernel="precomputed", **options):
    return Form(Problem(X, np.arange(len(X)) % 2, kernel=kernel, **options))


def low_rank(seed, n=12):
    random = np.random.default_rng(seed)
    Z = random.normal(size=(n, 1 + seed % n))
    K = Z @ Z.T
    return np.triu(K) + np.triu(K, 1).T


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("spread", [0, 150])
@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_the_lifted_matrix_is_exactly_psd(seed, spread, dtype):
    scales = 2.0 ** np.round(np.linspace(-3.5, 3, 12) * spread)  # down to subnormal entries
    K = low_rank(seed).astype(dtype).astype(float)
    form = form_of(K * scales[:, None] * scales if dtype is np.float64 else K)
    found = form.spectrum
    assert found.psd or (spread and dtype is np.float64)  # underflow can make it indefinite
    assert not found.psd or exactly_psd(form.stored_gram, found.lift)


@pytest.mark.parametrize("seed", range(8))
def test_a_matrix_one_ulp_from_singular_is_never_called_psd_as_it_stands(seed):
    Z = np.random.default_rng(seed).integers(1, 9, size=(6, 1 + seed % 4))
    K = (Z @ Z.T).astype(float)
    assert exactly_psd(K)
    K[5, 5] = math.nextafter(K[5, 5], 0)
    assert not exactly_psd(K)
    found = form_of(K).spectrum
    assert 0 < found.lift < 32 * UNIT_ROUNDOFF
    assert exactly_psd(K, found.lift)


@pytest.mark.parametrize("seed", range(12))
def test_whatever_the_shift_a_factor_proves_only_what_is_true(seed, monkeypatch):
    """With the least shifts a factorisation succeeds by luck, and the residual must tell."""
    monkeypatch.setattr(cholesky, "_STRIP", 5)
    monkeypatch.setattr(cholesky, "_FIRST_PANEL", 2)
    K = low_rank(seed)
    equilibrate(K)
    lifts = [lift_by_factoring(K, k * UNIT_ROUNDOFF) for k in (-400, -4, 0, 2, 4, 8, 64)]
    assert isinstance(lifts[-1], float)
    assert all(exactly_psd(K, lift) for lift in lifts if isinstance(lift, float))


@pytest.mark.parametrize("strip", [5, 512])
def test_the_residual_is_bounded_and_closely(strip, monkeypatch):
    monkeypatch.setattr(cholesky, "_STRIP", strip)
    K = low_rank(3)
    equilibrate(K)
    shifted = K.diagonal() * (1 + 2.0**-40)
    L, _ = cholesky._factor(K, shifted)
    A = K.copy()
    np.fill_diagonal(A, shifted)
    E = (fractions(A) - fractions(L) @ fractions(L).T).astype(float)
    E /= np.sqrt(np.outer(K.diagonal(), K.diagonal()))
    bound = cholesky._residual_norm(K, shifted, L, np.linalg.norm(L, axis=1))
    expected = min(np.linalg.norm(E), np.linalg.norm(E, np.inf))
    assert bound / expected == pytest.approx(1, abs=1e-4)
    assert np.linalg.norm(E, 2) < bound < cholesky.rump_error(len(K))


def test_a_nan_proves_nothing():
    assert not isinstance(lift_by_factoring(np.array([[1, np.nan], [np.nan, 1]]), 0.0), float)


def test_a_factor_too_long_for_the_grid_proves_nothing():
    assert not isinstance(lift_by_factoring(np.eye(2), 4.0), float)


@pytest.mark.parametrize("least", [1e-3, 1e-13])
def test_a_definite_matrix_needs_no_lift_even_below_rumps_error(least):
    found = form_of(np.ones((60, 60)) + least * np.eye(60)).spectrum
    assert (found.status, found.lift) == ("proven", 0)


def test_the_lift_of_a_singular_matrix_grows_as_n_and_not_as_its_square():
    assert form_of(low_rank(2, n=600)).spectrum.lift < 2 * 600 * UNIT_ROUNDOFF


def test_regression_factors_each_row_once_and_lifts_both_copies():
    K = low_rank(2, n=6).astype(np.float32).astype(float)
    found = form_of(K, kind="regression", epsilon=0.1).spectrum
    assert found.rows_examined == 6
    assert exactly_psd(np.tile(K, (2, 2)), found.lift)
    assert not exactly_psd(np.tile(K, (2, 2)), found.lift / 2)


@pytest.mark.parametrize(
    "kernel",
    [
        Kernel("poly", degree=2, gamma=-0.3, coef0=-0.7),
        Kernel("poly", degree=1, coef0=-1e-15),
        Kernel("poly", degree=1 + 2.0**-50),
        Kernel("sigmoid", gamma=1e-9),
    ],
    ids=repr,
)
def test_it_is_the_true_kernel_that_is_proven_psd(kernel):
    X = np.random.default_rng(0).uniform(1, 2, size=(9, 2))
    X[0] *= bool(kernel.coef0)
    form, rows = form_of(X, kernel), np.arange(9)
    assert form.spectrum.status == "proven"
    true = RationalForm(form).block(rows, rows)
    assert exactly_psd(true, form.spectrum.lift, form.gram(rows).diagonal())


def test_a_formula_that_cancels_proves_nothing():
    """K(x, x) is computed as 4e-16, with an error as large."""
    X = np.diag([1 + 2.0**-52, 1 + 2.0**-52]) + np.array([[0, 0], [1, -1]])
    assert form_of(X, Kernel("poly", degree=1, coef0=-1)).spectrum.status == "unproven"
