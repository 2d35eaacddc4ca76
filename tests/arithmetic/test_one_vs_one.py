"""The pass that all pairs share holds against ball arithmetic."""

import numpy as np
import pytest
from scipy import sparse

from svmcheck import Kernel
from svmcheck.arithmetic import one_vs_one
from svmcheck.arithmetic.one_vs_one import OneVsOne
from tests.arithmetic.balls import balls, gram, many_bits, share_used  # noqa: F401


@pytest.mark.parametrize("storage", [np.array, sparse.csr_array])
@pytest.mark.parametrize(
    ("name", "offset"), [("rbf", 0), ("rbf", 1e6), ("poly", 3), ("sigmoid", 0), ("linear", 50)]
)
def test_each_pair_has_its_own_sums_within_their_error(monkeypatch, name, offset, storage):
    monkeypatch.setattr(one_vs_one, "_THREADED_ENTRIES", 0)
    rng, counts = np.random.default_rng(0), np.array([3, 5, 1, 4])
    n, kernel = counts.sum(), Kernel(name, gamma=0.7, coef0=0.3)
    X, order = rng.normal(size=(n, 3)), rng.permutation(n)
    X[::2] += offset
    classes = np.repeat(range(4), counts)
    coef = rng.normal(size=(4, n)) * (rng.random((4, n)) < 0.7) * (classes != np.c_[:4])
    values, error = OneVsOne(kernel, storage(X), order, counts, coef, np.zeros((4, 4)), {}).sums
    for i, j in zip(*np.triu_indices(4, 1), strict=True):
        own = np.flatnonzero((classes == i) | (classes == j))
        at, rows = (i + j - classes[own], own), X[order[own]]
        assert share_used(gram(kernel, rows, rows) @ balls(coef[at]), values[at], error[at]) <= 1


def test_the_vectors_of_many_tiles_go_to_their_own_pairs():
    rng, counts = np.random.default_rng(1), np.full(30, 25)
    classes, kernel = np.repeat(range(30), counts), Kernel("rbf", gamma=0.2)
    X, coef = rng.normal(size=(750, 4)), rng.normal(size=(30, 750)) * (classes != np.c_[:30])
    values = OneVsOne(kernel, X, np.arange(750), counts, coef, np.zeros((30, 30)), {}).sums.values
    for i, j in ((0, 1), (3, 29), (10, 20)):
        own = np.flatnonzero((classes == i) | (classes == j))
        at = i + j - classes[own], own
        assert values[at] == pytest.approx(kernel(X[own], X[own]) @ coef[at])
