"""Rows, coefficients and kernels on which float64 loses the most."""

from typing import NamedTuple

import numpy as np
from hypothesis import strategies as st
from scipy import sparse

from svmcheck import Kernel

ROWS = {
    "plain": lambda rng, Z: Z,
    "of one sign": lambda rng, Z: 1 + np.abs(Z) / 8,
    "offset": lambda rng, Z: Z + 10.0 ** rng.integers(1, 10),
    "clusters far apart": lambda rng, Z: Z + 10.0 ** rng.integers(1, 9) * _signs(len(Z))[:, None],
    "columns of many scales": lambda rng, Z: Z * 10.0 ** rng.integers(-9, 10, Z.shape[1]),
    "rows of many scales": lambda rng, Z: Z * 10.0 ** rng.integers(-9, 10, (len(Z), 1)),
    "near copies": lambda rng, Z: np.repeat(Z, 2, axis=0)[: len(Z)] + 1e-12 * Z,
    "mostly zero": lambda rng, Z: Z * (rng.random(Z.shape) < 0.3),
    "squares underflow": lambda rng, Z: Z * 10.0 ** rng.integers(-170, -150),
}

COEFFICIENTS = {
    "plain": lambda rng, n: rng.normal(size=n),
    "of one sign": lambda rng, n: 1 + rng.random(n),
    "cancelling": lambda rng, n: 1e9 / 3 * _signs(n),
    "of many scales": lambda rng, n: rng.normal(size=n) * 10.0 ** rng.integers(-12, 13, n),
    "single": lambda rng, n: np.eye(1, n, rng.integers(n))[0] / 3,
    "products underflow": lambda rng, n: 1e-310 * rng.normal(size=n),
}


class Case(NamedTuple):
    kernel: Kernel
    X: np.ndarray
    new: np.ndarray
    """Rows like those of X."""
    c: np.ndarray
    b: float


def case(name, rows, coefficients, seed, n=6, d=3):
    rng = np.random.default_rng(seed)
    table = ROWS[rows](rng, rng.normal(size=(n + 2, d)))
    c = COEFFICIENTS[coefficients](rng, n)
    b = float(rng.choice([0, 0, 0.1, -1e9 / 3]))
    return Case(_kernel(name, table, rng), table[:n], table[n:], c, b)


def cases(name):
    kinds = st.sampled_from(list(ROWS)), st.sampled_from(list(COEFFICIENTS))
    return st.builds(
        case, st.just(name), *kinds, st.integers(0, 2**32), st.integers(2, 8), st.integers(1, 8)
    )


def wide(X):
    """The same rows among so many empty columns that they are kept sparse."""
    return sparse.hstack([sparse.csr_array(X), sparse.csr_array((len(X), 2000))], format="csr")


def _signs(n):
    return (-1.0) ** np.arange(n)


def _kernel(name, X, rng):
    """Mostly with a γ that suits the rows, since a kernel that is 0 or ±1 rounds nothing."""
    gamma = 10.0 ** rng.uniform(-2, 1)
    if name == "rbf":
        return Kernel(name, gamma=gamma / _size(X[2] - X[rng.choice([0, 3])]))
    gamma /= _size(X[np.argmax(np.abs(X).max(axis=1))])
    if name == "poly" and rng.random() < 0.25:  # a fractional power needs a positive base
        return Kernel(name, gamma=gamma, degree=2.5, coef0=100)
    gamma *= rng.choice([1, -1, 1e5])
    coef0 = rng.choice([0, 0.7, *[-gamma * (X[0] @ X[1])] * 2])  # which cancels in one entry
    return Kernel(name, gamma=gamma, degree=rng.choice([0, 1, 2, 3, 7, 30]), coef0=coef0)


def _size(row):
    return max(row @ row, 1e-300) if row.any() else 1.0
