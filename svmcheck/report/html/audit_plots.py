"""The data, the margins and the spectrum of one binary problem.

The picture of a model that has no classes: a regression's fit, or a one-class boundary.

Each multiplier against its margin, with the curve on which an optimum's rows must lie.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from svmcheck.model.arrays import Dense, Vector
from svmcheck.records.audit import AuditRecord, ProblemSummary
from svmcheck.records.evidence import Eigenvalues, Histogram, Pictures, Plane
from svmcheck.records.grid import FAR
from svmcheck.report.html.dataset import (
    Decision,
    class_points,
    draw_data,
    feature_names,
    side_names,
)
from svmcheck.report.html.page import number, power_of_ten
from svmcheck.report.html.plot import (
    COLOURS,
    Key,
    Plot,
    bounded,
    contour,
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


def data_plot(result: AuditRecord, pictures: Pictures, names: Sequence[str]) -> Plot:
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


def histogram_plot(result: AuditRecord, histogram: Histogram) -> Plot:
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


def fit_plot(result: AuditRecord, pictures: Pictures, names: Sequence[str]) -> Plot | None:
    """None for one class in other than two dimensions, where the histogram says it all."""
    sample, plane = pictures.sample, pictures.plane
    with plotting() as axes:
        if sample.targets is not None:
            across, up, keys = _tube(axes, result, pictures)
            shown = "Each target against its prediction, with the tube"
        elif plane is not None and len(plane.columns) == 2:
            across, up, keys = _boundary(axes, plane, names)
            shown = "The rows, with the boundary f = 0"
        else:
            return None
        ringed = np.flatnonzero(sample.support or ())
        keys += points(axes, across, up, Key("circle", "positive", "rows"), markersize=3.2)
        keys += points(axes, across[ringed], up[ringed], Key("ring", "muted", "support vectors"))
        return finished(axes, f"{shown}, for {count(len(across), 'row')}.", keys)


def _tube(axes: Axes, result: AuditRecord, pictures: Pictures) -> tuple[Vector, Vector, list[Key]]:
    sample, epsilon = pictures.sample, result.problem.epsilon or 0.0
    targets = bounded(sample.targets or ())
    scores = bounded(targets + np.array(sample.y) * (bounded(sample.margins) - epsilon))
    ends = np.array([np.nanmin([scores, targets]), np.nanmax([scores, targets])])
    axes.plot(ends, ends, color=COLOURS["ink"], linewidth=1)
    for side in (-epsilon, epsilon):
        axes.plot(ends, ends + side, color=COLOURS["ink"], linewidth=1, linestyle="dotted")
    name_axes(axes, "prediction f(x)", "target y")
    return scores, targets, [Key("line", "ink", "y = f"), Key("dotted", "ink", "the tube: ±ε")]


def _boundary(axes: Axes, plane: Plane, names: Sequence[str]) -> tuple[Vector, Vector, list[Key]]:
    keys = []
    for values, key, style in (
        (plane.values, Key("line", "ink", "this model: f = 0"), "solid"),
        (plane.optimal_values, Key("dashed", "second", "the optimum: f = 0"), "dashed"),
    ):
        pen = {"colors": COLOURS[key.colour], "linestyles": style}
        if values is not None and contour(axes, plane.grid, values, [0], **pen):
            keys.append(key)
    name_axes(axes, *feature_names(plane.columns, names))
    across, up = map(bounded, plane.coordinates)
    return across, up, keys


_SMALL_SHARE = 0.25  # where no α reaches this share of C, the axis stops short of C
_ACROSS = {"classification": "margin − 1", "regression": "ε − |y − f|", "one_class": "f(x)"}
_FINEST = 1e-16  # no margin near 1 is known more closely


def kkt_plot(result: AuditRecord, pictures: Pictures) -> Plot:
    sample, problem, tol = pictures.sample, result.problem, max(result.tol, _FINEST) * pictures.unit
    classifies = problem.kind == "classification"
    with plotting() as axes:
        across = _stretched(bounded(sample.margins) - classifies, tol)
        up = bounded(np.divide(sample.alpha or (), 1.0 if problem.C is None else sample.cost))
        ends = min(_extreme(np.min, across), -1.2) - 0.2, max(_extreme(np.max, across), 1.2) + 0.2
        top = _top(problem, _extreme(np.max, up))
        band = _stretched(tol, tol)
        axes.axvspan(-band, band, color=COLOURS["muted"], alpha=0.18, linewidth=0)
        axes.plot(*_curve(problem, ends, top, tol), color=COLOURS["ink"], linewidth=1)
        keys = class_points(axes, across, up, np.array(sample.y) > 0, side_names(problem))
        off = np.array(sample.offending)
        keys += points(axes, across[off], up[off], Key("cross", "fail", "off by more than tol"))
        bottom = min(_extreme(np.min, up), 0.0)
        axes.set(xlim=ends, ylim=(bottom - 0.05 * (top - bottom), top + 0.05 * (top - bottom)))
        _ticks(axes, ends, tol)
        share = "α" if problem.C is None else "α / Cᵢ" if problem.weighted else "α / C"
        name_axes(axes, f"{_ACROSS[problem.kind]}, on a log scale to each side", share)
        keys += [Key("line", "ink", "where an optimum lies"), Key("band", "muted", "±tol")]
        told = f"{share} against the margin, with the curve on which an optimum lies."
        return finished(axes, f"{told} {offenders(result, pictures)}", keys)


def offenders(result: AuditRecord, pictures: Pictures) -> str:
    band = number(result.tol * pictures.unit)
    if not pictures.offenders:
        return f"No row is off it by more than {band}, dust aside."
    verb = "is" if pictures.offenders == 1 else "are"
    return (
        f"{pictures.offenders:,} of {count(pictures.population, 'row')} {verb} off it by more than "
        f"{band}. The largest miss of a margin is {number(result.kkt_violation)}."
    )


def _stretched(excess: Any, tol: float) -> Any:
    """Linear within tol of 0 and logarithmic beyond, so that a small miss shows beside far rows."""
    return np.sign(excess) * (np.log10(np.abs(excess) + tol) - math.log10(tol))


def _extreme(reduce: Any, values: Vector) -> float:
    return float(reduce(values[np.isfinite(values)], initial=0.0))


def _top(problem: ProblemSummary, highest: float) -> float:
    boxed = problem.C is not None and problem.loss == "hinge"
    return max(highest, 1.0) if boxed and highest >= _SMALL_SHARE else highest or 1.0


def _curve(problem: ProblemSummary, ends: tuple[float, float], top: float, tol: float) -> Any:
    left, right = ends
    if problem.C is None:
        return [0, 0, right], [2 * top, 0, 0]
    if problem.loss == "hinge":
        height = min(1.0, 2 * top)
        return [left, 0, 0, right], [height, height, 0, 0]
    across = np.append(np.linspace(left, 0, 80), right)
    shortfall = np.maximum(10 ** (math.log10(tol) - across) - tol, 0)
    return across, np.minimum(2 * shortfall, 2 * top)


def _ticks(axes: Axes, ends: tuple[float, float], tol: float) -> None:
    step = math.ceil((ends[1] - ends[0]) / 7)
    ticks = {0.0: "0"}
    for exponent in range(round(math.log10(tol)) + step, 301, step):
        at, text = float(_stretched(10.0**exponent, tol)), power_of_ten(exponent)
        ticks |= {-at: f"−{text}", at: f"+{text}"}
    shown = sorted(at for at in ticks if ends[0] <= at <= ends[1])
    axes.set_xticks(shown, [ticks[at] for at in shown])
