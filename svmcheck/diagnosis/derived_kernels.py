"""Kernels that solvers use by accident, and that no `Kernel` names."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from svmcheck.model.arrays import Dense, Matrix
from svmcheck.model.kernel import CallableKernel, Kernel, expanded_squares, kernel_matrix


@dataclass(frozen=True, repr=False)
class DerivedKernel(CallableKernel):
    """It is evaluated tile by tile, and taken as PSD without a look at its eigenvalues."""


def laplacian(gamma: float) -> DerivedKernel:
    """exp(−γ‖x − v‖), which is PSD."""
    return DerivedKernel(function=lambda A, B: np.exp(-gamma * np.sqrt(squared_distances(A, B))))


def in_float32(kernel: Kernel) -> DerivedKernel:
    """Each value rounded once, as in LIBSVM's cache. Only KKT conditions are asked of it."""

    def rounded(A: Any, B: Any) -> Any:
        return kernel_matrix(kernel, A, B).astype(np.float32)

    return DerivedKernel(function=rounded)


def squared_distances(A: Matrix, B: Matrix) -> Dense:
    """By one product. Dense rows are centred first, so that an offset costs no digits."""
    if isinstance(A, np.ndarray) and isinstance(B, np.ndarray):
        centre = B.mean(axis=0)
        A, B = A - centre, B - centre
    return np.maximum(expanded_squares(A, B), 0)
