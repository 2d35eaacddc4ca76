"""The tolerances of the solver suite, each with its reason."""

STIFFNESS = 1e3
"""The largest αᵢ·max Kⱼⱼ in the standard profile.

A float32 kernel cache, as in LIBSVM, then moves a score of 40 rows by at most 40·1e3·2⁻²⁴ = 0.002,
a fifth of the tolerance. The number of SMO steps grows with the same product. In regression and
for one class the tolerance grows with the margin, and so does this limit once that is above 1.
"""

LEAST_MARGIN = 1 / 8
"""The least ρ of a ν-SVC, where αᵢ ≤ sᵢ.

A solver stops on that scale, and only then divides f by ρ. LIBSVM's 1e-3 so becomes at most 0.008,
which is within the tolerance.
"""

LEAST_TUBE = 0.01
"""Classifiers often call their stopping tolerance epsilon, and set it to 1e-3 or less. A tube is
0.1 by default in LIBSVM, and 0 in LinearSVR."""

APPROXIMATE_STIFFNESS = 4.0
"""The same for stochastic gradients. In pass T, a step of 1/t moves a score by up to stiffness/T.

Rows drawn with replacement are visited T ± √T times, which leaves about stiffness·√(n/T). On a
dozen rows that is √APPROXIMATE_TOL after 2,000 passes. Two opposite rows have αK = ½, so there are
still free support vectors.
"""

APPROXIMATE_TOL = 0.1
"""The forward theorem then allows √tol = 0.32 of the margin and of ‖w*‖. Sound stochastic solvers
stay within that, as derived above. Halving w, or a C that bounds every α, moves w by 0.5 of ‖w*‖,
which would be missed from tol = 0.25 on."""

SOLVER_ACCURACY = 2.5e-3
"""The error in a score that a sound solver may leave: two of the 1e-3 at which LIBSVM stops, one
for the row and one for b, and a little for rounding. Where the optimum is flatter than that, a fit
can be far from it through no fault of its solver's logic."""

APPROXIMATE_ACCURACY = APPROXIMATE_TOL**0.5
"""The same for stochastic gradients: what a score is allowed where the optimum is not flat. Their
noise does not shrink with w*, so where w* is short it can be most of w."""
