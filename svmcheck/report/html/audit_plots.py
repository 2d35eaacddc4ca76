"""The data, the margins and the spectrum of one binary problem."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from svmcheck.auditing.result import Result
from svmcheck.model.arrays import Dense
from svmcheck.records.evidence import Eigenvalues, Histogram, Pictures
from svmcheck.records.grid import FAR
from svmcheck.report.html.dataset import Decision, draw_data, feature_names, side_names
from svmcheck.report.html.page import number, power_of_ten
from svmcheck.report.html.plot import (
    COLOURS,
    Key,
    Plot,
    bounded,
    finished,
    log_axis,
    name_axes,
    plotting,
    points,
)
from svmcheck.wording import count

_TALL_BIN = 150  # past this count a single row would not show on a linear scale
_CROSSED_ROWS = 5
_MARGINS = {"classification": "margin y·f(x)", "regression": "ε − |y − f(x)|", "one_class": "f(x)"}


def data_plot(result: Result, pictures: Pictures, names: Sequence[str]) -> Plot:
    sample, plane = pictures.sample, pictures.plane
    y, grid = np.array(sample.y), [np.array(ticks) for ticks in plane.grid] if plane else []
    functions = [
        ("this model", sample.margins, plane and plane.values),
        ("the optimum", sample.optimal_margins, plane and plane.optimal_values),
    ]
    decisions = [
        Decision(name, y * np.array(margins), grid, np.array(values) if values else None)
        for name, margins, values in functions
        if margins is not None
    ]
    offending, columns = sample.offending, plane.columns if plane else ()
    crossed = [at for at in pictures.worst if offending and offending[at]]
    return draw_data(
        plane and np.array(plane.coordinates).T,
        y,
        decisions,
        classes=result.problem.classes,
        features=feature_names(columns, names),
        support=np.flatnonzero(sample.support or ()),
        marked=crossed[:_CROSSED_ROWS],
    )


def histogram_plot(result: Result, histogram: Histogram) -> Plot:
    """One class rises from the axis and the other hangs from it, so that neither is hidden."""
    edges = bounded(histogram.edges)
    counts = np.array([histogram.negative, histogram.positive], dtype=float)
    sides = zip((-1, 1), ("negative", "positive"), ("below", "above"), strict=True)
    with plotting() as axes:
        heights = _count_axis(axes, counts, _MARGINS[result.problem.kind])
        keys: list[Key] = []
        names, classifies = side_names(result.problem), result.problem.kind == "classification"
        for (sign, colour, side), row, name in zip(sides, heights, names, strict=True):
            axes.stairs(sign * row, edges, color=COLOURS[colour], alpha=0.75, fill=True)
            keys = [Key("square", colour, name + f", {side}" * classifies)] * bool(name) + keys
        axes.axhline(0, color=COLOURS["muted"], linewidth=0.6)
        axes.axvline(0, color=COLOURS["ink"], linewidth=0.8)
        keys.append(Key("line", "ink", "boundary: 0"))
        if classifies:
            axes.axvline(1, color=COLOURS["ink"], linewidth=1, linestyle="dotted")
            keys.append(Key("dotted", "ink", "margin: 1"))
        told = (
            f"A histogram of the margins of {count(int(counts.sum()), 'row')}, on a scale from "
            f"{number(edges[0])} to {number(edges[-1])}."
        )
        return finished(axes, told, keys)


def _count_axis(axes: Axes, counts: Dense, across: str) -> Dense:
    """Label both directions with counts, and return the bars' heights."""
    tallest = max(float(counts.max()), 1.0)
    tall = tallest > _TALL_BIN
    if tall:
        decades = int(np.log10(tallest))
        ticks = {k + 1.0: power_of_ten(k) for k in range(0, decades + 1, 1 + decades // 4)}
        counts = np.log10(np.maximum(10 * counts, 1))
    else:
        ticks = {k: number(k) for k in MaxNLocator(4, integer=True).tick_values(0, tallest)}
    ticks |= {-at: text for at, text in ticks.items()}
    axes.set_yticks(list(ticks), list(ticks.values()))
    below, above = counts.max(axis=1) + 0.06 * max(counts.max(), 1)
    axes.set_ylim(-below, above)
    name_axes(axes, across, "rows, on a log scale" if tall else "rows")
    return counts


def spectrum_plot(spectrum: Eigenvalues) -> Plot:
    ranks, values = np.array(spectrum.ranks), bounded(spectrum.values)
    floor = float(np.clip(spectrum.rounding, 1 / FAR, FAR / 10))
    sizes, negative = np.fmax(np.abs(values), floor), values < -spectrum.rounding
    with plotting() as axes:
        log_axis(axes.yaxis, floor, float(sizes.max()))
        axes.axhline(floor, color=COLOURS["muted"], linewidth=1, linestyle="dotted")
        key = Key("circle", "ink", "positive, or 0")
        keys = points(axes, ranks[~negative], sizes[~negative], key, markersize=3)
        key = Key("cross", "fail", "negative")
        keys += points(axes, ranks[negative], sizes[negative], key, markersize=5)
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
        axes.set_ylim(floor / 5, float(sizes.max()) * 5)
        name_axes(axes, "rank, from the largest to the least", "size of the eigenvalue")
        keys.append(Key("dotted", "muted", "0, as far as rounding can tell"))
        return finished(axes, f"The eigenvalues of M. {spectrum_range(spectrum)}", keys)


def spectrum_range(spectrum: Eigenvalues) -> str:
    first, last = spectrum.values[0], spectrum.values[-1]
    least = "0, within rounding" if abs(last) <= spectrum.rounding else number(last)
    return f"The largest is {number(first)}, and the least is {least}."
