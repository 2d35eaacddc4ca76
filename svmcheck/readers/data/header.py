"""Tell the titles, the header and the data among the first lines of a table.

A line of numbers may be a header too, of years or wavelengths. Names differ from each other, tend
to run in order, and are unlike the values below them. The chance that a row of data shows each such
clue is estimated from the other rows. A line that could be either is refused.
"""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
import scipy

from svmcheck.model.arrays import Dense, Mask, Vector
from svmcheck.model.errors import InputError
from svmcheck.model.files import FilePath
from svmcheck.readers.data.record import Wanted, listed
from svmcheck.readers.data.table import (
    INDEX_NAME,
    LABEL_NAMES,
    MISSING,
    is_figure,
    is_value,
    with_point,
)
from svmcheck.wording import count

_SNIFFED_LINES = 40
TOP_LINES = 30  # among which the header is looked for
_VALUE = re.compile(r"[\W_]*\d[\W\d_]*|#.+[!?]")  # digits with no letter, or a spreadsheet's error
_MEASURED = re.compile(r"\W*\d+[.,]\d")

Row = tuple[int, list[str]]
"""The number of a line, and its cells."""

Role = Literal["header", "data", "either"]
_RARE = 1e-3
"""A line casts doubt if a row of data is less likely than this to look so much like names. It is
thus about the share of tables without a header that are stopped for nothing."""

_COMPARED_ROWS = 200  # so few that one odd cell, with a chance of 1 in 201, is not rare by itself
_FAR = 2  # ranges of a column, by which a cell must miss it to be odd
_FAR_IF_SORTED = 20  # the largest of skewed rows is far from the rest, and often comes first
_SORTED_ROWS = 7  # fewer are in order by chance: 2/6! > _RARE > 2/7!
_LONG_COUNT = 5  # no row of data counts up from 0 for longer
_COMMON = 0.02  # a row such as 0, 1, 0 that is as likely as this is likelier than a header
_LONE_CLASSES = 0.1  # the share of a label's values that may occur only once


