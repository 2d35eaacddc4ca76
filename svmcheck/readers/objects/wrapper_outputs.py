"""Whether a wrapper predicts what the SVMs within it do."""

from itertools import combinations
from typing import Any

import numpy as np

from svmcheck.model.arrays import Rows
from svmcheck.readers.objects.estimator import called, is_libraries_own, sampled_rows, some_rows
from svmcheck.readers.objects.sklearn_estimator import family_of
from svmcheck.readers.stored import unelected, winners
from svmcheck.readers.tolerances import DISSENTING_SHARE, SAME_OUTPUT


def other_outputs(wrapper: Any, X: Any, model: Any, features: Any) -> str | None:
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
            if fact := _fact(wrapper, ours.shape != theirs.shape or _differing(ours, theirs)):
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
    return _fact(wrapper, np.any(wrong, axis=0))


def other_calibration(wrapper: Any, X: Any) -> str | None:
    """A calibration must predict the class that its members find likeliest."""
    if is_libraries_own(wrapper):
        return None
    members = wrapper.calibrated_classifiers_
    chances = np.mean([called(member, "predict_proba", X) for member in members], axis=0)
    sides = [(None, k) for k in range(len(wrapper.classes_))]
    return _fact(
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


def _fact(wrapper: Any, wrong: Any) -> str | None:
    if np.mean(wrong) <= DISSENTING_SHARE * is_libraries_own(wrapper):
        return None
    return f"its {type(wrapper).__name__} does not predict as the SVM within it does"
