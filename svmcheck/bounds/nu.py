"""The ν forms. Each is a C or ε form with one more equality, Σα = ν·ΣCᵢ.

The equality's multiplier is the margin, or the tube's half-width, so the solution itself says
which C or ε is meant. The usual checks then apply, and the equality is checked beside them.
"""

import math
from typing import NamedTuple

import numpy as np

from svmcheck.arithmetic.form import Form
from svmcheck.arithmetic.kernel_space import float_space
from svmcheck.arithmetic.rounding import Interval, largest, roundoff
from svmcheck.bounds.candidate import Candidate, candidate_of
from svmcheck.model.arrays import Vector
from svmcheck.model.problem import Problem, changed
from svmcheck.model.solution import Solution
from svmcheck.tolerances import ABSOLUTE_STOP, BALANCE_TIE, DEFAULT_TOL


class Shares(NamedTuple):
    """Parts of ΣCᵢ. At an optimum, errors ≤ multipliers = ν ≤ support."""

    errors: float
    multipliers: float
    support: float


def shares_of(candidate: Candidate, alpha: Vector, tol: float) -> Shares:
    form = candidate.form
    whole = form.problem.C * float(form.problem.sample_weight.sum())
    errors = candidate.shortfall > max(
        tol * candidate.unit, 0 if form.classifies else ABSOLUTE_STOP
    )
    parts = form.cost[errors].sum(), np.abs(form.folded(alpha)).sum(), form.cost[alpha > 0].sum()
    return Shares(*(float(part) / whole for part in parts))


def implied_problem(problem: Problem, solution: Solution, tol: float) -> Problem:
    """The problem with the C or the ε that a finite solution of its ν form would have."""
    if problem.nu is None or problem.kind == "one_class":
        return problem
    mass = _mass(problem)
    if problem.kind == "classification":
        C = _implied_price(problem, solution, mass)
        return changed(problem, C=C) if np.finfo(float).tiny ** 0.5 < C < math.inf else problem
    tube, alpha = _tube(problem, solution), solution.alpha
    short = alpha is not None and np.abs(alpha).sum() < (1 - tol) * problem.C * mass
    # The equality lapses where the tube has closed.
    return changed(problem, epsilon=0.0 if short and tube.low <= ABSOLUTE_STOP else tube.high)


def narrower_problem(problem: Problem, solution: Solution) -> Problem | None:
    """A second reading of a lone w, where ν nearly ties and so leaves ε a gap to lie in.

    The row at the gap's low end may hold a tiny multiplier, which matters if that row is long.
    """
    if problem.nu is None or problem.kind != "regression" or solution.alpha is not None:
        return None
    tube = _tube(problem, solution)
    return changed(problem, epsilon=tube.low) if tube.low < tube.high else None


def implied_is_blurred(problem: Problem, solution: Solution, tol: float) -> bool:
    """Whether rounding leaves the C that a lone w implies, or the objective at its ε, in doubt by
    more than tol. `problem` is the implied one."""
    if problem.kind == "one_class" or solution.alpha is not None or solution.w is None:
        return False
    if problem.kind == "classification":
        _, unspent, rounding = _balance(problem, solution)
        return rounding > tol * abs(unspent)
    candidate = candidate_of(float_space(Form(problem)), solution)
    slope = problem.C * _mass(problem)  # −dP/dε = Σα
    return slope * largest(candidate.error + candidate.blur[0]) > tol * candidate.objective()


def implied_epsilon(problem: Problem, solution: Solution) -> float:
    """Half the distance between the edges of the solution's tube."""
    return _tube(problem, solution).high


def _mass(problem: Problem) -> float:
    """Σα/C."""
    return (problem.nu or 0.0) * float(problem.sample_weight.sum())


