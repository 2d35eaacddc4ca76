"""Compare a wrapper's predictions with those of the models within it."""

import inspect
from dataclasses import replace
from itertools import combinations
from typing import Any

import numpy as np

from svmcheck.model.arrays import Rows, row_count
from svmcheck.readers.objects.estimator import called, is_libraries_own, sampled_rows, some_rows
from svmcheck.readers.objects.fit_calls import as_instance_of
from svmcheck.readers.objects.members import is_fitted
from svmcheck.readers.objects.nested import Nested
from svmcheck.readers.stored import unelected, winners
from svmcheck.readers.tolerances import DISSENTING_SHARE, SAME_OUTPUT


def same_predictions(outer: Nested, inner: Nested) -> Nested:
    return with_contradiction(inner, _other_outputs(outer.model, outer.X, inner.model, inner.X))


def with_contradiction(fit: Nested, fact: str | None) -> Nested:
    return replace(fit, contradiction=fit.contradiction or fact)


def _other_outputs(wrapper: Any, X: Any, model: Any, features: Any) -> str | None:
    """For a wrapper that only passes its rows on."""
    if not is_fitted(model):  # which its own reader will say
        return None
    n = row_count(features)
    rows = _rows_to_try(wrapper, np.zeros(n, dtype=np.intp))
    fact = _compared(wrapper, some_rows(X, rows), model, some_rows(features, rows))
    # A step may depend on the whole batch, and then a sample has other features.
    return _compared(wrapper, X, model, features) if fact and len(rows) < n else fact


def is_foreign(wrapper: Any) -> bool:
    """Whether it is neither scikit-learn's own nor imbalanced-learn's."""
    return not (is_libraries_own(wrapper) or type(wrapper).__module__.startswith("imblearn."))


def other_than_its_library(fit: Nested) -> str | None:
    """A subclass must combine its members as scikit-learn's own class does."""
    model = fit.model
    ancestors = (cls for cls in type(model).__mro__ if cls.__module__.startswith("sklearn."))
    base = next((cls for cls in ancestors if hasattr(cls, "predict")), None)
    if base is None or inspect.isabstract(base) or not is_foreign(model):
        return None
    return _compared(model, fit.X, as_instance_of(base, model), fit.X)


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


def wrong_votes(wrapper: Any, X: Any, class_of_row: Rows, *, pairs: bool) -> str | None:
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


def other_calibration(wrapper: Any, X: Any) -> str | None:
    """A calibration must predict the class that its members find likeliest."""
    if is_libraries_own(wrapper):
        return None
    members = wrapper.calibrated_classifiers_
    chances = np.mean([called(member, "predict_proba", X) for member in members], axis=0)
    sides = [(None, k) for k in range(len(wrapper.classes_))]
    return _contradiction(
        wrapper, unelected(called(wrapper, "predict", X), wrapper.classes_, sides, chances)
    )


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
