"""From the failing examples of an item to the smallest one, with its cause.

Hypothesis's own shrinker needs hundreds of fits, and takes a failure that comes and goes for an
error in the test. Working on the rows and the numbers themselves needs tens.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from svmcheck.model.arrays import Dense, dense
from svmcheck.model.errors import InputError
from svmcheck.model.problem import Problem, changed
from svmcheck.testing.suite.reference import fingerprint
from svmcheck.testing.suite.trials import SolverUnderTest, Trial

VAGUE_CAUSES = ("not_converged", "unexplained")

_DIAGNOSED = 3  # the largest examples, on which a cause is least likely to fit by chance
_RERUNS = 8
_TRIES_IF_INTERMITTENT = 5


MAX_FITS = 120

Change = dict[str, Any]


@dataclass(frozen=True)
class Investigation:
    """
    Attributes:
        drawn: The example that was shrunk.
        largest: The largest example with the same cause.
    """

    smallest: Trial
    drawn: Trial
    largest: Trial
    intermittent: str | None = None


def investigate(
    solver: SolverUnderTest, failed: list[Trial], *, fixed_kernel: bool
) -> Investigation:
    symptom = Counter(trial.symptom for trial in failed).most_common(1)[0][0]
    alike = [trial for trial in failed if trial.symptom == symptom]
    alike = [trial for trial in alike if trial.alone] or alike
    alike.sort(key=lambda trial: complexity(trial.problem))
    largest, cause = _common_cause(solver, alike)
    causes = () if cause is None else (cause,)

    def same(trial: Trial) -> bool:
        return trial.symptom == symptom and (cause is None or trial.cause == cause)

    drawn = next(filter(same, (_diagnosed(solver, trial, causes) for trial in alike)), largest)

    def again(problem: Problem, attempt: int = 0) -> Trial | None:
        trial = solver.trial(problem, drawn.seed + attempt, causes)
        return trial if same(trial) else None

    if not drawn.alone:
        return Investigation(drawn, drawn, largest)
    hangs = drawn.kind == "hang"
    steady = hangs or _failures(solver, drawn, same_seed=False) == _RERUNS
    tries = 1 if steady else _TRIES_IF_INTERMITTENT
    smallest = _shrunk(solver, drawn, again, tries=tries, fixed_kernel=fixed_kernel)
    intermittent = None if hangs else _intermittence(solver, smallest)
    smallest = _diagnosed(solver, smallest, causes or VAGUE_CAUSES)
    return Investigation(smallest, drawn, largest, intermittent)


def _common_cause(solver: SolverUnderTest, alike: list[Trial]) -> tuple[Trial, str | None]:
    """A definite cause that most of the largest examples share, and the largest that has it."""
    diagnosed = [_diagnosed(solver, trial, None) for trial in alike[::-1][:_DIAGNOSED]]
    cause, count = Counter(trial.cause for trial in diagnosed).most_common(1)[0]
    if cause in VAGUE_CAUSES or 2 * count <= len(diagnosed):
        return diagnosed[0], None
    return next(trial for trial in diagnosed if trial.cause == cause), cause


def _diagnosed(solver: SolverUnderTest, trial: Trial, causes: tuple[str, ...] | None) -> Trial:
    if trial.result is None:
        return trial
    return replace(
        trial, result=solver.judged(trial.problem, trial.seed, trial.answer, causes).result
    )


def _failures(solver: SolverUnderTest, trial: Trial, *, same_seed: bool) -> int:
    """How many of a few more fits fail. A solver that gives the same answer costs no check."""
    seeds = (trial.seed if same_seed else trial.seed + k for k in range(_RERUNS))
    return sum(solver.trial(trial.problem, seed).status == "fail" for seed in seeds)


def _intermittence(solver: SolverUnderTest, trial: Trial) -> str | None:
    failures = _failures(solver, trial, same_seed=False)
    if failures == _RERUNS:
        return _needs_history(solver, trial)
    fact = f"It is intermittent: {failures} of {_RERUNS} more fits of this data failed."
    if _failures(solver, trial, same_seed=True) == _RERUNS:
        return f"{fact} The seed in the snippet repeats it."
    return (
        f"{fact} Seeding random and NumPy does not repeat it, so the solver has a generator of "
        "its own, or keeps state between fits."
    )


def _needs_history(solver: SolverUnderTest, trial: Trial) -> str | None:
    """Whether a new process gets it right. That costs a start, so each symptom is tried once."""
    if trial.symptom not in solver.needs_history:
        solver.sandbox.start()
        solver.needs_history[trial.symptom] = (
            solver.trial(trial.problem, trial.seed).status != "fail"
        )
    if not solver.needs_history[trial.symptom]:
        return None
    return (
        "It is intermittent: the first fit in a new process is not at fault, so the solver keeps "
        "state between fits. The snippet fails only after other fits."
    )


def _shrunk(
    solver: SolverUnderTest,
    trial: Trial,
    again: Callable[..., Trial | None],
    *,
    tries: int,
    fixed_kernel: bool,
) -> Trial:
    """The simplest trial found for which `again(problem)` gives the same failure.

    Each candidate gets `tries` fits. Fits that hang share one more time limit between them.
    """
    seen, fits = {fingerprint(trial.problem)}, 0
    candidates = _simpler(trial.problem, fixed_kernel=fixed_kernel)
    while fits < MAX_FITS and not solver.sandbox.out_of_patience:
        if (candidate := next(candidates, None)) is None:
            break
        if (key := fingerprint(candidate)) in seen or not solver.profile.admits(candidate):
            continue
        seen.add(key)
        fits += 1
        if found := next(filter(None, (again(candidate, k) for k in range(tries))), None):
            trial, candidates = found, _simpler(candidate, fixed_kernel=fixed_kernel)
    return trial


def complexity(problem: Problem) -> tuple[float, ...]:
    """Rows, repeated rows, features, the characters in the numbers, and then their size.

    Rows that coincide are plain to write, but make a common fault look like a corner case.
    """
    X, weights = dense(problem.X), problem.sample_weight
    numbers = [*X.ravel().tolist(), *weights.tolist(), problem.C, problem.kernel.gamma]
    characters = sum(len(repr(number + 0.0)) for number in numbers)
    sizes = problem.C != 1, np.abs(weights - 1).sum(), np.abs(X).sum()
    return len(X), -len(np.unique(X + 0.0, axis=0)), X.shape[1], characters, *sizes


def _simpler(problem: Problem, *, fixed_kernel: bool) -> Iterator[Problem]:
    """Problems that are easier to work by hand than this one, the boldest steps first."""
    own = complexity(problem)
    for changes in (_fewer_rows, _fewer_features, _plainer_settings, _plainer_data):
        for change in changes(problem):
            if fixed_kernel and "kernel" in change:
                continue
            with suppress(InputError):  # a class was lost
                if complexity(candidate := changed(problem, **change)) < own:
                    yield candidate


def _fewer_rows(problem: Problem) -> Iterator[Change]:
    rows = np.arange(len(problem.y))
    size = len(rows) // 2
    while size:
        for start in rows[::size]:
            kept = np.delete(rows, slice(start, start + size))
            weights = problem.sample_weight[kept]
            yield {"X": problem.X[kept], "y": problem.y[kept], "sample_weight": weights}
        size //= 2


def _fewer_features(problem: Problem) -> Iterator[Change]:
    X = dense(problem.X)
    columns = range(X.shape[1])
    if len(columns) > 2:
        yield from ({"X": X[:, [j]]} for j in columns)
    yield from ({"X": np.delete(X, j, axis=1)} for j in columns)


def _plainer_settings(problem: Problem) -> Iterator[Change]:
    yield {"sample_weight": None}
    yield {"sample_weight": np.ceil(problem.sample_weight)}
    yield {"C": 1.0}
    if problem.C < math.inf:
        yield {"C": float(f"1e{round(math.log10(problem.C))}")}
        yield {"C": float(f"{problem.C:.0e}")}
    for gamma in (1.0, float(f"{problem.kernel.gamma:.0e}")):
        yield {"kernel": replace(problem.kernel, gamma=gamma)}


def _plainer_data(problem: Problem) -> Iterator[Change]:
    X = dense(problem.X)
    unit = _unit(X)
    if problem.kernel.name == "linear":
        yield {"X": X / unit, "C": problem.C * unit**2}
    for whole in (X - X.min(axis=0), np.sign(X), np.round(X), _one_digit(X), np.round(X, 1)):
        yield {"X": whole + 0.0}
    for index, value in np.ndenumerate(X):
        for plainer in (0.0, np.sign(value), np.floor(value), np.ceil(value), _one_digit(value)):
            changed_X = X.copy()
            changed_X[index] = plainer + 0.0
            yield {"X": changed_X}


def _unit(X: Dense) -> float:
    """The power of 2 that is nearest to the least size of an entry."""
    return float(2 ** np.round(np.log2(np.abs(X[X != 0]).min()))) if X.any() else 1.0


def _one_digit(values: Any) -> Any:
    return np.vectorize(lambda value: float(f"{value:.0e}"))(values)
