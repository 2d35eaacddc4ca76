"""An audit on the terminal: the verdict first, then any parts, the findings and the figures."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from rich import box
from rich.cells import cell_len
from rich.console import Console, ConsoleOptions, Group, RenderableType, RenderResult
from rich.progress_bar import ProgressBar
from rich.rule import Rule
from rich.table import Table
from rich.text import Text

from svmcheck.records.audit import (
    AuditRecord,
    Demo,
    Finding,
    ProblemSummary,
    badness,
    largest_miss,
    part_name,
)
from svmcheck.records.impact import Impact, bars_of
from svmcheck.report.terminal.console import fact_table, plain, status_text, verdict_line
from svmcheck.wording import count, label_text, number, percent

_NOTES_SHOWN = 10
"""Each member of an ensemble can add a note of its own."""

_GRID_CLASSES = 20
"""The most classes in a grid, which has a line for each: a screenful."""

_LISTED_PAIRS = 10
"""The most pairs in the list. Up to five classes it holds them all, and there is no grid."""

_GAP = 2
_BAR = 40

_MARKS = {"pass": "ok", "fail": "FAIL", "inconclusive": "?"}


def render(result: AuditRecord) -> Group:
    opening = _opening(result)
    return Group(*opening, *_notes(result.notes), *_evidence(result), fact_table(_facts(result)))


def _opening(result: AuditRecord) -> list[RenderableType]:
    """Whether it matters comes between the verdict and its cause."""
    if (impact := result.impact) is None:
        return [verdict_line(result.verdict, result.summary)]
    lead, rest = result.headline, [result.diagnosis, result.remedy]
    if not lead:
        lead, rest = result.summary, []
    lines: list[RenderableType] = [
        verdict_line(result.verdict, lead),
        "",
        plain(impact.summary, "bold"),
        _bars(impact),
        "",
    ]
    return [*lines, plain(" ".join(filter(None, rest)))] if any(rest) else lines


def _bars(impact: Impact) -> Table:
    table = Table.grid(padding=(0, _GAP))
    table.add_column(style="dim", no_wrap=True)
    names = "changed", "this model", "the optimum"
    for name, (length, text) in zip(names, bars_of(impact), strict=False):
        bar = ProgressBar(1, length, _BAR, complete_style="default", finished_style="default")
        table.add_row(f"  {name}", bar, text)
    return table


def render_demo(demo: Demo) -> Group:
    """The findings are left to the report."""
    parts: list[RenderableType] = []
    for introduction, result in zip(demo.introductions, demo.results, strict=True):
        parts += [Rule(style="dim"), plain(introduction, "bold"), "", *_opening(result)]
        parts += [fact_table([("cause", result.cause)])] if result.cause else []
    return Group(*parts)


def _notes(notes: tuple[str, ...]) -> Iterator[Text]:
    yield from (plain(f"Note: {note}") for note in notes[:_NOTES_SHOWN])
    if len(notes) > _NOTES_SHOWN:
        yield plain(f"The JSON has {count(len(notes) - _NOTES_SHOWN, 'more note')}.")


def _evidence(result: AuditRecord) -> list[RenderableType]:
    if not result.parts:
        return [_findings(result.findings)]
    worst = max(result.parts, key=badness)
    title = plain(f"Findings for the worst part, {part_name(worst)}", "bold")
    return ["", _PartsOverview(result), "", title, _findings(worst.findings)]


def _findings(findings: tuple[Finding, ...]) -> Table:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    table.add_column("claim", no_wrap=True)
    table.add_column("status", no_wrap=True)
    table.add_column("finding", overflow="fold")
    for finding in findings:
        sentence = finding.sentence
        if finding.status == "fail" and finding.worst_rows:
            sentence += f" Worst rows: {', '.join(map(str, finding.worst_rows))}."
        table.add_row(finding.claim, status_text(finding.status), plain(sentence))
    return table


def _facts(result: AuditRecord) -> Iterator[tuple[str, str]]:
    if result.source is not None:
        yield "model", result.source
    yield "data", _data(result.problem)
    yield "problem", _problem(result.problem)
    if result.cause is not None:
        yield "cause", result.cause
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
class _PartsOverview:
    """The parts' verdicts: a grid if the terminal is wide enough, and a list of the worst."""

    result: AuditRecord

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
    return plain(label if isinstance(label, str) else label_text(label), "bold")


def _mark(part: AuditRecord) -> Text:
    return Text(_MARKS[part.verdict], status_text(part.verdict).style)


def _list(parts: list[AuditRecord]) -> Table:
    table = Table(box=None, pad_edge=False)
    table.add_column("part", overflow="fold")
    by_kkt = any(part.kkt_violation is not None for part in parts)
    for name in ("verdict", "KKT violation" if by_kkt else "largest miss, in tolerances", "cause"):
        table.add_column(name, no_wrap=True)
    for part in parts:
        miss = part.kkt_violation if by_kkt else largest_miss(part)
        violation = "" if miss is None else number(miss, 2)
        table.add_row(plain(part_name(part)), status_text(part.verdict), violation, part.cause)
    return table
