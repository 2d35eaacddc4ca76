"""A pass names its theorem, and the numbers in its sentence are true."""

import re

import numpy as np
import pytest
from sklearn.svm import SVC, SVR, LinearSVC

from svmcheck import Problem, Solution, audit, check
from tests.examples import blobs
from tests.readers.helpers import clusters

X, y = blobs(n=60)


def bounds_in(sentence):
    return [float(text) for text in re.findall(r"(?:within|at most) (\d[\d.e+-]*\d)", sentence)]


def test_the_backward_theorem_bounds_what_each_margin_misses():
    model = SVC(tol=5e-3).fit(X, y)
    result = audit(model, X, y)
    alpha = np.zeros(len(y))
    alpha[model.support_] = np.abs(model.dual_coef_[0])
    shortfall = 1 - np.where(y > 0, 1, -1) * model.decision_function(X)
    miss = max(shortfall[alpha < 1].max(), -shortfall[alpha > 0].min())
    delta, moved = bounds_in(result.headline)
    assert result.theorem == "backward"
    assert 0 < miss <= delta <= 1.1 * miss
    assert 2 * miss <= moved <= 2.2 * miss


@pytest.mark.parametrize("kind", ["classification", "regression"])
def test_the_forward_theorem_bounds_the_distance_from_the_optimum(kind):
    t, library = (y, SVC) if kind == "classification" else (X[:, 0] + np.sin(3 * X[:, 1]), SVR)
    best = library(kernel="linear", tol=1e-10).fit(X, t)
    optimal, w, b = best.coef_[0], best.coef_[0] + [0.004, -0.003], best.intercept_[0]
    settings = {"epsilon": best.epsilon} if library is SVR else {}
    result = check(Problem(X, t, kind=kind, **settings), Solution(w=w, b=b))
    scale = np.maximum(np.abs(X @ w + b), 1) if library is SVC else 1
    on_rows, on_w = bounds_in(result.headline)
    assert result.theorem == "forward"
    assert np.max(np.abs(X @ (w - optimal)) / scale) <= on_rows <= 0.1
    assert 100 * 0.005 / np.linalg.norm(optimal) <= on_w <= 10


def test_only_a_function_that_passes_has_a_theorem():
    assert audit(SVC().fit(X, y), X, y, C=5).theorem is None
    assert audit(SVC(kernel="sigmoid").fit(X, y), X, y).theorem is None


def test_the_whole_quotes_the_part_that_is_furthest_from_its_optimum():
    X, y = clusters((0, 1, 2))
    model = LinearSVC(tol=1e-8).fit(X, y)
    model.intercept_[1] += 0.01
    result = audit(model, X, y)
    assert [each.theorem for each in (result, *result.parts)] == [None, *["forward"] * 3]
    assert result.summary.endswith(result.parts[1].summary)


def test_scores_that_no_function_has_are_given_no_cause():
    problem = Problem([[-1.0, 0.0], [1.0, 0.0]], [-1, 1], C=10)
    result = check(problem, Solution(decision_function=lambda X: X[:, 0] ** 3))
    assert (result.verdict, result.cause, result.diagnosis) == ("fail", "unexplained", None)
