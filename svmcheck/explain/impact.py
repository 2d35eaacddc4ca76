"""From two sets of predictions to the record of their difference."""

from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from svmcheck.model.arrays import Rows, Vector, read_only
from svmcheck.records.impact import ClassChange, Impact, Picture
from svmcheck.wording import count, label_text, number, scores_text

ON_THE_BOUNDARY = "Rows that lie exactly on the boundary may change by rounding alone."

_DRAWN_CLASSES = 12
_DRAWN_ROWS = 300


class Compared(NamedTuple):
    """Some rows, with the model's predictions and the true values.

    Classes are given by their position in ``classes``. A regression has none.

    Attributes:
        rows: Their numbers.
        caveat: A sentence to follow the figures.
    """

    on: Literal["test", "training"]
    rows: Rows
    own: NDArray[Any]
    truth: NDArray[Any] | None
    classes: tuple[Any, ...]
    caveat: str = ""


@np.errstate(all="ignore")
def impact_of(compared: Compared, optimal: NDArray[Any], band: float) -> Impact:
    """A regression's prediction has changed if it moves by more than ``band``."""
    on, rows, own, truth, classes, caveat = compared
    moves = np.abs(own - optimal)
    changed = ~(moves <= (0 if classes else band))
    facts: dict[str, Any] = {}
    if truth is not None and (classes or np.ptp(truth)):
        score = _accuracy if classes else _r2
        facts = {"score": score(own, truth), "optimal_score": score(optimal, truth)}
        facts["metric"] = "accuracy" if classes else "r2"
    n, k = len(rows), int(changed.sum())
    verb = ("change" if classes else "move") + "s" * (k == 1)
    sentence = f"{k:,} of {count(n, f'{on} prediction')} {verb}"
    if not classes:
        sentence += f" by more than {number(band, 2)}"
        sentence += f" (by up to {number(float(moves.max()), 2)})" * bool(k)
    if facts:
        name = "accuracy" if classes else "R²"
        before, after = scores_text(facts["metric"], facts["score"], facts["optimal_score"])
        went = f"stay at {before}" if before == after else f"go from {before} to {after}"
        sentence += f", and {name} would {went}"
    return Impact(
        on=on,
        rows=n,
        changed=k,
        changed_rows=read_only(rows[changed]),
        summary=f"With the optimum, {sentence}. {caveat}".rstrip(),
        picture=_by_class(compared, optimal) if classes else _drawn(own, optimal),
        **facts,
    )


def _accuracy(predicted: Rows, truth: Rows) -> float:
    return float(np.mean(predicted == truth))


def _r2(predicted: Vector, truth: Vector) -> float:
    return float(1 - np.mean((predicted - truth) ** 2) / np.var(truth))


def _by_class(compared: Compared, optimal: Rows) -> Picture:
    own, truth, k = compared.own, compared.truth, len(compared.classes)

    def tally(predicted: Rows) -> Rows:
        counted = (own != optimal) & (predicted >= 0) & (truth is None or predicted == truth)
        return np.bincount(predicted[counted], minlength=k)

    gained, lost = tally(optimal), tally(own)
    drawn = np.sort(np.argsort(-(gained + lost), kind="stable")[:_DRAWN_CLASSES])
    names = [label if isinstance(label, str) else label_text(label) for label in compared.classes]
    return Picture(tuple(ClassChange(names[j], int(gained[j]), int(lost[j])) for j in drawn))


def _drawn(own: Vector, optimal: Vector) -> Picture:
    """Spread evenly from the least move to the largest."""
    ranks = np.linspace(0, len(own) - 1, min(len(own), _DRAWN_ROWS)).astype(np.intp)
    rows = np.argsort(own - optimal)[ranks]
    return Picture((), tuple(own[rows].tolist()), tuple(optimal[rows].tolist()))
