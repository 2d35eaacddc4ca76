"""One step of a walk through the attributes of a model."""

from typing import Any

import numpy as np

_SCALARS = (str, int, float, np.generic)


def entries_of(value: Any) -> list[tuple[Any, Any]] | None:
    """A container's keys or positions with their items, but for scalars. None for anything else."""
    if isinstance(value, np.ndarray) and value.dtype == object:
        value = value.ravel().tolist()
    if not isinstance(value, dict | list | tuple):
        return None
    keys, items = (value, value.values()) if isinstance(value, dict) else (range(len(value)), value)
    if all(issubclass(cls, _SCALARS) for cls in set(map(type, items))):  # a vocabulary is long
        return []
    return [pair for pair in zip(keys, items, strict=True) if not isinstance(pair[1], _SCALARS)]
