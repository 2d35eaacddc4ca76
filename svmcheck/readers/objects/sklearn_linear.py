"""The problems of scikit-learn's linear SVMs: those of LIBLINEAR, and those of SGD.

SGD minimises ½·alpha·‖w‖² + (1/n)·Σ sᵢ·lossᵢ with a free b, so C = 1/(alpha·n). It divides by the
number of rows whatever they weigh, and its squared losses have no factor ½.

SGDOneClassSVM adds ν·b to that, with the loss max(0, −f). At its optimum the rows outside weigh
ν·n, where those of a `Problem` weigh ν·Σs. Its alpha is ν, which only sets the scale of f.
"""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from svmcheck.model.arrays import Rows, Vector, as_number
from svmcheck.model.errors import InputError
from svmcheck.readers import refusals
from svmcheck.readers.objects.estimator import Estimator
from svmcheck.readers.old_versions import installed_version, saved_by
from svmcheck.readers.reading import Settings
from svmcheck.readers.stored import StoredModel, one_vs_rest
from svmcheck.readers.training.posing import find_class

_OF_SGD = ("SGDClassifier", "SGDRegressor", "SGDOneClassSVM")
LINEAR_FAMILIES = ("LinearSVC", "LinearSVR", *_OF_SGD)

_HINGES = {"hinge": "hinge", "squared_hinge": "squared_hinge"}
_TUBES = {"epsilon_insensitive": "hinge", "squared_epsilon_insensitive": "squared_hinge"}
_OTHER_LOSSES = {
    "log_loss": refusals.LOGISTIC,
    "log": refusals.LOGISTIC,
    "squared_error": refusals.LEAST_SQUARES,
    "squared_loss": refusals.LEAST_SQUARES,
}


def read_linear_estimator(
    estimator: Estimator, family: str, class_of_row: Rows, weights: Vector, stated: Settings
) -> tuple[StoredModel, Settings]:
    """With the stated settings, whose ν is the estimator's, as a `Problem` means them."""
    model, labels, kind = estimator.model, estimator.labels, estimator.kind
    loss = _loss(estimator)
    W, b = np.asarray(estimator.weights), np.asarray(estimator.intercepts)
    if len(W) != (len(labels) if len(labels) > 2 else 1) or len(b) not in (1, len(W)):
        raise InputError(
            "This model was altered after fitting: coef_ has the wrong shape. Fit it again."
        )
    by_sgd, n = family in _OF_SGD, len(weights)
    if kind == "one_class":
        nu = model.nu if stated.nu is None else as_number(stated.nu, "nu")
        recorded = Settings(nu=_share_outside(model.nu, weights))
        stated = stated if stated.nu is None else replace(stated, nu=_share_outside(nu, weights))
        recorded = replace(recorded, C=one_class_scale(model) / (nu * n))
    else:
        # For "balanced", LinearSVC sums the sample weights of a class, and SGD counts its rows.
        totals = np.bincount(class_of_row, None if by_sgd else weights)
        penalty = "free" if by_sgd else "penalized"
        recorded = Settings(
            C=1 / (model.alpha * n) if by_sgd else model.C,
            epsilon=None if labels else model.epsilon,
            loss=loss,
            intercept=penalty if model.fit_intercept else "none",
            intercept_scaling=getattr(model, "intercept_scaling", None)
            if model.fit_intercept
            else None,
            class_weight=_class_weight(model, labels, totals),
        )
    stored = StoredModel(
        source=estimator.source,
        kind=kind,
        labels=labels,
        functions=one_vs_rest(W, np.broadcast_to(b, len(W)), len(labels)),
        features=W.shape[1],
        recorded=recorded,
    )
    return stored, stated


def solver_of(model: Any, family: str) -> str:
    """As a `SolverLog` names it."""
    return "sgd" if family in _OF_SGD else (_HINGES | _TUBES)[model.loss]


def one_class_scale(model: Any) -> int:
    """ν/alpha. Before scikit-learn 1.9 alpha was ν/2, which doubles f.

    Only a file names the version that fitted it, but those before 1.8 gave it an unused C.
    """
    version = tuple(map(int, (saved_by(model) or installed_version()).split(".")[:2]))
    return 2 if "C" in vars(model) or version < (1, 9) else 1


def _share_outside(nu: float, weights: Vector) -> float:
    total = math.fsum(weights)
    if not 0 < nu * len(weights) < total:
        raise InputError(
            "SGDOneClassSVM has an optimum only if nu is above 0 and below the mean sample "
            f"weight. Here nu is {nu:g}, and that mean is {total / len(weights):g}. Fit it with "
            "another nu."
        )
    return nu * (len(weights) / total)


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


def _loss(estimator: Estimator) -> str:
    """As a `Problem` names it. A model of any other problem is refused."""
    model, losses = estimator.model, _TUBES if estimator.kind == "regression" else _HINGES
    subject, penalty = f"This {type(model).__name__}", getattr(model, "penalty", "l2")
    if getattr(model, "multi_class", None) == "crammer_singer":
        raise refusals.other_problem(subject, refusals.CRAMMER_SINGER)
    if model.loss not in losses:
        problem = _OTHER_LOSSES.get(model.loss, f"a model with the {model.loss} loss")
        raise refusals.other_problem(subject, problem)
    if getattr(model, "learning_rate", None) in ("pa1", "pa2"):
        raise refusals.other_problem(subject, refusals.PASSIVE_AGGRESSIVE)
    if penalty == "l1" or (penalty == "elasticnet" and model.l1_ratio):
        mixed = penalty == "elasticnet" and model.l1_ratio < 1
        raise refusals.other_problem(
            subject, refusals.ELASTIC_NET if mixed else refusals.L1_PENALTY
        )
    if penalty in (None, "none") or getattr(model, "alpha", 1) == 0:
        raise refusals.other_problem(subject, "a model with no penalty")
    if estimator.kind == "one_class" and not model.fit_intercept:
        raise refusals.other_problem(subject, "a one-class model with no offset")
    if getattr(model, "early_stopping", False):
        raise InputError(
            f"{subject} held some rows out for early stopping, so its training data is unknown. "
            "Fit it with early_stopping=False."
        )
    return losses[model.loss]
