"""A small two-class data set, drawn with up to two decision functions."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from svmcheck.model.arrays import Dense, Vector
from svmcheck.records.audit import ProblemSummary
from svmcheck.records.grid import grid_over
from svmcheck.report.html.page import label, shortened
from svmcheck.report.html.plot import (
    COLOURS,
    Key,
    Plot,
    Shape,
    bounded,
    contour,
    finished,
    name_axes,
    plotting,
    points,
    score_levels,
)
from svmcheck.wording import count

_FEW_ROWS, _MANY_ROWS = 20, 150  # the first get larger marks, the second smaller and fainter ones
_MOST_STRETCH = 2.5  # two features whose ranges are within this factor get one scale
_GOLDEN = (5**0.5 - 1) / 2
_STROKES: tuple[tuple[Shape, str, Any], ...] = (
    ("line", "ink", "solid"),
    ("dashed", "second", (0, (4, 2))),
)


@dataclass(frozen=True, eq=False)
class Decision:
    """A decision function as numbers.

    Attributes:
        name: What the legend calls it, such as "the solver's answer".
        scores: f on the rows.
        grid: For one or two features, the ticks along each, as `grid_over` gives them.
        values: f on ``nodes(grid)``.
    """

    name: str
    scores: Vector
    grid: Sequence[Vector] = ()
    values: Vector | None = None


def draw_data(
    X: Any,
    y: Any,
    decisions: Sequence[Decision] = (),
    *,
    classes: Sequence[Any] = ("−1", "+1"),
    features: Sequence[str] = (),
    support: Any = (),
    marked: Any = (),
) -> Plot:
    """One feature: the score against it. Two: boundaries and margins. More: along the score.

    Args:
        X: The rows, dense. None, as for a precomputed kernel, gives the view along the score.
        y: Positive for the second of the ``classes``.
        decisions: None, one or two. The first is drawn solid and with its margins, the second
            dashed.
        features: The names of the columns.
        support, marked: The positions of the rows to ring, and of those to cross.
    """
    positive = np.asarray(y, dtype=float) > 0
    X = np.empty((len(positive), 0)) if X is None else bounded(X)
    names = [*features] or [f"feature {j}" for j in range(X.shape[1])]
    gridded = all(decision.values is not None for decision in decisions)
    view = {1: _on_a_line, 2: _in_the_plane}.get(X.shape[1] * gridded, _along_the_score)
    with plotting() as axes:
        (across, up), lines, shown = view(axes, X, positive, decisions, names)
        ringed, crossed = np.asarray(support, dtype=int), np.asarray(marked, dtype=int)
        keys = class_points(axes, across, up, positive, class_names(classes))
        keys += points(axes, across[ringed], up[ringed], Key("ring", "muted", "support vectors"))
        keys += points(axes, across[crossed], up[crossed], Key("cross", "fail", "worst rows"))
        told = f"{count(len(positive), 'row')} of two classes, {shown}."
        return finished(axes, told, keys + lines)


def class_names(classes: Sequence[Any]) -> list[str]:
    return [f"class {shortened(label(name))}" for name in classes]


def feature_names(columns: Sequence[int], names: Sequence[str]) -> list[str]:
    return [names[j] if 0 <= j < len(names) else f"column {j} of X" for j in columns]


def side_names(problem: ProblemSummary) -> list[str]:
    """What the rows with y = −1 and with y = +1 are called."""
    if problem.kind == "regression":
        return ["targets below f", "targets above f"]
    return class_names(problem.classes) or ["", "rows"]


def class_points(
    axes: Axes, x: Vector, y: Vector, positive: Any, names: Sequence[str]
) -> list[Key]:
    """The classes differ in shape as well as in colour."""
    style = {"alpha": 0.65, "markersize": 3.2} if len(x) > _MANY_ROWS else {}
    style = {"markersize": 5.5} if len(x) <= _FEW_ROWS else style
    first, second = names
    return [
        *points(axes, x[positive], y[positive], Key("triangle", "positive", second), **style),
        *points(axes, x[~positive], y[~positive], Key("circle", "negative", first), **style),
    ]


View = tuple[tuple[Vector, Vector], list[Key], str]
"""Where the rows go, the keys of the lines drawn, and the view in words."""


def _on_a_line(
    axes: Axes, X: Dense, positive: Any, decisions: Sequence[Decision], names: list[str]
) -> View:
    keys = []
    for decision, (shape, colour, dashes) in zip(decisions, _STROKES, strict=False):
        x, f = bounded(decision.grid[0]), bounded(decision.values)
        axes.plot(x, f, color=COLOURS[colour], linestyle=dashes)
        keys.append(Key(shape, colour, decision.name))
    if not decisions:
        name_axes(axes, names[0], "label y")
        axes.set(yticks=[-1, 1], ylim=(-2, 2))
        return (X[:, 0], np.where(positive, 1.0, -1.0)), [], "along their one feature"
    name_axes(axes, names[0], "score f(x)")
    keys += _level_keys(axes.axhline)
    return (X[:, 0], bounded(decisions[0].scores)), keys, "by their one feature and their score"


def _in_the_plane(
    axes: Axes, X: Dense, positive: Any, decisions: Sequence[Decision], names: list[str]
) -> View:
    keys = []
    for decision, (shape, colour, dashes) in zip(decisions, _STROKES, strict=False):
        crosses = contour(
            axes, decision.grid, decision.values, [0], colors=COLOURS[colour], linestyles=[dashes]
        )
        name = f"{decision.name}: {'f = 0' if crosses else 'no boundary in view'}"
        keys.append(Key(shape, colour, name))
        dotted = {"colors": COLOURS["muted"], "linestyles": "dotted", "linewidths": 1}
        if decision is decisions[0] and contour(
            axes, decision.grid, decision.values, [-1, 1], **dotted
        ):
            keys.append(Key("dotted", "muted", "its margins: f = ±1"))
    across, up = map(bounded, decisions[0].grid if decisions else grid_over(X))
    axes.set(xlim=(across[0], across[-1]), ylim=(up[0], up[-1]))
    if 1 / _MOST_STRETCH < np.ptp(across) / np.ptp(up) < _MOST_STRETCH:
        axes.set_aspect("equal")
    name_axes(axes, names[0], names[1])
    boundaries = " and ".join(decision.name for decision in decisions)
    shown = "in the plane" + f", with the boundary of {boundaries}" * bool(decisions)
    return (X[:, 0], X[:, 1]), keys, shown


def _along_the_score(
    axes: Axes, X: Dense, positive: Any, decisions: Sequence[Decision], names: list[str]
) -> View:
    if not decisions and X.shape[1] >= 2:
        name_axes(axes, names[0], names[1])
        return (X[:, 0], X[:, 1]), [], "by their first two features"
    scores = bounded(decisions[0].scores) if decisions else np.zeros(len(positive))
    keys = _level_keys(axes.axvline)
    if len(decisions) > 1:
        first, second = decisions[:2]
        name_axes(axes, f"score of {first.name}", f"score of {second.name}")
        axes.axline((0, 0), slope=1, color=COLOURS["second"], linestyle=_STROKES[1][2], lw=1)
        keys.append(Key("dashed", "second", "equal scores"))
        shown = f"by their scores under {first.name} and under {second.name}"
        return (scores, bounded(second.scores)), keys, shown
    name_axes(axes, "score f(x)", "")
    axes.set(yticks=[], ylim=(-0.6, 1.6))
    axes.spines["left"].set_visible(False)
    # Steps of the golden ratio spread the rows evenly, with no random numbers.
    spread = (np.arange(len(scores)) * _GOLDEN + 0.5) % 1 - 0.5
    return (scores, positive + 0.8 * spread), keys, "by their score, in one band for each class"


def _level_keys(line: Callable[..., Any]) -> list[Key]:
    score_levels(line, 0.8)
    return [Key("line", "muted", "boundary: f = 0"), Key("dotted", "muted", "margins: f = ±1")]
