"""Choose the rows that a picture shows."""

from collections.abc import Sequence

import numpy as np

from svmcheck.model.arrays import Mask, Rows, Vector

SAMPLE_ROWS = 500
_KEPT_WORST = 60
_GROUP_ROWS = 50


def ranked(badness: Vector, active: Mask, most: int = _KEPT_WORST) -> Rows:
    """The worst active rows, worst first and then by number. NaN is worse than any number."""
    rows = np.flatnonzero(active)
    badness = np.nan_to_num(badness[rows], nan=np.inf, posinf=np.inf, neginf=-np.inf)
    if len(rows) > most:  # a partition saves sorting a million rows
        near = badness >= np.partition(badness, -most)[-most]
        rows, badness = rows[near], badness[near]
    return rows[np.argsort(-badness, kind="stable")[:most]]


def thinned(active: Mask, kept: Rows, groups: Sequence[Mask]) -> Rows:
    """Up to SAMPLE_ROWS active rows: the kept ones, some of each group, and an even draw."""
    chosen = np.zeros(len(active), dtype=bool)
    chosen[kept] = True
    generator = np.random.default_rng(0)  # a fixed stride could fall in step with the rows
    for group, share in (*((group, _GROUP_ROWS) for group in groups), (active, SAMPLE_ROWS)):
        rest = np.flatnonzero(group & active & ~chosen)
        room = max(min(share, len(rest), SAMPLE_ROWS - int(chosen.sum())), 0)
        chosen[generator.choice(rest, room, replace=False)] = True
    return np.flatnonzero(chosen & active)
