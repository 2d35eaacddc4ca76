"""What every plot is drawn on, in the page's own colours and type.

    with drawing("C", "errors") as canvas:
        canvas.line(C, errors, Key("line", "ink", "leave-one-out"))
        return canvas.plot("What it shows, in words.")

A `Key` says how a thing is drawn, and joins the legend if it has a label. Coordinates may be
rationals. For anything else, use ``canvas.axes``. Every plot is as wide as a phone, so that its
text is legible there, and the user's own Matplotlib settings neither matter nor change.
"""

import io
import math
import threading
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Literal, NamedTuple

import matplotlib
import numpy as np
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.axis import Axis, XAxis
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator

from svmcheck.model.arrays import Vector, dense
from svmcheck.model.problem import Problem
from svmcheck.records.grid import FAR
from svmcheck.report.html.page import power_of_ten, printable, shortened
from svmcheck.report.html.svg import COLOURS as COLOURS
from svmcheck.report.html.svg import inline

Shape = Literal["circle", "triangle", "square", "ring", "cross", "line", "dashed", "dotted", "band"]

_WIDTH = 3.8  # inches
_NOTE_GAP = 8  # points between a mark and its note
_SIDES = {"left": (-1, 0), "right": (1, 0), "above": (0, 1), "below": (0, -1)}
_FEW_ROWS, _MANY_ROWS = 20, 150

_MARKERS: dict[str, dict[str, Any]] = {
    "circle": {"marker": "o", "markersize": 5.5, "markeredgewidth": 0},
    "triangle": {"marker": "^", "markersize": 6.5, "markeredgewidth": 0},
    "square": {"marker": "s", "markersize": 5.5, "markeredgewidth": 0},
    "ring": {"marker": "o", "markersize": 11, "markeredgewidth": 0.6, "markerfacecolor": "none"},
    "cross": {"marker": "x", "markersize": 9, "markeredgewidth": 1.2},
}
_PENS: dict[str, tuple[Any, float]] = {
    "line": ("solid", 1.3),
    "dashed": ((0, (4, 2)), 1.3),
    "dotted": ("dotted", 1.0),
}
_STYLE: Any = {
    "svg.fonttype": "none",
    "svg.hashsalt": "svmcheck",
    "text.parse_math": False,
    "font.size": 9,
    "text.color": COLOURS["ink"],
    "figure.facecolor": "none",
    "axes.facecolor": "none",
    "axes.edgecolor": COLOURS["muted"],
    "axes.labelcolor": COLOURS["ink"],
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.limits": (-4, 5),
    "grid.color": COLOURS["rule"],
    "lines.linewidth": 1.3,
    "legend.frameon": False,
    **{f"{axis}tick.color": COLOURS["muted"] for axis in "xy"},
    **{f"{axis}tick.labelsize": 8.5 for axis in "xy"},
    **{f"{axis}tick.major.width": 0.6 for axis in "xy"},
}

_SETTINGS_LOCK = threading.RLock()  # Matplotlib's settings are global


class Key(NamedTuple):
    """A style, and its entry in the legend, which is set in HTML so that a long label can wrap."""

    shape: Shape
    colour: str
    """A name in `COLOURS`."""
    label: str = ""


CURVE = Key("line", "ink")
GUIDE = Key("dotted", "muted")
BOUNDARY = Key("line", "ink", "boundary: f = 0")
MARGINS = Key("dotted", "muted", "margins: f = ±1")
OVERLAID: dict[str, Any] = {"linewidth": 4, "alpha": 0.55, "dashes": (2, 1.5)}
"""The style of a line that lies on another, and lets it show."""


class Plot(NamedTuple):
    svg: Markup
    keys: tuple[Key, ...]


class Picture(NamedTuple):
    title: str
    caption: str
    plot: Plot | None
    """None where the caption says why there is nothing to draw."""


