"""The syntax that the files of LIBSVM, LIBLINEAR and SVMlight share.

A model starts with a header of ``key value ...`` lines. Rows of data and support vectors are lines
of the form ``number index:value ...``.
"""

import io
import re
from array import array
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple, TypeAlias, TypeVar

import numpy as np
from scipy import sparse

from svmcheck.limits import CLASSES, FEATURE_ENTRIES
from svmcheck.model.arrays import (
    MAX_COLUMNS,
    Dense,
    Mask,
    Matrix,
    Rows,
    Vector,
    dense,
    describe_non_finite,
)
from svmcheck.model.errors import InputError
from svmcheck.model.files import FilePath
from svmcheck.readers.tolerances import FEATURE_DIGITS, NEAR_TIE

SparseTable: TypeAlias = "sparse.csr_array[np.float64]"

COPY_AGAIN = "Copy or save the model again."
T = TypeVar("T")

_PAIRS = re.compile(rb"(?:qid:\S*+\s*+)?((?:[^\s:]++:[^\s:]++\s*+)*+)")
_INDEX_TOO_LARGE = (
    f"a feature index is past the limit of {MAX_COLUMNS - 1:,}. Renumber the features."
)
_EXACT_POWERS_OF_TEN = np.array([float(10**k) for k in range(23)])


@dataclass(frozen=True)
class Lines:
    """A run of lines of a file, of which the first has the number ``start``."""

    path: FilePath
    text: str
    start: int = 1

    def rows(self) -> Iterator[bytes]:
        """Blank lines and comments hold no row."""
        return (line for _, line in self._numbered())

    def error(self, row: int, message: str) -> InputError:
        number, _ = next(islice(self._numbered(), row, None))
        return InputError(f"{self.path}, line {number}: {message}")

    def _numbered(self) -> Iterator[tuple[int, bytes]]:
        for number, line in enumerate(io.BytesIO(self.text.encode()), self.start):
            if row := line.partition(b"#")[0].strip():
                yield number, row


def parse_lines(lines: Lines, lead: str, count: int = 1) -> tuple[Dense, SparseTable]:
    """The numbers that lead each line, as a column, and a table with feature k in column k.

    Zeros that the file spells out stay in the table as entries. scikit-learn has such a reader, but
    importing it takes longer than most audits.
    """
    leading, indices, values, ends = array("d"), array("i"), array("d"), [0]
    for row, line in enumerate(lines.rows()):
        fields = line.split(maxsplit=count)
        try:
            if len(fields) < count or not (pairs := _PAIRS.fullmatch(b"".join(fields[count:]))):
                raise ValueError
            numbers = pairs[1].replace(b":", b" ").split()
            leading.extend(map(float, fields[:count]))
            indices.extend(map(int, numbers[::2]))
            values.extend(map(float, numbers[1::2]))
        except (ValueError, OverflowError):
            raise lines.error(row, _fault(line.split(), lead, count)) from None
        ends.append(len(values))
    table = _table(lines, np.asarray(values), np.asarray(indices), np.array(ends))
    return np.asarray(leading).reshape(-1, count).T, table


def _table(lines: Lines, values: Vector, indices: Rows, ends: Rows) -> SparseTable:
    def refuse(wrong: Mask, fault: Callable[[int], str]) -> None:
        if wrong.any():
            entry = int(np.argmax(wrong))
            raise lines.error(int(np.searchsorted(ends, entry, side="right")) - 1, fault(entry))

    unsorted = np.diff(indices, prepend=indices[:1]) <= 0
    unsorted[ends[ends < len(indices)]] = False  # the first of a row
    refuse(indices < 0, lambda k: f"the feature index {indices[k]} is negative. Count from 1.")
    refuse(indices >= MAX_COLUMNS, lambda _: _INDEX_TOO_LARGE)
    refuse(
        unsorted,
        lambda k: (
            f"feature {indices[k]} comes after feature {indices[k - 1]}. The indices of a line "
            "must be sorted and unique."
        ),
    )
    refuse(
        ~np.isfinite(values),
        lambda k: (
            f"feature {indices[k]} has {describe_non_finite(values[k])}. Every feature must be a "
            "finite number."
        ),
    )
    shape = len(ends) - 1, int(indices.max(initial=0)) + 1
    ends = ends.astype(sparse.get_index_dtype(maxval=len(values)))  # or the indices are widened
    return sparse.csr_array((values, indices, ends), shape)


