"""Bounds on float64 rounding, after Higham's standard model fl(a∘b) = (a∘b)(1 + δ), |δ| ≤ u."""

import math
from typing import NamedTuple

import numpy as np

from svmcheck.limits import LONG_VECTOR
from svmcheck.model.arrays import Mask, Matrix, Vector, squared_lengths
from svmcheck.tolerances import BOUND_INFLATION, UNDERFLOW, UNIT_ROUNDOFF


class Interval(NamedTuple):
    low: float
    high: float


WHOLE_LINE = Interval(-math.inf, math.inf)


def roundoff(operations: float) -> float:
    """γₖ: the relative error after k operations in a row, such as a sum of k terms in any order."""
    return operations * UNIT_ROUNDOFF * BOUND_INFLATION


def around(value: float, error: float) -> Interval:
    """value ± error, rounded outwards. Overflow gives the whole line."""
    if not math.isfinite(value + error):
        return Interval(-math.inf, math.inf)
    error *= BOUND_INFLATION
    return Interval(
        math.nextafter(value - error, -math.inf), math.nextafter(value + error, math.inf)
    )


def root(square: Interval) -> Interval:
    """The square roots of the non-negative part of an interval."""
    low, high = (math.sqrt(max(end, 0.0)) for end in square)
    return Interval(low * (1 - roundoff(2)), high * (1 + roundoff(2)))


def exact_sum(terms: Vector) -> float:
    """The sum with a single rounding, however much cancels. Overflow gives NaN."""
    parts: list[float] = []
    terms = terms[np.flatnonzero(terms != 0)]
    while len(terms) >= LONG_VECTOR and (leading := _leading_bits(terms)) is not None:
        parts.append(float(leading.sum()))
        terms = terms - leading
        terms = terms[terms != 0]
    try:
        return math.fsum(parts + terms.tolist())
    except (OverflowError, ValueError):
        return math.nan


def _leading_bits(terms: Vector) -> Vector | None:
    """The terms on a grid so coarse that they add up exactly, and leave exact remainders.

    This is the extraction of Rump, Ogita and Oishi (2008). None if it would overflow.
    """
    ceiling = 2.0 * (len(terms) + 2) * float(np.maximum(terms.max(), -terms.min()))
    if not 4 * ceiling < math.inf:
        return None
    sigma = math.ldexp(1.0, math.frexp(ceiling)[1])
    return (terms + sigma) - sigma


def blocked_sum(terms: Vector) -> float:
    """A sum in which no term meets more than `sum_depth` roundings."""
    if len(terms) < LONG_VECTOR:
        return float(terms.sum())
    return float(np.add.reduceat(terms, np.arange(0, len(terms), math.isqrt(len(terms)))).sum())


def dot(a: Vector, b: Vector | Mask) -> float:
    """a·b. BLAS would wake its threads for it, which on a busy machine takes far longer."""
    return float(np.einsum("i,i", a, b))


def sum_depth(count: int) -> int:
    """At least the depth of a `blocked_sum` of this many terms, or of fewer."""
    return min(count, max(2 * math.isqrt(count) + 4, LONG_VECTOR))


def terms_per_row(X: Matrix) -> int:
    """The most terms in a dot product with a row of X."""
    return X.shape[1] if isinstance(X, np.ndarray) else int(np.diff(X.indptr).max())


def row_lengths(X: Matrix) -> Vector:
    """An upper bound on ‖x‖ for each row, even if each entry was itself rounded once."""
    terms = terms_per_row(X) + 1
    return np.sqrt(squared_lengths(X) + terms * UNDERFLOW) * (1 + roundoff(terms + 4))


def length(v: Vector) -> float:
    """An upper bound on ‖v‖. Zeros add no rounding, and a sparse problem's w may be mostly 0."""
    terms = int(np.count_nonzero(v != 0)) + 1
    return float(np.sqrt(dot(v, v) + terms * UNDERFLOW) * (1 + roundoff(terms + 4)))


def largest(values: Vector) -> float:
    """The maximum, at least 0. Unlike the built-in max, it never drops a NaN."""
    return float(np.max(values, initial=0.0)) + 0.0  # adding 0 turns −0 into 0
