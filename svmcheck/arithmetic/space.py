"""A decision function, its scores with their rounding error, and the spaces that compute them.

`kernel_space.float_space` gives a problem its first space, and `precise` the ones that follow.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from svmcheck.arithmetic.form import Form
from svmcheck.arithmetic.rounding import Interval, dot, largest, root, roundoff
from svmcheck.model.arrays import Matrix, Vector
from svmcheck.tolerances import UNDERFLOW

Rational: TypeAlias = Any
"""A flint.fmpq."""

Rationals: TypeAlias = NDArray[np.object_]


class Witness(NamedTuple):
    """α and b as rationals, for an optimum that float64 cannot hold."""

    alpha: Rationals
    b: Rational


@dataclass(frozen=True, eq=False)
class Function:
    """f(x) = w·x + b if there is a w, and otherwise Σ coefⱼK(xⱼ, x) + b.

    With a witness, f is the witness's function, and the floats are its rounding.
    """

    coef: Vector | None = None
    w: Vector | None = None
    b: float = 0.0
    witness: Witness | None = None


@dataclass(frozen=True, eq=False)
class Scores:
    """f on some rows. The true f(xᵢ) is valuesᵢ ± errorᵢ, plus one shift of at most drift.

    The drift is kept apart because a free intercept absorbs it.
    """

    values: Vector
    error: Vector
    drift: float
    norm2: Interval
    """Contains ‖w‖²."""
    w: Vector | None = None
    w_error: float = 0.0
    """Bounds the distance from the vector above to the true w."""

    @property
    def norm(self) -> Interval:
        return root(self.norm2)

    @property
    def nominal_norm2(self) -> float:
        return self.norm2.low / 2 + self.norm2.high / 2


class Pass(NamedTuple):
    """f − b on the rows of a problem with its rounding error, made together with other functions.

    Attributes:
        factors: The coefficients of f; with the linear kernel, its w.
        lengths: With the linear kernel, those of the rows.
    """

    factors: Vector
    values: Vector
    error: Vector
    lengths: Vector | None = None


class Space(ABC):
    """The training rows as points φ(xᵢ), seen from a centre μ. Every answer bounds its error."""

    form: Form
    centre_length: float = 0.0
    """At least ‖μ‖."""

    @abstractmethod
    def scores(self, f: Function) -> Scores:
        """f on the training rows."""

    @abstractmethod
    def scores_at(self, f: Function, X: Matrix) -> tuple[Vector, Vector]:
        """f on new rows, and its error apart from the drift of `scores`."""

    @abstractmethod
    def lengths_at(self, X: Matrix) -> Vector:
        """At least ‖φ(x) − μ‖ for each row."""

    @abstractmethod
    def centred_norm(self, coef: Vector) -> float:
        """At least ‖Σ cⱼ(φ(xⱼ) − μ)‖. When Σc = 0 this is ‖w‖, wherever μ is."""

    def balanced_norm(self, coef: Vector, leftover: float) -> float:
        """At least ‖w‖, once c has been made to meet the equalities by changing it on rows that
        take part, by at most `leftover` in all."""
        return self.centred_norm(coef) + leftover * self.radius

    @cached_property
    def lengths(self) -> Vector:
        return self.lengths_at(self.form.X)

    @cached_property
    def radius(self) -> float:
        """The largest length of a row that takes part."""
        return largest(self.lengths[self.form.taking_part])

    def lift(self, coef: Vector) -> Vector:
        """How far each score moves when a kernel that is PSD only up to rounding is made PSD."""
        lift = self.form.spectrum.lift
        return lift * self.lengths**2 * np.abs(coef) if lift else np.zeros(len(coef))

    def reach(self, change: Vector) -> float:
        """The most that w can move when each coefficient moves by |change|."""
        moved = np.flatnonzero(change != 0)
        total = dot(np.abs(change[moved]), self.lengths[moved] + self.centre_length)
        return total * (1 + roundoff(len(moved) + 2)) + len(moved) * UNDERFLOW
