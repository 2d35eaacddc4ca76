"""Whether a multiclass model elects the class that its functions do, and if not, by what rule."""

import math
from collections.abc import Iterator
from typing import Any, Final

import numpy as np
from numpy.typing import NDArray

from svmcheck.diagnosis.hypotheses import Diagnosis
from svmcheck.model.arrays import Dense, Mask
from svmcheck.model.multiclass import MulticlassProblem
from svmcheck.readers.votes import Bounds, Votes, misvoted, near, possible_winners
from svmcheck.solvers.errors import SolverError
from svmcheck.solvers.solve import solve
from svmcheck.wording import count, number

WRONG_VOTE: Final = "wrong_vote"

HIDDEN = Diagnosis(
    "unexplained",
    "the model shows only its votes, and not the scores of each binary problem, so it cannot be "
    "proven optimal",
    "For each problem give it a member of estimators_ that has a decision_function, or a row of "
    "coef_, or a column of decision_function.",
)

_RULES = {
    "ovo": "Elect the class that wins the most pairs.",
    "ovr": "Elect the class with the largest score.",
}


def wrong_vote(problem: MulticlassProblem, votes: Votes | None, tol: float) -> Diagnosis | None:
    """A model that shows no functions is held to the optimum's, on the training rows."""
    if votes is None:
        return None
    own = votes.scores is not None
    bounds = _of_the_optima(problem, tol) if votes.scores is None else near(votes.scores)
    for method, labels in votes.elected.items() if bounds else ():
        elected = labels[: len(bounds[0][0])]
        if not (wrong := misvoted(problem, elected, bounds)).any():
            continue
        row, allowed = int(np.argmax(wrong)), possible_winners(problem, bounds)
        winners = " or ".join(map(str, np.flatnonzero(allowed[row])))
        clause = (
            f"its {method} elects {np.asarray(elected[row]).item()!r:.40} at "
            f"{_place(problem, votes.rows, row)}, where "
            f"{'its own functions' if own else 'the optimal functions'} elect {winners}. They "
            f"disagree on {wrong.sum()} of {count(len(wrong), 'row')} tried"
        )
        habit = next(_habits(problem, elected, allowed, votes.scores), "") if own else ""
        remedy = _RULES[problem.scheme] if own else "Check its binary problems, then its vote."
        return Diagnosis(WRONG_VOTE, clause, f"{habit} {remedy}".strip())
    return None


def _of_the_optima(problem: MulticlassProblem, tol: float) -> Bounds:
    """As in the forward theorem, a score fails beyond √tol margins from every optimum."""
    bounds = []
    for part in problem.parts:
        try:
            best = solve(part.problem)
        except SolverError:
            return ()
        f = best.decision_function(problem.X) - best.b
        low, high = (f + b for b in best.b_interval)
        reach = math.sqrt(tol) * np.maximum(1, np.maximum(-low, high))
        bounds.append((low - reach, high + reach))
    return bounds


def _place(problem: MulticlassProblem, rows: Dense, row: int) -> str:
    features = ", ".join(number(value, 4) for value in rows[row].tolist())
    return f"row {row}" if row < len(problem.y) else f"x = ({features})"


def _habits(
    problem: MulticlassProblem, elected: NDArray[Any], allowed: Mask, scores: Dense | None
) -> Iterator[str]:
    """Other rules that give all its labels."""
    assert scores is not None
    named = elected[:, None] == np.arange(len(problem.classes))
    for habit, tally in _tallies(problem, scores).items():
        if (named & (tally == tally.max(axis=1, keepdims=True))).any(axis=1).all():
            yield f"It elects the class with {habit}."
    labels = [np.asarray(elected == label) for label in set(elected.tolist())]
    labels = [rows for rows in labels if rows.any()]  # NaN is no name
    if len(labels) > 1 and all(allowed[rows].all(axis=0).any() for rows in labels):
        yield "It finds the winner but calls it by another class's name: map it through classes_."


def _tallies(problem: MulticlassProblem, scores: Dense) -> dict[str, Dense]:
    if problem.scheme == "ovr":
        # Signs tie so often that, with any tie allowed, they would explain most other rules too.
        later, habit = np.linspace(0, 0.5, scores.shape[1]), "compared predictions and not scores"
        return {
            "the least score": -scores,
            "the largest |score|": np.abs(scores),
            f"the first of the largest signs, as if it {habit}": np.sign(scores) - later,
            f"the last of the largest signs, as if it {habit}": np.sign(scores) + later,
        }
    classes, parts = np.eye(len(problem.classes)), problem.parts
    negative, positive = classes[np.array([part.sides for part in parts]).T]
    wins = np.where(scores[:, :, None] > 0, positive, negative)
    return {"the largest sum of scores": scores @ (positive - negative)} | {
        f"the most votes, but one pair is not counted: {part.name}": wins.sum(axis=1) - wins[:, j]
        for j, part in enumerate(parts)
    }
