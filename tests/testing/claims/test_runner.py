import json
from dataclasses import replace
from fractions import Fraction

import pytest
from hypothesis import settings
from hypothesis.configuration import storage_directory

from svmcheck import InputError, Problem
from svmcheck.testing.claims.runner import run_claim, run_claims
from svmcheck.theory.catalogue import select
from svmcheck.theory.claim import Claim, Counterexample, Data, Pitfall
from svmcheck.theory.oracle import NotApplicableError
from svmcheck.theory.outcome import at_most, equal, given, not_applicable, true, within


def claim_of(check, examples=20):
    return Claim(id="toy", statement="A toy.", source="", data=Data(examples=examples), check=check)


def holds(example, oracle):
    yield true("always", True)


def few_rows(example, oracle):
    yield at_most("n ≤ 3", len(example.problem.y), 3)


def raises(example, oracle):
    yield true("always", True)
    raise ZeroDivisionError("oops")


def never_applies(example, oracle):
    raise NotApplicableError


def skips_a_clause(example, oracle):
    yield true("always", True)
    yield not_applicable("never", "it is skipped")


def test_a_false_claim_fails_with_a_shrunk_example():
    record = run_claim(claim_of(few_rows))
    assert record.verdict == "fail"
    assert (record.failure.clause, record.failure.detail) == ("n ≤ 3", "4 exceeds 3")
    assert [len(row) for row in record.failure.case["X"]] == [1] * 4
    assert record.failure.seed == 0
    assert record.checked <= 20  # shrinking is not counted
    assert "4 exceeds 3" in record.summary


@pytest.mark.parametrize(
    ("check", "words"),
    [
        (raises, "oops"),
        (never_applies, "met the side conditions"),
        (lambda example, oracle: [], "met the side conditions"),
        (skips_a_clause, '"never" applied to none'),
    ],
)
def test_what_was_not_checked_does_not_pass(check, words):
    record = run_claim(claim_of(check, examples=2))
    assert record.verdict == "inconclusive"
    assert words in record.summary


def test_examples_are_counted_by_clause_with_the_worst_residual():
    sizes = []

    def check(example, oracle):
        sizes.append(n := len(example.problem.y))
        yield from [given(n > 2, true("exact", True), "two rows")] * 2
        yield given(n > 2, within("rounded", n / 100, 1.0), "two rows")

    record = run_claim(claim_of(check))
    pairs = sizes.count(2)
    assert (record.checked, record.not_applicable) == (20 - pairs, pairs)
    assert (record.worst_residual, record.tolerance) == (max(sizes) / 100, 1.0)
    exact = record.clauses[0]
    assert (exact.checked, exact.reasons, exact.tolerance) == (20 - pairs, {"two rows": pairs}, 0)


def test_more_examples_are_drawn_for_a_clause_that_none_has_reached():
    def check(example, oracle):
        yield given(len(example.problem.y) > 2, true("larger", True), "two rows")

    record = run_claim(claim_of(check, examples=2))
    assert (record.verdict, record.checked > 0) == ("pass", True)


def test_thorough_draws_fifty_times_the_examples():
    assert run_claim(claim_of(holds, examples=2), "thorough").checked == 100


@pytest.mark.parametrize(
    ("check", "verdict"),
    [
        (
            lambda shown, oracle: [equal("b", oracle.fit(shown.problem).b, shown.numbers["b"])],
            "pass",
        ),
        (lambda shown, oracle: [equal("b", oracle.fit(shown.problem).b, 0)], "fail"),
        (lambda shown, oracle: [], "inconclusive"),
    ],
)
def test_a_pitfall_needs_its_counterexample_confirmed(check, verdict):
    problem, numbers = Problem([[0], [1]], [-1, 1]), {"b": Fraction(-1, 2), "alpha": (1, 1)}
    shown = Counterexample(caption="", problem=problem, numbers=numbers, check=check)
    record = run_claim(Pitfall(**vars(claim_of(holds, 2)), as_printed="", counterexamples=(shown,)))
    assert (record.kind, record.verdict) == ("pitfall", verdict)
    assert record.counterexamples[0].confirmed == (verdict == "pass")
    assert record.counterexamples[0].numbers == {"b": "-1/2", "alpha": ["1", "1"]}


@pytest.mark.parametrize(
    ("checks", "verdict"), [([holds, raises], "inconclusive"), ([raises, few_rows, holds], "fail")]
)
def test_the_run_has_its_worst_claims_verdict(checks, verdict):
    result = run_claims([claim_of(check) for check in checks], jobs=1)
    assert json.loads(result.to_json())["verdict"] == verdict


@pytest.mark.slow
def test_the_seed_alone_decides_the_result():
    claims = select(["support-vectors", "slack-meaning"])
    alone = run_claims(claims, seed=5, jobs=1)
    assert run_claims(claims, seed=5, jobs=2) == alone
    assert replace(run_claims(claims, seed=6, jobs=1), seed=5) != alone


def test_hypothesis_is_left_as_it_was():
    before = settings.default, storage_directory().path
    run_claim(claim_of(holds))
    assert (settings.default, storage_directory().path) == before


def test_bad_arguments_are_refused():
    with pytest.raises(InputError, match="standard, thorough"):
        run_claims([claim_of(holds)], "quick")
    with pytest.raises(InputError, match="no claims"):
        run_claims([])
