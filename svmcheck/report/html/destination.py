"""Where a report is written."""

import re
from pathlib import Path

from svmcheck.model.files import Output

_OPENING = re.compile(
    '<!doctype html>.*? · svmcheck</title>.*<header class="masthead"><b>svmcheck</b>'.encode(),
    re.DOTALL,
)
"""What templates/base.html has put in every report since the first release."""


def _is_report(_: Path, head: bytes) -> bool:
    return _OPENING.match(head) is not None


REPORT = Output("a report of svmcheck", _is_report, makes_folders=True)
require_writable, write_report = REPORT.require_writable, REPORT.write
