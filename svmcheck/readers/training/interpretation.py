"""Put a stored model on its training data: a problem, a solution and outputs for each function."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from svmcheck.limits import CONFIRMED_ROWS
from svmcheck.model.arrays import Matrix, Rows, Vector, dense, read_only
from svmcheck.model.kernel import PARAMETERS, Kernel
from svmcheck.model.matching import rows_differ, with_width
from svmcheck.model.problem import Problem, coefficient_signs
from svmcheck.model.solution import Solution
from svmcheck.readers.reading import (
    DEFAULT_NU,
    Outputs,
    Reading,
    Readings,
    Settings,
    UnconfirmedError,
)
from svmcheck.readers.stored import Shown, StoredFunction, StoredModel, scores_of
from svmcheck.readers.training.alignment import aligned, rows_of_package, tables_of
from svmcheck.readers.training.inference import completed
from svmcheck.readers.training.posing import Training, class_weights, training_of
from svmcheck.readers.training.support_rows import classes_of_labels, support_rows
from svmcheck.wording import label_text

REST = "the rest"
_PLACEHOLDERS = {"regression": {"epsilon": 0.0}, "one_class": {"nu": DEFAULT_NU}}


def interpret(model: StoredModel, X: Any, y: Any, stated: Settings, asked: Any = None) -> Readings:
    """``asked`` are the rows on which to run the model, if they are not those of X."""
    given, table, keys, model, from_zero = aligned(model, X)
    model = model if stated.intercept is None else replace(model, free_intercept=False)
    if _overrides(stated, model.recorded):  # then unknown sample weights excuse no failure
        model = replace(model, takes_sample_weights=False)
    known = _known(model, stated)
    training = training_of(table, y, model.kernel, model.kind, stated)
    if model.target_scaling is not None and training.targets is not None:
        shift, factor = model.target_scaling
        training = replace(training, targets=(training.targets - shift) * factor)
    class_of_label, notes = classes_of_labels(model, training, keys)
    if stated.class_weight is None and known.class_weight:
        weights = class_weights(known.class_weight, training.class_of_row, training.classes)
        training = replace(training, class_weights=weights)
    support = support_rows(model, training, keys, class_of_label)
    shown, unconfirmed = None, None
    try:
        shown = model.run and model.run(given if asked is None else asked)
    except UnconfirmedError as error:
        unconfirmed = str(error)
    deployed = _Deployed(model, table, support, from_zero, shown)
    settings = known.over(model.assumed)
    oriented = [_oriented(f, k, class_of_label) for k, f in enumerate(model.functions)]
    oriented.sort(key=lambda t: (t[0].negative or 0, t[0].positive))

    def readings() -> Iterator[Reading]:
        return (_reading(training, f, support, settings) for f, _, _ in oriented)

    def parts() -> Iterator[Reading]:
        whole = completed(readings, model, settings)
        for part, (f, column, sign) in zip(whole, oriented, strict=True):
            weights = {training.class_weights[k] for k in (f.negative, f.positive) if k is not None}
            yield replace(
                part,
                outputs=deployed.outputs(part.rows, column, sign),
                predictor=partial(deployed.predicted, column, sign),
                blur=deployed.blur(column),
                ignored_weights=model.ignores_class_weights and len(weights) > 1,
            )

    return Readings(
        parts=parts(),
        source=model.source,
        classes=training.classes,
        rows=table.shape[0],
        notes=(*model.notes, *notes),
        assumption=_assumption(model.assumed, known),
        contradiction=shown and shown.contradiction,
        unconfirmed=unconfirmed,
        live=model.rounding is None,
    )


def _known(model: StoredModel, stated: Settings) -> Settings:
    """The stated settings over the recorded ones. A stated C or ε replaces a recorded ν."""
    own = model.recorded
    replaced = stated.C if model.kind == "classification" else stated.epsilon
    known = stated.over(own if replaced is None else replace(own, nu=None))
    return replace(known, C=1.0) if model.kind == "one_class" else known


def _overrides(stated: Settings, recorded: Settings) -> bool:
    pairs = ((vars(stated)[name], vars(recorded)[name]) for name in ("C", "nu", "epsilon"))
    return any(None not in pair and pair[0] != pair[1] for pair in pairs)


def _oriented(
    f: StoredFunction, column: int, class_of_label: list[int]
) -> tuple[StoredFunction, int, int]:
    """With its sides named as the data's classes, and the larger one positive."""
    negative, positive = (
        None if k is None else class_of_label[k] for k in (f.negative, f.positive)
    )
    f = replace(f, negative=negative, positive=positive)
    backwards = negative is not None and positive is not None and negative > positive
    return (f.negated(), column, -1) if backwards else (f, column, 1)


def _reading(training: Training, f: StoredFunction, support: Rows, settings: Settings) -> Reading:
    """What is still to be inferred has a placeholder in the problem."""
    rows = read_only(training.rows_of(f.negative, f.positive))
    names = ("C", "nu", "epsilon", "loss", "intercept", "intercept_scaling", "assume_psd")
    arguments = {name: vars(settings)[name] for name in names if vars(settings)[name] is not None}
    placeholders = _PLACEHOLDERS.get(training.kind, {})
    problem = training.problem(f.negative, f.positive, **placeholders | arguments)
    classes, name = problem.classes, None
    if f.negative is None and f.positive is not None:
        classes = REST, training.classes[f.positive]
        name = against_the_rest(classes[1])
    return Reading(
        problem=problem,
        solution=_solution(problem, f, rows, support),
        rows=rows,
        classes=classes,
        name=name,
        cut=partial(training.table, rows),
    )


