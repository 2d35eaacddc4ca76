"""A page for each submission, which knows nothing of the others, and the overview of a class."""

from collections import Counter
from statistics import median
from urllib.parse import quote

from svmcheck.report.html.page import render
from svmcheck.report.html.suite import suite_context
from svmcheck.testing.grading.records import FULL_SCORE, SCHEME, Grade, Grades
from svmcheck.testing.suite.defects import suite_result
from svmcheck.testing.suite.records import SolverRecord

_SCHEME = {"scheme": SCHEME, "full_score": FULL_SCORE}


def grade_page(grade: Grade, record: SolverRecord | None) -> str:
    if record is None:
        return render("grade_untested.html", grade=grade, **_SCHEME)
    return render("grade.html", grade=grade, **_SCHEME, **suite_context(suite_result([record])))


def overview_page(result: Grades) -> str:
    scores = [grade.score for grade in result.grades if grade.score is not None]
    return render(
        "grades.html",
        result=result,
        median=median(scores) if scores else None,
        statuses=Counter(grade.status for grade in result.grades),
        defects=Counter(name for g in result.grades for name in g.defects).most_common(),
        link=quote,
        **_SCHEME,
    )
