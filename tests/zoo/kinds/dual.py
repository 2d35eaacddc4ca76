"""One sound SMO for the dual of every kind of SVM. A subclass gets one of its parts wrong."""

import numpy as np

from examples.smo import best_partner
from svmcheck import Solution
from tests.zoo import parts


class Dual:
    """Maximise Σ targetᵢ·αᵢ − ½ΣΣ αᵢαⱼyᵢyⱼKᵢⱼ subject to 0 ≤ αᵢ ≤ capᵢ.

    A step moves two multipliers of one group, so each group keeps the Σαy that it started with.
    """

    tol = 1e-8
    """The violation at which it stops, as a share of the range of the gradient."""
    max_steps = 50_000

    def __init__(self, problem):
        self.problem, self.n = problem, len(problem.y)
        self.K, self.y = parts.gram(problem), problem.y

    @classmethod
    def fit(cls, problem):
        solver = cls(problem)
        solver.solve()
        return solver.answer()

    def targets(self):
        return np.zeros(len(self.y))

    def caps(self):
        return parts.box(self.problem)

    def start(self):
        return np.zeros(len(self.y))

    def groups(self):
        return [np.full(len(self.y), True)]

    def solve(self):
        self.alpha, self.cap, self.target = self.start(), self.caps(), self.targets()
        for _ in range(self.max_steps):
            floors, ceilings = max(map(self.limits, self.groups()), key=_violation)
            enough = self.tol * np.ptp(self.wanted()) + self.rounding()
            if not _violation((floors, ceilings)) > enough:
                break
            i = floors.argmax()
            curvatures = self.K[i, i] + self.K.diagonal() - 2 * self.K[i]
            j = best_partner(floors[i] - ceilings, curvatures)
            gap = floors[i] - ceilings[j]
            self.step(i, j, gap / curvatures[j] if curvatures[j] > 0 else np.inf)

    def rounding(self):
        return 1e-14 * self.K.diagonal().max() * np.abs(self.alpha).sum()

    def step(self, i, j, ideal):
        """Raise αy on row i and lower it on row j. A multiplier lands on its bound exactly."""
        ends = {i: self.cap[i] * (self.y[i] > 0), j: self.cap[j] * (self.y[j] < 0)}
        rooms = {k: abs(end - self.alpha[k]) for k, end in ends.items()}
        size = min(ideal, *rooms.values())
        for k, sign in (i, 1), (j, -1):
            self.alpha[k] = ends[k] if size == rooms[k] else self.alpha[k] + sign * self.y[k] * size

    def wanted(self):
        """For each row, the intercept that would put it on its margin."""
        return self.y * self.target - self.K @ (self.alpha * self.y)

    def limits(self, group):
        """Each row's floor and ceiling for the intercept of its group."""
        wanted, grows, shrinks = self.wanted(), self.alpha < self.cap, self.alpha > 0
        floors = np.where(group & np.where(self.y > 0, grows, shrinks), wanted, -np.inf)
        return floors, np.where(group & np.where(self.y > 0, shrinks, grows), wanted, np.inf)

    def level(self, group):
        """The middle of the intercepts that suit a group, or their one finite end."""
        floors, ceilings = self.limits(group)
        return np.mean([end for end in (floors.max(), ceilings.min()) if np.isfinite(end)])

    def free(self):
        return (self.alpha > 0) & (self.alpha < self.cap)

    def intercept(self):
        return np.mean([self.level(group) for group in self.groups()])

    def coefficients(self):
        """The c and the b of f(x) = Σ cᵢK(xᵢ, x) + b."""
        return self.alpha * self.y, self.intercept()

    def answer(self):
        c, b = self.coefficients()
        return Solution(dual_coef=c, b=b)


def _violation(limits):
    floors, ceilings = limits
    return floors.max() - ceilings.min()


def filled(caps, total):
    """Multipliers with this sum: the first ones at their caps, and the rest on the next."""
    alpha = np.clip(total - (np.cumsum(caps) - caps), 0, caps)
    return np.where(alpha > (1 - 1e-12) * caps, caps, alpha * (alpha > 1e-12 * caps))


class TwoSums(Dual):
    """ν fixes Σα, and so the sum on each side, y = +1 and y = −1."""

    def groups(self):
        return [self.y > 0, self.y < 0]

    def sum_on(self, side):
        return self.problem.nu * self.caps()[: self.n].sum() / 2

    def start(self):
        return sum(filled(self.caps() * side, self.sum_on(side)) for side in self.groups())


class ByScores:
    """Shows a function alone."""

    def answer(self):
        (c, b), problem = self.coefficients(), self.problem
        return Solution(decision_function=lambda X: problem.kernel(X, problem.X) @ c + b)


class ByWeights:
    """Shows w and b alone."""

    def answer(self):
        c, b = self.coefficients()
        return Solution(w=c @ self.problem.X, b=b)


class BySupport:
    """Shows the coefficients of the support vectors, with their indices."""

    def answer(self):
        c, b = self.coefficients()
        return Solution(dual_coef=c[c != 0], support=np.flatnonzero(c), b=b)


class Impatient:
    max_steps = 5
