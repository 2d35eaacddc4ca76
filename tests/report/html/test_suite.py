import json
import re
from dataclasses import replace

import pytest

from svmcheck import check, load_case, load_result
from svmcheck.report.saved import page_of
from svmcheck.testing.suite.defects import suite_result
from tests.report.html.browser import cells, near, read
from tests.report.html.results import MARKUP
from tests.report.html.suite_runs import ANSWERS, failure, record
from tests.testing.suite.project import pytest_in, write


def page(*solvers):
    return page_of(suite_result(solvers))


def tallies(tab):
    """For each cell of the grid, its item and the counts that it shows."""
    texts = tab.locator("[data-item]").evaluate_all(
        "all => all.map(cell => [cell.dataset.item, cell.textContent])"
    )
    return [
        (item, {word: int(n) for n, word in re.findall(r"(\d+) (failed|passed|undecided)", text)})
        for item, text in texts
    ]


def test_the_grid_shows_the_numbers_of_the_json(open_report):
    undecided = {"passed": 15, "inconclusive": 5, "reasons": {"f is flat": 5}}
    result = suite_result(
        [record(failure("line"), changes={3: undecided}, kernels=["linear", "rbf"])]
    )
    (solver,) = json.loads(result.to_json(), parse_constant=pytest.fail)["solvers"]
    words = {"failed": "failed", "passed": "passed", "undecided": "inconclusive"}
    tab = open_report(page_of(result))
    assert dict(tallies(tab)) == {
        item["id"]: {word: item[key] for word, key in words.items() if item[key]}
        for item in solver["items"]
    }
    assert "5 examples. f is flat" in tab.inner_text("main")


@pytest.mark.sweep(one_in=3)
@pytest.mark.parametrize("name", ANSWERS)
def test_each_kind_of_failure_is_drawn_and_survives_saving(open_report, tmp_path, name):
    result = suite_result([record(failure(name))])
    (tmp_path / "run.json").write_text(result.to_json(), encoding="utf-8")
    loaded = load_result(tmp_path / "run.json")
    assert loaded.to_json() == result.to_json()
    tab = open_report(page_of(loaded))
    assert tab.text_content("article h2") == failure(name).title
    assert failure(name).snippet.strip() in tab.text_content("article")
    assert tab.locator("article .plot").count() >= 1


def test_the_answer_stands_beside_the_right_one(open_report):
    found = failure("coinciding rows")
    rows = cells(open_report(page(record(found))), "[aria-label*=Scores] tbody tr")
    shown = [
        (read(expected), read(returned.removeprefix("wrong"))) for _, expected, returned in rows
    ]
    pairs = zip(found.expected.scores, found.answer.scores, strict=True)
    assert shown == [(near(expected), near(returned)) for expected, returned in pairs]


def test_only_what_was_returned_is_called_so(open_report):
    tab = open_report(page(record(failure("line"))))  # it gives α and b
    headings = tab.locator(".compared thead th:last-child").all_text_contents()
    assert headings == ["returned", "implied", "the solver's"]
    model = cells(tab, "[aria-label*='The model'] tbody tr")
    assert [name for name, _, _ in model] == ["w (implied)", "b", "objective (implied)"]


def test_a_multiclass_failure_shows_all_the_classes_and_then_its_part(open_report):
    tab = open_report(page(record(failure("a pair of three classes"), multiclass="ovo")))
    classes = [row[2] for row in cells(tab, "[aria-label*='all the classes'] tbody tr")]
    assert classes == list("001212")
    assert "For class 1 against class 0 4 rows (0, 1, 2, 4)" in tab.text_content("article")
    assert "The C-SVC, also one against one;" in tab.text_content("#solver-1")


def test_the_download_is_a_case_file_that_fails_for_the_same_cause(open_report, tmp_path):
    tab = open_report(page(record(failure("line"))))
    tab.click("summary:has-text('To replay it')")
    with tab.expect_download() as download:
        tab.click("a[download]")
    download.value.save_as(tmp_path / "case.json")
    assert check(*load_case(tmp_path / "case.json")).cause == "wrong_intercept"


def test_solvers_stand_side_by_side(open_report):
    solvers = (
        record(name="sound"),
        record(failure("line"), failure("raised"), name="faulty", weights=True),
    )
    tab = open_report(page(*solvers))
    assert cells(tab, ".abreast thead tr") == [["Test", "sound", "faulty"]]
    assert len(tallies(tab)) == sum(len(solver.items) for solver in solvers)
    assert tab.locator("article").count() == 2
    assert tab.locator("article ~ section .abreast").count() == 1  # the defects come first


def test_users_text_stays_text(open_report):
    texts = dict.fromkeys(("output", "traceback", "snippet", "defect"), MARKUP)
    found = replace(failure("raised"), story=(MARKUP,), **texts)
    tab = open_report(page(record(found, name=MARKUP, known_failures={MARKUP: MARKUP})))
    assert MARKUP in tab.inner_text("h1")
    assert tab.inner_text("article").count(MARKUP) >= 4


@pytest.mark.slow
def test_the_report_of_pytest_is_the_same_under_xdist(open_report, tmp_path):
    write(tmp_path, "test_a = svmcheck.suite(sound)\ntest_b = svmcheck.suite(shifted)")
    report, pages = tmp_path / "reports" / "run.html", []
    for workers in "02":
        run = pytest_in(tmp_path, "-n", workers, "-k", "order", "--svm-report", "reports/run.html")
        assert run.returncode == 1
        pages.append(report.read_text("utf-8"))
    assert pages[0] == pages[1]
    assert len(tallies(open_report(report))) == 4


@pytest.mark.slow
def test_a_crashed_worker_is_in_the_report(open_report, tmp_path):
    write(tmp_path, "test_a = svmcheck.suite(sound)")
    (tmp_path / "conftest.py").write_text(
        "import os\n\ndef pytest_runtest_call(item):\n    if 'tiny' in item.name: os._exit(1)\n"
    )
    run = pytest_in(tmp_path, "-n", "1", "-k", "order or tiny", "--svm-report", "run.html")
    assert run.returncode == 1
    tab = open_report(tmp_path / "run.html")
    assert tab.text_content(".verdict").strip() == "fail"
    assert "crashed" in tab.inner_text("[data-item=optimality-tiny-linear]")
    assert len(tallies(tab)) == 3