class Canvas:
    """Axes, and the legend of what has been drawn on them.

    Attributes:
        mark_scale: The size of the marks, relative to that for a few rows.
    """

    def __init__(self, axes: Axes) -> None:
        self.axes = axes
        self.mark_scale = 1.0
        self._keys: list[Key] = []

    def name_axes(self, across: str, up: str) -> None:
        self.axes.set(xlabel=shortened(across, 44), ylabel=shortened(up, 32))

    def legend(self, *keys: Key) -> None:
        """List the keys that have labels: marks first, then lines, then bands."""
        self._keys = [key for key in dict.fromkeys([*self._keys, *keys]) if key.label]
        self._keys.sort(key=lambda key: (key.shape == "band", key.shape in _PENS))

    def line(self, x: Any, y: Any, key: Key = CURVE, **style: Any) -> None:
        self.axes.plot(bounded(x), bounded(y), **_pen(key) | style)
        self.legend(key)

    def marks(self, x: Any, y: Any, key: Key, **style: Any) -> None:
        if np.size(x):
            look: Any = {**_MARKERS[key.shape], "color": COLOURS[key.colour], "zorder": 4, **style}
            look["markersize"] *= self.mark_scale
            self.axes.plot(bounded(x), bounded(y), linestyle="none", **look)
            self.legend(key)

    def rule(self, *, x: Any = None, y: Any = None, key: Key = GUIDE) -> None:
        """A thin line across the whole plot."""
        draw, at = (self.axes.axhline, y) if x is None else (self.axes.axvline, x)
        draw(float(at), **_pen(key) | {"linewidth": 0.9})
        self.legend(key)

    def band(self, left: float, right: float, key: Key, opacity: float = 0.12) -> None:
        """An upright strip across the whole plot."""
        self.axes.axvspan(left, right, color=COLOURS[key.colour], alpha=opacity, linewidth=0)
        self.legend(key)

    def shade(self, corners: Any, key: Key, opacity: float = 0.18) -> None:
        self.axes.fill(*columns(corners), color=COLOURS[key.colour], alpha=opacity, linewidth=0)
        self.legend(key)

    def contour(self, grid: Sequence[Any], values: Any, levels: list[int], key: Key) -> bool:
        """Draw the levels that f crosses on a grid of two features. False if there are none."""
        across, up = map(bounded, grid)
        f = np.ma.masked_invalid(bounded(values).reshape(len(up), len(across)))
        crossed = [level for level in levels if f.count() and f.min() < level < f.max()]
        if crossed:
            dashes, width = _PENS[key.shape]
            look: Any = {"colors": COLOURS[key.colour], "linestyles": [dashes], "linewidths": width}
            self.axes.contour(across, up, f, crossed, zorder=3, **look)
            self.legend(key)
        return bool(crossed)

    def note(self, at: Any, text: str, sides: str = "above", colour: str = "ink") -> None:
        """Text beside a point: on one side, or on two, as in "above left"."""
        dx, dy = np.sum([_SIDES[side] for side in sides.split()], axis=0)
        self.axes.annotate(
            text,
            tuple(bounded(at)),
            tuple(_NOTE_GAP * self.mark_scale * np.array([dx, dy]) / np.hypot(dx, dy)),
            textcoords="offset points",
            ha=("center", "left", "right")[dx],
            va=("center", "bottom", "top")[dy],
            color=COLOURS[colour],
            zorder=6,
        )

    def arrow(self, tail: Any, head: Any, colour: str = "ink", style: str = "-|>") -> None:
        pen = {"arrowstyle": style, "color": COLOURS[colour], "shrinkA": 0, "shrinkB": 0, "lw": 1.2}
        self.axes.annotate("", tuple(bounded(head)), tuple(bounded(tail)), arrowprops=pen, zorder=5)

    def classes(
        self, x: Any, y: Any, signs: Any, names: Sequence[str] = ("class −1", "class +1")
    ) -> None:
        """A mark for each row. Where the classes coincide, the triangle sits in a larger circle."""
        at, positive = np.column_stack([bounded(x), bounded(y)]), np.asarray(signs) > 0
        below, above = Key("circle", "negative", names[0]), Key("triangle", "positive", names[1])
        opacity = 0.65 if len(at) > _MANY_ROWS else 1.0
        self.marks(*columns(at[positive]), above, alpha=opacity)
        self.marks(*columns(at[~positive]), below, alpha=opacity)
        both = (at[:, None] == at[positive]).all(axis=2).any(axis=1) & ~positive
        self.marks(*columns(at[both]), below, markersize=9)
        self.marks(*columns(at[both]), above, markeredgecolor=COLOURS["paper"], markeredgewidth=0.7)

    def plane(self, problem: Problem, window: Sequence[float] | None = None) -> None:
        """The rows of two features, on equal scales. The window is left, right, bottom and top."""
        X = dense(problem.X)
        around = np.column_stack([X.min(axis=0) - 0.6, X.max(axis=0) + 0.6]).ravel()
        left, right, bottom, top = window or around
        self.axes.set(xlim=(left, right), ylim=(bottom, top), aspect="equal")
        self.axes.locator_params(nbins=5, integer=True)
        self.name_axes("feature 1", "feature 2")
        self.classes(*columns(X), problem.y)

    def rings(self, rows: Any, label: str = "α > 0") -> None:
        self.marks(*columns(rows), Key("ring", "muted", label))

    def score_levels(self, axis: Literal["x", "y"], *, margins: bool = True) -> None:
        """f = 0 and f = ±1, on the axis that shows f."""
        self.rule(**{axis: 0}, key=BOUNDARY._replace(colour="muted"))
        for level in (-1, 1) * margins:
            self.rule(**{axis: level}, key=MARGINS)

    def boundary(self, grid: Sequence[Any], values: Any, key: Key = BOUNDARY) -> None:
        """f = 0 on a grid of two features. If it is not there, the legend says so."""
        if not self.contour(grid, values, [0], key):
            self.legend(key._replace(label=f"{key.label}, not in view"))

    def hyperplane(self, w: Any, b: Any, key: Key = BOUNDARY, **style: Any) -> None:
        """The line w·x + b = 0 across a window that is already set."""
        self.line(*columns(_far_ends(w, b)), key, **style)

    def street(self, w: Any, b: Any) -> None:
        """The boundary of f = w·x + b and both margins, with the band between them shaded."""
        corners = np.vstack([_far_ends(w, b - 1), _far_ends(w, b + 1)[::-1]])
        self.shade(corners, Key("band", "muted"), 0.08)
        for level, key in ((0, BOUNDARY), (-1, MARGINS), (1, MARGINS)):
            self.hyperplane(w, b - level, key)

    def plot(self, description: str) -> Plot:
        """The description is the text alternative, for a reader who cannot see the plot."""
        axes, figure, document = self.axes, self.axes.figure, io.StringIO()
        assert isinstance(figure, Figure)
        for text in (*axes.texts, axes.title, axes.xaxis.label, axes.yaxis.label):
            text.set_text(printable(text.get_text()))
        figure.tight_layout(pad=0.4)  # the constrained layout differs from run to run
        figure.set_layout_engine(None)
        figure.savefig(document, format="svg", metadata={"Date": None})
        return Plot(inline(document.getvalue(), printable(description)), tuple(self._keys))

    def picture(self, title: str, caption: str) -> Picture:
        """A plot whose text alternative is the names of its axes and marks, and its caption."""
        names = " against ".join(filter(None, (self.axes.get_ylabel(), self.axes.get_xlabel())))
        marks = f", showing {'; '.join(key.label for key in self._keys)}" * bool(self._keys)
        return Picture(title, caption, self.plot(f"A plot of {names}{marks}. {caption}"))


