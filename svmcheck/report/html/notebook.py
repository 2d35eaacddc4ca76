"""A result in a notebook's cell: no plots, and no style sheet that could reach the notebook."""

from svmcheck.auditing.result import Result
from svmcheck.report.html.opening import opening_of
from svmcheck.report.html.page import render


def notebook_view(result: Result) -> str:
    return render("notebook.html", result=result, opening=opening_of(result))
