"""Follow the optimum along a parameter such as C, to where its size is that of a given model.

‖w*‖ never falls as C grows, nor does |b*| as its penalty is relaxed. So each solve rules out one
side, even where the objective is flat.
"""

import math
from collections.abc import Callable

_STRIDE = math.log(10)


def size_gap(optimum: float, model: float) -> float:
    """By how much the size of the optimum exceeds that of the model, relative to the larger."""
    return (optimum - model) / (max(abs(optimum), abs(model)) or 1.0)


def crossing(
    gap: Callable[[float], float], start: float, ends: tuple[float, float], resolution: float
) -> float:
    """Where a non-decreasing gap is 0, or else the end at which it comes nearest.

    All arguments are logarithms of the parameter. Steps from the start bracket the root for Brent's
    method, which asks for some values again, so `gap` should cache them.
    """
    from scipy.optimize import brentq

    near = start
    while gap(near):
        far = max(near - _STRIDE, ends[0]) if gap(near) > 0 else min(near + _STRIDE, ends[1])
        if far == near:
            break
        if gap(near) * gap(far) < 0:
            return float(brentq(gap, near, far, xtol=resolution))
        near = far
    return near
