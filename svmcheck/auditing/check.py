"""`check`: is this solution the optimum of this problem?"""

import copy
from collections.abc import Collection
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from svmcheck.arithmetic.form import Form
from svmcheck.arithmetic.kernel_space import float_space
from svmcheck.arithmetic.space import Space
from svmcheck.auditing.judging import judgement_of
from svmcheck.auditing.outputs.agreement import held_to_labels, held_to_scores
from svmcheck.auditing.outputs.by_labels import by_labels
from svmcheck.auditing.outputs.by_scores import by_scores
from svmcheck.auditing.outputs.live_model import contradicted, held_to_outputs
from svmcheck.auditing.outputs.new_rows import predicted
from svmcheck.auditing.result import Result
from svmcheck.bounds.candidate import candidate_of
from svmcheck.bounds.nu import implied_problem, narrower_problem
from svmcheck.explain.assembly import not_a_model, result_of
from svmcheck.explain.nu_property import held_to_nu
from svmcheck.judge.outputs import stated_intercept
from svmcheck.judge.residual import worst_rows
from svmcheck.model.arrays import Vector, as_number
from svmcheck.model.errors import InputError
from svmcheck.model.problem import Problem, changed, form_of
from svmcheck.model.solution import (
    Solution,
    amended,
    functions_of,
    has_coefficients,
    require_problem,
    samples_of,
    settled,
)
from svmcheck.readers.objects.estimator import Estimator, is_estimator, outputs_of, solution_of
from svmcheck.runtime import parallel, progress
from svmcheck.solvers.optimum import witness_of
from svmcheck.tolerances import DEFAULT_TOL, MAX_TOL


def check(
    problem: Problem,
    solution: Solution | Any,
    tol: float = DEFAULT_TOL,
    *,
    assume_psd: bool = False,
    n_jobs: int | None = None,
) -> Result:
    """Judge a solution by its backward error.

    With multipliers, ``tol`` is how far a margin y·f(x) may be from what its multiplier demands,
    and a passing model costs one pass over the data. With w alone, it is the relative distance to
    the optimal objective, and the problem is solved to find that. The same goes for
    scores alone. Labels alone can fail, but are otherwise inconclusive. An estimator that was
    fitted to ``problem.X`` and ``problem.y`` may stand for the solution.

    ``assume_psd`` is as in `Problem`. A case file does not keep it, so it can be stated here.

    ``n_jobs`` is the number of workers, as in joblib, whose ``parallel_config`` can also choose
    the back end. By default, a large pass over the data runs in threads on all cores.

    >>> problem = Problem([[0.0], [1.0]], [-1, 1], C=10)
    >>> check(problem, Solution(alpha=[2, 2], b=-1)).verdict
    'pass'
    >>> check(problem, Solution(alpha=[2, 2], b=-0.5)).verdict
    'fail'
    """
    with parallel.workers(n_jobs), progress.task("Checking"):
        require_problem(problem)
        if assume_psd is not False:
            problem = changed(problem, assume_psd=assume_psd)
        if not is_estimator(solution):
            return examine(problem, solution, tol)
        estimator = Estimator(copy.copy(solution))  # the result outlives a refit of the caller's
        result = examine(problem, solution_of(estimator.model, problem), tol)
        return (
            _held_to(estimator, problem, result) if form_of(problem) and estimator.runs else result
        )


def _held_to(estimator: Estimator, problem: Problem, result: Result) -> Result:
    """As in an audit, for the problems whose solution cannot hold the model's outputs."""

    def predictor(X: Any) -> tuple[Any, Vector]:
        return X, estimator.run(X, problem.kind, classes=problem.classes).predictions(0)

    outputs, shown = outputs_of(estimator, problem)
    result = held_to_outputs(replace(result, _predictor=predictor), outputs)
    return contradicted(result, fact) if (fact := shown.contradiction) else result


def examine(
    problem: Problem, solution: Solution, tol: float, causes: Collection[str] | None = None
) -> Result:
    """`check`, with the diagnosis of a failure held to some causes. None allows all."""
    given, solution, tol = solution, settled(problem, solution), validated_tol(tol)
    with np.errstate(all="ignore"):  # overflow ends as NaN or infinity, which never passes
        if broken := _non_finite(solution):
            result = not_a_model(Form(problem), tol, *broken)
        elif problem.nu is None:
            result = _judged(float_space(Form(problem)), solution, tol, causes)
        else:
            problem, result = _judged_with_nu(problem, solution, tol, causes)
    notes = (*solution._notes, *result.notes)
    result = replace(result, notes=notes, _problem=problem, _solution=solution)
    if any(functions_of(given)):
        return replace(result, _predictor=partial(predicted, problem, given))
    # Scores on some rows say nothing of what the model predicts on others.
    return result if has_coefficients(solution) else replace(result, _provable=False)


def validated_tol(value: Any) -> float:
    tol = as_number(value, "tol")
    if not 0 < tol < MAX_TOL:
        raise InputError(f"tol must be above 0 and below {MAX_TOL}, not {tol:g}.")
    return tol


def _judged_with_nu(
    problem: Problem, solution: Solution, tol: float, causes: Collection[str] | None
) -> tuple[Problem, Result]:
    """As the C or ε form that the solution implies. ν is checked on either reading of it."""

    def read_as(form: Problem, causes: Collection[str] | None) -> tuple[Problem, Result]:
        result = _judged(float_space(Form(form)), solution, tol, causes)
        return form, held_to_nu(result, form, solution)

    first = read_as(implied_problem(problem, solution, tol), causes)
    if first[1].verdict != "fail" or (narrower := narrower_problem(problem, solution)) is None:
        return first
    second = read_as(narrower, ())
    return first if second[1].verdict == "fail" else second


def _judged(space: Space, solution: Solution, tol: float, causes: Collection[str] | None) -> Result:
    """By the part that says the most, to which the other parts are then held."""
    scores, labels = samples_of(solution)
    if solution.alpha is not None:
        solution = amended(solution, alpha=space.form.lifted(solution.alpha))
    if has_coefficients(solution):
        if solution.b is None:
            solution = amended(solution, b=stated_intercept(space, solution, tol))
        candidate = candidate_of(space, solution, witness_of(solution))
        result = result_of(judgement_of(candidate, tol), solution, tol, causes)
        result = result if scores is None else held_to_scores(result, space, scores, causes)
    elif scores is not None:
        result = by_scores(space, scores, tol, causes)
    else:
        assert labels is not None
        return by_labels(space, labels, tol, causes)
    return result if labels is None else held_to_labels(result, labels, causes)


def _non_finite(solution: Solution) -> tuple[str, tuple[int, ...]] | None:
    """The first part with NaN or infinity in it, and the training rows where that applies."""
    for name, part in (("alpha", solution.alpha), ("w", solution.w), ("b", solution.b)):
        if part is not None and not np.isfinite(part).all():
            return name, worst_rows(1.0 * ~np.isfinite(part)) if name == "alpha" else ()
    for name, samples in zip(("decision_function", "predict"), samples_of(solution), strict=True):
        if samples is not None and not np.isfinite(samples.values).all():
            return name, worst_rows(1.0 * ~np.isfinite(samples.training))
    return None
