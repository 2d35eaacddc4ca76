"""The points at which a function of one or two features is evaluated, to be drawn."""

from collections.abc import Sequence

import numpy as np

from svmcheck.model.arrays import Dense, Vector

_TICKS = {1: 161, 2: 61}
_BORDER = 0.08

FAR = 1e300
"""Whatever is drawn is cut off here, since a wider range overflows."""

LEAST_WINDOW = 1e-12
"""The least half-width of an axis, relative to its position. Its ticks then still differ."""


def grid_over(X: Dense) -> tuple[Vector, ...]:
    """Even ticks along each feature, a little past the rows. Empty for three features or more."""
    if X.shape[1] not in _TICKS:
        return ()
    return tuple(np.linspace(*_window(column), _TICKS[X.shape[1]]) for column in X.T)


def nodes(grid: Sequence[Vector]) -> Dense:
    """Every point of a grid as a row. The first feature runs fastest."""
    return np.column_stack([ticks.ravel() for ticks in np.meshgrid(*grid)])


def _window(column: Vector) -> tuple[float, float]:
    low, high = (float(np.clip(end, -FAR, FAR)) for end in (column.min(), column.max()))
    border = abs(high) / 2 or 1.0
    if high > low:
        border = max(_BORDER * (high - low), LEAST_WINDOW * abs(high))
    return low - border, high + border
