"""The tolerances of leave-one-out, each with its reason."""

from svmcheck.tolerances import RANK_CUTOFF, UNIT_ROUNDOFF

PATH_RIDGE = RANK_CUTOFF
"""The share of Hⱼⱼ that leave-one-out's tableau adds to it, so that no pivot is singular.

It bears on changes of α only, and puts a margin off by that share of Kⱼⱼ times the change.
"""

FACE_CUTOFF = UNIT_ROUNDOFF**0.5
"""A free support vector stays out of the shared factorisation if its squared distance from the span
of the others is below this share of its squared length. An explicit inverse then keeps 26 bits."""

PATH_SLACK = 2.0**-33
"""How far past its margin a row goes before it enters the face: 128 times PATH_RIDGE.

The copy of a free row then stays out, whose margin only that ridge and rounding move.
"""

PATH_IMBALANCE = 2.0**-30
"""The tableau lets Σαy change by this times the change of b, over the mean of H's diagonal.

So b can move while no row is free. Such a pivot costs 30 of the 53 bits, and the imbalance, which
the proof pays for, is of the order of CERTIFIED_GAP.
"""

SMO_GOALS = (1e-4, 1e-8, 1e-12)
"""The KKT violations at which a refit is put to the proof, until one suffices.

The hinge's gap is linear in the violation, so each proves scores 100 times smaller than the last.
Past the third, the rounding of the scores is what is left.
"""

STORED_EXPONENT_ERROR = 2.0**-36
"""Past this error bound on the exponent, a stored RBF matrix takes differences instead of BLAS.

The proven radius is about √(error·Σα·C·free vectors), which here is 0.01 for sums of 1e7.
"""
