"""Write JSON that every parser accepts, and read saved files with their format version."""

import dataclasses
import json
import math
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from svmcheck.model.errors import InputError
from svmcheck.model.files import FilePath, read_text

FORMAT_VERSION = 1
"""It rises only when a key changes its meaning or goes, since readers ignore new keys."""

Content = TypeVar("Content")


class Record:
    """A dataclass of plain data, which can be saved."""

    def to_json(self) -> str:
        """Strict JSON, keyed by the attribute names."""
        return dumps(self._saved())

    def _saved(self) -> Any:
        """What the file holds. Override it only where the format departs from the fields."""
        return self


def dumps(value: Any) -> str:
    """Serialise records and arrays. Fields whose names start with _ are left out.

    JSON has no NaN or infinity, so they become the strings "NaN", "Infinity" and "-Infinity",
    which Python's float and JavaScript's Number both read back.
    """
    return json.dumps(_plain(value), allow_nan=False)


def public_fields(record: Any) -> dict[str, Any]:
    names = (field.name for field in dataclasses.fields(record))
    return {name: getattr(record, name) for name in names if name[0] != "_"}


def _plain(value: Any) -> Any:
    if dataclasses.is_dataclass(value):
        return _plain(public_fields(value))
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


def loads(text: str) -> Any:
    return json.loads(text, object_pairs_hook=_without_repeats)


def read_saved(path: FilePath, parse: Callable[[Any], Content], expected: str) -> Content:
    """Parse the JSON in a file, which should be what ``expected`` says. Errors name the file."""
    text = read_text(path)
    try:
        return parse(loads(text))
    except json.JSONDecodeError as error:
        raise InputError(
            f"{path}, line {error.lineno}, column {error.colno}: not valid JSON ({error.msg}). "
            f"The file may be truncated, or not {expected}."
        ) from None
    except RecursionError:
        raise InputError(f"{path} is nested too deeply to be {expected}.") from None
    except ValueError as error:
        raise InputError(f"{path}: {error}") from None


def require_known_version(version: Any) -> None:
    """Ask this before anything else of a file: a later version may have other keys."""
    if type(version) not in (int, float) or not version >= 1:
        raise InputError(
            f"format_version must be the number {FORMAT_VERSION}, not {version!r:.30}."
        )
    if version != FORMAT_VERSION:
        raise InputError(
            f"format_version is {version!r:.30}, but this svmcheck reads only version "
            f"{FORMAT_VERSION}. Upgrade svmcheck to open the file."
        )


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """JSON leaves open which value of a repeated key counts."""
    entries: dict[str, Any] = {}
    for key, value in pairs:
        if key in entries:
            raise InputError(f'The key "{key:.40}" appears twice in one object. Keep one.')
        entries[key] = value
    return entries
