"""scikit-learn's LinearSVC, LinearSVR and SGDClassifier, which keep only w and b."""

from typing import Any

import numpy as np

from svmcheck.model.arrays import Rows, Vector
from svmcheck.model.errors import InputError
from svmcheck.readers import refusals
from svmcheck.readers.objects.any_estimator import Estimator
from svmcheck.readers.objects.sklearn_kernel import source_of
from svmcheck.readers.reading import Settings
from svmcheck.readers.stored import StoredModel, one_vs_rest
from svmcheck.readers.training.classes import find_class

LINEAR_ESTIMATORS = ("LinearSVC", "LinearSVR", "SGDClassifier")

_LOSSES = {
    "hinge": "hinge",
    "squared_hinge": "squared_hinge",
    "epsilon_insensitive": "hinge",
    "squared_epsilon_insensitive": "squared_hinge",
}


def read_linear_estimator(
    estimator: Estimator, family: str, class_of_row: Rows, weights: Vector
) -> StoredModel:
    model, labels = estimator.model, estimator.labels
    _require_svm(model, family)
    W, b = np.asarray(estimator.weights), np.asarray(estimator.intercepts)
    if len(W) != (len(labels) if len(labels) > 2 else 1) or len(b) not in (1, len(W)):
        raise InputError("This model was altered after fitting: coef_ has the wrong shape.")
    intercept = (
        "none" if not model.fit_intercept else "free" if family == "SGDClassifier" else "penalized"
    )
    if family == "SGDClassifier":  # it averages the loss, and balances by rows whatever they weigh
        C, weights = 1 / (model.alpha * len(weights)), np.ones(len(weights))
    else:
        C = model.C
    return StoredModel(
        source=source_of(model),
        kind="classification" if labels else "regression",
        labels=labels,
        functions=one_vs_rest(W, np.broadcast_to(b, len(W)), len(labels)),
        features=W.shape[1],
        recorded=Settings(
            C=C,
            epsilon=None if labels else model.epsilon,
            loss=_LOSSES[model.loss],
            intercept=intercept,
            intercept_scaling=getattr(model, "intercept_scaling", None)
            if model.fit_intercept
            else None,
            class_weight=_class_weight(model, labels, np.bincount(class_of_row, weights)),
        ),
    )


def _class_weight(model: Any, labels: tuple[Any, ...], totals: Any) -> dict[Any, float]:
    given = getattr(model, "class_weight", None)
    if given == "balanced" and totals.all():
        return dict(zip(labels, totals.sum() / (len(totals) * totals), strict=False))
    if not isinstance(given, dict):
        return {}
    # Some versions look the label "1" up as the number 1.
    found = ((find_class(key, labels), weight) for key, weight in given.items())
    exact = {label: given[label] for label in labels if label in given}
    return {labels[k]: weight for k, weight in found if k is not None} | exact


def _require_svm(model: Any, family: str) -> None:
    subject = f"This {type(model).__name__}"
    if getattr(model, "multi_class", None) == "crammer_singer":
        raise refusals.other_problem(subject, refusals.CRAMMER_SINGER)
    if model.loss == "log_loss":
        raise refusals.other_problem(subject, refusals.LOGISTIC)
    if model.loss not in _LOSSES or (family == "SGDClassifier" and "hinge" not in model.loss):
        raise refusals.other_problem(subject, f"a model with the {model.loss} loss")
    if getattr(model, "learning_rate", None) in ("pa1", "pa2"):
        raise refusals.other_problem(subject, refusals.PASSIVE_AGGRESSIVE)
    penalty = getattr(model, "penalty", "l2")
    if penalty == "l1" or (penalty == "elasticnet" and model.l1_ratio):
        raise refusals.other_problem(subject, refusals.L1_PENALTY)
    if penalty is None or getattr(model, "alpha", 1) == 0:
        raise refusals.other_problem(subject, "a model with no penalty")
    if getattr(model, "early_stopping", False):
        raise InputError(
            f"{subject} held some rows out for early stopping, so its training data is unknown. "
            "Fit it with early_stopping=False."
        )
