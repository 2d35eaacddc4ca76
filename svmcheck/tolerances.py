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
"""The backward error that a passing model may have, in units. The forward error may be its root.

LIBSVM stops at 1e-3, and real failures start near 5e-2. This lies between the two.
"""

MAX_TOL = 0.5
"""A margin and b may each be off by tol, so from here on a "separator" need not separate."""

RESOLUTION = 2.0**-30
"""A spread of f* counts as 0 below this share of both its yardstick and its own terms.

No enclosure proves an exact 0. A tenth of this is still a million roundings of float64, so an
optimum that is just above it can pass once it has been rounded.
"""

VANISHING = 2.0**-70
"""w* counts as 0 for a pass below this share of its terms, which only rationals can show.

Such a pass has no yardstick but the terms, and one column of timestamps can make all of those. So
this lies far below the ratio of any two columns that float64 can add.
"""

TYPICAL_SCORE = 2.0
"""The spread of f* counts for at most this many times the median of |f*|.

One far row can make all of a deviation, and a tenth of that may exceed every other row's score.
Normal scores have a deviation of at most 1.5 such medians, and so are not affected.
"""

BALANCE_TIE = 2 * FLOAT32_ROUNDOFF
"""Two sums of Cᵢ that agree to this, relatively, count as equal when b is judged.

Balanced class weights make the two classes' totals equal but for rounding, in float32 at worst.
Whether b may be anywhere in an interval or only at one end must not hang on that rounding.
The difference is also held to DEFAULT_TOL of the lightest row, so that no row is lost in it.
"""

AT_BOUND = 2 * BALANCE_TIE
"""In the backward theorem, an α this near its Cᵢ, relatively, is at its bound. Making tied totals
equal moves each by BALANCE_TIE."""

GAP_PER_TOL = 5.0
"""The relative duality gap that margin errors of tol can leave, in units of tol.

Stretched by 1 + tol, no free vector has slack, and the gap is at most 2·tol·Σα ≤ 4·tol·P.
One more tol is for the dust.
"""

MUCH_NEARER = 4.0
"""A problem explains a model's miss if it shrinks that by this factor.

If a stray error has two degrees of freedom, it lands this near a given point once in 16 times.
"""

ABSOLUTE_STOP = 1e-3
"""LIBSVM's default stopping rule, which takes no notice of the scale of the targets or of f.

In regression and one-class problems, a smaller miss is the most that such a solver promised, and
so it is left to the forward theorem.
"""

QUARTILE_RANGE = 4.0
"""As the unit of a one-class model's KKT misses, f's range counts for at most this many
interquartile ranges.

That is the range of a few hundred normal scores. One outlier must not widen a tolerance.
"""

PERFECT_FIT = DEFAULT_TOL**2
"""A regression has no margin of its own if that would be below this share of its targets' scale.

That happens where ε is 0 and the optimum interpolates, and then no float answer could pass.
"""

PERFECT_FIT_MARGIN = DEFAULT_TOL
"""The margin of such a fit, as a share of the same scale. The forward theorem then allows 1e-3 of
the scale, which is where LIBSVM stops on standardised targets. So that such a fit does not fail, a
failure is measured by the root of this.
"""

NOISE_UNIT = 2**20 * UNIT_ROUNDOFF
"""The least unit relative to the terms of a one-class f. At DEFAULT_TOL it leaves 1e4 roundings."""

TINY_UNIT = 2.0**-300
"""The unit where the data is all 0, and the least share of the radius that a row's length counts
as. Its square is still far above UNDERFLOW."""

NEGLIGIBLE_FRACTION = 2.0**-10
"""A movement of f whose cheap upper bound is this share of its limit is not worth computing."""

STORAGE_ERROR = 2 * UNIT_ROUNDOFF
"""The relative error of α, w and b that float64 storage explains: one unit in the last place."""

# Models that show their scores or labels.

SAMPLE_SHARE = 2.0**-4
"""The share of tol to which a function must reproduce a model's scores to stand in for them.

At DEFAULT_TOL it is 1e4 float32 roundings of a unit score, so a float32 sum whose terms total that
much is still recognised.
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

RBF_SMALL_EXPONENT_ERROR = 2**12 * UNIT_ROUNDOFF
"""The same for a pass that takes only milliseconds either way. It is that of the furthest rows; a
typical row has a tenth, which is about what the sum of a tile adds anyway."""

EVEN_COLUMNS = 2.0**8
"""Columns are of one scale while no entry exceeds this many of their median deviation.

Bounds from row lengths then lose about 8 bits, of the 15 that CERTIFIED_GAP leaves to spare.
"""

LINEAR_ROOM = 2.0**5
"""By how much a linear space's error bounds may exceed γ·√d·Σ|c|·max‖x‖².

Centring doubles the rows of w's sum and those that meet w, and the drift and a stated w each add
as much again. That makes 16, which is doubled.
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

NEGLIGIBLE_MOVE = CERTIFIED_GAP / 20
"""A bound on what mending an imbalance adds to ‖w‖ is not sharpened below this share of it, where
it costs at most a tenth of CERTIFIED_GAP."""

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

SWEEP_GAP = CERTIFIED_GAP / 4
"""Where coordinate descent first offers its answer to `solve`. The rest is left for rounding."""

SOLVER_EXPONENT_ERROR = SMO_VIOLATION / 100
"""Past this typical error in the RBF's exponent, a solver takes differences instead of BLAS."""

REFINED_VIOLATION = 2.0**-150
"""Where refinement stops, relative to the targets. A violation v leaves ‖w − w*‖ ≤ √(2v·ΣC), which
is then below 1e-12 for any ΣC up to 1e20."""

REFINED_FLATNESS = 2.0**-170
"""The share of its terms below which refinement takes a curvature for 0. Kernel values of
KERNEL_BITS leave that much on a face of a thousand rows, with 12 bits to spare."""

REFINED_BITS = 256
"""The bits kept of a step's length. The error that leaves is far below REFINED_VIOLATION."""

RANK_CUTOFF = 2.0**-40
"""A direction whose squared length is this share of its terms' counts as flat in a Gram matrix.

It leaves 13 of float64's 53 bits to solve with. With explicit features it applies to lengths.
"""

STIFFNESS = CERTIFIED_GAP / 100 / UNIT_ROUNDOFF
"""The C·‖x‖², relative to the targets, from which a linear problem is preconditioned.

Rounding one multiplier moves a score by u·C·‖x‖², which here is a hundredth of CERTIFIED_GAP.
"""

GRADIENT_NOISE = 4 * UNIT_ROUNDOFF
"""The typical, not the worst, error of a float64 score relative to the size of its terms."""

HOPELESS_NOISE = DEFAULT_TOL**2
"""Noise in the scores at which a float run gives up. Its answer would be five orders from
CERTIFIED_GAP, and a little further on its steps would be led by rounding alone."""

POINT_INTERVAL = UNIT_ROUNDOFF**0.5
"""An interval of b from a float solver that is narrower than this is noise around one point."""

ROUGH_SHARE = 0.75
"""How much of the distance that a pass allows a rough witness may take up. The rest is for the
model's own error, which after a solver's default stop is a few hundredths of that distance."""

COORDINATE_GAP = DEFAULT_TOL**2 / 100
"""Where coordinate descent first stops. Then ‖w − w*‖² ≤ 2·gap·P*, which settles most verdicts
while P* is below about 1/tol on rows of length 1. It goes on if the judge asks again."""
