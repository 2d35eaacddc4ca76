"""Rows that were computed again in float32, and so differ a little from the model's copies."""

from dataclasses import replace

import numpy as np

from svmcheck.model.arrays import Dense, Rows, Vector, read_only
from svmcheck.readers.stored import StoredModel
from svmcheck.readers.tolerances import FLOAT32_FEATURE
from svmcheck.readers.training.posing import Training


def merged(table: Dense, floor: Vector) -> Dense:
    """Rows that only rounding tells apart are made equal, and so are matched as duplicates are.

    By nearness alone two support vectors could claim one row, or one take its neighbour's target.
    """
    noise = FLOAT32_FEATURE * np.where(floor > 0, floor, 1.0)
    direction = np.random.default_rng(0).normal(size=len(noise)) / noise
    order = np.argsort(table @ direction, kind="stable")
    starts = np.append(True, (np.abs(np.diff(table[order], axis=0)) > noise).any(axis=1))
    first = np.empty_like(order)
    first[order] = order[starts][np.cumsum(starts) - 1]
    return np.asarray(table[first])


def with_own_copies(training: Training, model: StoredModel, support: Rows) -> Training:
    """A support vector is nearer to what the solver saw, and a large C would magnify the rest."""
    X = np.array(training.X)
    X[support] = model.vectors
    return replace(training, X=read_only(X))
