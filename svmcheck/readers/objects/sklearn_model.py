"""A scikit-learn model of any depth, as the readings of all the SVMs in it."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from svmcheck.limits import DENSE_ENTRIES
from svmcheck.model.arrays import Vector, read_only
from svmcheck.model.errors import InputError
from svmcheck.model.labels import as_classes
from svmcheck.readers.data.record import Data
from svmcheck.readers.objects.estimator import called
from svmcheck.readers.objects.pipeline_features import transformed
from svmcheck.readers.objects.sklearn_estimator import read_estimator
from svmcheck.readers.objects.sklearn_wrappers import Nested, private_copy, unwrapped
from svmcheck.readers.reading import Predictor, Reading, Readings, Settings, WrongDataError
from svmcheck.readers.refusals import imported
from svmcheck.readers.training.alignment import columns_of, counts_from_zero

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
    X = _as_fitted(model, X) if isinstance(X, Data) else X
    n = X.shape[0] if getattr(X, "shape", ()) else len(X) if hasattr(X, "__len__") else 0
    top = Nested(private_copy(model), X, y, stated, np.arange(n))
    fits = list(unwrapped(top))
    if not fits[0].wrappers:
        return _read(top)

    def replayed() -> Readings | None:
        if not any(fit.steps and fit.assumption is None for fit in fits):
            return None
        again = list(unwrapped(replace(top, replay=True)))
        return _whole(top, again) if any(fit.rebuilt or fit.assumption for fit in again) else None

    try:
        return replace(_whole(top, fits), replayed=replayed)
    except WrongDataError:
        if (whole := replayed()) is None:
            raise
        return whole


def _whole(top: Nested, fits: list[Nested]) -> Readings:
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
        source=" in ".join([wholes[0].source, *reversed(fits[0].wrappers)]),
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
    return replace(whole, notes=whole.notes + notes)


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
            predictor=partial(_predicted, wrapper, fit.steps, part.predictor),
        )


def _predicted(
    wrapper: Any, steps: tuple[Any, ...], inner: Predictor, X: Any
) -> tuple[Any, Vector | None]:
    """With a single function, the wrapper's own labels count: a calibration moves the boundary."""
    features, signs = inner(transformed(steps, X))
    if wrapper is None or signs is None:
        return features, signs
    positive = getattr(wrapper, "classes_", (-1, 1))[1]
    return features, signs * ((np.ravel(called(wrapper, "predict", X)) == positive) == (signs > 0))


def _as_fitted(model: Any, data: Data) -> Any:
    """A data file in the form that the estimator takes: by column name, if it knows any."""
    names = list(getattr(model, "feature_names_in_", ()))
    if names and data.names:
        if missing := [name for name in names if name.strip() not in data.columns]:
            raise InputError(
                f"The model was fitted with a column {missing[0]!r}, which the data lacks."
            )
        return imported("pandas").DataFrame({name: data.columns[name.strip()] for name in names})
    if not data.literal:
        return data.X
    stored = getattr(model, "support_vectors_", getattr(model, "coef_", None))
    in_use = None if stored is None else np.unique(stored.nonzero()[-1])
    table = columns_of(data, counts_from_zero(data, in_use), getattr(model, "n_features_in_", None))
    if isinstance(table, np.ndarray) or np.prod(table.shape, dtype=float) > DENSE_ENTRIES:
        return table
    return table.toarray()  # many steps refuse sparse rows, and all take dense ones


def known_words(model: Any) -> frozenset[str]:
    """The classes and categories of all its estimators, so that "NA" among them is not a gap."""
    words: set[str] = set()
    for fitted in _attributes(model, set()):
        for values in (fitted.get("classes_", ()), *(fitted.get("categories_") or ())):
            words.update(value for value in np.ravel(values) if isinstance(value, str))
    return frozenset(words)


def _attributes(part: Any, seen: set[int]) -> Iterator[dict[str, Any]]:
    if id(part) in seen:
        return
    seen.add(id(part))
    if hasattr(part, "get_params") or hasattr(part, "estimator"):  # a fold of a calibration too
        yield vars(part)
        part = list(vars(part).values())
    if isinstance(part, list | tuple):
        for inner in part:
            yield from _attributes(inner, seen)
