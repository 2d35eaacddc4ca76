"""The plots of one binary problem: f on its data, the KKT conditions, margins and spectrum."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.ticker import MaxNLocator

from svmcheck.model.arrays import Dense, Vector
from svmcheck.records.audit import AuditRecord, ProblemSummary
from svmcheck.records.evidence import Eigenvalues, Histogram, Pictures, Plane, Sample
from svmcheck.records.grid import FAR
from svmcheck.report.html.canvas import (
    COLOURS,
    MARGINS,
    Canvas,
    Key,
    Plot,
    bounded,
    columns,
    drawing,
    log_axis,
)
from svmcheck.report.html.page import class_names, number, power_of_ten
from svmcheck.wording import count

_MOST_STRETCH = 2.5  # two features whose ranges are within this factor get one scale
_GOLDEN = (5**0.5 - 1) / 2
_MODEL, _OPTIMUM = Key("line", "ink", "this model"), Key("dashed", "second", "the optimum")
_TALL_BIN = 150  # past this count a single row would not show on a linear scale
_CROSSED_ROWS = 5
_MARGINS = {"classification": "margin y·f(x)", "regression": "ε − |y − f(x)|", "one_class": "f(x)"}
_ZERO = {
    "classification": "the boundary",
    "regression": "the tube's edge",
    "one_class": "the boundary",
}
_SMALL_SHARE = 0.25  # where no α reaches this share of C, the axis stops short of C
_ACROSS = {"classification": "margin − 1", "regression": "ε − |y − f|", "one_class": "f(x)"}
_FINEST = 1e-16  # no margin near 1 is known more closely

_Placed = tuple[tuple[Vector, Vector], str]
"""Where a view puts the rows, and the view in words."""


def data_plot(result: AuditRecord, pictures: Pictures, names: Sequence[str]) -> Plot | None:
    """None for one class in other than two dimensions, where the histogram says it all."""
    sample, plane, problem = pictures.sample, pictures.plane, result.problem
    with drawing(rows=len(sample.rows)) as canvas:
        if sample.targets is not None:
            (across, up), view = _in_the_tube(canvas, sample, problem.epsilon or 0.0)
        elif plane is not None and len(plane.columns) == 2:
            (across, up), view = _in_the_plane(canvas, plane, names, bool(problem.classes))
        elif not problem.classes:
            return None
        elif plane is not None:
            (across, up), view = _on_a_line(canvas, sample, plane, names)
        else:
            (across, up), view = _along_the_score(canvas, sample)
        if problem.classes:
            canvas.classes(across, up, sample.y, class_names(problem.classes))
        else:
            canvas.marks(across, up, Key("circle", "positive", "rows"), markersize=4.5)
        at = np.column_stack([across, up])
        canvas.rings(at[np.flatnonzero(sample.support or ())], "support vectors")
        worst = [row for row in pictures.worst if sample.offending and sample.offending[row]]
        canvas.marks(*columns(at[worst[:_CROSSED_ROWS]]), Key("cross", "fail", "worst rows"))
        return canvas.plot(f"{count(len(at), 'row')}, {view}.")


def _in_the_tube(canvas: Canvas, sample: Sample, epsilon: float) -> _Placed:
    targets = bounded(sample.targets)
    scores = bounded(targets + np.array(sample.y) * (bounded(sample.margins) - epsilon))
    ends = np.array([np.nanmin([scores, targets]), np.nanmax([scores, targets])])
    canvas.name_axes("prediction f(x)", "target y")
    canvas.line(ends, ends, Key("line", "ink", "y = f"), linewidth=1)
    for side in (-epsilon, epsilon):
        canvas.line(ends, ends + side, Key("dotted", "ink", "the tube: ±ε"))
    return (scores, targets), "each target against its prediction, with the tube"


def _in_the_plane(canvas: Canvas, plane: Plane, names: Sequence[str], margins: bool) -> _Placed:
    canvas.name_axes(*_feature_names(plane, names))
    canvas.boundary(plane.grid, plane.values, _MODEL)
    if margins:
        canvas.contour(plane.grid, plane.values, [-1, 1], MARGINS)
    if plane.optimal_values is not None:
        canvas.boundary(plane.grid, plane.optimal_values, _OPTIMUM)
    across, up = map(bounded, plane.grid)
    canvas.axes.set(xlim=(across[0], across[-1]), ylim=(up[0], up[-1]))
    if 1 / _MOST_STRETCH < np.ptp(across) / np.ptp(up) < _MOST_STRETCH:
        canvas.axes.set_aspect("equal")
    x, y = bounded(plane.coordinates)
    return (x, y), "in the plane, with the boundary f = 0"


def _on_a_line(canvas: Canvas, sample: Sample, plane: Plane, names: Sequence[str]) -> _Placed:
    canvas.name_axes(_feature_names(plane, names)[0], "score f(x)")
    canvas.line(plane.grid[0], plane.values, _MODEL)
    if plane.optimal_values is not None:
        canvas.line(plane.grid[0], plane.optimal_values, _OPTIMUM)
    canvas.score_levels("y")
    scores = bounded(sample.margins) * sample.y
    return (bounded(plane.coordinates[0]), scores), "by their one feature and their score"


def _along_the_score(canvas: Canvas, sample: Sample) -> _Placed:
    scores = bounded(sample.margins) * sample.y
    canvas.score_levels("x", margins=sample.optimal_margins is None)
    if sample.optimal_margins is not None:
        canvas.name_axes("score of this model", "score of the optimum")
        canvas.axes.axline((0, 0), slope=1, color=COLOURS["second"], dashes=(4, 2), linewidth=1)
        canvas.legend(_OPTIMUM._replace(label="equal scores"))
        optimal = bounded(sample.optimal_margins) * sample.y
        return (scores, optimal), "by their scores under this model and under the optimum"
    canvas.name_axes("score f(x)", "")
    canvas.axes.set(yticks=[], ylim=(-0.6, 1.6))
    canvas.axes.spines["left"].set_visible(False)
    # Steps of the golden ratio spread the rows evenly, with no random numbers.
    spread = (np.arange(len(scores)) * _GOLDEN + 0.5) % 1 - 0.5
    heights = (np.array(sample.y) > 0) + 0.8 * spread
    return (scores, heights), "by their score, in one band for each class"


def _feature_names(plane: Plane, names: Sequence[str]) -> list[str]:
    return [names[j] if 0 <= j < len(names) else f"column {j} of X" for j in plane.columns]


def _side_names(problem: ProblemSummary) -> list[str]:
    """What the rows with y = −1 and with y = +1 are called."""
    if problem.kind == "regression":
        return ["targets below f", "targets above f"]
    return class_names(problem.classes) or ["", "rows"]


def histogram_plot(result: AuditRecord, histogram: Histogram) -> Plot:
    """One class rises from the axis and the other hangs from it, so that neither is hidden."""
    edges = bounded(histogram.edges)
    counts = np.array([histogram.negative, histogram.positive], dtype=float)
    sides = (-1, "negative"), (1, "positive")
    with drawing() as canvas:
        heights = _count_axis(canvas, counts, _MARGINS[result.problem.kind])
        names, classifies = _side_names(result.problem), result.problem.kind == "classification"
        for (sign, colour), row, name in [*zip(sides, heights, names, strict=True)][::-1]:
            canvas.axes.stairs(sign * row, edges, color=COLOURS[colour], alpha=0.75, fill=True)
            canvas.legend(Key("square", colour, name))
        canvas.axes.locator_params("x", nbins=6)
        canvas.rule(y=0, key=Key("line", "muted"))
        canvas.rule(x=0, key=Key("line", "ink", _ZERO[result.problem.kind]))
        if classifies:
            canvas.rule(x=1, key=Key("dotted", "ink", "the margin"))
        told = (
            f"A histogram of the margins of {count(int(counts.sum()), 'row')}, on a scale from "
            f"{number(edges[0])} to {number(edges[-1])}."
        )
        return canvas.plot(told)


def _count_axis(canvas: Canvas, counts: Dense, across: str) -> Dense:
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
    canvas.axes.set_yticks(list(ticks), list(ticks.values()))
    below, above = counts.max(axis=1) + 0.06 * max(counts.max(), 1)
    canvas.axes.set_ylim(-below, above)
    canvas.name_axes(across, "rows, on a log scale" if tall else "rows")
    return counts


def spectrum_plot(spectrum: Eigenvalues) -> Plot:
    ranks, values = np.array(spectrum.ranks), bounded(spectrum.values)
    floor = float(np.clip(spectrum.rounding, 1 / FAR, FAR / 10))
    sizes, negative = np.fmax(np.abs(values), floor), values < -spectrum.rounding
    with drawing("eigenvalues, from the largest to the least", "absolute value") as canvas:
        log_axis(canvas.axes.yaxis, floor, float(sizes.max()))
        key = Key("circle", "ink", "positive, or 0")
        canvas.marks(ranks[~negative], sizes[~negative], key, markersize=3)
        key = Key("cross", "fail", "negative")
        canvas.marks(ranks[negative], sizes[negative], key, markersize=5)
        canvas.axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
        canvas.axes.set_ylim(floor / 5, float(sizes.max()) * 5)
        canvas.rule(y=floor, key=Key("dotted", "muted", "rounding error"))
        return canvas.plot(f"The eigenvalues of the kernel matrix. {spectrum_range(spectrum)}")


def is_indefinite(spectrum: Eigenvalues | None) -> bool:
    return spectrum is not None and spectrum.values[-1] < -spectrum.rounding


def spectrum_range(spectrum: Eigenvalues) -> str:
    first, last = spectrum.values[0], spectrum.values[-1]
    least = "0, within rounding" if abs(last) <= spectrum.rounding else number(last)
    return f"The largest is {number(first)}, and the least is {least}."


def kkt_plot(result: AuditRecord, pictures: Pictures) -> Plot:
    sample, problem, tol = pictures.sample, result.problem, max(result.tol, _FINEST) * pictures.unit
    classifies = problem.kind == "classification"
    with drawing(rows=len(sample.rows)) as canvas:
        across = _stretched(bounded(sample.margins) - classifies, tol)
        up = bounded(np.divide(sample.alpha or (), 1.0 if problem.C is None else sample.cost))
        ends = min(_extreme(np.min, across), -1.2) - 0.2, max(_extreme(np.max, across), 1.2) + 0.2
        top = _top(problem, _extreme(np.max, up))
        band = _stretched(tol, tol)
        canvas.band(-band, band, Key("band", "muted", "the tolerance"), 0.18)
        x, y = _curve(problem, ends, top, tol)
        canvas.line(
            x,
            y,
            Key("line", "ink", "optimal"),
            linewidth=1,
        )
        canvas.classes(across, up, sample.y, _side_names(problem))
        off = np.array(sample.offending)
        canvas.marks(across[off], up[off], Key("cross", "fail", "off the line"))
        bottom = min(_extreme(np.min, up), 0.0)
        canvas.axes.set(
            xlim=ends, ylim=(bottom - 0.05 * (top - bottom), top + 0.05 * (top - bottom))
        )
        _ticks(canvas, ends, tol)
        share = "α" if problem.C is None else "α / (C × weight)" if problem.weighted else "α / C"
        canvas.name_axes(f"{_ACROSS[problem.kind]} (log scale)", share)
        told = f"{share} against the margin, with the line on which an optimum lies."
        return canvas.plot(f"{told} {offenders(result, pictures)}")


def kkt_rule(problem: ProblemSummary) -> str:
    """The KKT conditions in words."""
    easy, hard = {
        "classification": ("beyond the margin", "inside it"),
        "regression": ("inside the tube", "outside it"),
        "one_class": ("inside the boundary", "outside it"),
    }[problem.kind]
    if problem.C is None:
        return f"α = 0 {easy}, and no row is {hard}"
    limit = "= C × weight" if problem.weighted else "= C"
    return f"α = 0 {easy}, and α {limit if problem.loss == 'hinge' else 'grows'} {hard}"


def offenders(result: AuditRecord, pictures: Pictures) -> str:
    band = number(result.tol * pictures.unit)
    if not pictures.offenders:
        return f"No row is off it by more than {band}, if an α very near a limit counts as on it."
    verb = "is" if pictures.offenders == 1 else "are"
    return (
        f"{pictures.offenders:,} of {count(pictures.population, 'row')} {verb} off it by more than "
        f"{band}."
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


def _ticks(canvas: Canvas, ends: tuple[float, float], tol: float) -> None:
    step = math.ceil((ends[1] - ends[0]) / 7)
    ticks = {0.0: "0"}
    for exponent in range(round(math.log10(tol)) + step, 301, step):
        at, text = float(_stretched(10.0**exponent, tol)), power_of_ten(exponent)
        ticks |= {-at: f"−{text}", at: f"+{text}"}
    shown = sorted(at for at in ticks if ends[0] <= at <= ends[1])
    canvas.axes.set_xticks(shown, [ticks[at] for at in shown])
