"""Linear problems with unscaled, outsized or empty columns, and those that sweeps take."""

import math

import numpy as np
import pytest
from scipy import sparse

from svmcheck import Kernel, NotSeparableError, Problem, Solution, check, limits, solve
from svmcheck.arithmetic.form import Form
from svmcheck.arithmetic.kernel_space import float_space
from svmcheck.bounds.candidate import candidate_of
from svmcheck.bounds.proposal import certificate_of
from svmcheck.solvers import certified, coordinates, newton
from svmcheck.solvers.active_set import ActiveSet
from svmcheck.solvers.solve import solve_from
from svmcheck.tolerances import CERTIFIED_GAP
from tests.solvers.test_large import FORMS

UNSCALED_FORMS = ["hinge", "no intercept", "squared", "squared, penalized", "regression"]


def table(rows, form, C=1.0):
    """An ID, two timestamps, a constant, a rare large amount, a dummy with its twin, and a rate."""
    rng = np.random.default_rng(rows)
    Z = rng.normal(size=(rows, 5))
    start, amount = np.round(1.7e9 + 3e7 * Z[:, 0]), np.round(np.exp(11 + Z[:, 2])) * (Z[:, 2] > 1)
    times = start, start + np.round(100 * np.exp(Z[:, 1]))
    rest = np.full(rows, 2024), amount, Z[:, 3] > 0, Z[:, 3] <= 0, 1e-3 * Z[:, 4]
    X = np.column_stack([1e7 + np.arange(rows), *times, *rest])
    return labelled(X, Z.sum(axis=1) + rng.normal(size=rows), form, C)


def labelled(X, t, form, C=1.0):
    is_regression = FORMS[form].get("kind") == "regression"
    return Problem(X, t if is_regression else t > np.median(t), C, **FORMS[form])


def one_hot(rows, columns, outsized=False):
    """Eight categories a row, and perhaps an age, a year and a timestamp."""
    rng = np.random.default_rng(0)
    used = np.repeat(np.arange(rows), 8), rng.integers(columns, size=8 * rows)
    X, Z = sparse.csr_array((np.ones(8 * rows), used), (rows, columns)), rng.normal(size=(rows, 3))
    t = X @ rng.normal(size=columns) + Z.sum(axis=1) + rng.normal(size=rows)
    numbers = np.round([40, 2010, 1.7e9] + [12, 5, 3e7] * Z)
    return sparse.hstack([X, numbers], format="csr") if outsized else X, t


@pytest.fixture
def without_rationals(monkeypatch):
    """As on data of any size."""
    monkeypatch.setattr(limits, "RATIONAL_ENTRIES", 0)


def calls(monkeypatch, owner, name):
    seen, method = [], getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *given: seen.append(given) or method(*given))
    return seen


def assert_solved(problem, best):
    """The gap is taken again by the textbook's formulas, from the numbers alone."""
    low, high = best.objective_bounds
    assert best.method == "float64"
    assert high - low <= CERTIFIED_GAP * abs(best.objective)
    if problem.nu is None:
        f = problem.X @ best.w + best.b
        misses = abs(problem.y - f) - 0.2 if problem.kind == "regression" else 1 - problem.y * f
        loss = np.maximum(misses, 0) ** (2 if problem.loss == "squared_hinge" else 1)
        penalty = (best.b / problem.intercept_scaling) ** 2 * (problem.intercept == "penalized")
        primal = (best.w @ best.w + penalty) / 2 + problem.C * loss.sum()
        assert primal == pytest.approx(best.objective, rel=1e-7)


@pytest.mark.parametrize("form", UNSCALED_FORMS)
def test_float64_finds_the_exact_optimum_of_an_unscaled_table(monkeypatch, form):
    problem = table(70, form)
    exact = solve(problem, "exact")
    monkeypatch.setattr(limits, "RATIONAL_ENTRIES", 0)
    best = solve(problem)
    assert_solved(problem, best)
    assert best.objective_bounds.low <= exact.objective <= best.objective_bounds.high
    assert np.linalg.norm(best.w - exact.w) <= best.w_error_bound


@pytest.mark.usefixtures("without_rationals")
@pytest.mark.parametrize("C", [1e-3, 100])
@pytest.mark.parametrize("form", UNSCALED_FORMS)
def test_a_tall_unscaled_table_takes_few_steps(monkeypatch, form, C):
    steps, problem = calls(monkeypatch, ActiveSet, "_step"), table(1500, form, C)
    assert_solved(problem, solve(problem))
    assert len(steps) < 20


@pytest.mark.usefixtures("without_rationals")
@pytest.mark.parametrize("rows", [100, 1100], ids=["rotated", "swept"])
@pytest.mark.parametrize("form", ["hinge", "squared, penalized"])
def test_a_few_outsized_columns_do_not_defeat_a_wide_problem(monkeypatch, rows, form):
    monkeypatch.setattr(limits, "FEATURE_COLUMNS", 1000)
    problem = labelled(*one_hot(rows, 3 * rows, outsized=True), form, C=0.1)
    assert_solved(problem, solve(problem))


