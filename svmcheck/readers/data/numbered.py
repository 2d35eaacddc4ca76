"""Whether a first line of numbers is a row, or names the columns as years and wavelengths do.

Names differ from each other, tend to run in order, and are unlike the values below them. Each such
clue has a chance of arising in a row of data, which is estimated from the other rows.
"""

import math
import re
from collections import Counter
from collections.abc import Sequence
from typing import Literal

import numpy as np
from scipy.special import bdtrc

from svmcheck.model.arrays import Dense, Mask, Vector
from svmcheck.readers.data.record import Wanted
from svmcheck.readers.data.table import LABEL_NAMES, MISSING, is_figure, is_value, with_point

Role = Literal["header", "data", "either"]

_RARE = 1e-3
"""A line casts doubt if a row of data is less likely than this to look so much like names. It is
thus about the share of tables without a header that are stopped for nothing."""

_COMPARED_ROWS = 200  # so few that one odd cell, with a chance of 1 in 201, is not rare by itself
_WIDE, _COMPARED_WIDE_ROWS = 500, 30  # so many columns give clues enough, and take time
_FAR = 2  # ranges of a column, by which a cell must miss it to be odd
_FAR_IF_SORTED = 20  # the largest of skewed rows is far from the rest, and often comes first
_SORTED_ROWS = 7  # fewer are in order by chance: 2/6! > _RARE > 2/7!
_LONG_COUNT = 5  # no row of data counts up from 0 for longer
_COMMON = 0.02  # a row such as 0, 1, 0 that is as likely as this is likelier than a header
_LONE_CLASSES = 0.1  # the share of a label's values that may occur only once


def role_of(line: list[str], below: list[list[str]], numeric: list[int], wanted: Wanted) -> Role:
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
        """That a row of data would be as orderly in these columns, and as odd.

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
        chance *= bdtrc(self.odd[part].sum() - 1, d, 1 / n)
        return float(chance / np.sort(self.distance[part])[(d - 1) // 2])


def are_row_names(cells: Sequence[str]) -> bool:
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
        return k == 0 and are_row_names(list(column))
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
    """And not merely grouped, as classes are."""
    steps = np.diff(column)
    return bool(2 * np.count_nonzero(steps) > len(steps) and steps.min() * steps.max() >= 0)


def _in_order(rows: Dense) -> Mask:
    steps = np.diff(rows)
    return np.asarray((steps > 0).all(axis=1) | (steps < 0).all(axis=1))


def _in_step(rows: Dense) -> Mask:
    steps = np.diff(rows)
    return np.asarray(np.isclose(steps, steps[:, :1], atol=0).all(axis=1) & _in_order(rows))
