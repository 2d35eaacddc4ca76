"""Read predicted labels as signs, however the model spells them."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from svmcheck.model.arguments import first_few
from svmcheck.model.arrays import Vector
from svmcheck.model.errors import InputError
from svmcheck.model.problem import Problem


def as_predictions(value: Any) -> NDArray[Any]:
    """A copy of any shape, as Python objects: NumPy would turn a NaN among strings into "nan"."""
    try:
        return np.array(value.tolist() if hasattr(value, "tolist") else value, dtype=object)
    except ValueError as error:
        raise InputError(f"predict must give one label for each row: {error!s:.120}.") from None


def signs_of(labels: NDArray[Any], problem: Problem) -> Vector:
    """−1 or +1 for each label, 0 on the boundary, and NaN for NaN. The training rows come first.

    Labels are the problem's classes, ±1, or 0 and 1. Where two readings fit, as when every label
    is 1 and the classes are 1 and 2, the one that gets more of the training rows right is taken.
    A 0 is read as the boundary only beside both signs. Elsewhere, reading it as a class claims
    less: f ≤ 0, say, instead of f = 0.
    """
    given = labels.tolist()
    seen = _distinct(given)
    codings: list[dict[Any, float]] = [
        dict(zip(pair, (-1.0, 1.0), strict=True)) for pair in (problem.classes, (-1, 1), (0, 1))
    ]
    fitting = [coding for coding in codings if seen <= coding.keys()]
    if not fitting and not seen <= {-1, 0, 1}:
        raise InputError(_unknown(seen, problem))
    readings = [
        np.array([coding.get(label, math.nan) for label in given])
        for coding in fitting or [{-1: -1.0, 0: 0.0, 1: 1.0}]
    ]
    votes = problem.y * problem.sample_weight
    return max(readings, key=lambda signs: float(votes @ signs[: len(votes)]))


def _distinct(labels: list[Any]) -> set[Any]:
    try:
        return {label for label in set(labels) if label == label}
    except (TypeError, ValueError):
        raise InputError("predict must give one number or string for each row.") from None


def _unknown(seen: set[Any], problem: Problem) -> str:
    listed = first_few(sorted(seen, key=repr))
    return (
        f"predict gave the labels {listed}. Use −1 and 1, 0 and 1, or the problem's classes "
        f"{problem.classes}. If these are scores, give them as decision_function."
    )
