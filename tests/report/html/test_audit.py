import html
import json
import math
import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from svmcheck import InputError, Problem, Solution, check, solve
from svmcheck.report.saved import page_of
from tests.examples import blobs, overlapping
from tests.report.html.browser import cells, near, read
from tests.report.html.results import MAKERS, MARKUP, html_of, multiclass, page_named, result_named


@pytest.mark.sweep(one_in=3)
@pytest.mark.parametrize("name", MAKERS)
def test_the_page_is_sound_and_shows_the_numbers_of_the_json(open_report, name):
    saved = json.loads(result_named(name).to_json(), parse_constant=pytest.fail)
    tab = open_report(page_named(name))
    assert tab.text_content(".verdict").strip() == saved["verdict"]
    top = "main > .fold > .findings .finding"
    shown = [(row[1].split()[0], row[0], read(row[2]), read(row[3])) for row in cells(tab, top)]
    assert shown == [
        (
            f["claim"],
            f["status"].replace("not_applicable", "n/a"),
            near(f["value"]),
            near(f["tolerance"]),
        )
        for f in saved["findings"]
    ]
    unmet = [f["claim"] for f in saved["findings"] if f["status"] in ("fail", "inconclusive")]
    assert tab.locator("main > .unmet b:visible").all_text_contents() == unmet
    low, high = saved["objective_bounds"]
    figures = [saved["objective"], *([low, high] if math.isfinite(float(low)) else [])]
    measures = tab.locator("main > .fold > .measures > div").filter(has_text="Objective of")
    ranges = [text.split(" to ") for text in measures.locator("dd").all_text_contents()]
    if math.isfinite(float(low)):
        ranges[-1] = [ranges[-1][0], ranges[-1][-1]]  # ends that look alike are written once
    written = [read(end) for ends in ranges for end in ends]
    assert written == [near(f, 6) for f in figures if f is not None]


@pytest.mark.parametrize("name", ["fail", "squared"])
def test_the_worst_rows_are_those_of_the_findings(open_report, name):
    result, rows = result_named(name), cells(open_report(page_named(name)), ".worst tbody tr")
    (finding,) = (f for f in result.findings if f.claim == "complementary-slackness")
    assert tuple(int(row[0]) for row in rows[:5]) == finding.worst_rows
    assert read(rows[0][-1]) == near(result.kkt_violation)


@pytest.mark.parametrize("headline", ["It is wrong: by 0.7. Take care.", None])
def test_the_first_screen_of_a_phone_says_once_what_is_wrong(open_report, headline):
    result = replace(result_named("fail"), headline=headline)
    tab = open_report(html_of(result))
    assert tab.inner_text(".lead") == (headline or result.summary)
    for text in (tab.inner_text("main"), html.unescape(result._repr_html_())):
        assert [text.count(p) for p in (result.cause, result.diagnosis, result.remedy)] == [1] * 3
    bars = tab.locator(".impact .bars").bounding_box()
    assert bars["y"] + bars["height"] < tab.viewport_size["height"]


@pytest.mark.parametrize(
    ("name", "formula"),
    [
        ("fail", "minimise12‖w‖2+C∑imax(0,1−yif(xi))f(x)=w⋅x+bC=1"),
        ("hard", "minimise12‖w‖2subjecttoyif(xi)≥1f(x)=w⋅φ(x)+bK(x,v)=(γx⋅v+c)2γ=1c=1"),
        ("squared", "minimise12‖w‖2+12(b/B)2+C∑isimax(0,1−yif(xi))2f(x)=w⋅x+bC=1B=2"),
        ("w_alone", "minimise12‖w‖2+C∑imax(0,1−yif(xi))f(x)=w⋅xC=1"),
    ],
)
def test_the_formula_is_that_of_the_problem(open_report, name, formula):
    parts = open_report(page_named(name)).locator(".formula").all_text_contents()
    assert "".join("".join(parts).split()).startswith(formula)


def test_the_footer_has_the_hashes_of_the_data_and_of_the_model(open_report):
    saved = pickle.loads(pickle.dumps(result_named("nan")))
    evidence = replace(saved.evidence, data_hash="d" * 64, model_hash="e" * 64)
    footer = open_report(page_of(replace(saved, evidence=evidence))).inner_text("footer")
    assert f"the data {'d' * 64} Hash of the model {'e' * 64}" in " ".join(footer.split())


def test_users_text_stays_text(open_report):
    tab = open_report(page_named("markup"))
    assert {MARKUP, "$a$"} <= set(tab.locator(".plot text").all_text_contents())
    assert MARKUP in tab.title()
    assert f"class {MARKUP}" in tab.locator(".keys li").all_text_contents()


