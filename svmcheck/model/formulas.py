"""The named kernels, one class each: the formula, in floats and exactly, and how much it rounds.

This is the only derivation of a kernel's rounding error. With u the unit roundoff and γₖ ≈ k·u,

    |K(x, v)|           ≤  ρ(x)·ρ(v)                     ρ is `envelope`
    |K̂(x, v) − K(x, v)|  ≤  γₖ·σ(x)·σ(v) + UNDERFLOW      k is `roundings`, σ is `error_scale`

where K̂ is what `values` computes. A class only counts roundings. `arithmetic.expansion` makes
bounds of the counts, and rounds ρ upwards.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

import numpy as np

from svmcheck.model.arrays import (
    Dense,
    Matrix,
    Numbers,
    Vector,
    dense,
    dot_products,
    expanded_squares,
    squared_lengths,
    without_empty_columns,
)
from svmcheck.model.errors import InputError
from svmcheck.tolerances import LIBM_ROUNDINGS, UNDERFLOW, UNIT_ROUNDOFF

MAX_DEGREE = 1024
"""Past this degree any base of 2 or more overflows float64."""

_FEW_DIFFERENCES = 2**16  # they take a thousandth of the time in which SciPy's cdist is imported


class Exact(NamedTuple):
    """What an exact formula needs of rational arithmetic, which lies above this package."""

    number: Callable[[float], Any]
    dot_products: Callable[[Numbers, Numbers], Numbers]
    rounded: Callable[[Callable[[Any], Any], Numbers], Numbers]
    """Applies an irrational function of FLINT's balls to each entry, and keeps the error."""


@dataclass(frozen=True)
class Formula(ABC):
    gamma: float
    degree: float
    coef0: float

    parameters: ClassVar[tuple[str, ...]] = ()
    """Those of the three that it reads."""

    def validate(self) -> None:  # noqa: B027 (most take any finite parameters)
        """Refuse parameters for which the bounds above would not hold."""

    @property
    @abstractmethod
    def psd(self) -> bool:
        """Whether a theorem makes every Gram matrix positive semi-definite."""

    @property
    @abstractmethod
    def rational(self) -> bool:
        """Whether rational rows give rational values."""

    @abstractmethod
    def values(self, A: Matrix, B: Matrix) -> Dense:
        """K̂(a, b) for all pairs of rows. Rows in long double must stay in long double."""

    @abstractmethod
    def exact(self, A: Numbers, B: Numbers, exactly: Exact) -> Numbers:
        """K(a, b) for all pairs of rational rows."""

    @abstractmethod
    def envelope(self, X: Matrix) -> Vector:
        """ρ(x) for each row, with no more than `roundings` roundings of its own."""

    @abstractmethod
    def roundings(self, terms: int) -> float:
        """k, where x or v has at most this many entries."""

    def error_scale(self, X: Matrix, envelope: Vector) -> Vector:
        """σ(x) for each row, given its ρ(x)."""
        return envelope

    @property
    def exact_at_origin(self) -> bool:
        """Whether K̂(0, v) is known to have no error."""
        return False

    def factors(self, columns: int) -> float:
        """How many factors an exact value has, which sets its length in bits."""
        return 1


class Linear(Formula):
    """x·v."""

    psd = rational = True

    def values(self, A: Matrix, B: Matrix) -> Dense:
        return dot_products(A, B)

    def exact(self, A: Numbers, B: Numbers, exactly: Exact) -> Numbers:
        return exactly.dot_products(A, B)

    def envelope(self, X: Matrix) -> Vector:
        return _affine_envelope(X, 1.0, 0.0)

    def roundings(self, terms: int) -> float:
        """One for each term. Three more cover underflow, and rows that were centred first."""
        return terms + 3


class _OfDotProduct(Formula):
    """A function of t = gamma·x·v + coef0.

    With n terms, the computed t errs by at most γₙ₊₃·τ(x)·τ(v), where τ is `_affine_envelope`.
    """

    def argument(self, A: Matrix, B: Matrix) -> Dense:
        return self.gamma * dot_products(A, B) + self.coef0

    def exact_argument(self, A: Numbers, B: Numbers, exactly: Exact) -> Numbers:
        scaled: Numbers = exactly.dot_products(A, B) * exactly.number(self.gamma)
        return np.asarray(scaled + exactly.number(self.coef0))

    @property
    def exact_at_origin(self) -> bool:
        return self.coef0 == 0


class Polynomial(_OfDotProduct):
    """(gamma·x·v + coef0)^degree."""

    parameters = ("gamma", "degree", "coef0")

    def validate(self) -> None:
        if not (self.degree == 0 or 1 <= self.degree <= MAX_DEGREE):
            raise InputError(
                f"The poly kernel needs a degree of 0, or from 1 to {MAX_DEGREE}, "
                f"not {self.degree}."
            )

    @property
    def psd(self) -> bool:
        return self.gamma >= 0 and self.coef0 >= 0 and self.rational

    @property
    def rational(self) -> bool:
        return isinstance(self.degree, int)

    def values(self, A: Matrix, B: Matrix) -> Dense:
        return self.argument(A, B) ** self.degree

    def exact(self, A: Numbers, B: Numbers, exactly: Exact) -> Numbers:
        bases = self.exact_argument(A, B, exactly)
        if self.rational:
            return bases**self.degree
        # A base that float64 took for 0 may be just below it.
        return exactly.rounded(lambda base: abs(base) ** self.degree, bases)

    def envelope(self, X: Matrix) -> Vector:
        return _affine_envelope(X, self.gamma, self.coef0) ** self.degree

    def roundings(self, terms: int) -> float:
        """A power multiplies the relative error of its base by the degree."""
        return self.degree * (terms + 3) + LIBM_ROUNDINGS

    def factors(self, columns: int) -> float:
        return self.degree


