"""The tolerances of the claims. Any clause not named here is exact."""

from svmcheck.tolerances import CONIC_GAP, KERNEL_BITS

SEPARATE_SOLVES_GAP = 2 * CONIC_GAP / (1 - CONIC_GAP)
"""How far the values of cvxpy's primal and dual may differ, relative to the primal's.

Each is certified to lie within CONIC_GAP of the optimum, relative to its own upper bound, and
that bound is at most 1/(1 − CONIC_GAP) times the optimum.
"""

RBF_ENTRY_ERROR = 2.0 ** (1 - KERNEL_BITS)
"""The error of an RBF value held as a rational: one unit for the ball, one for the truncation.

By Weyl's inequality, it moves an eigenvalue of an n×n matrix by at most n times this.
"""
