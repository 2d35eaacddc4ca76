"""Constructions for data without classes: the targets of a regression, and one class."""

from dataclasses import replace

import numpy as np
from hypothesis import strategies as st

from svmcheck.testing.generation.formulations import ONE_CLASS
from svmcheck.testing.generation.grid import (
    MILLIONTH,
    OFFSET,
    Table,
    arbitrary,
    draw_point,
    solvable,
)
from svmcheck.testing.generation.options import Setting

FAR = 32
"""Eight times the reach of the grid."""


def two_targets(draw: st.DrawFn, setting: Setting, table: Table) -> Table:
    """Points with two targets that are more than 2ε apart, so that no tube holds both."""
    width = np.floor(2 * (setting.epsilon or 0.0)) + 1
    for i in range(draw(st.integers(1, max(1, len(table.y) // 3)))):
        first, second = 2 * i, 2 * i + 1
        apart = table.y[second] - table.y[first]
        table.X[second] = table.X[first]
        table.y[second] = table.y[first] + np.copysign(max(abs(apart), width), apart)
    return table


def equal_targets(draw: st.DrawFn, setting: Setting, table: Table) -> Table:
    table = arbitrary(draw, setting, table)
    table.y[:] = table.y[0]
    return table


def raised(draw: st.DrawFn, setting: Setting, table: Table) -> Table:
    """Targets around some level, so that b = 0 is seldom right by chance."""
    table = arbitrary(draw, setting, table)
    return replace(table, y=table.y + 2 * draw_point(draw, 1))


def wide_tube(draw: st.DrawFn, setting: Setting, table: Table) -> float:
    """An ε with which a constant fits, or 0 does where b is not free. It may only just fit."""
    needed = np.ptp(table.y) / 2 if setting.intercept == "free" else np.abs(table.y).max()
    return float(needed) + draw(st.sampled_from((1.0, 0.0, 0.125, 8.0)))


def no_tube(draw: st.DrawFn, setting: Setting, table: Table) -> float:
    return 0.0


def outlier(draw: st.DrawFn, setting: Setting, table: Table) -> Table:
    """One target far from the others; for one class, one point."""
    if setting.formulation is not ONE_CLASS:
        table.y[0] += np.copysign(FAR, table.y[0])
        return table
    table = solvable(draw, setting, table)
    table.X[0, 0] += not table.X[0].any()
    table.X[0] *= 2 ** np.ceil(np.log2(FAR / np.abs(table.X[0]).max()))
    return table


def one_point(draw: st.DrawFn, setting: Setting, table: Table) -> Table:
    table.X[:] = table.X[0]
    return table


def around_origin(draw: st.DrawFn, setting: Setting, table: Table) -> Table:
    """Pairs x and −x of one weight, so α = ν·weight gives w = 0, whatever ν is."""
    table = table.take(list(range(len(table.y) // 2 * 2)))
    table.X[1::2], table.weight[1::2] = 0 - table.X[::2], table.weight[::2]
    return table


def large_targets(draw: st.DrawFn, setting: Setting, table: Table) -> Table:
    table.y[0] += table.y[0] == 0
    return replace(table, y=table.y / MILLIONTH)


def small_targets(draw: st.DrawFn, setting: Setting, table: Table) -> Table:
    return replace(table, y=table.y * MILLIONTH)


def offset_targets(draw: st.DrawFn, setting: Setting, table: Table) -> Table:
    return replace(table, y=table.y + OFFSET * draw(st.sampled_from((1, -1))))
