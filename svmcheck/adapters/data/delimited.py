"""CSV and TSV files, with the titles, blank rows and decimal commas that spreadsheets leave.

Python's own reader is used because it skips nothing unasked: no row may be lost unseen.
"""

import csv
import io
import re
from collections import Counter
from itertools import dropwhile
from typing import Any

import numpy as np
from numpy.typing import NDArray

from svmcheck.adapters.data.table import LABEL_NAMES, MISSING, Table, is_number
from svmcheck.model.errors import InputError
from svmcheck.model.files import FilePath

_DELIMITERS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", " ": "spaces"}
"""Those that decimal commas can stand beside come first."""

_SNIFFED_LINES = 40
_TOP_LINES = 30  # among which the header is looked for
_LONG_COUNT = 5  # no row of data counts up from 0 for longer
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")
_VALUE = re.compile(r"[\W_]*\d[\W\d_]*|#.+[!?]")  # digits with no letter, or a spreadsheet's error

Row = tuple[int, list[str]]
"""The number of a line, and its cells."""


def read_delimited(path: FilePath, text: str) -> Table:
    delimiter = _delimiter(path, text)
    rows = _rows(path, text, delimiter)
    width = Counter(len(cells) for _, cells in rows).most_common(1)[0][0]
    names, body = _split(path, rows, width)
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
    return Table(
        path,
        [_typed(columns[k], comma=comma) for k in used],
        names and [names[k] for k in used],
        lambda row: f"line {body[row][0]}",
        f"a table with {_DELIMITERS[delimiter]}{' and decimal commas' * comma},",
    )


def _delimiter(path: FilePath, text: str) -> str:
    """From lines in the middle, clear of any title or footer. Quoted cells are left out."""
    lines = [line.strip(" ") for line in text.split("\n") if line.strip()]
    first = max(len(lines) // 2 - _SNIFFED_LINES // 2, 0)
    sample = [re.sub(r'"[^"]*"', "", line) for line in lines[first : first + _SNIFFED_LINES]]
    if present := [d for d in _DELIMITERS if 2 * sum(d in line for line in sample) > len(sample)]:
        cells = {d: [cell for line in sample for cell in line.split(d)] for d in present}
        return max(present, key=lambda d: sum(map(_is_figure, cells[d])) / len(cells[d]))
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


def _split(path: FilePath, rows: list[Row], width: int) -> tuple[list[str] | None, list[Row]]:
    """The header, if there is one, and the data. What stands above them must not look like data."""
    usual = [cells for _, cells in rows[len(rows) // 2 :][:_SNIFFED_LINES] if len(cells) == width]
    numeric = [
        k for k in range(width) if 2 * sum(_is_figure(c[k]) for c in usual) >= len(usual) > 0
    ]
    if not numeric:
        raise InputError(f"{path} has no data: none of its columns holds numbers.")
    top = [_names(cells, width) for _, cells in rows[:_TOP_LINES]]
    seen = Counter(cell for _, cells in rows for cell in cells[:1] + cells[width - 1 : width])
    headers = [
        (at, names) for at, names in enumerate(top) if names and _is_header(names, numeric, seen)
    ]
    if not headers and top[0] and _numbers_the_columns(path, rows[0][0], top[0], usual):
        headers = [(0, top[0])]
    if not headers:
        return None, list(dropwhile(lambda row: _is_title(row[1], width, seen), rows))
    # A later header turns the lines above it into titles, so it must not be a spoilt row of data.
    at, names = next((h for h in headers[:0:-1] if not _is_spoilt(h[1], numeric, seen)), headers[0])
    for _, cells in rows[:at]:
        if len(cells) == width and all(_is_figure(cells[k]) for k in numeric) and len(numeric) > 1:
            raise InputError(
                f"{path}, line {rows[at][0]}: this looks like a header, below some data."
            )
    return names, rows[at + 1 :]


def _is_figure(cell: str) -> bool:
    return is_number(cell.replace(",", ".").replace("−", "-"))


def _is_title(cells: list[str], width: int, seen: Counter[str]) -> bool:
    """`seen` counts the cells of the outer columns, where a label would recur."""
    words = [cell for cell in cells if cell]
    values = any(_is_figure(word) or word.lower() in MISSING or seen[word] > 1 for word in words)
    return cells[0].startswith("#") or (not values and 2 * len(words) <= width + 1)


def _names(cells: list[str], width: int) -> list[str] | None:
    """The line as a header, if it has the length of one. R gives its row names no cell there."""
    cells = [cells[0].removeprefix("#").strip(), *cells[1:]]
    names = ["", *cells] if len(cells) == width - 1 > 1 else cells[:width]
    return names if len(names) == width and not any(cells[width:]) else None


def _is_header(names: list[str], numeric: list[int], seen: Counter[str]) -> bool:
    """Words where the other rows have numbers. Features may be named by numbers, as years are."""
    if sum(map(bool, names)) < max(len(numeric) - 1, 2):
        return False
    if _names_the_label(names, seen):
        return True
    words = sum(not _is_figure(names[k]) and names[k].lower() not in MISSING for k in numeric)
    figures = sum(map(_is_figure, names))
    return 2 * words > len(numeric) or (2 * words == len(numeric) and not figures)


def _names_the_label(names: list[str], seen: Counter[str]) -> bool:
    return any(name.casefold() in LABEL_NAMES and seen[name] < 2 for name in (names[0], names[-1]))


def _is_spoilt(cells: list[str], numeric: list[int], seen: Counter[str]) -> bool:
    """Whether a line of words is data all the same, since some value is left among them."""
    values = any(_VALUE.fullmatch(cells[k]) for k in numeric)
    return values and not _names_the_label(cells, seen)


def _numbers_the_columns(
    path: FilePath, line: int, names: list[str], usual: list[list[str]]
) -> bool:
    """pandas names columns 0, 1, 2, ... when it has nothing better, and a label beside them 0."""
    figures = [name for name in names if _is_figure(name)]
    counted = list(map(str, range(len(figures))))
    if len(figures) < 2 or figures not in (counted, [*counted[:-1], "0"], ["0", *counted[:-1]]):
        return False
    fractions = sum(any("." in cell or "," in cell for cell in cells) for cells in usual)
    if len(figures) > _LONG_COUNT or (len(figures) > 2 and fractions == len(usual)):
        return True
    if figures != counted:
        return False
    raise InputError(
        f"{path}, line {line}: this could be data, or a header that numbers the columns. Start the "
        "file with a header of names."
    )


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


def _typed(cells: tuple[str, ...], *, comma: bool) -> NDArray[Any]:
    text = "\0".join(cells).replace("−", "-")
    try:
        if "_" not in text:  # Python would read 1_000
            numbers = (text.replace(",", ".") if comma else text).split("\0")
            return np.array(numbers, dtype=float).reshape(len(cells))
    except ValueError:
        pass
    if set(map(str.lower, cells)) <= {"true", "false"}:
        return np.array([cell.lower() == "true" for cell in cells])
    return np.array(cells, dtype=object)
