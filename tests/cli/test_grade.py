import csv
import json
import re
import shlex
import sys

import pytest

from svmcheck.testing.grading import running
from svmcheck.testing.grading.records import SCHEME
from svmcheck.testing.suite.plan import Plan
from tests.cli.program import svmcheck, unwrapped
from tests.shared import ROOT
from tests.testing.grading.test_submissions import fill

SOUND = """
import svmcheck
from helper import SHIFT

def fit(problem):
    print("fitting")
    best = svmcheck.solve(problem)
    return svmcheck.Solution(alpha=best.alpha, b=best.b + SHIFT)
"""

CLASS = {
    "sound_one/__init__.py": "from .svm import fit",
    "sound_one/svm.py": SOUND.replace("from helper", "from .helper"),
    "sound_one/helper.py": "SHIFT = 0; open('left_behind', 'w').close()",
    "shifted one/svm.py": SOUND,
    "shifted one/helper.py": "SHIFT = 9",
    "=1+1.py": "from sound_one.svm import fit",
    "<b>asks.py": "input()",
    "reads.py": "import numpy\nnumpy.loadtxt('absent.csv')",
    "overview.py": "def fit(:",
    "notes.ipynb": "{}",
}


def few_items(patch):
    every = Plan.items.func
    chosen = "invariance-order-overlapping-linear", "optimality-tiny-linear"
    patch.setattr(Plan, "items", property(lambda plan: [i for i in every(plan) if i.id in chosen]))


def grade(folder, *options, **settings):
    with pytest.MonkeyPatch.context() as patch:
        few_items(patch)
        return svmcheck("grade", "class", "--jobs", 1, *options, cwd=folder, **settings)


def rows_of(out):
    with (out / "grades.csv").open(encoding="utf-8", newline="") as file:
        return {row["name"]: row for row in csv.DictReader(file)}


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("course")
    fill(folder / "class", CLASS)
    fill(folder / "out", {"withdrawn.html": "of last term"})
    run = grade(folder, "--out", "out", "--seed", 2, "--json")
    assert run.returncode == 0, run.stderr
    return folder, run


def test_each_submission_is_scored_by_itself(graded):
    folder, _ = graded
    rows = rows_of(folder / "out")
    assert {name: (float(row["score"]), row["status"]) for name, row in rows.items()} == {
        "sound_one": (100, "pass"),
        "shifted one": (60, "fail"),
        "'=1+1": (0, "not_loaded"),
        "<b>asks": (0, "not_loaded"),
        "overview": (0, "not_loaded"),
        "reads": (0, "not_loaded"),
    }
    assert rows["shifted one"]["defects"] == "wrong_intercept"
    assert "No module named 'sound_one'" in rows["'=1+1"]["note"]
    assert "SyntaxError: invalid syntax (overview.py, line 1)" in rows["overview"]["note"]
    assert "(at reads.py:2" in rows["reads"]["note"]
    left = {path.relative_to(folder / "class").as_posix() for path in folder.glob("class/**/*")}
    assert left == {*CLASS, "sound_one", "shifted one"}


def test_a_page_of_an_earlier_run_is_named_and_kept(graded):
    folder, run = graded
    assert run.stderr.endswith("Not from this run, and left in out: withdrawn.html\n")
    assert (folder / "out/withdrawn.html").read_text("utf-8") == "of last term"


def test_a_page_names_no_one_else(graded):
    out = graded[0] / "out"
    for page, own in {
        "sound_one": "sound_one",
        "shifted one": "shifted",
        "_b_asks": "asks",
    }.items():
        text = (out / f"{page}.html").read_text("utf-8")
        named = {name for name in ("sound_one", "shifted one", "&gt;asks", "1+1") if name in text}
        assert [own in name for name in named] == [True]
        assert str(graded[0]) not in text
    assert "SyntaxError" in (out / "overview.html").read_text("utf-8")
    assert "sound_one" not in (out / "overview.html").read_text("utf-8")
    assert "svmcheck test svm.py:fit --seed 2" in (out / "shifted one.html").read_text("utf-8")


