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
def tabs(chromium):
    """A phone's tab without JavaScript, and one with."""
    phone = {"width": 380, "height": 740}
    return [chromium.new_page(viewport=phone, java_script_enabled=on) for on in (False, True)]


@pytest.fixture
def open_report(tabs, tmp_path):
    """Takes a file's path or a page's text, asserts that it is sound, and returns its tab."""
    numbers = itertools.count()

    def opened(report):
        if not isinstance(report, Path):
            text, report = report, tmp_path / f"page-{next(numbers)}.html"
            report.write_text(text, encoding="utf-8")
        for tab in tabs:
            assert_sound(tab, report)
        return tabs[-1]

    return opened
