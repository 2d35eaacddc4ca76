"""Open any other estimator that holds SVMs, by a replay of its fit.

A few record what they drew or chose. That is read, since it needs neither a seed nor a fit.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from svmcheck.model.arrays import Rows, row_count
from svmcheck.model.errors import InputError
from svmcheck.model.labels import as_classes
from svmcheck.readers.objects.fit_calls import Given
from svmcheck.readers.objects.members import (
    Path,
    holds_an_svm,
    is_fitted,
    members_of,
    routes_metadata,
    svms_in,
    training_data,
    unknown_data,
)
from svmcheck.readers.objects.nested import (
    CLOSED,
    Nested,
    Route,
    classes_of,
    encoded,
    on_rows,
    relabelled,
)
from svmcheck.readers.objects.pipeline_features import are_same
from svmcheck.readers.objects.sklearn_estimator import family_of, require_fitted
from svmcheck.readers.objects.wrapper_outputs import (
    is_foreign,
    other_than_its_library,
    with_contradiction,
)
from svmcheck.readers.refusals import WATCH, of_object

FITTED_BEFOREHAND = (
    "An estimator in the model was fitted beforehand, and this X was assumed to be its data."
)

IN_ORDER = (
    "The model picks its folds or samples by row number, so the rows must be in the order of "
    "training."
)

_SEPARATE = (
    "TransformedTargetRegressor",
    "_MultiOutputEstimator",
    "OneVsRestClassifier",
    "_BaseVoting",
    "FixedThresholdClassifier",
)
"""These fit nothing to the outputs of their members, so each can be replaced by its optimum."""

_CHAINS = ("ClassifierChain", "RegressorChain")
_CHOOSERS = ("RFE", "SelfTrainingClassifier", "_BaseStacking", "TunedThresholdClassifierCV")
"""These fit SVMs that they do not keep."""


class _Columns(NamedTuple):
    """A step that picks a member's features."""

    columns: Rows

    def transform(self, X: Any) -> Any:
        return _as_array(X)[:, self.columns]


def replayed(fit: Nested) -> Iterator[Nested]:
    model, name = fit.model, type(fit.model).__name__
    members = members_of(model)
    paths = [path for path, member in members.items() if svms_in(member)]
    if not is_fitted(model):
        raise InputError(f"This {name} is not fitted. Call model.fit(X, y) first.")
    if not paths:
        raise InputError(f"This {name} has kept none of the SVMs that it fitted. {WATCH}")
    data = training_data(model, Given(fit.X, fit.y, fit.stated.sample_weight), paths)
    parameters = {id(member) for path, member in members.items() if not _is_learnt(path)}
    refitted = {type(members[path]) for path in data}
    foreign = is_foreign(model)
    chosen: dict[int, Path] = {}
    for path in paths:
        if path not in data and id(members[path]) not in parameters:
            raise unknown_data(model)
        # A parameter that happens to be fitted is only the pattern for its clones.
        pattern = path not in data and not _is_learnt(path) and type(members[path]) in refitted
        if pattern and foreign:
            fit = fit.noting(
                f"Its {_name_of(path)} was not checked, since the model's fit does not train it."
            )
        if not pattern and (id(members[path]) not in chosen or isinstance(path[-1], str)):
            chosen[id(members[path])] = path
    chained = family_of(model, _CHAINS) and model.cv is None  # on the true outputs
    if not (family_of(model, _SEPARATE) or chained):
        fit = entangled(fit)
    learnt = (m for path, m in members.items() if _is_learnt(path))
    fit = _as_ensemble(fit, learnt)
    if foreign:
        fit = fit.noting(f"What the {name} does with the outputs of its SVMs was not checked.")
    for path in chosen.values():
        inner = _member(fit, members[path], _name_of(path) if len(chosen) > 1 else None)
        if path not in data:
            yield replace(inner, assumption=FITTED_BEFOREHAND, route=CLOSED)
            continue
        same_rows = are_same(data[path].X, fit.X)
        yield replace(_given(inner, data[path]), opaque=fit.opaque or not same_rows)


def resampled(pipeline: Nested, last: Nested) -> Nested:
    """The last step of an imbalanced-learn pipeline, on the rows that its samplers made."""
    path = "steps", len(pipeline.model.steps) - 1, 1
    data = training_data(pipeline.model, Given(pipeline.X, pipeline.y, None), [path])
    if path not in data:
        raise unknown_data(pipeline.model)
    return _given(last, data[path])


