"""Conjugate gradients on the face, and the search in float32."""

import math
from collections import Counter

import numpy as np
import pytest

import svmcheck
from svmcheck import Kernel, Problem
from svmcheck.arithmetic.form import Form
from svmcheck.solvers import matrices, symmetric
from svmcheck.solvers.breakpoints import Breakpoints
from svmcheck.solvers.conjugate import conjugate_gradients
from svmcheck.solvers.equalities import Equalities
from svmcheck.solvers.floats import first_coefficients, signed_box
from svmcheck.solvers.matrices import KernelBlocks
from svmcheck.solvers.partial_cholesky import PartialCholesky
from svmcheck.solvers.point import Point
from svmcheck.solvers.smo import sweeps
from svmcheck.solvers.symmetric import Tiled, Whole
from tests.solvers.routes import route_taken
from tests.solvers.test_large import FORMS, RBF, assert_certified, noisy


def hessian_of(form):
    return form.kernel(form.X, form.X) + form.bias + np.diag(form.ridge)


def start_of(problem):
    """The Hessian, and the point after at most one sweep of SMO."""
    form = Form(problem)
    H, c = hessian_of(form), first_coefficients(form, None)
    point = Point(c, form.y * form.fixed_target - H @ c, *signed_box(form), Equalities(form))
    sweeps(H, point, 0.01, 1)
    return form, H, point


def dual(form, H, c):
    return form.y * form.fixed_target @ c - c @ H @ c / 2


@pytest.fixture
def calls(monkeypatch):
    """Counts the calls of the methods that it is given."""
    counts = Counter()

    def count(owner, name):
        method = getattr(owner, name)

        def counted(*arguments, **keywords):
            counts[name] += 1
            return method(*arguments, **keywords)

        monkeypatch.setattr(owner, name, counted)
        return counts

    return count


@pytest.mark.parametrize("options", FORMS)
def test_conjugate_gradients_finish_what_smo_began(options):
    problem = noisy(150, 8, RBF, **FORMS[options])
    form, H, point = start_of(problem)
    assert point.violation() > 1e-9
    assert conjugate_gradients(Whole(H), point, 1e-11)
    assert dual(form, H, point.c) == pytest.approx(svmcheck.solve(problem).objective, rel=1e-9)
    assert point.breakpoints == pytest.approx(form.y * form.fixed_target - H @ point.c, abs=1e-11)
    assert ((point.low <= point.c) & (point.c <= point.high)).all()
    assert form.imbalances(point.c) == pytest.approx([0] * len(form.equalities), abs=1e-11)


def test_equal_rows_make_the_face_singular_and_do_not_stop_them():
    X = np.tile(np.random.default_rng(0).normal(size=(60, 8)), (2, 1))
    problem = Problem(X, X[:, 0] * X[:, 1] > 0, 10, RBF)
    form, H, point = start_of(problem)
    point.c[:] = np.tile(point.c[:60] + point.c[60:], 2) / 2
    assert conjugate_gradients(Whole(H), point, 1e-11)
    assert dual(form, H, point.c) == pytest.approx(svmcheck.solve(problem).objective, rel=1e-9)


@pytest.mark.parametrize("kernel", ["linear", Kernel("rbf", gamma=0.01), Kernel("poly", gamma=0)])
@pytest.mark.parametrize("flops", [1, math.inf])
def test_far_from_the_optimum_they_lose_nothing(kernel, flops):
    form, H, point = start_of(noisy(150, 2, kernel, C=1e4))
    before = dual(form, H, point.c)
    conjugate_gradients(Whole(H), point, 1e-11, flops)
    assert dual(form, H, point.c) >= before
    assert ((point.low <= point.c) & (point.c <= point.high)).all()
    assert point.c.sum() == pytest.approx(0, abs=1e-7)


@pytest.mark.parametrize("rank", [10, 40])
def test_the_preconditioner_is_nystrom_with_the_right_diagonal(rank):
    H = hessian_of(Form(noisy(40, 8, RBF)))
    first, face, v = np.arange(rank), np.arange(max(rank, 35)), np.sin(np.arange(max(rank, 35)))
    M = H[:, first] @ np.linalg.solve(H[:rank, :rank], H[first])
    np.fill_diagonal(M, H.diagonal())
    found = PartialCholesky(Whole(H), first, 0.0).solve(face, 0.0, v)
    assert M[np.ix_(face, face)] @ found == pytest.approx(v)


