"""The cause of failures with one symptom, and whether a smaller example still shows only that.

It is settled on the largest failures, before any shrinking, since on few rows many causes fit.
"""

from collections import Counter
from collections.abc import Sequence
from itertools import filterfalse, islice

import numpy as np

from svmcheck.diagnosis import Diagnosis
from svmcheck.solvers.optimum import Optimum
from svmcheck.testing.suite.examples.reference import reference
from svmcheck.testing.suite.inquiry.causes import Explained, explained
from svmcheck.testing.suite.inquiry.stopping import inaccuracy, passes_at, shortfall
from svmcheck.testing.suite.trials import SolverUnderTest, Trial

EXAMINED = 3

_TINY = 3  # rows
_FLAT = 1e-9  # of the largest score: what a certified optimum's rounding leaves of a constant

_FITTED = ("wrong_C", "rescaled", "intercept_penalized")
"""Without a known slip, these take a number from each answer, which a small miss will supply."""

_LIKE = {"stopped_early": ("not_converged",), "not_converged": ("stopped_early", "unexplained")}
"""Progress that no experiment accounts for may be either."""


class Consensus:
    """
    Attributes:
        examined: The largest failures; or if they settle nothing, those whose f* is not constant.
        found: Their cause. None for an exception or an infeasible α that nothing explains.
        also: The causes that fit most of them.
        passes_at: For a mere inaccuracy, a tolerance that all the failures meet.
        model: The examined failure that shows the cause most clearly.
    """

    def __init__(self, solver: SolverUnderTest, alike: Sequence[Trial]) -> None:
        """`alike` has the largest first."""
        self._solver, self._stops = solver, False
        self._known: dict[Trial, Explained] = {}
        self._refit = alike[0].kind != "hang" or not solver.sandbox.out_of_patience
        self.examined = [self._explained(trial) for trial in alike[:EXAMINED]]
        self.found = self._commonest()
        self.passes_at: float | None = None
        wrong = alike[0].symptom == ("wrong", "")
        if wrong and not (self._well_attested() or self._by_refits()):
            telling = list(islice(filterfalse(_is_flat, alike), EXAMINED)) or alike[:EXAMINED]
            self.examined = [self._explained(trial) for trial in telling]
            self.found = self._commonest()
        votes = Counter(name for example in self.examined for name in example.names)
        self.also = {name for name, n in votes.items() if 2 * n > len(self.examined)}
        if wrong:
            self._consider_stopping(alike)
        self.model = min(self.confirming, key=lambda each: (len(each.names), _is_flat(each.trial)))

    @property
    def confirming(self) -> list[Explained]:
        return [each for each in self.examined if self.found is None or each.has(self.found)]

    def diagnosis(self, trial: Trial) -> Diagnosis | None:
        """That of another example, if it has the same cause in the same form."""
        if self.found is None:
            return None
        if self.passes_at is not None:
            near = self._solver.at(self.passes_at).judged(trial.problem, trial.seed, trial.answer)
            return None if near.status == "fail" else self.found
        if self._stops:
            own = shortfall(self._solver, trial)
            return own if own.cause == self.found.cause else None
        example = self._explained(trial)
        return example.causes[self.found.cause] if example.has(self.found) else None

    def plausible(self, trial: Trial) -> bool:
        """What can be told without a refit. Slips that differ elsewhere give the same answer where
        f* is constant, and so do those by a factor of n and of 2 on two rows."""
        model, found = self.model, self.found
        if trial.symptom != model.trial.symptom:
            return False
        if trial.symptom == ("wrong", "") and _is_flat(trial) > _is_flat(model.trial):
            return False
        own = explained(self._solver, trial, refit=False)
        if not own.names <= model.names | model.guises:
            return False
        if found is None or self._stops or found.cause in model.by_refits:
            return True
        by_factor = found.cause in ("wrong_C", "rescaled") and found.slip
        n, most = len(trial.problem.y), len(model.trial.problem.y)
        return own.has(found) and not (by_factor and n == 2 < most)

    def clear(self, trial: Trial) -> bool:
        """Whether it has the cause, and none that the model lacks."""
        return (
            self.plausible(trial)
            and self._explained(trial).names <= self.model.names
            and (self.found is None or self.diagnosis(trial) is not None)
        )

    def _explained(self, trial: Trial) -> Explained:
        if trial not in self._known:
            self._known[trial] = explained(self._solver, trial, refit=self._refit)
        return self._known[trial]

    def _by_refits(self) -> bool:
        return any(example.by_refits for example in self.examined)

    def _commonest(self) -> Diagnosis | None:
        """The cause that fits the most examples, in the form that it has on most of their rows."""
        examples = self.examined
        fits = Counter(name for example in examples for name in example.names)
        best = Counter(cause for example in examples for cause in example.causes)
        certain = {cause for example in examples for cause in example.by_refits}
        accepted = (c for c in best if 2 * fits[c] > len(examples) or c in certain)
        cause = max(accepted, key=lambda c: (fits[c], best[c]), default=None)
        forms = [example.causes[cause] for example in examples if cause in example.causes]

        def support(form: Diagnosis) -> tuple[int, bool]:
            return rows_of([each for each in examples if each.has(form)]), not form.slip

        return max(forms, key=support, default=None)

    def _well_attested(self) -> bool:
        """On several examples. One is neither tiny nor flat, and has a known slip or no rival."""
        found, examples = self.found, self.confirming
        return (
            found is not None
            and len(examples) > 1
            and any(
                rows_of([each]) > _TINY and (found.slip or len(each.names) == 1)
                for each in examples
            )
        )

    def _only_b(self) -> bool:
        """Whether α is optimal on every example, which leaves nothing to stop short of."""
        return all(
            "wrong_intercept" in each.causes and given is not None and given.alpha is not None
            for each in self.examined
            for given in [each.trial.answer.solution]
        )

    def _one_slip(self) -> bool:
        """Whether several examples all have the same known slip, which no tolerance leaves."""
        slip = self.found is not None and self.found.slip
        return bool(slip) and len(self.confirming) == len(self.examined) > 1

    def _consider_stopping(self, alike: Sequence[Trial]) -> None:
        """A small miss fits many causes, so weak evidence is not enough to blame the logic."""
        fitted = self.found is not None and self.found.cause in _FITTED and not self.found.slip
        if self._by_refits() or ((attested := self._well_attested()) and not fitted):
            return
        if self._only_b():
            return
        tol = None if self._one_slip() else passes_at(self._solver, alike)
        if tol is None and attested:
            return
        stops = [
            shortfall(self._solver, example.trial) if tol is None else inaccuracy(tol)
            for example in self.examined
        ]
        ((cause, _),) = Counter(stop.cause for stop in stops).most_common(1)
        if tol is None and self.found is not None:
            self.also.update((cause, *_LIKE.get(cause, ())))
            return
        for example, stop in zip(self.examined, stops, strict=True):
            example.causes[stop.cause] = stop
        self.found = next(stop for stop in stops if stop.cause == cause)
        self.passes_at, self._stops = tol, True
        self.also.update(_LIKE.get(cause, ()))


def rows_of(examples: Sequence[Explained]) -> int:
    """The more rows there are, the less likely a cause is to fit them by chance. Where f* is
    constant, they all say the same."""
    return sum(1 if _is_flat(each.trial) else len(each.trial.problem.y) for each in examples)


def _is_flat(trial: Trial) -> bool:
    """Whether the optimum is constant on the rows."""
    best = reference(trial.problem)
    if not isinstance(best, Optimum):
        return False
    scores = best.decision_function(trial.problem.X)
    return bool(np.ptp(scores) <= _FLAT * np.abs(scores).max())
