"""ε-SVR in the textbook's 2n variables, α and then α*, and its slips."""

import numpy as np

from svmcheck import Solution
from tests.zoo import parts
from tests.zoo.kinds.dual import ByScores, ByWeights, Dual, Impatient


class Svr(Dual):
    def __init__(self, problem):
        super().__init__(problem)
        self.K, self.y = np.tile(self.K, (2, 2)), np.repeat([1.0, -1.0], self.n)
        self.t = np.tile(problem.y, 2)

    def epsilon(self):
        return self.problem.epsilon

    def targets(self):
        return self.y * self.t - self.epsilon()

    def caps(self):
        return np.tile(parts.box(self.problem), 2)

    def coefficients(self):
        return self.alpha[: self.n] - self.alpha[self.n :], self.intercept()

    def answer(self):
        return Solution(alpha=self.alpha, b=self.intercept())


class Pair(Svr):
    def answer(self):
        return Solution(alpha=tuple(np.split(self.alpha, 2)), b=self.intercept())


class Predictions(Svr):
    def answer(self):
        (c, b), problem = self.coefficients(), self.problem
        return Solution(predict=lambda X: problem.kernel(X, problem.X) @ c + b)


class Weights(ByWeights, Svr):
    pass


class EpsilonIgnored(Svr):
    def epsilon(self):
        return 0.0


class EpsilonDoubled(Svr):
    def epsilon(self):
        return 2 * self.problem.epsilon


class EpsilonAsWidth(ByScores, Svr):
    def epsilon(self):
        return self.problem.epsilon / 2


class EpsilonAdded(Svr):
    def epsilon(self):
        return -self.problem.epsilon


class EpsilonOnOneSide(Svr):
    def targets(self):
        return self.y * (self.t - self.epsilon())


class StarFirst(Svr):
    def answer(self):
        return Solution(alpha=self.alpha[self.n :] - self.alpha[: self.n], b=self.intercept())


class InterceptWithoutEpsilon(Svr):
    def intercept(self):
        residuals = self.wanted() + self.y * self.epsilon()
        return residuals[self.free()].mean() if self.free().any() else super().intercept()


class InterceptOfMeanResidual(Svr):
    def intercept(self):
        return self.wanted().mean()


class MeanLoss(Svr):
    def caps(self):
        return super().caps() / self.n


class StarUnbounded(Svr):
    def caps(self):
        return super().caps() * np.where(self.y > 0, 1, self.n)


class TargetsCentred(Svr):
    def targets(self):
        return super().targets() - self.y * self.t.mean()


class StopsEarly(Impatient, Svr):
    pass
