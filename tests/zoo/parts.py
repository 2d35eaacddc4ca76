"""Correct building blocks, so that each faulty solver holds its mistake and little else."""

import numpy as np

from examples.smo import best_partner, smo
from svmcheck import Solution

TOL = 1e-4
"""Where `Smo` stops, in margin units: far inside what the check forgives."""


def gram(problem):
    return problem.kernel(problem.X, problem.X)


def box(problem):
    return problem.C * problem.sample_weight


def optimum(problem):
    """The optimal α and b."""
    return smo(gram(problem), problem.y, box(problem))


def solution_of(K, y, C):
    alpha, b = smo(K, y, C)
    return Solution(alpha=alpha, b=b)


def weights(problem, alpha):
    return (alpha * problem.y) @ problem.X


def scorer(problem, alpha, b):
    return lambda X: problem.kernel(X, problem.X) @ (alpha * problem.y) + b


def wanted_intercepts(problem, alpha):
    """For each row, the b that would put it on its margin."""
    return problem.y - gram(problem) @ (alpha * problem.y)


def is_free(problem, alpha):
    return (alpha > 0) & (alpha < box(problem))


def intercept_interval(problem, alpha):
    """The least and greatest b that suit α. They cross if α is not optimal."""
    wanted, positive = wanted_intercepts(problem, alpha), problem.y > 0
    can_grow, can_shrink = alpha < box(problem), alpha > 0
    floors = wanted[np.where(positive, can_grow, can_shrink)]
    ceilings = wanted[np.where(positive, can_shrink, can_grow)]
    return floors.max(initial=wanted.min()), ceilings.min(initial=wanted.max())


def midpoint(problem, alpha):
    return sum(intercept_interval(problem, alpha)) / 2


def interior_point(K, y, C, balanced=True):
    """α and b by a primal-dual barrier method. No α ever reaches a bound, so each has dust.

    Without ``balanced`` there is no constraint Σαy = 0, and b is 0.
    """
    n = len(y)
    Q = C * K * np.outer(y, y)  # for a = α/C, which is free of the data's scale
    A = y[None, :] if balanced else np.empty((0, n))
    newton = np.block([[Q, A.T], [A, np.zeros((len(A), len(A)))]])
    slacks, prices, b = np.full((2, n), 0.5), np.ones((2, n)), np.zeros(len(A))  # a and 1 − a
    sides, rows = np.array([[1.0], [-1.0]]), np.arange(n)
    for _ in range(200):
        a, gap = slacks[0], (slacks * prices).sum()
        excess = Q @ a + b @ A - 1
        if gap < 1e-8 * a.sum() and np.abs(excess - prices[0] + prices[1]).max() < 1e-6:
            return C * a, b.sum()
        targets = 0.1 * gap / (2 * n) / slacks
        newton[rows, rows] = Q.diagonal() * (1 + 1e-14) + (prices / slacks).sum(axis=0)
        move = np.linalg.solve(newton, np.append(targets[0] - targets[1] - excess, -A @ a))
        d_slacks = sides * move[:n]
        d_prices = targets - prices - prices / slacks * d_slacks
        step = 0.95 / max(0.95, (-d_slacks / slacks).max(), (-d_prices / prices).max())
        slacks, prices, b = slacks + step * d_slacks, prices + step * d_prices, b + step * move[n:]
    raise RuntimeError("The interior-point method did not converge.")


def squared_hinge_dual(K, y, C):
    """α for the squared hinge with no intercept, by coordinate descent."""
    Q = K * np.outer(y, y) + np.eye(len(y)) / (2 * C)
    alpha = np.zeros(len(y))
    for _ in range(1000):
        for i in range(len(y)):
            alpha[i] = max(0, alpha[i] + (1 - Q[i] @ alpha) / Q[i, i])
        alpha = _minimum_on_support(Q, alpha)
        shortfall = 1 - Q @ alpha
        if np.where(alpha > 0, np.abs(shortfall), shortfall).max() < 1e-6:
            return alpha
    raise RuntimeError("Coordinate descent did not converge.")


def _minimum_on_support(Q, alpha):
    """Newton steps on the positive α. Sweeps alone need thousands of passes on shifted data."""
    while True:
        support, goal = alpha > 0, np.zeros(len(alpha))
        goal[support] = np.linalg.solve(Q[np.ix_(support, support)], np.ones(support.sum()))
        blocked = np.flatnonzero(goal < 0)
        if not len(blocked):
            return goal
        shares = alpha[blocked] / (alpha - goal)[blocked]
        alpha = np.maximum(0, alpha + shares.min() * (goal - alpha))
        alpha[blocked[shares.argmin()]] = 0


class Smo:
    """The example's algorithm in steps, so that a subclass can get one of them wrong.

    It works on beta = αy. A step raises beta[i] and lowers beta[j] by the same amount.
    """

    max_steps = 5000

    def __init__(self, problem, K=None):
        self.problem, self.y = problem, problem.y
        self.K = gram(problem) if K is None else K
        self.lower = np.minimum(0, self.y * box(problem))
        self.upper = np.maximum(0, self.y * box(problem))
        self.beta = np.zeros(len(self.y))

    def wanted(self):
        return self.y - self.K @ self.beta

    def curvatures(self, i):
        return self.K[i, i] + self.K.diagonal() - 2 * self.K[i]

    def limits(self):
        """Each row's floor and ceiling for b."""
        wanted = self.wanted()
        floors = np.where(self.beta < self.upper, wanted, -np.inf)
        return floors, np.where(self.beta > self.lower, wanted, np.inf)

    def violators(self):
        """The rows whose floor is above some ceiling, or whose ceiling is below some floor."""
        floors, ceilings = self.limits()
        return (floors > ceilings.min() + TOL) | (ceilings < floors.max() - TOL)

    def pair(self):
        floors, ceilings = self.limits()
        i = floors.argmax()
        gaps = floors[i] - ceilings
        return (i, best_partner(gaps, self.curvatures(i))) if gaps.max() > TOL else None

    def step_size(self, i, j):
        wanted, curvature = self.wanted(), self.curvatures(i)[j]
        ideal = (wanted[i] - wanted[j]) / curvature if curvature > 0 else np.inf
        return min(ideal, self.upper[i] - self.beta[i], self.beta[j] - self.lower[j])

    def step(self, i, j):
        """Move the pair, and say whether it moved."""
        size, beta = self.step_size(i, j), self.beta
        beta[i] = self.upper[i] if size == self.upper[i] - beta[i] else beta[i] + size
        beta[j] = self.lower[j] if size == beta[j] - self.lower[j] else beta[j] - size
        return size > 0

    def try_pair(self, i, j):
        """Step in whichever direction helps, if either does."""
        wanted = self.wanted()
        if abs(wanted[i] - wanted[j]) <= TOL:
            return False
        return self.step(i, j) if wanted[i] > wanted[j] else self.step(j, i)

    def advance(self):
        """Do one round of work, and say whether another is needed."""
        pair = self.pair()
        return pair is not None and self.step(*pair)

    def intercept(self):
        return midpoint(self.problem, np.abs(self.beta))

    def solve(self):
        for _ in range(self.max_steps):
            if not self.advance():
                break
        return Solution(alpha=np.abs(self.beta), b=self.intercept())


class SweepingSmo(Smo):
    """Offers each violating row to its partners in turn, until a sweep changes nothing."""

    max_steps = 200

    def partners(self, i):
        return range(len(self.y))

    def advance(self):
        rows = np.flatnonzero(self.violators())
        return sum(any(self.try_pair(i, j) for j in self.partners(i)) for i in rows) > 0
