"""Find a class by its label, however that is spelt, and name classes in messages."""

import math
from typing import Any

LABELS_SHOWN = 10


def find_class(label: Any, classes: tuple[Any, ...]) -> int | None:
    """The position of the one class that a label names. 1, 1.0, "1" and "+1" name the same,
    and so do True and " TRUE"."""
    for spelling in (str, _as_float, _as_word):
        positions = [k for k, known in enumerate(classes) if spelling(known) == spelling(label)]
        if len(positions) == 1:
            return positions[0]
    return None


def listed(labels: tuple[Any, ...]) -> str:
    if len(labels) < 2:
        return f"{labels[0]!r:.40}" if labels else "none"
    shown = [f"{label!r:.40}" for label in labels[:LABELS_SHOWN]]
    last = f"{len(labels) - len(shown):,} more" if len(labels) > len(shown) else shown.pop()
    return f"{', '.join(shown)} and {last}"


def _as_word(label: Any) -> str:
    return str(label).strip().casefold()


def _as_float(label: Any) -> float:
    try:
        return float(label)
    except (TypeError, ValueError, OverflowError):
        return math.nan  # equal to nothing
