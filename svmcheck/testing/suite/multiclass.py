"""Fits of several classes: each binary problem is judged by itself, and then the vote.

An example is a binary one whose classes are cut up, so it is drawn and shrunk like any other.
"""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from svmcheck.arithmetic.form import Form
from svmcheck.diagnosis.votes import HIDDEN, WRONG_VOTE, wrong_vote
from svmcheck.judge.residual import SEVERITY
from svmcheck.model.arrays import dense
from svmcheck.model.multiclass import MulticlassProblem, Posed, with_classes
from svmcheck.model.problem import Problem, changed
from svmcheck.testing.suite.process.messages import Answer
from svmcheck.testing.suite.process.troubles import Trouble
from svmcheck.testing.suite.trials import SolverUnderTest, Trial, Whole

FEWEST_CLASSES, MOST_CLASSES = 3, 5
"""With four, pairs outnumber classes and their usual orders differ."""

_ALONE = "It solves each of the binary problems when it is given that alone."
_PART_ALONE = "It solves this binary problem when it is given it alone, but not among the others."


def divided(problem: Problem, scheme: str, classes: int | None = None) -> MulticlassProblem:
    """The largest class is halved across its widest feature, until there are enough, or until each
    has one row. ν keeps its share of the most that all the parts allow."""
    classes = classes or FEWEST_CLASSES + len(problem.y) % (MOST_CLASSES - FEWEST_CLASSES + 1)
    X, y, counted = dense(problem.X), 1 * (problem.y > 0), problem.sample_weight > 0
    for new in range(2, min(classes, int(counted.sum()))):
        rows = np.flatnonzero(counted & (y == np.bincount(y[counted]).argmax()))
        order = np.argsort(X[rows, np.ptp(X[rows], axis=0).argmax()], kind="stable")
        y[rows[order[: len(rows) // 2]]] = new
    whole = with_classes(problem, X, y, problem.sample_weight, scheme)
    if problem.nu is None:
        return whole
    share = min(Form(part.problem).largest_nu for part in whole.parts) / Form(problem).largest_nu
    nu = float(f"{problem.nu * min(share, 1):.3g}")
    return with_classes(changed(problem, nu=nu), X, y, problem.sample_weight, scheme)


def trial_of(
    solver: SolverUnderTest,
    problem: Posed,
    seed: int,
    causes: Collection[str] | None = (),
) -> Trial:
    """That of the worst part. One that fails as a whole has the first part for its problem."""
    if isinstance(problem, Problem):
        return solver.trial(problem, seed, causes)
    answer = solver.sandbox.fit(problem, seed)
    first, whole = problem.parts[0].problem, Whole(problem)
    if answer.split is None:
        return replace(solver.judged(first, seed, answer), whole=whole, alone=False)
    trials = [
        replace(
            solver.judged(part.problem, seed, replace(answer, solution=solution), causes),
            whole=whole._replace(part=part, votes=answer.split.votes),
            alone=False,
        )
        for part, solution in zip(problem.parts, answer.split.solutions, strict=False)
    ]
    hidden = Trial(
        first, seed, Answer(), "inconclusive", remark=f"{HIDDEN.sentence} {HIDDEN.remedy}"
    )
    worst = max(trials, key=_badness, default=hidden)
    if worst.status == "fail":
        return worst
    if (wrong := wrong_vote(problem, answer.split.votes, solver.profile.tol)) is None:
        return worst
    said = Answer(trouble=Trouble(WRONG_VOTE, wrong.sentence), output=answer.output)
    whole = whole._replace(remedy=wrong.remedy)
    return Trial(first, seed, said, "fail", WRONG_VOTE, whole=whole, alone=False)


def _badness(trial: Trial) -> tuple[int, bool]:
    return SEVERITY.index(trial.status), trial.infeasible is not None


def divided_trial(
    solver: SolverUnderTest,
    problem: Problem,
    whole: MulticlassProblem,
    seed: int,
    causes: Collection[str] | None = (),
) -> Trial:
    """If the solver fails a part that it is given alone, the fault is not one of many classes."""
    trial = trial_of(solver, whole, seed, causes)
    if trial.status != "fail" or trial.whole is None:
        return trial
    parts = whole.parts if trial.whole.part is None else [trial.whole.part]
    alone = (solver.trial(part.problem, seed) for part in parts)
    remark = _ALONE if trial.whole.part is None else _PART_ALONE
    together = replace(trial, whole=trial.whole._replace(undivided=problem), remark=remark)
    return next((found for found in alone if found.status == "fail"), together)
