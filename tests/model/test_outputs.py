"""An output replaces only a file of its own kind, and leaves it as private as it was."""

import json
import os
import stat
import tempfile
from pathlib import Path

import pytest

from svmcheck import InputError, Problem, Solution, check, load_case, save_case

PROBLEM = Problem([[0], [1]], [0, 1], C=10)
NOBODY = 65534
as_root = pytest.mark.skipif(os.name == "nt" or os.geteuid() != 0, reason="only root changes users")


def save(path, b=-1):
    save_case(path, PROBLEM, Solution(w=[2], b=b))


def mode_of(path):
    return stat.S_IMODE(path.stat().st_mode)


@pytest.fixture
def case(tmp_path):
    save(tmp_path / "case.json", b=7)
    return tmp_path / "case.json"


@pytest.mark.parametrize(
    "content",
    [
        b"x,y\n1,2\n",
        b"\x80\x04\xff",
        b"{\xff",
        b"\n",
        b'{"mine": 1}',
        b'{"X": [[0], [1]], "problem": "to do", "solution": "none yet"}',
        check(PROBLEM, Solution(w=[2], b=-1)).to_json().encode(),
    ],
    ids=lambda content: ascii(content[:12]),
)
def test_another_kind_of_file_is_kept(case, content):
    case.write_bytes(content)
    with pytest.raises(InputError, match="is not a case file"):
        save(case)
    assert (case.read_bytes(), list(case.parent.iterdir())) == (content, [case])


def test_an_empty_file_and_a_case_from_elsewhere_are_replaced(case):
    for text in ("", "\ufeff\n" + json.dumps(json.loads(case.read_text()), indent=2)):
        case.write_text(text, "utf-8")
        save(case)
        assert load_case(case)[1].b == -1


@pytest.mark.parametrize("mode", [0o600, 0o640, 0o666])
def test_the_mode_is_kept(case, mode):
    case.chmod(mode)
    save(case)
    assert (mode_of(case), load_case(case)[1].b) == (mode, -1)


def test_a_new_file_has_the_usual_mode(case):
    (case.parent / "usual").touch()
    assert mode_of(case) == mode_of(case.parent / "usual")


def test_the_name_of_a_folder_does_not_become_a_file(tmp_path):
    with pytest.raises(InputError, match="it is a directory"):
        save(f"{tmp_path}/new/")
    assert not list(tmp_path.iterdir())


def test_a_read_only_file_is_kept(case):
    case.chmod(0o444)
    with pytest.raises(InputError, match="read-only"):
        save(case)
    assert load_case(case)[1].b == 7


@as_root
def test_the_owner_and_group_are_kept(case):
    os.chown(case, NOBODY, NOBODY)
    save(case)
    assert (case.stat().st_uid, case.stat().st_gid) == (NOBODY, NOBODY)


@as_root
def test_a_group_that_cannot_be_kept_passes_on_no_rights():
    with tempfile.TemporaryDirectory() as folder:  # tmp_path is closed to other users
        save(case := Path(folder, "case.json"))
        for path in (folder, case):
            os.chown(path, NOBODY, NOBODY - 1)
        case.chmod(0o664)
        os.seteuid(NOBODY)
        try:
            save(case)
        finally:
            os.seteuid(0)
        assert mode_of(case) == 0o644


@pytest.mark.parametrize("name", ["case.json", "absent.json"])
def test_a_symbolic_link_is_written_through(case, name):
    (link := case.with_name("link")).symlink_to(name)
    save(link)
    assert (link.is_symlink(), load_case(case.with_name(name))[1].b) == (True, -1)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("pipe", "not a regular file"),
        ("to_pipe", "not a regular file"),
        ("loop", "Too many levels"),
        ("to_data", "not a case file"),
        ("absent/../data", "not a case file"),
        ("absent/case.json", "a folder that exists"),
        ("nul\0", "path of a file"),
    ],
)
def test_paths_that_lead_to_no_case_file(tmp_path, name, message):
    os.mkfifo(tmp_path / "pipe")
    (tmp_path / "data").write_text("1,2\n")
    for link, target in {"to_pipe": "pipe", "to_data": "data", "loop": "loop"}.items():
        (tmp_path / link).symlink_to(target)
    before = {path: path.lstat().st_ino for path in tmp_path.iterdir()}
    with pytest.raises(InputError, match=message):
        save(tmp_path / name)
    assert {path: path.lstat().st_ino for path in tmp_path.iterdir()} == before
