"""The theorems, grouped by subject."""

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
