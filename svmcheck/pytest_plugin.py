"""The pytest plugin. It loads in every project, so it imports nothing until it is asked to."""

import io
import sys
from collections.abc import Generator
from functools import partial

import pytest

_STRAYS = "svmcheck.testing.suite.strays"  # loaded only where `suite` is in use


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("svmcheck", "testing SVM solvers and models")
    group.addoption(
        "--svm-audit",
        action="store_true",
        help="Audit every scikit-learn SVM that a test fits, and fail the test unless all pass.",
    )
    group.addoption(
        "--svm-seed", type=int, metavar="N", help="Draw the suites' examples with this seed."
    )
    group.addoption(
        "--svm-report",
        metavar="FILE",
        help="Write a report of the suites and the audited fits, as one HTML file.",
    )
    group.addoption(
        "--svm-cases",
        metavar="DIR",
        default="svmcheck-failures",
        help="Where failing examples are saved (default: %(default)s).",
    )


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "no_svm_audit: --svm-audit leaves this test's fits alone")
    if config.getoption("svm_report") is not None or config.getoption("svm_audit"):
        _register_reporter(config)


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(
    collector: pytest.Collector,
) -> Generator[None, pytest.CollectReport, pytest.CollectReport]:
    """A test file is in error if it builds a suite that pytest does not collect."""
    report = yield
    strays = sys.modules.get(_STRAYS)
    is_test_file = type(collector) is pytest.Module  # a subclass collects any module's doctests
    if strays and is_test_file and report.passed and (complaint := strays.in_file(collector)):
        return pytest.CollectReport(collector.nodeid, "failed", complaint, [])
    return report


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call() -> Generator[None, None, None]:
    """A test fails if it builds a suite, which pytest can no longer collect."""
    __tracebackhide__ = True
    if strays := sys.modules.get(_STRAYS):
        strays.in_functions()  # those so far are not this test's
    yield
    if (strays := sys.modules.get(_STRAYS)) and (complaint := strays.in_functions()):
        __tracebackhide__ = False  # or pytest adds that every frame is hidden
        pytest.fail(complaint, pytrace=False)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(
    item: pytest.Item, call: pytest.CallInfo[None]
) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    """xdist carries a report's attributes to the main process.

    The report of the setup goes ahead of the item, so a worker that crashes leaves a trace.
    """
    report = yield
    in_suite = isinstance(item, pytest.Function) and "svmcheck_item" in item.fixturenames
    if in_suite and (call.when == "call" or (call.when == "setup" and report.passed)):
        from svmcheck.testing.suite.collection import progress

        vars(report)["svmcheck"] = progress(item)
    return report


def pytest_sessionstart(session: pytest.Session) -> None:
    plugins = session.config.pluginmanager
    plugins.register(_Lookout(session.config))
    if session.config.getoption("svm_audit") and not plugins.has_plugin("dsession"):
        from svmcheck.auditing.pytest_watch import Auditor

        plugins.register(Auditor())


def pytest_sessionfinish(session: pytest.Session) -> None:
    """For one α that the console lacks, pytest would escape a whole failure, line ends and all."""
    spelling = sys.modules.get("svmcheck.spelling")  # loaded only where svmcheck is in use
    if spelling and isinstance(stream := sys.stdout, io.TextIOWrapper):
        session.config.add_cleanup(partial(stream.reconfigure, errors=stream.errors))
        stream.reconfigure(errors=spelling.SPELT_OUT)


class _Lookout:
    """Brings in the reporter at the first report of a suite, and tells it of the last test."""

    def __init__(self, config: pytest.Config) -> None:
        self.config = config

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if "svmcheck" in vars(report):
            _register_reporter(self.config)
            if reporter := self.config.pluginmanager.get_plugin("svmcheck-reporter"):
                reporter.add(report)

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_runtestloop(self, session: pytest.Session) -> Generator[None, object, object]:
        done = yield
        if reporter := self.config.pluginmanager.get_plugin("svmcheck-reporter"):
            reporter.fail_inconclusive(session)
        return done


def _register_reporter(config: pytest.Config) -> None:
    is_worker = hasattr(config, "workerinput")
    if not is_worker and not config.pluginmanager.has_plugin("svmcheck-reporter"):
        from svmcheck.report.pytest_reporter import Reporter

        config.pluginmanager.register(Reporter(config), "svmcheck-reporter")
