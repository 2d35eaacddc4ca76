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


def shown(result, width=80, verbose=True):
    console = Console(file=io.StringIO(), width=width, color_system=None)
    console.print(render(result, verbose))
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
    assert any(line.startswith("intercept-recovery fail For classes 1 and 3:") for line in lines)
    assert "data 15 rows, 3 features; 3 classes" in lines


def test_ten_classes_make_a_grid_and_a_list_of_every_pair(ten):
    lines = shown(ten)
    top = lines.index("1 2 3 4 5 6 7 8 9")
    assert lines[top + 1] == "0 ok FAIL" + " ok" * 7
    assert lines[top + 9] == "8 FAIL"
    assert len(listed(lines[top:])) == 45


def test_by_default_only_the_pairs_that_do_not_pass_are_listed(ten):
    lines = shown(ten, 200, verbose=False)
    assert [line[:20] for line in listed(lines)] == ["classes 8 and 9 fail", "classes 0 and 2 fail"]


def test_a_failure_opens_with_its_impact_cause_and_remedy_and_leaves_out_what_passed():
    result = replace(audited(["no", "yes"], wrong=[0]), notes=("C was guessed.",))
    missed = [finding.claim for finding in result.findings if finding.status == "fail"]
    assert 0 < len(missed) < len(result.findings)
    printed = [line.replace(":", "", 1) for line in str(result).splitlines()]
    for lines in (list(filter(None, shown(result, 1000, verbose=False))), printed):
        assert lines[:4] == [
            f"FAIL {result.headline}",
            f"Impact {result.impact.summary}",
            f"Cause wrong_intercept. {result.diagnosis}",
            f"Remedy {result.remedy}",
        ]
        assert [line.split(".")[0] for line in lines[4:-1]] == [f"Failed {id}" for id in missed]
        assert lines[-1] == "Note C was guessed."
    everything = shown(result, 1000)
    for finding in result.findings:
        assert any(finding.sentence in line for line in everything)


def test_a_pass_is_its_verdict_alone():
    result = audited([1, 2, 3])
    assert shown(result, 1000, verbose=False) == [f"PASS {result.summary}"]


def test_long_labels_give_a_list_in_place_of_a_grid():
    lines = shown(audited([f"a long label {k}" for k in range(6)]), 90)
    assert not any(" ok" in line for line in lines)
    assert sum(line.startswith("classes 'a long") and " pass " in line for line in lines) == 15


def test_the_output_is_bounded(ten):
    many = replace(
        ten,
        parts=ten.parts * 110,
        problem=replace(ten.problem, classes=tuple(range(100))),
        notes=tuple(map(str, range(500))),
    )
    lines = shown(many, verbose=False)
    assert len(lines) < 60
    assert "--verbose shows 210 more parts that did not pass." in lines
    assert "Note --verbose shows 490 more notes." in lines


@pytest.mark.parametrize("classes", [3, 6])
def test_labels_stay_text(classes):
    text = "\n".join(shown(audited(["\x1b[2J", "[red]", *"abcd"][:classes]), width=200))
    assert "\x1b" not in text
    assert "[red]" in text
