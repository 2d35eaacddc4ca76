"""From the failing examples of an item to the smallest one, with its cause."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from svmcheck.diagnosis import Diagnosis
from svmcheck.model.problem import Problem
from svmcheck.solvers.optimum import Optimum
from svmcheck.testing.suite.causes import Explained, common, evidence, explained
from svmcheck.testing.suite.reference import reference
from svmcheck.testing.suite.shrinking import complexity, shrunk
from svmcheck.testing.suite.stopping import inaccuracy, passes_at, shortfall
from svmcheck.testing.suite.trials import SolverUnderTest, Trial

_EXAMINED = 3  # the largest examples, on which a cause is least likely to fit by chance
_RERUNS = 8
_TRIES_IF_INTERMITTENT = 5
_FLAT = 1e-9  # of the largest score: what a certified optimum's rounding leaves of a constant

_STATE = (
    "It is intermittent: the first fit in a new process is not at fault, so the solver keeps "
    "state between fits. The snippet fails only after other fits."
)

_LIKE = {"stopped_early": ("not_converged",), "not_converged": ("stopped_early", "unexplained")}
"""Progress that no experiment accounts for may be either."""


@dataclass(frozen=True)
class Investigation:
    """
    Attributes:
        drawn: The example that was shrunk.
        largest: The largest example with the same cause.
        also: The other causes that fit most of the examined examples.
        confirmed: How many of those examples have the cause.
        evidence: Their rows, in all.
        passes_at: For a mere inaccuracy, a tolerance that all the failing examples meet.
        stateful: Whether the fit is right when it is the first in its process.
        breach: How the smallest example's α is infeasible, whatever the cause of that.
    """

    smallest: Trial
    drawn: Trial
    largest: Trial
    intermittent: str | None = None
    also: tuple[str, ...] = ()
    confirmed: int = 0
    evidence: int = 0
    passes_at: float | None = None
    stateful: bool = False
    breach: Diagnosis | None = None


def investigations(
    solver: SolverUnderTest,
    failed: list[Trial],
    *,
    fixed_kernel: bool,
    counts: Callable[[Trial], bool] | None = None,
) -> Iterator[Investigation]:
    """One for each symptom. An infeasible α comes first, even one that only shrinking has met.

    A feasible example is shrunk only to trials for which `counts` holds.
    """
    feasible = not any(trial.infeasible for trial in failed)
    for alike in by_symptom(failed):
        inquiry = _Inquiry(solver, alike)
        found = inquiry.shrunk(fixed_kernel, None if alike[0].infeasible else counts)
        if feasible and inquiry.breaches:
            yield from investigations(solver, inquiry.breaches, fixed_kernel=fixed_kernel)
        yield found


def by_symptom(failed: list[Trial]) -> list[list[Trial]]:
    """An infeasible α first, and then the commonest."""
    symptoms = dict.fromkeys(trial.symptom for trial in failed)
    groups = ([trial for trial in failed if trial.symptom == symptom] for symptom in symptoms)
    return sorted(groups, key=lambda alike: (not alike[0].infeasible, -len(alike)))


def as_it_stands(solver: SolverUnderTest, trial: Trial) -> Investigation:
    """Of one failed fit, which is not shrunk."""
    if not trial.alone:
        return Investigation(trial, trial, trial)
    return _Inquiry(solver, [trial]).concluded(trial, trial)


class _Inquiry:
    """Failures with one symptom. Their cause is settled on the largest, before any shrinking."""

    def __init__(self, solver: SolverUnderTest, alike: list[Trial]) -> None:
        self.solver, self.breaches = solver, list[Trial]()
        alike = [trial for trial in alike if trial.alone] or alike
        self.alike = sorted(alike, key=lambda trial: complexity(trial.problem))
        self._refit = alike[0].kind != "hang" or not solver.sandbox.out_of_patience
        self.examined = list(map(self._explained, self.alike[: -_EXAMINED - 1 : -1]))
        self.found, self.passes_at, self._open = common(self.examined), None, False
        self._also = {
            cause
            for cause, n in Counter(c for example in self.examined for c in example.names).items()
            if 2 * n > len(self.examined)
        }
        if alike[0].symptom == ("wrong", "") and alike[0].alone:
            self._consider_stopping()
        self.model = min(self._confirming() or self.examined, key=_ambiguity)

    def _consider_stopping(self) -> None:
        """A small miss fits many causes, so one example of it is not enough to blame the logic."""
        if self.found is not None and len(self._confirming()) > 1:
            return
        tol = passes_at(self.solver, self.alike[::-1])
        stops = [
            shortfall(self.solver, example.trial) if tol is None else inaccuracy(tol)
            for example in self.examined
        ]
        (cause, _), *_ = Counter(stop.cause for stop in stops).most_common()
        by_refits = any(example.by_refits for example in self.examined)
        if self.found is not None and tol is None:
            self._also |= set() if by_refits else {cause}
            return
        for example, stop in zip(self.examined, stops, strict=True):
            example.causes[stop.cause] = stop
        self.found = next(stop for stop in stops if stop.cause == cause)
        self.passes_at, self._open = tol, True
        self._also |= set(_LIKE.get(cause, ()))

    def _explained(self, trial: Trial) -> Explained:
        if not trial.alone:
            return Explained(trial, {})
        return explained(self.solver, trial, refit=self._refit)

    def _confirming(self) -> list[Explained]:
        return [each for each in self.examined if self.found is not None and each.has(self.found)]

    def _diagnosis(self, trial: Trial) -> Diagnosis | None:
        """That of another example, if it has the same cause in the same form."""
        assert self.found is not None
        if self.passes_at is not None:
            near = self.solver.at(self.passes_at).judged(trial.problem, trial.seed, trial.answer)
            return None if near.status == "fail" else self.found
        if self._open:
            own = shortfall(self.solver, trial)
            return own if own.cause == self.found.cause else None
        example = self._explained(trial)
        return example.causes[self.found.cause] if example.has(self.found) else None

    def _clear(self, trial: Trial) -> bool:
        """Whether it has the cause, and none that the clearest of the large examples lacks."""
        if not self._explained(trial).names <= self.model.names:
            return False
        return self.found is None or self._diagnosis(trial) is not None

    def _plausible(self, trial: Trial) -> bool:
        """What can be told without a refit. On a constant f*, and on two rows where n = 2, slips
        that differ elsewhere give the same answer."""
        model, found = self.model.trial, self.found
        if trial.symptom != model.symptom or _is_flat(trial) > _is_flat(model):
            return False
        own = explained(self.solver, trial, refit=False)
        if not own.names <= self.model.names:
            return False
        if found is None or self._open or found.cause in self.model.by_refits:
            return True
        by_n = found.cause in ("wrong_C", "rescaled") and found.slip
        return own.has(found) and not (by_n and len(trial.problem.y) == 2 < len(model.problem.y))

    def shrunk(self, fixed_kernel: bool, counts: Callable[[Trial], bool] | None) -> Investigation:
        """The dear tests are put to the end result, and to each step only if that fails them."""
        if not self.model.trial.alone:
            return self.concluded(self.model.trial, self.model.trial)

        def sound(trial: Trial) -> bool:
            return self._plausible(trial) and self._clear(trial) and (not counts or counts(trial))

        drawn = next(filter(self._plausible, self.alike), self.model.trial)
        smallest = self._shrunk(drawn, self._plausible, fixed_kernel)
        if not sound(smallest):
            drawn = next(filter(sound, self.alike[:_EXAMINED]), self.model.trial)
            smallest = self._shrunk(drawn, sound, fixed_kernel)
        if smallest.kind == "hang":
            return self.concluded(smallest, drawn)
        intermittent = _intermittence(self.solver, smallest)
        stateful = intermittent is None and _needs_history(self.solver, smallest)
        found = self.concluded(smallest, drawn)
        return replace(found, intermittent=_STATE if stateful else intermittent, stateful=stateful)

    def _shrunk(self, drawn: Trial, same: Callable[[Trial], bool], fixed_kernel: bool) -> Trial:
        def again(problem: Problem, attempt: int = 0) -> Trial | None:
            trial = self.solver.trial(problem, drawn.seed + attempt)
            if trial.infeasible:
                self.breaches.append(trial)
            return trial if same(trial) else None

        steady = drawn.kind == "hang" or _failures(self.solver, drawn, same_seed=False) == _RERUNS
        tries = 1 if steady else _TRIES_IF_INTERMITTENT
        return shrunk(self.solver, drawn, again, tries=tries, fixed_kernel=fixed_kernel)

    def concluded(self, smallest: Trial, drawn: Trial) -> Investigation:
        found, confirming = self.found, self._confirming()
        if found is None:
            smallest = replace(smallest, diagnosis=None)
            rows = sum(len(example.trial.problem.y) for example in self.examined)
            return Investigation(
                smallest, drawn, smallest, evidence=rows, breach=self._breach(smallest)
            )
        largest = confirming[0].by(found.cause)
        # A solver with a generator of its own need not repeat the experiment.
        if (own := self._diagnosis(smallest)) is None:
            smallest, drawn, own = largest, largest, largest.diagnosis
        return Investigation(
            replace(smallest, diagnosis=own),
            drawn,
            largest,
            also=tuple(sorted(self._also - {found.cause})),
            confirmed=len(confirming),
            evidence=evidence(self.examined, found),
            passes_at=self.passes_at,
            breach=self._breach(smallest),
        )

    def _breach(self, trial: Trial) -> Diagnosis | None:
        if (broken := trial.infeasible) is None:
            return None
        return self.solver.judged(trial.problem, trial.seed, trial.answer, (broken,)).diagnosis


def _ambiguity(example: Explained) -> tuple[int, bool]:
    return len(example.names), _is_flat(example.trial)


def _is_flat(trial: Trial) -> bool:
    """Whether a wrong answer's optimum is constant on the rows."""
    best = reference(trial.problem) if trial.kind == "wrong" else None
    if not isinstance(best, Optimum):
        return False
    scores = best.decision_function(trial.problem.X)
    return bool(np.ptp(scores) <= _FLAT * np.abs(scores).max())


