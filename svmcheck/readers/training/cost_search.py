"""The costs for which a model without multipliers is nearest to optimal.

`best_cost` infers an unrecorded C: the one that the model shows if that fits, and otherwise one
from the size of w. `best_factors` minimises the excess of the
model's objective, over one cost for each group of rows.
"""

import math
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import islice

import numpy as np

from svmcheck.arithmetic.form import Form
from svmcheck.arithmetic.kernel_space import float_space
from svmcheck.arithmetic.rounding import largest
from svmcheck.bounds.candidate import Candidate, candidate_of
from svmcheck.judge.samples import units
from svmcheck.model.arrays import Dense, Mask, Vector
from svmcheck.model.problem import Problem, changed
from svmcheck.model.solution import Solution
from svmcheck.readers.reading import DEFAULT_C, Reading
from svmcheck.readers.tolerances import (
    CLOSE_COST,
    COST_RESOLUTION,
    EXCESS_RESOLUTION,
    SETTLED_EXCESS,
    SHOWN_COST,
)
from svmcheck.readers.training.shown_cost import Shown, shown_cost
from svmcheck.solvers.path import crossing, size_gap
from svmcheck.tolerances import DEFAULT_TOL

_FUNCTIONS = 3  # of a multiclass model; a loose one costs some twenty solves
_SOLVES = 60  # two costs take about twenty
_STRIDE = 8.0  # a solve stays within this factor of the best costs so far, where planes are exact
_WIDEST = 1e7  # the largest cost or factor that is tried, and 1 over the least


@np.errstate(all="ignore")
def best_cost(readings: Iterator[Reading]) -> float:
    """One C for all the functions. Among those that fit about as well, the default or roundest."""
    parts = list(islice(readings, _FUNCTIONS))

    @cache
    def compared(C: float) -> tuple[float, float]:
        misses, gaps = zip(*(_compared(part, C) for part in parts), strict=True)
        return max(misses), sum(gaps)

    def miss(C: float) -> float:
        return compared(C)[0]

    models = [_model(part, DEFAULT_C) for part in parts]
    shown, doubt = _shown(models)
    C = next((C for C in _rounded(shown) if abs(C / shown - 1) <= doubt + COST_RESOLUTION), shown)
    if miss(C) <= (1 - CLOSE_COST if doubt <= SHOWN_COST else CLOSE_COST):
        return C
    if miss(DEFAULT_C) <= CLOSE_COST or miss(DEFAULT_C) == math.inf:
        return DEFAULT_C
    start = min(DEFAULT_C, C, key=miss)
    low, high = -math.log(_WIDEST), math.log(max(_STRIDE * start, *map(_largest_cost, models)))

    def is_inside(C: float) -> bool:
        """A search that ran to its end found nothing, and would leave class weights no room."""
        return low + COST_RESOLUTION < math.log(C) < high - COST_RESOLUTION

    ends = low, high
    C = math.exp(
        crossing(lambda at: compared(math.exp(at))[1], math.log(start), ends, COST_RESOLUTION)
    )
    if miss(C) > CLOSE_COST:  # the w of a loose fit can have the size of another C's optimum
        found = (_least_excess(part, C if is_inside(C) else start) for part in parts)
        C = min([*filter(is_inside, [C, *found]), start], key=miss)
    enough = miss(C) + (CLOSE_COST if miss(C) > 1 else min(CLOSE_COST, (1 - miss(C)) / 2))
    return next((value for value in _rounded(C)[:-1] if miss(value) <= enough), C)


def _rounded(C: float) -> list[float]:
    """The default, and then C with ever more digits."""
    return [DEFAULT_C, *(float(f"{C:.{digits}g}") for digits in (1, 2, 3))]


def _shown(models: Sequence[Candidate]) -> Shown:
    """That of the function which shows it best."""
    usable = (each for each in map(shown_cost, models) if each and 1 / _WIDEST < each.C < _WIDEST)
    return min(usable, key=lambda each: each.doubt, default=Shown(DEFAULT_C, math.inf))


