"""Products of a matrix and a vector that are accurate however much cancels, without rationals."""

import numpy as np
from scipy import sparse

from svmcheck.arithmetic.rounding import roundoff
from svmcheck.arithmetic.tiles import blocks
from svmcheck.model.arrays import Matrix, Vector
from svmcheck.tolerances import UNDERFLOW

_BLOCK_ENTRIES = 2**15
_SPLITTER = 2.0**27 + 1
_EXTRACTIONS = 2  # each leaves 8u of Σ|terms| in a term


def accurate_product(
    A: Matrix | sparse.csc_array, v: Vector, constant: float = 0.0
) -> tuple[Vector, Vector]:
    """Av + constant, and its error: about three roundings of the result. Overflow gives NaN."""
    A = A if isinstance(A, np.ndarray) else sparse.csr_array(A)
    height = max(_BLOCK_ENTRIES * A.shape[0] // max(A.size, 1), 1)
    strips = (sparse.csr_array(A[rows]) for rows in blocks(A.shape[0], height))
    values, error = np.hstack([_of_strip(strip, v, constant) for strip in strips])
    return values, error


def _of_strip(A: sparse.csr_array, v: Vector, constant: float) -> tuple[Vector, Vector]:
    """Each row's terms are split into leading bits that add up exactly, and a small rest.

    This is the extraction of `exact_sum`, for many sums at once.
    """
    rows, counts = np.arange(A.shape[0]), np.diff(A.indptr)
    products = [a * b for a in _halves(A.data) for b in _halves(v[A.indices])]
    terms = np.concatenate([*products, np.full(len(rows), constant)])
    owner = np.append(np.tile(np.repeat(rows, counts), len(products)), rows)
    values, error = np.zeros((2, len(rows)))
    for _ in range(_EXTRACTIONS):
        size = np.bincount(owner, np.abs(terms))
        sigma = np.where(size < np.inf, np.ldexp(4.0, np.frexp(size)[1]), np.nan)[owner]
        leading = (terms + sigma) - sigma
        terms -= leading
        values += np.bincount(owner, leading)
        error += roundoff(1) * np.abs(values)
    values += np.bincount(owner, terms)
    count = len(products) * counts + 1
    error += roundoff(1) * (np.abs(values) + count * np.bincount(owner, np.abs(terms)))
    return values, error + (count + 1) * UNDERFLOW


def _halves(x: Vector) -> tuple[Vector, Vector]:
    """Veltkamp's split into two numbers of 26 bits, whose products do not round."""
    scaled = _SPLITTER * x
    high = scaled - (scaled - x)
    return high, x - high