def against_the_rest(label: Any) -> str:
    return f"class {label_text(label)} against {REST}"


def _solution(problem: Problem, f: StoredFunction, rows: Rows, support: Rows) -> Solution:
    if f.vectors is None or f.coefficients is None:
        return Solution(w=f.w, b=f.b)
    own = np.searchsorted(rows, support[f.vectors])
    alpha = np.bincount(own, f.coefficients * coefficient_signs(problem)[own], len(rows))
    return Solution(alpha, f.w, f.b)


def _assumption(assumed: Settings, known: Settings) -> str | None:
    guessed = {k: v for k, v in vars(assumed).items() if v is not None and vars(known)[k] is None}
    if known.over(assumed).intercept != "penalized":
        guessed.pop("intercept_scaling", None)
    if not guessed:
        return None
    values = " and ".join(f"{name} = {value}" for name, value in guessed.items())
    return f"The model does not record {' or '.join(guessed)}, so {values} was assumed."


@dataclass(frozen=True, eq=False)
class _Deployed:
    """What a model predicts in use, which its coefficients need not describe.

    A model that can be run is run. Any other file predicts with its own rounded vectors.

    Attributes:
        X: The training rows, as the solver saw them.
        support: Those of them that the model's vectors are copies of.
        shown: What the model gave on its sample, or on all rows.
    """

    model: StoredModel
    X: Matrix
    support: Rows
    from_zero: bool
    shown: Shown | None

    def outputs(self, rows: Rows, column: int, sign: int) -> Outputs | None:
        """One function's scores on these training rows, unless they are exactly those of f."""
        if (shown := self.shown) is not None:
            asked = np.arange(self.X.shape[0]) if self.model.sample is None else self.model.sample
            _, own, at = np.intersect1d(rows, asked, assume_unique=True, return_indices=True)
            return Outputs(own, sign * shown.scores[at, column], shown.roundoff, shown.signs)
        if not self._has_rounded_vectors:
            return None
        X = self.X if len(rows) == self.X.shape[0] else self.X[rows]
        return Outputs(np.arange(len(rows)), sign * self._by_file(column, X), None)

    def predicted(self, column: int, sign: int, X: Any) -> tuple[Matrix, Vector | None]:
        """A `Predictor`, once it is told which function."""
        given, table = tables_of(self.model, rows_of_package(X), self.from_zero, self.X.shape[1])
        if self.model.run is not None:
            shown = self.model.run(given if self.model.rounding else X)
            return table, sign * shown.predictions(column)
        if self._has_rounded_vectors and table.shape[1] == self.X.shape[1]:
            return table, sign * np.sign(self._by_file(column, table))
        return table, None

    def blur(self, column: int) -> float:
        """How far a score moves when each of a file's numbers is off by its rounding."""
        rounding, f = self.model.rounding, self.model.functions[column]
        if rounding is None or not any(rounding):
            return 0.0
        moved = rounding.parameters * abs(f.b)
        if (kernel := self.model.kernel).name == "precomputed":
            return moved
        X = self.X[:: -(-self.X.shape[0] // CONFIRMED_ROWS)]
        stored = scores_of(f, kernel, self._vectors, X)
        rivals = [(_perturbed(f, rounding.coefficients), kernel)]
        values = {name: getattr(kernel, name) for name in PARAMETERS[kernel.name]}
        for name in values.keys() - {"degree"}:
            off = values[name] * (1 + rounding.parameters)
            rivals.append((f, Kernel(kernel.name, **values | {name: off})))
        with np.errstate(all="ignore"):
            return moved + sum(
                float(np.abs(scores_of(*rival, self._vectors, X) - stored).max())
                for rival in rivals
            )

    def _by_file(self, column: int, X: Matrix) -> Vector:
        return scores_of(self.model.functions[column], self.model.kernel, self._vectors, X)

    @cached_property
    def _vectors(self) -> Matrix | None:
        """Once they are matched, any further columns hold only zeros."""
        if self.model.vectors is None:
            return None
        vectors: Matrix = with_width(self.model.vectors, self.X.shape[1])
        return dense(vectors) if isinstance(self.X, np.ndarray) else vectors

    @cached_property
    def _has_rounded_vectors(self) -> bool:
        if self.model.rounding is None or self.model.kernel.name == "precomputed":
            return False
        if self._vectors is None or not len(self.support):
            return False
        return bool(rows_differ(self._vectors, self.X[self.support], 0.0).any())


def _perturbed(f: StoredFunction, relative: float) -> StoredFunction:
    """Roundings have random signs, so they add up far more slowly than a worst case does."""
    rng = np.random.default_rng(0)
    w, c = (
        None if part is None else part * (1 + relative * rng.choice((-1, 1), len(part)))
        for part in (f.w, f.coefficients)
    )
    return replace(f, w=w, coefficients=c)
