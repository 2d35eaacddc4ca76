"""Simplified SMO, as courses set it: the second row of each pair is drawn at random.

It skips pairs without curvature and steps below 1e-5, so it may stop short of the optimum.
"""

import random

import numpy as np

import svmcheck


class SimplifiedSMO:
    def __init__(self, K, y, C, tol=1e-3):
        self.K, self.y, self.C, self.tol = K, y, C, tol
        self.alpha, self.b = np.zeros(len(y)), 0.0

    def errors(self):
        return self.K @ (self.alpha * self.y) + self.b - self.y

    def violates(self, i):
        excess = self.y[i] * self.errors()[i]  # the margin, less 1
        return (excess < -self.tol and self.alpha[i] < self.C) or (
            excess > self.tol and self.alpha[i] > 0
        )

    def ends(self, i, j):
        """Of the segment on which αⱼ can move."""
        if self.y[i] == self.y[j]:
            total = self.alpha[i] + self.alpha[j]
            return max(0, total - self.C), min(self.C, total)
        gap = self.alpha[j] - self.alpha[i]
        return max(0, gap), min(self.C, self.C + gap)

    def step(self, i, j):
        """Optimise one pair, and say whether it moved."""
        K, y, alpha, E = self.K, self.y, self.alpha, self.errors()
        curvature = K[i, i] + K[j, j] - 2 * K[i, j]
        if curvature <= 0:
            return False
        new = np.clip(alpha[j] + y[j] * (E[i] - E[j]) / curvature, *self.ends(i, j))
        if abs(new - alpha[j]) < 1e-5:
            return False
        alpha[i], alpha[j] = alpha[i] - y[i] * y[j] * (new - alpha[j]), new
        on_margin = self.b - self.errors()  # the b that would put each row there
        free = [k for k in (i, j) if 0 < alpha[k] < self.C]
        self.b = on_margin[free[:1] or [i, j]].mean()
        return True

    def train(self, patience=100):
        """Until so many sweeps in a row have changed nothing."""
        rows, idle = range(len(self.y)), 0
        while idle < patience:
            violators = (i for i in rows if self.violates(i))
            moved = [self.step(i, random.choice([j for j in rows if j != i])) for i in violators]
            idle = 0 if any(moved) else idle + 1
        return svmcheck.Solution(alpha=self.alpha, b=self.b)


def fit(problem):
    return SimplifiedSMO(problem.kernel(problem.X, problem.X), problem.y, problem.C).train()
