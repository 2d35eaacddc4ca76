"""The passes keep their digits where the data would let a plain formula lose them."""

import itertools

import numpy as np
import pytest
from scipy import sparse

from svmcheck import Kernel, Problem
from svmcheck.arithmetic import rbf, tiles
from svmcheck.arithmetic.form import Form
from svmcheck.arithmetic.kernel_space import ExtendedSpace, SplitSpace, float_space
from svmcheck.arithmetic.precise import PreciseSpace
from svmcheck.arithmetic.rational import nearest_floats, rationals
from svmcheck.arithmetic.rbf import LEAST_VALUE, Grid, expand_split, exponentials
from svmcheck.arithmetic.rounding import roundoff
from svmcheck.arithmetic.space import Function
from svmcheck.tolerances import LIBM_ROUNDINGS
from tests.examples import RATIONAL_KERNELS, blobs

KERNELS = [
    *RATIONAL_KERNELS,
    Kernel("rbf", gamma=0.3),
    Kernel("sigmoid", gamma=0.1, coef0=-0.5),
    Kernel("poly", gamma=0.01, degree=2.5, coef0=9),
]


@pytest.fixture(params=["default", "blas", "compiled"])
def route(request, monkeypatch):
    """Small inputs would otherwise never reach the code that large ones use."""
    if request.param == "compiled":
        monkeypatch.setattr(rbf, "_LARGE_PASS", 0)
    if request.param != "default":
        monkeypatch.setattr(rbf, "_TINY_PASS", 0)
        monkeypatch.setattr(rbf, "_SMALL_PASS", 0)
        monkeypatch.setattr(tiles, "_THREADED_ENTRIES", 0)


def coefficients(n, support=25):
    rng = np.random.default_rng(1)
    c = np.zeros(n)
    c[rng.choice(n, support, replace=False)] = rng.normal(size=support)
    return c


def assert_enclosed(space, f):
    """Returns the largest error bound, having compared it with the true error in rationals."""
    scores, exact = space.scores(f), PreciseSpace(space).exact
    g = exact.times(rationals(f.coef))
    miss = nearest_floats(g + rationals(np.array([f.b])) - rationals(scores.values))
    error = scores.error + float(exact.kernel_error) * np.abs(f.coef).sum()  # of the reference
    assert (np.abs(miss) <= error + scores.drift).all()
    assert np.max(miss - error) <= np.min(miss + error)  # the drift is one shift
    low, high = rationals(np.array(scores.norm2))
    assert low <= rationals(f.coef) @ g <= high
    return scores.error.max()


@pytest.mark.parametrize("kernel", KERNELS, ids=repr)
@pytest.mark.parametrize("storage", [np.asarray, sparse.csr_array])
def test_the_error_is_small_on_ordinary_data(kernel, storage, route):
    X, y = blobs(n=40, d=3)
    space = float_space(Form(Problem(storage(X), y, kernel=kernel)))
    f = Function(coefficients(40), b=0.3)
    assert assert_enclosed(space, f) < 1e-11 * np.abs(space.scores(f).values).max()


@pytest.mark.parametrize("kernel", [Kernel("linear"), Kernel("rbf", gamma=0.3)], ids=repr)
def test_an_offset_costs_no_digits(kernel, route):
    X, y = blobs(n=60)
    c = np.round(coefficients(60) * 2**20) / 2**20
    c[0] -= c.sum()
    space = float_space(Form(Problem(X + 1e9, y, kernel=kernel)))
    b = -float(c @ (X + 1e9) @ (X + 1e9).mean(axis=0)) if kernel.name == "linear" else 0.0
    assert assert_enclosed(space, Function(c, b=b)) < 1e-11


def test_rbf_keeps_its_digits_on_clusters_far_apart(route):
    X, y = blobs(n=60)
    X[::2] += 1e8
    space = float_space(Form(Problem(X, y, kernel=Kernel("rbf"))))
    assert assert_enclosed(space, Function(coefficients(60))) < 1e-12


@pytest.mark.parametrize("kernel", [k for k in KERNELS if k.name != "conjunctions"], ids=repr)
def test_wide_sparse_rows(kernel):
    X = sparse.random_array((40, 2000), density=0.004, rng=np.random.default_rng(0))
    space = float_space(Form(Problem(X, np.arange(40) % 2, kernel=kernel)))
    f = Function(coefficients(40))
    assert assert_enclosed(space, f) < 1e-11 * np.abs(space.scores(f).values).max()


def test_a_large_full_column_in_sparse_rows_costs_no_digits():
    X = sparse.random_array((40, 2000), density=0.004, rng=np.random.default_rng(0))
    X = sparse.hstack([X, sparse.csr_array(1e7 + np.linspace(0, 1, 40)[:, None])])
    space = float_space(Form(Problem(X, np.arange(40) % 2, kernel=Kernel("rbf", gamma=0.1))))
    assert assert_enclosed(space, Function(coefficients(40))) < 1e-11


