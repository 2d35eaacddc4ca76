"""Is M, with Mᵢⱼ = yᵢyⱼKᵢⱼ, positive semi-definite? It has the eigenvalues of K."""

from dataclasses import dataclass

import numpy as np

from svmcheck.checks.residual import WORST_ROWS
from svmcheck.checks.rounding import roundoff
from svmcheck.model.arrays import Dense, Rows
from svmcheck.tolerances import (
    EIGENVALUE_ERROR,
    EIGENVALUE_ROUNDINGS,
    FLOAT32_EIGENVALUE,
    LIBM_ROUNDINGS,
)


@dataclass(frozen=True)
class Spectrum:
    """The evidence for convexity. With no rows examined, a theorem covers the kernel."""

    psd: bool = True
    rows_examined: int = 0
    assumed: bool = False
    """Only a sample of the rows was examined."""
    negativity: float = 0.0
    """How far below 0 the least eigenvalue is, once K is scaled to a unit diagonal."""
    rounding: float = 0.0
    """How much of that rounding alone explains."""
    lift: float = 0.0
    """K + lift·diag(K) is PSD. The scores count that change as an error of theirs."""
    smallest: float = 0.0
    """For an indefinite K: it has an eigenvalue this low, or lower."""
    rows: tuple[int, ...] = ()
    """The rows that weigh most in a direction of negative curvature."""


def spectrum_of(K: Dense, rows: Rows, *, sampled: bool) -> Spectrum:
    """K is the kernel matrix of these rows. Scaling keeps one long row from hiding the rest."""
    diagonal = np.abs(K.diagonal())
    lengths = np.sqrt(np.where(diagonal > 0, diagonal, np.abs(K).max() or 1.0))
    # An entry past 1 in size already refutes PSD, so clipping loses nothing and stops overflow.
    scaled = np.clip(K / lengths / lengths[:, None], -len(K), len(K))
    eigenvalues = np.linalg.eigvalsh(scaled)
    least, norm = float(eigenvalues[0]), float(np.abs(eigenvalues).max())
    rounding = norm * roundoff(EIGENVALUE_ROUNDINGS * len(K) + LIBM_ROUNDINGS)
    with np.errstate(over="ignore"):  # an entry too large for float32 is simply not one
        single = (K == K.astype(np.float32)).all()
    if single and (K != np.round(K)).any():
        rounding = max(rounding, norm * FLOAT32_EIGENVALUE)
    if least >= -rounding:
        lift = max(norm * EIGENVALUE_ERROR - least, 0.0)
        return Spectrum(True, len(K), sampled, max(-least, 0.0), rounding, lift)

    from scipy.linalg import eigh

    direction = eigh(scaled, subset_by_index=(0, 0))[1][:, 0]
    rayleigh = least / float(np.sum((direction / lengths) ** 2))
    smallest = min(rayleigh, float(np.linalg.eigvalsh(K)[0]))
    heaviest = tuple(rows[np.argsort(-np.abs(direction))[:WORST_ROWS]].tolist())
    return Spectrum(False, len(K), False, -least, rounding, 0.0, smallest, heaviest)
