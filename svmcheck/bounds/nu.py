"""The C or ε that a solution of a ν problem amounts to.

It is the multiplier of the second equality, so the KKT conditions are those of that C or ε form.
Whatever is read here is only a proposal: the bounds and the theorems are about the ν problem.
"""

import math

import numpy as np

from svmcheck.arithmetic.form import Form
from svmcheck.arithmetic.kernel_space import float_space
from svmcheck.arithmetic.rounding import Interval, largest, roundoff
from svmcheck.bounds.candidate import Candidate, candidate_of
from svmcheck.bounds.objective import best_levels
from svmcheck.model.arrays import Vector
from svmcheck.model.problem import Problem, changed
from svmcheck.model.solution import Solution, has_coefficients
from svmcheck.tolerances import ABSOLUTE_STOP, BALANCE_TIE, DEFAULT_TOL

EXTREME_C = 2.0**300  # a C whose square, times any data's, is still a float


def implied_problem(
    problem: Problem, solution: Solution, tol: float, stop: float = ABSOLUTE_STOP
) -> Problem:
    """The problem with the C or the ε that a finite solution of its ν form would have."""
    if problem.nu is None or problem.kind == "one_class" or not has_coefficients(solution):
        return problem
    if problem.kind == "classification":
        if solution.alpha is None:
            return implied_by(candidate_of(float_space(Form(problem)), solution))
        return _with_C(problem, _C_of_multipliers(problem, solution.alpha))
    unshifted = _unshifted(problem, solution)
    return _with_tube(unshifted, solution.alpha, _tube(problem, solution, unshifted), tol, stop)


def implied_by_scores(problem: Problem, solution: Solution, tol: float, stop: float) -> Problem:
    """The same for a ν-SVR, with the ε that suits its f. Dust can make α show another."""
    unshifted = _unshifted(problem, solution)
    return _with_tube(unshifted, solution.alpha, _tube_by_mass(unshifted, solution.b), tol, stop)


def _with_tube(
    unshifted: Candidate, alpha: Vector | None, tube: Interval, tol: float, stop: float
) -> Problem:
    problem = unshifted.form.problem
    short = alpha is not None and np.abs(alpha).sum() < (1 - tol) * problem.C * _mass(problem)
    # The equality lapses where the tube has closed, or where rounding may hide that it has.
    closed = short and tube.low <= stop + _noise(unshifted)
    return changed(problem, epsilon=0.0 if closed else tube.high)


def implied_by(function: Candidate) -> Problem:
    """The same for a function without multipliers, whatever C or ε its form has so far."""
    problem = function.form.problem
    if problem.kind == "classification":
        return _with_C(problem, _C_of_function(function))
    return changed(problem, epsilon=_tube_by_mass(function, 0.0).high)


def implied_epsilon(problem: Problem, solution: Solution) -> float:
    """Half the distance between the edges of the solution's tube.

    If a row then misses by more than a solver's stop allows, and under another ε none does, it is
    the ε with the least miss: a guess must not be what fails a model.
    """
    unshifted = _unshifted(problem, solution)
    epsilon = _tube(problem, solution, unshifted).high
    if solution.alpha is None or solution.b is None:
        return epsilon
    rows = np.flatnonzero(problem.sample_weight)
    residuals = problem.y[rows] - unshifted.scores.values[rows] - solution.b
    filled = _filled(solution.alpha[rows] / problem.sample_weight[rows])
    edges = [_edge_by_rows(side * residuals, filled[side]) for side in (1, -1)]
    least, most = max(edge.low for edge in edges), min(edge.high for edge in edges)
    best = max(least / 2 + most / 2, 0.0)
    miss, least_miss = (max(least - each, each - most) for each in (epsilon, best))
    return best if least_miss <= ABSOLUTE_STOP < miss and best < math.inf else epsilon


def _mass(problem: Problem) -> float:
    """Σα/C."""
    return (problem.nu or 0.0) * float(problem.sample_weight.sum())


