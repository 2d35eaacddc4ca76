"""Open scikit-learn's wrappers, down to each SVM and the rows that it was fitted to."""

import copy
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

import numpy as np

from svmcheck.model.arrays import Rows, as_matrix
from svmcheck.model.errors import InputError
from svmcheck.model.labels import as_classes
from svmcheck.model.problem import as_weights, symmetric
from svmcheck.readers.objects.estimator import sampled_rows, some_rows
from svmcheck.readers.objects.pipeline_features import are_same, training_features, transformed
from svmcheck.readers.objects.sklearn_estimator import family_of, require_fitted
from svmcheck.readers.objects.wrapper_outputs import other_calibration, other_outputs, wrong_votes
from svmcheck.readers.reading import Settings
from svmcheck.readers.training.interpretation import REST, against_the_rest
from svmcheck.readers.training.posing import class_weights, find_class, listed

_RANDOM_FEATURES = "The pipeline gives other features at each call, and one draw was assumed."


@dataclass(frozen=True, eq=False)
class Nested:
    """A model at some depth of wrappers, with the data that it was fitted to.

    Attributes:
        rows: Which rows of the user's X those are.
        classes: The user's names for the labels 0 and 1, where a wrapper put those in their place.
        wrappers, names: What it lies within, and what sets it apart from its siblings there.
        steps: Those of the pipelines that it lies within.
        replay: Whether to replay their training, or take the features that they give now.
        rebuilt: Whether that has given other features.
        assumption, contradiction, unconfirmed: As in `Readings`.
    """

    model: Any
    X: Any
    y: Any
    stated: Settings
    rows: Rows
    classes: tuple[Any, ...] | None = None
    wrappers: tuple[str, ...] = ()
    names: tuple[str, ...] = ()
    steps: tuple[Any, ...] = ()
    replay: bool = False
    rebuilt: bool = False
    assumption: str | None = None
    contradiction: str | None = None
    unconfirmed: str | None = None


def expendable(model: Any) -> Any:
    """A copy of a wrapper, since a call may move a step's random state on."""
    if family_of(model, tuple(_OPENERS)) is None:
        return model
    try:
        return copy.deepcopy(model)
    except Exception:  # it holds what cannot be copied, such as a generator of folds
        return model


def unwrapped(fit: Nested) -> Iterator[Nested]:
    if (family := family_of(fit.model, tuple(_OPENERS))) is None:
        yield fit
        return
    for inner in _OPENERS[family](replace(fit, wrappers=(*fit.wrappers, type(fit.model).__name__))):
        yield from unwrapped(inner)


def _pipeline(fit: Nested) -> Iterator[Nested]:
    for name, step in fit.model.steps[:-1]:
        if hasattr(step, "fit_resample"):
            raise InputError(
                f"The step {name!r} resamples the rows, so the SVM's training data is unknown. "
                "Resample first, and audit the SVM on the result."
            )
    steps = [step for _, step in fit.model.steps[:-1] if step not in (None, "passthrough")]
    later = transformed(steps, fit.X)
    inner = replace(fit, model=fit.model.steps[-1][1], X=later, steps=(*fit.steps, *steps))
    sample = some_rows(fit.X, sampled_rows(np.zeros(len(fit.rows), dtype=np.intp)))
    if not are_same(transformed(steps, sample), transformed(steps, sample)):
        unconfirmed = "a step of its pipeline is random"  # so no wrapper can be compared with it
        yield replace(
            inner, assumption=_RANDOM_FEATURES, contradiction=None, unconfirmed=unconfirmed
        )
        return
    inner = _same_predictions(fit, inner)
    if fit.replay:
        X, assumption = training_features(steps, fit.X, fit.y, later)
        rebuilt = fit.rebuilt or X is not later
        inner = replace(inner, X=X, assumption=assumption or fit.assumption, rebuilt=rebuilt)
    yield inner


def _search(fit: Nested) -> Iterator[Nested]:
    if not fit.model.refit:
        raise InputError(
            "This search has refit=False, so it kept no model. Nested it with refit=True."
        )
    require_fitted(fit.model, "best_estimator_")
    yield _same_predictions(fit, replace(fit, model=fit.model.best_estimator_))


def _frozen(fit: Nested) -> Iterator[Nested]:
    assumption = "A frozen estimator was fitted beforehand, and this X was assumed to be its data."
    yield _same_predictions(fit, replace(fit, model=fit.model.estimator, assumption=assumption))


def _one_vs_rest(fit: Nested) -> Iterator[Nested]:
    require_fitted(fit.model, "estimators_")
    class_of_row, classes = _classes(fit)
    fit = _with_contradiction(fit, wrong_votes(fit.model, fit.X, class_of_row, pairs=False))
    positives = range(len(classes)) if len(classes) > 2 else [1]
    for k, model in zip(positives, fit.model.estimators_, strict=True):
        inner = replace(fit, model=model, y=1 * (class_of_row == k))
        if len(classes) == 2:
            yield _relabelled(inner, class_of_row, classes, 0, 1)
        else:
            named = replace(inner, names=(*fit.names, against_the_rest(classes[k])))
            yield _relabelled(named, class_of_row, classes, None, k)


