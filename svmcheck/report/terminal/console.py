"""A terminal on which users' text stays text."""

from collections.abc import Iterable

from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from svmcheck.spelling import readable
from svmcheck.wording import escaped

_STYLES = {"pass": "bold green", "fail": "bold red", "inconclusive": "bold yellow"}


def console(*, stderr: bool = False) -> Console:
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def plain(text: object, style: str = "") -> Text:
    """Control characters, with which a label or a file name could drive a terminal, are escaped.

    Symbols that the terminal lacks are spelt out here, before a table measures its cells.
    """
    return Text(readable(escaped(str(text))), style)


def name_text(name: object, style: str = "") -> Text:
    """A name of the user's that stands without quotes, and must not be taken for another."""
    return plain(readable(str(name), "backslashreplace"), style)


def status_text(status: str) -> Text:
    """The word always stands, so that colour is never the only sign."""
    return (
        Text("n/a", "dim") if status == "not_applicable" else Text(status, _STYLES.get(status, ""))
    )


def verdict_line(verdict: str, sentence: str) -> Table:
    return paragraphs([(verdict.upper(), sentence)])


def paragraphs(*blocks: Iterable[tuple[str, str]]) -> Table:
    """Labels in one column and their text in another, with an empty line between blocks."""
    table = _two_columns()
    for block in filter(None, map(list, blocks)):
        if table.rows:
            table.add_row()
        for label, text in block:
            table.add_row(plain(label, _STYLES.get(label.lower(), "bold")), plain(text))
    return table


def fact_table(facts: Iterable[tuple[str, str]]) -> Table:
    """A name and a value on each line."""
    table = _two_columns()
    for name, value in facts:
        table.add_row(plain(name, "dim"), plain(value))
    return table


def _two_columns() -> Table:
    return Table.grid(Column(no_wrap=True), Column(overflow="fold"), padding=(0, 2))
