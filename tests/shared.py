"""Access to the outside test sets, which are not part of the repository."""

import json
import math
from pathlib import Path

import pytest

from svmcheck import Kernel, Problem

ROOT = Path(__file__).resolve().parents[1]
CASES = ROOT.parent / "shared" / "cases"
MODELS = CASES / "models"

needs_shared = pytest.mark.skipif(
    not CASES.is_dir(), reason="the outside test sets (../shared/cases) are absent"
)


def each(name, load):
    """Parametrise over load(), a dict from test id to value, or skip without the test sets."""
    if not CASES.is_dir():
        return pytest.mark.parametrize(name, [pytest.param(None, marks=needs_shared)])
    return pytest.mark.parametrize(name, [pytest.param(v, id=k) for k, v in load().items()])


def output_files():
    return {path.stem: path for path in sorted((CASES / "outputs").glob("*.json"))}


def hard_cases():
    lines = (CASES / "hard.jsonl").read_text().splitlines()
    return {case["name"]: case for case in map(json.loads, lines)}


def solvable_hard_cases():
    return {name: case for name, case in hard_cases().items() if case["truth"]["objective"]}


def hard_problem(case):
    stated = case["problem"]
    return Problem(case["X"], case["y"], stated["C"] or math.inf, Kernel(**stated["kernel"]))


def heart_scale():
    from sklearn.datasets import load_svmlight_file

    X, y = load_svmlight_file(str(MODELS / "heart_scale.txt"))
    return X.toarray(), y
