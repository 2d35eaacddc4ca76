"""Is this support vector machine really the solution of its problem?

>>> import svmcheck
>>> problem = svmcheck.Problem([[0.0], [1.0]], ["no", "yes"], C=10)
>>> svmcheck.check(problem, svmcheck.Solution(w=[2], b=-1)).verdict
'pass'

`audit` checks a model that a library trained, `watch` every SVM that is fitted in a block, and
`check` a solution of a `Problem` that you state. `Result` says what they find. `solve` computes the
optimum, and `suite` tests a solver of your own.

The names in ``__all__`` and in ``strategies.__all__`` are public. Every other module is private.

PYTEST_DONT_REWRITE keeps pytest from warning if this package was imported before it started.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from svmcheck import strategies as strategies
    from svmcheck.auditing.audit import audit
    from svmcheck.auditing.check import check
    from svmcheck.auditing.repair import Repair
    from svmcheck.auditing.result import Result, load_result
    from svmcheck.auditing.watch import Watch, watch
    from svmcheck.loo import LeaveOneOut, leave_one_out
    from svmcheck.model.case import load_case, save_case
    from svmcheck.model.errors import InputError
    from svmcheck.model.kernel import Kernel
    from svmcheck.model.multiclass import MulticlassProblem
    from svmcheck.model.problem import Problem
    from svmcheck.model.solution import Solution
    from svmcheck.records.audit import Finding
    from svmcheck.solvers.errors import NotSeparableError, SolverError
    from svmcheck.solvers.optimum import Optimum
    from svmcheck.solvers.solve import solve
    from svmcheck.testing.suite.collection import suite
    from svmcheck.testing.suite.process.command import command

__all__ = [
    "Finding",
    "InputError",
    "Kernel",
    "LeaveOneOut",
    "MulticlassProblem",
    "NotSeparableError",
    "Optimum",
    "Problem",
    "Repair",
    "Result",
    "Solution",
    "SolverError",
    "Watch",
    "audit",
    "check",
    "command",
    "leave_one_out",
    "load_case",
    "load_result",
    "save_case",
    "solve",
    "suite",
    "watch",
]

# pytest imports this package for its plugin in every project, so names load on first use.
_HOMES = {
    "Finding": "records.audit",
    "InputError": "model.errors",
    "Kernel": "model.kernel",
    "LeaveOneOut": "loo",
    "MulticlassProblem": "model.multiclass",
    "NotSeparableError": "solvers.errors",
    "Optimum": "solvers.optimum",
    "Problem": "model.problem",
    "Repair": "auditing.repair",
    "Result": "auditing.result",
    "Solution": "model.solution",
    "SolverError": "solvers.errors",
    "Watch": "auditing.watch",
    "audit": "auditing.audit",
    "check": "auditing.check",
    "command": "testing.suite.process.command",
    "leave_one_out": "loo",
    "load_case": "model.case",
    "load_result": "auditing.result",
    "save_case": "model.case",
    "solve": "solvers.solve",
    "suite": "testing.suite.collection",
    "watch": "auditing.watch",
}

if not TYPE_CHECKING:  # or a type checker would accept any misspelt name

    def __getattr__(name: str) -> Any:
        if name == "strategies":
            return import_module("svmcheck.strategies")
        if name not in _HOMES:
            raise AttributeError(f"module 'svmcheck' has no attribute {name!r}")
        globals()[name] = getattr(import_module(f"svmcheck.{_HOMES[name]}"), name)
        return globals()[name]

    def __dir__() -> list[str]:
        return list(__all__)
