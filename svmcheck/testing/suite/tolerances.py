"""The tolerances of the solver suite, each with its reason."""

STIFFNESS = 1e3
"""The largest αᵢ·max Kⱼⱼ in the standard profile.

A float32 kernel cache, as in LIBSVM, then moves a score of 40 rows by at most 40·1e3·2⁻²⁴ = 0.002,
a fifth of the tolerance. The number of SMO steps grows with the same product.
"""

APPROXIMATE_STIFFNESS = 32.0
"""The same for stochastic gradients. After T passes they are about stiffness/T from the optimum,
so a few hundred passes come within APPROXIMATE_TOL."""

APPROXIMATE_TOL = 0.1
"""Sound stochastic solvers end up to 2e-2 above the optimum on one data set. Five times that leaves
room for the worst of a few hundred."""

SOLVER_ACCURACY = 2.5e-3
"""The error in a score that a sound solver may leave: two of the 1e-3 at which LIBSVM stops, one
for the row and one for b, and a little for rounding. Where the optimum is flatter than that, a fit
can be far from it through no fault of its solver's logic."""
