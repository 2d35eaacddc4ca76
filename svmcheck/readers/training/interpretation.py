"""Put a stored model on its training data: a problem, a solution and outputs for each function."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cache, partial
from typing import Any

import numpy as np

from svmcheck.judge.screen import can_screen
from svmcheck.model.arrays import Rows, dense, read_only
from svmcheck.model.problem import Problem, coefficient_signs
from svmcheck.model.solution import Solution
from svmcheck.readers.reading import (
    DEFAULT_NU,
    Parts,
    Predictor,
    Reading,
    Readings,
    Settings,
    Svm,
    Together,
    UnconfirmedError,
)
from svmcheck.readers.stored import StoredFunction, StoredModel
from svmcheck.readers.training.alignment import aligned
from svmcheck.readers.training.computed_rows import merged, with_own_copies
from svmcheck.readers.training.deployed import Deployed
from svmcheck.readers.training.inference import completion
from svmcheck.readers.training.placement import Placement
from svmcheck.readers.training.posing import Training, class_weights, training_of
from svmcheck.readers.training.stated_kernel import on_stated_kernel, other_kernel
from svmcheck.readers.training.support_rows import classes_of_labels, support_rows
from svmcheck.readers.training.together import Shared, is_read_late, with_own_rows
from svmcheck.wording import label_text

REST = "the rest"
_NUMBERS = ("C", "nu", "epsilon")
_PROBLEM = (*_NUMBERS, "loss", "intercept", "intercept_scaling")
_PLACEHOLDERS = {"regression": {"epsilon": 0.0}, "one_class": {"nu": DEFAULT_NU}}


def interpret(model: StoredModel, X: Any, y: Any, stated: Settings, asked: Any = None) -> Readings:
    """``asked`` are the rows on which to run the model, if they are not those of X."""
    given, table, keys, model = aligned(model, X)
    model = model if stated.intercept is None else replace(model, free_intercept=False)
    if _overrides(
        stated, model.recorded, _NUMBERS
    ):  # then unknown sample weights excuse no failure
        model = replace(model, takes_sample_weights=False)
    known = _known(model, stated)
    log = None if _overrides(stated, model.recorded, _PROBLEM) else model.log
    training = training_of(table, y, model.kernel, model.kind, stated)
    if model.target_scaling is not None and training.targets is not None:
        shift, factor = model.target_scaling
        training = replace(training, targets=(training.targets - shift) * factor)
    class_of_label, notes = classes_of_labels(model, training, keys)
    if stated.class_weight is None and known.class_weight:
        weights = class_weights(known.class_weight, training.class_of_row, training.classes)
        training = replace(training, class_weights=weights)
    elif isinstance(own := model.recorded.class_weight, Mapping) and model.labels:
        recorded = [own.get(label, 1.0) for label in model.labels]
        log = log if np.allclose(recorded, training.class_weights[class_of_label]) else None
    if model.floor is None or model.vectors is None:
        support = support_rows(model, training, keys, class_of_label)
    else:
        support = support_rows(model, training, merged(dense(keys), model.floor), class_of_label)
        training = with_own_copies(training, model, support)
        keys = training.X
    training = with_own_rows(model, training)
    other, remarks = other_kernel(stated, model.kernel, training.X)
    shown, unconfirmed = None, None
    try:
        shown = model.run and (model.confirm or model.run)(given if asked is None else asked)
    except UnconfirmedError as error:
        unconfirmed = str(error)
    placement = Placement(training, model.functions, class_of_label, keys, known, other)
    deployed, oriented = Deployed(model, placement, given, support, shown), placement.parts
    settings = known.over(model.assumed)

    def posed(k: int) -> Reading:
        return _reading(training, oriented[k].f, support, settings)

    every = partial(map, posed, range(len(oriented)))
    complete = cache(lambda: completion(every, deployed, settings))
    shared = Shared(deployed)

    def reading(k: int) -> Reading:
        part, (f, column, sign) = complete()(posed(k)), oriented[k]
        weights = {training.class_weights[j] for j in (f.negative, f.positive) if j is not None}
        shipped = replace(
            part,
            made=shared.pass_of(k, part),
            outputs=deployed.outputs(part.rows, column, sign),
            predictor=Predictor(deployed.features, partial(deployed.signs, column, sign)),
            blur=deployed.blur(column),
            ignored_weights=model.ignores_class_weights and len(weights) > 1,
            log=log,
        )
        return shipped if other is None else on_stated_kernel(shipped, other)

    def together() -> Together | None:
        complete()
        if (whole := shared.evaluated()) is None or not is_read_late(model, training):
            return None
        like = complete()(posed(0)).problem
        if like.nu != settings.nu or not can_screen(like):  # an inferred ν is each pair's own
            return None
        return Together(whole, like, training.weights, deployed.outputs_of(whole))

    return Readings(
        parts=Parts([Svm(len(oriented), reading, together)]),
        original=deployed,
        source=model.source,
        kind=model.kind,
        classes=training.classes,
        rows=table.shape[0],
        notes=(*model.notes, *notes, *remarks),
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
    return replace(known, C=own.C or 1.0) if model.kind == "one_class" else known


def _overrides(stated: Settings, recorded: Settings, names: Iterable[str]) -> bool:
    pairs = ((vars(stated)[name], vars(recorded)[name]) for name in names)
    return any(None not in pair and pair[0] != pair[1] for pair in pairs)


def _reading(training: Training, f: StoredFunction, support: Rows, settings: Settings) -> Reading:
    """What is still to be inferred has a placeholder in the problem."""
    rows = read_only(training.rows_of(f.negative, f.positive))
    names = (*_PROBLEM, "assume_psd")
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
