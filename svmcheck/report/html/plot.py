"""Plots in the page's own colours and type, drawn without touching the user's Matplotlib.

    with plotting() as axes:
        axes.plot(C, errors, color=COLOURS["ink"])
        log_axis(axes.xaxis, min(C), max(C))
        name_axes(axes, "C", "errors")
        return finished(axes, "What it shows, in words.", [Key("line", "ink", "LOO")])

Every plot is as wide as a phone, so that its text is legible there. A wide page sets two abreast.
"""

import io
import math
import threading
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import matplotlib
import numpy as np
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.axis import Axis, XAxis
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator

from svmcheck.records.grid import FAR
from svmcheck.report.html.page import power_of_ten, printable, shortened
from svmcheck.report.html.svg import COLOURS as COLOURS
from svmcheck.report.html.svg import inline

WIDTH = 3.8  # inches

Shape = Literal["circle", "triangle", "square", "ring", "cross", "line", "dashed", "dotted", "band"]

_MARKERS: dict[str, dict[str, Any]] = {
    "circle": {"marker": "o", "markersize": 4.0, "markeredgewidth": 0},
    "triangle": {"marker": "^", "markersize": 4.8, "markeredgewidth": 0},
    "square": {"marker": "s", "markersize": 4.0, "markeredgewidth": 0},
    "ring": {"marker": "o", "markersize": 8.0, "markeredgewidth": 0.6, "markerfacecolor": "none"},
    "cross": {"marker": "x", "markersize": 7.0, "markeredgewidth": 1.2},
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
    """One entry of a legend. It is set in HTML, where a long label can wrap."""

    shape: Shape
    colour: str
    """A name in `COLOURS`."""
    label: str


@dataclass(frozen=True)
class Plot:
    svg: Markup
    keys: tuple[Key, ...]


@contextmanager
def plotting(height: float = 3.0) -> Iterator[Axes]:
    """Empty axes, this many inches high. Call `finished` before the block ends."""
    with _SETTINGS_LOCK, matplotlib.rc_context(), warnings.catch_warnings():
        matplotlib.rcdefaults()
        matplotlib.rcParams.update(_STYLE)
        # The browser sets the text, so a glyph that Matplotlib lacks does no harm; nor does a
        # crowded layout, or a range that it has to widen.
        warnings.simplefilter("ignore", UserWarning)
        with np.errstate(all="ignore"):
            yield Figure(figsize=(WIDTH, height)).add_subplot()


def finished(axes: Axes, description: str, keys: Iterable[Key] = ()) -> Plot:
    """The description is the text alternative: what a reader who cannot see the plot is told."""
    figure, document = axes.figure, io.StringIO()
    assert isinstance(figure, Figure)
    for text in (*axes.texts, axes.title, axes.xaxis.label, axes.yaxis.label):
        text.set_text(printable(text.get_text()))
    figure.tight_layout(pad=0.4)  # the constrained layout differs from run to run
    figure.set_layout_engine(None)
    figure.savefig(document, format="svg", metadata={"Date": None})
    return Plot(inline(document.getvalue(), printable(description)), tuple(keys))


def points(axes: Axes, x: Any, y: Any, key: Key, **style: Any) -> list[Key]:
    """Mark points as the key shows them. Returns the key if there are any, for the legend."""
    if not len(x):
        return []
    axes.plot(x, y, linestyle="none", color=COLOURS[key.colour], **_MARKERS[key.shape] | style)
    return [key]


def contour(axes: Axes, grid: Sequence[Any], values: Any, levels: list[int], **style: Any) -> bool:
    """Draw the levels that f crosses on a grid of two features. False if there are none."""
    across, up = map(bounded, grid)
    f = np.ma.masked_invalid(bounded(values).reshape(len(up), len(across)))
    crossed = [level for level in levels if f.count() and f.min() < level < f.max()]
    if crossed:
        axes.contour(across, up, f, crossed, zorder=3, **style)
    return bool(crossed)


def score_levels(line: Callable[..., Any], width: float) -> None:
    """f = 0, this wide, and f = ±1. `line` is the axes' ``axhline`` or ``axvline``."""
    line(0, color=COLOURS["muted"], linewidth=width)
    for margin in (-1, 1):
        line(margin, color=COLOURS["muted"], linewidth=1, linestyle="dotted")


def bounded(values: Any) -> Any:
    return np.clip(np.asarray(values, dtype=float), -FAR, FAR)


def columns(at: Any) -> tuple[Any, Any]:
    """The x and the y of points in rows."""
    x, y = np.transpose(at)
    return x, y


def name_axes(axes: Axes, x: str, y: str) -> None:
    axes.set_xlabel(shortened(x, 44))
    axes.set_ylabel(shortened(y, 32))


def log_axis(axis: Axis, low: float, high: float) -> None:
    """A log scale over these positive values. Matplotlib's own labels would need math text."""
    first, last = math.floor(math.log10(low)), math.ceil(math.log10(high))
    last = max(last, first + 1)
    (axis.axes.set_xscale if isinstance(axis, XAxis) else axis.axes.set_yscale)("log")
    exponents = range(max(first, -307), min(last, 308) + 1, math.ceil((last - first) / 6))
    axis.set_ticks([10.0**k for k in exponents], [power_of_ten(k) for k in exponents])
    axis.set_minor_locator(NullLocator())
