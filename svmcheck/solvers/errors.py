"""The two ways in which `solve` declines to answer."""

import math
from typing import Any

from svmcheck.arithmetic.rounding import Interval
from svmcheck.model.arrays import Vector
from svmcheck.model.solution import Solution


class NotSeparableError(ValueError):
    """A hard margin has no solution, because the classes' convex hulls meet. Use a finite C.

    It is a `ValueError`. The overlap is proven in exact arithmetic.

    Attributes:
        weights: One λ ≥ 0 per row, with Σ λφ(x) the same over both classes. The rows with λ > 0 are
            enough to make the data inseparable. With an intercept, each class's λ sum to 1. Without
            one it is their cones that meet, and the larger sum is 1.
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
    """`solve` found no answer that it could prove to be as accurate as it promises.

    It is a `RuntimeError`. Standardising the features, lowering C or raising nu mostly helps.
    With ``method="auto"`` it is known to happen on:

    - a large linear problem with √C·|x| near 1e12 for some entry x, or near 1e8 in ν-SVR;
    - a linear problem of over 5,000 wide rows, at a very large C or with over 128 unscaled columns;
    - a regression with epsilon = 0 whose targets are an exact function of many rows;
    - a kernel problem whose Σα is so great that rounding its scores costs more than 1e-9, as with
      an RBF regression of over 40,000 rows at C = 10, or a cubic kernel on 9,000;
    - a kernel matrix that is positive semi-definite only up to rounding, at a very large C;
    - a large one-class or ν-SVC kernel problem whose optimum is 0;
    - ν-SVC with a smooth kernel on a few hundred rows or more, and a nu well below the overlap of
      the classes. Its margin is tiny but not 0, which amounts to a C of 1e12 or more.

    A fit made by `command` raises it too, when its program gives no solution.

    Attributes:
        objective_bounds: The ``low`` and ``high`` bounds on the optimal value that were proven.
        solution: The `Solution` that fell short, or None.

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
