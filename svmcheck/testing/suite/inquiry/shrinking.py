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
from svmcheck.testing.suite.examples.reference import fingerprint
from svmcheck.testing.suite.examples.transforms import rescaled, with_targets_scaled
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
    targets = problem.y if problem.kind == "regression" else np.zeros(0)
    settings = problem.C, problem.kernel.gamma, problem.epsilon or 0.0, problem.nu or 0.0
    numbers = [*X.ravel().tolist(), *weights.tolist(), *targets.tolist(), *settings]
    characters = sum(len(repr(number + 0.0).removesuffix(".0")) for number in numbers)
    odd = (problem.C != 1) + (problem.nu not in (None, 0.5)) + (problem.epsilon not in (None, 0, 1))
    sizes = odd, np.abs(weights - 1).sum(), np.abs(X).sum() + np.abs(targets).sum()
    return len(X), -len(np.unique(X + 0.0, axis=0)), X.shape[1], characters, *sizes


def _simpler(problem: Problem, *, fixed_kernel: bool) -> Iterator[Problem]:
    """Problems that are easier to work by hand than this one, the boldest steps first."""
    own = complexity(problem)
    for changes in (
        _fewer_rows,
        _fewer_features,
        _plainer_settings,
        _plainer_targets,
        _plainer_data,
    ):
        for change in changes(problem):
            if fixed_kernel and "kernel" in change:
                continue
            with suppress(InputError):  # a class was lost
                candidate = changed(problem, **change)
                if complexity(candidate) < own and np.count_nonzero(candidate.sample_weight) > 1:
                    yield candidate


def _fewer_rows(problem: Problem) -> Iterator[Change]:
    rows = np.arange(len(problem.y))
    size = len(rows) // 2
    while size:
        for start in rows[::size]:
            kept = np.delete(rows, slice(start, start + size))
            weights = problem.sample_weight[kept]
            fewer = {"X": problem.X[kept], "y": problem.y[kept], "sample_weight": weights}
            yield fewer
            if problem.nu is not None and weights.any():  # the same Σα, on fewer rows
                yield fewer | {"nu": problem.nu * problem.sample_weight.sum() / weights.sum()}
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
    if problem.epsilon:
        yield from ({"epsilon": plain} for plain in (1.0, 0.5, float(_one_digit(problem.epsilon))))
    if problem.nu is not None:
        yield from (
            {"nu": plain} for plain in (0.5, float(_one_digit(problem.nu)), round(problem.nu, 2))
        )


def _plainer_targets(problem: Problem) -> Iterator[Change]:
    if problem.kind != "regression":
        return
    for y in (problem.y - problem.y.min(), problem.y):
        scaled = with_targets_scaled(changed(problem, y=y), 1 / _unit(y))
        yield {"y": scaled.y, "epsilon": scaled.epsilon, "C": scaled.C}
    yield from ({"y": plainer} for plainer in _plainer(problem.y))


def _plainer_data(problem: Problem) -> Iterator[Change]:
    X = dense(problem.X)
    if problem.kernel.name == "linear":
        scaled = rescaled(problem, 1 / _unit(X))
        yield {"X": scaled.X, "C": scaled.C}
    yield from ({"X": plainer} for plainer in _plainer(X))


def _plainer(values: Dense) -> Iterator[Dense]:
    """All the numbers at once, and then one by one."""
    moved = values - values.min(axis=0)
    for whole in (
        moved,
        np.sign(values),
        np.round(values),
        _one_digit(values),
        np.round(values, 1),
    ):
        yield whole + 0.0
    for index, value in np.ndenumerate(values):
        for plainer in (0.0, np.sign(value), np.floor(value), np.ceil(value), _one_digit(value)):
            others = values.copy()
            others[index] = plainer + 0.0
            yield others


def _unit(X: Dense) -> float:
    """The power of 2 that is nearest to the least size of an entry."""
    return float(2 ** np.round(np.log2(np.abs(X[X != 0]).min()))) if X.any() else 1.0


def _one_digit(values: Any) -> Any:
    return np.vectorize(lambda value: float(f"{value:.0e}"))(values)
