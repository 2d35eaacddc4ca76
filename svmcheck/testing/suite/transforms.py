"""Changes to a problem that keep its set of optimal functions, or negate it."""

from dataclasses import replace

import numpy as np

from svmcheck.model.arrays import Rows, dense
from svmcheck.model.problem import Problem, changed

SHIFT = 16.0
"""Four times the reach of the grid, so that the origin lies well outside the data."""

SCALE = 1024.0
"""Takes α to 1e-6 of its size, below the cut-offs that are commonly written into solvers."""


def with_rows(problem: Problem, rows: Rows) -> Problem:
    X, y, weights = problem.X[rows], problem.y[rows], problem.sample_weight[rows]
    return changed(problem, X=X, y=y, sample_weight=weights)


def reordered(problem: Problem) -> Problem:
    return with_rows(problem, np.arange(len(problem.y))[::-1])


def swapped(problem: Problem) -> Problem:
    return changed(problem, y=-problem.y)


def rotated(problem: Problem) -> Problem:
    """By the angle of the 3-4-5 triangle in the first two features. A single one is mirrored."""
    X = dense(problem.X).copy()
    if X.shape[1] == 1:
        return changed(problem, X=0 - X)
    X[:, :2] = X[:, :2] @ np.array([[3, 4], [-4, 3]]) / 5
    return changed(problem, X=X)


def shifted(problem: Problem, shift: float = SHIFT) -> Problem:
    return changed(problem, X=dense(problem.X) + shift)


def rescaled(problem: Problem, c: float = SCALE) -> Problem:
    """X → cX, with C → C/c² for the linear kernel and gamma → gamma/c² for the others."""
    X, kernel = problem.X * c, problem.kernel
    if kernel.name == "linear":
        return changed(problem, X=X, C=problem.C / c**2)
    return changed(problem, X=X, kernel=replace(kernel, gamma=kernel.gamma / c**2))


def with_first_row_split(problem: Problem) -> Problem:
    """The first row twice, at half its weight."""
    twice = with_rows(problem, np.append(0, np.arange(len(problem.y))))
    weights = twice.sample_weight.copy()
    weights[:2] /= 2
    return changed(twice, sample_weight=weights)
