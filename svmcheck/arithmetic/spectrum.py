"""Is M, with Mᵢⱼ = yᵢyⱼKᵢⱼ, positive semi-definite? It has the eigenvalues of K.

Computed eigenvalues refute that, or propose a shift. Only `cholesky` proves it.

What is proven is that K + lift·diag(K) is PSD, and the lift counts as an error in each score. So
the bounds hold for K if it is PSD. If rounding has left it indefinite, it has no optimum of its
own, and they are those of the lifted matrix.
"""

import hashlib
import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from svmcheck import limits
from svmcheck.arithmetic.cholesky import equilibrate, lift_by_factoring, rump_error
from svmcheck.arithmetic.rounding import roundoff
from svmcheck.limits import WORST_ROWS
from svmcheck.model.arrays import Dense, Rows, Vector
from svmcheck.tolerances import (
    BOUND_INFLATION,
    EIGENVALUE_NOISE,
    EIGENVALUE_ROUNDINGS,
    ENTRY_ERROR,
    FACTOR_NOISE,
    FLOAT32_EIGENVALUE,
    LIBM_ROUNDINGS,
    LIFT_SLACK,
)

Gram: TypeAlias = Callable[[Rows], Dense]
"""Makes the kernel matrix of some rows anew."""


@dataclass(frozen=True)
class Spectrum:
    """The evidence for convexity. With no rows examined, a theorem covers the kernel."""

    status: Literal["proven", "assumed", "too_large", "unproven", "indefinite"] = "proven"
    """Past the limit only a sample is proven PSD. The rest is assumed on the caller's word."""
    rows_examined: int = 0
    negativity: float = 0.0
    """How far below 0 the least eigenvalue seen is, once K is scaled to a unit diagonal."""
    rounding: float = 0.0
    """How much of that rounding alone explains."""
    lift: float = 0.0
    """K + lift·diag(K) is PSD. The scores count that change as an error of theirs."""
    smallest: float = 0.0
    """For an indefinite K: it has an eigenvalue this low, or lower."""
    rows: tuple[int, ...] = ()
    """The rows that weigh most in a direction of negative curvature."""

    @property
    def psd(self) -> bool:
        """Whether anything may rest on convexity."""
        return self.status in ("proven", "assumed")

    @property
    def objection(self) -> tuple[str, str]:
        """Why nothing may, and the remedy."""
        if self.status == "indefinite":
            return (
                f"the kernel matrix has a negative eigenvalue, {self.smallest:.3g} or less, so the "
                "problem is not convex",
                "Use a positive semi-definite kernel, such as rbf.",
            )
        if self.status == "too_large":
            return (
                "the kernel matrix is not proven positive semi-definite, since it has more than "
                f"{limits.PROOF_ROWS:,} rows",
                "If you know that it is, state assume_psd=True (--assume-psd on the command line).",
            )
        return (
            "the kernel matrix is not proven positive semi-definite, since rounding hides whether "
            "it is",
            "Look for rows whose K(x, x) is 0 or nearly so, and scale the features.",
        )


@np.errstate(all="ignore")  # overflow ends as NaN or infinity, which proves nothing
def spectrum_of(gram: Gram, rows: Rows, errors: Vector) -> Spectrum:
    """The true kernel's Kᵢⱼ is within errorsᵢ·errorsⱼ of the one that `gram` computes."""
    sample = even_sample(rows)
    seen = _examined(gram, sample, errors)
    if seen.spectrum.status == "indefinite":
        return seen.spectrum
    K = gram(rows)
    if len(sample) == len(rows):
        return _proof(K, rows, errors[rows], seen, lambda _: seen)
    digest = hashlib.sha256()
    for part in (K, rows, errors):
        digest.update(np.ascontiguousarray(part).data)
    if not (known := _remembered(digest.digest())):
        known.append(_proof(K, rows, errors[rows], seen, lambda few: _examined(gram, few, errors)))
    return known[0]


