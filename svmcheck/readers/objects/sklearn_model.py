"""A scikit-learn model of any depth, as the readings of all the SVMs in it."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any, cast

import numpy as np

from svmcheck.model.arrays import Vector, read_only
from svmcheck.model.labels import as_classes
from svmcheck.readers.data.record import Data
from svmcheck.readers.objects.estimator import called
from svmcheck.readers.objects.pipeline_features import transformed
from svmcheck.readers.objects.sklearn_data import as_fitted, other_row_count, starts_at_zero
from svmcheck.readers.objects.sklearn_estimator import read_estimator
from svmcheck.readers.objects.sklearn_original import Fitted
from svmcheck.readers.objects.sklearn_wrappers import Nested, private_copy, unwrapped
from svmcheck.readers.reading import Predictor, Reading, Readings, Settings, WrongDataError
from svmcheck.readers.training.deployed import Deployed

_IN_ORDER = "The folds were drawn again, so the rows must be in the order of training."
_LAST_STEP = (
    "If X is the training data, give each random step a seed and fit again, or audit the last step "
    "on the features that it was fitted to."
)
_REBUILT = (
    "The pipeline's steps gave other features in training than they give now. Those were made "
    "again on clones, so the rows must be in the order of training."
)


def read_sklearn(model: Any, X: Any, y: Any, stated: Settings) -> Readings:
    """A pipeline's training is replayed only where the features that it gives now will not do."""
    from_zero = starts_at_zero(model, X)
    X = as_fitted(model, X, from_zero) if isinstance(X, Data) else X
    n = X.shape[0] if getattr(X, "shape", ()) else len(X) if hasattr(X, "__len__") else 0
    top = Nested(private_copy(model), X, y, stated, np.arange(n))
    fits = list(unwrapped(top))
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
    return Fitted(top, svms, fits[0].route, bool(fits[0].calibrations), from_zero)


def _whole(top: Nested, fits: list[Nested], from_zero: bool | None) -> Readings:
    wholes = list(map(_read, fits))
    classes = as_classes(top.y, len(top.rows))[1] if wholes[0].classes else ()
    assumptions = [fit.assumption for fit in fits]
    contradictions = [fit.contradiction for fit in fits] + [whole.contradiction for whole in wholes]
    alone = top.model if len(fits) == 1 and len(classes) <= 2 else None
    return Readings(
        parts=(
            part
            for fit, whole in zip(fits, wholes, strict=True)
            for part in _in_wrapper(fit, whole, alone)
        ),
        original=_original(top, fits, wholes, from_zero),
        source=" in ".join([wholes[0].source, *reversed(fits[0].wrappers)]),
        kind=wholes[0].kind,
        classes=classes,
        rows=len(top.rows),
        notes=tuple(dict.fromkeys(note for whole in wholes for note in whole.notes)),
        assumption=next(filter(None, assumptions), None),
        contradiction=next(filter(None, contradictions), None),
        unconfirmed=next((fit.unconfirmed for fit in fits if fit.unconfirmed), None),
    )


def _read(fit: Nested) -> Readings:
    in_fold = any(name.startswith("fold ") for name in fit.names)
    notes = (_IN_ORDER,) * in_fold + (_REBUILT,) * fit.rebuilt
    try:
        whole = read_estimator(fit.model, fit.X, fit.y, fit.stated)
    except WrongDataError as error:
        if fit.steps and fit.assumption is not None:
            error.finding = "the features that the SVM was trained on could not be made again"
            error.fact = "its support vectors are not among those that the pipeline gives for X"
            error.remedy = f"{fit.assumption} {_LAST_STEP}"
        error.remedy = " ".join([error.remedy, *notes])
        raise
    other_rows = other_row_count(fit.model, len(fit.rows), fit.other_rows)
    parts = (replace(part, other_rows=other_rows) for part in whole.parts)
    return replace(whole, parts=parts, notes=whole.notes + notes)


def _in_wrapper(fit: Nested, whole: Readings, wrapper: Any) -> Iterator[Reading]:
    for part in whole.parts:
        classes, names = fit.classes or part.classes, [*fit.names, *filter(None, [part.name])]
        if names and not names[-1].startswith("class ") and (fit.classes or len(whole.classes) > 2):
            names.append("classes {!r} and {!r}".format(*classes))
        assert part.predictor is not None
        yield replace(
            part,
            rows=read_only(fit.rows[part.rows]),
            classes=classes,
            name=", ".join(names) or None,
            predictor=Predictor(
                partial(_features, fit.steps, part.predictor),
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


def _features(steps: tuple[Any, ...], inner: Predictor, X: Any) -> Any:
    return inner.features(transformed(steps, X))
