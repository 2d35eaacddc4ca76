"""Open scikit-learn's wrappers, down to each SVM and the rows that it was fitted to.

On the way, each wrapper's predictions are compared with those of the models within it.
"""

import copy
import inspect
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from svmcheck.model.arrays import Rows, as_matrix
from svmcheck.model.errors import InputError
from svmcheck.model.labels import as_classes
from svmcheck.model.problem import as_weights, symmetric
from svmcheck.readers.objects.estimator import called, is_libraries_own, sampled_rows, some_rows
from svmcheck.readers.objects.pipeline_features import are_same, training_features, transformed
from svmcheck.readers.objects.sklearn_data import attributes_of, rows_of_steps
from svmcheck.readers.objects.sklearn_estimator import family_of, require_fitted
from svmcheck.readers.reading import Settings
from svmcheck.readers.stored import unelected, winners
from svmcheck.readers.tolerances import DISSENTING_SHARE, SAME_OUTPUT
from svmcheck.readers.training.interpretation import REST, against_the_rest
from svmcheck.readers.training.posing import class_weights, find_class, listed

_SOLVER_KEYS = ("tol", "max_iter", "learning_rate", "eta0")
_RANDOM_FEATURES = "The pipeline gives other features at each call, and one draw was assumed."


class Route(NamedTuple):
    """What stands before the name of an SVM's parameter in the outermost ``set_params``, and in its
    ``fit``. The first is None if no setting would reach the SVM."""

    settings: str | None = ""
    fit: str = ""

    def through(self, name: str, *, named_in_fit: bool = False) -> "Route":
        settings = None if self.settings is None else f"{self.settings}{name}__"
        return Route(settings, self.fit + f"{name}__" * named_in_fit)


_DIRECT, _CLOSED = Route(), Route(None)