def test_the_grid_leads_to_each_pair(open_report):
    result, tab = result_named("multiclass"), open_report(page_named("multiclass"))
    targets = tab.locator(".pair-grid a").evaluate_all(
        "all => all.map(a => [a.textContent, document.querySelector(a.hash + ' b').textContent])"
    )
    names = ("Classes {} and {}".format(*part.problem.classes) for part in result.parts)
    assert targets == [[part.verdict, name] for part, name in zip(result.parts, names, strict=True)]
    assert tab.text_content(".pair[open] .badge") == "fail"


def test_the_pairs_that_pass_are_folded(open_report):
    result, tab = result_named("multiclass"), open_report(page_named("multiclass"))
    failed = [part for part in result.parts if part.verdict != "pass"]
    assert tab.locator(".pair-line:visible").count() == len(failed) < len(result.parts)


def test_a_part_is_drawn_with_the_rows_of_x():
    part = multiclass([1, 2, 3], wrong=True).parts[-1]
    pictures = json.loads(part.to_json())["evidence"]["pictures"]
    assert pictures["sample"]["rows"] == part.rows.tolist()
    named = {row for finding in part.findings for row in finding.worst_rows}
    assert named <= {pictures["sample"]["rows"][at] for at in pictures["worst"]}


@pytest.mark.parametrize("scale", [1, 3])
def test_the_optimum_that_is_overlaid_is_the_true_one(scale):
    problem = overlapping()
    best = solve(problem)
    result = check(problem, Solution(alpha=scale * best.alpha, b=best.b + 1))
    plane = json.loads(result.to_json())["evidence"]["pictures"]["plane"]
    points = [(a, b) for b in plane["grid"][1] for a in plane["grid"][0]]
    assert plane["optimal_values"] == pytest.approx(best.decision_function(points), abs=1e-3)


def test_a_multiplier_outside_its_box_is_marked():
    result = check(Problem([[0], [1]], [0, 1], C=0.1), Solution([0.5, 0.5], b=-0.25))
    assert result.kkt_violation == 0
    assert "2 of 2 rows are off it" in html_of(result)


def test_thinning_bounds_the_size_and_keeps_the_worst_rows():
    def with_strays(n):
        X, y = blobs(n, apart=8)
        X[[7, n - 2]] *= -1
        return check(Problem(X, y), Solution(w=[0.3, 0.3], b=0))

    small, large = with_strays(1000), with_strays(20_000)
    assert len(html_of(large)) <= len(html_of(small))
    pictures = json.loads(large.to_json())["evidence"]["pictures"]
    assert set(np.argsort(-large.slack)[:2]) == {7, 19_998} <= set(pictures["sample"]["rows"])
    assert sum(pictures["histogram"]["negative"] + pictures["histogram"]["positive"]) == 20_000


def test_evidence_is_gathered_only_for_saving_and_survives_a_pickle():
    result = result_named("fail")
    assert result.evidence is None
    assert html_of(pickle.loads(pickle.dumps(result))) == page_named("fail")


def test_to_html_takes_the_columns_of_a_data_frame(tmp_path):
    result, path = result_named("infeasible"), tmp_path / "new" / "report.html"
    result.to_html(path, feature_names=pd.DataFrame(columns=["height", "weight"]).columns)
    assert ">weight</text>" in path.read_text("utf-8")
    with pytest.raises(InputError, match="each of the 2 columns"):
        result.to_html(path, feature_names="hw")


def test_the_notebook_view_cannot_restyle_the_notebook(open_report):
    result = result_named("markup")
    view = result._repr_html_()
    tab = open_report(f'<!doctype html><meta charset="utf-8"><body>{view}')
    assert tab.locator("style, link").count() == 0
    assert all(part in tab.inner_text("body") for part in ("fail", result.remedy, MARKUP))
    assert len(view) < 8000


def test_the_call_that_repeats_an_audit_states_its_intercept_scaling():
    assert "intercept_scaling=2.0" in html_of(replace(result_named("squared"), source="a model"))


@pytest.mark.parametrize("name", ["impact", "unlabelled_impact", "regression"])
def test_the_impact_follows_the_verdict_with_its_picture(open_report, name):
    impact, tab = result_named(name).impact, open_report(page_named(name))
    assert impact.summary in tab.inner_text(".lead + .opening > .impact:first-child")
    assert tab.locator(".impact .number").first.inner_text() == f"{impact.changed} of {impact.rows}"
    assert tab.locator("figure", has_text="What the optimum would change").is_visible()


def test_the_picture_of_the_impact_adds_up_to_its_figures():
    labelled, unlabelled = (result_named(name).impact for name in ("impact", "unlabelled_impact"))
    gain = sum(change.gained - change.lost for change in labelled.picture.classes)
    assert gain == round((labelled.optimal_score - labelled.score) * labelled.rows) != 0
    assert sum(change.lost for change in unlabelled.picture.classes) == unlabelled.changed
