"""Put a stored model on its training data: one problem and one solution for each function."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from svmcheck.adapters.reading import DEFAULT_NU, Outputs, Reading, Readings, Settings
from svmcheck.adapters.stored import StoredFunction, StoredModel
from svmcheck.adapters.training.alignment import aligned
from svmcheck.adapters.training.inference import completed
from svmcheck.adapters.training.posing import Training, class_weights, training_of
from svmcheck.adapters.training.support_rows import classes_of_labels, storage_notes, support_rows
from svmcheck.model.arrays import Rows, read_only
from svmcheck.model.problem import Problem, coefficient_signs
from svmcheck.model.solution import Solution
from svmcheck.wording import label_text

REST = "the rest"
_PLACEHOLDERS = {"regression": {"epsilon": 0.0}, "one_class": {"nu": DEFAULT_NU}}


def interpret(model: StoredModel, X: Any, y: Any, stated: Settings) -> Readings:
    table, keys, model = aligned(model, X)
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
    notes += storage_notes(model, training, support)
    guessed = {
        k: v for k, v in vars(model.assumed).items() if v is not None and vars(known)[k] is None
    }
    settings = known.over(model.assumed)

    def readings() -> Iterator[Reading]:
        turned = (_turned(f, k, class_of_label) for k, f in enumerate(model.functions))
        for f, column, sign in sorted(turned, key=lambda t: (t[0].negative or 0, t[0].positive)):
            yield _reading(model, training, f, support, settings, (column, sign))

    return Readings(
        parts=completed(readings, model, settings),
        source=model.source,
        classes=training.classes,
        rows=table.shape[0],
        notes=(*model.notes, *notes),
        assumption=_assumption(guessed),
    )


def _known(model: StoredModel, stated: Settings) -> Settings:
    """A stated C or ε asks for that form of a ν model."""
    own = model.recorded
    replaced = stated.C if model.kind == "classification" else stated.epsilon
    known = stated.over(own if replaced is None else replace(own, nu=None))
    return replace(known, C=1.0) if model.kind == "one_class" else known


def _turned(
    f: StoredFunction, column: int, class_of_label: list[int]
) -> tuple[StoredFunction, int, int]:
    """With its sides named as the data's classes, and the larger one positive."""
    negative, positive = (
        None if k is None else class_of_label[k] for k in (f.negative, f.positive)
    )
    f = replace(f, negative=negative, positive=positive)
    backwards = negative is not None and positive is not None and negative > positive
    return (f.negated(), column, -1) if backwards else (f, column, 1)


def _reading(
    model: StoredModel,
    training: Training,
    f: StoredFunction,
    support: Rows,
    settings: Settings,
    output: tuple[int, int],
) -> Reading:
    """What is still to be inferred has a placeholder in the problem."""
    rows = read_only(training.rows_of(f.negative, f.positive))
    names = ("C", "nu", "epsilon", "loss", "intercept", "intercept_scaling", "assume_psd")
    arguments = {name: vars(settings)[name] for name in names if vars(settings)[name] is not None}
    placeholders = _PLACEHOLDERS.get(model.kind, {})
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
        outputs=_outputs(model, rows, *output),
    )


def against_the_rest(label: Any) -> str:
    return f"class {label_text(label)} against {REST}"


def _solution(problem: Problem, f: StoredFunction, rows: Rows, support: Rows) -> Solution:
    if f.vectors is None or f.coefficients is None:
        return Solution(w=f.w, b=f.b)
    own = np.searchsorted(rows, support[f.vectors])
    alpha = np.bincount(own, f.coefficients * coefficient_signs(problem)[own], len(rows))
    return Solution(alpha, f.w, f.b)


def _outputs(model: StoredModel, rows: Rows, column: int, sign: int) -> Outputs | None:
    if (sample := model.sample) is None:
        return None
    _, own, sampled = np.intersect1d(rows, sample.rows, assume_unique=True, return_indices=True)
    return Outputs(own, sign * sample.values[sampled, column], sample.roundoff)


def _assumption(guessed: dict[str, Any]) -> str | None:
    if not guessed:
        return None
    values = " and ".join(f"{name} = {value}" for name, value in guessed.items())
    return f"The model does not record {' or '.join(guessed)}, so {values} was assumed."
