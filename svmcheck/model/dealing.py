"""Deal the multipliers of support vectors out to the training rows that they are copies of.

Among equal rows of one class the largest α goes to the largest weight, which respects the box if
any assignment does. Where a row has both labels, the sign of a coefficient says which is meant.
Without signs, the assignment with the best dual value is taken: if any meets the KKT conditions,
that one does.
"""

import itertools
import math
from collections.abc import Iterator
from typing import TypeAlias

import numpy as np

from svmcheck.limits import ASSIGNMENTS
from svmcheck.model.arrays import Dense, Rows, Vector, dense
from svmcheck.model.errors import InputError
from svmcheck.model.kernel import kernel_matrix
from svmcheck.model.problem import Problem
from svmcheck.model.support import Group
from svmcheck.tolerances import DEFAULT_TOL

Hand: TypeAlias = dict[int, float]
"""α by row, for the rows of one group."""


def dealt(problem: Problem, groups: list[Group], values: Vector, *, signed: bool) -> Vector:
    """α for every row, from α or αy for each support vector."""
    alpha, choices = np.zeros(len(problem.y)), []
    for group in groups:
        rows = sorted(group.rows, key=lambda row: -problem.sample_weight[row])
        own = sorted(values[group.vectors].tolist(), key=abs, reverse=True)
        hands = [_by_sign(problem, rows, own)] if signed else _unsigned(problem, rows, own)
        if len(hands) > 1:
            choices.append(hands)
        else:
            _play(hands[0], alpha)
    for hand in _best_hands(problem, alpha, choices) if choices else ():
        _play(hand, alpha)
    return alpha


def _play(hand: Hand, alpha: Vector) -> None:
    for row, value in hand.items():
        alpha[row] = value


def _by_sign(problem: Problem, rows: list[int], coefficients: list[float]) -> Hand:
    """A coefficient with no row of its sign left takes another, and so has a negative α."""
    hand: Hand = {}
    unserved = []
    for sign in (-1, 1):
        own = [c for c in coefficients if (c > 0) == (sign > 0)]
        places = [row for row in rows if problem.y[row] == sign]
        hand |= _in_order(problem, places, [c * sign for c in own])
        unserved += own[len(places) :]
    for c in unserved:
        row = next((row for row in rows if row not in hand), rows[0])
        hand[row] = hand.get(row, 0.0) + c * problem.y[row]
    return hand


def _in_order(problem: Problem, rows: list[int], values: list[float]) -> Hand:
    """Both are sorted, largest first. One vector may stand for all the copies of its row."""
    if len(values) == 1 < len(rows) and _is_merged(problem, rows[0], values[0]):
        weights = problem.sample_weight[rows]
        return dict(zip(rows, (values[0] * weights / weights.sum()).tolist(), strict=True))
    return dict(zip(rows, values, strict=False))


def _is_merged(problem: Problem, row: int, value: float) -> bool:
    """Whether the heaviest copy cannot have this α alone. The squared hinge treats all alike."""
    if problem.C == math.inf or not problem.sample_weight[row]:
        return False
    return problem.loss == "squared_hinge" or value > problem.C * problem.sample_weight[row]


def _unsigned(problem: Problem, rows: list[int], values: list[float]) -> list[Hand]:
    """The distinct hands that could be optimal, without those that leave the box if some do not."""
    if len({problem.y[row] for row in rows}) == 1 or not math.isfinite(sum(values)):
        return [_in_order(problem, rows, values)]
    hands = {frozenset(hand.items()): hand for hand in _splits(problem, rows, values)}.values()
    inside = [hand for hand in hands if _fits_box(problem, hand)]
    return inside or list(hands) or [_in_order(problem, rows, values)]