@dataclass(frozen=True)
class Sheet:
    """The lines of a file that are not blank, most of which have `width` cells."""

    path: FilePath
    rows: list[Row]
    width: int
    wanted: Wanted
    spaced: bool

    def split(self) -> tuple[list[str] | None, list[Row]]:
        """The header, if there is one, and the data."""
        if not self.has_numbers:
            raise InputError(f"{self.path} has no data: none of its columns holds numbers.")
        top = range(min(len(self.rows), TOP_LINES))
        first = next((at for at in range(len(self.rows)) if not self._is_title(at)), 0)
        headers = [] if self.wanted.header is False else self._headers(top, first)
        if not headers:
            self._require_titles(first)
            return None, self.rows[first:]
        if any(map(self._is_data, set(range(headers[-1])) - set(headers))):
            raise self._error(
                headers[-1],
                "this looks like a header, but there is data above it. Move it to the top, or "
                "remove it.",
            )
        # The others are titles above it, or units below.
        at = max(headers, key=self._familiarity)
        body = self.rows[headers[-1] + 1 :]
        short = len(self.rows[at][1]) < self.width
        if short and not (self.wanted.index or _are_row_names([cells[0] for _, cells in body])):
            raise self._too_few_names(at, "Name every column, or give --index if the first is one.")
        return self._names(at), body

    @property
    def has_numbers(self) -> bool:
        return bool(self._numeric)

    def _headers(self, top: range, first: int) -> list[int]:
        full = [at for at in top if sum(map(bool, self._names(at))) >= self._fewest_names]
        sure = [at for at in full if self._is_sure_header(at)]
        start = min([at for at in full if at >= first or self._is_worded(at)], default=None)
        if start is None or (sure and sure[0] <= start):
            return sure
        if sure and not self._is_data(start):
            return sure
        role = "header" if self.wanted.header else self._role(start)
        if role == "either" and not self._is_named(start):
            raise self.doubt(start)
        return sure if role == "data" else [start, *sure]

    def _role(self, at: int) -> Role:
        if self._is_worded(at):
            return "either" if self._may_be_damaged_row(at) else "header"
        below = [cells for _, cells in self.rows[at + 1 :] if len(cells) >= self.width]
        return _role_of(self._names(at), below, self._numeric, self.wanted)

    def _is_sure_header(self, at: int) -> bool:
        """Whether the line is a header wherever it stands, so that those above it are titles."""
        names = self._names(at)
        if self.wanted.is_header(names):
            return True
        if self._holds_a_class(at):
            return False
        if not self._is_worded(at):
            return self._names_the_label(at) and self._role(at) == "header"
        values = any(_VALUE.fullmatch(names[k]) for k in self._numeric)
        return self._names_the_label(at) or not (values or self._may_be_damaged_row(at))

    def _is_worded(self, at: int) -> bool:
        """Whether the line has words where the other rows have numbers."""
        names, numeric = self._names(at), self._numeric
        words = sum(not is_value(names[k]) and names[k].lower() not in MISSING for k in numeric)
        return 2 * words + (not any(map(is_value, names))) > max(len(numeric), 1)

    def _may_be_damaged_row(self, at: int) -> bool:
        """Whether a line of words may be a row all the same, having some value among them."""
        names = self._names(at)
        words = [name for name in names if name and not _VALUE.fullmatch(name)]
        repeats = len(set(words)) < len(words)
        if [name for name in names if name and name not in words] == ["0"] and not repeats:
            return False  # as pandas calls a label that has no name
        measured = any(map(_MEASURED.match, names)) or (repeats and any(map(is_figure, names)))
        # A label named y may have the classes y and n.
        classed = self._holds_a_class(at) and (repeats or not self._names_the_label(at))
        return measured or not words or classed

    def _is_data(self, at: int) -> bool:
        cells, numeric = self.rows[at][1], self._numeric
        if len(cells) < self.width or _is_comment(cells):
            return False
        figures = sum(is_value(cells[k]) for k in numeric)
        return 2 * figures > max(len(numeric), 2) or self._holds_a_class(at)

    def _is_title(self, at: int) -> bool:
        cells = self.rows[at][1]
        words = [cell for cell in cells if cell]
        values = any(is_value(w) or w.lower() in MISSING or _VALUE.fullmatch(w) for w in words)
        few = 2 * len(words) <= self.width + 1
        return _is_comment(cells) or (few and not values and not self._holds_a_class(at))

    def _require_titles(self, first: int) -> None:
        """Several words just above the data may be a header, of rows that were split wrongly."""
        if not first or self.spaced or self.wanted.header is False:
            return
        line, cells = self.rows[first - 1]
        if sum(map(bool, cells)) > 1 and not _is_comment(cells) and line + 1 == self.rows[first][0]:
            raise self._too_few_names(first - 1, "If it is a title, give --no-header.")

    def _names(self, at: int) -> list[str]:
        """The line as a header, if it is as long as one. R gives its row names no cell there."""
        first, *rest = self.rows[at][1]
        cells = [first if _VALUE.fullmatch(first) and "# " not in first else first.lstrip("# ")]
        cells = [""] * (len(rest) == self.width - 2 > 0) + cells + rest
        return cells[: self.width] * (len(cells) >= self.width and not any(cells[self.width :]))

    def _is_named(self, at: int) -> bool:
        """Whether the model or an option knows a column by a word of this line."""
        known = [*self.wanted.names, self.wanted.label or "", self.wanted.weights or ""]
        words = {word.casefold() for word in known if word and not is_figure(word)}
        return any(name.casefold() in words for name in self._names(at))

    def _familiarity(self, at: int) -> tuple[bool, bool, bool, int]:
        first, *rest = self._names(at)
        indexed = bool(INDEX_NAME.fullmatch(first)) and all(rest)
        return self._is_named(at), self._names_the_label(at), indexed, at

    def _names_the_label(self, at: int) -> bool:
        names = self._names(at)
        return any(name.casefold() in LABEL_NAMES for name in (names[0], names[-1]))

    def _holds_a_class(self, at: int) -> bool:
        cells = self.rows[at][1]
        own = self._is_counted(cells)
        return any(self._seen[k, cell] > own for k, cell in enumerate(cells) if cell)

    def _is_counted(self, cells: list[str]) -> bool:
        return len(cells) >= self.width and is_value(cells[self._numeric[0]])

    @cached_property
    def _seen(self) -> Counter[tuple[int, str]]:
        """The cells of the columns where a class would recur: the outer ones, and those of text."""
        columns = set(range(self.width)) - set(self._numeric) | {0, self.width - 1}
        rows = (cells for _, cells in self.rows if self._is_counted(cells))
        return Counter((k, cells[k]) for cells in rows for k in columns)

    @cached_property
    def _numeric(self) -> list[int]:
        middle = self.rows[len(self.rows) // 2 :][:_SNIFFED_LINES]
        usual = [cells for _, cells in middle if len(cells) == self.width]
        columns = enumerate(zip(*usual, strict=True))
        return [k for k, cells in columns if 2 * sum(map(is_value, cells)) >= len(usual)]

    @property
    def _fewest_names(self) -> int:
        return max(len(self._numeric) - 1, 2)

    def doubt(self, at: int) -> InputError:
        return self._error(
            at,
            f"{listed(self.rows[at][1])} could be the names of the columns, or the first row of "
            "data. Give --header or --no-header.",
        )

    def _too_few_names(self, at: int, remedy: str) -> InputError:
        names = count(sum(map(bool, self.rows[at][1])), "name")
        return self._error(
            at,
            f"this could be a header, but it has {names} for {self.width} columns. {remedy} "
            "Decimal commas need semicolons or tabs between cells.",
        )

    def _error(self, at: int, fault: str) -> InputError:
        return InputError(f"{self.path}, line {self.rows[at][0]}: {fault}")


def _is_comment(cells: list[str]) -> bool:
    """A row that starts with #N/A, or with a name such as #1, is no comment."""
    plain = not any(is_value(cell) or _VALUE.fullmatch(cell) for cell in cells)
    return bool(re.match(r"#(\s|#+\s|$)", cells[0])) or (cells[0].startswith("#") and plain)


_WIDE, _COMPARED_WIDE_ROWS = 500, 30  # so many columns give clues enough, and take time


def _role_of(line: list[str], below: list[list[str]], numeric: list[int], wanted: Wanted) -> Role:
    """`numeric` lists the columns that hold numbers in the rows below."""
    words = [k for k in range(len(line)) if _is_foreign(line, k, below, k in numeric, wanted)]
    columns = [k for k in numeric if _number(line[k]) is not None]
    most = _COMPARED_ROWS if len(columns) < _WIDE else _COMPARED_WIDE_ROWS
    sample = below[:: len(below) // most + 1]
    cells = [[row[k] for k in columns] for row in (line, *sample)]
    cells = [row for row in cells if None not in map(_number, row)]
    if not columns or len(cells) < 2:
        return "either" if words else "data"
    ends = {0, len(line) - 1} if wanted.kind == "classification" else set()
    classless = [k in ends and _is_no_class(line[k], [row[k] for row in below]) for k in columns]
    with np.errstate(all="ignore"):  # differences of huge values, and columns with no range
        clues = _Clues(cells, np.array(classless))
        if not words:
            return clues.role(whole_line=len(columns) == len(line))
        if any(line[k].casefold() == row[k].casefold() for k in words for row in sample):
            return "either"  # y among Y and N
        named = any(line[k].casefold() in ("", *LABEL_NAMES) for k in words)
        return clues.role_beside_a_word(named=named)


class _Clues:
    """What sets the first row of numbers apart from the others."""

    def __init__(self, cells: list[list[str]], classless: Mask) -> None:
        self.values = values = np.array([list(map(_number, row)) for row in cells], dtype=float)
        self.classless = classless
        # pandas names columns 0, 1, 2, ... when it has nothing better, and a label beside them 0.
        count = list(map(str, range(len(cells[0]))))
        self.counts = len(count) > 1 and cells[0] == count
        self.of_pandas = len(count) > 1 and cells[0] in (
            count,
            [*count[:-1], "0"],
            ["0", *count[:-1]],
        )
        self.in_step = len(count) > 2 and _in_step(values)[0]
        self.sorted = len(values) >= _SORTED_ROWS and any(map(_is_sorted, values.T))
        low, high = values[1:].min(axis=0), values[1:].max(axis=0)
        beyond = np.maximum(low - values[0], values[0] - high) / (high - low)
        far = (low < high) & (beyond > (_FAR_IF_SORTED if self.sorted else _FAR))
        self.distance: Vector = np.where(far, beyond, 1.0)
        decimals = np.array([[len(re.sub(r"^[^.,eE]*", "", c)) for c in row] for row in cells])
        # A 0 is short in any column, so a few of them must not hide that other values are long.
        gaps = (
            (values == 0) & (values[0] != 0) & (2 * np.count_nonzero(values, axis=0) > len(values))
        )
        decimals[gaps] = decimals.max(axis=0)[gaps.nonzero()[1]]
        self.odd: Mask = far | classless | (decimals[0] < decimals[1:].min(axis=0))

    def role(self, *, whole_line: bool) -> Role:
        width, first = len(self.odd), self.values[0]
        # The label's name, first or last, need not go with the others.
        rare = min(map(self._chance, (slice(None), slice(1, None), slice(-1)))) < _RARE
        # The first row of a grid may be 0, 1, 0. It starts a sorted column, and has a class.
        unlike = width > 2 and self.odd.sum() > 1 + (self.sorted and not self.classless.any())
        if self.of_pandas and (unlike or width > _LONG_COUNT):
            return "header"
        apart = width > 2 and self.classless.any() and _in_order(self.values)[0]
        if rare and unlike and apart:
            return "header"
        common = (self.values == first).mean(axis=0).prod() > _COMMON
        rises = self.in_step and first[1] - first[0] == 1 and (first[0] == 1 or not common)
        pandas = self.of_pandas and (self.odd.any() or not common)
        doubt = rare or apart or pandas or (whole_line and (self.counts or rises))
        return "either" if doubt else "data"

    def role_beside_a_word(self, *, named: bool) -> Role:
        """The word could be a name, or a slip in a row. `named` says that it is a usual name."""
        odd, chance = self.odd.sum(), self._chance(slice(None))
        unlike = chance < 1 and 2 * odd > len(self.odd) and (named or odd > 1)
        orderly = self.counts or (named and (self.in_step or self.of_pandas))
        return "header" if orderly or unlike or (chance < _RARE and odd) else "either"

    def _chance(self, part: slice) -> float:
        """The chance that a row of data is as orderly in these columns, and as odd.

        A given one of n rows is a column's odd one with a chance of at most 1/n. Even under a tail
        as heavy as 1/x, it lies z ranges away z times less often.
        """
        values = self.values[:, part]
        n, d = values.shape
        if len(set(values[0])) < max(d, 1):
            return 1.0
        chance = 1.0
        if d > 1 and (ordered := _in_order(values))[0]:
            chance = max(2 * math.exp(-math.lgamma(d + 1)), ordered[1:].mean())
            if (stepped := _in_step(values))[0]:  # then two cells dictate the rest
                shares = (values == values[0]).mean(axis=0)
                chance = max(chance * shares[2:].prod(), stepped[1:].mean())
        chance *= scipy.special.bdtrc(self.odd[part].sum() - 1, d, 1 / n)
        return float(chance / np.sort(self.distance[part])[(d - 1) // 2])


def _are_row_names(cells: Sequence[str]) -> bool:
    fractions = (number % 1 for number in map(_number, cells) if number is not None)
    return len(set(cells)) == len(cells) and not any(fractions)


def _number(cell: str) -> float | None:
    return value if is_figure(cell) and math.isfinite(value := float(with_point(cell))) else None


def _is_foreign(
    line: list[str], k: int, below: list[list[str]], numeric: bool, wanted: Wanted
) -> bool:
    """Whether the cell is a word that its column would not hold, or a blank above row names."""
    cell, column = line[k], (row[k] for row in below)
    if not cell:
        return k == 0 and _are_row_names(list(column))
    if cell.lower() in MISSING or cell in wanted.words:
        return False
    return not is_value(cell) if numeric else _is_no_class(cell, list(column))


def _is_no_class(cell: str, column: list[str]) -> bool:
    """Whether the column holds classes, and the cell is none of them."""
    counts = Counter(column)
    if len(counts) < 2 or sum(n == 1 for n in counts.values()) > _LONE_CLASSES * len(counts):
        return False
    return cell not in counts and not (is_figure(cell) and _number(cell) in map(_number, counts))


def _is_sorted(column: Vector) -> bool:
    """Whether it is monotone with mostly distinct values, unlike a column of grouped classes."""
    steps = np.diff(column)
    return bool(2 * np.count_nonzero(steps) > len(steps) and steps.min() * steps.max() >= 0)


def _in_order(rows: Dense) -> Mask:
    steps = np.diff(rows)
    return np.asarray((steps > 0).all(axis=1) | (steps < 0).all(axis=1))


def _in_step(rows: Dense) -> Mask:
    steps = np.diff(rows)
    return np.asarray(np.isclose(steps, steps[:, :1], atol=0).all(axis=1) & _in_order(rows))
