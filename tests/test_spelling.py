"""What a console gets whose encoding lacks a symbol."""

import ast
import contextlib
import io
import json
import os
import subprocess
import sys

import pytest

from svmcheck import Problem, Solution, check
from svmcheck.cli.common import show
from svmcheck.report.saved import read_record, terminal_view_of
from svmcheck.report.terminal.audit import render
from svmcheck.spelling import SPELT_OUT
from tests.cli.program import svmcheck
from tests.shared import ROOT
from tests.surface.promise import SAVED

ONLY_READ = set("\ufeff＝＋－＠“”„")
"""They are looked for in the user's text, and never printed."""


def spelt(text, encoding="ascii"):
    return text.encode(encoding, SPELT_OUT).decode(encoding)


def printed(write, encoding):
    stream = io.TextIOWrapper(io.BytesIO(), encoding, write_through=True)
    with contextlib.redirect_stdout(stream):
        write()
    return stream.buffer.getvalue().decode(encoding)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("0 ≤ α ≤ C", "0 <= alpha <= C"),
        ("½‖w‖² + C·Σ loss", "(1/2)||w||^2 + C*sum loss"),
        ("w = Σαyφ(x)", "w = sum alpha y phi(x)"),
        ("Σαᵢyᵢ ≠ 0", "sum alpha_i y_i != 0"),
        ("Mᵢⱼ = yᵢyⱼ and M = AᵀA", "M_ij = y_i y_j and M = A^T A"),
        ("2⁻²⁰, √y, a ν-SVM", "2^-20, sqrt y, a nu-SVM"),
        ("a row's α and the rows' ξ", "a row's alpha and the rows' xi"),
        ("α of 'α' or \"it's α\"", "alpha of '\\u03b1' or \"it's \\u03b1\""),
        ("καλό café", "\\u03ba\\u03b1\\u03bb\\u03cc caf\\xe9"),
    ],
)
def test_in_ascii(text, expected):
    assert spelt(text) == expected


def test_what_an_encoding_has_is_kept():
    assert spelt("±α² ≤ café", "cp1252") == "±alpha² <= café"
    assert spelt("Σαyφ(x) ≤ ‖w‖ξ", "cp437") == "Σαyφ(x) ≤ ||w||xi"


def test_every_symbol_in_the_source_has_a_spelling():
    unspelt = {}
    for path in (ROOT / "svmcheck").rglob("*.py"):
        if "html" in path.relative_to(ROOT).parts or path.read_bytes().isascii():
            continue
        nodes = list(ast.walk(ast.parse(path.read_bytes())))
        docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
        for node in nodes:
            if isinstance(node, ast.Constant) and node not in docstrings:
                symbols = {c for c in str(node.value) if not c.isascii()} - ONLY_READ
                unspelt |= {c: path.name for c in symbols if "\\" in spelt(c)}
    assert not unspelt, "Add these to svmcheck/spelling.py."


@pytest.fixture(scope="module")
def failure():
    return check(Problem([[0], [1]], ["alpha", "α"], C=10), Solution(alpha=[2, 1], b=-0.5))


@pytest.mark.parametrize("encoding", ["ascii", "cp1252", "latin-1"])
def test_a_result_can_be_printed(failure, encoding):
    assert "α" in str(failure)
    text = printed(lambda: print(failure, repr(failure), failure.impact), encoding)
    assert ("alpha" in text, "\\" in text) == (True, False)
    assert json.loads(printed(lambda: print(failure.to_json()), encoding)) == json.loads(
        failure.to_json()
    )


def test_tables_stay_aligned_and_labels_distinct(failure, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    lines = printed(lambda: show(render(failure, verbose=True)), "ascii").splitlines()
    assert {len(line) for line in lines if line.startswith(("|", "+"))} == {80}
    assert max(map(len, lines)) == 80
    assert any(line.endswith("class '\\u03b1' against 'alpha'") for line in lines)
    margin, optimum = (
        next(s for s in lines if s.startswith(n)) for n in ("margin 1/", "optimum  ")
    )
    assert margin.startswith("margin 1/||w||  ")
    assert len(margin) - len(margin.split()[-1]) == len(optimum) - len(optimum.split()[-1])


@pytest.mark.parametrize("kind", ["suite", "claims", "grades", "loo", "demo", "audit_multiclass"])
def test_no_kind_of_result_needs_an_escape(kind):
    record = read_record(SAVED / f"{kind}.json")
    stream = io.TextIOWrapper(io.BytesIO(), "ascii", SPELT_OUT, write_through=True)
    with contextlib.redirect_stdout(stream):
        show(terminal_view_of(record, verbose=True))
    assert stream.buffer.getvalue()
    assert b"\\" not in stream.buffer.getvalue()


def test_an_error_of_the_command_line(tmp_path):
    case = {"X": [[0], [1]], "y": [0, 1], "problem": {"lambda": 1}, "solution": {"w": [2]}}
    (tmp_path / "case.json").write_text(json.dumps(case))
    exact = svmcheck("check", tmp_path / "case.json").stderr
    plain = svmcheck("check", tmp_path / "case.json", PYTHONIOENCODING="ascii").stderr
    assert ("λ" in exact, "\\u" in plain, plain) == (True, False, spelt(exact))


def test_a_failure_under_pytest(tmp_path):
    (tmp_path / "test_it.py").write_text(
        "from svmcheck import *\n"
        "def test_it():\n"
        "    check(Problem([[0], [1]], [0, 1]), Solution([2, 1], b=0)).raise_if_failed()\n"
    )
    plugin = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTEST_PLUGINS": "svmcheck.pytest_plugin"}
    run = subprocess.run(
        [sys.executable, "-m", "pytest"],
        capture_output=True,
        text=True,
        cwd=tmp_path,
        env=os.environ | plugin | {"PYTHONIOENCODING": "ascii"},
        check=False,
    )
    assert (run.returncode, "alpha" in run.stdout, "\\u" in run.stdout) == (1, True, False)
