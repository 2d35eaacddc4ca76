"""``pytest --svm-audit``: one watch over the whole run, whose fits are put down to the tests."""

from collections.abc import Generator, Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path

import pytest

from svmcheck.auditing.listener import Listener
from svmcheck.model.strict_json import dumps
from svmcheck.records.watch import SeenFit, account_of
from svmcheck.runtime.interception import bypassing
from svmcheck.tolerances import DEFAULT_TOL
from svmcheck.wording import escaped

_EXEMPTION = "If that is meant, mark the test with @pytest.mark.no_svm_audit."


class Auditor:
    """It runs where the tests run. Their reports carry the fits to the main process."""

    def __init__(self) -> None:
        self.heard: list[SeenFit] = []
        self.judged: list[SeenFit] = []
        self.at_import: dict[Path, list[SeenFit]] = {}
        self.inherited: dict[pytest.Item, list[SeenFit]] = {}
        self.listener, self.exits = Listener(DEFAULT_TOL, self.heard.append), ExitStack()
        self.exits.enter_context(self.listener.listening())

    def pytest_unconfigure(self) -> None:
        self.exits.close()

    @pytest.hookimpl(wrapper=True)
    def pytest_make_collect_report(
        self, collector: pytest.Collector
    ) -> Generator[None, object, object]:
        report = yield
        self.at_import.setdefault(collector.path, []).extend(self._taken())
        return report

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        """What a file fits as it is imported goes to its first test, which one worker runs."""
        for path, fits in self.at_import.items():
            heirs = (i for i in session.items if i.path.is_relative_to(path) and not _is_exempt(i))
            if fits and (first := next(heirs, None)):
                self.inherited.setdefault(first, []).extend(fits)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Generator[None, object, object]:
        self.listener.find_classes()
        self.heard += self.inherited.pop(item, [])
        with bypassing() if _is_exempt(item) else nullcontext():
            return (yield)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_call(self, item: pytest.Item) -> Generator[None]:
        """The fits of its fixtures count too."""
        __tracebackhide__ = True
        with self._judging(item):
            yield

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_teardown(self, item: pytest.Item) -> Generator[None]:
        __tracebackhide__ = True
        self.judged += self._taken()  # of a setup that failed or skipped
        with self._judging(item):
            yield

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        if call.when == "teardown":
            fits, self.judged = self.judged, []
            if fits and not _is_exempt(item):
                sent = [replace(f, place=f"{f.place}, in {item.nodeid}", result=None) for f in fits]
                vars(report)["svmcheck_fits"] = dumps(sent)
        return report

    @contextmanager
    def _judging(self, item: pytest.Item) -> Iterator[None]:
        """A test that fails anyway keeps its own message."""
        try:
            yield
        finally:
            self.judged += (fits := self._taken())
        if not _is_exempt(item) and any(fit.status in ("fail", "inconclusive") for fit in fits):
            pytest.fail(escaped(f"{account_of(fits)}\n\n{_EXEMPTION}", "\n"), pytrace=False)

    def _taken(self) -> list[SeenFit]:
        self.listener.collect()
        fits = self.heard[:]
        del self.heard[: len(fits)]
        return fits


def _is_exempt(item: pytest.Item) -> bool:
    """A solver's suite judges its own fits."""
    in_suite = "svmcheck_item" in getattr(item, "fixturenames", ())
    return in_suite or item.get_closest_marker("no_svm_audit") is not None
