"""The two theorems, measured in fractions against the exact optimum.

Each distance comes with what its theorem allows. A pass is wrong if one is above that.
"""

import math
import re
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from tests.oracle import coefficients, fractions

RESOLUTION = Fraction(1, 2**30)
VANISHING = Fraction(1, 2**70)
AT_BOUND = Fraction(1, 2**21)


class Miss(NamedTuple):
    on_rows: Fraction
    """δ, or the largest distance of a score from the optimum's."""
    allowed: Fraction
    turn: Fraction
    """The distance of w from w′, or from the optimum's."""
    allowed_turn: Fraction

    @property
    def shares(self):
        return _share(self.on_rows, self.allowed), _share(self.turn, self.allowed_turn)


def miss_of(truth, solution, decision, scores=None):
    """By the theorem that the decision names. Where that says that something exists, α′ or one of
    many margins ρ, the decision only suggests which."""
    if decision.theorem == "backward":
        return backward(truth, solution, decision)
    optima = decision.forward.optima
    if truth.program.normalises and optima is not None:
        rho = Fraction(optima.rho) / Fraction(decision.form.problem.C) / truth.rho
        low, high = truth.margins(_tie(truth))
        truth = truth.divided(min(max(rho, low), high) or 1)
    return forward(truth, solution, decision.tol, scores)


def stated(summary):
    """The distance that the sentence of a pass claims for each score, and the share for w."""
    score = re.search(r"training score is within (\S+) of", summary)[1]
    turn = re.search(r"w is within (\S+)%", summary)
    return Fraction(score.replace(",", "")), Fraction(turn[1]) / 100 if turn else None


def forward(truth, solution, tol, scores=None):
    """The best of the ways to pass: f* varies, is constant, or is 0. `scores` stand in for f."""
    program, rows, tol = truth.program, truth.problem.sample_weight > 0, Fraction(tol)
    (g, norm2), best = _function(truth, solution), truth.g[rows]
    f = (g + Fraction(solution.b) if scores is None else fractions(scores))[rows]
    root, radius = _root(tol), _radius(truth)
    length, turn = _root(truth.coef @ truth.g), _root(truth.squared_distance(solution))
    terms = (program.total + program.mass / truth.rho) * radius
    ways = []
    if program.normalises and length <= VANISHING * terms:
        ways.append(Miss(np.abs(f).max(), tol, _root(norm2) * radius, tol))
    if program.total and length <= VANISHING * terms:
        limit = terms / 2**49
        ways.append(Miss(np.abs(f).max(), limit * radius, _root(norm2), limit))
    if program.normalises and not truth.margins(_tie(truth))[1]:
        return ways[0]

    (low, high), apart = truth.intercepts(_tie(truth)), f - best
    units = np.maximum(np.abs(f), 1) if truth.problem.classes else 1 + 0 * f
    pairs = (apart[:, None] - apart) / (units[:, None] + units)
    on_rows = max(pairs.max(), ((apart - high) / units).max(), ((low - apart) / units).max())
    b = min(max((apart.max() + apart.min()) / 2, low), high)
    deviation = _root(((best - best.mean()) ** 2).mean())
    margin = deviation if program.total else _margin(truth, best + b, truth.epsilon(_tie(truth)))
    unit, yardstick = min(margin, deviation), abs(b) if program.total else margin
    ways.append(Miss(on_rows, root * unit, turn, root * length))
    if deviation <= RESOLUTION * yardstick:
        length = max(length, _root(2 * truth.objective), yardstick / radius if radius else 0)
        ways.append(Miss(on_rows, tol * yardstick, turn, root * length))
    return min(ways, key=lambda way: max(way.shares))


