"""An unfitted estimator as a solver: which problems it takes, and how it is told one."""

import copy
import inspect
import re
from contextlib import suppress
from numbers import Real
from typing import Any

from svmcheck.model.errors import InputError
from svmcheck.model.kernel import settings_of
from svmcheck.model.multiclass import SCHEMES, Posed
from svmcheck.readers.objects.multiclass import final_step
from svmcheck.readers.objects.sklearn_estimator import family_of
from svmcheck.readers.objects.sklearn_linear import one_class_scale
from svmcheck.testing.generation.formulations import ALL, EPSILON_SVR, WITH_C, Formulation
from svmcheck.testing.suite.examples.coverage import VARIANTS, Brought
from svmcheck.testing.suite.examples.tolerances import LEAST_TUBE

_KIND_OF_TAG = {
    "classifier": "classification",
    "regressor": "regression",
    "outlier_detector": "one_class",
}
_KIND_OF_NAME = {
    "one_?class|ocsvm|OutlierMixin": "one_class",
    "svc|classif": "classification",
    "svr|regress": "regression",
}
_SQUARED = ("squared_hinge", "squared_epsilon_insensitive")
_NO_TUBE = ("squared_error", "huber")


def declared_by(estimator: Any) -> dict[str, Any]:
    """What its own parameters say that it covers."""
    values = {_last(name): value for name, value in _parameters(estimator).items()}
    words = {name: value for name, value in values.items() if isinstance(value, str)}
    declared: dict[str, Any] = {"brought": _brought(estimator, values)}
    if words.get("kernel") in VARIANTS:
        declared["kernels"] = [words["kernel"]]
    if words.get("loss") in _SQUARED:
        declared["loss"] = "squared_hinge"
    if words.get("loss") in _NO_TUBE and _tagged_kind(estimator) == "regression":
        raise InputError(
            f"With loss={words['loss']!r} this {type(estimator).__name__} is no SVM. "
            "Give it loss='epsilon_insensitive'."
        )
    if not values.get("fit_intercept", True):
        declared["intercept"] = "none"
    elif "intercept_scaling" in values:  # LIBLINEAR's constant feature
        declared["intercept"] = "penalized"
    if declared["brought"].formulations[0].kind == "classification":
        declared["multiclass"] = _scheme(estimator, words)
    return declared


def _scheme(estimator: Any, words: dict[str, str]) -> str | None:
    """The one that its class or its parameters are known to stand for."""
    lineage = {cls.__name__ for cls in type(final_step(estimator)).__mro__}
    if "OneVsOneClassifier" in lineage:
        return "ovo"
    if lineage & {"OneVsRestClassifier", "SGDClassifier"}:
        return "ovr"
    if "decision_function_shape" in words:  # which changes only what LIBSVM's pairs show
        return "ovo"
    return words["multi_class"] if words.get("multi_class") in SCHEMES else None


def _brought(estimator: Any, values: dict[str, Any]) -> Brought:
    """The problems that its parameters can state, of the kind that its tag or name says."""
    name, known = type(estimator).__name__, _tagged_kind(estimator) or _named_kind(estimator)
    of_its_kind = [form for form in ALL if known in (None, form.kind)]
    likeliest = known or _kind_of_parameters(estimator, values)
    of_its_kind.sort(key=lambda form: form.kind != likeliest)
    if stated := tuple(form for form in of_its_kind if not _missing(form, values)):
        return Brought(name, stated)
    missing = _missing(of_its_kind[0], values)[0]
    raise InputError(
        f"This {name} has no parameter {missing}, so it cannot be told which problem to solve. "
        f"Write a function fit(problem) that sets it up from problem.{missing} and returns it "
        "fitted to problem.X and problem.y."
    )


def _missing(form: Formulation, values: dict[str, Any]) -> list[str]:
    needed = ["C"] * (form in WITH_C) + ["epsilon"] * (form is EPSILON_SVR) + ["nu"] * form.nu
    names = {*values, "C"} if {"alpha", "penalty"} <= set(values) else set(values)
    return [name for name in needed if name not in names]


def _tagged_kind(estimator: Any) -> str | None:
    tag = getattr(estimator, "_estimator_type", None)  # before scikit-learn 1.6
    with suppress(AttributeError):  # also from a mixin that lacks BaseEstimator
        tag = estimator.__sklearn_tags__().estimator_type or tag
    return _KIND_OF_TAG.get(str(tag))


def _named_kind(estimator: Any) -> str | None:
    for ancestor in type(estimator).__mro__:
        for pattern, kind in _KIND_OF_NAME.items():
            if re.search(pattern, ancestor.__name__, re.IGNORECASE):
                return kind
    return None


def _kind_of_parameters(estimator: Any, values: dict[str, Any]) -> str:
    if "nu" in values:
        unlabelled = "one_class" if _takes(estimator.fit, "X") else "classification"
        return "regression" if "C" in values else unlabelled
    epsilon = values.get("epsilon")
    is_tube = isinstance(epsilon, Real) and not 0 < float(epsilon) < LEAST_TUBE
    return "regression" if is_tube else "classification"


def fitted(unfitted: Any, problem: Posed) -> Any:
    estimator, own = copy.deepcopy(unfitted), _parameters(unfitted)
    wanted = {**settings_of(problem.kernel), "C": problem.C, "intercept_scaling": 1.0}
    wanted["kernel"] = wanted.pop("name")
    wanted |= {
        name: value for name in ("epsilon", "nu") if (value := getattr(problem, name)) is not None
    }
    if "C" not in map(_last, own) and problem.nu is None:  # SGD: alpha/2·‖w‖² plus the mean loss
        wanted["alpha"] = 1 / (problem.C * len(problem.y))
    settings = {name: wanted[_last(name)] for name in own if _last(name) in wanted}
    if hasattr(estimator, "set_params"):
        estimator.set_params(**settings)
    else:
        vars(estimator).update(settings)
    if family_of(estimator, ("SGDOneClassSVM",)):
        return _at_the_problems_scale(estimator, problem)
    weights = {"sample_weight": problem.sample_weight} if (problem.sample_weight != 1).any() else {}
    labelled = problem.kind != "one_class" or not _takes(estimator.fit, "X")
    estimator.fit(problem.X, *[problem.y] * labelled, **weights)
    return estimator


def _at_the_problems_scale(estimator: Any, problem: Posed) -> Any:
    """SGDOneClassSVM has Σα = 1, not ν·ΣC. Its ν is a share of n, so the weights average 1."""
    weights = problem.sample_weight
    estimator.fit(problem.X, sample_weight=weights / weights.mean())
    scale = estimator.nu * problem.C * weights.sum() / one_class_scale(estimator)
    estimator.coef_, estimator.offset_ = scale * estimator.coef_, scale * estimator.offset_
    return estimator


def _takes(function: Any, *arguments: str) -> bool:
    try:
        inspect.signature(function).bind(*arguments)
    except (TypeError, ValueError):  # compiled functions may have no signature
        return False
    return True


def _parameters(estimator: Any) -> dict[str, Any]:
    if hasattr(estimator, "get_params"):
        return dict(estimator.get_params())
    return dict(getattr(estimator, "__dict__", {}))


def _last(name: str) -> str:
    """A pipeline calls its steps' parameters step__name."""
    return name.rpartition("__")[2]
