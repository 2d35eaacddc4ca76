"""Points on a grid, with labels or targets.

Every number is a small multiple of a power of 2, so the constructions are exact in float64 and a
tie is a true tie.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np
from hypothesis import strategies as st

from svmcheck.model.arrays import Dense, Vector
from svmcheck.testing.generation.options import Setting

GRID = tuple(
    sorted((k / 8 for k in range(-32, 33)), key=lambda x: (x.as_integer_ratio()[1], abs(x), -x))
)
"""The eighths from −4 to 4, simplest first, so that each entry shrinks to a small integer."""

GRID_SIZES = (9, len(GRID), 3)
"""How much of GRID one data set uses: the integers, all of it, or just 0 and ±1, for ties."""

REACH = max(GRID)

MILLIONTH = 2.0**-20
"""The power of 2 nearest to 1e-6."""

OFFSET = 1e6

WEIGHTS = (1.0, 2.0, 3.0, 0.5, 4.0, 0.25)

ALIGNED_FEATURES = 4
"""Rows are drawn this wide and then cut, so that dropping a feature leaves the others in place."""

Row = tuple[tuple[float, ...], float, float]


@dataclass
class Table:
    """Rows under construction."""

    X: Dense
    y: Vector
    weight: Vector

    def take(self, rows: list[int]) -> "Table":
        return Table(self.X[rows], self.y[rows], self.weight[rows])


def draw_table(
    draw: st.DrawFn, setting: Setting, min_size: int, max_size: int, min_features: int = 1
) -> Table:
    """Any points, with any labels or targets, and positive weights."""
    d = draw(st.integers(min_features, setting.free_features))
    width = max(d, min(setting.free_features, ALIGNED_FEATURES))
    row = _rows(width, draw(st.sampled_from(GRID_SIZES)), setting.weighted, setting.kind)
    # Not st.lists, from which the shrinker deletes only elements of at most four choices.
    n = draw(st.integers(min_size, max_size))
    points, labels, weights = zip(*[draw(row) for _ in range(n)], strict=True)
    # Shrinking zeroes the early choices first, so the columns worth keeping are the last.
    return Table(np.array(points)[:, -d:], np.array(labels), np.array(weights))


def draw_point(draw: st.DrawFn, d: int) -> Vector:
    return np.array(draw(_points(d, GRID_SIZES[0])))


def outputs(kind: str, grid_size: int = GRID_SIZES[0]) -> st.SearchStrategy[float]:
    """What y holds."""
    values = {"classification": (-1.0, 1.0), "regression": GRID[:grid_size], "one_class": (1.0,)}
    return st.sampled_from(values[kind])


def draw_direction(draw: st.DrawFn, d: int) -> Vector:
    """An integer vector other than 0."""
    u = draw_point(draw, d)
    return u if u.any() else np.eye(d)[0]


def arbitrary(draw: st.DrawFn, setting: Setting, table: Table) -> Table:
    """As drawn, but for what makes it a problem: two classes, targets that no constant fits, or
    one class that has a margin."""
    y, width = table.y, 2 * (setting.epsilon or 0.0)
    if setting.kind == "one_class":
        return separated(draw, setting, table)
    if setting.kind == "regression":
        table.X[-1, 0] += (table.X == table.X[0]).all()
        y[-1] = y[-1] if np.ptp(y) > width else y[0] + np.floor(width) + 1
    elif (y == y[0]).all():
        y[-1] *= -1
    return table


def separated(draw: st.DrawFn, setting: Setting, table: Table) -> Table:
    """Relabel, moving points only where that is not enough, so that a hard margin exists.

    In regression that is a tube which holds every row, and for one class a margin from the origin.
    """
    X, u = table.X, draw_direction(draw, table.X.shape[1])
    j = np.flatnonzero(u)[0]  # a step along axis j changes u·x
    step = np.where(X[:, j] < 0, -1.0, 1.0)  # away from 0, so that no entry vanishes
    if setting.kind == "classification" and setting.through_origin:
        X[:, j] += step * (X @ u == 0)
        if len(set(np.sign(X @ u))) == 1:
            X[0] = 0 - X[0]
        table.y = np.sign(X @ u)
        return table
    if setting.kind == "one_class" and setting.odd:
        X[:, j] += step * (X @ u == 0)
        X *= np.sign(X @ u)[:, None]
        step[-1] = np.sign(u[j])  # further from the origin
    if np.ptp(X @ u) == 0:
        X[-1, j] += step[-1]
    if setting.kind != "classification":
        return _within_tube(draw, setting, table, u) if setting.kind == "regression" else table
    if setting.kernel.name == "rbf":
        return _one_label_per_point(table)
    threshold = draw(st.sampled_from(np.unique(X @ u)[:-1].tolist()))
    table.y = np.where(X @ u > threshold, 1.0, -1.0)
    return table


def solvable(draw: st.DrawFn, setting: Setting, table: Table) -> Table:
    """Separable for a hard margin; otherwise separable or not, as it comes."""
    if draw(st.booleans()) or setting.hard:
        return separated(draw, setting, table)
    return arbitrary(draw, setting, table)


def _within_tube(draw: st.DrawFn, setting: Setting, table: Table, u: Vector) -> Table:
    """A function that the kernel has, or under rbf can match, plus noise of at most ε."""
    f = (table.X @ u) ** (setting.kernel.degree if setting.odd and not setting.linear else 1)
    f /= 2 ** np.ceil(np.log2(max(np.abs(f).max() / REACH, 1)))
    b = 0.0 if setting.through_origin else draw_point(draw, 1)[0]
    epsilon = setting.epsilon or 0.0
    most = np.floor(8 * min(epsilon, REACH)) / 8
    noise = np.clip(table.y, -most, most)
    while np.ptp(f + noise) <= 2 * epsilon:  # a constant would do
        f *= 2
    table.y = f + b + noise
    return table


def _one_label_per_point(table: Table) -> Table:
    """The RBF matrix of distinct points is positive definite, so any such labels will do."""
    same_point = (table.X[:, None] == table.X).all(axis=2)
    table.y = table.y[same_point.argmax(axis=1)]
    if (table.y == table.y[0]).all():
        table.y[same_point[-1]] *= -1
    return table


@cache
def _points(d: int, grid_size: int) -> st.SearchStrategy[tuple[float, ...]]:
    return st.tuples(*[st.sampled_from(GRID[:grid_size])] * d)


@cache
def _rows(d: int, grid_size: int, weighted: bool, kind: str) -> st.SearchStrategy[Row]:
    weights = st.sampled_from(WEIGHTS) if weighted else st.just(1.0)
    return st.tuples(_points(d, grid_size), outputs(kind, grid_size), weights)
