"""Every bound that a space gives holds against ball arithmetic, and is near a real error."""

import itertools
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pytest
from flint import arb
from hypothesis import given, settings
from hypothesis import strategies as st

from svmcheck import Kernel, Problem, limits
from svmcheck.arithmetic import rbf
from svmcheck.arithmetic.expansion import expand, expand_stored
from svmcheck.arithmetic.form import Form
from svmcheck.arithmetic.kernel_space import ExtendedSpace, SplitSpace, float_space
from svmcheck.arithmetic.linear import CompensatedSpace, InPlaceSpace
from svmcheck.arithmetic.precise import PreciseSpace
from svmcheck.arithmetic.space import Function
from svmcheck.arithmetic.tiles import TILE
from svmcheck.model.formulas import FORMULAS
from tests.arithmetic.balls import balls, gram, many_bits, share_used  # noqa: F401
from tests.arithmetic.hard_cases import COEFFICIENTS, ROWS, case, cases, wide

NON_LINEAR = [name for name in FORMULAS if name != "linear"]
BLAS = ((rbf, "_TINY_PASS", 0), (rbf, "_SMALL_PASS", 0))
COMPILED = (*BLAS, (rbf, "_LARGE_PASS", 0))


def rational(form):
    return PreciseSpace(float_space(form))


def long_double(form):
    if not ExtendedSpace.suits(form, 1):
        pytest.skip("long double is no wider than float64 on this platform")
    return ExtendedSpace(form)


class Pass(NamedTuple):
    """One way of computing scores. Patches send small inputs down the routes of large ones."""

    kernel: str
    space_of: Callable = float_space
    storage: Callable = np.array
    patches: tuple = ()
    intercept: str = "free"
    given: str | None = None
    """Whether the kernel's values come as a "matrix" or from a "function", and so are exact."""


PASSES = {
    **{name: Pass(name) for name in FORMULAS},
    **{f"{name}, sparse": Pass(name, storage=wide) for name in FORMULAS},
    **{f"{name}, rational": Pass(name, rational) for name in FORMULAS},
    **{f"{name}, long double": Pass(name, long_double) for name in NON_LINEAR},
    **{f"{name}, sparse long double": Pass(name, long_double, wide) for name in NON_LINEAR},
    "linear, not centred": Pass("linear", intercept="none"),
    "linear, bulk": Pass("linear", InPlaceSpace),
    "linear, compensated": Pass("linear", CompensatedSpace),
    "linear, sparse compensated": Pass("linear", CompensatedSpace, wide),
    "rbf, dot product": Pass("rbf", patches=BLAS),
    "rbf, compiled exp": Pass("rbf", patches=COMPILED),
    "rbf, split": Pass("rbf", SplitSpace),
    "rbf, split, compiled exp": Pass("rbf", SplitSpace, patches=COMPILED),
    "stored": Pass("linear", given="matrix"),
    "stored, long double": Pass("linear", long_double, given="matrix"),
    "stored, rational": Pass("linear", rational, given="matrix"),
    "function": Pass("linear", given="function"),
    "function, not stored": Pass("linear", patches=((limits, "PROOF_ROWS", 1),), given="function"),
}


def inner_products(A, B):
    """The same value for the same two rows, in whatever tables they come."""
    return sum(np.outer(a, b) for a, b in zip(A.T, B.T, strict=True))


def posed(way, kernel, X, new):
    """The space, the new rows as it takes them, and the true kernel of any rows with X."""
    y = np.arange(len(X)) % 2
    if way.given is None:
        problem = Problem(way.storage(X), y, kernel=kernel, intercept=way.intercept)
        return way.space_of(Form(problem)), way.storage(new), lambda A: gram(kernel, A, X)
    if way.given == "matrix":
        problem, new = (
            Problem(inner_products(X, X), y, kernel="precomputed"),
            inner_products(new, X),
        )
    else:
        problem = Problem(X, y, kernel=inner_products)
    return way.space_of(Form(problem)), new, lambda A: balls(inner_products(A, X))