def _one_vs_one(fit: Nested) -> Iterator[Nested]:
    """Each model saw only its pair's rows, and is positive for the later class."""
    require_fitted(fit.model, "estimators_")
    class_of_row, classes = _classes(fit)
    fit = _with_contradiction(fit, wrong_votes(fit.model, fit.X, class_of_row, pairs=True))
    pairs = combinations(range(len(classes)), 2)
    for (i, j), model in zip(pairs, fit.model.estimators_, strict=True):
        whole = replace(fit, model=model, y=1 * (class_of_row == j))
        inner = _on_rows(whole, np.flatnonzero(np.isin(class_of_row, (i, j))))
        yield _relabelled(inner, class_of_row, classes, i, j)


def _calibrated(fit: Nested) -> Iterator[Nested]:
    """An ensemble has one model for each fold, fitted to the rows outside it."""
    require_fitted(fit.model, "calibrated_classifiers_")
    fit = _with_contradiction(fit, other_calibration(fit.model, fit.X))
    models = [member.estimator for member in fit.model.calibrated_classifiers_]
    if len(models) == 1 and (
        fit.model.ensemble is False or family_of(models[0], ("FrozenEstimator",))
    ):
        yield replace(fit, model=models[0])
        return
    _classes(fit)
    folds = _training_folds(fit)
    if len(folds) != len(models):
        raise InputError("The calibration's folds cannot be drawn again. Give it a list of splits.")
    for number, (model, rows) in enumerate(zip(models, folds, strict=True), 1):
        yield _on_rows(replace(fit, model=model, names=(*fit.names, f"fold {number}")), rows)


def _training_folds(fit: Nested) -> list[Rows]:
    from sklearn.model_selection import check_cv

    splitter = check_cv(
        copy.deepcopy(fit.model.cv) if hasattr(fit.model.cv, "split") else fit.model.cv,
        fit.y,
        classifier=True,
    )
    random = getattr(splitter, "shuffle", hasattr(splitter, "random_state"))
    if random and not isinstance(splitter.random_state, int | np.integer):
        raise InputError(
            "The calibration's folds were shuffled without a seed, so their rows are unknown. "
            "Give its cv a whole number as random_state, or use ensemble=False."
        )
    try:
        return [np.arange(len(fit.rows))[train] for train, _ in splitter.split(fit.X, fit.y)]
    except (ValueError, IndexError) as error:
        raise InputError(f"The calibration's folds cannot be drawn again: {error!s:.200}") from None


def _classes(fit: Nested) -> tuple[Rows, tuple[Any, ...]]:
    if fit.y is None:
        raise InputError("y is missing. A classifier needs one label for each row of X.")
    if getattr(fit.model, "multilabel_", False):
        raise InputError(
            "This model is multilabel. Audit each of its estimators_ with its own column of y."
        )
    class_of_row, classes = as_classes(fit.y, len(fit.rows))
    fitted = tuple(fit.model.classes_.tolist())
    if [find_class(label, classes) for label in fitted] != list(range(len(classes))):
        raise InputError(
            f"The model has the labels {listed(fitted)}, but the data has {listed(classes)}. "
            "Pass the X and y that fit was given."
        )
    return class_of_row, fit.classes or classes


def _relabelled(
    fit: Nested, class_of_row: Rows, classes: tuple[Any, ...], negative: int | None, positive: int
) -> Nested:
    stated = fit.stated
    if stated.class_weight is not None and not isinstance(stated.class_weight, str):
        weights = class_weights(
            stated.class_weight, class_of_row, (0, 1) if fit.classes else classes
        )
        by_side = {0: 1.0 if negative is None else weights[negative], 1: weights[positive]}
        stated = replace(stated, class_weight=by_side)
    names = REST if negative is None else classes[negative], classes[positive]
    return replace(fit, stated=stated, classes=names)


def _on_rows(fit: Nested, rows: Rows) -> Nested:
    from sklearn.utils import get_tags

    X = some_rows(fit.X, rows)
    if get_tags(fit.model).input_tags.pairwise:
        X = symmetric(as_matrix(fit.X, "X"), "With a precomputed kernel, X")[np.ix_(rows, rows)]
    stated = fit.stated
    if stated.sample_weight is not None:
        stated = replace(
            stated, sample_weight=as_weights(stated.sample_weight, len(fit.rows))[rows]
        )
    return replace(fit, X=X, y=np.asarray(fit.y)[rows], stated=stated, rows=fit.rows[rows])


def _same_predictions(outer: Nested, inner: Nested) -> Nested:
    return _with_contradiction(inner, other_outputs(outer.model, outer.X, inner.model, inner.X))


def _with_contradiction(fit: Nested, fact: str | None) -> Nested:
    return replace(fit, contradiction=fit.contradiction or fact)


_OPENERS: dict[str, Callable[[Nested], Iterator[Nested]]] = {
    "Pipeline": _pipeline,
    "BaseSearchCV": _search,
    "FrozenEstimator": _frozen,
    "OneVsRestClassifier": _one_vs_rest,
    "OneVsOneClassifier": _one_vs_one,
    "CalibratedClassifierCV": _calibrated,
}
