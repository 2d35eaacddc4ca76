"""The pairs of a multiclass result on the terminal: a grid where it fits, or the worst pairs."""

from dataclasses import dataclass

from rich.cells import cell_len
from rich.console import Console, ConsoleOptions, RenderResult
from rich.table import Table
from rich.text import Text

from svmcheck.auditing.parts.multiclass import badness, part_name
from svmcheck.auditing.result import Result
from svmcheck.report.terminal.console import plain, status_text
from svmcheck.wording import count, label_text, number

_GRID_CLASSES = 20
"""The most classes in a grid, which has a line for each: a screenful."""

_LISTED_PAIRS = 10
"""The most pairs in the list. Up to five classes it holds them all, and there is no grid."""

_GAP = 2
_MARKS = {"pass": "ok", "fail": "FAIL", "inconclusive": "?"}


@dataclass(frozen=True)
class PairsOverview:
    """A Rich renderable, since the choice of a grid depends on the terminal's width."""

    result: Result

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        parts = self.result.parts
        ranked = sorted(parts, key=badness, reverse=True)
        if len(parts) > _LISTED_PAIRS and (grid := _grid(self.result, options.max_width)):
            yield grid
            ranked = [part for part in ranked if part.verdict != "pass"]
            if any(part.verdict == "inconclusive" for part in ranked):
                yield plain(f"{_MARKS['inconclusive']} is inconclusive.", "dim")
            if not ranked:
                return
            yield ""
        yield _list(ranked[:_LISTED_PAIRS])
        if rest := ranked[_LISTED_PAIRS:]:
            passing = sum(part.verdict == "pass" for part in rest)
            tail = f", {passing:,} of them passing" * bool(passing)
            yield plain(f"The JSON has {count(len(rest), 'more part')}{tail}.", "dim")


def _grid(result: Result, width: int) -> Table | None:
    """The upper triangle of verdicts, or None if it would not fit."""
    classes = result.problem.classes
    if len(classes) > _GRID_CLASSES or any(part.name for part in result.parts):
        return None
    marks = {part.problem.classes: _mark(part) for part in result.parts}
    lines = [[Text(), *map(_heading, classes[1:])]]
    for row in classes[:-1]:
        lines.append([_heading(row), *(marks.get((row, column), Text()) for column in classes[1:])])
    widths = [max(cell_len(cell.plain) for cell in column) for column in zip(*lines, strict=True)]
    if sum(widths) + _GAP * (len(widths) - 1) > width:
        return None
    table = Table.grid(padding=(0, _GAP))
    for line in lines:
        table.add_row(*line)
    return table


def _heading(label: object) -> Text:
    return plain(label if isinstance(label, str) else label_text(label), "bold")


def _mark(part: Result) -> Text:
    return Text(_MARKS[part.verdict], status_text(part.verdict).style)


def _list(parts: list[Result]) -> Table:
    table = Table(box=None, pad_edge=False)
    table.add_column("part", overflow="fold")
    for name in ("verdict", "KKT violation", "cause"):
        table.add_column(name, no_wrap=True)
    for part in parts:
        violation = "" if part.kkt_violation is None else number(part.kkt_violation, 2)
        table.add_row(plain(part_name(part)), status_text(part.verdict), violation, part.cause)
    return table
