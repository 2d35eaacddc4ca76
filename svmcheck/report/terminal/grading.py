"""A class's grades on the terminal."""

from rich import box
from rich.console import Group
from rich.table import Column, Table

from svmcheck.report.terminal.console import name_text, plain, status_text
from svmcheck.testing.grading.records import FULL_SCORE, SCHEME, Grade, Grades
from svmcheck.wording import count


def render_grades(result: Grades, verbose: bool = False) -> Group:
    titles = ["score", *(criterion.column.partition("_")[0] for criterion in SCHEME)]
    columns = [Column(title, justify="right") for title in titles]
    name, found = (Column(title, overflow="fold") for title in ("name", "found"))
    table = Table(name, *columns, found, box=box.SIMPLE_HEAD, pad_edge=False)
    for grade in result.grades:
        found_text = plain(", ".join(grade.defects)) or status_text(grade.status.replace("_", " "))
        table.add_row(name_text(grade.name), *map(plain, _points(grade)), found_text)
        if verbose and any(mark.examples for mark in grade.marks):
            shares = (f"{mark.met}/{mark.examples}" for mark in grade.marks)
            table.add_row("", "", *shares, "examples passed", style="dim")
    against = f", against the baseline {result.baseline}" * (result.baseline is not None)
    scheme = ", ".join(f"{each.points} for {each.title.lower()}" for each in SCHEME)
    title = f"{count(len(result.grades), 'submission')}{against}. Of {FULL_SCORE} points: {scheme}."
    notes = [
        name_text(grade.name) + plain(f": {' '.join(grade.note.split())}")
        for grade in result.grades
        if grade.note
    ]
    if result.passed_over:
        notes.append(name_text(f"Not submissions, so not graded: {', '.join(result.passed_over)}."))
    return Group(plain(title), table, *notes)


def _points(grade: Grade) -> list[str]:
    if grade.score is None:
        return ["-"] * (1 + len(grade.marks))
    return [f"{points:.1f}" for points in (grade.score, *(mark.points for mark in grade.marks))]