def share_of_error(true, values, error, drift):
    """Prove that one shift within the drift brings every value within its own error."""
    misses, allowed = true - balls(values), balls(error)
    assert all(low <= high for low in misses - allowed for high in misses + allowed)
    return share_used(true, values, np.nextafter(error + drift, np.inf))


def within(interval, value):
    return interval.low <= value <= interval.high


def check_scores(way, kernel, X, new, c, b):
    """Returns the largest share of a training row's bound that its real error uses."""
    with pytest.MonkeyPatch.context() as patch, np.errstate(all="ignore"):
        for target in way.patches:
            patch.setattr(*target)
        space, rows, true_gram = posed(way, kernel, X, new)
        scores, at_new = space.scores(Function(c, b=b)), space.scores_at(Function(c, b=b), rows)
    if not np.isfinite([*scores.error, *at_new[1]]).all():  # overflow claims nothing
        return 0.0
    g = true_gram(X) @ balls(c)
    assert within(scores.norm2, balls(c) @ g)
    share_of_error(true_gram(new) @ balls(c) + b, *at_new, scores.drift)
    if scores.w is not None:
        miss = balls(c) @ balls(X) - balls(scores.w[: X.shape[1]])
        assert miss @ miss <= arb(scores.w_error) ** 2
    return share_of_error(g + b, scores.values, scores.error, scores.drift)


@pytest.mark.parametrize("name", PASSES)
@settings(max_examples=30)
@given(st.data())
def test_the_scores_and_the_norm_are_within_their_errors(name, data):
    check_scores(PASSES[name], *data.draw(cases(PASSES[name].kernel)))


@pytest.mark.parametrize("name", PASSES)
def test_some_score_uses_a_good_share_of_its_error(name):
    """Without b, whose own rounding would attain any bound."""
    way, kinds = PASSES[name], itertools.product(range(4), COEFFICIENTS, ROWS)
    tried = (case(way.kernel, rows, c, seed, n=2, d=1)._replace(b=0.0) for seed, c, rows in kinds)
    assert any(check_scores(way, *each) > 1 / 25 for each in tried)


