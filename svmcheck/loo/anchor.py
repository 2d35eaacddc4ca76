"""The full fit's scores, from which those of a refit differ by a short and small sum.

A refit changes c on few rows, and by little. So its product costs less, and errs by a multiple of
Σ|δc| in place of Σ|c|, which is hundreds of times less on a large problem.
"""

import numpy as np

from svmcheck.arithmetic.kernel_space import SplitSpace
from svmcheck.arithmetic.rounding import exact_sum, roundoff
from svmcheck.arithmetic.space import Function
from svmcheck.loo.limits import SPLIT_ROWS
from svmcheck.loo.products import Products
from svmcheck.model.arrays import Dense, Vector


class Anchor:
    def __init__(self, products: Products, c: Vector) -> None:
        self.products, self._c, self._sum = products, c, exact_sum(c)
        self._g, self._error = self._scores_of_its_own()

    def scores(self, c: Dense) -> tuple[Dense, Dense]:
        """g for each line of c, and its error. `Products` allows for the rounding of δc."""
        g, error = self.products.scores(c - self._c)
        g += self._g
        error += self._error + roundoff(1) * np.abs(g)
        return g, error

    def imbalances(self, c: Dense) -> Vector:
        """At least |Σc|, for each line."""
        change = c - self._c
        rounding = roundoff(len(self._c) + 2) * (np.abs(change).sum(axis=1) + abs(self._sum))
        return np.asarray(np.abs(change.sum(axis=1) + self._sum) + rounding)

    def _scores_of_its_own(self) -> tuple[Vector, Vector]:
        """In higher precision where that pays: every row left unproven costs passes like this."""
        form = self.products.form
        if len(self._c) <= SPLIT_ROWS or not SplitSpace.suits(form):
            g, error = self.products.scores(self._c[None])
            return g[0], error[0]
        b = form.bias * self._sum
        scores = SplitSpace(form).scores(Function(self._c, b=b))
        return scores.values, scores.error + roundoff(3) * abs(b)
