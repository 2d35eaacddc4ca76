"""The causes that explain one failed fit."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from svmcheck.diagnosis import Diagnosis
from svmcheck.diagnosis.tolerances import GAIN
from svmcheck.model.arrays import dense
from svmcheck.model.errors import InputError
from svmcheck.model.solution import Solution, has_coefficients
from svmcheck.testing.suite.examples.transforms import with_rows
from svmcheck.testing.suite.inquiry.twins import by_twins, without_b
from svmcheck.testing.suite.process.messages import Answer
from svmcheck.testing.suite.records import BREACHES
from svmcheck.testing.suite.trials import SolverUnderTest, Trial
from svmcheck.wording import number

_SUM_W = "Compute w = Σαᵢyᵢxᵢ over all the support vectors, those at the bound too."
_SAME_F = "Make decision_function use the coefficients and the b that the solver reports."
_BEST_B = "Keep the rest fixed, and set b to the value that minimises the objective."
_ADD_UP = "A row that is given k times counts k times. If duplicates are merged, add up their C."


class Explained(NamedTuple):
    """A failed trial and the causes that were confirmed for it, the likeliest first.

    Attributes:
        by_refits: Those of them that a twin showed. With its control, one example is enough.
        guises: What the answer alone suggests, where a twin shows the cause behind it.
    """

    trial: Trial
    causes: dict[str, Diagnosis]
    by_refits: tuple[str, ...]
    guises: set[str]

    @property
    def names(self) -> set[str]:
        return _names(self.causes.values())

    def has(self, found: Diagnosis) -> bool:
        return found.cause in self.causes and self.causes[found.cause].slip == found.slip


def explained(solver: SolverUnderTest, trial: Trial, *, refit: bool = True) -> Explained:
    """The exact optimum of another problem comes before a twin."""
    own = list(_of_answer(solver, trial))
    twins = list(by_twins(solver, trial)) if refit else []
    guises = [found for found in own if twins and _bends(found, trial)]
    causes = {found.cause: found for found in own + twins if found not in guises}
    return Explained(trial, causes, tuple(found.cause for found in twins), _names(guises))


def _names(diagnoses: Iterable[Diagnosis]) -> set[str]:
    """With the rivals that the diagnosis passed over."""
    return {name for found in diagnoses for name in (found.cause, *map(_named, found.rivals))}


def _named(cause: str) -> str:
    """`check` has no name for the optimum of a problem that cannot be stated."""
    return "wrong_problem" if cause == "unexplained" else cause


def _bends(found: Diagnosis, trial: Trial) -> bool:
    """Whether it fits much else: a cut-off can show as a wrong b, and α = 0 suits some C or ε."""
    if trial.problem.kind == "one_class":  # its twins scale f, which hides any fixed error in b
        return False
    given = trial.answer.solution
    idle = given is not None and given.alpha is not None and not given.alpha.any()
    return found.cause == "wrong_intercept" or (
        found.cause == "wrong_C" and (idle or not found.slip)
    )


def _of_answer(solver: SolverUnderTest, trial: Trial) -> Iterator[Diagnosis]:
    if trial.kind != "wrong":
        return
    judged = solver.judged(trial.problem, trial.seed, trial.answer, None)
    found, decision = judged.diagnosis, judged.decision
    assert decision is not None
    stationarity = decision.kkt and decision.kkt.stationarity
    if found is not None and found.cause not in ("not_converged", *BREACHES):
        yield found._replace(cause=_named(found.cause))
    elif decision.reason in ("scores", "labels") and (result := judged.result):
        clause = str(result.diagnosis).removesuffix(".")
        yield Diagnosis("outputs_disagree", clause, str(result.remedy))
    elif decision.coefficients is not None and decision.coefficients.verdict == "pass":
        clause = "the coefficients are optimal, but its decision_function is another function"
        yield Diagnosis("outputs_disagree", clause, _SAME_F)
    elif stationarity and stationarity.status == "fail" and decision.alpha_alone:
        clause = "the multipliers are optimal, but w is not the Σαᵢyᵢxᵢ that they give"
        yield Diagnosis("wrong_w", clause, _SUM_W)
    elif _passes_without_b(solver, trial):
        best = solver.judged(trial.problem, trial.seed, without_b(trial)).decision
        assert best is not None
        assert best.candidate is not None
        clause = f"the model passes with b = {number(best.candidate.f.b + 0.0)}"
        yield Diagnosis("wrong_intercept", clause, _BEST_B)
    if _merges_rows(solver, trial):
        clause = "this is the optimum if each repeated row counts only once"
        yield Diagnosis("repeated_rows", clause, _ADD_UP)


def _passes_without_b(solver: SolverUnderTest, trial: Trial) -> bool:
    """By so much that the miss is not merely moved to the other side of the tolerance."""
    given = trial.answer.solution
    if given is None or given.b is None:
        return False
    strict = solver.at(solver.profile.tol / GAIN)
    return strict.judged(trial.problem, trial.seed, without_b(trial)).status == "pass"


def _merges_rows(solver: SolverUnderTest, trial: Trial) -> bool:
    problem, given = trial.problem, trial.answer.solution
    table = np.column_stack([dense(problem.X), problem.y]) + 0.0
    _, first, copy_of = np.unique(table, axis=0, return_index=True, return_inverse=True)
    if len(first) == len(table) or given is None or not has_coefficients(given):
        return False
    alpha = None if given.alpha is None else np.bincount(copy_of, given.alpha)
    answer = Answer(Solution(alpha, given.w, given.b))
    try:
        once = with_rows(problem, first)
    except InputError:  # the copies that are kept have no weight
        return False
    return solver.at(solver.profile.tol / GAIN).judged(once, trial.seed, answer).status == "pass"
