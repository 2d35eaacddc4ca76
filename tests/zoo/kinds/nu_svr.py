"""ν-SVR in LIBSVM's scale, and its slips."""

import numpy as np

from tests.zoo.kinds import svr
from tests.zoo.kinds.dual import ByScores, BySupport, Impatient, TwoSums


class NuSvr(TwoSums, svr.Svr):
    """The upper edge of the tube wants b + ε for its intercept, and the lower one b − ε."""

    def epsilon(self):
        return 0.0


class Support(BySupport, NuSvr):
    pass


class Scores(ByScores, NuSvr):
    pass


class TextbookScale(NuSvr, svr.MeanLoss):
    """0 ≤ α ≤ C/n and Σ(α + α*) = Cν."""


class CostIgnored(NuSvr):
    def caps(self):
        return super().caps() / self.problem.C


class SumNotHalved(NuSvr):
    def sum_on(self, side):
        return 2 * super().sum_on(side)


class SumWithoutN(NuSvr):
    """The sum of the textbook, whose caps are C/n, with caps of C."""

    def sum_on(self, side):
        return super().sum_on(side) / self.n


class NuAsEpsilon(svr.Svr):
    def epsilon(self):
        return self.problem.nu


class StarFirst(NuSvr, svr.StarFirst):
    pass


class InterceptOfUpperEdge(NuSvr):
    def intercept(self):
        return self.level(self.y > 0)


class EpsilonForB(NuSvr):
    def intercept(self):
        return np.subtract(*map(self.level, self.groups())) / 2


class StopsEarly(Impatient, NuSvr):
    pass
