"""The solver as its author gives it: how to call it, and what its parameters declare."""

import copy
import inspect
from dataclasses import dataclass
from typing import Any

from svmcheck.model.errors import InputError
from svmcheck.model.multiclass import Posed
from svmcheck.readers.objects.estimator import is_estimator
from svmcheck.testing.suite.process.estimators import declared_by, fitted

DEFAULT_TIMEOUT = 10.0  # seconds for one fit


@dataclass(frozen=True)
class Solver:
    """A function or an unfitted estimator. A call fits a copy of the problem, free to write to."""

    solver: Any

    def __post_init__(self) -> None:
        if isinstance(self.solver, type) and is_estimator(self.solver):
            raise InputError(f"Give an unfitted {self.solver.__name__}(), not the class.")
        if is_estimator(self.solver):
            declared_by(self.solver)  # refuses one that cannot be told a problem
        else:
            _require_one_argument(self.solver)

    @property
    def declared(self) -> dict[str, Any]:
        """What an estimator's own parameters say that it covers."""
        return declared_by(self.solver) if is_estimator(self.solver) else {}

    def __call__(self, problem: Posed) -> Any:
        problem = _writable(problem)
        return fitted(self.solver, problem) if is_estimator(self.solver) else self.solver(problem)


def _writable(problem: Posed) -> Posed:
    """Solvers shuffle and centre in place, and Cython refuses read-only arrays."""
    mine = copy.copy(problem)
    vars(mine).update({name: vars(problem)[name].copy() for name in ("X", "y", "sample_weight")})
    return mine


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
