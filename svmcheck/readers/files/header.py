"""The header of ``key value ...`` lines that LIBSVM's and LIBLINEAR's model files share."""

import re
from collections import Counter
from collections.abc import Callable, Collection
from typing import TypeVar

from svmcheck.limits import CLASSES
from svmcheck.model.errors import InputError
from svmcheck.model.files import FilePath
from svmcheck.readers.libsvm_lines import Lines

COPY_AGAIN = "Copy or save the model again."

T = TypeVar("T")


class Header:
    """The lines before the one that holds only ``marker``. Those after it are the ``body``."""

    def __init__(self, path: FilePath, text: str, keys: Collection[str], marker: str) -> None:
        # A last line cut between two digits still parses: only its missing end betrays it.
        if not text.rstrip(" \t").endswith("\n"):
            last = text.count("\n") + 1
            raise InputError(
                f"{path}, line {last}: the file is truncated, since the library ends every line "
                f"and this one has no end. {COPY_AGAIN} If it is whole, add a newline after it."
            )
        head, *body = re.split(rf"(?m)^[ \t]*{marker}[ \t]*\n", text, maxsplit=1)
        end = head.count("\n")
        if not body:
            raise InputError(
                f"{path}, line {end}: the file is truncated before '{marker}'. {COPY_AGAIN}"
            )
        self.path, self.body = path, Lines(path, body[0], start=end + 2)
        self._entries: dict[str, tuple[int, list[str]]] = {}
        for number, line in enumerate(head.split("\n"), 1):
            if not line.strip():
                continue
            key, *fields = line.split()
            if key not in keys or key in self._entries:
                raise InputError(
                    f"{path}, line {number}: {line!r:.60} is repeated, or is not part of the "
                    f"header, which ends with the line '{marker}'. {COPY_AGAIN}"
                )
            self._entries[key] = number, fields

    def values(self, key: str, kind: Callable[[str], T], count: int = 1) -> list[T]:
        if key not in self._entries:
            raise InputError(f"{self.path}: the header has no line '{key}'. {COPY_AGAIN}")
        fields = self._entries[key][1]
        if len(fields) != count:
            raise self.error(key, f"{key} has {len(fields)} values, not {count}. {COPY_AGAIN}")
        try:
            return [kind(field) for field in fields]
        except ValueError:
            due = "whole numbers" if kind is int else "a number with a decimal point"
            raise self.error(key, f"{key} takes {due}, not {' '.join(fields)!r:.40}.") from None

    def labels(self) -> tuple[int, ...]:
        (classes,) = self.values("nr_class", int)
        if classes < 2:
            message = "this model lacks a second class. Train on data with two classes or more."
            raise self.error("nr_class", message)
        if classes > CLASSES:
            raise self.error("nr_class", f"nr_class is past the limit of {CLASSES:,}. {COPY_AGAIN}")
        labels = self.values("label", int, classes)
        label, times = Counter(labels).most_common(1)[0]
        if times > 1:
            raise self.error("label", f"{times} classes have the label {label}. {COPY_AGAIN}")
        return tuple(labels)

    def error(self, key: str, message: str) -> InputError:
        return InputError(f"{self.path}, line {self._entries[key][0]}: {message}")
