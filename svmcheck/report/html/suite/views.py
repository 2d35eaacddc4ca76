"""The line or plane in which an example is drawn.

Three ways to draw an answer on its data: on a line, in a plane, and row by row.

The rows of an example as marks: their classes, numbers and weights, and which coincide.
"""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from svmcheck.model.arrays import Dense, Mask, Vector, dense
from svmcheck.model.problem import Problem
from svmcheck.records.grid import LEAST_WINDOW, nodes
from svmcheck.report.html.page import label, number, shortened
from svmcheck.report.html.plot import (
    COLOURS,
    Key,
    bounded,
    columns,
    contour,
    name_axes,
    points,
    score_levels,
)
from svmcheck.report.html.suite.example import Answer, sampled_rows

_FLAT = 1e-9  # of the rows' extent
_BORDER = 0.24  # room for the rows' numbers, and for the margins
_SQUARE = 8  # features whose ranges are within this factor get one scale
ASPECT = 1.3  # of the window in the plane
_TICKS = {1: 121, 2: 45}
_TALLEST = 12  # on a longer axis the labels ±1 would run together
_ZERO_WIDTH = 0.6
_DASHES = (0, (4, 2))
_MARGINS = Key("dotted", "muted", "margins: f = ±1")
NUMBERED_ROWS = 16  # past this, only coinciding rows are numbered
_NEAR = (0.07, 0.07)  # of the window: the numbers of closer rows would overlap
_LONGEST = 24


@dataclass(frozen=True, eq=False)
class Frame:
    """The point with coordinates c is origin + c·basis.

    Attributes:
        exact: Whether every row lies in the frame, and is not merely projected onto it.
    """

    origin: Dense
    basis: Dense
    names: tuple[str, ...]
    exact: bool

    @property
    def whole(self) -> bool:
        """Whether the frame is the whole space of the features."""
        return len(self.basis) == len(self.origin)

    def placed(self, rows: Dense) -> Dense:
        return (rows - self.origin) @ self.basis.T

    def lifted(self, coordinates: Dense) -> Dense:
        return self.origin + coordinates @ self.basis


@dataclass(frozen=True, eq=False)
class Scene:
    """What the pictures of one example share, so that they can be compared.

    Attributes:
        reach: The least and the greatest of ±1 and the scores.
    """

    problem: Problem
    frame: Frame
    reach: tuple[float, float]

    @property
    def coordinates(self) -> Dense:
        return self.frame.placed(dense(self.problem.X))


def frame_of(X: Dense) -> Frame:
    """The features themselves, if there are one or two. Any three rows also lie in a plane."""
    if (d := X.shape[1]) <= 2:
        names = ("x",) if d == 1 else ("first feature", "second feature")
        return Frame(np.zeros(d), np.eye(d), names, exact=True)
    _, sizes, directions = np.linalg.svd(X - X[0], full_matrices=False)
    rank = int((sizes > _FLAT * sizes[0]).sum())
    if rank <= 1:
        return Frame(X[0], directions[:1], ("along the line through the rows",), exact=True)
    return Frame(X[0], directions[:2], ("first direction", "second direction"), rank == 2)


def window_of(coordinates: Dense) -> Dense:
    """The low and the high end of each axis."""
    low, high = coordinates.min(axis=0), coordinates.max(axis=0)
    centre, spans = low / 2 + high / 2, high - low
    widest = spans.max() or np.abs(centre).max() or 1.0
    spans = np.where(spans > 0, spans, widest)
    if len(spans) == 2 and spans.min() * _SQUARE > widest:
        shape = np.array([ASPECT, 1])
        spans = shape * (((high - low) / shape).max() or widest)
    half = np.maximum(spans * (0.5 + _BORDER), LEAST_WINDOW * np.abs(centre))
    return np.column_stack([centre - half, centre + half])


def on_a_line(axes: Axes, scene: Scene, answer: Answer | None, other: Answer | None) -> list[Key]:
    """Each row sits at the height of its label, so f passes through those on the margin."""
    problem, (window,) = scene.problem, window_of(scene.coordinates)
    low, high = np.clip(scene.reach, -_TALLEST, _TALLEST)
    axes.set(xlim=window, ylim=(low - 0.3 * (high - low), high + 0.3 * (high - low)))
    at = np.column_stack([scene.coordinates[:, 0], problem.y])
    keys = mark_rows(axes, problem, at, answer.support if answer else None)
    number_rows(axes, problem, at)
    name_axes(axes, scene.frame.names[0], "label y, and score f(x)" if answer else "label y")
    if answer is None:
        axes.set_yticks([-1, 1])
        return keys
    score_levels(axes.axhline, _ZERO_WIDTH)
    if answer.function is None:
        keys += _samples_on_a_line(axes, scene, answer)
    keys += _curve(axes, scene, answer, Key("line", "ink", "f"), "solid")
    keys += _curve(axes, scene, other, Key("dashed", "second", "the optimum's f"), _DASHES)
    return [*keys, _MARGINS]


def in_a_plane(axes: Axes, scene: Scene, answer: Answer | None, other: Answer | None) -> list[Key]:
    at = scene.coordinates
    across, up = window_of(at)
    axes.set(xlim=across, ylim=up, box_aspect=1 / ASPECT)
    keys = mark_rows(axes, scene.problem, at, answer.support if answer else None)
    number_rows(axes, scene.problem, at)
    name_axes(axes, *scene.frame.names)
    if answer and answer.function:
        keys += _regions(axes, *_surface(scene, answer))
    elif answer:
        keys += _samples_in_a_plane(axes, scene, answer)
    if other and other.function:
        key = Key("dashed", "second", "the optimum's boundary")
        keys += _contour(axes, *_surface(scene, other), [0], key, linestyles=[_DASHES])
    return keys