def _tube(problem: Problem, solution: Solution) -> Interval:
    """The ε that suit a solution. With no row on an edge, they fill a gap.

    C may be unknown, so the largest multiplier stands for it. If that row is in fact free, only
    the high end is right.
    """
    form, rows = Form(problem), np.flatnonzero(problem.sample_weight)
    alpha = None if solution.alpha is None else form.lifted(solution.alpha)
    unshifted = candidate_of(float_space(form), Solution(alpha, solution.w, 0.0))
    residuals = problem.y[rows] - unshifted.scores.values[rows]
    weights = problem.sample_weight[rows]
    if solution.alpha is None:
        mass = _mass(problem) / 2
        edges = [_edge_by_mass(side * residuals, weights, mass, form.tie) for side in (1, -1)]
        return _half_widths(edges, solution.b)[0]

    c = solution.alpha[rows] / weights
    filled = {side: np.maximum(side * c, 0) / (np.abs(c).max() or 1.0) for side in (1, -1)}
    edges = [_edge_by_rows(side * residuals, filled[side]) for side in (1, -1)]
    spread = float(np.median(np.abs(residuals - np.median(residuals))))
    # Far from the origin, the rounding of α shifts all scores alike, and b then tells nothing.
    unit = max(_half_widths(edges, None)[0].high, spread)
    b = solution.b if unshifted.blur[1] + unshifted.scores.drift <= DEFAULT_TOL * unit else None
    tube, miss = _half_widths(edges, b)
    if miss <= DEFAULT_TOL * max(tube.high, spread) + largest(unshifted.error + unshifted.blur[0]):
        return tube
    edges = [
        _edge_by_mass(side * residuals, weights, float(filled[side] @ weights), BALANCE_TIE)
        for side in (1, -1)
    ]
    return _half_widths(edges, b)[0]


def _edge_by_rows(residuals: Vector, filled: Vector) -> Interval:
    """No row with room for more α lies beyond the edge, and none with any α lies inside it."""
    low = np.max(residuals[filled < 1 - BALANCE_TIE], initial=-math.inf)
    return Interval(float(low), float(np.min(residuals[filled > 0], initial=math.inf)))


def _edge_by_mass(residuals: Vector, weights: Vector, mass: float, tie: float) -> Interval:
    """The levels that have this much weight above them, or on them. Dust hardly moves these."""
    order = np.argsort(-residuals)
    levels, passed = np.append(np.inf, residuals[order]), np.append(0, np.cumsum(weights[order]))
    high = np.searchsorted(passed, mass * (1 - tie))
    low = np.searchsorted(passed, mass * (1 + tie), side="right")
    return Interval(*(float(levels[min(int(k), len(order))]) for k in (low, high)))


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


def _implied_price(problem: Problem, solution: Solution, mass: float) -> float:
    """Without α: at an optimum ‖w‖² = Σαᵢ(1 − ξᵢ) = Σα − ΣCᵢξᵢ.

    As C grows the two sums cancel. Where only rounding is left, any C from there on will do.
    """
    weights = problem.sample_weight
    if solution.alpha is not None:
        C = float(np.abs(solution.alpha).sum()) / mass
        cap = largest(solution.alpha[weights > 0] / weights[weights > 0])
        return cap if abs(cap - C) <= BALANCE_TIE * C else C  # bounded rows show C more exactly
    norm2, unspent, rounding = _balance(problem, solution)
    return norm2 / (rounding if abs(unspent) < rounding else unspent)


def _balance(problem: Problem, solution: Solution) -> tuple[float, float, float]:
    """‖w‖², (Σα − ΣCᵢξᵢ)/C, and the rounding of the latter."""
    weights, mass = problem.sample_weight, _mass(problem)
    candidate = candidate_of(float_space(Form(problem)), solution)
    doubt = candidate.error + candidate.scores.drift + candidate.blur[0] + candidate.blur[1]
    with_slack = weights * (candidate.shortfall > doubt)
    unspent = mass - with_slack @ candidate.shortfall
    rounding = with_slack @ doubt + roundoff(len(weights)) * mass
    return candidate.scores.nominal_norm2, float(unspent), float(rounding)
