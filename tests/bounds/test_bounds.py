"""The bounds must hold for any solution, however wrong, and be tight for a right one."""

import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from svmcheck import InputError, Kernel, Problem, Solution, SolverError, check, solve
from svmcheck.arithmetic.form import Form
from svmcheck.arithmetic.kernel_space import float_space
from svmcheck.bounds.candidate import candidate_of
from svmcheck.bounds.certificate import certify
from svmcheck.bounds.enclosure import Enclosure
from tests import oracle, shared
from tests.examples import INTERCEPTS, LOSSES, blobs, every_form, overlapping, separable


def own_certificate(problem, solution):
    """What the solution proves with no solver's help, which `check` would otherwise call in."""
    with np.errstate(all="ignore"):
        return certify(candidate_of(float_space(Form(problem)), solution))


def perturbed(best, size, parts, seed):
    rng = np.random.default_rng(seed)

    def noisy(value):
        noise = rng.normal(size=(2, *np.shape(value)))
        return value * (1 + size * noise[0]) + size * noise[1] * np.abs(value).max()

    with_w = "w" in parts and best.w is not None
    alpha = noisy(best.alpha) if "alpha" in parts or not with_w else None
    return Solution(alpha, noisy(best.w) if with_w else None, noisy(best.b))


@settings(max_examples=60)
@given(
    every_form(),
    st.sampled_from([0, 1e-15, 1e-9, 1e-4, 0.03, 1, 1e6]),
    st.sampled_from([("alpha",), ("w",), ("alpha", "w")]),
    st.integers(0, 99),
)
def test_every_bound_holds_for_perturbed_solutions(problem, size, parts, seed):
    truth = oracle.truth(problem)
    solution = perturbed(truth.best, size, parts, seed)
    result, own = check(problem, solution), own_certificate(problem, solution)
    with np.errstate(all="ignore"):
        own_b = Enclosure(own).intercepts
    for bounds, radius, b_bounds in (
        (result.objective_bounds, result.w_error_bound, result.b_bounds),
        ((own.low, own.high), own.radius, own_b),
    ):
        assert oracle.contains(bounds, truth.objective)
        assert radius == math.inf or truth.squared_distance(solution) <= Fraction(radius) ** 2
        assert all(oracle.contains(b_bounds, b) for b in (truth.b, *truth.best.b_interval))

    rng = np.random.default_rng(seed)
    new = problem.X + rng.integers(-2, 3, problem.X.shape) / 2
    if solution.w is None:
        f = oracle.gram(problem, new) @ oracle.fractions(solution.alpha * problem.y)
    else:
        f = oracle.fractions(new) @ oracle.fractions(solution.w)
    proven = result.proven_predictions(new)
    for b in truth.best.b_interval:
        agreement = (f + Fraction(solution.b)) * (truth.scores(new) + Fraction(b))
        assert (agreement[proven] > 0).all()


@shared.each("case", shared.solvable_hard_cases)
def test_bounds_contain_the_exact_optimum_of_the_hard_cases(case):
    problem, truth = shared.hard_problem(case), case["truth"]
    rounded = Solution(truth["alpha"], truth.get("w"), np.mean(truth["b_interval"]))
    for solution in (rounded, perturbed(rounded, 0.01, ("alpha",), seed=0)):
        own = own_certificate(problem, solution)
        for bounds in (check(problem, solution).objective_bounds, (own.low, own.high)):
            assert oracle.contains(bounds, Fraction(truth["objective_exact"]))


@pytest.mark.parametrize("intercept", INTERCEPTS)
@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize("kernel", [Kernel("linear"), Kernel("rbf")], ids=repr)
@pytest.mark.parametrize("make", [overlapping, separable])
def test_bounds_are_tight_for_an_optimal_solution(make, kernel, loss, intercept):
    problem = make(kernel=kernel, loss=loss, intercept=intercept)
    best = solve(problem)
    result = check(problem, Solution(alpha=best.alpha, b=best.b))
    low, high = result.objective_bounds
    assert 0 < high - low < 1e-9 * low
    assert result.w_error_bound < 1e-4
    assert result.b_bounds[1] - result.b_bounds[0] < 1e-3


