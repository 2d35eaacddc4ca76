"""The two ways in which `solve` declines to answer."""

import math
from typing import Any

from svmcheck.arithmetic.rounding import Interval
from svmcheck.model.arrays import Vector
from svmcheck.model.solution import Solution


class NotSeparableError(ValueError):
    """A hard margin has no solution, because the classes' convex hulls meet. This is proven.

    Attributes:
        weights: One λ ≥ 0 per row, with Σ λφ(x) the same over both classes. With an intercept,
            each class's λ sum to 1. Without one it is their cones that meet, and the larger sum
            is 1.
        point: The common point Σ λx, or None if the classes meet only in feature space.

    >>> from svmcheck import Problem, solve
    >>> try:
    ...     solve(Problem([[0], [1], [2]], [1, -1, 1], C=math.inf))
    ... except NotSeparableError as error:
    ...     print(error.point, error.weights)
    [1.] [0.5 1.  0.5]
    """

    def __init__(self, message: str, point: Vector | None, weights: Vector) -> None:
        super().__init__(message)
        self.point, self.weights = point, weights

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (str(self), self.point, self.weights)


class SolverError(RuntimeError):
    """A solver's answer could not be certified to the promised accuracy.

    Attributes:
        objective_bounds: What was certified: low and high bounds on the optimum.
        solution: The answer that fell short, if there was one.

    >>> from svmcheck import Problem, solve
    >>> try:
    ...     solve(Problem([[0], [1e-200]], [-1, 1], C=math.inf))  # ½‖w‖² = 2e400 is no float
    ... except SolverError as error:
    ...     print(error.objective_bounds.high)
    inf
    """

    def __init__(
        self,
        message: str,
        objective_bounds: tuple[float, float] = (0.0, math.inf),
        solution: Solution | None = None,
    ) -> None:
        super().__init__(message)
        self.objective_bounds, self.solution = Interval(*objective_bounds), solution
