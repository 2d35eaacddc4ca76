"""Run claims and record what happened. pytest and `svmcheck claims` both come through here."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from random import Random
from typing import Any

import numpy as np
from hypothesis import strategies as st
from joblib import cpu_count

from svmcheck import strategies
from svmcheck.judge.residual import SEVERITY, Verdict
from svmcheck.loo.choice import FOLDS, choose_C
from svmcheck.model.case import problem_as_case
from svmcheck.model.errors import InputError, as_choice
from svmcheck.model.kernel import Kernel
from svmcheck.model.problem import Problem
from svmcheck.records.evidence import data_hash
from svmcheck.runtime import parallel
from svmcheck.testing.claims.records import (
    ClaimRecord,
    ClaimsResult,
    ClauseRecord,
    CounterexampleRecord,
    CurvePoint,
    ErrorCurves,
    Failure,
)
from svmcheck.testing.search import SEEDS, search
from svmcheck.theory.claim import Claim, Counterexample, Data, Example, Pitfall
from svmcheck.theory.oracle import NotApplicableError, Oracle
from svmcheck.theory.outcome import Outcome

PROFILES = {"standard": 1, "thorough": 50}
"""How many times each claim's own number of examples a profile draws."""

EXTRA_ROUNDS = 10
"""How many more standard batches may be drawn for a clause that no example has reached."""

_PACKAGES = ("svmcheck", "hypothesis", "numpy", "python-flint", "cvxpy", "clarabel")


_PROBLEMS: dict[str, Callable[..., st.SearchStrategy[Problem]]] = {
    "separable": strategies.separable_problems,
    "overlapping": strategies.overlapping_problems,
    "degenerate": strategies.degenerate_problems,
    "any": strategies.problems,
}

ILLUSTRATED = "loo-bound"
"""The claim that the error curves go with."""

_GAMMA = 0.5

_VALUES_OF_C = tuple(2.0**k for k in range(-3, 10))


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
    objections = [_objection(counterexample, oracle) for counterexample in shown]
    failure = failure or next(filter(None, objections), None)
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
        counterexamples=tuple(
            map(counterexample_record, shown, (not objection for objection in objections))
        ),
        failure=failure,
    )


def examples(data: Data) -> st.SearchStrategy[Example]:
    problems = _PROBLEMS[data.kind](
        max_size=data.max_size,
        max_features=data.max_features,
        C=None if data.C is None else st.sampled_from(data.C),
        kernels=st.sampled_from(data.kernels),
    )
    return st.builds(Example, problems, SEEDS)


class _Tally:
    """Counts outcomes, by example and by clause."""

    def __init__(self) -> None:
        self.examples = self.checked = 0
        self._checked: Counter[str] = Counter()
        self._reasons: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self._worst: dict[str, Outcome | None] = {}

    def add(self, outcomes: Sequence[Outcome]) -> None:
        """Count one example. A clause counts once, however many outcomes it has."""
        judged = [outcome for outcome in outcomes if outcome.status != "not_applicable"]
        names = {outcome.clause for outcome in judged}
        self.examples += 1
        self.checked += bool(judged)
        self._checked.update(names)
        for outcome in outcomes:
            self._worst.setdefault(outcome.clause, None)
        for outcome in judged:
            so_far = self._worst[outcome.clause] or outcome
            self._worst[outcome.clause] = max(so_far, outcome, key=_severity)
        for clause, reason in {o.clause: o.detail for o in outcomes}.items():
            if clause not in names:
                self._reasons[clause][reason] += 1

    @property
    def unreached(self) -> list[str]:
        return [clause for clause in self._worst if not self._checked[clause]]

    @property
    def worst(self) -> Outcome | None:
        return max(filter(None, self._worst.values()), key=_severity, default=None)

    def clauses(self) -> tuple[ClauseRecord, ...]:
        return tuple(
            ClauseRecord(
                clause,
                self._checked[clause],
                self.examples - self._checked[clause],
                dict(self._reasons[clause]),
                worst.residual if worst else None,
                worst.tolerance if worst else None,
            )
            for clause, worst in self._worst.items()
        )


def _severity(outcome: Outcome) -> tuple[bool, float, float, float]:
    """Orders by the share of the tolerance used. At a tie, an inexact clause is the worse."""
    violated = outcome.status == "violated"
    residual, tolerance = outcome.residual, outcome.tolerance
    share = residual / tolerance if tolerance else math.inf if violated else 0.0
    return violated, share, residual, tolerance


@dataclass(frozen=True)
class _Checked:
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


def _check(subject: Claim | Counterexample, argument: Any, oracle: Oracle) -> _Checked:
    outcomes = []
    try:
        for outcome in subject.check(argument, oracle):
            outcomes.append(outcome)
    except NotApplicableError:
        pass
    except Exception as error:  # it refutes nothing, but its example is worth shrinking too
        return _Checked(outcomes, error)
    return _Checked(outcomes)


def _on_generated_data(
    claim: Claim, oracle: Oracle, count: int, random: Random
) -> tuple[_Tally, Failure | None]:
    tally = _Tally()
    failures: list[Failure] = []

    def is_bad(example: Example) -> bool:
        trial = _check(claim, example, oracle)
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


def _objection(counterexample: Counterexample, oracle: Oracle) -> Failure | None:
    """Why a counterexample is not confirmed, if it is not."""
    trial = _check(counterexample, counterexample, oracle)
    failure = trial.failure(counterexample.problem, None)
    if failure or any(outcome.status == "holds" for outcome in trial.outcomes):
        return failure
    return Failure(None, "nothing was checked", problem_as_case(counterexample.problem), None)


def _verdict(tally: _Tally, failure: Failure | None) -> tuple[Verdict, str]:
    if failure and failure.clause is not None:
        return "fail", f'"{failure.clause}" is violated: {failure.detail or "see the example"}.'
    if failure:
        return "inconclusive", f"The check did not finish: {failure.detail}."
    if not tally.checked:
        return "inconclusive", f"None of the {tally.examples:,} examples met the side conditions."
    if tally.unreached:
        return (
            "inconclusive",
            f'"{tally.unreached[0]}" applied to none of the {tally.examples:,} examples.',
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


def error_curves() -> ErrorCurves:
    """Leave-one-out on real data, beside its bound and beside cross-validation."""
    from sklearn.datasets import load_iris

    X, y = load_iris(return_X_y=True)
    problem = Problem(X[y > 0], y[y > 0], kernel=Kernel("rbf", gamma=_GAMMA))
    points = tuple(
        CurvePoint(trial.C, loo.errors, loo.support_vectors, folds.errors, trial.certain)
        for trial in choose_C(problem, _VALUES_OF_C).trials
        if (loo := trial.loo) and (folds := trial.cross_validation)
    )
    data = f"Fisher's irises, versicolor against virginica, with an RBF kernel of gamma {_GAMMA}"
    return ErrorCurves(data, data_hash(problem.X, problem.y), len(problem.y), FOLDS, points)
