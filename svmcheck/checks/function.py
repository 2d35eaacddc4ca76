"""A decision function, and its values with their rounding error."""

from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from svmcheck.checks.rounding import Interval, root
from svmcheck.model.arrays import Vector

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
