import dataclasses
import itertools
import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.metrics.pairwise import pairwise_kernels

from svmcheck import InputError, Kernel
from svmcheck.model.kernel import as_kernel, is_psd_by_theorem

rng = np.random.default_rng(0)
A, B = (rng.normal(size=(n, 3)) * (rng.random((n, 3)) < 0.7) for n in (5, 4))
TABLES = [np.array, np.ndarray.tolist, sparse.csr_matrix]


@pytest.mark.parametrize(("first", "second"), list(itertools.product(TABLES, TABLES)))
@pytest.mark.parametrize(
    ("name", "parameters"),
    [
        ("linear", {}),
        ("poly", {"gamma": 0.5, "degree": 4, "coef0": -1}),
        ("rbf", {"gamma": 0.3}),
        ("sigmoid", {"gamma": 0.2, "coef0": 0.7}),
    ],
)
def test_formulas_agree_with_scikit_learn(name, parameters, first, second):
    expected = pairwise_kernels(A, B, metric=name, **parameters)
    assert_allclose(Kernel(name, **parameters)(first(A), second(B)), expected, atol=1e-14)


@pytest.mark.parametrize("table", TABLES)
def test_conjunctions_is_the_dot_product_over_all_subsets_of_features(table):
    def phi(X):
        subsets = itertools.product([False, True], repeat=3)
        return np.column_stack([X[:, list(subset)].prod(axis=1) for subset in subsets])

    assert_allclose(Kernel("conjunctions")(table(A), table(B)), phi(A) @ phi(B).T)


def test_rbf_keeps_its_digits_far_from_the_origin():
    assert Kernel("rbf")([[1e9]], [[1e9 + 1]]) == pytest.approx(np.exp(-1), rel=1e-15)


def test_empty_sparse_columns_cost_no_memory():
    wide = sparse.csr_array(([2, 3, 4], ([0, 0, 1], [5, 10**8 - 1, 5])), shape=(3, 10**8))
    tracemalloc.start()
    try:
        K = Kernel()(wide, wide[:2])
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert K.tolist() == [[13, 8], [8, 16], [0, 0]]
    assert peak < 10**6
    assert Kernel()(wide[2:], wide[2:]).tolist() == [[0]]


def test_precomputed_returns_the_rows_it_is_given():
    assert Kernel("precomputed")([[1, 2]], np.eye(2)).tolist() == [[1, 2]]
    with pytest.raises(InputError, match="square kernel matrix of the training rows"):
        Kernel("precomputed")([[1, 2]], [[1, 2]])


def test_a_kernel_is_an_immutable_value():
    kernel = Kernel("poly", degree=2.0, gamma=np.float32(0.5))
    assert {kernel} == {Kernel("poly", degree=2, gamma=0.5)}
    assert repr(kernel) == "Kernel('poly', gamma=0.5, degree=2, coef0=0.0)"
    with pytest.raises(dataclasses.FrozenInstanceError):
        kernel.gamma = 2


@pytest.mark.parametrize(
    ("kernel", "psd"),
    [
        (Kernel(), True),
        (Kernel("rbf"), True),
        (Kernel("conjunctions"), True),
        (Kernel("poly", coef0=1), True),
        (Kernel("poly", coef0=-1), False),
        (Kernel("poly", gamma=-1), False),
        (Kernel("poly", degree=1.5), False),
        (Kernel("sigmoid"), False),
        (Kernel("precomputed"), False),
        (as_kernel(np.inner), False),
    ],
)
def test_psd_by_theorem(kernel, psd):
    assert is_psd_by_theorem(kernel) == psd


@pytest.mark.parametrize(
    ("name", "parameters", "message"),
    [
        ("gaussian", {}, "Unknown kernel 'gaussian'"),
        (None, {}, "Unknown kernel None"),
        ("rbf", {"gamma": "scale"}, "gamma must be a number"),
        ("rbf", {"gamma": -1}, "gamma ≥ 0"),
        ("rbf", {"gamma": np.nan}, "gamma must be finite"),
        ("sigmoid", {"coef0": np.inf}, "coef0 must be finite"),
        ("poly", {"degree": -1}, "degree"),
        ("poly", {"degree": 10**6}, "degree"),
    ],
)
def test_bad_parameters(name, parameters, message):
    with pytest.raises(InputError, match=message):
        Kernel(name, **parameters)


@pytest.mark.parametrize(
    ("kernel", "first", "message"),
    [
        (Kernel(), [[1, 2]], "A has 2 columns and B has 1"),
        (Kernel("poly"), [[1e200]], "overflows"),
        (Kernel("poly", degree=1.5), [[-1]], "undefined"),
        (as_kernel(lambda A, B: 1.0), [[1]], r"gave shape \(\), not \(1, 1\)"),
        (as_kernel(lambda A, B: [[np.nan]]), [[1]], "gave NaN"),
        (as_kernel(lambda A: A), [[1]], "raised TypeError"),
    ],
)
def test_bad_evaluations(kernel, first, message):
    with pytest.raises(InputError, match=message):
        kernel(first, [[1]])


def test_a_callable_cannot_change_the_rows():
    def doubling(A, B):
        A *= 2
        return A @ B.T

    rows = np.ones((1, 1))
    assert as_kernel(doubling)(rows, rows).tolist() == [[2]]
    assert rows.tolist() == [[1]]
