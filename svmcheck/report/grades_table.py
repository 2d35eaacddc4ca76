"""The grades as CSV, for a spreadsheet or a gradebook."""

import csv
import io

from svmcheck.model.files import Output
from svmcheck.testing.grading.records import SCHEME, Grade, Grades
from svmcheck.wording import escaped

COLUMNS = ("name", "score", *(c.column for c in SCHEME), "status", "defects", "page", "note")

_OPENING = b'"name","score",'
_FORMULA_SIGNS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")

TABLE = Output("a table of grades", lambda _, head: head.startswith(_OPENING), makes_folders=True)


def grades_csv(result: Grades) -> str:
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerows([COLUMNS, *map(_row, result.grades)])
    return text.getvalue()


def _row(grade: Grade) -> list[object]:
    points = [None if grade.score is None else mark.points for mark in grade.marks]
    rest = grade.status, " ".join(grade.defects), grade.page, grade.note
    return [_as_text(grade.name), grade.score, *points, *map(_as_text, rest)]


def _as_text(text: str) -> str:
    """Spreadsheets run a formula even in quotes, but not after an apostrophe."""
    return "'" * text.lstrip().startswith(_FORMULA_SIGNS) + escaped(text)