def bagged(fit: Nested) -> Iterator[Nested]:
    """A member that takes weights gets all rows, each weighted by how often it was drawn."""
    from sklearn.utils.validation import has_fit_parameter

    model, n = fit.model, len(fit.rows)
    require_fitted(model, "estimators_")
    # Newer versions draw by the sample weights, and keep them. Older ones pass them on.
    drawn_by_weight = getattr(model, "_sample_weight", None) is not None
    if routes_metadata(model) or not (fit.stated.sample_weight is None or drawn_by_weight):
        yield from (replace(inner, obstacle=fit.obstacle) for inner in replayed(fit))
        return
    if not svms_in(model.estimators_[0]):
        raise of_object(model)
    draws, X = model.estimators_samples_, _as_array(fit.X, model)
    if len(draws) != len(model.estimators_) or max(map(np.max, draws)) >= n:
        raise unknown_data(model)
    fit = replace(fit.noting(IN_ORDER), stated=replace(fit.stated, sample_weight=None))
    fit = _as_ensemble(encoded(fit) if hasattr(model, "classes_") else fit)
    members = zip(model.estimators_, model.estimators_features_, draws, strict=True)
    for number, (member, columns, drawn) in enumerate(members, 1):
        inner = replace(_member(fit, member, f"member {number}"), X=X)
        if model.bootstrap_features or len(columns) < X.shape[1]:
            inner = replace(inner, X=X[:, columns], steps=(*fit.steps, _Columns(columns)))
        if has_fit_parameter(member, "sample_weight"):
            times = np.bincount(drawn, minlength=n)
            yield replace(inner, stated=replace(inner.stated, sample_weight=times))
        else:
            yield _renumbered(on_rows(inner, drawn))


def coded(fit: Nested) -> Iterator[Nested]:
    """Each member tells apart the two sides of one column of the code book."""
    require_fitted(fit.model, "estimators_")
    code = fit.model.code_book_[classes_of(fit)[0]].astype(int)
    fit = replace(_as_ensemble(fit), classes=None)
    for number, (member, y) in enumerate(zip(fit.model.estimators_, code.T, strict=True), 1):
        if np.ptp(y):  # a constant needs no SVM
            yield replace(_member(fit, member, f"code bit {number}"), y=y)


def selected(fit: Nested) -> Iterator[Nested]:
    """The last fit, on the columns that were kept."""
    require_fitted(fit.model, "estimator_")
    step = _Columns(np.flatnonzero(fit.model.support_))
    inner = replace(_member(_as_ensemble(fit), fit.model.estimator_), mixed=fit.mixed)
    yield replace(inner, X=step.transform(_as_array(fit.X, fit.model)), steps=(*fit.steps, step))


def self_trained(fit: Nested) -> Iterator[Nested]:
    """The last fit, on the given labels and those that the earlier fits have added."""
    require_fitted(fit.model, "transduction_")
    found, y = fit.model.transduction_, np.ravel(fit.y)
    given = fit.model.labeled_iter_ == 0
    if not np.array_equal(given, y != -1):
        raise InputError(
            "y marks other rows as unlabelled than it did in training. Pass the X and y that fit "
            "was given, with -1 for each unlabelled row."
        )
    inner = _member(entangled(_as_ensemble(fit)), fit.model.estimator_)
    inner = replace(inner, X=_as_array(fit.X), y=np.where(given, y, found), mixed=fit.mixed)
    yield on_rows(inner, np.flatnonzero(fit.model.labeled_iter_ >= 0))


def cross_validated(fit: Nested) -> Iterator[Nested]:
    if not {"estimator", "indices"} <= fit.model.keys():
        raise InputError(
            "Call cross_validate with return_estimator=True and return_indices=True, so that it "
            "keeps each fold's model and rows. Or call it inside `with svmcheck.watch()`."
        )
    folds, obstacle = (
        fit.model["indices"]["train"],
        "it holds one model for each fold. Audit one of them, on that fold's training rows.",
    )
    if max(map(np.max, folds)) >= len(fit.rows):
        raise InputError("X has fewer rows than cross_validate was given. Pass that X and y.")
    fit = replace(fit.noting(IN_ORDER), route=CLOSED, mixed=True, obstacle=obstacle)
    for number, (model, rows) in enumerate(zip(fit.model["estimator"], folds, strict=True), 1):
        yield on_rows(replace(fit, model=model, names=(f"fold {number}",)), rows)


