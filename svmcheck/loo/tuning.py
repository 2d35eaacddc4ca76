"""The sizes at which leave-one-out changes its method, and the tolerances of its proposals."""

from svmcheck.tolerances import RANK_CUTOFF, UNIT_ROUNDOFF

KERNEL_ROWS = 20_000
"""The most rows whose kernel matrix is stored: 3.2 GB."""

PLAIN_ROWS = 256
"""Up to here the refits are made one by one, which takes less time than loading Numba."""

FACE_ROWS = 8192
"""The most free support vectors in the tableau of a stored matrix. With the next: 680 MB."""

NEAR_ROWS = 1024
NEAR_PER_FREE = 4
"""The most rows at a bound that it holds as well, nearest their margins first, and how many for
each free support vector. Few paths reach a row that is further off."""

FEATURE_FACE_ROWS = 2048
"""FACE_ROWS where no matrix is stored. Only the squared hinge has a face so far past its rank."""

FACTORED_ROWS = 2500
"""The largest face of a stored matrix that a single refit factors anew at every step."""

PATH_WORK = 2**30
"""The most for rows of the tableau × pivots², the cost of one path: a fraction of a second."""

SMO_STEPS_PER_ROW = 10
"""SMO gets this many steps for each row and each goal. A few are usual, even from a cold start."""

SMO_TURNS = 8
"""Its work is counted this many times in as many steps as there are rows."""

BATCH_FOLDS = 128
BATCH_ENTRIES = 2**21
"""The most folds in a batch, enough for BLAS to reach its peak, and the most folds × rows."""

FEATURE_BATCH_ENTRIES = 2**17
"""BATCH_ENTRIES where no matrix is stored. Products are then cheap, and the cache matters more."""

SPLIT_ROWS = 1000
"""Past this the full fit's RBF scores are taken once in higher precision, for all the proofs."""

# The budget, in units of about a nanosecond.

REFITS_WORK = 2**36
"""A minute: for the batches, for the single refits, and for the folds. Each refit adds one pass
over the kernel matrix to it, of which a well-conditioned one takes a small part."""

FOLD_PASSES = 128
"""What a fold adds instead: all that SMO and the active-set method may take."""

HOPELESS_OVERRUN = 4
"""The refits stop at once if typical ones would take this many times the budget that is left."""

BATCH_WAVES = 8, 128
SINGLE_WAVES = 2, 4
"""The refits in the first wave, and the growth of the next. Single ones differ far more in cost."""

FLOAT_WORK = 2**33
REFIT_PASSES = 32
"""The most for one refit's active-set method in floats: so much, and so many passes."""

RATIONAL_WORK = 2**32
"""The most for one refit's steps in rationals."""

STEP_WORK = 2**19
CERTIFICATE_WORK = 2**21
RATIONAL_OPERATION = 2**9
PRECISE_PASSES = 2**4
"""What a step and a certificate cost at any size, what an operation on a rational costs, and how
many passes a certificate in higher precision counts as."""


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
