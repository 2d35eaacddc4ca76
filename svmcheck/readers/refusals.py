"""The errors for what cannot be read: a model of another problem, or a missing library."""

from importlib import import_module
from typing import Any

from svmcheck.model.errors import InputError

WATCH = "Fit it again inside `with svmcheck.watch()`, which audits each SVM on its own rows."

LOGISTIC = "logistic regression"
PASSIVE_AGGRESSIVE = "an online passive-aggressive model"
L1_PENALTY = "a model with an L1 penalty"
ELASTIC_NET = "a model with an elastic net, which includes an L1 penalty"
LEAST_SQUARES = "least squares, with the squared_error loss"
CRAMMER_SINGER = "a Crammer-Singer model, which trains all its classes jointly"

_BY_CLASS = {
    "LogisticRegression": LOGISTIC,
    "RidgeClassifier": "ridge regression",
    "Ridge": "ridge regression",
    "KernelRidge": "kernel ridge regression",
    "Perceptron": "a perceptron",
    "PassiveAggressiveClassifier": PASSIVE_AGGRESSIVE,
    "PassiveAggressiveRegressor": PASSIVE_AGGRESSIVE,
}

_ESTIMATORS = (
    "SVC, NuSVC, SVR, NuSVR, OneClassSVM, LinearSVC, LinearSVR, SGDClassifier, SGDRegressor and "
    "SGDOneClassSVM, alone or in scikit-learn's wrappers"
)


class OtherProblemError(InputError):
    """The model solves no problem that svmcheck checks. ``what`` names it in a few words."""

    def __init__(self, message: str, what: str) -> None:
        super().__init__(message)
        self.what = what

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (str(self), self.what)


def other_problem(subject: str, problem: str) -> OtherProblemError:
    return OtherProblemError(
        f"{subject} is {problem}. svmcheck checks only ½‖w‖² plus a hinge or squared hinge loss, "
        "so it gives no verdict on this.",
        problem,
    )


def of_object(model: Any) -> InputError:
    if isinstance(model, type):
        return InputError(
            f"model is the class {model.__name__}, not a fitted model. Fit an instance of it, and "
            "pass that."
        )
    name = type(model).__name__
    if name == "Solution":
        return InputError("Give a Solution to svmcheck.check(problem, solution).")
    for ancestor in type(model).__mro__:
        if problem := _BY_CLASS.get(ancestor.__name__):
            return other_problem(f"This {name}", problem)
    return OtherProblemError(
        f"Cannot audit a model of type {name}. svmcheck reads {_ESTIMATORS}; the models of the "
        "LIBSVM, LIBLINEAR and OpenCV packages; and the path of a model file. Give any other SVM "
        "to svmcheck.check.",
        f"a model of type {name}",
    )


def imported(module: str, library: str = "") -> Any:
    """An optional library. The advice names it, since svmcheck and its extras are on no index."""
    try:
        return import_module(module)
    except ModuleNotFoundError:
        library = library or module.partition(".")[0]
        raise InputError(f"Reading this needs {library}: pip install {library}") from None
