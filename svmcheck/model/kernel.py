"""Kernels: K(x, v) = φ(x)·φ(v)."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy import sparse

from svmcheck.model.arrays import (
    Dense,
    Matrix,
    as_floats,
    as_matrix,
    as_number,
    dense,
    squared_lengths,
)
from svmcheck.model.errors import InputError

PARAMETERS: dict[str, tuple[str, ...]] = {
    "linear": (),
    "poly": ("gamma", "degree", "coef0"),
    "rbf": ("gamma",),
    "sigmoid": ("gamma", "coef0"),
    "conjunctions": (),
    "precomputed": (),
}
"""The parameters that each kernel reads."""

MAX_DEGREE = 1024
"""Past this degree any base of 2 or more overflows float64."""


@dataclass(frozen=True, repr=False)
class Kernel:
    """A kernel function. Calling it on two tables of rows gives their kernel matrix.

    ================  ===================================
    ``linear``        x·v
    ``poly``          (gamma x·v + coef0)^degree
    ``rbf``           exp(−gamma ‖x − v‖²)
    ``sigmoid``       tanh(gamma x·v + coef0)
    ``conjunctions``  Π (1 + xⱼvⱼ)
    ================  ===================================

    >>> Kernel("poly", degree=2, coef0=1)([[1, 2]], [[3, 4]])
    array([[144.]])
    """

    name: str = "linear"
    gamma: float = field(default=1.0, kw_only=True)
    degree: float = field(default=3, kw_only=True)
    coef0: float = field(default=0.0, kw_only=True)

    def __post_init__(self) -> None:
        if not isinstance(self.name, str) or self.name not in PARAMETERS:
            raise InputError(f"Unknown kernel {self.name!r:.60}. Use {', '.join(PARAMETERS)}.")
        if isinstance(self.gamma, str):
            raise InputError(
                f"The kernel's gamma must be a number, not {self.gamma!r:.40}. With d features, "
                "scikit-learn's 'scale' is 1/(d·X.var()), and its 'auto' is 1/d."
            )
        for parameter in ("gamma", "degree", "coef0"):
            value = as_number(getattr(self, parameter), f"The kernel's {parameter}")
            if not math.isfinite(value):
                raise InputError(f"The kernel's {parameter} must be finite, not {value}.")
            whole = parameter == "degree" and value.is_integer()
            object.__setattr__(self, parameter, int(value) if whole else value)
        if self.name == "rbf" and self.gamma < 0:
            raise InputError(f"The rbf kernel needs gamma ≥ 0, not {self.gamma}.")
        if self.name == "poly" and not (self.degree == 0 or 1 <= self.degree <= MAX_DEGREE):
            raise InputError(
                f"The poly kernel needs a degree of 0, or from 1 to {MAX_DEGREE}, "
                f"not {self.degree}."
            )

    def __call__(self, A: Any, B: Any) -> Dense:
        A, B = as_matrix(A, "A"), as_matrix(B, "B")
        if A.shape[1] != B.shape[1]:
            raise InputError(f"A has {A.shape[1]} columns and B has {B.shape[1]}: they must agree.")
        if self.name == "precomputed" and B.shape[0] != B.shape[1]:
            raise InputError("With a precomputed kernel, B must be the whole training matrix.")
        return np.array(kernel_matrix(self, A, B))

    def __repr__(self) -> str:
        parameters = (f", {name}={getattr(self, name)!r}" for name in PARAMETERS[self.name])
        return f"Kernel({self.name!r}{''.join(parameters)})"


@dataclass(frozen=True, repr=False)
class CallableKernel(Kernel):
    """A user's function from two tables of rows to their kernel matrix."""

    name: str = field(default="callable", init=False)
    function: Callable[[Any, Any], Any] = field(kw_only=True)

    def __post_init__(self) -> None:
        """There are no parameters to validate."""

    def __repr__(self) -> str:
        return repr(self.function)


def as_kernel(kernel: Any) -> Kernel:
    if isinstance(kernel, Kernel):
        return kernel
    if callable(kernel):
        return CallableKernel(function=kernel)
    if isinstance(kernel, str) and PARAMETERS.get(kernel):
        arguments = ", ".join(f"{name}=..." for name in PARAMETERS[kernel])
        raise InputError(f"kernel={kernel!r} has parameters: pass Kernel({kernel!r}, {arguments}).")
    return Kernel(kernel)