@pytest.mark.sweep(one_in=4)
@pytest.mark.parametrize("rows", ["of one sign", "offset"])
@pytest.mark.parametrize("name", [name for name in PASSES if "rational" not in name])
def test_sums_over_several_tiles_are_within_their_errors(name, rows):
    """Three rows are repeated, so that the roundings agree in sign and the truth is cheap."""
    way, n = PASSES[name], TILE + 44
    kernel, X, *_ = case(way.kernel, rows, "plain", seed=1, n=3)
    with pytest.MonkeyPatch.context() as patch:
        for target in way.patches:
            patch.setattr(*target)
        space = posed(way, kernel, np.tile(X, (n // 3, 1)), X)[0]
        scores = space.scores(Function(np.full(n, 0.1)))
        true = posed(way, kernel, X, X)[2](X).sum(axis=1) * 0.1 * (n // 3)
    assert share_of_error(true, scores.values[-3:], scores.error[-3:], scores.drift) > 1e-5


@pytest.mark.parametrize("name", [*NON_LINEAR, "stored"])
def test_a_sum_that_loses_every_tile_but_the_first_is_within_its_error(name):
    """Each later tile adds just under half of the last bit."""
    n, X = 200 * TILE, np.array([[0.7]])
    c = np.append(1, np.full(n - 1, 0.49 * 2.0**-53 / TILE))
    if name == "stored":
        K, found = balls(X), expand_stored(X, np.zeros(n, dtype=int), c)
    else:
        K, found = gram(Kernel(name), X, X), expand(Kernel(name), X, np.tile(X, (n, 1)), c)
    assert share_used(K[0] * (1 + arb(c[1]) * (n - 1)), *found) > 0.05


def test_a_bulk_sum_over_tiles_of_tiles_is_within_its_error():
    """On any one x, the order in which this BLAS adds may happen to round well."""
    n = TILE * TILE + 8

    def share(x):
        space = InPlaceSpace(Form(Problem(np.full((n, 1), x), np.arange(n) % 2)))
        scores = space.scores(Function(np.full(n, 0.1)))
        return share_used(balls([x]) * 0.1 * n, scores.w, scores.w_error)

    assert max(map(share, np.arange(1, 10) / 10)) > 1e-3


LINEAR = [name for name in PASSES if name.startswith("linear")]


@pytest.mark.parametrize("name", LINEAR)
@settings(max_examples=20)
@given(cases("linear"))
def test_the_scores_of_a_given_w_are_within_their_errors(name, drawn):
    """b cancels the first score."""
    space, rows, _ = posed(PASSES[name], *drawn[:3])
    X, new, w = drawn.X, drawn.new, np.resize(drawn.c, drawn.X.shape[1])
    f = Function(w=np.pad(w, (0, rows.shape[1] - len(w))), b=-float(X[0] @ w))
    scores = space.scores(f)
    share_of_error(balls(X) @ balls(w) + f.b, scores.values, scores.error, scores.drift)
    share_of_error(balls(new) @ balls(w) + f.b, *space.scores_at(f, rows), scores.drift)
    assert within(scores.norm2, balls(w) @ balls(w))


@pytest.mark.parametrize("name", LINEAR)
@settings(max_examples=20)
@given(cases("linear"))
def test_lengths_from_the_centre_are_upper_bounds_and_tight(name, drawn):
    space, X, c = posed(PASSES[name], *drawn[:3])[0], balls(drawn.X), balls(drawn.c)
    floats = float_space(space.form) if isinstance(space, PreciseSpace) else space
    centre = balls(floats.centre[: X.shape[1]])
    tight = [(centre, space.centre_length), *zip(X - centre, space.lengths, strict=True)]
    loose = [(c @ (X - centre), space.centred_norm(drawn.c)), (c @ X, space.reach(drawn.c))]
    for vector, bound in tight + loose:
        assert vector @ vector <= arb(bound) ** 2
    for vector, bound in tight:
        assert bound <= (vector @ vector).sqrt() * (1 + 1e-12) + 1e-150


@pytest.mark.parametrize("name", ["stored", "stored, long double", "stored, rational"])
@pytest.mark.parametrize("seed", range(3))
def test_the_scores_of_a_lifted_matrix_are_within_the_error_too(name, seed):
    """Rounded to float32, a matrix of rank 2 is slightly indefinite."""
    _, X, _, c, _ = case("linear", "plain", "plain", seed, n=8, d=2)
    K = inner_products(X, X).astype(np.float32).astype(float)
    space = PASSES[name].space_of(Form(Problem(K, np.arange(8) % 2, kernel="precomputed")))
    scores, lift = space.scores(Function(c)), space.form.spectrum.lift
    lifted = (balls(K) + lift * balls(np.diag(K.diagonal()))) @ balls(c)
    share_used(balls(K) @ balls(c), scores.values, scores.error)
    assert share_used(lifted, scores.values, scores.error) > 0.99
    assert within(scores.norm2, balls(c) @ lifted)


@pytest.mark.parametrize("name", LINEAR)
@pytest.mark.parametrize("row", range(4))
def test_the_balanced_norm_covers_an_imbalance_taken_off_any_row(name, row):
    X = np.array([[3e8, 1.0], [-1e8, 2.0], [4e8, -1.0], [0, 0.5]])
    c, imbalance = np.array([1, -1, -1, 1 + 2.0**-46]), 2.0**-46
    space = posed(PASSES[name], Kernel("linear"), X, X)[0]
    balanced = balls(c) - balls(np.eye(4)[row]) * imbalance
    w = balanced @ balls(X)
    bound = space.balanced_norm(c, imbalance)
    assert w @ w <= arb(bound) ** 2
    if "bulk" not in name:  # imbalance × radius would add 4e-6
        assert bound <= 0.5 + 1e-9