@pytest.mark.parametrize("room", [0, 30_000, 2**20])
@pytest.mark.parametrize("rough", [False, True])
@pytest.mark.parametrize("options", ["squared, penalized", "regression"])
def test_tiles_multiply_as_the_matrix_does_within_their_room(monkeypatch, room, rough, options):
    monkeypatch.setattr("svmcheck.limits.FACE_BYTES", room)
    monkeypatch.setattr(matrices, "COMPILED_ROWS", 0)
    monkeypatch.setattr(symmetric, "_SIDE", 16)
    monkeypatch.setattr(symmetric, "_STRIPS", 3)
    form = Form(noisy(150, 4, RBF, **FORMS[options]))
    rows = np.flatnonzero(form.active)
    H, tiled = hessian_of(form)[np.ix_(rows, rows)], Tiled(KernelBlocks(form), rows, rough=rough)
    v, error = 1e-60 * np.sin(rows), 1e-4 if rough else 1e-12
    assert tiled.times(v) == pytest.approx(H @ v, abs=1e-60 * error)
    assert tiled.diagonal == pytest.approx(H.diagonal(), abs=error)
    assert tiled.block(np.arange(9), np.arange(5, 20)) == pytest.approx(H[:9, 5:20])
    kept = sum(tile.nbytes for strip in tiled._kept for tile in strip)
    assert kept <= room
    assert bool(kept) == bool(room)


@pytest.mark.parametrize("scale", [0.1, 1, 8])
def test_rough_values_err_about_as_stated(scale):
    X = np.random.default_rng(0).normal(size=(1100, 3)) * scale + 1e3
    blocks, rows = KernelBlocks(Form(Problem(X, X[:, 0] > 1e3, kernel=RBF))), np.arange(300)
    error = np.abs(blocks.hessian(rows, rough=True) - RBF(X[rows], X[rows]))
    assert 0 < error.max() <= 8 * blocks.rough_error < 1e-3


def test_a_tight_goal_makes_good_what_rough_updates_have_blurred():
    form = Form(noisy(1100, 4, RBF, **FORMS["squared, penalized"]))
    state, rows = Breakpoints(form, KernelBlocks(form)), np.flatnonzero(form.active)
    c = form.y * form.active
    expected = (form.y - hessian_of(form) @ c)[rows]
    state.move(c / 2, 0.1)
    state.move(c, 0.1)
    assert 1e-9 < np.abs(state.point.breakpoints[rows] - expected).max() < 0.1
    assert state.among(rows, 1e-9).breakpoints == pytest.approx(expected, abs=1e-11)


def test_a_regression_computes_each_kernel_value_once(monkeypatch):
    sizes, method = [], matrices.kernel_matrix

    def counted(kernel, A, B):
        sizes.append(len(A) * len(B))
        return method(kernel, A, B)

    monkeypatch.setattr(matrices, "kernel_matrix", counted)
    form = Form(noisy(50, 4, RBF, **FORMS["regression"]))
    blocks, rows, H = KernelBlocks(form), np.arange(100), hessian_of(form)
    assert blocks.times(rows, np.sin(rows)) == pytest.approx(H @ np.sin(rows))
    assert blocks.hessian(rows) == pytest.approx(H)
    assert sizes == [50 * 50] * 2


@pytest.mark.parametrize("options", ["hinge", "no intercept", "squared", "regression"])
def test_more_free_rows_than_a_working_set_holds_take_few_rounds(monkeypatch, calls, options):
    """Rounds on a working set alone would take hundreds."""
    problem = noisy(600, 12, Kernel("rbf", gamma=0.1), C=100, **FORMS[options])
    calls(KernelBlocks, "hessian")
    counts = calls(Tiled, "times")
    with route_taken("decomposed"), monkeypatch.context() as patch:
        patch.setattr("svmcheck.solvers.decomposition.GRAM_ROWS", 100)
        best = svmcheck.solve(problem)
    assert_certified(problem, best)
    assert counts["hessian"] < 40
    assert 0 < counts["times"] < 300
