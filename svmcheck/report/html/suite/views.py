"""Ways to draw a small example: on a line, in a plane, row by row, and by class."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import cycle
from typing import Any

import numpy as np
from matplotlib.ticker import MaxNLocator

from svmcheck.model.arrays import Dense, Rows, Vector, dense
from svmcheck.model.problem import Problem
from svmcheck.records.grid import LEAST_WINDOW, nodes
from svmcheck.report.html.canvas import COLOURS, MARGINS, Canvas, Key, Shape, bounded, columns
from svmcheck.report.html.page import class_names, number, shortened
from svmcheck.report.html.suite.example import Answer, class_name, sampled_rows

_FLAT = 1e-9  # of the rows' extent
_BORDER = 0.24  # room for the rows' numbers, and for the margins
_SQUARE = 8  # features whose ranges are within this factor get one scale
_ASPECT = 1.3  # of the window in the plane
_TICKS = {1: 121, 2: 45}
_TALLEST = 12  # on a longer axis the labels ±1 would run together
NUMBERED_ROWS = 16  # past this, only coinciding rows are numbered
_NEAR = (0.07, 0.07)  # of the window: the numbers of closer rows would overlap
_LONGEST = 24  # characters in the numbers of rows that lie together
_MARK_SCALE = 1.35  # a shrunk example has room for large marks
_HEIGHTS = {"classification": "label y", "regression": "target y", "one_class": ""}
_CLASS_STYLES: tuple[tuple[Shape, str], ...] = (
    ("circle", "negative"),
    ("triangle", "positive"),
    ("square", "second"),
    ("cross", "ink"),
    ("ring", "muted"),
)
_TUBE = Key("band", "muted", "the tube: f ± ε")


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
        reach: The least and the greatest value on the axis that shows f.
    """

    problem: Problem
    frame: Frame
    reach: tuple[float, float]

    @property
    def coordinates(self) -> Dense:
        return self.frame.placed(dense(self.problem.X))


def scene_of(problem: Problem, answers: list[Answer]) -> Scene:
    values = [heights(problem), *(answer.scores for answer in answers)]
    values += [answer.scores + side * (answer.tube or 0) for answer in answers for side in (-1, 1)]
    reach = _reach(np.concatenate(values))
    return Scene(problem, frame_of(dense(problem.X)), reach)


def heights(problem: Problem) -> Vector:
    """The score at which each row is on its margin, or in the middle of the tube."""
    return problem.y * (problem.kind != "one_class")


def _reach(values: Vector) -> tuple[float, float]:
    low, high = float(np.nanmin(bounded(values))), float(np.nanmax(bounded(values)))
    spare = 0.0 if high - low > LEAST_WINDOW * abs(high) else abs(high) or 1.0
    return low - spare, high + spare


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


def _window_of(coordinates: Dense) -> Dense:
    """The low and the high end of each axis."""
    low, high = coordinates.min(axis=0), coordinates.max(axis=0)
    centre, spans = low / 2 + high / 2, high - low
    widest = spans.max() or np.abs(centre).max() or 1.0
    spans = np.where(spans > 0, spans, widest)
    if len(spans) == 2 and spans.min() * _SQUARE > widest:
        shape = np.array([_ASPECT, 1])
        spans = shape * (((high - low) / shape).max() or widest)
    half = np.maximum(spans * (0.5 + _BORDER), LEAST_WINDOW * np.abs(centre))
    return np.column_stack([centre - half, centre + half])


