"""Whether a model's labels are those that its scores elect."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from svmcheck.model.arrays import Dense, Mask
from svmcheck.tolerances import DEFAULT_TOL


def winners(table: Any, classes: Any) -> Any:
    """The class with the highest score. A single score is that of the second class."""
    table = np.reshape(table, (len(table), -1))
    best = 1 * (table[:, 0] > 0) if table.shape[1] == 1 else table.argmax(axis=1)
    return np.asarray(classes, dtype=object).take(best, mode="clip")


def unelected(
    predicted: Any,
    classes: Any,
    sides: Sequence[tuple[int | None, int]],
    scores: Dense,
    tie: float = DEFAULT_TOL,
) -> Mask:
    """The rows whose predicted class cannot have won, however ties and near ties are broken.

    Each column of scores has a negative class and a positive one. Against the rest, which is None,
    the largest score wins, and otherwise the most votes.
    """
    near = tie * min(1.0, float(np.abs(scores).max()))  # a flat f still has a sign
    least, most = np.zeros((2, len(scores), len(classes)))
    for (negative, positive), column in zip(sides, scores.T, strict=True):
        if negative is None:
            least[:, positive], most[:, positive] = column, column + near
            continue
        for side, lead in ((negative, -column), (positive, column)):
            least[:, side] += lead > near
            most[:, side] += ~(lead < -near)
    may_win = ~(most < least.max(axis=1, keepdims=True))
    named = np.asarray(predicted, dtype=object)[:, None] == np.asarray(classes, dtype=object)
    return np.asarray(~(named & may_win).any(axis=1))
