from dataclasses import replace

from svmcheck.report.html.grading import grade_page, overview_page
from svmcheck.testing.grading.records import Grade, Grades, Mark
from tests.report.html.browser import cells

NAME = "<img src=x> #1 " + "long" * 40
MARKS = Mark(20, 8, 8), Mark(30, 6, 8), Mark(2.5, 1, 8), Mark(0, 0, 5)
GRADE = Grade(name=NAME, page="a: #1.html", status="fail", score=52.5, marks=MARKS, defects=("x",))
BROKEN = replace(GRADE, status="not_loaded", score=0, defects=(), note="<script>1</script>")


def test_the_overview_links_each_name_to_its_page(open_report, tmp_path):
    (tmp_path / GRADE.page).write_text(grade_page(BROKEN, None), encoding="utf-8")
    grades = GRADE, BROKEN, replace(BROKEN, status="not_graded", score=None)
    result = Grades(command="", versions={}, baseline="<b>", grades=grades, passed_over=(NAME,))
    tab = open_report(overview_page(result))
    assert cells(tab, "tbody tr")[0] == [NAME, "52.5", "20.0", "30.0", "2.5", "0.0", "fail x"]
    assert "against the baseline <b>" in tab.locator(".lead").inner_text()
    tab.locator("tbody a").first.click()
    assert tab.locator("h1").inner_text() == f"{NAME}: 0 of 100 points"


def test_a_page_without_a_test_says_why(open_report):
    assert open_report(grade_page(BROKEN, None)).locator("pre").inner_text() == BROKEN.note
