"""One fitted SVM in scikit-learn's style, with no wrapper around it."""

import copy
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from svmcheck.model.arrays import Matrix, as_matrix
from svmcheck.model.errors import InputError
from svmcheck.model.labels import as_classes
from svmcheck.model.problem import as_weights
from svmcheck.readers import refusals
from svmcheck.readers.objects import sklearn_kernel
from svmcheck.readers.objects.any_estimator import Estimator
from svmcheck.readers.objects.own_outputs import is_libraries_own, rows_to_confirm, some_rows
from svmcheck.readers.objects.sklearn_linear import LINEAR_ESTIMATORS, read_linear_estimator
from svmcheck.readers.reading import Readings, Settings
from svmcheck.readers.stored import StoredModel
from svmcheck.readers.training.interpretation import interpret
from svmcheck.readers.training.posing import training_of
from svmcheck.readers.training.support_rows import wrong_data


def family_of(model: Any, names: tuple[str, ...]) -> str | None:
    """The first of these classes that the model is, by name, so that none has to be imported."""
    ancestors = {ancestor.__name__ for ancestor in type(model).__mro__}
    return next((name for name in names if name in ancestors), None)


def require_fitted(model: Any, attribute: str) -> None:
    if not hasattr(model, attribute):
        raise InputError(f"This {type(model).__name__} is not fitted. Call model.fit(X, y) first.")


def read_estimator(model: Any, X: Any, y: Any, stated: Settings) -> Readings:
    family = family_of(model, (*LINEAR_ESTIMATORS, "BaseLibSVM"))
    if family is None and not sklearn_kernel.has_support_vectors(model):
        raise refusals.of_object(model)
    require_fitted(model, "intercept_")
    _require_column_names(model, X)
    by_function = callable(getattr(model, "kernel", None))
    table = sklearn_kernel.gram_matrix(model, X) if by_function else as_matrix(X, "X")
    n = table.shape[0]
    weights = as_weights(stated.sample_weight, n)
    classified = hasattr(model, "classes_") and y is not None
    class_of_row = as_classes(y, n)[0] if classified else np.zeros(n, dtype=np.intp)
    estimator = Estimator(copy.copy(model))  # the result outlives a refit of the caller's model
    if family in LINEAR_ESTIMATORS:
        stored = read_linear_estimator(estimator, str(family), class_of_row, weights)
    else:
        stored = sklearn_kernel.read_kernel_estimator(estimator, weights)
    if not by_function:
        _require_shape(model, stored, table, y, stated)
    if estimator.runs:
        run = partial(estimator.run, kind=stored.kind, sides=[f.sides for f in stored.functions])
        stored = replace(stored, run=run)
    if is_libraries_own(model):
        stored = replace(stored, sample=rows_to_confirm(stored, table, class_of_row))
    given = X if stored.sample is None else some_rows(X, stored.sample)
    return interpret(stored, table, y, stated, given)


def _require_column_names(model: Any, X: Any) -> None:
    names = zip(getattr(X, "columns", ()), getattr(model, "feature_names_in_", ()), strict=False)
    for column, (given, fitted) in enumerate(names):
        if isinstance(given, str) and given != fitted:
            raise InputError(
                f"Column {column} of X (counting from 0) is {given!r}, but the model was fitted "
                f"with {fitted!r} there. Pass X[model.feature_names_in_]."
            )


def _require_shape(model: Any, stored: StoredModel, X: Matrix, y: Any, stated: Settings) -> None:
    shape = getattr(model, "shape_fit_", None)
    # Older scikit-learn-intelex keeps its class weights under that name.
    rows = shape[0] if isinstance(shape, tuple) else X.shape[0]
    if X.shape[1] != (features := getattr(model, "n_features_in_", X.shape[1])):
        raise InputError(
            f"X has {X.shape[1]:,} columns, but the model was fitted on {features:,}. This is not "
            "the training data: pass the X and y that fit was given."
        )
    if X.shape[0] != rows:
        look = "a subset of" if X.shape[0] < rows else "more than"
        fact = (
            f"X has {X.shape[0]:,} rows, but the model was fitted on {rows:,}, so this looks like "
            f"{look} the training data"
        )
        training = training_of(X, y, stored.kernel, stored.kind, stated)
        raise wrong_data(stored, training, fact, "Pass the X and y that fit was given.")
