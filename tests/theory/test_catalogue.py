"""Every claim holds, on data that reaches its side conditions, and the manual lists it."""

import re
from pathlib import Path

import pytest

from svmcheck import InputError
from svmcheck.testing.claims.runner import run_claim
from svmcheck.theory.catalogue import CLAIMS, select
from svmcheck.theory.pitfalls import PITFALLS
from svmcheck.theory.theorems import THEOREMS

MANUAL = Path(__file__).parents[2] / "docs" / "reference" / "claims.md"

# A pass means that each clause's condition was met. These must also have been seen unmet.
UNMET = {
    "weak-duality": {"no (w, b) is feasible"},
    "dual-feasibility": {"the margin is hard"},
    "primal-feasibility": {"the hulls meet", "the hulls are disjoint"},
    "complementary-slackness": {"the margin is hard"},
    "support-vectors": {"those are all the rows"},
    "intercept-recovery": {"there is no such row", "a row has 0 < α < C"},
    "unique-w": {"the margin is hard"},
    "slack-meaning": {"no row is there"},
    "loo-bound": {"the other case holds", "w = 0"},
    "invariance": {"the kernel is poly", "the kernel is rbf", "the kernel is conjunctions"},
}


@pytest.mark.parametrize("name", CLAIMS)
def test_claim(name):
    unseen = set(UNMET.get(name, ()))
    for seed in range(6):
        record = run_claim(CLAIMS[name], seed=seed)
        assert record.verdict == "pass", f"{record.summary}\nExample: {record.failure}"
        assert min(clause.checked for clause in record.clauses) > 0
        unseen -= {reason for clause in record.clauses for reason in clause.reasons}
        if not unseen:
            break
    assert not unseen


def test_no_id_is_lost_or_used_twice():
    assert (len(THEOREMS), len(PITFALLS), len(CLAIMS)) == (26, 11, 37)


def test_select_keeps_the_order_given_and_drops_repeats():
    assert [claim.id for claim in select(["psd", "distance", "psd"])] == ["psd", "distance"]
    assert select([]) == list(CLAIMS.values())


@pytest.mark.parametrize(
    ("name", "hint"), [("strong_duality", "Did you mean strong-duality"), ("zzz", "Use distance")]
)
def test_an_unknown_id_is_refused_with_a_hint(name, hint):
    with pytest.raises(InputError, match=hint):
        select([name])


def test_the_manual_lists_each_claim_and_no_other():
    tables = MANUAL.read_text(encoding="utf-8").partition("## Theorems")[2]
    assert sorted(re.findall(r"`([\w-]+)`", tables)) == sorted(CLAIMS)
