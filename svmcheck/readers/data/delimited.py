"""CSV and TSV files, with the titles, blank rows and decimal commas that spreadsheets leave.

Python's csv module splits the cells, because it skips nothing unasked: no row may be lost unseen.
The delimiter is the one that leaves the most numbers. csv.Sniffer and DuckDB's sniffer go by the
count of cells instead, which does not tell the two marks of "1,5;2,5" apart.
"""

import csv
import io
import re
from collections import Counter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from svmcheck.model.errors import InputError
from svmcheck.model.files import FilePath
from svmcheck.readers.data.header import SNIFFED_LINES, Row, Sheet
from svmcheck.readers.data.record import Wanted
from svmcheck.readers.data.table import BOOLEANS, Table, is_figure, is_number

_DELIMITERS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", " ": "spaces"}
"""Those that decimal commas can stand beside come first."""

_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
_HUNDREDS = re.compile(r"[-+]?\d{1,3}")


def read_delimited(path: FilePath, text: str, wanted: Wanted) -> Table:
    delimiter = _delimiter(path, text)
    rows = _rows(path, text, delimiter)
    width = Counter(len(cells) for _, cells in rows).most_common(1)[0][0]
    names, body = Sheet(path, rows, width, wanted, spaced=delimiter == " ").split()
    if not body:
        raise InputError(f"{path} has no data below its header.")
    for line, cells in body:
        if any(cells[width:]) or len(cells) < width:
            raise InputError(
                f"{path}, line {line}: this row has {len(cells)} cells, where most have {width}. "
                "Remove it if it is no data. Decimal commas need semicolons or tabs between cells."
            )
    columns = list(zip(*(cells[:width] for _, cells in body), strict=True))
    used = [k for k, cells in enumerate(columns) if any(cells) or (names and names[k])]
    comma = _has_decimal_commas(columns)
    table = Table(
        path,
        [_typed(columns[k], comma=comma) for k in used],
        names and [names[k] for k in used],
        lambda row: f"line {body[row][0]}",
        f"a table with {_DELIMITERS[delimiter]}{' and decimal commas' * comma},",
        spellings=[columns[k] for k in used],
    )
    if delimiter in ";\t":
        _require_decimal_points(table)
    return table


def _delimiter(path: FilePath, text: str) -> str:
    """From lines in the middle, clear of any title or footer. Quoted cells are left out."""
    lines = [line.strip(" ") for line in text.split("\n") if line.strip()]
    first = max(len(lines) // 2 - SNIFFED_LINES // 2, 0)
    sample = [re.sub(r'"[^"]*"', "", line) for line in lines[first : first + SNIFFED_LINES]]
    if present := [d for d in _DELIMITERS if 2 * sum(d in line for line in sample) > len(sample)]:
        cells = {d: [cell for line in sample for cell in line.split(d)] for d in present}
        return max(present, key=lambda d: sum(map(is_figure, cells[d])) / len(cells[d]))
    raise InputError(
        f"{path} has no data: it is not a table with commas, semicolons or tabs, and no line reads "
        "'label index:value ...'."
    )


def _rows(path: FilePath, text: str, delimiter: str) -> list[Row]:
    """Without the blank ones. Quotes must be closed, or one cell could swallow many rows."""
    if delimiter == " ":
        text = re.sub(r"(?m) +$", "", text)
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        rows = [(reader.line_num, [cell.strip() for cell in cells]) for cells in reader]
    except csv.Error as error:
        raise InputError(f"{path}, line {reader.line_num}: {error}. Check its quotes.") from None
    if not (rows := [row for row in rows if any(row[1])]):
        raise InputError(f"{path} has no data: every cell is empty.")
    return rows


def _has_decimal_commas(columns: list[tuple[str, ...]]) -> bool:
    """Some comma is no thousands separator, and no number has a point."""
    joined = ["\n".join(cells) for cells in columns]
    with_commas = [cells for cells, text in zip(columns, joined, strict=True) if "," in text]
    if not with_commas or any(re.search(r"(?m)^[-+]?[\d,]*\.\d", text) for text in joined):
        return False
    return any(
        "," in cell and is_number(cell.replace(",", ".")) and not _THOUSANDS.fullmatch(cell)
        for cells in with_commas
        for cell in cells
    )


def _require_decimal_points(table: Table) -> None:
    """987 beside 1.234 suggests thousands, unless some other point can only be a decimal one."""
    columns = {k: cells for k, cells in enumerate(table.spellings) if not table.is_text(k)}
    if all(_THOUSANDS.fullmatch(c) for cells in columns.values() for c in cells if "." in c):
        for k, cells in columns.items():
            row = next((row for row, cell in enumerate(cells) if "." in cell), None)
            if row is not None and any(map(_HUNDREDS.fullmatch, cells)):
                raise table.error(
                    k,
                    row,
                    f"found {cells[row]!r}, whose point could be a decimal point or a thousands "
                    "separator. Save plain numbers, with commas between the cells.",
                )


def _typed(cells: tuple[str, ...], *, comma: bool) -> NDArray[Any]:
    text = "\0".join(cells).replace("−", "-")
    try:
        if "_" not in text:  # Python would read 1_000
            numbers = (text.replace(",", ".") if comma else text).split("\0")
            return np.array(numbers, dtype=float).reshape(len(cells))
    except ValueError:
        pass
    if set(map(str.lower, cells)) <= set(BOOLEANS):
        return np.array([cell.lower() == "true" for cell in cells])
    return np.array(cells, dtype=object)
