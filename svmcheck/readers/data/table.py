"""The columns of a table, and their cells as numbers, labels or categories."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from svmcheck.model.arrays import Mask
from svmcheck.model.errors import InputError
from svmcheck.model.files import FilePath
from svmcheck.readers.data.record import Wanted

LABEL_NAMES = ("label", "labels", "target", "class", "y")
WEIGHT_NAME = re.compile(r"(sample|case|instance)[ _.]?weights?", re.I)
INDEX_NAME = re.compile(
    r"|#|id|idx|index|row[ _.]?names?|unnamed: 0(\.\d+)?|__index_level_\d+__|\.\.\.1", re.I
)
MISSING = ("", "na", "n/a", "#n/a", "nan", "null", "?")
BOOLEANS = ("false", "true")


def is_number(cell: str) -> bool:
    try:
        float(cell)
    except ValueError:
        return False
    return "_" not in cell


def with_point(cell: str) -> str:
    return cell.replace(",", ".").replace("−", "-")


def is_figure(cell: str) -> bool:
    """A number, with either decimal mark."""
    return is_number(with_point(cell))


def is_value(cell: str) -> bool:
    return is_figure(cell) or cell.lower() in BOOLEANS


@dataclass(frozen=True, eq=False)
class Table:
    """The columns of a file, before any has a role.

    Attributes:
        columns: Each holds numbers if all its cells are numbers, and otherwise text.
        names: None without a header.
        format: For the description.
        lines: The line of each row, if the file has lines.
        typed: Whether the format tells text from numbers and gaps itself. A gap is then "".
        spellings: The cells of each column as they were written, if the format is text.
        verbatim: The same with the spaces around them, which are part of a document.
        index: The names of the columns that the file itself calls its index.
    """

    path: FilePath
    columns: Sequence[NDArray[Any]]
    names: Sequence[str] | None
    format: str
    lines: Sequence[int] = ()
    typed: bool = False
    spellings: Sequence[Sequence[str]] = ()
    verbatim: Sequence[Sequence[str]] = ()
    index: Sequence[str] = ()

    def name(self, k: int) -> str:
        return self.names[k] if self.names else ""

    def title(self, k: int) -> str:
        return f"column {self.name(k)!r:.40}" if self.name(k) else f"column {k}"

    def is_text(self, k: int) -> bool:
        return self.columns[k].dtype.kind not in "biuf"

    def is_among(self, k: int, words: frozenset[str]) -> bool:
        """Whether the column, as it was written, holds these words and nothing else but gaps."""
        cells = set(self.spellings[k] if self.spellings else self.columns[k]) if words else set()
        return bool(cells & words) and all(str(cell).lower() in MISSING for cell in cells - words)

    def error(self, k: int, row: int, fault: str) -> InputError:
        place = f"line {self.lines[row]}" if self.lines else f"row {row} (counting from 0)"
        return InputError(f"{self.path}, {place}, {self.title(k)}: {fault}")


def labels(table: Table, k: int, wanted: Wanted) -> NDArray[Any]:
    values, kind = table.columns[k], wanted.kind
    if table.spellings and not table.is_text(k) and table.is_among(k, wanted.words):
        values = np.array(table.spellings[k], dtype=object)
    if kind == "regression" or values.dtype.kind in "biuf":
        return numbers(table, k) if kind == "regression" or values.dtype.kind == "f" else values
    if (missing := _gaps(table, values, wanted.words, MISSING)).any():
        row = int(np.argmax(missing))
        raise table.error(
            k, row, f"the label is {str(values[row])!r}. Remove the row or fill it in."
        )
    return values.astype(str)


def numbers(table: Table, k: int, *, gaps: bool = False) -> NDArray[np.float64]:
    values = with_gaps(table, k, frozenset(), frozenset()) if gaps else table.columns[k]
    if values.dtype.kind not in "biuf":
        cells = [str(cell) for cell in values]
        words = (i for i, cell in enumerate(cells) if not is_number(re.sub(r"[,.'\s]", "", cell)))
        if (row := next(words, None)) is None:
            row = next((i for i, cell in enumerate(cells) if not is_number(cell)), 0)
            fault = "it could have a decimal comma or a thousands separator. Save plain numbers"
        elif cells[row].lower() in MISSING:
            fault = "the value is missing. Remove the row or fill it in"
        else:
            fault = "that is not a number. Encode or remove it, or name the label with --label"
        raise table.error(k, row, f"found {str(values[row])!r:.40}, and {fault}.")
    if not (finite := np.isfinite(values) | (gaps & np.isnan(values))).all():
        row = int(np.argmin(finite))
        raise table.error(k, row, f"found {values[row]}. Remove the row or fill in a finite value.")
    return np.asarray(values, dtype=np.float64)


def documents(table: Table, k: int) -> NDArray[Any]:
    """As they were written: neither "NA" nor "42" is anything but text here."""
    cells = (table.verbatim or table.spellings or table.columns)[k]
    return np.array([str(cell) for cell in cells], dtype=object)


def _gaps(table: Table, cells: Any, words: frozenset[str], marks: tuple[str, ...]) -> Mask:
    marks = ("",) if table.typed else marks
    return np.array([cell.lower() in marks and cell not in words for cell in cells])


def with_gaps(table: Table, k: int, words: frozenset[str], classes: frozenset[str]) -> NDArray[Any]:
    """As pandas would have read them, for a pipeline that fills in what is missing.

    Categories such as 01 stay text if the model knows them so, and not merely as its classes.
    """
    values, marks = table.columns[k], MISSING[:-1]
    if table.spellings and table.is_among(k, words) and not table.is_among(k, classes):
        values = np.array(table.spellings[k], dtype=object)
    elif values.dtype.kind != "O":
        return values
    elif not table.typed:
        cells = np.where(_gaps(table, values, frozenset(), marks), "nan", values)
        if all(map(is_number, cells)):
            return cells.astype(float)
        if set(map(str.lower, cells)) <= {*BOOLEANS, "nan"}:
            truth = np.array([cell.lower() == "true" for cell in cells], dtype=object)
            return np.where(cells == "nan", np.nan, truth)
    return np.where(_gaps(table, values, words, marks), np.nan, values)
