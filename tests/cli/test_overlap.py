"""No output lands on an input or on another output, and a refusal leaves every file as it was."""

import shutil
import sys

import pytest

from svmcheck import load_case
from tests.cli.program import svmcheck, unwrapped
from tests.shared import ROOT

AUDIT = "audit rings.model rings.txt -C 10"
pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs symbolic and hard links")


@pytest.fixture
def folder(tmp_path):
    for name in ("rings.model", "rings.txt"):
        shutil.copy(ROOT / "examples" / name, tmp_path)
    shutil.copy(ROOT / "examples" / "wrong_intercept.json", tmp_path / "case.json")
    for name in ("rings.scale", "Rdata.yscale", "notes-2.json"):
        (tmp_path / name).write_text("0 1\n")
    (tmp_path / "soft.json").symlink_to("case.json")
    (tmp_path / "hard.json").hardlink_to(tmp_path / "case.json")
    (tmp_path / "ahead.json").symlink_to("new.json")
    return tmp_path


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("check case.json --repair soft.json", "would replace the input case.json"),
        ("check soft.json --repair hard.json", "would replace the input soft.json"),
        ("check case.json --repair ahead.json --html new.json", "which --html writes"),
        ("check case.json --repair new --html new/page.html", "cannot also be a folder"),
        ("check case.json --proof new.json --html New.JSON", "which --html writes"),
        (f"{AUDIT} --save-case NEW-3.json --repair new.json", "which --save-case writes"),
        (f"{AUDIT} --save-case new.json --html new.json", "which --html writes"),
        (f"{AUDIT} --save-case new-7.json --repair new.json", "which --save-case writes"),
        (f"{AUDIT} --repair notes.json", "notes-2.json: it exists and is not a case file"),
        (f"{AUDIT} --repair new.json --save-case rings.scale", "is not a case file"),
        (f"{AUDIT} --save-case new.json --repair Rdata.yscale", "is not a case file"),
    ],
)
def test_a_clash_is_refused_before_anything_is_written(folder, command, message):
    before = contents(folder)
    run = svmcheck(*command.split(), cwd=folder)
    assert (run.returncode, run.stdout, contents(folder)) == (2, "", before)
    assert message in unwrapped(run.stderr)


def test_a_second_run_replaces_what_the_first_wrote(folder):
    command = f"{AUDIT} --save-case a.json --repair b.json --html c.html".split()
    assert svmcheck(*command, cwd=folder).returncode == 0
    assert svmcheck(*command, "-C", 3, cwd=folder).returncode == 1
    assert [load_case(folder / name)[0].C for name in ("a.json", "b.json")] == [3, 3]


def test_a_case_has_no_parts_to_number(folder):
    assert svmcheck("check", "case.json", "--repair", "notes.json", cwd=folder).returncode == 1
