"""One fit of the solver, judged."""

import pickle
from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from svmcheck.auditing.check import examine
from svmcheck.auditing.outputs.agreement import held_to_labels, held_to_scores
from svmcheck.auditing.result import Result
from svmcheck.judge.residual import Verdict, conjunction
from svmcheck.model.errors import InputError
from svmcheck.model.problem import Problem
from svmcheck.model.solution import Solution, samples_of, training_labels, training_scores
from svmcheck.testing.suite.messages import Answer, Trouble
from svmcheck.testing.suite.profiles import Profile
from svmcheck.testing.suite.records import Kind
from svmcheck.testing.suite.reference import fingerprint, inseparable
from svmcheck.testing.suite.sandbox import Sandbox
from svmcheck.tolerances import DOUBT_SHARE

_TOO_FLAT = "w is not the optimal one, but f is so flat that no score is off by a quarter of tol."
_ONLY_W_IS_OFF = "The objective is near the optimum, but w is not as near as an exact solver's."


@dataclass(frozen=True, eq=False)
class Trial:
    """
    Attributes:
        kind: For a failure, how it shows.
        remark: Why it is inconclusive; or for a failure, how the claim led to this problem.
        alone: Whether the fit fails by itself, and not only as part of a claim.
    """

    problem: Problem
    seed: int
    answer: Answer
    status: Verdict
    kind: Kind | None = None
    result: Result | None = None
    remark: str = ""
    alone: bool = True

    @property
    def cause(self) -> str | None:
        return None if self.result is None else self.result.cause

    @property
    def symptom(self) -> tuple[Kind | None, str]:
        """What has to stay the same while an example shrinks."""
        trouble = self.answer.trouble
        return self.kind, trouble.name if trouble and self.kind else ""


class Bench:
    """A solver, and the standard that it is held to."""

    def __init__(self, sandbox: Sandbox, profile: Profile) -> None:
        self.sandbox, self.profile = sandbox, profile
        self.needs_history: dict[tuple[Kind | None, str], bool] = {}
        # Many items shrink through the same small problems, to the same answers.
        self._results: dict[tuple[object, ...], Result] = {}

    def trial(self, problem: Problem, seed: int, causes: Collection[str] | None = ()) -> Trial:
        return self.judged(problem, seed, self.sandbox.fit(problem, seed), causes)

    def judged(
        self, problem: Problem, seed: int, answer: Answer, causes: Collection[str] | None = ()
    ) -> Trial:
        """`causes` are those that the diagnosis may try: none by default, all for None."""
        trial, must_refuse = Trial(problem, seed, answer, "fail"), inseparable(problem)
        if answer.trouble is not None:
            refused = must_refuse and answer.trouble.kind in ("raised", "nothing")
            return replace(trial, status="pass") if refused else _troubled(trial, answer.trouble)
        assert answer.solution is not None
        if not _is_finite(answer.solution):
            return replace(trial, kind="nan")
        if must_refuse:
            return replace(trial, kind="not_refused")
        try:
            result = self._examined(problem, answer.solution, causes)
        except InputError as error:
            return _troubled(trial, Trouble("unusable", str(error)))
        if self.profile.lenient:
            result = _multipliers_forgiven(result, answer.solution, causes)
        status, remark = result.verdict, ""
        if status == "fail" and self.profile.lenient and _only_w_is_off(result):
            status, remark = "inconclusive", _ONLY_W_IS_OFF
        if status == "fail" and _hidden_by_flatness(result):
            status, remark = "inconclusive", _TOO_FLAT
        if status == "fail":
            return replace(trial, kind="wrong", result=result)
        remark = remark or result.summary * (status == "inconclusive")
        return replace(trial, status=status, result=result, remark=remark)

    def _examined(
        self, problem: Problem, solution: Solution, causes: Collection[str] | None
    ) -> Result:
        key = fingerprint(problem), pickle.dumps(solution), causes and tuple(causes)
        if key not in self._results:
            self._results[key] = examine(problem, solution, self.profile.tol, causes)
        return self._results[key]


def _is_finite(solution: Solution) -> bool:
    outputs = training_scores(solution), training_labels(solution)
    parts = (solution.alpha, solution.w, solution.b, *outputs)
    return all(np.isfinite(part).all() for part in parts if part is not None)


def _troubled(trial: Trial, trouble: Trouble) -> Trial:
    return replace(trial, answer=replace(trial.answer, trouble=trouble), kind=trouble.kind)


def _hidden_by_flatness(result: Result) -> bool:
    """Whether only w is off, and by too little for a solver that stops at 1e-3 to see."""
    judgement = result._judgement
    if judgement is None or judgement.multipliers or (rule := judgement.classifier) is None:
        return False
    movement = (result.w_error_bound or 0.0) * judgement.candidate.space.radius
    others = conjunction([rule.primal, rule.excess, rule.intercept])
    return (
        rule.distance.status == "fail" and others != "fail" and movement <= DOUBT_SHARE * rule.tol
    )


def _multipliers_forgiven(
    result: Result, solution: Solution, causes: Collection[str] | None
) -> Result:
    """For a solver that promises only a nearly optimal f. Its outputs must still be those of f."""
    judgement = result._judgement
    if judgement is None or judgement.verdict != "fail" or not result.classifier_optimal:
        return result
    result, (scores, labels) = replace(result, verdict="pass", cause=None), samples_of(solution)
    if scores is not None:
        result = held_to_scores(result, judgement.candidate.space, scores, causes)
    return result if labels is None else held_to_labels(result, labels, causes)


def _only_w_is_off(result: Result) -> bool:
    rule = None if result._judgement is None else result._judgement.classifier
    return rule is not None and rule.verdict != "pass" and rule.excess.status != "fail"