def even_sample(rows: Rows) -> Rows:
    """A principal submatrix can refute PSD, but not prove it."""
    count = min(len(rows), limits.SPECTRUM_ROWS)
    return rows[np.arange(count) * (len(rows) - 1) // max(count - 1, 1)]


@lru_cache(maxsize=limits.REMEMBERED_PROOFS)
def _remembered(digest: bytes) -> list[Spectrum]:
    """A place for the proof about one large matrix, which is not kept itself. An audit poses
    several problems on it: to infer C or ε, to repair the model, to leave rows out."""
    return []


class _Seen(NamedTuple):
    spectrum: Spectrum
    least: float
    """The least eigenvalue of K scaled to a unit diagonal, or 0 where that may be noise."""
    norm: float


def _examined(gram: Gram, rows: Rows, errors: Vector) -> _Seen:
    """Indefinite, or so far unproven. Scaling keeps one long row from hiding the rest."""
    K = gram(rows)
    diagonal = np.abs(K.diagonal())
    lengths = np.sqrt(np.where(diagonal > 0, diagonal, np.abs(K).max() or 1.0))
    # An entry past 1 in size already refutes PSD, so clipping loses nothing and stops overflow.
    scaled = np.clip(K / lengths / lengths[:, None], -len(K) - 1, len(K) + 1)
    eigenvalues = np.linalg.eigvalsh(scaled)
    least, norm = float(eigenvalues[0]), float(np.abs(eigenvalues).max())
    rounding = norm * roundoff(EIGENVALUE_ROUNDINGS * len(K) + LIBM_ROUNDINGS)
    if (K == K.astype(np.float32)).all() and (K != np.round(K)).any():
        rounding = max(rounding, norm * FLOAT32_EIGENVALUE)
    formula = float(np.sum((errors[rows] / lengths) ** 2))
    found = Spectrum("unproven", len(K), max(-least, 0.0), rounding + formula)
    if abs(least) <= norm * EIGENVALUE_NOISE:
        return _Seen(found, 0.0, norm)
    if found.negativity <= min(rounding, ENTRY_ERROR) + formula:
        return _Seen(found, least, norm)

    from scipy.linalg import eigh

    x = eigh(scaled, subset_by_index=(0, 0))[1][:, 0]
    # Rounding cannot gather the error of a whole matrix in the few rows that x may lie in.
    rounding = min(rounding, ENTRY_ERROR * float(np.abs(x) @ np.abs(scaled) @ np.abs(x))) + formula
    found = replace(found, rounding=rounding)
    if found.negativity <= rounding:
        return _Seen(found, least, norm)
    rayleigh = least / float(np.sum((x / lengths) ** 2))
    smallest = min(rayleigh, float(np.linalg.eigvalsh(K)[0]))
    heaviest = tuple(rows[np.argsort(-np.abs(x))[:WORST_ROWS]].tolist())
    return _Seen(replace(found, status="indefinite", smallest=smallest, rows=heaviest), least, norm)


def _proof(
    K: Dense, rows: Rows, errors: Vector, seen: _Seen, examine: Callable[[Rows], _Seen]
) -> Spectrum:
    """Factor with ever larger shifts, and after a breakdown look at its rows. K is overwritten."""
    examined, matters = len(rows), K.any(axis=0) | (errors > 0)
    if not matters.any():
        return Spectrum("proven", examined)
    if not matters.all():  # a row of zeros needs no lift, and has no pivot
        K, rows, errors = K[np.ix_(matters, matters)], rows[matters], errors[matters]
    # Scaled to a unit diagonal, the formula's errors lie under a matrix of rank 1.
    squares = (errors * equilibrate(K)) ** 2 / np.abs(K.diagonal())
    formula = float(np.sum(squares, where=errors > 0)) * BOUND_INFLATION
    # Errors of random sign move the eigenvalues of n rows by a multiple of √n.
    least, shift = seen.least * math.sqrt(examined / seen.spectrum.rows_examined), -math.inf
    for _ in range(limits.FACTORINGS if formula <= ENTRY_ERROR else 0):
        shift = _next_shift(shift, seen._replace(least=min(least, seen.least)), len(K), formula)
        if isinstance(found := lift_by_factoring(K, shift, formula), float):
            return replace(seen.spectrum, status="proven", rows_examined=examined, lift=found)
        seen = examine(np.sort(rows[np.argsort(-found)[: limits.SPECTRUM_ROWS]]))
        if seen.spectrum.status == "indefinite":
            break
    return seen.spectrum


def _next_shift(failed: float, seen: _Seen, n: int, formula: float) -> float:
    """The first two leave room for the error of the proof, and so need no lift at all: Rump's
    error, and then the usual size of the residual."""
    for room in (rump_error(n), roundoff(n)):
        if failed < (shift := -2 * (room + formula)) and seen.least > -shift:
            return shift
    noise = FACTOR_NOISE * min(math.sqrt(n), seen.norm)
    return max(noise - (1 + LIFT_SLACK) * min(seen.least, 0.0), 2 * failed)
