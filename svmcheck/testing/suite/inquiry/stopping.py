"""A wrong answer that no slip explains: has the solver only stopped short, or is its logic wrong?

It has stopped short if the miss is small, or if it has made progress and does reach the optimum
where that takes fewer steps, or other ones.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress

import numpy as np

from svmcheck.diagnosis import Diagnosis
from svmcheck.model.errors import InputError
from svmcheck.model.problem import Problem, changed
from svmcheck.testing.generation.formulations import WITH_C, formulation_of
from svmcheck.testing.suite.examples.transforms import reordered, rescaled, with_rows
from svmcheck.testing.suite.trials import SolverUnderTest, Trial
from svmcheck.wording import number

_LOOSER = (1e-6, 1e-4, 1e-3, 0.01, 0.05, 0.1, 0.2)
"""From tol = 0.25 on, half the optimal w would pass, and that is no matter of accuracy."""

_DUST = 1e-14  # of C: what a few roundings leave between an α and its bound
_OTHER_SEEDS = 3
_SHORTER = (8, 1024)  # a step size that suits short rows overshoots on long ones
_SOFTER = 64  # the steps that a gradient method needs grow with C

_TIGHTEN = (
    "Tighten the solver's stopping tolerance, or allow it more steps. If this accuracy is all that "
    "it promises, test it with tol={tol:g} (--tol {tol:g})."
)
_RULE = (
    "Look at the stopping rule and the step budget. Stop only when no row violates the optimality "
    "conditions by more than the tolerance, with the errors computed afresh from α: a sweep in "
    "which nothing moved does not show that. Raise an error if the steps run out."
)
_SNAP = (
    " Here an α lies within rounding of a bound, so it may count as free though it cannot move: "
    "set it onto the bound."
)
_BUDGET = (
    "Look at the stopping rule and the step budget: allow more steps, let the step size fall, "
    "scale the features, and stop on the whole objective. Test a stochastic gradient method with "
    "profile='approximate' (--profile approximate)."
)
_OTHERS_FIRST = "Mend any other defect first, since this may be one of them again."
_STEP = (
    "Work the example by hand, and find the first of the solver's numbers that differs: the "
    "kernel matrix, the errors after each step, the curvature Kᵢᵢ + Kⱼⱼ − 2Kᵢⱼ, or the clipping."
)
_GRADIENT = (
    "Work the example by hand, and find the first of the solver's numbers that differs: the "
    "objective, its gradient on each side of the margin, or the step."
)


def passes_at(solver: SolverUnderTest, trials: Sequence[Trial]) -> float | None:
    """The least of the looser tolerances at which none of these answers fails."""
    least = None
    for tol in (tol for tol in reversed(_LOOSER) if tol > solver.profile.tol):
        lenient = solver.at(tol)
        if any(lenient.judged(t.problem, t.seed, t.answer).status == "fail" for t in trials):
            break
        least = tol
    return least


def inaccuracy(tol: float) -> Diagnosis:
    clause = f"the error is small: at tol = {tol:g} this answer would not fail"
    return Diagnosis("stopped_early", clause, _TIGHTEN.format(tol=tol))


def shortfall(solver: SolverUnderTest, trial: Trial) -> Diagnosis:
    """`stopped_early` if an experiment confirms it, and otherwise what can be said without one."""
    given = trial.answer.solution
    by_alpha = given is not None and given.alpha is not None
    logic = f"{_OTHERS_FIRST} {_STEP if by_alpha else _GRADIENT}"
    progress = solver.judged(trial.problem, trial.seed, trial.answer, ("not_converged",))
    if progress.diagnosis is None:
        return Diagnosis("unexplained", "none of the common mistakes explains it", logic)
    for problem, seed, how in _easier(trial, by_alpha=by_alpha):
        if solver.trial(problem, seed).status == "pass":
            clause = f"it gets part of the way here, and it passes {how}"
            return Diagnosis(
                "stopped_early", clause, _RULE + _SNAP * _has_dust(trial) if by_alpha else _BUDGET
            )
    clause = "it gets part of the way, but does not reach the optimum of an easier problem either"
    return Diagnosis("not_converged", clause, f"{logic} If none differs, allow it more steps.")


def _has_dust(trial: Trial) -> bool:
    assert trial.decision is not None
    candidate = trial.decision.candidate
    if candidate is None or candidate.alpha is None or not candidate.form.boxed:
        return False
    cap = candidate.form.upper
    room = np.minimum(np.abs(candidate.alpha), np.abs(cap - candidate.alpha))
    return bool(((room > 0) & (room < _DUST * cap)).any())


def _easier(trial: Trial, *, by_alpha: bool) -> Iterator[tuple[Problem, int, str]]:
    problem, seed = trial.problem, trial.seed
    for other in range(seed + 1, seed + 1 + _OTHER_SEEDS):
        yield problem, other, "with another seed"
    yield reordered(problem), seed, "with the rows in reverse order"
    if len(problem.y) > 2:
        rows = np.argsort(problem.y, kind="stable")[[0, -1]]
        how = "on rows {} and {} alone, which take fewer steps".format(*sorted(rows))
        with suppress(InputError):  # their weights may be 0
            yield with_rows(problem, rows), seed, how
    if not by_alpha and problem.kernel.name == "linear":
        for c in _SHORTER:
            yield rescaled(problem, 1 / c), seed, f"in other units, with X divided by {c}"
    if not by_alpha and problem.C < np.inf and formulation_of(problem) in WITH_C:
        largest = float(problem.kernel(problem.X, problem.X).max())
        for C in dict.fromkeys((problem.C / _SOFTER, min(problem.C / _SOFTER, 1 / (largest or 1)))):
            yield changed(problem, C=C), seed, f"with C = {number(C)}, which takes fewer steps"