def _splits(problem: Problem, rows: list[int], values: list[float]) -> Iterator[Hand]:
    """At the optimum one class of such a group has α = t·Cᵢ on every row: t = 1 for the hinge."""
    for sign in (-1, 1):
        first, second = ([row for row in rows if problem.y[row] == s] for s in (sign, -sign))
        weights = problem.sample_weight[first][problem.sample_weight[first] > 0].tolist()
        boxed = problem.loss == "hinge" and problem.C < math.inf
        scales = [problem.C] if boxed or not weights else {v / weights[0] for v in values}
        if len(values) == 2:  # each may stand for all the copies of one class
            yield _in_order(problem, first, values[:1]) | _in_order(problem, second, values[1:])
        for scale in scales:
            claimed, rest = _claim(values, [scale * weight for weight in weights])
            if len(rest) <= len(second):
                yield _in_order(problem, first, claimed) | _in_order(problem, second, rest)


def _claim(values: list[float], wanted: list[float]) -> tuple[list[float], list[float]]:
    """The values nearest to the wanted ones, and the rest."""
    claimed, rest = [], list(values)
    for target in wanted[: len(values)]:
        claimed.append(rest.pop(int(np.argmin(np.abs(np.array(rest) - target)))))
    return sorted(claimed, reverse=True), rest


def _fits_box(problem: Problem, hand: Hand) -> bool:
    weights = problem.sample_weight[list(hand)]
    price = problem.C if problem.loss == "hinge" else math.inf
    upper = np.where(weights > 0, price, 0.0) * weights
    return bool((np.array(list(hand.values())) <= (1 + DEFAULT_TOL) * upper).all())


def _best_hands(problem: Problem, fixed: Vector, choices: list[list[Hand]]) -> tuple[Hand, ...]:
    if math.prod(map(len, choices)) > ASSIGNMENTS:
        raise InputError(
            f"{len(choices)} support vectors occur in X under both labels, too many to work out "
            "which label each α belongs to. Give dual_coef, which has the sign, or give support."
        )
    points = np.array([next(iter(hands[0])) for hands in choices], dtype=np.intp)
    nets = [[sum(a * problem.y[row] for row, a in h.items()) for h in hands] for hands in choices]
    ridges = [[_ridge_cost(problem, hand) for hand in hands] for hands in choices]
    with np.errstate(all="ignore"):
        cost = _dual_cost(problem, fixed * problem.y, points, np.array([*itertools.product(*nets)]))
        cost += np.array([*itertools.product(*ridges)]).sum(axis=1)
    return next(itertools.islice(itertools.product(*choices), int(np.argmin(cost)), None))


def _ridge_cost(problem: Problem, hand: Hand) -> float:
    """Σ α²/4Cᵢ, the squared hinge's term in the dual."""
    if problem.loss != "squared_hinge":
        return 0.0
    weights = problem.sample_weight
    return float(sum(a * a / (4 * problem.C * weights[i]) for i, a in hand.items() if weights[i]))


def _dual_cost(problem: Problem, fixed: Vector, points: Rows, nets: Dense) -> Vector:
    """−D up to a constant, for each row of coefficients on the points.

    Σαy = 0 is held by an exact penalty: any price above |b*| will do, and |b*| ≤ 1 + max|w·φ(x)|.
    """
    others, k = np.flatnonzero(fixed), len(points)
    K = _gram(problem, np.concatenate([points, others]))
    cost = np.einsum("ij,ij->i", nets, nets @ K[:k, :k] / 2 + K[:k, k:] @ fixed[others])
    imbalance = nets.sum(axis=1) + fixed.sum()
    if problem.intercept == "free":
        sizes = np.abs(np.concatenate([np.abs(nets).max(axis=0), fixed[others]]))
        cost += 2 * (1 + (np.abs(K) @ sizes).max()) * np.abs(imbalance)
    elif problem.intercept == "penalized":
        cost += (problem.intercept_scaling * imbalance) ** 2 / 2
    return np.asarray(cost)


def _gram(problem: Problem, rows: Rows) -> Dense:
    if problem.kernel.name == "precomputed":
        return dense(problem.X)[np.ix_(rows, rows)]
    return kernel_matrix(problem.kernel, problem.X[rows], problem.X[rows])
