"""Run claims and record what happened. pytest and `svmcheck claims` both come through here."""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib.metadata import version
from random import Random
from typing import Any

import numpy as np
from joblib import cpu_count

from svmcheck.explain.grading import SEVERITY
from svmcheck.judge.residual import Verdict
from svmcheck.model.case import problem_as_case
from svmcheck.model.errors import InputError, as_choice
from svmcheck.model.problem import Problem
from svmcheck.runtime import parallel
from svmcheck.testing.claims.curves import ILLUSTRATED, error_curves
from svmcheck.testing.claims.examples import examples
from svmcheck.testing.claims.records import (
    ClaimRecord,
    ClaimsResult,
    CounterexampleRecord,
    Failure,
)
from svmcheck.testing.claims.tally import Tally
from svmcheck.testing.search import search
from svmcheck.theory.claim import Claim, Counterexample, Example, Pitfall
from svmcheck.theory.oracle import NotApplicableError, Oracle
from svmcheck.theory.outcome import Outcome

PROFILES = {"standard": 1, "thorough": 50}
"""How many times each claim's own number of examples a profile draws."""

EXTRA_ROUNDS = 10
"""How many more standard batches may be drawn for a clause that no example has reached."""

_PACKAGES = ("svmcheck", "hypothesis", "numpy", "python-flint", "cvxpy", "clarabel")


def run_claims(
    claims: Sequence[Claim], profile: str = "standard", seed: int = 0, jobs: int | None = None
) -> ClaimsResult:
    """Run claims in `jobs` processes, one per core by default. The result does not depend on it."""
    _multiplier(profile)
    if not claims:
        raise InputError("There are no claims to run.")
    with parallel.workers(min(jobs or cpu_count(), len(claims))):
        records = parallel.spread(
            _task, claims, (profile, seed), description="Claims", threads=False
        )
    return ClaimsResult(
        verdict=max((record.verdict for record in records), key=SEVERITY.index),
        profile=profile,
        seed=seed,
        versions={package: version(package) for package in _PACKAGES},
        claims=tuple(records),
        error_curves=error_curves() if any(claim.id == ILLUSTRATED for claim in claims) else None,
    )


def _task(settings: tuple[str, int], claim: Claim) -> ClaimRecord:
    return run_claim(claim, *settings)


def run_claim(
    claim: Claim, profile: str = "standard", seed: int = 0, oracle: Oracle | None = None
) -> ClaimRecord:
    oracle = oracle or Oracle()
    count = claim.data.examples * _multiplier(profile)
    tally, failure = _on_generated_data(claim, oracle, count, Random(f"{claim.id} {seed}"))
    shown = claim.counterexamples if isinstance(claim, Pitfall) else ()
    doubts = [_doubt(counterexample, oracle) for counterexample in shown]
    failure = failure or next(filter(None, doubts), None)
    verdict, summary = _verdict(tally, failure)
    return ClaimRecord(
        id=claim.id,
        kind="pitfall" if isinstance(claim, Pitfall) else "theorem",
        verdict=verdict,
        summary=summary,
        statement=claim.statement,
        formula=claim.formula,
        as_printed=claim.as_printed if isinstance(claim, Pitfall) else None,
        printed_formula=claim.printed_formula if isinstance(claim, Pitfall) else (),
        side_conditions=claim.side_conditions,
        source=claim.source,
        checked=tally.checked,
        not_applicable=tally.examples - tally.checked,
        worst_residual=tally.worst.residual if tally.worst else None,
        tolerance=tally.worst.tolerance if tally.worst else None,
        clauses=tally.clauses(),
        counterexamples=tuple(map(counterexample_record, shown, (not doubt for doubt in doubts))),
        failure=failure,
    )


@dataclass(frozen=True)
class _Trial:
    """What a check yielded on one example, and what it raised."""

    outcomes: list[Outcome]
    error: Exception | None = None

    @property
    def violation(self) -> Outcome | None:
        return next((outcome for outcome in self.outcomes if outcome.status == "violated"), None)

    def failure(self, problem: Problem, seed: int | None) -> Failure | None:
        if self.violation:
            return Failure(
                self.violation.clause, self.violation.detail, problem_as_case(problem), seed
            )
        return (
            Failure(None, repr(self.error), problem_as_case(problem), seed) if self.error else None
        )


def _trial(subject: Claim | Counterexample, argument: Any, oracle: Oracle) -> _Trial:
    outcomes = []
    try:
        for outcome in subject.check(argument, oracle):
            outcomes.append(outcome)
    except NotApplicableError:
        pass
    except Exception as error:  # it refutes nothing, but its example is worth shrinking too
        return _Trial(outcomes, error)
    return _Trial(outcomes)


def _on_generated_data(
    claim: Claim, oracle: Oracle, count: int, random: Random
) -> tuple[Tally, Failure | None]:
    tally = Tally()
    failures: list[Failure] = []

    def is_bad(example: Example) -> bool:
        trial = _trial(claim, example, oracle)
        if not failures:
            tally.add(trial.outcomes)
        failure = trial.failure(example.problem, example.seed)
        # A violation must not shrink into a mere error.
        if failure is None or (failures and failures[0].clause and not failure.clause):
            return False
        failures.append(failure)
        return True

    for batch in (count, *[claim.data.examples] * EXTRA_ROUNDS):
        search(examples(claim.data), is_bad, batch, random)
        if failures or (tally.checked and not tally.unreached):
            break
    return tally, failures[-1] if failures else None


def _doubt(counterexample: Counterexample, oracle: Oracle) -> Failure | None:
    """Why a counterexample is not confirmed, if it is not."""
    trial = _trial(counterexample, counterexample, oracle)
    failure = trial.failure(counterexample.problem, None)
    if failure or any(outcome.status == "holds" for outcome in trial.outcomes):
        return failure
    return Failure(None, "nothing was checked", problem_as_case(counterexample.problem), None)


def _verdict(tally: Tally, failure: Failure | None) -> tuple[Verdict, str]:
    if failure and failure.clause is not None:
        return "fail", f'"{failure.clause}" is violated: {failure.detail or "see the example"}.'
    if failure:
        return "inconclusive", f"The check did not finish: {failure.detail}."
    if not tally.checked:
        return "inconclusive", f"None of the {tally.examples:,} examples met the side conditions."
    if tally.unreached:
        return (
            "inconclusive",
            f'None of {tally.examples:,} examples reached "{tally.unreached[0]}".',
        )
    return "pass", f"It held on all {tally.checked:,} examples that met the side conditions."


def _multiplier(profile: str) -> int:
    return PROFILES[as_choice(profile, "profile", PROFILES)]


def counterexample_record(shown: Counterexample, confirmed: bool) -> CounterexampleRecord:
    numbers = {name: _strings(value) for name, value in shown.numbers.items()}
    return CounterexampleRecord(shown.caption, problem_as_case(shown.problem), numbers, confirmed)


def _strings(value: Any) -> Any:
    nested = isinstance(value, tuple | list | np.ndarray)
    return [_strings(item) for item in value] if nested else str(value)