def backward(truth, solution, decision):
    """ν-SVC has the C that the decision states, and ν-SVR its ε."""
    program, problem, tol = truth.program, decision.form.problem, Fraction(decision.tol)
    rows, epsilon = truth.problem.sample_weight > 0, Fraction(problem.epsilon or 0)
    scale = Fraction(problem.C) if program.normalises else 1
    alpha, cost = _nearby(program, decision, scale * program.mass), scale * program.cost
    bounded = program.active & (not (program.hard or program.squared))
    assert (alpha >= 0).all()
    assert (alpha <= cost * (1 + AT_BOUND))[bounded | ~program.active].all()

    (g, norm2), coef = _function(truth, solution), program.coef(alpha)
    f = g + Fraction(solution.b)
    apart = (f - program.K @ coef - program.bias * coef.sum())[rows]
    moved = np.ptp(apart) / 2 if problem.intercept == "free" else np.abs(apart).max()
    excess = program.shortfall(f)
    if program.mass:
        excess = excess + (1 if program.normalises else -epsilon)
    if program.squared:
        excess = excess - alpha / np.where(program.active, 2 * cost, 1)
    has_room = program.active & ~(bounded & (alpha >= cost * (1 - AT_BOUND)))
    delta = max(moved, *excess[has_room], *-excess[alpha > 0])

    unit = np.ptp(truth.g[rows])
    if program.normalises:  # the flattest optimum
        rho = truth.margins()[1]
        unit = unit / rho if 0 < rho < math.inf else 0
    if not program.total:
        unit = min(unit, _margin(truth, f[rows], epsilon))
    turn = _root(program.squared_distance(solution, coef))
    return Miss(delta, tol * unit, turn, _root(tol * norm2))


def _nearby(program, decision, mass):
    """α′. What rounding leaves of each equality goes to its largest term."""
    alpha = fractions(decision.candidate.alpha) + fractions(decision.backward.change)
    equalities = [(program.active, program.total)] * (program.problem.intercept == "free")
    if decision.backward.with_nu:
        equalities = [(program.y == sign, sign * mass / 2) for sign in (1, -1)]
    for rows, total in equalities:
        k = np.argmax(alpha * rows)
        alpha[k] -= program.y[k] * (alpha[rows] @ program.y[rows] - total)
    if mass and not decision.backward.with_nu:
        assert decision.form.problem.epsilon == 0
        assert alpha.sum() <= mass
    return alpha


def _function(truth, solution):
    """The scores without b, and ‖w‖²."""
    if solution.w is not None:
        w = fractions(solution.w)
        return fractions(truth.problem.X) @ w, w @ w
    coef = coefficients(truth.problem, solution.alpha)
    g = truth.program.K @ coef
    return g, coef @ g


def _margin(truth, f, epsilon):
    if truth.problem.classes:
        return 1
    t = fractions(truth.problem.y)[truth.problem.sample_weight > 0]
    margin, deviations = max(epsilon, np.median(np.abs(t - f))), np.abs(t - np.median(t))
    scale = np.median(deviations[deviations > 0]) if deviations.any() else abs(t[0]) or Fraction(1)
    return scale / 100 if margin <= scale / 10**4 else margin


def _radius(truth):
    """The longest row, from the centre if b can take up a translation."""
    problem, rows = truth.problem, truth.problem.sample_weight > 0
    K = truth.program.K[np.ix_(rows, rows)]
    centred = problem.kernel.name == "linear" and problem.intercept == "free"
    centred = centred and not truth.program.total
    return _root((K.diagonal() + (K.mean() - 2 * K.mean(axis=0)) * centred).max())


def _tie(truth):
    cost = truth.program.cost[truth.program.active]
    return min(Fraction(1, 2**22), cost.min() / cost.sum() / 50) + Fraction(len(cost), 2**50)


def _root(value):
    """Rounded down, in the 30th digit. A rounded kernel can make a square negative."""
    top, bottom = Fraction(max(value, 0)).as_integer_ratio()
    return Fraction(math.isqrt(top * bottom * 10**60), bottom * 10**30)


def _share(distance, allowed):
    return float(min(distance / allowed, 10**100)) if allowed else math.inf if distance else 0.0
