"""Lines of the form ``number index:value ...``, which LIBSVM's data and model files share."""

import io
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np
from scipy import sparse

from svmcheck.model.arrays import MAX_COLUMNS, Dense, Vector, describe_non_finite
from svmcheck.model.errors import InputError
from svmcheck.model.files import FilePath

SparseTable: TypeAlias = "sparse.csr_array[np.float64]"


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
