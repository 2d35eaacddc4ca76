"""What the bounds do differently on long vectors and large tables gives the same answers."""

import math

import numpy as np
import pytest

import svmcheck
from svmcheck.arithmetic.form import Form
from svmcheck.arithmetic.kernel_space import float_space
from svmcheck.arithmetic.linear import InPlaceSpace, LinearSpace
from svmcheck.arithmetic.space import Function
from svmcheck.bounds import objective
from svmcheck.bounds.candidate import candidate_of
from svmcheck.limits import IN_PLACE_ENTRIES, LONG_VECTOR

N = 6 * LONG_VECTOR
FORMS = [(loss, b) for loss in ("hinge", "squared_hinge") for b in ("free", "none", "penalized")]


@pytest.mark.parametrize(("loss", "b"), FORMS)
def test_merging_far_rows_changes_neither_b_nor_the_objective(monkeypatch, loss, b):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(N, 2))
    weights = rng.integers(0, 4, N)
    y = X[:, 0] > rng.normal(size=N)
    problem = svmcheck.Problem(X, y, 1, loss=loss, intercept=b, sample_weight=weights)
    best = svmcheck.solve(problem)
    space = float_space(Form(problem))
    for offset in (0.0, 0.004, 0.2, 5.0):
        P = candidate_of(space, svmcheck.Solution(w=0.996 * best.w, b=best.b + offset)).objective
        quick = P.best_shifts(), P.adjusted(0.01, 24).value
        with monkeypatch.context() as patch:
            patch.setattr(objective, "LONG_VECTOR", math.inf)
            assert quick[0] == pytest.approx(P.best_shifts(), abs=1e-12)
            assert quick[1] == pytest.approx(P.adjusted(0.01, 24).value, rel=1e-12)


@pytest.mark.parametrize("offset", [0.0, 1e6])
def test_bulk_scores_hold_the_true_ones_on_any_data(offset):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(70_000, 3)) * [1, 1e-4, 1e3] + offset
    c = rng.normal(size=len(X))
    scores = InPlaceSpace(Form(svmcheck.Problem(X, c > 0))).scores(Function(c, b=0.5))
    w = c.astype(np.longdouble) @ X.astype(np.longdouble)
    assert 0 < np.linalg.norm(scores.w - w) <= scores.w_error
    assert (np.abs(scores.values - (X @ w + 0.5)) <= scores.error).all()
    assert scores.norm2.low <= w @ w <= scores.norm2.high


def test_only_even_columns_are_read_in_bulk_and_doubt_goes_back_to_centring():
    X = np.random.default_rng(0).normal(size=(IN_PLACE_ENTRIES // 32, 32))
    y = X[:, 0] > 0
    assert type(float_space(Form(svmcheck.Problem(X + 1e6, y)))) is LinearSpace
    candidate = candidate_of(float_space(Form(svmcheck.Problem(X, y))), svmcheck.Solution(w=X[0]))
    assert type(candidate.space) is InPlaceSpace
    assert type(candidate.precisely().space) is LinearSpace
