"""The estimators within an estimator, and the data that its fit gives them.

That data is found by replay: a copy is fitted again, and the calls of its members' fit are
intercepted. The copy's own coefficients serve only to confirm that it has repeated the original.
"""

import copy
import inspect
import random
import threading
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from svmcheck.model.errors import InputError
from svmcheck.readers.containers import entries_of
from svmcheck.readers.objects.estimator import is_estimator, is_libraries_own
from svmcheck.readers.objects.fit_calls import Given, given_to
from svmcheck.readers.objects.pipeline_features import undisturbed
from svmcheck.readers.objects.sklearn_estimator import FAMILIES, family_of
from svmcheck.readers.refusals import WATCH
from svmcheck.runtime import progress
from svmcheck.runtime.interception import Call, intercepted

Path = tuple[Any, ...]
"""An attribute's name, and then keys and positions."""

_GIVEN = "_svmcheck_given"
_READY_MADE = ("FrozenEstimator", "FixedThresholdClassifier")  # these need no fit of their own
_QUIET = {"verbose": False, "memory": None}  # a replay prints nothing, and uses no cache on disk
_GENERATORS = (np.random.RandomState, np.random.Generator, random.Random)


class _Replay(NamedTuple):
    twin: Any
    members: Mapping[Path, Any]

    def given(self, path: Path) -> Given | None:
        return getattr(self.members.get(path), "__dict__", {}).get(_GIVEN)


def is_svm(model: Any) -> bool:
    own = getattr(model, "__dict__", ())
    return bool(family_of(model, FAMILIES)) or all(key in own for key in ("support_", "dual_coef_"))


def is_fitted(model: Any) -> bool:
    if family_of(model, ("Pipeline",)):
        return is_fitted(model.steps[-1][1])
    if any(name.endswith("_") for name in getattr(model, "__dict__", ())):
        return True
    # Someone's own class need not follow scikit-learn's convention.
    own = not is_libraries_own(model) or family_of(model, _READY_MADE) is not None
    return own and any(map(is_fitted, members_of(model).values()))


def members_of(model: Any) -> dict[Path, Any]:
    """The estimators that it holds itself, fitted or not."""
    return {path: value for path, value in _held_by(model) if _is_member(value)}


def svms_in(model: Any) -> list[Any]:
    """The fitted ones, at any depth."""
    return [part for part in estimators_in(model) if is_svm(part) and is_fitted(part)]


def holds_an_svm(model: Any) -> bool:
    """Fitted or not."""
    return any(map(is_svm, estimators_in(model)))


def routes_metadata(model: Any) -> bool:
    """An estimator can have asked for weights only while routing was on, as it was in training."""
    from sklearn import get_config

    asked = any("_metadata_request" in getattr(one, "__dict__", ()) for one in estimators_in(model))
    return asked or bool(get_config()["enable_metadata_routing"])


def deep_copy(model: Any, *within: Any, reseeded: bool = False) -> list[Any]:
    """A copy of the model, and then those of the given objects as they lie within that."""
    values = [value for part in estimators_in(model) for _, value in _held_by(part)]
    values += [getattr(value, "random_state", None) for value in values if hasattr(value, "split")]
    # A generator of folds cannot be copied, and is spent anyway.
    kept = {id(one): one for one in values if inspect.isgenerator(one)}
    if reseeded:  # the state that it had in training is lost
        kept |= {id(one): _fresh(one) for one in values if isinstance(one, _GENERATORS)}
    return copy.deepcopy([model, *within], kept)


def training_data(model: Any, given: Given, paths: list[Path]) -> dict[Path, Given]:
    """What the fit of the model gave these members. One that it does not fit is left out.

    Where a member of the replay has other coefficients, either the solver or the data may have
    differed. A second replay tells: data that depends on chance will not come twice.
    """
    name, members = type(model).__name__, members_of(model)
    try:
        with progress.task(f"Fitting a copy of the {name}"), undisturbed():
            first = _replay(model, given, paths)
            data = {path: found for path in paths if (found := first.given(path))}
            unlike = [
                p for p in data if _coefficients(members[p]) != _coefficients(first.members[p])
            ]
            second = _replay(model, given, paths) if unlike else first
    except Exception as error:  # the user's own model
        raise InputError(
            f"The {name} could not be fitted again, to find what its SVMs were trained on: "
            f"{error!r:.200}. Pass the X and y that fit was given. If they are those: {WATCH}"
        ) from error
    repeats = all(_digest(data[path]) == _digest(second.given(path)) for path in unlike)
    if not (repeats and (not unlike or _same_arrays(model, first.twin))):
        raise unknown_data(model)
    return data


