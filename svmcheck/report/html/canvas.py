"""The strokes that the pictures are made of. They take rationals, and return a legend's keys."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from scipy.spatial import ConvexHull

from svmcheck.model.arrays import dense
from svmcheck.model.problem import Problem
from svmcheck.report.html.dataset import class_points
from svmcheck.report.html.page import number
from svmcheck.report.html.plot import COLOURS, Key, Plot, columns, finished, name_axes, points

_DASHES: dict[str, Any] = {"line": "solid", "dashed": (0, (4, 2)), "dotted": "dotted"}
_GAP = 8  # points between a mark and its note
_SIDES = {"left": (-1, 0), "right": (1, 0), "above": (0, 1), "below": (0, -1)}

BOUNDARY = Key("line", "ink", "f = 0")
MARGINS = Key("dotted", "muted", "f = ±1")


@dataclass(frozen=True)
class Picture:
    title: str
    caption: str
    plot: Plot


def picture(axes: Axes, keys: Iterable[Key], title: str, caption: str) -> Picture:
    """The text alternative names the axes and the marks, and then says what the caption says."""
    keys = list(dict.fromkeys(keys))
    names = " against ".join(filter(None, (axes.get_ylabel(), axes.get_xlabel())))
    marks = f", showing {'; '.join(key.label for key in keys)}" if keys else ""
    return Picture(title, caption, finished(axes, f"A plot of {names}{marks}. {caption}", keys))


def floats(values: Any) -> Any:
    return np.vectorize(float, otypes=[float])(np.asarray(values, dtype=object))


def fraction(value: Any) -> str:
    return str(value).replace("-", "−")


def decimal(value: Any, digits: int = 3) -> str:
    return number(float(value), digits)


def stroke(axes: Axes, x: Any, y: Any, key: Key, **style: Any) -> list[Key]:
    axes.plot(floats(x), floats(y), **_pen(key) | style)
    return [key]


def mark(axes: Axes, x: Any, y: Any, key: Key, **style: Any) -> list[Key]:
    if not np.size(x):
        return []
    size = {"ring": 11, "cross": 9}.get(key.shape, 5.5)
    return points(axes, floats(x), floats(y), key, **{"markersize": size, "zorder": 4} | style)


def note(axes: Axes, at: Any, text: str, sides: str = "above", colour: str = "ink") -> None:
    """Text beside a point: on one side, or on two, as in "above left"."""
    dx, dy = np.sum([_SIDES[side] for side in sides.split()], axis=0)
    axes.annotate(
        text,
        tuple(floats(at)),
        tuple(_GAP * np.array([dx, dy]) / np.hypot(dx, dy)),
        textcoords="offset points",
        ha=("center", "left", "right")[dx],
        va=("center", "bottom", "top")[dy],
        color=COLOURS[colour],
        zorder=6,
    )


def arrow(axes: Axes, tail: Any, head: Any, colour: str = "ink", style: str = "-|>") -> None:
    pen = {"arrowstyle": style, "color": COLOURS[colour], "shrinkA": 0, "shrinkB": 0, "lw": 1.2}
    axes.annotate("", tuple(floats(head)), tuple(floats(tail)), arrowprops=pen, zorder=5)


def rule(axes: Axes, *, x: Any = None, y: Any = None, key: Key = MARGINS) -> None:
    """A thin line across the whole plot."""
    draw = axes.axhline if x is None else axes.axvline
    draw(float(y if x is None else x), **_pen(key) | {"linewidth": 0.8, "zorder": 1})


def classes(axes: Axes, x: Any, y: Any, problem: Problem) -> list[Key]:
    """One marker for each row of the problem, at these coordinates."""
    first = len(axes.lines)
    keys = class_points(axes, floats(x), floats(y), problem.y > 0, ("class −1", "class +1"))
    for markers in axes.lines[first:]:
        markers.set(zorder=4, markersize=6)
    return keys


def plane(axes: Axes, problem: Problem, window: Sequence[float] | None = None) -> list[Key]:
    """The rows, on equal scales. The window is left, right, bottom and top."""
    X = dense(problem.X)
    window = window or np.column_stack([X.min(axis=0) - 0.6, X.max(axis=0) + 0.6]).ravel().tolist()
    axes.set(xlim=window[:2], ylim=window[2:], aspect="equal")
    axes.locator_params(nbins=5, integer=True)
    name_axes(axes, "feature 1", "feature 2")
    return classes(axes, *columns(X), problem)


def level(axes: Axes, w: Any, b: Any, key: Key = BOUNDARY, at: Sequence[int] = (0,)) -> list[Key]:
    """The lines on which w·x + b takes these values."""
    for value in at:
        stroke(axes, *columns(_line(w, b - value)), key)
    return [key]


def street(axes: Axes, w: Any, b: Any) -> list[Key]:
    """The boundary and both margins, with the band between them shaded."""
    shade(axes, np.vstack([_line(w, b - 1), _line(w, b + 1)[::-1]]), "muted", 0.08)
    return level(axes, w, b) + level(axes, w, b, MARGINS, (-1, 1))


def shade(axes: Axes, corners: Any, colour: str, opacity: float = 0.18) -> None:
    axes.fill(*floats(corners).T, color=COLOURS[colour], alpha=opacity, linewidth=0)


def hulls(axes: Axes, problem: Problem) -> list[Key]:
    for label, colour in ((1, "positive"), (-1, "negative")):
        rows = dense(problem.X)[problem.y == label]
        shade(axes, rows[ConvexHull(rows).vertices], colour)
    return [Key("band", "positive", "hull H₊"), Key("band", "negative", "hull H₋")]


def rings(axes: Axes, problem: Problem, rows: Any, label: str = "α > 0") -> list[Key]:
    x, y = dense(problem.X)[rows].T
    return mark(axes, x, y, Key("ring", "ink", label))


def foot(x: Any, w: Any, b: Any) -> Any:
    """The point of w·x + b = 0 that is nearest to x."""
    return x - w * (w @ x + b) / (w @ w)


def _line(w: Any, b: Any) -> Any:
    """Two points of w·x + b = 0, far outside any window."""
    w, b = floats(w), float(b)
    along = np.array([-w[1], w[0]]) / np.hypot(*w)
    return foot(np.zeros(2), w, b) + np.outer([-20, 20], along)


def _pen(key: Key) -> dict[str, Any]:
    width = 1.0 if key.shape == "dotted" else 1.3
    return {"color": COLOURS[key.colour], "linestyle": _DASHES[key.shape], "linewidth": width}
