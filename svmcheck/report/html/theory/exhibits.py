"""A counterexample or a failing example, laid out as a table of rows and a list of numbers."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from markupsafe import Markup

from svmcheck.model.arrays import dense
from svmcheck.model.case import parse_case
from svmcheck.model.kernel import settings_of
from svmcheck.model.problem import Problem
from svmcheck.report.html.dataset import draw_data
from svmcheck.report.html.theory.mathml import exact, exact_float
from svmcheck.report.html.theory.pictures import counterexample_pictures
from svmcheck.report.html.theory.pictures.canvas import Picture
from svmcheck.testing.claims.records import CounterexampleRecord, Failure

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
"""The numbers that have one entry for each row. Length cannot tell: an interval has two."""

_NAMES = {"margins": "y·f(x)", "row": "row removed"}


@dataclass(frozen=True)
class Exhibit:
    """
    Attributes:
        kernel: With its parameters. None for the linear kernel.
        rows: Quantities with a value for each row of the data, by name.
        numbers: The other quantities, by name.
    """

    kernel: str | None
    rows: list[tuple[str, list[Markup]]]
    numbers: list[tuple[str, Markup]]
    pictures: list[Picture]


def of_counterexample(claim: str, record: CounterexampleRecord) -> Exhibit:
    problem = _problem(record.case)
    pictures = counterexample_pictures(claim, record) or [_data_alone(problem, "The data")]
    return _exhibit(problem, record.numbers, pictures)


def of_failure(failure: Failure) -> Exhibit:
    """No solution is drawn, since the solver is what is in doubt."""
    problem = _problem(failure.case)
    return _exhibit(problem, {}, [_data_alone(problem, "The example")])


def _problem(case: Mapping[str, Any]) -> Problem:
    rows = len(y) if isinstance(y := case.get("y"), list) else 0
    return parse_case({**case, "solution": {"alpha": [0] * rows, "b": 0}})[0]


def _exhibit(problem: Problem, numbers: Mapping[str, Any], pictures: list[Picture]) -> Exhibit:
    columns = dense(problem.X).T.tolist()
    rows = [
        *(
            (name, [*map(exact_float, x)])
            for name, x in zip(_features(problem), columns, strict=True)
        ),
        ("y", [exact(f"{label:+.0f}") for label in problem.y]),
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
    X = dense(problem.X)
    caption = "Rows that coincide hide each other."
    if X.shape[1] > 2:
        caption = f"The first two of its {X.shape[1]} features. {caption}"
    return Picture(title, caption, draw_data(X, problem.y, features=_features(problem)))
