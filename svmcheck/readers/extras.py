"""Libraries that only some formats need."""

from importlib import import_module
from typing import Any

from svmcheck.model.errors import InputError


def imported(module: str, extra: str) -> Any:
    try:
        return import_module(module)
    except ModuleNotFoundError:
        raise InputError(
            f'Reading this needs {module.partition(".")[0]}: pip install "svmcheck[{extra}]"'
        ) from None
