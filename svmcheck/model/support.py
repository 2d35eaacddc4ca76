"""The multiplier of each training row, from those of a solver's support vectors.

Where several rows are equal, a vector could be any of them. Among those of one class the largest α
goes to the largest weight, which respects the box if any assignment does. Where a row has both
labels, the sign of a coefficient says which is meant. Without signs, the assignment with the best
dual value is taken: if any meets the KKT conditions, that one does. In regression the copies differ
in their targets, and the larger coefficient goes to the larger target.
"""

import itertools
import math
from collections.abc import Iterator
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from svmcheck.limits import ASSIGNMENTS
from svmcheck.model.arrays import (
    Dense,
    Matrix,
    Rows,
    Vector,
    as_floats,
    as_matrix,
    as_vector,
    dense,
    read_only,
)
from svmcheck.model.errors import InputError
from svmcheck.model.kernel import kernel_matrix
from svmcheck.model.matching import Group, Precision, in_float32, match_groups
from svmcheck.model.problem import Problem
from svmcheck.tolerances import DEFAULT_TOL

Assignment: TypeAlias = dict[int, float]
"""α by row, for the rows of one group."""


def as_support(value: Any) -> NDArray[Any]:
    """A read-only boolean mask, or distinct indices from 0."""
    numbers = as_vector(value, "support")
    if np.asarray(value).dtype == bool:
        return read_only(numbers != 0)
    bad = ~((numbers >= 0) & (numbers < np.iinfo(np.intp).max) & (numbers == np.floor(numbers)))
    if bad.any():
        raise InputError(
            f"support holds {numbers[bad][0]:g}, which is not the index of a row. "
            "Give whole numbers that count from 0, or a boolean mask."
        )
    indices, counts = np.unique(numbers, return_counts=True)
    if (counts > 1).any():
        raise InputError(
            f"support names row {indices[counts > 1][0]:.0f} more than once. "
            "Name each row once; a mask must have the type bool."
        )
    return read_only(numbers.astype(np.intp))


def as_support_vectors(value: Any) -> Matrix:
    """A read-only table, which may have no rows."""
    table: Any = value if sparse.issparse(value) else as_floats(value, "support_vectors")
    if 0 in table.shape:
        return read_only(np.empty((0, 0)))
    return as_matrix(table, "support_vectors")


def rows_of(support: NDArray[Any], n: int) -> Rows:
    """The indices that a mask or a list stands for, among n rows."""
    if support.dtype == bool:
        if len(support) != n:
            raise InputError(f"support is a mask of {len(support)} entries, but X has {n} rows.")
        return np.flatnonzero(support)
    if (support >= n).any():
        raise InputError(
            f"support names row {support.max()}, but X has {n} rows. Count them from 0."
        )
    return support


def groups_of(vectors: Matrix, X: Matrix) -> list[Group]:
    """Match each support vector to the rows that equal it: exactly, or else in float32."""
    if not vectors.shape[0]:
        return []
    if vectors.shape[1] != X.shape[1]:
        raise InputError(
            f"support_vectors has {vectors.shape[1]} columns, but X has {X.shape[1]}. "
            "Give the rows as they are in X, without a constant feature."
        )
    for rounded in (np.asarray, in_float32):
        groups = match_groups(vectors, X, Precision(rounded))
        short = next((group for group in groups if len(group.vectors) > len(group.rows)), None)
        if short is None:
            return groups
    assert short is not None
    raise InputError(_unmatched(short))


def require_copies(groups: list[Group], rows: Rows) -> None:
    """Refuse indices and rows that name different support vectors."""
    if sum(len(group.vectors) for group in groups) != len(rows) or not all(
        set(rows[group.vectors].tolist()) <= set(group.rows) for group in groups
    ):
        raise InputError(
            "support_vectors are not the rows of X that support names. Give just one of the two."
        )


def _unmatched(group: Group) -> str:
    vector = f"Support vector {group.vectors[0]} (counting from 0)"
    if group.rows:
        return (
            f"{vector} is listed {len(group.vectors)} times, but X has only {len(group.rows)} of "
            "that row. List each training row once."
        )
    return (
        f"{vector} matches no training row, even in float32. Give the rows as they are in X, "
        "without scaling or centring them, or give their indices as support."
    )


def alpha_by_row(problem: Problem, groups: list[Group], values: Vector, *, signed: bool) -> Vector:
    """α for every row, from α or αy for each support vector."""
    alpha, choices = np.zeros(len(problem.y)), []
    for group in groups:
        rows = sorted(group.rows, key=lambda row: -problem.sample_weight[row])
        own = sorted(values[group.vectors].tolist(), key=abs, reverse=True)
        options = [_by_sign(problem, rows, own)] if signed else _unsigned(problem, rows, own)
        if len(options) > 1:
            choices.append(options)
        else:
            alpha[list(options[0])] = list(options[0].values())
    for option in _best_options(problem, alpha, choices) if choices else ():
        alpha[list(option)] = list(option.values())
    return alpha


