"""The exact solver and the certified default."""

import math
import pickle
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from sklearn import datasets

from svmcheck import (
    InputError,
    Kernel,
    MulticlassProblem,
    NotSeparableError,
    Problem,
    SolverError,
    check,
    solve,
    strategies,
)
from svmcheck.arithmetic.form import Form
from svmcheck.solvers.exact import RationalHessian, solve_exactly
from tests import oracle, shared
from tests.examples import INTERCEPTS, LOSSES, blobs, every_form, overlapping


def assert_common_point(problem, error):
    weights, X = error.weights, problem.X
    sums = [weights[problem.y == sign].sum() for sign in (-1, 1)]
    assert (weights >= 0).all()
    assert not weights[problem.sample_weight == 0].any()
    assert (max(sums) if problem.intercept == "none" else min(sums)) == pytest.approx(1)
    for sign in (-1, 1):
        point = (weights * (problem.y == sign)) @ X
        assert point == pytest.approx(error.point, rel=0, abs=1e-13 * np.abs(X).max())


@pytest.mark.sweep(one_in=3)
@pytest.mark.parametrize("method", ["auto", "exact"])
@shared.each("case", shared.hard_cases)
def test_hard_cases(method, case):
    truth, problem = case["truth"], shared.hard_problem(case)
    if truth["objective"] is None:
        with pytest.raises(NotSeparableError) as caught:
            solve(problem, method)
        assert_common_point(problem, caught.value)
        return
    best = solve(problem, method)
    assert best.objective == pytest.approx(truth["objective"], rel=1e-9, abs=0)
    assert oracle.contains(best.objective_bounds, Fraction(truth["objective_exact"]))
    assert best.b_interval == pytest.approx(truth["b_interval"], rel=1e-7, abs=1e-7)
    if truth.get("w"):
        assert np.linalg.norm(best.w - truth["w"]) <= 1e-7 * np.linalg.norm(truth["w"])
    assert check(problem, best).verdict == "pass"


@settings(max_examples=150)
@given(every_form())
def test_auto_matches_the_exact_optimum(problem):
    truth, best = oracle.truth(problem), solve(problem)
    assert oracle.contains(best.objective_bounds, truth.objective)
    assert best.objective == pytest.approx(float(truth.objective), rel=1e-9, abs=0)
    if best.w is not None or best.method != "exact":  # else α is a rounding of what is bounded
        assert truth.squared_distance(best) <= Fraction(best.w_error_bound) ** 2
    scores = (truth.scores(problem.X) + truth.b).astype(float)
    assert truth.best.decision_function(problem.X) == pytest.approx(scores, rel=1e-8, abs=1e-300)


@given(every_form(), st.integers(0, 99))
def test_the_exact_method_ends_at_the_optimum_from_any_start(problem, seed):
    form, truth = Form(problem), oracle.truth(problem)
    start = np.random.default_rng(seed).choice([0, 0.5, 1, 3], len(problem.y))
    for guess in (None, start):
        alpha = solve_exactly(RationalHessian(form), form.active, guess).alpha
        coef = np.array([Fraction(str(a)) for a in alpha]) * oracle.fractions(problem.y)
        assert (oracle.gram(problem, problem.X) @ coef == truth.scores(problem.X)).all()


@pytest.mark.parametrize("method", ["auto", "exact", "primal", "dual"])
@settings(max_examples=15)
@given(
    strategies.overlapping_problems(
        C=st.just(math.inf), intercepts=st.sampled_from(INTERCEPTS), weighted=st.booleans()
    )
)
def test_inseparable_data_is_refused_with_a_witness(method, problem):
    with pytest.raises(NotSeparableError, match="Use a finite C") as caught:
        solve(problem, method)
    assert_common_point(problem, caught.value)


def test_large_inseparable_data_with_nearly_dependent_columns():
    problem = Problem(*datasets.make_classification(600, 12, random_state=0), C=math.inf)
    with pytest.raises(NotSeparableError) as caught:
        solve(problem)
    assert_common_point(problem, pickle.loads(pickle.dumps(caught.value)))


def test_classes_that_meet_only_in_feature_space_have_weights_but_no_point():
    problem = Problem([[-1], [1]], [0, 1], math.inf, Kernel("poly", degree=2))
    with pytest.raises(NotSeparableError) as caught:
        solve(problem)
    assert (caught.value.point, caught.value.weights.tolist()) == (None, [1, 1])


