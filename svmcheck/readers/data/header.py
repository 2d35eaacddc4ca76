"""Tell the titles, the header and the data among the first lines of a table."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from svmcheck.model.errors import InputError
from svmcheck.model.files import FilePath
from svmcheck.readers.data.numbered import Role, are_row_names, role_of
from svmcheck.readers.data.record import Wanted, listed
from svmcheck.readers.data.table import INDEX_NAME, LABEL_NAMES, MISSING, is_figure, is_value
from svmcheck.wording import count

SNIFFED_LINES = 40
_TOP_LINES = 30  # among which the header is looked for
_VALUE = re.compile(r"[\W_]*\d[\W\d_]*|#.+[!?]")  # digits with no letter, or a spreadsheet's error
_MEASURED = re.compile(r"\W*\d+[.,]\d")

Row = tuple[int, list[str]]
"""The number of a line, and its cells."""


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
        if not self._numeric:
            raise InputError(f"{self.path} has no data: none of its columns holds numbers.")
        top = range(min(len(self.rows), _TOP_LINES))
        first = next((at for at in range(len(self.rows)) if not self._is_title(at)), 0)
        headers = [] if self.wanted.header is False else self._headers(top, first)
        if not headers:
            self._require_titles(first)
            return None, self.rows[first:]
        if any(map(self._is_data, set(range(headers[-1])) - set(headers))):
            raise self._error(headers[-1], "this looks like a header, below some data.")
        # The others are titles above it, or units below.
        at = max(headers, key=self._familiarity)
        body = self.rows[headers[-1] + 1 :]
        short = len(self.rows[at][1]) < self.width
        if short and not (self.wanted.index or are_row_names([cells[0] for _, cells in body])):
            raise self._too_few_names(at, "Name every column, or give --index if the first is one.")
        return self._names(at), body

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
            raise self._error(
                start,
                f"{listed(self.rows[start][1])} could be the names of the columns, or the first "
                "row of data. Give --header or --no-header.",
            )
        return sure if role == "data" else [start, *sure]

    def _role(self, at: int) -> Role:
        if self._is_worded(at):
            return "either" if self._is_spoilt(at) else "header"
        below = [cells for _, cells in self.rows[at + 1 :] if len(cells) >= self.width]
        return role_of(self._names(at), below, self._numeric, self.wanted)

    def _is_sure_header(self, at: int) -> bool:
        """Wherever it stands. It turns the lines above it into titles."""
        names = self._names(at)
        if self.wanted.names and set(self.wanted.names) <= set(names):
            return True
        if self._holds_a_class(at):
            return False
        if not self._is_worded(at):
            return self._names_the_label(at) and self._role(at) == "header"
        values = any(_VALUE.fullmatch(names[k]) for k in self._numeric)
        return self._names_the_label(at) or not (values or self._is_spoilt(at))

    def _is_worded(self, at: int) -> bool:
        """Words where the other rows have numbers."""
        names, numeric = self._names(at), self._numeric
        words = sum(not is_value(names[k]) and names[k].lower() not in MISSING for k in numeric)
        return 2 * words + (not any(map(is_value, names))) > max(len(numeric), 1)

    def _is_spoilt(self, at: int) -> bool:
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
        middle = self.rows[len(self.rows) // 2 :][:SNIFFED_LINES]
        usual = [cells for _, cells in middle if len(cells) == self.width]
        columns = enumerate(zip(*usual, strict=True))
        return [k for k, cells in columns if 2 * sum(map(is_value, cells)) >= len(usual)]

    @property
    def _fewest_names(self) -> int:
        return max(len(self._numeric) - 1, 2)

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
    """Not so a row that starts with #N/A, or with a name such as #1."""
    plain = not any(is_value(cell) or _VALUE.fullmatch(cell) for cell in cells)
    return bool(re.match(r"#(\s|#+\s|$)", cells[0])) or (cells[0].startswith("#") and plain)
