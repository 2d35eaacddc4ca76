import ntpath
import posixpath

import pytest

from svmcheck.model.file_names import identity, path_from, safe_stem


@pytest.mark.parametrize(
    ("start", "path", "paths", "expected"),
    [
        (r"C:\work\tests", r"c:\Work\src\fit.py", ntpath, "../src/fit.py"),
        (r"C:\work", r"D:\src\fit.py", ntpath, "D:/src/fit.py"),
        (r"C:\work", r"\\server\share\fit.py", ntpath, "//server/share/fit.py"),
        ("/work", r"/src/a\b.py", posixpath, r"../src/a\b.py"),
    ],
)
def test_a_path_is_relative_wherever_it_can_be(start, path, paths, expected):
    assert path_from(start, path, paths) == expected


@pytest.mark.parametrize(
    ("text", "stem"),
    [
        ("NUL", "NUL_"),
        ("aux.v2", "aux_.v2"),
        ("com1 .x", "com1_ .x"),
        ("com10", "com10"),
        ("falcon", "falcon"),
        ('a<b>:"/\\|?*\tc', "a_b_________c"),
        ("é" * 300, "é" * 100),
    ],
    ids=lambda text: ascii(text[:9]),
)
def test_a_stem_is_one_that_windows_allows(text, stem):
    assert safe_stem(text) == stem


def test_files_yet_to_be_written_are_one_if_any_file_system_would_say_so(tmp_path):
    names = "New/Zoë.json", "new/ZOE\N{COMBINING DIAERESIS}.JSON", "new/zoe.json"
    first, second, third = (identity(tmp_path / name) for name in names)
    assert first == second != third


def test_files_that_exist_are_one_only_if_this_file_system_says_so(tmp_path):
    lower, upper = tmp_path / "a.json", tmp_path / "A.json"
    lower.write_text("lower")
    upper.write_text("upper")
    assert (identity(lower) == identity(upper)) == (lower.read_text() == "upper")
