"""Multiclass estimators around a sound binary solver, each with at most one slip."""

from itertools import combinations

import numpy as np

import svmcheck


class Binary:
    """A member, as a course would have it written."""

    def __init__(self, X, y, C, kernel):
        self.decision_function = svmcheck.solve(svmcheck.Problem(X, y, C, kernel)).decision_function


class OneAgainstOne:
    """Its pairs are positive for their first class, and it shows them as columns."""

    multi_class = "ovo"

    def __init__(self, C=1.0, kernel="linear", gamma=1.0):
        self.C, self.kernel, self.gamma, self.multi_class = C, kernel, gamma, self.multi_class

    def fit(self, X, y):
        self.classes_, y = np.unique(y, return_inverse=True)
        self.pairs = self.order(len(self.classes_))
        self.members = [self.member(X, y, *pair) for pair in self.pairs]
        return self

    def order(self, k):
        return list(combinations(range(k), 2))

    def member(self, X, y, i, j):
        rows = (y == i) | (y == j)
        return self.binary(X[rows], y[rows] == i)

    def binary(self, X, y, share=1):
        return Binary(X, y, self.C * share, svmcheck.Kernel(self.kernel, gamma=self.gamma))

    def scores(self, X):
        return np.column_stack([member.decision_function(X) for member in self.members])

    def decision_function(self, X):
        return -self.scores(X)[:, 0] if len(self.classes_) == 2 else self.scores(X)

    def tally(self, X, worth=np.sign):
        tally = np.zeros((len(X), len(self.classes_)))
        for (i, j), f in zip(self.pairs, self.scores(X).T, strict=True):
            tally[:, i] += worth(f)
            tally[:, j] -= worth(f)
        return tally

    def predict(self, X):
        return self.classes_[self.tally(X).argmax(axis=1)]


class WithMembers(OneAgainstOne):
    """Its decision_function gives votes, and its members are there to be read."""

    estimators_ = property(lambda self: self.members)

    def decision_function(self, X):
        return self.tally(X)


class OneAgainstRest(OneAgainstOne):
    """It has a function for each class, even of two."""

    multi_class = "ovr"

    def order(self, k):
        return [(i, None) for i in range(k)]

    def member(self, X, y, i, j):
        return self.binary(X, y == i)

    def decision_function(self, X):
        return self.scores(X)

    def tally(self, X):
        return self.scores(X)


class OthersJoinTheSecond(OneAgainstOne):
    def member(self, X, y, i, j):
        return self.binary(X, y == i)


class CSharedByPairs(WithMembers):
    def member(self, X, y, i, j):
        rows = (y == i) | (y == j)
        return self.binary(X[rows], y[rows] == i, 1 / len(self.pairs))


class PairsInAnotherOrder(OneAgainstOne):
    """It fits (0, 1), (0, 2), (1, 2), (0, 3), and votes as if (0, 3) came third."""

    def fit(self, X, y):
        super().fit(X, y)
        fitted = sorted(range(len(self.pairs)), key=lambda p: self.pairs[p][::-1])
        self.members = [self.members[p] for p in fitted]
        return self


class SumsScores(WithMembers):
    def tally(self, X):
        return super().tally(X, worth=lambda f: f)


class LastPairNotCounted(OneAgainstOne):
    def tally(self, X):
        tally = np.zeros((len(X), len(self.classes_)))
        for (i, j), f in zip(self.pairs[:-1] or self.pairs, self.scores(X).T, strict=False):
            tally[np.arange(len(X)), np.where(f > 0, i, j)] += 1
        return tally


class ComparesSigns(OneAgainstRest):
    def tally(self, X):
        return np.sign(self.scores(X))


class RestIsTheNextClass(OneAgainstRest):
    def member(self, X, y, i, j):
        rows = (y == i) | (y == (i + 1) % len(self.classes_))
        return self.binary(X[rows], y[rows] == i)


class NamesInOrderOfAppearance(OneAgainstRest):
    def fit(self, X, y):
        self.names = np.array(list(dict.fromkeys(y))) if len(set(y)) > 2 else np.unique(y)
        return super().fit(X, y)

    def predict(self, X):
        return self.names[self.tally(X).argmax(axis=1)]


class CSharedByClasses(OneAgainstRest):
    def member(self, X, y, i, j):
        return self.binary(X, y == i, 1 / (len(self.classes_) - 1))


SOUND = (OneAgainstOne, WithMembers, OneAgainstRest)

FAULTY = {
    OthersJoinTheSecond: "one against the rest instead",
    CSharedByPairs: "divides C by the number of binary problems",
    PairsInAnotherOrder: "another order",
    SumsScores: "largest sum of scores",
    LastPairNotCounted: "pair is not counted",
    ComparesSigns: "predictions and not scores",
    RestIsTheNextClass: "one against one instead",
    NamesInOrderOfAppearance: "another class's name",
    CSharedByClasses: "divides C by the number of other classes",
}
"""Words that name each one's mistake, as its remedy would have them."""
