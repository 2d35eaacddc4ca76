"""The costs, one for each group of rows, for which a model without multipliers is nearest optimal.

With R the regulariser and Lₖ the loss of group k, the model's objective R + Σ CₖLₖ is linear in
the costs. The optimal objective is the least of such functions, so each solve gives a plane above
it. A linear program finds the costs at which the planes so far leave the least relative excess,
and the next solve is made there. This is Kelley's cutting-plane method (1960).
"""

import math
from collections.abc import Sequence

import numpy as np

from svmcheck.arithmetic.form import Form
from svmcheck.arithmetic.kernel_space import float_space
from svmcheck.bounds.candidate import Candidate
from svmcheck.model.arrays import Dense, Mask, Vector
from svmcheck.model.problem import Problem, changed
from svmcheck.readers.tolerances import EXCESS_RESOLUTION, SETTLED_EXCESS

_SOLVES = 60  # two costs take about twenty
_STRIDE = 8.0  # a solve stays within this factor of the best costs so far, where planes are exact
_WIDEST = 1e7  # as in the search for C


def best_factors(model: Candidate, groups: Sequence[Mask]) -> Vector | None:
    """What to multiply each group's weights by. None if the search cannot be finished."""
    from svmcheck.solvers.floats import float_optimum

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
