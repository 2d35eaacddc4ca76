"""The table for choosing C: leave-one-out beside stratified k-fold cross-validation.

Both use the same certified refits and the same rule for ties.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from svmcheck.arithmetic.form import Form
from svmcheck.loo.count import LeaveOneOut, count_errors, refitting
from svmcheck.loo.refits import Refits
from svmcheck.loo.tuning import FOLD_PASSES
from svmcheck.model.arrays import Rows
from svmcheck.model.problem import Problem, changed
from svmcheck.solvers.errors import NotSeparableError, SolverError

FOLDS = 5


class CrossValidation(NamedTuple):
    errors: int
    undecided: int
    """How many of the errors are scores whose sign is not proven."""


@dataclass(frozen=True)
class Counts:
    """One value of C: its counts, or the refusal that stands in their place."""

    C: float
    loo: LeaveOneOut | None = None
    cross_validation: CrossValidation | None = None
    refusal: NotSeparableError | SolverError | None = None

    @property
    def certain(self) -> bool:
        """Whether every sign is proven, or else that the hard margin has no solution."""
        if self.loo is None or self.cross_validation is None:
            return isinstance(self.refusal, NotSeparableError)
        return not (self.loo.undecided_rows or self.cross_validation.undecided)


@dataclass(frozen=True)
class Choice:
    """The trials by rising C. The best has the fewest leave-one-out errors, then the least C."""

    problem: Problem
    trials: tuple[Counts, ...]
    best: Counts

    @property
    def certain(self) -> bool:
        return all(trial.certain for trial in self.trials)


def choose_C(problem: Problem, values: Iterable[float]) -> Choice:
    """Try the problem at each C. If none has a certified solution, raise as `solve` does."""
    problems = [changed(problem, C=C) for C in sorted(set(values))]  # a bad C stops us at once
    trials = tuple(map(_counts, problems))
    best = min(trials, key=lambda trial: math.inf if trial.loo is None else trial.loo.errors)
    if best.refusal is not None:
        raise best.refusal
    return Choice(problem, trials, best)


def _counts(problem: Problem) -> Counts:
    with refitting(problem):
        try:
            refits = Refits(problem)
        except (NotSeparableError, SolverError) as refusal:
            return Counts(problem.C, refusal=refusal)
        return Counts(problem.C, count_errors(refits), cross_validate(refits))


def stratified_folds(form: Form) -> list[Rows]:
    """Deal the rows into the folds in turn, one class after the other. No fold is empty."""
    rows = np.flatnonzero(form.active)
    dealt = rows[np.argsort(form.y[rows], kind="stable")]
    return [dealt[first::FOLDS] for first in range(min(FOLDS, len(rows)))]


def cross_validate(refits: Refits) -> CrossValidation:
    form, errors, undecided, fitted = refits.form, 0, 0, []
    for held_out in stratified_folds(form):
        classes = np.unique(form.y[np.setdiff1d(np.flatnonzero(form.active), held_out)])
        if len(classes) == 1:  # the one class that is left is all that can be predicted
            errors += int(np.sum(form.y[held_out] != classes[0]))
        else:
            fitted.append(held_out)
    for signs, *_ in refits.without(fitted, "Cross-validating", FOLDS * FOLD_PASSES):
        errors += int(np.sum(~(signs.midpoint > 0)))
        undecided += int(np.isnan(signs.midpoint).sum())
    return CrossValidation(errors, undecided)
