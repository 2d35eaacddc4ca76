"""The error for bad input, and two helpers for its messages."""

from collections.abc import Collection, Sequence
from typing import Any

_VALUES_SHOWN = 5


class InputError(ValueError):
    """An argument or a file cannot be used. The message names the cause and the remedy.

    It is a `ValueError`, and exit code 2 on the command line. It is no verdict on the model: a
    model that is wrong gives a result that says ``"fail"``.

    >>> from svmcheck import Problem
    >>> try:
    ...     Problem([[0], [1]], [-1, 1], C=-1)
    ... except InputError as error:
    ...     print(error)
    C must be positive, or infinite for a hard margin, not -1.
    """


def as_choice(value: Any, name: str, choices: Collection[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"{name} must be one of {', '.join(choices)}; not {value!r:.60}.")
    return value


def first_few(values: Sequence[Any]) -> str:
    shown = ", ".join(f"{value!r:.30}" for value in values[:_VALUES_SHOWN])
    return shown + ", ..." * (len(values) > _VALUES_SHOWN)
