"""What the five headline tests share: their problems, and their tolerances.

In all of them f(x) = w·φ(x) + b, the labels y are ±1, Kᵢⱼ = φ(xᵢ)·φ(xⱼ), and Mᵢⱼ = yᵢyⱼKᵢⱼ.
"""

import math

import numpy as np
from hypothesis import strategies as st

from svmcheck import Kernel, Problem, check, strategies

ROUNDING = 64 * 2.0**-53
"""The error of a side computed in float64, as a share of the sum of the sizes of its terms.

`solve(problem, "exact")` rounds each exact number once. A kernel entry on 4 features takes at most
22 more roundings, and three nested sums over 10 rows take 30. Each costs at most 2⁻⁵³.
"""

CVXPY_GAP = 1e-7
"""The relative gap to which `solve` certifies its methods "primal" and "dual"."""

LINEAR = st.just(Kernel("linear"))
RATIONAL_KERNELS = LINEAR | st.sampled_from(
    [Kernel("poly", degree=2, coef0=1), Kernel("poly", degree=3, gamma=0.5), Kernel("conjunctions")]
)
SOFT_C = st.sampled_from([1.0, 0.25, 4.0, 1 / 64, 64.0])

WELL_SCALED = strategies.separable_problems(C=SOFT_C) | strategies.overlapping_problems(C=SOFT_C)
"""Linear soft margins, with entries of order 1, as an interior-point method needs them."""

BY_HAND = Problem([[0], [1], [3]], [-1, 1, 1], C=10)
"""The boundary is midway between the first two points: w = 2, b = −1 and α = (2, 2, 0)."""


def soft_margins(kernels=RATIONAL_KERNELS):
    """Separable, overlapping and degenerate data, of up to 10 rows and 4 features."""
    return strategies.problems(C=SOFT_C, kernels=kernels)


def hard_margins(kernels=RATIONAL_KERNELS):
    return strategies.separable_problems(C=st.just(math.inf), kernels=kernels)


def margin_errors(problem, alpha, b):
    """For each row, how far rounding can move 1 − yᵢ(Σⱼ αⱼyⱼKᵢⱼ + b), under a rational kernel."""
    sizes = np.abs(problem.X)
    return ROUNDING * (1 + problem.kernel(sizes, sizes) @ alpha + abs(b))


def finding(claim, problem, solution):
    """The status that `check` gives to one claim of the theory."""
    (status,) = (f.status for f in check(problem, solution).findings if f.claim == claim)
    return status
