"""A kernel K(x, v) = φ(x)·φ(v) as the user states it. `formulas` has the mathematics of each."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from svmcheck.model.arrays import Dense, Matrix, as_floats, as_matrix, as_number, dense
from svmcheck.model.errors import InputError
from svmcheck.model.formulas import FORMULAS, Formula

PARAMETERS = {name: formula.parameters for name, formula in FORMULAS.items()} | {"precomputed": ()}
"""The parameters that each kernel reads."""


@dataclass(frozen=True, repr=False)
class Kernel:
    """A kernel K(x, v). ``kernel(A, B)`` is its matrix between the rows of A and those of B.

    ================  ===================================
    ``linear``        x·v
    ``poly``          (gamma x·v + coef0)^degree
    ``rbf``           exp(−gamma ‖x − v‖²)
    ``sigmoid``       tanh(gamma x·v + coef0)
    ``conjunctions``  Π (1 + xⱼvⱼ)
    ================  ===================================

    Args:
        name: One of those, or ``"precomputed"``.
        gamma: A number. Always state it: the default of 1 is neither scikit-learn's, which is
            1/(d·X.var()) for d features, nor LIBSVM's, which is 1/d.
        degree: 0, or at least 1. Unless it is whole, gamma x·v + coef0 must not be negative.
        coef0: The constant term.

    Each is kept as an attribute. A parameter that the formula lacks has no effect.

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
        if formula := formula_of(self):
            formula.validate()

    def __call__(self, A: Any, B: Any) -> Dense:
        A, B = as_matrix(A, "A"), as_matrix(B, "B")
        if A.shape[1] != B.shape[1]:
            raise InputError(f"A has {A.shape[1]} columns and B has {B.shape[1]}: they must agree.")
        if self.name == "precomputed" and B.shape[0] != B.shape[1]:
            raise InputError(
                "With a precomputed kernel, B must be the square kernel matrix of the training "
                "rows."
            )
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


def formula_of(kernel: Kernel) -> Formula | None:
    """None for a stored matrix or a user's function, whose values are data and count as exact."""
    formula = FORMULAS.get(kernel.name)
    return formula(kernel.gamma, kernel.degree, kernel.coef0) if formula else None


def is_psd_by_theorem(kernel: Kernel) -> bool:
    """Whether every Gram matrix of this kernel is positive semi-definite."""
    formula = formula_of(kernel)
    return formula is not None and formula.psd


def kernel_matrix(kernel: Kernel, A: Matrix, B: Matrix) -> Dense:
    """K(a, b) for every row a of A and b of B, both already validated."""
    if isinstance(kernel, CallableKernel):
        return _call(kernel.function, A, B)
    formula = formula_of(kernel)
    with np.errstate(all="ignore"):
        K = formula.values(A, B) if formula else dense(A)  # precomputed rows hold their values
    if not np.isfinite(K).all():
        raise InputError(
            f"{kernel!r} overflows or is undefined on this data. Rescale the features; "
            "a fractional degree also needs gamma x·v + coef0 ≥ 0."
        )
    return K


def _call(function: Callable[[Any, Any], Any], A: Matrix, B: Matrix) -> Dense:
    shape = (A.shape[0], B.shape[0])
    remedy = "It must take two tables of rows, A and B, and return K(a, b) for every pair."
    try:
        values = function(A.copy(), B.copy())
    except InputError:
        raise
    except Exception as error:
        raise InputError(f"The kernel function raised {error!r:.200}. {remedy}") from error
    K = as_floats(values, "The kernel's result")
    if K.shape != shape:
        raise InputError(f"The kernel function gave shape {K.shape}, not {shape}. {remedy}")
    if not np.isfinite(K).all():
        raise InputError(f"The kernel function gave NaN or an infinite value. {remedy}")
    return K
