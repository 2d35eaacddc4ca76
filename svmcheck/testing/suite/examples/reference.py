"""The right answers, against which a solver's are shown."""

from functools import lru_cache

import numpy as np

from svmcheck.arithmetic.form import Form
from svmcheck.model import strict_json
from svmcheck.model.arrays import Mask
from svmcheck.model.case import problem_as_case
from svmcheck.model.problem import Problem
from svmcheck.solvers.errors import NotSeparableError, SolverError
from svmcheck.solvers.optimum import Optimum
from svmcheck.solvers.solve import solve

_REMEMBERED = 256  # more than one item's problems


@lru_cache(_REMEMBERED)
def reference(problem: Problem) -> Optimum | NotSeparableError | None:
    """The optimum, the proof that there is none, or None if neither could be certified."""
    if not Form(problem).nu_is_feasible:
        return None
    try:
        return solve(problem)
    except NotSeparableError as proof:
        return proof.with_traceback(None)
    except SolverError:
        return None


def inseparable(problem: Problem) -> bool:
    return problem.C == np.inf and isinstance(reference(problem), NotSeparableError)


def support_vectors(problem: Problem, best: Optimum, tol: float) -> Mask:
    """The rows whose margin is at most 1, give or take tol, for some optimal b."""
    low, high = (end - best.b for end in best.b_interval)
    least = problem.y * (best.decision_function(problem.X) + np.where(problem.y > 0, low, high))
    return np.asarray((least <= 1 + tol) & (problem.sample_weight > 0))


def fingerprint(problem: Problem) -> str:
    """Equal for equal problems."""
    return strict_json.dumps(problem_as_case(problem))