def _largest_cost(model: Candidate) -> float:
    """Past this C, the regulariser is too small a share of the model's objective to matter."""
    regulariser, loss = _terms(model, [np.ones(len(model.form.problem.y), dtype=bool)])
    return float(np.fmin(model.form.problem.C * regulariser / loss / SETTLED_EXCESS, _WIDEST))


def _model(reading: Reading, C: float) -> Candidate:
    return candidate_of(float_space(Form(changed(reading.problem, C=C))), reading.solution)


def _least_excess(reading: Reading, start: float) -> float:
    factors = best_factors(_model(reading, start), [np.ones(len(reading.problem.y), dtype=bool)])
    return start if factors is None else start * float(factors[0])


def _compared(reading: Reading, C: float) -> tuple[float, float]:
    """The model's miss at this C, below 1 if it would pass, and by how much ‖w*‖ exceeds ‖w‖."""
    from svmcheck.solvers.router import float_optimum

    own, w = _model(reading, C), np.asarray(reading.solution.w)
    finite = np.isfinite(w @ w + (reading.solution.b or 0.0))
    if not finite or (best := float_optimum(own.space, own)) is None or best.f.w is None:
        return math.inf, 0.0
    ours, optimal = (f.scores.values[own.form.taking_part] for f in (own, best))
    apart = ours - optimal - own.form.free * np.median(ours - optimal)
    on_rows = largest(np.abs(apart) / units(own.form, ours)) / np.fmin(best.unit, optimal.std())
    on_w = np.linalg.norm(w - best.f.w) / np.linalg.norm(best.f.w)
    root = math.sqrt(DEFAULT_TOL)
    if not (miss := np.fmax(on_rows, on_w) / root) <= 1:  # its worst row is then mostly noise
        excess = own.objective() / best.objective() - 1 if best.objective() else math.inf
        miss = 1 + np.fmax(excess / DEFAULT_TOL, on_w / root)
    return float(miss), size_gap(best.objective.regulariser(), own.objective.regulariser())


def best_factors(model: Candidate, groups: Sequence[Mask]) -> Vector | None:
    """What to multiply each group's weights by. None if the search cannot be finished.

    With R the regulariser and Lₖ the loss of group k, the model's objective R + Σ CₖLₖ is linear in
    the costs. The optimal objective is the least of such functions, so each solve gives a plane
    above it. A linear program finds the costs at which the planes so far leave the least relative
    excess, and the next solve is made there. This is Kelley's cutting-plane method (1960).
    """
    from svmcheck.solvers.router import float_optimum

    own, planes = _terms(model, groups), []
    best = factors = np.ones(len(groups))
    least = math.inf
    last: Solution | None = None
    for _ in range(_SOLVES):
        space = float_space(Form(with_factors(model.form.problem, groups, factors)))
        start = None if last is None else candidate_of(space, last)
        if (optimum := float_optimum(space, start)) is None:
            return None
        last = Solution(optimum.alpha, optimum.f.w, optimum.f.b)
        planes.append(_terms(optimum, groups) / np.append(1, factors))
        at = np.append(1, factors)
        if (excess := 1 - planes[-1] @ at / (own @ at)) < least:
            least, best = excess, factors
        if least <= SETTLED_EXCESS:
            return best
        if (found := _next(own, np.array(planes), best, least)) is None:
            return None
        factors, hope = found
        # To raise all costs alike gains no more than the share of the objective that none has.
        may_rise = _STRIDE * own[0] > EXCESS_RESOLUTION * least * (own @ np.append(1, best))
        if least - hope <= EXCESS_RESOLUTION * least and not _at_edge(factors, best, may_rise):
            return best
        if not may_rise:
            factors = factors / max(np.exp(np.log(factors / best).mean()), 1.0)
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


def _at_edge(factors: Vector, centre: Vector, may_rise: bool) -> bool:
    """Whether the stride held the program back, so that its bound may not hold further out."""
    steps = np.log(factors / centre)
    return bool(np.isclose(np.abs(steps) if may_rise else -steps, math.log(_STRIDE)).any())
