import os
import pickle

import pytest

from svmcheck import InputError
from svmcheck.testing.grading.submissions import copy_of, page_beside, source_in, submissions_in

FIT = "def fit(problem): pass\n"


def fill(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return folder


def found_in(folder, *names, files=True):
    return submissions_in(fill(folder, dict.fromkeys(names, FIT)), folder / "out", files=files)


def test_files_and_subfolders_are_submissions_and_the_rest_is_named(tmp_path):
    clutter = ".git/x", "._a.py", "__init__.py", "__pycache__/a.pyc", "out/a.html"
    found, rest = found_in(tmp_path, "a.b.py", "C.PY", "d/e.py", "f.ipynb", "g.zip", *clutter)
    assert [(each.name, each.page) for each in found] == [
        ("a.b", "a.b.html"),
        ("C", "C.html"),
        ("d", "d.html"),
    ]
    assert rest == ["f.ipynb", "g.zip"]
    programs, rest = found_in(tmp_path, files=False)
    assert [each.name for each in programs] == ["d"]
    assert "a.b.py" in rest


def test_no_two_pages_collide_even_where_case_and_accents_are_ignored(tmp_path):
    odd = "a?.py", "a*.py", "x" * 251 + ".py", "x" * 250 + ".py", "a\nb.py", "overview.py"
    found, _ = found_in(tmp_path, "a.py", "a/fit.py", "a~2.py", "é.py", "E\u0301/fit.py", *odd)
    pages = [each.page for each in found] + [page_beside("overview", found)]
    assert len({each.name for each in found}) == len(found) == 11
    assert len({page.casefold().replace("e\u0301", "é") for page in pages}) == 12
    assert all(page.isprintable() and len(page.encode()) < 255 for page in pages)
    assert {"a.html", "a.py.html", "a_.html"} < set(pages)
    assert [each.name for each in found if each.page == "overview.html"] == ["overview"]


def test_a_folder_without_submissions_is_refused(tmp_path):
    with pytest.raises(InputError, match="holds no submission"):
        found_in(tmp_path, "notes.txt")
    with pytest.raises(InputError, match="Cannot read"):
        submissions_in(tmp_path / "notes.txt", tmp_path, files=True)


def test_a_copy_holds_one_submission_and_is_removed(tmp_path):
    found, _ = found_in(tmp_path, "a.py", "b/fit.py", "b/data/x.csv", "b/.git/x", "c.py")
    for submission, names in zip(found, [["a.py"], ["data", "fit.py"]], strict=False):
        with copy_of(submission) as folder:
            assert sorted(path.name for path in folder.iterdir()) == names
            assert list(folder.parent.iterdir()) == [folder]
        assert not folder.exists()


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_is_not_waited_for(tmp_path):
    os.mkfifo(tmp_path / "a.py")
    (submission,), _ = found_in(tmp_path)
    with pytest.raises(InputError, match="cannot be copied"), copy_of(submission):
        pass


@pytest.mark.parametrize(
    "others",
    [
        {},
        {"a.py": "def fit(X, y, C=1): pass"},
        {"a.py": "from svm import fit"},
        {"a.py": "class SVM:\n    def fit(self): pass"},
        {"old/svm.py": FIT, ".ipynb_checkpoints/a.py": FIT, "._svm.py": FIT},
        {"helper.py": FIT, "svm.py": "import helper\nfit = helper.fit"},
        {"a.py": "", "svm.py": "def fit(problem: Problem, tol: float = 1): ]["},
        {"a.py": "", "svm.py": b"\xef\xbb\xbfdef fit(problem):\r\n    pass  # \xe9\r\n"},
        {"a.py": "def train(problem): pass", "svm.py": "from a import train as fit"},
    ],
    ids=range(9),
)
def test_the_file_that_defines_fit_is_found(tmp_path, others):
    source = source_in(fill(tmp_path, {"svm.py": FIT} | others), None, None)
    assert pickle.loads(pickle.dumps(source)).target == "svm.py:fit"


def test_an_entry_settles_what_the_files_leave_open(tmp_path):
    fill(tmp_path, {"src/a.py": FIT, "src/b.py": FIT + "def train(problem): pass"})
    with pytest.raises(InputError, match=r"Several files define fit: src/a\.py, src/b\.py"):
        source_in(tmp_path, None, None)
    assert source_in(tmp_path, "a.py:fit", None).target == "src/a.py:fit"
    assert source_in(tmp_path, "train", None).target == "src/b.py:train"
    with pytest.raises(InputError, match=r"There is no c\.py"):
        source_in(tmp_path, "c.py:fit", None)
    with pytest.raises(InputError, match="no Python file that defines solve"):
        source_in(tmp_path, "solve", None)