class Sigmoid(_OfDotProduct):
    """tanh(gamma·x·v + coef0)."""

    parameters = ("gamma", "coef0")
    psd = rational = False

    def values(self, A: Matrix, B: Matrix) -> Dense:
        return np.tanh(self.argument(A, B))

    def exact(self, A: Numbers, B: Numbers, exactly: Exact) -> Numbers:
        return exactly.rounded(lambda t: t.tanh(), self.exact_argument(A, B, exactly))

    def envelope(self, X: Matrix) -> Vector:
        return np.ones(X.shape[0])

    def roundings(self, terms: int) -> float:
        """tanh has a slope of at most 1, so it passes on the error of t, and |tanh t| ≤ |t|."""
        return terms + 3 + LIBM_ROUNDINGS

    def error_scale(self, X: Matrix, envelope: Vector) -> Vector:
        return _affine_envelope(X, self.gamma, self.coef0)


class Gaussian(Formula):
    """exp(−gamma·‖x − v‖²).

    The count is for distances taken from differences, which needs a dense table in float64. Other
    passes, and large ones, take them from a dot product, whose error `arithmetic.rbf` derives.
    """

    parameters = ("gamma",)
    psd, rational = True, False

    def validate(self) -> None:
        if self.gamma < 0:
            raise InputError(f"The rbf kernel needs gamma ≥ 0, not {self.gamma}.")

    def values(self, A: Matrix, B: Matrix) -> Dense:
        if isinstance(A, np.ndarray) or isinstance(B, np.ndarray):
            return np.exp(-self.gamma * _squared_distances(dense(A), dense(B)))
        return np.exp(-self.gamma * np.maximum(expanded_squares(A, B), 0))

    def exact(self, A: Numbers, B: Numbers, exactly: Exact) -> Numbers:
        squares = (A * A).sum(axis=1)[:, None] + (B * B).sum(axis=1)
        distances = squares - 2 * exactly.dot_products(A, B)
        return exactly.rounded(lambda z: z.exp(), distances * -exactly.number(self.gamma))

    def envelope(self, X: Matrix) -> Vector:
        return np.ones(X.shape[0])

    def roundings(self, terms: int) -> float:
        return self.exponent_roundings(terms) + LIBM_ROUNDINGS

    def exponent_roundings(self, terms: int) -> float:
        """The exponent z has a relative error of γₙ₊₄, and z·exp(−z) ≤ 1/e. Squares underflow."""
        return (terms + 4) / math.e + self.gamma * UNDERFLOW * terms / UNIT_ROUNDOFF


class Conjunctions(Formula):
    """Π (1 + xⱼvⱼ), the dot product over the products of all subsets of the features."""

    psd = rational = True

    def values(self, A: Matrix, B: Matrix) -> Dense:
        K = np.ones((A.shape[0], B.shape[0]), dtype=np.result_type(A.dtype, float))
        if not isinstance(A, np.ndarray) and not isinstance(B, np.ndarray):
            A, B = without_empty_columns(A, B)  # SciPy would index every one of them
        shared = np.intersect1d(A.nonzero()[1], B.nonzero()[1])  # other columns give a factor of 1
        for a, b in zip(dense(A[:, shared]).T, dense(B[:, shared]).T, strict=True):
            K *= 1 + np.outer(a, b)
        return K

    def exact(self, A: Numbers, B: Numbers, exactly: Exact) -> Numbers:
        return np.asarray(np.prod(1 + A[:, None, :] * B[None, :, :], axis=2))

    def envelope(self, X: Matrix) -> Vector:
        """Π √(1 + xⱼ²), by Cauchy-Schwarz on each factor."""
        if isinstance(X, np.ndarray):
            return np.asarray(np.sqrt(1 + X * X).prod(axis=1))
        products, filled = np.ones(X.shape[0]), np.diff(X.indptr) > 0
        products[filled] = np.multiply.reduceat(np.sqrt(1 + X.data**2), X.indptr[:-1][filled])
        return products

    def roundings(self, terms: int) -> float:
        """Three for each factor."""
        return 3 * terms

    def factors(self, columns: int) -> float:
        return columns


FORMULAS: dict[str, type[Formula]] = {
    "linear": Linear,
    "poly": Polynomial,
    "rbf": Gaussian,
    "sigmoid": Sigmoid,
    "conjunctions": Conjunctions,
}


def _squared_distances(A: Dense, B: Dense) -> Dense:
    """By differences, in float64."""
    if len(A) * B.size > _FEW_DIFFERENCES:
        from scipy.spatial.distance import cdist

        return np.asarray(cdist(A, B, "sqeuclidean"))
    differences = np.subtract(A[:, None], B, dtype=np.float64)
    return np.asarray(np.einsum("ijk,ijk->ij", differences, differences))


def _affine_envelope(X: Matrix, gamma: float, coef0: float) -> Vector:
    """τ with |gamma|·Σ|xₖvₖ| + |coef0| ≤ τ(x)·τ(v), by Cauchy-Schwarz.

    Its floor is so high that whatever underflows in the sum is less than one rounding of τ(x)·τ(v).
    """
    floor = (abs(gamma) + 1) * UNDERFLOW * X.shape[1] / UNIT_ROUNDOFF
    return np.asarray(np.sqrt(abs(gamma) * squared_lengths(X) + abs(coef0) + floor))
