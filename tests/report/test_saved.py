import json
import math

import numpy as np
import pytest
from sklearn.svm import SVC

from svmcheck import InputError, Problem, audit, leave_one_out, load_result
from svmcheck.auditing.demo import Demo
from svmcheck.auditing.result import saved
from svmcheck.loo.choice import choose_C
from svmcheck.records.loo import choice_result
from svmcheck.report.saved import page_of, terminal_view_of, verdict_of
from svmcheck.testing.claims.runner import run_claims
from svmcheck.theory.catalogue import select
from tests.examples import blobs
from tests.report.html.results import MAKERS, MARKUP, page_named, result_named
from tests.shared import ROOT

SMALL = Problem(*blobs(12, apart=0.3))


@pytest.fixture
def loaded(tmp_path):
    def load(text):
        (tmp_path / "result.json").write_text(text, encoding="utf-8")
        return load_result(tmp_path / "result.json")

    return load


@pytest.mark.parametrize("name", MAKERS)
def test_an_audit_comes_back_whole(loaded, name):
    text = result_named(name).to_json()
    assert loaded(text).to_json() == text


@pytest.mark.parametrize("name", ["fail", "huge", "nan"])
def test_a_loaded_audit_gives_the_same_page(loaded, name):
    assert page_of(loaded(result_named(name).to_json())) == page_named(name)


def test_infinities_keep_their_meaning(loaded):
    infeasible, indefinite = (
        loaded(result_named(n).to_json()) for n in ("infeasible", "indefinite")
    )
    assert (infeasible.objective_bounds.low, infeasible.margin) == (math.inf, math.inf)
    assert indefinite.objective_bounds == (-math.inf, math.inf)


@pytest.mark.parametrize(
    "make",
    [
        lambda: Demo(("one",), (saved(result_named("nan")),)),
        lambda: choice_result(choose_C(SMALL, [1, math.inf]), "data", ["note"], "command"),
        lambda: leave_one_out(SMALL),
    ],
    ids=["demo", "loo", "leave_one_out"],
)
def test_the_other_kinds_come_back_whole(loaded, make):
    record = make()
    again = loaded(record.to_json())
    assert (again.to_json(), page_of(again)) == (record.to_json(), page_of(record))
    assert verdict_of(again) == "pass"
    assert terminal_view_of(again, verbose=True)


def test_a_count_with_an_undecided_row_is_no_pass(loaded):
    assert verdict_of(loaded(altered(leave_one_out(SMALL), ["undecided_rows"], [3]))) == (
        "inconclusive"
    )


@pytest.mark.parametrize("name", ["audit", "claims", "suite"])
def test_a_record_that_has_lost_its_verdict_is_refused(loaded, name):
    document = json.loads((ROOT / f"tests/surface/version_1/{name}.json").read_text("utf-8"))
    del document["verdict"]
    with pytest.raises(InputError, match="'verdict' is missing"):
        loaded(json.dumps(document))


def test_claims_come_back_whole(loaded):
    text = run_claims(select(["weak-duality"]), "standard", 0).to_json()
    assert loaded(text).to_json() == text


def altered(record, path, value):
    document = inner = json.loads(record.to_json())
    *way, last = path
    for key in way:
        inner = inner[key]
    inner[last] = value
    return json.dumps(document)


