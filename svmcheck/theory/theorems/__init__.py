"""The theorems, grouped by subject. A pass is evidence on small problems, and not a proof.

The two sides of an identity are computed independently. α comes from the dual, and w, b and ξ from
the primal. Projections, distances between hulls and enclosing balls are programs of their own.
Leave-one-out is n plain refits, and an expectation is a sum over every possible sample.

The statements follow Amir Globerson's lecture on SVMs (scribe Yishay Mansour) and Noah Smith's
CSE 446 slides (University of Washington, 2017).
"""

from svmcheck.theory.theorems import (
    duality,
    generalisation,
    geometry,
    invariance,
    kernels,
    kkt,
    soft_margin,
    support,
)

THEOREMS = (
    *geometry.CLAIMS,
    *duality.CLAIMS,
    *kkt.CLAIMS,
    *support.CLAIMS,
    *soft_margin.CLAIMS,
    *generalisation.CLAIMS,
    *kernels.CLAIMS,
    *invariance.CLAIMS,
)
