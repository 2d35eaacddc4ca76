"""The rows of an example as marks: their classes, numbers and weights, and which coincide."""

from collections import defaultdict
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from svmcheck.model.arrays import Dense, Mask, dense
from svmcheck.model.problem import Problem
from svmcheck.report.html.plot import COLOURS, Key, columns, points
from svmcheck.report.html.text import label, number, shortened

NUMBERED_ROWS = 16  # past this, only coinciding rows are numbered
_NEAR = (0.07, 0.07)  # of the window: the numbers of closer rows would overlap
_LONGEST = 24


def mark_rows(axes: Axes, problem: Problem, at: Dense, support: Mask | None) -> list[Key]:
    """A triangle is small enough to sit inside a circle, so that both show at one point."""
    scale, positive = 1.0 if len(at) <= NUMBERED_ROWS else 0.6, problem.y > 0
    first, second = (f"class {shortened(class_name(name))}" for name in problem.classes)
    below, above = Key("circle", "negative", first), Key("triangle", "positive", second)
    shared = (at[:, None] == at[positive]).all(axis=2).any(axis=1) & ~positive
    points(axes, *columns(at[~positive]), below, markersize=7.5 * scale, zorder=4)
    points(axes, *columns(at[shared]), below, markersize=12 * scale, zorder=4)
    edge: dict[str, Any] = {"markeredgecolor": COLOURS["paper"], "markeredgewidth": 0.7}
    points(axes, *columns(at[positive]), above, markersize=9 * scale, zorder=5, **edge)
    ringed = at[:0] if support is None else at[support]
    ring = Key("ring", "muted", "α > 0")
    return [above, below, *points(axes, *columns(ringed), ring, markersize=15.5 * scale, zorder=4)]


def number_rows(axes: Axes, problem: Problem, at: Dense) -> None:
    """Call it once the axes have their limits."""
    limits = np.array([axes.get_xlim(), axes.get_ylim()])
    shares = (at - limits[:, 0]) / np.ptp(limits, axis=1)
    groups = [rows for rows in copies(problem, at) if len(rows) > 1 or len(at) <= NUMBERED_ROWS]
    for row, texts in _crowds(problem, groups[:NUMBERED_ROWS], shares).items():
        text = shortened(", ".join(texts), _LONGEST)
        side = "center" if len(text) < 12 or 0.3 < shares[row, 0] < 0.7 else None
        axes.annotate(
            text,
            at[row],
            xytext=(0, 10),
            textcoords="offset points",
            ha=side or ("left" if shares[row, 0] < 0.5 else "right"),
            fontsize=8.5,
            zorder=6,
        )


def copies(problem: Problem, at: Dense | None = None) -> list[list[int]]:
    """The rows, grouped by equal features and, if that is given, by where they are drawn."""
    X = dense(problem.X)
    groups: defaultdict[tuple[float, ...], list[int]] = defaultdict(list)
    for row, features in enumerate((X if at is None else np.hstack([X, at])).tolist()):
        groups[tuple(features)].append(row)
    return list(groups.values())


def row_name(problem: Problem, row: int) -> str:
    weight = problem.sample_weight[row]
    return f"{row}" if weight == 1 else f"{row} (×{number(weight)})"


def class_name(name: object) -> str:
    return "+1" if name == 1 and name is not True else label(name)


def _crowds(problem: Problem, groups: list[list[int]], shares: Dense) -> dict[int, list[str]]:
    crowds: dict[int, list[str]] = {}
    for rows in groups:
        near = (row for row in crowds if (np.abs(shares[row] - shares[rows[0]]) < _NEAR).all())
        text = " & ".join(row_name(problem, row) for row in rows)
        crowds.setdefault(next(near, rows[0]), []).append(text)
    return crowds
