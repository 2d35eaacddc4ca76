"""CSV and TSV files, with the titles, blank rows and decimal commas that spreadsheets leave.

Python's csv module splits the cells, because it skips nothing unasked: no row may be lost unseen.
CleverCSV only rates the delimiters. It goes by the types of the cells too, and so tells the two
marks of "1,5;2,5" apart, which csv.Sniffer and DuckDB's sniffer do not.
"""

import csv
import io
import re
from collections.abc import Iterable
from statistics import mode
from typing import Any

import numpy as np
from numpy.typing import NDArray

from svmcheck.model.errors import InputError
from svmcheck.model.files import FilePath
from svmcheck.readers.data.documents import split_words
from svmcheck.readers.data.header import Row, Sheet
from svmcheck.readers.data.record import Wanted
from svmcheck.readers.data.table import BOOLEANS, Table, is_number
from svmcheck.wording import count

_DELIMITERS = {"\t": "tabs", ";": "semicolons", "|": "bars", " ": "spaces", ",": "commas"}
"""A tie goes to the first, so to those that decimal commas can stand beside."""

_QUOTING = (
    "Check its quotes: a cell that holds a quote must be enclosed in quotes, with its own doubled."
)
_SAMPLE = 2**16
_LONGEST_CELL = 2**31 - 1  # csv's own limit is too short for a document

_GAP = "\x1f"  # stands for spaces, or CleverCSV would take the "5 2" of "1,5 2,5" for a sound cell
_QUOTED = re.compile(r'(?<![^\s,;|])(?:"[^"]*")+')
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
_HUNDREDS = re.compile(r"[-+]?\d{1,3}")


def read_delimited(path: FilePath, text: str, wanted: Wanted) -> Table:
    delimiter = _delimiter(text, wanted)
    rows = _rows(path, text, delimiter, wanted)
    if wanted.texts and _width(rows) == 1:  # documents alone, in some of which that mark occurs
        rows = _rows(path, text, delimiter := ",", wanted)
    name = f"a table with {_DELIMITERS[delimiter]}"
    table = table_of(path, rows, wanted, name, spaced=delimiter == " ")
    if delimiter in ";\t":
        _require_decimal_points(table)
    return table


def table_of(
    path: FilePath, lines: Iterable[Row], wanted: Wanted, name: str, *, spaced: bool = False
) -> Table:
    """From the cells of every line, blank ones too. `name` is that of the format."""
    written = dict(lines)
    rows = [(line, [cell.strip() for cell in cells]) for line, cells in written.items()]
    if not (filled := [row for row in rows if any(row[1])]):
        raise InputError(f"{path} has no data: every cell is empty.")
    width = _width(filled)
    # Where documents stand alone, an empty one is a row, unlike a line with no cell at all.
    rows = [row for row in rows if row[1]] if width == 1 else filled
    if width == 1 and not wanted.texts:
        raise InputError(
            f"{path} has no data: it is not a table with commas, semicolons or tabs, and no line "
            "reads 'label index:value ...'."
        )
    sheet = Sheet(path, rows, width, wanted, spaced)
    worded = wanted.texts or (wanted.names and not sheet.has_numbers)
    names, body = split_words(sheet) if worded else sheet.split()
    if not body:
        raise InputError(f"{path} has no data below its header.")
    for line, cells in body:
        if any(cells[width:]) or len(cells) < width:
            raise InputError(
                f"{path}, line {line}: this row has {count(len(cells), 'cell')}, where most have "
                f"{width}. Mend or remove it. Decimal commas need semicolons or tabs between "
                "cells."
            )
    columns = list(zip(*(cells[:width] for _, cells in body), strict=True))
    used = [k for k, cells in enumerate(columns) if any(cells) or (names and names[k])]
    comma = _has_decimal_commas(columns)
    return Table(
        path,
        [typed_column(columns[k], comma=comma) for k in used],
        names and [names[k] for k in used],
        f"{name}{' and decimal commas' * comma},",
        [line for line, _ in body],
        spellings=[columns[k] for k in used],
        verbatim=[[written[line][k] for line, _ in body] for k in used if wanted.texts],
    )


def _width(rows: list[Row]) -> int:
    return mode([len(cells) for _, cells in rows if cells] or [0])


def _delimiter(text: str, wanted: Wanted) -> str:
    from clevercsv.consistency import ConsistencyDetector
    from clevercsv.dialect import SimpleDialect

    sample = text[:_SAMPLE].rpartition("\n")[0] or text[:_SAMPLE]
    if not wanted.texts:  # titles, blank lines and padding would count as irregular rows
        lines = [line.strip(" ") for line in _QUOTED.sub("cell", sample).splitlines()]
        lines = list(filter(None, lines))
        sample = re.sub(r"(?<![ ,;|\t]) ++(?![,;|\t])", _GAP, "\n".join(lines[len(lines) // 2 :]))
    dialects = {mark: SimpleDialect(mark.replace(" ", _GAP), '"', "") for mark in _DELIMITERS}
    scores = ConsistencyDetector().compute_consistency_scores(sample, list(dialects.values()))
    return max(dialects, key=lambda mark: scores[dialects[mark]].Q or 0)


def _rows(path: FilePath, text: str, delimiter: str, wanted: Wanted) -> list[Row]:
    """Quotes must be closed, or one cell could swallow many rows."""
    if delimiter == " ":
        text = re.sub(r"(?m) +(?=\r|$)", "", text)
    lines = io.StringIO(text, newline="")
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=not wanted.texts, strict=True)
    usual = csv.field_size_limit(_LONGEST_CELL)
    try:
        return [(reader.line_num, cells) for cells in reader]
    except csv.Error as error:
        raise InputError(f"{path}, line {reader.line_num}: {error}. {_QUOTING}") from None
    finally:
        csv.field_size_limit(usual)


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


def typed_column(cells: tuple[str, ...], *, comma: bool = False) -> NDArray[Any]:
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
