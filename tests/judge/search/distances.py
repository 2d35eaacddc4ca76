"""How far a solution is from an optimum, in exact arithmetic and in a user's terms.

None of this is the product's rule. There are four distances, and FAR is the same for each:

    scores        The deviation of f − f* over the rows, as a share of that of f*. It ignores b, so
                  it measures the ranking, however flat f* is. At 1, a constant is as near as f.
                  A classifier's support vectors also count alone, lest a far row outweigh them.
    predictions   How sure every optimum is of a row that f gives the other sign: in margins, or
                  beside the largest |f*| if that is less. In regression, how far the mean
                  prediction is from an optimal one, on the scale of `scores`.
    direction     ‖w − w*‖/‖w*‖, which is what new rows see. At ½, w may be turned by 30°.
    objective     The relative excess, once b and each margin are forgiven NUDGE units.

The rule is one of backward error, so a distant solution may rightly pass: where a nudge of the
margin targets carries the exact optimum to it, no solver that stops at a tolerance could be asked
for more. So a solution is wrong only if it is also far from the optimum of the nearest nudged
problem. That excuse has to be shown, by solving that problem exactly. The nudge is kept below a
fifth of the range of f*, since a larger one could excuse any ranking.
"""

import math
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from tests.judge.search.problems import retargeted
from tests.oracle import coefficients, fractions

FAR = 0.5

NUDGE = Fraction(2, 100)
"""Twice the default tol: once for the margins of f, and once for its distance from f′."""

TIE = Fraction(1, 10**12)
"""Totals of C that agree to this differ by the rounding of the weights."""

ROUNDING = Fraction(1, 10**9)
"""The share of a number below which a user who works in float64 expects nothing."""


class Distances(NamedTuple):
    scores: float
    predictions: float
    direction: float
    objective: float


def distances(truth, solution):
    """From the optimum. The solution has a b."""
    program, rows = truth.program, truth.problem.sample_weight > 0
    (g, norm2), b, unit = _function(truth, solution), Fraction(solution.b), _unit(truth)
    f, best, (low, high) = (g + b)[rows], truth.g[rows], truth.intercepts(TIE)
    regresses, constant = truth.problem.kind == "regression", _is_constant(truth)

    # A regression predicts rows, and does not rank them. Nor does a constant.
    variance = max(_variance(best), (unit if regresses or constant else _noise(truth)) ** 2)
    scores = _ratio(_variance(f - best), variance)
    if truth.problem.classes and truth.problem.intercept == "free" and not constant:
        near = truth.coef[rows] != 0
        spread = max(_variance(best[near]), _noise(truth) ** 2)
        scores = max(scores, _ratio(_variance((f - best)[near]), spread))

    if regresses:
        level = (f - best).mean()
        predictions = math.sqrt(_ratio(max(low - level, level - high, 0) ** 2, variance))
    else:
        surest = max(np.abs(best + low).max(), np.abs(best + high).max(), _noise(truth))
        wrong_by = max(np.where(f > 0, -(best + high), best + low).max(), 0)
        predictions = _ratio(wrong_by, unit if constant else min(unit, surest))

    size = abs(truth.objective) if constant else truth.coef @ truth.g
    direction = _ratio(max(truth.squared_distance(solution), 0), size)

    nudge = NUDGE * unit
    slack = np.maximum(program.shortfall(g + b) - nudge, 0)
    kindest = b - (nudge if program.total else np.clip(b, -nudge, nudge))
    excess = max(program.primal(norm2, kindest, slack) - truth.objective, 0)
    objective = _ratio(excess, abs(truth.objective))
    return Distances(math.sqrt(scores), predictions, math.sqrt(direction), objective)


def unexcused(truth, solution):
    """The distances from the optimum, or from that of the nearest nudged problem if that is nearer.

    A nudge moves the target of each row that nearly meets its condition, until it does. That costs
    a solve, so it is tried only from half of FAR on.
    """
    program, own = truth.program, distances(truth, solution)
    if max(own) < FAR / 2:
        return own
    nudge = NUDGE * _unit(truth)
    if not _is_constant(truth):
        nudge = min(nudge, np.ptp(truth.g[truth.problem.sample_weight > 0]) / 5)
    miss = -program.shortfall(_function(truth, solution)[0] + Fraction(solution.b))
    if program.squared:  # α = 2C·slack
        coef = truth.coef if solution.alpha is None else coefficients(truth.problem, solution.alpha)
        alpha = np.maximum(coef[program.rows] * program.y, 0)
        miss = miss + alpha / np.where(program.active, 2 * program.cost, 1)
    nudged = retargeted(truth, np.where(np.abs(miss) <= nudge, miss, 0))
    return own if nudged is None else min(own, distances(nudged, solution), key=max)


def _function(truth, solution):
    """The scores without b, and ‖w‖²."""
    if solution.w is not None:
        w = fractions(solution.w)
        return fractions(truth.problem.X) @ w, w @ w
    coef = coefficients(truth.problem, solution.alpha)
    g = truth.program.K @ coef
    return g, coef @ g


def _unit(truth):
    """The margin; a typical error of the regression; or the range of a one-class f*."""
    problem, rows = truth.problem, truth.problem.sample_weight > 0
    if problem.kind == "classification":
        return 1
    if problem.kind == "one_class":
        return max(np.ptp(truth.g[rows]), _noise(truth))
    t = fractions(problem.y)[rows]
    error = np.median(np.abs(t - truth.g[rows] - truth.b))
    spread = np.median(np.abs(t - np.median(t)))
    return max(Fraction(problem.epsilon), error, spread / 1000, ROUNDING * np.abs(t).max())


def _noise(truth):
    """The size below which differences of f* are not meant."""
    rows = truth.problem.sample_weight > 0
    if truth.problem.kind == "one_class":  # its f is a small difference of large terms
        return ROUNDING * truth.program.total * truth.program.K.diagonal()[rows].max()
    return ROUNDING * np.abs(truth.g[rows] + truth.b).max()


def _is_constant(truth):
    """Whether f* is level, and w* too small to show in the objective."""
    level = np.ptp(truth.g[truth.problem.sample_weight > 0]) <= NUDGE * _unit(truth)
    return level and truth.coef @ truth.g <= 10 * ROUNDING * abs(truth.objective)


def _variance(values):
    return ((values - values.mean()) ** 2).mean()


def _ratio(top, bottom):
    return float(min(top / bottom, 10**100)) if bottom else math.inf if top else 0.0
