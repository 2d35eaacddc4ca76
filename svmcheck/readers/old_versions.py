"""Estimators that another version of scikit-learn saved.

Such a one lacks the parameters that were added since. It may well predict, but get_params, clone
and even repr raise. A new parameter's default keeps the old behaviour, so a copy is given those.
"""

import copy
import inspect
from collections.abc import Callable, Iterator
from functools import cache, wraps
from typing import Any, Concatenate, ParamSpec, TypeVar

from svmcheck.model.errors import InputError
from svmcheck.readers.containers import entries_of

_SAVED_BY = "_svmcheck_saved_by"
_LIBRARIES = ("sklearn", "imblearn")
_Rest = ParamSpec("_Rest")
_Read = TypeVar("_Read")


def of_any_version(
    read: Callable[Concatenate[Any, _Rest], _Read],
) -> Callable[Concatenate[Any, _Rest], _Read]:
    """The reader then gets an up-to-date model, and blames what else it lacks on its age."""

    @wraps(read)
    def reader(model: Any, /, *rest: _Rest.args, **named: _Rest.kwargs) -> _Read:
        current = _up_to_date(model)
        try:
            return read(current, *rest, **named)
        except AttributeError as error:
            if current is model and not saved_by(model):
                raise
            fact = f"This {type(model).__name__} cannot be read: {error!s:.200}."
            raise InputError(f"{fact} {way_in(saved_by(model))}") from error

    return reader


def _up_to_date(model: Any) -> Any:
    """The model itself, or else a copy with every parameter of the installed version."""
    parts = list(objects_in(model))
    for part in parts:
        _require_idf(part)
    if not any(map(_new_parameters, parts)):
        return model
    try:
        model = copy.deepcopy(model)
    except Exception:  # then it was never pickled
        return model
    for part in objects_in(model):
        if new := _new_parameters(part):
            vars(part).update(new)
    return model


def mark(model: Any, version: str) -> None:
    """Keep the version that its file names, which scikit-learn forgets on loading."""
    for part in filter(_is_of_library, objects_in(model)):
        if hasattr(part, "get_params"):
            vars(part).setdefault(_SAVED_BY, version)


def saved_by(model: Any) -> str | None:
    """The version of scikit-learn, if it is known to be another."""
    return getattr(model, "__dict__", {}).get(_SAVED_BY)


def installed_version() -> str:
    import sklearn

    return str(sklearn.__version__)


def way_in(version: str | None) -> str:
    """For a model that no longer loads or predicts."""
    here = installed_version()
    opening = f"It was saved by scikit-learn {version}, and this is {here}."
    if version is None:
        opening = (
            f"It may have been saved by another version of scikit-learn than the installed {here}."
        )
    return (
        f"{opening} Run svmcheck with the version that saved it, if that is 1.7 or later. "
        "Otherwise export it there with skl2onnx and audit that file, or fit it again here."
    )


def objects_in(model: Any) -> Iterator[Any]:
    """It, and all that its estimators and containers hold, each once."""
    waiting, seen = [model], {}
    while waiting:
        if id(part := waiting.pop()) in seen:
            continue
        seen[id(part)] = part
        yield part
        entries = entries_of(part)
        if entries is None and _is_of_library(part):
            entries = entries_of(vars(part))
        waiting.extend(item for _, item in entries or ())


def _is_of_library(part: Any) -> bool:
    packages = (str(cls.__module__).partition(".")[0] for cls in type(part).__mro__)
    return hasattr(part, "__dict__") and any(name in _LIBRARIES for name in packages)


def _new_parameters(part: Any) -> dict[str, Any]:
    """Those that it lacks, and those whose value only stood for a default and is now refused."""
    if not (_is_of_library(part) and hasattr(part, "get_params")):
        return {}
    own, defaults = vars(part), _defaults(type(part).__init__)
    if "_seeds" in own:  # bagging, which used to draw its rows without their weights
        defaults = defaults | {"_sample_weight": None}
    new = {
        name: default
        for name, default in defaults.items()
        if (_is_placeholder(name, own[name], default) if name in own else not hasattr(part, name))
    }
    wrapped = own.get("base_estimator")  # the former name, for which no default can stand
    renamed = defaults and "base_estimator" not in defaults
    if renamed and own.get("estimator") is None and hasattr(wrapped, "fit"):
        new["estimator"] = wrapped
    return new


def _is_placeholder(name: str, value: Any, default: Any) -> bool:
    """SGD's unused rate was 0, and a default that was about to change was "warn"."""
    old = {"eta0": 0.0, "handle_unknown": None}.get(name, "warn")
    return isinstance(value, str | float) and value == old and value != default


@cache
def _defaults(constructor: Any) -> dict[str, Any]:
    if str(getattr(constructor, "__module__", "")).partition(".")[0] not in _LIBRARIES:
        return {}
    parameters = inspect.signature(constructor).parameters.values()
    return {one.name: one.default for one in parameters if one.default is not one.empty}


def _require_idf(part: Any) -> None:
    """The one change that we know of which raises nothing, and alters the predictions."""
    if _is_of_library(part) and "_idf_diag" in vars(part) and not hasattr(part, "idf_"):
        raise InputError(
            f"This model's TF-IDF was saved by scikit-learn {saved_by(part) or 'before 1.5'}. "
            f"Version {installed_version()} ignores its IDF weights without a word, so here it "
            "does not predict as it did. Load it, set t.idf_ = t._idf_diag.diagonal() on the "
            "TfidfTransformer t (a TfidfVectorizer's _tfidf), and audit that."
        )
