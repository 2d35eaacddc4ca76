"""The tolerances of the readers, each with its reason."""

from svmcheck.tolerances import ASYMMETRY, DEFAULT_TOL, FLOAT32_ROUNDOFF, UNIT_ROUNDOFF

RECOMPUTED_ROW = 2**6 * UNIT_ROUNDOFF
"""How far a row may be from its float64 copy in a model, relative to its largest entry.

The copy is exact, but the user may have recomputed the row: scaled it again with sums in another
order, or read it back from 16 digits of text (5e-16, or 4.5u). Each such step costs a few u.
"""

NAMED_ROW = 2**6 * FLOAT32_ROUNDOFF
"""The same for a row that the model names by its number, and so need not be told from others.
A pipeline may have recomputed it in float32, or a file printed it from that."""

RECOMPUTED_KERNEL = ASYMMETRY
"""The same for a row of kernel values: two calls of a function, like Kᵢⱼ and Kⱼᵢ, may sum in
different orders, and in float32."""

FEATURE_DIGITS = 8
"""The significant digits that LIBSVM writes for each feature of a support vector."""

STORED_FEATURE = 10.0 ** (1 - FEATURE_DIGITS)
"""How far a feature may be from its copy in a LIBSVM file, relative to itself.

Rounding to p digits errs by at most ½·10^(1−p). The other half lets the data be rounded too.
"""

FLOAT32_FEATURE = 8 * FLOAT32_ROUNDOFF
"""The same in a float32 file. The feature, a scaler's two numbers and its two steps each round."""

SHAKE = FLOAT32_ROUNDOFF**0.5
"""A relative change that is far above rounding, and small enough for its effect to be linear."""

SCALED_DIGITS = 6
"""Those that svm-scale prints of each feature."""

LABEL_DIGITS = 12
"""Those kept of a label once svm-scale's scaling is undone, which leaves the last few in doubt."""

SAME_MOMENT = 1e-6
"""How far a column's mean and deviation may be from a line of e1071's scale file, relative to
their sum. The file has 15 digits, and data with fewer than 7 would not match its vectors."""

BALANCED_SUM = 1e-6
"""|Σc|/Σ|c| up to which SVMlight has kept Σc = 0. It only chooses which problem to pose. Its
subproblems keep the equality to about 1e-10, and without one the ratio is of order 1/√n."""

SAME_CAP = 2 * FLOAT32_ROUNDOFF
"""Multipliers that agree to this, relatively, stopped at one bound, if only in float32."""

LOOKS_ALIKE = 0.1
"""A vector looks like a row if it is this much nearer than a row's nearest tenth of the data.

It only chooses the words of a message. Standardising with n − 1 moves a row by less from n = 30.
"""

NEAR_TIE = 2**4 * 10**FEATURE_DIGITS * UNIT_ROUNDOFF
"""How near to a half-integer a scaled feature must be for its rounding to be in doubt.

The scaled feature is below 10^p and comes from one product, so it errs by less than 10^p·u.
"""

SIX_DIGITS = 5e-6
"""The relative error of b and the kernel's parameters where a file has them in C's %g, as LIBSVM
up to 3.22 and ThunderSVM write them: half a unit in the sixth digit."""

SAME_KERNEL = 2 * SIX_DIGITS
"""A kernel's parameter may have been rounded so twice: by a file, and by the user."""

SAME_OUTPUT = DEFAULT_TOL**2
"""How far an output may be from a score that it merely passes on, relative to their range.

The two may come from different batches, in float32. That moves a score by a few 1e-7 of its terms,
and this allows for terms some hundred times its size. It is a hundredth of what the rule forgives.
"""

DISSENTING_SHARE = 0.01
"""The share of a sample on which a library's own wrapper may differ from the SVMs within it.

A score near 0 can change sign when the rows are transformed in another batch. This allows two of
the 256 that are tried. Any other wrapper gets all rows, in one batch, and no allowance.
"""

SETTLED_EXCESS = DEFAULT_TOL**4
"""The relative excess of a model's objective at which a search for its class weights ends.

‖w − w*‖² ≤ 2·excess·P, so w is then within √tol of w* unless P exceeds 5e5·‖w‖².
"""

EXCESS_RESOLUTION = 0.1
"""It also ends where no other weights can lower the excess by more than this share of itself."""

CLOSE_COST = 0.1
"""A share of what passes: a miss at one C so small that no other C would change the verdict."""

SHOWN_COST = DEFAULT_TOL**0.5
"""A model that shows its C to this, relatively, gets that C if it passes with it. w* moves by less
than C does, so this is within what the rule forgives."""

COST_RESOLUTION = DEFAULT_TOL / 2
"""How closely an unrecorded C is located, relative to itself."""

CORNER = DEFAULT_TOL**0.5
"""In margins: a row this near to its margin may be on it, in a model that passes."""

PROJECTED = DEFAULT_TOL**3
"""The relative residual at which a projection off those rows ends. What is left of w may be a
hundredth of it, and should still show C to a hundredth of COST_RESOLUTION."""

LEAST_PROBABILITY = 1e-7
"""LIBSVM keeps the probability of each side of a pair at least this far from 0."""

SIGMOID_GRADIENT = DEFAULT_TOL**4
"""The gradient of the mean log-likelihood at which Platt's sigmoid counts as fitted. With scores
scaled to ±1 the curvature is seldom below 1e-4, which leaves A and B within 1e-4."""

# Settings that are recommended to other libraries. `benchmarks.remedies` measures what they mend.

FINEST_STOP = 1e-12
"""The least tolerance to ask for: SMO's gradient has gathered about this much rounding by then."""

GRADIENT_STOP = 1e-10
"""For a tolerance relative to the gradient at w = 0. That gradient is up to 1e8 times ‖w*‖ on raw
features, and ‖w − w*‖ is at most the gradient that is left."""

SGD_STEPS = 200
"""SGD's steps, in units of ‖x‖²/alpha. Step t moves a score by ‖x‖²/(alpha·t), and the scores
wander by up to ten such steps, which must stay below half of √tol."""

SGD_FIRST_STEP = 0.3
"""The rate times ‖x‖² at which to start. The squared hinge diverges from 1."""
