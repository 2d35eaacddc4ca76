"""A submission with a bug: it averages the loss, where the problem sums it."""

from sklearn.svm import SVC


def fit(problem):
    return SVC(kernel="linear", C=problem.C / len(problem.y)).fit(problem.X, problem.y)