def _tube(problem: Problem, solution: Solution, unshifted: Candidate) -> Interval:
    """The ε that suit a solution. With no row on an edge, they fill a gap.

    C may be unknown, so the largest multiplier stands for it. If that row is in fact free, only
    the high end is right.
    """
    if solution.alpha is None:
        return _tube_by_mass(unshifted, solution.b)
    rows = np.flatnonzero(problem.sample_weight)
    residuals = problem.y[rows] - unshifted.scores.values[rows]
    weights = problem.sample_weight[rows]
    filled = _filled(solution.alpha[rows] / weights)
    edges = [_edge_by_rows(side * residuals, filled[side]) for side in (1, -1)]
    spread = float(np.median(np.abs(residuals - np.median(residuals))))
    # Far from the origin, the rounding of α shifts all scores alike, and b then tells nothing.
    unit = max(_half_widths(edges, None)[0].high, spread)
    b = solution.b if unshifted.blur[1] + unshifted.scores.drift <= DEFAULT_TOL * unit else None
    tube, miss = _half_widths(edges, b)
    if miss <= DEFAULT_TOL * max(tube.high, spread) + _noise(unshifted):
        return tube
    edges = [
        _edge_by_mass(side * residuals, weights, float(filled[side] @ weights), BALANCE_TIE)
        for side in (1, -1)
    ]
    return _half_widths(edges, b)[0]


def _tube_by_mass(function: Candidate, b: float | None) -> Interval:
    """The ε that leave half of ν outside each edge, once b is added to the function."""
    problem, tie = function.form.problem, function.form.tie
    rows = np.flatnonzero(problem.sample_weight)
    residuals, weights = problem.y[rows] - function.scores.values[rows], problem.sample_weight[rows]
    edges = [_edge_by_mass(side * residuals, weights, _mass(problem) / 2, tie) for side in (1, -1)]
    return _half_widths(edges, b)[0]


def _filled(c: Vector) -> dict[int, Vector]:
    """On each side of the tube, each row's share of the largest multiplier."""
    return {side: np.maximum(side * c, 0) / (np.abs(c).max() or 1.0) for side in (1, -1)}


def _unshifted(problem: Problem, solution: Solution) -> Candidate:
    form = Form(problem)
    alpha = None if solution.alpha is None else form.lifted(solution.alpha)
    return candidate_of(float_space(form), Solution(alpha, solution.w, 0.0))


def _noise(candidate: Candidate) -> float:
    return largest(candidate.error + candidate.blur[0])


def _edge_by_rows(residuals: Vector, filled: Vector) -> Interval:
    """No row with room for more α lies beyond the edge, and none with any α lies inside it."""
    low = np.max(residuals[filled < 1 - BALANCE_TIE], initial=-math.inf)
    return Interval(float(low), float(np.min(residuals[filled > 0], initial=math.inf)))


def _edge_by_mass(residuals: Vector, weights: Vector, mass: float, tie: float) -> Interval:
    """The levels that have this much weight above them, or on them. Dust hardly moves these."""
    low, high = best_levels(residuals, weights, mass, tie)
    return Interval(max(float(low), float(residuals.min())), float(high) if mass else math.inf)


def _half_widths(edges: list[Interval], b: float | None) -> tuple[Interval, float]:
    """The ε with ε + b on the upper edge and ε − b on the lower, and how far the best misses."""
    above, below = edges
    low, high = above.low / 2 + below.low / 2, above.high / 2 + below.high / 2
    if low > high:
        low = high = low / 2 + high / 2
    miss = max(above.low - above.high, below.low - below.high) / 2
    if b is not None:  # it chooses among these, but a wrong b must not bend the tube
        least, most = max(above.low - b, below.low + b), min(above.high - b, below.high + b)
        miss = (least - most) / 2
        low, high = (min(max(end, low), high) for end in (min(least, most), most))
    ends = low, high if high < math.inf else low
    return Interval(*(end if 0 < end < math.inf else 0.0 for end in ends)), miss


def _with_C(problem: Problem, C: float) -> Problem:
    return changed(problem, C=C) if 1 / EXTREME_C < C < EXTREME_C else problem


def _C_of_multipliers(problem: Problem, alpha: Vector) -> float:
    weights = problem.sample_weight
    C = float(np.abs(alpha).sum()) / _mass(problem)
    cap = largest(alpha[weights > 0] / weights[weights > 0])
    return cap if abs(cap - C) <= BALANCE_TIE * C else C  # bounded rows show C more exactly


def _C_of_function(function: Candidate) -> float:
    """At an optimum ‖w‖² = Σαᵢ(1 − ξᵢ) = Σα − ΣCᵢξᵢ.

    As C grows the two sums cancel. Where only rounding is left, any C from there on will do.
    """
    weights, mass = function.form.weights, _mass(function.form.problem)
    doubt = function.error + function.scores.drift + function.blur[0] + function.blur[1]
    with_slack = weights * (function.shortfall > doubt)
    unspent = float(mass - with_slack @ function.shortfall)
    rounding = float(with_slack @ doubt + roundoff(len(weights)) * mass)
    return function.scores.nominal_norm2 / (rounding if abs(unspent) < rounding else unspent)
