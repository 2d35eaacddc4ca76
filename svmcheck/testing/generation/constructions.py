"""Each construction turns arbitrary rows into data with one property, and says why it has it."""

from dataclasses import replace

import numpy as np
from hypothesis import strategies as st

from svmcheck.model.arrays import Dense
from svmcheck.testing.generation import unlabelled
from svmcheck.testing.generation.grid import (
    MILLIONTH,
    OFFSET,
    Table,
    draw_direction,
    draw_point,
    solvable,
)
from svmcheck.testing.generation.options import Setting

UNSCALED = 64
"""Takes the grid to ±256, the range of raw pixel values."""

SLIVERS = st.integers(10, 30).map(lambda k: 2.0**-k)
"""From 1e-3 to 1e-9."""


def overlapping(draw: st.DrawFn, setting: Setting, table: Table) -> Table:
    """A point common to both hulls. Under every kernel at once, only a shared row is one.

    In regression no tube holds the rows, and for one class the origin is in their hull.
    """
    X, y = table.X, table.y
    if setting.kind == "regression":
        return unlabelled.two_targets(draw, setting, table)
    if setting.kind == "one_class":
        X[1] = 0 - X[0]
        return table
    involved = min(len(y), draw(st.sampled_from((3, 4, 2)))) if setting.linear else 2
    if involved == 2:
        return both_labels(draw, setting, table)
    y[1], y[2:involved] = y[0], -y[0]
    X[1] = X[2] + X[involved - 1] - X[0]  # two segments with the same midpoint
    return table


def duplicates(draw: st.DrawFn, setting: Setting, table: Table) -> Table:
    n = len(table.y)
    copies = draw(st.integers(1, max(1, n // 2)))
    originals = solvable(draw, setting, table.take(list(range(n - copies))))
    repeated = [draw(st.integers(0, n - copies - 1)) for _ in range(copies)]
    return replace(originals.take([*range(n - copies), *repeated]), weight=table.weight)


def both_labels(draw: st.DrawFn, setting: Setting, table: Table) -> Table:
    for i in range(draw(st.integers(1, max(1, len(table.y) // 3)))):
        table.X[2 * i + 1], table.y[2 * i + 1] = table.X[2 * i], -table.y[2 * i]
    return table


def collinear(draw: st.DrawFn, setting: Setting, table: Table) -> Table:
    """x = origin + t·direction, which keeps any separation of the t."""
    d = table.X.shape[1]
    t = solvable(draw, setting, replace(table, X=table.X[:, :1]))
    origin = np.zeros(d) if setting.through_origin else draw_point(draw, d)
    return replace(t, X=origin + t.X * draw_direction(draw, d))


def grid_ties(draw: st.DrawFn, setting: Setting, table: Table) -> Table:
    """Rows 0 and 1 face each other, which forces w = e₀ and b = 0. Row 2 just touches."""
    X, y = _outside_slab(table, 1.0), table.y
    y[1], X[1] = -y[0], X[0]
    X[:3, 0] = y[:3]
    X[2, 1] += X[2, 1] == X[0, 1]
    return table


def balanced(draw: st.DrawFn, setting: Setting, table: Table) -> Table:
    """Pairs of rows with opposite labels and one weight, so α ∝ weight has Σαy = 0."""
    table = table.take(list(range(len(table.y) // 2 * 2)))
    table.y[1::2], table.weight[1::2] = -table.y[::2], table.weight[::2]
    return table


def two_on_each_side(draw: st.DrawFn, setting: Setting, table: Table) -> Table:
    if setting.kind != "classification":
        return solvable(draw, setting, table)
    table.y[1:4:2] = -table.y[:4:2]
    if draw(st.booleans()):
        _outside_slab(table, 1.0)
    return table


def w_zero(draw: st.DrawFn, setting: Setting, table: Table) -> Table:
    """Σ weightᵢyᵢφ(xᵢ) = 0 and Σ weightᵢyᵢ = 0, so the objective is stationary at f = 0."""
    table = balanced(draw, setting, table)
    X, y, weight = table.X, table.y, table.weight
    shifts = X[1::2].copy()
    X[1::2] = X[::2]
    if setting.linear:  # part the twins, by moves that cancel in the sum
        for i, shift in zip(range(1, len(y) - 2, 2), shifts, strict=False):
            X[i] += y[i] * weight[i + 2] * shift
            X[i + 2] -= y[i + 2] * weight[i] * shift
    return table


def singleton_class(draw: st.DrawFn, setting: Setting, table: Table) -> Table:
    table.y[1:] = -table.y[0]
    if draw(st.booleans()) or setting.hard:
        _outside_slab(table, 1.0)
    return table


def margin_one_millionth(draw: st.DrawFn, setting: Setting, table: Table) -> Table:
    return _pinched(table, MILLIONTH)


def barely_separable(draw: st.DrawFn, setting: Setting, table: Table) -> Table:
    return _sheared(draw, _pinched(table, draw(SLIVERS)))


def barely_not_separable(draw: st.DrawFn, setting: Setting, table: Table) -> Table:
    """Row 0 lies on an edge of the triangle of rows 1 to 3, or a sliver inside it."""
    X, y = _pinched(table, 0.0).X, table.y
    y[3], X[3] = y[1], X[0]
    X[3, 0] = y[3]
    X[4:, 0] = y[4:] * np.maximum(np.abs(X[4:, 0]), 1)
    X[0, 0] = y[3] * draw(st.just(0.0) | SLIVERS)
    return _sheared(draw, table)


def feature_scales(draw: st.DrawFn, setting: Setting, table: Table) -> Table:
    table = solvable(draw, setting, _no_empty_column(table))
    others = [2.0 ** draw(st.integers(-20, 20)) for _ in range(table.X.shape[1] - 2)]
    return replace(table, X=table.X * [MILLIONTH, 1 / MILLIONTH, *others])


def offset(draw: st.DrawFn, setting: Setting, table: Table) -> Table:
    table = solvable(draw, setting, table)
    signs = [draw(st.sampled_from((1, -1))) for _ in range(table.X.shape[1])]
    return replace(table, X=table.X + OFFSET * np.array(signs))


def unscaled(draw: st.DrawFn, setting: Setting, table: Table) -> Table:
    table.X[0, 0] = np.copysign(max(abs(table.X[0, 0]), 1), table.X[0, 0])
    table = solvable(draw, setting, table)
    return replace(table, X=table.X * UNSCALED)


def _outside_slab(table: Table, half_width: float) -> Dense:
    """Make y·x₀ ≥ half_width on every row, and return X."""
    table.X[:, 0] = table.y * np.maximum(np.abs(table.X[:, 0]), half_width)
    return table.X


def _pinched(table: Table, margin: float) -> Table:
    """Row 0 faces the midpoint of rows 1 and 2 across x₀ = 0, so this is the widest margin."""
    table.y[1:3] = -table.y[0]
    X = _outside_slab(table, margin)
    X[1, 1] += X[1, 1] == X[0, 1]
    X[2] = 2 * X[0] - X[1]
    X[:3, 0] = table.y[:3] * margin
    return table


def _sheared(draw: st.DrawFn, table: Table) -> Table:
    """Tilt the boundary off the axes, so that finding the gap takes a cancellation."""
    table.X[:, 0] += table.X[:, 1:] @ draw_point(draw, table.X.shape[1] - 1)
    return table


def _no_empty_column(table: Table) -> Table:
    table.X[0] += table.X[0] == 0
    return table
