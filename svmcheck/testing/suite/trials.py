"""One fit of the solver, judged."""

import pickle
from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from svmcheck.diagnosis import Diagnosis, diagnose
from svmcheck.diagnosis.misses import outside_box
from svmcheck.diagnosis.outputs import of_rounded_file
from svmcheck.diagnosis.tolerances import BEYOND_ROUNDING
from svmcheck.explain.record import Context, record_of
from svmcheck.judge.decision import Decision
from svmcheck.judge.residual import Verdict
from svmcheck.judge.rule import Terms, judge
from svmcheck.model.errors import InputError
from svmcheck.model.multiclass import MulticlassProblem, Part, Posed
from svmcheck.model.problem import Problem
from svmcheck.model.solution import Solution, not_finite, settled
from svmcheck.readers.votes import Votes
from svmcheck.records.audit import AuditRecord
from svmcheck.solvers import proposals
from svmcheck.testing.suite.examples.profiles import Profile
from svmcheck.testing.suite.examples.reference import fingerprint, inseparable
from svmcheck.testing.suite.process.messages import Answer
from svmcheck.testing.suite.process.sandbox import Sandbox
from svmcheck.testing.suite.process.troubles import Trouble
from svmcheck.testing.suite.records import Kind

Breach: TypeAlias = Literal["box_violated", "equality_violated"]

_ROUNDED_FILE = (
    "The model's file rounds its numbers too coarsely to show whether the fit was right."
)


class Whole(NamedTuple):
    """The multiclass problem that the solver was given.

    Attributes:
        part: The one that is on trial. None if the fault lies in no one part.
        undivided: The binary example of which it was made.
        votes: With the scores of every part on all the rows.
        remedy: For a failure without a definite cause.
    """

    problem: MulticlassProblem
    part: Part | None = None
    undivided: Problem | None = None
    votes: Votes | None = None
    remedy: str | None = None


@dataclass(frozen=True, eq=False)
class Trial:
    """
    Attributes:
        kind: For a failure, how it shows.
        remark: Why it is inconclusive; or for a failure, how the claim led to this problem.
        alone: Whether the fit fails by itself, and not only as part of a claim.
        diagnosis: Why it failed, as far as that was asked for and found.
        excused: Whether it failed, and is inconclusive only because of a baseline.
    """

    problem: Problem
    seed: int
    answer: Answer
    status: Verdict
    kind: Kind | None = None
    decision: Decision | None = None
    remark: str = ""
    alone: bool = True
    excused: bool = False
    whole: Whole | None = None
    diagnosis: Diagnosis | None = None

    @property
    def posed(self) -> Posed:
        """What the solver was given."""
        return self.problem if self.whole is None else self.whole.problem

    @cached_property
    def result(self) -> AuditRecord | None:
        """The decision in words, which few trials need."""
        if self.decision is None or self.answer.solution is None:
            return None
        solution = settled(self.problem, self.answer.solution)
        return record_of(self.decision, Context(solution=solution, found=self.diagnosis))

    @property
    def cause(self) -> str | None:
        return None if self.diagnosis is None else self.diagnosis.cause

    @cached_property
    def infeasible(self) -> Breach | None:
        """The constraint that the returned α breaks by enough to fail, whatever the reason."""
        return None if self.decision is None else _breach(self.decision)

    @property
    def symptom(self) -> tuple[Kind | None, str]:
        """What has to stay the same while an example shrinks."""
        trouble = self.answer.trouble
        name = trouble.name if trouble else self.infeasible
        return self.kind, (self.kind and name) or ""


class SolverUnderTest:
    """A solver, and the standard that it is held to."""

    def __init__(self, sandbox: Sandbox, profile: Profile) -> None:
        self.sandbox, self.profile = sandbox, profile
        self.needs_history: dict[tuple[Kind | None, str], bool] = {}
        # Many items shrink through the same small problems, to the same answers.
        self._decisions: dict[object, Decision] = {}
        self._diagnoses: dict[object, Diagnosis | None] = {}
        self._at: dict[float, SolverUnderTest] = {}

    def at(self, tol: float) -> "SolverUnderTest":
        """The same solver, held to another tolerance."""
        return self._at.setdefault(tol, SolverUnderTest(self.sandbox, self.profile.at(tol)))

    def trial(self, problem: Problem, seed: int, causes: Collection[str] | None = ()) -> Trial:
        return self.judged(problem, seed, self.sandbox.fit(problem, seed), causes)

    def judged(
        self, problem: Problem, seed: int, answer: Answer, causes: Collection[str] | None = ()
    ) -> Trial:
        """`causes` are those that the diagnosis may try: none by default, all for None."""
        trial, must_refuse = Trial(problem, seed, answer, "fail"), inseparable(problem)
        if answer.trouble is not None:
            refused = must_refuse and answer.trouble.kind in ("raised", "nothing", "refused")
            return replace(trial, status="pass") if refused else _troubled(trial, answer.trouble)
        assert answer.solution is not None
        if not_finite(answer.solution):
            return replace(trial, kind="nan")
        if must_refuse:
            return replace(trial, kind="not_refused")
        try:
            decision, found = self._examined(problem, answer.solution, causes)
        except InputError as error:
            return _troubled(trial, Trouble("unusable", str(error)))
        trial = replace(trial, status=decision.verdict, decision=decision)
        if of_rounded_file(decision, answer.blur, None) is not None:
            return replace(trial, status="inconclusive", decision=None, remark=_ROUNDED_FILE)
        if decision.verdict == "fail":
            return replace(trial, kind="wrong", diagnosis=found)
        undecided = decision.verdict == "inconclusive" and trial.result
        return replace(trial, remark=undecided.summary) if undecided else trial

    def _examined(
        self, problem: Problem, given: Solution, causes: Collection[str] | None
    ) -> tuple[Decision, Diagnosis | None]:
        fit, solution = (fingerprint(problem), pickle.dumps(given)), settled(problem, given)
        if fit not in self._decisions:
            terms = Terms(self.profile.tol, proposals, self.profile.accuracy_on(problem))
            self._decisions[fit] = judge(problem, solution, terms)
        if (key := (fit, causes and tuple(causes))) not in self._diagnoses:
            self._diagnoses[key] = diagnose(self._decisions[fit], solution, causes)
        return self._decisions[fit], self._diagnoses[key]


def _troubled(trial: Trial, trouble: Trouble) -> Trial:
    return replace(trial, answer=replace(trial.answer, trouble=trouble), kind=trouble.kind)


def _breach(decision: Decision) -> Breach | None:
    """Of the two, the box is named unless the equality is broken by over twice as much."""
    kkt = (decision.coefficients or decision).kkt
    if decision.verdict != "fail" or kkt is None:
        return None
    form, alpha = kkt.candidate.form, np.asarray(kkt.candidate.alpha)
    if kkt.dual.status != "fail":  # in ν-SVR, too small a Σ|α| is feasible and only not optimal
        spent = kkt.nu is not None and kkt.nu.status == "fail" and alpha.sum() > form.mass
        return "equality_violated" if spent else None
    outside = float(outside_box(form, alpha).sum())
    imbalance = abs(kkt.candidate.imbalance) * form.free
    if max(outside, imbalance) <= BEYOND_ROUNDING * np.abs(alpha).sum():
        return None
    return "box_violated" if 2 * outside >= imbalance else "equality_violated"
