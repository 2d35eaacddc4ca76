"""Each multiplier against its margin, with the curve on which an optimum's rows must lie."""

import math
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from svmcheck.auditing.result import ProblemSummary, Result
from svmcheck.model.arrays import Vector
from svmcheck.records.evidence import Pictures
from svmcheck.report.html.dataset import class_points, side_names
from svmcheck.report.html.page import number, power_of_ten
from svmcheck.report.html.plot import (
    COLOURS,
    Key,
    Plot,
    bounded,
    finished,
    name_axes,
    plotting,
    points,
)
from svmcheck.wording import count

_SMALL_SHARE = 0.25  # where no α reaches this share of C, the axis stops short of C
_ACROSS = {"classification": "margin − 1", "regression": "ε − |y − f|", "one_class": "f(x)"}
_FINEST = 1e-16  # no margin near 1 is known more closely


def kkt_plot(result: Result, pictures: Pictures) -> Plot:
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


def offenders(result: Result, pictures: Pictures) -> str:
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
