"""Changes to a problem that keep its set of optimal functions, or shift, scale or negate it."""

from dataclasses import replace

import numpy as np

from svmcheck.model.arrays import Rows, dense
from svmcheck.model.problem import Problem, changed
from svmcheck.testing.generation.formulations import WITH_C, formulation_of

SHIFT = 16.0
"""Four times the reach of the grid, so that the origin lies well outside the data."""

SCALE = 1024.0
"""Takes α to 1e-6 of its size, below the cut-offs that are commonly written into solvers."""

MAGNIFICATION = 32.0
"""Takes the linear kernel to SCALE times its size."""

LEVEL = 1024.0
"""A shift of the targets after which float32 still has four decimals of each."""


def with_rows(problem: Problem, rows: Rows) -> Problem:
    X, y, weights = problem.X[rows], problem.y[rows], problem.sample_weight[rows]
    return changed(problem, X=X, y=y, sample_weight=weights)


def reordered(problem: Problem) -> Problem:
    return with_rows(problem, np.arange(len(problem.y))[::-1])


def swapped(problem: Problem) -> Problem:
    return changed(problem, y=0 - problem.y)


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
    """X → cX, with C → C/c² for the linear kernel and gamma → gamma/c² for the others.

    Where C has no say, α stays as it is, and the linear kernel's f or ρ grows by c².
    """
    X, kernel = problem.X * c, problem.kernel
    if kernel.name == "linear":
        return changed(problem, X=X, C=problem.C / c ** (2 * (formulation_of(problem) in WITH_C)))
    return changed(problem, X=X, kernel=replace(kernel, gamma=kernel.gamma / c**2))


def magnified(problem: Problem) -> Problem:
    return rescaled(problem, MAGNIFICATION)


def with_targets_shifted(problem: Problem, level: float = LEVEL) -> Problem:
    return changed(problem, y=problem.y + level)


def with_targets_scaled(problem: Problem, c: float = SCALE) -> Problem:
    """f → cf. ½‖w‖² grows by c², as a squared loss does. The hinge needs C to make up for it."""
    C = problem.C * (c if problem.loss == "hinge" else 1)
    return changed(problem, y=problem.y * c, epsilon=problem.epsilon and problem.epsilon * c, C=C)


def doubled(problem: Problem) -> Problem:
    """Every row twice. ν is a share of the rows, so it stays. C, where it has a say, is halved."""
    twice = with_rows(problem, np.tile(np.arange(len(problem.y)), 2))
    return changed(twice, C=problem.C / 2) if formulation_of(problem) in WITH_C else twice


def with_first_row_split(problem: Problem) -> Problem:
    """The first row twice, at half its weight."""
    twice = with_rows(problem, np.append(0, np.arange(len(problem.y))))
    weights = twice.sample_weight.copy()
    weights[:2] /= 2
    return changed(twice, sample_weight=weights)
