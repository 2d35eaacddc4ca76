"""The syntax that the files of LIBSVM, LIBLINEAR and SVMlight share.

A model starts with a header of ``key value ...`` lines. Rows of data and support vectors are lines
of the form ``number index:value ...``.
"""

import io
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, TypeAlias, TypeVar

import numpy as np
from scipy import sparse

from svmcheck.limits import CLASSES, FEATURE_ENTRIES
from svmcheck.model.arrays import MAX_COLUMNS, Dense, Matrix, Vector, dense, describe_non_finite
from svmcheck.model.errors import InputError
from svmcheck.model.files import FilePath
from svmcheck.readers.tolerances import FEATURE_DIGITS, NEAR_TIE

SparseTable: TypeAlias = "sparse.csr_array[np.float64]"

COPY_AGAIN = "Copy or save the model again."
T = TypeVar("T")

_EXACT_POWERS_OF_TEN = np.array([float(10**k) for k in range(23)])


@dataclass(frozen=True)
class Lines:
    """A run of lines of a file, of which the first has the number ``start``."""

    path: FilePath
    text: str
    start: int = 1

    def error(self, row: int, message: str) -> InputError:
        """An error at the line of a row. Blank lines and comments hold no row."""
        lines = enumerate(self.text.encode().split(b"\n"), self.start)
        numbers = [number for number, line in lines if line.partition(b"#")[0].strip()]
        return InputError(f"{self.path}, line {numbers[row]}: {message}")


def parse_lines(lines: Lines, first_field: str) -> tuple[Vector, SparseTable]:
    """The first number of each line, and a table with feature k in column k.

    Zeros that the file spells out stay in the table as entries.
    """
    first_numbers, table = _load(lines, first_field)
    if table.shape[1] > MAX_COLUMNS:
        entry = int(np.argmax(table.indices >= MAX_COLUMNS))
        raise lines.error(_row_of(table, entry), _index_too_large())
    if not np.isfinite(table.data).all():
        entry = int(np.argmin(np.isfinite(table.data)))
        raise lines.error(
            _row_of(table, entry),
            f"feature {table.indices[entry]} has {describe_non_finite(table.data[entry])}. "
            "Every feature must be a finite number.",
        )
    return first_numbers, table


def parse_vectors(lines: Lines, count: int) -> tuple[Dense, SparseTable]:
    """The same for lines that start with so many coefficients, which become one column each."""
    if count == 1:
        first_numbers, table = parse_lines(lines, "coefficient")
        return first_numbers[None, :], table
    columns: list[list[float]] = []
    remainders = []
    for line in lines.text.encode().split(b"\n"):
        fields = line.partition(b"#")[0].split(maxsplit=count)
        if fields:
            columns.append(_coefficients(fields[:count], count, lines, len(columns)))
        remainders.append(b" ".join(fields[count - 1 :]))
    rest = replace(lines, text=b"\n".join(remainders).decode())
    table = parse_lines(rest, "coefficients")[1]
    return np.array(columns).reshape(-1, count).T, table


def _coefficients(fields: list[bytes], count: int, lines: Lines, row: int) -> list[float]:
    with suppress(ValueError):
        if len(fields) == count:
            return [float(field) for field in fields]
    raise lines.error(
        row,
        f"with {count + 1} classes, each support vector must start with {count} coefficients, "
        f"not {b' '.join(fields).decode()!r:.60}. Copy or save the model again.",
    )


def dense_to_centre(table: Matrix) -> Dense:
    if not isinstance(table, np.ndarray) and np.prod(table.shape, dtype=float) > FEATURE_ENTRIES:
        raise InputError("The model centres its features, which this sparse X is too large for.")
    return dense(table)


def uses_index_zero(table: SparseTable) -> bool:
    return bool((table.indices == 0).any())


def _load(lines: Lines, first_field: str) -> tuple[Vector, Any]:
    from sklearn.datasets import load_svmlight_file

    content = lines.text.encode()
    stream = io.BytesIO(content)
    try:
        table, first_numbers = load_svmlight_file(stream, zero_based=True)
    except (ValueError, OverflowError) as error:
        # The reader takes one line at a time, so the stream stands at the end of the bad one.
        line = content[: stream.tell()].removesuffix(b"\n").rpartition(b"\n")[2]
        number = lines.start + content.count(b"\n", 0, stream.tell() - 1)
        cause = _fault(line, first_field) or str(error)
        raise InputError(
            f"{lines.path}, line {number}: {cause} Each line must read "
            f"'{first_field} index:value index:value ...', with spaces between the fields, "
            "ascending indices and decimal points."
        ) from None
    return first_numbers, sparse.csr_array(table)


def _fault(line: bytes, first_field: str) -> str | None:
    """Point at the field that the reader rejected: its own messages speak of Python."""
    first, *pairs = line.partition(b"#")[0].split()
    try:
        float(first)
    except ValueError:
        return f"the {first_field} {first.decode()!r:.40} is not a number."
    for pair in pairs:
        index, _, value = pair.partition(b":")
        try:
            float(value)
            if index != b"qid" and int(index) >= MAX_COLUMNS:
                return _index_too_large()
        except ValueError:
            return f"{pair.decode()!r:.40} is not index:value."
    return None


def _index_too_large() -> str:
    return f"a feature index is past the limit of {MAX_COLUMNS - 1:,}. Renumber the features."


def _row_of(table: SparseTable, entry: int) -> int:
    return int(np.searchsorted(table.indptr, entry, side="right")) - 1


class Unended(NamedTuple):
    """A last line without an end. Cut between two digits, it would still parse."""

    path: FilePath
    number: int
    line: str

    def error(self, evidence: str = "") -> InputError:
        return InputError(
            f"{self.path}, line {self.number}: the file looks truncated, since the library ends "
            f"every line and this one has no end. {COPY_AGAIN} If it is whole, add a newline "
            f"after it. {evidence}".rstrip()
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
    """The fields that `parse_vectors` reads. Features get all their digits."""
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
