import io
from dataclasses import replace

import pytest
from rich.console import Console
from sklearn.svm import SVC

from svmcheck import audit
from svmcheck.report.terminal.audit import render
from tests.readers.helpers import clusters


def audited(labels, wrong=()):
    X, y = clusters(labels, n=5 * len(labels))
    model = SVC().fit(X, y)
    for shift, place in enumerate(wrong, 2):
        model.intercept_[place] += shift
        model._intercept_[place] += shift
    return audit(model, X, y)


def shown(result, width=80):
    console = Console(file=io.StringIO(), width=width, color_system=None)
    console.print(render(result))
    return [" ".join(line.split()) for line in console.file.getvalue().splitlines()]


def listed(lines):
    return [line for line in lines if line.startswith("classes ") and "." not in line.split()[3]]


@pytest.fixture(scope="module")
def ten():
    return audited(range(10), wrong=[1, 44])


def test_a_binary_result_has_no_pairs():
    text = "\n".join(shown(audited(["no", "yes"])))
    assert text.startswith("PASS")
    assert "class 'yes' against 'no'" in text
    assert "pair" not in text


def test_a_few_pairs_are_listed_worst_first():
    lines = shown(audited([1.0, 2.0, 3.0], wrong=[1]), width=200)
    assert lines[0].startswith("FAIL 2 of 3 binary problems pass")
    assert [line.split()[4] for line in listed(lines)] == ["fail", "pass", "pass"]
    assert listed(lines)[0].startswith("classes 1 and 3")
    assert "Findings for the worst part, classes 1 and 3" in lines
    assert "data 15 rows, 3 features; 3 classes" in lines


def test_ten_classes_make_a_grid_and_a_list_of_what_does_not_pass(ten):
    lines = shown(ten)
    top = lines.index("1 2 3 4 5 6 7 8 9")
    assert lines[top + 1] == "0 ok FAIL" + " ok" * 7
    assert lines[top + 9] == "8 FAIL"
    assert [line[:20] for line in listed(lines)] == ["classes 8 and 9 fail", "classes 0 and 2 fail"]
    assert lines.index("Findings for the worst part, classes 8 and 9") > top


def test_long_labels_give_a_list_in_place_of_a_grid():
    lines = shown(audited([f"a long label {k}" for k in range(6)]))
    assert not any(" ok" in line for line in lines)
    assert "The JSON has 5 more parts, 5 of them passing." in lines


def test_the_output_is_bounded(ten):
    many = replace(
        ten,
        parts=ten.parts * 110,
        problem=replace(ten.problem, classes=tuple(range(100))),
        notes=tuple(map(str, range(500))),
    )
    lines = shown(many)
    assert len(lines) < 80
    assert "The JSON has 4,940 more parts, 4,730 of them passing." in lines
    assert "The JSON has 490 more notes." in lines


@pytest.mark.parametrize("classes", [3, 6])
def test_labels_stay_text(classes):
    text = "\n".join(shown(audited(["\x1b[2J", "[red]", *"abcd"][:classes]), width=200))
    assert "\x1b" not in text
    assert "[red]" in text
