"""Nothing outside svmcheck/judge makes or changes a verdict. This reads the source to see that."""

import ast

import pytest

from tests.shared import ROOT

PACKAGE = ROOT / "svmcheck"
RULINGS = {"Decision", "Outcome", "Ruling"}
RECORDS = {"AuditRecord", "Result"}
JUDGED = {"decision.verdict", "outcome.verdict"}


def breaches(source):
    """The lines of the calls that give a verdict of their own."""
    nodes = list(ast.walk(ast.parse(source)))
    imported = {
        alias.asname or alias.name: alias.name
        for node in nodes
        if isinstance(node, ast.ImportFrom)
        for alias in node.names
    }
    own_classes = {node.name for node in nodes if isinstance(node, ast.ClassDef)} - RECORDS

    def is_breach(call):
        name = getattr(call.func, "id", None) or getattr(call.func, "attr", None)
        name, keywords = imported.get(name, name), {word.arg: word.value for word in call.keywords}
        if name in ("replace", "__replace__"):
            return bool(keywords.keys() & {"verdict", "ruling", "overruled"})
        if name in RECORDS:
            return "verdict" not in keywords or ast.unparse(keywords["verdict"]) not in JUDGED
        return name in RULINGS - own_classes

    return [node.lineno for node in nodes if isinstance(node, ast.Call) and is_breach(node)]


def test_only_the_judge_gives_a_verdict():
    outside = set(PACKAGE.rglob("*.py")) - set((PACKAGE / "judge").rglob("*.py"))
    assert PACKAGE / "explain" / "record.py" in outside
    found = {path: breaches(path.read_text("utf-8")) for path in outside}
    assert {path: lines for path, lines in found.items() if lines} == {}


@pytest.mark.parametrize(
    "source",
    [
        "Decision(ruling, form, tol)",
        "decision.Outcome(ruling)",
        "from svmcheck.judge.ruling import Ruling as R; R('pass', 'forward')",
        "replace(result, verdict='pass')",
        "dataclasses.replace(decision, ruling=other.ruling)",
        "AuditRecord(verdict='pass')",
        "AuditRecord(verdict=decision.verdict if strict else 'pass')",
        "Result(**values)",
    ],
)
def test_each_way_to_give_one_is_seen(source):
    assert breaches(source) == [1]
