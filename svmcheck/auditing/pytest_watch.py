"""``pytest --svm-audit``: one watch over the whole run, whose fits are put down to the tests."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import ExitStack, contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import pytest

from svmcheck.auditing.listener import Listener
from svmcheck.model.strict_json import dumps
from svmcheck.records.watch import SeenFit, account_of
from svmcheck.runtime.interception import bypassing
from svmcheck.tolerances import DEFAULT_TOL
from svmcheck.wording import escaped

_EXEMPTION = "If the test needs such a fit, mark it with @pytest.mark.no_svm_audit."


class _Shared(NamedTuple):
    """What a fixture has fitted for several tests. The summary counts it for the first."""

    value: Any
    fits: list[SeenFit]
    uncounted: list[SeenFit]


class Auditor:
    """It runs where the tests run. Their reports carry the fits to the main process."""

    def __init__(self) -> None:
        self.heard: list[SeenFit] = []
        self.counted: list[SeenFit] = []
        self.of_files: dict[Path, list[SeenFit]] = {}
        self.of_fixtures: dict[pytest.FixtureDef[Any], _Shared] = {}
        self.first_tests: dict[Path, pytest.Item | None] = {}
        self.listener, self.exits = Listener(DEFAULT_TOL, self.heard.append), ExitStack()
        self.exits.enter_context(self.listener.listening())

    def pytest_unconfigure(self) -> None:
        self.exits.close()

    @pytest.hookimpl(wrapper=True)
    def pytest_make_collect_report(
        self, collector: pytest.Collector
    ) -> Generator[None, object, object]:
        report = yield
        if fits := self._taken():
            self.of_files.setdefault(collector.path, []).extend(fits)
        return report

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        """Each worker imports every file, but only one runs its first test and counts its fits."""
        for path in self.of_files:
            tests = (i for i in session.items if i.path.is_relative_to(path) and not _is_exempt(i))
            self.first_tests[path] = next(tests, None)

    @pytest.hookimpl(wrapper=True)
    def pytest_fixture_setup(
        self, fixturedef: pytest.FixtureDef[Any]
    ) -> Generator[None, object, object]:
        if fixturedef.scope == "function":
            return (yield)
        earlier = self._taken()
        try:
            value = yield
            if fits := self._taken():
                self.of_fixtures[fixturedef] = _Shared(value, fits, fits[:])
            return value
        finally:
            self.heard[:0] = earlier

    def pytest_fixture_post_finalizer(self, fixturedef: pytest.FixtureDef[Any]) -> None:
        self.of_fixtures.pop(fixturedef, None)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Generator[None, object, object]:
        self.listener.find_classes()
        firsts = (path for path, first in self.first_tests.items() if first is item)
        self.counted = [fit for path in firsts for fit in self.of_files[path]]
        with bypassing() if _is_of_a_suite(item) else nullcontext():
            return (yield)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_call(self, item: pytest.Item) -> Generator[None]:
        __tracebackhide__ = True
        with bypassing() if _is_exempt(item) else self._judging(self._inherited(item)):
            yield

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_teardown(self, item: pytest.Item) -> Generator[None]:
        __tracebackhide__ = True
        self.counted += self._taken()  # of a test that was not judged
        with bypassing() if _is_exempt(item) else self._judging(()):
            yield

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        if call.when == "teardown" and self.counted and not _is_exempt(item):
            where = f", in {item.nodeid}"
            sent = [replace(fit, place=fit.place + where, result=None) for fit in self.counted]
            vars(report)["svmcheck_fits"] = dumps(sent)
        return report

    def _inherited(self, item: pytest.Item) -> list[SeenFit]:
        """The fits of its file's import, and of the fixtures that it shares with other tests."""
        files = (fits for path, fits in self.of_files.items() if item.path.is_relative_to(path))
        inherited, used = [fit for fits in files for fit in fits], getattr(item, "funcargs", {})
        for fixture, (value, fits, uncounted) in self.of_fixtures.items():
            if fixture.argname in used and used[fixture.argname] is value:
                inherited += fits
                self.counted += uncounted
                uncounted.clear()
        return inherited

    @contextmanager
    def _judging(self, inherited: Sequence[SeenFit]) -> Iterator[None]:
        """A test that fails anyway keeps its own message."""
        try:
            yield
        finally:
            self.counted += (own := self._taken())
        fits = [*inherited, *own]
        if any(fit.status in ("fail", "inconclusive") for fit in fits):
            pytest.fail(escaped(f"{account_of(fits)}\n\n{_EXEMPTION}", "\n"), pytrace=False)

    def _taken(self) -> list[SeenFit]:
        self.listener.collect()
        fits = self.heard[:]
        del self.heard[: len(fits)]
        return fits


def _is_of_a_suite(item: pytest.Item) -> bool:
    """A solver's suite judges its own fits."""
    return "svmcheck_item" in getattr(item, "fixturenames", ())


def _is_exempt(item: pytest.Item) -> bool:
    return _is_of_a_suite(item) or item.get_closest_marker("no_svm_audit") is not None
