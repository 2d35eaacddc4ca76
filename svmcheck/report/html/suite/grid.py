"""The items of a run, by kernel, claim and family, with one cell for each solver."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from svmcheck.report.html.suite.outline import Entry, Solver
from svmcheck.testing.suite.records import ItemRecord, SuiteResult

_ABREAST = 6  # more solvers would not fit on a printed page
_LEADING = ("separable", "overlapping")  # most claims use these, so they line up in columns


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


def grids_of(result: SuiteResult, solvers: Sequence[Solver]) -> list[Grid]:
    kernels = sorted({item.kernel for solver in solvers for item in solver.record.items})
    return [
        _grid(result, kernel, group)
        for kernel in kernels
        for group in _groups([solver for solver in solvers if _cells(solver, kernel)])
    ]


def tally_of(item: ItemRecord) -> Tally:
    counts = {"failed": item.failed, "passed": item.passed, "undecided": item.inconclusive}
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
