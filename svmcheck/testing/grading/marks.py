"""Partial credit. An answer climbs three steps, and each needs the one before.

So no step can be had by giving up: α = 0 is feasible and has a best b, but earns nothing.
"""

from collections.abc import Iterable, Iterator
from enum import IntEnum
from typing import NamedTuple

from svmcheck.diagnosis.votes import WRONG_VOTE
from svmcheck.model.solution import Solution, has_coefficients, samples_of
from svmcheck.testing.grading.records import SCHEME, Mark
from svmcheck.testing.suite.defects import CHECKS_FITS
from svmcheck.testing.suite.plan import Item
from svmcheck.testing.suite.process.messages import Answer
from svmcheck.testing.suite.running import Runner
from svmcheck.testing.suite.trials import SolverUnderTest, Trial

ORDINARY = frozenset(
    {"separable", "overlapping", "blobs", "unbalanced", "weighted"}
    | {"within_tube", "noisy", "scattered"}
)
"""The families of data that are no edge case."""


class Step(IntEnum):
    NONE = 0
    FEASIBLE = 1
    OPTIMAL = 2
    WHOLE = 3


class Attempt(NamedTuple):
    """One example. Its step is None if it was undecided, or excused by a baseline."""

    ordinary: bool
    step: Step | None


def attempts_of(runner: Runner, item: Item, trials: list[Trial]) -> Iterator[Attempt]:
    """A claim that can hold for a solver which is nowhere optimal only ever costs points."""
    checks_fits = item.claim.id in CHECKS_FITS
    ordinary = checks_fits and item.family.name in ORDINARY
    for trial in trials:
        if checks_fits or trial.status == "fail":
            yield Attempt(ordinary, _best_step(runner, trial))
    untried = len(runner.plan.examples(item)) - len(trials)  # after a hang, or a crash
    yield from [Attempt(ordinary, Step.NONE)] * untried


def marks_of(attempts: Iterable[Attempt], *, conclusive: bool) -> tuple[Mark, ...]:
    """Undecided examples are left out, unless so many are that the suite is inconclusive."""
    counted = [attempt for attempt in attempts if attempt.step is not None or not conclusive]
    ordinary = [attempt.step or Step.NONE for attempt in counted if attempt.ordinary]
    edge = [attempt.step or Step.NONE for attempt in counted if not attempt.ordinary]
    met = [[step >= needed for step in ordinary] for needed in tuple(Step)[1:]]
    met.append([step == Step.WHOLE for step in edge])
    return tuple(_mark(c.points, each) for c, each in zip(SCHEME, met, strict=True))


def _mark(points: int, met: list[bool]) -> Mark:
    """Rounded down to a tenth, so that only a clean record has all the points."""
    return Mark(10 * points * sum(met) // (len(met) or 1) / 10, sum(met), len(met))


def _best_step(runner: Runner, trial: Trial) -> Step | None:
    """Against a baseline, a wrong b must not make every unlucky α count as well."""
    step = _step(runner.tested, trial)
    if step != Step.FEASIBLE or runner.comparison is None:
        return step
    steps = (_step(runner.tested, rerun) for rerun in runner.comparison.reruns(trial))
    return Step.OPTIMAL if Step.OPTIMAL in steps else step


def _step(solver: SolverUnderTest, trial: Trial) -> Step | None:
    solution = trial.answer.solution
    if trial.status == "inconclusive":
        return None
    if trial.status == "pass":
        left_out = solution is not None and trial.problem.intercept == "free" and _lacks_b(solution)
        return Step.OPTIMAL if left_out else Step.WHOLE
    if trial.kind == WRONG_VOTE:  # every binary problem was solved
        return Step.OPTIMAL
    if trial.infeasible or trial.kind not in ("wrong", "nan"):
        return Step.NONE
    if not (solution and has_coefficients(solution)):
        return Step.NONE
    # A primal method has w in the place of α. Without b, the judge takes the best one.
    name = "w" if solution.alpha is None else "alpha"
    values = getattr(solution, name)
    bare = solver.judged(trial.problem, trial.seed, Answer(Solution(**{name: values})))
    if bare.status == "pass":
        return Step.OPTIMAL
    feasible = bare.kind != "nan" and not bare.infeasible
    return Step.FEASIBLE if feasible and values.any() else Step.NONE


def _lacks_b(solution: Solution) -> bool:
    return solution.b is None and samples_of(solution)[0] is None
