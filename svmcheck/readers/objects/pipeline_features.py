"""The features that a pipeline's steps gave in training, which need not be those they give now.

A pipeline trains on each step's fit_transform, and predicts on its transform. A randomised PCA, a
target encoder and many others make the two differ. Whether a step does is found by replaying it.
"""

import copy
import inspect
import random
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from svmcheck.model.arrays import as_matrix
from svmcheck.model.errors import InputError
from svmcheck.model.matching import rows_differ
from svmcheck.readers.objects.estimator import called
from svmcheck.readers.tolerances import NAMED_ROW

_UNSEEDED = (
    "The pipeline's steps give other features in training than afterwards, and fitting them again "
    "does not repeat that, as it would with a seed. So the later features were assumed."
)


def transformed(steps: Sequence[Any], X: Any) -> Any:
    for step in steps:
        X = called(step, "transform", X)
    return X


def training_features(steps: Sequence[Any], X: Any, y: Any, later: Any) -> tuple[Any, str | None]:
    """The features of training, or else ``later`` with the reason why that is an assumption."""
    try:
        with undisturbed():
            features, twins = _replay(steps, X, y)
            if are_same(features, later):
                return later, None
            afterwards = transformed(twins, X)
            if are_same(features, afterwards):  # another draw, but one with no such difference
                return later, None
            if are_same(afterwards, later) and are_same(features, _replay(steps, X, y)[0]):
                return features, None
    except Exception as error:  # the user's own steps
        return later, (
            f"The pipeline's steps could not be fitted again ({error!r:.100}), so their features "
            "in training were assumed to be those that they give now."
        )
    return later, _UNSEEDED


def are_same(A: Any, B: Any) -> bool:
    try:
        A, B = as_matrix(A, "A"), as_matrix(B, "B")
    except InputError:  # text or gaps, for a pipeline that lies within this one
        import joblib

        return bool(joblib.hash(A) == joblib.hash(B))
    return A.shape == B.shape and not rows_differ(A, B, NAMED_ROW).any()


def _replay(steps: Sequence[Any], X: Any, y: Any) -> tuple[Any, list[Any]]:
    """What fit did, on clones of the steps that have a fit_transform of their own."""
    from sklearn.base import TransformerMixin, clone

    plain, twins = inspect.unwrap(TransformerMixin.fit_transform), []
    for step in steps:
        if inspect.unwrap(getattr(type(step), "fit_transform", plain)) is plain:
            X = called(step, "transform", X)
        else:
            step = clone(step, safe=False)
            X = step.fit_transform(*copy.deepcopy((X, y)))
        twins.append(step)
    return X, twins


@contextmanager
def undisturbed() -> Iterator[None]:
    """A step without a seed draws from the global generators, which are the caller's."""
    states = np.random.get_state(), random.getstate()  # noqa: NPY002
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # the caller saw them in training
            yield
    finally:
        np.random.set_state(states[0])  # noqa: NPY002
        random.setstate(states[1])
