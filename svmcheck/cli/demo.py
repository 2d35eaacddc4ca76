"""`svmcheck demo`."""

import sys
from pathlib import Path

from svmcheck.cli.common import AsJson, Html, finish, working
from svmcheck.model.errors import InputError

REPORT = Path("reports", "demo.html")


def demo(as_json: AsJson = False, html: Html = None) -> None:
    """Audit two real models on bundled data, and write reports/demo.html.

    One is wrong, as intended, so the exit code is 0.
    """
    from svmcheck.auditing.demo import run_demo
    from svmcheck.report.saved import page_of
    from svmcheck.report.terminal.audit import render_demo

    html = html or _default_report()
    with working("Training and auditing"):
        shown = run_demo()
    finish("pass", shown.to_json() if as_json else render_demo(shown), html, lambda: page_of(shown))


def _default_report() -> Path | None:
    """The demo is worth seeing even in a folder that cannot be written to."""
    from svmcheck.report.html.destination import require_writable

    try:
        return require_writable(REPORT)
    except InputError as error:
        print(f"There will be no report. {error}", file=sys.stderr)
        return None
