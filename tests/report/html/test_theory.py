import json
from dataclasses import replace

import pytest

from svmcheck import load_result
from svmcheck.report.saved import page_of
from svmcheck.testing.claims.runner import run_claims
from svmcheck.theory.catalogue import CLAIMS
from tests.report.html.browser import near, read
from tests.report.html.results import MARKUP
from tests.testing.claims.test_runner import claim_of, few_rows, holds


@pytest.mark.slow
def test_the_whole_page(open_report, tmp_path):
    """Each claim gets a trivial check here, since the real ones have tests of their own."""
    data = replace(claim_of(holds).data, examples=2)
    brief = [replace(claim, check=holds, data=data) for claim in CLAIMS.values()]
    result = run_claims(brief, jobs=1)
    (tmp_path / "claims.json").write_text(result.to_json(), encoding="utf-8")
    page = page_of(load_result(tmp_path / "claims.json"))
    assert len(page.encode()) < 2_000_000
    tab = open_report(page)
    for claim in json.loads(result.to_json(), parse_constant=pytest.fail)["claims"]:
        article = tab.locator(f"#{claim['id']}")
        checked, skipped, residual, _ = article.locator(".evidence dd").all_text_contents()
        assert (read(checked), read(skipped)) == (claim["checked"], claim["not_applicable"])
        assert read(residual) == near(claim["worst_residual"], 2)
        assert article.locator("header .badge").text_content() == claim["verdict"]
        assert article.locator(".formula math").count() >= 1
        assert article.locator(".counterexample .plot").count() >= len(claim["counterexamples"])
    assert "\\" not in "".join(tab.locator("math").all_text_contents())  # all LaTeX was understood
    keys = tab.locator("#loo-bound .keys li").all_text_contents()
    assert {"#SV/n", "leave-one-out error", "5-fold error"} <= set(keys)


def test_a_false_claim_shows_its_example(open_report):
    tab = open_report(page_of(run_claims([claim_of(few_rows)], "standard", 0)))
    assert tab.text_content(".verdict").strip() == "fail"
    assert "4 exceeds 3" in tab.inner_text(".trouble")
    assert tab.locator(".trouble .plot").count() == 1


def test_exception_text_stays_text(open_report):
    def raises(example, oracle):
        yield from holds(example, oracle)
        raise ValueError(MARKUP)

    claim = replace(claim_of(raises), statement=MARKUP)
    tab = open_report(page_of(run_claims([claim], "standard", 0)))
    assert MARKUP in tab.inner_text(".trouble")
    assert tab.inner_text(".statement") == MARKUP
