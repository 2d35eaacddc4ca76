"""Which space serves a problem, and that none depends on the shape of the data or on its cache."""

import numpy as np
import pytest
from scipy import sparse

from svmcheck import Problem, Solution, limits
from svmcheck.arithmetic import kernel_space, linear
from svmcheck.arithmetic.form import Form
from svmcheck.arithmetic.kernel_space import ExtendedSpace, SplitSpace, float_space
from svmcheck.arithmetic.linear import CompensatedSpace, InPlaceSpace, LinearSpace
from svmcheck.arithmetic.precise import PreciseSpace, in_higher_precision
from svmcheck.arithmetic.space import Function
from svmcheck.arithmetic.tiles import TILE
from svmcheck.bounds.candidate import candidate_of
from tests.arithmetic.tables import POLY, RBF, waves

X = waves(40, 3)


def form(kernel="linear", X=X):
    X = X @ X.T if kernel == "precomputed" else X
    return Form(Problem(X, np.arange(X.shape[0]) % 2, kernel=kernel))


def ladder(form):
    """Each higher precision in turn, with 10 support vectors."""
    space, alpha = float_space(form), 1.0 * (np.arange(len(form.y)) < 10)
    while space := in_higher_precision(space, alpha):
        yield type(space)


@pytest.mark.skipif(np.finfo(np.longdouble).eps > 2.0**-63, reason="long double is not wider")
@pytest.mark.parametrize(
    ("problem", "spaces"),
    [
        (form(), [CompensatedSpace]),
        (form(RBF), [SplitSpace, ExtendedSpace]),
        (form(RBF, sparse.csr_array(X)), [ExtendedSpace]),
        (form(POLY), [ExtendedSpace]),
        (form("precomputed"), [ExtendedSpace]),
    ],
)
def test_rationals_come_first_and_the_rest_where_they_cost_too_much(monkeypatch, problem, spaces):
    assert list(ladder(problem)) == [PreciseSpace]
    monkeypatch.setattr(limits, "RATIONAL_ENTRIES", 0)
    assert list(ladder(problem)) == spaces
    monkeypatch.setattr(kernel_space, "EXTENDED_WORK", 0)
    assert ExtendedSpace not in ladder(problem)


@pytest.mark.parametrize("limit", ["RATIONAL_WORK", "RATIONAL_FACTORS"])
@pytest.mark.parametrize("kernel", [POLY, "conjunctions"])
def test_long_products_are_kept_out_of_rationals(monkeypatch, kernel, limit):
    monkeypatch.setattr(limits, limit, 2)
    assert PreciseSpace not in ladder(form(kernel))


def test_each_refinement_of_a_candidate_has_a_smaller_error():
    first = candidate_of(
        InPlaceSpace(form(X=X + 1e6)), Solution(w=waves(3), b=-1e6 * waves(3).sum())
    )
    bulk, centred, rational = first.refinements()
    assert bulk is first
    assert bulk.scores.error.max() > centred.scores.error.max() > rational.scores.error.max()


def test_long_double_is_used_only_if_it_gains_what_the_bounds_assume(monkeypatch):
    monkeypatch.setattr(kernel_space, "EXTENDED_GAIN", 2.0**-99)
    assert not ExtendedSpace.suits(form(RBF), 1)


def test_the_drift_of_a_centre_does_not_depend_on_its_sign():
    left, right = (LinearSpace(form(X=X + side)).scores(Function(w=np.ones(3))) for side in (-9, 9))
    assert left.drift == pytest.approx(right.drift, rel=0.1, abs=0)


@pytest.mark.parametrize(("space_of", "kernel"), [(InPlaceSpace, "linear"), (float_space, RBF)])
def test_a_remembered_pass_serves_only_the_same_coefficients(space_of, kernel):
    space, c = space_of(form(kernel)), 1e-30 * waves(40)
    once, twice = (space.scores(Function(k * c)).values for k in (1, 2))
    assert twice.tolist() == (2 * once).tolist()
    assert once.any()


def test_a_table_may_be_much_wider_than_it_is_long(monkeypatch):
    wide = form(X=waves(2, 40_000))
    assert LinearSpace(wide).lengths == pytest.approx(np.linalg.norm(np.diff(wide.X, axis=0)) / 2)
    monkeypatch.setattr(linear, "IN_PLACE_ENTRIES", 0)
    assert linear.suits_in_place(wide)


def test_a_stored_kernel_gives_the_lengths_and_any_number_of_new_rows():
    space, new, c = float_space(form("precomputed")), waves(TILE + 9, 3), waves(40)
    assert space.lengths == pytest.approx(np.linalg.norm(X, axis=1))
    assert space.scores_at(Function(c), new @ X.T)[0] == pytest.approx(new @ (c @ X))


def test_a_kernel_function_is_not_called_again_on_the_training_rows():
    calls = []
    space = float_space(form(lambda A, B: calls.append(len(A)) or -A @ B.T))
    assert space.lengths == pytest.approx(np.linalg.norm(X, axis=1))
    before = len(calls)
    assert space.scores(Function(waves(40))).values == pytest.approx(-X @ (waves(40) @ X))
    assert len(calls) == before


def test_a_regression_scores_its_own_rows_as_it_would_new_ones():
    space = float_space(Form(Problem(X, waves(40), kernel=RBF, kind="regression", epsilon=0)))
    f = Function(waves(80), b=1.0)
    scores, (values, error) = space.scores(f), space.scores_at(f, X[:5])
    assert scores.values[40:45] == pytest.approx(values)
    assert scores.error[40:45] == pytest.approx(error, rel=1e-6, abs=0)
