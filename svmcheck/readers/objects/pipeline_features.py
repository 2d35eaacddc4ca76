"""The features that a pipeline's steps gave in training, which need not be those they give now.

A pipeline trains on each step's fit_transform, and predicts on its transform. A randomised PCA, a
target encoder and many others make the two differ. Such a step's features are taken from what it
records, or else found by replaying it on a clone.
"""

import copy
import inspect
import random
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np

from svmcheck.model.arrays import Rows, as_matrix, dense
from svmcheck.model.errors import InputError
from svmcheck.model.matching import rows_differ
from svmcheck.readers.objects.estimator import called
from svmcheck.readers.objects.recorded_features import half_the_digits, recorded_features
from svmcheck.readers.refusals import WATCH
from svmcheck.readers.tolerances import NAMED_ROW

_MEMBERS = {
    "Pipeline.fit_transform": "steps",
    "FeatureUnion.fit_transform": "transformer_list",
    "ColumnTransformer.fit_transform": "transformers_",
}
"""Where the steps that only combine others keep them, each second in a tuple."""


class _UnrepeatableError(Exception):
    """Its argument is the name of a step."""


def transformed(steps: Sequence[Any], X: Any) -> Any:
    for step in steps:
        X = called(step, "transform", X)
    return X


def training_features(steps: Sequence[Any], X: Any, y: Any, later: Any) -> tuple[Any, str | None]:
    """The features of training, or else ``later`` with the reason why that is an assumption."""
    try:
        with undisturbed():
            for step in steps:
                X = _as_in_training(step, y).transform(copy.deepcopy(X))
    except _UnrepeatableError as error:
        return later, (
            f"The pipeline's {error} gave other features during fit than it gives now, and "
            "without a fixed random_state those cannot be reproduced. So the present features "
            f"were assumed. {WATCH}"
        )
    except Exception as error:  # the user's own steps
        return later, (
            f"The pipeline's steps could not be fitted again ({error!r:.100}), so their features "
            f"in training were assumed to be those that they give now. {WATCH}"
        )
    return later if are_same(X, later) else X, None


def are_same(A: Any, B: Any) -> bool:
    try:
        first, second = as_matrix(A, "A"), as_matrix(B, "B")
    except InputError:  # text or gaps, for a pipeline that lies within this one
        import joblib

        return bool(joblib.hash(A) == joblib.hash(B))
    if first.shape != second.shape:
        return False
    return not rows_differ(first, second, NAMED_ROW).any() or (
        _in_float32(B) and bool(_within_rounding(dense(first), second, second).all())
    )


def with_own_vectors(features: Any, vectors: Any, numberings: Iterable[Rows]) -> Any:
    """Features in float32 cannot be computed again to their last digits. An SVM has kept those of
    its support vectors, which take the place of the rows that they are a rounding of."""
    if not _in_float32(features) or not isinstance(vectors, np.ndarray):
        return features
    table = np.array(features)
    for rows in numberings:
        named = ((rows >= 0) & (rows < len(table))).all() and table[rows].shape == vectors.shape
        if named and _within_rounding(vectors, table[rows], table).all():
            table[rows] = vectors
            return table
    return features


def _in_float32(features: Any) -> bool:
    """Whether they are a dense table of that type."""
    return hasattr(features, "__array__") and np.asarray(features).dtype == np.float32


def _within_rounding(A: Any, B: Any, table: Any) -> Any:
    """Each column goes by its own size, so that a large one hides no change in the others."""
    sizes = np.abs(table).max(axis=0)
    return np.abs(A - B) <= np.maximum(half_the_digits(np.float32) * sizes, NAMED_ROW * sizes.max())


def _as_in_training(step: Any, y: Any) -> Any:
    """The step, or a copy whose transform does to the training rows what fit_transform did."""
    from sklearn.base import TransformerMixin

    plain = inspect.unwrap(TransformerMixin.fit_transform)
    method = inspect.unwrap(getattr(type(step), "fit_transform", plain))
    if method is plain:
        return step
    twin = copy.copy(step)
    if (where := _MEMBERS.get(method.__qualname__)) and method.__module__.startswith("sklearn."):
        members = [(name, _as_in_training(one, y), *rest) for name, one, *rest in vars(step)[where]]
        vars(twin).update({where: members, "n_jobs": None})
    else:
        twin.transform = partial(_features, step, y)
    return twin


def _features(step: Any, y: Any, X: Any) -> Any:
    """A replay with a seed is exact, and one without can look right by chance."""
    later, ways = called(step, "transform", X), [_recorded, _replayed]
    seeded = isinstance(getattr(step, "random_state", None), int | np.integer)
    for way in reversed(ways) if seeded else ways:
        if (features := way(step, X, y, later)) is not None:
            return features
    raise _UnrepeatableError(type(step).__name__)


def _recorded(step: Any, X: Any, y: Any, later: Any) -> Any:
    features = recorded_features(step, X)
    return None if features is None else 0 * later + features  # in a data frame, if that is one


def _replayed(step: Any, X: Any, y: Any, later: Any) -> Any:
    from sklearn.base import clone

    twin = clone(step, safe=False)
    features = twin.fit_transform(*copy.deepcopy((X, y)))
    if are_same(features, later):
        return features
    afterwards = called(twin, "transform", X)
    if are_same(features, afterwards):  # another draw, but one with no such difference
        return later
    if not are_same(afterwards, later):
        return None
    again = clone(step, safe=False).fit_transform(*copy.deepcopy((X, y)))
    return features if are_same(features, again) else None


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
