"""Run items against a solver: one by one for pytest, or all of them for `svmcheck test`."""

from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from joblib import cpu_count, delayed

from svmcheck.model.errors import InputError
from svmcheck.model.multiclass import Posed
from svmcheck.runtime import progress
from svmcheck.runtime.processes import under_way
from svmcheck.testing.suite.baseline import TALLY, Comparison, require_same_kind, unusable
from svmcheck.testing.suite.claims import OPTIMALITY
from svmcheck.testing.suite.defects import solver_record, suite_result, with_case_files
from svmcheck.testing.suite.inquiry.failures import failure_of
from svmcheck.testing.suite.inquiry.investigation import (
    Investigation,
    as_it_stands,
    by_symptom,
    investigations,
)
from svmcheck.testing.suite.inquiry.multiclass_investigation import investigate_whole
from svmcheck.testing.suite.multiclass import trial_of
from svmcheck.testing.suite.plan import Item, Plan, plan_of
from svmcheck.testing.suite.process.messages import Commanded, Introduction, Named, Source
from svmcheck.testing.suite.process.sandbox import Sandbox
from svmcheck.testing.suite.process.solver import DEFAULT_TIMEOUT
from svmcheck.testing.suite.records import (
    REPLAYED,
    Failure,
    ItemRecord,
    ItemStatus,
    Setup,
    SuiteResult,
    covers,
    load_posed,
)
from svmcheck.testing.suite.trials import SolverUnderTest, Trial

_ITEMS_PER_PROCESS = 6  # fewer would not repay starting one
_RESTARTS = ("died", "garbled")
_COSTLY_INVESTIGATIONS = 2  # of one such symptom: each starts the solver some dozens of times


class Runner:
    def __init__(
        self, sandbox: Sandbox, plan: Plan, solver: Introduction, baseline: Sandbox | None = None
    ) -> None:
        self.plan, self.solver = plan, solver
        self.sandboxes = [sandbox] if baseline is None else [sandbox, baseline]
        self.tested = SolverUnderTest(sandbox, plan.profile)
        self._restarted = Counter[object]()
        self.comparison = None if baseline is None else Comparison(self.tested, baseline, plan)

    def close(self) -> None:
        for sandbox in self.sandboxes:
            sandbox.close()

    def run(self, item: Item) -> ItemRecord:
        return self.record(item, self.trials(item))

    def trials(self, item: Item) -> list[Trial]:
        trials = []
        for problem, seed in self.plan.examples(item):
            trials.append(self._weighed(item.claim.run(self.tested, problem, seed)))
            if trials[-1].kind in ("hang", *_RESTARTS):  # each costs seconds
                break
        return trials

    def record(self, item: Item, trials: list[Trial]) -> ItemRecord:
        names = item.claim.id, item.family.name, item.kernel.label
        record = self._record(names, trials, None)
        failed = [trial for trial in trials if trial.status == "fail"]
        for found in self._investigations(failed, fixed_kernel=item.kernel.fixed):
            latest = self._record(names, trials, found)
            record = record if record.known and latest.known else latest
            if not record.known:  # a known failure must not hide another
                break
        return record

    def _investigations(
        self, failed: list[Trial], *, fixed_kernel: bool
    ) -> Iterator[Investigation]:
        counts = None if self.comparison is None else self.comparison.counts
        binary = [trial for trial in failed if trial.whole is None]
        self._restarted.update(trial.symptom for trial in binary if trial.kind in _RESTARTS)
        seen = [t for t in binary if self._restarted[t.symptom] > _COSTLY_INVESTIGATIONS]
        binary = [trial for trial in binary if trial not in seen]
        yield from investigations(self.tested, binary, fixed_kernel=fixed_kernel, counts=counts)
        yield from (Investigation(trial, trial, trial) for trial in seen)
        for alike in by_symptom([trial for trial in failed if trial.whole is not None]):
            yield investigate_whole(self.tested, alike, fixed_kernel=fixed_kernel)

    def replay(self, problem: Posed, seed: int) -> ItemRecord:
        """One fit of one problem, as it stands."""
        if self.comparison is not None:
            self.comparison.runs = TALLY  # as when it was saved, or it might be excused now
        trial = self._weighed(trial_of(self.tested, problem, seed, causes=None))
        found = as_it_stands(self.tested, trial) if trial.status == "fail" else None
        return self._record((OPTIMALITY.id, REPLAYED, problem.kernel.name), [trial], found)

    def _weighed(self, trial: Trial) -> Trial:
        return trial if self.comparison is None else self.comparison.weighed(trial)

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
            excused=sum(trial.excused for trial in trials),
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


