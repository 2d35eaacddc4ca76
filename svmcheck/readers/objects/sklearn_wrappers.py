"""Open scikit-learn's wrappers, down to each SVM and the rows that it was fitted to.

Those here follow a fixed rule, so their predictions are compared with their SVMs' on the way.
"""

import copy
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import combinations
from typing import Any

import numpy as np

from svmcheck.model.arrays import Rows
from svmcheck.model.errors import InputError
from svmcheck.readers.objects import ensembles
from svmcheck.readers.objects.ensembles import FITTED_BEFOREHAND, IN_ORDER
from svmcheck.readers.objects.estimator import is_estimator, sampled_rows, some_rows
from svmcheck.readers.objects.members import deep_copy, holds_an_svm, is_svm, svms_in
from svmcheck.readers.objects.nested import CLOSED, Nested, classes_of, encoded, on_rows, relabelled
from svmcheck.readers.objects.pipeline_features import are_same, training_features, transformed
from svmcheck.readers.objects.sklearn_data import rows_of_steps, unused_words
from svmcheck.readers.objects.sklearn_estimator import family_of, require_fitted
from svmcheck.readers.objects.wrapper_outputs import (
    other_calibration,
    same_predictions,
    with_contradiction,
    wrong_votes,
)
from svmcheck.readers.refusals import WATCH
from svmcheck.readers.training.interpretation import against_the_rest

_SOLVER_KEYS = ("tol", "max_iter", "learning_rate", "eta0")
_RANDOM_FEATURES = (
    "The pipeline gives different features at each call, so those of training are unknown, and "
    f"those of one call were assumed. {WATCH}"
)
_ONLY_THE_WINNER = (
    "Only the winner of the search was checked. svmcheck.watch() checks the fits that chose it."
)


def is_wrapper(model: Any) -> bool:
    return _opener(model) is not None


def private_copy(model: Any) -> Any:
    """One that outlives a refit. A wrapper's is deep: a call may move a step's random state on."""
    with suppress(Exception):  # it may hold what cannot be copied
        model = deep_copy(model)[0] if is_wrapper(model) else copy.copy(model)
    return model


def unwrapped(fit: Nested) -> Iterator[Nested]:
    if (opener := _opener(fit.model)) is None:
        yield fit
        return
    name = "cross_validate" if isinstance(fit.model, dict) else type(fit.model).__name__
    for inner in opener(replace(fit, wrappers=(*fit.wrappers, name))):
        yield from unwrapped(inner)


def _opener(model: Any) -> Callable[[Nested], Iterator[Nested]] | None:
    if isinstance(model, dict) and "fit_time" in model:
        return ensembles.cross_validated
    if family := family_of(model, tuple(_OPENERS)):
        return _OPENERS[family]
    wraps = is_estimator(model) and not is_svm(model) and holds_an_svm(model)
    return ensembles.replayed if wraps else None


def _pipeline(fit: Nested) -> Iterator[Nested]:
    """Its last step, and any other that holds an SVM, such as one that selects features."""
    *earlier, (_, last) = fit.model.steps
    holders = [k for k, (_, step) in enumerate(earlier) if svms_in(step)]
    if holds_an_svm(last) or not holders:
        yield _last_step(fit, whole=True)
    else:
        fit = ensembles.entangled(fit.noting(ensembles.not_checked([type(last).__name__])))
    for k in holders:
        head = copy.copy(fit.model)
        head.steps, name = earlier[: k + 1], f"step {earlier[k][0]!r}"
        yield _last_step(replace(fit, model=head, names=(*fit.names, name), mixed=True))


def _last_step(fit: Nested, *, whole: bool = False) -> Nested:
    *earlier, (name, last) = fit.model.steps
    acting = [step for _, step in earlier if step not in (None, "passthrough")]
    steps = [step for step in acting if not hasattr(step, "fit_resample")]
    later = transformed(steps, fit.X)
    other_rows = fit.other_rows or unused_words(steps, later)
    weighted = fit.stated.sample_weight is not None  # then a scaler's count may be their sum
    inner = replace(
        fit,
        model=last,
        X=later,
        steps=(*fit.steps, *steps),
        route=fit.route.through(name, named_in_fit=True),
        other_rows=other_rows or (None if weighted else rows_of_steps(steps, len(fit.rows))),
    )
    sample = some_rows(fit.X, sampled_rows(np.zeros(len(fit.rows), dtype=np.intp)))
    if not are_same(transformed(steps, sample), transformed(steps, sample)):
        unconfirmed = "a step of its pipeline is random"  # so no wrapper can be compared with it
        return replace(
            inner, assumption=_RANDOM_FEATURES, contradiction=None, unconfirmed=unconfirmed
        )
    inner = same_predictions(fit, inner) if whole else inner
    if len(steps) < len(acting) and holds_an_svm(last):
        inner = ensembles.resampled(fit, replace(inner, other_rows=None))
    elif fit.replay:
        X, assumption = training_features(steps, fit.X, fit.y, later)
        rebuilt = fit.rebuilt or X is not later
        inner = replace(inner, X=X, assumption=assumption or fit.assumption, rebuilt=rebuilt)
    return inner


def _search(fit: Nested) -> Iterator[Nested]:
    if not fit.model.refit:
        raise InputError(
            f"This search has refit=False, so it kept no model. Use refit=True. Or: {WATCH}"
        )
    require_fitted(fit.model, "best_estimator_")
    chosen = getattr(fit.model, "best_params_", {}).items()  # they override any that are set
    overrides = any(
        key.endswith(_SOLVER_KEYS) or hasattr(value, "predict") for key, value in chosen
    )
    route = CLOSED if overrides else fit.route.through("estimator")
    winner = replace(fit.noting(_ONLY_THE_WINNER), model=fit.model.best_estimator_, route=route)
    yield same_predictions(fit, winner)


