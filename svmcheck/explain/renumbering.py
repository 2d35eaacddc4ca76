"""Restate a result in the rows of the user's X, where its problem had others."""

import re
from dataclasses import replace
from typing import TypeVar

import numpy as np

from svmcheck.auditing.result import Finding, Result, SupportVectors
from svmcheck.model.arrays import Rows, read_only

AnyResult = TypeVar("AnyResult", bound=Result)

_NAMED_ROW = re.compile(r"""(?<!\w)(['"]).*?\1(?!\w)|(?<=\b[Rr]ow )(?P<row>\d+)\b""")
"""A sentence names a row as "Row 12" or "row 12", and never within quotes, which hold labels."""


def in_rows(result: AnyResult, rows: Rows, n: int) -> AnyResult:
    """Row i of the result is row rows[i] of an X with n rows. The judgement is left as it is."""
    slack = result.slack
    return replace(
        result,
        summary=_text(result.summary, rows),
        diagnosis=result.diagnosis and _text(result.diagnosis, rows),
        remedy=result.remedy and _text(result.remedy, rows),
        notes=tuple(_text(note, rows) for note in result.notes),
        findings=tuple(_finding(finding, rows) for finding in result.findings),
        support_vectors=_support_vectors(result.support_vectors, rows),
        slack=None if slack is None else read_only(np.bincount(rows, slack, n)),
    )


def _text(text: str, rows: Rows) -> str:
    def renumbered(named: re.Match[str]) -> str:
        k = int(named["row"] or len(rows))
        return str(rows[k]) if k < len(rows) else named[0]

    return _NAMED_ROW.sub(renumbered, text)


def _finding(finding: Finding, rows: Rows) -> Finding:
    worst_rows = tuple(dict.fromkeys(int(rows[row]) for row in finding.worst_rows))
    return replace(finding, worst_rows=worst_rows, sentence=_text(finding.sentence, rows))


def _support_vectors(vectors: SupportVectors | None, rows: Rows) -> SupportVectors | None:
    if vectors is None:
        return None
    return SupportVectors(*(read_only(np.unique(rows[v])) for v in (vectors.free, vectors.bounded)))
