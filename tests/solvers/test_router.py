"""The answers that the judge is offered: how sharp the last is, and that no start spoils it."""

import numpy as np
import pytest
from sklearn import datasets, preprocessing

from svmcheck import Kernel, Problem, Solution, solve
from svmcheck.arithmetic.form import Form
from svmcheck.arithmetic.kernel_space import float_space
from svmcheck.bounds.candidate import candidate_of
from svmcheck.bounds.proposal import certificate_of
from svmcheck.solvers.router import proposals
from svmcheck.tolerances import CERTIFIED_GAP
from tests.solvers.routes import ROUTES, route_taken

rng = np.random.default_rng(0)
X, NOISE = rng.normal(size=(200, 4)), rng.normal(size=200)
RBF = Kernel("rbf", gamma=0.3)
FLAT = {
    "w = 0": Problem(X, NOISE > 1),
    "nearly 0": Problem(X, X[:, 0] > NOISE, C=1e-9, loss="squared_hinge", intercept="penalized"),
    "a tube around noise": Problem(X, NOISE, 1e-6, RBF, kind="regression", nu=0.3),
    "all on the boundary": Problem(X, kind="one_class", nu=0.5, kernel=Kernel("rbf", gamma=20)),
    "one class at 0": Problem(X, kind="one_class", nu=0.3, kernel=Kernel("poly", degree=3)),
    "nu at 0": Problem(X, NOISE > 0, nu=0.2),
}


def certificates(problem, start=None, needed=True):
    space = float_space(Form(problem))
    with np.errstate(all="ignore"):
        start = None if start is None else candidate_of(space, start)
        for proposal in proposals(space, start, needed=needed):
            yield certificate_of(space, proposal)


@pytest.mark.parametrize("name", FLAT)
def test_the_last_answer_pins_w_where_float64_cannot(name):
    *_, last = certificates(FLAT[name])
    assert last.radius <= 1e-15


def test_what_is_not_needed_is_offered_only_if_it_is_cheap():
    assert len(list(certificates(FLAT["w = 0"], needed=False))) == 1
    large = Problem(np.tile(X, (10, 1)), np.tile(NOISE > 0, 10), kernel=RBF)
    assert not list(certificates(large, needed=False))


@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.parametrize("form", [{}, {"loss": "squared_hinge"}, {"nu": 0.7}], ids=str)
@pytest.mark.parametrize("size", [1e30, 1e200])
def test_a_wild_start_loses_nothing(route, form, size):
    problem = Problem(X[:90], X[:90, 0] > NOISE[:90], **form)
    for start in Solution(size * NOISE[:90] ** 2, b=0.0), Solution(w=np.full(4, -size), b=size):
        with route_taken(route):
            assert any(c.relative_gap <= CERTIFIED_GAP for c in certificates(problem, start))


def test_one_class_with_every_row_on_the_boundary():
    """Then α is K⁻¹1, scaled to its sum."""
    rows = preprocessing.scale(datasets.load_wine().data)[::2]
    kernel = Kernel("rbf", gamma=1)
    alpha = np.linalg.solve(kernel(rows, rows), np.ones(len(rows)))
    best = solve(Problem(rows, kind="one_class", nu=0.5, kernel=kernel))
    assert best.alpha == pytest.approx(alpha / alpha.mean() / 2)


@pytest.mark.parametrize("scale", [1e-6, 1, 1e6])
@pytest.mark.parametrize("kernel", [Kernel("linear"), Kernel("poly", degree=3)], ids=repr)
def test_one_class_around_the_origin_has_the_optimum_zero(kernel, scale):
    rows = scale * np.vstack([X[:60], -X[:60]])
    low, high = solve(Problem(rows, kind="one_class", nu=0.4, kernel=kernel)).objective_bounds
    assert -1e-15 * kernel(rows, rows).max() <= low <= 0 == high


@pytest.mark.parametrize("shift", [2.0**20, -(2.0**20)])
def test_targets_far_from_zero_move_only_the_intercept(shift):
    t = np.round((X[:, 0] + NOISE) * 2**20) / 2**20
    near, far = (
        solve(Problem(X, t + s, kernel=RBF, kind="regression", epsilon=0.1)) for s in (0, shift)
    )
    assert far.objective == pytest.approx(near.objective, rel=2 * CERTIFIED_GAP)
    assert far.decision_function(X) - shift == pytest.approx(near.decision_function(X), abs=1e-8)
