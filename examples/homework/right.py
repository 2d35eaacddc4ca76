"""A sound submission. scikit-learn stands in for the student's solver."""

from sklearn.svm import SVC


def fit(problem):
    return SVC(kernel="linear", C=problem.C).fit(problem.X, problem.y)
