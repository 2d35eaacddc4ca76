"""Where a report is written."""

import tempfile
from pathlib import Path

from svmcheck.model.errors import InputError
from svmcheck.model.files import FilePath, as_path, write_text


def require_writable(path: FilePath) -> Path:
    """Refuse a path that cannot take a report, or holds something else. Nothing is left behind."""
    target = as_path(path)
    try:
        if target.exists():
            _require_replaceable(target)
        folder = next(parent for parent in target.absolute().parents if parent.exists())
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None
    return target


def write_report(path: FilePath, page: str) -> None:
    """Write atomically, and make the folders on the way."""
    target = require_writable(path)
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None
    write_text(target, page)


def _require_replaceable(target: Path) -> None:
    """A slip on the command line must not cost a model or a data file."""
    if not target.is_file():
        kind = "a directory" if target.is_dir() else "not a regular file"
        raise InputError(f"Cannot write {target}: it is {kind}. Name a file, as in report.html.")
    if target.suffix.lower() not in (".html", ".htm"):
        with target.open("rb") as file:
            if file.read(14).lower() not in (b"", b"<!doctype html"):
                raise InputError(
                    f"{target} exists and is not HTML, so the report will not replace it. "
                    "Name another file, as in report.html."
                )
