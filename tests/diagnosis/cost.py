"""The CPU time of a failing check, without and with its diagnosis.

python -m tests.diagnosis.cost {rbf,linear} ROWS
"""

import sys
import time

import numpy as np
from sklearn.datasets import make_classification
from sklearn.linear_model import SGDClassifier
from sklearn.svm import SVC, LinearSVC

from svmcheck import Kernel, Problem, Solution, check, solve
from tests.diagnosis.cases import decided


def rbf_failures(X, y):
    def fitted(**arguments):
        model = SVC(gamma=0.01, **arguments).fit(X, y)
        alpha = np.zeros(len(y))
        alpha[model.support_] = np.abs(model.dual_coef_[0])
        return Solution(alpha, b=model.intercept_[0])

    def problem(C=1, gamma=0.01):
        return Problem(X, y, C, Kernel("rbf", gamma=gamma))

    best = fitted()
    yield "wrong b", problem(), Solution(best.alpha, b=best.b + 0.3)
    yield "other gamma", problem(gamma=0.0137), best
    yield "other C", problem(C=3), best
    yield "stopped early", problem(), fitted(max_iter=11 * len(y) // 40)


def linear_failures(X, y):
    def fitted(model):
        return Solution(w=model.fit(X, y).coef_[0], b=model.intercept_[0])

    problem = Problem(X, y, C=100 / len(y))
    yield "LinearSVC", problem, fitted(LinearSVC(C=problem.C))
    steps = {"learning_rate": "constant", "eta0": 1e-3, "max_iter": 1, "tol": None}
    yield "one epoch of SGD", problem, fitted(SGDClassifier(alpha=0.01, random_state=0, **steps))
    other = solve(Problem(X, y, C=problem.C / 37))
    yield "C/37", problem, Solution(w=other.w, b=other.b)


def timed(run, *arguments):
    start = time.process_time()
    found = run(*arguments)
    return time.process_time() - start, found


if __name__ == "__main__":
    X, y = make_classification(int(sys.argv[2]), 50, flip_y=0.05, random_state=0, weights=[0.65])
    failures = {"rbf": rbf_failures, "linear": linear_failures}[sys.argv[1]]
    for name, *case in failures(X * np.linspace(0.5, 2, 50) + 0.5, y):
        (alone, _), (both, result) = timed(decided, *case), timed(check, *case)
        print(f"| {name} | `{result.cause}` | {alone:.2f} s | {both:.2f} s | {both / alone:.1f}× |")
