"""The picture of a model that has no classes: a regression's fit, or a one-class boundary."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from svmcheck.auditing.result import Result
from svmcheck.model.arrays import Vector
from svmcheck.records.evidence import Pictures, Plane
from svmcheck.report.html.dataset import feature_names
from svmcheck.report.html.plot import (
    COLOURS,
    Key,
    Plot,
    bounded,
    contour,
    finished,
    name_axes,
    plotting,
    points,
)
from svmcheck.wording import count


def fit_plot(result: Result, pictures: Pictures, names: Sequence[str]) -> Plot | None:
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


def _tube(axes: Axes, result: Result, pictures: Pictures) -> tuple[Vector, Vector, list[Key]]:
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
