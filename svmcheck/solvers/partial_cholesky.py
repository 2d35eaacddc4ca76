"""The preconditioner of conjugate gradients, and what it costs."""

from typing import Literal

import numpy as np
from scipy import linalg

from svmcheck.limits import GRAM_ROWS
from svmcheck.model.arrays import Dense, Rows, Vector
from svmcheck.solvers.symmetric import Symmetric
from svmcheck.tolerances import RANK_CUTOFF

_LEAST_PIVOT = 0.01  # of the mean. A copy of a landmark has a pivot of 0, and so only noise.
_APPLYING, _GATHERING = 30, 200  # flops in the time that an entry takes to use, and to get


class PartialCholesky:
    """H + shift·I, eliminated on some landmarks, with only the diagonal of what is then left.

    It is Nyström's approximation with the right diagonal, and with enough landmarks it is exact.
    """

    def __init__(self, H: Symmetric, rows: Rows, shift: float) -> None:
        corner, cutoff = H.block(rows, rows), RANK_CUTOFF * H.diagonal[rows].max()
        corner[np.diag_indices_from(corner)] += shift
        L, order, rank, _ = linalg.lapack.dpstrf(corner.T, tol=cutoff, lower=1, overwrite_a=1)
        if not rank:
            raise np.linalg.LinAlgError("singular face")
        self._L, self.landmarks = np.asfortranarray(L[:rank, :rank]), rows[order[:rank] - 1]
        self._rest = np.delete(np.arange(len(H.diagonal)), self.landmarks)
        self._B = self._forward(H.block(self._rest, self.landmarks).T)
        pivots = H.diagonal[self._rest] - np.einsum("ij,ij->j", self._B, self._B)
        least = _LEAST_PIVOT * pivots.sum() / len(H.diagonal)
        self._pivots, self._shift = np.maximum(pivots, max(cutoff, least)), shift

    def is_stale(self, shift: float) -> bool:
        """Whether a pivot is mostly of a shift that is much larger than this one."""
        return bool(shift < _LEAST_PIVOT * self._shift and self._L[-1, -1] ** 2 < 4 * self._shift)

    def solve(self, face: Rows, shift: float, v: Vector) -> Vector:
        """With the other rows held. That is exact unless some of them are landmarks."""
        c, moves = np.zeros((2, len(self.landmarks) + len(self._rest)))
        c[face], moves[face] = v, 1
        head, rest = self._forward(c[self.landmarks]), self._rest
        c[rest] = (c[rest] - head @ self._B) * moves[rest] / (self._pivots + shift)
        c[self.landmarks] = self._forward(head - self._B @ c[rest], trans="T")
        return c[face]

    def _forward(self, B: Dense, trans: Literal["N", "T"] = "N") -> Dense:
        return np.asarray(
            linalg.solve_triangular(self._L, B, trans, True, overwrite_b=True, check_finite=False)
        )


def most_landmarks(n: int) -> int:
    """The factor is no larger than the largest stored matrix."""
    return max(GRAM_ROWS**2 // n, 1)


def flops_to_factor(n: int, rank: int) -> float:
    return n * rank**2 - 2 * rank**3 / 3 + _GATHERING * n * rank


def flops_to_solve(n: int, rank: int) -> float:
    return _APPLYING * n * rank
