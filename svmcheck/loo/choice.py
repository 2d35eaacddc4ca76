"""The table for choosing C."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from svmcheck.loo.count import count_errors, refitting
from svmcheck.loo.cross_validation import FOLDS, CrossValidation, cross_validate
from svmcheck.loo.record import RULE, LeaveOneOut
from svmcheck.loo.refits import Refits
from svmcheck.model import strict_json
from svmcheck.model.kernel import settings_of
from svmcheck.model.problem import Problem, changed
from svmcheck.model.strict_json import FORMAT_VERSION
from svmcheck.solvers.errors import NotSeparableError, SolverError

_HEADER = ("format_version", "kind")  # a file has these once, not for each trial


@dataclass(frozen=True)
class Trial:
    """One value of C: its counts, or the refusal that stands in their place."""

    C: float
    loo: LeaveOneOut | None = None
    cross_validation: CrossValidation | None = None
    refusal: NotSeparableError | SolverError | None = None

    @property
    def certain(self) -> bool:
        """That a hard margin has no solution is proven too."""
        if self.loo is None or self.cross_validation is None:
            return isinstance(self.refusal, NotSeparableError)
        return not (self.loo.undecided_rows or self.cross_validation.undecided)


@dataclass(frozen=True)
class Choice:
    """The trials by rising C. The best has the fewest leave-one-out errors, then the least C."""

    problem: Problem
    trials: tuple[Trial, ...]
    best: Trial

    @property
    def certain(self) -> bool:
        return all(trial.certain for trial in self.trials)

    def to_json(self, data: str, notes: Iterable[str]) -> str:
        """The best trial's fields at the top level, and every trial's under ``trials``."""
        problem = self.problem
        table = {
            "format_version": FORMAT_VERSION,
            **_fields(self.best),
            "certain": self.certain,
            "data": data,
            "kernel": settings_of(problem.kernel),
            "loss": problem.loss,
            "intercept": problem.intercept,
            "rule": RULE,
            "notes": list(notes),
            "trials": [_fields(trial) for trial in self.trials],
        }
        return strict_json.dumps(table)


def choose_C(problem: Problem, values: Iterable[float]) -> Choice:
    """Try the problem at each C. If none has a certified solution, raise as `solve` does."""
    problems = [changed(problem, C=C) for C in sorted(set(values))]  # a bad C stops us at once
    trials = tuple(map(_trial, problems))
    best = min(trials, key=lambda trial: math.inf if trial.loo is None else trial.loo.errors)
    if best.refusal is not None:
        raise best.refusal
    return Choice(problem, trials, best)


def _trial(problem: Problem) -> Trial:
    with refitting(problem):
        try:
            refits = Refits(problem)
        except (NotSeparableError, SolverError) as refusal:
            return Trial(problem.C, refusal=refusal)
        return Trial(problem.C, count_errors(refits), cross_validate(refits))


def _fields(trial: Trial) -> dict[str, Any]:
    C = None if trial.C == math.inf else trial.C  # as in a case file
    if trial.loo is None or trial.cross_validation is None:
        return {"C": C, "refusal": str(trial.refusal)}
    counts = {key: value for key, value in vars(trial.loo).items() if key not in _HEADER}
    folds = {"folds": min(FOLDS, trial.loo.n), **trial.cross_validation._asdict()}
    return {"C": C, **counts, "cross_validation": folds}
