"""The function nearest to the optimum that has a model's scores."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from svmcheck import Kernel, Problem
from svmcheck.arithmetic.form import Form
from svmcheck.arithmetic.kernel_space import float_space
from svmcheck.arithmetic.rounding import roundoff
from svmcheck.arithmetic.space import Function
from svmcheck.bounds.candidate import Candidate
from svmcheck.judge.recovery import _eigenfunctions, _Recovery
from tests.judge.on_paper import TOL, either_side, line, model, pair, samples


def recovery(problem, f, values, probes=(), objective=0.5):
    """Starting from f, which stands for the optimum."""
    form = Form(problem)
    start = Candidate(float_space(form), None, f, 0.0)
    return _Recovery(start, objective, samples(values, probes), TOL, form.free)


def linear(*w, b=0.0):
    return Function(w=np.array(w, dtype=float), b=b)


@pytest.mark.parametrize(
    ("options", "b"),
    [
        ({}, -7),
        ({"intercept": "penalized", "intercept_scaling": 3}, -7),
        ({"intercept": "none"}, 0),
    ],
)
def test_a_linear_function_is_found_and_keeps_the_optimum_where_no_row_sees_it(options, b):
    problem = Problem([[2, 0, 0], [4, 0, 0], [9, 0, 0]], [-1, 1, 1], **options)
    values = np.array([4, 8, 18, 5]) + b
    found = recovery(problem, linear(1, 1, 6, b=b / 2), values, [[1, 1, 0]])
    f = found.nearest(0).f
    assert_allclose([*f.w, f.b], [2, 3, 6, b], atol=1e-12)
    assert found.least_misfit < 1e-12


def test_a_penalised_b_is_one_more_weight_of_a_feature_that_is_always_its_scaling():
    """w + b = 1 at the least w² + b²/4."""
    problem = line([1, 1], [-1, 1], intercept="penalized", intercept_scaling=2)
    f = recovery(problem, linear(0), [1, 1]).nearest(1e-9).f
    assert_allclose([*f.w, f.b], [0.2, 0.8])


@pytest.mark.parametrize("probes", [[], [[0.5], [7]]])
def test_an_expansion_is_found_on_the_rows_that_take_part(probes):
    kernel = Kernel("rbf", gamma=0.5)
    problem = line(range(4), [-1, 1, 1, 1], 1, kernel=kernel, sample_weight=[1, 0, 1, 1])
    coef, rows = np.array([-3, 0, 2, 1]), np.array([*problem.X, *probes])
    start = Function(np.array([-1.0, 0, 1, 0]), b=1.0)
    f = recovery(problem, start, kernel(rows, problem.X) @ coef + 0.5, probes).nearest(0).f
    assert_allclose([*f.coef, f.b], [*coef, 0.5], atol=1e-9)


def test_of_many_expansions_the_shortest_is_found():
    """K = 100·I, so a free b takes the mean, where coefficients would cost something."""
    problem = Problem(100 * np.eye(2), [-1, 1], kernel="precomputed")
    f = recovery(problem, Function(np.zeros(2)), [0, 1]).nearest(1e-9).f
    assert_allclose([*f.coef, f.b], [-0.005, 0.005, 0.5])


def test_a_kernel_of_zeros_leaves_only_b():
    problem = Problem(np.zeros((2, 2)), [-1, 1], kernel="precomputed")
    f = recovery(problem, Function(np.zeros(2)), [0, 1]).nearest(0).f
    assert_allclose([*f.coef, f.b], [0, 0, 0.5])


@pytest.mark.parametrize("at", [1e-40, 1, 1e6])
@pytest.mark.parametrize("allowance", [1e-9, 0.01, 0.2])
def test_an_allowance_is_spent_on_staying_near_the_optimum(allowance, at):
    """The ridge parameters are a factor of 4 apart, so a quarter of it at least is spent."""
    found = recovery(pair(at=at), linear(0.5 / at, 0), [-1, 1])
    misfit = 1 - found.nearest(allowance).f.w[0] * at
    assert allowance / 4 <= misfit <= allowance
    assert found.nearest(0.6).f.w[0] * at == pytest.approx(0.5, abs=1e-9)


@pytest.mark.parametrize("sign", [-1, 1])
def test_no_row_exceeds_the_allowance_on_either_side(sign):
    problem = line([1, 0.5, 0.01], [-1, 1, 1], intercept="none")
    f = recovery(problem, linear(0), sign * np.array([1, 0.5, 0.01])).nearest(0.01).f
    assert 0.0025 <= 1 - sign * f.w[0] <= 0.01


def test_a_direction_that_the_rows_hardly_span_is_still_fitted():
    """Its singular value is 1e-9 of the largest, so the ridge has to go far below 1e-18."""
    problem = Problem([[1, 0], [0, 1e-9]], [-1, 1], intercept="none")
    found = recovery(problem, linear(0, 0), [0, 1], objective=1e20)
    assert 0.0025 <= 1 - 1e-9 * found.nearest(0.01).f.w[1] <= 0.01
    assert found.nearest(-1).f.w[1] == pytest.approx(1e9)


def test_the_eigenfunctions_have_unit_length_unless_rounding_hides_it():
    """Of K's eigenvalues, the least is below the rounding of the largest, 3u·4."""
    form = Form(Problem(np.diag([1e-40, 1e-6, 4]), [-1, 1, 1], kernel="precomputed"))
    coef = _eigenfunctions(form, samples([0, 0, 0])).coef
    assert_allclose(np.abs(coef).sum(axis=0) ** -2, [4 * roundoff(3), 1e-6, 4])


def test_the_least_misfit_is_that_of_the_best_fit_in_the_maximum_norm():
    """No line is nearer than ¼ to all of 0, ½ and 0. Least squares misses the middle by ⅓."""
    found = recovery(line([-1, 0, 1], [-1, 1, 1]), linear(1), [0, 0.5, 0])
    assert_allclose(found.misfit, [-1 / 6, 1 / 3, -1 / 6])
    assert found.least_misfit == pytest.approx(0.25)
    assert found.nearest(0.01).f.b == pytest.approx(1 / 6)
    assert recovery(pair(), linear(1, 0), [-1, 1]).least_misfit == 0


def test_a_large_score_counts_relative_to_itself():
    """The constant c with the least (c − 2)²/2² + (c − 4)²/4² is 2.4."""
    found = recovery(line([0, 0], [-1, 1]), linear(0), [2, 4])
    assert found.nearest(0).f.b == pytest.approx(2.4)
    assert_allclose(found.misfit, [-0.2, 0.4])
    noisy = _Recovery(model(pair(), w=[4, 0], error=[0.5, 0]), 8, samples([-4, 4]), TOL, True)
    assert noisy.noise == pytest.approx(0.125)


@pytest.mark.parametrize(
    ("objective", "limit"),
    [(0.5, 2.0**-20), (2.0**12, 2.0**-10 * TOL / 256)],
    ids=["beside the others", "for a passing w"],
)
def test_a_feature_is_dropped_only_if_it_is_tiny_both_ways(objective, limit):
    def fits(size):
        problem = Problem([[-1, 0], [1, 0], [0, -size], [0, size]], [-1, 1, -1, 1])
        found = recovery(problem, linear(0, 0), [0, 0, -1, 1], objective=objective)
        return found.least_misfit < 0.5

    assert either_side(fits, limit) == (False, True)
