"""Hold a solver to what a baseline achieves, where the algorithm itself may stop short.

A miss counts if the baseline passes in each of k runs, and the solver misses in each of m more. If
both are the same algorithm, and solve this problem with probability p, that happens by chance with
probability pᵏ(1 − p)ᵐ.

The runs have to be independent. Seeds alone do not make them so for a solver that fixes its own
generator: it would repeat one unlucky run, and only pᵏ(1 − p) would protect it. So each run also
has the rows in another order, which is the same problem and another run.

Nor must rounding decide. Two spellings of one formula can leave an α on its bound or just below it,
on every run, and an SMO takes its b from a row only in the second case. So C differs too, in its
last digits.

The same rounding hides a slip in the formula for b at the bounds, in a third of the runs or so. So
a solver whose answers do vary with the seed has no excuse in those alone. Its miss also counts if
it recurs with each of m seeds on the problem as it stands, and in more than half of the m other
runs, while the baseline passes in all of k and k.
"""

import pickle
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple
from zlib import crc32

import numpy as np

from svmcheck.model.arrays import Rows
from svmcheck.model.errors import InputError
from svmcheck.model.multiclass import Posed, with_classes
from svmcheck.model.problem import Problem, changed
from svmcheck.testing.suite.claims import OPTIMALITY
from svmcheck.testing.suite.examples.coverage import coverage_of
from svmcheck.testing.suite.examples.reference import fingerprint
from svmcheck.testing.suite.examples.transforms import with_rows
from svmcheck.testing.suite.multiclass import trial_of
from svmcheck.testing.suite.plan import Plan
from svmcheck.testing.suite.process.messages import SEEDS
from svmcheck.testing.suite.process.sandbox import Sandbox
from svmcheck.testing.suite.trials import SolverUnderTest, Trial


class Runs(NamedTuple):
    baseline: int
    solver: int


PROOF = Runs(16, 64)
"""For a miss that decides the verdict. For any p, the chance is at most 0.2¹⁶·0.8⁶⁴ = 4e-18.

So many are for a faithful solver that gives up sooner than the baseline, and has a smaller p. With
p = 0.2 against the baseline's 1, the chance is still only 6e-7.
"""

TALLY = Runs(4, 4)
"""For the misses of a solver that has failed already: at most 4⁻⁴ = 0.004."""

BESIDE_KNOWN = Runs(12, 12)
"""The same, where that failure may be a listed one: at most 4⁻¹² = 6e-8."""

_JITTER = 1e-12  # relative: thousands of roundings, and far below any tolerance

BASELINE_MISSES = "Excused, since the baseline does not always solve this problem either."
BASELINE_FAILS_ALIKE = "Excused, since the baseline fails on this problem in the same way."
SOLVER_RECOVERS = "Excused, since the solver does not fail this with another seed or row order."
NO_FIT_FAILS = "Excused, since it makes too many leave-one-out errors, but no one fit fails."


class BaselineError(InputError):
    """The baseline could not be loaded, which is no fault of the solver."""


def require_same_kind(declared: dict[str, Any], plan: Plan) -> None:
    """An estimator of another kind would fail everywhere, and so excuse everything."""
    coverage_of(kind=plan.coverage.kind, nu=plan.coverage.nu, brought=declared.get("brought"))


def unusable(error: InputError) -> BaselineError:
    return BaselineError(f"The baseline cannot be used. {error}")


