"""Run items against a solver. pytest and `svmcheck test` both come through here."""

from collections import Counter
from fnmatch import fnmatchcase

from svmcheck.model.problem import Problem
from svmcheck.testing.suite.claims import OPTIMALITY
from svmcheck.testing.suite.failures import failure_of
from svmcheck.testing.suite.investigation import Investigation, investigate
from svmcheck.testing.suite.plan import Item, Plan
from svmcheck.testing.suite.records import Failure, ItemRecord, ItemStatus
from svmcheck.testing.suite.sandbox import Sandbox
from svmcheck.testing.suite.solver_sources import Introduction
from svmcheck.testing.suite.trials import Bench, Trial

REPLAYED = "case"
"""Stands for the family of a problem that was read from a case file."""


class Runner:
    def __init__(self, sandbox: Sandbox, plan: Plan, solver: Introduction) -> None:
        self.plan, self.solver = plan, solver
        self.bench = Bench(sandbox, plan.profile)

    def run(self, item: Item) -> ItemRecord:
        trials = []
        for problem, seed in self.plan.examples(item):
            trials.append(item.claim.run(self.bench, problem, seed))
            if trials[-1].kind in ("hang", "died"):  # each costs seconds
                break
        names = item.claim.id, item.family.name, item.kernel.label
        record = self._record(names, trials, None)
        failed = [trial for trial in trials if trial.status == "fail"]
        while failed and record.status != "fail":  # a known failure must not hide another
            found = investigate(self.bench, failed, fixed_kernel=item.kernel.fixed)
            latest = self._record(names, trials, found)
            record = record if record.known and latest.known else latest
            failed = [trial for trial in failed if trial.symptom != found.drawn.symptom]
        return record

    def replay(self, problem: Problem, seed: int) -> ItemRecord:
        """One fit of one problem, as it stands."""
        trial = self.bench.trial(problem, seed, causes=None)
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


def covers(pattern: str, item: str, failure: Failure) -> bool:
    """Whether an entry of the known failures names this item, or this defect."""
    return any(fnmatchcase(name, pattern) for name in (item, failure.defect, failure.cause or ""))


def unfinished(item: Item) -> ItemRecord:
    """What is known of an item whose process ended before it did."""
    claim, family, kernel = item.claim.id, item.family.name, item.kernel.label
    return ItemRecord(
        id=item.id, claim=claim, family=family, kernel=kernel, status="crashed", reasons={}
    )
