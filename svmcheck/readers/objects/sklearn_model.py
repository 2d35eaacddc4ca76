"""A scikit-learn model of any depth, as the readings of all the SVMs in it."""

from dataclasses import replace
from functools import partial
from itertools import takewhile
from typing import Any, cast

import numpy as np

from svmcheck.model.arrays import Vector, read_only, row_count
from svmcheck.model.errors import InputError
from svmcheck.model.labels import as_classes
from svmcheck.readers.data.record import Data
from svmcheck.readers.objects.ensembles import not_checked
from svmcheck.readers.objects.estimator import Estimator, called
from svmcheck.readers.objects.nested import Nested
from svmcheck.readers.objects.pipeline_features import transformed
from svmcheck.readers.objects.sklearn_data import as_fitted, other_row_count, starts_at_zero
from svmcheck.readers.objects.sklearn_estimator import read_estimator
from svmcheck.readers.objects.sklearn_original import Fitted, has_several_outputs
from svmcheck.readers.objects.sklearn_wrappers import is_wrapper, private_copy, unwrapped
from svmcheck.readers.old_versions import of_any_version
from svmcheck.readers.reading import Parts, Predictor, Reading, Readings, Settings, WrongDataError
from svmcheck.readers.refusals import WATCH, OtherProblemError
from svmcheck.readers.training.deployed import Deployed
from svmcheck.readers.training.interpretation import against_the_rest

_REBUILT = (
    "The pipeline's steps gave other features in training than they give now. The audit "
    "reproduced those of training, so the rows must be in the order of training."
)


@of_any_version
def read_sklearn(model: Any, X: Any, y: Any, stated: Settings) -> Readings:
    """A pipeline's training is replayed only where the features that it gives now will not do."""
    from_zero = starts_at_zero(model, X)
    X = as_fitted(model, X, from_zero) if isinstance(X, Data) else X
    top = Nested(private_copy(model), X, y, stated, np.arange(row_count(X)))
    if row_count(y) not in (0, len(top.rows)) and len(top.rows) and is_wrapper(model):
        raise InputError(
            f"y has {row_count(y):,} entries, but X has {len(top.rows):,} rows. Pass the X and y "
            "that fit was given."
        )
    fits = list(unwrapped(top))
    if not fits:
        raise InputError(
            f"This {type(model).__name__} has kept no SVM that could be checked. If it trains "
            f"any: {WATCH}"
        )
    if not fits[0].wrappers:
        bare = _read(top)
        return replace(bare, original=_original(top, fits, [bare], from_zero))

    def replayed() -> Readings | None:
        if not any(fit.steps and fit.assumption is None for fit in fits):
            return None
        again = list(unwrapped(replay := replace(top, replay=True)))
        differs = any(fit.rebuilt or fit.assumption for fit in again)
        return _whole(replay, again, from_zero) if differs else None

    try:
        return replace(_whole(top, fits, from_zero), replayed=replayed)
    except WrongDataError:
        if (whole := replayed()) is None:
            raise
        return whole


def _original(
    top: Nested, fits: list[Nested], wholes: list[Readings], from_zero: bool | None
) -> Fitted:
    svms = [cast(Deployed, whole.original) for whole in wholes]
    return Fitted(top, fits, svms, from_zero)


def _whole(top: Nested, fits: list[Nested], from_zero: bool | None) -> Readings:
    fits, wholes, others = _read_all(fits)
    classes = _classes(top, wholes[0])
    notes = [note for whole in wholes for note in whole.notes] + [not_checked(others)] * bool(
        others
    )
    assumptions = [fit.assumption for fit in fits]
    contradictions = [fit.contradiction for fit in fits] + [whole.contradiction for whole in wholes]
    alone = top.model if len(fits) == 1 and len(classes) <= 2 else None
    return Readings(
        parts=Parts.joined(
            whole.parts.placed(partial(_in_wrapper, fit, whole.classes, alone))
            for fit, whole in zip(fits, wholes, strict=True)
        ),
        original=_original(top, fits, wholes, from_zero),
        source=_source(fits, wholes),
        kind=wholes[0].kind,
        classes=classes,
        rows=max(len((fit if fit.resampled else top).rows) for fit in fits),
        notes=tuple(dict.fromkeys(notes)),
        assumption=next(filter(None, assumptions), None),
        contradiction=next(filter(None, contradictions), None),
        unconfirmed=next((fit.unconfirmed for fit in fits if fit.unconfirmed), None),
        obstacle=next((fit.obstacle for fit in fits if fit.obstacle), None),
    )


