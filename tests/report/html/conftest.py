"""Real Chromium. Without it these tests skip, unless SVMCHECK_REQUIRE_BROWSER=1."""

import itertools
import os
import shutil
from pathlib import Path

import pytest

from tests.report.html.browser import assert_sound

FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]


def unavailable(reason):
    if os.environ.get("SVMCHECK_REQUIRE_BROWSER") == "1":
        pytest.fail(f"SVMCHECK_REQUIRE_BROWSER is set, but {reason}", pytrace=False)
    pytest.skip(reason)


@pytest.fixture(scope="package")  # Playwright keeps an event loop running while it is open
def chromium():
    executable = shutil.which("chromium") or shutil.which("chromium-browser")
    if executable is None:
        unavailable("there is no chromium on PATH")
    try:
        from playwright.sync_api import sync_playwright
    except ImportError:
        unavailable('Playwright is missing: pip install -e ".[test]"')
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=executable, args=FLAGS)
        yield browser
        browser.close()


@pytest.fixture(scope="package")
def tab(chromium):
    """A phone's tab. A report has no script, so it must work without JavaScript."""
    return chromium.new_page(viewport={"width": 380, "height": 740}, java_script_enabled=False)


@pytest.fixture
def open_report(tab, tmp_path):
    """Takes a file's path or a page's text, asserts that it is sound, and returns its tab."""
    numbers = itertools.count()

    def opened(report):
        if not isinstance(report, Path):
            text, report = report, tmp_path / f"page-{next(numbers)}.html"
            report.write_text(text, encoding="utf-8")
        assert_sound(tab, report)
        return tab

    return opened
