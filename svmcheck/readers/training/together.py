"""The functions of a multiclass model, evaluated together."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from svmcheck.arithmetic.form import Form
from svmcheck.arithmetic.kernel_space import float_space
from svmcheck.arithmetic.linear import LinearSpace
from svmcheck.arithmetic.one_vs_one import OneVsOne
from svmcheck.arithmetic.space import Pass, Space
from svmcheck.limits import KEPT_ENTRIES, LENT_ENTRIES
from svmcheck.model.arrays import Matrix, read_only
from svmcheck.model.problem import Problem
from svmcheck.readers.reading import Reading
from svmcheck.readers.stored import StoredModel, has_many_pairs
from svmcheck.readers.training.deployed import Deployed
from svmcheck.readers.training.posing import Training

_CLASSES_AT_ONCE = 32  # enough for the speed of a matrix product, and few enough to copy their w


class Shared:
    """The passes that a model's functions have in common. Each is made when it is first wanted."""

    def __init__(self, deployed: Deployed) -> None:
        self._deployed = deployed
        self._space: Space | None = None
        self._last: tuple[int, list[Pass] | None] = -1, None

    @cached_property
    def pairs(self) -> OneVsOne | None:
        return _one_vs_one(self._deployed)

    def evaluated(self) -> OneVsOne | None:
        """The pairs, with their kernel pass made."""
        if self.pairs is not None and not self.pairs.linear:
            _ = self.pairs.sums
        return self.pairs

    def pass_of(self, k: int, part: Reading) -> Pass | None:
        if self.pairs is not None:
            return self.pairs.pass_of(k, part.rows)
        placement = self._deployed.placement
        f, first = placement.parts[k].f, k - k % _CLASSES_AT_ONCE
        against_the_rest = f.negative is None and f.positive is not None
        if not against_the_rest or f.w is None or placement.other_kernel is not None:
            return None
        if (last := self._last)[0] != first:
            last = self._last = first, self._against_the_rest(first, part.problem)
        return None if last[1] is None else last[1][k - first]

    @np.errstate(all="ignore")
    def _against_the_rest(self, first: int, like: Problem) -> list[Pass] | None:
        space = self._space = self._space or float_space(Form(like))
        assert isinstance(space, LinearSpace)
        block = self._deployed.placement.parts[first : first + _CLASSES_AT_ONCE]
        return space.passes(np.array([part.f.w for part in block], dtype=float))


def is_read_late(model: StoredModel, training: Training) -> bool:
    """Whether its pairs may be read after the audit has returned, which takes an X of its own."""
    X, classes = training.X, len(model.labels)
    return has_many_pairs(model) and not (_is_lent(X) and 2 * X.size > KEPT_ENTRIES * classes)


def with_own_rows(model: StoredModel, training: Training) -> Training:
    if not (is_read_late(model, training) and _is_lent(training.X)):
        return training
    return replace(training, X=read_only(np.array(training.X, order="C")))


def _is_lent(X: Matrix) -> bool:
    return isinstance(X, np.ndarray) and X.size >= LENT_ENTRIES


def _one_vs_one(deployed: Deployed) -> OneVsOne | None:
    """None unless each vector has a row of its own, in one of the classes of its function."""
    model, placement, support = deployed.model, deployed.placement, deployed.support
    if not has_many_pairs(model) or placement.other_kernel is not None:
        return None
    training, functions = placement.training, [part.f for part in placement.parts]
    k, sides = len(training.classes), np.array([f.sides for f in functions]).T
    part, rows, values = deployed.terms
    (negative, positive), own = sides[:, part], training.class_of_row[rows]
    if not (
        np.array_equal(sides, np.triu_indices(k, 1))
        and ((own == negative) | (own == positive)).all()
        and len(np.unique(support)) == len(support)
    ):
        return None
    order, counts = np.concatenate(training.members), np.bincount(training.class_of_row)
    places = (negative + positive - own) * len(order) + np.argsort(order)[rows]
    coef, b = np.bincount(places, values, k * len(order)).reshape(k, -1), np.zeros((k, k))
    b[sides[0], sides[1]] = b[sides[1], sides[0]] = [f.b for f in functions]
    w = {(f.negative or 0, f.sides[1]): f.w for f in functions if f.w is not None}
    return OneVsOne(training.kernel, training.X, order, counts, coef.astype(float), b, w)
