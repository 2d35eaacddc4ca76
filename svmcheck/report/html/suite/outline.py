"""The solvers and their defects in the order of the page, and the verdict in words."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count as counting

from svmcheck.model import strict_json
from svmcheck.report.html.suite.example import Example, example_of
from svmcheck.report.html.text import number
from svmcheck.testing.suite.records import Defect, Failure, Setup, SolverRecord, SuiteResult
from svmcheck.wording import count

_INTERCEPTS = {"free": "a free intercept", "none": "no intercept"}
_NAME_LENGTH = 100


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


def solvers_of(result: SuiteResult) -> list[Solver]:
    numbers = counting(1)
    return [
        Solver(record, f"solver-{place}", [_entry(record, d, numbers) for d in record.defects])
        for place, record in enumerate(result.solvers, 1)
    ]


def headline(result: SuiteResult) -> str:
    if len(result.solvers) == 1:
        return _verdict(result.solvers[0])
    verdicts, total = Counter(solver.verdict for solver in result.solvers), len(result.solvers)
    if failed := verdicts["fail"]:
        return f"{failed} of {total} solvers {'fails' if failed == 1 else 'fail'}"
    if undecided := verdicts["inconclusive"]:
        return f"{undecided} of {total} solvers could be neither confirmed nor refuted"
    return _all_clear(f"{total} solvers", *result.solvers)


def declared(setup: Setup) -> str:
    """What the author said that the solver covers."""
    parts = [
        f"{', '.join(setup.kernels)} kernel{'s' * (len(setup.kernels) > 1)}",
        f"the {setup.loss.replace('_', ' ')} loss",
        _INTERCEPTS.get(setup.intercept, f"a {setup.intercept} intercept"),
        "hard and soft margins" if setup.hard_margin else "soft margins only",
        "sample weights" if setup.weights else "no sample weights",
    ]
    limits = f"a tolerance of {number(setup.tol, 6)} and {number(setup.timeout, 6)} s for a fit"
    return f"The {'; '.join(parts)}. Tested under the {setup.profile} profile, with {limits}."


def reasons_of(record: SolverRecord) -> list[tuple[str, int]]:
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
    return f"No {new}defect was found in {subject}{partly}"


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