def on_a_line(canvas: Canvas, scene: Scene, answer: Answer | None, other: Answer | None) -> None:
    """Each row sits at its height, so f passes through those on the margin."""
    problem, (window,) = scene.problem, _window_of(scene.coordinates)
    low, high = np.clip(scene.reach, -_TALLEST, _TALLEST) if problem.classes else scene.reach
    canvas.axes.set(xlim=window, ylim=(low - 0.3 * (high - low), high + 0.3 * (high - low)))
    at = np.column_stack([scene.coordinates[:, 0], heights(problem)])
    _mark_rows(canvas, problem, at, answer)
    _number_rows(canvas, problem, at)
    up = filter(None, (_HEIGHTS[problem.kind], "score f(x)" * (answer is not None)))
    canvas.name_axes(scene.frame.names[0], ", and ".join(up))
    if answer is None:
        canvas.axes.set_yticks(np.unique(at[:, 1])[:: 1 + len(at) // NUMBERED_ROWS])
        return
    if problem.kind == "regression":
        _tube_on_a_line(canvas, scene, answer)
    else:
        canvas.score_levels("y", margins=bool(problem.classes))
    if answer.function is None:
        _samples_on_a_line(canvas, scene, answer)
    _curve(canvas, scene, answer, Key("line", "ink", "its f"))
    _curve(canvas, scene, other, Key("dashed", "second", "the optimum's f"))


def in_a_plane(canvas: Canvas, scene: Scene, answer: Answer | None, other: Answer | None) -> None:
    at = scene.coordinates
    across, up = _window_of(at)
    canvas.axes.set(xlim=across, ylim=up, box_aspect=1 / _ASPECT)
    _mark_rows(canvas, scene.problem, at, answer)
    _number_rows(canvas, scene.problem, at)
    canvas.name_axes(*scene.frame.names)
    if answer and answer.function:
        grid, f = _surface(scene, answer)
        _regions(canvas, grid, f)
        canvas.contour(grid, f, [-1, 1] * bool(scene.problem.classes), MARGINS)
    elif answer:
        _samples_in_a_plane(canvas, scene, answer)
    if other and other.function:
        key = Key("dashed", "second", "the optimum's boundary")
        canvas.contour(*_surface(scene, other), [0], key)


def row_by_row(canvas: Canvas, scene: Scene, answer: Answer | None, other: Answer | None) -> None:
    assert answer is not None
    problem, (low, high) = scene.problem, scene.reach
    rows, border = np.arange(len(problem.y)), 0.1 * (high - low)
    canvas.axes.set(xlim=(low - border, high + border), ylim=(len(rows) - 0.4, -0.6))
    scores = bounded(answer.scores)
    if problem.kind == "regression":
        _mark_rows(canvas, problem, np.column_stack([problem.y, rows]), answer)
        _tube_row_by_row(canvas, answer)
        canvas.name_axes("target y, and score f(x)", "row")
    else:
        _mark_rows(canvas, problem, np.column_stack([scores, rows]), answer)
        canvas.score_levels("x", margins=bool(problem.classes))
        canvas.name_axes("label given" if answer.labels_only else "score f(x)", "row")
    if len(rows) <= NUMBERED_ROWS:
        canvas.axes.set_yticks(rows, [_row_name(problem, row) for row in range(len(rows))])
    else:
        canvas.axes.yaxis.set_major_locator(MaxNLocator(6, integer=True))
    if other is not None:
        canvas.axes.hlines(rows, scores, bounded(other.scores), COLOURS["second"], linewidth=0.6)
        key = Key("square", "second", "the optimum's score")
        canvas.marks(bounded(other.scores), rows, key, markersize=2.6)


def by_class(canvas: Canvas, frame: Frame, X: Dense, y: Rows) -> None:
    """On a line, each row sits at the height of its class."""
    at = np.column_stack([frame.placed(X), y])[:, :2]
    across, up = (_window_of(at[:, [axis]])[0] for axis in (0, 1))
    canvas.axes.set(xlim=across, ylim=up)
    canvas.name_axes(*(*frame.names, "class")[:2])
    if len(frame.names) == 1:
        canvas.axes.set_yticks(np.unique(y))
    for label, (shape, colour) in zip(np.unique(y), cycle(_CLASS_STYLES), strict=False):
        canvas.marks(*columns(at[y == label]), Key(shape, colour, f"class {label}"))
    _number_rows(canvas, Problem(X, y == 0), at)


def _surface(scene: Scene, answer: Answer) -> tuple[list[Vector], Vector]:
    """Ticks over the window, and f on their grid. The corners are enough for a linear f."""
    assert answer.function is not None
    window = _window_of(scene.coordinates)
    ticks = 2 if scene.problem.kernel.name == "linear" else _TICKS[len(window)]
    grid = [np.linspace(low, high, ticks) for low, high in window]
    values = answer.function(scene.frame.lifted(nodes(grid)))
    return grid, bounded(values).reshape([ticks] * len(window))


def _curve(canvas: Canvas, scene: Scene, answer: Answer | None, key: Key) -> None:
    if answer is not None and answer.function is not None:
        (x,), f = _surface(scene, answer)
        low, high = canvas.axes.get_ylim()
        hidden = bool(f.min() > high or f.max() < low)
        canvas.line(x, f, key._replace(label=key.label + ", not in view" * hidden))


def _tube_on_a_line(canvas: Canvas, scene: Scene, answer: Answer) -> None:
    if answer.tube and answer.function is not None:
        (x,), f = _surface(scene, answer)
        above, below = (np.column_stack([x, f + side * answer.tube]) for side in (1, -1))
        canvas.shade(bounded(np.vstack([above, below[::-1]])), _TUBE)


def _tube_row_by_row(canvas: Canvas, answer: Answer) -> None:
    scores = bounded(answer.scores)
    for row, f in enumerate(scores.tolist() if answer.tube else ()):
        across = f + (answer.tube or 0) * np.array([-1, 1, 1, -1])
        canvas.shade(np.column_stack([across, row + 0.3 * np.array([-1, -1, 1, 1])]), _TUBE)
    canvas.marks(scores, np.arange(len(scores)), Key("cross", "ink", "f"), markersize=4)


def _regions(canvas: Canvas, grid: list[Vector], f: Dense) -> None:
    """The sides are shaded and named, since a flipped sign leaves the boundary where it was."""
    for sign, colour, name in ((1, "positive", "f > 0"), (-1, "negative", "f < 0")):
        if (top := np.nanmax(sign * f)) > 0:
            canvas.axes.contourf(*grid, sign * f, [0, 2 * top], colors=[COLOURS[colour]], alpha=0.1)
            _name_side(canvas, sign * f, name)
    canvas.boundary(grid, f)


def _name_side(canvas: Canvas, f: Dense, name: str) -> None:
    """In the corner that is deepest in the side, if there is one."""
    up, across = max(((i, j) for i in (0, 1) for j in (0, 1)), key=lambda at: f[-at[0], -at[1]])
    if f[-up, -across] > 0:
        align: Any = {"ha": ("left", "right")[across], "va": ("bottom", "top")[up]}
        x, y = 0.02 + 0.96 * across, 0.02 + 0.96 * up
        canvas.axes.text(
            x, y, name, transform=canvas.axes.transAxes, color=COLOURS["muted"], size=8, **align
        )


def _sampled(scene: Scene, answer: Answer) -> tuple[Dense, Vector]:
    """Where the solver was asked, and what it said. Probes may lie outside a part of the space."""
    if answer.samples is None or not scene.frame.whole:
        return scene.coordinates, answer.scores
    return sampled_rows(dense(scene.problem.X), answer.samples), answer.samples.values


def _samples_on_a_line(canvas: Canvas, scene: Scene, answer: Answer) -> None:
    at, values = _sampled(scene, answer)
    key = Key("cross", "ink", f"the {'labels' if answer.labels_only else 'scores'} that it gave")
    canvas.marks(at[:, 0], values, key, markersize=2.6, markeredgewidth=0.8)


def _samples_in_a_plane(canvas: Canvas, scene: Scene, answer: Answer) -> None:
    at, values = _sampled(scene, answer)
    said = ("label +1", "label −1") if answer.labels_only else ("f > 0", "f < 0")
    above = Key("square", "ink", f"it gave {said[0]}")
    below = Key("cross", "ink", f"it gave {said[1]}")
    canvas.marks(*columns(at[values > 0]), above, markersize=2)
    canvas.marks(*columns(at[values < 0]), below, markersize=2.8, markeredgewidth=0.8)


def _mark_rows(canvas: Canvas, problem: Problem, at: Dense, answer: Answer | None) -> None:
    canvas.mark_scale *= _MARK_SCALE
    if problem.classes:
        canvas.classes(*columns(at), problem.y, class_names(map(class_name, problem.classes)))
    else:
        canvas.marks(*columns(at), Key("circle", "negative", _HEIGHTS[problem.kind] or "a row"))
    if answer is not None:
        canvas.rings(at[answer.support], "α ≠ 0" if problem.kind == "regression" else "α > 0")


def _number_rows(canvas: Canvas, problem: Problem, at: Dense) -> None:
    """Call it once the axes have their limits."""
    limits = np.array([canvas.axes.get_xlim(), canvas.axes.get_ylim()])
    shares = (at - limits[:, 0]) / np.ptp(limits, axis=1)
    groups = [rows for rows in copies(problem, at) if len(rows) > 1 or len(at) <= NUMBERED_ROWS]
    for row, texts in _crowds(problem, groups[:NUMBERED_ROWS], shares).items():
        text = shortened(", ".join(texts), _LONGEST)
        centred = len(text) < 12 or 0.3 < shares[row, 0] < 0.7
        inwards = "above right" if shares[row, 0] < 0.5 else "above left"
        canvas.note(at[row], text, "above" if centred else inwards)


def copies(problem: Problem, at: Dense | None = None) -> list[list[int]]:
    """The rows, grouped by equal features and, if that is given, by where they are drawn."""
    X = dense(problem.X)
    groups: defaultdict[tuple[float, ...], list[int]] = defaultdict(list)
    for row, features in enumerate((X if at is None else np.hstack([X, at])).tolist()):
        groups[tuple(features)].append(row)
    return list(groups.values())


def _row_name(problem: Problem, row: int) -> str:
    weight = problem.sample_weight[row]
    return f"{row}" if weight == 1 else f"{row} (×{number(weight)})"


def _crowds(problem: Problem, groups: list[list[int]], shares: Dense) -> dict[int, list[str]]:
    """The rows' numbers, gathered at one row where they would overlap."""
    crowds: dict[int, list[str]] = {}
    for rows in groups:
        near = (row for row in crowds if (np.abs(shares[row] - shares[rows[0]]) < _NEAR).all())
        text = " & ".join(_row_name(problem, row) for row in rows)
        crowds.setdefault(next(near, rows[0]), []).append(text)
    return crowds
