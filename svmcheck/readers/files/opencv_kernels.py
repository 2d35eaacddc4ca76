"""OpenCV's kernels that have no `Formula`. As with a user's function, their float64 values count
as exact, and their matrix has to be proven positive semi-definite on the rows at hand."""

from dataclasses import dataclass

import numpy as np

from svmcheck.model.arrays import Dense, Matrix, dense, dot_products
from svmcheck.model.errors import InputError
from svmcheck.model.kernel import CallableKernel, Kernel


def opencv_kernel(name: str, parameters: dict[str, float]) -> Kernel:
    if name == "inter":
        return CallableKernel(function=Intersection())
    if name == "chi2":
        return CallableKernel(function=ChiSquared(**parameters))
    if name == "poly" and 0 < parameters["degree"] < 1:
        return CallableKernel(function=Root(**parameters))
    return Kernel(name, **parameters)


@dataclass(frozen=True)
class Intersection:
    """Σ min(xₖ, vₖ)."""

    def __call__(self, A: Matrix, B: Matrix) -> Dense:
        rows = dense(B)
        return np.array([np.minimum(x, rows).sum(axis=1) for x in dense(A)])


@dataclass(frozen=True)
class ChiSquared:
    """exp(−gamma·Σ (xₖ − vₖ)²/(xₖ + vₖ)), without the terms whose denominator is 0."""

    gamma: float

    def __call__(self, A: Matrix, B: Matrix) -> Dense:
        rows = dense(B)
        terms = ((x - rows) ** 2 / np.where(x + rows, x + rows, np.inf) for x in dense(A))
        distances: Dense = np.array([row.sum(axis=1) for row in terms])
        return np.exp(-self.gamma * distances)


@dataclass(frozen=True)
class Root:
    """The polynomial of a degree below 1, as are three of the four that trainAuto tries.

    Its slope is unbounded near a base of 0, so no count of roundings bounds its error. OpenCV
    itself rounds the base to float32.
    """

    gamma: float
    degree: float
    coef0: float

    def __call__(self, A: Matrix, B: Matrix) -> Dense:
        base = self.gamma * dot_products(A, B) + self.coef0
        if (base < 0).any():
            raise InputError(
                f"The polynomial of degree {self.degree:g} is undefined on this data, where "
                "gamma x·v + coef0 is below 0. Train with a whole degree, or a larger coef0."
            )
        return base**self.degree
