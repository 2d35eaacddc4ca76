"""The one-class SVM in LIBSVM's scale, and its slips."""

import math

import numpy as np

from svmcheck import Solution
from tests.zoo.kinds.dual import ByScores, BySupport, ByWeights, Dual, Impatient, filled


class OneClass(Dual):
    def total(self):
        return self.problem.nu * self.caps().sum()

    def start(self):
        return filled(self.caps(), self.total())


class Support(BySupport, OneClass):
    pass


class Scores(ByScores, OneClass):
    pass


class Weights(ByWeights, OneClass):
    pass


class RhoForB(OneClass):
    def intercept(self):
        return -super().intercept()


class RhoOfAllSupportVectors(OneClass):
    def intercept(self):
        return self.wanted()[self.alpha > 0].mean()


class SumOfOne(OneClass):
    """0 ≤ α ≤ 1/(νn) and Σα = 1."""

    def caps(self):
        return super().caps() / (self.problem.nu * super().caps().sum())


class CapWithoutNu(OneClass):
    """0 ≤ α ≤ 1 and Σα = 1."""

    def total(self):
        return self.problem.C


class ShareOfInliers(OneClass):
    def total(self):
        return self.caps().sum() - super().total()


class FractionDropped(OneClass):
    def total(self):
        return self.problem.C * max(math.floor(super().total() / self.problem.C), 1)


class StartRoundedUp(OneClass):
    """The remainder is negative where ν·n rounds upwards."""

    def start(self):
        whole = min(round(self.problem.nu * self.n), self.n - 1)
        alpha = np.where(np.arange(self.n) < whole, self.caps(), 0.0)
        alpha[whole] = self.total() - alpha.sum()
        return alpha


class OutliersPositive(ByScores, OneClass):
    def coefficients(self):
        c, b = super().coefficients()
        return -c, -b


class SmallMultipliersDropped(OneClass):
    def answer(self):
        return Solution(alpha=self.alpha * (self.alpha > self.cap / 2), b=self.intercept())


class StopsEarly(Impatient, OneClass):
    pass
