"""Leave-one-out the slow way: one exact solve for each row, and b by enumeration."""

import math
from fractions import Fraction

import numpy as np
from hypothesis import strategies as st

from svmcheck import Kernel, Problem
from svmcheck.model.problem import changed
from tests.oracle import fractions, truth


def optimal_margins(problem):
    """y·f(x) on every row, at the harshest optimal b, at the midpoint and at the kindest."""
    optimum, y = truth(problem), fractions(problem.y)
    g, ends = optimum.scores(problem.X), [optimum.b]
    if problem.intercept == "free" and problem.loss == "hinge" and problem.C < math.inf:
        weight = fractions(problem.sample_weight)
        loss = {b: weight @ np.maximum(1 - y * (g + b), 0) for b in (y - g)[weight > 0]}
        ends = [b for b in loss if loss[b] == min(loss.values())]
    one, other = y * (g + min(ends)), y * (g + max(ends))
    return np.minimum(one, other), (one + other) / 2, np.maximum(one, other)


def held_out_margins(problem):
    """The same three for each row, from its own refit. The last row of a class gets −1."""
    margins = {}
    for row in np.flatnonzero(problem.sample_weight).tolist():
        weight = problem.sample_weight.copy()
        weight[row] = 0
        if weight[problem.y == problem.y[row]].any():
            margins[row] = [m[row] for m in optimal_margins(changed(problem, sample_weight=weight))]
        else:
            margins[row] = [Fraction(-1)] * 3
    return margins


def assert_agrees(loo, problem):
    margins = held_out_margins(problem)
    assert loo.undecided_rows == ()
    assert loo.n == len(margins)
    assert loo.error_rows == tuple(row for row, m in margins.items() if m[1] <= 0)
    assert loo.errors == len(loo.error_rows)
    assert loo.least_errors == sum(m[2] < 0 for m in margins.values())
    assert loo.most_errors == sum(m[0] <= 0 for m in margins.values())
    assert loo.support_vectors == np.sum(optimal_margins(problem)[0][list(margins)] <= 1)
    for bound in loo.bounds:
        assert bound.value is None or bound.value >= loo.most_errors, bound


KERNELS = [Kernel("linear"), Kernel("poly", degree=2, coef0=1), Kernel("conjunctions")]


@st.composite
def tied_problems(draw, loss, intercept, hard=False):
    """A few rows on a tiny grid, where ties are the rule."""
    n, d = draw(st.integers(3, 8)), draw(st.integers(1, 3))

    def several(values, size):
        return draw(st.lists(st.sampled_from(values), min_size=size, max_size=size))

    X = np.reshape(several([0, 1, -1, 2, -2], n * d), (n, d))
    y = np.array([-1, 1, *several([-1, 1], n - 2)])
    weights = [*several([1, 2, 0.1], 2), *several([1, 0, 2, 0.1], n - 2)]
    if hard:
        X[:, 0] = y * (np.abs(X[:, 0]) + 1)
    return Problem(
        X,
        y,
        math.inf if hard else draw(st.sampled_from([1, 0.25, 0.1, 4, 1000])),
        draw(st.sampled_from(KERNELS)),
        loss=loss,
        intercept=intercept,
        sample_weight=weights if draw(st.booleans()) else None,
        intercept_scaling=draw(st.sampled_from([1, 3])),
    )
