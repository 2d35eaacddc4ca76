"""A result on the terminal: the verdict first, then any parts, the findings and the figures."""

import math
from collections.abc import Iterator
from typing import Any

from rich import box
from rich.console import Group, RenderableType
from rich.rule import Rule
from rich.table import Table
from rich.text import Text

from svmcheck.auditing.demo import Demo
from svmcheck.auditing.parts.multiclass import badness, part_name
from svmcheck.auditing.result import Finding, ProblemSummary, Result
from svmcheck.report.terminal.console import fact_table, plain, status_text, verdict_line
from svmcheck.report.terminal.pairs import PairsOverview
from svmcheck.wording import count, label_text, number, percent

_NOTES_SHOWN = 10
"""Each pair of a multiclass model can add a note of its own."""


def render(result: Result) -> Group:
    headline = verdict_line(result.verdict, result.summary)
    return Group(headline, *_notes(result.notes), *_evidence(result), fact_table(_facts(result)))


def render_demo(demo: Demo) -> Group:
    parts: list[RenderableType] = []
    for introduction, result in zip(demo.introductions, demo.results, strict=True):
        parts += [Rule(style="dim"), plain(introduction, "bold"), "", render(result)]
    return Group(*parts)


def _notes(notes: tuple[str, ...]) -> Iterator[Text]:
    yield from (plain(f"Note: {note}") for note in notes[:_NOTES_SHOWN])
    if len(notes) > _NOTES_SHOWN:
        yield plain(f"The JSON has {count(len(notes) - _NOTES_SHOWN, 'more note')}.")


def _evidence(result: Result) -> list[RenderableType]:
    if not result.parts:
        return [_findings(result.findings)]
    worst = max(result.parts, key=badness)
    title = plain(f"Findings for the worst part, {part_name(worst)}", "bold")
    return ["", PairsOverview(result), "", title, _findings(worst.findings)]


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


def _facts(result: Result) -> Iterator[tuple[str, str]]:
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