def settings_of(kernel: Kernel) -> dict[str, Any]:
    """The name, and the parameters that this kernel reads."""
    return {key: getattr(kernel, key) for key in ("name", *PARAMETERS.get(kernel.name, ()))}


def is_psd_by_theorem(kernel: Kernel) -> bool:
    """Whether every Gram matrix of this kernel is positive semi-definite."""
    if kernel.name == "poly":
        return kernel.gamma >= 0 and kernel.coef0 >= 0 and isinstance(kernel.degree, int)
    return kernel.name in ("linear", "rbf", "conjunctions")


def kernel_matrix(kernel: Kernel, A: Matrix, B: Matrix) -> Dense:
    """K(a, b) for every row a of A and b of B, both already validated."""
    if isinstance(kernel, CallableKernel):
        return _call(kernel.function, A, B)
    with np.errstate(all="ignore"):
        K = _formula(kernel, A, B)
    if not np.isfinite(K).all():
        raise InputError(
            f"{kernel!r} overflows or is undefined on this data. Rescale the features; "
            "a fractional degree also needs gamma x·v + coef0 ≥ 0."
        )
    return K


def _formula(kernel: Kernel, A: Matrix, B: Matrix) -> Dense:
    match kernel.name:
        case "linear":
            return dot_products(A, B)
        case "poly":
            return (kernel.gamma * dot_products(A, B) + kernel.coef0) ** kernel.degree
        case "rbf":
            return np.exp(-kernel.gamma * _squared_distances(A, B))
        case "sigmoid":
            return np.tanh(kernel.gamma * dot_products(A, B) + kernel.coef0)
        case "conjunctions":
            return _conjunctions(A, B)
        case _:  # precomputed: the rows of A already hold the kernel values
            return dense(A)


def dot_products(A: Matrix, B: Matrix) -> Dense:
    if not isinstance(A, np.ndarray) and not isinstance(B, np.ndarray) and B.shape[1] > B.nnz:
        A, B = _without_empty_columns(A, B)  # SciPy's product allocates a pointer per column
    product: Any = A @ B.T
    return dense(product)


def _without_empty_columns(A: Any, B: Any) -> tuple[Matrix, Matrix]:
    used = np.union1d(A.indices, B.indices)
    A, B = (
        sparse.csr_array((M.data, used.searchsorted(M.indices), M.indptr), (M.shape[0], len(used)))
        for M in (A, B)
    )
    return A, B


def expanded_squares(A: Matrix, B: Matrix) -> Dense:
    """‖a − b‖² for all pairs of rows, by one product. Rounding can leave it below 0."""
    return squared_lengths(A)[:, None] + squared_lengths(B) - 2 * dot_products(A, B)


def _squared_distances(A: Matrix, B: Matrix) -> Dense:
    if isinstance(A, np.ndarray) or isinstance(B, np.ndarray):
        from scipy.spatial.distance import cdist  # slow to import

        return np.asarray(cdist(dense(A), dense(B), "sqeuclidean"))
    return np.maximum(expanded_squares(A, B), 0)


def _conjunctions(A: Matrix, B: Matrix) -> Dense:
    K = np.ones((A.shape[0], B.shape[0]))
    shared = np.intersect1d(A.nonzero()[1], B.nonzero()[1])  # other columns give a factor of 1
    for a, b in zip(dense(A[:, shared]).T, dense(B[:, shared]).T, strict=True):
        K *= 1 + np.outer(a, b)
    return K


def _call(function: Callable[[Any, Any], Any], A: Matrix, B: Matrix) -> Dense:
    shape = (A.shape[0], B.shape[0])
    remedy = "It must take two tables of rows, A and B, and return K(a, b) for every pair."
    try:
        values = function(A.copy(), B.copy())
    except Exception as error:
        raise InputError(f"The kernel function raised {error!r:.200}. {remedy}") from error
    K = as_floats(values, "The kernel's result")
    if K.shape != shape:
        raise InputError(f"The kernel function gave shape {K.shape}, not {shape}. {remedy}")
    if not np.isfinite(K).all():
        raise InputError(f"The kernel function gave NaN or an infinite value. {remedy}")
    return K
