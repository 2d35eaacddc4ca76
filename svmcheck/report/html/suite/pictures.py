"""An example drawn twice on the same axes: with the solver's answer, and with the right one."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from svmcheck.arithmetic.form import Form
from svmcheck.report.html.canvas import Picture, Plot, drawing
from svmcheck.report.html.suite.example import Answer, Example, optimum_of, returned_of
from svmcheck.report.html.suite.views import (
    NUMBERED_ROWS,
    Scene,
    by_class,
    copies,
    frame_of,
    in_a_plane,
    on_a_line,
    row_by_row,
    scene_of,
)
from svmcheck.testing.suite.records import Multiclass
from svmcheck.wording import count

View = Callable[..., None]

_MOST_ROWS = 1000  # only a replayed case can be larger
_GROUPS_NAMED = 4
_ALIKE = "The two answers score these rows alike, so look to the tables for the difference."
_VIEWS: dict[View, tuple[str, float]] = {
    on_a_line: ("on a line", 2.5),
    in_a_plane: ("in a plane", 2.95),
    row_by_row: ("one below the other, each at its score", 2.7),
}


class Pictures(NamedTuple):
    panels: list[Picture]
    guide: str
    """How to read them."""


def pictures_of(example: Example) -> Pictures:
    if len(example.problem.y) > _MOST_ROWS:
        return Pictures([], "The example has too many rows to be drawn.")
    with np.errstate(all="ignore"):
        returned, optimum = returned_of(example), optimum_of(example)
        answers = [answer for answer in (returned, optimum) if answer and answer.drawable]
        scene = scene_of(example.problem, answers)
        view = _view(scene, answers)
        panels = [
            _solver_panel(scene, view, returned, optimum),
            _optimum_panel(example, scene, view, optimum),
        ]
        if not answers:
            panels.insert(0, Picture("The data", "", _plot(scene, view, "no answer", None, None)))
        alike = [_ALIKE] * _look_alike(example, returned, optimum)
    return Pictures(panels, " ".join([*_guide(example, scene, view), *alike]))


def classes_of(whole: Multiclass) -> Pictures:
    """The data of a multiclass failure."""
    X, y = np.array(whole.X), np.array(whole.y)
    frame = frame_of(X)
    with drawing(height=_VIEWS[in_a_plane][1], rows=len(y)) as canvas:
        by_class(canvas, frame, X, y)
        plot = canvas.plot(f"{whole.caption}. The table has the numbers.")
    guide = f"The {X.shape[1]} features are projected onto a plane." * (not frame.exact)
    return Pictures([Picture("All the classes", "", plot)], guide)


def _look_alike(example: Example, returned: Answer | None, optimum: Answer | None) -> bool:
    if returned is None or optimum is None or returned.function is None:
        return False
    return bool(np.abs(returned.scores - optimum.scores).max() <= example.tol * example.margin)


def _view(scene: Scene, answers: list[Answer]) -> View:
    problem, on_line = scene.problem, len(scene.frame.basis) == 1
    # A regression needs an axis for its targets.
    fits = scene.frame.exact and (on_line or problem.kind != "regression")
    if answers and (not fits or problem.kernel.name == "precomputed"):
        return row_by_row
    return on_a_line if on_line else in_a_plane


def _solver_panel(
    scene: Scene, view: View, returned: Answer | None, optimum: Answer | None
) -> Picture:
    title = "The solver's answer"
    if returned is None:
        return Picture(title, "The solver gave no answer that could be read.", None)
    if not returned.drawable:
        return Picture(title, "It gives no finite score, so there is nothing to draw.", None)
    caption = ""
    if returned.function is None and view is not row_by_row:
        gave = "labels" if returned.labels_only else "scores"
        caption = f"Its {gave} are known only at the points where it was asked."
    return Picture(title, caption, _plot(scene, view, "the solver's answer", returned, optimum))


def _optimum_panel(example: Example, scene: Scene, view: View, optimum: Answer | None) -> Picture:
    if optimum is not None and optimum.drawable:
        return Picture("The right answer", "", _plot(scene, view, "the optimum", optimum, None))
    if example.problem.C == np.inf:
        return Picture("The right answer", "To refuse: no function separates these rows.", None)
    if (nu := example.problem.nu) is not None and nu > Form(example.problem).largest_nu:
        return Picture("The right answer", "To refuse: no α is feasible with this ν.", None)
    return Picture("The right answer", "No optimum could be certified.", None)


def _plot(scene: Scene, view: View, name: str, answer: Answer | None, other: Answer | None) -> Plot:
    shown, height = _VIEWS[view]
    rows = len(scene.problem.y)
    with drawing(height=height, rows=rows) as canvas:
        canvas.axes.locator_params(nbins=4)
        view(canvas, scene, answer, other)
        return canvas.plot(
            f"{count(rows, 'row')} {shown}, with {name}. The tables have the numbers."
        )


def _guide(example: Example, scene: Scene, view: View) -> Iterator[str]:
    n, d = example.problem.X.shape
    if view is row_by_row:
        yield f"The rows have {count(d, 'feature')}, so each is drawn on a line of its own."
    elif not scene.frame.exact:
        yield f"The {d} features are projected onto a plane."
    elif not scene.frame.whole:
        yield f"The rows have {d} features, but lie {_VIEWS[view][0]}, which is what is drawn."
    if n <= NUMBERED_ROWS and view is not row_by_row:
        yield "The number beside a mark is its row."
    if example.weighted:
        yield "A factor such as ×2 is the row's weight."
    yield from _coincidences(example)


def _coincidences(example: Example) -> Iterator[str]:
    groups = [rows for rows in copies(example.problem) if len(rows) > 1]
    for rows in groups[:_GROUPS_NAMED]:
        both = np.ptp(example.problem.y[rows]) > 0
        outputs = "both labels" if example.problem.classes else "different targets"
        what = f"one point, with {outputs}" if both else "duplicates"
        yield f"Rows {', '.join(map(str, rows[:-1]))} and {rows[-1]} are {what}."
    if more := len(groups[_GROUPS_NAMED:]):
        yield f"Rows also coincide at {count(more, 'other point')}."