def _failures(solver: SolverUnderTest, trial: Trial, *, same_seed: bool) -> int:
    """How many of a few more fits fail. A solver that gives the same answer costs no check."""
    seeds = (trial.seed if same_seed else trial.seed + k for k in range(_RERUNS))
    return sum(solver.trial(trial.problem, seed).status == "fail" for seed in seeds)


def _intermittence(solver: SolverUnderTest, trial: Trial) -> str | None:
    failures = _failures(solver, trial, same_seed=False)
    if failures == _RERUNS:
        return None
    fact = f"It is intermittent: {failures} of {_RERUNS} more fits of this data failed."
    if _failures(solver, trial, same_seed=True) == _RERUNS:
        return f"{fact} The seed in the snippet repeats it."
    return (
        f"{fact} Seeding random and NumPy does not repeat it, so the solver has a generator of "
        "its own, or keeps state between fits."
    )


def _needs_history(solver: SolverUnderTest, trial: Trial) -> bool:
    """Whether a new process gets it right. That costs a start, so each symptom is tried once."""
    if trial.symptom not in solver.needs_history:
        solver.sandbox.start()
        solver.needs_history[trial.symptom] = (
            solver.trial(trial.problem, trial.seed).status != "fail"
        )
    return solver.needs_history[trial.symptom]