def _fault(fields: list[bytes], lead: str, count: int) -> str:
    """Point at the field that cannot be read."""
    rule = (
        f"Each line must read '{lead} index:value index:value ...', with spaces between the "
        "fields, ascending indices and decimal points."
    )
    if len(fields) < count or not all(_is(float, field) for field in fields[:count]):
        given = b" ".join(fields[:count]).decode()
        if count == 1:
            return f"the {lead} {given!r:.40} is not a number. {rule}"
        return (
            f"with {count + 1} classes, each support vector must start with {count} {lead}s, not "
            f"{given!r:.60}. {COPY_AGAIN}"
        )
    for k, pair in enumerate(fields[count:]):
        index, _, value = pair.partition(b":")
        if not (_is(float, value) and (_is(int, index) or (k, index) == (0, b"qid"))):
            return f"{pair.decode()!r:.40} is not index:value. {rule}"
    return _INDEX_TOO_LARGE


def _is(kind: Callable[[bytes], object], field: bytes) -> bool:
    try:
        kind(field)
    except ValueError:
        return False
    return True


def dense_to_centre(table: Matrix) -> Dense:
    if not isinstance(table, np.ndarray) and np.prod(table.shape, dtype=float) > FEATURE_ENTRIES:
        raise InputError(
            "The model centres its features, which would make this sparse X too large to hold. "
            "Audit it from Python with a dense X."
        )
    return dense(table)


def uses_index_zero(table: SparseTable) -> bool:
    return bool((table.indices == 0).any())


class Unended(NamedTuple):
    """A last line without an end. Cut between two digits, it would still parse."""

    path: FilePath
    number: int
    line: str

    def error(self, evidence: str = "") -> InputError:
        return InputError(
            f"{self.path}, line {self.number}: the file looks truncated, since its last line has "
            f"no newline. {COPY_AGAIN} If it is whole, add a newline after it. {evidence}".rstrip()
        )


def unended(path: FilePath, text: str) -> Unended | None:
    line = text[text.rfind("\n") + 1 :]
    return Unended(path, text.count("\n") + 1, line) if line.strip() else None


class Header:
    """The lines before the one that holds only ``marker``. Those after it are the ``body``."""

    def __init__(self, path: FilePath, text: str, keys: Collection[str], marker: str) -> None:
        if (last := unended(path, text)) is not None:
            raise last.error()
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

    @property
    def lines(self) -> dict[str, list[str]]:
        return {key: fields for key, (_, fields) in self._entries.items()}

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


def model_file(header: Mapping[str, Any], marker: str, body: Iterable[Iterable[Any]]) -> bytes:
    """Numbers are written with the digits that name them exactly."""
    lines = [*([key, *fields] for key, fields in header.items()), [marker], *body]
    return "".join(" ".join(map(str, line)) + "\n" for line in lines).encode()


def vector_lines(coefficients: Dense, vectors: Any, *, first_index: int) -> Iterator[list[Any]]:
    """The fields that `parse_lines` reads. Features get all their digits."""
    table = sparse.csr_array(vectors).sorted_indices()
    for column, start, end in zip(coefficients.T, table.indptr, table.indptr[1:], strict=False):
        entries = zip(table.indices[start:end] + first_index, table.data[start:end], strict=True)
        yield [*column, *(f"{k}:{x:.17g}" for k, x in entries)]


def round_as_stored(x: Vector, digits: int = FEATURE_DIGITS) -> Vector:
    """Exactly float(f"{x:.{digits}g}") for each non-zero x, without printing most of them."""
    shift = digits - 1 - np.floor(np.log10(np.abs(x))).astype(np.intp)
    exact_shift = np.clip(shift, 0, len(_EXACT_POWERS_OF_TEN) - 1)
    scale = _EXACT_POWERS_OF_TEN[exact_shift]
    scaled = x * scale
    whole = np.rint(scaled)
    rounded: Vector = whole / scale  # both are exact, so the quotient is correctly rounded
    doubtful = (shift != exact_shift) | (np.abs(scaled - whole) > 0.5 - NEAR_TIE)
    rounded[doubtful] = [float(f"{value:.{digits}g}") for value in x[doubtful]]
    return rounded
