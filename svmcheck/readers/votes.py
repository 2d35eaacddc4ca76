"""Which class a multiclass model elects, and which classes its functions allow."""

from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from svmcheck.model.arrays import Dense, Mask, Vector
from svmcheck.model.multiclass import MulticlassProblem
from svmcheck.readers.stored import contenders
from svmcheck.tolerances import DEFAULT_TOL

Bounds: TypeAlias = Sequence[tuple[Vector, Vector]]
"""The least and the greatest score of each part, on some rows."""


class Votes(NamedTuple):
    """What a model elects on the training rows, and then on probes.

    Attributes:
        elected: The classes, by the name of the method that gave them.
        scores: A column for each part, if the model shows its functions.
    """

    rows: Dense
    elected: dict[str, NDArray[Any]]
    scores: Dense | None


def possible_winners(problem: MulticlassProblem, bounds: Bounds) -> Mask:
    return contenders([part.sides for part in problem.parts], bounds, len(problem.classes))


def misvoted(problem: MulticlassProblem, elected: NDArray[Any], bounds: Bounds) -> Mask:
    """The rows whose class cannot have won, however ties are broken."""
    named = elected[:, None] == np.arange(len(problem.classes))
    return np.asarray(~(named & possible_winners(problem, bounds)).any(axis=1))


def near(scores: Dense) -> Bounds:
    """What counts as a tie with each column. A flat f still has a sign."""
    tie = DEFAULT_TOL * min(1.0, float(np.abs(scores).max()))
    return [(column - tie, column + tie) for column in scores.T]