@pytest.mark.parametrize("form", FORMS)
def test_sweeps_alone_solve_sparse_rows(monkeypatch, form):
    monkeypatch.setattr("svmcheck.solvers.router.float_hessian", None)
    problem = labelled(*one_hot(1100, 5000), form, C=0.1)
    assert_solved(problem, solve(problem))


@pytest.mark.parametrize("form", ["hinge", "no intercept", "penalized"])
def test_after_sweeps_only_the_doubtful_rows_are_factored(monkeypatch, form):
    monkeypatch.setattr(coordinates, "_LEAST_FLOPS", 0)
    newton_steps = calls(monkeypatch, newton._Smoothed, "_step")
    factored = calls(monkeypatch, newton, "interior_point")
    rng = np.random.default_rng(0)
    X = rng.normal(size=(4000, 200))
    problem = labelled(X, X[:, 0] + rng.normal(size=4000), form, C=0.01)
    assert_solved(problem, solve(problem))
    assert not newton_steps
    assert all(len(rows) < 600 for _, rows, *_ in factored)


@pytest.mark.parametrize("outsized", [False, True])
@pytest.mark.parametrize("form", ["hinge", "penalized"])
def test_a_start_at_the_optimum_takes_no_sweep(monkeypatch, form, outsized):
    problem = labelled(*one_hot(100, 3000, outsized), form, C=0.1)
    best, space = solve(problem), float_space(Form(problem))
    sweeps = calls(monkeypatch, coordinates.Descent, "_sweep")
    start = candidate_of(space, Solution(best.alpha, best.w, best.b))
    descent = coordinates.Descent(space.form, start)
    descent.run(1e-6)
    found = descent.proposal
    assert not sweeps
    assert certificate_of(space, found).relative_gap < 1e-6


def test_an_optimum_is_certified_and_not_solved_again(monkeypatch):
    problem = labelled(*one_hot(100, 30), "hinge")
    best, solves = solve(problem), calls(monkeypatch, certified, "answers")
    for stretch, count in (1, 0), (0.9, 1):
        model = Solution(stretch * best.alpha, stretch * best.w, best.b)
        again, _ = solve_from(problem, candidate_of(float_space(Form(problem)), model))
        assert again.objective == pytest.approx(best.objective, rel=2 * CERTIFIED_GAP)
        assert len(solves) == count


def spread_out(X, width=10**6):
    X = sparse.csr_array(X)
    columns = X.indices * (width // X.shape[1])
    return sparse.csr_array((X.data, columns, X.indptr), (X.shape[0], width))


@pytest.mark.parametrize("kernel", ["linear", "rbf", "poly", "conjunctions"])
@pytest.mark.parametrize("rows", [6, 100])
def test_empty_columns_change_neither_the_optimum_nor_its_bounds(kernel, rows):
    X, y = np.random.default_rng(0).normal(size=(rows, 4)), np.arange(rows) % 2
    narrow, wide = (Problem(A, y, kernel=Kernel(kernel)) for A in (X, spread_out(X)))
    best, expected = solve(wide), solve(narrow)
    assert best.objective == pytest.approx(expected.objective, rel=2 * CERTIFIED_GAP)
    assert np.ptp(best.objective_bounds) <= 1e-13 + 100 * np.ptp(expected.objective_bounds)
    assert best.decision_function(wide.X) == pytest.approx(expected.decision_function(X), abs=1e-8)
    assert check(wide, best, tol=1e-6).verdict == "pass"


def test_rationals_skip_empty_columns_but_not_a_weight_on_one():
    problem = Problem(spread_out([[1.0, 0], [-1, 0], [0, 3]]), [1, -1, 1], C=10)
    best = solve(problem, "exact")
    assert dict(zip(np.flatnonzero(best.w), best.w[best.w != 0], strict=True)) == pytest.approx(
        {0: 1, 500_000: 1 / 3}
    )
    stray = best.w + 2 * (np.arange(10**6) == 7)
    rough = candidate_of(float_space(Form(problem)), Solution(w=stray, b=best.b))
    for candidate in rough.refinements():
        assert tuple(candidate.scores.norm2) == pytest.approx((46 / 9,) * 2)
    assert check(problem, Solution(w=stray, b=best.b)).verdict == "fail"


def test_the_point_where_hulls_meet_has_every_column():
    with pytest.raises(NotSeparableError) as raised:
        solve(Problem(spread_out([[0, 1.0], [0, 2], [0, 3]]), [1, -1, 1], math.inf))
    assert np.flatnonzero(raised.value.point).tolist() == [500_000]
