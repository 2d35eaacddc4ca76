"""Failures as plain text, for pytest and the terminal."""

import textwrap
from collections.abc import Iterator, Sequence
from typing import Any

from svmcheck.model.arrays import dense
from svmcheck.model.case import parse_case
from svmcheck.testing.suite.records import Defect, Failure, Model, SolverRecord
from svmcheck.wording import count, escaped, number

WIDTH = 96
_ITEMS_NAMED = 3
_REASONS_SHOWN = 3
_DIGITS = 4


def defect_text(defect: Defect) -> str:
    failure, more = defect.failure, len(defect.items) - _ITEMS_NAMED
    seen = ", ".join(defect.items[:_ITEMS_NAMED]) + f" and {more} more" * (more > 0)
    paragraphs = [
        _prose(headline(failure), *failure.story, failure.intermittent),
        _block("Where:", failure.traceback),
        _block(_caption(failure), _comparison(failure)),
        _block("It printed, at the end:", failure.output),
        _prose("Remedy:", failure.remedy),
        _block("To see it yourself:", failure.snippet),
        _block("To replay it, with the solver and without:", "\n".join(defect.replay)),
        _prose(f"Seen in {count(len(defect.items), 'item')}: {seen}.", _minority(defect)),
    ]
    return printable("\n\n".join(filter(None, paragraphs)))


def _minority(defect: Defect) -> str | None:
    if not defect.other_causes:
        return None
    return (
        f"On a few of them another cause fits ({', '.join(defect.other_causes)}), as it can by "
        "chance on small data. Mend this defect, and run again."
    )


def headline(failure: Failure) -> str:
    cause = f" ({failure.cause})" if failure.cause else ""
    return " ".join(filter(None, [f"{failure.title}{cause}.", failure.diagnosis]))


def remarks(solver: SolverRecord) -> Iterator[str]:
    """What a reader should know beside the defects."""
    for reason, examples in solver.reasons().most_common(_REASONS_SHOWN):
        yield f"Inconclusive, {count(examples, 'example')}: {reason}"
    for defect in solver.defects:
        if defect.known:
            items = count(len(defect.items), "item")
            yield f"Known failure, {items} ({defect.failure.defect}): {defect.known}"
    for pattern in solver.stale:
        yield f"The known failure {pattern!r} matched nothing in this run. It may be mended."


def printable(text: str) -> str:
    """Control characters, with which a solver's text could drive a terminal, are escaped."""
    return escaped(text, "\n")


def _prose(*sentences: str | None) -> str:
    return textwrap.fill(" ".join(filter(None, sentences)), WIDTH, break_on_hyphens=False)


def _block(title: str, body: str) -> str:
    return body and f"{title}\n{textwrap.indent(body, '    ')}"


def _caption(failure: Failure) -> str:
    settings = failure.setting("{:g}".format)
    shrunk = f", shrunk from {failure.rows_drawn}" * (failure.rows < failure.rows_drawn)
    return f"On {count(failure.rows, 'row')}{shrunk}; {settings}:"


def _comparison(failure: Failure) -> str:
    case, expected, returned = failure.case, failure.expected, failure.returned
    weights = case["problem"]["sample_weight"]
    both = (("expected", expected or Model()), ("returned", returned or Model()))
    columns: dict[str, Sequence[Any] | None] = {
        "row": range(failure.rows),
        "x": dense(parse_case(case)[0].X).tolist(),
        "y": [f"{label:+g}" if isinstance(label, float) else label for label in case["y"]],
        "weight": weights if set(weights) != {1} else None,
        **{f"α {name}": model.alpha for name, model in both},
        **{f"{'label' if m.labels_only else 'f(x)'} {name}": m.scores for name, m in both},
    }
    totals: dict[str, Sequence[Any] | None] = {"": ("w", "b", "objective")}
    for name, model in both:
        known = model.w, _intercept(model), model.objective
        totals[name] = None if known == (None,) * 3 else ["" if v is None else v for v in known]
    return _table(columns) + f"\n\n{_table(totals)}" * any(totals[name] for name, _ in both)


def _intercept(model: Model) -> str | float | None:
    low, high = (number(end, _DIGITS) for end in model.b_interval or (0, 0))
    return model.b if low == high else f"{low} to {high}"


def _table(columns: dict[str, Sequence[Any] | None]) -> str:
    cells = [[name, *map(_cell, values)] for name, values in columns.items() if values is not None]
    padded = ([cell.rjust(max(map(len, column))) for cell in column] for column in cells)
    rows = (row for row in zip(*padded, strict=True) if "".join(row[1:]).strip())
    return "\n".join("  ".join(row) for row in rows)


def _cell(value: Any) -> str:
    if isinstance(value, list | tuple):
        return _cell(value[0]) if len(value) == 1 else f"({', '.join(map(_cell, value))})"
    if isinstance(value, float):
        return f"{value + 0.0:.{_DIGITS + 2}g}"
    return "not finite" if value is None else str(value)