def row_by_row(axes: Axes, scene: Scene, answer: Answer | None, other: Answer | None) -> list[Key]:
    assert answer is not None
    problem, (low, high) = scene.problem, scene.reach
    rows, border = np.arange(len(problem.y)), 0.1 * (high - low)
    axes.set(xlim=(low - border, high + border), ylim=(len(rows) - 0.4, -0.6))
    at = np.column_stack([bounded(answer.scores), rows.astype(float)])
    keys = mark_rows(axes, problem, at, answer.support)
    if len(rows) <= NUMBERED_ROWS:
        axes.set_yticks(rows, [row_name(problem, row) for row in range(len(rows))])
    else:
        axes.yaxis.set_major_locator(MaxNLocator(6, integer=True))
    score_levels(axes.axvline, _ZERO_WIDTH)
    name_axes(axes, "label given" if answer.labels_only else "score f(x)", "row")
    if other is not None:
        axes.hlines(rows, at[:, 0], bounded(other.scores), COLOURS["second"], linewidth=0.6)
        key = Key("square", "second", "the optimum's score")
        keys += points(axes, bounded(other.scores), rows, key, markersize=3.5, zorder=6)
    return [*keys, Key("line", "muted", "boundary: f = 0"), _MARGINS]


def _surface(scene: Scene, answer: Answer) -> tuple[list[Vector], Vector]:
    """Ticks over the window, and f on their grid. The corners are enough for a linear f."""
    assert answer.function is not None
    window = window_of(scene.coordinates)
    ticks = 2 if scene.problem.kernel.name == "linear" else _TICKS[len(window)]
    grid = [np.linspace(low, high, ticks) for low, high in window]
    values = answer.function(scene.frame.lifted(nodes(grid)))
    return grid, bounded(values).reshape([ticks] * len(window))


def _curve(axes: Axes, scene: Scene, answer: Answer | None, key: Key, dashes: Any) -> list[Key]:
    if answer is None or answer.function is None:
        return []
    (x,), f = _surface(scene, answer)
    axes.plot(x, f, color=COLOURS[key.colour], linestyle=dashes)
    low, high = axes.get_ylim()
    return [key._replace(label=key.label + ": out of view" * bool(f.min() > high or f.max() < low))]


def _regions(axes: Axes, grid: list[Vector], f: Dense) -> list[Key]:
    """The sides are shaded and named, since a flipped sign leaves the boundary where it was."""
    for sign, colour, name in ((1, "positive", "f > 0"), (-1, "negative", "f < 0")):
        if (top := np.nanmax(sign * f)) > 0:
            axes.contourf(*grid, sign * f, [0, 2 * top], colors=[COLOURS[colour]], alpha=0.1)
            _name_side(axes, sign * f, name)
    boundary = Key("line", "ink", "boundary: f = 0")
    keys = _contour(axes, grid, f, [0], boundary, linestyles="solid")
    keys = keys or [boundary._replace(label="no boundary in view")]
    return keys + _contour(axes, grid, f, [-1, 1], _MARGINS, linestyles="dotted", linewidths=1)


def _name_side(axes: Axes, f: Dense, name: str) -> None:
    """In the corner that is deepest in the side, if there is one."""
    up, across = max(((i, j) for i in (0, 1) for j in (0, 1)), key=lambda at: f[-at[0], -at[1]])
    if f[-up, -across] > 0:
        align: Any = {"ha": ("left", "right")[across], "va": ("bottom", "top")[up]}
        x, y = 0.02 + 0.96 * across, 0.02 + 0.96 * up
        axes.text(x, y, name, transform=axes.transAxes, color=COLOURS["muted"], size=8, **align)


def _contour(
    axes: Axes, grid: list[Vector], f: Dense, levels: list[int], key: Key, **style: Any
) -> list[Key]:
    return [key] * contour(axes, grid, f, levels, colors=COLOURS[key.colour], **style)


def _sampled(scene: Scene, answer: Answer) -> tuple[Dense, Vector]:
    """Where the solver was asked, and what it said. Probes may lie outside a part of the space."""
    if answer.samples is None or not scene.frame.whole:
        return scene.coordinates, answer.scores
    return sampled_rows(dense(scene.problem.X), answer.samples), answer.samples.values


def _samples_on_a_line(axes: Axes, scene: Scene, answer: Answer) -> list[Key]:
    at, values = _sampled(scene, answer)
    key = Key("cross", "ink", f"the {'labels' if answer.labels_only else 'scores'} that it gave")
    style = {"markersize": 3.5, "markeredgewidth": 0.8, "zorder": 6}
    return points(axes, at[:, 0], bounded(values), key, **style)


def _samples_in_a_plane(axes: Axes, scene: Scene, answer: Answer) -> list[Key]:
    at, values = _sampled(scene, answer)
    said = ("label +1", "label −1") if answer.labels_only else ("f > 0", "f < 0")
    above = Key("square", "ink", f"it gave {said[0]}")
    below = Key("cross", "ink", f"it gave {said[1]}")
    return [
        *points(axes, *columns(at[values > 0]), above, markersize=2.8, zorder=6),
        *points(
            axes, *columns(at[values < 0]), below, markersize=3.8, markeredgewidth=0.8, zorder=6
        ),
    ]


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
