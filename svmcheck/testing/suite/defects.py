"""Gather the items of a run into defects and verdicts, whatever order they came in."""

import itertools
import os
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path

from svmcheck.diagnosis.votes import HIDDEN
from svmcheck.judge.residual import SEVERITY, Verdict
from svmcheck.model.case import write_case_text
from svmcheck.model.errors import InputError
from svmcheck.model.file_names import folded
from svmcheck.runtime.shell import pasted
from svmcheck.testing.suite.claims import CLAIMS, OPTIMALITY, Invariance, ManyClasses
from svmcheck.testing.suite.examples.families import FAMILIES
from svmcheck.testing.suite.examples.profiles import PROFILES
from svmcheck.testing.suite.grouping import defects_of
from svmcheck.testing.suite.records import (
    REPLAYED,
    Defect,
    ItemRecord,
    Setup,
    SolverRecord,
    SuiteResult,
    covers,
    is_saved_failure,
)
from svmcheck.tolerances import DEFAULT_TOL
from svmcheck.wording import count

_PACKAGES = ("svmcheck", "hypothesis", "numpy")
_MOST_EXCUSED = 3  # for each optimal fit
_CLAIMS = {claim.id: claim.statement for claim in CLAIMS}
_FAMILIES = {name: family.description for name, family in FAMILIES.items()} | {
    REPLAYED: "The problem in a case file."
}


_MULTICLASS = {claim.id for claim in CLAIMS if isinstance(claim, ManyClasses)}
_INVARIANCES = {claim.id for claim in CLAIMS if isinstance(claim, Invariance)}

CHECKS_FITS = {OPTIMALITY.id} | _INVARIANCES | _MULTICLASS
"""The other claims can hold for a solver that is nowhere optimal."""

_EXPOSE = (
    "Have fit return the multipliers and the intercept, as Solution(alpha=..., b=...); or w and b; "
    "or a decision_function. Labels alone cannot show an optimum."
)


def versions() -> dict[str, str]:
    return {package: version(package) for package in _PACKAGES}


def suite_result(solvers: Sequence[SolverRecord]) -> SuiteResult:
    items = [item for solver in solvers for item in solver.items]
    claims, families = {item.claim for item in items}, {item.family for item in items}
    return SuiteResult(
        verdict=max((solver.verdict for solver in solvers), key=SEVERITY.index),
        versions=versions(),
        claims={name: text for name, text in _CLAIMS.items() if name in claims},
        families={name: text for name, text in _FAMILIES.items() if name in families},
        solvers=tuple(solvers),
    )


def solver_record(setup: Setup, records: Iterable[ItemRecord]) -> SolverRecord:
    items = tuple(sorted(records, key=_place))
    defects = defects_of(items)
    verdict = _verdict(items)
    return SolverRecord(
        verdict=verdict,
        summary=_summary(setup, items, defects, verdict),
        setup=setup,
        defects=defects,
        stale=_stale(setup, items),
        items=items,
    )


def with_case_files(solvers: Iterable[SolverRecord], folder: Path) -> list[SolverRecord]:
    """Save each defect that is not a known one, and say how to replay it."""
    taken: set[str] = set()

    def saved(solver: SolverRecord) -> SolverRecord:
        defects = (d if d.known else _saved(d, solver.setup, folder, taken) for d in solver.defects)
        return replace(solver, defects=tuple(defects))

    return list(map(saved, solvers))


def _free_path(folder: Path, stem: str, taken: set[str]) -> Path:
    """Only a failure of an earlier run is replaced. Some file systems ignore case."""
    path, numbers = folder / f"{stem}.json", itertools.count(2)
    while folded(path.name) in taken or (os.path.lexists(path) and not is_saved_failure(path)):
        path = folder / f"{stem}-{next(numbers)}.json"
    taken.add(folded(path.name))
    return path


def _saved(defect: Defect, setup: Setup, folder: Path, taken: set[str]) -> Defect:
    try:
        path = _free_path(folder, defect.failure.file_stem(setup.name), taken)
        folder.mkdir(parents=True, exist_ok=True)
        write_case_text(path, defect.failure.file_content())
    except (OSError, InputError) as error:  # a read-only checkout must not hide the failure
        return replace(defect, replay=(f"# The case file could not be saved: {error}",))
    file = pasted(path.as_posix())
    return replace(defect, case_file=path.as_posix(), replay=replay_commands(setup, defect, file))