@dataclass(frozen=True, eq=False)
class Nested:
    """A model at some depth of wrappers, with the data that it was fitted to.

    Attributes:
        rows: Which rows of the user's X those are.
        classes: The user's names for the labels 0 and 1, where a wrapper put those in their place.
        wrappers, names: What it lies within, and what sets it apart from its siblings there.
        steps: Those of the pipelines that it lies within.
        calibrations: Those that it lies within, each with its own data.
        other_rows: As in `Reading`, by the record of those steps.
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
    route: Route = _DIRECT
    calibrations: "tuple[Nested, ...]" = ()
    other_rows: str | None = None
    replay: bool = False
    rebuilt: bool = False
    assumption: str | None = None
    contradiction: str | None = None
    unconfirmed: str | None = None


def private_copy(model: Any) -> Any:
    """One that outlives a refit. A wrapper's is deep: a call may move a step's random state on."""
    try:
        return deep_copy(model) if family_of(model, tuple(_OPENERS)) else copy.copy(model)
    except Exception:  # it holds what cannot be copied
        return model


def deep_copy(model: Any) -> Any:
    """A generator of folds cannot be copied, and is spent anyway."""
    values = (value for own in attributes_of(model) for value in own.values())
    return copy.deepcopy(model, {id(one): one for one in values if inspect.isgenerator(one)})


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
    name, last = fit.model.steps[-1]
    weighted = fit.stated.sample_weight is not None  # then a scaler's count may be their sum
    inner = replace(
        fit,
        model=last,
        X=later,
        steps=(*fit.steps, *steps),
        route=fit.route.through(name, named_in_fit=True),
        other_rows=fit.other_rows or (None if weighted else rows_of_steps(steps, len(fit.rows))),
    )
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
            "This search has refit=False, so it kept no model. Fit it with refit=True."
        )
    require_fitted(fit.model, "best_estimator_")
    chosen = getattr(fit.model, "best_params_", {}).items()  # they override any that are set
    overrides = any(
        key.endswith(_SOLVER_KEYS) or hasattr(value, "predict") for key, value in chosen
    )
    route = _CLOSED if overrides else fit.route.through("estimator")
    yield _same_predictions(fit, replace(fit, model=fit.model.best_estimator_, route=route))


def _frozen(fit: Nested) -> Iterator[Nested]:
    assumption = "A frozen estimator was fitted beforehand, and this X was assumed to be its data."
    inner = replace(fit, model=fit.model.estimator, assumption=assumption, route=_CLOSED)
    yield _same_predictions(fit, inner)


def _one_vs_rest(fit: Nested) -> Iterator[Nested]:
    require_fitted(fit.model, "estimators_")
    class_of_row, classes = _classes(fit)
    fit = _with_contradiction(fit, _wrong_votes(fit.model, fit.X, class_of_row, pairs=False))
    fit = replace(fit, route=fit.route.through("estimator"))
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
    fit = _with_contradiction(fit, _wrong_votes(fit.model, fit.X, class_of_row, pairs=True))
    fit = replace(fit, route=fit.route.through("estimator"))
    pairs = combinations(range(len(classes)), 2)
    for (i, j), model in zip(pairs, fit.model.estimators_, strict=True):
        whole = replace(fit, model=model, y=1 * (class_of_row == j))
        inner = on_rows(whole, np.flatnonzero(np.isin(class_of_row, (i, j))))
        yield _relabelled(inner, class_of_row, classes, i, j)


def _calibrated(fit: Nested) -> Iterator[Nested]:
    """An ensemble has one model for each fold, fitted to the rows outside it."""
    require_fitted(fit.model, "calibrated_classifiers_")
    fit = _with_contradiction(fit, _other_calibration(fit.model, fit.X))
    route = _CLOSED if fit.model.estimator is None else fit.route.through("estimator")
    fit = replace(fit, route=route, calibrations=(*fit.calibrations, fit))
    models = [member.estimator for member in fit.model.calibrated_classifiers_]
    if not is_ensemble(fit.model):
        yield replace(fit, model=models[0])
        return
    _classes(fit)
    folds = [train for train, _ in folds_of(fit)]
    if len(folds) != len(models):
        raise InputError("The calibration's folds cannot be drawn again. Give it a list of splits.")
    for number, (model, rows) in enumerate(zip(models, folds, strict=True), 1):
        yield on_rows(replace(fit, model=model, names=(*fit.names, f"fold {number}")), rows)


def is_ensemble(calibration: Any) -> bool:
    first, *others = calibration.calibrated_classifiers_
    frozen = family_of(first.estimator, ("FrozenEstimator",))
    return bool(others) or not (calibration.ensemble is False or frozen)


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
            "Give its cv a whole number as random_state, or use ensemble=False."
        )
    try:
        rows = np.arange(len(fit.rows))
        return [(rows[train], rows[test]) for train, test in splitter.split(fit.X, fit.y)]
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


def on_rows(fit: Nested, rows: Rows) -> Nested:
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
    return _with_contradiction(inner, _other_outputs(outer.model, outer.X, inner.model, inner.X))


def _with_contradiction(fit: Nested, fact: str | None) -> Nested:
    return replace(fit, contradiction=fit.contradiction or fact)


def _other_outputs(wrapper: Any, X: Any, model: Any, features: Any) -> str | None:
    """For a wrapper that only passes its rows on."""
    if not _is_fitted(model):  # which its own reader will say
        return None
    n = features.shape[0] if hasattr(features, "shape") else len(features)
    rows = _rows_to_try(wrapper, np.zeros(n, dtype=np.intp))
    fact = _compared(wrapper, some_rows(X, rows), model, some_rows(features, rows))
    # A step may depend on the whole batch, and then a sample has other features.
    return _compared(wrapper, X, model, features) if fact and len(rows) < n else fact


def _compared(wrapper: Any, X: Any, model: Any, features: Any) -> str | None:
    for method in ("predict", "decision_function"):
        if hasattr(model, method) and hasattr(wrapper, method):
            ours = np.asarray(called(model, method, features))
            theirs = np.asarray(called(wrapper, method, X))
            if fact := _contradiction(
                wrapper, ours.shape != theirs.shape or _differing(ours, theirs)
            ):
                return fact
    return None


def _wrong_votes(wrapper: Any, X: Any, class_of_row: Rows, *, pairs: bool) -> str | None:
    """A multiclass wrapper must predict a class that its estimators elect."""
    classes = wrapper.classes_
    X, k = some_rows(X, _rows_to_try(wrapper, class_of_row)), len(classes)
    columns = getattr(wrapper, "pairwise_indices_", None)
    X = X.toarray() if columns and hasattr(X, "toarray") else X
    answers = [called(wrapper, "predict", X)]
    if hasattr(wrapper, "decision_function") and not is_libraries_own(wrapper):
        answers.append(winners(called(wrapper, "decision_function", X), classes))
    sides = [*(combinations(range(k), 2) if pairs or k == 2 else ((None, j) for j in range(k)))]
    scores = [
        _scores(model, np.asarray(X)[:, columns[at]] if columns else X)
        for at, model in enumerate(wrapper.estimators_)
    ]
    wrong = [unelected(labels, classes, sides, np.column_stack(scores)) for labels in answers]
    return _contradiction(wrapper, np.any(wrong, axis=0))


def _other_calibration(wrapper: Any, X: Any) -> str | None:
    """A calibration must predict the class that its members find likeliest."""
    if is_libraries_own(wrapper):
        return None
    members = wrapper.calibrated_classifiers_
    chances = np.mean([called(member, "predict_proba", X) for member in members], axis=0)
    sides = [(None, k) for k in range(len(wrapper.classes_))]
    return _contradiction(
        wrapper, unelected(called(wrapper, "predict", X), wrapper.classes_, sides, chances)
    )


def _is_fitted(model: Any) -> bool:
    if family_of(model, ("FrozenEstimator",)):
        return _is_fitted(model.estimator)
    if hasattr(model, "steps"):
        return _is_fitted(model.steps[-1][1])
    return any(name.endswith("_") for name in getattr(model, "__dict__", ()))


def _rows_to_try(wrapper: Any, class_of_row: Rows) -> Rows:
    return sampled_rows(class_of_row) if is_libraries_own(wrapper) else np.arange(len(class_of_row))


def _scores(model: Any, X: Any) -> Any:
    if hasattr(model, "decision_function"):
        return np.ravel(called(model, "decision_function", X))
    return np.where(np.asarray(called(model, "predict", X)) == 1, 1.0, -1.0)


def _differing(ours: Any, theirs: Any) -> Any:
    if ours.dtype.kind != "f" or theirs.dtype.kind not in "fiu":
        return ours.astype(object) != theirs.astype(object)
    return ~np.isclose(theirs, ours, rtol=0, atol=SAME_OUTPUT * np.ptp(ours), equal_nan=True)


def _contradiction(wrapper: Any, wrong: Any) -> str | None:
    if np.mean(wrong) <= DISSENTING_SHARE * is_libraries_own(wrapper):
        return None
    return f"its {type(wrapper).__name__} does not predict as the SVM within it does"


_OPENERS: dict[str, Callable[[Nested], Iterator[Nested]]] = {
    "Pipeline": _pipeline,
    "BaseSearchCV": _search,
    "FrozenEstimator": _frozen,
    "OneVsRestClassifier": _one_vs_rest,
    "OneVsOneClassifier": _one_vs_one,
    "CalibratedClassifierCV": _calibrated,
}
