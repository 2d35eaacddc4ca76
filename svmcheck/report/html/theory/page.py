"""From the record of a run to the page."""

import shlex
from dataclasses import dataclass

from svmcheck.model import strict_json
from svmcheck.report.html.page import render
from svmcheck.report.html.theory import exhibits
from svmcheck.report.html.theory.exhibits import Exhibit
from svmcheck.report.html.theory.mathml import typeset, unbroken
from svmcheck.report.html.theory.outline import CHAPTERS, ELSEWHERE
from svmcheck.report.html.theory.pictures import theorem_pictures
from svmcheck.report.html.theory.pictures.canvas import Picture
from svmcheck.report.html.theory.pictures.generalisation import curves
from svmcheck.testing.claims.curves import ILLUSTRATED
from svmcheck.testing.claims.records import ClaimRecord, ClaimsResult, CounterexampleRecord
from svmcheck.theory.catalogue import CLAIMS

_CHAPTER = {name: chapter for chapter, titles in CHAPTERS.items() for name in titles}
_PITFALLS = [*CHAPTERS[ELSEWHERE["pitfall"]]]
_THEOREMS = [name for name in _CHAPTER if name not in _PITFALLS]
_NUMBER = {name: i for names in (_THEOREMS, _PITFALLS) for i, name in enumerate(names, start=1)}
"""A claim keeps its number on a page of only a few."""


@dataclass(frozen=True)
class Entry:
    """A claim with all that the page shows of it."""

    record: ClaimRecord
    number: int | None
    title: str
    pictures: list[Picture]
    counterexamples: list[tuple[CounterexampleRecord, Exhibit]]
    failure: Exhibit | None
    replay: str


def render_theory(result: ClaimsResult) -> str:
    chapters = _chapters(result)
    ids = [record.id for record in result.claims]
    return render(
        "theory.html",
        result=result,
        chapters=chapters,
        entries=[entry for entries in chapters.values() for entry in entries],
        command=_command(result, [] if ids == list(CLAIMS) else ids),
        typeset=typeset,
        unbroken=unbroken,
        as_json=strict_json.dumps,
    )


def _chapters(result: ClaimsResult) -> dict[str, list[Entry]]:
    chapters: dict[str, list[Entry]] = {name: [] for name in (*CHAPTERS, *ELSEWHERE.values())}
    for record in sorted(result.claims, key=lambda record: _NUMBER.get(record.id, len(_CHAPTER))):
        chapters[_CHAPTER.get(record.id, ELSEWHERE[record.kind])].append(_entry(record, result))
    return {name: entries for name, entries in chapters.items() if entries}


def _entry(record: ClaimRecord, result: ClaimsResult) -> Entry:
    pictures = theorem_pictures(record.id)
    if record.id == ILLUSTRATED and result.error_curves and result.error_curves.points:
        pictures.append(curves(result.error_curves))
    return Entry(
        record=record,
        number=_NUMBER.get(record.id),
        title=CHAPTERS[_CHAPTER[record.id]][record.id] if record.id in _CHAPTER else record.id,
        pictures=pictures,
        counterexamples=[
            (shown, exhibits.of_counterexample(record.id, shown))
            for shown in record.counterexamples
        ],
        failure=exhibits.of_failure(record.failure) if record.failure else None,
        replay=_command(result, [record.id]),
    )


def _command(result: ClaimsResult, ids: list[str]) -> str:
    options = ["--profile", result.profile, "--seed", str(result.seed)]
    return shlex.join(["svmcheck", "claims", *ids, *options])
