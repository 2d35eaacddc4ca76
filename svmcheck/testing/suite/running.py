"""Run items against a solver: one by one for pytest, or all of them for `svmcheck test`."""

import shlex
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any

from joblib import cpu_count, delayed

from svmcheck.model.errors import InputError
from svmcheck.model.problem import Problem, form_of
from svmcheck.runtime import progress
from svmcheck.runtime.processes import under_way
from svmcheck.testing.suite.claims import OPTIMALITY
from svmcheck.testing.suite.defects import solver_record, suite_result, with_case_files
from svmcheck.testing.suite.failures import failure_of
from svmcheck.testing.suite.investigation import Investigation, investigate
from svmcheck.testing.suite.messages import Introduction, Named, Source
from svmcheck.testing.suite.plan import Item, Plan, plan_of
from svmcheck.testing.suite.records import (
    REPLAYED,
    Failure,
    ItemRecord,
    ItemStatus,
    Note,
    SuiteResult,
    covers,
    load_noted_case,
)
from svmcheck.testing.suite.sandbox import Sandbox
from svmcheck.testing.suite.solver import DEFAULT_TIMEOUT
from svmcheck.testing.suite.trials import SolverUnderTest, Trial

_ITEMS_PER_PROCESS = 6  # fewer would not repay starting one


class Runner:
    def __init__(self, sandbox: Sandbox, plan: Plan, solver: Introduction) -> None:
        self.plan, self.solver = plan, solver
        self.tested = SolverUnderTest(sandbox, plan.profile)

    def run(self, item: Item) -> ItemRecord:
        trials = []
        for problem, seed in self.plan.examples(item):
            trials.append(item.claim.run(self.tested, problem, seed))
            if trials[-1].kind in ("hang", "died"):  # each costs seconds
                break
        names = item.claim.id, item.family.name, item.kernel.label
        record = self._record(names, trials, None)
        failed = [trial for trial in trials if trial.status == "fail"]
        while failed and record.status != "fail":  # a known failure must not hide another
            found = investigate(self.tested, failed, fixed_kernel=item.kernel.fixed)
            latest = self._record(names, trials, found)
            record = record if record.known and latest.known else latest
            failed = [trial for trial in failed if trial.symptom != found.drawn.symptom]
        return record

    def replay(self, problem: Problem, seed: int) -> ItemRecord:
        """One fit of one problem, as it stands."""
        trial = self.tested.trial(problem, seed, causes=None)
        found = Investigation(trial, trial, trial) if trial.status == "fail" else None
        return self._record((OPTIMALITY.id, REPLAYED, problem.kernel.name), [trial], found)

    def _record(
        self, names: tuple[str, str, str], trials: list[Trial], found: Investigation | None
    ) -> ItemRecord:
        counts = Counter(trial.status for trial in trials)
        reasons = Counter(trial.remark for trial in trials if trial.status == "inconclusive")
        failure = failure_of(found, self.solver, self.plan.profile.tol) if found else None
        known = self._reason("-".join(names), failure) if failure else None
        status: ItemStatus = "pass" if counts["pass"] else "inconclusive"
        return ItemRecord(
            id="-".join(names),
            claim=names[0],
            family=names[1],
            kernel=names[2],
            status="known" if known else "fail" if failure else status,
            passed=counts["pass"],
            failed=counts["fail"],
            inconclusive=counts["inconclusive"],
            refused=sum(t.status == "pass" and t.answer.trouble is not None for t in trials),
            reasons=dict(reasons.most_common()),
            failure=failure,
            known=known,
        )

    def _reason(self, item: str, failure: Failure) -> str | None:
        listed = self.plan.known_failures
        return next((listed[key] for key in listed if covers(key, item, failure)), None)


def unfinished(item: Item) -> ItemRecord:
    """What is known of an item whose process ended before it did."""
    claim, family, kernel = item.claim.id, item.family.name, item.kernel.label
    return ItemRecord(
        id=item.id, claim=claim, family=family, kernel=kernel, status="crashed", reasons={}
    )


def run_named(
    target: str, stated: dict[str, Any], command: str, cases: Path, case: Path | None = None
) -> SuiteResult:
    """`stated` holds keyword arguments of `suite`, and overrides what the solver declares."""
    source = Named.parse(target)
    plan_of(**stated)  # a bad option is refused before the solver is loaded
    problem, note = (None, None) if case is None else _replayable(case)
    with Sandbox(source, stated.get("timeout", DEFAULT_TIMEOUT)) as sandbox:
        solver = sandbox.start()
        options = solver.declared | stated
        plan = plan_of(**options)
        setup = plan.setup(source.name, shlex.quote(target), command)
        if problem is not None:
            sandbox.timeout = plan.timeout
            seed = plan.seed if note is None or "seed" in stated else note.seed
            record = Runner(sandbox, plan, solver).replay(problem, seed)
            return suite_result([solver_record(replace(setup, planned_items=1), [record])])
    records = run_items(source, options, solver)
    return suite_result(with_case_files([solver_record(setup, records)], cases))


def _replayable(case: Path) -> tuple[Problem, Note | None]:
    problem, _, note = load_noted_case(case)
    if form_of(problem):
        raise InputError(
            f"{case} is not a C-classification problem, which is all that the suite tests. Save "
            "the solver's answer in it, and run svmcheck check."
        )
    return problem, note


def run_items(
    source: Source, options: dict[str, Any], solver: Introduction, jobs: int | None = None
) -> list[ItemRecord]:
    """Every item, in one process per core by default. The records do not depend on that."""
    jobs = jobs or max(1, min(cpu_count(), len(plan_of(**options).items) // _ITEMS_PER_PROCESS))
    own, *others = (slice(k, None, jobs) for k in range(jobs))
    calls = [delayed(_run_share)(source, options, solver, share) for share in others]
    # The shares are alike, so the one that runs here shows the progress of all.
    with under_way(calls, jobs) as shares:
        records = _run_share(source, options, solver, own)
        return records + [record for share in shares for record in share]


def _run_share(
    source: Source, options: dict[str, Any], solver: Introduction, share: slice
) -> list[ItemRecord]:
    plan = plan_of(**options)
    items, records = plan.items[share], []
    with Sandbox(source, plan.timeout) as sandbox, progress.task("Items", len(items)) as advance:
        for record in map(Runner(sandbox, plan, solver).run, items):
            records.append(record)
            advance()
    return records