def replay_commands(setup: Setup, defect: Defect, file: str) -> tuple[str, ...]:
    """With the solver, and without it if the case file holds its answer. That has the kind too."""
    tol, own = f" --tol {setup.tol!r}", PROFILES[setup.profile].tol
    options = f" --profile {setup.profile}" * (own != DEFAULT_TOL) + tol * (setup.tol != own)
    refit = f"svmcheck test {setup.target} --case {file}{options}"
    check = f"svmcheck check {file}" + tol * (setup.tol != DEFAULT_TOL)
    return (refit,) if defect.failure.returned is None else (refit, check)


def _place(item: ItemRecord) -> tuple[str, int, int]:
    return item.kernel, list(_CLAIMS).index(item.claim), list(_FAMILIES).index(item.family)


def _verdict(items: tuple[ItemRecord, ...]) -> Verdict:
    if any(item.status in ("fail", "crashed") for item in items):
        return "fail"
    return "inconclusive" if doubt(items) else "pass"


def _summary(
    setup: Setup, items: tuple[ItemRecord, ...], defects: tuple[Defect, ...], verdict: Verdict
) -> str:
    statuses = Counter(item.status for item in items)
    unknown = sum(not defect.known for defect in defects)
    passed, undecided = sum(i.passed for i in items), sum(i.inconclusive for i in items)
    excused = sum(item.excused for item in items)
    facts = [
        f"{count(unknown, 'defect')} in {statuses['fail']} of {count(len(items), 'test')}."
        if unknown
        else f"No defect found in {count(len(items), 'test')}.",
        f"{count(passed, 'example')} passed, and {undecided - excused:,} could not be decided.",
    ]
    if setup.baseline is not None:
        facts.append(
            f"This is only a comparison with the baseline {setup.baseline}, which excused "
            f"{count(excused, 'failed example')}."
        )
    if statuses["known"]:
        facts.append(f"{count(statuses['known'], 'test')} had a known failure.")
    if statuses["crashed"]:
        facts.append(f"{count(statuses['crashed'], 'test')} did not run to the end.")
    if len(items) < setup.planned_items:
        facts.append(f"The whole suite has {setup.planned_items} tests.")
    if verdict == "inconclusive":
        facts.append(str(doubt(items)))
    return " ".join(facts)


def _stale(setup: Setup, items: tuple[ItemRecord, ...]) -> tuple[str, ...]:
    if len(items) < setup.planned_items:
        return ()
    return tuple(
        pattern
        for pattern in setup.known_failures
        if not any(item.failure and covers(pattern, item.id, item.failure) for item in items)
    )


def doubt(items: Sequence[ItemRecord]) -> str | None:
    """Why these items are no pass even if none failed, and what to do about it."""
    checks = [item for item in items if item.claim in CHECKS_FITS]
    if not checks:
        return "No fit was checked for optimality. Select an optimality or invariance test too."
    if not (checks := [item for item in checks if not item.known]):
        return "Every test of optimality had a known failure. Mend one, or skip the suite."
    if sum(item.excused for item in checks) > _MOST_EXCUSED * sum(map(_optimal, checks)):
        return (
            "Too many of its failures were excused for the comparison to say anything. Test the "
            "baseline itself, and give the solver as many iterations as the baseline has."
        )
    many = [item for item in checks if item.claim in _MULTICLASS]
    if many and sum(item.inconclusive - item.excused for item in many) >= sum(map(_optimal, many)):
        return (
            f"Most multiclass fits could not be decided. {HIDDEN.remedy} Or set multiclass=False."
        )
    if not any(map(_optimal, checks)):
        return f"No fit could be shown to be optimal. {_EXPOSE}"
    # A solver may show less under one kernel, or on all but the smallest problems.
    for kernel in sorted({item.kernel for item in checks}):
        own = [item for item in checks if item.kernel == kernel]
        if sum(item.inconclusive - item.excused for item in own) > sum(map(_optimal, own)):
            return f"Most fits under the {kernel} kernel could not be decided. {_EXPOSE}"
    return None


def _optimal(item: ItemRecord) -> int:
    """A replay asks only whether its one problem is now handled rightly."""
    return item.passed + item.excused if item.family == REPLAYED else item.passed - item.refused
