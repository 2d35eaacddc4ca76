import math

import numpy as np
import pytest

from svmcheck import Kernel, Problem, leave_one_out, solve
from tests.loo.test_count import RBF, blobs, on_a_line


def given_bounds(loo):
    return {bound.name: bound.value for bound in loo.bounds if bound.value is not None}


@pytest.mark.parametrize(
    ("options", "names"),
    [
        ({}, {"xi-alpha", "span"}),
        ({"C": math.inf}, {"xi-alpha", "span", "radius-margin"}),
        ({"loss": "squared_hinge"}, {"radius-margin"}),
        ({"intercept": "none"}, {"jaakkola-haussler"}),
        ({"intercept": "penalized", "C": math.inf}, {"jaakkola-haussler", "radius-margin"}),
    ],
)
def test_each_bound_is_given_where_it_is_a_theorem(options, names):
    loo = leave_one_out(Problem(*blobs(20), kernel=RBF, **options))
    assert given_bounds(loo).keys() == names | {"support-vectors"}
    assert min(given_bounds(loo).values()) >= loo.most_errors


def test_the_bounds_are_the_textbook_counts_where_those_hold():
    X, y = blobs(60)
    for intercept, name, square in [("none", "jaakkola-haussler", 1), ("free", "xi-alpha", 2)]:
        problem = Problem(X, y, kernel=RBF, intercept=intercept)
        best, loo = solve(problem), leave_one_out(problem)
        textbook = np.sum(y * best.decision_function(X) <= best.alpha * square)
        assert given_bounds(loo)[name] == textbook < loo.support_vectors


def test_the_span_spares_refits_that_the_diameter_does_not():
    loo = leave_one_out(Problem(*blobs(60), math.inf, RBF))
    assert loo.refits == given_bounds(loo)["span"] < given_bounds(loo)["xi-alpha"]


def test_textbook_counts_fail_when_a_refit_has_no_free_support_vector():
    problem = on_a_line([-2, 3, -3, 2, -1], "++---", kernel=Kernel("rbf", gamma=0.2))
    best, loo = solve(problem), leave_one_out(problem)
    margins = problem.y * best.decision_function(problem.X)
    assert np.sum(margins <= best.alpha) == 2
    assert np.sum(2 * best.alpha + np.maximum(1 - margins, 0) >= 1) == 4
    assert loo.errors == 5
    assert given_bounds(loo) == {"support-vectors": 5, "xi-alpha": 5, "span": 5}


@pytest.mark.parametrize(
    ("X", "y", "with_the_radius"),
    [([[0], [1]], [-1, 1], 1), ([[0, 0, 0], [1, 1, 0], [1, 0, 1], [0, 1, 1]], [1, 1, -1, -1], 3)],
)
def test_radius_margin_needs_the_diameter(X, y, with_the_radius):
    loo = leave_one_out(Problem(X, y, math.inf))
    assert with_the_radius < loo.errors == len(y)
    assert given_bounds(loo)["radius-margin"] == pytest.approx(4 * with_the_radius)


def test_radius_margin_is_withheld_from_the_soft_hinge():
    problem = on_a_line([0, 1], "-+", C=0.5)
    loo = leave_one_out(problem)
    assert solve(problem).w[0] ** 2 < loo.errors
    assert "radius-margin" not in given_bounds(loo)


def test_the_last_row_of_a_class_counts_even_far_outside_the_margin():
    loo = leave_one_out(Problem([[1, 0], [0, 1], [-5, -5]], [1, 1, -1], math.inf, intercept="none"))
    assert (loo.errors, loo.support_vectors) == (3, 2)
    assert min(given_bounds(loo).values()) == 3
