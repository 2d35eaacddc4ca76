"""Whether a model's labels are those that its scores elect."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from svmcheck.model.arrays import Dense, Mask
from svmcheck.tolerances import DEFAULT_TOL


def unelected(
    predicted: Any, classes: Any, sides: Sequence[tuple[int | None, int]], scores: Dense
) -> Mask:
    """The rows whose predicted class cannot have won, however ties and near ties are broken.

    Each column of scores has a negative class and a positive one. Against the rest, which is None,
    the largest score wins, and otherwise the most votes.
    """
    near = DEFAULT_TOL * min(1.0, float(np.abs(scores).max()))  # a flat f still has a sign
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