def rows_by_target(problem: Problem, groups: list[Group], coefficients: Vector) -> Rows:
    """The row of each support vector of a regression.

    Copies share one score. So at an optimum their coefficients, each divided by its weight, rise
    with their targets, and the copies that are no support vectors lie between the signs.
    """
    placed, weights = np.zeros(len(coefficients), dtype=np.intp), problem.sample_weight
    for group in groups:
        vectors = sorted(group.vectors, key=lambda k: coefficients[k])
        rows = [row for row in group.rows if weights[row]]
        rows = sorted(rows if len(rows) >= len(vectors) else group.rows, key=problem.y.__getitem__)
        if np.ptp(weights[rows]):
            raise InputError(
                f"Support vector {group.vectors[0]} (counting from 0) occurs in X several times, "
                "with different weights, so there is no telling which row it is. Give their "
                "indices as support."
            )
        below = sum(coefficients[k] < 0 for k in vectors)
        placed[vectors] = rows[:below] + rows[len(rows) - len(vectors) + below :]
    return placed


def _by_sign(problem: Problem, rows: list[int], coefficients: list[float]) -> Assignment:
    """A coefficient with no row of its sign left takes another, and so has a negative α."""
    option: Assignment = {}
    unserved = []
    for sign in (-1, 1):
        own = [c for c in coefficients if (c > 0) == (sign > 0)]
        places = [row for row in rows if problem.y[row] == sign]
        option |= _in_order(problem, places, [c * sign for c in own])
        unserved += own[len(places) :]
    for c in unserved:
        row = next((row for row in rows if row not in option), rows[0])
        option[row] = option.get(row, 0.0) + c * problem.y[row]
    return option


def _in_order(problem: Problem, rows: list[int], values: list[float]) -> Assignment:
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


def _unsigned(problem: Problem, rows: list[int], values: list[float]) -> list[Assignment]:
    """The distinct assignments that could be optimal: those inside the box, if there are any."""
    if len({problem.y[row] for row in rows}) == 1 or not math.isfinite(sum(values)):
        return [_in_order(problem, rows, values)]
    options = {
        frozenset(option.items()): option for option in _splits(problem, rows, values)
    }.values()
    inside = [option for option in options if _fits_box(problem, option)]
    return inside or list(options) or [_in_order(problem, rows, values)]


def _splits(problem: Problem, rows: list[int], values: list[float]) -> Iterator[Assignment]:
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


def _fits_box(problem: Problem, option: Assignment) -> bool:
    weights = problem.sample_weight[list(option)]
    cap = problem.C if problem.loss == "hinge" else math.inf
    upper = np.where(weights > 0, cap, 0.0) * weights
    return bool((np.array(list(option.values())) <= (1 + DEFAULT_TOL) * upper).all())


def _best_options(
    problem: Problem, fixed: Vector, choices: list[list[Assignment]]
) -> tuple[Assignment, ...]:
    if math.prod(map(len, choices)) > ASSIGNMENTS:
        raise InputError(
            f"{len(choices)} support vectors occur in X under both labels, too many to work out "
            "which label each α belongs to. Give dual_coef, which has the sign, or give support."
        )
    points = np.array([next(iter(options[0])) for options in choices], dtype=np.intp)
    nets = [
        [sum(a * problem.y[row] for row, a in one.items()) for one in options]
        for options in choices
    ]
    ridges = [[_ridge_cost(problem, option) for option in options] for options in choices]
    with np.errstate(all="ignore"):
        cost = dual_cost(problem, fixed * problem.y, points, np.array([*itertools.product(*nets)]))
        cost += np.array([*itertools.product(*ridges)]).sum(axis=1)
    return next(itertools.islice(itertools.product(*choices), int(np.argmin(cost)), None))


def _ridge_cost(problem: Problem, option: Assignment) -> float:
    """Σ α²/4Cᵢ, the squared hinge's term in the dual."""
    if problem.loss != "squared_hinge":
        return 0.0
    weights = problem.sample_weight
    return float(sum(a * a / (4 * problem.C * weights[i]) for i, a in option.items() if weights[i]))


def dual_cost(problem: Problem, fixed: Vector, points: Rows, nets: Dense) -> Vector:
    """−D without its linear term, for each row of coefficients on the points.

    Σαy = 0 is held by an exact penalty: any weight above |b*| will do, and
    |b*| ≤ max|y| + ε + max|w·φ(x)|.
    """
    others, k = np.flatnonzero(fixed), len(points)
    K = _gram(problem, np.concatenate([points, others]))
    cost = np.einsum("ij,ij->i", nets, nets @ K[:k, :k] / 2 + K[:k, k:] @ fixed[others])
    imbalance = nets.sum(axis=1) + fixed.sum()
    if problem.intercept == "free":
        sizes = np.abs(np.concatenate([np.abs(nets).max(axis=0), fixed[others]]))
        target = np.abs(problem.y).max() + (problem.epsilon or 0.0)
        cost += 2 * (target + (np.abs(K) @ sizes).max()) * np.abs(imbalance)
    elif problem.intercept == "penalized":
        cost += (problem.intercept_scaling * imbalance) ** 2 / 2
    return np.asarray(cost)


def _gram(problem: Problem, rows: Rows) -> Dense:
    if problem.kernel.name == "precomputed":
        return dense(problem.X)[np.ix_(rows, rows)]
    return kernel_matrix(problem.kernel, problem.X[rows], problem.X[rows])
