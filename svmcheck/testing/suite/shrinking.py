"""Make a failing example as easy to work by hand as it can be.

Hypothesis's own shrinker needs hundreds of fits, and takes a failure that comes and goes for an
error in the test. Working on the rows and the numbers themselves needs tens.
"""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from svmcheck.model.arrays import Dense, dense
from svmcheck.model.errors import InputError
from svmcheck.model.problem import Problem, changed
from svmcheck.testing.suite.reference import fingerprint
from svmcheck.testing.suite.trials import SolverUnderTest, Trial

MAX_FITS = 120

Change = dict[str, Any]


def shrunk(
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
