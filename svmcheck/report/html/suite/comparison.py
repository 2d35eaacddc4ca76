"""An example in numbers: the data, and what was expected beside what came back.

A returned number that differs from the expected one need not be wrong, since optima can tie.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from svmcheck.model.arrays import Mask, Vector, dense
from svmcheck.model.problem import coefficient_signs
from svmcheck.model.solution import has_coefficients
from svmcheck.report.html.canvas import floats
from svmcheck.report.html.page import number
from svmcheck.report.html.suite.example import Example, class_name, returned_of
from svmcheck.testing.suite.records import Model

_DIGITS = 5
_MOST_ROWS = 40
_MOST_FEATURES = 12
_ROUNDING = 1e-13  # a thousand roundings of a margin of 1: less is printed as 0


class Line(NamedTuple):
    name: str
    expected: str | None
    returned: str | None
    wrong: bool
    implied: bool = False
    """Whether the solver did not return it, so that it was computed from the rest."""


class Table(NamedTuple):
    title: str
    key: str
    """The heading of the first column."""
    lines: list[Line]

    @property
    def source(self) -> str:
        """The heading of the solver's column."""
        implied = {line.implied for line in self.lines if line.returned is not None}
        return "the solver's" if len(implied) > 1 else "implied" if any(implied) else "returned"


class Comparison(NamedTuple):
    data: list[tuple[int, str, str, str]]
    """Each row's number, features, label and weight."""
    tables: list[Table]
    notes: list[str]


def comparison_of(example: Example) -> Comparison:
    expected, returned = example.failure.expected, example.failure.answer or Model()
    with np.errstate(all="ignore"):
        by_row = [_multipliers(example, expected, returned), _scores(example, expected, returned)]
        totals = Table("The model", "", list(_totals(example, expected, returned)))
        rows = _rows_shown(len(example.problem.y), by_row)
        tables = [t._replace(lines=[t.lines[row] for row in rows]) for t in by_row if t.lines]
        tables += [totals] * bool(totals.lines)
        notes = list(_notes(example, tables, len(rows)))
    return Comparison(_data(example, rows), tables, notes)


def _rows_shown(n: int, tables: list[Table]) -> list[int]:
    """Of too many, those with the most mistakes."""
    wrong = [sum(table.lines[row].wrong for table in tables if table.lines) for row in range(n)]
    return sorted(sorted(range(n), key=lambda row: -wrong[row])[:_MOST_ROWS])


def _data(example: Example, rows: list[int]) -> list[tuple[int, str, str, str]]:
    problem, X = example.problem, dense(example.problem.X)
    names = list(map(class_name, problem.classes))
    labels = [names[int(y > 0)] if names else _text(y, 9) for y in problem.y]
    weights = problem.sample_weight
    return [(row, _vector(X[row], 9), labels[row], _text(weights[row])) for row in rows]


def _multipliers(example: Example, expected: Model | None, returned: Model) -> Table:
    alpha = None if returned.alpha is None else example.solution.alpha
    wrong = None if alpha is None else ~np.isfinite(alpha)
    if alpha is not None and expected is not None:
        wrong = _wrong_alpha(example, expected, alpha)
    best = None if expected is None or expected.alpha is None else floats(expected.alpha)
    title = "Multipliers α − α*" if example.problem.kind == "regression" else "Multipliers α"
    return Table(title, "row", _lines(_texts(best), _texts(alpha), wrong))


def _scores(example: Example, expected: Model | None, returned: Model) -> Table:
    answer, labels_only = returned_of(example), returned.labels_only
    given = answer is not None and (answer.drawable or returned.scores is not None)
    scores = answer.scores if answer is not None and given else None
    wrong = None if scores is None else ~np.isfinite(scores)
    if scores is not None and expected is not None:
        wrong = _wrong_scores(example, expected, scores, labels_only)
    elif scores is not None and example.problem.C == np.inf:
        wrong = ~(example.problem.y * scores >= 1 - example.tol)
    best = None if expected is None else _cleaned(floats(expected.scores))
    got = _texts(None if scores is None else _cleaned(scores), "not finite")
    if labels_only and got:
        got = ["+1" if text == "1" else text for text in got]
    title = "Scores f(x), and the labels returned" if labels_only else "Scores f(x)"
    implied = example.failure.returned is not None and example.failure.returned.scores is None
    lines = [line._replace(implied=implied) for line in _lines(_texts(best), got, wrong)]
    return Table(title, "row", lines)


def _totals(example: Example, expected: Model | None, returned: Model) -> Iterator[Line]:
    best, given = expected or Model(), example.solution
    w = given.w if returned.w is None or given.w is not None else floats(returned.w)
    if w is not None and given.w is None:  # a sum of ours, with our rounding
        w = np.where(np.abs(w) * np.abs(dense(example.problem.X)).max() < _ROUNDING, 0.0, w)
    if best.w is not None or w is not None:
        wrong = w is not None and best.w is not None and _wrong_w(example, best, w)
        right = None if best.w is None else _vector(floats(best.w))
        yield Line("w", right, None if w is None else _vector(w), wrong, given.w is None)
    b = given.b if returned.b is None else returned.b
    if best.b is not None or b is not None:
        wrong = b is not None and best.b is not None and _wrong_b(example, best, b)
        got = None if b is None else _text(_cleaned(b))
        yield Line("b", _intercept(best), got, wrong, given.b is None)
    right, got = (None if m.objective is None else _text(m.objective) for m in (best, returned))
    if right or got:
        value = returned.objective
        wrong = bool(right) and value is not None and _wrong_objective(example, best, value)
        yield Line("objective", right, got, wrong, implied=True)


