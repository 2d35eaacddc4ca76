"""The suite without pytest, for a solver that is named on the command line."""

import shlex
from dataclasses import replace
from pathlib import Path
from typing import Any

from joblib import cpu_count, delayed

from svmcheck.model.errors import InputError
from svmcheck.model.problem import Problem, form_of
from svmcheck.runtime import progress
from svmcheck.runtime.processes import under_way
from svmcheck.testing.suite.defects import solver_record, suite_result, with_case_files
from svmcheck.testing.suite.failure_note import Note, load_noted_case
from svmcheck.testing.suite.fitting import DEFAULT_TIMEOUT
from svmcheck.testing.suite.plan import plan_of
from svmcheck.testing.suite.records import ItemRecord, SuiteResult
from svmcheck.testing.suite.running import Runner
from svmcheck.testing.suite.sandbox import Sandbox
from svmcheck.testing.suite.solver_sources import Introduction, Named, Source

_ITEMS_PER_PROCESS = 6  # fewer would not repay starting one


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