def _read_all(fits: list[Nested]) -> tuple[list[Nested], list[Readings], list[str]]:
    """Those that solve an SVM's problem, with their readings; and what the others are."""
    read, refusals = {}, []
    for fit in fits:
        try:
            read[fit] = _read(fit)
        except OtherProblemError as refusal:
            refusals.append(refusal)
    if not read:
        raise refusals[0]
    return list(read), list(read.values()), [refusal.what for refusal in refusals]


def _classes(top: Nested, first: Readings) -> tuple[Any, ...]:
    if not first.classes or has_several_outputs(top.y):
        return first.classes
    y, known = top.y, Estimator(top.model).labels
    if known and -1 not in known and (unlabelled := np.ravel(np.asarray(y, object) == -1)).any():
        y = np.ravel(y)[~unlabelled]  # self-training
    return as_classes(y, row_count(y))[1]


def _source(fits: list[Nested], wholes: list[Readings]) -> str:
    """The SVMs, and the wrappers that are around them all."""
    levels = zip(*(fit.wrappers for fit in fits), strict=False)
    shared = [names[0] for names in takewhile(lambda names: len(set(names)) == 1, levels)]
    svms = " and ".join(dict.fromkeys(whole.source for whole in wholes))
    return " in ".join([svms, *reversed(shared)])


def _read(fit: Nested) -> Readings:
    notes = fit.notes + (_REBUILT,) * fit.rebuilt
    try:
        whole = read_estimator(fit.model, fit.X, fit.y, fit.stated, computed=bool(fit.steps))
    except WrongDataError as error:
        if fit.steps and fit.assumption is not None:
            error.finding = "the features that the SVM was trained on could not be reproduced"
            error.fact = "its support vectors are not among those that the pipeline gives for X"
            error.remedy = fit.assumption
        error.remedy = " ".join([error.remedy, *notes])
        raise
    other_rows = other_row_count(fit.model, len(fit.rows), fit.other_rows)
    parts = whole.parts.placed(lambda _, part: replace(part, other_rows=other_rows))
    return replace(whole, parts=parts, notes=whole.notes + notes)


def _in_wrapper(fit: Nested, own: tuple[Any, ...], wrapper: Any, _: int, part: Reading) -> Reading:
    """`own` are the classes of its SVM."""
    classes = tuple(map(fit.users_name, part.classes))
    names = [*fit.names, against_the_rest(classes[1])] if part.name else list(fit.names)
    pair = len(own) > 2 or "OneVsOneClassifier" in fit.wrappers
    if names and not names[-1].startswith("class ") and pair:
        names.append("classes {!r} and {!r}".format(*classes))
    assert part.predictor is not None
    return replace(
        part,
        rows=read_only(fit.rows[part.rows]),
        classes=classes,
        name=", ".join(names) or None,
        predictor=Predictor(
            _unproven
            if fit.opaque or (fit.mixed and wrapper is not None)
            else partial(_features, fit.steps, part.predictor),
            partial(_signs, wrapper, fit.steps, part.predictor),
        ),
    )


def _signs(wrapper: Any, steps: tuple[Any, ...], inner: Predictor, X: Any) -> Vector | None:
    """With a single function, the wrapper's own labels count: a calibration moves the boundary."""
    signs = inner.signs(transformed(steps, X))
    if wrapper is None or signs is None:
        return signs
    positive = getattr(wrapper, "classes_", (-1, 1))[1]
    return np.asarray(
        signs * ((np.ravel(called(wrapper, "predict", X)) == positive) == (signs > 0))
    )


def _unproven(X: Any) -> Any:
    raise InputError(
        "Predictions cannot be proven through this wrapper, which may change what its SVM "
        "predicts. Audit the SVM within it, and call proven_predictions on that result."
    )


def _features(steps: tuple[Any, ...], inner: Predictor, X: Any) -> Any:
    return inner.features(transformed(steps, X))
