import json

import pytest

from tests.cli.program import svmcheck


def claims(directory, *arguments):
    return svmcheck("claims", *arguments, cwd=directory)


@pytest.mark.slow
def test_json_is_alone_on_standard_output_and_nothing_is_left_behind(tmp_path):
    run = svmcheck("claims", "psd", "box-bound", "--json", "--seed", "3", cwd=tmp_path, fresh=True)
    assert (run.returncode, run.stderr) == (0, "")
    result = json.loads(run.stdout, parse_constant=pytest.fail)
    assert (result["format_version"], result["verdict"], result["seed"]) == (1, "pass", 3)
    kinds = [(claim["id"], claim["kind"]) for claim in result["claims"]]
    assert kinds == [("psd", "theorem"), ("box-bound", "pitfall")]
    assert not list(tmp_path.iterdir())


def test_a_named_claim_is_shown_with_its_clauses(tmp_path):
    run = claims(tmp_path, "psd")
    assert run.returncode == 0
    assert "D is concave" in run.stdout


def test_the_report_of_a_fresh_run_draws_its_counterexamples(tmp_path):
    run = claims(tmp_path, "box-bound", "--html", "claims.html")
    assert (run.returncode, run.stderr) == (0, "")
    page = (tmp_path / "claims.html").read_text("utf-8")
    assert "<svg" in page
    assert "Two boxes" in page


@pytest.mark.parametrize(
    ("arguments", "words"),
    [(["psdd"], "Did you mean psd?"), (["--profile", "quick"], "standard, thorough")],
)
def test_bad_input_exits_with_2(tmp_path, arguments, words):
    run = claims(tmp_path, *arguments, "--json")
    assert (run.returncode, run.stdout) == (2, "")
    assert words in run.stderr
