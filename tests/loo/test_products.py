"""The error bounds of batched scores, against rationals."""

import numpy as np
import pytest
from scipy import sparse

from svmcheck import Kernel, Problem
from svmcheck.arithmetic.form import Form
from svmcheck.arithmetic.kernel_space import float_space
from svmcheck.arithmetic.rational import RationalForm, nearest_floats, rationals
from svmcheck.loo.products import Anchor, Factored, Stored
from svmcheck.loo.tuning import SPLIT_ROWS
from tests.loo.test_count import RBF, blobs

X, Y = blobs(12)
FAR_APART = X + 1e6 * Y[:, None]  # too far from their mean for an exponent by BLAS
WIDE = sparse.hstack([sparse.csr_array(X), sparse.csr_array((12, 2**21))], format="csr")


def coefficients():
    """Whole multiples of 2⁻²⁰ that sum to exactly 0, so that no centre matters to ‖w‖."""
    c = np.round(np.random.default_rng(1).normal(size=(3, 12)) * 2**30) / 2**20
    c[:, 0] -= c.sum(axis=1)
    return c


def exact_scores(problem, c):
    exact = RationalForm(Form(problem))
    return np.array([exact.times(line) + exact.bias * line.sum() for line in rationals(c)])


@pytest.mark.parametrize(
    "options",
    [{"intercept": "none"}, {"intercept": "penalized", "loss": "squared_hinge", "C": 1e-7}],
    ids=["plain", "bias and ridge"],
)
@pytest.mark.parametrize(
    ("kind", "rows", "kernel"),
    [
        (Factored, X + 100, Kernel("linear")),
        (Stored, sparse.csr_array(X), Kernel("linear")),
        (Stored, X, RBF),
        (Stored, X + 1e6, RBF),
        (Stored, FAR_APART, RBF),
        (Stored, X, Kernel("poly", gamma=0.3, degree=7, coef0=1)),
        (Stored, X, Kernel("conjunctions")),
        (Stored, X, Kernel("sigmoid", gamma=0.1)),
        (Stored, RBF(X, X), "precomputed"),
    ],
)
def test_scores_lie_within_their_error(kind, rows, kernel, options):
    problem, c = Problem(rows, Y, kernel=kernel, **options), coefficients()
    c[0] = np.abs(c[0])  # only a sum that is not 0 shows the bias
    g, error = kind(float_space(Form(problem))).scores(c)
    assert (np.abs(exact_scores(problem, c) - rationals(g)) <= rationals(error)).all()
    assert error.max() < 1e-6 * np.abs(g).max()


def test_sparse_rows_too_wide_to_be_made_dense():
    c = coefficients()
    g, error = Stored(float_space(Form(Problem(WIDE, Y, kernel=RBF)))).scores(c)
    miss = exact_scores(Problem(X, Y, kernel=RBF), c) - rationals(g)
    assert (np.abs(miss) <= rationals(error)).all()


@pytest.mark.parametrize("kind", [Stored, Factored])
def test_norms_are_upper_bounds_that_an_offset_does_not_spoil(kind):
    problem, c = Problem(X + 1e8, Y), coefficients()
    squares = (exact_scores(problem, c) * rationals(c)).sum(axis=1)
    order = np.arange(12)[::-1]
    norms = kind(float_space(Form(problem))).norms(c[:, order], order)
    assert (rationals(norms) ** 2 >= squares).all()
    assert norms**2 == pytest.approx(nearest_floats(squares), rel=1e-10)


@pytest.mark.parametrize("n", [12, SPLIT_ROWS + 1])
def test_scores_measured_from_an_anchor_lie_within_their_error(n):
    rows, y = blobs(n)
    options = {"kernel": RBF, "intercept": "penalized", "intercept_scaling": 3}
    c = np.zeros((2, n))
    c[:, :6] = coefficients()[0, :6] * [[1], [1 + 1e-9]]
    anchor = Anchor(Stored(float_space(Form(Problem(rows, y, **options)))), c[0])
    g, error = anchor.scores(c)
    exact = exact_scores(Problem(rows[:12], Y, **options), c[:, :12])
    assert (np.abs(exact - rationals(g[:, :12])) <= rationals(error[:, :12])).all()
    assert (rationals(anchor.imbalances(c)) >= np.abs(rationals(c).sum(axis=1))).all()


@pytest.mark.parametrize("storage", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("intercept", ["free", "penalized"])
def test_the_full_fits_scores_lose_nothing_to_the_terms_of_w(storage, intercept):
    rows, c = np.vstack([X, X + 1e-9]) * 1e4, np.append(coefficients()[0], -coefficients()[0])
    c[0] += 1e-6
    space = float_space(
        Form(Problem(storage(rows), [*Y, *Y], intercept=intercept, intercept_scaling=3))
    )
    Z, weights = rationals(rows) - rationals(space.centre), rationals(c)
    exact = Z @ (weights @ Z) + 9 * weights.sum() * (intercept == "penalized")
    g, error = Factored(space).sharp_scores(c)
    assert (np.abs(exact - rationals(g)) <= rationals(error)).all()
    assert error.max() < 1e-6 * Factored(space).scores(c[None])[1].max()
