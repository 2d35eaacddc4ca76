"""The small data sets that the theorems are drawn on. Only their rows are written down."""

import math

import numpy as np

from svmcheck.model.kernel import Kernel
from svmcheck.model.problem import Problem, changed
from svmcheck.theory.oracle import ExactOptimum, Oracle

Points = list[tuple[float, float]]


def _classes(positive: Points, negative: Points, C: float) -> Problem:
    return Problem(positive + negative, [1] * len(positive) + [-1] * len(negative), C)


def _mirrored(quadrant: Points) -> Points:
    return sorted({(a * x, b * v) for x, v in quadrant for a in (1, -1) for b in (1, -1)})


_POSITIVE: Points = [(-0.5, 2), (2, 0.75), (1, 2.25), (2.75, 1.75), (2, 2.5), (3.25, 0.75)]
_NEGATIVE: Points = [
    (-0.25, -0.5),
    (-2.5, -0.25),
    (-1.5, -1),
    (0.75, -1.75),
    (-2.25, -2),
    (-0.75, -2.25),
]

SEPARABLE = _classes(_POSITIVE, _NEGATIVE, math.inf)

OVERLAPPING = _classes([*_POSITIVE, (-1.75, 0)], [*_NEGATIVE, (2.5, -0.75), (1.5, 1.5)], 0.5)

RINGS = changed(
    _classes(
        _mirrored([(2.5, 0), (2.25, 1.25), (1.25, 1.75), (0, 2.25)]),
        _mirrored([(1.25, 0.25), (0.5, 0.875), (0.375, 0.25)]),
        4,
    ),
    kernel=Kernel("poly", degree=2),
)
"""Symmetric in both axes, so the feature x₁x₂ has no weight and the other two show all of f."""

ON_A_LINE = Problem([[0], [1], [2], [3], [6]], [-1, -1, 1, -1, 1], C=1)
"""Its rows lie outside the margin, on it, on the wrong side, inside it, and on it."""

ATOMS = Problem([[0], [1], [3]], [-1, 1, -1], C=1)
MASSES = np.array([1, 3, 2])
"""With `ATOMS`, a distribution small enough for all its samples to be enumerated."""

ORACLE = Oracle()


def solved(scene: Problem, C: float | None = None) -> ExactOptimum:
    """The exact optimum of a scene, at its own C unless another is given."""
    return ORACLE.fit(scene if C is None else changed(scene, C=float(C)))