@pytest.mark.parametrize("scale", [1e-300, 1e-160, 1e150, 1e300])
def test_overflow_and_underflow_leave_the_bounds_true(scale):
    problem = overlapping()
    truth = oracle.truth(problem)
    for solution in (
        Solution(alpha=truth.best.alpha * scale, b=1),
        Solution(w=[scale, 0], b=scale),
    ):
        own, result = own_certificate(problem, solution), check(problem, solution)
        assert oracle.contains((own.low, own.high), truth.objective)
        assert oracle.contains(result.objective_bounds, truth.objective)
        assert result.verdict == "fail"


@pytest.mark.parametrize("C", [1, 1e6, 1e12, 1e18])
def test_bounds_on_a_rounded_kernel_matrix_contain_the_optimum_of_the_true_one(C):
    x, y = np.array([[0.9], [0.7], [0.2]]), [-1, 1, -1]
    truth, rounded = oracle.truth(Problem(x, y, C)), Problem(x @ x.T, y, C, "precomputed")
    result = check(rounded, Solution(truth.best.alpha, b=truth.best.b))
    assert oracle.contains(result.objective_bounds, truth.objective)
    try:
        low, high = solve(rounded).objective_bounds
    except SolverError as error:
        low, high = error.objective_bounds
    assert low <= truth.objective <= high


def test_an_exactly_singular_kernel_matrix_needs_no_allowance():
    x, y = np.array([[9], [7], [2]]), [-1, 1, -1]
    best = solve(Problem(x @ x.T, y, 1e12, "precomputed"), "exact")
    assert best.objective == pytest.approx(solve(Problem(x, y, 1e12)).objective, rel=1e-14)


def test_the_bound_on_w_covers_the_rounding_of_an_exact_optimum():
    problem = Problem([[0], [3]], [-1, 1], C=10)
    best = solve(problem, "exact")
    assert 0 < abs(Fraction(best.w[0]) - Fraction(2, 3)) <= check(problem, best).w_error_bound


def test_the_whole_interval_of_optimal_b_is_enclosed():
    result = check(Problem([[0], [1]], [-1, 1]), Solution(alpha=[1, 1], b=-0.2))
    assert result.b_bounds == pytest.approx((-1, 0), abs=1e-6)


def test_predictions_are_proven_except_where_the_optima_disagree():
    result = check(Problem([[0], [1]], [-1, 1]), Solution(alpha=[1, 1], b=-0.2))
    # f* = x + b for any b in [−1, 0], so between 0 and 1 there is no one answer.
    assert result.proven_predictions([[-0.1], [0.1], [0.9], [1.1]]).tolist() == [1, 0, 0, 1]


def test_predictions_of_a_wrong_model_are_proven_only_where_it_is_right():
    problem = overlapping()
    best, new = solve(problem), blobs(n=300, seed=5)[0]
    wrong = Solution(w=best.w * [1, -1], b=best.b)
    agrees = (new @ wrong.w + wrong.b) * best.decision_function(new) > 0
    assert 0 < agrees.sum() < len(new)
    np.testing.assert_array_equal(check(problem, wrong).proven_predictions(new), agrees)


def test_predictions_that_cannot_be_proven_are_refused():
    X, y = blobs()
    precomputed = Problem(X @ X.T, y, kernel="precomputed")
    with pytest.raises(InputError, match=r"K\(x, x\)"):
        check(precomputed, solve(precomputed)).proven_predictions(X @ X.T)
    sigmoid = Problem([[10, 5], [5, 10], [-10, -10]], [1, 1, -1], 10, Kernel("sigmoid"))
    with pytest.raises(InputError, match="negative eigenvalue"):
        check(sigmoid, Solution([0.5, 0, 0.5], b=0)).proven_predictions([[1, -1]])
    with pytest.raises(InputError, match="no finite scores, or no optimum"):
        check(overlapping(), Solution(w=[math.nan, 0], b=0)).proven_predictions(X)
    with pytest.raises(InputError, match="3 columns"):
        check(overlapping(), Solution(w=[1, 0], b=0)).proven_predictions([[1, 2, 3]])
