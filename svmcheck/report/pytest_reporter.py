"""The suites of a pytest run, gathered in its main process: each defect is told once."""

import json
from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from pathlib import Path

import pytest

from svmcheck.auditing.from_json import record_from
from svmcheck.model.errors import InputError
from svmcheck.report.html.destination import require_writable, write_report
from svmcheck.testing.suite.defects import solver_record, suite_result, with_case_files
from svmcheck.testing.suite.records import ItemRecord, Setup, SolverRecord
from svmcheck.testing.suite.text import defect_text, printable, remarks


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
        self.setups: dict[str, Setup] = {}
        self.items: defaultdict[str, dict[str, ItemRecord]] = defaultdict(dict)
        self.first_reports: dict[tuple[str, str], pytest.TestReport] = {}
        self.lines: list[str] = []
        try:
            if self.page is not None:
                require_writable(self.page)
        except InputError as error:
            raise pytest.UsageError(printable(f"--svm-report: {error}")) from None

    def add(self, report: pytest.TestReport) -> None:
        setup, item = record_from(json.loads(vars(report)["svmcheck"]), tuple[Setup, ItemRecord])
        self.setups[setup.target], self.items[setup.target][item.id] = setup, item
        if report.failed and item.failure is not None:
            first = self.first_reports.setdefault((setup.target, item.failure.symptom), report)
            vars(report)["svmcheck_repeats"] = first is not report

    @pytest.hookimpl(tryfirst=True)
    def pytest_report_teststatus(
        self, report: pytest.TestReport
    ) -> pytest.TestShortLogReport | None:
        """The item still fails, but pytest prints only the category "failed" at length."""
        if vars(report).get("svmcheck_repeats"):
            return pytest.TestShortLogReport("same defect", "f", ("SAME DEFECT", {"red": True}))
        return None

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        solvers = [with_case_files(solver, self.cases) for solver in self._solvers()]
        for solver in solvers:
            self.lines += [f"{solver.setup.name}: {solver.verdict.upper()}. {solver.summary}"]
            self.lines += [f"  {remark}" for remark in remarks(solver)]
        texts: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
        for solver in solvers:
            for defect in solver.defects:
                if not defect.known:
                    texts[solver.setup.target, defect.failure.symptom].append(defect_text(defect))
        for key, report in self.first_reports.items():
            vars(report)["longrepr"] = _Told("\n\n\n".join(texts[key]))
        if self.page is not None:
            self._write(self.page, solvers, session)

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        terminalreporter.section("svmcheck")
        for line in self.lines:
            terminalreporter.line(printable(line))

    def _solvers(self) -> list[SolverRecord]:
        """In a fixed order, and by a longer name where two files use the same one."""
        uses = Counter(setup.name for setup in self.setups.values())
        return [
            solver_record(
                setup if uses[setup.name] == 1 else replace(setup, name=target),
                self.items[target].values(),
            )
            for target, setup in sorted(self.setups.items())
        ]

    def _write(self, page: str, solvers: list[SolverRecord], session: pytest.Session) -> None:
        from svmcheck.report.html.suite.page import render_suite

        if not solvers:
            self.lines.append("No report was written, since no item of a suite ran.")
            return
        try:
            write_report(page, render_suite(suite_result(solvers)))
            self.lines.append(f"Report: {page}")
        except InputError as error:
            self.lines.append(str(error))
            session.exitstatus = session.exitstatus or pytest.ExitCode.USAGE_ERROR
