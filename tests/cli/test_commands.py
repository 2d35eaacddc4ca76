import json
import re
from pathlib import Path

import pytest

from svmcheck import Kernel, Problem, Solution, save_case
from tests.cli.program import svmcheck, unwrapped

MODEL, DATA = "examples/rings.model", "examples/rings.txt"


def test_demo_goes_from_a_failure_through_its_impact_to_the_repair(tmp_path):
    run = svmcheck("demo", "--html", tmp_path / "demo.html")
    assert run.returncode == 0
    story = r"FAIL .*? of {} predictions change.*? result.repair\(\).estimator is .*? PASS "
    stories = (story.format(rows) for rows in ("178 training", "450 test"))
    assert re.search(".*".join(stories), unwrapped(run.stdout))
    assert "13.9994" in run.stdout
    assert len(run.stdout.splitlines()) <= 45
    assert run.stdout.endswith(f"\nReport: {tmp_path / 'demo.html'}\n")


def test_demo_as_json_writes_its_report_under_the_working_directory(tmp_path):
    run = svmcheck("demo", "--json", cwd=tmp_path)
    verdicts = [result["verdict"] for result in json.loads(run.stdout)["results"]]
    assert verdicts == ["fail", "pass"] * 2
    assert run.stderr == f"Report: {Path('reports', 'demo.html')}\n"
    assert "13.9994" in (tmp_path / "reports" / "demo.html").read_text("utf-8")


def test_a_saved_result_gives_the_same_report_and_exit_code(tmp_path):
    first, again, saved = (tmp_path / name for name in ("a/first.html", "again.html", "saved.json"))
    case = "examples/wrong_intercept.json"
    saved.write_text(svmcheck("check", "--html", first, case, "--json").stdout, encoding="utf-8")
    run = svmcheck("report", saved, f"--html={again}")
    assert (run.returncode, run.stdout.split()[0]) == (1, "FAIL")
    assert first.read_bytes() == again.read_bytes()
    assert f"<code>svmcheck check {case}</code>" in first.read_text("utf-8")


@pytest.mark.parametrize(
    ("arguments", "code", "verdict"),
    [
        ([MODEL, DATA, "-C", 10], 0, "PASS"),
        (["examples/rings_stopped_early.model", DATA, "-C", 10], 1, "FAIL"),
        ([MODEL, DATA, "-C", 10, "--tol", 1e-6], 1, "FAIL"),
        (
            [MODEL, DATA, "-C", 20, "--class-weight", "-1=0.5", "--class-weight", "+1=0.5"],
            0,
            "PASS",
        ),
    ],
)
def test_audit_puts_the_verdict_first(arguments, code, verdict):
    run = svmcheck("audit", *arguments)
    assert (run.returncode, run.stdout.split()[0]) == (code, verdict)


def test_json_stands_alone_on_standard_output():
    run = svmcheck("audit", MODEL, DATA, "-C", 10, "--json")
    result = json.loads(run.stdout)
    assert (result["verdict"], result["problem"]["C"], run.stderr) == ("pass", 10, "")


@pytest.mark.parametrize(
    ("kernel", "alpha", "code"),
    [
        (Kernel(), [1, 1], 0),
        (Kernel(), [float("nan"), 1], 1),
        (Kernel("sigmoid", coef0=1), [1, 1], 3),
    ],
)
def test_check_exits_with_the_verdict(tmp_path, kernel, alpha, code):
    save_case(tmp_path / "case.json", Problem([[1], [2]], [0, 1], kernel=kernel), Solution(alpha))
    assert svmcheck("check", tmp_path / "case.json").returncode == code


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["audit", DATA, MODEL], "model first"),
        (["audit", MODEL, DATA, "-C", 0], "C must be positive"),
        (["audit", MODEL, "missing.txt", "-C", 1], "Cannot read missing.txt"),
        (["audit", MODEL, DATA, "-C", 1, "--class-weight", "2"], "LABEL=W"),
        (["audit", MODEL, DATA, "-C", "ten"], "Invalid value for '-C'"),
        (["check", "missing.json", "--html", "examples"], "Cannot write examples"),
        (["check", "missing.json", "--html", "new/"], "names a folder"),
        (["check", "missing.json", "--proof", "new/"], "names a folder"),
        (["check", MODEL, "--json"], "not valid JSON"),
    ],
)
def test_bad_input_exits_with_2_and_names_the_cause(arguments, message):
    run = svmcheck(*arguments)
    assert (run.returncode, run.stdout) == (2, "")
    assert message in run.stderr


def test_labels_and_file_names_stay_text(tmp_path):
    path = tmp_path / "[red]:smile:\x1b[2J.json"
    save_case(path, Problem([[0], [1]], ["[/bold]", "\x1b[31m"]), Solution([1, 1], b=-0.5))
    run = svmcheck("check", path, "--verbose")
    assert "\x1b" not in run.stdout
    assert "[/bold]" in run.stdout
    assert "[red]:smile:" in run.stdout


def test_check_lists_the_keys_that_were_not_read(tmp_path):
    case = {"X": [[0], [1]], "y": [0, 1], "problem": {"C": 9}, "solution": {"w": [2], "steps": 4}}
    (tmp_path / "case.json").write_text(json.dumps(case))
    assert "not read: solution.steps." in unwrapped(
        svmcheck("check", tmp_path / "case.json").stdout
    )


def test_version():
    assert svmcheck("--version").stdout.startswith("svmcheck 0.")
