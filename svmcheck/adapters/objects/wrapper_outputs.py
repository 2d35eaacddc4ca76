"""Whether a wrapper predicts what the SVMs within it do, on a few rows."""

from itertools import combinations
from typing import Any

import numpy as np

from svmcheck.adapters.objects.own_outputs import called, sampled_rows, some_rows, winner_ignored
from svmcheck.adapters.tolerances import DISSENTING_SHARE
from svmcheck.model.arrays import Rows
from svmcheck.tolerances import DEFAULT_TOL


def other_outputs(wrapper: Any, X: Any, model: Any, features: Any) -> str | None:
    """For a wrapper that only passes its rows on."""
    if not hasattr(model, "n_features_in_"):
        return None
    rows = sampled_rows(np.zeros(np.shape(features)[0], dtype=np.intp))
    for method in ("predict", "decision_function"):
        if hasattr(model, method) and hasattr(wrapper, method):
            ours = np.asarray(called(model, method, some_rows(features, rows)))
            theirs = np.asarray(called(wrapper, method, some_rows(X, rows)))
            if ours.shape != theirs.shape or _differing(ours, theirs).mean() > DISSENTING_SHARE:
                return _fact(wrapper)
    return None


def is_random(pipeline: Any, X: Any, n: int) -> bool:
    """Whether it gives the same rows other scores the second time."""
    if not hasattr(pipeline.steps[-1][1], "n_features_in_"):
        return False
    method = "decision_function" if hasattr(pipeline, "decision_function") else "predict"
    sample = some_rows(X, sampled_rows(np.zeros(n, dtype=np.intp)))
    first, second = (np.asarray(called(pipeline, method, sample)) for _ in range(2))
    return bool(_differing(first, second).any())


def wrong_votes(wrapper: Any, X: Any, class_of_row: Rows, *, pairs: bool) -> str | None:
    """Where one class wins every comparison, a multiclass wrapper must predict it."""
    rows, classes = sampled_rows(class_of_row), wrapper.classes_
    X, k = some_rows(X, rows), len(classes)
    columns = getattr(wrapper, "pairwise_indices_", None)
    X = X.toarray() if columns and hasattr(X, "toarray") else X
    predicted = np.asarray(called(wrapper, "predict", X))
    sides = combinations(range(k), 2) if pairs or k == 2 else ((None, j) for j in range(k))
    votes = []
    for at, model in enumerate(wrapper.estimators_):
        own = np.asarray(X)[:, columns[at]] if columns else X
        votes.append(np.where(np.asarray(called(model, "predict", own)) == 1, 1.0, -1.0))
    wrong = winner_ignored(predicted, classes, zip(sides, votes, strict=True))
    return _fact(wrapper) if wrong.mean() > DISSENTING_SHARE else None


def _differing(ours: Any, theirs: Any) -> Any:
    if ours.dtype.kind != "f":
        return ours != theirs
    return ~np.isclose(theirs, ours, rtol=0, atol=DEFAULT_TOL * np.ptp(ours), equal_nan=True)


def _fact(wrapper: Any) -> str:
    return f"its {type(wrapper).__name__} does not predict as the SVM within it does"
