"""The page of `svmcheck claims`: the theory, typeset and drawn, with the evidence for it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from markupsafe import Markup

from svmcheck.model import strict_json
from svmcheck.model.arrays import dense
from svmcheck.model.case import parse_case
from svmcheck.model.kernel import settings_of
from svmcheck.model.problem import Problem
from svmcheck.report.html.canvas import Picture, drawing
from svmcheck.report.html.page import render
from svmcheck.report.html.theory.generalisation import curves
from svmcheck.report.html.theory.mathml import exact, exact_float, typeset, unbroken
from svmcheck.report.html.theory.outline import (
    CHAPTERS,
    ELSEWHERE,
    counterexample_pictures,
    theorem_pictures,
)
from svmcheck.runtime.shell import pasted
from svmcheck.testing.claims.records import ClaimRecord, ClaimsResult, CounterexampleRecord, Failure
from svmcheck.testing.claims.runner import ILLUSTRATED
from svmcheck.theory.catalogue import CLAIMS

_CHAPTER = {name: chapter for chapter, titles in CHAPTERS.items() for name in titles}
_PITFALLS = [*CHAPTERS[ELSEWHERE["pitfall"]]]
_THEOREMS = [name for name in _CHAPTER if name not in _PITFALLS]
_NUMBER = {name: i for names in (_THEOREMS, _PITFALLS) for i, name in enumerate(names, start=1)}
"""A claim keeps its number on a page of only a few."""
_BY_ROW = {
    "alpha",
    "alpha with box C",
    "another alpha",
    "better alpha",
    "box-only alpha",
    "held-out f",
    "least held-out margin",
    "margins",
    "slack at the high end",
    "slack at the low end",
}
"""The numbers with an entry for each row. An interval would pass for one in two rows of data."""
_NAMES = {"margins": "y·f(x)", "row": "row removed"}


@dataclass(frozen=True)
class Exhibit:
    """A counterexample or a failing example, as a table of rows and a list of numbers.

    Attributes:
        kernel: With its parameters. None for the linear kernel.
        rows: Quantities with a value for each row of the data, by name.
        numbers: The other quantities, by name.
    """

    kernel: str | None
    rows: list[tuple[str, list[Markup]]]
    numbers: list[tuple[str, Markup]]
    pictures: list[Picture]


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
            (shown, _counterexample_exhibit(record.id, shown)) for shown in record.counterexamples
        ],
        failure=_failure_exhibit(record.failure) if record.failure else None,
        replay=_command(result, [record.id]),
    )


def _command(result: ClaimsResult, ids: list[str]) -> str:
    options = ["--profile", result.profile, "--seed", str(result.seed)]
    return pasted("svmcheck", "claims", *ids, *options)


def _counterexample_exhibit(claim: str, record: CounterexampleRecord) -> Exhibit:
    problem = _problem(record.case)
    pictures = counterexample_pictures(claim, record) or [_data_alone(problem, "The data")]
    return _exhibit(problem, record.numbers, pictures)


def _failure_exhibit(failure: Failure) -> Exhibit:
    """No solution is drawn, since the solver is what is in doubt."""
    problem = _problem(failure.case)
    return _exhibit(problem, {}, [_data_alone(problem, "The example")])


def _problem(case: Mapping[str, Any]) -> Problem:
    rows = len(y) if isinstance(y := case.get("y"), list) else 0
    return parse_case({**case, "solution": {"alpha": [0] * rows, "b": 0}})[0]


def _exhibit(problem: Problem, numbers: Mapping[str, Any], pictures: list[Picture]) -> Exhibit:
    features = dense(problem.X).T.tolist()
    rows = [
        *(
            (name, [*map(exact_float, x)])
            for name, x in zip(_features(problem), features, strict=True)
        ),
        ("y", [exact(f"{sign:+.0f}") for sign in problem.y]),
    ]
    others = [("C", exact(r"\infty") if problem.C == np.inf else exact_float(problem.C))]
    for key, value in numbers.items():
        name = _NAMES.get(key, key.replace("alpha", "α"))
        if key in _BY_ROW and isinstance(value, list):
            rows.append((name, [*map(exact, value)]))
        else:
            others.append((name, exact(value, "[]" if key.endswith("interval") else "()")))
    return Exhibit(_kernel(problem), rows, others, pictures)


def _features(problem: Problem) -> list[str]:
    d = problem.X.shape[1]
    return ["x"] if d == 1 else [f"feature {j + 1}" for j in range(d)]


def _kernel(problem: Problem) -> str | None:
    settings = settings_of(problem.kernel)
    parameters = [f"{key} {value:g}" for key, value in settings.items() if key != "name"]
    return None if settings["name"] == "linear" else ", ".join([settings["name"], *parameters])


def _data_alone(problem: Problem, title: str) -> Picture:
    X, names = dense(problem.X), [*_features(problem), "label y"]
    across, up = np.column_stack([X, problem.y]).T[:2]
    caption = "Rows of one class that coincide hide each other."
    if X.shape[1] > 2:
        caption = f"The first two of its {X.shape[1]} features. {caption}"
    with drawing(*names[:2], rows=len(X)) as canvas:
        canvas.classes(across, up, problem.y)
        if X.shape[1] == 1:
            canvas.axes.set(yticks=[-1, 1], ylim=(-2, 2))
        return canvas.picture(title, caption)
