"""The line or plane in which an example is drawn."""

from dataclasses import dataclass

import numpy as np

from svmcheck.model.arrays import Dense
from svmcheck.records.grid import LEAST_WINDOW

_FLAT = 1e-9  # of the rows' extent
_BORDER = 0.24  # room for the rows' numbers, and for the margins
_SQUARE = 8  # features whose ranges are within this factor get one scale
ASPECT = 1.3  # of the window in the plane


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


def window_of(coordinates: Dense) -> Dense:
    """The low and the high end of each axis."""
    low, high = coordinates.min(axis=0), coordinates.max(axis=0)
    centre, spans = low / 2 + high / 2, high - low
    widest = spans.max() or np.abs(centre).max() or 1.0
    spans = np.where(spans > 0, spans, widest)
    if len(spans) == 2 and spans.min() * _SQUARE > widest:
        shape = np.array([ASPECT, 1])
        spans = shape * (((high - low) / shape).max() or widest)
    half = np.maximum(spans * (0.5 + _BORDER), LEAST_WINDOW * np.abs(centre))
    return np.column_stack([centre - half, centre + half])
