"""The solver as its author gives it: how to call it, and what its parameters declare."""

import copy
import inspect
from dataclasses import dataclass
from typing import Any

from svmcheck.model.errors import InputError
from svmcheck.model.kernel import settings_of
from svmcheck.model.problem import Problem
from svmcheck.readers.objects.estimator import is_estimator
from svmcheck.testing.suite.coverage import VARIANTS

DEFAULT_TIMEOUT = 10.0  # seconds for one fit


@dataclass(frozen=True)
class Solver:
    """A function or an unfitted estimator. A call fits a copy of the problem, free to write to."""

    solver: Any

    def __post_init__(self) -> None:
        if isinstance(self.solver, type) and is_estimator(self.solver):
            raise InputError(f"Give an unfitted {self.solver.__name__}(), not the class.")
        if is_estimator(self.solver):
            _require_C(self.solver)
        else:
            _require_one_argument(self.solver)

    @property
    def declared(self) -> dict[str, Any]:
        """What an estimator's own parameters say that it covers."""
        own = _parameters(self.solver) if is_estimator(self.solver) else {}
        values = {_last(name): value for name, value in own.items()}
        declared: dict[str, Any] = {}
        if isinstance(values.get("kernel"), str) and values["kernel"] in VARIANTS:
            declared["kernels"] = [values["kernel"]]
        if isinstance(values.get("loss"), str) and values["loss"] == "squared_hinge":
            declared["loss"] = "squared_hinge"
        if not values.get("fit_intercept", True):
            declared["intercept"] = "none"
        elif "intercept_scaling" in values:  # LIBLINEAR's constant feature
            declared["intercept"] = "penalized"
        return declared

    def __call__(self, problem: Problem) -> Any:
        problem = _writable(problem)
        return _fitted(self.solver, problem) if is_estimator(self.solver) else self.solver(problem)


def _writable(problem: Problem) -> Problem:
    """Solvers shuffle and centre in place, and Cython refuses read-only arrays."""
    mine = copy.copy(problem)
    vars(mine).update({name: vars(problem)[name].copy() for name in ("X", "y", "sample_weight")})
    return mine


def _fitted(unfitted: Any, problem: Problem) -> Any:
    estimator, own = copy.deepcopy(unfitted), _parameters(unfitted)
    wanted = {**settings_of(problem.kernel), "C": problem.C, "intercept_scaling": 1.0}
    wanted["kernel"] = wanted.pop("name")
    if "C" not in map(_last, own):  # SGDClassifier: alpha/2·‖w‖² plus the mean loss
        wanted["alpha"] = 1 / (problem.C * len(problem.y))
    settings = {name: wanted[_last(name)] for name in own if _last(name) in wanted}
    if hasattr(estimator, "set_params"):
        estimator.set_params(**settings)
    else:
        vars(estimator).update(settings)
    weights = {"sample_weight": problem.sample_weight} if (problem.sample_weight != 1).any() else {}
    estimator.fit(problem.X, problem.y, **weights)
    return estimator


def _parameters(estimator: Any) -> dict[str, Any]:
    if hasattr(estimator, "get_params"):
        return dict(estimator.get_params())
    return dict(getattr(estimator, "__dict__", {}))


def _last(name: str) -> str:
    """A pipeline calls its steps' parameters step__name."""
    return name.rpartition("__")[2]


def _require_C(estimator: Any) -> None:
    names = set(map(_last, _parameters(estimator)))
    if "C" not in names and not {"alpha", "penalty"} <= names:
        raise InputError(
            f"This {type(estimator).__name__} has no parameter C, so it cannot be told which "
            "problem to solve. Write a function fit(problem) that sets it up from problem.C and "
            "returns it fitted to problem.X and problem.y."
        )


def _require_one_argument(solver: Any) -> None:
    remedy = "a function fit(problem) that returns a Solution, or an unfitted estimator"
    if not callable(solver):
        raise InputError(f"The solver must be {remedy}; not {solver!r:.60}.")
    try:
        inspect.signature(solver).bind("problem")
    except TypeError:
        raise InputError(
            f"The solver takes {inspect.signature(solver)}, but it must be {remedy}. "
            "Wrap it in one that passes on problem.X, problem.y and problem.C."
        ) from None
    except ValueError:  # compiled functions may have no signature
        pass
