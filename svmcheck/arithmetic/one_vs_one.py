"""All the functions of a one-against-one model, evaluated together.

A *table* has a column for each training row, with the rows sorted by class. In its row j stands
what belongs to the pair of that training row's own class and class j. A k×k *matrix* has a value
for each pair. The entries that pair a class with itself mean nothing.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from svmcheck.arithmetic.expansion import envelope, expand
from svmcheck.arithmetic.rounding import roundoff, row_lengths, terms_per_row
from svmcheck.arithmetic.space import Pass
from svmcheck.arithmetic.tiles import TILE
from svmcheck.model.arrays import Dense, Matrix, Rows, Vector, dense
from svmcheck.model.kernel import Kernel
from svmcheck.runtime.parallel import counted_in_threads
from svmcheck.tolerances import LINEAR_ROOM, UNDERFLOW

_THREADED_ENTRIES = 2**23  # a smaller pass is mostly Python's own work, which threads do not share
_THREADED_CLASS = 4 * TILE  # a larger class has strips enough for the workers


class Sums(NamedTuple):
    """Tables of Σ cK, which is f without its b, and of the rounding error."""

    values: Dense
    error: Dense


@dataclass(frozen=True, eq=False)
class OneVsOne:
    """Each function is positive for its larger class.

    Attributes:
        order: The rows of X, sorted by class.
        counts: How many each class has.
        coef: The table of the signed coefficients.
        b: The matrix of the intercepts.
        w: Each pair's, if the model states it beside the coefficients.
    """

    kernel: Kernel
    X: Matrix
    order: Rows
    counts: Rows
    coef: Dense
    b: Dense
    w: dict[tuple[int, int], Vector]

    @property
    def linear(self) -> bool:
        return self.kernel.name == "linear"

    @cached_property
    def classes(self) -> Rows:
        """That of each column of a table."""
        return np.repeat(np.arange(len(self.counts)), self.counts)

    @cached_property
    def column(self) -> Rows:
        """That of each row of X."""
        return np.argsort(self.order)

    @cached_property
    def pairs(self) -> tuple[Rows, Rows]:
        """The negative and the positive classes, in the order of the parts."""
        negative, positive = np.triu_indices(len(self.counts), 1)
        return negative, positive

    def by_side(self, reduction: np.ufunc, table: Any) -> Any:
        """Entry (j, i) is the reduction over the rows of class i, in its pair with j."""
        return reduction.reduceat(table, self._starts, axis=-1)

    def by_pair(self, reduction: np.ufunc, table: Any) -> Any:
        """The matrix of the reductions over each pair's rows. A vector is the same in all pairs."""
        sides = np.atleast_2d(self.by_side(reduction, table))
        return reduction(sides, sides.T)

    def on_rows(self, matrix: Any) -> Any:
        """The table that has each pair's value on all its rows."""
        return np.repeat(matrix, self.counts, axis=1)

    def members(self, k: int) -> slice:
        """The columns of a class."""
        return slice(self._starts[k], self._starts[k] + self.counts[k])

    def coefficients(self, i: int, j: int) -> Vector:
        return np.concatenate([self.coef[j, self.members(i)], self.coef[i, self.members(j)]])

    @cached_property
    def lengths(self) -> Vector:
        """At least ‖φ(x)‖, for each column."""
        return (row_lengths(self.X) if self.linear else envelope(self.kernel, self.X))[self.order]

    @cached_property
    def sums(self) -> Sums:
        return self.sums_with(self.X, self.order)

    def pass_of(self, index: int, rows: Rows) -> Pass | None:
        """The share of one pair, whose rows of X these are. A linear pass is not worth keeping."""
        if self.linear:
            return None
        columns = self.column[rows]
        at = self.pairs[0][index] + self.pairs[1][index] - self.classes[columns], columns
        found = Pass(self.coef[at], self.sums.values[at], self.sums.error[at])
        return found if np.isfinite(found.values + found.error).all() else None

    @np.errstate(all="ignore")
    def sums_with(self, vectors: Matrix, places: Rows) -> Sums:
        """Where the support vector of each column is the row of `vectors` that `places` names.

        A class meets only the vectors that its own pairs use, so no kernel value is made in vain.
        """
        values, error = np.zeros((2, *self.coef.shape))

        def score(k: int) -> None:
            own, (support, c) = self.members(k), self._functions_of(k)
            if len(support):
                X, S = self.X[self.order[own]], vectors[places[support]]
                found = self._by_w(k, X, S, c) if self.linear else expand(self.kernel, X, S, c)
                values[:, own], error[:, own] = found
            elif self.w:
                error[:, own] = math.inf

        entries = len(self.order) * int(self.coef.any(axis=0).sum())
        alone = (
            self.linear or entries < _THREADED_ENTRIES or int(self.counts.max()) > _THREADED_CLASS
        )
        counted_in_threads(score, range(len(self.counts)), "Scoring classes", alone=alone)
        return Sums(values, error)

    @cached_property
    def _starts(self) -> Rows:
        return np.asarray(np.cumsum(self.counts) - self.counts)

    def _functions_of(self, k: int) -> tuple[Rows, Dense]:
        """The columns that the pairs of a class use, and a row of coefficients for each pair."""
        own, used = self.members(k), self.coef[k] != 0
        used[own] = self.coef[:, own].any(axis=0)
        support = np.flatnonzero(used)
        c, classes = np.zeros((len(self.counts), len(support))), self.classes[support]
        c[classes, np.arange(len(support))] = self.coef[k, support]
        c[:, classes == k] = self.coef[:, support[classes == k]]
        return support, c

    def _by_w(self, k: int, X: Matrix, S: Matrix, c: Dense) -> tuple[Dense, Dense]:
        """The error is one of any way to form w and the scores, and is infinite for another w."""
        W, radius, d = np.asarray(c @ S), float(self.lengths.max()), X.shape[1]
        steps = self.counts + self.counts[k] + terms_per_row(self.X) + 16
        size = (np.abs(c).sum(axis=1) * radius * radius + np.abs(self.b[k])) * math.sqrt(d)
        error = roundoff(1) * steps * (size + d * UNDERFLOW / roundoff(1))
        if self.w:
            stated = [self.w.get((min(j, k), max(j, k)), W[k]) for j in range(len(W))]
            error[~(row_lengths(W - stated) * radius <= error)] = math.inf
        return dense(X @ W.T).T, LINEAR_ROOM * error[:, None]
