"""Fit a CalibratedClassifierCV's calibrators again, once its SVMs hold the optimum."""

import copy
from typing import Any

import numpy as np

from svmcheck.model.arrays import Dense, Rows, Vector
from svmcheck.model.labels import as_classes
from svmcheck.model.problem import as_weights
from svmcheck.readers.objects.estimator import called, some_rows
from svmcheck.readers.objects.nested import Nested, is_pairwise, on_rows
from svmcheck.readers.objects.pipeline_features import undisturbed
from svmcheck.readers.objects.sklearn_wrappers import folds_of, is_ensemble, is_prefit
from svmcheck.readers.original import Mender, RefusedError


def recalibrate(fit: Nested, mend: Mender) -> None:
    """As fit did, on scores of rows that were held out. ``fit.model`` is changed in place."""
    members, n = fit.model.calibrated_classifiers_, len(fit.rows)
    if is_prefit(fit.model):
        raise RefusedError(
            "its calibration was fitted to other rows, which are unknown. Repair the frozen "
            "estimator, and calibrate that again."
        )
    class_of_row = as_classes(fit.y, n)[0]
    weights = None if fit.stated.sample_weight is None else as_weights(fit.stated.sample_weight, n)
    with undisturbed():
        folds = folds_of(fit)
        if is_ensemble(fit.model):
            held_out = [
                (test, _scores(fit, member.estimator, train, test))
                for member, (train, test) in zip(members, folds, strict=True)
            ]
        else:
            scores = [
                _scores(fit, _optimal_on(fit, train, mend), train, test) for train, test in folds
            ]
            held_out = [(np.concatenate([test for _, test in folds]), np.vstack(scores))]
        for member, (rows, table) in zip(members, held_out, strict=True):
            _fit(member, table, class_of_row[rows], None if weights is None else weights[rows])


def _optimal_on(fit: Nested, rows: Rows, mend: Mender) -> Any:
    """Without an ensemble the folds' models were not kept, and they were no more optimal."""
    from sklearn.base import clone

    fold = on_rows(fit, rows)
    twin = clone(fit.model.calibrated_classifiers_[0].estimator)
    try:
        twin.fit(*copy.deepcopy((fold.X, fold.y)))
    except Exception as error:  # the user's own model
        raise RefusedError(
            f"the folds of its calibration cannot be fitted again ({error!r:.200})."
        ) from None
    return mend(twin, fold.X, fold.y, fold.stated)


def _scores(fit: Nested, model: Any, train: Rows, test: Rows) -> Dense:
    X = some_rows(fit.X, test)
    X = np.asarray(X)[:, train] if is_pairwise(model) else X
    scores = np.reshape(called(model, "decision_function", X), (len(test), -1))
    classes = len(fit.model.classes_)
    if scores.shape[1] != (classes if classes > 2 else 1):
        raise RefusedError(
            "a fold of its calibration does not give a score for each class. Use stratified "
            "folds, and decision_function_shape='ovr'."
        )
    return scores


def _fit(member: Any, scores: Dense, class_of_row: Rows, weights: Vector | None) -> None:
    if member.method == "temperature":
        member.calibrators[0].fit(scores, class_of_row, weights)
        return
    first = int(scores.shape[1] == 1)  # a single score is that of the second class
    for k, (calibrator, column) in enumerate(zip(member.calibrators, scores.T, strict=True), first):
        calibrator.fit(column, 1 * (class_of_row == k), weights)