def test_the_saved_grades_are_shown_again(graded):
    folder, run = graded
    assert json.loads(run.stdout)["passed_over"] == ["notes.ipynb"]
    (folder / "saved.json").write_text(run.stdout, encoding="utf-8")
    shown = svmcheck("report", "saved.json", "--html", "again.html", cwd=folder)
    assert shown.returncode == 0
    assert "shifted one 60.0 20.0 40.0 0.0 0.0 wrong_intercept" in unwrapped(shown.stdout)
    assert "notes.ipynb" in shown.stdout
    counted = unwrapped(svmcheck("report", "saved.json", "-v", cwd=folder).stdout)
    assert re.search(r"wrong_intercept (\d+)/\1 \1/\1 0/\1 0/\d+ examples passed", counted)
    assert (folder / "again.html").read_bytes() == (folder / "out/overview~2.html").read_bytes()


def test_a_submission_cannot_excuse_itself_and_its_page_does_not_name_the_baseline(tmp_path):
    source = "import svmcheck\nfit = svmcheck.suite(lambda p: None, known_failures={'*': 'no'})"
    fill(tmp_path, {"class/a.py": source, "best_in_class.py": "from svmcheck import solve"})
    run = grade(tmp_path, "--baseline", "best_in_class.py:solve", "--known", "*-tiny-*=waived")
    assert "against the baseline best_in_class.py:solve" in unwrapped(run.stdout)
    row = rows_of(tmp_path / "svmcheck-grades")["a"]
    assert (row["score"], row["status"]) == ("0.0", "fail")
    assert "best_in_class" not in (tmp_path / "svmcheck-grades/a.html").read_text("utf-8")


def test_a_program_is_started_in_each_subfolder(tmp_path):
    refusing = """for line in open(0): print('{"error": "not yet"}', flush=True)"""
    fill(tmp_path / "class", {"a/fit.py": refusing, "b/other.py": ""})
    assert grade(tmp_path, "--command", shlex.join([sys.executable, "fit.py"])).returncode == 0
    rows = rows_of(tmp_path / "svmcheck-grades")
    assert [row["status"] for row in rows.values()] == ["fail", "not_loaded"]
    page = (tmp_path / "svmcheck-grades/a.html").read_text("utf-8")
    assert "not yet" in page
    assert "--case a-refused.json" in page
    assert "svmcheck check a-refused.json" not in page  # it would blame a NaN that is ours
    assert "cwd=" not in page  # the copy in which it ran is gone


def test_an_error_of_our_own_leaves_no_score_and_spares_the_rest(tmp_path, monkeypatch):
    fill(tmp_path / "class", {"a.py": "", "b/notes.txt": ""})
    monkeypatch.setattr(running, "_tested", lambda *_: 1 / 0)
    assert grade(tmp_path).returncode == 4
    rows = rows_of(tmp_path / "svmcheck-grades")
    assert [row["score"] for row in rows.values()] == ["", "0.0"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--kernels", "gauss"], "not 'gauss'"),
        (["--baseline", "absent.py:fit"], "The baseline cannot be used. There is no file"),
        (["--baseline", "class/a.py:fit"], "The baseline cannot be used. class/a.py defines"),
        (["--entry", "a:b"], "--entry takes"),
        (["--command", "'"], "cannot be split"),
        (["--out", "class"], "would mix"),
        (["--out", "class/b/grades"], "would mix"),
        (["--out", "."], "is not a table of grades"),
    ],
    ids=lambda value: " ".join(value) if isinstance(value, list) else "",
)
def test_bad_input_is_refused_before_anything_is_written(tmp_path, options, message):
    fill(tmp_path, {"class/a.py": "", "class/b/b.py": "", "grades.csv": "my own"})
    run = grade(tmp_path, *options)
    assert run.returncode == 2
    assert message in unwrapped(run.stderr)
    assert not list(tmp_path.rglob("*.html"))


def test_the_manual_states_the_scheme_that_is_used():
    manual = (ROOT / "docs" / "how-to" / "grade.md").read_text("utf-8")
    assert all(f"| `{each.column}` | {each.points} |" in manual for each in SCHEME)
