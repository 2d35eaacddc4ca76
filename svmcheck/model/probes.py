"""Rows beside the training rows, on which a model that shows only its outputs is questioned.

The training rows alone do not fix a function: under an RBF kernel any scores on them are those of
some expansion, and with d > n they leave most of w unseen.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse

from svmcheck.limits import PROBED_COLUMNS, PROBES
from svmcheck.model.arrays import Dense, Matrix, Vector, dense
from svmcheck.model.kernel import is_psd_by_theorem
from svmcheck.model.problem import Problem

_OVERSHOOT = 0.25  # how far past its end a segment is followed, as a share of its length


def takes_probes(problem: Problem) -> bool:
    """Whether the kernel is sure to be defined, and to stay PSD, on rows that we make up."""
    return is_psd_by_theorem(problem.kernel)


def probes_of(problem: Problem) -> Matrix:
    """Rows between the training rows, rows near them, and for a linear model one for each axis.

    They depend on the problem alone, and are sparse if X is.
    """
    X, rng = problem.X, np.random.default_rng(0)
    if not takes_probes(problem):
        return np.empty((0, X.shape[1]))
    active = np.flatnonzero(problem.sample_weight)
    starts = X[np.resize(rng.permutation(active), PROBES)]
    ends = X[active[rng.integers(len(active), size=PROBES)]]
    tables = [between(starts, ends, rng.uniform(-_OVERSHOOT, 1 + _OVERSHOOT, PROBES))]
    if X.shape[1] <= PROBED_COLUMNS or isinstance(X, np.ndarray):
        step = _step(problem, X[active])
        tables.append(dense(starts) + step * _directions(rng, X.shape[1]))
        if problem.kernel.name == "linear" and X.shape[1] <= PROBED_COLUMNS:
            tables.append(dense(starts[:1]) + step * np.eye(X.shape[1]))
    return stacked(tables)


def between(starts: Matrix, ends: Matrix, shares: Vector) -> Matrix:
    """The point that is this share of the way along each segment."""
    first: Any = starts
    if isinstance(starts, np.ndarray):
        return np.asarray(first + shares[:, None] * (ends - first))
    return sparse.csr_array(first + sparse.diags_array(shares) @ (ends - first))


def stacked(tables: Sequence[Matrix]) -> Matrix:
    """A new table of all these rows, dense or sparse as the first is."""
    if isinstance(tables[0], np.ndarray):
        return np.concatenate([dense(table) for table in tables])
    return sparse.csr_array(sparse.vstack([sparse.csr_array(table) for table in tables]))


def _step(problem: Problem, rows: Any) -> float:
    """Half the width of the data, or the width of an RBF bump if that is less."""
    step = float(dense(rows.max(axis=0) / 2 - rows.min(axis=0) / 2).max()) or 1.0
    if problem.kernel.name == "rbf" and problem.kernel.gamma:
        return min(step, 1 / math.sqrt(problem.kernel.gamma))
    return step


def _directions(rng: np.random.Generator, d: int) -> Dense:
    """Random vectors, with lengths spread from ¼ to 1."""
    directions = rng.normal(size=(PROBES, d))
    lengths = np.linspace(0.25, 1, PROBES) / np.linalg.norm(directions, axis=1)
    return np.asarray(directions * lengths[:, None])