def not_checked(others: Iterable[str]) -> str:
    return f"Not checked, since svmcheck audits only SVMs: {', '.join(dict.fromkeys(others))}."


def _as_ensemble(fit: Nested, members: Iterable[Any] = ()) -> Nested:
    """What holds for all its members."""
    fit = replace(with_contradiction(fit, other_than_its_library(fit)), mixed=True)
    if others := [
        type(m).__name__ for m in members if hasattr(m, "predict") and not holds_an_svm(m)
    ]:
        fit = fit.noting(not_checked(others))
    if family_of(fit.model, _CHOOSERS):
        fit = fit.noting(
            f"Only the SVMs that the {type(fit.model).__name__} has kept were checked. "
            "svmcheck.watch() checks its other fits too."
        )
    return fit


def entangled(fit: Nested) -> Nested:
    return replace(
        fit,
        obstacle=f"its {type(fit.model).__name__} may have other parts that were fitted to the "
        "outputs of these SVMs. Fit it again as the remedy says.",
    )


def _member(fit: Nested, member: Any, name: str | None = None) -> Nested:
    names = (*fit.names, name) if name else fit.names
    return replace(fit, model=member, names=names, route=_route_to(member, fit))


def _route_to(member: Any, fit: Nested) -> Route:
    """By the parameter that it is a clone of."""
    parameters = fit.model.get_params() if hasattr(fit.model, "get_params") else {}
    alike = [k for k, v in parameters.items() if "__" not in k and type(v) is type(member)]
    if len(alike) > 1:
        alike = [key for key in alike if repr(parameters[key]) == repr(member)]
    return fit.route.through(alike[0]) if len(alike) == 1 else CLOSED


def _given(fit: Nested, given: Given) -> Nested:
    """With the data that a replay has found, and the user's names for its labels."""
    X, y, weights = given
    if hasattr(fit.model, "classes_"):
        fit = _recoded(fit, y)
    # Other rows of the same width are a resample. Other columns are new features of each row.
    alike = getattr(X, "shape", None) == getattr(fit.X, "shape", None)
    if row_count(X) != len(fit.rows) or (alike and not are_same(X, fit.X)):
        fit = _renumbered(replace(fit, rows=np.arange(row_count(X))))
    return replace(fit, X=X, y=y, stated=replace(fit.stated, sample_weight=weights))


def _recoded(fit: Nested, own: Any) -> Nested:
    """With the user's names for its own labels, if those are just another coding of y."""
    if fit.y is None or np.size(fit.y) != np.size(own) or np.ndim(own) != 1:
        return fit
    (by_own, labels), (by_y, classes) = (as_classes(one, len(own)) for one in (own, fit.y))
    pairs = set(zip(by_own.tolist(), by_y.tolist(), strict=True))
    if not len(pairs) == len(labels) == len(classes):
        return fit
    return relabelled(fit, by_y, classes, own, {labels[i]: k for i, k in pairs})


def _renumbered(fit: Nested) -> Nested:
    note = (
        "Row numbers here count the rows as each SVM received them, and may differ from those of X."
    )
    return replace(fit.noting(note), rows=np.arange(len(fit.rows)), resampled=True, other_rows=None)


def _is_learnt(path: Path) -> bool:
    return str(path[0]).endswith("_")


def _name_of(path: Path) -> str:
    attribute, *keys = path
    if not keys:
        return str(attribute).strip("_").replace("_", " ")
    return "member " + ".".join(repr(k) if not isinstance(k, int) else str(k + 1) for k in keys)


def _as_array(X: Any, model: Any = None) -> Any:
    """As these wrappers pass it on: without a data frame's names."""
    from sklearn.utils import check_array

    try:
        X = check_array(X, accept_sparse="csr", dtype=None, ensure_all_finite=False)
    except (TypeError, ValueError) as error:
        raise InputError(f"X is not a table: {error!s:.200} Pass X as fit was given it.") from None
    if X.shape[1] != (features := getattr(model, "n_features_in_", X.shape[1])):
        raise InputError(
            f"X has {X.shape[1]:,} columns, but the model was fitted on {features:,}. Pass the X "
            "and y that fit was given."
        )
    return X