@pytest.mark.parametrize("intercept", INTERCEPTS)
@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize("kernel", [Kernel("linear"), Kernel("rbf")], ids=repr)
def test_larger_problems_match_cvxpy(kernel, loss, intercept):
    X, y = blobs(n=150, d=4)
    problem = Problem(
        X, y, 3, kernel, loss=loss, intercept=intercept, sample_weight=np.arange(150) % 4
    )
    best = solve(problem)
    assert best.method == "float64"
    assert best.objective == pytest.approx(solve(problem, "dual").objective, rel=1e-7)


@pytest.mark.parametrize("C", [1, 1e4, math.inf])
def test_unscaled_real_data_is_certified(C):
    problem = Problem(*datasets.load_breast_cancer(return_X_y=True), C=C)
    best = solve(problem)
    assert best.objective_bounds[1] / best.objective_bounds[0] - 1 <= 1e-9
    assert check(problem, best).verdict == "pass"


def test_wide_sparse_rows():
    X = sparse.random_array((90, 50_000), density=4e-4, rng=np.random.default_rng(0))
    problem = Problem(X, np.arange(90) % 2)
    best = solve(problem)
    assert best.w == pytest.approx((best.alpha * problem.y) @ X)
    assert check(problem, best).verdict == "pass"


def test_an_ill_conditioned_rbf_problem_escalates_to_higher_precision():
    X, y = np.linspace(0, 1, 12)[:, None], np.arange(12) % 2
    problem = Problem(X, y, math.inf, Kernel("rbf", gamma=0.5))
    best = solve(problem)
    assert (best.method, best.objective > 1e20) == ("refined", True)
    assert best.decision_function(X) == pytest.approx(problem.y)
    assert check(problem, best).verdict == "pass"


def test_precomputed_and_callable_kernels_give_the_linear_answer():
    X, y = blobs()
    X, new = np.round(X * 8), blobs(seed=1)[0]
    expected = solve(Problem(X, y)).decision_function(new)
    for method in ("auto", "exact"):
        stored = solve(Problem(X @ X.T, y, kernel="precomputed"), method)
        called = solve(Problem(X, y, kernel=lambda A, B: A @ B.T), method)
        assert stored.decision_function(new @ X.T) == pytest.approx(expected)
        assert called.decision_function(new) == pytest.approx(expected)


@pytest.mark.slow
def test_where_certifying_fails_the_error_says_what_was_certified():
    problem = Problem(*blobs(n=300, d=1), math.inf, Kernel("rbf"))
    with pytest.raises(
        SolverError, match="proved only that the optimal objective lies in"
    ) as caught:
        solve(problem)
    assert caught.value.objective_bounds[0] > 1e6


@pytest.mark.parametrize(("x", "C"), [(1e-200, math.inf), (1e200, 1)])
@pytest.mark.parametrize("method", ["auto", "exact", "primal", "dual"])
def test_an_optimum_outside_float64_is_an_error(method, x, C):
    with pytest.raises(SolverError):
        solve(Problem([[0], [x]], [0, 1], C), method)


@pytest.mark.parametrize(("nu", "remedy"), [(None, "or lower C"), (0.5, "or raise nu")])
def test_the_remedy_names_a_setting_that_the_problem_uses(nu, remedy):
    with pytest.raises(SolverError, match=remedy):
        solve(Problem([[1e200], [-2e200], [3e200], [1e199]], [1, -1, 1, -1], nu=nu))


@pytest.mark.parametrize(
    ("problem", "method", "message"),
    [
        (Problem(*blobs(n=201)), "exact", "up to 200 rows"),
        (overlapping(kernel=Kernel("rbf")), "exact", "are not rational"),
        (Problem(*blobs(n=5001), kernel=Kernel("rbf")), "dual", "5,000 rows"),
        (overlapping(kernel=Kernel("sigmoid")), "dual", "not convex"),
        (overlapping(), "smo", "method must be one of"),
        ("problem", "auto", "must be a svmcheck.Problem"),
        (MulticlassProblem([[0], [1], [2]], [0, 1, 2]), "auto", "each part in problem.parts"),
    ],
)
def test_refusals(problem, method, message):
    with pytest.raises(InputError, match=message):
        solve(problem, method)
