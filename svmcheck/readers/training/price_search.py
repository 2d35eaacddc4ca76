"""The C for which a model without multipliers comes nearest to being optimal."""

import math
from collections.abc import Callable, Iterator
from functools import cache
from itertools import islice

import numpy as np

from svmcheck.arithmetic.form import Form
from svmcheck.arithmetic.kernel_space import float_space
from svmcheck.bounds.candidate import candidate_of
from svmcheck.model.problem import changed
from svmcheck.readers.reading import DEFAULT_C, Reading
from svmcheck.readers.tolerances import CLOSE_PRICE, PRICE_RESOLUTION
from svmcheck.tolerances import DEFAULT_TOL

_DECADES = (-7.0, 7.0)
_FUNCTIONS = 3  # of a multiclass model; each costs some twenty solves


def best_price(readings: Callable[[], Iterator[Reading]]) -> float:
    """Among values that fit about equally well, the default or the roundest."""
    from scipy.optimize import brentq, minimize_scalar

    parts = list(islice(readings(), _FUNCTIONS))

    @cache
    def compared(decade: float) -> tuple[float, float]:
        with np.errstate(all="ignore"):
            misses, growths = zip(*(_compared(part, 10**decade) for part in parts), strict=True)
        return max(misses), sum(growths)

    def miss(decade: float) -> float:
        return compared(decade)[0]

    if miss(0.0) <= CLOSE_PRICE**2 or miss(0.0) == math.inf:
        return DEFAULT_C
    # ‖w*‖ grows with C, which brackets the answer even where the miss is flat.
    step = -1.0 if compared(0.0)[1] > 0 else 1.0
    near = 0.0
    while _DECADES[0] < near + step < _DECADES[1] and compared(near + step)[1] * step < 0:
        near += step
    if compared(near)[1] * compared(near + step)[1] < 0:
        near = float(brentq(lambda d: compared(d)[1], near, near + step, xtol=PRICE_RESOLUTION))
    if miss(near) > CLOSE_PRICE:
        options = {"xatol": 10 * PRICE_RESOLUTION}
        found = minimize_scalar(
            miss, bounds=(near - 1, near + 1), method="bounded", options=options
        )  # type: ignore[call-overload]
        near = min(near, float(found.x), 0.0, key=miss)
    good = miss(near) + CLOSE_PRICE
    rounder = [DEFAULT_C, *(float(f"{10**near:.{digits}g}") for digits in (1, 2))]
    return next((C for C in rounder if miss(math.log10(C)) <= good), 10**near)


def _compared(reading: Reading, C: float) -> tuple[float, float]:
    """The model's miss at this C in units of the tolerance, and by how much ‖w*‖ exceeds ‖w‖."""
    from svmcheck.solvers.floats import float_optimum

    space = float_space(Form(changed(reading.problem, C=C)))
    best, w = float_optimum(space), np.asarray(reading.solution.w)
    if best is None or best.f.w is None or not np.isfinite(w @ w + (reading.solution.b or 0.0)):
        return math.inf, 0.0
    own = candidate_of(space, reading.solution)
    excess = own.objective() / best.objective() - 1 if best.objective() else math.inf
    distance = np.linalg.norm(w - best.f.w) / np.linalg.norm(best.f.w)
    miss = float(np.fmax(excess / DEFAULT_TOL, distance / math.sqrt(DEFAULT_TOL)))
    sizes = best.objective.regulariser(), own.objective.regulariser()
    return miss, (sizes[0] - sizes[1]) / (max(sizes) or 1.0)
