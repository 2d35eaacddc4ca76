"""docs/reference/api.md lists what is promised, and nothing else."""

import re

from tests.shared import ROOT
from tests.surface import promise

PAGE = (ROOT / "docs" / "reference" / "api.md").read_text("utf-8")


def table(heading):
    """By the code in the first cell of each row, the code in its last cell."""
    section = PAGE.partition(f"\n## {heading}\n")[2].partition("\n## ")[0]
    rows = re.findall(r"^\| `([^`]+)` \|(?:.*\|)?([^|\n]*)\|$", section, re.MULTILINE)
    return {first: set(re.findall(r"`([^`]+)`", last)) for first, last in rows}


def test_names():
    listed = {name.partition("(")[0] for name in table("Names")}
    drawn = {f"strategies.{name}" for name in promise.NAMES["svmcheck.strategies"].split()}
    assert listed == {*promise.NAMES["svmcheck"].split(), *drawn}


def test_attributes_and_methods():
    promised = {name: set(words.split()) for name, words in promise.MEMBERS.items() if words}
    assert table("Attributes and methods") == promised


def test_commands_and_options():
    promised = {"pytest": set(promise.PYTEST_OPTIONS.split())}
    for name, text in promise.COMMANDS.items():
        words = text.replace("=", "").split()
        usage = ["svmcheck", *name.split(), *(word for word in words if word[0] != "-")]
        promised[" ".join(usage)] = {word for word in words if word[0] == "-"}
    assert table("Commands") == promised
