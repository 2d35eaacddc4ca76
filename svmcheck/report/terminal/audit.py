"""An audit on the terminal: its verdict, impact, cause and remedy, then what did not pass."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from rich import box
from rich.cells import cell_len
from rich.console import Console, ConsoleOptions, Group, RenderableType, RenderResult
from rich.table import Table
from rich.text import Text

from svmcheck.records.audit import (
    AuditRecord,
    Demo,
    Finding,
    Labelled,
    ProblemSummary,
    account,
    badness,
    largest_miss,
    misses,
    part_name,
    with_rows,
)
from svmcheck.report.terminal.console import fact_table, name_text, paragraphs, plain, status_text
from svmcheck.wording import count, label_text, number, percent

_NOTES_SHOWN = 10
"""Without --verbose. Each member of an ensemble can add a note of its own."""

_PARTS_SHOWN = 10
"""Without --verbose. Up to five classes that is every pair, and a grid would add nothing."""

_GRID_CLASSES = 20
"""The most classes in a grid, which has a line for each: a screenful."""

_GAP = 2

_DEMO = "These models look well trained. Is each the optimum of its training problem?"

_MARKS = {"pass": "ok", "fail": "FAIL", "inconclusive": "?"}


def render(result: AuditRecord, verbose: bool = False) -> Group:
    notes = [("Note", note) for note in result.notes]
    if verbose:
        parts: list[RenderableType] = ["", _AllParts(result)] if result.parts else []
        opening = paragraphs(account(result), notes)
        return Group(opening, *parts, _findings(result.findings), fact_table(_facts(result)))
    if rest := notes[_NOTES_SHOWN:]:
        notes[_NOTES_SHOWN:] = [("Note", f"--verbose shows {count(len(rest), 'more note')}.")]
    return Group(paragraphs(account(result), misses(result), notes), *_worst_parts(result))


def render_demo(demo: Demo, verbose: bool = False) -> Group:
    """A model that passes is the repair of the one before it."""
    parts: list[RenderableType] = [plain(_DEMO)]
    for introduction, result in zip(demo.introductions, demo.results, strict=True):
        if verbose:
            parts += ["", plain(introduction, "bold"), "", render(result, verbose)]
        elif result.verdict == "pass":
            parts.append(paragraphs([("Repair", introduction), *account(result)]))
        else:
            parts += ["", paragraphs([("Model", introduction), *account(result)])]
    return Group(*parts)


def _worst_parts(result: AuditRecord) -> Iterator[RenderableType]:
    """The verdict names the worst, so one alone needs no list."""
    ranked = [part for part in _ranked(result) if part.verdict != "pass"]
    if len(ranked) > 1:
        yield from ("", _list(ranked[:_PARTS_SHOWN]))
    if rest := ranked[_PARTS_SHOWN:]:
        yield plain(f"--verbose shows {count(len(rest), 'more part')} that did not pass.", "dim")


def _ranked(result: AuditRecord) -> list[AuditRecord]:
    return sorted(result.parts, key=badness, reverse=True)


def _findings(findings: tuple[Finding, ...]) -> Table:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    table.add_column("claim", no_wrap=True)
    table.add_column("status", no_wrap=True)
    table.add_column("finding", overflow="fold")
    for finding in findings:
        table.add_row(plain(finding.claim), status_text(finding.status), plain(with_rows(finding)))
    return table


def _facts(result: AuditRecord) -> Iterator[Labelled]:
    if result.source is not None:
        yield "model", result.source
    yield "data", _data(result.problem)
    yield "problem", _problem(result.problem)
    if result.kkt_violation is not None:
        allowed = f" (tol {number(result.tol)})" * bool(result.problem.classes)
        yield "KKT violation", number(result.kkt_violation, 2) + allowed
    if result.objective is not None:
        yield (
            "objective",
            number(result.objective, 6) + ", summed over the parts" * bool(result.parts),
        )
    yield "optimum", _optimum(*result.objective_bounds)
    if result.margin is not None:
        yield "margin 1/‖w‖", number(result.margin)
    if (vectors := result.support_vectors) is not None:
        yield "support vectors", f"{len(vectors.free):,} free, {len(vectors.bounded):,} bounded"
    if result.slack is not None:
        yield "slack", f"{number(result.slack.sum())} in all, {number(result.slack.max())} at most"
    if result.training_accuracy is not None:
        yield "accuracy", f"{percent(result.training_accuracy, 4)} on the training rows"


def _data(problem: ProblemSummary) -> str:
    size = f"{count(problem.rows, 'row')}, {count(problem.features, 'feature')}"
    if not problem.classes:
        return f"{size}; {problem.kind.replace('_', ' ')}"
    if len(problem.classes) > 2:
        return f"{size}; {len(problem.classes):,} classes"
    negative, positive = map(label_text, problem.classes)
    return f"{size}; class {positive} against {negative}"


def _problem(problem: ProblemSummary) -> str:
    loss = "hard margin" if problem.C is None else f"{problem.loss} loss, C = {problem.C:g}"
    for symbol, value in (("ε", problem.epsilon), ("ν", problem.nu)):
        loss += "" if value is None else f", {symbol} = {value:g}"
    weighted = ", weighted rows" * problem.weighted
    return describe_problem(problem.kernel, loss, problem.intercept) + weighted


def describe_problem(kernel: dict[str, Any], loss: str, intercept: str) -> str:
    settings = ", ".join(f"{key} = {value:g}" for key, value in kernel.items() if key != "name")
    name = f"{kernel['name']} kernel" + f" ({settings})" * bool(settings)
    return f"{name}, {loss}, {'no' if intercept == 'none' else intercept} intercept"


def _optimum(low: float, high: float) -> str:
    if low == math.inf:
        return "none: the problem is infeasible"
    if low == -math.inf:
        return "unknown: no bound on it could be proven"
    if high == math.inf:
        return f"at least {number(low, 6)}"
    same = number(low, 6) == number(high, 6)
    return number(low, 6) if same else f"between {number(low, 6)} and {number(high, 6)}"


@dataclass(frozen=True)
class _AllParts:
    """The parts' verdicts: a grid if the terminal is wide enough, and a list from the worst."""

    result: AuditRecord

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        ranked = _ranked(self.result)
        if len(ranked) > _PARTS_SHOWN and (grid := _grid(self.result, options.max_width)):
            yield grid
            if any(part.verdict == "inconclusive" for part in ranked):
                yield plain(f"{_MARKS['inconclusive']} is inconclusive.", "dim")
            yield ""
        yield _list(ranked)


def _grid(result: AuditRecord, width: int) -> Table | None:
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
    return name_text(label if isinstance(label, str) else label_text(label), "bold")


def _mark(part: AuditRecord) -> Text:
    return Text(_MARKS[part.verdict], status_text(part.verdict).style)


def _list(parts: list[AuditRecord]) -> Table:
    table = Table(box=None, pad_edge=False)
    table.add_column("part", overflow="fold")
    by_kkt = any(part.kkt_violation is not None for part in parts)
    for name in ("verdict", "largest miss" if by_kkt else "largest miss, in tolerances", "cause"):
        table.add_column(name, no_wrap=True)
    for part in parts:
        miss = part.kkt_violation if by_kkt else largest_miss(part)
        violation = "" if miss is None else number(miss, 2)
        cause = plain(part.cause or "")
        table.add_row(plain(part_name(part)), status_text(part.verdict), violation, cause)
    return table
