import json
import math

from svmcheck import Problem
from svmcheck.loo.choice import choose_C
from svmcheck.records.loo import choice_result
from svmcheck.report.saved import page_of
from tests.examples import blobs
from tests.report.html.browser import cells
from tests.report.html.results import MARKUP


def test_the_table_has_the_counts_of_the_json(open_report):
    choice = choose_C(Problem(*blobs(18, apart=0.5)), [0.01, 1, math.inf])
    result = choice_result(choice, MARKUP, [MARKUP], "svmcheck loo data.txt")
    tab, trials = open_report(page_of(result)), json.loads(result.to_json())["trials"]
    assert [(row[1], row[4]) for row in cells(tab, ".trials tbody tr")] == [
        *((str(t["errors"]), str(t["cross_validation"]["errors"])) for t in trials[:2]),
        ("-", "-"),
    ]
    assert trials[2]["refusal"] in tab.inner_text(".opening")
    assert tab.locator(".plot").count() == 2
