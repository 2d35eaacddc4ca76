"""Bad input names its place and its remedy."""

import json

import pandas as pd
import pytest

from svmcheck import InputError, Kernel, Problem, Solution, load_case, save_case


@pytest.mark.parametrize(
    ("X", "message"),
    [
        (pd.DataFrame({"a": [1, 2], "b": pd.array([1, None], "Int64")}), "row 1, column 1"),
        (pd.DataFrame({"a": [1, 2], "b": ["x", "y"]}), "row 0, column 1 .* is 'x'"),
        ([[0], [2, 1]], "row 1 .* has length 2, but row 0 has 1"),
        ([[0], [[2, 1]]], r"row 1, column 0 .* is \[2, 1\]"),
        ("data.txt", "load_svmlight_file"),
    ],
)
def test_a_bad_cell_is_located(X, message):
    with pytest.raises(InputError, match=message):
        Problem(X, [0, 1])


def test_other_libraries_conventions_get_a_translation():
    with pytest.raises(InputError, match=r"1/\(d·X.var\(\)\)"):
        Kernel("rbf", gamma="scale")
    with pytest.raises(InputError, match=r"math\.inf"):
        Problem([[0], [1]], [0, 1], C=None)


@pytest.mark.parametrize(
    ("settings", "message"),
    [({"C": 1, "kernel": "rbf"}, '"name": "rbf", "gamma"'), ({"C": "Infinity"}, "or null")],
)
def test_a_case_file_gets_its_remedy_in_json(tmp_path, settings, message):
    case = {"X": [[0], [1]], "y": [0, 1], "problem": settings, "solution": {"alpha": [1, 1]}}
    (tmp_path / "case.json").write_text(json.dumps(case))
    with pytest.raises(InputError, match=message):
        load_case(tmp_path / "case.json")


@pytest.mark.parametrize("path", [None, ""])
def test_what_is_not_a_path(path):
    with pytest.raises(InputError, match="path of a file"):
        load_case(path)
    with pytest.raises(InputError, match="path of a file"):
        save_case(path, Problem([[0], [1]], [0, 1]), Solution([1, 1]))
