"""Solvers that hang, return nothing, refuse nothing, or answer differently each time."""

import math
import sys

import numpy as np

from examples.smo import smo
from svmcheck import Solution
from tests.zoo import parts, sound


class _DrawsAnotherRow(parts.Smo):
    def advance(self):
        pair = self.pair()
        if pair is None:
            return False
        for i in pair:
            j = i
            while j == i:
                # The upper end is excluded, so of two rows only the first is ever drawn.
                j = np.random.randint(0, len(self.y) - 1)  # noqa: NPY002
            self.try_pair(i, j)
        super().advance()
        return True


def hangs_on_two_points(problem):
    return _DrawsAnotherRow(problem).solve()


def hangs_on_inseparable_data(problem):
    if problem.C < math.inf:
        return sound.example(problem)
    price = _moderate_price(problem)
    while True:  # raise C until no multiplier is held back by it
        alpha, b = smo(parts.gram(problem), problem.y, price, max_steps=sys.maxsize)
        if alpha.max() < price:
            return Solution(alpha=alpha, b=b)
        price = min(10 * price, 1e12 * _moderate_price(problem))


def hangs_in_compiled_code(problem):
    from sklearn.svm import SVC

    model = SVC(kernel="linear", C=problem.C).fit(problem.X, problem.y)
    alpha = np.zeros(len(problem.y))
    alpha[model.support_] = np.abs(model.dual_coef_[0])
    return Solution(alpha=alpha, b=model.intercept_)


def never_refuses(problem):
    if problem.C < math.inf:
        return sound.example(problem)
    try:
        return sound.hard_margin(problem)
    except ValueError:
        return parts.solution_of(parts.gram(problem), problem.y, _moderate_price(problem))


def _moderate_price(problem):
    return 10 / (parts.gram(problem).max() or 1)


def returns_none(problem):
    alpha, b = parts.optimum(problem)
    if parts.is_free(problem, alpha).any():
        return Solution(alpha=alpha, b=b)
    print("No support vector lies on the margin.")
    return None


class _Unseeded(parts.Smo):
    generator = np.random.default_rng(0)  # no global seed reaches it, but a whole run repeats

    def advance(self):
        pair = self.pair()
        if pair is None:
            return False
        drawn = self.generator.integers(len(self.y), size=3 * len(self.y))
        return pair[1] in drawn and self.step(*pair)  # a sample of the rows can miss the partner


def unseeded_sampling(problem):
    return _Unseeded(problem).solve()


_KERNEL_CACHE = {}


def kernel_cache_outlives_the_fit(problem):
    # The key names the table's shape, and the next table of that shape gets the old matrix.
    K = _KERNEL_CACHE.setdefault(problem.X.shape, parts.gram(problem))
    return parts.Smo(problem, K).solve()
