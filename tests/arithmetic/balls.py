"""Kernels in FLINT's ball arithmetic, written apart from the product's.

A comparison of balls is true only if it holds for all their points, so each assertion is a proof.
"""

import math

import numpy as np
import pytest
from flint import arb, ctx
from scipy import sparse

BITS = 2400
"""More than the span of float64, so that no cancellation leaves a ball as wide as an underflow."""

KERNELS = {
    "linear": lambda k, x, v: x @ v,
    "poly": lambda k, x, v: (k.gamma * (x @ v) + k.coef0) ** k.degree,
    "rbf": lambda k, x, v: (-k.gamma * ((x - v) @ (x - v))).exp(),
    "sigmoid": lambda k, x, v: (k.gamma * (x @ v) + k.coef0).tanh(),
    "conjunctions": lambda k, x, v: math.prod(1 + x * v),
}


@pytest.fixture(autouse=True, scope="module")
def many_bits():
    with ctx.workprec(BITS):
        yield


def balls(values):
    values = values.toarray() if sparse.issparse(values) else np.asarray(values, dtype=float)
    return np.array([arb(v) for v in values.ravel().tolist()], dtype=object).reshape(values.shape)


def gram(kernel, A, B):
    formula, B = KERNELS[kernel.name], balls(B)
    return np.array([[formula(kernel, x, v) for v in B] for x in balls(A)], dtype=object)


def share_used(true, values, error):
    """Prove that |true − values| ≤ error everywhere. Return the largest ratio of the two sides."""
    misses = np.abs(true - balls(values))
    error = np.broadcast_to(error, misses.shape)
    assert np.isfinite(error).all()
    assert (misses <= balls(error)).all()
    return max(
        float(m / e) if e else 0.0 for m, e in zip(misses.flat, error.ravel().tolist(), strict=True)
    )
