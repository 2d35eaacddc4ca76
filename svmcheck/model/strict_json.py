"""JSON that every parser accepts."""

import dataclasses
import json
import math
from typing import Any

import numpy as np


def dumps(value: Any) -> str:
    """Serialise records and arrays. Fields whose names start with _ are left out.

    JSON has no NaN or infinity, so they become the strings "NaN", "Infinity" and "-Infinity",
    which Python's float and JavaScript's Number both read back.
    """
    return json.dumps(_plain(value), allow_nan=False)


def _plain(value: Any) -> Any:
    if dataclasses.is_dataclass(value):
        names = (field.name for field in dataclasses.fields(value))
        return _plain({name: getattr(value, name) for name in names if name[0] != "_"})
    if isinstance(value, np.ndarray) and value.dtype.kind in "fiu" and np.isfinite(value).all():
        return value.tolist()
    if isinstance(value, np.ndarray | np.generic):
        return _plain(value.tolist())
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return json.dumps(value)
    return value