@pytest.mark.parametrize(
    ("path", "value", "message"),
    [
        (["format_version"], 2, "Upgrade svmcheck"),
        (["kind"], "poem", "'poem' is unknown"),
        (["verdict"], '"><b>', "at 'verdict': expected one of pass, fail, inconclusive"),
        (["findings", 1, "value"], "1", r"at 'findings\[1\].value': expected a number"),
        (["findings", 0], {}, r"at 'findings\[0\].claim': the key 'claim' is missing"),
        (["notes"], "text", "expected a list"),
        (["slack"], [[1.0]], "expected a number"),
        (["support_vectors", "free"], [2**70], "damaged at 'support_vectors.free'"),
        (["objective_bounds"], [1.0], "damaged at 'objective_bounds'"),
        (["problem", "classes"], [1], "the classes cannot be"),
        (["problem", "kernel"], {"name": "poly", "gamma": 1, "coef0": 1}, "degree must be"),
        (["evidence", "pictures", "sample", "margins"], [1.0], "lists differ in length"),
        (["evidence", "pictures", "worst"], [40], "not in the sample"),
        (["evidence"], None, "it has no evidence"),
        (["tol"], 0, "tol must be positive"),
        (["tol"], 10**400, "the number is too large"),
        (["feature_names"], ["one"], "must name every feature"),
    ],
)
def test_damage_is_named(loaded, path, value, message):
    with pytest.raises(InputError, match=message):
        loaded(altered(result_named("fail"), path, value))


@pytest.mark.parametrize(
    ("path", "value", "message"),
    [
        (["C"], 3, "the best C is not among the trials"),
        (["trials", 0, "C"], -1, "C must be positive, not -1"),
        (["trials", 0, "n"], 0, "a trial has no rows"),
    ],
)
def test_damage_to_a_choice_of_C_is_named(loaded, path, value, message):
    choice = choice_result(choose_C(SMALL, [1]), "data", [], "command")
    with pytest.raises(InputError, match=message):
        loaded(altered(choice, path, value))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "not valid JSON"),
        ('{"format_version": 1, "kind": "aud', "truncated"),
        ("[1]", "no format_version"),
        ('{"format_version": 1}', "There is no kind"),
        ("[" * 100_000, "nested too deeply"),
        ((ROOT / "examples" / "wrong_intercept.json").read_text("utf-8"), "svmcheck check"),
    ],
    ids=["empty", "cut", "list", "no kind", "deep", "case"],
)
def test_a_foreign_file_is_named(loaded, text, message):
    with pytest.raises(InputError, match=message):
        loaded(text)


def test_a_file_sets_no_private_field(loaded):
    text = altered(result_named("nan"), ["_live"], {"verdict": "pass"})
    assert loaded(text)._live is None


def test_no_text_in_a_file_becomes_markup(loaded):
    def marked(value, key=None):
        if isinstance(value, dict):
            return {name: marked(item, name) for name, item in value.items()}
        if isinstance(value, list):
            return [marked(item) for item in value]
        fixed = key in ("kind", "verdict", "status", "on", "metric")
        return MARKUP if isinstance(value, str) and not fixed else value

    result = loaded(json.dumps(marked(json.loads(result_named("fail").to_json()))))
    for page in (page_of(result), result._repr_html_()):
        assert "&lt;script&gt;" in page
        assert "<script" not in page


@pytest.fixture(scope="module")
def six_classes():
    y = np.arange(30) % 6
    X = np.random.default_rng(0).normal(size=(30, 2)) + y[:, None]
    return audit(SVC().fit(X, y), X, y), y


def test_a_pair_saves_the_slack_of_its_own_rows_and_comes_back_with_all(loaded, six_classes):
    result, y = six_classes
    saved_parts, again = json.loads(result.to_json())["parts"], loaded(result.to_json())
    for part, keys, twin in zip(result.parts, saved_parts, again.parts, strict=True):
        own = np.isin(y, part.problem.classes)
        assert (keys["slack"], keys["slack_of_rows"]) == (None, part.slack[own].tolist())
        assert twin.slack.tolist() == part.slack.tolist()
    assert any(part.slack.any() for part in again.parts)


@pytest.mark.parametrize(
    ("path", "value"),
    [
        (["parts", 0, "slack_of_rows"], [1.0]),
        (["parts", 0, "rows"], None),
        (["parts", 0, "rows", 0], -1),
        (["parts", 0, "rows", 0], 30),
        (["problem", "rows"], 10**12),
    ],
)
def test_damage_to_the_slack_of_a_pair_is_named(loaded, six_classes, path, value):
    with pytest.raises(InputError, match="slack_of_rows must have an entry for each"):
        loaded(altered(six_classes[0], path, value))
