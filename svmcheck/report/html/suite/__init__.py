"""The report of a run of the suite: its verdict, its defects in order, and the grid of items."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count as counting
from typing import Any, NamedTuple

from svmcheck.model import strict_json
from svmcheck.model.arrays import dense
from svmcheck.model.multiclass import SCHEMES
from svmcheck.records.evidence import data_hash, joint_hash
from svmcheck.records.watch import SeenFit
from svmcheck.report.html.page import number, render
from svmcheck.report.html.suite.comparison import comparison_of
from svmcheck.report.html.suite.example import Example, example_of, setting_of
from svmcheck.report.html.suite.pictures import classes_of, pictures_of
from svmcheck.report.html.watch import watch_section
from svmcheck.testing.generation.formulations import C_SVC, formulation
from svmcheck.testing.suite.records import (
    Defect,
    Failure,
    ItemRecord,
    Setup,
    SolverRecord,
    SuiteResult,
)
from svmcheck.wording import count

_INTERCEPTS = {"free": "a free intercept", "none": "no intercept"}
_NAME_LENGTH = 100
_ABREAST = 6  # more solvers would not fit on a printed page
_LEADING = ("separable", "overlapping")  # most claims use these, so they line up in columns


@dataclass(frozen=True, eq=False)
class Entry:
    """A defect, numbered through the whole page.

    Attributes:
        others: The other shrunk examples, each once, with the items that led to it.
    """

    number: int
    defect: Defect
    example: Example
    file_name: str
    others: list[tuple[Failure, list[str]]]

    @property
    def anchor(self) -> str:
        return f"defect-{self.number}"

    @property
    def name(self) -> str:
        return f"Defect\N{NO-BREAK SPACE}{self.number}"


@dataclass(frozen=True, eq=False)
class Solver:
    record: SolverRecord
    anchor: str
    entries: list[Entry]

    @property
    def name(self) -> str:
        return self.record.setup.name

    @property
    def partial(self) -> bool:
        return _is_partial(self.record)

    @property
    def crashed(self) -> list[str]:
        return [item.id for item in self.record.items if item.status == "crashed"]


class Cell(NamedTuple):
    item: ItemRecord
    entry: Entry | None


class Grid(NamedTuple):
    kernel: str
    solvers: Sequence[Solver]
    claims: dict[str, dict[str, list[Cell | None]]]
    """By claim and family, a cell for each solver: None if that item was not run on it."""


class Tally(NamedTuple):
    """A cell in words: a badge of this shape and word, and then the other counts."""

    shape: str
    word: str
    rest: list[str]


def render_suite(result: SuiteResult, fits: Sequence[SeenFit] = ()) -> str:
    return render("suite.html", **suite_context(result, fits))


def suite_context(result: SuiteResult, fits: Sequence[SeenFit] = ()) -> dict[str, Any]:
    """What suite.html needs, and so any page that extends it."""
    solvers = _solvers_of(result)
    return dict(  # noqa: C408
        result=result,
        headline=_headline(result),
        watched=watch_section(fits) if fits else None,
        solvers=solvers,
        defects=sum(len(solver.entries) for solver in solvers),
        grids=_grids_of(result, solvers),
        data_hash=_hash([entry.example for solver in solvers for entry in solver.entries]),
        comparison_of=comparison_of,
        pictures_of=pictures_of,
        classes_of=classes_of,
        setting_of=setting_of,
        declared=_declared,
        reasons_of=_reasons_of,
        tally_of=_tally_of,
    )


def _hash(examples: list[Example]) -> str | None:
    problems = [example.problem for example in examples]
    hashes = [data_hash(dense(p.X), p.y, p.sample_weight) for p in problems]
    return joint_hash(hashes) if hashes else None


def _solvers_of(result: SuiteResult) -> list[Solver]:
    numbers = counting(1)
    return [
        Solver(record, f"solver-{place}", [_entry(record, d, numbers) for d in record.defects])
        for place, record in enumerate(result.solvers, 1)
    ]


def _headline(result: SuiteResult) -> str:
    if len(result.solvers) == 1:
        return _verdict(result.solvers[0])
    verdicts, total = Counter(solver.verdict for solver in result.solvers), len(result.solvers)
    if failed := verdicts["fail"]:
        return f"{failed} of {total} solvers {'fails' if failed == 1 else 'fail'}"
    if undecided := verdicts["inconclusive"]:
        return f"{undecided} of {total} solvers could be neither confirmed nor refuted"
    return _all_clear(f"{total} solvers", *result.solvers)


def _declared(setup: Setup) -> str:
    """What the author said that the solver covers."""
    form = formulation(setup.kind, setup.nu)
    parts = [
        form.title + (f", also {SCHEMES[setup.multiclass]}" if setup.multiclass else ""),
        f"the {', '.join(setup.kernels)} kernel{'s' * (len(setup.kernels) > 1)}",
        *["a squared loss"] * (setup.loss != "hinge"),
        _INTERCEPTS.get(setup.intercept, f"a {setup.intercept} intercept"),
        *["hard and soft margins" if setup.hard_margin else "soft margins only"] * (form is C_SVC),
        "sample weights" if setup.weights else "no sample weights",
    ]
    against = f" against the baseline {setup.baseline}," if setup.baseline else ""
    limits = f"a tolerance of {number(setup.tol, 6)} and {number(setup.timeout, 6)} s for each fit"
    return f"The {'; '.join(parts)}. Tested{against} with the {setup.profile} profile, {limits}."


def _reasons_of(record: SolverRecord) -> list[tuple[str, int]]:
    """Why examples were inconclusive, the commonest reason first."""
    return sorted(record.reasons().items(), key=lambda pair: (-pair[1], pair[0]))


def _verdict(record: SolverRecord) -> str:
    name = record.setup.name
    if found := sum(not defect.known for defect in record.defects):
        return f"{name} has {count(found, 'defect')}"
    if record.verdict == "fail":
        return f"The test of {name} did not run to the end"
    if record.verdict == "inconclusive":
        return f"{name} could be neither confirmed nor refuted"
    return _all_clear(name, record)


def _all_clear(subject: str, *records: SolverRecord) -> str:
    new = "new " * any(record.defects for record in records)
    partly = ", on part of the suite" * any(map(_is_partial, records))
    beyond = " beyond the baseline's" * any(record.setup.baseline for record in records)
    return f"No {new}defect was found in {subject}{beyond}{partly}"


def _is_partial(record: SolverRecord) -> bool:
    return len(record.items) < record.setup.planned_items


def _entry(record: SolverRecord, defect: Defect, numbers: Iterator[int]) -> Entry:
    stem = defect.failure.file_stem(record.setup.name)
    saved_as = (defect.case_file or "").rpartition("/")[2]
    return Entry(
        number=next(numbers),
        defect=defect,
        example=example_of(defect.failure, record.setup.tol),
        file_name=saved_as or f"{stem[-_NAME_LENGTH:]}.json",
        others=_others(record, defect),
    )


def _others(record: SolverRecord, defect: Defect) -> list[tuple[Failure, list[str]]]:
    failures: dict[str, Failure] = {}
    items: defaultdict[str, list[str]] = defaultdict(list)
    for item in record.items:
        if item.failure is not None and item.id in defect.items:
            failures.setdefault(_problem(item.failure), item.failure)
            items[_problem(item.failure)].append(item.id)
    failures.pop(_problem(defect.failure), None)
    return [(failure, items[problem]) for problem, failure in failures.items()]


def _problem(failure: Failure) -> str:
    return strict_json.dumps([failure.case[key] for key in ("X", "y", "problem")])


def _grids_of(result: SuiteResult, solvers: Sequence[Solver]) -> list[Grid]:
    kernels = sorted({item.kernel for solver in solvers for item in solver.record.items})
    return [
        _grid(result, kernel, group)
        for kernel in kernels
        for group in _groups([solver for solver in solvers if _cells(solver, kernel)])
    ]


def _tally_of(item: ItemRecord) -> Tally:
    counts = {"failed": item.failed, "passed": item.passed, "excused": item.excused}
    counts["undecided"] = item.inconclusive - item.excused
    words = [f"{n:,} {word}" for word, n in counts.items() if n] or ["no example"]
    if item.status == "crashed":
        return Tally("fail", "crashed", ["no result"])
    if item.status == "known":
        return Tally("known", "known", words)
    return Tally(item.status, words[0], words[1:])


def _groups(solvers: list[Solver]) -> list[list[Solver]]:
    size = math.ceil(len(solvers) / math.ceil(len(solvers) / _ABREAST))
    return [solvers[start : start + size] for start in range(0, len(solvers), size)]


def _grid(result: SuiteResult, kernel: str, solvers: list[Solver]) -> Grid:
    columns = [_cells(solver, kernel) for solver in solvers]
    families = sorted(result.families, key=lambda family: family not in _LEADING)
    claims: dict[str, dict[str, list[Cell | None]]] = {}
    for claim in result.claims:
        for family in families:
            if any(cells := [column.get((claim, family)) for column in columns]):
                claims.setdefault(claim, {})[family] = cells
    return Grid(kernel, solvers, claims)


def _cells(solver: Solver, kernel: str) -> dict[tuple[str, str], Cell]:
    entries = {item: entry for entry in solver.entries for item in entry.defect.items}
    return {
        (item.claim, item.family): Cell(item, entries.get(item.id))
        for item in solver.record.items
        if item.kernel == kernel
    }
