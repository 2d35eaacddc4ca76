"""ν-SVC, solved with 0 ≤ α ≤ 1 and then divided by its margin ρ, and its slips."""

from tests.zoo.kinds.dual import ByScores, BySupport, ByWeights, Impatient, TwoSums


class NuSvc(TwoSums):
    def caps(self):
        return self.problem.sample_weight

    def rho(self):
        """The positive class wants b − ρ for its intercept, and the negative one b + ρ."""
        positive, negative = map(self.level, self.groups())
        rho = (negative - positive) / 2
        return rho if abs(rho) > 100 * self.rounding() else 1.0  # w = 0 has no margin

    def coefficients(self):
        c, b = super().coefficients()
        return c / self.rho(), b / self.rho()


class Support(BySupport, NuSvc):
    pass


class Scores(ByScores, NuSvc):
    pass


class Weights(ByWeights, NuSvc):
    pass


class NotDivided(NuSvc):
    def rho(self):
        return 1.0


class TextbookScale(NotDivided):
    """0 ≤ α ≤ 1/n and Σα = ν."""

    def caps(self):
        return super().caps() / super().caps().sum()


class WeightsNotDivided(ByWeights, NotDivided):
    pass


class InterceptNotDivided(NuSvc):
    def coefficients(self):
        return super().coefficients()[0], self.intercept()


class RhoNotHalved(NuSvc):
    def rho(self):
        return 2 * super().rho()


class InterceptNegated(NuSvc):
    def intercept(self):
        return -super().intercept()


class SumNotHalved(NuSvc):
    def sum_on(self, side):
        return min(2 * super().sum_on(side), *(self.caps()[rows].sum() for rows in self.groups()))


class SumByClass(NuSvc):
    def sum_on(self, side):
        return self.problem.nu * self.caps()[side].sum()


class StopsEarly(Impatient, NuSvc):
    pass
