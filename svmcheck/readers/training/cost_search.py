"""The costs for which a model without multipliers is nearest to optimal."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import islice

import numpy as np

from svmcheck.arithmetic.form import Form
from svmcheck.arithmetic.kernel_space import float_space
from svmcheck.bounds.candidate import Candidate, candidate_of
from svmcheck.model.arrays import Dense, Mask, Vector
from svmcheck.model.problem import Problem, changed
from svmcheck.readers.reading import DEFAULT_C, Reading
from svmcheck.readers.tolerances import (
    CLOSE_PRICE,
    EXCESS_RESOLUTION,
    PRICE_RESOLUTION,
    SETTLED_EXCESS,
)
from svmcheck.tolerances import DEFAULT_TOL

_DECADES = (-7.0, 7.0)
_FUNCTIONS = 3  # of a multiclass model; each costs some twenty solves

_SOLVES = 60  # two costs take about twenty
_STRIDE = 8.0  # a solve stays within this factor of the best costs so far, where planes are exact
_WIDEST = 1e7  # as in the search for C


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
    from svmcheck.solvers.router import float_optimum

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


def best_factors(model: Candidate, groups: Sequence[Mask]) -> Vector | None:
    """What to multiply each group's weights by. None if the search cannot be finished."""
    from svmcheck.solvers.router import float_optimum

    own, planes = _terms(model, groups), []
    best = factors = np.ones(len(groups))
    least = math.inf
    for _ in range(_SOLVES):
        problem = with_factors(model.form.problem, groups, factors)
        if (optimum := float_optimum(float_space(Form(problem)))) is None:
            return None
        planes.append(_terms(optimum, groups) / np.append(1, factors))
        at = np.append(1, factors)
        if (excess := 1 - planes[-1] @ at / (own @ at)) < least:
            least, best = excess, factors
        if least <= SETTLED_EXCESS:
            return best
        if (found := _next(own, np.array(planes), best, least)) is None:
            return None
        factors, hope = found
        if least - hope <= EXCESS_RESOLUTION * least and not _at_edge(factors, best):
            return best
    return None


def with_factors(problem: Problem, groups: Sequence[Mask], factors: Vector) -> Problem:
    return changed(problem, sample_weight=problem.sample_weight * _by_row(groups, factors))


def _by_row(groups: Sequence[Mask], factors: Vector) -> Vector:
    return np.asarray(np.select(list(groups), factors.tolist(), 1.0))


def _terms(candidate: Candidate, groups: Sequence[Mask]) -> Vector:
    """The part of the objective that no factor multiplies, and then that of each group."""
    form = candidate.form
    losses = form.cost * np.maximum(candidate.shortfall, 0) ** (1 + form.squared)
    own = [losses[group[form.origin]].sum() for group in groups]
    rest = losses[~np.any(groups, axis=0)[form.origin]].sum()
    return np.array([candidate.objective.regulariser() + rest, *own])


def _next(own: Vector, planes: Dense, centre: Vector, unit: float) -> tuple[Vector, float] | None:
    """The factors with the least excess over the planes, and that excess.

    A ratio becomes linear once its denominator is scaled to 1 (Charnes and Cooper, 1962). So the
    unknowns are a scale s, s·factors/centre, and the excess.
    """
    from scipy.optimize import linprog

    scale, k = np.append(1, centre), len(centre)
    scale = scale / (own @ scale)
    low, high = (
        np.clip(centre * step, 1 / _WIDEST, _WIDEST) / centre for step in (1 / _STRIDE, _STRIDE)
    )
    box = np.block([[low[:, None], -np.eye(k)], [-high[:, None], np.eye(k)]])
    # The unit is the excess so far, which the solver's absolute tolerances would otherwise swamp.
    gaps = (own - planes) * scale
    A = np.block([[gaps / unit, -np.ones((len(gaps), 1))], [box, np.zeros((2 * k, 1))]])
    if not np.isfinite(A).all():
        return None
    found = linprog(np.eye(k + 2)[-1], A, np.zeros(len(A)), [[*(own * scale), 0]], [1])
    if found.x is None:
        return None
    return centre * found.x[1:-1] / found.x[0], found.x[-1] * unit


def _at_edge(factors: Vector, centre: Vector) -> bool:
    """Whether the stride held the program back, so that its bound may not hold further out."""
    return bool(np.isclose(np.abs(np.log(factors / centre)), math.log(_STRIDE)).any())
