"""A terminal on which users' text stays text."""

from collections.abc import Iterable

from rich.console import Console
from rich.table import Table
from rich.text import Text

from svmcheck.wording import escaped

_STYLES = {"pass": "bold green", "fail": "bold red", "inconclusive": "bold yellow"}


def console(*, stderr: bool = False) -> Console:
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def plain(text: object, style: str = "") -> Text:
    """Control characters, with which a label or a file name could drive a terminal, are escaped."""
    return Text(escaped(str(text)), style)


def status_text(status: str) -> Text:
    """The word always stands, so that colour is never the only sign."""
    return (
        Text("n/a", "dim") if status == "not_applicable" else Text(status, _STYLES.get(status, ""))
    )


def verdict_line(verdict: str, sentence: str) -> Text:
    return Text.assemble(Text(verdict.upper(), status_text(verdict).style), "  ", plain(sentence))


def fact_table(facts: Iterable[tuple[str, str]]) -> Table:
    """A name and a value on each line."""
    table = Table.grid(padding=(0, 2))
    table.add_column(style="dim", no_wrap=True)
    table.add_column(overflow="fold")
    for name, value in facts:
        table.add_row(name, plain(value))
    return table
