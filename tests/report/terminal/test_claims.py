from rich.console import Console

from svmcheck.report.terminal.claims import render_claims
from svmcheck.testing.claims.runner import run_claims
from svmcheck.theory.catalogue import select
from tests.testing.claims.test_runner import claim_of, few_rows, holds, skips_a_clause


def shown(claims, **options):
    console = Console(width=200)
    with console.capture() as capture:
        console.print(render_claims(run_claims(claims, seed=7, jobs=1), **options))
    return " ".join(capture.get().split())


def test_a_pass_is_one_row_with_verbose_and_none_without():
    assert "toy" not in shown([claim_of(holds)])
    text = shown([claim_of(holds)], verbose=True)
    assert text.startswith("PASS 1 of 1 claim passed, on 20 examples (standard profile, seed 7).")
    assert text.endswith("toy pass 20 0 0 exact")


def test_a_failure_gives_the_clause_the_example_and_the_replay():
    text = shown([claim_of(few_rows), claim_of(skips_a_clause, 2)])
    assert text.startswith("FAIL 0 of 2 claims")
    for part in ("4 exceeds 3", '{"X": [[', "claims toy --profile standard --seed 7", "never 0"):
        assert part in text


def test_a_pitfall_in_detail_gives_what_is_printed_and_what_holds():
    (pitfall,) = select(["box-bound"])
    text = shown([pitfall], detailed=True)
    assert f"as printed {pitfall.as_printed} what holds {pitfall.statement}" in text
