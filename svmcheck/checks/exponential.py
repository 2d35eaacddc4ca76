"""exp for large RBF passes. Without AVX-512, NumPy's is not vectorised, and is most of their time.

exp(x) = 2ᵏ·exp(r), where r = x − k·log 2 lies within ½·log 2 of 0. Taylor's polynomial of degree 12
misses exp(r) by 2.2u, and Horner's rule adds Σ(2j + 2)|r|ʲ/j!·u < 4u. As exp(r) > 0.7, that is
within LIBM_ROUNDINGS. Two more errors are for the caller to count: forming r moves x by at most
3u(|x| + 1), and no result is below LEAST_VALUE.
"""

import math

import numpy as np

from svmcheck.model.arrays import Dense, Vector
from svmcheck.runtime.compiled import compiled

_LEAST_EXPONENT = -700.0  # 2ᵏ is still a normal number
LEAST_VALUE = 2 * math.exp(_LEAST_EXPONENT)
_TAYLOR = tuple(1 / math.factorial(j) for j in range(12, -1, -1))
_LOG_2 = math.log(2)


def exponentials(z: Dense, p: Vector, q: Vector) -> Dense:
    """exp(zᵢⱼ − pᵢ − qⱼ), in place, for finite exponents that are not above 700."""
    compiled(_in_place, reorder=False)(z, p, q)
    return z


def _in_place(z, p, q):  # type: ignore[no-untyped-def]
    for i in range(len(p)):
        row = z[i]
        for j in range(len(q)):
            x = max(row[j] - p[i] - q[j], _LEAST_EXPONENT)
            k = np.floor(x * (1 / _LOG_2) + 0.5)
            r, value = x - k * _LOG_2, 0.0
            for coefficient in _TAYLOR:
                value = value * r + coefficient
            row[j] = value * np.int64((np.int64(np.int32(k)) + 1023) << 52).view(np.float64)