@dataclass(frozen=True)
class Job:
    """All that a process needs to run items. `options` are those of `plan_of`."""

    source: Source
    options: dict[str, Any]
    solver: Introduction
    baseline: Named | None = None

    @contextmanager
    def runner(self) -> Iterator[Runner]:
        plan = plan_of(**self.options)
        sandbox = Sandbox(self.source, plan.timeout)
        baseline = None if self.baseline is None else Sandbox(self.baseline, plan.timeout)
        with closing(Runner(sandbox, plan, self.solver, baseline)) as runner:
            yield runner


def run_named(
    source: Named | Commanded,
    stated: dict[str, Any],
    command: str,
    cases: Path,
    case: Path | None = None,
) -> SuiteResult:
    """`stated` holds keyword arguments of `suite`, and overrides what the solver declares."""
    stated, baseline = options_and_baseline(stated)
    problem, note = (None, None) if case is None else load_posed(case)
    target = source.target + ("" if baseline is None else f" --baseline {baseline.target}")
    with Sandbox(source, stated.get("timeout", DEFAULT_TIMEOUT)) as sandbox:
        solver = sandbox.start()
        options = solver.declared | stated
        brought = options.pop("baseline", None)
        if problem is not None and baseline is not None:  # which has to suit the case
            options = {"kind": problem.kind, "nu": problem.nu is not None} | options
        plan = plan_of(**options)
        name = brought if baseline is None else f"{baseline.place}:{baseline.name}"
        setup = replace(plan.setup(source.name, target, command), baseline=name)
        if baseline is not None:
            require_usable(baseline, plan)
        elif brought is not None and isinstance(source, Named):
            baseline = replace(source, name=f"{source.name}.baseline")
        if problem is not None:
            sandbox.timeout = plan.timeout
            seed = plan.seed if note is None or "seed" in stated else note.seed
            other = None if baseline is None else Sandbox(baseline, plan.timeout)
            with closing(Runner(sandbox, plan, solver, other)) as runner:
                record = runner.replay(problem, seed)
            return suite_result([solver_record(_of_case(setup, problem), [record])])
    records = run_items(Job(source, options, solver, baseline))
    return suite_result(with_case_files([solver_record(setup, records)], cases))


def options_and_baseline(stated: dict[str, Any]) -> tuple[dict[str, Any], Named | None]:
    """The options of `plan_of`, and the baseline. A bad one is refused before a solver loads."""
    options = dict(stated)
    try:
        baseline = Named.parse(options.pop("baseline")) if "baseline" in options else None
    except InputError as error:
        raise unusable(error) from None
    plan_of(**options)
    return options, baseline


def require_usable(baseline: Named, plan: Plan) -> None:
    """Now, since otherwise it is not loaded until the solver misses."""
    try:
        with Sandbox(baseline, plan.timeout) as sandbox:
            require_same_kind(sandbox.start().declared, plan)
    except InputError as error:
        raise unusable(error) from None


def _of_case(setup: Setup, problem: Posed) -> Setup:
    return replace(setup, planned_items=1, kind=problem.kind, nu=problem.nu is not None)


def run_items(job: Job) -> list[ItemRecord]:
    """Every item, in one process per core. The verdict does not depend on that."""
    jobs = max(1, min(cpu_count(), len(plan_of(**job.options).items) // _ITEMS_PER_PROCESS))
    own, *others = (slice(k, None, jobs) for k in range(jobs))
    # The shares are alike, so the one that runs here shows the progress of all.
    with under_way([delayed(_run_share)(job, share) for share in others], jobs) as shares:
        records = _run_share(job, own)
        return records + [record for share in shares for record in share]


def _run_share(job: Job, share: slice) -> list[ItemRecord]:
    records = []
    with job.runner() as runner:
        items = runner.plan.items[share]
        with progress.task("Items", len(items)) as advance:
            for item in items:
                records.append(runner.run(item))
                advance()
    return records