def unknown_data(model: Any) -> InputError:
    return InputError(
        f"The data that the SVMs in this {type(model).__name__} were trained on cannot be "
        "reproduced. Either a random step has no fixed random_state, or these are not the X, y "
        f"and sample_weight that fit was given. {WATCH}"
    )


def _replay(model: Any, given: Given, paths: list[Path]) -> _Replay:
    import joblib
    from sklearn import config_context

    (twin,), thread = deep_copy(model, reseeded=True), threading.get_ident()
    members, routed = members_of(model), routes_metadata(model)
    for part in estimators_in(twin):
        vars(part).update({name: _QUIET[name] for name in vars(part).keys() & _QUIET.keys()})
    last = "", None

    def note(call: Call, /, *args: Any, **kwargs: Any) -> Any:
        nonlocal last
        if threading.get_ident() != thread:
            return call.proceed(*args, **kwargs)
        X, *rest = given_to(call, args, kwargs)
        if (key := _digest(X)) != last[0]:  # most members get the same X
            last = key, copy.deepcopy(X)
        own = Given(last[1], *copy.deepcopy(rest))  # boosting changes the weights in place
        value = call.proceed(*args, **kwargs)
        vars(call.target)[_GIVEN] = own
        return value

    methods = [(type(members[path]), name) for path in paths for name in ("fit", "fit_transform")]
    X, y, weights = copy.deepcopy(given)
    step = "" if routed else _weighted_step(model, members[paths[0]])
    named = {} if weights is None else {f"{step}sample_weight": weights}
    with (
        intercepted(methods, note),
        joblib.parallel_config(backend="sequential"),
        config_context(enable_metadata_routing=routed),
    ):
        twin.fit(*(X,) if y is None else (X, y), **named)
    return _Replay(twin, members_of(twin))


def _weighted_step(model: Any, member: Any) -> str:
    """A wrapper that only passes weights on to a pipeline takes them under its last step's name."""
    own = "sample_weight" in inspect.signature(model.fit).parameters
    return "" if own or not hasattr(member, "steps") else f"{member.steps[-1][0]}__"


def _coefficients(model: Any) -> str:
    names = "dual_coef_", "support_", "coef_", "intercept_"
    return _digest([[vars(svm).get(name) for name in names] for svm in svms_in(model)])


def _same_arrays(model: Any, twin: Any) -> bool:
    """What the wrapper itself has learnt, such as the weights of boosting or a chain's order."""
    arrays = {
        k: v for k, v in vars(model).items() if isinstance(v, np.ndarray) and v.dtype.kind in "biuf"
    }
    return all(np.array_equal(v, getattr(twin, k), equal_nan=True) for k, v in arrays.items())


def _digest(value: Any) -> str:
    import joblib

    return str(joblib.hash(value))


def _fresh(generator: Any) -> Any:
    return (
        np.random.default_rng() if isinstance(generator, np.random.Generator) else type(generator)()
    )


def estimators_in(model: Any) -> list[Any]:
    """The model and all estimators within it. Those within an SVM are its own affair."""
    found, waiting = {}, [model]
    while waiting:
        if id(part := waiting.pop()) not in found:
            found[id(part)] = part
            waiting += [] if is_svm(part) else members_of(part).values()
    return list(found.values())


def _is_member(value: Any) -> bool:
    """A fold of a calibration has no fit."""
    own = getattr(value, "__dict__", None)
    return isinstance(own, dict) and (is_estimator(value) or "estimator" in own)


def _held_by(model: Any) -> Iterator[tuple[Path, Any]]:
    return _contents(model if isinstance(model, dict) else getattr(model, "__dict__", {}), (), {})


def _contents(value: Any, path: Path, seen: dict[int, Any]) -> Iterator[tuple[Path, Any]]:
    if (entries := entries_of(value)) is None:
        yield path, value
    elif id(value) not in seen:
        seen[id(value)] = value
        for key, item in entries:
            yield from _contents(item, (*path, key), seen)
