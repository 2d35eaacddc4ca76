"""Failures as plain text, for pytest and the terminal."""

import textwrap
from collections.abc import Iterator, Sequence
from typing import Any, TypeAlias

from svmcheck.model.arrays import dense
from svmcheck.model.case import parse_case
from svmcheck.testing.suite.records import BREACHES, Defect, Failure, Model, SolverRecord
from svmcheck.wording import count, escaped, number

WIDTH = 80
_ITEMS_NAMED = 3
_REASONS_SHOWN = 3
_DIGITS = 4

_Columns: TypeAlias = dict[str, Sequence[Any] | None]


def defect_text(defect: Defect) -> str:
    """What to do comes first. The evidence for a diagnosed answer can wait until the end."""
    failure, more = defect.failure, len(defect.items) - _ITEMS_NAMED
    seen = ", ".join(defect.items[:_ITEMS_NAMED]) + f" and {more} more" * (more > 0)
    ways = ", by a new fit or from the saved answer" * (len(defect.replay) > 1)
    story, diagnosed = " ".join(failure.story), failure.kind == "wrong" and failure.diagnosis
    paragraphs = [
        _prose(headline(failure), None if diagnosed else story, failure.intermittent),
        _block("Where:", failure.traceback),
        _prose("Remedy:", failure.remedy),
        *_example(failure),
        _block("It printed, at the end:", failure.output),
        _block("To see it yourself:", failure.snippet),
        _block(f"To replay it{ways}:", "\n".join(defect.replay)),
        _prose("Evidence:", story) if diagnosed and story else "",
        _prose(f"Seen in {count(len(defect.items), 'test')}: {seen}.", _minority(defect)),
    ]
    return printable("\n\n".join(filter(None, paragraphs)))


def _minority(defect: Defect) -> str | None:
    if not defect.other_causes:
        return None
    return (
        f"A few of them report it as {' or '.join(defect.other_causes)}, since their examples do "
        "not show the cause as clearly. To mark it as a known failure, list every one of its names."
    )


def headline(failure: Failure) -> str:
    cause = f" ({', '.join(failure.names)})" if failure.cause else ""
    return " ".join(filter(None, [f"{failure.title}{cause}.", failure.diagnosis]))


def remarks(solver: SolverRecord) -> Iterator[str]:
    """What a reader should know beside the defects."""
    for reason, examples in solver.reasons().most_common(_REASONS_SHOWN):
        yield f"Inconclusive, {count(examples, 'example')}: {reason}"
    for defect in solver.defects:
        if defect.known:
            tests = count(len(defect.items), "test")
            yield f"Known failure, {tests} ({defect.failure.defect}): {defect.known}"
    names = [defect.failure.defect for defect in solver.defects if not defect.known]
    if names[1:] and names[0] in BREACHES:
        yield f"Mend {names[0]} first. The other defects may follow from it."
    for pattern in solver.stale:
        yield f"The known failure {pattern!r} matched nothing. If it is mended, stop listing it."


def printable(text: str) -> str:
    """Control characters, with which a solver's text could drive a terminal, are escaped."""
    return escaped(text, "\n")


def _prose(*sentences: str | None) -> str:
    return textwrap.fill(" ".join(filter(None, sentences)), WIDTH, break_on_hyphens=False)


def _block(title: str, body: str) -> str:
    return body and f"{title}\n{textwrap.indent(body, '    ')}"


def _example(failure: Failure) -> Iterator[str]:
    if (whole := failure.multiclass) is None:
        yield _block(_caption(failure), _comparison(failure))
        return
    weights = whole.sample_weight if set(whole.sample_weight) != {1} else None
    data = _table({"row": range(len(whole.y)), "x": whole.X, "y": whole.y, "weight": weights})
    yield _block(f"On {whole.caption}; {failure.setting('{:g}'.format)}:", data)
    if whole.rows is not None:
        rows = ", ".join(map(str, whole.rows))
        yield _block(
            f"For {whole.part}, on rows {rows}, here numbered from 0:", _comparison(failure)
        )


def _caption(failure: Failure) -> str:
    settings = failure.setting("{:g}".format)
    shrunk = f", shrunk from {failure.rows_drawn}" * (failure.rows < failure.rows_drawn)
    return f"On {count(failure.rows, 'row')}{shrunk}; {settings}:"


def _comparison(failure: Failure) -> str:
    named = {"expected": failure.expected, "returned": failure.returned, "implied": failure.implied}
    models = {name: model for name, model in named.items() if model is not None}
    note = "Implied: computed by svmcheck from what the solver returned."
    parts = _table(_by_row(failure, models)), _table(_totals(models)), note * ("implied" in models)
    return "\n\n".join(filter(None, parts))


def _by_row(failure: Failure, models: dict[str, Model]) -> _Columns:
    """In ASCII, since a console that spells out α would push the columns apart."""
    problem = parse_case(failure.case)[0]
    labels = [f"{y:+g}" if isinstance(y, float) else y for y in failure.case["y"]]
    return {
        "row": range(failure.rows),
        "x": dense(problem.X).tolist(),
        "y": {"classification": labels, "regression": problem.y.tolist()}.get(problem.kind),
        "weight": problem.sample_weight.tolist() if (problem.sample_weight != 1).any() else None,
        **{f"alpha {name}": model.alpha for name, model in models.items()},
        **{
            f"{'label' if m.labels_only else 'f(x)'} {name}": m.scores for name, m in models.items()
        },
    }


def _totals(models: dict[str, Model]) -> _Columns:
    columns: _Columns = {"": ("w", "b", "objective")}
    for name, model in models.items():
        known = model.w, _intercept(model), model.objective
        if known != (None,) * 3:
            columns[name] = ["" if value is None else value for value in known]
    return columns


def _intercept(model: Model) -> str | float | None:
    low, high = (number(end, _DIGITS) for end in model.b_interval or (0, 0))
    return model.b if low == high else f"{low} to {high}"


def _table(columns: _Columns) -> str:
    cells = [[name, *map(_cell, values)] for name, values in columns.items() if values is not None]
    padded = ([cell.rjust(max(map(len, column))) for cell in column] for column in cells)
    rows = (row for row in zip(*padded, strict=True) if "".join(row[1:]).strip())
    return "\n".join("  ".join(row).rstrip() for row in rows)


def _cell(value: Any) -> str:
    if isinstance(value, list | tuple):
        return _cell(value[0]) if len(value) == 1 else f"({', '.join(map(_cell, value))})"
    if isinstance(value, float):
        return f"{value + 0.0:.{_DIGITS + 2}g}"
    return "not finite" if value is None else str(value)
