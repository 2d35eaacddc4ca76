"""The tolerances of the model, the checks and the solvers, each with its reason."""

UNIT_ROUNDOFF = 2.0**-53
"""u: the largest relative error of one float64 operation."""

FLOAT32_ROUNDOFF = 2.0**-24
"""The same for float32, in which many libraries compute or store their numbers."""

ASYMMETRY = 2**8 * FLOAT32_ROUNDOFF
"""How far Kᵢⱼ and Kⱼᵢ may differ, relative to the largest entry of a user's kernel matrix.

A float32 dot product of 256 terms, summed in two orders, can differ by this much.
"""

# The verdict rule.

DEFAULT_TOL = 1e-2
"""The backward error that a passing model may have, in margin units.

LIBSVM stops at 1e-3, and real failures start near 5e-2. This lies between the two.
"""

MAX_TOL = 0.5
"""A margin and b may each be off by tol, so from here on a "separator" need not separate."""

FLAT_FRACTION = 0.1
"""The share of f's range past which a KKT violation could reorder the rows."""

REORDERING = 0.25
"""The deviation of f − f* over the rows, as a share of that of f*, past which the ranking is in
doubt. Below it the two have a correlation of at least √(1 − 0.25²) = 0.97."""

CONSTANT_GAIN = 1e-9
"""Below this relative gain over the best constant classifier, w = 0 counts as optimal.

It equals CERTIFIED_GAP: a smaller gain cannot be told from none.
"""

RESOLUTION = 2.0**-30
"""A spread of f*, or a length of w*, counts as 0 below this share of its yardstick.

No enclosure proves an exact 0. A tenth of this is still a million roundings of float64, so an
optimum that is just above it can pass once it has been rounded.
"""

BALANCE_TIE = 2 * FLOAT32_ROUNDOFF
"""Two sums of Cᵢ that agree to this, relatively, count as equal when b is judged.

Balanced class weights make the two classes' totals equal but for rounding, in float32 at worst.
Whether b may be anywhere in an interval or only at one end must not hang on that rounding.
The difference is also held to DEFAULT_TOL of the lightest row, so that no row is lost in it.
"""

SUPPORT_RANGE = 2.0
"""f's range counts for at most this many times its range over the support vectors.

Otherwise one far row, which has no say in the optimum, could make a flat f look steep. Even when
the support vectors all lie to one side of the data, they span about half of it.
"""

PROVEN_RANGE = 2.0
"""f's range also counts for at most this many times the range that the optimum is proven to have.

Otherwise a model's own error could make a flat optimum look steep. What the rule forgives then
stays below a fifth of the range of f*, and so below REORDERING.
"""

GAP_PER_TOL = 5.0
"""The relative duality gap that margin errors of tol can leave, in units of tol.

Stretched by 1 + tol, no free vector has slack, and the gap is at most 2·tol·Σα ≤ 4·tol·P.
One more tol is for the dust.
"""

ABSOLUTE_STOP = 1e-3
"""LIBSVM's default stopping rule, which takes no notice of the scale of the targets or of f.

In regression and one-class problems, a smaller miss is the most that such a solver promised.
"""

QUARTILE_RANGE = 4.0
"""As a yardstick, f's range counts for at most this many interquartile ranges.

That is the range of a few hundred normal scores. One outlier must not widen a tolerance.
"""

PERFECT_FIT = DEFAULT_TOL**2
"""The least unit of a regression's margins, as a share of its targets' median deviation.

Where ε is 0 and most residuals are too, the tolerance would otherwise vanish.
"""

NOISE_UNIT = 2**20 * UNIT_ROUNDOFF
"""The least unit relative to the largest target, to the terms of a one-class f, or to a level f.
At DEFAULT_TOL it leaves a margin 1e4 roundings."""

TINY_UNIT = 2.0**-300
"""The unit where the data is all 0. Its square is still far above UNDERFLOW."""

NEGLIGIBLE_FRACTION = 2.0**-10
"""A movement of f whose cheap upper bound is this share of its limit is not worth computing."""

STORAGE_ERROR = 2 * UNIT_ROUNDOFF
"""The relative error of α, w and b that float64 storage explains: one unit in the last place."""

# Models that show their scores or labels.

SAMPLE_SHARE = 2.0**-4
"""The share of tol to which a function must reproduce a model's scores to stand in for it.

It loosens the rule by 6% at most. At DEFAULT_TOL it is 1e4 float32 roundings of a unit score, so
a float32 sum whose terms total that much is still recognised.
"""

DOUBT_SHARE = 2.0**-2
"""Scores fail only if they still do when each is moved towards the optimum by this share of tol.

At DEFAULT_TOL it covers a difference of two of LIBSVM's margin errors of 1e-3. Where f is flat,
such errors turn w by more than √tol, which multipliers would show to be inconclusive.
"""

EVALUATION_NOISE = 16 * UNIT_ROUNDOFF
"""The typical error of a model's own float64 score, relative to the size of its terms.

Errors of random sign grow as the root of their number, so this allows for 256 in a row.
"""

# Rounding bounds.

