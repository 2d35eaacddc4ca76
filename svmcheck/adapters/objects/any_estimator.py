"""Any fitted estimator in scikit-learn's style, read by the attributes that it has."""

from typing import Any

import numpy as np

from svmcheck.adapters.tolerances import RECOMPUTED_ROW
from svmcheck.adapters.training.matching import rows_differ
from svmcheck.model.arrays import Matrix, Rows, Vector, as_vector
from svmcheck.model.errors import InputError
from svmcheck.model.problem import Problem, form_of
from svmcheck.model.solution import Solution
from svmcheck.model.support import as_support, as_support_vectors, rows_of


def is_estimator(thing: Any) -> bool:
    return callable(getattr(thing, "fit", None))


def solution_of(fitted: Any, problem: Problem) -> Solution:
    """Everything that an estimator shows of its fit to ``problem.X`` and ``problem.y``.

    A wrapper, such as a pipeline, shows no coefficients, and so goes by its scores.
    """
    if isinstance(fitted, Solution):
        return fitted
    parts = _multipliers(fitted, problem)
    if problem.kernel.name == "linear" and (w := getattr(fitted, "coef_", None)) is not None:
        parts["w"] = w
    if parts:
        parts["b"] = getattr(fitted, "intercept_", None)
    for name in () if form_of(problem) else ("decision_function", "predict"):
        if callable(method := getattr(fitted, name, None)):
            return Solution(**parts, **{name: method})
    if not parts:
        what = "None" if fitted is None else f"This {type(fitted).__name__}"
        raise InputError(
            f"{what} shows no model to check. Return a svmcheck.Solution, or a fitted estimator "
            "with dual_coef_ and support_, or coef_, or decision_function, or predict."
        )
    return Solution(**parts)


def _multipliers(fitted: Any, problem: Problem) -> dict[str, Any]:
    """dual_coef_ with its rows, unless there is no telling which rows those are."""
    if (given := getattr(fitted, "dual_coef_", None)) is None:
        return {}
    coef, n = as_vector(given, "dual_coef_"), len(problem.y)
    stored = getattr(fitted, "support_vectors_", None)
    vectors = None if stored is None else as_support_vectors(stored)
    if (support := getattr(fitted, "support_", None)) is not None:
        rows = rows_of(as_support(support), n)
        counted = _counted_among_weighted(problem, rows)
        if counted is not None and len(coef) == len(rows):
            # scikit-learn's own estimators count so. For another, that is the second guess.
            guesses = (counted, rows) if hasattr(fitted, "_dual_coef_") else (rows, counted)
            rows = next((g for g in guesses if _holds(problem, g, coef, vectors)), guesses[0])
        return {"dual_coef": coef, "support": rows}
    if vectors is not None and vectors.shape[0]:
        return {"dual_coef": coef, "support_vectors": vectors}
    return {"dual_coef": coef} if len(coef) in (0, n) else {}


def _counted_among_weighted(problem: Problem, support: Rows) -> Rows | None:
    """SVC drops the rows of weight 0 before it counts. None if that cannot be the case."""
    kept = np.flatnonzero(problem.sample_weight)
    return kept[support] if len(kept) < len(problem.y) and (support < len(kept)).all() else None


def _holds(problem: Problem, rows: Rows, coef: Vector, vectors: Matrix | None) -> bool:
    """Whether these rows have the signs of the coefficients, and are the stored vectors."""
    if problem.classes and (coef * problem.y[rows] < 0).any():
        return False
    if vectors is None or vectors.shape != (len(rows), problem.X.shape[1]):
        return bool(problem.sample_weight[rows].all())
    return not rows_differ(vectors, problem.X[rows], RECOMPUTED_ROW).any()