def test_many_support_vectors_on_all_cores_match_the_kernel_matrix():
    X, y = blobs(n=2100, d=5)
    kernel, c = Kernel("rbf", gamma=0.2), coefficients(2100, support=2100)
    scores = float_space(Form(Problem(X, y, kernel=kernel))).scores(Function(c))
    np.testing.assert_allclose(scores.values, kernel(X, X) @ c, rtol=0, atol=1e-11)


@pytest.mark.parametrize("kernel", [Kernel("rbf", gamma=0.3), RATIONAL_KERNELS[2]], ids=repr)
def test_long_double_shrinks_the_bound_and_keeps_it_true(kernel):
    form = Form(Problem(*blobs(n=270, d=3), kernel=kernel))
    if not ExtendedSpace.suits(form, 25):
        pytest.skip("long double is no wider than float64 on this platform")
    f = Function(coefficients(270))
    wide, plain = (assert_enclosed(space, f) for space in (ExtendedSpace(form), float_space(form)))
    assert wide < plain / 10


@pytest.mark.parametrize(
    ("scale", "offset", "gamma"),
    [(1, 0, 0.3), (1, 1e9, 0.3), (1, 0, 30), ([1e4, 1, 1e-4], 7, 1e-3), (1e-80, 0, 1e160)],
)
def test_split_rows_keep_the_bound_true(scale, offset, gamma):
    X, y = blobs(n=40, d=3)
    form = Form(Problem(X * scale + offset, y, kernel=Kernel("rbf", gamma=gamma)))
    assert assert_enclosed(SplitSpace(form), Function(coefficients(40))) < 1e-10


@pytest.mark.parametrize("scale", [1e-130, 1e130])
def test_rows_whose_squares_could_leave_float64_get_no_grid(scale):
    X, _ = blobs(n=9, d=2)
    assert Grid.of(X * scale) is None
    assert Grid.of(X * scale**0.5) is not None


@pytest.mark.parametrize("terms", list(itertools.permutations([2.0**60, 3, -(2.0**60)])))
def test_split_sums_keep_what_one_tile_rounds_off_another(terms):
    X, c = np.array([[0.0], [1]]), np.zeros(3 * tiles.TILE)
    c[:: tiles.TILE] = terms
    assert expand_split(1, Grid.of(X), X, np.zeros((len(c), 1)), c)[0][0] == 3


def test_a_split_sum_that_overflows_is_not_a_number():
    X, c = np.array([[0.0], [1]]), np.tile([1e308] + [0] * 7, 2)
    with np.errstate(all="ignore"):
        assert np.isnan(expand_split(1, Grid.of(X), X, np.zeros((16, 1)), c)[0][0])


@pytest.mark.parametrize("step", [-2, 2])
def test_only_a_column_that_is_quite_constant_is_left_out_of_the_product(step, route):
    """The mean of the middle column rounds to its usual value."""
    X = np.column_stack([np.full(8, 3.0), np.full(8, 1e16), np.arange(8.0)])
    X[0, 1] += step
    form = Form(Problem(X, np.arange(8) % 2, kernel=Kernel("rbf", gamma=0.3)))
    assert assert_enclosed(float_space(form), Function(np.arange(1.0, 9))) < 1e-10


def test_split_rows_shrink_the_bound_on_many_support_vectors(monkeypatch):
    monkeypatch.setattr(rbf, "_TINY_PASS", 0)
    monkeypatch.setattr(rbf, "_SMALL_PASS", 0)
    form = Form(Problem(*blobs(n=600, d=30), kernel=Kernel("rbf", gamma=0.02)))
    f = Function(coefficients(600, 590))
    split, plain, wide = (s(form).scores(f) for s in (SplitSpace, float_space, ExtendedSpace))
    assert (split.error < plain.error / 10).all()
    assert (np.abs(split.values - wide.values) <= split.error + wide.error).all()


@pytest.mark.usefixtures("route")
def test_a_column_that_no_support_vector_uses_still_counts_in_the_distance():
    X, y = blobs(n=40, d=3)
    c = coefficients(40)
    X[c != 0, 1] = 0
    form = Form(Problem(X, y, kernel=Kernel("rbf", gamma=0.3)))
    assert assert_enclosed(float_space(form), Function(c)) < 1e-11


def test_the_compiled_exp_is_within_its_bound():
    x = -np.append(np.geomspace(1e-20, 1e9, 20_000), np.log(2) * (np.arange(1100) + 0.5))
    values = exponentials(x[None].copy(), np.zeros(1), np.zeros(len(x)))[0]
    true = np.exp(x.astype(np.longdouble))
    relative = roundoff(LIBM_ROUNDINGS) + roundoff(3) * (1 - x)
    assert (np.abs(values - true) <= relative * true + LEAST_VALUE).all()


def test_the_compiled_exp_takes_off_a_term_for_the_row_and_one_for_the_column():
    found = exponentials(np.zeros((2, 2)), np.array([1.0, 2]), np.array([10.0, 20]))
    assert np.log(found) == pytest.approx(np.array([[-11, -21], [-12, -22]]))