class Comparison:
    """Which failures of a solver count against a baseline. A known one decides no verdict."""

    def __init__(self, solver: SolverUnderTest, baseline: Sandbox, plan: Plan) -> None:
        self.runs, self._after_a_miss = PROOF, BESIDE_KNOWN if plan.known_failures else TALLY
        self._plan, self._answered = plan, set[str]()
        self._solver, self._baseline = solver, SolverUnderTest(baseline, solver.profile)
        self._found: dict[object, str | Trial | None] = {}
        self._reruns: dict[str, list[Trial]] = {}

    def reruns(self, trial: Trial) -> list[Trial]:
        """The solver's first few further misses of this problem."""
        return self._reruns.get(_fingerprint(trial.posed), [])[: TALLY.solver]

    def counts(self, trial: Trial) -> bool:
        return self.weighed(trial).status == "fail"

    def weighed(self, trial: Trial) -> Trial:
        """The trial as it is, or excused; or in its place, a rerun that did worse than miss."""
        if trial.status != "fail" or trial.infeasible:
            return trial
        if not trial.alone and trial.whole is None:
            return _excused(trial, NO_FIT_FAILS)
        if (key := (_fingerprint(trial.posed), trial.symptom)) not in self._found:
            self._found[key] = self._miss(trial) if trial.kind == "wrong" else self._mishap(trial)
        found = self._found[key]
        return _excused(trial, found) if isinstance(found, str) else found or trial

    def _miss(self, trial: Trial) -> str | Trial | None:
        problem = trial.posed
        found = self._contest(problem)
        if found == SOLVER_RECOVERS and self._heeds_seeds:
            minority = (self.runs.solver - 1) // 2
            found = self._contest(problem, varied=False) or self._contest(problem, minority)
        if found is None:
            self.runs = min(self.runs, self._after_a_miss)
        return found

    @cached_property
    def _heeds_seeds(self) -> bool:
        def shown(problem: Problem, seed: int) -> bytes:
            return pickle.dumps(self._solver.sandbox.fit(problem, seed).solution)

        return any(shown(problem, 0) != shown(problem, 1) for problem in self._samples())

    def _samples(self) -> Iterator[Problem]:
        """The largest example of each family and kernel."""
        for item in self._plan.items:
            if item.claim is OPTIMALITY and (examples := self._plan.examples(item)):
                yield max((problem for problem, _ in examples), key=lambda drawn: len(drawn.y))

    def _contest(
        self, problem: Posed, spare: int = 0, *, varied: bool = True
    ) -> str | Trial | None:
        """In turns, since most excuses show at once. `spare` runs of the solver may pass."""
        missed = self._reruns[_fingerprint(problem)] = []
        own = islice(_runs(problem, varied=varied), PROOF.baseline, None)
        for run in islice(_runs(problem, varied=varied), self.runs.baseline):
            if self._of_baseline(*run).status != "pass":
                return BASELINE_MISSES
            for again in islice(own, self.runs.solver // self.runs.baseline):
                rerun = trial_of(self._solver, *again)
                if rerun.status != "fail" and (spare := spare - 1) < 0:
                    return SOLVER_RECOVERS
                if rerun.infeasible or (rerun.kind != "wrong" and self.counts(rerun)):
                    return rerun
                missed += [rerun] * (rerun.status == "fail")
        return None

    def _mishap(self, trial: Trial) -> str | None:
        """An exception or a NaN is no bad luck, so a better run of the solver is no excuse."""
        runs = (self._of_baseline(*run) for run in islice(_runs(trial.posed), TALLY.baseline))
        return BASELINE_FAILS_ALIKE if any(run.kind == trial.kind for run in runs) else None

    def _of_baseline(self, problem: Posed, seed: int) -> Trial:
        try:
            run = trial_of(self._baseline, problem, seed)
            if run.answer.trouble is not None and problem.kernel.name not in self._answered:
                self._require_answers(problem.kernel.name)
        except InputError as error:
            raise unusable(error) from None
        self._answered.add(problem.kernel.name)
        return run

    def _require_answers(self, kernel: str) -> None:
        """A baseline that is simply broken would excuse every miss."""
        trouble = None
        for problem in (each for each in self._samples() if each.kernel.name == kernel):
            if (trouble := self._baseline.sandbox.fit(problem, 0).trouble) is None:
                return
        if trouble is not None:
            raise InputError(
                f"Test it by itself: with the {kernel} kernel, it answered no problem tried. "
                + trouble.sentence
            )


def _excused(trial: Trial, reason: str) -> Trial:
    return replace(trial, status="inconclusive", kind=None, remark=reason, excused=True)


def _fingerprint(problem: Posed) -> str:
    parts = [problem] if isinstance(problem, Problem) else [part.problem for part in problem.parts]
    return "".join(map(fingerprint, parts))


def _runs(problem: Posed, *, varied: bool = True) -> Iterator[tuple[Posed, int]]:
    """The problem as it stands, then ever other versions. Every solver gets the same runs."""
    random = np.random.default_rng(crc32(_fingerprint(problem).encode()))
    yield problem, int(random.integers(SEEDS))
    while True:
        rows, factor = random.permutation(len(problem.y)), 1 + _JITTER * random.random()
        yield _version(problem, rows, factor) if varied else problem, int(random.integers(SEEDS))


def _version(problem: Posed, rows: Rows, factor: float) -> Posed:
    if isinstance(problem, Problem):
        return changed(with_rows(problem, rows), C=problem.C * factor)
    settings = changed(problem.parts[0].problem, C=problem.C * factor)
    data = problem.X[rows], problem.y[rows], problem.sample_weight[rows]
    return with_classes(settings, *data, problem.scheme)
