"""The suites and watched fits of a pytest run, gathered in its main process.

Each defect is told once.
"""

import json
import textwrap
from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from pathlib import Path

import pytest

from svmcheck.model.errors import InputError
from svmcheck.records.from_json import record_from
from svmcheck.records.watch import SeenFit, summary_of, verdict_on
from svmcheck.report.html.destination import require_writable, write_report
from svmcheck.testing.suite.defects import solver_record, suite_result, with_case_files
from svmcheck.testing.suite.records import ItemRecord, Setup, SolverRecord
from svmcheck.testing.suite.text import WIDTH, defect_text, printable, remarks

_Solver = tuple[str, str]  # its target and its name


@dataclass(frozen=True)
class _Told:
    """A failure's text. On CI, and with -vv, pytest would print a plain string twice."""

    message: str

    def __str__(self) -> str:
        return self.message

    @property
    def reprcrash(self) -> "_Told":
        """What pytest's short summary shows."""
        return _Told(self.message.partition("\n")[0])


class Reporter:
    def __init__(self, config: pytest.Config) -> None:
        self.page: str | None = config.getoption("svm_report")
        self.cases = Path(config.getoption("svm_cases"))
        self.setups: dict[_Solver, Setup] = {}
        self.items: defaultdict[_Solver, dict[str, ItemRecord]] = defaultdict(dict)
        self.last_reports: dict[_Solver, pytest.TestReport] = {}
        self.first_reports: dict[tuple[_Solver, str], pytest.TestReport] = {}
        self.fits: list[SeenFit] | None = [] if config.getoption("svm_audit") else None
        self.lines: list[str] = []
        try:
            if self.page is not None:
                require_writable(self.page)
        except InputError as error:
            raise pytest.UsageError(printable(f"--svm-report: {error}")) from None

    def add(self, report: pytest.TestReport) -> None:
        setup, item = record_from(json.loads(vars(report)["svmcheck"]), tuple[Setup, ItemRecord])
        key = setup.target, setup.name
        self.setups[key], self.items[key][item.id], self.last_reports[key] = setup, item, report
        if report.failed and item.failure is not None:
            first = self.first_reports.setdefault((key, item.failure.symptom), report)
            vars(report)["svmcheck_repeats"] = first is not report

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if self.fits is not None and (fits := vars(report).get("svmcheck_fits")):
            self.fits += record_from(json.loads(fits), list[SeenFit])

    def fail_inconclusive(self, session: pytest.Session) -> None:
        """No item knows what the others showed, so the suite as a whole counts as one more test."""
        for key, solver in self._solvers().items():
            if solver.verdict == "inconclusive":
                session.testscollected += 1
                _log_failure(session, self.last_reports[key], solver)

    @pytest.hookimpl(tryfirst=True)
    def pytest_report_teststatus(
        self, report: pytest.TestReport
    ) -> pytest.TestShortLogReport | None:
        """The item still fails, but pytest prints only the category "failed" at length."""
        if vars(report).get("svmcheck_repeats"):
            return pytest.TestShortLogReport("same defect", "f", ("SAME DEFECT", {"red": True}))
        return None

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        found = self._solvers()
        solvers = with_case_files(found.values(), self.cases)
        for solver in solvers:
            self.lines += [f"{solver.setup.name}: {solver.verdict.upper()}. {solver.summary}"]
            self.lines += [f"  {remark}" for remark in remarks(solver)]
        texts: defaultdict[tuple[_Solver, str], list[str]] = defaultdict(list)
        for key, solver in zip(found, solvers, strict=True):
            for defect in solver.defects:
                if not defect.known:
                    texts[key, defect.failure.symptom].append(defect_text(defect))
        for place, report in self.first_reports.items():
            vars(report)["longrepr"] = _Told("\n\n\n".join(texts[place]))
        if self.fits is not None:
            verdict = f"{verdict_on(self.fits).upper()}: " * bool(self.fits)
            self.lines.append(verdict + summary_of(self.fits, session.config.get_verbosity() > 0))
        if self.page is not None:
            self._write(self.page, solvers, session)

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        terminalreporter.section("svmcheck")
        for line in self.lines:
            terminalreporter.line(printable(line))

    def _solvers(self) -> dict[_Solver, SolverRecord]:
        """In a fixed order, and by a longer name where two files use the same one."""
        uses = Counter(name for _, name in self.setups)
        return {
            (target, name): solver_record(
                setup if uses[name] == 1 else replace(setup, name=target + _variant(name)),
                self.items[target, name].values(),
            )
            for (target, name), setup in sorted(self.setups.items())
        }

    def _write(self, page: str, solvers: list[SolverRecord], session: pytest.Session) -> None:
        from svmcheck.report.html.suite import render_suite
        from svmcheck.report.html.watch import watch_page

        if solvers:
            html = render_suite(suite_result(solvers), self.fits or ())
        elif self.fits is not None:
            html = watch_page(self.fits)
        else:
            self.lines.append("No report was written, since no test of a suite ran.")
            return
        try:
            write_report(page, html)
            self.lines.append(f"Report: {page}")
        except InputError as error:
            self.lines.append(str(error))
            session.exitstatus = session.exitstatus or pytest.ExitCode.USAGE_ERROR


def _variant(name: str) -> str:
    """The parameters in brackets, if there are any."""
    return "".join(name.partition("[")[1:])


def _log_failure(session: pytest.Session, item: pytest.TestReport, solver: SolverRecord) -> None:
    """Under the test's own name, which selects all its items."""
    file, line, title = item.location
    parameters, variant = "".join(title.partition("[")[1:]), _variant(solver.setup.name)
    nodeid = item.nodeid.removesuffix(parameters) + variant
    location = file, line, title.removesuffix(parameters) + variant
    paragraphs = [f"Inconclusive. {solver.summary}", *remarks(solver)]
    text = printable("\n\n".join(textwrap.fill(each, WIDTH) for each in paragraphs))
    hook = session.config.hook
    hook.pytest_runtest_logstart(nodeid=nodeid, location=location)
    for report in (
        pytest.TestReport(nodeid, location, {}, "passed", None, "setup"),
        pytest.TestReport(nodeid, location, {}, "failed", text, "call"),
        pytest.TestReport(nodeid, location, {}, "passed", None, "teardown"),
    ):
        hook.pytest_runtest_logreport(report=report)
    hook.pytest_runtest_logfinish(nodeid=nodeid, location=location)
