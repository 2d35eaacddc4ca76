"""A failure's example, read back from its case, and what its record tells of each answer."""

from base64 import b64encode
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from svmcheck.model.arrays import Dense, Mask, Vector, dense
from svmcheck.model.case import parse_case
from svmcheck.model.problem import Problem, coefficient_signs
from svmcheck.model.samples import Samples
from svmcheck.model.solution import Solution, samples_of
from svmcheck.report.html.canvas import floats
from svmcheck.report.html.page import label, number
from svmcheck.testing.suite.records import Failure, Model

Function = Callable[[Dense], Vector]
_AGREEMENT = 1e-6  # of the largest score: a function that is this close draws the same picture
_NO_SCORE = 1e-6  # beside a margin of 1, smaller scores all look like 0
_DUST = 1e-6  # of the largest α


@dataclass(frozen=True, eq=False)
class Example:
    failure: Failure
    problem: Problem
    solution: Solution
    """What the solver itself gave. It is a placeholder if `failure.returned` is None."""
    tol: float

    @property
    def weighted(self) -> bool:
        return bool((self.problem.sample_weight != 1).any())

    @property
    def margin(self) -> float:
        """The yardstick of an error in f, as in the theorems."""
        best = self.failure.expected
        if self.problem.classes or best is None:
            return 1.0
        f, y = floats(best.scores), self.problem.y
        if self.problem.kind == "one_class":
            sizes = [np.std(f), abs(best.b or 0)]
        else:
            sizes = [max(self.problem.epsilon or 0, np.median(np.abs(y - f))), np.std(y)]
        return next((float(size) for size in sizes if size > _NO_SCORE * max(sizes)), 1.0)

    @property
    def download(self) -> str:
        """The case file as a data URI, byte for byte as the run saves it."""
        content = self.failure.file_content()
        return f"data:application/json;base64,{b64encode(content.encode()).decode()}"


@dataclass(frozen=True, eq=False)
class Answer:
    """A decision function, as far as the record determines it.

    Attributes:
        scores: f on the rows, or the labels. NaN where there is none.
        function: f everywhere, if the record determines it.
        samples: Otherwise, what the solver gave on the rows and on the probes.
        support: Which rows have a multiplier.
        tube: In regression ε, if that is known.
    """

    scores: Vector
    function: Function | None
    samples: Samples | None
    labels_only: bool
    support: Mask
    tube: float | None

    @property
    def drawable(self) -> bool:
        return bool(np.isfinite(self.scores).any())


def example_of(failure: Failure, tol: float) -> Example:
    return Example(failure, *parse_case(failure.case), tol)


def class_name(name: object) -> str:
    return "+1" if name == 1 and name is not True else label(name)


def setting_of(failure: Failure) -> str:
    return failure.setting(partial(number, digits=6))


def optimum_of(example: Example) -> Answer | None:
    model = example.failure.expected
    return _answer(example.problem, model, None) if model else None


def returned_of(example: Example) -> Answer | None:
    model, (scores, labels) = example.failure.answer, samples_of(example.solution)
    if model is None:
        return None
    return _answer(example.problem, model, labels if model.labels_only else scores)


def _answer(problem: Problem, model: Model, samples: Samples | None) -> Answer:
    X, n = dense(problem.X), len(problem.y)
    scores = None if model.scores is None else floats(model.scores)
    rows, values = (X, scores) if samples is None else (sampled_rows(X, samples), samples.values)
    candidates = () if model.labels_only else _functions(problem, model, samples)
    function = next((f for f in candidates if _agrees(f(rows), values)), None)
    if scores is None:
        scores = function(X) if function else np.full(n, np.nan)
    alpha = np.nan_to_num(floats(model.alpha or [0] * n))
    sizes = np.abs(alpha) if problem.kind == "regression" else alpha
    support, samples = sizes > _DUST * np.abs(alpha).max(), None if function else samples
    tube = _tube(problem, scores, support)
    return Answer(scores, function, samples, model.labels_only, support, tube)


def _tube(problem: Problem, scores: Vector, support: Mask) -> float | None:
    """With ν the answer chooses ε. No support vector lies inside the tube."""
    if problem.kind != "regression" or problem.nu is None:
        return problem.epsilon
    residuals = np.abs(problem.y - scores)[support]
    return float(residuals.min()) if len(residuals) and np.isfinite(residuals).all() else None


def sampled_rows(X: Dense, samples: Samples) -> Dense:
    return np.concatenate([X, dense(samples.probes).reshape(-1, X.shape[1])])


def _functions(problem: Problem, model: Model, samples: Samples | None) -> Iterator[Function]:
    """The candidates for f. A faulty solver's w, α and scores need not agree."""
    X, b = dense(problem.X), 0.0 if model.b is None and problem.intercept == "none" else model.b
    if b is not None and model.w is not None:
        yield _affine(floats(model.w), b)
    if b is not None and model.alpha is not None:
        coefficients = floats(model.alpha) * coefficient_signs(problem)
        yield lambda rows: problem.kernel(rows, X) @ coefficients + b
    if samples is not None and problem.kernel.name == "linear":
        yield from _plane_through(sampled_rows(X, samples), samples.values)


def _plane_through(rows: Dense, values: Vector) -> Iterator[Function]:
    if np.isfinite(values).all():
        centre, level = rows.mean(axis=0), values.mean()
        w, _, rank, _ = np.linalg.lstsq(rows - centre, values - level, rcond=None)
        if rank == rows.shape[1]:
            yield _affine(np.asarray(w, dtype=float), float(level - centre @ w))


def _affine(w: Vector, b: float) -> Function:
    return lambda rows: rows @ w + b


def _agrees(values: Vector, recorded: Vector | None) -> bool:
    if recorded is None:
        return bool(np.isfinite(values).all())
    return bool(
        np.abs(values - recorded).max() <= _AGREEMENT * max(np.abs(recorded).max(), _NO_SCORE)
    )
