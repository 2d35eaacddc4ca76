"""Files of format version 1 open whole, and those of a later version say what to do."""

import json

import pytest

from svmcheck import InputError, Kernel, check, load_case, load_result, save_case
from svmcheck.report.saved import KINDS, page_of, terminal_view_of
from svmcheck.testing.suite.records import load_noted_case
from tests.surface.promise import SAVED

CASES = {
    "case": "pass",
    "case_outputs": "pass",
    "case_sparse_regression": "pass",
    "case_failure": "fail",
}
RESULTS = sorted({path.stem for path in SAVED.glob("*.json")} - CASES.keys())


def content(name):
    return json.loads((SAVED / f"{name}.json").read_text("utf-8"))


def leaves(value, path=()):
    """Each value with its place, so that a file that has gained keys still holds them all."""
    if not (isinstance(value, dict | list) and value):
        return {(path, json.dumps(value))}
    entries = value.items() if isinstance(value, dict) else enumerate(value)
    return {leaf for key, entry in entries for leaf in leaves(entry, (*path, key))}


def with_whole_slack(document):
    """The upgrade step for a pair of classes, whose slack was saved on all the rows."""

    def upgraded(part):
        if "slack_of_rows" in part:
            own = dict(zip(part["rows"], part["slack_of_rows"], strict=True))
            part["slack"] = [own.get(row, 0.0) for row in range(document["problem"]["rows"])]
        return part

    return upgraded


@pytest.fixture
def reopened(tmp_path):
    def reopen(name, document):
        path = tmp_path / "file.json"
        path.write_text(json.dumps(document), encoding="utf-8")
        if name not in CASES:
            return json.loads(load_result(path).to_json(), object_hook=with_whole_slack(document))
        save_case(path, *load_case(path))
        return json.loads(path.read_text("utf-8"))

    return reopen


def test_every_kind_of_result_is_kept():
    assert {content(name)["kind"] for name in RESULTS} == KINDS.keys()


@pytest.mark.parametrize("name", [*CASES, *RESULTS])
def test_nothing_is_lost_and_an_unknown_key_is_ignored(reopened, name):
    saved = content(name)
    again = reopened(name, saved | {"added_later": [1]})
    saved.pop("failure", None)  # the suite's note is not part of the case
    assert not leaves(saved) - leaves(again)


@pytest.mark.parametrize("name", CASES)
def test_a_case_keeps_its_verdict(name):
    assert check(*load_case(SAVED / f"{name}.json"), tol=1e-6).verdict == CASES[name]


def test_a_case_keeps_its_meaning():
    problem, _ = load_case(SAVED / "case.json")
    assert (problem.classes, problem.y.tolist()) == (("no", "yes"), [-1, -1, 1, 1])
    assert (problem.C, problem.kernel) == (10, Kernel("poly", gamma=0.5, degree=2, coef0=1))


def test_a_failure_keeps_its_seed():
    _, _, note = load_noted_case(SAVED / "case_failure.json")
    assert (note.defect, note.seed) == ("wrong_intercept", 82326)


def test_a_result_keeps_its_meaning():
    result = load_result(SAVED / "audit.json")
    assert (result.verdict, result.cause, result.b) == ("fail", "wrong_intercept", -0.5)
    assert result.objective_bounds.low <= 2 <= result.objective_bounds.high
    assert result.support_vectors.free.tolist() == [0, 1]
    pair = load_result(SAVED / "audit_multiclass.json").parts[2]
    assert (pair.problem.classes, pair.rows.tolist()) == (("b", "c"), [1, 2])


@pytest.mark.parametrize("name", RESULTS)
def test_a_result_is_shown_again(name):
    record = load_result(SAVED / f"{name}.json")
    assert terminal_view_of(record, verbose=False)
    assert terminal_view_of(record, verbose=True)
    assert page_of(record).rstrip().endswith("</html>")


@pytest.mark.parametrize("name", ["case", "audit"])
def test_a_later_version_asks_for_an_upgrade_whatever_its_keys(reopened, name):
    message = r"file.json: format_version is 2, but .* only version 1. Upgrade svmcheck"
    for document in (content(name), {"X": [], "solution": {}}, {}):
        with pytest.raises(InputError, match=message):
            reopened(name, document | {"format_version": 2})


@pytest.mark.parametrize("name", ["case", "audit"])
@pytest.mark.parametrize("version", ["1", True, None, 0, [1]])
def test_what_is_no_version_asks_for_no_upgrade(reopened, name, version):
    with pytest.raises(InputError, match="format_version must be the number 1, not"):
        reopened(name, content(name) | {"format_version": version})
