"""`check`: is this solution the optimum of this problem? Judge, diagnose, and put into words."""

import copy
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from svmcheck.auditing.live import NO_OPTIMUM, Live, is_at_hand, is_worth_weighing
from svmcheck.auditing.multiclass import checked_in_parts
from svmcheck.auditing.result import Result
from svmcheck.diagnosis import diagnose
from svmcheck.explain.record import Context, record_of
from svmcheck.explain.remarks import one_class_only
from svmcheck.judge.decision import Decision
from svmcheck.judge.rule import Terms, judge
from svmcheck.model.arrays import Rows, validated_tol
from svmcheck.model.multiclass import MulticlassProblem
from svmcheck.model.problem import Problem, changed
from svmcheck.model.solution import Solution, functions_of, require_problem, settled
from svmcheck.readers.objects.estimator import is_estimator
from svmcheck.readers.objects.multiclass import binary_solution, split_of
from svmcheck.readers.reading import Predictor
from svmcheck.readers.returned import opened
from svmcheck.readers.sides import sides
from svmcheck.runtime import parallel, progress
from svmcheck.solvers import proposals
from svmcheck.solvers.optimum import witness_of
from svmcheck.tolerances import DEFAULT_TOL


def check(
    problem: Problem | MulticlassProblem,
    solution: Solution | Any,
    tol: float = DEFAULT_TOL,
    *,
    assume_psd: bool = False,
    n_jobs: int | None = None,
) -> Result:
    """Check that a solution is the optimum of a problem that you state, and return a `Result`.

    A pass is one of two theorems. In both, distances count in margins, or in the spread of the
    optimal scores if that is smaller. A regression's margin is the larger of ε and its median
    absolute residual.

    - Backward, for a solution with multipliers: every training score is within ``tol`` of the exact
      optimum of a problem whose margins are moved by at most twice that. Nothing is solved.
    - Forward, for any other, and where the first is not enough: every training score is within √tol
      of the optimum's, and w is within a share of √tol of the optimal w. The problem is solved.

    Predicted labels alone can fail, but are otherwise inconclusive.

    Args:
        problem: A `Problem`, or a `MulticlassProblem`.
        solution: A `Solution`, an estimator that was fitted to ``problem.X`` and ``problem.y``, or
            the path of a model file. A `MulticlassProblem` also takes a list, with a solution for
            each of its parts.
        tol: As above, between 0 and 0.5. LIBSVM stops at 0.001, and real faults start near 0.05.
        assume_psd: As in `Problem`. A case file cannot vouch for its own kernel, so state it here.
        n_jobs: The number of workers, as in joblib, whose ``parallel_config`` can also choose the
            back end. By default, a large pass over the data runs in threads on all cores.

    Raises:
        InputError: The solution does not fit the problem, as when it has another number of rows.

    >>> problem = Problem([[0.0], [1.0]], [-1, 1], C=10)
    >>> check(problem, Solution(alpha=[2, 2], b=-1)).verdict
    'pass'
    >>> check(problem, Solution(alpha=[2, 2], b=-0.5)).verdict
    'fail'
    """
    with parallel.workers(n_jobs), progress.task("Checking"):
        if isinstance(problem, MulticlassProblem):
            split, n = split_of(opened(solution, problem).answer, problem), len(problem.y)
            each = partial(_checked, tol=tol, assume_psd=assume_psd, n=n)
            return checked_in_parts(problem, split, validated_tol(tol), each)
        return _checked(problem, solution, None, tol, assume_psd)


def _checked(
    problem: Problem, answer: Any, rows: Rows | None, tol: float, assume_psd: bool, n: int = 0
) -> Result:
    """A part has only some ``rows`` of the user's n, and is reported in their numbers."""
    require_problem(problem)
    if assume_psd is not False:
        problem = changed(problem, assume_psd=assume_psd)
    given = opened(answer, problem).answer
    if is_estimator(given):  # a copy, since the result outlives a refit of the caller's
        given = binary_solution(copy.copy(given), problem)
    solution, tol = settled(problem, given), validated_tol(tol)
    decision = judge(problem, solution, Terms(tol, proposals), witness_of(solution))
    signs = partial(sides, problem, given) if any(functions_of(given)) else None
    context = Context(solution=solution, found=diagnose(decision, solution), rows=rows, n=n)
    record = record_of(decision, context)
    live = Live.of(decision, solution, None if signs is None else Predictor(_as_given, signs))
    record = replace(record, notes=record.notes + _remarks(decision))
    if is_worth_weighing(record) and decision.speaks_for_the_model and is_at_hand(decision):
        with suppress(*NO_OPTIMUM):
            record = replace(record, impact=live.impact(rows))
    return Result._of(record, live)


def _as_given(X: Any) -> Any:
    return X


def _remarks(decision: Decision) -> tuple[str, ...]:
    form, model = decision.form, decision.candidate
    if decision.verdict != "pass" or model is None or not form.classifies:
        return ()
    signs = np.sign(model.scores.values[form.taking_part])
    if np.ptp(signs) or not signs[0]:
        return ()
    return (one_class_only(form.problem.classes[int(signs[0] > 0)], len(signs)),)