def _notes(example: Example, tables: list[Table], shown: int) -> Iterator[str]:
    expected, returned, given = example.failure.expected, example.failure.answer, example.solution
    if shown < (n := len(example.problem.y)):
        yield f"These are the worst {shown} of the {n:,} rows. The case file has them all."
    if returned is None:
        return
    if any(line.wrong for table in tables for line in table.lines):
        beyond = "is off by more than the tolerance" if expected else "misses the margin"
        yield f"A cross marks a number that {beyond}, or is not finite."
    if expected is not None and given.alpha is not None:
        differs = _differing_alpha(example, expected, given.alpha).any()
        if differs and not _wrong_alpha(example, expected, given.alpha).any():
            yield "The returned α differs from the expected one, but is optimal too."
    if any(line.implied and line.returned for table in tables for line in table.lines):
        source = "coefficients" if has_coefficients(given) else "outputs"
        yield f"The solver did not return the implied numbers: they follow from its {source}."


def _lines(
    expected: Sequence[str] | None, returned: Sequence[str] | None, wrong: Vector | None
) -> list[Line]:
    return [
        Line(
            str(row),
            expected[row] if expected else None,
            returned[row] if returned else None,
            wrong is not None and bool(wrong[row]),
        )
        for row in range(len(expected or returned or ()))
    ]


def _intercept(model: Model) -> str | None:
    if model.b is None:
        return None
    low, high = (_text(_cleaned(end)) for end in model.b_interval or (model.b, model.b))
    return low if low == high else f"{low} to {high}"


def _cleaned(values: Vector | float) -> Vector:
    """Beside a margin of 1, what is left of a 0 by rounding is 0."""
    return np.where(np.abs(values) < _ROUNDING, 0.0, values)


def _vector(values: Vector, digits: int = _DIGITS) -> str:
    texts = [_text(value, digits) for value in values[:_MOST_FEATURES]]
    texts += ["…"] * (len(values) > _MOST_FEATURES)
    return texts[0] if len(texts) == 1 else f"({', '.join(texts)})"


def _texts(values: Vector | None, missing: str = "NaN") -> list[str] | None:
    return None if values is None else [missing if np.isnan(v) else _text(v) for v in values]


def _text(value: Vector | float, digits: int = _DIGITS) -> str:
    """No comma groups the digits, since commas part the entries of a vector."""
    return number(float(value), digits).replace(",", "")


def _wrong_alpha(example: Example, expected: Model, alpha: Vector) -> Mask:
    differs = _differing_alpha(example, expected, alpha)
    return differs & (not _is_another_optimum(example, floats(expected.alpha), alpha))


def _differing_alpha(example: Example, expected: Model, alpha: Vector) -> Mask:
    best = floats(expected.alpha)
    return _outside(alpha, best, best, example.tol * np.abs(best).max())


def _wrong_scores(example: Example, expected: Model, scores: Vector, labels_only: bool) -> Mask:
    """Those that no optimal b gives."""
    low, high = (floats(expected.scores) + end - floats(expected.b) for end in _interval(expected))
    if labels_only:
        return _outside(scores, np.sign(low - example.tol), np.sign(high + example.tol), 0)
    beyond = np.abs(floats(expected.scores)) * bool(example.problem.classes)
    return _outside(scores, low, high, example.tol * np.maximum(beyond, example.margin))


def _wrong_w(example: Example, expected: Model, w: Vector) -> bool:
    """Where the optimal w is 0, the measure is how far w moves a score."""
    best, reach = floats(expected.w), np.linalg.norm(np.ptp(dense(example.problem.X), axis=0))
    size = float(np.linalg.norm(best))
    size = size if size * reach > example.tol * example.margin else example.margin / (reach or 1)
    return not np.linalg.norm(w - best) <= example.tol * size


def _wrong_b(example: Example, expected: Model, b: float) -> bool:
    low, high = _interval(expected)
    return bool(_outside(floats(b), low, high, example.tol * example.margin))


def _wrong_objective(example: Example, expected: Model, objective: float) -> bool:
    best = floats(expected.objective)
    return bool(_outside(floats(objective), best, best, example.tol * abs(best)))


def _interval(expected: Model) -> Vector:
    return floats(expected.b_interval or (expected.b, expected.b))


def _outside(values: Vector, low: Vector, high: Vector, slack: Vector | float) -> Mask:
    """NaN is outside of everything."""
    return ~((low - slack <= values) & (values <= high + slack))


def _is_another_optimum(example: Example, best: Vector, alpha: Vector) -> bool:
    """A feasible α with the optimum's w and the optimum's Σ|α| has its dual objective too, unless
    it has moved between the targets of a regression."""
    problem, tol = example.problem, example.tol
    if problem.loss != "hinge":  # its dual is strictly concave
        return False
    K, signs = problem.kernel(problem.X, problem.X), coefficient_signs(problem)
    change, signed, slack = (alpha - best) * signs, best * signs, tol * np.abs(best).max()
    bounds, regresses = (
        np.nan_to_num(problem.C * problem.sample_weight),
        problem.kind == "regression",
    )
    sums = (
        change.sum() * (problem.intercept != "none"),
        np.abs(alpha).sum() - np.abs(best).sum(),
        regresses * (change @ problem.y) / example.margin,
    )
    return bool(
        not _outside(alpha, -bounds * regresses, bounds, slack).any()
        and np.abs(sums).max() <= slack
        and change @ K @ change
        <= tol**2 * max(float(signed @ K @ signed), tol**2 * example.margin * np.abs(best).sum())
    )