def _frozen(fit: Nested) -> Iterator[Nested]:
    inner = replace(fit, model=fit.model.estimator, assumption=FITTED_BEFOREHAND, route=CLOSED)
    yield same_predictions(fit, inner)


def _one_vs_rest(fit: Nested) -> Iterator[Nested]:
    require_fitted(fit.model, "estimators_")
    if fit.model.multilabel_:
        yield from ensembles.replayed(fit)
        return
    class_of_row, classes = classes_of(fit)
    fit = with_contradiction(fit, wrong_votes(fit.model, fit.X, class_of_row, pairs=False))
    fit = replace(fit, route=fit.route.through("estimator"))
    positives = range(len(classes)) if len(classes) > 2 else [1]
    for k, model in zip(positives, fit.model.estimators_, strict=True):
        inner, y = replace(fit, model=model), 1 * (class_of_row == k)
        if len(classes) == 2:
            yield relabelled(inner, class_of_row, classes, y, {0: 0, 1: 1})
        else:
            named = replace(inner, names=(*fit.names, against_the_rest(fit.users_name(classes[k]))))
            yield relabelled(named, class_of_row, classes, y, {0: None, 1: k})


def _one_vs_one(fit: Nested) -> Iterator[Nested]:
    """Each model saw only its pair's rows, and is positive for the later class."""
    require_fitted(fit.model, "estimators_")
    class_of_row, classes = classes_of(fit)
    fit = with_contradiction(fit, wrong_votes(fit.model, fit.X, class_of_row, pairs=True))
    fit = replace(fit, route=fit.route.through("estimator"))
    pairs = combinations(range(len(classes)), 2)
    for (i, j), model in zip(pairs, fit.model.estimators_, strict=True):
        inner, y = replace(fit, model=model), 1 * (class_of_row == j)
        whole = relabelled(inner, class_of_row, classes, y, {0: i, 1: j})
        yield on_rows(whole, np.flatnonzero(np.isin(class_of_row, (i, j))))


def _calibrated(fit: Nested) -> Iterator[Nested]:
    """An ensemble has one model for each fold, fitted to the rows outside it."""
    require_fitted(fit.model, "calibrated_classifiers_")
    fit = with_contradiction(fit, other_calibration(fit.model, fit.X))
    route = CLOSED if fit.model.estimator is None else fit.route.through("estimator")
    inner = replace(fit, route=route, calibrations=(*fit.calibrations, fit))
    models = [member.estimator for member in fit.model.calibrated_classifiers_]
    if is_prefit(fit.model):
        yield replace(inner, model=models[0], assumption=FITTED_BEFOREHAND, route=CLOSED)
        return
    classes_of(fit)
    if not np.isin(models[0].classes_.astype(str), fit.model.classes_.astype(str)).all():
        inner = encoded(inner)  # as temperature scaling does with words
    if not is_ensemble(fit.model):
        yield replace(inner, model=models[0])
        return
    folds = [train for train, _ in folds_of(fit)]
    if len(folds) != len(models):
        raise InputError(f"The calibration's folds cannot be drawn again. {WATCH}")
    for number, (model, rows) in enumerate(zip(models, folds, strict=True), 1):
        named = replace(inner.noting(IN_ORDER), model=model, names=(*fit.names, f"fold {number}"))
        yield on_rows(named, rows)


def is_prefit(calibration: Any) -> bool:
    """Whether its estimator was fitted beforehand, to other rows."""
    first = calibration.calibrated_classifiers_[0].estimator
    frozen = family_of(first, ("FrozenEstimator",)) is not None
    return frozen or (isinstance(calibration.cv, str) and calibration.cv == "prefit")


def is_ensemble(calibration: Any) -> bool:
    return len(calibration.calibrated_classifiers_) > 1 or calibration.ensemble is not False


def folds_of(fit: Nested) -> list[tuple[Rows, Rows]]:
    """A calibration's rows for training, and those that are held out."""
    from sklearn.model_selection import check_cv

    splitter = check_cv(
        copy.deepcopy(fit.model.cv) if hasattr(fit.model.cv, "split") else fit.model.cv,
        fit.y,
        classifier=True,
    )
    random = getattr(splitter, "shuffle", hasattr(splitter, "random_state"))
    unseeded = random and not isinstance(splitter.random_state, int | np.integer)
    if unseeded and is_ensemble(fit.model):
        raise InputError(
            "The calibration's folds were shuffled without a seed, so their rows are unknown. "
            f"Give its cv a whole number as random_state, or use ensemble=False. Or: {WATCH}"
        )
    try:
        rows = np.arange(len(fit.rows))
        return [(rows[train], rows[test]) for train, test in splitter.split(fit.X, fit.y)]
    except (ValueError, IndexError) as error:
        raise InputError(
            f"The calibration's folds cannot be drawn again: {error!s:.200} {WATCH}"
        ) from None


_OPENERS: dict[str, Callable[[Nested], Iterator[Nested]]] = {
    "Pipeline": _pipeline,
    "BaseSearchCV": _search,
    "FrozenEstimator": _frozen,
    "OneVsRestClassifier": _one_vs_rest,
    "OneVsOneClassifier": _one_vs_one,
    "CalibratedClassifierCV": _calibrated,
    "BaseBagging": ensembles.bagged,
    "OutputCodeClassifier": ensembles.coded,
    "RFE": ensembles.selected,
    "SelfTrainingClassifier": ensembles.self_trained,
}
