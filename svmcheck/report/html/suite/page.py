"""The report of a run of the suite, on one solver or several."""

from svmcheck.model.arrays import dense
from svmcheck.records.provenance import data_hash, joint_hash
from svmcheck.report.html.page import render
from svmcheck.report.html.suite.comparison import comparison_of
from svmcheck.report.html.suite.example import Example, setting_of
from svmcheck.report.html.suite.grid import grids_of, tally_of
from svmcheck.report.html.suite.outline import declared, headline, reasons_of, solvers_of
from svmcheck.report.html.suite.pictures import pictures_of
from svmcheck.testing.suite.records import SuiteResult

_HELPERS = {
    "comparison_of": comparison_of,
    "declared": declared,
    "pictures_of": pictures_of,
    "reasons_of": reasons_of,
    "setting_of": setting_of,
    "tally_of": tally_of,
}


def render_suite(result: SuiteResult) -> str:
    solvers = solvers_of(result)
    return render(
        "suite.html",
        result=result,
        headline=headline(result),
        solvers=solvers,
        grids=grids_of(result, solvers),
        data_hash=_hash([entry.example for solver in solvers for entry in solver.entries]),
        **_HELPERS,
    )


def _hash(examples: list[Example]) -> str | None:
    problems = [example.problem for example in examples]
    hashes = [data_hash(dense(p.X), p.y, p.sample_weight) for p in problems]
    return joint_hash(hashes) if hashes else None