@contextmanager
def drawing(
    across: str = "", up: str = "", *, height: float = 3.0, rows: int = 0
) -> Iterator[Canvas]:
    """Empty axes with these names, this many inches high. The more rows, the smaller the marks.

    Call `Canvas.plot` or `Canvas.picture` before the block ends.
    """
    with _SETTINGS_LOCK, matplotlib.rc_context(), warnings.catch_warnings():
        matplotlib.rcdefaults()
        matplotlib.rcParams.update(_STYLE)
        # The browser sets the text, so a glyph that Matplotlib lacks does no harm; nor does a
        # crowded layout, or a range that it has to widen.
        warnings.simplefilter("ignore", UserWarning)
        with np.errstate(all="ignore"):
            canvas = Canvas(Figure(figsize=(_WIDTH, height)).add_subplot())
            canvas.name_axes(across, up)
            canvas.mark_scale = 1.0 if rows <= _FEW_ROWS else 0.73 if rows <= _MANY_ROWS else 0.58
            yield canvas


def log_axis(axis: Axis, low: float, high: float) -> None:
    """A log scale over these positive values. Matplotlib's own labels would need math text."""
    first, last = math.floor(math.log10(low)), math.ceil(math.log10(high))
    last = max(last, first + 1)
    (axis.axes.set_xscale if isinstance(axis, XAxis) else axis.axes.set_yscale)("log")
    exponents = range(max(first, -307), min(last, 308) + 1, math.ceil((last - first) / 6))
    axis.set_ticks([10.0**k for k in exponents], [power_of_ten(k) for k in exponents])
    axis.set_minor_locator(NullLocator())


def floats(values: Any) -> Vector:
    """Rationals are rounded. None, which a record holds for a number that is not finite, is NaN."""
    return np.array(values, dtype=float)


def bounded(values: Any) -> Any:
    return np.clip(floats(values), -FAR, FAR)


def columns(points: Any) -> tuple[Any, Any]:
    """The x and the y of points in rows."""
    x, y = floats(points).T
    return x, y


def foot(x: Any, w: Any, b: Any) -> Any:
    """The point of w·x + b = 0 that is nearest to x."""
    return x - w * (w @ x + b) / (w @ w)


def _far_ends(w: Any, b: Any) -> Any:
    """Two points of w·x + b = 0, far outside the window of a textbook example."""
    w, b = floats(w), float(b)
    along = np.array([-w[1], w[0]]) / np.hypot(*w)
    return foot(np.zeros(2), w, b) + np.outer([-20, 20], along)


def _pen(key: Key) -> dict[str, Any]:
    dashes, width = _PENS[key.shape]
    return {"color": COLOURS[key.colour], "linestyle": dashes, "linewidth": width}
