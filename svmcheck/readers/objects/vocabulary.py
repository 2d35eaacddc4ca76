"""The words that a fitted estimator knows, so that a category "NA" is not taken for a gap."""

from collections.abc import Iterator
from typing import Any

import numpy as np


def known_words(model: Any) -> frozenset[str]:
    """Its classes and categories, and those of every estimator within it."""
    words: set[str] = set()
    for fitted in _attributes(model, set()):
        for values in (fitted.get("classes_", ()), *(fitted.get("categories_") or ())):
            words.update(value for value in np.ravel(values) if isinstance(value, str))
    return frozenset(words)


def _attributes(part: Any, seen: set[int]) -> Iterator[dict[str, Any]]:
    if id(part) in seen:
        return
    seen.add(id(part))
    if hasattr(part, "get_params") or hasattr(part, "estimator"):  # a fold of a calibration too
        yield vars(part)
        part = list(vars(part).values())
    if isinstance(part, list | tuple):
        for inner in part:
            yield from _attributes(inner, seen)
