"""Each kernel's envelope, rounding error and exact formula, against ball arithmetic."""

import itertools

import numpy as np
import pytest
from flint import arb
from hypothesis import given, settings
from hypothesis import strategies as st

from svmcheck import Kernel, Problem
from svmcheck.arithmetic.expansion import entry_errors, envelope
from svmcheck.arithmetic.form import Form
from svmcheck.arithmetic.kernel_space import float_space
from svmcheck.arithmetic.rational import RationalForm, is_rational
from svmcheck.loo import stored_kernel
from svmcheck.model.formulas import FORMULAS
from svmcheck.tolerances import UNDERFLOW
from tests.arithmetic.balls import balls, gram, many_bits, share_used  # noqa: F401
from tests.arithmetic.hard_cases import ROWS, case, cases, wide


def form_of(kernel, X):
    return Form(Problem(X, np.arange(X.shape[0]) % 2, kernel=kernel))


def by_formula(kernel, X, storage):
    e = entry_errors(kernel, storage(X))
    return share_used(gram(kernel, X, X), kernel(storage(X), storage(X)), np.outer(e, e))


@np.errstate(all="ignore")
def as_stored(kernel, X, storage):
    """The matrix that leave-one-out keeps. A linear one is measured from the space's centre."""
    space = float_space(form_of(kernel, storage(X)))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(stored_kernel, "DENSE_ENTRIES", 0)
        K, eta = stored_kernel.stored_kernel(space)
    if kernel.name == "linear":
        Z = balls(X) - balls(space.centre[: X.shape[1]])
    true = Z @ Z.T if kernel.name == "linear" else gram(kernel, X, X)
    error = eta * np.outer(space.lengths, space.lengths) + X.shape[1] * UNDERFLOW
    if not np.isfinite(error).all():  # overflow claims nothing
        return 0.0
    return share_used(true, K, error)


MATRICES = [
    pytest.param(make, name, storage, id=f"{make.__name__}-{name}-{storage.__name__}")
    for make, name, storage in itertools.product(
        [by_formula, as_stored], FORMULAS, [np.array, wide]
    )
    if (make, name, storage) != (by_formula, "rbf", wide)  # no bound rests on that formula
]


@pytest.mark.parametrize(("make", "name", "storage"), MATRICES)
@settings(max_examples=25)
@given(st.data())
def test_every_entry_is_within_its_error(make, name, storage, data):
    kernel, X, *_ = data.draw(cases(name))
    make(kernel, X, storage)


@pytest.mark.parametrize(("make", "name", "storage"), MATRICES)
def test_some_entry_uses_a_good_share_of_its_error(make, name, storage):
    tried = (case(name, rows, "plain", seed, d=1) for seed in range(8) for rows in ROWS)
    assert any(make(kernel, X, storage) > 1 / 25 for kernel, X, *_ in tried)


@pytest.mark.parametrize("storage", [np.array, wide])
@pytest.mark.parametrize("name", FORMULAS)
@settings(max_examples=25)
@given(st.data())
def test_the_envelope_covers_the_kernel(name, storage, data):
    kernel, X, *_ = data.draw(cases(name))
    rho = balls(envelope(kernel, storage(X)))
    assert (np.abs(gram(kernel, X, X)) <= np.outer(rho, rho)).all()


@pytest.mark.parametrize("name", FORMULAS)
def test_the_envelope_is_attained(name):
    X = case(name, "plain", "plain", seed=0).X
    kernel = Kernel(name, gamma=50, coef0=0.5)
    assert envelope(kernel, X) ** 2 == pytest.approx(kernel(X, X).diagonal(), rel=1e-12)


@pytest.mark.parametrize("name", FORMULAS)
@settings(max_examples=25)
@given(st.data())
def test_the_exact_formula_is_within_its_error(name, data):
    kernel, X, *_ = data.draw(cases(name))
    exact = RationalForm(form_of(kernel, X))
    K = np.vectorize(arb, otypes=[object])(exact.formula(exact.X, exact.X))
    misses = np.abs(K - gram(kernel, X, X))
    if is_rational(kernel):
        assert exact.kernel_error == 0
        assert all(0 in miss for miss in misses.flat)
    else:
        assert (misses <= arb(exact.kernel_error)).all()
        assert float(exact.kernel_error) < 2**-190
