"""Load a result that was saved as JSON, and show it again."""

from pkgutil import resolve_name
from typing import Any, NamedTuple

from svmcheck.model.errors import InputError
from svmcheck.model.files import FilePath
from svmcheck.model.strict_json import read_saved, require_known_version


class Kind(NamedTuple):
    """Names within svmcheck, each loaded on first use: some bring Hypothesis or Matplotlib."""

    record: str
    terminal: str
    page: str


KINDS = {
    "audit": Kind(
        "records.audit:AuditRecord", "report.terminal.audit:render", "report.html.audit:audit_page"
    ),
    "demo": Kind(
        "records.audit:Demo", "report.terminal.audit:render_demo", "report.html.audit:demo_page"
    ),
    "loo": Kind(
        "records.loo:ChoiceResult",
        "report.terminal.loo:render_choice",
        "report.html.loo:choice_page",
    ),
    "leave_one_out": Kind(
        "loo.count:LeaveOneOut",
        "report.terminal.loo:render_count",
        "report.html.loo:count_page",
    ),
    "claims": Kind(
        "testing.claims.records:ClaimsResult",
        "report.terminal.claims:render_claims",
        "report.html.theory:render_theory",
    ),
    "suite": Kind(
        "testing.suite.records:SuiteResult",
        "report.terminal.suite:render_suite",
        "report.html.suite:render_suite",
    ),
    "grades": Kind(
        "testing.grading.records:Grades",
        "report.terminal.grading:render_grades",
        "report.html.grading:overview_page",
    ),
}


def read_record(path: FilePath) -> Any:
    """The record that ``--json`` or ``to_json()`` wrote."""
    return read_saved(path, _record_in, "the output of --json alone")


def page_of(record: Any) -> str:
    """The HTML report of a record of any kind."""
    return str(_resolved(_kind_of(record).page)(record))


def terminal_view_of(record: Any, verbose: bool) -> Any:
    return _resolved(_kind_of(record).terminal)(record, verbose)


def verdict_of(record: Any) -> str:
    """That of the command which makes such a record. Some kinds save none."""
    if _kind_of(record) is KINDS["demo"]:
        return "pass"  # it shows a wrong model on purpose
    if _kind_of(record) is KINDS["grades"]:
        return "pass" if record.complete else "inconclusive"
    if _kind_of(record) is KINDS["leave_one_out"]:
        return "inconclusive" if record.undecided_rows else "pass"
    return str(record.verdict)


def _record_in(document: Any) -> Any:
    from svmcheck.records.from_json import record_from

    return record_from(document, _resolved(_kind_in(document).record))


def _kind_in(document: Any) -> Kind:
    keys = document if isinstance(document, dict) else {}
    require_known_version(keys.get("format_version", 1))
    if "X" in keys and "solution" in keys:
        raise InputError("This is a case file, not a result. Give it to svmcheck check.")
    if "format_version" not in keys:
        raise InputError("This is not a result saved by svmcheck: it has no format_version.")
    if isinstance(keys.get("kind"), str) and keys["kind"] in KINDS:
        return KINDS[keys["kind"]]
    stated = f"The kind {keys['kind']!r:.40} is unknown" if "kind" in keys else "There is no kind"
    raise InputError(f"{stated}. This svmcheck reads results of the kinds {', '.join(KINDS)}.")


def _kind_of(record: Any) -> Kind:
    names = {f"{cls.__module__}:{cls.__name__}" for cls in type(record).__mro__}
    return next(kind for kind in KINDS.values() if f"svmcheck.{kind.record}" in names)


def _resolved(name: str) -> Any:
    return resolve_name(f"svmcheck.{name}")
