"""Test the SMO beside this file: pytest -n auto test_smo.py"""

from smo import smo

import svmcheck


def fit(problem):
    K = problem.kernel(problem.X, problem.X)
    alpha, b = smo(K, problem.y, problem.C * problem.sample_weight)
    return svmcheck.Solution(alpha=alpha, b=b)


test_smo = svmcheck.suite(fit, kernels=["linear", "rbf"], weights=True)