BOUND_INFLATION = 1 + 2.0**-10
"""Covers second-order terms, and the rounding of an error bound itself, while k·u < 2⁻¹²."""

LIBM_ROUNDINGS = 16
"""Assumed error of exp, tanh and pow, in units of u: twice the 4 ulps that NumPy allows itself."""

UNDERFLOW = 2.0**-1022
"""The most that one underflow can lose, even where subnormal numbers are flushed to zero."""

RBF_EXPONENT_ERROR = 2.0**-20
"""Past this error bound on the exponent, the RBF kernel takes differences instead of BLAS.

It is DEFAULT_TOL divided by 1e4, a large Σ|c|K.
"""

EVEN_COLUMNS = 2.0**8
"""Columns are of one scale while no entry exceeds this many of their median deviation.

Bounds from row lengths then lose about 8 bits, of the 15 that CERTIFIED_GAP leaves to spare.
"""

BOUND_STRETCH = 2.0**-6
"""How far the upper bound may stretch and shift f: the power of two just above DEFAULT_TOL."""

ROUNDING_IMBALANCE = 2.0**-40
"""Up to this |Σαy|/Σα, the dual bound pays for the imbalance instead of making a second pass.

Millions of SMO updates drift this far, and it costs the bound far less than CERTIFIED_GAP.
"""

EIGENVALUE_ROUNDINGS = 4
"""An eigenvalue above −4·n·u·‖K‖ refutes nothing: n·u·‖K‖ is the error of the entries, and the
eigenvalue routine adds a small multiple of it. No bound rests on this."""

FLOAT32_EIGENVALUE = 16 * FLOAT32_ROUNDOFF
"""The same, relative to ‖K‖, where every entry is a float32. Each has then been rounded a few
times, and the errors' signs are random, so there is no factor of n."""

ENTRY_ERROR = ASYMMETRY
"""The most that rounding is taken to have changed one kernel value by, relatively. It explains a
curvature along x of −ENTRY_ERROR·|x|ᵀ|K||x| at most, however large ‖K‖ is."""

EIGENVALUE_NOISE = 8 * UNIT_ROUNDOFF
"""The typical, not the worst, error of a computed eigenvalue, relative to ‖K‖. Within it the
eigenvalue says nothing of the shift that a factorisation needs."""

FACTOR_NOISE = 4 * UNIT_ROUNDOFF
"""The first shift that is tried on a singular matrix, per √n, or per ‖K‖ if that is less. Relative
errors of a few u in the entries move an eigenvalue this far."""

LIFT_SLACK = 2.0**-8
"""The share of a lift that is not worth another factorisation, or a computed residual."""

KERNEL_BITS = 192
"""The bits kept of an irrational kernel value in higher precision: over three float64s."""

EXTENDED_GAIN = 2.0**-11
"""The unit roundoff of an 80-bit long double, relative to float64's."""

# The solvers.

CERTIFIED_GAP = 1e-9
"""The relative distance between the bounds on the optimum that `solve` promises.

Float64 certifies about 1e-11 on well-conditioned problems of 20,000 rows, so this is rarely costly.
"""

CERTIFIED_W = 1e-5
"""The bound on ‖w − w*‖/‖w*‖ past which a small problem is solved exactly, whatever its gap.

A gap of 1e-9 can hide an error of several percent in w. Float64 proves no better than √(100u).
"""

CONIC_TOLERANCE = 1e-12
"""What Clarabel is asked for: near the floor of an interior-point method in float64."""

CONIC_GAP = 1e-7
"""The certified gap at which a cvxpy answer is accepted: ten times Clarabel's own default."""

INTERIOR_POINT_GAP = 1e-11
"""Where the interior-point start stops: by then αᵢ and its slack differ by orders of magnitude."""

SMO_VIOLATION = CERTIFIED_GAP / 100
"""Where SMO stops, relative to the targets. A violation v leaves a gap of about v·ΣC over the free
rows, so this allows their ΣC to be a hundred times the objective."""

SOLVER_EXPONENT_ERROR = SMO_VIOLATION / 100
"""Past this typical error in the RBF's exponent, a solver takes differences instead of BLAS."""

RANK_CUTOFF = 2.0**-40
"""A direction whose squared length is this share of its terms' counts as flat in a Gram matrix.

It leaves 13 of float64's 53 bits to solve with. With explicit features it applies to lengths.
"""

GRADIENT_NOISE = 4 * UNIT_ROUNDOFF
"""The typical, not the worst, error of a float64 score relative to the size of its terms."""

HOPELESS_NOISE = DEFAULT_TOL**2
"""Noise in the scores at which a float run gives up. Its answer would be five orders from
CERTIFIED_GAP, and a little further on its steps would be led by rounding alone."""

POINT_INTERVAL = UNIT_ROUNDOFF**0.5
"""An interval of b from a float solver that is narrower than this is noise around one point."""

COORDINATE_GAP = DEFAULT_TOL**2 / 100
"""Where coordinate descent stops. A gap of tol² decides the objective, and the rest is for
‖w − w*‖, which the gap bounds less well the more the loss outweighs ½‖w‖²."""
